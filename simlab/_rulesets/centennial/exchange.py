"""The `exchange` analysis: one phase of attacks."""

from dataclasses import replace
from operator import itemgetter

import numpy as np

from simlab._protocol.columns import when
from simlab._protocol.fields import under
from simlab._protocol.model import Flag, Mean, Measure, Metric, Model, Rate
from simlab._protocol.record import Record
from simlab._protocol.ruleset import Batch, Columns, each
from simlab._protocol.stages import Column, Stage, State
from simlab._rulesets.centennial import narration, planning
from simlab._rulesets.centennial.body import Body
from simlab._rulesets.centennial.by_location import location_by_location
from simlab._rulesets.centennial.plans import Attack
from simlab._rulesets.centennial.resolving import Resolver
from simlab._rulesets.centennial.settings import FIGHTER, SCENE

SCENARIO = {**SCENE, **under("attacker", FIGHTER), **under("defender", FIGHTER)}

_DTYPE = np.int32
_FATE = ("wounds", "out", "dead")
_UNUSABLE = Attack(())


def planned(case: Record) -> Attack | None:
    for name in ("attacker", "defender"):
        planning.check_fighter(name, case[name])
    distance = planning.distance_of(case.range, case.attacker, case.rules)
    return planning.plan(case.attacker, case.defender, distance, case.rules)


def batch(rows: Columns) -> Batch:
    return Batch(each(lambda case: (planned(case), Body.of(case.defender, case.rules)), rows.record()))


def model(setup: tuple[Attack | None, Body]) -> Model:
    attack, body = setup[0] or _UNUSABLE, setup[1]

    # An explosion counts as one hit if it does any harm.
    def hits(state: State) -> Column:
        return when(state["dealt"] > 0, 1) if attack.blast else state["hits"]

    def hit(state: State) -> Column:
        return state["dealt"] > 0 if attack.blast else state["first"] >= 0

    dealt = itemgetter("dealt")
    counted, first = ("dealt", "dealt") if attack.blast else ("hits", "first")
    wounds = 0, attack.most_wounds
    count = 0, 1 if attack.blast else attack.dice_count
    metrics: list[tuple[str, Metric]] = [
        (first, Rate("hit_rate", hit)),
        (counted, Mean("expected_hits", hits, bounds=lambda _: count)),
        ("dealt", Mean("expected_wounds", dealt, bounds=lambda _: wounds)),
        (first, Mean("wounds_per_hit", itemgetter(first), given=hit, bounds=lambda _: wounds)),
        ("out", Rate("kill_rate", itemgetter("out"))),
        ("dead", Rate("fatal_rate", itemgetter("dead"))),
        ("knocked", Rate("knockdown_rate", itemgetter("knocked"))),
        ("stun", Rate("stun_rate", lambda state: state["stun"] > 0)),
    ]
    distributions: dict[str, tuple[str, Measure]] = {"wounds": ("dealt", dealt), "hits": (counted, hits)}
    distributions |= {name: (name, itemgetter(name)) for name in ("control", "backlash")}

    def measuring(resolver: Resolver) -> Model:
        return Model(
            resolver.steps(),
            [metric for column, metric in metrics if column in resolver.tracked],
            {"attacks": True, **resolver.start(_DTYPE)},
            distributions={
                name: value for name, (column, value) in distributions.items() if column in resolver.tracked
            },
            dtype=_DTYPE,
        )

    tallies = dict.fromkeys([counted, first, "dealt", "knocked", "stun", "control", "backlash"])
    whole = Resolver(attack, body, (*_FATE, *tallies))
    played = measuring(whole)
    parts = []
    if attack.blast or attack.dice_count > 1:
        # The joint chances of all the tallies are far too many to hold, but no metric needs them.
        by_die = replace(whole, by_die=True)
        groups: list[tuple[str, ...]] = [("dealt",), ("knocked", "stun", "control", "backlash")]
        groups += [] if attack.blast else [("hits",), ("first",)]
        parts = [measuring(by_die.tracking(*group)) for group in groups]
        fate = by_die.tracking(*_FATE)
        parts.append(measuring(fate))
        if not body.is_pooled:
            start = {"attacks": True, "out": False, "dead": False}
            parts[-1] = replace(parts[-1], stages=location_by_location(fate, _DTYPE), start=start)
    return replace(
        played,
        stages=played.stages if setup[0] else [Stage("unusable", lambda _: {})],
        metrics=[Flag("usable", lambda _: setup[0] is not None), *played.metrics],
        parts=parts,
        narrate=lambda events: narration.exchange(events, attack),
    )
