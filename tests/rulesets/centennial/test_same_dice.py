"""The engine and the plain-Python table, given the same dice, agree on every fighter after every phase."""

import hashlib
from functools import cache, partial, reduce

import numpy as np
import pytest

from tests.rulesets.centennial import adapter, by_hand
from tests.rulesets.centennial.by_hand_sheets import OWN_ARMOUR, OWN_WEAPONS
from tests.rulesets.centennial.helpers import study
from tests.rulesets.centennial.varied_fights import CHOSEN, NPC, fight, seeded

TRIALS, TURNS = 30, 4


@cache
def _chances_up_to(sides, count):
    return reduce(np.convolve, [np.full(sides, 1 / sides)] * count).cumsum()[:-1]


def follow(setting, states, turns, luck):
    """Plays one trial by hand beside the engine's states, and gives the finished table."""

    def dice(address, sides, count):
        return count + int(np.searchsorted(_chances_up_to(sides, count), luck(address), side="right"))

    table = by_hand.Fight(dice, **setting)
    for moment in table.phases(turns):
        if not states:
            assert not any(each.out for each in table.all), "the engine says that nobody can fall"
            continue
        for fighter, found in zip(table.all, states[moment], strict=True):
            expected = fighter.state(in_full=not any(table.beaten()))
            if wrong := {
                n: (found[n], expected[n]) for n in found.keys() & expected if found[n] != expected[n]
            }:
                pytest.fail(f"(turn, phase) {moment}, fighter {fighter.number}: (engine, table) {wrong}")
    return table


def outcome(table, names):
    """What the study should report of one trial."""
    beaten = table.beaten()
    found = {"both_dead": all(beaten), "turns": table.turn if any(beaten) else None}
    for side, name in enumerate(names):
        found[f"{name}_wins"] = beaten[1 - side] and not beaten[side]
        if name in ("red", "blue"):
            found[f"{name}_deaths"] = sum(each.out for each in table.lines[side])
            found[f"{name}_fatalities"] = sum(each.dead for each in table.lines[side])
    return found


def compare(setting, seed=0, trials=TRIALS, turns=TURNS):
    def luck(trial, address):
        digest = hashlib.blake2b(repr((seed, trial, address)).encode(), digest_size=6).digest()
        return int.from_bytes(digest, "big") / 2**48

    analysis, names, scenario = "skirmish", ("red", "blue"), dict(setting)
    if len(setting["red"]) == len(setting["blue"]) == 1:
        analysis, names = "duel", ("attacker", "defender")
        (scenario["attacker"],), (scenario["defender"],) = scenario.pop("red"), scenario.pop("blue")
    plan = study(analysis, weapons=OWN_WEAPONS, armour=OWN_ARMOUR, **scenario) | {"run": {"max_turns": turns}}
    fighters = len(setting["red"]) + len(setting["blue"])
    for trial, (metrics, states) in enumerate(adapter.played(plan, fighters, trials, luck)):
        assert metrics == outcome(follow(setting, states, turns, partial(luck, trial)), names)


@pytest.mark.parametrize("name", CHOSEN)
def test_fights_built_around_a_rule(name):
    compare(CHOSEN[name], trials=2 * TRIALS)


@pytest.mark.parametrize("seed", range(40))
def test_seeded_fights(seed):
    compare(seeded(seed), seed, trials=TRIALS // 2, turns=3)


def test_a_long_fight_in_which_some_trials_reach_a_stalemate():
    # A knife's d6 cannot pass the plate on a chest, so the lot decides whether anyone else is ever attacked.
    stabber = NPC | {"weapon": "knife", "aimed": True, "location": "chest", "asset": 8}
    idlers = [NPC | {"movement": "run", "armour": armour} for armour in ("plate", "none", "vest")]
    compare(fight([stabber], idlers, 0, rules={"non_player_dead": 20}), turns=12)
