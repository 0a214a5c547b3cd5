"""One-shot kill rates outside the band that the designer wants, as things stand and at best use."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from simlab._analysis.results import Marks
from simlab._analysis.sweeps import merged
from simlab._balance.audit.best_use import best_uses
from simlab._balance.audit.context import Context, Unsupported, shared
from simlab._balance.audit.distances import distances_of
from simlab._balance.audit.doubts import Claim, Doubt, doubts
from simlab._balance.audit.grids import ROUNDING, Grid, Quantity, widened
from simlab._study.audit_plan import ATTACK, Changes, Situation
from simlab._study.axes import Axis

KILLS, _WOUNDS = "kill_rate", "expected_wounds"
MOST_TOLD = 10


@shared
def _plain_attacks(context: Context) -> Grid:
    return context.grid(ATTACK, [context.weapon_axis()], wanted=[KILLS, _WOUNDS])


class KillRates:
    """In the study's scenario."""

    def __init__(self, context: Context) -> None:
        context.need(ATTACK, KILLS)
        self.grid = grid = _plain_attacks(context)
        self.value, margin = grid.estimates(KILLS)
        slack = margin * widened(len(margin)) + ROUNDING
        # A weapon that never wounds is not meant to kill.
        self.judged: Marks = grid.usable & (grid[_WOUNDS] > 0 if _WOUNDS in grid else True)
        low, high = np.transpose([context.band(weapon) for weapon in range(len(margin))])
        self.under: Marks = self.judged & (self.value < low - slack)
        self.over: Marks = self.judged & (self.value > high + slack)


kill_rates_of = shared(KillRates)


@shared
def harmless(context: Context) -> set[int]:
    """The weapons that wound at no distance, and so are not meant to kill; unless that is true of all."""
    if _WOUNDS not in context.metrics(ATTACK):
        return set()
    idle = np.flatnonzero(_plain_attacks(context)[_WOUNDS] == 0).tolist()
    if not idle:
        return set()
    distances = distances_of(context)
    shots, parts = distances.one_by_one(idle, distances.of(idle))
    wounds = context.grid(ATTACK, [shots, *context.plan.states], wanted=[_WOUNDS])[_WOUNDS]
    found = {weapon for weapon, part in zip(idle, parts, strict=True) if not wounds[part].any()}
    return found if len(found) < len(context.weapons) else set()


class OutOfBand(NamedTuple):
    weapon: int
    rate: Quantity
    doubts: Sequence[Doubt]


class Loophole(NamedTuple):
    """A use that takes a weapon from within its band to over it, even in the last of the states."""

    weapon: int
    way: Situation
    use: Changes
    rate: Quantity
    plain_rate: Quantity
    doubts: Sequence[Doubt]


class Lethality(NamedTuple):
    judged: int
    over: list[OutOfBand]
    under: list[OutOfBand]
    """Each with the worst first."""
    loopholes: list[Loophole]
    """First comes the weapon that kills least often without it."""
    hardest_state: Changes


def lethality(context: Context) -> Lethality:
    rates = kill_rates_of(context)
    if not rates.judged.any():
        raise Unsupported(
            "no weapon can wound in the study's scenario; set a range or a target at which one can"
        )

    def outside(marks: Marks, sign: int) -> list[OutOfBand]:
        weapons = [at for at in np.flatnonzero(marks).tolist() if not context.is_intended("lethality", at)]
        weapons.sort(key=lambda at: -sign * rates.value[at])
        figures = [rates.grid.at([at], KILLS) for at in weapons]
        pairs = zip(weapons[:MOST_TOLD], figures, strict=False)
        found = doubts(context, [Claim(rate * sign, sign * context.band(at)[sign > 0]) for at, rate in pairs])
        return list(map(OutOfBand, weapons, figures, [*found, *[[]] * len(weapons)]))

    hardest = merged(axis.steps[-1] for axis in context.plan.states)
    within = np.flatnonzero(rates.judged & ~rates.over).tolist()
    loopholes = _loopholes(context, within, hardest) if context.plan.best_use and within else []
    return Lethality(
        int(rates.judged.sum()), outside(rates.over, 1), outside(rates.under, -1), loopholes, hardest
    )


def _loopholes(context: Context, weapons: Sequence[int], state: Changes) -> list[Loophole]:
    axes = [Axis.linked([{**state, **context.holding(weapon)} for weapon in weapons])]
    # What counts here is one attack, however long it takes to make ready.
    ways = [replace(way, turns_first=0, turns_each=0) for way in context.plan.ways]
    (best,), plain = (
        best_uses(context, context.asking(ATTACK), [KILLS], axes, ways),
        context.grid(ATTACK, axes, wanted=[KILLS]),
    )
    chosen, found = [axis.keys[0] for axis in context.plan.best_use], []
    for at, weapon in enumerate(weapons):
        rate, way = best.at((at,)), best.way((at,))
        is_over = rate.value - rate.margin * widened(len(weapons)) > context.band(weapon)[1] + ROUNDING
        if is_over and not context.is_intended("lethality", weapon):
            use = {key: value for key, value in rate.cells[0].row.items() if key in chosen}
            found.append(Loophole(weapon, way, use, rate, plain.at([at], KILLS), ()))
    found.sort(key=lambda each: round(each.plain_rate.value, 9))  # equals stay as listed
    if found:
        found[0] = _simplest(context, found[0])
    return found


def _simplest(context: Context, hole: Loophole) -> Loophole:
    """With one choice alone, if that is enough; and with what it rests on."""
    ceiling, row = context.band(hole.weapon)[1], hole.rate.cells[0].row
    bare = {key: value for key, value in row.items() if key not in hole.use}
    uses: list[Changes] = [{}, *({key: value} for key, value in hole.use.items())]
    grid = context.grid(ATTACK, [Axis.linked([{**bare, **use} for use in uses])], wanted=[KILLS])
    for at in np.flatnonzero(grid[KILLS] > ceiling)[:1]:
        hole = hole._replace(use=uses[at], rate=grid.at([at], KILLS))
    return hole._replace(doubts=doubts(context, [Claim(hole.rate, ceiling)])[0])
