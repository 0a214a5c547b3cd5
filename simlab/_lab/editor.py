"""A project's TOML files as text: reading and saving them, and finding the lines of their mistakes."""

import re
from contextlib import suppress
from typing import Any

from simlab import _limits as limits
from simlab._analysis.cases import prepare
from simlab._errors import StudyError, located
from simlab._lab.layers import layer_at, rules_file
from simlab._lab.project import Project
from simlab._output.files import digest_of
from simlab._protocol.names import folded
from simlab._study.games import is_game, load_game
from simlab._study.key_order import key_offsets
from simlab._study.loading import Study
from simlab._study.text_files import decoded, parse_toml, read_bytes


def files_of(project: Project) -> list[dict[str, Any]]:
    """The game comes first. One that is not the project's own can only be read."""
    layers = project.layers()
    paths = [layer.path for layer in layers if layer.is_game][::-1]
    with suppress(StudyError):
        paths += [file] if not paths and (file := rules_file(project.study().ruleset)) else []
    games = {project.store.name_of(path) or str(path): project.store.name_of(path) is None for path in paths}
    others = [*map(project.own_name, layers), *map(project.store.name_of, project.toml_files())]
    locked = games | {name: False for name in others if name and name not in games}
    return [
        {"name": name, "isLocked": is_locked, "isGame": name in games} for name, is_locked in locked.items()
    ]


def read(project: Project, name: str) -> dict[str, Any]:
    if _listed(project, name)["isLocked"]:
        with located(name):
            text = decoded(read_bytes(project.folder / name, limits.TOML_BYTES))
        version = digest_of(text.encode())
    else:
        text, version = project.store.text(name), project.store.digest(name) or ""
    return {"name": name, "text": text, "version": version, "mistakes": _mistakes(project, name, text)}


def save(project: Project, name: str, text: str, version: str) -> dict[str, Any]:
    """Mistakes and all. Nothing is written if the file is no longer the `version` that was edited."""
    if not name.endswith(".toml") or name.startswith("."):
        raise StudyError(f"{name} is not one of the project's TOML files")
    if (project.store.digest(name) or "") != version:
        return {"isConflict": True}
    limits.TOML_BYTES.check(len(text.encode(errors="replace")))
    project.store.write_text(name, text)
    return {"version": project.store.digest(name)}


def _listed(project: Project, name: str) -> dict[str, Any]:
    for file in files_of(project):
        if file["name"] == name:
            return file
    raise StudyError(f"{name} is no longer one of the project's files")


def _mistakes(project: Project, name: str, text: str) -> list[dict[str, Any]]:
    path = project.folder / name
    try:
        with located(path):
            parse_toml(text)
        if any(layer.path.resolve() == path.resolve() for layer in project.layers()):
            project.check()
            prepare(project.situation().spec())
        elif is_game(layer_at(path).document):
            load_game(path)
        elif name in project.studies():
            Study(path)
    except StudyError as error:
        told = re.split(r" \(\d+\) ", project.plainly(str(error)))
        whole = [f"{told[0].partition(': ')[0]}: {each}" for each in told[1:]] or told
        return [{"message": message, "line": _line_of(message, name, text)} for message in whole]
    return []


def _line_of(message: str, name: str, text: str) -> int | None:
    """The line that a message gives, or else that of the key which it names. None for another file."""
    file = re.escape(name)
    if given := re.search(rf"(?:^| ){file}(?:, line |: not valid TOML: .*?at line )(\d+)", message):
        return int(given[1])
    if not (about := re.search(rf"(?:^| ){file}: (?!\S+\.\w+(?<=toml|.csv|xlsx)[:,])(.*)", message)):
        return None
    if about[1].startswith("not valid TOML"):
        return text.rstrip().count("\n") + 1
    words = set(map(folded, re.split(r"[.:;'\"]", about[1].partition(";")[0])))
    offsets = key_offsets(text)
    named = [path for path in offsets if folded(str(path[-1]).rpartition(".")[2]) in words]
    if not named:
        return None
    best = max(named, key=lambda path: (sum(folded(str(part)) in words for part in path), len(path)))
    return text.count("\n", 0, offsets[best]) + 1
