import re

import pytest

import simlab
from tests.rulesets.ruins.scenarios import DUELS, SCENES, SKIRMISHES, duel

FIGHTS = [*DUELS.values(), *SKIRMISHES.values(), *SCENES.values()]


def totals_after(label, text):
    return [
        int(total or face)
        for face, total in re.findall(rf"{label}: (\d+) rolled(?:[^=\n]* = (-?\d+))?", text)
    ]


@pytest.mark.parametrize("study", FIGHTS)
def test_the_told_rolls_add_up_to_the_hits_that_the_engine_found(study):
    text = simlab.replay(study, seed=3)
    for face, terms, total in re.findall(r"(\d+) rolled((?: [+-] \d+ \w+)+) = (-?\d+)", text):
        assert int(face) + sum(int(sign + size) for sign, size in re.findall(r"([+-]) (\d+)", terms)) == int(
            total
        )
    attacks = re.findall(r"(Attack: .*)\n *(Defence: .*|Flat TN: \d+)\n *(Hit by -?\d+|Miss)", text)
    assert attacks
    for attack, defence, result in attacks:
        against = totals_after("Defence", defence) or [int(defence.split()[-1])]
        margin = totals_after("Attack", attack)[0] - against[0]
        assert margin <= 0 if result == "Miss" else margin == int(result.split()[-1]) >= 0


@pytest.mark.parametrize("seed", range(8))
def test_the_told_damage_adds_up_to_the_wounds_that_the_engine_found(seed):
    study = duel(
        {"weapon": "shotgun", "edge_policy": "boost damage", "edge": 1},
        {"weapon": "grenade", "armour": 2},
        {"wound_levels": 30, "initiative_tie": "reroll"},
        range=5,
        die="d6",
    )
    wounds = {"attacker": 0, "defender": 0}
    for line in simlab.replay(study, seed).splitlines():
        if found := re.match(r" *(Damage to (\w+))", line):
            wounds[found[2]] += max(totals_after(found[1], line)[0], 0)
        elif found := re.match(r" *(\w+) (?:now has (\d+) wound|is dead)", line):
            assert wounds[found[1]] == int(found[2]) if found[2] else wounds[found[1]] > 30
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
    assert "+ 7 violence - 2 range - 3 cover - 1 distraction - 2 wounds - 2 handling + 7 Edge = " in text
    assert re.search(r"Defence: \d+ rolled \+ 3 survival \+ 5 violence = \d+ \(a full dodge", text)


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
        "both_dead": "Both sides are dead",
    }
    assert [f"{words} in turn {found['turns_mean']:.0f}." for name, words in told.items() if found[name]] == [
        last_line
    ]


def test_a_stalemate_is_told_as_one():
    assert simlab.replay(duel({"violence": -50}, {"violence": -50})).endswith("it can no longer end.\n")
