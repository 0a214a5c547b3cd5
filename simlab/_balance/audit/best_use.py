"""A weapon at its best use: the best of the plan's ways, and of the values of its `best_use` keys."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simlab._analysis.results import Floats, Marks
from simlab._analysis.sweeps import crossed
from simlab._balance.audit.context import Context, axis_of, shared
from simlab._balance.audit.grids import ROUNDING, Grid, Place, Quantity, is_time
from simlab._protocol.fields import Whole
from simlab._study.audit_plan import ATTACK, Changes, Situation
from simlab._study.axes import Axis
from simlab._study.spec import Spec

_SCOUTING_TRIALS = 1000
_FIRST_COUNTS = 3


def _delay(way: Situation, metric: str) -> int:
    """Turns added to a time to kill, which counts by itself those that each attack takes."""
    return way.turns_first if is_time(metric) else 0


def _share(way: Situation, metric: str) -> float:
    """The share of turns in which an attack is made, for a metric of one attack."""
    return 1 if is_time(metric) else 1 / (1 + way.turns_each)


@dataclass(frozen=True)
class BestUse:
    """One metric for each cell of a sweep. The grid has one more dimension, for the uses."""

    grid: Grid
    metric: str
    ways: Sequence[Situation]
    way_of_use: NDArray[np.intp]
    value: Floats
    margin: Floats
    use: NDArray[np.intp]

    @classmethod
    def of(
        cls, grid: Grid, metric: str, ways: Sequence[Situation], way_of_use: NDArray[np.intp]
    ) -> "BestUse":
        delay, share = (
            np.array([cost(way, metric) for way in ways])[way_of_use] for cost in (_delay, _share)
        )
        value, margin = (each * share for each in grid.scores(metric, delay))
        best = value.max(axis=-1)
        use = (value >= best[..., None] - ROUNDING).argmax(axis=-1)
        return cls(
            grid, metric, ways, np.broadcast_to(way_of_use, grid.shape), best, margin.max(axis=-1), use
        )

    @property
    def usable(self) -> Marks:
        return np.asarray(self.grid.usable.any(axis=-1))

    def way(self, place: Place) -> Situation:
        return self.ways[int(self.way_of_use[*place, self.use[place]])]

    def at(self, place: Place) -> Quantity:
        way, metric = self.way(place), self.metric
        return self.grid.score_at((*place, self.use[place]), metric, _delay(way, metric)) * _share(
            way, metric
        )


def best_uses(
    context: Context,
    spec: Spec,
    metrics: Sequence[str],
    axes: Sequence[Axis],
    ways: Sequence[Situation] | None = None,
    scouted_by: Sequence[str] = (),
) -> list[BestUse]:
    """Ways may override keys of the last axis. Only a time to kill can count the turns spent first.

    Uses are picked by the `metrics`, or by those of one attack that they are `scouted_by`.
    """
    ways = [way for way in ways or context.plan.ways if all(map(is_time, metrics)) or not way.turns_first]
    shape, way_of_use = [len(axis.steps) for axis in axes], np.arange(len(ways))
    if context.plan.best_use:
        cells = crossed(axes)
        signs = [metric for metric in scouted_by if metric in context.metrics(ATTACK)]
        uses = _scout_of(context).uses(
            ATTACK if signs else spec.schema.analysis, signs or metrics, cells, ways
        )
        found = [use for own in uses for use in own]
        rows, wanted = Axis.linked([row for row, _ in found]), () if any(map(is_time, metrics)) else metrics
        grid = context.grid(spec, [rows], [*shape, len(found) // len(cells)], wanted)
        way_of_use = np.reshape([way for _, way in found], grid.shape)
    elif set(axes[-1].keys).isdisjoint(axis_of(ways).keys):
        grid = context.grid(spec, [*axes, axis_of(ways)])
    else:
        last = Axis.linked([{**step, **way.changes} for step in axes[-1].steps for way in ways])
        grid = context.grid(spec, [*axes[:-1], last], [*shape, len(ways)])
    return [BestUse.of(grid, metric, ways, way_of_use) for metric in metrics]


class _Scout:
    """There are too many uses to solve, so a few sampled trials of each pick those that are worth it.

    From each way in which a weapon can be used, one key after another takes its best value.
    """

    def __init__(self, context: Context) -> None:
        self._context = context
        self._keys = [axis.keys[0] for axis in context.plan.best_use]
        self._seen: dict[Any, dict[str, tuple[float, float]]] = {}
        self._legal: dict[Any, bool] = {}

    def uses(
        self, analysis: str, metrics: Sequence[str], cells: Sequence[Changes], ways: Sequence[Situation]
    ) -> list[list[tuple[Changes, int]]]:
        """For each cell, rows and the places of their ways. One that clearly loses gives way to the best."""
        climbs = list(product(range(len(cells)), metrics, range(len(ways))))
        question = analysis, tuple(metrics)
        best = {climb: ways[climb[2]].changes for climb in climbs}

        def figures(climb: tuple[int, str, int], use: Changes) -> dict[str, tuple[float, float]]:
            return self._seen[question, frozenset({**cells[climb[0]], **use}.items())]

        self._solve(question, ({**cells[climb[0]], **use} for climb, use in best.items()))
        for axis in self._context.plan.best_use:
            starts = {climb: use for climb, use in best.items() if figures(climb, use)["usable"][0]}
            changed = self._changed(starts.values(), axis)
            # A weapon that cannot fire three shots cannot fire four.
            counts_up = isinstance(axis.keys[0].field, Whole)
            for steps in (slice(_FIRST_COUNTS), slice(_FIRST_COUNTS, None)) if counts_up else [slice(None)]:
                tried = [
                    (climb, use)
                    for climb, start in starts.items()
                    for use in filter(None, changed[tuple(start.items())][steps])
                ]
                self._solve(question, ({**cells[climb[0]], **use} for climb, use in tried))
                for climb, use in tried:
                    if figures(climb, use)[climb[1]][0] > figures(climb, best[climb])[climb[1]][0] + ROUNDING:
                        best[climb] = use
                starts = {c: starts[c] for c, last in dict(tried).items() if figures(c, last)["usable"][0]}

        chosen: list[list[tuple[Changes, int]]] = [[] for _ in cells]
        for cell, metric in product(range(len(cells)), metrics):
            own = [(cell, metric, way) for way in range(len(ways))]
            value, margin = np.array(
                [np.multiply(figures(c, best[c])[metric], _share(ways[c[2]], metric)) for c in own]
            ).T
            top = int(value.argmax())
            for way in range(len(ways)):
                kept = way if value[way] + margin[way] >= value[top] or ways[top].turns_first else top
                chosen[cell].append(({**cells[cell], **best[own[kept]]}, kept))
        return chosen

    def _changed(self, uses: Iterable[Changes], axis: Axis) -> dict[Any, list[Changes | None]]:
        """Each use with each step.

        A game may refuse two choices together, such as shots and bursts. Then the earlier gives way.
        """
        ways = {
            use: [
                [
                    tuple({**{k: v for k, v in use if k != dropped}, **step}.items())
                    for dropped in (None, *self._keys)
                ]
                for step in axis.steps
            ]
            for use in dict.fromkeys(tuple(use.items()) for use in uses)
        }
        every = dict.fromkeys(way for steps in ways.values() for own in steps for way in own)
        if new := [way for way in every if way not in self._legal]:
            self._legal |= zip(new, self._context.accepts(ATTACK, list(map(dict, new))), strict=True)
        return {
            use: [next(map(dict, filter(self._legal.get, own)), None) for own in steps]
            for use, steps in ways.items()
        }

    def _solve(self, question: tuple[str, Sequence[str]], rows: Iterable[Changes]) -> None:
        known = {(question, frozenset(row.items())): row for row in rows}
        new = {key: row for key, row in known.items() if key not in self._seen}
        if new:
            analysis, metrics = question
            spec = self._context.sampling(analysis, _SCOUTING_TRIALS)
            grid = self._context.grid(spec, [Axis.linked(list(new.values()))], wanted=metrics)
            scores: dict[str, Any] = {name: grid.scores(name) for name in metrics}
            scores["usable"] = grid.usable, grid.usable
            for at, key in enumerate(new):
                self._seen[key] = {name: (value[at], margin[at]) for name, (value, margin) in scores.items()}


_scout_of = shared(_Scout)
