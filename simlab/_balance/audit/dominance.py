"""Weapons that are outclassed: a rival that costs no more is never behind, and is ahead or cheaper."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from simlab._analysis.results import Floats, Marks
from simlab._balance.audit.context import Context, Unsupported, shared
from simlab._balance.audit.doubts import Claim, Doubt, doubts
from simlab._balance.audit.grids import ROUNDING, Quantity, is_time
from simlab._balance.audit.lethality import harmless
from simlab._balance.audit.rivalry import Standing, rivalry_of, standing
from simlab._balance.audit.scores import scores_of
from simlab._balance.audit.trials import Trials
from simlab._study.audit_plan import FIGHT, Changes

MOST_EXAMPLES = 6
"""For the weapons under one rival."""


@dataclass(frozen=True)
class Example:
    metric: str
    where: Changes
    own: Quantity
    rivals: Quantity


@dataclass(frozen=True)
class Outclassed:
    weapon: int
    rival: int
    """The most alike of those that outclass it."""
    is_twin: bool
    """Whether it is only dearer."""
    in_fights_only: bool
    example: Example | None = None
    doubts: Sequence[Doubt] = ()


@dataclass(frozen=True)
class Dominance:
    outclassed: list[Outclassed]
    trials: Trials
    spared: set[tuple[int, int]] = field(default_factory=set)
    """Each rival and weapon where the attack is never behind, but the weapon is no worse in the end."""


def counts_situations(context: Context) -> bool:
    """Whether a better score in one of the mix's situations keeps a weapon from being outclassed."""
    try:
        analysis, metric = context.measure
    except Unsupported:
        return False
    is_compared = metric in (context.plan.compare_by or [metric])
    # With no plan, whole fights are tried instead.
    return is_compared and analysis != FIGHT and (context.has_own_plan or not is_time(metric))


def _possible(
    context: Context, rivals: Sequence[int], weapons: Sequence[int], scores: Floats | None
) -> Marks:
    """[rival, weapon]: the pairs worth the full test. `scores` are the rivals', then the weapons'."""
    mine, theirs = np.array(rivals), np.array(weapons)
    possible: Marks = ~(context.costs[mine, None] > context.costs[theirs]) & (mine[:, None] != theirs)
    if scores is not None:
        possible &= standing(scores[:, : len(mine)], scores[:, len(mine) :], 1).never_behind
    if context.plan.best_use and possible.any():
        possible &= rivalry_of(context).reaches([*rivals, *weapons])[: len(mine), len(mine) :]
    return possible


def covering(
    context: Context, rivals: Sequence[int], weapons: Sequence[int], scores: Floats | None
) -> Standing:
    """[rival, weapon], where the rival costs no more."""
    return _tested(context, rivals, weapons, _possible(context, rivals, weapons, scores))


def _tested(context: Context, rivals: Sequence[int], weapons: Sequence[int], possible: Marks) -> Standing:
    rows, columns = np.flatnonzero(possible.any(axis=1)), np.flatnonzero(possible.any(axis=0))
    ahead = np.zeros_like(possible)
    if len(rows):
        found = rivalry_of(context).compare(
            np.take(rivals, rows).tolist(), np.take(weapons, columns).tolist()
        )
        possible[np.ix_(rows, columns)] &= found.never_behind
        ahead[np.ix_(rows, columns)] = found.ahead
    return Standing(possible, ahead & possible)


def differences(context: Context, rival: int, weapon: int) -> list[str]:
    """The columns in which two weapons differ, and whose worth the measures may miss."""
    price, unpriced = context.price_column, context.plan.unpriced
    columns = (
        [name for name in context.armoury.table.fields if name != price] if unpriced is None else unpriced
    )
    if price and np.isnan(context.costs[rival]) != np.isnan(context.costs[weapon]):
        columns = [*columns, price]
    own, other = context.weapons[weapon], context.weapons[rival]
    return [name for name in dict.fromkeys(columns) if own[name] != other[name] and name != "class"]


@shared
def outclassed_of(context: Context) -> Dominance:
    context.need_weapons()
    rivalry, unfit = rivalry_of(context), harmless(context)
    classes = [[weapon for weapon in own if weapon not in unfit] for own in context.by_class.values()]
    classes = [own for own in classes if len(own) > 1]
    ranked = scores_of(context) if classes and counts_situations(context) else None
    scores = np.array([ranked.value[0], ranked.margin[0]]) if ranked else None
    possible = [
        _possible(context, own, own, None if scores is None else scores[:, own + own]) for own in classes
    ]
    # Solved together, weapons of all classes share their cases.
    suspects = [np.array(own)[(it | it.T).any(axis=0)] for own, it in zip(classes, possible, strict=True)]
    rivalry.solve([weapon for own in suspects for weapon in own.tolist()])
    pairs: dict[tuple[int, int], bool] = {}
    for members, marks in zip(classes, possible, strict=True):
        found = _tested(context, members, members, marks)
        pairs |= {(members[a], members[b]): found.ahead[a, b] for a, b in np.argwhere(found.never_behind)}
    unsure = (pair for pair in pairs if not context.has_own_plan or differences(context, *pair))
    is_told_how = context.plan.compare_by and not context.has_own_plan
    trials = Trials(context, [] if is_told_how else list(unsure))

    beaten: dict[int, list[Outclassed]] = {}
    for (rival, weapon), is_ahead in pairs.items():
        in_fights = not is_ahead and trials.clear_lead(rival, weapon) is not None
        is_worse = is_ahead or in_fights or context.costs[rival] < context.costs[weapon]
        if is_worse and trials.is_never_behind(rival, weapon):
            fault = Outclassed(weapon, rival, not (is_ahead or in_fights), in_fights)
            beaten.setdefault(weapon, []).append(fault)
    faults = {(each.rival, each.weapon) for own in beaten.values() for each in own}
    # The most telling rival is the most alike; among those, the one that accounts for most weapons.
    victories = Counter(rival for rival, _ in faults)
    chosen = [
        min(own, key=lambda it: (len(differences(context, it.rival, it.weapon)), -victories[it.rival]))
        for weapon, own in sorted(beaten.items())
        if not context.is_intended("dominance", weapon)
    ]
    return Dominance(chosen, trials, pairs.keys() - faults)


def dominance(context: Context) -> Dominance:
    """With an example for the first weapons under each rival, and what might undo each."""
    found, counts = outclassed_of(context), Counter[int]()
    shown = []
    for each in found.outclassed:
        counts[each.rival] += 1
        if counts[each.rival] <= MOST_EXAMPLES:
            shown.append(each)
    examples = list(_examples(context, found.trials, shown))
    tested = iter(doubts(context, [claim for _, claims in examples for claim in claims]))
    told = {
        each.weapon: replace(each, example=example, doubts=[doubt for _ in claims for doubt in next(tested)])
        for each, (example, claims) in zip(shown, examples, strict=True)
    }
    return replace(found, outclassed=[told.get(each.weapon, each) for each in found.outclassed])


def _examples(
    context: Context, trials: Trials, faults: Sequence[Outclassed]
) -> Iterator[tuple[Example, list[Claim]]]:
    rivalry, states = rivalry_of(context), context.plan.states
    compared = rivalry.side_by_side([(each.rival, each.weapon) for each in faults])
    for fault, (measures, points, (theirs, own)) in zip(faults, compared, strict=False):
        if fault.in_fights_only:
            yield Example(*trials.example(context, fault.rival, fault.weapon)), []
            continue
        gaps = [best.value[theirs] - best.value[own] for best in measures]
        first = int(np.argmax([gap.max() > ROUNDING for gap in gaps]))
        best, gap = measures[first], gaps[first]
        # Where it trails: at a distance that it reaches if any, in the plainest state, by the widest gap.
        far, *levels = np.indices(gap.shape)
        keys = (-far, -gap.round(9), sum(levels, 0 * far), best.value[own] <= 0, gap <= ROUNDING)
        point, *state = map(int, np.unravel_index(np.lexsort([each.ravel() for each in keys])[0], gap.shape))
        where: dict[Any, Any] = dict(rivalry.distances.step(points[point]))
        for axis, at in zip(states, state, strict=True):
            where |= axis.steps[at] if at else {}
        example = Example(best.metric, where, best.at((own[point], *state)), best.at((theirs[point], *state)))
        # It is nearest to being overturned where the weapon scores and the gap is least.
        claims = [Claim(example.rivals - example.own, -ROUNDING)]
        for best, gap in zip(measures, gaps, strict=True):
            near = np.where((best.value[own] > 0) & (gap > ROUNDING), gap, np.inf)
            point, *state = map(int, np.unravel_index(near.argmin(), gap.shape))
            if np.isfinite(near.min()):
                closest = best.at((theirs[point], *state)) - best.at((own[point], *state))
                claims.append(Claim(closest, -ROUNDING))
        yield example, claims
