"""The numbers for a new die: first in proportion, and then fitted to the old die's figures."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import combinations
from typing import Any

import numpy as np

from simlab._balance.porting.plan import Fit, Plan
from simlab._balance.porting.situations import Figures
from simlab._balance.tuning.optimisers import polished
from simlab._balance.tuning.space import Point
from simlab._dice.die import Die
from simlab._dice.targets import closest_tn
from simlab._errors import StudyError
from simlab._protocol.fields import Whole
from simlab._study.audit_plan import Changes
from simlab._study.schema import Key

# A fit may move a number this far from its proportional value, or by the ratio of the dice if that is more.
_LEEWAY = 2
# What the worst row counts for beside the mean, so that no one row is sacrificed.
WORST = 0.1
# The error that a move must save for each point (on the old die) that it strays from proportion, so that
# no number is bent far for a trifle.
_STRAYING = 0.01


class Fitter:
    def __init__(self, plan: Plan, die_key: Key, old: Die, new: Die) -> None:
        self._plan, self._die_key, self._old, self._new = plan, die_key, old, new
        self.before = {
            key: closest_tn(old, Fraction(plan.chances[key], 100)) if value is None else value
            for key, value in plan.before.items()
        }
        (old_mean, old_spread), (new_mean, new_spread) = moments(old), moments(new)
        self.ratio = new_spread / old_spread
        # A roll beats the threshold T when it is above T + 1/2.
        self._ideal = {
            key: new_mean + self.ratio * (value + 0.5 - old_mean) - 0.5
            if key in plan.thresholds
            else self.ratio * value
            for key, value in self.before.items()
        }

    def numbers(self) -> dict[Key, int]:
        values = {key: self._proportional(key) for key in self.before}
        for fit in self._plan.fits:
            judge = _Judge(fit, {self._die_key: self._old}, {**values, self._die_key: self._new})
            if fit.per is None:
                values |= self._fitted(judge, {}, fit.keys, values)
                continue
            parts = [
                ({fit.per: entry}, [key for key in fit.keys if key.part[0] == entry])
                for entry in dict.fromkeys(key.part[0] for key in fit.keys)
            ]
            # One run tries each number by itself, for every entry. That is often all that is asked.
            judge.losses([(held, own) for held, keys in parts for own in self._single_moves(keys, values)])
            for held, keys in parts:
                values |= self._fitted(judge, held, keys, values)
        return values

    def _bounds(self, key: Key) -> tuple[int, int]:
        """A bonus never turns into a penalty, nor a penalty into a bonus."""
        assert isinstance(key.field, Whole)
        low, high = key.field.low, key.field.high
        if key in self._plan.thresholds:
            return low, high
        return (max(low, 0), high) if self.before[key] > 0 else (low, min(high, 0))

    def _proportional(self, key: Key) -> int:
        ideal, (low, high) = self._ideal[key], self._bounds(key)
        # No modifier rounds away to nothing, unless a fit finds that better.
        size = max(math.floor(abs(ideal) + 0.5), key not in self._plan.thresholds)
        return min(max(int(math.copysign(size, ideal)), low), high)

    def _in_order(self, values: Mapping[Key, int]) -> bool:
        """Numbers may come level on a smaller die, but none passes another, and equal ones stay equal."""
        return all(
            np.sign(values[one] - values[other]) in (0, np.sign(self.before[one] - self.before[other]))
            for group in self._plan.ordered
            for one, other in combinations(group, 2)
        )

    def _options(self, key: Key, values: Mapping[Key, int]) -> range:
        leeway, (low, high) = max(_LEEWAY, math.ceil(self.ratio)), self._bounds(key)
        return range(max(values[key] - leeway, low), min(values[key] + leeway, high) + 1)

    def _single_moves(self, keys: Sequence[Key], values: Mapping[Key, int]) -> list[Changes]:
        start = {key: values[key] for key in keys}
        return [start | {key: value} for key in keys for value in self._options(key, values)]

    def _fitted(
        self, judge: "_Judge", held: Changes, keys: Sequence[Key], values: Mapping[Key, int]
    ) -> dict[Key, int]:
        options = [self._options(key, values) for key in keys]
        scores: dict[Point, float] = {}

        def chosen(point: Point) -> dict[Key, int]:
            return {key: own[at] for key, own, at in zip(keys, options, point, strict=True)}

        def score(points: Sequence[Point]) -> list[float]:
            new = {point: chosen(point) for point in points if point not in scores}
            new = {point: own for point, own in new.items() if self._in_order({**values, **own})}
            losses = judge.losses([(held, own) for own in new.values()])
            for (point, own), loss in zip(new.items(), losses, strict=True):
                strayed = sum(abs(own[key] - self._ideal[key]) for key in own) / self.ratio
                scores[point] = round(loss + _STRAYING * strayed, 9)
            return [scores.get(point, math.inf) for point in points]

        start = tuple(own.index(values[key]) for key, own in zip(keys, options, strict=True))
        return chosen(polished(score, list(map(len, options)), start))


class _Judge:
    """How far some numbers leave a fit's situations from the old die's, with an entry held or not."""

    def __init__(self, fit: Fit, old: Changes, new: Changes) -> None:
        self._old, self._new = old, new
        self._situations = [
            (situation.without(fit.per), metrics)
            for situation in fit.situations
            if (metrics := [metric for metric in situation.metrics if metric in fit.metrics])
        ]
        self._wanted: dict[Any, Figures] = {}
        self._losses: dict[Any, float] = {}

    def losses(self, tried: Sequence[tuple[Changes, Changes]]) -> list[float]:
        """For each pair of what is held and some numbers."""
        names = [frozenset({**held, **own}.items()) for held, own in tried]
        new = {name: pair for name, pair in zip(names, tried, strict=True) if name not in self._losses}
        self._losses |= dict.fromkeys(new, 0.0)
        for situation, metrics in self._situations if new else ():
            holds = {(situation, *held.items()): held for held, _ in new.values()}
            if missing := {name: held for name, held in holds.items() if name not in self._wanted}:
                wanted = situation.figures(self._old, list(missing.values()))
                self._wanted |= {name: wanted.of(at) for at, name in enumerate(missing)}
            found = situation.figures(self._new, [{**held, **own} for held, own in new.values()])
            for at, (name, (held, _)) in enumerate(new.items()):
                for metric in metrics:
                    wanted = self._wanted[situation, *held.items()]
                    if (errors := np.minimum(situation.errors(wanted, found.of(at), metric), 1)).size:
                        self._losses[name] += situation.weight * float(errors.mean() + WORST * errors.max())
        return [self._losses[name] for name in names]


@lru_cache(maxsize=16)
def moments(die: Die) -> tuple[float, float]:
    """The mean and the standard deviation."""
    if len(die.values) == 1:
        raise StudyError(
            f"{die.name} always gives the same result, so nothing scales with it; use a real die"
        )
    values = np.array(die.values)
    mean = float(values @ die.probabilities)
    return mean, math.sqrt((values - mean) ** 2 @ die.probabilities)
