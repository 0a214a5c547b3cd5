"""CSV and TSV text as grids, one for each delimiter that it might use."""

import csv
import io
import re
from collections.abc import Iterator

from simlab import _limits as limits
from simlab._output.cells import unescape_cell
from simlab._study.sheets.grid import Cell, Grid, Unreadable, is_blank, tidy

_DELIMITERS = ",;\t|"
_DECLARED = re.compile(r'"?sep=([^\w\n"])', re.IGNORECASE)
_SAVED_ERROR = re.compile(r"#(DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|SPILL!|VALUE!)|Err:\d{3}|#{3,}")


def text_grids(text: str) -> Iterator[Grid]:
    declared = _DECLARED.match(text)
    for delimiter in declared[1] if declared else [mark for mark in _DELIMITERS if mark in text] or ",":
        limits.SHEET_CELLS.check(text.count(delimiter) + text.count("\n"))
        grid = _grid(text, delimiter)
        if grid.flaw:  # columns lined up by hand have spaces after their closing quotes
            grid = _grid(re.sub(rf'" +(?=[{re.escape(delimiter)}\n]|\Z)', '"', text), delimiter)
        yield grid


def _grid(text: str, delimiter: str) -> Grid:
    # Without `strict`, a quote that never closes swallows the rest of the file.
    records = csv.reader(
        io.StringIO(text.removesuffix("\x1a")), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    rows, number, flaw = {}, 0, None
    try:
        for number, record in enumerate(records, 1):
            row = [_cell(written) if written else "" for written in record]
            if not is_blank(row):
                rows[number] = row
                limits.SHEET_ROWS.check(len(rows))
                limits.SHEET_COLUMNS.check(len(row) - row.count(""))
    except csv.Error:
        flaw = (
            f'row {number + 1}: a cell opens with a quote (") that does not close at its end; fix the quotes'
        )
    return Grid(rows, delimiter=delimiter, flaw=flaw)


def _cell(written: str) -> Cell:
    text = tidy(unescape_cell(written))
    return Unreadable(f"the cell shows the error {text}; fix it") if _SAVED_ERROR.fullmatch(text) else text
