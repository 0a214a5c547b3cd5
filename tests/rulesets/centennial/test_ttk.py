import math

import icepool
import pytest
from scipy.stats import binom

import simlab
from tests.rulesets.centennial.helpers import NON_PLAYER, chances, near, row

# Any hit ends it, so only the timing is left.
FRAIL = {"defender": NON_PLAYER, "rules": {"non_player_dead": 1}}


def phases(count, **settings):
    found = chances("turns", "ttk", **FRAIL, **settings)
    return near([found.get(phase, 0) for phase in range(1, count + 1)])


def test_wounds_add_up_over_the_phases():
    rifle = 3 @ icepool.d6 + 3
    drum = {"assault rifle": {"magazine": 60}}
    found = row("ttk", attacker=NON_PLAYER, defender=NON_PLAYER, weapons=drum)
    hits = sum(float((count @ rifle).probability("<", 40)) for count in range(8))
    assert found.ttk_mean == pytest.approx(hits / 0.6)


def test_aiming_takes_a_phase():
    assert phases(4, attacker={"aimed": True}) == [0, 0.8, 0, 0.2 * 0.8]


def test_a_moving_shooter_wastes_no_time_on_aiming():
    assert phases(2, attacker={"aimed": True, "movement": "walk"}) == [0.6, 0.4 * 0.6]


def test_a_magazine_is_emptied_and_then_reloaded():
    gun = {"assault rifle": {"magazine": 3, "reload": 2}}
    expected = [1 - 0.4**2, 0.4**2 * 0.6, 0, 0, 0.4**3 * (1 - 0.4**2)]
    assert phases(5, attacker={"shots": 2}, weapons=gun) == expected


def test_bursts_use_their_whole_rate_of_fire():
    # 11 rounds make two 5-round bursts, though only 3 dice of each reach medium range.
    misses = binom.pmf(0, 3, 0.15)
    found = phases(
        4, attacker={"weapon": "smg", "bursts": 1}, range="medium", weapons={"smg": {"magazine": 11}}
    )
    assert found == [1 - misses, misses * (1 - misses), 0, misses**2 * (1 - misses)]


def test_later_grenades_are_ranged_in():
    # On target, 7d6 always give a share of 1. A miss strays 1 or 2 m, and each metre halves the roll.
    bomb = {"fragmentation grenade": {"concussion": 7, "burst_radius": 0}}
    rules = {"non_player_dead": 1, "concussion_step": 1}
    settings = {"attacker": {"weapon": "grenade", "strength": 1}, "defender": NON_PLAYER, "weapons": bomb}
    found = chances("turns", "ttk", range=4, rules=rules, **settings)
    strays = (
        sum(float((7 @ icepool.d6).probability(">=", 7 * 2 ** min(face, 2))) for face in range(1, 21)) / 20
    )
    first, later = (1 - (1 - strays) * (1 - faces / 20) for faces in (12, 14))
    assert [found[1], found[2]] == near([first, (1 - first) * later])


def test_a_player_is_exact_when_every_hit_goes_to_one_location():
    # A non-player never cripples. Punches of 6 pass the head's capacity of 10 at the second hit, on 6 in 20.
    found = row("ttk", attacker=NON_PLAYER | {"weapon": "unarmed", "aimed": True})
    assert found.ttk_mean == pytest.approx(2 / 0.3)


def test_refusing_a_player_says_how_to_get_an_exact_answer():
    with pytest.raises(simlab.StudyError, match=r"set defender\.player = false, or use engine"):
        row("ttk")


def test_two_grapples_hold():
    assert row("ttk", attacker={"attack": "grapple"}, defender=NON_PLAYER).ttk_mean == pytest.approx(2 / 0.6)


@pytest.mark.parametrize("engine", ["exact", "montecarlo"])
@pytest.mark.parametrize(
    "settings",
    [
        {"range": 1000},
        {"attacker": {"weapon": "smoke grenade"}},
        {
            "attacker": {"weapon": "knife", "aimed": True, "location": "left arm"},
            "defender": {"armour": "plate"},
            "armour": {"plate": {"arms": 3}},
        },
    ],
)
def test_a_harmless_attack_never_kills(engine, settings):
    found = row("ttk", engine, 100, **settings)
    assert (found.never_killed, found.unfinished, found.ttk_mean) == (1, 0, math.inf)


def test_rifle_grenades_are_fitted_and_then_give_way_to_bullets():
    duds = {"grenade launcher": {"concussion": 1, "burst_radius": 0}}  # a d6 over 7 is no wound
    assert phases(
        5, attacker={"rifle_grenades": 2, "rifle_grenade": "grenade launcher"}, range=50, weapons=duds
    ) == [0, 0, 0, 0.6, 0.4 * 0.6]
