"""The order of a list decides nothing, unless the ruling says that it does."""

import math

import pytest

import simlab
from simlab.tactics import EdgePolicy
from tests.rulesets.ruins.helpers import SIGMAS, assert_within_error, standard_error
from tests.rulesets.ruins.scenarios import duel, scenes, skirmish

LISTED = {"target_tie": "first listed"}
DEADLY = {"violence": 60}
HARMLESS = {"violence": -50, "defence": "none"}


def sampled(study, turns=100, trials=8000):
    return simlab.run(study | {"run": {"max_turns": turns}}, "montecarlo", trials=trials).iloc[0]


def assert_deaths(found, side, expected):
    assert_within_error(found, {f"{side}.{name}.dies": chance for name, chance in expected.items()})


def test_four_identical_fighters_die_equally_often():
    found = sampled(skirmish([{"count": 4}], [{"count": 2}]), trials=40_000)
    assert_deaths(found, "red", {f"red {n}": found["red_deaths"] / 4 for n in (1, 2, 3, 4)})


@pytest.mark.parametrize("targeting", ["focus fire", "spread", "most dangerous", "random", lambda e: e.cover])
@pytest.mark.parametrize("count", [2, 5, 7])
def test_equal_targets_are_equally_likely(targeting, count):
    found = sampled(skirmish([{**DEADLY, "targeting": targeting}], [{"count": count}], surprised="blue"), 1)
    assert_deaths(found, "blue", {f"blue {n + 1}": 1 / count for n in range(count)})


@pytest.mark.parametrize(
    ("targeting", "rules", "dies"),
    [
        ("focus fire", {}, [2 / 3, 2 / 3, 1, 2 / 3]),
        ("focus fire", LISTED, [1, 1, 1, 0]),
        ("random", {}, [3 / 4] * 4),
    ],
)
def test_whom_a_blast_catches(targeting, rules, dies):
    bomber = {**DEADLY, "weapon": "grenade", "targeting": targeting}
    study = skirmish([bomber], [{}, {}, {"wounds": 1}, {}], rules, surprised="blue")
    found = sampled(study | {"weapons": {"grenade": {"damage": 20}}}, 1)
    assert_deaths(found, "blue", {f"blue {n + 1}": chance for n, chance in enumerate(dies)})


@pytest.mark.parametrize(("rules", "both_frail"), [({}, 1 / 6), (LISTED, 1 / 4)])
def test_a_random_blast_does_not_favour_neighbours(rules, both_frail):
    # It catches one of six pairs, or of four pairs of neighbours. Only the first two can be harmed.
    bomber = {**DEADLY, "weapon": "grenade", "targeting": "random"}
    foes = [{"count": 2}, {"count": 2, "armour": 99}]
    study = skirmish([bomber], foes, {**rules, "blast_victims": 2}, surprised="blue")
    study |= {"weapons": {"grenade": {"damage": 20}}, "run": {"max_turns": 1, "trials": 8000}}
    chances = simlab.distribution(study, "blue_deaths").set_index("value")["probability"]
    assert chances[2] == pytest.approx(both_frail, abs=SIGMAS * math.sqrt(0.25 / 8000))


@pytest.mark.parametrize(("rules", "dies"), [({}, [0.5, 0.5]), (LISTED, [0, 1])])
def test_who_gets_first_aid(rules, dies):
    # One patient is healed in full, and then the one who was not is shot.
    red = [{"name": "hurt", "count": 2, "wounds": 5}, {"survival": 30, "first_aid_at": 1}]
    study = skirmish([{**HARMLESS, **fighter} for fighter in red], [DEADLY], rules, first="red")
    assert_deaths(sampled(study, 1), "red", {"hurt 1": dies[0], "hurt 2": dies[1]})


@pytest.mark.parametrize(("rules", "first_gun"), [({}, 0.5), (LISTED, 1)])
def test_which_gun_a_loader_serves(rules, first_gun):
    # The loader is shot first, and then the gunner who is left with bare hands.
    red = [
        {"name": "gun", "count": 2, "weapon": "heavy mg"},
        {"name": "loader", "crew_for": "gun", "weapon": "own body", "violence": -60, "wounds": 1},
    ]
    weakest = {**DEADLY, "targeting": lambda enemies: 1000 * enemies.wounds - (enemies.danger > -999)}
    study = skirmish([HARMLESS | fighter for fighter in red], [weakest], {**rules, "natural_one": "flavour"})
    assert_deaths(sampled(study, 2), "red", {"loader": 1, "gun 1": first_gun, "gun 2": 1 - first_gun})


def test_a_loader_for_any_gun_leaves_the_place_of_one_who_names_a_gunner():
    red = [{"name": "gun", "count": 2, "weapon": "heavy mg"}, {"crew_for": "gun"}, {"crew_for": "gun 1"}]
    text = simlab.replay(skirmish(red, [HARMLESS], LISTED))
    assert "red 3: serve_gun on gun 2" in text and "red 4: serve_gun on gun 1" in text


@pytest.mark.parametrize(("rules", "arrives"), [({}, 0.5), (LISTED, 0.25)])
def test_whose_pace_a_side_moves_at(rules, arrives):
    # On a d2 the runner wins initiative a quarter of the time, and ties half of it.
    knives = [{**DEADLY, "weapon": "knife", "pace": pace} for pace in ("walk", "run")]
    found = sampled(skirmish(knives, [HARMLESS], rules, range=35, die=2), 2)
    assert_within_error(found, {"red_wins": arrives})


LAST_POINT = EdgePolicy(boost_attack=lambda now: True, boost_defence=lambda now: True)
FIRES = {"napalm grenade": {"burn_turns": 1, "burn_wounds": 1}}


@pytest.mark.parametrize(
    ("one", "other", "metres"),
    [
        ({"edge_policy": LAST_POINT, "edge": 1}, {}, 20),
        ({"edge_policy": EdgePolicy(boost_attack=lambda now: now.threatened), "edge": 1}, {}, 20),
        ({"weapon": "napalm grenade"}, {"weapon": "flamethrower"}, 5),
    ],
)
def test_swapping_duellists_swaps_the_exact_result(one, other, metres):
    def gap(rules):
        there, back = (
            simlab.run(duel(*pair, rules, die="d4", range=metres, detail=False) | {"weapons": FIRES}, "exact")
            for pair in ((one, other), (other, one))
        )
        return abs(there["attacker_wins"][0] - back["defender_wins"][0])

    assert gap({}) < 1e-12
    assert gap(LISTED) > 1e-6


@pytest.mark.parametrize("rules", [{}, LISTED])
def test_a_second_action_does_not_see_a_simultaneous_fire(rules):
    fighter = {"weapon": "flamethrower", "smothers": True, "edge_policy": "extra action", "edge": 1}
    found = simlab.run(duel(fighter, fighter, rules, die="d4", detail=False), "exact").iloc[0]
    assert found["attacker_wins"] == pytest.approx(found["defender_wins"], abs=1e-12)


MIXED = [
    {"name": "bomber", "weapon": "grenade", "targeting": "random", "sidearm": "pistol"},
    {"name": "medic", "first_aid_at": 2, "targeting": "spread", "boosts_first_aid": True},
    {"name": "runner", "weapon": "knife", "defence": "full", "edge_policy": LAST_POINT, "edge": 1},
    {"name": "walker", "weapon": "knife", "pace": "walk", "targeting": "most dangerous"},
]


def assert_alike(one, other, names):
    for name, renamed in names.items():
        error = math.hypot(standard_error(one, name), standard_error(other, renamed))
        assert one[name] == pytest.approx(other[renamed], abs=SIGMAS * error), name


def test_reordering_squads_and_swapping_sides_only_renames_the_results():
    foes = [
        {"name": "a", "weapon": "smg"},
        {"name": "b", "weapon": "flamethrower"},
        {"name": "c", "cover": 2},
    ]
    there = sampled(skirmish(MIXED, foes, die="d4"), trials=20_000)
    back = sampled(skirmish(foes[::-1], MIXED[::-1], die="d4"), trials=20_000)
    names = {"red_wins": "blue_wins", "turns_mean": "turns_mean"}
    for side, other, squad in (("red", "blue", MIXED), ("blue", "red", foes)):
        names |= {f"{side}.{f['name']}.dies": f"{other}.{f['name']}.dies" for f in squad}
    assert_alike(there, back, names)


@pytest.mark.parametrize(("rules", "medics"), [({}, {2, 3}), (LISTED, {2})])
def test_which_of_two_equal_medics_gives_first_aid(rules, medics):
    red = [{**DEADLY, "wounds": 8}, {**HARMLESS, "count": 2}]
    told = "".join(simlab.replay(scenes(red, [{}], rules, scenes=2, surprised="blue"), n) for n in range(6))
    assert {n for n in (1, 2, 3) if f"rested_aid(other)) (red {n})" in told} == medics
