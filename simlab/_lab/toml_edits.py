"""Changing one key of a designer's TOML file, and leaving the rest as it was written."""

import difflib
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from simlab._errors import StudyError
from simlab._protocol.names import folded
from simlab._study.key_order import key_offsets
from simlab._study.text_files import parse_toml

Keys = tuple[str, ...]


def find(table: Any, parts: Sequence[str]) -> Keys | None:
    """The file's own spelling of a path of keys, which may differ in case or in what it joins with dots."""
    if not parts:
        return ()
    for key in table if isinstance(table, Mapping) else ():
        for length in range(1, len(parts) + 1):
            is_same = folded(key) == folded(".".join(parts[:length]))
            if is_same and (rest := find(table[key], parts[length:])) is not None:
                return (key, *rest)
    return None


def value_at(table: Any, keys: Keys) -> Any:
    for key in keys:
        table = table[key]
    return table


def edited(text: str, keys: Keys, value: Any) -> str:
    """`text` with a key set, or with None removed."""
    wanted = parse_toml(text)
    _assign(wanted, keys, value)
    for edit in (_edited_line, _edited_whole):
        with suppress(TOMLKitError, ValueError, LookupError, TypeError):
            if _filled(parse_toml(result := edit(text, keys, value))) == _filled(wanted):
                return result
    raise StudyError(
        f"{'.'.join(keys)} is written in a way that only the editor can change; do it under Rules"
    )


def renamed(text: str, keys: Keys, name: str) -> str:
    """`text` with the last of the keys given a new name, in its place and with its comments."""
    table, quoted = parse_toml(text), tomlkit.key(name).as_string()
    wanted = parse_toml(edited(edited(text, keys, None), (*keys[:-1], name), value_at(table, keys)))
    for old in (f'"{keys[-1]}"', f"'{keys[-1]}'", keys[-1]):
        at = -1
        while (at := text.find(old, at + 1)) >= 0:
            with suppress(StudyError):
                if parse_toml(result := text[:at] + quoted + text[at + len(old) :]) == wanted:
                    return result
    return edited(edited(text, (*keys[:-1], name), value_at(table, keys)), keys, None)


def _edited_whole(text: str, keys: Keys, value: Any) -> str:
    document = tomlkit.parse(text)
    _assign(document, keys, value)
    return _with_comments_of(text, tomlkit.dumps(document)) if value is None else tomlkit.dumps(document)


def _edited_line(text: str, keys: Keys, value: Any) -> str:
    """Most changes lie within one line, and TOML Kit is slow over a whole game."""
    offsets = key_offsets(text)
    at = offsets[keys] if keys in offsets else offsets[keys[:-1]]
    start, stop = text.rfind("\n", 0, at) + 1, text.index("\n", at) + 1
    if text[start:stop].lstrip().startswith("["):
        raise LookupError("a table's heading")
    (first,) = parse_toml(text[start:stop])
    line = _edited_whole(text[start:stop], keys[keys.index(first) :], value)
    if value is None or keys not in offsets:  # TOML Kit leaves the spaces of a row uneven
        line = re.sub(r'(?<=,)  (?=\w+ =)|(?<== \{)(?=[\w"])|(?<=[^\s{])(?=\}\s*(#.*)?$)', " ", line)
    return text[:start] + line + text[stop:]


def _assign(table: Any, keys: Keys, value: Any) -> None:
    for key in keys[:-1]:
        if key not in table:
            table[key] = _like_its_neighbours(table, {})
        table = table[key]
    if value is None:
        table.pop(keys[-1], None)
    else:
        table[keys[-1]] = _like_its_neighbours(table, value)


def _like_its_neighbours(table: Any, value: Any) -> Any:
    neighbours = () if isinstance(table, tomlkit.TOMLDocument) else (table, *table.values())
    if not (isinstance(value, dict) and any(isinstance(each, InlineTable) for each in neighbours)):
        return value
    pairs = ", ".join(tomlkit.dumps({key: item}).strip() for key, item in value.items())
    return tomlkit.value(f"{{ {pairs} }}" if pairs else "{}")


def _filled(document: dict[str, Any]) -> dict[str, Any]:
    """A table that loses its last entry may lose its heading too."""
    return {key: value for key, value in document.items() if value != {}}


def _with_comments_of(old: str, new: str) -> str:
    """TOML Kit takes the comments above a table for part of the one before it, and deletes them with that."""
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    lines = []
    for kind, start, stop, first, last in difflib.SequenceMatcher(None, before, after).get_opcodes():
        lines += after[first:last]
        if kind != "equal":
            lines += [line for line in before[start:stop] if line.lstrip().startswith("#")]
    return "".join(lines)
