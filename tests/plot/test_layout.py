"""What a reader would notice: clipped or overlapping text, and lines that cannot be told apart."""

import io
from itertools import combinations

import matplotlib
import pytest
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.text import Text

import simlab
from simlab import plot
from simlab._output.shading import LIGHT_TEXT_FROM, shade
from simlab.plot._style import COLORS, card_axes
from tests.plot.helpers import DICE, HOSTILE, WEAPONS, by_cover, by_range, checks, duels, geometric, shifts

LONG = ["experimental belt-fed recoilless anti-materiel rifle, mark IV", "x" * 90, "Épée", "Гранатомёт"]
PLOTS = {
    "22 weapons": lambda: plot.hit_rate(by_range(WEAPONS, margin=0.02)),
    "22 weapons with six lines each": lambda: plot.hit_rate(by_cover(WEAPONS)),
    "22 heat maps": lambda: plot.range_cover(by_cover(WEAPONS)),
    "22 by 22": lambda: plot.win_matrix(duels(WEAPONS, 0.01)),
    "long names on lines": lambda: plot.expected_wounds(by_range(LONG)),
    "long names in the margin": lambda: plot.lethality(geometric(LONG)),
    "long names on panels": lambda: plot.death_by_turn(geometric(LONG + HOSTILE)),
    "long names on cells": lambda: plot.win_matrix(duels(LONG)),
    "long names on an axis": lambda: plot.curve(by_range(LONG, [0, 2]), x="attacker.weapon", y="hit_rate"),
    "long names on bars": lambda: plot.tornado(shifts(LONG), rate=True),
    "dice": lambda: plot.success_by_tn(checks()),
    "bands": lambda: plot.hit_rate(by_cover(WEAPONS[:2])),
    "ranking": lambda: plot.fight_length(duels(WEAPONS[:4], 0.2)),
    "fight length": lambda: plot.fight_length(geometric(WEAPONS[:3], 1000)),
    "one row": lambda: plot.hit_rate(by_range(["knife"], [0])),
    "card": lambda: plot.lethality(geometric(["knife"]), card_axes()),
    "own axes": lambda: plot.hit_rate(by_range(HOSTILE), Figure(layout="constrained").add_subplot()),
}


def drawn_texts(figure, monkeypatch):
    """Each text that is really drawn, with its box."""
    drawn, draw = {}, Text.draw

    def record(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text():
            drawn[text] = Text.get_window_extent(text, renderer)

    monkeypatch.setattr(Text, "draw", record)
    figure.savefig(io.BytesIO(), format="raw")
    return [(text.get_text(), box) for text, box in drawn.items()]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", PLOTS)
def test_no_text_is_clipped_or_overlaps_and_the_figure_fits_a_page(name, monkeypatch):
    figure = PLOTS[name]().figure
    texts = [(text, box.padded(-0.5)) for text, box in drawn_texts(figure, monkeypatch)]
    assert len(texts) > 3
    assert not [text for text, box in texts if not all(figure.bbox.contains(*end) for end in box.corners())]
    assert not [(one, other) for (one, a), (other, b) in combinations(texts, 2) if a.overlaps(b)]
    assert figure.get_figheight() < 10.5


@pytest.mark.parametrize(
    "draw",
    [
        lambda: plot.hit_rate(by_range(HOSTILE)),
        lambda: plot.hit_rate(by_range(HOSTILE), panels="attacker.weapon"),
        lambda: plot.win_matrix(duels(HOSTILE)),
        lambda: plot.ranking(by_range(HOSTILE, [0])),
    ],
)
def test_names_stay_text_whatever_matplotlib_is_set_to(draw, monkeypatch):
    with matplotlib.rc_context({"text.usetex": True}):
        shown = {text.replace("\n", "") for text, _ in drawn_texts(draw().figure, monkeypatch)}
    assert shown >= set(HOSTILE) - {"<script>alert(1)</script>"}
    assert any(text.startswith("<script>") for text in shown)


def test_each_die_is_named_on_its_own_line():
    ax = plot.success_by_tn(checks())
    assert ax.get_legend() is None
    assert [text.get_text() for text in ax.texts] == DICE
    for text in ax.texts:
        tn, chance = (ax.transAxes + ax.transData.inverted()).transform(text.get_position())
        # A die of n sides reaches this chance at TN 1 + n * (1 - chance).
        assert min(DICE, key=lambda die: abs(1 + int(die[1:]) * (1 - chance) - tn)) == text.get_text()


def test_lines_differ_in_their_dashes_and_a_name_in_the_margin_follows_a_sample():
    ax = plot.hit_rate(by_range(HOSTILE))
    patterns = {line.get_label(): line._unscaled_dash_pattern for line in ax.lines}
    assert len({str(patterns[name]) for name in HOSTILE}) == 6
    for text in ax.texts:
        [sample] = [
            line
            for line in ax.lines
            if list(line.get_ydata()) == [text.get_position()[1]] * 2 and line.get_linewidth() > 1
        ]
        assert sample._unscaled_dash_pattern == patterns[text.get_text()]


def luminance(color):
    """Relative luminance, as WCAG 2 defines it."""
    linear = [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in to_rgb(color)]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def contrast(one, other):
    dark, light = sorted(map(luminance, (one, other)))
    return (light + 0.05) / (dark + 0.05)


def test_shading_keeps_its_order_in_greyscale_and_text_meets_wcag_contrast():
    shares = [at / 100 for at in range(101)]
    greys = [luminance(shade(share)) for share in shares]
    assert greys == sorted(set(greys), reverse=True)
    assert min(contrast(shade(at), "white" if at >= LIGHT_TEXT_FROM else "black") for at in shares) >= 4.5
    assert min(contrast(color, "white") for color in COLORS) >= 4.5


def test_a_column_of_names_for_a_swept_key_gives_lines_and_not_panels():
    frame = simlab.run({"sweep": {"defender.cover": [0, 3], "attacker.violence": [1, 3, 5]}})
    frame["place"] = frame["defender.cover"].map({0: "street", 3: "dugout"})
    ax = plot.curve(frame, x="attacker.violence", y="hit_rate", series="place")
    assert len(ax.figure.axes) == 1
    assert {"street", "dugout"} <= {line.get_label() for line in ax.get_lines()}


def test_a_card_s_curves_keep_its_whole_width():
    ax = plot.lethality(simlab.distribution({"sweep": {"range": "*"}}, "wounds"), card_axes())
    assert ax.get_xlim()[1] == ax.get_lines()[0].get_xdata()[-1]
    assert {text.get_text() for text in ax.texts} == {"point-blank", "close", "medium", "long"}
