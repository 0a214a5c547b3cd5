"""Unbiased die rolls cut from raw random words, four to a word."""

from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from simlab._dice.die import Die

DRAW_RANGE = 1 << 16
_GUIDE_BITS, _FINE_BITS = 12, 44
_LEVELS = 1 << (_GUIDE_BITS + _FINE_BITS)
_GUIDED_DICE = 64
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
    # A further digit or two may pay, if several runs of the numbers then fit and fewer draws are thrown away.
    fewest = (bound - 1).bit_length()
    digits = min(range(fewest, fewest + 3), key=lambda n: (n << n) / ((1 << n) // bound * bound))
    groups, used = np.array([count], np.int64), (1 << digits) // bound * bound
    for _ in range(digits):
        ones = _ones_in_runs(bits.random_raw(count // 64 + 1), groups)
        groups = np.stack([groups - ones, ones], axis=-1).ravel()
    counts: NDArray[np.int64] = groups[:used].reshape(-1, bound).sum(0)
    return counts + count_below(bits, bound, int(groups[used:].sum()))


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
        faces = _fair_numbers(bits, die.ways, count).astype(dtype, copy=False)
        faces += die.lowest
        return faces
    if die.ways <= 1 << _GUIDE_BITS:
        return _faces(die, np.dtype(dtype)).take(uniform_below(bits, die.ways, count), mode="clip")
    words = _draws(bits, count).astype(np.uint64) << np.uint64(48)
    return results((die,), None, words, dtype, bits)


def _fair_numbers(bits: np.random.BitGenerator, bound: int, count: int) -> NDArray[Any]:
    """As `uniform_below`, but small numbers share a draw, as its digits."""
    if bound**2 > 256 or count < _WORTH_SHARING:
        return uniform_below(bits, bound, count)
    digits = next(digits for digits in range(8, 1, -1) if bound**digits <= 256)
    numbers = np.empty((digits, -(-count // digits)), np.uint8)
    numbers[0] = uniform_below(bits, bound**digits, numbers.shape[1])
    for rest, higher in pairwise(numbers):
        np.floor_divide(rest, bound, out=higher)
        rest -= higher * bound
    return numbers.reshape(-1)[:count].view(np.int8)


def results(
    dice: tuple[Die, ...],
    which: NDArray[Any] | None,
    words: NDArray[np.uint64],
    dtype: DTypeLike,
    more: np.random.BitGenerator | None = None,
) -> NDArray[Any]:
    """For each random word, a result of the die that `which` numbers. A higher word never rolls lower.

    A word's top bits mostly settle it. With `more`, only those are random, and the rest are drawn if needed.
    """
    if len(dice) > _GUIDED_DICE:
        assert which is not None
        found, group = np.empty(len(words), dtype), np.broadcast_to(which // _GUIDED_DICE, words.shape)
        for number, begin in enumerate(range(0, len(dice), _GUIDED_DICE)):
            (own,) = (group == number).nonzero()
            some = np.broadcast_to(which, words.shape)[own] - begin
            found[own] = results(dice[begin : begin + _GUIDED_DICE], some, words[own], dtype)
        return found
    guide, edges, values = _tables(dice, np.dtype(dtype))
    cells = (words >> (64 - _GUIDE_BITS)).view(np.int64)
    if which is not None:
        cells += np.left_shift(which, _GUIDE_BITS, dtype=np.int32)
    found = guide.take(cells, mode="clip")
    (unsettled,) = (found == guide[-1]).nonzero()
    if len(unsettled):
        rest = more.random_raw(len(unsettled)) if more else words.take(unsettled) << _GUIDE_BITS
        levels = (cells.take(unsettled) << _FINE_BITS) | (rest >> (64 - _FINE_BITS)).view(np.int64)
        found[unsettled] = values.take(edges.searchsorted(levels, side="right"))
    return found


@lru_cache(maxsize=128)
def _tables(dice: tuple[Die, ...], dtype: Any) -> tuple[NDArray[Any], NDArray[np.int64], NDArray[Any]]:
    """Each die has a stretch of levels, cut into cells.

    Gives each cell's result, or where it holds several a mark, which also ends that table. Then the level at
    which each result ends, and those results.
    """
    guides, edges, values = zip(*(_own_tables(die, dtype) for die in dice), strict=True)
    shifted = [own + at * _LEVELS for at, own in enumerate(edges)]
    mark = np.array([np.iinfo(dtype).min], dtype)
    return np.concatenate([*guides, mark]), np.concatenate(shifted), np.concatenate(values)


@lru_cache(maxsize=1024)
def _own_tables(die: Die, dtype: Any) -> tuple[NDArray[Any], NDArray[np.int64], NDArray[Any]]:
    edges = np.array([ways * _LEVELS // die.ways for ways in accumulate(die.weights)])
    starts, values = np.arange((1 << _GUIDE_BITS) + 1) << _FINE_BITS, np.array(die.values).astype(dtype)
    first, last = (edges.searchsorted(levels, side="right") for levels in (starts[:-1], starts[1:] - 1))
    return np.where(first == last, values.take(first), np.iinfo(dtype).min).astype(dtype), edges, values


@lru_cache(maxsize=1024)
def _faces(die: Die, dtype: Any) -> NDArray[Any]:
    """The result of each of the die's equally likely ways."""
    return np.array(die.values).astype(dtype).repeat(die.weights)
