"""Every interval holds its estimate: in every analysis of every game, and in their differences."""

import random

import numpy as np
import pytest

import simlab
from simlab._protocol.fields import Boolean, Dice, Entry, OneOf, SomeOf, Whole
from simlab._rulesets.registry import BUILT_IN, find_ruleset
from simlab._study.schema import Schema

ANALYSES = [(game, analysis) for game in BUILT_IN for analysis in find_ruleset(game).analyses]
STUDIES = 4


def some_value(chance, ruleset, setting):
    if isinstance(setting, Boolean):
        return chance.random() < 0.5
    if isinstance(setting, OneOf) and setting.options:
        option = chance.choice(list(setting.options))
        return [option] if isinstance(setting, SomeOf) else option
    if isinstance(setting, Entry) and ruleset.tables[setting.table].entries:
        return chance.choice(list(ruleset.tables[setting.table].entries))
    if isinstance(setting, Dice):
        return chance.choice(["d2", "d6", "2d4", "d20"])
    if isinstance(setting, Whole):
        usual = setting.default or 0
        value = chance.choice([0, 1, 2, usual - 1, usual + 1, 2 * usual])
        return min(max(value, setting.low), setting.high)
    return None


def varied_study(chance, game, analysis):
    """About a fifth of the settings are changed. Not every such study is legal."""
    schema = Schema(find_ruleset(game), analysis)
    settings = schema.settings.items()
    values = {
        key: some_value(chance, schema.ruleset, kind) for key, kind in settings if chance.random() < 0.2
    }
    run = {"trials": chance.choice([1, 2, 40, 400]), "seed": chance.randrange(1000), "max_turns": 4}
    scenario = {key: value for key, value in values.items() if value is not None}
    return {"ruleset": game, "analysis": analysis, "scenario": scenario, "run": run}


def assert_held(table, study):
    names = [name for name in table if f"{name}_low" in table]
    assert names
    for name in names:
        low, value, high = (table[name + end].to_numpy(float) for end in ("_low", "", "_high"))
        assert not ((low > value) | (value > high) | (low > high)).any(), (name, study)
        assert not np.isnan(low)[np.isfinite(value)].any(), (name, study)
        assert not np.isnan(high)[np.isfinite(value)].any(), (name, study)


@pytest.mark.parametrize(("game", "analysis"), ANALYSES)
def test_intervals_hold_their_estimates(game, analysis):
    chance, legal = random.Random(f"{game} {analysis}"), []
    for _ in range(50 * STUDIES):
        study = varied_study(chance, game, analysis)
        try:
            table = simlab.run(study, "montecarlo")
        except simlab.StudyError:
            continue
        assert_held(table, study)
        legal.append(study)
        if len(legal) == STUDIES:
            break
    assert len(legal) == STUDIES
    for old, new in zip(legal[::2], legal[1::2], strict=True):
        assert_held(simlab.compare(old, new, "montecarlo", trials=200, seed=1), (old, new))


def test_a_long_freeze_lies_in_its_interval():
    scenario = {"event": "fear", "asset": 2, "difficulty": "difficult", "rules.critical_margin": 20}
    study = {"ruleset": "centennial", "analysis": "nerve", "scenario": scenario}
    assert_held(simlab.run(study, "montecarlo", 2000), study)
