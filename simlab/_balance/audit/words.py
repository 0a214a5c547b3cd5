"""Phrases that several checks share."""

from collections.abc import Iterable, Mapping
from typing import Any

from simlab._output.cells import cell_text
from simlab._output.numbers import format_number
from simlab._protocol.fields import Distance, Entry
from simlab._study.schema import Key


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
