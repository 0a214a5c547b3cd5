import re

import pytest

import simlab
from tests.rulesets.ruins.scenarios import DUELS, SCENES, SKIRMISHES, duel

FIGHTS = [*DUELS.values(), *SKIRMISHES.values(), *SCENES.values()]


def sum_of(terms):
    """Of the values that a line gives in brackets after each term, with the signs between the terms."""
    signed = re.findall(r"(?:^|([+-]) )[\w.]+(?:\([^()]*\))? \((?:\w+: )?(-?\d+)\)", terms)
    return sum(-int(value) if sign == "-" else int(value) for sign, value in signed)


@pytest.mark.parametrize("study", FIGHTS[::3])
def test_the_told_rolls_add_up_to_the_hits_that_the_engine_found(study):
    text = simlab.replay(study, seed=3)
    modifiers = re.findall(r"modifier = (.*) -> (-?\d+)", text)
    attacks = re.findall(
        r"margin = (.*?) - \(rules.defence_die (?:\(\w+: (\d+)\))?.* -> (-?\d+)\n.* -> (\w+)", text
    )
    assert modifiers and attacks
    for terms, total in modifiers:
        assert sum_of(terms) == int(total), terms
    for terms, dodge, margin, hit in attacks:
        assert sum_of(terms) - int(dodge or 0) == int(margin)
        assert int(margin) >= 0 if hit == "true" else int(margin) <= 0


@pytest.mark.parametrize("seed", range(3))
def test_the_told_damage_adds_up_to_the_wounds_that_the_engine_found(seed):
    study = duel(
        {"weapon": "shotgun", "edge_policy": "boost damage", "edge": 1},
        {"weapon": "pistol", "armour": 2},
        {"wound_levels": 30, "initiative_tie": "reroll"},
        range=5,
        die="d6",
    )
    wounds, target = {"attacker": 0, "defender": 0}, None
    for line in simlab.replay(study, seed).splitlines():
        if found := re.search(r"attack on (\w+)", line):
            target = found[1]
        elif found := re.search(r"wounds = wound\(target, weapon, (.*)\) \((\d+)\)", line):
            assert int(found[2]) == max(sum_of(found[1]) - (2 if target == "defender" else 0), 0)
            wounds[target] += int(found[2])
        elif found := re.search(r"victim.wounds \+= .* from (\d+) to", line):
            assert int(found[1]) == wounds[target]
        elif found := re.search(r"(\w+) is out", line):
            assert wounds[found[1]] > 30
    assert max(wounds.values()) > 30


def test_every_modifier_is_named():
    attacker = {
        "weapon": "light mg",
        "set_up": False,
        "wounds": 4,
        "distraction": 1,
        "specialties": ["heavy weapons"],
        "edge_policy": "boost attack",
    }
    text = simlab.replay(duel(attacker, {"cover": 3, "defence": "full"}, range=200, first="attacker"))
    assert (
        "violence (7) + range_modifier(weapon) (-2) + accuracy_of(weapon) (0) "
        "- cover_against(weapon, target) (3) - distraction_of(actor) (1) - wound_penalty(actor) (2) "
        "- handling(actor, weapon) (2) -> -3"
    ) in text
    assert "modifier += gain (7) -> from -3 to 4" in text
    assert "target.owes += 1" in text and "survival (3) + violence (5)" in text


@pytest.mark.parametrize("seed", range(6))
def test_a_replay_is_the_engine_s_own_trial(seed):
    study = duel(die="d6")
    found, last_line = (
        simlab.run(study, "montecarlo", trials=1, seed=seed).iloc[0],
        simlab.replay(study, seed).splitlines()[-1],
    )
    told = {
        "attacker_wins": "attacker wins",
        "defender_wins": "defender wins",
        "both_dead": "Both sides are out",
    }
    assert [f"{words} in turn {found['turns_mean']:.0f}." for name, words in told.items() if found[name]] == [
        last_line
    ]


@pytest.mark.parametrize(("given", "metres"), [({"range": 30}, 30), ({"range": "long"}, 1000), ({}, 200)])
def test_time_to_kill_is_told_at_the_attacker_s_range(given, metres):
    study = {"analysis": "ttk", "scenario": {"attacker.weapon": "sniper rifle", **given}}
    assert f"The sides are {metres} m apart." in simlab.replay(study)


def test_a_stalemate_is_told_as_one():
    assert simlab.replay(duel({"violence": -50}, {"violence": -50})).endswith("it can no longer end.\n")
