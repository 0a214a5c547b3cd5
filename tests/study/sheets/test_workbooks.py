"""XLSX and ODS files. The stored ones were saved by LibreOffice."""

import datetime
import zipfile
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter

from tests.study.helpers import assert_says, refusal, saved
from tests.study.sheets.helpers import CLEAN, HEADER, ROWS, figures, rezipped, weapons

SAVED = [Path(__file__).with_name(f"libreoffice.{suffix}") for suffix in ("xlsx", "ods")]
either_kind = pytest.mark.parametrize("book", SAVED, ids=["xlsx", "ods"])


def workbook(folder, cells=None, titles=("Arms",), name="arms.xlsx"):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title in titles:
        sheet = book.create_sheet(title)
        for row in [HEADER, *ROWS]:
            sheet.append(row)
        for place, value in (cells or {}).items():
            sheet[place] = value
    book.save(folder / name)
    return folder / name


@either_kind
def test_formulas_merges_comments_and_hidden_cells_read_like_the_clean_sheet(book):
    assert figures(book) == ROWS


@either_kind
def test_a_percentage_is_read_as_it_is_shown(book):
    assert [weapon.ignite_percent for weapon in weapons(f"{book}#Percent")] == [75, 1]


@either_kind
@pytest.mark.parametrize(
    ("title", "cause"),
    [("Error", "#DIV/0!"), ("Missing", "#N/A"), ("Date", "date"), ("Share", "'100%'")],
)
def test_a_cell_that_is_not_what_it_seems_is_named(book, title, cause):
    message = refusal(figures, f"{book}#{title}")
    assert_says(message, book.name, f"sheet '{title}', row 2, column B (cost)", cause)


def test_a_formula_with_no_stored_value_is_refused(tmp_path):
    path = workbook(tmp_path, {"C3": "=1+1"})
    assert_says(refusal(figures, path), "sheet 'Arms', row 3, column C (damage)", "no stored value")


def test_the_zero_that_a_script_stores_for_a_formula_is_refused(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "arms.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["name", "damage"])
        sheet.write_row(1, 0, ["pistol", "=2+3"])
    assert "no stored value" in refusal(figures, tmp_path / "arms.xlsx")


def test_an_ods_formula_with_no_stored_value_is_refused(tmp_path):
    from odf import opendocument, table, text

    sheet, book = table.Table(name="Arms"), opendocument.OpenDocumentSpreadsheet()
    for line in (["name", "cost"], ["pistol", None]):
        sheet.addElement(row := table.TableRow())
        for word in line:
            row.addElement(
                cell := table.TableCell(valuetype="string") if word else table.TableCell(formula="of:=1")
            )
            if word:
                cell.addElement(text.P(text=word))
    book.spreadsheet.addElement(sheet)
    book.save(str(tmp_path / "arms.ods"))
    assert_says(refusal(figures, tmp_path / "arms.ods"), "row 2, column B", "no stored value")


def test_flaws_in_a_column_that_is_not_read_do_no_harm(tmp_path):
    cells = {"G1": "Notes", "G2": "=1+1", "G3": "#N/A", "G4": datetime.date(2020, 2, 3)}
    assert figures(workbook(tmp_path, cells)) == ROWS


def test_numbers_as_text_and_as_names(tmp_path):
    path = workbook(tmp_path, {"A2": 1911, "C2": " +5", "D2": 0.1 * 3 * 10, "F2": "1,200 m"})
    assert figures(path)[0] == ["1911", "small arms", 5, 3, 120, 1200]


def test_a_tick_is_not_a_number(tmp_path):
    assert "'true' is not a whole number" in refusal(figures, workbook(tmp_path, {"C2": True}))


def test_one_of_several_worksheets_must_be_chosen(tmp_path):
    path = workbook(tmp_path, titles=("Old", "New"), name="draft #2.xlsx")
    assert_says(refusal(figures, path), "'Old', 'New'", "draft #2.xlsx#Old")
    assert figures(f"{path}#new") == ROWS
    assert "did you mean 'New'" in refusal(figures, f"{path}#Neww")
    assert figures(workbook(tmp_path, titles=("Old", "Weapons"))) == ROWS


def test_the_content_counts_and_not_the_suffix(tmp_path):
    assert figures(workbook(tmp_path, name="arms.csv")) == ROWS
    assert figures(saved(tmp_path, "text.xlsx", CLEAN)) == ROWS
    assert figures(saved(tmp_path, "open.xlsx", SAVED[1].read_bytes())) == ROWS


@either_kind
def test_a_workbook_cut_short_is_refused(tmp_path, book):
    assert "damaged" in refusal(figures, saved(tmp_path, book.name, book.read_bytes()[:3000]))


def test_another_kind_of_archive_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "arms.xlsx", "w") as archive:
        archive.writestr("word/document.xml", "<a/>")
    assert "not an XLSX or ODS" in refusal(figures, tmp_path / "arms.xlsx")


def test_a_stray_cell_in_the_far_corner_is_refused_before_the_grid_is_made(tmp_path):
    assert "2,000,000 cells" in refusal(figures, workbook(tmp_path, {"XFD1048576": 1}))


def test_repeated_ods_rows_count_towards_the_limit(tmp_path):
    path = saved(tmp_path, "arms.ods", SAVED[1].read_bytes())
    rezipped(
        path, "content.xml", b'style-name="ro1">', b'style-name="ro1" table:number-rows-repeated="9000000">'
    )
    assert "2,000,000 cells" in refusal(figures, path)


def test_unpacked_size_is_limited(tmp_path):
    with zipfile.ZipFile(path := workbook(tmp_path), "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/media/image.bmp", bytes(50_000_001))
    assert "50,000,000 bytes in an unpacked workbook" in refusal(figures, path)
