import io
import shutil
import subprocess
from itertools import combinations
from xml.etree import ElementTree

import pandas as pd
import pytest

from simlab._document import model, pdf
from simlab._document.prepared import Prepared
from tests.document.helpers import PROSE, WIDE, document, sample
from tests.plot.helpers import HOSTILE

pytest.importorskip("typst")
pypdf = pytest.importorskip("pypdf")
POINTS = {"a4": (595, 842), "letter": (612, 792), "a5": (420, 595)}


def page_texts(content):
    pages = pypdf.PdfReader(io.BytesIO(content)).pages
    return [page.extract_text().replace("\u200b", "") for page in pages]


def typeset(*blocks):
    return page_texts(pdf.render(Prepared(document(*blocks)), "a5"))


@pytest.fixture(scope="module")
def prepared():
    return Prepared(sample())


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not on PATH")
@pytest.mark.parametrize("paper", POINTS)
def test_no_word_enters_the_margin_or_overlaps_another(prepared, paper):
    found = subprocess.run(
        ["pdftotext", "-bbox", "-", "-"], input=pdf.render(prepared, paper), capture_output=True, check=True
    )
    pages = ElementTree.fromstring(found.stdout).findall(".//{*}page")
    assert len(pages) > 5
    for page in pages:
        width, height = (float(page.get(side)) for side in ("width", "height"))
        assert (round(width), round(height)) == POINTS[paper]
        boxes = [[float(word.get(edge)) for edge in ("xMin", "xMax", "yMin", "yMax")] for word in page]
        assert all(
            left > 34 and right < width - 34 and bottom < height - 20 for left, right, _, bottom in boxes
        )
        assert not [
            (one, other)
            for one, other in combinations(boxes, 2)
            if abs(one[3] - other[3]) < 3 and min(one[1], other[1]) - max(one[0], other[0]) > 0.5
        ]


def test_names_stay_text_and_findings_have_the_first_page(report):
    pages = page_texts((report / "report.pdf").read_bytes())
    assert all(name in pages[0] for name in HOSTILE)
    assert ">99.9%" in pages[0]
    assert "Contents" in pages[0]
    assert "".join(pages).count("Light cover") == 1
    assert "data-only-row" not in "".join(pages)


def test_a_wide_table_continues_with_its_names_and_loses_no_column():
    text = "".join(typeset(model.Table(WIDE.iloc[:3], "Wide")))
    assert all(f"{100 * at / 31:.1f}%" in text for at in range(1, 30))
    assert text.count("shotgun") == text.count("(continued)") + 1 > 1


def test_a_sheet_shrinks_onto_one_page_unless_that_would_be_unreadable():
    def pages(rows):
        table = model.Table(pd.DataFrame({"name": [f"row{at}." for at in range(rows)]}), "Rows")
        return [text for text in typeset(model.Sheet("Sheet", [table])) if "row" in text]

    assert [text.count("row") for text in pages(50)] == [50]
    counts = [text.count("row") for text in pages(150)]
    assert len(counts) > 1
    assert sum(counts) == 150


def test_a_few_rows_of_long_text_run_on_to_the_next_page():
    pages = typeset(model.Table(pd.DataFrame({"meaning": [PROSE * 5] * 10}), "Rulings"))
    assert sum("Cover" in text for text in pages) > 1


def test_empty_blocks_and_odd_characters_typeset():
    blocks = [
        model.Table(WIDE.iloc[:0, :2], "No rows"),
        model.Table(pd.DataFrame(), "No columns"),
        model.Findings([]),
        model.Cards([]),
        model.Cards([model.Card("Bare", [])]),
        model.Paragraph("null \x00 lone \ud800 火縄銃"),
    ]
    text = "".join(typeset(*blocks))
    assert all(word in text for word in ("No rows", "Bare", "lone"))
