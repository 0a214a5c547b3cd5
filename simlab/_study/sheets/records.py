"""The rows of a sheet's table as checked values."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from simlab._errors import StudyError, located
from simlab._protocol.fields import Field
from simlab._protocol.names import folded
from simlab._study.sheets.finding import find_table
from simlab._study.sheets.grid import Cell, Grid, cell_at
from simlab._study.sheets.headers import NAME, Header, Vocabulary
from simlab._study.sheets.values import CellReader, is_nothing, text_of


@dataclass(frozen=True)
class Line:
    place: str
    values: dict[str, Any]
    """Parsed, with None for a blank cell."""
    afterthought: bool
    """Whether it is a lone cell below the table and apart from it, as a footnote is."""


def read_lines(path: Path, fields: Mapping[str, Field], noun: str, *, named: bool) -> Iterator[Line]:
    """Every row of a `named` table has a name."""
    vocabulary = Vocabulary(fields)
    grid, header = find_table(path, vocabulary, noun, named=named)
    rows = {
        number: row
        for number, row in grid.rows.items()
        if number > header.row and not _is_comment(row) and not _repeats(header, row)
    }
    with located(grid.place(header.row)):
        vocabulary.check(header, list(rows.values()))
    _check_widths(grid, header, rows)
    cells = ((fields[key], cell_at(row, at)) for row in rows.values() for at, key in header.keys.items())
    reader = CellReader.of(cells, grid.delimiter)
    _check_above(grid, header, fields, reader)
    footer, first_rows = _footer(rows), dict[str, int]()
    for number, row in rows.items():
        if number >= footer and named:
            return
        if all(is_nothing(cell_at(row, column)) for column in header.keys):
            continue
        place = grid.place(number)
        values = _values(place, row, header, fields, reader)
        name = values.get(NAME)
        if name is None and named:
            raise StudyError(f"{place}: this row has no name; name the {noun}, or delete the row")
        if name is not None and first_rows.setdefault(folded(name), number) != number:
            first = first_rows[folded(name)]
            raise StudyError(f"{place}: {noun} {name!r} is already on row {first}; rename or delete one")
        yield Line(place, values, number >= footer)


def _values(
    place: str, row: list[Cell], header: Header, fields: Mapping[str, Field], reader: CellReader
) -> dict[str, Any]:
    values = {}
    for column, key in header.keys.items():
        cell = cell_at(row, column)
        try:
            if key == NAME and cell not in ("", "-"):  # "N/A" is a name like any other
                values[key] = fields[key].parse(text_of(cell))
            else:
                values[key] = reader.value(key, fields[key], cell)
        except StudyError as error:
            raise StudyError(f"{place}, {header.place(column)}: {error}") from None
    return values


def _filled(row: list[Cell]) -> list[Cell]:
    return [cell for cell in row if cell != ""]


def _is_comment(row: list[Cell]) -> bool:
    """A name such as "#1 rifle" is no comment, as long as it has figures beside it."""
    first, *others = _filled(row)
    return isinstance(first, str) and first.startswith("#") and not others


def _repeats(header: Header, row: list[Cell]) -> bool:
    return all(cell_at(row, column) == header.cells[column] for column in header.keys)


def _footer(rows: dict[int, list[Cell]]) -> float:
    """The row at which the lone cells under the table begin, after a blank row."""
    start = float("inf")
    if all(len(_filled(row)) == 1 for row in rows.values()):
        return start
    for number, row in reversed(rows.items()):
        if len(_filled(row)) > 1:
            break
        if number - 1 not in rows:
            start = number
    return start


def _check_widths(grid: Grid, header: Header, rows: dict[int, list[Cell]]) -> None:
    """A delimiter inside an unquoted cell, as in 1,200, shifts the rest of its row."""
    if grid.delimiter is None or not rows:
        return
    width = len(header.cells)
    usual = Counter(map(len, rows.values())).most_common(1)[0][0] if len(rows) > 2 else width
    for number, row in rows.items():
        if _filled(row[width:]) or (len(row) > max(width, usual) and _splits_a_number(row)):
            raise StudyError(
                f"{grid.place(number)}: it has {len(row)} cells, but the header has {width}; "
                f"put quotes around any cell that holds {grid.delimiter!r}, or head the extra column"
            )


def _splits_a_number(row: list[Cell]) -> bool:
    return any(str(one)[-1:].isdigit() and str(other)[:1].isdigit() for one, other in pairwise(row))


def _check_above(grid: Grid, header: Header, fields: Mapping[str, Field], reader: CellReader) -> None:
    """Sorting a sheet can carry its header down among the rows, which must not pass for a title."""
    for number, row in grid.rows.items():
        if number >= header.row:
            return
        try:
            values = _values("", row, header, fields, reader)
        except StudyError:
            continue
        given = [value for value in values.values() if value is not None]
        if len(given) >= min(3, len(values)) and not all(isinstance(value, str) for value in given):
            raise StudyError(
                f"{grid.place(number)}: this looks like a row of the table, "
                f"but the header is on row {header.row}; move the header above it"
            )
