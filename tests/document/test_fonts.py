"""These hold whatever fonts are installed: they use characters that only a font made here has."""

import sys

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager

from simlab import plot
from simlab._document import fonts, model
from simlab._document.publish import publish
from tests.document.helpers import document
from tests.plot.helpers import by_range

DRAWN, BLANK, ABSENT = "\U0010ff01", "\U0010ff02", "\U0010ff03"


def forget_fonts():
    for lookup in (fonts._system_fonts, fonts._family_with):
        lookup.cache_clear()


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """A font that matplotlib has never listed, beside a damaged one. BLANK is like a colour emoji."""
    pen, folder = TTGlyphPen(None), tmp_path / "share" / "fonts"
    pen.moveTo((100, 0))
    pen.lineTo((400, 700))
    pen.lineTo((700, 0))
    pen.closePath()
    glyphs = {".notdef": TTGlyphPen(None).glyph(), "drawn": pen.glyph(), "blank": TTGlyphPen(None).glyph()}
    font = FontBuilder(1000)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap({ord(DRAWN): "drawn", ord(BLANK): "blank"})
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (800, 100)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "Triangle", "styleName": "Regular", "psName": "Triangle"})
    font.setupOS2(fsType=0)
    font.setupPost()
    folder.mkdir(parents=True)
    font.save(folder / "triangle.ttf")
    (folder / "damaged.ttf").write_bytes(b"not a font")
    monkeypatch.setenv("XDG_DATA_HOME", str(folder.parent))
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: list(map(str, folder.iterdir())))
    forget_fonts()
    yield
    forget_fonts()


def figure_of(name):
    return model.Figure(plot.ranking(by_range([name, "pistol"], [0])), "Ranking", "Bars", "bars")


@pytest.mark.filterwarnings("error")
def test_a_figure_uses_a_system_font_that_has_the_character(installed, tmp_path):
    _, cautions = publish(document(figure_of(f"gun {DRAWN}")), tmp_path / "out", ["md"], extras=False)
    assert cautions == []
    assert b'href="#Triangle-' in (tmp_path / "out/figures/bars.svg").read_bytes()


@pytest.mark.filterwarnings("ignore:Glyph")
def test_characters_that_no_font_can_draw_are_named_once(installed, tmp_path):
    figure = figure_of(f"é⁃\u200d{DRAWN}{BLANK}{ABSENT}{ABSENT}")
    _, (caution,) = publish(document(figure), tmp_path / "out", extras=False)
    assert caution.startswith(f"Boxes stand for {BLANK} (U+10FF02) and {ABSENT} (U+10FF03) in the figures")


def pdf_of(text, folder):
    pytest.importorskip("typst")
    pypdf = pytest.importorskip("pypdf")
    (path,), cautions = publish(document(model.Paragraph(text)), folder, ["pdf"])
    used = pypdf.PdfReader(path).pages[0]["/Resources"]["/Font"].values()
    return " ".join(font["/BaseFont"] for font in used), cautions


def test_a_pdf_takes_a_sign_that_its_own_fonts_lack_from_the_bundled_one(tmp_path):
    used, cautions = pdf_of("a ⁃ b", tmp_path)
    assert "DejaVuSans" in used
    assert cautions == []


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_DATA_HOME names a folder of fonts on Linux only")
def test_a_pdf_uses_a_system_font_and_names_what_is_still_missing(installed, tmp_path):
    used, (caution,) = pdf_of(f"é {DRAWN} {ABSENT} −", tmp_path / "out")
    assert "Triangle" in used
    assert caution.startswith(f"Boxes stand for {ABSENT} (U+10FF03) in the PDF")
