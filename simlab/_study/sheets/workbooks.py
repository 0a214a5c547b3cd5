"""XLSX and ODS workbooks as grids, one for each worksheet."""

import io
from collections.abc import Callable
from functools import partial
from inspect import signature
from itertools import product
from typing import Any
from zipfile import ZipFile

from simlab import _limits as limits
from simlab._errors import StudyError, unknown
from simlab._protocol.names import folded
from simlab._study.sheets.grid import Cell, Grid, Measured, Unreadable, filled, tidy
from simlab._study.sheets.survey import Survey, survey_ods, survey_xlsx

_DATE = Unreadable(
    "the cell holds a date or time, which a spreadsheet makes out of text like 2-3; "
    "format the column as text and type the value again"
)


def workbook_grids(content: bytes, wanted: str | None) -> list[Grid]:
    """The `wanted` worksheet, or else all the visible ones."""
    try:
        return _grids(content, wanted)
    except (StudyError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # zip, XML and calamine fail in many ways, and a Rust panic is no Exception
        raise StudyError("the workbook is damaged or cut short; save it again as XLSX, ODS or CSV") from None


def _grids(content: bytes, wanted: str | None) -> list[Grid]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    surveys = _surveys(content)
    with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        if wanted is None:
            titles = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        else:
            titles = [sheet.name for sheet in sheets if folded(sheet.name) == folded(wanted)]
            if not titles:
                raise unknown("sheet", wanted, (sheet.name for sheet in sheets))
        # The survey has the merged cells. Calamine warns if not told so, but before 0.12 it cannot be told.
        fetch: Callable[..., Any] = book.get_sheet_by_name
        if "load_merged_cells" in signature(fetch).parameters:
            fetch = partial(fetch, load_merged_cells=False)
        return [
            _grid(title, fetch(title).to_python(skip_empty_area=False), surveys[title])
            for title in ([wanted] if wanted in titles else titles)
        ]


def _surveys(content: bytes) -> dict[str, Survey]:
    with ZipFile(io.BytesIO(content)) as archive:
        limits.UNPACKED_BYTES.check(sum(part.file_size for part in archive.infolist()))
        if archive.testzip():  # also finds a part that is larger than it claims
            raise OSError("bad checksum")
        parts = {name.lower().replace("\\", "/") for name in archive.namelist()}
        if "xl/workbook.xml" in parts:
            surveys = survey_xlsx(archive)
        elif "mimetype" in parts and b"opendocument.spreadsheet" in archive.read("mimetype"):
            surveys = survey_ods(archive)
        else:
            raise StudyError("this is not an XLSX or ODS workbook; save the table as XLSX, ODS or CSV")
    merged = (len(rows) * len(columns) for survey in surveys.values() for rows, columns in survey.merged)
    limits.SHEET_CELLS.check(max(sum(merged), sum(s.height * s.width for s in surveys.values())))
    return surveys


def _grid(title: str, values: list[list[Any]], survey: Survey) -> Grid:
    rows: list[list[Cell]] = [[""] * survey.width for _ in range(survey.height)]
    for row, line in enumerate(values):
        for column, value in enumerate(line):
            if value != "":
                rows[row][column] = _cell(value, survey.suffixes.get((row, column), ""))
    for (row, column), cell in survey.unreadable.items():
        rows[row][column] = cell
    headings = {}
    for down, across in survey.merged:
        if down[0] < survey.height and across[0] < survey.width:
            first = rows[down[0]][across[0]]
            heading = len(down) == 1 and sum(cell != "" for cell in rows[down[0]]) == 1
            if heading and first != "":
                headings[down[0] + 1] = first
            for row, column in product(down, across):
                if row < survey.height and column < survey.width:
                    rows[row][column] = "" if heading else first
    kept = {number: row for number, row in enumerate(rows, 1) if filled(row)}
    return Grid(kept, title, kind="workbook", headings=headings)


def _cell(value: Any, suffix: str) -> Cell:
    if isinstance(value, str):
        return tidy(value)
    if isinstance(value, bool):
        return value
    if not isinstance(value, int | float):
        return _DATE
    if suffix == "%":
        return f"{value * 100:.15g}%"
    # Spreadsheets show 15 digits, so that =0.1*3*10 looks like the 3 that was meant.
    number = float(round(value) if float(f"{value:.15g}").is_integer() else value)
    if not suffix:
        return number
    measured = Measured(number)
    measured.suffix = suffix
    return measured
