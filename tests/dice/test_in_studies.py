"""Every notation, and the largest numbers, on both engines. Expected values are icepool's or derived."""

import math

import icepool
import numpy as np
import pytest
from icepool import d

import simlab

TRIALS = 50_000
both_engines = pytest.mark.parametrize("engine", ["exact", "montecarlo"])
PEERS = {
    "d%": d(100),
    "2d6": 2 @ d(6),
    "3d6+1": 3 @ d(6) + 1,
    "4d6kh3": d(6).highest(4, 3),
    "2d20kl1": d(20).lowest(2),
    "4dF": 4 @ (d(3) - 2),
    "d6!": d(6).explode(depth=11),
    "[-3,0,0,2,9]": icepool.Die([-3, 0, 0, 2, 9]),
}


def answer(engine, **study):
    return simlab.run(study, engine=engine, trials=TRIALS, jobs=1).iloc[0]


def assert_mean(row, metric, mean, variance=None):
    """To five standard errors when sampled. The variance defaults to that of a rate."""
    mean = float(mean)
    spread = math.sqrt((mean * (1 - mean) if variance is None else float(variance)) / TRIALS)
    assert row[metric] == pytest.approx(mean, rel=1e-9, abs=5 * spread if row.trials else 1e-12)


def wounds_from(attack, defence, damage, lead, bonus):
    """A tie hits, and half of the margin, rounded down, adds to the damage."""
    margin = attack + lead - defence
    return margin.map(lambda by: (damage + bonus + by // 2).map(lambda w: max(w, 0)) if by >= 0 else 0)


@both_engines
def test_2d12_against_2d8(engine):
    row = answer(engine, analysis="check", scenario={"die": "2d12", "against": "2d8"})
    assert_mean(row, "success_rate", 367 / 512)
    assert_mean(row, "tie_rate", 41 / 768)


@both_engines
@pytest.mark.parametrize("notation", PEERS)
def test_a_check_and_its_glitch(engine, notation):
    peer = PEERS[notation]
    tn = int(peer.mean()) + 3
    row = answer(engine, analysis="check", scenario={"die": notation, "bonus": 3, "tn": tn})
    assert_mean(row, "success_rate", peer.probability(">", tn - 3))
    assert_mean(row, "glitch_rate", peer.probability(peer.min_outcome()))


@both_engines
@pytest.mark.parametrize("notation", PEERS)
def test_an_exchange(engine, notation):
    peer = PEERS[notation]
    row = answer(engine, scenario={"die": notation, "attacker.weapon": "light mg"})
    wounds = wounds_from(peer, peer, peer, lead=5 - 3, bonus=7)
    assert_mean(row, "hit_rate", (peer + 2 >= peer).probability(True))
    assert_mean(row, "expected_wounds", wounds.mean(), wounds.variance())
    assert_mean(row, "kill_rate", wounds.probability(">", 10))


@both_engines
def test_each_roll_can_have_a_die_of_its_own(engine):
    rules = {"attack_die": "2d6", "defence_die": "2d20kl1", "damage_die": "4dF"}
    row = answer(engine, scenario={"die": "d100", "attacker.weapon": "light mg"}, rules=rules)
    wounds = wounds_from(PEERS["2d6"], PEERS["2d20kl1"], PEERS["4dF"], lead=2, bonus=7)
    assert_mean(row, "expected_wounds", wounds.mean(), wounds.variance())


@both_engines
def test_the_lowest_result_of_a_pool_empties_a_gun(engine):
    # Any hit kills, and only the glitch (1 in 4) misses. It costs that turn and a reload: T = 1 + 2 x misses.
    row = answer(
        engine,
        analysis="ttk",
        scenario={"attacker.violence": 50},
        rules={"attack_die": "2d2+5", "natural_one": "miss and reload"},
    )
    assert_mean(row, "ttk_mean", 1 + 2 * (1 / 4) / (3 / 4), 4 * (1 / 4) / (3 / 4) ** 2)


@both_engines
def test_initiative_can_have_a_die_of_its_own(engine):
    # The first shot kills, so both die only when initiative ties: 146 of the 1296 pairs of 2d6.
    fighter = {"violence": 50, "survival": 0}
    rules = {"initiative_die": "2d6", "natural_one": "flavour"}
    row = answer(engine, analysis="duel", scenario={"attacker": fighter, "defender": fighter}, rules=rules)
    assert_mean(row, "both_dead", 146 / 1296)


def test_results_carry_the_note_about_explosions():
    assert "at most 11 times" in simlab.run({"rules": {"damage_die": "d6!"}}).attrs["notes"][0]


@both_engines
@pytest.mark.parametrize(("damage", "levels", "multiplier"), [(500, 1200, 1), (1_000_000, 1_000_000, 100)])
def test_large_numbers_do_not_overflow(engine, damage, levels, multiplier):
    row = answer(
        engine,
        scenario={"die": "d1000"},
        rules={"wound_levels": levels, "margin_multiplier": multiplier},
        weapons={"assault rifle": {"damage": damage}},
    )
    margin = np.arange(1002)
    chance = (1000 - abs(margin - 2)) / 1000**2
    wounds = (damage + margin * multiplier // 2)[:, None] + np.arange(1.0, 1001)
    mean = chance @ wounds.mean(axis=1)
    assert_mean(row, "hit_rate", chance.sum())
    assert_mean(row, "expected_wounds", mean, chance @ (wounds**2).mean(axis=1) - mean**2)
    assert_mean(row, "kill_rate", chance @ (wounds > levels).mean(axis=1))


@both_engines
def test_200_wound_levels(engine):
    row = answer(
        engine,
        analysis="ttk",
        scenario={"attacker": {"violence": 50, "weapon": "light mg"}},
        rules={"wound_levels": 200, "margin_multiplier": 0, "natural_one": "flavour"},
    )
    # Every turn hits for d10 + 7, until the wounds pass 200.
    turns, squares = [0.0] * 218, [0.0] * 218
    for taken in range(200, -1, -1):
        later = slice(taken + 8, taken + 18)
        turns[taken] = 1 + sum(turns[later]) / 10
        squares[taken] = 2 * turns[taken] - 1 + sum(squares[later]) / 10
    assert_mean(row, "ttk_mean", turns[0], squares[0] - turns[0] ** 2)
