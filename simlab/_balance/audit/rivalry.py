"""Weapons side by side at their best use: in every situation, at every distance and in every state."""

from collections.abc import Iterator, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simlab._analysis.results import Floats, Marks
from simlab._balance.audit.best_use import BestUse, best_uses
from simlab._balance.audit.context import Context, axis_of, shared
from simlab._balance.audit.distances import Stretches, distances_of
from simlab._balance.audit.grids import ROUNDING, is_time, widened
from simlab._errors import located, unknown
from simlab._study.audit_plan import ATTACK, Situation
from simlab._study.axes import Axis

_MEASURES = ("expected_wounds", "kill_rate", "hit_rate", "ttk_mean")
_ROWS_AT_ONCE = 60_000
_NUMBERS_AT_ONCE = 4_000_000


class Standing(NamedTuple):
    """Each is [weapon, other]."""

    never_behind: Marks
    ahead: Marks
    """Clearly, somewhere."""


def standing(mine: Floats, theirs: Floats, comparisons: int) -> Standing:
    """From two arrays of [value or margin, weapon, figure]."""
    never_behind, ahead = np.empty((2, mine.shape[1], theirs.shape[1]), bool)
    luck = widened(comparisons * mine.shape[2])
    most, together = theirs[0] + luck * theirs[1] + ROUNDING, _NUMBERS_AT_ONCE // max(theirs[0].size, 1) + 1
    for begin in range(0, mine.shape[1], together):
        value, margin = mine[:, begin : begin + together, None]
        never_behind[begin : begin + together] = (value + ROUNDING >= theirs[0]).all(axis=-1)
        ahead[begin : begin + together] = (value - luck * margin > most).any(axis=-1)
    return Standing(never_behind, ahead)


class Rivalry:
    """Weapons are solved when first compared. Most points repeat another's figures, which are kept once."""

    def __init__(self, context: Context) -> None:
        self.context, self.distances, plan = context, distances_of(context), context.plan
        varied = {key for axis in plan.states for key in axis.keys}
        # The states try both sides of a way that sets one of their keys.
        self._ways = [way for way in plan.ways if varied.isdisjoint(way.changes)] or [Situation()]
        self._ways = [way for way in self._ways if not way.turns_first] or [Situation()]
        axes = [Axis.linked([{**context.holding(0), **self.distances.step(0)}]), *plan.states]
        self.measures: dict[str, list[str]] = {}
        """The metrics, by analysis."""
        is_searched = self.distances.source == "search"
        for metric in plan.compare_by or (_MEASURES[:-1] if is_searched else _MEASURES):
            if analysis := context.analysis_with(metric, (ATTACK, "ttk"), [*axes, axis_of(self._ways)]):
                self.measures.setdefault(analysis, []).append(metric)
            elif plan.compare_by:
                with located("audit.compare_by"):
                    raise unknown("metric", metric, [*context.metrics(ATTACK), *context.metrics("ttk")])
        if not self.measures:
            context.need(ATTACK, *_MEASURES)
        # A search finds where one attack changes, but in a fight each step nearer may take time.
        everyone = range(len(context.weapons))
        is_timed = is_searched and any(map(is_time, plan.compare_by))
        self._common = self.distances.together(everyone) if is_timed else None
        self._figures: dict[bytes, int] = {}
        self._solved: dict[int, tuple[Stretches, NDArray[np.intp]]] = {}
        self._whole: tuple[Sequence[int], list[slice], list[BestUse]] = [], [], []
        self.is_sampled = False

    def at_best(self, shots: Axis) -> list[BestUse]:
        """Each measure as [shot, *states]."""
        context = self.context
        return [
            best
            for analysis, metrics in self.measures.items()
            for best in best_uses(
                context, context.quick(analysis), metrics, [shots, *context.plan.states], self._ways
            )
        ]

    def reaches(self, weapons: Sequence[int]) -> Marks:
        """[weapon, other]: whether it can be used wherever the other can. This solves next to nothing."""
        own = self.distances.of(weapons)
        shots, parts = self.distances.one_by_one(weapons, own)
        grid = self.context.grid(self.context.sampling(ATTACK, 1), [shots, axis_of(self._ways)])
        starts, usable = self.distances.together(weapons).starts, np.asarray(grid.usable.any(axis=1))
        can = np.array([usable[part][each.places(starts)] for each, part in zip(own, parts, strict=True)])
        return np.asarray((can[:, None] >= can).all(axis=-1))

    def _batches(self, weapons: Sequence[int]) -> Iterator[tuple[list[int], list[Stretches]]]:
        new = [weapon for weapon in dict.fromkeys(weapons) if weapon not in self._solved]
        own = [self._common or each for each in self.distances.of(new)]
        rows = prod(len(axis.steps) for axis in self.context.plan.states) * len(self._ways)
        together = _ROWS_AT_ONCE // (rows * max((len(each.points) for each in own), default=1)) + 1
        for begin in range(0, len(new), together):
            yield new[begin : begin + together], own[begin : begin + together]

    def solve(self, weapons: Sequence[int]) -> None:
        for batch, own in self._batches(weapons):
            shots, parts = self.distances.one_by_one(batch, own)
            found = self.at_best(shots)
            self._whole = batch, parts, found
            self.is_sampled |= any(best.grid["trials"].any() for best in found)
            halves = [[best.value for best in found], [best.margin for best in found]]
            figures = np.moveaxis(np.array(halves), 2, 0).round(12).reshape(len(shots.steps), -1)
            kinds = np.array([self._figures.setdefault(row.tobytes(), len(self._figures)) for row in figures])
            for weapon, stretches, part in zip(batch, own, parts, strict=True):
                self._solved[weapon] = stretches, kinds[part]

    def compare(self, weapons: Sequence[int], others: Sequence[int]) -> Standing:
        self.solve([*weapons, *others])
        starts = sorted({start for at in (*weapons, *others) for start in self._solved[at][0].starts})
        table = list(self._figures)

        def laid_out(group: Sequence[int]) -> tuple[Floats, NDArray[np.intp]]:
            """The different figures, and which of them each weapon has as [distance, weapon]."""
            kinds = np.array([kind[own.places(starts)] for own, kind in map(self._solved.__getitem__, group)])
            used, place = np.unique(kinds, return_inverse=True)
            figures = np.array([np.frombuffer(table[kind]).reshape(2, -1) for kind in used])
            return figures.swapaxes(0, 1), place.reshape(kinds.shape).T

        (mine, my_kinds), (theirs, their_kinds) = laid_out(weapons), laid_out(others)
        each = standing(mine, theirs, len(starts) * len(weapons) * len(others))
        never_behind = np.ones((len(weapons), len(others)), bool)
        ahead = ~never_behind
        for own, other in zip(my_kinds, their_kinds, strict=True):
            never_behind &= each.never_behind[own][:, other]
            ahead |= each.ahead[own][:, other]
        return Standing(never_behind, ahead)

    def side_by_side(
        self, pairs: Sequence[tuple[int, int]]
    ) -> Iterator[tuple[list[BestUse], list[Any], Any]]:
        """For each pair: the measures, the pair's points, and the places of each one's shots at them."""
        weapons = list(dict.fromkeys(weapon for pair in pairs for weapon in pair))
        batch, parts, found = self._whole
        if not set(weapons) <= set(batch):
            shots, parts = self.distances.one_by_one(weapons, [self._solved[at][0] for at in weapons])
            batch, found = weapons, self.at_best(shots)
        for pair in pairs:
            both = self._common or self.distances.together(pair)
            shots_of = [parts[batch.index(at)].start + self._solved[at][0].places(both.starts) for at in pair]
            yield found, list(both.points), shots_of


rivalry_of = shared(Rivalry)
