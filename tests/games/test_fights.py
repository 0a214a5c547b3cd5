"""The combat layer against by_hand.py: exactly where dice are rolled, and fight by fight where none are."""

import math
import pickle
from collections import defaultdict
from pathlib import Path
from random import Random

import pytest

import simlab
from simlab import plugin
from simlab._analysis.cases import prepare
from simlab._engine import shipping
from simlab._engine.fingerprints import Fingerprints
from simlab._engine.tasks import ExactTask
from simlab._study.loading import load
from tests.games import by_hand

MELEE = str(Path(__file__).with_name("melee.toml"))
SIDES = ("red", "blue")
TURNS = 12


def game(once=False, **tables):
    fight = {**tables.get("fight", {}), "initiative_once": once}
    return plugin.game({"extends": MELEE, **tables, "fight": fight})


def study(ruleset, red, blue, analysis="skirmish", surprised=None, first=None, **scenario):
    sides = {
        key: SIDES[side] for key, side in (("surprised", surprised), ("first", first)) if side is not None
    }
    return {
        "ruleset": ruleset,
        "analysis": analysis,
        "scenario": {"red": red, "blue": blue, **sides, **scenario},
    }


def metrics(endings):
    """From fights as they ended, each with its chance and last turn."""
    found, given = defaultdict(float), defaultdict(float)
    for fight, chance, turn in endings:
        standing, places = fight.standing(), [0, 0]
        found["both_dead"] += chance * (not standing)
        found["unfinished"] += chance * (turn is None)
        found["turns_mean"] += chance * (turn or 0)
        given["turns_mean"] += chance * (turn is not None)
        for side, name in enumerate(SIDES):
            found[f"{name}_wins"] += chance * (standing == {side})
            found[f"{name}_wins_after_first_wound"] += chance * (
                standing == {side} and fight.first_hurt == side
            )
            given[f"{name}_wins_after_first_wound"] += chance * (fight.first_hurt == side)
        for f in fight.fighters:
            name, places[f.side] = SIDES[f.side], places[f.side] + 1
            found[f"{name}_deaths"] += chance * (not f.hp)
            found[f"{name}.{name} {places[f.side]}.dies"] += chance * (not f.hp)
            found[f"{name}.{name} {places[f.side]}.dies_before_acting"] += chance * (
                not f.hp and not f.has_acted
            )
    return found | {name: found[name] / chance if chance else math.nan for name, chance in given.items()}


SMALL = {"max_hp": 2}


@pytest.mark.parametrize(
    ("red", "blue", "once", "scenario", "turns"),
    [
        ([{"burns": 2, "heals": 1}], [{"stuns": True, "thorns": True}], False, {"range": 2}, 5),
        ([{"goes": 2, "burning": 1, "mending": 2}], [{"speed": 1, "hp": 2}], True, {"surprised": 0}, 5),
        ([{"max_hp": 1}, {"max_hp": 1, "raises": 1}], [{"sweeps": 1, **SMALL}], False, {"first": 1}, 2),
        ([{"max_hp": 1, "thorns": True}, {"heals": 1, **SMALL}], [{"goes": 2, **SMALL}], True, {}, 2),
        ([{"max_hp": 1, "goes": 0}] * 3, [{"sweeps": 1, "speed": 5}], True, {}, 1),
    ],
)
def test_both_engines_agree_with_every_way_that_the_dice_and_lots_can_fall(red, blue, once, scenario, turns):
    expected = metrics(by_hand.Branching(red, blue, once=once, **scenario).endings(turns))
    asked = study(game(once), red, blue, detail=True, **scenario) | {"run": {"max_turns": turns}}
    exact, sampled = (simlab.run(asked, engine, 40_000).iloc[0] for engine in ("exact", "montecarlo"))
    for name, value in expected.items():
        assert exact[name] == pytest.approx(value, abs=1e-12, nan_ok=True), name
        error = (sampled[f"{name}_high"] - sampled[f"{name}_low"]) / 4
        assert abs(sampled[name] - value) <= 5 * error or (math.isnan(value) and math.isnan(error)), name


def random_squads(seed, most):
    random, numbers = Random(seed), iter(range(40))

    def some(*values):
        return random.choice(values)

    def fighter():
        return {
            "number": next(numbers),
            "max_hp": some(2, 3, 4, 6),
            "armour": some(0, 1, 1, 2),
            "speed": some(0, 1),
            "goes": some(0, 1, 1, 1, 2),
            "sweeps": some(0, 0, 1, 2),
            "heals": some(0, 0, 2),
            "raises": some(0, 0, seed % 2),
            "stuns": some(True, False),
            "burns": some(0, 0, 2),
            "thorns": some(False, False, True),
            **{name: some(0, 0, 0, 2) for name in by_hand.CONDITIONS},
        }

    red, blue = ([fighter() for _ in range(random.randint(1, most))] for _ in SIDES)
    return (
        red,
        blue,
        {"range": some(0, 0, 3), "surprised": some(None, None, 0, 1), "first": some(None, None, 0, 1)},
    )


@pytest.mark.parametrize(("seed", "most"), [(0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (5, 6), (6, 12), (7, 20)])
def test_fights_whose_rules_stir_their_own_luck_end_as_they_do_by_hand(seed, most):
    red, blue, scenario = random_squads(seed, most)
    once = seed % 3 == 0
    asked = study(game(once, **by_hand.FATED), red, blue, detail=True, **scenario)
    asked |= {"sweep": {"luck": range(0, 9000, 450), "red.1.armour": [0, 1]}, "run": {"max_turns": TURNS}}
    for row in simlab.run(asked, "montecarlo", 3).to_dict("records"):
        fight = by_hand.Fated(
            [red[0] | {"armour": row["red.1.armour"]}, *red[1:]], blue, once=once, **scenario
        )
        fight.luck = row["luck"]
        for name, value in metrics([(fight, 1, fight.played(TURNS))]).items():
            assert row[name] == pytest.approx(value, nan_ok=True), (row["luck"], name)


def scenes_by_hand(red, blue, luck, count, replace_dead, referee=by_hand.Fated, **scenario):
    fighters, replaced = None, 0
    for won in range(count):
        fight = referee(red, blue, **scenario)
        fight.luck = luck
        for at, f in enumerate(fighters or ()):
            if f.hp:
                vars(f).update(dict.fromkeys(by_hand.CONDITIONS, 0))
            if f.hp or not replace_dead:
                fight.fighters[at] = f
            else:
                replaced += 1
        turn, fighters = fight.played(TURNS), fight.fighters[: len(red)]
        deaths = replaced + sum(not f.hp for f in fighters)
        if fight.standing() != {0}:
            return {"scenes_won": won, "survives_all": 0, "unfinished": turn is None, "red_deaths": deaths}
        for f in fighters if won + 1 < count else ():
            if f.hp:
                by_hand.hurt(f, -fight.roll(2))
    return {"scenes_won": count, "survives_all": 1, "unfinished": 0, "red_deaths": deaths}


@pytest.mark.parametrize("seed", range(10, 14))
def test_scenes_carry_over_state_and_start_the_rest_afresh(seed):
    red, blue, scenario = random_squads(seed, 3)
    red += [{"number": 30, "max_hp": 6}, {"number": 31, "max_hp": 2, "raises": 1}]
    blue = [{**given, "goes": 2} for given in blue[:2]]
    once, replace_dead = seed % 3 == 0, seed % 2 == 0
    asked = study(
        game(once, **by_hand.FATED), red, blue, "scenes", scenes=4, replace_dead=replace_dead, **scenario
    )
    asked |= {
        "sweep": {"luck": range(0, 9000, 900), "blue.*.max_hp": [2, 3, 4, 6]},
        "run": {"max_turns": TURNS},
    }
    frame = simlab.run(asked, trials=2)
    assert frame.red_deaths.nunique() > 1
    for row in frame.to_dict("records"):
        enemies = [{**given, "max_hp": row["blue.*.max_hp"]} for given in blue]
        expected = scenes_by_hand(red, enemies, row["luck"], 4, replace_dead, once=once, **scenario)
        assert {name: row[name] for name in expected} == expected, row["luck"]


def test_identical_fighters_die_equally_often():
    row = simlab.run(study(game(), [{"count": 4}], [{"count": 3}], detail=True), trials=40_000).iloc[0]
    rates = [row[f"red.red {number}.dies"] for number in range(1, 5)]
    # Each is a rate near 0.4, so a difference has a standard error of at most 0.005.
    assert 0.1 < min(rates) < max(rates) < min(rates) + 0.02


def test_in_time_to_kill_the_defender_takes_no_action_but_conditions_run():
    def ttk(attacker, defender):
        scenario = {"attacker": attacker, "defender": defender}
        return simlab.run({"game": MELEE, "analysis": "ttk", "scenario": scenario}).iloc[0]

    # A d3 less 1 wounds 2 times in 3. A burning target then has 1 chance in 2 of falling in the same turn.
    assert ttk({}, {"max_hp": 1}).ttk_mean == pytest.approx(3 / 2)
    assert ttk({}, {"max_hp": 1, "burning": 1}).ttk_mean == pytest.approx(1 + 1 / 3 * 1 / 2 * 3 / 2)
    # The first wound fells the attacker too, and kills only if it is a 2.
    thorny = ttk({"max_hp": 1}, {"max_hp": 2, "thorns": True})
    assert (thorny.never_killed, thorny.ttk_mean) == (pytest.approx(1 / 2), math.inf)


@pytest.mark.parametrize("analysis", ["exchange", "ttk", "duel", "skirmish", "scenes"])
def test_a_sampled_row_is_the_same_alone_and_in_a_sweep(analysis):
    in_squads = analysis in ("skirmish", "scenes")
    scenario = {"red": [{"count": 2}, {"profile": "priest"}], "blue": [{"count": 2}]} if in_squads else {}
    who = "red.1" if in_squads else "attacker"
    sweep = {f"{who}.weapon": ["maul", "fang"], f"{who}.attacks": [1, 3], "die": ["d20", "2d10"]}
    asked = {"game": str(Path(MELEE).with_name("delve.toml")), "analysis": analysis, "scenario": scenario}
    together = simlab.run({**asked, "sweep": sweep}, "montecarlo", 300)
    for at in (0, 5):
        alone = simlab.run({**asked, "sweep": {key: [together[key][at]] for key in sweep}}, "montecarlo", 300)
        assert alone.iloc[0].equals(together.iloc[at])


def test_squads_of_different_sizes_share_a_sweep():
    asked = study(game(), [{"count": 1}], [{"count": 2}])
    together = simlab.run(
        {**asked, "sweep": {"red.1.count": [1, 3], "red.1.armour": [0, 2]}}, "montecarlo", 300
    )
    for row in together.to_dict("records"):
        red = [{"count": row["red.1.count"], "armour": row["red.1.armour"]}]
        assert (
            simlab.run(study(asked["ruleset"], red, [{"count": 2}]), "montecarlo", 300).red_wins[0]
            == row["red_wins"]
        )


def test_workers_change_no_figure():
    asked = {**study(game(), [{"count": 2}], [{"count": 2}]), "sweep": {"range": [0, 2]}}
    here, there = (simlab.run(asked, "montecarlo", 2000, jobs=jobs) for jobs in (1, 2))
    assert here.equals(there)


def test_a_worker_compiles_a_model_once_however_many_tasks_bring_it():
    (cases,) = prepare(load({"analysis": "skirmish"})).groups
    sent = shipping.pack([ExactTask(cases, TURNS, False)])[1]
    (first,), (second,) = pickle.loads(sent), pickle.loads(sent)
    assert first.cases.model is second.cases.model


def test_a_fight_has_distributions_on_both_engines():
    asked = study(game(), [{"max_hp": 1}], [{"max_hp": 1}])
    # Each attack kills 2 times in 3, so a turn ends the fight 8 times in 9.
    for engine, tolerance in (("exact", 1e-12), ("montecarlo", 0.01)):
        turns = simlab.distribution(asked, "turns", engine, 30_000)
        assert list(turns.probability[:2]) == pytest.approx([8 / 9, 8 / 81], abs=tolerance)
        deaths = simlab.distribution(asked, "red_deaths", engine, 30_000)
        assert list(deaths.probability) == pytest.approx([1 / 2, 1 / 2], abs=tolerance * 1.5)


def test_a_replay_tells_a_whole_fight():
    asked = study(
        game(),
        [{"name": "ace", "goes": 2, "armour": 9}],
        [{"name": "dud", "max_hp": 2, "armour": -1, "stunned": 1}],
        first=1,
    )
    lines = simlab.replay(asked).splitlines()
    order = lines.index("  Order: dud, ace")
    assert lines[1] == "Turn 1" and sum("Initiative, " in line for line in lines[2:order]) == 2
    assert lines[order + 1 : order + 3] == ["  dud takes no action: stunned", "  ace: attack on dud"]
    assert lines[-2:] == ["    dud is out.", "red wins in turn 1."]
    assert "      target.hp -= wounds" in lines[-3] and lines[-3].endswith("-> from 2 to 0")


def test_saved_work_is_keyed_by_the_text_of_a_game_and_of_what_it_extends(tmp_path):
    def key(die):
        (tmp_path / "base.toml").write_text(f'[check]\nrule = "success = {die} > 3"\n')
        (tmp_path / "game.toml").write_text('extends = "base.toml"\n')
        (case,) = prepare(load({"game": str(tmp_path / "game.toml")})).groups
        return Fingerprints().key(ExactTask(case, 1, insisting=False))

    assert key("d6") == key("d6") != key("d8")


def test_a_condition_lasts_for_all_the_actions_of_its_last_go():
    tables = {
        "conditions": {"mending": {"changes": {"burns": 1}}},
        "actions": {"attack": {"rule": "target.hp -= actor.burns"}},
    }
    asked = study(game(**tables), [{"goes": 3, "mending": 1}], [{"goes": 0}])
    # Each of three actions deals 1 of the 3 hit points, but only while the condition lasts.
    assert simlab.run(asked).red_wins[0] == 1


def test_one_who_is_brought_back_acts_if_their_place_is_still_to_come():
    red = [{"raises": 1, "speed": 20}, {"hp": 0}]
    asked = study(game(), red, [{"max_hp": 1, "armour": 0, "goes": 0, "speed": 10}])
    # The first raises the second, blue does nothing, and the second's d3 always deals the 1 hit point.
    assert simlab.run(asked, "montecarlo", 50).turns_mean[0] == 1
