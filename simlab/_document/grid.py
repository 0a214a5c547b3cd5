"""A report's table as headings and formatted, shaded cells."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from simlab._document.model import Table
from simlab._errors import located, unknown
from simlab._output.cells import is_number, printable
from simlab._output.columns import TextColumn, text_columns
from simlab._output.numbers import label
from simlab._output.shading import shade

_DEEPEST_SHADE = 0.6  # dark text stays legible on it


@dataclass(frozen=True)
class Grid:
    headings: list[str]
    columns: list[TextColumn]
    fills: list[list[str]]
    """By column, each cell's colour as #rrggbb, or "" for none."""


def grid_of(table: Table) -> Grid:
    columns = text_columns(table.frame, formats=table.formats, intervals=table.intervals)
    names = [column.name for column in columns]
    for name in table.heat:
        if name not in names:
            with located(table.caption):
                raise unknown("column", name, names)
    heated = [value for column in columns if column.name in table.heat for value in _finite(column.values)]
    low, high = min([0, *heated]), max(heated, default=0)
    if 0 <= low <= high <= 1:
        high = 1
    return Grid(
        [printable(table.labels.get(name, label(name, names))) for name in names],
        columns,
        [
            [_fill(value, low, high) if column.name in table.heat else "" for value in column.values]
            for column in columns
        ],
    )


def _finite(values: Sequence[float]) -> list[float]:
    return [value for value in values if is_number(value) and math.isfinite(value)]


def _fill(value: float, low: float, high: float) -> str:
    if not _finite([value]):
        return ""
    color = shade(_DEEPEST_SHADE * (value - low) / ((high - low) or 1))
    return "#" + "".join(f"{round(255 * part):02x}" for part in color)
