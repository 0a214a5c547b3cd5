"""What differs between two versions of a game file, in the file's own names."""

import json
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from simlab._gamefile.extending import FIELD_TABLES, laid_over
from simlab._gamefile.written import Document
from simlab._output.prose import counted
from simlab._protocol.ruleset import Ruleset
from simlab._study.games import game_sources
from simlab._study.text_files import parse_toml

_NAMED = 12
# These are for readers and tools. They play no part in the game.
_UNPLAYED = ("about", "standing", "alternatives", "headers")


def change_notes(old: Ruleset, new: Ruleset) -> list[str]:
    """Nothing, unless the two were read from different game files."""
    if old.file is None or new.file is None or old.file == new.file:
        return []
    before, after = _declared(old.file), _declared(new.file)
    changes = list(_differences("", before, after))
    orders = [
        [name for name in side["actions"] if name in other["actions"]]
        for side, other in ((before, after), (after, before))
    ]
    if orders[0] != orders[1]:
        changes.append(f"the actions are tried in the order {', '.join(orders[1])}")
    if not changes:
        return ["The two game files have the same rules and figures."]
    more = [f"and {len(changes) - _NAMED:,} more"] if len(changes) > _NAMED else []
    return [f"{counted(len(changes), 'change')} to the game: {'; '.join([*changes[:_NAMED], *more])}."]


def _documents(file: Path) -> list[Document]:
    return [Document(str(path), parse_toml(text)) for path, text in reversed(game_sources(file))]


def _declared(file: Path) -> dict[str, dict[str, Any]]:
    """Each table, once it has been laid over the games that it extends."""
    found: dict[str, dict[str, Any]] = {"actions": {}}
    for path, table in laid_over(_documents(file)).items():
        if path not in ((), ("columns",)) and table:
            are_fields = path[0] in (*FIELD_TABLES, "columns")
            is_described = are_fields or path[0] in ("actions", "state", "conditions")
            found[".".join(path)] = {
                name: _played(written.value, is_field=are_fields) if is_described else written.value
                for name, written in table.items()
            }
    return found


def _played(value: Any, *, is_field: bool) -> Any:
    if not isinstance(value, Mapping):
        return {"default": value} if is_field else value
    return {key: each for key, each in value.items() if key not in _UNPLAYED}


def _differences(name: str, old: Any, new: Any) -> Iterator[str]:
    if not name or (isinstance(old, Mapping) and isinstance(new, Mapping)):
        absent: Any = None if name else {}
        for key in {**old, **new}:
            inner = name if key == "default" and name else f"{name}.{key}".lstrip(".")
            yield from _differences(inner, old.get(key, absent), new.get(key, absent))
    elif new is None:
        yield f"{name} is gone"
    elif old is None:
        yield (
            f"{name} is new"
            if isinstance(new, Mapping) or "\n" in str(new)
            else f"{name} is now {_text(new)}"
        )
    elif isinstance(old, str) and isinstance(new, str) and "\n" in old + new:
        yield from _changed_lines(name, _lines(old), _lines(new))
    elif old != new:
        yield f"{name} goes from {_text(old)} to {_text(new)}"


def _lines(rule: str) -> list[str]:
    return [line for whole in rule.splitlines() if (line := whole.partition("#")[0].rstrip())]


def _changed_lines(name: str, old: list[str], new: list[str]) -> Iterator[str]:
    for kind, first, last, start, end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        was, now = (_text(" / ".join(map(str.strip, lines))) for lines in (old[first:last], new[start:end]))
        if kind == "replace":
            yield f"{name} indents {now} otherwise" if was == now else f"{name} has {now} in place of {was}"
        elif kind != "equal":
            yield f"{name} gains {now}" if kind == "insert" else f"{name} loses {was}"


def _text(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    text = text if len(text) <= 120 else f"{text[:117]}..."
    return f'"{text}"' if isinstance(value, str) and " " in text else text
