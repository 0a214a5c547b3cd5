"""One worksheet's cells, whichever kind of file they came from."""

import re
from dataclasses import dataclass
from typing import TypeAlias

_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")


@dataclass(frozen=True)
class Unreadable:
    """A cell with no usable value. It is an error only in a column that is read."""

    reason: str


Cell: TypeAlias = str | float | bool | Unreadable
"""A blank cell is the empty string."""


@dataclass(frozen=True)
class Grid:
    rows: dict[int, list[Cell]]
    """The rows that are not blank, by the number that a spreadsheet shows."""
    title: str | None = None
    delimiter: str | None = None
    flaw: str | None = None
    """Why a text file could not be read to its end with this delimiter."""

    def place(self, row: int) -> str:
        return f"row {row}" if self.title is None else f"sheet {self.title!r}, row {row}"


def tidy(text: str) -> str:
    """Without the stray spaces and invisible marks that pasting leaves."""
    return " ".join(_INVISIBLE.sub("", text).split())


def cell_at(row: list[Cell], column: int) -> Cell:
    return row[column] if column < len(row) else ""


def is_blank(row: list[Cell]) -> bool:
    return all(cell == "" for cell in row)


def column_letters(column: int) -> str:
    """A for 0, Z for 25, AA for 26."""
    before, last = divmod(column, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + last)
