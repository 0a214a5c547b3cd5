from functools import cache
from itertools import product

import icepool
import pytest

import simlab
from simlab.plugin import game
from tests.rulesets.centennial.helpers import NON_PLAYER, chances, exchange, near, of_icepool

NO_CRIPPLING = {"player": False}
RIFLE = 3 @ icepool.d6 + 3


@cache
def wounding():
    """The game, with an analysis of some wounds to one place."""
    rule = "wound(target, where, taken, true)\ntake_stock(target)"
    analysis = {"rule": rule, "metrics": {"severity": "target.hurt", "cards": "initiative_of(target)"}}
    return game(
        {"extends": "centennial", "scenario": {"where": 0, "taken": 0}, "analyses": {"wounding": analysis}}
    )


def fixed_blow(damage, location, defender=(), **more):
    """A non-player's aimed punch that does exactly `damage`. Its figures are per hit."""
    punch = {"weapon": "unarmed", "strength": damage, "skill": 10, "aimed": True, "location": location}
    found = exchange(defender, player=False, **punch, **more)
    return found.filter(regex="_rate$") / found.hit_rate


def test_guns_add_one_a_die_at_any_range():
    assert chances("wounds", "exchange") == near(of_icepool(icepool.Die([RIFLE, 0], times=[12, 8])))
    assert exchange(range="extreme").wounds_per_hit == near(13.5)


@pytest.mark.parametrize(
    ("weapon", "band", "levels", "wounds"),
    [
        ("assault rifle", "medium", 1, 2 * 4.5 + 1),
        ("assault rifle", "medium", 2, 4.5 + 2),
        ("assault rifle", "medium", 5, 3),
        ("assault rifle", "long", 1, 3),
        ("assault rifle", "extreme", 1, 3),
        ("hunting rifle", "short", 1, 2 * 4.5 + 2),
        ("hunting rifle", "long", 1, 4.5 + 3),
        ("hunting rifle", "extreme", 1, 4),
        ("9mm pistol", "short", 1, 1),
        ("pump shotgun", "short", 1, 9),
    ],
)
def test_penetration_and_blunt_trauma(weapon, band, levels, wounds):
    armour = {"vest": {"chest": levels}}
    found = exchange({"armour": "vest"}, band, armour=armour, weapon=weapon, aimed=True, location="chest")
    assert found.wounds_per_hit == near(wounds)


@pytest.mark.parametrize(
    ("part", "faces"), {"head": 1, "arms": 2, "chest": 1, "abdomen": 2, "legs": 4}.items()
)
def test_locations(part, faces):
    found = exchange({"armour": "plate"}, armour={"plate": {part: 9}})
    assert found.wounds_per_hit == near((faces * 3 + (10 - faces) * 13.5) / 10)


@pytest.mark.parametrize(
    ("ruling", "shooter", "target", "cripples"),
    [
        ("player attacks", True, False, True),
        ("player attacks", False, True, False),
        ("player targets", True, False, False),
        ("player targets", False, True, True),
    ],
)
def test_crippling_is_for_players(ruling, shooter, target, cripples):
    # A pistol's 7 wounds at most put nobody out. Target 12: a 1 or 2 cripples, on 4 vital faces in 10.
    found = exchange({"player": target}, rules={"cripple": ruling}, weapon="9mm pistol", player=shooter)
    assert (found.kill_rate, found.fatal_rate) == near((cripples * 2 / 20 * 0.4,) * 2)


def test_what_counts_as_crippling():
    pistol = {"weapon": "9mm pistol", "aimed": True, "location": "chest"}
    assert exchange(weapon="9mm pistol", asset=3).kill_rate == near(1 / 20 * 0.4)  # a natural 1
    assert exchange(**pistol).kill_rate == near(16 / 20)
    assert exchange(rules={"critical_from": "capped target"}, **pistol).kill_rate == near(6 / 20)
    assert exchange(**pistol | {"location": "left leg"}).kill_rate == 0
    assert exchange({"armour": "vest"}, **pistol).kill_rate == near(16 / 20)
    assert exchange({"armour": "vest"}, rules={"cripple_through_armour": False}, **pistol).kill_rate == 0


KNIFE = {"weapon": "knife", "aimed": True, "location": "chest"}


@pytest.mark.parametrize(
    ("attack", "levels", "cripples", "gets_through"),
    [
        (KNIFE, 1, 1 / 20, 4 / 6),  # d6 - 2
        (KNIFE, 2, 1 / 20, 2 / 6),
        (KNIFE, 3, 1 / 20, 0),
        (KNIFE | {"asset": 28}, 1, 4 / 20, 4 / 6),  # target 14
        (KNIFE | {"weapon": "club"}, 4, 1 / 20, 3 / 6),  # d6 + 5 - 8
        (KNIFE | {"weapon": "unarmed"}, 5, 1 / 20, 1),  # 6 - 5
        (KNIFE | {"weapon": "unarmed"}, 6, 1 / 20, 0),
        ({"weapon": "knife", "attack": "throw"}, 3, 2 / 20 * 0.4, 3 / 6),  # d6 + 3 - 6
        ({"weapon": "rock"}, 2, 2 / 20 * 0.4, 0),  # 3 + 1 - 4
        ({"weapon": "magnum revolver"}, 1, 2 / 20 * 0.4, 1),
        ({"weapon": "magnum revolver"}, 2, 2 / 20 * 0.4, 0),  # blunt wounds only
    ],
)
def test_a_critical_that_armour_stops_cripples_only_if_the_rule_says_so(
    attack, levels, cripples, gets_through
):
    plate = {"plate": dict.fromkeys(("head", "chest", "abdomen"), levels)}
    for through_armour, share in ((True, 1), (False, gets_through)):
        rules = {"cripple_through_armour": through_armour}
        found = exchange({"armour": "plate", "player": False}, rules=rules, armour=plate, **attack)
        assert (found.kill_rate, found.fatal_rate) == near((cripples * share,) * 2)


def test_a_knife_at_a_vest_in_an_exchange_and_over_time():
    rules, vest = {"cripple_through_armour": False}, {"armour": "vest"}
    assert exchange(vest, rules=rules, **KNIFE).kill_rate == near(1 / 30)
    assert chances("turns", "ttk", attacker=KNIFE, defender=vest, rules=rules)[1] == near(1 / 30)


def test_damage_over_agility_knocks_down():
    assert fixed_blow(10, "chest").knockdown_rate == 0
    assert fixed_blow(11, "chest").knockdown_rate == near(1)


def test_a_head_wound_stuns():
    assert fixed_blow(4, "head").stun_rate == 0
    assert fixed_blow(7, "head").stun_rate == near(3 / 6)
    assert fixed_blow(12, "chest").stun_rate == 0


@pytest.mark.parametrize(
    ("location", "most"), [("head", 7), ("chest", 2 * (9 + 14)), ("abdomen", 2 * 16), ("left arm", 2 * 16)]
)
def test_what_puts_a_player_out(location, most):
    victim = {"strength": 9, "constitution": 7}
    assert fixed_blow(most, location, victim).kill_rate == 0
    out = fixed_blow(most + 1, location, victim)
    assert (out.kill_rate, out.fatal_rate) == near((1, 0))


def test_what_kills():
    assert fixed_blow(20, "head").fatal_rate == 0
    assert fixed_blow(21, "head").fatal_rate == near(1)
    assert fixed_blow(39, "head", NON_PLAYER).kill_rate == 0
    assert fixed_blow(40, "left leg", NON_PLAYER).fatal_rate == near(1)


@pytest.mark.parametrize(
    ("player", "pool", "wounds", "severity"),
    [
        (True, 1, 10, 0),
        (True, 1, 11, 1),
        (True, 1, 20, 1),
        (True, 1, 21, 2),
        (False, 0, 19, 0),
        (False, 0, 20, 2),
    ],
)
def test_scratches_slight_and_serious_wounds(player, pool, wounds, severity):
    scenario = {"defender.player": player, "where": pool, "taken": wounds}
    found = simlab.run({"ruleset": wounding(), "analysis": "wounding", "scenario": scenario}).iloc[0]
    assert (found.severity, found.cards) == (severity, (3, 2, 1)[severity])


def test_hits_on_one_location_add_up():
    # Three quick shots from a non-player at a frail player, by brute force over hits and locations.
    places, capacity = [0, 1, 2, 3, 4, 4, 5, 5, 6, 6], [5, 20, 20, 30, 20, 20, 20]
    holds = {(n, most): float((n @ RIFLE).probability("<=", most)) for n in range(4) for most in (5, 20, 30)}
    survives = 0
    for shots in product([None, *places], repeat=3):
        chance = 1
        for shot in shots:
            chance *= 0.4 if shot is None else 0.06
        for place, most in enumerate(capacity):
            chance *= holds[shots.count(place), most]
        survives += chance
    found = exchange({"strength": 5, "constitution": 5}, shots=3, **NO_CRIPPLING)
    assert found.kill_rate == near(1 - survives)
