"""Asset 12 gives the targets 48, 24, 12, 6 and 3. Asset 4 gives 16, 8, 4, 2 and 1, which no cap hides."""

import icepool
import pytest
from scipy.stats import binom

from tests.rulesets.centennial.helpers import NON_PLAYER, chances, exchange, near, of_icepool, row

BASE_IS_AIMED = {"aim": "base is aimed"}


def needs(**settings):
    """The faces of a d20 that hit, added up over the phase's dice."""
    return pytest.approx(20 * exchange(**{"defender": NON_PLAYER} | settings).expected_hits)


def test_the_assault_rifle():
    assert exchange(aimed=True, range="short").hit_rate == near(0.80)
    assert exchange(range="short").hit_rate == near(0.60)
    assert exchange(aimed=True, range="medium").hit_rate == near(0.80)
    assert exchange(aimed=True, range="medium", rules=BASE_IS_AIMED).hit_rate == near(0.60)
    assert exchange(bursts=1, range="short").expected_hits == near(0.45)


def test_a_skill_can_raise_the_roll_that_always_misses():
    assert needs(aimed=True, misses_on=19) == 18


@pytest.mark.parametrize(
    ("metres", "aimed", "quick"),
    [(55, 16, 4), (55.5, 8, 2), (110, 8, 2), (220, 4, 1), (221, 2, 1), (440, 2, 1)],
)
def test_bands_and_aiming(metres, aimed, quick):
    assert needs(asset=4, range=metres, aimed=True) == aimed
    assert needs(asset=4, range=metres) == quick


def test_under_base_is_aimed_a_quick_shot_is_still_harder():
    assert needs(asset=4, aimed=True, rules=BASE_IS_AIMED) == 8
    assert needs(asset=4, rules=BASE_IS_AIMED) == 4


@pytest.mark.parametrize(
    "settings",
    [
        {"range": 441},
        {"range": 441, "bursts": 1},
        {"movement": "crawl"},
        {"movement": "run"},
        {"platform": "saddle", "movement": "run"},
        {"bursts": 6},
        {"weapon": "hunting rifle", "bursts": 1},
        {"weapon": "pump shotgun", "range": 81},
        {"weapon": "caw", "bursts": 1, "range": "long"},
        {"weapon": "knife", "range": 3},
        {"weapon": "knife", "range": "short"},
        {"weapon": "knife", "shots": 2},
        {"weapon": "knife", "attack": "fire"},
        {"attack": "indirect fire"},
        {"weapon": "rock", "range": 321},
    ],
    ids=str,
)
def test_an_unusable_weapon_gives_a_row(settings):
    found = exchange(**settings)
    assert (found.usable, found.hit_rate, found.kill_rate) == (False, 0, 0)
    assert found.wounds_per_hit == near(float("nan"))


@pytest.mark.parametrize(
    ("action", "most"), {"SS": 1, "BA": 1, "LA": 1, "PA": 3, "DAR": 3, "SA": 5, 3: 5}.items()
)
def test_shots_per_phase(action, most):
    gun = {"weapons": {"assault rifle": {"action": action, "recoil": 0}}}
    assert needs(shots=most, **gun) == 12 * most
    assert not exchange(shots=most + 1, **gun).usable


def test_only_the_first_shot_is_aimed_unless_a_laser_is_in_range():
    pistol = {"weapon": "9mm pistol", "asset": 4, "shots": 4, "strength": 12, "aimed": True}
    assert needs(range=10, **pistol) == 16 + 3 * 4
    assert needs(range=10, laser=True, **pistol) == 3 * 16 + 4
    assert needs(range=40, laser=True, **pistol) == 3 * 4 + 1
    assert needs(range=41, laser=True, **pistol) == 4 + 3 * 1


def test_only_aimed_shots_pick_a_location():
    helmet = {"defender": {"armour": "helmet"}, "location": "head"}
    assert exchange(aimed=True, **helmet).wounds_per_hit == near(2 * 4.5 + 1)
    assert exchange(**helmet).wounds_per_hit == near(0.1 * 10 + 0.9 * 13.5)


@pytest.mark.parametrize(
    ("metres", "aimed", "faces"), [(70, True, 16), (71, True, 8), (560, True, 4), (70, False, 2)]
)
def test_a_scope(metres, aimed, faces):
    assert needs(asset=4, scope=True, aimed=aimed, range=metres) == faces


def test_recoil():
    # Five shots of recoil 3 pass STR 10 by 5. At medium range they are formidable.
    assert needs(shots=5, asset=16, range="medium") == 5 * (8 - 5)
    assert needs(shots=5, asset=16, range="medium", rules={"recoil_from": "asset"}) == 5 * ((16 - 5) // 2)
    assert needs(shots=5, strength=1) == 5  # a natural 1 still hits
    assert needs(shots=4, rules={"recoil_step": 2}) == 4 * (12 - 2 * 2)


def test_two_hands_steady_only_a_pistol_and_only_when_still():
    assert needs(weapon="9mm pistol", shots=5, two_handed=True) == 5 * 12
    assert needs(weapon="9mm pistol", shots=5, two_handed=True, movement="walk") == 5 * (12 - 6)
    assert needs(shots=5, two_handed=True) == 5 * (12 - 5)


@pytest.mark.parametrize(("pace", "strength", "left"), [("walk", 5, 4), ("walk", 20, 18), ("trot", 11, 5)])
def test_moving_cuts_strength_for_recoil(pace, strength, left):
    gun = {"assault rifle": {"recoil": 20}}
    assert needs(movement=pace, strength=strength, asset=32, weapons=gun, misses_on=20, range=110) == max(
        16 - (20 - left), 1
    )
    assert needs(movement=pace, strength=strength, asset=18, weapons=gun) == min(18 - (20 - left), 16)


@pytest.mark.parametrize("moving", [{"movement": "walk"}, {"movement": "trot", "platform": "saddle"}])
def test_moving_makes_every_shot_quick(moving):
    assert needs(asset=4, aimed=True, **moving) == 4


@pytest.mark.parametrize(
    ("defender", "faces"),
    [
        ({"speed": 29}, 16),
        ({"speed": 30}, 8),
        ({"movement": "run"}, 8),
        ({"cover": 1}, 8),
        ({"cover": 1, "speed": 50}, 4),
    ],
)
def test_fast_and_obscured_targets(defender, faces):
    assert needs(asset=4, aimed=True, defender=defender) == faces


def test_a_vehicle_makes_shots_quick_and_harder():
    assert needs(asset=4, aimed=True, platform="vehicle") == 2


def test_shifts_are_summed_before_they_are_held():
    # Extreme is impossible. Cover would be lost off the end if it were held first, and aiming would gain.
    assert needs(aimed=True, range="extreme", defender={"cover": 1}) == 3


@pytest.mark.parametrize(("riding", "asset"), [(2, 8), (9, 12)])
def test_the_saddle_uses_the_lower_skill(riding, asset):
    assert needs(platform="saddle", riding=riding) == asset


@pytest.mark.parametrize(
    ("weapon", "dice"),
    [("assault rifle", [3, 2, 1, 1]), ("smg", [5, 3, 1, 1]), ("machine gun", [10, 7, 4, 2])],
)
def test_bursts_lose_dice_with_range_down_to_their_least(weapon, dice):
    bands = ("short", "medium", "long", "extreme")
    assert [needs(weapon=weapon, bursts=1, range=band) for band in bands] == [3 * count for count in dice]


@pytest.mark.parametrize(
    ("weapon", "strength", "each"),
    [("assault rifle", 9, 2), ("smg", 7, 2), ("smg", 1, 1), ("machine gun", 10, 6)],
)
def test_recoil_removes_bullets_from_each_burst(weapon, strength, each):
    assert needs(weapon=weapon, bursts=2, strength=strength) == 2 * each * 3


def test_a_phase_fires_no_more_than_the_magazine():
    assert needs(weapon="battle rifle", bursts=5, strength=36) == 20 * 3


def test_five_ten_round_bursts_exactly():
    gunner = {"weapon": "machine gun", "bursts": 5, "strength": 30}
    hits = chances("hits", "exchange", attacker=gunner)
    assert hits == pytest.approx({count: binom.pmf(count, 50, 0.15) for count in range(51)}, rel=1e-9)
    bullet = icepool.Die([4 @ icepool.d6 + 4, 0], times=[3, 17])
    assert chances("wounds", "exchange", attacker=gunner) == near(of_icepool(50 @ bullet))


def test_buckshot():
    short = exchange(weapon="pump shotgun", range="short")
    assert (short.hit_rate, short.wounds_per_hit) == near((0.6, 9 * 4.5))
    medium = exchange(weapon="pump shotgun", range="medium")
    assert (medium.expected_hits, medium.wounds_per_hit) == near((7 * 0.15, 4.5))
    # Three shells have recoil 12, and each point over STR takes two pellets from each.
    assert needs(weapon="pump shotgun", range="medium", shots=3) == 3 * (7 - 4) * 3


def test_the_caw():
    short = exchange(weapon="caw", bursts=1, range="short")
    assert (short.expected_hits, short.wounds_per_hit) == near((5 * 0.15, 9 * 4.5))
    pellet = icepool.Die([icepool.d6 + 1, 0], times=[3, 17])
    for strength, shells in ((10, 3), (7, 2)):
        gunner = {"weapon": "caw", "bursts": 1, "strength": strength}
        found = chances("wounds", "exchange", attacker=gunner, range="medium")
        assert found == near(of_icepool((7 * shells) @ pellet))


@pytest.mark.parametrize(
    ("where", "inside"),
    [
        ({}, False),
        ({"bystander": 4}, True),
        ({"bystander": 4.5}, False),
        ({"bystander_on_line": 60}, True),
        ({"bystander_on_line": 50}, False),
    ],
)
def test_the_danger_zone(where, inside):
    # At 100 m an assault rifle's two bursts keep 4 dice.
    found = row("danger_zone", attacker={"bursts": 2}, range=100, **where)
    strays = sum(binom.pmf(hits, 4, 0.15) * ((4 - hits) // 2) for hits in range(5))
    assert found.expected_hits == near(4 * 0.15)
    assert found.expected_bystander_hits == near(strays * 0.15 * inside)
    assert found.expected_crossing_hits == near(strays * (0.85 if inside else 1) * 0.15)


def test_single_shots_have_no_danger_zone():
    assert not row("danger_zone", attacker={"shots": 5}, bystander=1).usable


@pytest.mark.parametrize(
    ("ruling", "hits"),
    [("no effect", 5 * 6 / 20), ("halves the target", 5 * 1 / 20), ("costs dice", 1 * 6 / 20)],
)
def test_cover_and_speed_against_a_burst(ruling, hits):
    # A quarter of 24 is 6. Two levels halve that twice, or take 2 dice each from the 5.
    settings = {"weapon": "smg", "bursts": 1, "asset": 24, "rules": {"burst_hindrance": ruling}}
    assert exchange({"cover": 1, "movement": "run"}, **settings).expected_hits == near(hits)
    assert exchange(**settings).expected_hits == near(5 * 6 / 20)
