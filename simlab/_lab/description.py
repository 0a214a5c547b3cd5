"""All that the page shows of a project, but for its figures."""

from typing import Any

from simlab._balance.ladder_check import CHECK
from simlab._errors import StudyError
from simlab._lab import baseline, editor, views
from simlab._lab.forms import Form, described, typed_form
from simlab._lab.project import ORIGIN, Project
from simlab._lab.situation import Situation, armoury_of, weapon_key, weapons_in
from simlab._lab.tools import PARTY, SKIRMISH, TOOLS, Tool
from simlab._output.numbers import label
from simlab._output.prose import listed
from simlab._study.spec import Spec

Json = dict[str, Any]


def description_of(project: Project) -> Json:
    """If its files have a mistake, there is a "problem" in place of the "game"."""
    page = {
        "folder": str(project.folder),
        "source": project.store.record(ORIGIN).get("source"),
        "study": project.study_name,
        "studies": project.studies(),
        "files": editor.files_of(project),
        "history": project.store.labels(),
    }
    try:
        return page | {"game": _game(project)}
    except StudyError as error:
        return page | {"problem": project.plainly(str(error))}


def _game(project: Project) -> Json:
    situation = project.situation()
    spec = situation.spec()
    ruleset, tabs = spec.ruleset, views.offered(spec)
    groups, weapons = Form(project, situation, spec).groups(), None
    if key := weapon_key(spec):
        table = armoury_of(spec) or ""
        weapons = described(spec, key.written, key.field) | {
            "label": label(table),
            "about": f"The {table} to compare, each in a row of its own",
            "value": weapons_in(spec),
        }
    on_show = {field["key"] for group in groups for field in group["fields"]}
    ladder = [name for name in views.ladder_keys(ruleset) if name not in on_show]
    party = _fields_under(project, situation, SKIRMISH, [PARTY])
    return {
        "name": ruleset.name,
        "about": ruleset.about,
        "title": situation.study.title,
        "analysis": situation.analysis,
        "analyses": {name: analysis.about for name, analysis in ruleset.analyses.items()},
        "remarks": situation.remarks,
        "weapons": weapons,
        "groups": groups,
        "tabs": tabs,
        "tabFields": {views.LADDER: _fields_under(project, situation, CHECK, ladder)},
        "tables": {table: label(table) for table in spec.catalogs},
        "baseline": _since_the_pin(project, spec),
        "tools": {
            name: _tool(spec, tool) | {"fields": party if name == "encounters" else []}
            for name, tool in TOOLS.items()
        },
    }


def _tool(spec: Spec, tool: Tool) -> Json:
    options = [
        described(spec, name, setting) | {"value": typed_form(setting, setting.default)}
        for name, setting in tool.options(spec).items()
    ]
    return {"title": tool.title, "about": tool.about, "options": options}


def _fields_under(project: Project, situation: Situation, analysis: str, names: list[str]) -> list[Json]:
    """Controls of another analysis than the one on show."""
    if not names or analysis not in situation.study.ruleset.analyses:
        return []
    spec = situation.spec(analysis)
    form = Form(project, situation, spec)
    return [
        form.field(spec.schema.key(name)) | {"analysis": analysis}
        for name in names
        if name in spec.schema.settings
    ]


def _since_the_pin(project: Project, spec: Spec) -> str | None:
    try:
        before = baseline.pinned(project, spec.with_axes([]))
        if before is None:
            return None
        changes = baseline.changes(before, spec)
    except StudyError as error:
        return f"The baseline has no answer to this question: {project.plainly(str(error))}"
    return (
        f"Since the pin: {listed(changes, 8)}."
        if changes
        else "Baseline pinned. Change something to compare."
    )
