"""A die: any roll with whole-number results, held as exact weights."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import accumulate
from math import gcd

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Die:
    """`values` ascend, and `weights` says in how many equally likely ways each comes up."""

    name: str
    values: tuple[int, ...] = field(hash=False)
    weights: tuple[int, ...] = field(hash=False)
    sides: int = field(hash=False)
    """The span from the lowest result to the highest, before any explosion."""
    note: str = field(default="", hash=False)
    """What a reader of the results should be told, such as where explosions stop."""

    @classmethod
    def weighted(cls, name: str, weights: Mapping[int, int]) -> "Die":
        """A die from each result's weight."""
        values = sorted(value for value, weight in weights.items() if weight)
        common = gcd(*weights.values())
        reduced = tuple(weights[value] // common for value in values)
        return cls(name, tuple(values), reduced, values[-1] - values[0] + 1)

    @classmethod
    def with_faces(cls, faces: Iterable[int]) -> "Die":
        """A die from its equally likely faces."""
        ordered = sorted(faces)
        return cls.weighted("[" + ",".join(map(str, ordered)) + "]", Counter(ordered))

    def __repr__(self) -> str:
        return self.name

    @property
    def lowest(self) -> int:
        return self.values[0]

    @property
    def highest(self) -> int:
        return self.values[-1]

    @cached_property
    def ways(self) -> int:
        return sum(self.weights)

    @cached_property
    def probabilities(self) -> NDArray[np.float64]:
        return np.array([weight / self.ways for weight in self.weights])

    @cached_property
    def _ways_from(self) -> tuple[int, ...]:
        return (*reversed(list(accumulate(reversed(self.weights)))), 0)

    def chance_above(self, number: int) -> Fraction:
        """The exact chance of rolling higher than `number`."""
        return Fraction(self._ways_from[bisect_right(self.values, number)], self.ways)

    def times(self, count: int) -> "Die":
        """The sum of `count` of these dice. No dice sum to 0."""
        return _sum_of(self, count)


@lru_cache(maxsize=1024)
def _sum_of(die: Die, count: int) -> Die:
    # Each weight gets its own digits of one big integer, so that a power is an exact convolution.
    width = (die.ways ** max(count, 1)).bit_length() // 8 + 1
    weight_of = dict(zip(die.values, die.weights, strict=True))
    digits = (weight_of.get(v, 0).to_bytes(width, "little") for v in range(die.lowest, die.highest + 1))
    results = count * (die.highest - die.lowest) + 1
    packed = (int.from_bytes(b"".join(digits), "little") ** count).to_bytes(results * width, "little")
    weights = {
        count * die.lowest + step: int.from_bytes(packed[step * width : (step + 1) * width], "little")
        for step in range(results)
    }
    return Die.weighted(f"{count}{die.name}" if die.name[0] == "d" else f"{count}x{die.name}", weights)
