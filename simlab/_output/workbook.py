"""XLSX workbooks: real numbers, no formulas, and the same bytes each time."""

import io
import math
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from simlab._errors import StudyError
from simlab._output.cells import is_missing, is_number
from simlab._output.columns import AnyTable, NumberFormat, marked_rates, number_formats, plain_columns

_CREATED = datetime(2000, 1, 1)
NAME_LENGTH = 31
NOT_IN_A_NAME = re.compile(r"[\[\]:*?/\\'\x00-\x1f]")
_MOST_ROWS = 1_048_575
_MOST_COLUMNS = 16_384
_WIDEST_COLUMN = 90
_COLUMNS_ON_A_PAGE = 12
_LINE_POINTS = 15
_MOST_LINES = 27  # a row can be 409 points high
_DISPLAYS = {
    "rate": "0.0%",
    "percent": "0.0%",
    "mean": "0.00",
    "difference": "+0.00;-0.00;0",
    "rate_difference": "+0.0%;-0.0%;0%",
}


@dataclass(frozen=True)
class Worksheet:
    name: str
    table: AnyTable
    rates: Collection[str] = ()
    formats: Mapping[str, NumberFormat] | None = None
    meanings: Mapping[str, str] = field(default_factory=dict)
    """Plain words for the headings, each shown as a note on its cell."""


def workbook_bytes(sheets: Iterable[Worksheet]) -> bytes:
    """A workbook with one table to a sheet, each under a frozen header row."""
    import xlsxwriter

    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        book.set_properties({"created": _CREATED})
        taken = {"history"}  # Excel keeps this name for itself
        for sheet in sheets:
            _fill(book, book.add_worksheet(_sheet_name(sheet.name, taken)), sheet)
    return buffer.getvalue()


def _sheet_name(wanted: str, taken: set[str]) -> str:
    stem = NOT_IN_A_NAME.sub(" ", wanted).strip() or "Table"
    name, copy = stem[:NAME_LENGTH], 1
    while name.lower() in taken:
        copy += 1
        name = f"{stem[: NAME_LENGTH - len(str(copy)) - 1]} {copy}"
    taken.add(name.lower())
    return name


def _fill(book: Any, page: Any, sheet: Worksheet) -> None:
    columns = plain_columns(sheet.table)
    if len(columns) > _MOST_COLUMNS or any(len(values) > _MOST_ROWS for values in columns.values()):
        raise StudyError(f"{sheet.name}: the table is too large for a workbook; write it as CSV")
    kinds = number_formats(columns, {*sheet.rates, *marked_rates(sheet.table)}, sheet.formats)
    wrapped = book.add_format({"text_wrap": True, "valign": "top"})
    near_certain = book.add_format({"num_format": '">99.9%"'})
    near_zero = book.add_format({"num_format": '"<0.1%"'})
    page.freeze_panes(1, 0)
    if len(columns) <= _COLUMNS_ON_A_PAGE:
        page.fit_to_pages(1, 0)
    lines: dict[int, int] = {}
    for index, (name, values) in enumerate(columns.items()):
        kind = kinds.get(name) or kinds[name.rpartition("_")[0]]
        longest = max([len(name), 8, *(len(value) for value in values if isinstance(value, str))])
        style = book.add_format({"num_format": _DISPLAYS.get(kind, "General"), "valign": "top"})
        page.set_column(index, index, min(longest + 2, _WIDEST_COLUMN))
        align = {"align": "right" if any(map(is_number, values)) else "left", "valign": "top"}
        words = book.add_format(align)
        _write_text(page, 0, index, name, book.add_format({"bold": True, "bottom": 1, **align}))
        if name in sheet.meanings:
            page.write_comment(0, index, sheet.meanings[name])
        for row, value in enumerate(values, 1):
            if is_missing(value):
                continue
            if isinstance(value, bool):
                page.write_boolean(row, index, value)
            elif is_number(value) and math.isfinite(value):
                close = kind in ("rate", "percent") and 0 < min(value, 1 - value) <= 0.0005
                page.write_number(
                    row, index, value, (near_certain if value > 0.5 else near_zero) if close else style
                )
            else:
                text = ", ".join(map(str, value)) if isinstance(value, tuple) else str(value)
                if len(text) > _WIDEST_COLUMN:
                    lines[row] = max(lines.get(row, 0), math.ceil(1.1 * len(text) / _WIDEST_COLUMN))
                _write_text(page, row, index, text, wrapped if len(text) > _WIDEST_COLUMN else words)
    # LibreOffice does not always grow a row to fit its wrapped text.
    for row, count in lines.items():
        page.set_row(row, _LINE_POINTS * min(count, _MOST_LINES))


def _write_text(page: Any, row: int, column: int, text: str, style: Any) -> None:
    # xlsxwriter takes a string of this shape for ready-made XML; in pieces, it is escaped like any other.
    if text.startswith("<r>") and text.endswith("</r>"):
        page.write_rich_string(row, column, text[:1], text[1:2], text[2:])
    else:
        page.write_string(row, column, text, style)
