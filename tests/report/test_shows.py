"""Tables, sentences and plots of a study section. Hit rates are counts of the ways that two dice fall."""

import math

import pytest
from pandas.testing import assert_frame_equal

import simlab
from simlab._document.grid import grid_of
from simlab._document.model import Figure, Note, Table
from simlab._report.building import document_of
from simlab._report.edges import with_band_edges
from simlab._report.solving import solved_in_slices
from simlab._report.sources import read_plan
from simlab._study.loading import load
from tests.report.helpers import blocks, built, said, table

PAIR = ["smg", "pistol"]
GRID = {"sweep": {"die": ["d6", "d10"], "defender.cover": [0, 2, 5]}}


def hits(sides, lead):
    faces = range(1, sides + 1)
    return sum(attack + lead >= dodge for attack in faces for dodge in faces) / sides**2


def test_a_table_puts_each_figure_under_its_own_column():
    frame = table({**GRID, "show": [{"table": "hit_rate", "columns": "defender.cover"}]})
    assert frame["die"].tolist() == ["d6", "d10"]
    for cover in (0, 2, 5):
        assert frame[f"hit_rate {cover}"].tolist() == pytest.approx(
            [hits(sides, 2 - cover) for sides in (6, 10)]
        )


def test_where_and_average_choose_and_merge_rows():
    show = {"table": "hit_rate", "where": {"defender": {"cover": [0, 5]}}, "average": "defender.cover"}
    wanted = [(hits(sides, 2) + hits(sides, -3)) / 2 for sides in (6, 10)]
    assert table({**GRID, "show": [show]})["hit_rate"].tolist() == pytest.approx(wanted)


def test_an_unusable_weapon_has_a_gap_and_not_a_zero():
    sweep = {"attacker.weapon": ["knife", "pistol"], "range": [3, 10]}
    frame = table({"sweep": sweep, "show": [{"table": "hit_rate", "columns": "range"}]})
    assert math.isnan(frame["hit_rate 10"][0])
    assert frame["hit_rate 10"][1] == pytest.approx(hits(10, 2))


def test_the_steps_of_a_linked_axis_can_be_named():
    section = {
        "sweep": {"defender": [{"cover": 0, "survival": 3}, {"cover": 2, "survival": 5}]},
        "names": {"defender.cover": ["a rookie", "a veteran"]},
        "show": [
            {"say": "hit_rate", "lowest": "defender.cover"},
            {"plot": "lethality"},
            {"table": "hit_rate", "where": {"defender.cover": "A Veteran"}},
        ],
    }
    made = built(section).sections[1]
    assert made.blocks[0].items[0].text == "Chance to hit is lowest with a veteran (36.0%)."
    lines = {line.get_label(): line.get_ydata()[0] for line in blocks(made, Figure)[0].ax.get_lines()}
    assert (lines["a rookie"], lines["a veteran"]) == pytest.approx((hits(10, 2), hits(10, -2)))
    assert blocks(made, Table)[0].frame["hit_rate"].tolist() == pytest.approx([hits(10, -2)])


def test_a_named_step_may_leave_its_key_unset():
    section = {"sweep": {"scenario": [{}, {"range": "long"}]}, "names": {"range": ["near", "far"]}}
    (figure,) = blocks(built({**section, "show": [{"plot": "lethality"}]}).sections[1], Figure)
    lines = {line.get_label(): line.get_ydata()[0] for line in figure.ax.get_lines()}
    assert (lines["near"], lines["far"]) == pytest.approx((hits(10, 2), hits(10, -3)))


@pytest.mark.parametrize(
    ("show", "sentence"),
    [
        ({}, "Chance to hit runs from 16.7% (d6, cover 5) to 83.3% (d6, cover 0)."),
        ({"where": {"die": "d6", "defender.cover": 2}}, "Chance to hit (d6, cover 2) is 58.3%."),
        ({"highest": "die"}, "Chance to hit is highest with d6 at cover 0 and 2, and d10 at cover 5."),
        (
            {"change": "defender.cover"},
            "With cover 5 in place of cover 0, chance to hit moves most with d6, from 83.3% to 16.7% "
            "(−66.7 pts), and least with d10, from 72.0% to 28.0% (−44.0 pts).",
        ),
        ({"text": "From {d6, 0} to {5, D10}."}, "From 83.3% to 28.0%."),
        ({"where": {"die": "d6"}, "text": "{2}; worst: {lowest}."}, "58.3%; worst: cover 5 (16.7%)."),
        # (30 + 21 + 6) / 108 against (72 + 55 + 28) / 300
        ({"average": "defender.cover", "text": "{highest} beats {d10}."}, "d6 (52.8%) beats 51.7%."),
    ],
)
def test_sentences_give_the_figures(show, sentence):
    assert said({**GRID, "show": [{"say": "hit_rate", **show}]}) == sentence


@pytest.mark.parametrize(
    ("text", "message"),
    [("{d8, 0}", "unknown swept value 'd8'"), ("{d6}", "several rows; add a value of defender.cover")],
)
def test_a_blank_must_name_one_row(text, message):
    with pytest.raises(simlab.StudyError, match=message):
        read_plan({"sections": [{**GRID, "show": [{"say": "hit_rate", "text": text}]}]})


def test_a_verb_agrees_with_a_plural_label():
    assert said({**GRID, "show": [{"say": "expected_wounds"}]}).startswith("Wounds per attack run from")


def test_melee_gets_no_empty_range_panel():
    guns = ["pistol", "revolver", "smg", "shotgun", "assault rifle", "battle rifle"]
    section = {
        "sweep": {"attacker.weapon": ["knife", *guns], "range": [1, 30]},
        "show": [{"plot": "hit_rate"}],
    }
    (figure,) = blocks(built(section).sections[1], Figure)
    assert figure.caption.endswith("wherever they can be used: knife.")
    shown = {*guns, "SMG"} - {"smg"}
    assert {line.get_label() for line in figure.ax.get_lines()} & {"knife", *shown} == shown


def test_what_is_nearly_certain_is_not_said_to_be():
    section = {"analysis": "check", "scenario": {"die": "d10000"}, "sweep": {"tn": [0, 1]}}
    assert "from >99.9% (TN 1) to 100% (TN 0)" in said({**section, "show": [{"say": "success_rate"}]})


def test_a_gap_within_the_sample_s_margin_is_not_called():
    section = {"scenario": {"die": "d100"}, "sweep": {"defender.cover": [0, 1]}}
    shows = [{"say": "hit_rate", angle: "defender.cover"} for angle in ("highest", "change")]
    sampled = said({**section, "show": shows}, run={"engine": "montecarlo", "trials": 200})
    assert sampled.count("too close to call") == 2
    assert "too close" not in said({**section, "show": shows})


def test_band_edges_follow_house_weapons():
    spec = load(
        {
            "weapons": {"pistol": {"close": 13}},
            "sweep": {"attacker.weapon": ["pistol", "rocket launcher"], "range": [0, 5000]},
        }
    )
    metres = [value for step in with_band_edges(spec).axes[1].steps for value in step.values()]
    assert metres == [0, 5, 13, 14, 25, 40, 50, 100, 200]  # a rocket cannot be used up to 14 m


def test_many_weapons_are_split_over_figures():
    weapons = {f"gun {number}": {"like": "pistol"} for number in range(3)}
    section = {"sweep": {"attacker.weapon": "*"}, "show": [{"plot": "lethality"}]}
    figures = blocks(built(section, weapons=weapons).sections[1], Figure)
    assert [len(figure.ax.figure.axes) for figure in figures] == [13, 12]
    assert figures[1].ax.figure.axes[-1].get_title("left") == "gun 2"


def test_a_plot_past_the_limits_warns_and_the_rest_is_written(tmp_path):
    section = {"sweep": {"range": {"from": 0, "to": 130}}, "show": [{"plot": "ranking"}, {"say": "hit_rate"}]}
    with pytest.warns(UserWarning, match="131 bars are too many"):
        (page,) = simlab.report({"sections": [section]}, tmp_path, "md")
    assert "runs from 55.0%" in page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("study", "figures"),
    [
        ({}, 1),
        ({"sweep": {"range": "*", "defender.cover": [0, 3]}}, 3),
        ({"sweep": {"attacker.weapon": ["knife", "smg"], "range": [0, 50, 300]}}, 3),
        ({"sweep": {"attacker.specialties": [[], ["small arms"]], "attacker.moving": "*"}}, 2),
        ({"sweep": {"scenario": [{"die": "d6"}, {"tn": 4, "defender.defence": "none"}]}}, 2),
        ({"sweep": {"die": ["d6", "d8"], "range": {"from": 0, "to": 500}, "tn": {"from": 1, "to": 30}}}, 0),
        ({"analysis": "check", "sweep": {"die": ["d6", "d8"], "tn": [2, 4]}}, 1),
        ({"analysis": "ttk", "sweep": {"attacker.weapon": ["stun grenade", "smg"]}}, 2),
        ({"analysis": "duel", "sweep": {"attacker.weapon": PAIR, "defender.weapon": PAIR}}, 2),
        ({"analysis": "skirmish", "run": {"trials": 200}}, 1),
        ({"ruleset": "centennial", "analysis": "career", "sweep": {"contract": [1, 2, 3]}}, 2),
    ],
)  # fmt: skip
def test_a_plain_study_gets_fitting_plots_and_all_its_rows(study, figures):
    opening, results, _ = document_of(read_plan(study)).sections
    assert opening.blocks[0].items
    assert len(blocks(results, Figure)) == figures
    assert not [note for note in blocks(results, Note) if note.warning]
    assert len(blocks(results, Table)[-1].frame) == len(simlab.run(study))


def test_a_sweep_solved_in_slices_is_the_same_sweep():
    sweep = {"defender.weapon": ["knife", "pistol"], "die": ["d4", "d6", "d8"]}
    spec = load({"analysis": "duel", "rules": {"wound_levels": 3}, "sweep": sweep})
    counted = []
    assert_frame_equal(solved_in_slices(spec, counted.append), simlab.run(spec), rtol=0, atol=1e-12)
    assert counted == [2, 2, 2]


def test_a_caption_names_each_changed_setting_and_an_unusable_weapon_keeps_its_row():
    section = {
        "scenario": {"range": "long", "defender.cover": 3, "attacker.cover": 1, "defender.defence": "dodge"},
        "rules": {"wound_levels": 12},
        "sweep": {"attacker.weapon": ["knife", "pistol"]},
        "show": [{"table": "hit_rate"}],
    }
    (made,) = blocks(built(section).sections[1], Table)
    assert made.caption.endswith("(d10, long range, wound levels 12, cover 3, attacker cover 1).")
    # 5 - 5 - 3 against a dodge of 3 must lead by 6: 10 of 100 rolls.
    assert grid_of(made).columns[1].cells == ["–", "10.0%"]
