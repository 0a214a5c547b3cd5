"""Opening a file of any kind, whatever its suffix says, and finding the one table in it."""

import os
from itertools import islice
from pathlib import Path

from simlab import _limits as limits
from simlab._errors import StudyError
from simlab._protocol.names import folded
from simlab._study.sheets.delimited import text_grids
from simlab._study.sheets.grid import Grid
from simlab._study.sheets.headers import HEADER_ROWS, NAME, Header, Vocabulary
from simlab._study.sheets.workbooks import workbook_grids
from simlab._study.text_files import decoded, read_bytes

_OTHER_KINDS = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password",
    b"%PDF": "a PDF",
    b"\x1f\x8b": "compressed",
    b"<?xml": "XML",
    b"<!doctype": "a web page",
    b"<html": "a web page",
    b"<table": "a web page",
}


def find_table(path: Path, vocabulary: Vocabulary, noun: str, *, named: bool) -> tuple[Grid, Header]:
    """`path` may end in #TITLE, to choose a worksheet."""
    grids = _grids(path)
    found = [(grid, header) for grid in grids if (header := vocabulary.find(grid, named=named))]
    found.sort(key=lambda table: (-len(set(table[1].keys.values())), bool(table[0].flaw)))
    if not found or (named and set(found[0][1].keys.values()) == {NAME}):
        raise _no_header(grids, vocabulary, noun)
    if found[0][0].title is not None:
        found = [table for table in found if len(set(table[1].keys.values())) > 1] or found
        found = [table for table in found if folded(table[0].title or "") in (noun, f"{noun}s")] or found
        if len(found) > 1:
            titles = [grid.title for grid, _ in found]
            raise StudyError(
                f"several sheets could hold the {noun} table ({', '.join(map(repr, titles[:12]))}); "
                f'choose one by writing "{path.name}#{titles[0]}"'
            )
    if found[0][0].flaw:
        raise StudyError(found[0][0].flaw)
    limits.SHEET_ROWS.check(len(found[0][0].rows))
    return found[0]


def _grids(path: Path) -> list[Grid]:
    title = None
    for at in (at for at, letter in enumerate(path.name) if letter == "#"):
        if not os.path.exists(path) and os.path.isfile(path.parent / path.name[:at]):
            path, title = path.parent / path.name[:at], path.name[at + 1 :]
    content = read_bytes(path, limits.SHEET_BYTES)
    if content.startswith(b"PK\x03\x04"):
        return workbook_grids(content, title)
    for start, kind in _OTHER_KINDS.items():
        if content[:100].lstrip().lower().startswith(start.lower()):
            raise StudyError(f"this is {kind}; save the table as plain XLSX, ODS or CSV")
    if title is not None:
        raise StudyError(f"a text file has only one sheet; leave out #{title}")
    return list(text_grids(decoded(content)))


def _no_header(grids: list[Grid], vocabulary: Vocabulary, noun: str) -> StudyError:
    wanted = f"head the columns {', '.join(list(vocabulary.fields)[:6])} and so on"
    if not any(grid.rows for grid in grids):
        return StudyError(next((grid.flaw for grid in grids if grid.flaw), f"the sheet is empty; {wanted}"))
    for grid in grids:
        for number, row in islice(grid.rows.items(), HEADER_ROWS):
            if len(keys := set(vocabulary.keys_in(row).values())) > 1 and NAME not in keys:
                return StudyError(
                    f"{grid.place(number)}: no column holds the names; head it 'name' or {noun!r}"
                )
    return StudyError(f"found no header row for a {noun} table; {wanted}")
