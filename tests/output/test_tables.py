import csv
import io
import json
import math
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.cells import cell_len

from simlab import StudyError
from simlab._output.cells import escape_cell, markdown_block, unescape_cell
from simlab._output.columns import text_columns
from simlab._output.tables import write_table
from simlab._output.terminal import terminal_text
from simlab._output.workbook import Worksheet, workbook_bytes
from tests.output.helpers import AWKWARD, markdown_runs

RESULTS = {
    "die": ["d6", "d10", "d20"],
    "usable": np.array([True, True, False]),
    "hit_rate": np.array([1 / 3, 0.9999, 0.0]),
    "hit_rate_low": np.array([0.33, 0.9999, 0.0]),
    "hit_rate_high": np.array([0.337, 0.9999, 0.0]),
    "ttk_mean": np.array([-2.12345, math.nan, math.inf]),
    "trials": np.array([100_000, 0, 0]),
}
NAMES = {"=name": AWKWARD}


@pytest.fixture
def printed(capsys):
    def run(table, format):
        write_table(table, format)
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize("kind", [dict, pd.DataFrame])
def test_csv_keeps_every_digit_and_escapes_no_number(printed, kind):
    assert printed(kind(RESULTS), "csv").splitlines() == [
        "die,usable,hit_rate,hit_rate_low,hit_rate_high,ttk_mean,trials",
        "d6,true,0.3333333333333333,0.33,0.337,-2.12345,100000",
        "d10,true,0.9999,0.9999,0.9999,,0",
        "d20,false,0.0,0.0,0.0,inf,0",
    ]


def test_json_has_null_for_nan_and_a_string_for_infinity(printed):
    records = json.loads(printed(RESULTS, "json"), parse_constant=pytest.fail)
    assert [record["ttk_mean"] for record in records] == [-2.12345, None, "inf"]
    assert records[0]["hit_rate"] == 1 / 3
    assert records[2]["usable"] is False


def test_the_terminal_folds_intervals_in(printed):
    assert printed(RESULTS, "table").splitlines() == [
        "die  usable    hit_rate  ttk_mean   trials",
        "---  ------  ----------  --------  -------",
        "d6   yes     33.3% ±0.4     −2.12  100,000",
        "d10  yes         >99.9%       n/a        0",
        "d20  no              0%  infinite        0",
    ]


def test_a_narrow_terminal_loses_no_cell_and_repeats_the_key():
    columns = text_columns(RESULTS)
    text = terminal_text(columns, 24)
    assert max(map(cell_len, text.splitlines())) <= 24
    assert all(cell in text for column in columns for cell in column.cells)
    assert all(block.startswith("die") for block in text.split("\n\n"))


def test_markdown_is_a_table(printed):
    cells = [text for text, _ in markdown_runs(printed(RESULTS, "md"))]
    assert cells[10:15] == ["d10", "yes", ">99.9%", "n/a", "0"]


def test_a_workbook_holds_real_numbers(tmp_path):
    write_table(RESULTS, out=tmp_path / "odds.XLSX")
    sheet = openpyxl.load_workbook(tmp_path / "odds.XLSX").active
    assert [cell.value for cell in sheet[2]] == ["d6", True, 1 / 3, 0.33, 0.337, -2.12345, 100_000]
    assert [cell.value for cell in sheet["F"][2:]] == [None, "inf"]
    assert [cell.number_format for cell in sheet["C"][1:]] == ["0.0%", '">99.9%"', "0.0%"]


def test_sheet_names_are_made_legal_and_distinct():
    names = ["a/b", "A:b", "History", "", "x" * 40, "x" * 41]
    book = openpyxl.load_workbook(io.BytesIO(workbook_bytes(Worksheet(name, RESULTS) for name in names)))
    assert book.sheetnames == ["a b", "A b 2", "History 2", "Table", "x" * 31, "x" * 29 + " 2"]


def test_a_frame_can_mark_its_rates_and_a_rule_named_like_one_is_left_alone():
    frame = pd.DataFrame({"rules.fire_rate": [1, 3], "flees": [0.25, 0.5]})
    frame.attrs["rates"] = ("flees",)
    assert [column.cells for column in text_columns(frame)] == [["1", "3"], ["25.0%", "50.0%"]]


@pytest.mark.parametrize(
    ("format", "text"),
    [("csv", "die\n"), ("json", "[]\n"), ("table", "die\n---\n"), ("md", "| die |\n| :-- |\n")],
)
def test_a_table_without_rows(printed, format, text):
    assert printed({"die": []}, format) == text


def test_a_swept_list_is_one_cell(printed):
    table = {"specialties": [("small arms", "dodge"), ()]}
    assert printed(table, "csv").splitlines()[1] == '"small arms, dodge"'
    assert json.loads(printed(table, "json"))[0] == {"specialties": ["small arms", "dodge"]}
    assert printed(table, "table").splitlines()[2:] == ["small arms, dodge", "none"]


def test_names_stay_text_in_the_terminal(printed):
    assert printed(NAMES, "table").splitlines()[2:] == AWKWARD
    assert printed({"name": ["a\x1b[2J\nb"]}, "table").splitlines()[2] == r"a\x1b[2J\nb"


def test_names_stay_text_in_csv(printed):
    names = [*AWKWARD, "\t=1", "\r=1", "two\nlines"]
    cells = [cell for [cell] in csv.reader(io.StringIO(printed({"=name": names}, "csv"), newline=""))]
    assert not any(cell.startswith(tuple("=+-@\t\r")) for cell in cells)
    assert list(map(unescape_cell, cells)) == ["=name", *names]


@given(st.text("=+-@'\t\ra "))
def test_escaping_a_cell_can_be_undone(text):
    assert unescape_cell(escape_cell(text)) == text


def test_names_stay_text_in_a_workbook(tmp_path):
    write_table(NAMES, out=tmp_path / "names.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "names.xlsx").active["A"]
    assert [cell.value for cell in cells] == ["=name", *AWKWARD]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}


def test_names_stay_text_in_markdown(printed):
    assert markdown_runs(printed(NAMES, "md")) == [(name, set()) for name in ("=name", *AWKWARD)]


@given(st.text("#>-+=*_`~<>[]()!&;\\|1.a% ", min_size=1).filter(str.strip))
def test_any_text_is_one_plain_paragraph_of_markdown(text):
    source = markdown_block(text)
    assert MarkdownIt().parse(source)[0].type == "paragraph_open"
    assert markdown_runs(source) == [(text.strip(), set())]


def test_a_csv_file_has_a_byte_order_mark_only_if_excel_needs_one(tmp_path):
    for name, content in (("sword", b"name\nsword\n"), ("épée", b"\xef\xbb\xbfname\n\xc3\xa9p\xc3\xa9e\n")):
        write_table({"name": [name]}, out=tmp_path / "names.csv")
        assert (tmp_path / "names.csv").read_bytes() == content


@pytest.mark.parametrize("format", ["csv", "md", "table"])
def test_a_legacy_code_page_loses_no_name(monkeypatch, format):
    stream = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    monkeypatch.setattr(sys, "stdout", stream)
    write_table({"name": ["火"]}, format)
    assert (rb"\u706b" if format == "table" else "火".encode()) in stream.buffer.getvalue()


@pytest.mark.parametrize(
    ("format", "name", "message"),
    [
        ("jsno", None, "did you mean 'json'"),
        ("xlsx", None, "--out table.xlsx"),
        (None, "a.doc", "a.doc: cannot tell"),
    ],
)
def test_a_format_that_cannot_be_written_is_refused(tmp_path, format, name, message):
    with pytest.raises(StudyError, match=message):
        write_table(RESULTS, format, name and tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_printing_a_table_loads_no_heavy_library():
    code = (
        "import sys; from simlab._output.tables import write_table; write_table({'a': [1]});"
        "sys.exit(sorted({'pandas', 'scipy', 'matplotlib', 'jinja2', 'xlsxwriter'} & set(sys.modules)) or 0)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
