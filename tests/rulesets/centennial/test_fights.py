import math
from statistics import fmean

import pytest

import simlab
from tests.benchmarks import centennial_loop
from tests.rulesets.centennial.helpers import NON_PLAYER, row, study
from tests.rulesets.ruins.helpers import SIGMAS, assert_within_error, standard_error

TRIALS = 10_000


def test_the_benchmark_plays_the_same_duel():
    found = simlab.run(centennial_loop.STUDY, trials=TRIALS, jobs=1).iloc[0]
    for metric, value in centennial_loop.play(TRIALS, 0).items():
        assert found[metric] == pytest.approx(
            value, abs=SIGMAS * math.sqrt(2) * standard_error(found, metric)
        )


def one_turn(attacker, defender, **more):
    """Any hit on a non-player ends it."""
    fight = study("duel", attacker=attacker, defender=defender, rules={"non_player_dead": 1}, **more)
    return simlab.run(fight | {"run": {"max_turns": 1}}, trials=TRIALS, jobs=1).iloc[0]


DUMMY = {"player": False, "weapon": "smoke grenade"}


@pytest.mark.parametrize(
    ("attacker", "never_hits"),
    [
        ({"initiative": 2, "luck": 0}, 0.8**2),
        ({"initiative": 2, "luck": 8}, 0.4 * 0.8**3 + 0.6 * 0.8**2),
        ({"initiative": 6, "luck": 20}, 0.8**6),
        # One card, and then every phase that is left.
        ({"initiative": 1, "luck": 0, "repeats": True}, fmean(0.8**shots for shots in range(1, 7))),
        # Frozen for 0 to 5 phases, and the one card must fall after them.
        ({"initiative": 1, "luck": 0, "surprised": True}, 1 - 0.2 * fmean((6 - n) / 6 for n in range(6))),
    ],
)
def test_cards(attacker, never_hits):
    assert_within_error(one_turn({"asset": 4} | attacker, DUMMY), {"attacker_wins": 1 - never_hits})


@pytest.mark.parametrize(
    ("agility", "first", "both"), [(11, 0.6, 0), (10, 0.6 * 0.4, 0.36), (9, 0.4 * 0.6, 0)]
)
def test_agility_less_bulk_orders_a_phase(agility, first, both):
    gunman = {"player": False, "initiative": 6}
    found = one_turn(gunman | {"agility": agility - 4, "weapon": "9mm pistol"}, gunman)
    phases = sum(0.16**phase for phase in range(6))
    assert_within_error(found, {"attacker_wins": first * phases, "both_dead": both * phases})


def test_backlash_can_put_the_puncher_out():
    puncher = {"player": False, "weapon": "unarmed", "initiative": 1, "luck": 0}
    plate = {"plate": dict.fromkeys(("head", "arms", "chest", "abdomen", "legs"), 9)}
    found = one_turn(puncher, DUMMY | {"armour": "plate"}, armour=plate, range=0)
    assert_within_error(found, {"defender_wins": 0.6, "attacker_wins": 0})


def test_a_stalemate_is_unfinished():
    found = row("duel", "auto", 100, attacker={"movement": "run"}, defender=DUMMY)
    assert found.unfinished == 1
    assert math.isnan(found.turns_mean)


def test_a_fight_is_unfinished_though_an_enemy_who_is_never_attacked_could_be_hurt():
    # A knife's d6 cannot pass 9 levels, and under "focus" nobody turns to the unarmoured one behind.
    plate = {"plate": dict.fromkeys(("head", "arms", "chest", "abdomen", "legs"), 9)}
    red, blue = [NON_PLAYER | {"weapon": "knife"}], [DUMMY | {"armour": "plate"}, DUMMY]
    fight = study("skirmish", red=red, blue=blue, range=0, targeting="focus", armour=plate)
    listed = fight | {"rules": {"target_tie": "first listed"}}
    assert simlab.run(listed, trials=100, jobs=1).unfinished[0] == 1
    # By lot, the unarmoured one stands first in half of the fights, and then falls.
    assert_within_error(simlab.run(fight, trials=400, jobs=1).iloc[0], {"unfinished": 1, "blue_deaths": 0.5})


def test_like_enemies_each_keep_their_own_wounds():
    # Six shots at 60%, and each hit drops the next of eight.
    red, blue = [{"initiative": 6}], [DUMMY | {"count": 8}]
    fight = study("skirmish", red=red, blue=blue, rules={"non_player_dead": 1}) | {"run": {"max_turns": 1}}
    assert_within_error(simlab.run(fight, trials=TRIALS, jobs=1).iloc[0], {"blue_deaths": 6 * 0.6})


def test_large_numbers_do_not_overflow():
    giant = {"player": False, "initiative": 6, "weapon": "axe", "strength": 100, "asset": 100, "skill": 100}
    rules = {"non_player_dead": 1000, "non_player_serious": 1000}
    fight = study("duel", attacker=giant | {"speciality": "axe"}, defender=DUMMY, range=0, rules=rules)
    found = simlab.run(fight | {"run": {"max_turns": 1}}, trials=1000).iloc[0]
    assert found.attacker_wins == 1  # one hit does 1,100 or more, and six blows all miss once in 20^6


def test_fear_puts_out_those_who_flee():
    # Against 2, 12 or more is a catastrophe. Each retry is against 1, and then 11 or more is.
    retries = sum(0.45**phase for phase in range(5))
    found = one_turn(DUMMY | {"fear": "difficult", "willpower": 2}, DUMMY)
    assert_within_error(found, {"defender_wins": 0.45 + 0.45 * 0.5 * retries})


@pytest.mark.parametrize(("weapon", "faces"), [("unarmed", 3), ("smoke grenade", 4)])
def test_a_charge_is_one_panic_roll(weapon, faces):
    rider = DUMMY | {"platform": "saddle", "charges": True, "initiative": 6}
    found = one_turn(
        rider, {"weapon": weapon, "shots": 1, "asset": 0, "strength": 1, "luck": 0, "agility": 0}, range=0
    )
    assert_within_error(found, {"attacker_wins": faces / 6})
