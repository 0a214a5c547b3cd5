"""The book's files: paper, theme, pieces, and what is refused."""

import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

import simlab
from simlab._document.fonts import BUNDLED
from tests.book.helpers import text_of
from tests.cli import helpers as command_line

pytest.importorskip("typst")
pypdf = pytest.importorskip("pypdf")
needs_poppler = pytest.mark.skipif(not shutil.which("pdftoppm"), reason="poppler is not on PATH")
HOSTILE = '=<b> $x$ #panic("x") |*{0}*'
MM = 72 / 25.4


def pages_of(folder, study, **options):
    (file,) = simlab.book(study, folder, "pdf", extras=False, **options)
    return pypdf.PdfReader(file).pages


def pixels(file):
    image = subprocess.run(["pdftoppm", "-r", "30", "-l", "1", file], capture_output=True, check=True).stdout
    data = image.split(b"255\n", 1)[1]
    return {data[at : at + 3] for at in range(0, len(data), 3)}


@pytest.mark.parametrize(("paper", "size"), [("6x9", (432, 648)), ("170x240mm", (170 * MM, 240 * MM))])
def test_any_paper_will_do(tmp_path, paper, size):
    pages = pages_of(tmp_path, {"game": "2d6", "theme": {"paper": "a5"}}, paper=paper)
    assert all(tuple(page.mediabox[2:]) == pytest.approx(size, abs=0.01) for page in pages)


@needs_poppler
def test_a_long_table_keeps_its_headings_its_margins_and_no_stranded_row(tmp_path):
    weapons = {f"blade{n}.": {"cost": n} for n in range(70)} | {HOSTILE: {"cost": 1}}
    theme = {"paper": "a6", "margins": "12mm", "page_numbers": False}
    study = {"game": "d20", "weapons": weapons, "theme": theme, "book": {"parts": ["equipment"]}}
    texts = [page.extract_text() for page in pages_of(tmp_path, study)]
    counts = [len(re.findall(r"Blade\d", text)) for text in texts]
    assert sum(counts) == 70
    assert all(count > 1 and "Accuracy" in text for count, text in zip(counts, texts, strict=True) if count)
    assert "#panic(" in "".join(texts)
    boxes = subprocess.run(
        ["pdftotext", "-bbox", tmp_path / "book.pdf", "-"], capture_output=True, check=True
    )
    for word in ElementTree.fromstring(boxes.stdout).findall(".//{*}word"):
        assert 12 * MM - 1 < float(word.get("xMin")) < float(word.get("xMax")) < (105 - 12) * MM + 1


def test_a_long_table_leaves_no_short_group_by_itself(tmp_path):
    # A row at a time, the table's end is pushed over the first page's foot.
    for count in range(25, 32, 2):
        weapons = {f"blade{n}.": {"class": "odd" if n < count else "last"} for n in range(count + 2)}
        book = {"parts": ["equipment"], "without": ["profiles"], "columns": {"weapons": ["cost"]}}
        study = {"game": "d20", "weapons": weapons, "book": book, "theme": {"paper": "a5"}}
        pages = pages_of(tmp_path / str(count), study)
        counts = [len(re.findall(r"Blade\d", page.extract_text())) for page in pages]
        assert all(found >= 5 for found in counts if found)
    assert sum(map(bool, counts)) == 2


@pytest.mark.parametrize(("paper", "pages"), [("6x9", 1), ("6x7", 2)])
def test_a_sheet_says_how_to_roll_and_is_never_in_small_print(tmp_path, paper, pages):
    sizes = []

    def measure(text, scaling, placing, font, size):
        sizes.extend([size * scaling[0] * placing[0]] * ("Rotary gun" in text))

    found = pages_of(tmp_path, {"game": "wargame", "book": {"parts": ["sheets"]}}, paper=paper)
    first, *others = (" ".join(page.extract_text(visitor_text=measure).split()) for page in found)
    assert "two dice plus the unit" in first
    assert "continued" not in first
    assert ["sheet: d6 (continued)" in text for text in others] == [True] * (pages - 1)
    assert min(sizes) > 8.5


@needs_poppler
def test_a_theme_gives_fonts_and_colours_and_greyscale_has_none(tmp_path):
    shutil.copy(BUNDLED, tmp_path / "mine.ttf")
    theme = {"accent": "#c01020", "font": str(tmp_path / "mine.ttf"), "heading_font": "new computer modern"}
    study = {"game": "2d6", "theme": theme, "book": {"parts": ["target numbers"]}}
    (page,) = pages_of(tmp_path / "red", study)
    fonts = " ".join(font["/BaseFont"] for font in page["/Resources"]["/Font"].values())
    assert ("DejaVuSans" in fonts, "NewCM" in fonts, "Libertinus" in fonts) == (True, True, False)
    assert bytes.fromhex("c01020") in pixels(tmp_path / "red" / "book.pdf")
    pages_of(tmp_path / "grey", study, greyscale=True)
    assert all(len(set(pixel)) == 1 for pixel in pixels(tmp_path / "grey" / "book.pdf"))


def test_each_piece_comes_by_itself_and_a_stale_format_is_moved(tmp_path):
    outcome = command_line.simlab("book", "--game", "2d6", "--out", tmp_path, "--paper", "a5")
    assert (outcome.status, outcome.out.split()) == (
        0,
        [str(tmp_path / "book.pdf"), str(tmp_path / "book.md")],
    )
    assert {path.suffix for path in tmp_path.glob("tables/weapon-table.*")} == {".csv", ".md", ".pdf", ".svg"}
    assert list(tmp_path.glob("figures/*.svg"))
    (card,) = pypdf.PdfReader(tmp_path / "cards" / "spear.pdf").pages
    assert tuple(card.mediabox[2:]) == pytest.approx((63 * MM, 88 * MM), abs=0.01)
    with pytest.warns(UserWarning, match="book.pdf came from an earlier"):
        text_of(tmp_path, {"game": "2d6", "weapons": {"spear": {"damage": 7}}})
    assert not (tmp_path / "book.pdf").exists()
    assert (tmp_path / "outdated" / "book.pdf").exists()
    assert not (tmp_path / "cards").exists()


def test_a_designer_s_words_and_phrases_are_used(tmp_path):
    book = {
        "words": {"fangs": "Spider’s Kiss", "max_hp": "life"},
        "columns": {"weapons": ["damage"]},
        "traits": [{"say": "poisons for {venom} rounds"}],
        "without": ["weapons.mace"],
        "characters": {"novice": {"bonus": 0}, "average": {"bonus": 2}},
    }
    text = text_of(tmp_path, {"game": "d20", "book": book})
    assert "| Spider’s Kiss | d4 | – | Poisons for 2 rounds |" in text
    assert "| Novice (+0) | 80% | 65% | 40% | 15% | 0% |" in text  # two faces behind the average
    assert "| Life |" in text
    assert "### Mace" not in text


@pytest.mark.parametrize(
    ("study", "options", "message"),
    [
        ({}, {"paper": "170x240"}, "with no unit, it is in inches"),
        ({}, {"paper": "huge"}, "write it like 6x9"),
        ({}, {"format": "html"}, "unknown format 'html'"),
        ({}, {"die": [f"d{n}" for n in range(4, 14)]}, "limit of 8 dice"),
        (
            {"book": {"odds": [{"title": "A", "sweep": {"range": list(range(2001))}}]}},
            {"die": "d10"},
            "2,001",
        ),
        ({"book": {"characters": {f"c{n}": {} for n in range(10)}}}, {"die": "d10"}, "limit of 9 characters"),
        ({"ruleset": "centennial"}, {"die": "d6"}, "has no one die"),
        ({"theme": {"font": "No Such Serif"}}, {}, "theme: font: unknown font"),
        ({"theme": {"font": "gone.ttf"}}, {}, "no such file"),
        ({"theme": {"accent": "red"}}, {}, "not a colour"),
        ({"theme": {"margins": "9cm"}}, {}, "leave under 70 mm"),
        ({"theme": {"margins": 12}}, {}, "not a length"),
        ({"theme": {"colour": "#000"}}, {}, "theme: unknown key 'colour'"),
        ({"book": {"without": ["weapons.smg2"]}}, {}, "did you mean 'weapons.smg'"),
        ({"book": {"traits": [{"say": "{nope}"}]}}, {}, "traits 1: unknown column"),
        ({"book": {"modifiers": [{"title": "A"}]}}, {}, "modifiers 1: rows is missing"),
        ({"game": "2d6", "book": {"odds": [{"title": "A", "sweep": {"rnge": "*"}}]}}, {}, "odds 1: sweep"),
        ({"book": {"characters": {"weak": {"bonsu": 1}}}}, {"die": "d10"}, "characters: weak"),
        ({"check": {"rule": "success = d4 > 1"}}, {}, "nothing to print"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(tmp_path, study, options, message):
    with pytest.raises(simlab.StudyError, match=re.escape(message)):
        simlab.book(study, tmp_path / "out", **options)
    assert not list(tmp_path.iterdir())
