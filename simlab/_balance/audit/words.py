"""Phrases that several checks share."""

from collections.abc import Iterable, Mapping
from typing import Any

from simlab._output.cells import cell_text
from simlab._output.numbers import format_number
from simlab._protocol.fields import Distance, Entry
from simlab._study.schema import Key


def listed(items: Iterable[str], most: int = 8) -> str:
    names = list(items)
    if len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def verb(count: int, one: str, several: str) -> str:
    return one if count == 1 else several


def spaced(name: str) -> str:
    return name.replace("_", " ").replace(".", " ")


def setting(key: Key, value: Any) -> str:
    """One key's value, as in "not set up", "at 30 m" or "defender cover 2"."""
    name = spaced(key.written.removeprefix("attacker."))
    if isinstance(key.field, Distance):
        return f"at {value} range" if isinstance(value, str) else f"at {format_number(value)} m"
    if isinstance(value, bool):
        return name if value else f"not {name}"
    if isinstance(key.field, Entry) and name == "weapon":
        return str(value)
    return f"{name} {cell_text(key.field.plain(value))}"


def settings(steps: Iterable[Mapping[Key, Any]]) -> str:
    return ", ".join(setting(key, value) for step in steps for key, value in step.items())
