import pytest

from tests.rulesets.centennial.helpers import chances, exchange, near

VEST = {"defender": {"armour": "vest"}, "aimed": True, "location": "chest"}


def test_strikes_are_difficult_and_aimed_ones_formidable():
    assert exchange(weapon="knife").hit_rate == near(12 / 20)
    assert exchange(weapon="knife", aimed=True).hit_rate == near(6 / 20)
    assert exchange(weapon="knife", asset=30).hit_rate == near(19 / 20)  # 17 to 19 miss only with guns


@pytest.mark.parametrize(("weapon", "wounds"), [("knife", 3.5), ("club", 3.5 + 4), ("axe", 3.5 + 9)])
def test_weapon_damage(weapon, wounds):
    assert exchange(weapon=weapon, strength=9).wounds_per_hit == near(wounds)


@pytest.mark.parametrize(("strength", "skill", "wounds"), [(7, 5, 3), (10, 6, 6), (3, 0, 1)])
def test_unarmed_damage(strength, skill, wounds):
    assert exchange(weapon="unarmed", strength=strength, skill=skill).wounds_per_hit == near(wounds)


def test_armour_absorbs_twice_its_rating_of_an_armed_blow():
    assert exchange(weapon="knife", **VEST).wounds_per_hit == near((0 + 0 + 1 + 2 + 3 + 4) / 6)


def test_half_of_what_armour_stops_of_a_punch_comes_back():
    heavy = {"vest": {"chest": 5}}
    assert exchange(weapon="unarmed", armour=heavy, **VEST).wounds_per_hit == near(6 - 5)
    puncher = {"weapon": "unarmed", "aimed": True, "location": "chest"}
    found = chances("backlash", "exchange", attacker=puncher, defender={"armour": "vest"}, armour=heavy)
    assert found == near({0: 0.7, 5 // 2: 0.3})


def test_a_block_is_formidable():
    assert exchange({"blocks": True}, weapon="axe").hit_rate == near(0.6 * 14 / 20)
    assert exchange({"blocks": True, "block_asset": 20}, weapon="axe").hit_rate == near(0.6 * 10 / 20)
    assert exchange({"blocks": True}).hit_rate == near(0.6)


def test_a_grapple_gives_control_points_and_holds_at_strength():
    assert chances("control", "exchange", attacker={"attack": "grapple"}) == near({0: 0.4, 6: 0.6})
    assert exchange({"strength": 7}, attack="grapple").kill_rate == 0
    held = exchange({"strength": 6}, attack="grapple")
    assert (held.kill_rate, held.fatal_rate, held.expected_wounds) == near((0.6, 0, 0))


def test_strangling_and_the_garotte():
    hands, wire = exchange(attack="strangle"), exchange(weapon="garotte")
    assert (hands.hit_rate, hands.wounds_per_hit) == near((0.6, 6))
    assert (wire.hit_rate, wire.wounds_per_hit) == near((0.3, 12))
    assert chances("control", "exchange", attacker={"weapon": "garotte"}) == near({0: 0.7, 6: 0.3})


def test_a_diving_blow():
    # Agility 7 avoids it on 1 to 7. Then d6 + 2 x 4 must beat STR 12.
    victim = {"agility": 7, "strength": 12, "armour": "vest and helmet"}
    found = exchange(victim, attack="diving blow", constitution=4, asset=6, skill=6)
    assert (found.hit_rate, found.wounds_per_hit) == near((13 / 20, 6))
    assert found.knockdown_rate == near(13 / 20 * 2 / 6)


def test_a_non_lethal_blow_knocks_out_and_never_kills():
    brute = {"strength": 40, "aimed": True, "non_lethal": True}
    club, axe = exchange(weapon="club", **brute), exchange(weapon="axe", **brute)
    assert (club.kill_rate, club.fatal_rate) == near((0.3, 0))
    assert axe.fatal_rate == near(0.3)


def test_specialising():
    own, other = (exchange(weapon=held, speciality="knife", skill=7) for held in ("knife", "axe"))
    assert (own.hit_rate, own.wounds_per_hit) == near((12 / 20, 3.5 + 7))
    assert (other.hit_rate, other.wounds_per_hit) == near(((5 + 3) / 20, 13.5))
