"""A report's table as headings and formatted, shaded cells."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from simlab._document.model import Table
from simlab._errors import located, unknown
from simlab._output.cells import is_number, printable
from simlab._output.columns import TextColumn, text_columns
from simlab._output.numbers import MISSING, label
from simlab._output.shading import shade

_DEEPEST_SHADE = 0.48  # small dark text stays legible on it, in greyscale too
_FIGURE = re.compile(
    r"(?:[<>]|at least )?([-+−]?\d+(?:,\d{3})*(?:\.\d+)?)%?(?: ±[\d.,]+| \(no bound\))?(?: pts)?"
)
_NO_FIGURE = dict.fromkeys(("", "–", MISSING, "no change", "too close to call"), math.nan)
_NO_FIGURE |= {"infinite": math.inf, "never": math.inf, "minus infinite": -math.inf}


@dataclass(frozen=True)
class Grid:
    headings: list[str]
    columns: list[TextColumn]
    fills: list[list[str]]
    """By column, each cell's colour as #rrggbb, or "" for none."""
    spans: list[str]
    """Each column's upper heading, or "" for none."""

    def span_runs(self) -> list[tuple[str, int]]:
        """Each upper heading with the number of columns under it; empty if the table has none."""
        return [(span, len(list(run))) for span, run in groupby(self.spans)] if any(self.spans) else []

    def full_headings(self) -> list[str]:
        """For formats with one row of headings."""
        return [", ".join(filter(None, pair)) for pair in zip(self.spans, self.headings, strict=True)]


def grid_of(table: Table, spell: Callable[[str], str] = str) -> Grid:
    columns = text_columns(table.frame, formats=table.formats, intervals=table.intervals)
    columns = [_with_missing(_as_figures(column), printable(table.missing)) for column in columns]
    columns = [it if it.numeric else replace(it, cells=list(map(spell, it.cells))) for it in columns]
    names = [column.name for column in columns]
    for name in (*table.heat, *table.spans):
        if name not in names:
            with located(table.caption):
                raise unknown("column", name, names)
    heated = [value for column in columns if column.name in table.heat for value in _finite(column.values)]
    low, high = min([0, *heated]), max(heated, default=0)
    if 0 <= low <= high <= 1:
        high = 1
    return Grid(
        [printable(spell(table.labels.get(name, label(name, names)))) for name in names],
        columns,
        [
            [_fill(value, low, high) if column.name in table.heat else "" for value in column.values]
            for column in columns
        ],
        [printable(spell(table.spans.get(name, ""))) for name in names],
    )


def _as_figures(column: TextColumn) -> TextColumn:
    """Text such as "+4.5 pts" or "72.0% ±0.3" is aligned and sorted as the figures that it starts with."""
    found = [_FIGURE.fullmatch(cell) for cell in column.cells]
    if column.numeric or not any(found):
        return column
    if not all(own or cell in _NO_FIGURE for own, cell in zip(found, column.cells, strict=True)):
        return column
    values = [
        float(own[1].replace("−", "-").replace(",", "")) if own else _NO_FIGURE[cell]
        for own, cell in zip(found, column.cells, strict=True)
    ]
    return replace(column, values=values, numeric=True)


def _with_missing(column: TextColumn, text: str) -> TextColumn:
    if not column.numeric:
        return column
    return replace(column, cells=[text if cell == MISSING else cell for cell in column.cells])


def _finite(values: Sequence[float]) -> list[float]:
    return [value for value in values if is_number(value) and math.isfinite(value)]


def _fill(value: float, low: float, high: float) -> str:
    if not _finite([value]):
        return ""
    color = shade(_DEEPEST_SHADE * (value - low) / ((high - low) or 1))
    return "#" + "".join(f"{round(255 * part):02x}" for part in color)
