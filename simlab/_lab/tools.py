"""The tools that run from the page. Each gives blocks to read, and perhaps files or changes to apply."""

import json
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import simlab
from simlab._lab import baseline
from simlab._lab.exports import house_rules
from simlab._lab.project import Project
from simlab._lab.store import PRIVATE
from simlab._output.files import digest_of, write_file
from simlab._output.prose import listed
from simlab._protocol.fields import Field, OneOf
from simlab._study.spec import Spec
from simlab._study.writing import to_document

Json = dict[str, Any]


@dataclass(frozen=True)
class Tool:
    title: str
    about: str
    run: Callable[..., Json]
    """Takes the project, and the options as keywords."""
    options: Callable[[Spec], Mapping[str, Field]] = lambda _: {}


@dataclass(frozen=True)
class Job:
    """One run of a tool. Its result is kept in the project."""

    tool: str
    options: Mapping[str, Any] = field(default_factory=dict)

    def __call__(self, project: Project) -> Json:
        subject = subject_of(project)
        with warnings.catch_warnings(record=True) as cautions:
            result = TOOLS[self.tool].run(project, **self.options)
        told = [str(each.message) for each in cautions if each.category is UserWarning]
        notes = [project.plainly(note) for note in dict.fromkeys([*result.get("notes", ()), *told])]
        result |= {"notes": notes, "subject": subject}
        write_file(project.store.path(result_file(self.tool)), json.dumps(result).encode())
        return {}


def result_file(tool: str) -> str:
    return f"{PRIVATE}/{tool}.json"


def subject_of(project: Project) -> str:
    """It changes when anything does that a tool reads, and not for a comment."""
    games = [layer.document for layer in project.layers() if layer.is_game]
    return digest_of(ascii([games, to_document(project.situation().for_tools())]).encode())


def _studied(project: Project) -> tuple[Spec, str]:
    """The study that a tool runs on, and which that is in words."""
    situation = project.situation()
    spec = situation.for_tools()
    told = baseline.changes(situation.study.with_axes([]), spec.with_axes([]))
    return spec, f"On {project.study_name}" + (
        f", with what is set under Figures: {listed(told)}." if told else "."
    )


def _audit(project: Project) -> Json:
    spec, words = _studied(project)
    frame = simlab.audit(spec.with_axes([]))
    findings = [
        {"lead": row["lead"], "text": row["text"], "fix": row["fix"], "changes": row.get("changes")}
        for row in frame.to_dict("records")
    ]
    return {"findings": findings, "notes": frame.attrs["notes"], "situation": words}


def _published(project: Project, paths: list[Path]) -> Json:
    return {"files": [project.store.name_of(path) for path in paths]}


def _report(project: Project, subject: str, format: str, paper: str) -> Json:
    options: Json = {"out": project.store.path("report"), "format": format, "paper": paper, "extras": False}
    if subject == "the figures on show":
        return _published(project, simlab.report(replace(project.situation().spec(), audit={}), **options))
    with TemporaryDirectory(prefix="simlab-") as folder:
        study = project.study()
        game: Any = study.ruleset
        options |= {"ruleset": game, "include": house_rules(project, Path(folder))}
        return _published(project, simlab.report(trials=study.method.trials, **options))


def _one_of(*options: str, about: str = "") -> OneOf:
    return OneOf(options[0], options, about=about)


_PAPER = _one_of("a4", "letter", "a5", about="The size of a PDF's pages")

TOOLS = {
    "audit": Tool("Audit", "Finds what is out of balance, the most severe first.", _audit),
    "report": Tool(
        "Report",
        "Writes a balance report in the project's folder.",
        _report,
        lambda _: {
            "subject": _one_of("the whole game", "the figures on show"),
            "format": _one_of("html", "pdf", "xlsx"),
            "paper": _PAPER,
        },
    ),
}
