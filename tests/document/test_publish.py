import os
import re
import subprocess
import sys
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from PIL import Image

from simlab import StudyError
from simlab._document import markdown, model
from simlab._document.prepared import Prepared
from simlab._document.publish import publish
from tests.document.helpers import ODDS, document
from tests.output.helpers import AWKWARD, markdown_runs
from tests.plot.helpers import HOSTILE


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_another_process_at_another_time_writes_the_same_bytes(report, formats, tmp_path):
    code = (
        "import pathlib, sys; from simlab._document.publish import publish;"
        "from tests.document.helpers import sample;"
        "publish(sample(), pathlib.Path(sys.argv[1]), sys.argv[2:])"
    )
    environment = os.environ | {"PYTHONHASHSEED": "12345", "TZ": "UTC-11", "SOURCE_DATE_EPOCH": "86400"}
    root = Path(__file__).parents[2]
    subprocess.run([sys.executable, "-c", code, tmp_path, *formats], check=True, env=environment, cwd=root)
    first, second = contents(report), contents(tmp_path)
    assert first.keys() == second.keys()
    assert not [name for name in first if first[name] != second[name]]


def test_every_figure_comes_as_svg_and_300_dpi_png_and_every_table_as_csv(report):
    assert len(list(report.glob("figures/*.svg"))) == len(list(report.glob("figures/*.png"))) == 4
    with Image.open(report / "figures/range.png") as image:
        assert (image.width, round(image.info["dpi"][0])) == (5.8 * 300, 300)
    assert b"<script" not in (report / "figures/range.svg").read_bytes()
    assert len(list(report.glob("tables/*.csv"))) == 6
    assert pd.read_csv(report / "tables/odds.csv")["hit_rate"].tolist() == ODDS["hit_rate"].tolist()


def test_file_names_are_portable_and_distinct():
    captions = ["../up", "Épée", "epee", "NUL", "火", "火"]
    stems = Prepared(document(*(model.Table(ODDS, caption) for caption in captions))).stems
    names = ["up", "epee", "epee-2", "nul-table", "table", "table-2"]
    assert list(stems.values()) == [f"tables/{name}" for name in names]


def test_markdown_links_lead_to_files(report):
    links = re.findall(r"\]\(((?:figures|tables)/.*)\)", (report / "README.md").read_text("utf-8"))
    assert len(links) == 5
    assert all((report / link).is_file() for link in links)


def test_markdown_joins_upper_headings_to_their_columns(report):
    assert "| Range | Light cover, 0 | Light cover, 1 |" in (report / "README.md").read_text("utf-8")


@pytest.mark.parametrize("name", [*AWKWARD, "1. one", "---", "> quote"])
def test_names_stay_text_in_markdown(name):
    blocks = model.Heading(name), model.Paragraph(name), model.Findings([model.Finding("", name)])
    source = markdown.render(Prepared(document(*blocks, title=name)), link_tables=False).decode()
    assert markdown_runs(source).count((name, set())) == 4


def test_the_workbook_has_real_numbers_and_no_formula(report):
    book = openpyxl.load_workbook(report / "report.xlsx")
    assert [cell.value for cell in book["1 Odds"]["A"][1:]] == HOSTILE
    assert [cell.value for cell in book["1 Odds"]["B"][1:]] == ODDS["hit_rate"].tolist()
    assert " ".join(HOSTILE) in [cell.value for cell in book["Report"]["B"]]
    assert {cell.data_type for sheet in book for row in sheet for cell in row} == {"s", "n"}


def test_a_report_that_fails_to_render_leaves_the_earlier_one(tmp_path):
    publish(document(model.Table(ODDS, "Odds")), tmp_path, ["xlsx", "html"])
    before = contents(tmp_path)
    with pytest.raises(StudyError, match="Other odds: unknown column 'hit'"):
        publish(document(model.Table(ODDS, "Other odds", heat=["hit"])), tmp_path, ["xlsx", "html"])
    assert contents(tmp_path) == before


def test_somebody_elses_readme_is_never_overwritten(tmp_path):
    (tmp_path / "README.md").write_bytes(b"mine")
    with pytest.raises(StudyError, match=r"README\.md: this was not written by simlab"):
        publish(document(), tmp_path, ["html", "md"])
    assert contents(tmp_path) == {Path("README.md"): b"mine"}


@pytest.mark.parametrize(
    ("formats", "paper", "message"),
    [
        (["htm"], "a4", "did you mean 'html'"),
        (["html"], "b5", "unknown paper"),
        (["html", "pdf"], "a4", r"pip install .*\[pdf\]"),
    ],
)
def test_bad_options_and_a_missing_extra_are_refused_before_any_writing(
    tmp_path, monkeypatch, formats, paper, message
):
    monkeypatch.setitem(sys.modules, "typst", None)
    with pytest.raises(StudyError, match=message):
        publish(document(), tmp_path, formats, paper)
    assert not contents(tmp_path)
