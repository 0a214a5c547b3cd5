"""The `ttk` analysis: phases until a target that never acts is out of the fight."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, product
from operator import itemgetter
from typing import NamedTuple

from simlab._protocol.columns import all_of, not_
from simlab._protocol.model import Clock, Event, Flag, Model, narrowest
from simlab._protocol.record import Record
from simlab._protocol.ruleset import Batch, Columns, each
from simlab._protocol.stages import Stage, State, Step
from simlab._rulesets.centennial import exchange, narration
from simlab._rulesets.centennial.body import Body
from simlab._rulesets.centennial.drill import Drill
from simlab._rulesets.centennial.plans import Attack
from simlab._rulesets.centennial.resolving import Resolver
from simlab._rulesets.centennial.settings import changed

_TRACKED = ("wounds", "out", "control")
_TOO_MANY_LOCATIONS = (
    "the exact engine cannot follow a player's seven locations from phase to phase; "
    "set defender.player = false"
)


class _Setup(NamedTuple):
    drill: Drill
    body: Body
    attacks: tuple[tuple[tuple[bool, ...], Attack], ...]
    """The attack in each of the drill's circumstances. There are none if the weapon cannot be used."""


def _setup(case: Record) -> _Setup:
    drill = Drill.of(case.attacker, case.rules)
    names = list(drill.circumstances(drill.start))
    attacks = []
    for values in product((False, True), repeat=len(names)):
        attacker = drill.prepared(case.attacker, **dict(zip(names, values, strict=True)))
        if attack := exchange.planned(changed(case, attacker=attacker)):
            attacks.append((values, attack))
    return _Setup(drill, Body.of(case.defender, case.rules), tuple(attacks))


def batch(rows: Columns) -> Batch:
    return Batch(each(_setup, rows.record()))


def model(setup: _Setup) -> Model:
    drill, body, attacks = setup
    resolvers = [Resolver(attack, body, _TRACKED) for _, attack in attacks]
    idle = Resolver(Attack(()), body, _TRACKED)
    dtype = narrowest(max(drill.largest, *(resolver.largest for resolver in (idle, *resolvers))))
    chosen = [f"attack {number}" for number in range(len(attacks))]

    def act(state: State) -> State:
        action, masks = drill.act(state, bool(attacks)), drill.circumstances(state).values()
        found = {
            name: all_of(action.attacks, *(m if v else not_(m) for m, v in zip(masks, values, strict=True)))
            for name, (values, _) in zip(chosen, attacks, strict=True)
        }
        return {**action.columns, **found, "aims": action.aims, "reloads": action.reloads}

    def merge_endings(state: State) -> State:
        """How the target fell no longer matters, and the exact engine has fewer states to hold."""
        return {name: state[name] * not_(state["out"]) for name in ("wounds", "control", *drill.start)}

    def steps(by_die: bool) -> Iterator[Step]:
        yield Stage("action", act)
        for name, resolver in zip(chosen, resolvers, strict=True):
            yield Stage(
                name, lambda state, name=name: {"attacks": state[name]}, forget=(name, "aims", "reloads")
            )
            yield from replace(resolver, by_die=by_die).steps()
        yield Stage("end", merge_endings if by_die else lambda _: {}, forget=("attacks", "aims", "reloads"))

    def narrate(events: Sequence[Event]) -> Iterator[str]:
        if not attacks:
            yield narration.UNUSABLE
        for phase, group in groupby(events, lambda event: event.turn):
            action, *rest = group
            doing = "aims" if action.after["aims"] else "reloads" if action.after["reloads"] else "attacks:"
            yield f"Phase {phase}: the attacker {doing}"
            rolled = [event for event in rest if event.after.get("attacks", True)]
            for name, (_, attack) in zip(chosen, attacks, strict=True):
                if action.after[name]:
                    yield from (f"  {line}" for line in narration.attack_lines(rolled, attack))

    harmless = not any(resolver.can_harm() for resolver in resolvers)
    one_place = all(volley.place is not None for _, attack in attacks for volley in attack.volleys)
    played = Model(
        list(steps(by_die=False)),
        [Flag("usable", lambda _: bool(attacks)), Clock.TIME_TO_KILL],
        {**drill.start, **idle.start(dtype)},
        until=itemgetter("out"),
        stuck=lambda _: harmless,
        dtype=dtype,
        sampled_only=False if body.is_pooled or one_place or harmless else _TOO_MANY_LOCATIONS,
        narrate=narrate,
    )
    return (
        played if played.sampled_only else replace(played, parts=[replace(played, stages=list(steps(True)))])
    )
