"""Where a chunk of trials gets its faces from."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from simlab._dice import sampling
from simlab._dice.die import Die
from simlab._engine.states import Index
from simlab._protocol.stages import Choice, DieFor, Routine, Several, Step

CHUNK = 1 << 16


def chunk_sizes(trials: int, chunks: range) -> list[tuple[int, int]]:
    return [(chunk, min(CHUNK, trials - chunk * CHUNK)) for chunk in chunks]


def chunk_count(trials: int) -> int:
    return -(-trials // CHUNK)


def stream(seed: int, chunk: int) -> np.random.BitGenerator:
    """Keyed by seed and chunk alone, so that neither the sweep nor the workers change a row's numbers."""
    return np.random.SFC64(np.random.SeedSequence(seed, spawn_key=(chunk,)))


class Draws(Protocol):
    @property
    def size(self) -> int:
        """How many trials roll."""

    def among(self, index: Index) -> Self:
        """The draws of some of the trials."""

    def with_those_of(self, other: Any) -> Self:
        """The draws of these trials followed by another chunk's, from the next turn on."""

    def roll(self, purpose: str, die: Die, rows: int, dtype: Any) -> NDArray[Any]:
        """Faces as [row, trial]. `purpose` tells this roll from every other of the same trials."""


@dataclass(frozen=True)
class Streamed:
    """The fastest draws: each roll takes the next bits of the stream."""

    bits: np.random.BitGenerator
    size: int

    def among(self, index: Index) -> Self:
        return type(self)(self.bits, len(index))

    def with_those_of(self, other: Self) -> Self:
        return type(self)(self.bits, self.size + other.size)

    def roll(self, purpose: str, die: Die, rows: int, dtype: Any) -> NDArray[Any]:
        return sampling.roll(self.bits, die, rows * self.size, dtype).reshape(rows, self.size)


@dataclass(frozen=True)
class Addressed:
    """Common random numbers: a trial's luck on a roll is fixed by the seed and the roll's purpose.

    Two models that differ a little then see the same luck, even on dice of different sizes.
    """

    seed: int
    trials: NDArray[np.uint64]

    @classmethod
    def for_chunk(cls, seed: int, chunk: int, size: int) -> Self:
        return cls(seed, np.arange(chunk * CHUNK, chunk * CHUNK + size, dtype=np.uint64))

    @property
    def size(self) -> int:
        return len(self.trials)

    def among(self, index: Index) -> Self:
        return replace(self, trials=self.trials.take(index))

    def with_those_of(self, other: Self) -> Self:
        return type(self)(self.seed, np.concatenate([self.trials, other.trials]))

    def levels(self, purpose: str, rows: int) -> NDArray[np.float64]:
        label = f"{self.seed}/{purpose}".encode()
        keys = np.frombuffer(hashlib.shake_128(label).digest(8 * rows), "<u8")[:, None]
        # SplitMix64, whose n-th output can be computed without the ones before it.
        words = keys + self.trials * np.uint64(0x9E3779B97F4A7C15)
        words = (words ^ (words >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        words = (words ^ (words >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        return sampling.unit_interval(words ^ (words >> np.uint64(31)))

    def roll(self, purpose: str, die: Die, rows: int, dtype: Any) -> NDArray[Any]:
        return sampling.quantile(die, self.levels(purpose, rows)).astype(dtype)


@dataclass
class Enumerated:
    """Every equally likely combination of a fixed set of dice, once: trial n gets the digits of n."""

    size: int
    _place_value: int = 1

    def among(self, index: Any) -> Self:
        raise AssertionError("only fixed dice, rolled once, are enumerated")

    with_those_of = among

    def roll(self, purpose: str, die: Die, rows: int, dtype: Any) -> NDArray[Any]:
        faces = np.array(die.values, dtype).repeat(die.weights)
        rolled = np.empty((rows, self.size), dtype)
        for row in rolled:
            row.reshape(-1, die.ways, self._place_value)[:] = faces[:, None]
            self._place_value *= die.ways
        return rolled


def combinations(steps: Sequence[Step]) -> int | None:
    """In how many equally likely ways the steps' dice can fall; None if what is rolled varies."""
    ways = 1
    for step in steps:
        if isinstance(step, Choice):
            return None
        if isinstance(step, Routine):
            inner = None if step.repeat_while else combinations(step.stages)
            if inner is None:
                return None
            ways *= inner
            continue
        for roll in step.dice.values():
            if isinstance(roll, DieFor):
                return None
            ways *= roll.die.ways**roll.count if isinstance(roll, Several) else roll.ways
    return ways
