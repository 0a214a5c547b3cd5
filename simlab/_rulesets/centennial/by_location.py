"""The exact chance that many hits put a player out.

Seven locations' wounds have too many combinations to follow together. But each location's result depends
only on its own hits, so the dice are dealt out to one location at a time, and only two flags carry over.
"""

from dataclasses import replace
from functools import partial
from typing import Any

from simlab._protocol.columns import any_of
from simlab._protocol.stages import Column, DieFor, Roll, Routine, Stage, State, Step
from simlab._rulesets.centennial.plans import Volley
from simlab._rulesets.centennial.resolving import Resolver, count_of
from simlab._rulesets.centennial.tasks import some_of


def location_by_location(resolver: Resolver, dtype: Any) -> list[Step]:
    """Stages that leave `out` and `dead` with the same chances as the resolver's own."""
    attack = resolver.attack
    steps: list[Step]
    if attack.blast:
        steps = [resolver.delivery(attack.blast), *resolver.exposure(attack.blast)]
    else:
        counts = {count_of(number): volley.count for number, volley in enumerate(attack.volleys)}
        steps = [Stage("dice", lambda _: {"share": 0, **counts})]
    for place in range(len(resolver.body.limits)):
        steps += _location(resolver, place, dtype)
    return steps


def _location(resolver: Resolver, place: int, dtype: Any) -> list[Step]:
    faces, volleys = resolver.body.location_faces, resolver.attack.volleys
    alone = replace(resolver, body=resolver.body.only(place))
    heres = [f"here {number}" for number in range(len(volleys))]

    def share_of(volley: Volley) -> tuple[int, int]:
        """The chance that a die not yet dealt out goes here."""
        return (faces[place], sum(faces[place:])) if volley.place is None else (int(volley.place == place), 1)

    def deal(state: State, **dealt: Column) -> State:
        left = {count_of(number): state[count_of(number)] - dealt[here] for number, here in enumerate(heres)}
        return {**dealt, **left, "was out": state["out"], "was dead": state["dead"]}

    def combine(state: State) -> State:
        return {flag: any_of(state[flag], state[f"was {flag}"]) for flag in ("out", "dead")}

    dice: dict[str, Roll] = {}
    stages: list[Step] = [Stage("unwounded", lambda _: alone.start(dtype)), alone.concussion()]
    for number, (here, volley) in enumerate(zip(heres, volleys, strict=True)):
        good, ways = share_of(volley)
        dice[here] = DieFor(partial(some_of, good=good, ways=ways), (count_of(number),))
        stages.append(_each_die(alone, replace(volley, place=place), here))
    return [
        Stage("deal", deal, dice),
        Routine("location", ("attacks", "share", *heres), [*stages, alone.outcome()], ("out", "dead"), heres),
        Stage("combine", combine, forget=("was out", "was dead")),
    ]


def _each_die(resolver: Resolver, volley: Volley, count: str) -> Routine:
    return Routine(
        "each die",
        ("attacks", count, *resolver.tracked),
        [*resolver.one_die(volley), Stage("next", lambda state: {count: state[count] - 1})],
        resolver.tracked,
        forget=(count,),
        repeat_while=lambda state: state[count] > 0,
    )
