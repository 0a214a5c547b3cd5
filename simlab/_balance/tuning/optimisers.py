"""Minimising a score over whole numbers, where there are too many candidates to try them all."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, product
from typing import Any, TypeAlias

import numpy as np

from simlab._balance.tuning.space import Point

Score: TypeAlias = Callable[[Sequence[Point]], Sequence[Any]]
"""Scores several points at once. Lower is better."""

_SMALLEST_POPULATION, _LARGEST_POPULATION = 8, 150
_GENERATIONS = 20


def polished(score: Score, lengths: Sequence[int], start: Point) -> Point:
    """Move one number, or failing that two at once, for as long as it helps."""
    best = start
    while True:
        for moves in (_single_moves, _double_moves):
            near = [best, *(point for point in moves(best, lengths) if _inside(point, lengths))]
            scores = score(near)
            found = near[min(range(len(near)), key=scores.__getitem__)]
            if found != best:
                best = found
                break
        else:
            return best


def evolved(score: Score, lengths: Sequence[int], start: Point, budget: int) -> Point:
    """The best of scipy's differential evolution, in about `budget` scores. These must be numbers."""
    from scipy.optimize import Bounds, differential_evolution

    random = np.random.default_rng(0)
    size = int(np.clip(budget // _GENERATIONS, _SMALLEST_POPULATION, _LARGEST_POPULATION))
    population = random.integers(lengths, size=(size, len(lengths))).astype(float)
    population[0] = start

    def points(columns: Any) -> list[Point]:
        return [tuple(point) for point in np.rint(columns).astype(int).reshape(len(lengths), -1).T.tolist()]

    def scores(columns: Any) -> Any:
        return np.array(score(points(columns)), float)

    result = differential_evolution(
        scores,
        Bounds(0, np.array(lengths) - 1),
        init=population,
        maxiter=max(budget // size - 1, 1),
        tol=0,
        polish=False,
        rng=random,
        integrality=[True] * len(lengths),
        vectorized=True,
        updating="deferred",
    )
    return points(result.x)[0]


def _moved(point: Point, moves: dict[int, int]) -> Point:
    return tuple(at + moves.get(axis, 0) for axis, at in enumerate(point))


def _inside(point: Point, lengths: Sequence[int]) -> bool:
    return all(0 <= at < length for at, length in zip(point, lengths, strict=True))


def _single_moves(point: Point, lengths: Sequence[int]) -> Iterator[Point]:
    for axis, length in enumerate(lengths):
        strides = [1, 2, 3, *(2**power for power in range(2, length.bit_length()))]
        yield from (_moved(point, {axis: sign * stride}) for stride, sign in product(strides, (-1, 1)))


def _double_moves(point: Point, lengths: Sequence[int]) -> Iterator[Point]:
    for axes, signs in product(combinations(range(len(lengths)), 2), product((-1, 1), repeat=2)):
        yield _moved(point, dict(zip(axes, signs, strict=True)))
