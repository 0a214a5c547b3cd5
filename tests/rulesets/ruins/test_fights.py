import math
from dataclasses import replace

import numpy as np
import pytest

import simlab
from simlab._analysis.cases import prepare
from simlab._combat import analyses, fight, fights, ranks
from simlab._engine.montecarlo import TURNS, Sampling, tally
from simlab._engine.playing import NEVER
from simlab._rules import graph, instructions, tables
from simlab._study.loading import load
from tests.rulesets.ruins.helpers import SIGMAS, assert_within_error, row
from tests.rulesets.ruins.scenarios import DUELS, SCENES, SKIRMISHES, duel, skirmish

OUTCOMES = ["attacker_wins", "defender_wins", "both_dead", "unfinished"]
DEADLY = {"violence": 50, "weapon": "pistol"}
HARMLESS = {"violence": -50, "defence": "none"}


@pytest.mark.parametrize("name", DUELS)
def test_both_engines_agree_on_a_duel(name):
    exact = simlab.run(DUELS[name], "exact").iloc[0]
    assert exact[OUTCOMES].sum() == pytest.approx(1, abs=1e-12)
    sampled = simlab.run(DUELS[name], "montecarlo", trials=30_000).iloc[0]
    measured = [key for key in exact.index if f"{key}_low" in exact and not math.isnan(sampled[key])]
    assert {*OUTCOMES, "turns_mean", "attacker_dies_before_acting"} <= set(measured)
    assert_within_error(sampled, exact[measured])


def test_one_against_one_is_a_duel():
    pair = {"weapon": "knife", "defence": "full"}, {"weapon": "revolver", "wounds": 4}
    exact = simlab.run(duel(*pair)).iloc[0]
    found = simlab.run(skirmish([pair[0]], [pair[1]]), "montecarlo").iloc[0]
    names = {
        "red_wins": "attacker_wins",
        "blue_wins": "defender_wins",
        "turns_mean": "turns_mean",
        "red_deaths": "attacker_dies",
    }
    assert_within_error(found, {name: exact[own] for name, own in names.items()})


@pytest.mark.parametrize(
    "fighter",
    [
        {"weapon": "knife"},
        {"weapon": "flamethrower", "smothers": True},
        {"weapon": "stun grenade"},
        {"defence": "full", "edge_policy": "extra action", "edge": 1},
        {"first_aid_at": 2, "takes_cover": True},
    ],
)
def test_mirror_matches_are_even(fighter):
    exact = simlab.run(
        duel(fighter, fighter, die="d4", range=45, cover_on_offer=2, detail=False), "exact"
    ).iloc[0]
    assert exact["attacker_wins"] == pytest.approx(exact["defender_wins"], abs=1e-12)
    squad = [{**fighter, "count": 2}]
    found = simlab.run(skirmish(squad, squad, die="d6", range=45, detail=False), trials=10_000).iloc[0]
    assert found["red_wins"] == pytest.approx(found["blue_wins"], abs=SIGMAS / 10_000**0.5)


def test_tied_fighters_kill_each_other_unless_they_reroll():
    assert row("duel", attacker=DEADLY, defender=DEADLY)[OUTCOMES].tolist() == pytest.approx(
        [0.45, 0.45, 0.1, 0]
    )
    rerolled = row("duel", {"initiative_tie": "reroll"}, attacker=DEADLY, defender=DEADLY)
    assert rerolled[OUTCOMES].tolist() == pytest.approx([0.5, 0.5, 0, 0])


def test_wounds_slow_initiative_and_the_dead_do_not_act():
    found = row("duel", attacker=DEADLY, defender={**DEADLY, "wounds": 4}, detail=True)
    # d10 beats d10 - 2 on 64 of 100 pairs, and ties on 8.
    assert (found["attacker_wins"], found["both_dead"]) == pytest.approx((0.64, 0.08))
    assert (found["defender_dies_before_acting"], found["defender_dies"]) == pytest.approx((0.64, 0.72))


@pytest.mark.parametrize("advantage", [{"first": "defender"}, {"surprised": "attacker"}])
def test_striking_first(advantage):
    assert row("duel", attacker=DEADLY, defender=DEADLY, **advantage)["defender_wins"] == 1


@pytest.mark.parametrize(
    ("attacker", "scene", "turns"),
    [
        ({"weapon": "knife"}, {"range": 95}, 4),
        ({"weapon": "knife"}, {"range": 95.5}, 5),
        ({"weapon": "knife", "pace": "walk"}, {"range": 17}, 3),
        ({"weapon": "knife", "edge_policy": "extra action"}, {"range": 95}, 2),
        ({"weapon": "heavy mg", "set_up": False}, {}, 2),
        ({"weapon": "heavy mg"}, {"range": 901}, 3),
        ({"weapon": "light mg", "set_up": False}, {}, 1),
        ({"weapon": "light mg", "set_up": False, "sets_up": True}, {}, 2),
        ({"takes_cover": True}, {"cover_on_offer": 1}, 2),
        ({"takes_cover": True, "cover": 1}, {"cover_on_offer": 1}, 1),
        ({"weapon": "knife"}, {"range": "long"}, 35),
    ],
)
def test_turns_spent_getting_ready(attacker, scene, turns):
    defender = {**HARMLESS, "weapon": "sniper rifle"}
    found = row("duel", die="d4", attacker={**attacker, "violence": 50}, defender=defender, **scene)
    assert (found["attacker_wins"], found["turns_mean"]) == pytest.approx((1, turns))


def test_a_band_is_the_far_edge_of_the_shortest_ranged_weapon():
    pair = {"attacker": {"weapon": "sniper rifle"}, "defender": {"weapon": "revolver"}}
    for band, metres in ((None, 12), ("medium", 30), ("point-blank", 5)):
        study = {"analysis": "duel", "scenario": pair | ({"range": band} if band else {})}
        assert f"The sides are {metres} m apart" in simlab.replay(study)


def test_a_blast_catches_three_and_at_point_blank_its_user():
    bomber, crowd = [{"weapon": "grenade", "violence": 50}], [{**HARMLESS, "count": 5}]
    strong, once = {"grenade": {"damage": 20}}, {"max_turns": 1, "trials": 200}
    far, near = (row("skirmish", {}, strong, "auto", once, red=bomber, blue=crowd, range=at) for at in (6, 5))
    assert [far["blue_deaths"], far["red_deaths"], near["blue_deaths"], near["red_deaths"]] == [3, 0, 3, 1]


def test_nobody_attacks_their_own_side():
    harmless = [{"count": 4, "targeting": "random", "weapon": "stun grenade"}]
    found = row("skirmish", engine="auto", run={"max_turns": 1, "trials": 2000}, red=harmless, blue=[{}])
    assert found["blue_deaths"] == 0


def test_three_throws_and_then_the_sidearm():
    thrower = {"weapon": "stun grenade", "violence": 50, "sidearm": "pistol"}
    assert row("duel", die="d4", attacker=thrower, defender=HARMLESS)["turns_mean"] == pytest.approx(4)


def test_both_engines_honour_max_turns_and_average_only_finished_fights():
    coin = {"attacker": {"violence": 0}, "defender": HARMLESS}
    setting = {"natural_one": "flavour"}, {"assault rifle": {"damage": 20}}
    expected = {"attacker_wins": 0.75, "unfinished": 0.25, "turns_mean": (0.5 + 2 * 0.25) / 0.75}
    exact = row("duel", *setting, "exact", {"max_turns": 2}, **coin)
    assert {name: exact[name] for name in expected} == pytest.approx(expected)
    assert_within_error(row("duel", *setting, "montecarlo", {"max_turns": 2}, **coin), expected)
    study = {
        "analysis": "duel",
        "scenario": coin,
        "rules": setting[0],
        "weapons": setting[1],
        "run": {"max_turns": 2},
    }
    lengths = simlab.distribution(study, "turns")
    assert lengths["value"].tolist() == pytest.approx([1, 2, math.nan], nan_ok=True)
    assert lengths["probability"].tolist() == pytest.approx([0.5, 0.25, 0.25])


@pytest.mark.parametrize(
    "fighter",
    [
        {"violence": -50},
        {"armour": 100, "defence": "full"},
        {"weapon": "stun grenade", "armour": 100},
        {"weapon": "knife", "armour": 100},
        {"weapon": "grenade launcher", "armour": 30},
        {"violence": 1, "survival": 12, "edge_policy": "boost attack", "edge": 1},
    ],
)
def test_a_stalemate_is_unfinished_and_is_not_played_out(fighter):
    study = duel(fighter, fighter, range=45, die="d6", detail=False) | {"run": {"max_turns": 100_000}}
    exact = simlab.run(study, "exact").iloc[0]
    assert exact["unfinished"] == 1
    assert math.isnan(exact["turns_mean"])
    (group,) = prepare(load(skirmish([{**fighter, "count": 2}], [fighter], range=45, die="d6"))).groups
    (counts,) = tally(group.model, group.starts, Sampling(100, 0, 100), range(1))
    assert counts[TURNS] == {NEVER: 100}


@pytest.mark.parametrize(
    ("fighter", "rules"),
    [
        ({"violence": 0, "survival": 3}, {}),
        ({"violence": 0, "survival": 4}, {"under_fire": 1}),
        ({"violence": 2, "survival": 7, "edge_policy": "boost attack", "edge": 30}, {}),
        ({"violence": 5, "survival": 4, "defence": "full", "edge_policy": "extra action", "edge": 30}, {}),
        ({"armour": 10}, {}),
        ({"armour": 100, "weapon": "flamethrower"}, {}),
    ],
)
def test_a_fight_that_can_only_just_end_is_no_stalemate(fighter, rules):
    (group,) = prepare(load(duel(fighter, fighter, rules, die="d4", range=10))).groups
    sampling = Sampling(5000, 0, 24, common=True)
    watched, unwatched = (
        tally(model, group.starts, sampling, range(1))[0]
        for model in (group.model, replace(group.model, stuck=None))
    )
    assert watched["attacker_dies"] == unwatched["attacker_dies"]
    assert watched["attacker_dies"][1] > 0


def scaled_up(study, factor):
    """The same fight with numbers near the top of a narrow integer type."""
    rules = {**study["rules"], "wound_levels": 10 * factor, "skill_spread": [5 * factor, 3 * factor, 1]}
    return {**study, "rules": rules, "scenario": {**study["scenario"], "die": 10 * factor}}


@pytest.mark.parametrize(
    "study",
    [
        *SKIRMISHES.values(),
        *SCENES.values(),
        scaled_up(SKIRMISHES["blasts"], 2),
        scaled_up(SKIRMISHES["rush"], 12),
        scaled_up(SCENES["first aid"], 900),
    ],
)
def test_narrow_integers_change_nothing(study, monkeypatch):
    def counts():
        (group,) = prepare(load(study)).groups
        return tally(group.model, group.starts, Sampling(400, 0, 12, common=True), range(1))

    narrow = counts()
    for module in (graph, instructions, tables, ranks, fight, fights):
        monkeypatch.setattr(module, "narrowest", lambda largest: np.int64 if largest > 1 else np.int8)
    monkeypatch.setattr(analyses, "model_of", analyses._compiled)
    assert counts() == narrow


def test_twenty_a_side():
    found = row("skirmish", engine="auto", run={"trials": 400}, red=[{"count": 20}], blue=[{"count": 20}])
    assert found["red_wins"] == pytest.approx(0.5, abs=SIGMAS * 0.5 / 20)
    assert 10 < found["red_deaths"] < 20


@pytest.mark.parametrize(
    ("weapon", "odd", "plain"),
    [("pistol", 10.0004, 11), ("pistol", 5.0004, 6), ("knife", 5.0004, 5), ("mortar", 5, 15)],
)
def test_a_distance_that_is_not_whole_millimetres(weapon, odd, plain):
    """Each pair is in one band, or backs off to the same place in one move."""
    study = duel({"weapon": weapon}, HARMLESS, {"wound_levels": 4}, die="d4", detail=False)
    study |= {"weapons": {"mortar": {"like": "pistol", "min_range": 50 / 3}}}
    found = simlab.run(study | {"sweep": {"range": [odd, plain]}}, "exact")
    assert found.attacker_wins.tolist() == pytest.approx([1, 1], abs=1e-6)
    assert found.turns_mean[0] == pytest.approx(found.turns_mean[1])


def test_auto_samples_a_duel_that_is_too_big_and_says_so():
    study = duel(detail=False) | {"sweep": {"die": ["d4", "d10000"]}, "run": {"trials": 200}}
    assert simlab.run(study)["engine"].tolist() == ["exact", "montecarlo"]


@pytest.mark.parametrize(
    ("study", "message"),
    [
        (
            duel(rules={"initiative_tie": "reroll"}, die="40d2kh1"),
            "initiative_die.*over the limit of 1,000 rounds",
        ),
        (duel({"boost": True}), "set edge_policy instead"),
        (duel({"weapon": "grenade", "sidearm": "throwing knife"}), "runs out too"),
        (
            skirmish([{"crew_for": "nobody"}, {"name": "gun"}], [{}]),
            "no gunner on this side is called nobody",
        ),
        (skirmish([{"crew_for": "gun"}, {"name": "gun"}], [{}]), "needs no more crew"),
        (skirmish([{"count": 21}], [{}]), "limit of 20"),
        (skirmish([{"count": 6}], [{}]) | {"run": {"engine": "exact"}}, "exact engine takes up to 6"),
    ],
)
def test_impossible_fights_are_refused(study, message):
    with pytest.raises(simlab.StudyError, match=message):
        simlab.run(study)
