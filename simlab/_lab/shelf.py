"""Where work is kept when no folder is given: a project for each game, in the user's data folder."""

import os
import re
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from simlab._errors import StudyError
from simlab._lab.layers import rules_file
from simlab._lab.project import HOUSE, ORIGIN, STUDY, Held, Project
from simlab._lab.situation import QUESTION_KEYS
from simlab._lab.store import PRIVATE
from simlab._lab.toml_edits import edited
from simlab._lab.values import writable
from simlab._output.files import create_file, digest_of
from simlab._protocol.ruleset import Ruleset
from simlab._rulesets.registry import find_ruleset, ruleset_names
from simlab._study.games import GAME_FILE, STARTERS, copy_of, load_game, reference_to, starter_names
from simlab._study.layers import FORMAT, TOOL_TABLES
from simlab._study.spec import Spec
from simlab._study.text_files import parse_toml, read_toml
from simlab._study.writing import to_document, toml_text

_ORIGINAL = f"{PRIVATE}/original.toml"
_HOUSE_TEXT = b"# Your changes to the game. Every study that includes this file follows them.\n"


def shelf() -> Path:
    import platformdirs

    return Path(os.environ.get("SIMLAB_DATA_DIR") or platformdirs.user_data_dir("simlab", False), "projects")


def kept_projects() -> list[Path]:
    """The one that was worked on last comes first."""

    def touched(folder: Path) -> float:
        return max(path.stat().st_mtime for path in (folder, folder / PRIVATE) if path.exists())

    return sorted((path.parent for path in shelf().glob(f"*/{STUDY}")), key=touched, reverse=True)


def games_on_offer() -> list[dict[str, str]]:
    offered = [{"kind": "ruleset", "name": name} for name in ruleset_names()]
    return offered + [{"kind": "starter", "name": name} for name in starter_names()]


def about(kind: str, name: str) -> str:
    with suppress(StudyError):
        if kind == "starter":  # compiling all six would keep the page waiting
            return str(parse_toml((STARTERS / name / GAME_FILE).read_text(encoding="utf-8")).get("about", ""))
        return find_ruleset(name).about
    return ""


def place_for(kind: str, name: str, *, is_new: bool = False) -> Path:
    name = f"{name}-plugin" if kind == "ruleset" and name in starter_names() else name
    stem = re.sub(r"[^\w.-]+", "-", name).strip(".")[-60:] or "game"
    places = (shelf() / (f"{stem}-{number}" if number > 1 else stem) for number in count(1))
    return next(place for place in places if not (is_new and place.exists()))


def furnish(folder: Path, kind: str, name: str) -> None:
    """Put a starter's files in a folder, or a study and house rules for a ruleset. None is replaced."""
    if {"kind": kind, "name": name} not in games_on_offer():
        raise StudyError(f"there is no {kind} named {name!r}; choose one of those on offer")
    if kind == "starter":
        for path in sorted((STARTERS / name).glob("*.toml")):
            create_file(folder / path.name, path.read_bytes())
    else:
        create_file(folder / HOUSE, _HOUSE_TEXT)
        create_file(folder / STUDY, _study({"ruleset": name, "include": [HOUSE]}))


def give_a_study(project: Project) -> None:
    game = project.game_file()
    house = {"include": [HOUSE]} if (project.folder / HOUSE).is_file() else {}
    create_file(project.folder / STUDY, _study(({"game": game.name} if game else {}) | house))


def mirror(spec: Spec, source: Path | None) -> Project:
    """A project that follows a study or a game file which is never written to, and lays changes over it.

    Each call brings it up to date with `spec`.
    """
    spec, values = writable(spec)
    document = to_document(spec)
    identity = str(source.resolve()) if source else toml_text(document)
    name = f"{source.stem if source else spec.ruleset.name}-{digest_of(ascii(identity).encode())[:8]}"
    project = Project(
        place_for("study", name), Held(None if _can_be_named(spec.ruleset) else spec.ruleset, values)
    )
    store = project.store
    laid_under = {key: document.pop(key) for key in ("rules", *spec.catalogs) if key in document}
    origin = {"source": str(source or ""), "notes": spec.notes, "study": toml_text(document)}
    create_file(project.folder / HOUSE, _HOUSE_TEXT)
    is_new = create_file(project.folder / STUDY, _study(document | {"include": [_ORIGINAL, HOUSE]}))
    earlier = parse_toml(store.record(ORIGIN).get("study", ""))
    with store.step("Follow the original", is_kept=False):
        store.write(_ORIGINAL, toml_text(laid_under).encode())
        store.write_record(ORIGIN, origin)
        for key in () if is_new else ("title", "game", "ruleset", *QUESTION_KEYS, "run", *TOOL_TABLES):
            if earlier.get(key) != document.get(key):
                store.write_text(STUDY, edited(store.text(STUDY), (key,), document.get(key)))
    return project


def copy_game(project: Project) -> None:
    """Make the rules the project's own, so that they can be edited."""
    ruleset, store = project.study().ruleset, project.store
    if (file := rules_file(ruleset)) is None:
        raise StudyError(f"the rules of {ruleset.name} are written in Python, so they cannot be edited here")
    if store.read(GAME_FILE) is not None:
        raise StudyError(f"the project already has a {GAME_FILE}; rename or move that file first")
    written, text = read_toml(file)
    if ruleset.file is None:
        text = copy_of(ruleset.name)
    elif written.get("name") != ruleset.name:
        text = edited(text, ("name",), ruleset.name)
    if "extends" in written:
        (base,) = reference_to(load_game(written["extends"], file.parent)).values()
        text = edited(text, ("extends",), base)
    store.write_text(GAME_FILE, text)
    study = edited(store.text(project.study_name), ("ruleset",), None)
    store.write_text(project.study_name, edited(study, ("game",), GAME_FILE))
    project.check()


def _can_be_named(ruleset: Ruleset) -> bool:
    with suppress(StudyError):
        return ruleset.file is not None or find_ruleset(ruleset.name) is ruleset
    return False


def _study(document: dict[str, Any]) -> bytes:
    return toml_text({"format": FORMAT} | document).encode()
