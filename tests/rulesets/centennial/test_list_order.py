"""Neither the order of a squad's list, nor which side is red, may decide a result."""

import math
import re
from itertools import permutations

import pytest

import simlab
from tests.rulesets.centennial.helpers import study
from tests.rulesets.ruins.helpers import SIGMAS, assert_within_error, standard_error

TRIALS = 4000
LISTED = {"target_tie": "first listed"}
DUMMY = {"player": False, "weapon": "smoke grenade", "initiative": 1, "luck": 0}
PLATE = {"plate": dict.fromkeys(("head", "arms", "chest", "abdomen", "legs"), 9)}


def sampled(turns, red, blue, trials=TRIALS, **settings):
    fight = study("skirmish", red=list(red), blue=list(blue), **settings) | {"run": {"max_turns": turns}}
    return simlab.run(fight, trials=trials, jobs=1).iloc[0]


def assert_alike(one, other, swapped=False):
    for name in ("wins", "deaths", "fatalities"):
        for ours, theirs in zip(
            ("red", "blue"), ("blue", "red") if swapped else ("red", "blue"), strict=True
        ):
            ours, theirs = f"{ours}_{name}", f"{theirs}_{name}"
            error = math.hypot(standard_error(one, ours), standard_error(other, theirs))
            assert one[ours] == pytest.approx(other[theirs], abs=SIGMAS * error), ours


@pytest.mark.parametrize("targeting", ["spread", "focus"])
@pytest.mark.parametrize("place", range(4))
def test_each_of_four_is_attacked_as_often(place, targeting):
    # One blow, which hits 19 times in 20, and can hurt only the one without plate.
    red = [{"player": False, "weapon": "knife", "asset": 40, "initiative": 1, "luck": 0}]
    blue = [DUMMY | {"armour": "none" if each == place else "plate"} for each in range(4)]
    settings = {"range": 0, "targeting": targeting, "armour": PLATE}
    for ruling, share in (({}, 1 / 4), (LISTED, place == 0)):
        found = sampled(1, red, blue, rules={"non_player_dead": 1} | ruling, **settings)
        assert_within_error(found, {"blue_deaths": 0.95 * share})


@pytest.mark.parametrize("targeting", ["spread", "focus"])
def test_permuting_lists_or_swapping_sides_permutes_the_results(targeting):
    red = [{"weapon": "smg", "bursts": 2}, {"weapon": "9mm pistol"}, {"weapon": "axe", "armour": "vest"}]
    blue = [{"weapon": "grenade", "player": False}, {"asset": 18, "constitution": 5}]
    settings = {"range": 20, "spacing": 3, "targeting": targeting, "trials": 2500}
    usual = sampled(2, red, blue, **settings)
    assert_alike(usual, sampled(2, red[::-1], blue, **settings))
    assert_alike(usual, sampled(2, blue[::-1], red[1:] + red[:1], **settings), swapped=True)


def test_a_miss_never_kills_someone_knocked_out_at_the_same_moment():
    # The club always does enough to kill a non-player, and the knife hits only on a 1.
    club = {
        "player": False,
        "weapon": "club",
        "non_lethal": True,
        "asset": 40,
        "agility": 12,
        "initiative": 6,
    }
    knife = {"player": False, "weapon": "knife", "asset": 0, "initiative": 6}
    for red in permutations([club, knife]):
        found = sampled(1, red, [DUMMY], range=0, rules={"non_player_dead": 1})
        assert_within_error(found, {"blue_fatalities": 0.05 / (1 - 0.95 * 0.05)})


def test_panic_waits_for_all_of_a_moments_wounds():
    # The axe knocks down and the knife cripples a limb, which takes initiative from 6 to 1.
    axe = {"player": False, "weapon": "axe", "asset": 40, "agility": 13, "initiative": 6}
    knife = {"weapon": "knife", "asset": 100, "aimed": True, "location": "left arm", "initiative": 6}
    victim = {"player": False, "agility": 0, "initiative": 6}
    rules = {"non_player_dead": 1000, "non_player_serious": 1000, "initiative_loss": [0, 6]}
    for red in permutations([axe, knife]):
        fight = study("skirmish", red=list(red), blue=[victim], range=0, rules=rules)
        told = simlab.replay(fight | {"run": {"max_turns": 1}}, seed=1)
        first_phase = told.partition("Phase 2")[0]
        assert "victim.hurt = 2" in first_phase
        assert re.search(r"phases_frozen\(roll \([1-6]\), initiative_of\(who\) \(1\)\)", first_phase)


def test_a_replay_tells_the_line():
    fight = study(
        "skirmish",
        red=[{"name": "Sniper"}],
        blue=[DUMMY | {"name": name} for name in "abc"],
        targeting="focus",
    )
    lines = set()
    for seed in range(4):
        told = simlab.replay(fight | {"run": {"max_turns": 1}}, seed=seed)
        line = re.search(r"Blue's line, by lot: (.), (.), (.)", told).groups()
        assert (sorted(line), re.search(r"Sniper: attack on (.)", told)[1]) == (list("abc"), line[0])
        lines.add(line)
    assert len(lines) > 1
