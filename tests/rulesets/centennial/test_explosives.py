import icepool
import pytest

from tests.rulesets.centennial.helpers import chances, exchange, near, of_icepool, row

GRENADE = {"weapon": "fragmentation grenade"}
LAUNCHER = {"weapon": "grenade launcher"}


@pytest.mark.parametrize(("metres", "faces"), [(40, 12), (41, 6), (80, 6), (81, 3), (320, 3)])
def test_a_throw_is_harder_for_each_doubling_of_range(metres, faces):
    assert exchange(weapon="rock", range=metres).hit_rate == near(faces / 20)


def test_weight_divides_the_range_and_adds_to_damage():
    heavy = {"weapon": "rock", "weapons": {"rock": {"kg": 4}}}
    assert exchange(range=10, **heavy).hit_rate == near(0.6)
    assert exchange(range=11, **heavy).hit_rate == near(0.3)
    assert exchange(range=10, **heavy).wounds_per_hit == near(10 // 3 + 4)


def test_a_thrown_knife():
    assert exchange(weapon="knife", attack="throw", strength=11).wounds_per_hit == near(3.5 + 3)


def test_launchers():
    assert row("grenade", attacker=LAUNCHER).on_target_rate == near(12 / 20)
    assert row("grenade", attacker=LAUNCHER | {"aimed": True}).on_target_rate == near(16 / 20)
    assert row("grenade", attacker=LAUNCHER | {"attack": "indirect fire"}).on_target_rate == near(3 / 20)


def test_further_throws_get_two_more_skill():
    assert row("grenade", attacker=GRENADE | {"ranged_in": True}).on_target_rate == near(14 / 20)


@pytest.mark.parametrize(
    ("attacker", "metres", "hits", "deviation"),
    [
        (GRENADE, 40, 12, icepool.d20),
        (GRENADE, 12, 12, icepool.d20.clip(None, 6)),
        (GRENADE, 100, 3, 2 * icepool.d20),
        (LAUNCHER | {"attack": "indirect fire"}, 200, 3, (5 * icepool.d20 + 1) // 2),  # rounded up
        (LAUNCHER | {"attack": "indirect fire"}, 400, 3, 5 * icepool.d20),
    ],
)
def test_deviation(attacker, metres, hits, deviation):
    expected = of_icepool(icepool.Die([0, deviation], times=[hits, 20 - hits]))
    assert chances("deviation", "grenade", attacker=attacker, range=metres) == near(expected)


def test_a_substance_covers_its_rating_by_four_times_that():
    found = row("grenade", attacker={"weapon": "smoke grenade"}, range=40)
    assert (found.cloud_width, found.cloud_length) == near((10, 40))
    assert found.covered_rate == near(0.6 + 0.4 * 5 / 20)


@pytest.mark.parametrize(("prone", "vest"), [(False, False), (True, True)])
def test_concussion_and_fragments(prone, vest):
    def explosion(metres):
        concussion = 7 * ((6 @ icepool.d6) // 2 ** (metres // 10 + prone) // 7)
        many, one, dice = (3, 3, 2) if metres <= 8 else (2, 2, 1) if metres <= 16 else (0, 0, 1)
        hits = icepool.Die([icepool.d6, 1, 0], times=[many, one, 10 - many - one])
        fragment = icepool.Die([dice @ icepool.d6, (dice - vest) @ icepool.d6 + vest], times=[7, 3])
        return concussion + hits @ fragment

    expected = icepool.Die([0, icepool.d20], times=[12, 8]).map(explosion)
    found = chances(
        "wounds",
        "exchange",
        range=40,
        attacker=GRENADE,
        defender={"prone": prone, "armour": "vest" if vest else "none"},
        weapons={"fragmentation grenade": {"concussion": 6, "burst_radius": 8}},
    )
    assert found == near(of_icepool(expected))


def test_concussion_goes_to_every_location():
    # At contact a miss cannot stray. A head of CON 2 is out at 3 wounds, which takes a roll of 21.
    bomb = {"fragmentation grenade": {"concussion": 6, "burst_radius": 0}}
    found = exchange({"constitution": 2}, range=0, weapons=bomb, **GRENADE)
    assert found.kill_rate == near(float((6 @ icepool.d6).probability(">=", 21)))


def test_the_mean_deviation_keeps_its_half_metres():
    # 17 in 20 miss, by a mean of 10.5 x 2.5 m. Half the range, 50 m, cuts nothing off.
    found = row("grenade", attacker={"weapon": "grenade launcher", "attack": "indirect fire"}, range=100)
    assert found.deviation_mean == near(0.85 * 10.5 * 2.5)


@pytest.mark.parametrize(("attack", "faces"), [("fire", 12), ("indirect fire", 3)])
def test_a_rifle_grenade_is_fired_as_a_launcher_is(attack, faces):
    # A quick shot at short range is difficult, and indirect fire impossible.
    attacker = {"rifle_grenades": 1, "rifle_grenade": "grenade launcher", "bursts": 2, "attack": attack}
    assert row("grenade", attacker=attacker, range=80).on_target_rate == near(faces / 20)
