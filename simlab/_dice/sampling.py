"""Unbiased die rolls cut from raw random words, four to a word."""

from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from simlab._dice.die import Die

DRAW_RANGE = 1 << 16
_GUIDE_BITS = 12
_WORTH_SPLITTING = 1 << 17
_WORTH_SHARING = 1 << 13


def _draws(bits: np.random.BitGenerator, count: int) -> NDArray[np.uint16]:
    return bits.random_raw((count + 3) // 4).view(np.uint16)[:count]


def uniform_below(bits: np.random.BitGenerator, bound: int, count: int) -> NDArray[np.uint16]:
    """`count` fair whole numbers from 0 to `bound` - 1, for a bound from 2 to DRAW_RANGE."""
    numbers = _draws(bits, count)
    numbers //= DRAW_RANGE // bound
    if DRAW_RANGE % bound:
        # The remainder of the range would favour some numbers, so it is drawn again.
        (uneven,) = (numbers >= bound).nonzero()
        if len(uneven):
            numbers[uneven] = uniform_below(bits, bound, len(uneven))
    return numbers


def count_below(bits: np.random.BitGenerator, bound: int, count: int) -> NDArray[np.int64]:
    """How often each number below `bound` comes up in `count` fair draws, without listing the draws.

    Each draw takes one random bit for each binary digit. Draws that agree so far get neighbouring bits, so
    that counting the ones in a run of bits, 64 at a time, splits them all by their next digit.
    """
    if count < _WORTH_SPLITTING:
        return np.bincount(uniform_below(bits, bound, count), minlength=bound).astype(np.int64)
    groups = np.array([count], np.int64)
    for _ in range((bound - 1).bit_length()):
        ones = _ones_in_runs(bits.random_raw(count // 64 + 1), groups)
        groups = np.stack([groups - ones, ones], axis=-1).ravel()
    return groups[:bound] + count_below(bits, bound, int(groups[bound:].sum()))


def _ones_in_runs(words: NDArray[np.uint64], lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    word, bit = np.divmod(lengths.cumsum(), 64)
    beyond_end = np.bitwise_count(words.take(word) >> bit.astype(np.uint64))
    so_far: NDArray[np.int64] = np.bitwise_count(words).cumsum(dtype=np.int64).take(word) - beyond_end
    return np.diff(so_far, prepend=0)


def roll(bits: np.random.BitGenerator, die: Die, count: int, dtype: DTypeLike) -> NDArray[Any]:
    """`count` results of `die`."""
    if die.lowest == die.highest:
        return np.full(count, die.lowest, dtype)
    if die.ways == len(die.values) == die.highest - die.lowest + 1:
        results = _fair_numbers(bits, die.ways, count).astype(dtype, copy=False)
        results += die.lowest
        return results
    if die.ways <= 1 << _GUIDE_BITS:
        return _faces(die, np.dtype(dtype)).take(uniform_below(bits, die.ways, count), mode="clip")
    guide, straddles = _guide(die)
    cells = (_draws(bits, count) >> (16 - _GUIDE_BITS)).astype(np.intp)
    results = guide.take(cells)
    (unsettled,) = straddles.take(cells).nonzero()
    within = unit_interval(bits.random_raw(len(unsettled)), 53 - _GUIDE_BITS)
    results[unsettled] = quantile(die, (cells[unsettled] + within) / len(guide))
    return results.astype(dtype)


def _fair_numbers(bits: np.random.BitGenerator, bound: int, count: int) -> NDArray[Any]:
    """As `uniform_below`, but small numbers share a draw, as its digits."""
    digits = next(digits for digits in range(8, 0, -1) if bound**digits <= 256 or digits == 1)
    if digits == 1 or count < _WORTH_SHARING:
        return uniform_below(bits, bound, count)
    numbers = np.empty((digits, -(-count // digits)), np.uint8)
    numbers[0] = uniform_below(bits, bound**digits, numbers.shape[1])
    for rest, higher in pairwise(numbers):
        np.floor_divide(rest, bound, out=higher)
        rest -= higher * bound
    return numbers.reshape(-1)[:count].view(np.int8)


def unit_interval(words: NDArray[np.uint64], precision: int = 53) -> NDArray[np.float64]:
    """Random words as numbers in [0, 1) with `precision` bits."""
    levels: NDArray[np.float64] = np.multiply(words >> np.uint64(64 - precision), 2.0**-precision)
    return levels


def quantile(die: Die, levels: NDArray[np.float64]) -> NDArray[np.int64]:
    """The result at each level of the cumulative distribution: a higher level never rolls lower."""
    values, edges = _cumulative(die)
    return values.take(np.searchsorted(edges, levels, side="right"))


@lru_cache(maxsize=1024)
def _cumulative(die: Die) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    edges = [float(1 - die.chance_above(value)) for value in die.values[:-1]]
    return np.array(die.values, np.int64), np.array(edges, np.float64)


@lru_cache(maxsize=1024)
def _faces(die: Die, dtype: Any) -> NDArray[Any]:
    """The result of each of the die's equally likely ways."""
    return np.array(die.values).astype(dtype).repeat(die.weights)


@lru_cache(maxsize=1024)
def _guide(die: Die) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """The result in each equal slice of [0, 1), and which slices hold more than one result."""
    edges = np.linspace(0, 1, (1 << _GUIDE_BITS) + 1)
    first, last = quantile(die, edges[:-1]), quantile(die, np.nextafter(edges[1:], 0))
    return first, first != last
