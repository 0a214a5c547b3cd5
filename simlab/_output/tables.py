"""Write a table (a mapping of column name to values, or a DataFrame) in each format."""

import csv
import io
import json
import math
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from simlab._errors import StudyError, unknown
from simlab._output.cells import escape_cell, is_missing, markdown_inline
from simlab._output.columns import AnyTable, NumberFormat, TextColumn, plain_columns, text_columns
from simlab._output.files import write_file
from simlab._output.terminal import print_table, terminal_text
from simlab._output.workbook import Worksheet, workbook_bytes

FORMATS = ("table", "csv", "json", "md", "xlsx")
_SUFFIXES = {".txt": "table", ".csv": "csv", ".json": "json", ".md": "md", ".xlsx": "xlsx"}


def write_table(
    table: AnyTable,
    format: str | None = None,
    out: Path | None = None,
    *,
    rates: Collection[str] = (),
    formats: Mapping[str, NumberFormat] | None = None,
) -> None:
    """Write to `out`, or else to standard output. Without a format, the file's suffix decides."""
    format = chosen_format(format, out)
    if format == "xlsx" and out is not None:
        write_file(out, workbook_bytes([Worksheet("Table", table, rates=rates, formats=formats)]))
        return
    if format in ("csv", "json"):
        text = csv_text(table) if format == "csv" else json_text(table)
    else:
        columns = text_columns(table, rates=rates, formats=formats)
        if format == "table" and out is None:
            print_table(columns)
            return
        text = markdown_text(columns) if format == "md" else terminal_text(columns)
    if out is None:
        print_utf8(text)
    else:
        write_file(out, csv_bytes(text) if format == "csv" else text.encode())


def chosen_format(format: str | None, out: Path | None) -> str:
    """The format that `write_table` would use, or the error that it would raise."""
    format = format or format_for(out)
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    if format == "xlsx" and out is None:
        raise StudyError("a workbook cannot be printed; name a file for it, as in --out table.xlsx")
    return format


def format_for(out: Path | None) -> str:
    """The format that a file's suffix asks for."""
    if out is None:
        return "table"
    if out.suffix.lower() not in _SUFFIXES:
        raise StudyError(
            f"{out}: cannot tell the format; give --format, or end the name in {', '.join(_SUFFIXES)}"
        )
    return _SUFFIXES[out.suffix.lower()]


def csv_text(table: AnyTable) -> str:
    """Every column at full precision. Text that looks like a formula gains an apostrophe."""
    columns = plain_columns(table)
    return csv_rows([columns, *zip(*columns.values(), strict=True)])


def csv_rows(rows: Iterable[Iterable[Any]]) -> str:
    lines = []
    for row in rows:
        # The writer quotes only the line breaks that are in its terminator, so it is given both.
        line = io.StringIO()
        csv.writer(line, lineterminator="\r\n").writerow(map(_csv_cell, row))
        lines.append(line.getvalue()[:-2] + "\n")
    return "".join(lines)


def csv_bytes(text: str) -> bytes:
    """CSV text for a file. Excel misreads accented UTF-8 unless a byte-order mark leads it."""
    return text.encode("ascii" if text.isascii() else "utf-8-sig", "backslashreplace")


def json_text(table: AnyTable) -> str:
    """A list of records, one to a line. NaN is null and infinity is "inf"."""
    columns = plain_columns(table)
    records = [
        json.dumps(dict(zip(columns, map(_json_cell, row), strict=True)), allow_nan=False)
        for row in zip(*columns.values(), strict=True)
    ]
    return "[\n  " + ",\n  ".join(records) + "\n]\n" if records else "[]\n"


def markdown_text(columns: Sequence[TextColumn], headings: Sequence[str] | None = None) -> str:
    """A pipe table, headed by the columns' names unless `headings` are given."""
    rows = [
        [markdown_inline(heading) for heading in headings or [column.name for column in columns]],
        ["--:" if column.numeric else ":--" for column in columns],
        *zip(*(map(markdown_inline, column.cells) for column in columns), strict=True),
    ]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def print_utf8(text: str) -> None:
    """Windows gives a redirected standard output a legacy code page, which cannot hold every name."""
    content = text.encode(errors="backslashreplace")
    if text.isascii() or not isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.write(content.decode())
        return
    sys.stdout.flush()
    sys.stdout.buffer.write(content)
    sys.stdout.buffer.flush()


def _csv_cell(value: Any) -> Any:
    if is_missing(value):
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, tuple):
        value = ", ".join(map(str, value))
    return escape_cell(value) if isinstance(value, str) else value


def _json_cell(value: Any) -> Any:
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return [_json_cell(item) for item in value] if isinstance(value, tuple) else value
