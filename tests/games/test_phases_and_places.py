"""Fights in phases, lists of state, `scatter`, and analyses of a game's own."""

from itertools import product

import pytest

import simlab
from simlab.plugin import game
from tests.rulesets.ruins.helpers import assert_within_error

LIMBS = {
    "scenario": {"hits": 3},
    "state": {"wounds": {"start": [0, 0, 0], "from": 0, "to": [3, 9, 9]}},
    "analyses": {
        "volley": {
            "rule": "for place, kind in scatter([1, 2, 1], hits, 1):\n    target.wounds[place] += d2 + kind",
            "metrics": {
                "maimed_rate": "target.wounds[0] > 2 or target.wounds[1] > 3 or target.wounds[2] > 3",
                "head": "target.wounds[0]",
            },
        }
    },
}
PHASES = {
    "fighter": {"speed": 0, "blow": 1},
    "state": {"hp": {"start": 4, "from": 0}, "mark": {"start": 0, "from": 0}},
    "actions": {"attack": {"rule": "target.hp -= actor.blow\ntarget.mark = actor.blow"}},
    "fight": {"out": "hp == 0", "phases": 2, "initiative": "speed", "counts": {"scarred": "mark == 3"}},
}


def run(declared, analysis, engine="auto", turns=None, **scenario):
    study = {"ruleset": game(declared), "analysis": analysis, "scenario": scenario}
    return simlab.run(study | ({"run": {"max_turns": turns}} if turns else {}), engine, 4000, jobs=1).iloc[0]


@pytest.mark.parametrize("hits", [0, 3])
def test_scattered_hits_against_every_way_that_they_can_fall(hits):
    falls = []
    for rolls in product(product([0, 1, 1, 2], [1, 2]), repeat=hits + 1):
        wounds = [
            sum(roll for at, roll in rolls if at == place) + (rolls[-1][0] == place) for place in range(3)
        ]
        falls.append((wounds[0] > 2 or max(wounds[1:]) > 3, min(wounds[0], 3)))
    maimed, head = (sum(each) / len(falls) for each in zip(*falls, strict=True))
    exact = run(LIMBS, "volley", "exact", hits=hits)
    assert (exact.maimed_rate, exact["head"]) == pytest.approx((maimed, head), abs=1e-12)
    assert_within_error(run(LIMBS, "volley", "montecarlo", hits=hits), {"maimed_rate": maimed, "head": head})


@pytest.mark.parametrize(("speed", "wins", "both"), [(0, 0, 1), (1, 1, 0)])
def test_those_of_equal_initiative_act_at_once_in_every_phase(speed, wins, both):
    found = run(PHASES, "duel", attacker={"speed": speed})
    assert (found.attacker_wins, found.both_dead, found.turns_mean) == (wins, both, 2)


@pytest.mark.parametrize("blows", [(1, 3), (3, 1)])
def test_in_one_moment_changes_add_up_and_the_highest_setting_holds(blows):
    once = PHASES | {"fight": PHASES["fight"] | {"phases": 1}}
    found = run(once, "skirmish", turns=1, red=[{"blow": blow} for blow in blows], blue=[{"blow": 0}])
    assert (found.blue_deaths, found.blue_scarred, found.red_scarred) == (1, 1, 0)


def test_further_targets_are_on_the_first_one_s_side():
    sweeping = PHASES | {"actions": {"attack": {"rule": "target.hp -= actor.blow", "targets": 3}}}
    found = run(sweeping, "skirmish", turns=1, red=[{"blow": 2}, {"blow": 0}], blue=[{"blow": 0, "count": 3}])
    assert (found.blue_deaths, found.red_deaths) == (3, 0)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"fight": PHASES["fight"] | {"declared": True}}, "a fight with phases cannot have this"),
        ({"fight": PHASES["fight"] | {"initiative": "hp"}}, "use only stats"),
        ({"fight": {"out": "hp == 0", "target": "target.hp"}}, "only a fight with phases"),
        ({"analyses": {"own": {"rule": "x = 1"}}}, "it needs a rule, and metrics"),
        ({"state": PHASES["state"] | {"mark": {"start": [0, 0], "to": [1]}}}, "as many for start"),
        ({"state": PHASES["state"] | {"mark": {"start": [0, 0]}}}, "mark is a list"),
    ],
)
def test_mistakes(changes, message):
    with pytest.raises(simlab.StudyError, match=message):
        run(PHASES | changes, "duel")
