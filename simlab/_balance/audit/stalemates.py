"""Fights that drag on or never end, and targets that cannot be finished off."""

from itertools import product
from typing import NamedTuple

import numpy as np

from simlab._analysis.results import Marks
from simlab._balance.audit.best_use import BestUse, best_uses
from simlab._balance.audit.context import Context, Unsupported, axis_of, shared
from simlab._balance.audit.doubts import Claim, Doubt, doubts
from simlab._balance.audit.grids import ROUNDING, Grid, Quantity, widened
from simlab._balance.audit.lethality import harmless
from simlab._balance.audit.scores import scores_of
from simlab._study.audit_plan import FIGHT
from simlab._study.axes import Axis

_UNFINISHED = 0.01
"""A duel is a stalemate if this share is still going at max_turns."""
_TRIALS, _SEARCHED_TRIALS = 4000, 500
_SIGNS_OF_SPEED = ("kill_rate", "expected_wounds")
_TIME = "ttk_mean"
EXAMPLES = 4


class Standoffs(NamedTuple):
    """The marks are [die, standoff]."""

    grid: Grid
    endless: Marks
    stuck: Marks


class Slow(NamedTuple):
    weapon: int
    situation: int
    """Its worst."""
    places: int
    """The number of situations in which it is slow."""
    figure: Quantity
    """The mean time, or else the share of targets left alive."""
    doubts: list[Doubt]


class Stalemates(NamedTuple):
    standoffs: Standoffs | None
    slow: list[Slow] | None
    """None for what could not be tried."""


def stalemates(context: Context) -> Stalemates:
    plan, standoffs, slow = context.plan, None, None
    if plan.standoffs and {"unfinished", "turns_mean"} <= context.metrics(FIGHT).keys():
        standoffs = _standoffs(context)
    axes = [axis_of(plan.situations), axis_of(plan.ways), context.weapon_axis(), *plan.best_use]
    if _TIME in context.metrics("ttk") and context.fits("ttk", axes):
        slow = _slow_kills(context)
    if standoffs is None and slow is None:
        if FIGHT in context.ruleset.lacks:
            context.need(FIGHT, "unfinished")
        raise Unsupported("it needs a ttk analysis, or a duel analysis and standoffs under a study's [audit]")
    return Stalemates(standoffs, slow)


def _standoffs(context: Context) -> Standoffs:
    plan = context.plan
    grid = context.grid(context.quick(FIGHT, _TRIALS), [context.dice(FIGHT)[0], axis_of(plan.standoffs)])
    (cut_off, cut_margin), (turns, turns_margin) = grid.estimates("unfinished"), grid.estimates("turns_mean")
    luck = widened(2 * turns.size)
    endless = cut_off - luck * cut_margin > _UNFINISHED
    stuck = endless | (turns - luck * turns_margin > plan.long_fight + ROUNDING)
    for at in np.flatnonzero(stuck.any(axis=0)):
        stuck[:, at] &= not context.is_intended("stalemates", plan.standoffs[at].name)
    return Standoffs(grid, endless & stuck, stuck)


@shared
def _quick_at_once(context: Context) -> Marks:
    """[weapon, situation]. Where uses are costly to search, one attack shows most weapons to be quick."""
    if context.plan.best_use and context.measure[1] == "kill_rate":
        return np.asarray(scores_of(context).value[0] * context.plan.long_fight > 2)
    return np.zeros((len(context.weapons), len(context.plan.situations)), bool)


def _paces(context: Context) -> tuple[list[tuple[int, int]], BestUse] | None:
    """The weapons and situations that may be slow, and the kills per turn of each."""
    plan, spec, mix = context.plan, context.quick("ttk"), context.plan.situations
    lethal = [weapon for weapon in range(len(context.weapons)) if weapon not in harmless(context)]
    places = list(product(lethal, range(len(mix))))
    if plan.best_use:
        usable = scores_of(context).best.usable[0] & ~_quick_at_once(context)
        places = [place for place in places if usable[place]]
        spec = spec.with_options(trials=spec.method.trials or _SEARCHED_TRIALS)
    cells = Axis.linked([{**context.holding(weapon), **mix[at].changes} for weapon, at in places])
    return (
        (places, best_uses(context, spec, [_TIME], [cells], scouted_by=_SIGNS_OF_SPEED)[0])
        if places
        else None
    )


def _slow_kills(context: Context) -> list[Slow]:
    plan, found = context.plan, _paces(context)
    if not found:
        return []
    places, best = found
    grid = best.grid
    slow = best.usable & (best.value + best.margin * widened(len(places)) < 1 / plan.long_fight - ROUNDING)
    if not context.has_own_plan and "ttk_median" in grid:
        # An attacker who may go out first, or run dry, has no mean, and yet may kill quickly.
        slow &= (best.value > 0) | ~(grid["ttk_median"] <= plan.long_fight).any(axis=-1)
    if context.has_own_plan:  # any weapon is slow at the edge of its reach
        key = context.role("range")
        given = (part.changes.get(key) if key else None for part in plan.situations)
        far = np.array([own if isinstance(own, int | float) else np.nan for own in given])
        weapon_of, at = np.transpose(places)
        for weapon in set(weapon_of.tolist()):
            own = weapon_of == weapon
            is_quick = _quick_at_once(context)[weapon].copy()
            is_quick[at[own & best.usable & ~slow]] = True
            slow &= ~(own & (far[at] > np.nanmax(far[is_quick], initial=-1)) & is_quick.any())
    rows_of: dict[int, list[int]] = {}
    for row in np.flatnonzero(slow).tolist():
        rows_of.setdefault(places[row][0], []).append(row)
    faults, claims = [], []
    for weapon, rows in sorted(rows_of.items(), key=lambda own: -len(own[1])):
        if context.is_intended("stalemates", weapon):
            continue
        worst = min(rows, key=lambda row: best.value[row])
        place = (worst, best.use[worst])
        figure = grid.at(place, _TIME)
        if not np.isfinite(figure.value):
            figure = grid.at(place, "never_killed" if np.isinf(figure.value) else "unfinished")
        faults.append(Slow(weapon, places[worst][1], len(rows), figure, []))
        claims.append(Claim(best.at((worst,)) * -1, -1 / plan.long_fight))
    exact = [at for at, claim in enumerate(claims[:EXAMPLES]) if not claim.quantity.margin]
    for at, own in zip(exact, doubts(context, [claims[at] for at in exact]), strict=True):
        faults[at].doubts.extend(own)
    return faults
