"""Columns, rows and figures in a reader's words."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from simlab._output import numbers
from simlab._output.cells import cell_text, is_number, native
from simlab._output.prose import capital as capital
from simlab._output.prose import figure as figure
from simlab._output.prose import listed
from simlab._study.schema import Key


@dataclass(frozen=True)
class Words:
    labels: Mapping[str, str]
    roles: Mapping[str, str]

    def label(self, column: str, among: Collection[str] = ()) -> str:
        return self.labels.get(column) or numbers.label(column, among)

    def lower(self, column: str, among: Collection[str] = ()) -> str:
        """A label for the middle of a sentence."""
        return lowered(self.label(column, among))

    def value(self, column: str, value: Any, among: Collection[str] = ()) -> str:
        """A swept value that needs no heading, such as "pistol", "20 m" or "cover 2"."""
        value = native(value)
        text = cell_text(value)
        if column == self.roles.get("range") and text:
            return f"{text} m" if is_number(value) else f"{text} range"
        if isinstance(value, bool):
            return "not " * (not value) + self.lower(column, among)
        if isinstance(value, str) and text not in ("", "none", "neither"):
            return text
        return f"{self.lower(column, among)}{' ' if is_number(value) else ': '}{text or 'unset'}"

    def row(self, row: Mapping[str, Any]) -> str:
        joint = " against " if [key.rpartition(".")[2] for key in row] == ["weapon"] * 2 else ", "
        return joint.join(self.value(column, value, row) for column, value in row.items())

    def aside(self, row: Mapping[str, Any]) -> str:
        return f" ({self.row(row)})" if row else ""

    def setting(self, key: Key) -> str:
        """A rule or a weapon's figure, such as "pistol damage"."""
        if key.written in self.labels:
            return self.lower(key.written)
        name = key.written.partition(".")[2] if key.written.startswith("rules.") else key.written
        if len(key.part) >= 2:
            name = key.written.partition(".")[2]
        return " ".join(
            "TN" if word == "tn" else word for word in name.replace(".", " ").replace("_", " ").split()
        )


def lowered(text: str) -> str:
    return text[:1].lower() + text[1:] if text[1:2].islower() or text[1:2] == " " else text


def joined(names: Sequence[str], most: int = 6) -> str:
    return listed(names, most)


def distinct(items: Iterable[Any]) -> list[Any]:
    return list(dict.fromkeys(items))
