"""Labels follow what a ruleset declares: the step of each analysis's clock, and its unit of distance."""

import re
from dataclasses import replace

import pytest
from matplotlib.text import Text

import simlab
from simlab._document.model import Figure, Table
from simlab._rulesets.registry import find_ruleset
from tests.report.helpers import blocks, built, words

RUINS = find_ruleset("ruins")
# With no folder, it has none of the labels that the plan of ruins gives.
ROUNDS_AND_FEET = replace(
    RUINS,
    name="rounds",
    folder=None,
    unit="feet",
    analyses={name: replace(analysis, turn="round") for name, analysis in RUINS.analyses.items()},
)
FOREIGN = re.compile(r"(?i)\bturns?\b|metre|\d m\b|\(m\)")


def drawn(ax):
    return " | ".join(text.get_text() for text in ax.figure.findobj(Text))


def everything_in(section):
    texts = [words(section)]
    for table in blocks(section, Table):
        texts += [table.caption, *table.labels.values(), *table.spans.values()]
    for figure in blocks(section, Figure):
        texts += [figure.caption, figure.alt, drawn(figure.ax)]
    return " | ".join(texts)


@pytest.mark.parametrize(
    ("section", "expected"),
    [
        (
            {"analysis": "ttk", "sweep": {"range": [5, 15]}},
            ["Rounds to kill, mean", "by each round", "number of rounds", "| Round |", "Range (ft)", "15 ft"],
        ),
        ({"analysis": "duel", "run": {"trials": 200}}, ["Rounds mean", "Round on which the fight ends"]),
        (
            {
                "sweep": {"attacker.weapon": ["pistol", "shotgun"], "range": [5, 15]},
                "show": [{"plot": "hit_rate"}, {"say": "hit_rate", "highest": "attacker.weapon"}],
            },
            ["Range (feet)"],
        ),
    ],
)
def test_a_report_speaks_of_rounds_and_feet(section, expected):
    text = everything_in(built(section, ruleset=ROUNDS_AND_FEET).sections[1])
    assert [each for each in expected if each not in text] == []
    assert not FOREIGN.findall(text)


def test_centennial_counts_phases_to_a_kill_and_turns_of_a_fight():
    study = {"ruleset": "centennial", "analysis": "ttk", "run": {"trials": 200}}
    frame = simlab.run(study)
    assert "Phases to kill, mean" in drawn(simlab.plot.ranking(frame, value="ttk_mean"))
    assert "Phase" in drawn(simlab.plot.death_by_turn(simlab.distribution(study, "turns")))
    assert "Mean turns" in drawn(simlab.plot.fight_length(simlab.run(study | {"analysis": "duel"})))


def test_a_frame_that_does_not_say_its_unit_is_given_none():
    frame = simlab.run({"sweep": {"range": [5, 15]}})
    assert "Range (metres)" in drawn(simlab.plot.hit_rate(frame))
    frame.attrs = {}
    assert "metres" not in drawn(simlab.plot.hit_rate(frame))


def test_a_card_gives_distances_in_the_games_unit():
    section = {"kind": "cards", "sweep": {"attacker.weapon": ["pistol"]}}
    (card,) = built(section, ruleset=ROUNDS_AND_FEET).sections[1].blocks[0].cards
    assert ("Long", "50 ft") in card.stats


def test_comparisons_and_replays_count_rounds():
    study = {"ruleset": ROUNDS_AND_FEET, "analysis": "ttk"}
    tough = study | {"rules": {"wound_levels": 60}}
    rulings = simlab.rulings(study, metric="ttk_mean").attrs
    compared = simlab.compare(study, tough, metric="ttk_mean").attrs
    for text in (rulings["shift_label"], " ".join(rulings["notes"]), " ".join(compared["notes"])):
        assert "rounds to kill" in text.lower()
    assert "Unfinished after 2 rounds." in simlab.replay(tough | {"run": {"max_turns": 2}})
