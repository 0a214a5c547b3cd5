"""The report spells names as the book does, and its data keeps the keys."""

import re

import pytest
from matplotlib.text import Text

import simlab
from simlab._document.model import Figure
from simlab._report.spelling import speller
from simlab._study.loading import load
from tests.book.helpers import text_of
from tests.report.helpers import blocks, built

WEAPONS = {"light mg": {"damage": "d12"}, "caw": {}, "ak47": {"damage": "d10"}}
STUDY = {"game": "d20", "weapons": WEAPONS, "book": {"words": {"ak47": "AK47", "mace": "cudgel"}}}


def test_the_report_and_the_book_agree_and_data_files_keep_the_keys(tmp_path):
    study = STUDY | {"sweep": {"attacker.weapon": list(WEAPONS)}}
    (page,) = simlab.report(study, tmp_path / "memo", "md")
    memo, book = page.read_text(encoding="utf-8"), text_of(tmp_path / "book", study)
    assert all(f"| {name} |" in memo for name in ("light MG", "CAW", "AK47"))
    assert all(f"| {name} |" in book for name in ("Light MG", "CAW", "AK47"))
    assert not re.search(r"\b(mg|[Cc]aw|[Aa]k47)\b", re.sub(r"\| weapons\.[^|]+", "", memo))
    rows = (tmp_path / "memo" / "tables" / "every-row.csv").read_text(encoding="utf-8-sig").splitlines()
    assert [row.partition(",")[0] for row in rows] == ["attacker.weapon", *WEAPONS]


def test_a_figure_spells_its_names_and_its_axes():
    sweep = {"attacker.weapon": ["light mg", "caw"], "defender.max_hp": [3, 4]}
    show = {"plot": "heat_map", "rows": "attacker.weapon", "columns": "defender.max_hp", "value": "kill_rate"}
    section = built({"sweep": sweep, "show": [show]}, game="d20", weapons=WEAPONS).sections[1]
    (figure,) = blocks(section, Figure)
    texts = {text.get_text().partition("\n")[0] for text in figure.ax.figure.findobj(Text)}
    assert {"light MG", "CAW", "Max HP"} <= texts


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Caw beats light mg, and the ak47's max hp.", "CAW beats light MG, and the AK47's max HP."),
        ("Light mg (caw): 3 pts.", "Light MG (CAW): 3 pts."),
        ("A macaw caws at a mace of 5 mg.", None),
        ('Set weapons.light mg.damage, max_hp, intended.ranking = ["caw"] or tn = 10.', None),
    ],
)
def test_only_the_game_s_names_are_spelled_and_only_in_prose(text, wanted):
    assert speller([load(STUDY)])(text) == (wanted or text)
