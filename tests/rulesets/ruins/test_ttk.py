import math

import pytest

import simlab
from tests.rulesets.ruins.helpers import assert_within_error, row

NO_DODGE = {"defence": "none"}
# Always kills on a hit, and hits a static target on 6 to 10 of a d10.
COIN = {"attacker": {"weapon": "cannon", "violence": 0}, "defender": NO_DODGE}
CANNON = {"cannon": {"like": "assault rifle", "damage": 20}}


def turns(weapons, rules=(), **scenario):
    study = {"analysis": "ttk", "scenario": scenario, "weapons": weapons, "rules": dict(rules)}
    frame = simlab.distribution(study, "turns")
    return dict(zip(frame["value"], frame["probability"], strict=True))


def test_without_reloads_the_turns_are_geometric():
    found = row("ttk", {"natural_one": "flavour"}, CANNON, **COIN)
    # 1 - 0.5**n reaches 0.5 at 1, and 0.9 at 4.
    assert (found["ttk_mean"], found["ttk_median"], found["ttk_p90"]) == pytest.approx((2, 1, 4))
    chances = turns(CANNON, {"natural_one": "flavour"}, **COIN)
    assert [chances[turn] for turn in (1, 2, 9)] == pytest.approx([0.5, 0.25, 0.5**9])
    assert sum(chances.values()) == pytest.approx(1, abs=1e-12)


def test_a_reload_costs_a_turn():
    # m = 1 + 0.4 m + 0.1 (1 + m)
    assert row("ttk", {}, CANNON, **COIN)["ttk_mean"] == pytest.approx(2.2)


def test_thrown_weapons_neither_jam_nor_run_out():
    weapons = {"cannon": {"like": "throwing knife", "damage": 20}}
    assert row("ttk", {}, weapons, **COIN)["ttk_mean"] == pytest.approx(2)


def test_fire_burns_from_the_turn_of_the_hit():
    torch = {"torch": {"like": "knife", "no_damage_roll": True, "ignites": True}}
    # 2 wounds a turn pass 10 in the sixth.
    assert turns(torch, attacker={"weapon": "torch", "violence": 50}) == pytest.approx({6: 1})


def test_a_fire_goes_out_and_may_not_catch():
    torch = {
        "torch": {
            "like": "knife",
            "no_damage_roll": True,
            "ignites": True,
            "burn_turns": 1,
            "ignite_percent": 25,
        }
    }
    # Six fires of one turn each, at one in four.
    assert row("ttk", {}, torch, attacker={"weapon": "torch", "violence": 50})["ttk_mean"] == pytest.approx(
        24
    )


def sure_two_hits(**traits):
    """A thrown weapon that does 6 wounds on every hit."""
    weapons = {
        "dart": {
            "like": "throwing knife",
            "no_damage_roll": True,
            "ignites": True,
            "burn_turns": 1,
            "burn_wounds": 6,
            **traits,
        }
    }
    return weapons, {"attacker": {"weapon": "dart", "violence": 3}}


def test_the_target_s_dodge_worsens_with_its_wounds():
    weapons, scenario = sure_two_hits()
    # Even skills hit on 55 of 100 pairs of faces; with 3 off the dodge, on 79.
    assert row("ttk", {}, weapons, **scenario)["ttk_mean"] == pytest.approx(1 / 0.55 + 1 / 0.79)
    assert row("ttk", {"wound_penalties": False}, weapons, **scenario)["ttk_mean"] == pytest.approx(2 / 0.55)


def test_stun_lasts_through_the_next_turn_only():
    weapons, scenario = sure_two_hits(stun=3)
    expected = 1 / 0.55 + 1 + 0.21 / 0.55
    assert row("ttk", {"wound_penalties": False}, weapons, **scenario)["ttk_mean"] == pytest.approx(expected)


def test_being_under_fire_starts_in_the_second_turn():
    weapons, scenario = sure_two_hits(burn_wounds=11)
    assert row("ttk", {"under_fire": 3}, weapons, **scenario)["ttk_mean"] == pytest.approx(1 + 0.45 / 0.79)


@pytest.mark.parametrize("engine", ["exact", "montecarlo"])
@pytest.mark.parametrize(
    "attacker", [{"violence": -20}, {"weapon": "stun grenade"}, {"weapon": "heavy mg", "set_up": False}]
)
def test_an_attacker_who_cannot_kill_never_does(engine, attacker):
    found = row("ttk", engine=engine, attacker=attacker)
    assert (found["never_killed"], found["unfinished"]) == (1, 0)
    assert found["ttk_mean"] == found["ttk_median"] == math.inf


def test_trials_that_are_cut_off_are_not_averaged_in():
    found = row("ttk", {"natural_one": "flavour"}, CANNON, "montecarlo", {"max_turns": 2}, **COIN)
    assert_within_error(found, {"unfinished": 0.25})
    assert math.isnan(found["ttk_mean"])
    # Counting each as 3 turns gives 0.5 + 2 * 0.25 + 3 * 0.25.
    assert 1.7 < found["ttk_mean_low"] < 1.76
