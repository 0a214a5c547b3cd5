"""The search: in order of size while the budget allows, and by optimisers beyond that."""

import math
from collections.abc import Callable, Sequence
from itertools import islice

from simlab._analysis.cases import prepare
from simlab._balance.tuning.candidates import Candidates, Standing
from simlab._balance.tuning.optimisers import evolved, polished
from simlab._balance.tuning.space import Point
from simlab._engine.evaluation import DEFAULT_TRIALS
from simlab._output.progress import progress
from simlab._protocol.model import Clock
from simlab._study.spec import Spec

RUNNERS_UP = 5
# Budgets are counts, never times, so that every machine gives the same answer.
_MOST_CANDIDATES, _FEWEST_CANDIDATES = 30_000, 100
_QUICK_ROWS, _CHAIN_ROWS, _SLOW_ROWS = 5_000_000, 30_000, 1000
_BATCHES = 300


def default_budget(spec: Spec, sampled: bool) -> int:
    """How many candidates to try, by what a row costs to answer."""
    models = [group.model for group in prepare(spec).groups]
    if sampled:
        rows = _SLOW_ROWS * DEFAULT_TRIALS // max(spec.method.most_trials, DEFAULT_TRIALS // 10)
    elif any(model.until and model.clock is not Clock.TIME_TO_KILL for model in models):
        rows = _SLOW_ROWS
    else:
        one_by_one = any(goal.event for goal in spec.goals) or any(model.until for model in models)
        rows = _CHAIN_ROWS if one_by_one else _QUICK_ROWS
    return max(_FEWEST_CANDIDATES, min(_MOST_CANDIDATES, rows // spec.row_count))


def search(tried: Candidates, budget: int) -> bool:
    """Try up to `budget` candidates. Returns whether the best of them is proven the best of all."""
    space = tried.space
    with progress("Tuning", min(budget, space.count)) as advance:
        sweep = _Sweep(tried, max(budget // _BATCHES, 1), advance)
        sweep.until_proven(budget if space.count <= budget else budget // 5)
        if not sweep.proven:
            _optimise(tried, budget, advance)
            reach = sweep.done + budget - len(tried)
            if sweep.best_size < math.inf and space.count_up_to(sweep.best_size, reach) <= reach:
                sweep.until_proven(reach)
        if sweep.proven:
            sweep.for_runners_up(min(3 * sweep.done + 2, sweep.done + budget - len(tried)))
        return sweep.proven


def runners_up(tried: Candidates) -> list[Standing]:
    """The next best answers, without those that only add other changes to a better one."""
    kept: list[tuple[Standing, set[object]]] = []
    for standing in tried.ranked():
        if standing.miss or len(kept) > RUNNERS_UP:
            break
        changes: set[object] = set(tried.space.changes(standing.point).items())
        if not any(better <= changes for _, better in kept):
            kept.append((standing, changes))
    return [standing for standing, _ in kept[1:]]


class _Sweep:
    """Goes through the candidates in order of size, in growing batches."""

    def __init__(self, tried: Candidates, least_batch: int, advance: Callable[[float], None]) -> None:
        self._tried, self._least_batch, self._advance = tried, least_batch, advance
        self._points = tried.space.smallest_first()
        self._next = next(self._points, None)
        self.done = 0

    @property
    def best_size(self) -> float:
        return min((each.size for each in self._tried.standings.values() if not each.miss), default=math.inf)

    @property
    def proven(self) -> bool:
        return self._next is None or self._tried.space.size(self._next) > self.best_size

    def until_proven(self, limit: int) -> None:
        while self.done < limit and not self.proven:
            self._step(limit)

    def for_runners_up(self, limit: int) -> None:
        while self.done < limit and self._next is not None and len(runners_up(self._tried)) < RUNNERS_UP:
            self._step(limit)

    def _step(self, limit: int) -> None:
        assert self._next is not None
        length = min(max(self._least_batch, self.done // 4), limit - self.done)
        batch = [self._next, *islice(self._points, length - 1)]
        self._next = next(self._points, None)
        self.done += len(batch)
        self._advance(len(self._tried.new(batch)))
        self._tried.try_out(batch)


def _optimise(tried: Candidates, budget: int, advance: Callable[[float], None]) -> None:
    space = tried.space
    worst = Standing(math.inf, math.inf, 0, 0, ())

    def standings(points: Sequence[Point]) -> list[Standing]:
        affordable = tried.new(points)[: max(budget - len(tried), 0)]
        advance(len(affordable))
        tried.try_out(affordable)
        return [tried.standings.get(point, worst) for point in points]

    def numbers(points: Sequence[Point]) -> list[float]:
        # Any answer is below 0, and so beats any miss.
        return [min(each.miss, 1e12) if each.miss else -1 / (1 + each.size) for each in standings(points)]

    nearest = min(tried.standings.values()).point if tried.standings else next(space.smallest_first())
    best = polished(standings, space.lengths, nearest)
    polished(standings, space.lengths, evolved(numbers, space.lengths, best, (budget - len(tried)) // 3))
