"""Columns, rows and figures in a reader's words."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from simlab._output import numbers
from simlab._output.cells import cell_text, is_number, native
from simlab._output.distances import format_distance
from simlab._output.prose import is_pairing, lowered
from simlab._study.schema import Key

_AFTER_THE_NOUN = re.compile(r" (?:to|per|of|in|by|at|on|for|after|before) ")
_PLURAL = re.compile(r"[^'su]s\b")


@dataclass(frozen=True)
class Words:
    labels: Mapping[str, str]
    roles: Mapping[str, str]
    unit: str = ""
    """What the game measures distances in."""
    turn: str = "turn"
    """What the section's analysis calls one step of its clock."""
    banded: bool = False
    """Whether each swept range stands for every whole distance back to the one before it."""
    spell: Callable[[str], str] = str

    def label(self, column: str, among: Collection[str] = ()) -> str:
        return self.labels.get(column) or numbers.label(column, among, self.turn)

    def lower(self, column: str, among: Collection[str] = ()) -> str:
        """A label for the middle of a sentence."""
        return lowered(self.label(column, among))

    def verb(self, column: str, one: str, several: str) -> str:
        """The form that agrees with a label, such as "Wounds per attack" or "Chance to hit"."""
        head = _AFTER_THE_NOUN.split(self.label(column))[0]
        return several if _PLURAL.search(head) else one

    def value(self, column: str, value: Any, among: Collection[str] = ()) -> str:
        """A swept value that needs no heading, such as "pistol", "20 m" or "cover 2"."""
        value = native(value)
        text = cell_text(value)
        if column == self.roles.get("range") and text:
            return format_distance(text, self.unit) if is_number(value) else f"{text} range"
        if isinstance(value, bool):
            negation = "no " if column == self.roles.get("cover") else "not "
            return negation * (not value) + self.lower(column, among)
        if isinstance(value, str) and text not in ("", "none", "neither"):
            return text
        return f"{self.lower(column, among)}{' ' if is_number(value) else ': '}{text or 'unset'}"

    def row(self, row: Mapping[str, Any]) -> str:
        joint = " against " if is_pairing(list(row)) else ", "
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
        words = name.replace(".", " ").replace("_", " ").split()
        return " ".join("TN" if word == "tn" else word for word in words)  # as data files have it too

    def drawn(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A frame to plot. Its names are spelled first, as a figure is laid out around them."""
        shown, axes = frame.copy(), frame.attrs.get("axes", ())
        for column in frame.select_dtypes(exclude=["number", "bool"]):
            cells = {cell: self.spell(cell) for cell in frame[column].unique() if isinstance(cell, str)}
            if any(cell != text for cell, text in cells.items()):
                shown[column] = [cells.get(cell, cell) for cell in frame[column]]
        labels = {column: self.label(column, axes) for column in map(str, frame)}
        changed = {column: text for column, old in labels.items() if (text := self.spell(old)) != old}
        shown.attrs["labels"] = {**frame.attrs.get("labels", {}), **changed}
        return shown


def distinct(items: Iterable[Any]) -> list[Any]:
    return list(dict.fromkeys(items))
