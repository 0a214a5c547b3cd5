"""The engine and the plain-Python table play with the same dice, and must agree after every turn."""

import pytest

from simlab._rulesets.registry import find_ruleset
from tests.rulesets.ruins import by_hand, varied_fights
from tests.rulesets.ruins.engine_adapter import on_the_engine
from tests.rulesets.ruins.luck import Luck
from tests.rulesets.ruins.scenarios import CORNERS, DUELS, SCENES, SKIRMISHES
from tests.rulesets.ruins.table import POLICIES
from tests.rulesets.ruins.trials import at_the_table, sides_of

RULESET = find_ruleset("ruins")
TRIALS, MAX_TURNS = 20, 7
VARIED = {
    f"{analysis} {seed}": varied_fights.varied_fight(analysis, seed)
    for analysis, count in (("skirmish", 40), ("duel", 50), ("scenes", 12))
    for seed in range(count)
}
FIGHTS = DUELS | SKIRMISHES | CORNERS | {f"scenes: {name}": study for name, study in SCENES.items()} | VARIED


def assert_same_play(study, seed, trials=TRIALS):
    study = study | {"run": {"max_turns": MAX_TURNS}}
    scene = by_hand.settings(study)
    fighters = [fighter for squad in sides_of(scene).values() for fighter in squad]
    luck = Luck(seed, trials, len(fighters))
    played, stalemates = on_the_engine(study, scene, fighters, luck, as_if_many=seed % 2 == 0)
    for trial, (found, expected) in enumerate(zip(played, at_the_table(scene, MAX_TURNS, luck), strict=True)):
        for turn, states in enumerate(zip(found.turns, expected.turns, strict=False), 1):
            for number, (engine, table) in enumerate(zip(*states, strict=True)):
                keys = {"wounds", *(engine.keys() & table.keys())}
                differences = {key: (engine[key], table[key]) for key in keys if engine[key] != table[key]}
                assert not differences, f"trial {trial}, turn {turn}, fighter {number}: (engine, table)"
        if trial in stalemates:
            start = [{"wounds": fighter["wounds"]} for fighter in fighters]
            from_then_on = [start, *expected.turns][len(found.turns) :]
            assert len({tuple(f["wounds"] for f in turn) for turn in from_then_on}) == 1, f"trial {trial}"
        else:
            assert len(found.turns) == len(expected.turns), f"trial {trial}"
        assert len(found.metrics) >= 4
        assert found.metrics == {name: expected.metrics[name] for name in found.metrics}, f"trial {trial}"


@pytest.mark.parametrize("name", FIGHTS)
def test_every_turn_ends_as_it_does_at_the_table(name):
    assert_same_play(FIGHTS[name], seed=sum(name.encode()))


def test_the_varied_fights_leave_nothing_out():
    scenes = [by_hand.settings(study) for study in VARIED.values()]
    fighters = [f for scene in scenes for squad in sides_of(scene).values() for f in squad]
    for key, field in RULESET.rules.items():
        if field.standing == "ruling" and key != "placement":
            options = getattr(field, "options", (True, False))
            assert {scene.rules[key] for scene in scenes} == set(options), key
    members = RULESET.analyses["skirmish"].scenario["red"].members
    assert set(members["targeting"].options) <= {f.get("targeting") for f in fighters}
    assert set(members["edge_policy"].options) - {"optimal"} == set(POLICIES)
    assert {*POLICIES, *varied_fights.OWN_POLICIES} <= {f["edge_policy"] for f in fighters}
    uses = members["edge_policy"].uses
    assert all(any(getattr(policy, use) for policy in varied_fights.OWN_POLICIES) for use in uses)
    weapons = RULESET.tables["weapons"]
    assert set(weapons.entries) <= {f["weapon"].name for f in fighters}
    for trait in weapons.fields.keys() - {"cost"}:
        assert len({f["weapon"][trait] for f in fighters}) > 1, trait
