"""One run of a tool. Its result is kept in the project, with a mark of the game that it was for."""

import json
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from simlab._errors import StudyError
from simlab._lab import baseline
from simlab._lab.project import Project
from simlab._lab.sheets import for_the_page
from simlab._lab.situation import Situation
from simlab._lab.store import PRIVATE
from simlab._lab.tools import TOOLS
from simlab._lab.values import as_written
from simlab._output.files import digest_of, write_file
from simlab._output.prose import listed
from simlab._protocol.fields import default_of, parse_settings
from simlab._study.spec import Spec
from simlab._study.writing import to_document

Json = dict[str, Any]


@dataclass(frozen=True)
class Job:
    tool: str
    options: Mapping[str, Any]

    @classmethod
    def checked(cls, project: Project, tool: str, typed: Json) -> "Job":
        settings = TOOLS[tool].options(project.situation().spec())
        written = {name: as_written(setting, typed.get(name, "")) for name, setting in settings.items()}
        given = parse_settings(
            {name: value for name, value in written.items() if value is not None}, settings
        )
        return cls(tool, {name: given.get(name, default_of(setting)) for name, setting in settings.items()})

    def __call__(self, project: Project) -> Json:
        situation, subject = project.situation(), self.subject(project)
        study = TOOLS[self.tool].study(situation, **self.options)
        with warnings.catch_warnings(record=True) as cautions:
            result = TOOLS[self.tool].run(project, study, **self.options)
        told = [str(each.message) for each in cautions if each.category is UserWarning]
        notes = [
            for_the_page(project.plainly(note)) for note in dict.fromkeys([*result.get("notes", ()), *told])
        ]
        result |= {"notes": notes, "subject": subject, "options": self.options}
        result["situation"] = f"On {project.study_name}{_with_what_is_set(situation, study)}."
        write_file(project.store.path(_result_file(self.tool)), json.dumps(result).encode())
        return {}

    def subject(self, project: Project) -> str:
        """It changes when anything does that the tool reads, and not for a comment."""
        games = [layer.document for layer in project.layers() if layer.is_game]
        study = TOOLS[self.tool].study(project.situation(), **self.options)
        return digest_of(ascii([games, to_document(study)]).encode())


def last_result(project: Project, tool: str) -> Json:
    result = project.store.record(_result_file(tool)) if tool in TOOLS else {}
    try:
        is_stale = bool(result) and result["subject"] != Job(tool, result["options"]).subject(project)
    except StudyError:
        is_stale = True
    return {"result": result or None, "isStale": is_stale}


def files_written(project: Project) -> list[str]:
    return [name for tool in TOOLS for name in project.store.record(_result_file(tool)).get("files", ())]


def _with_what_is_set(situation: Situation, study: Spec) -> str:
    told = baseline.changes(situation.study.asking(study.schema.analysis), study.with_axes([]))
    return f", with what is set on this page: {listed(told)}" if told else ""


def _result_file(tool: str) -> str:
    return f"{PRIVATE}/{tool}.json"
