"""The weapons' order over the mix of situations: within each class, against cost, and from die to die."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from simlab._analysis.results import Marks
from simlab._balance.audit.context import Context, Unsupported
from simlab._balance.audit.doubts import Claim, Doubt, doubts
from simlab._balance.audit.grids import ROUNDING, Quantity
from simlab._balance.audit.scores import Scores, scores_of
from simlab._balance.audit.trials import FIGHTS, Trials

_MUCH_DEARER, _NEARLY_AS_GOOD = 3, 0.95
"""A weapon is overpriced at this many times the cost of one that scores this share of it everywhere."""
MOST_TOLD, TURNABOUTS_TOLD = 6, 2


@dataclass(frozen=True)
class Lead:
    """The overall scores of two weapons of a class."""

    better: int
    worse: int
    share: float
    doubts: tuple[Doubt, ...] = ()


class Leader(NamedTuple):
    level: list[int]
    """Those of a class that its best is not clearly ahead of, the best first."""
    over_next: Lead


class Ranking(NamedTuple):
    scores: Scores
    leaders: list[Leader]
    overpriced: list[Lead]
    """Each with the rival that is the better buy, the worst first. `share` is 0 if it is only far dearer."""
    were_fought: bool


def _rivals(context: Context) -> Marks:
    classes = np.array(context.classes)
    return np.asarray((classes[:, None] == classes) & ~np.eye(len(classes), dtype=bool))


def _tested(context: Context, scores: Scores, leads: list[Lead]) -> list[Lead]:
    told = [each for each in leads if each.share][: 2 * MOST_TOLD]
    claims = [Claim(scores.of(each.better) - scores.of(each.worse)) for each in told]
    found = dict(zip(told, doubts(context, claims), strict=True))
    return [replace(each, doubts=tuple(found.get(each, ()))) for each in leads]


def ranking(context: Context) -> Ranking:
    context.need_weapons()
    scores = scores_of(context)
    value, ahead = scores.overall[0][0], scores.leads()[0]
    levels, leads = [], []
    for members in context.by_class.values():
        top, *rest = sorted(members, key=lambda at: -value[at])
        if behind := [at for at in rest if ahead[top, at] and value[at]]:
            levels.append([top, *(at for at in rest if not ahead[top, at])])
            leads.append(Lead(top, behind[0], ahead[top, behind[0]]))
    overpriced, were_fought = _overpriced(context, scores)
    tested = _tested(context, scores, [*overpriced[:MOST_TOLD], *leads])
    count = len(tested) - len(leads)
    leaders = []
    for level, over in zip(levels, tested[count:], strict=True):
        rest = [at for at in context.by_class[context.classes[over.better]] if at not in (*level, over.worse)]
        rest = sorted(rest, key=lambda at: -value[at])[:MOST_TOLD]
        claims = [Claim(scores.of(over.better) - scores.of(at), weights_only=True) for at in rest]
        more = (doubt for own in doubts(context, claims) for doubt in own)
        leaders.append(Leader(level, replace(over, doubts=(*over.doubts, *more))))
    return Ranking(scores, leaders, [*tested[:count], *overpriced[count:]], were_fought)


def _overpriced(context: Context, scores: Scores) -> tuple[list[Lead], bool]:
    costs, value, ahead = context.costs, scores.overall[0][0], scores.leads()[0]
    each, margin = scores.value[0], scores.margin[0]
    outscores = (costs[:, None] <= costs) & (ahead > 0)
    is_close = (each[:, None] + ROUNDING >= _NEARLY_AS_GOOD * (each + margin)).all(axis=-1)
    undercuts = is_close & (_MUCH_DEARER * costs[:, None] <= costs) & (costs[:, None] > 0)
    pairs = [
        (a, b) for a, b in np.argwhere((outscores | undercuts) & _rivals(context) & (value > 0)).tolist()
    ]
    trials = Trials(context, [] if context.has_own_plan else pairs, FIGHTS)
    found: dict[int, Lead] = {}
    for rival, weapon in sorted(pairs, key=lambda pair: (value[pair[0]], -costs[pair[0]])):
        is_spared = outscores[rival, weapon] and trials.is_behind_in_fights(rival, weapon)
        if not is_spared and not context.is_intended("ranking", weapon):
            found[weapon] = Lead(rival, weapon, ahead[rival, weapon])
    were_fought = bool(pairs and trials.analyses(*pairs[0]))
    return sorted(found.values(), key=lambda it: -it.share), were_fought


def price_ceiling(context: Context, weapon: int) -> float:
    """The lowest cost among the rivals that outscore it."""
    better = _rivals(context)[weapon] & (scores_of(context).leads()[0, :, weapon] > 0)
    return float(np.nanmin(context.costs[better]))


class Turnabout(NamedTuple):
    """`first` is ahead of `second` on the `small` die, and behind on the `large`."""

    size: float
    first: int
    second: int
    small: int
    large: int
    doubts: Sequence[Doubt] = ()


class ByDie(NamedTuple):
    dice: list[str]
    scores: Scores
    turnabouts: list[Turnabout]

    def pair(self, turn: Turnabout, die: int) -> list[Quantity]:
        return [self.scores.of(weapon, die) for weapon in (turn.first, turn.second)]


def by_die(context: Context) -> ByDie:
    context.need_weapons()
    axis, dice, _ = context.dice()
    if not dice[0]:
        raise Unsupported(context.lacking_role("die"))
    if len(dice) < 2:
        raise Unsupported(
            """no other dice are listed; add some under a study's [audit], as in dice = ["d8", "d12"]"""
        )
    scores = Scores(context, dice=axis)
    leads = scores.leads() * _rivals(context)
    most, where = leads.max(axis=0), leads.argmax(axis=0)
    size = np.minimum(most, most.T) * (where < where.T)
    found = [Turnabout(size[a, b], a, b, where[a, b], where[b, a]) for a, b in np.argwhere(size).tolist()]
    found.sort(key=lambda turn: -turn.size)
    told = found[:TURNABOUTS_TOLD]
    gaps = [
        (scores.of(t.first, die) - scores.of(t.second, die)) * sign
        for t in told
        for die, sign in ((t.small, 1), (t.large, -1))
    ]
    tested = doubts(context, list(map(Claim, gaps)))
    found[: len(told)] = [
        turn._replace(doubts=tested[2 * at] + tested[2 * at + 1]) for at, turn in enumerate(told)
    ]
    return ByDie(dice, scores, found)
