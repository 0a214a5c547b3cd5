"""Unless a test says otherwise, fighters are players with asset 12 (skill 6) and STR, CON and agility 10."""

from functools import partial

import pytest

import simlab

near = partial(pytest.approx, abs=1e-12, nan_ok=True)
NON_PLAYER = {"player": False}


def study(analysis, rules=(), weapons=(), armour=(), careers=(), **scenario):
    tables = {"rules": rules, "weapons": weapons, "armour": armour, "careers": careers}
    given = {name: dict(table) for name, table in tables.items() if table}
    return {"ruleset": "centennial", "analysis": analysis, "scenario": scenario, **given}


def row(analysis, engine="exact", trials=None, **settings):
    return simlab.run(study(analysis, **settings), engine=engine, trials=trials, jobs=1).iloc[0]


def exchange(defender=(), range=None, rules=(), weapons=(), armour=(), **attacker):
    scene = {} if range is None else {"range": range}
    tables = {"rules": rules, "weapons": weapons, "armour": armour}
    return row("exchange", attacker=attacker, defender=dict(defender), **scene, **tables)


def chances(of, analysis, engine="exact", **settings):
    frame = simlab.distribution(study(analysis, **settings), of, engine=engine, jobs=1)
    return dict(zip(frame.value, frame.probability, strict=True))


def of_icepool(die):
    return {outcome: float(die.probability(outcome)) for outcome in die.outcomes() if die.quantity(outcome)}
