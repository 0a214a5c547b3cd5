"""Shots that cannot hit or cannot miss, and distances at which a weapon may be used to no purpose."""

from itertools import groupby, takewhile
from typing import Any, NamedTuple

import numpy as np

from simlab._analysis.results import Marks
from simlab._balance.audit.best_use import best_uses
from simlab._balance.audit.context import Context, Unsupported, shared
from simlab._balance.audit.distances import distances_of
from simlab._balance.audit.doubts import Claim, Doubt, doubts
from simlab._balance.audit.grids import Grid, Place, Quantity
from simlab._study.audit_plan import ATTACK, Changes
from simlab._study.axes import Axis
from simlab._study.rows import shown_value

_MOST_TESTED = 24


def _sign_of_effect(context: Context) -> str:
    return context.need(ATTACK, "hit_rate", "expected_wounds")


class _Shots:
    """Every weapon at each of its own distances and in every state, as [shot, *states]."""

    def __init__(self, context: Context) -> None:
        distances, everyone = distances_of(context), range(len(context.weapons))
        self.axis, self.parts = distances.one_by_one(everyone, distances.of(everyone))
        # No number of trials shows that something cannot happen.
        self.spec = context.asking(ATTACK).with_options(engine="auto")
        self.grid = context.grid(
            self.spec, [self.axis, *context.plan.states], wanted=[_sign_of_effect(context)]
        )


_shots_of = shared(_Shots)


class Certain(NamedTuple):
    """The plainest place where a weapon's shot is certain."""

    weapon: int
    points: range
    """Among the weapon's own."""
    state: Changes
    """Those keys that make a difference."""
    is_plain: bool
    rate: Quantity
    doubts: list[Doubt]


class Certainty(NamedTuple):
    hit_rate: int
    examples: list[Certain]
    total: int
    usable: int


def certainties(context: Context) -> list[Certainty]:
    context.need(ATTACK, "hit_rate")
    shots = _shots_of(context)
    grid, found = shots.grid, []
    is_known = grid.usable & (grid["trials"] == 0)
    if grid["trials"].any():
        context.omissions["large shots"] = True
    if not is_known.any():
        raise Unsupported("no attack that it tried was both allowed and small enough to solve exactly")
    for part in shots.parts:
        # A game may count no hits for a weapon that is not meant to hurt, such as a smoke grenade.
        if context.has_own_plan and not grid["hit_rate"][part].any():
            is_known[part] = False
    for rate in (0, 1):
        # The exact engine gives 0 or 1 only where nothing else can happen, however the rest rounds.
        certain = is_known & (grid["hit_rate"] == rate)
        marks = {
            weapon: certain[part]
            for weapon, part in enumerate(shots.parts)
            if certain[part].any() and not context.is_intended("certainties", weapon)
        }
        examples = [_plainest(context, grid, at, shots.parts[at].start, own) for at, own in marks.items()]
        examples.sort(key=lambda each: (not each.is_plain, len(each.state), -marks[each.weapon].mean()))
        tested = examples[:_MOST_TESTED]
        claims = [Claim(each.rate, 1 - 1e-9) if rate else Claim(each.rate * -1, -1e-9) for each in tested]
        for each, own in zip(tested, doubts(context, claims), strict=True):
            each.doubts.extend(own)
        if examples:
            found.append(Certainty(rate, examples, sum(map(np.sum, marks.values())), int(is_known.sum())))
    return found


def _along(marks: Marks, place: Place, axis: int) -> Marks:
    line: Any = (*place[:axis], slice(None), *place[axis + 1 :])
    return np.asarray(marks[line])


def _plainest(context: Context, grid: Grid, weapon: int, offset: int, marks: Marks) -> Certain:
    """The first marked point of the marked state that is nearest to each axis's first step."""
    place = tuple(min(np.argwhere(marks).tolist(), key=lambda own: (sum(own[1:]), own[1:], own[0])))
    first, state = place[0], dict[Any, Any]()
    for number, axis in enumerate(context.plan.states, 1):
        if not _along(marks, place, number).all():
            key = axis.keys[0]
            # A step that sets nothing is the study's own, which needs naming if the others differ.
            is_target = key == context.profile_key("defender")
            state |= axis.steps[place[number]] or {
                key: context.fighter("defender")
                if is_target
                else shown_value(key.field, context.value_of(key, ATTACK))
            }
    points = range(first, first + len(list(takewhile(bool, _along(marks, place, 0)[first:]))))
    rate = grid.at((offset + first, *place[1:]), "hit_rate")
    return Certain(weapon, points, state, not any(place[1:]), rate, [])


class Futile(NamedTuple):
    weapon: int
    runs: list[range]
    """Of its own points. There are none if it may attack nowhere."""
    figure: Quantity


class Ranges(NamedTuple):
    metric: str
    futile: list[Futile]


def ranges(context: Context) -> Ranges:
    metric, states = _sign_of_effect(context), context.plan.states
    if not distances_of(context).key:
        raise Unsupported(context.lacking_role("range"))
    shots = _shots_of(context)
    grid, count = shots.grid, len(shots.axis.steps)
    if "usable" not in grid:
        raise Unsupported(
            f"{context.ruleset.name} does not say which attacks are allowed; add a Flag, usable"
        )
    usable = np.asarray(grid.usable.reshape(count, -1).any(axis=1))
    works = ((grid[metric] != 0) | (grid["trials"] > 0)).reshape(count, -1).any(axis=1)
    if len(doubted := np.flatnonzero(usable & ~works)):
        again = Axis.linked([shots.axis.steps[at] for at in doubted])
        varied = {key for axis in states for key in axis.keys}
        if ways := [
            way for way in context.plan.ways if varied.isdisjoint(way.changes) and not way.turns_first
        ]:
            (best,) = best_uses(context, shots.spec, [metric], [again, *states], ways)
            works[doubted] = best.value.reshape(len(doubted), -1).any(axis=1)
    found = []
    for weapon, part in enumerate(shots.parts):
        # A net need never wound, and a game may count no hits for smoke.
        is_meant_to = works[part].any() or (metric == "hit_rate" and not context.has_own_plan)
        futile = (usable[part] & ~works[part] & is_meant_to).tolist()
        runs = [list(run) for is_futile, run in groupby(range(len(futile)), futile.__getitem__) if is_futile]
        if (runs or not usable[part].any()) and not context.is_intended("ranges", weapon):
            figure = grid.at([part.start + (runs[0][0] if runs else 0), *[0] * len(states)], metric)
            found.append(Futile(weapon, [range(run[0], run[-1] + 1) for run in runs], figure))
    return Ranges(metric, found)
