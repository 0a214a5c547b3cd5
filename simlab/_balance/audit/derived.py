"""The plan of a game that has no audit.toml, from its profiles, its cover and its distances."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from simlab._analysis.spacing import spread
from simlab._balance.audit.context import Context, Unsupported, axis_of
from simlab._balance.audit.distances import distances_of
from simlab._output.cells import cell_text
from simlab._output.distances import format_distance
from simlab._protocol.fields import Boolean, OneOf, Whole
from simlab._study.audit_plan import ATTACK, FIGHT, Changes, Situation
from simlab._study.axes import Axis
from simlab._study.parts import EVERY
from simlab._study.spec import Spec

_PAIRINGS, _FEWEST_TARGETS = 600, 4
"""Weapons times targets stay under the first, unless that leaves fewer targets than the second."""
_RANKED_TARGETS, _RANKED_DISTANCES, _FOUGHT, _STANDOFFS, _COVERS = 5, 3, 2, 24, 3
_ANY_KILL_RATE_UP_TO_HALF = {EVERY: (0, 0.5)}
_MOST_CHOICES = 2


def context_of(spec: Spec) -> Context:
    context = Context(spec)

    def derive(**parts: Any) -> None:
        wanted = {name: part for name, part in parts.items() if name not in context.plan.given}
        context.plan = replace(context.plan, **wanted)

    if context.has_own_plan:
        return context
    attacks = ATTACK in context.ruleset.analyses
    if attacks:
        derive(states=_states(context))
    if not context.is_declared:  # a ruleset in Python does not say which keys an attack is meant to vary
        return context
    die = context.role("die")
    # Such a game's numbers are made for its own die, and its fighters may be meant to take many blows.
    derive(dice=tuple(map(die.field.parse, die.field.alternatives)) if die else ())
    derive(kill_band=_ANY_KILL_RATE_UP_TO_HALF)
    if attacks and "situations" not in context.plan.given:
        try:
            derive(situations=_situations(context))
        except Unsupported as why:
            context.omissions["situations"] = why
    if FIGHT in context.ruleset.analyses and (names := context.profiles("defender")):
        own, foe = (context.profile_key(side) for side in ("attacker", "defender"))
        against = [Situation(f"against {name}", 1, {foe: name}) for name in spread(names, _STANDOFFS)]
        mirrors = [Situation(f"{n} against {n}", 1, {own: n, foe: n}) for n in spread(names, _STANDOFFS)]
        named = [replace(part, name=f"{context.fighter('attacker')} {part.name}") for part in against]
        derive(fights=(Situation(), *spread(against, _FOUGHT)), standoffs=(Situation(), *named, *mirrors))
        derive(squads=tuple(spread(named, _FOUGHT)))
    return context


def _states(context: Context) -> tuple[Axis, ...]:
    names = context.profiles("defender")
    count = (
        len(context.plan.weapons or context.spec.catalogs[context.weapon_table].names)
        if context.is_armed
        else 1
    )
    tried = spread(names, max(_PAIRINGS // count, _FEWEST_TARGETS))
    if len(tried) < len(names):
        context.omissions["profiles"] = len(tried), len(names)
    targets: list[Changes] = [{context.profile_key("defender"): name} for name in tried]
    return tuple(
        Axis.linked([{}, *steps]) for steps in (targets, _covers(context), *_choices(context)) if steps
    )


def _choices(context: Context) -> list[list[Changes]]:
    """The other values of the attacker's switches and options that the attack reads.

    The rules do not say whether a fighter is free to pick these, so weapons are compared under each.
    """
    schema, found = context.asking(ATTACK).schema, list[list[Changes]]()
    for key in map(schema.key, schema.settings if context.is_declared else ()):
        kind, is_own = key.field, key.setting.startswith("attacker.") and context.reads(key.setting, ATTACK)
        if is_own and type(kind) in (Boolean, OneOf) and key not in axis_of(context.plan.ways).keys:
            own = context.value_of(key, ATTACK)
            values = kind.options if isinstance(kind, OneOf) else [False, True]
            found.append([{key: value} for value in spread(values, _COVERS + 1) if value != own])
    searched = {axis.keys[0] for axis in context.plan.best_use}
    return [steps for steps in found if steps and searched.isdisjoint(steps[0])][:_MOST_CHOICES]


def _covers(context: Context) -> list[Changes]:
    """The levels other than the study's own, the last the highest."""
    key = context.role("cover")
    if not key or not context.reads(key.setting, ATTACK):
        return []
    own, kind = context.value_of(key, ATTACK), key.field
    levels: Sequence[Any] = []
    if isinstance(kind, Boolean | OneOf):
        levels = kind.options if isinstance(kind, OneOf) else [False, True]
    elif isinstance(kind, Whole) and own is not None and (context.is_declared or kind.high < Whole.high):
        low, high = (own if kind.low == Whole.low else kind.low), kind.high
        levels = range(low, (own + 2 if high == Whole.high else high) + 1)
    return [{key: level} for level in spread(levels, _COVERS + 1) if level != own]


def _situations(context: Context) -> tuple[Situation, ...]:
    """Each of some targets at each of some distances, and the study's own target in cover."""
    targets: dict[str, Changes] = {context.fighter("defender"): {}}
    for name in spread(context.profiles("defender"), _RANKED_TARGETS):
        targets.setdefault(name, {context.profile_key("defender"): name})
    for cover in _covers(context)[-1:]:
        ((key, level),) = cover.items()
        name = key.written.removeprefix("defender.").replace("_", " ")
        label = (
            {True: name, False: f"no {name}"}[level]
            if isinstance(level, bool)
            else f"{name} {cell_text(level)}"
        )
        targets[f"{context.fighter('defender')} with {label}"] = cover
    distances = distances_of(context)
    places: dict[str, Changes] = {"": {}}
    if distances.key and distances.key.setting not in context.spec.values and distances.typical:
        own = context.value_of(distances.key, ATTACK)
        others = [point for point in distances.typical if point != own]
        points = sorted([own, *spread(others[::-1], _RANKED_DISTANCES - 1)])
        places = {
            f" at {format_distance(point, context.ruleset.unit)}": distances.step(point) for point in points
        }
    if len(targets) == len(places) == 1:
        return (Situation(),)
    return tuple(
        Situation(target + place, 1, {**changes, **step})
        for place, step in places.items()
        for target, changes in targets.items()
    )
