"""What the page can do to a project. Each command is one step of its history, and may give a word of news."""

import base64
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from simlab._errors import unknown
from simlab._lab import baseline, editing, editor, exports, sheets, shelf
from simlab._lab.project import BASELINE, STATE, Project
from simlab._lab.situation import ANALYSIS


def _ask(project: Project, analysis: str) -> None:
    situation = project.situation()
    if analysis not in situation.study.ruleset.analyses:
        raise unknown(ANALYSIS, analysis, situation.study.ruleset.analyses)
    project.keep(replace(situation, chosen={**situation.chosen, ANALYSIS: analysis}))


def _open_study(project: Project, name: str) -> None:
    if name not in project.studies():
        raise unknown("study", name, project.studies())
    project.store.write_record(STATE, project.store.record(STATE) | {"study": name})


def _load_sheet(project: Project, content: str | None = None, **reading: Any) -> str:
    return sheets.load_sheet(
        project, content=None if content is None else base64.b64decode(content), **reading
    )


COMMANDS: dict[str, tuple[str, Callable[..., Any]]] = {
    "set": ("Change {keys}", editing.set_values),
    "apply": ("Apply the proposal", editing.apply),
    "reset": ("Put {name} back", editing.reset),
    "compare": ("Choose what to compare", editing.compare_weapons),
    "ask": ("Show {analysis}", _ask),
    "openStudy": ("Open {name}", _open_study),
    "saveStudy": ("Save a study", exports.save_study),
    "addEntry": ("Add {name}", editing.add_entry),
    "renameEntry": ("Rename {name}", editing.rename_entry),
    "deleteEntry": ("Delete {name}", editing.delete_entry),
    "loadSheet": ("Load {name}", _load_sheet),
    "unloadSheet": ("Unload {name}", sheets.unload_sheet),
    "saveFile": ("Edit {name}", editor.save),
    "copyGame": ("Copy the rules", shelf.copy_game),
    "pin": ("Pin the baseline", baseline.pin),
    "unpin": ("Unpin the baseline", lambda project: project.store.write(BASELINE, None)),
}
_TYPED = ("set", "saveFile")


def carry_out(project: Project, command: str, arguments: dict[str, Any]) -> Any:
    if command in ("undo", "redo"):
        return f"{'Undid' if command == 'undo' else 'Redid'} “{project.store.travel(command)}”."
    words, action = COMMANDS[command]
    label = words.format(keys=", ".join(arguments.get("typed", ())), **arguments)
    with project.store.step(label, is_typing=command in _TYPED and arguments.pop("isTyping", False)):
        return action(project, **arguments)
