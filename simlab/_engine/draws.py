"""Where a chunk of trials gets its faces from."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import prod
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from simlab._dice import sampling
from simlab._dice.die import Die
from simlab._engine.states import Index
from simlab._protocol.stages import Branch, Choice, DieFor, Routine, Rows, Several, Step

CHUNK = 1 << 16
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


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

    def told_apart(self, marks: Sequence[NDArray[Any]]) -> Self:
        """Draws in which copies of one trial have separate luck, unless their small numbers are the same."""

    def with_those_of(self, other: Any) -> Self:
        """The draws of these trials followed by another chunk's, from the next turn on."""

    def roll(self, purpose: str, die: Die, rows: int, dtype: Any) -> NDArray[Any]:
        """Faces as [row, trial]. `purpose` tells this roll from every other of the same trials."""

    def words(self, purpose: str, rows: int) -> NDArray[np.uint64]:
        """Random 64-bit words as [row, trial]."""


@dataclass(frozen=True)
class Streamed:
    """The fastest draws: each roll takes the next bits of the stream."""

    bits: np.random.BitGenerator
    size: int

    def among(self, index: Index) -> Self:
        return type(self)(self.bits, len(index))

    def told_apart(self, marks: Sequence[NDArray[Any]]) -> Self:
        return self

    def with_those_of(self, other: Self) -> Self:
        return type(self)(self.bits, self.size + other.size)

    def roll(self, purpose: str, die: Die, rows: int, dtype: Any) -> NDArray[Any]:
        return sampling.roll(self.bits, die, rows * self.size, dtype).reshape(rows, self.size)

    def words(self, purpose: str, rows: int) -> NDArray[np.uint64]:
        return self.bits.random_raw((rows, self.size))


@dataclass(frozen=True)
class Addressed:
    """A trial's luck on a roll is fixed by the seed and the roll's purpose, whatever else is rolled.

    Two models that differ a little then see the same luck, even on dice of different sizes. Each trial has a
    random odd number and each purpose a random key, and a roll is their product modulo 2**64. For any one odd
    number, the products with independent keys are themselves independent and uniform.
    """

    seed: int
    luck: NDArray[np.uint64]
    trials: NDArray[np.uint64] | None = None
    """Each trial's number, for a caller that has to tell them apart."""

    @classmethod
    def for_chunk(cls, seed: int, chunk: int, size: int) -> Self:
        trials = np.arange(chunk * CHUNK, chunk * CHUNK + size, dtype=np.uint64)
        return cls(seed, stream(seed, chunk).random_raw(size) | np.uint64(1), trials)

    @property
    def size(self) -> int:
        return len(self.luck)

    def among(self, index: Index) -> Self:
        trials = None if self.trials is None else self.trials.take(index, mode="clip")
        return type(self)(self.seed, self.luck.take(index, mode="clip"), trials)

    def told_apart(self, marks: Sequence[NDArray[Any]]) -> Self:
        luck = self.luck
        for mark in marks:
            luck = (luck + mark.astype(np.uint64) * _GOLDEN) * _GOLDEN
            luck ^= luck >> np.uint64(32)
        return replace(self, luck=luck | np.uint64(1))

    def with_those_of(self, other: Self) -> Self:
        trials = (
            None
            if self.trials is None or other.trials is None
            else np.concatenate([self.trials, other.trials])
        )
        return type(self)(self.seed, np.concatenate([self.luck, other.luck]), trials)

    def words(self, purpose: str, rows: int) -> NDArray[np.uint64]:
        label = f"{self.seed}/{purpose}".encode()
        keys = np.frombuffer(hashlib.shake_128(label).digest(8 * rows), "<u8")[:, None]
        words: NDArray[np.uint64] = keys * self.luck
        return words

    def roll(self, purpose: str, die: Die, rows: int, dtype: Any) -> NDArray[Any]:
        return sampling.results((die,), None, self.words(purpose, rows).ravel(), dtype).reshape(rows, -1)


@dataclass(frozen=True)
class Enumerated:
    """Every equally likely combination of a fixed set of dice, once: combination n gets the digits of n."""

    numbers: NDArray[np.uint32]
    rolled: list[int] = field(default_factory=list)
    """The ways of each die so far. Every subset shares it, so that no two rolls take the same digit."""

    @classmethod
    def of(cls, ways: int) -> Self:
        return cls(np.arange(ways, dtype=np.uint32))

    @property
    def size(self) -> int:
        return len(self.numbers)

    def among(self, index: Any) -> Self:
        return replace(self, numbers=self.numbers.take(index))

    def told_apart(self, marks: Sequence[NDArray[Any]]) -> Self:
        raise AssertionError("only dice that are rolled once are enumerated")

    def with_those_of(self, other: Any) -> Self:
        raise AssertionError("only dice that are rolled once are enumerated")

    def words(self, purpose: str, rows: int) -> NDArray[np.uint64]:
        raise AssertionError("only fixed dice are enumerated")

    def roll(self, purpose: str, die: Die, rows: int, dtype: Any) -> NDArray[Any]:
        faces = np.array(die.values, dtype).repeat(die.weights)
        rolled = np.empty((rows, self.size), dtype)
        for row in rolled:
            faces.take(self.numbers // prod(self.rolled) % die.ways, out=row)
            self.rolled.append(die.ways)
        return rolled


def combinations(steps: Sequence[Step]) -> int | None:
    """In how many equally likely ways the steps' dice can fall; None if what is rolled varies."""
    ways = 1
    for step in steps:
        if isinstance(step, Choice | Rows):
            return None
        if isinstance(step, Routine | Branch):
            inner = None if getattr(step, "repeat_while", None) else combinations(step.stages)
            if inner is None:
                return None
            ways *= inner
            continue
        for roll in step.dice.values():
            if isinstance(roll, DieFor):
                return None
            ways *= roll.die.ways**roll.count if isinstance(roll, Several) else roll.ways
    return ways
