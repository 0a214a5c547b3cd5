"""Sets of states, held as columns: selecting, joining and merging equal ones."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import prod
from operator import mul
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from simlab._errors import StudyError
from simlab._protocol.model import Measure, Model
from simlab._protocol.stages import Column, State

Index: TypeAlias = NDArray[np.intp]

_FEW_STATES = 2048
_WORTH_DEFERRING = 20_000
_MERGING_BYTES = 48
_WORD = 1 << 16
_CONSTANT_ENDS = (), (1,)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class Deferred:
    """Some places of another column, not copied until they are read. Most pass through most steps unread."""

    whole: NDArray[Any]
    index: Index

    @property
    def shape(self) -> tuple[int, ...]:
        return *self.whole.shape[:-1], len(self.index)

    @property
    def nbytes(self) -> int:
        return prod(self.shape) * self.whole.itemsize


def is_constant(column: Column) -> bool:
    return getattr(column, "shape", ())[-1:] in _CONSTANT_ENDS


def picked(column: Column, index: Index) -> Column:
    if is_constant(column):
        return column
    # The indices are known to be valid, and "clip" skips checking them.
    return column.take(index, axis=-1, mode="clip")


def spread_out(column: Column, size: int) -> NDArray[Any]:
    """A column at full length, even if it is constant."""
    array = np.asarray(column)
    return array if array.shape[-1:] == (size,) else np.broadcast_to(array, (*array.shape[:-1], size))


@dataclass(frozen=True)
class States:
    columns: State
    size: int

    @property
    def footprint(self) -> int:
        """Bytes for the columns, a copy of them, and the arrays that merging equal states takes."""
        return (
            2 * sum([getattr(it, "nbytes", 0) for it in self.columns.values()]) + _MERGING_BYTES * self.size
        )

    def take(self, index: Index, *, deferring: bool = False) -> "States":
        """Only many states have Deferred columns: those that already were, or all if `deferring`."""
        found, composed, are_many = {}, dict[int, Index](), len(index) >= _WORTH_DEFERRING
        for name, column in self.columns.items():
            if type(column) is Deferred:
                if (key := id(column.index)) not in composed:
                    composed[key] = column.index.take(index, mode="clip")
                found[name] = (Deferred if are_many else picked)(column.whole, composed[key])
            elif deferring and are_many and not is_constant(column):
                found[name] = Deferred(column, index)
            else:
                found[name] = picked(column, index)
        return States(found, len(index))

    def read(self, names: Iterable[str] | None = None) -> "States":
        """With these columns, or all, no longer Deferred."""
        if self.size < _WORTH_DEFERRING:
            return self
        columns = dict(self.columns)
        for name in columns.keys() if names is None else columns.keys() & names:
            if type(column := columns[name]) is Deferred:
                columns[name] = picked(column.whole, column.index)
        return States(columns, self.size)

    def one(self, position: int) -> "States":
        return self.take(np.array([position]))

    def only(self, names: Iterable[str]) -> "States":
        return States({name: self.columns[name] for name in names}, self.size)

    def measure(self, measure: Measure) -> NDArray[Any]:
        return spread_out(measure(self.columns), self.size)

    def holds(self, condition: Measure) -> NDArray[np.bool_]:
        return self.measure(condition).astype(bool, copy=False)

    def distinct(self, *, in_order: bool = False) -> tuple["States", Index]:
        """Each different state once, and where each of these went.

        They come sorted if they differ in few ways, or if asked to. The order of any two then does not depend
        on what else is in the set.
        """
        positions, count = self.numbered(in_order=in_order)
        return self.take(examples(positions, count)), positions

    def numbered(self, *, in_order: bool = False) -> tuple[Index, int]:
        """The same number for states that are the same, and how many numbers that takes."""
        blocks = self._varying_rows()
        if blocks and self.size <= _FEW_STATES:  # one block takes far fewer calls to scan
            rows = np.concatenate(blocks, dtype=np.int64)
            lows = rows.min(1)
            widths = [high - low + 1 for low, high in zip(lows.tolist(), rows.max(1).tolist(), strict=True)]
            *places, span = accumulate(reversed(widths), mul, initial=1)
            if span < 1 << 62:
                return ranks(np.array(places[::-1]) @ (rows - lows[:, None]), span)
        return _numbered(_words(blocks), self.size, in_order)

    def _varying_rows(self) -> list[NDArray[Any]]:
        """Blocks of [row, state]."""
        blocks, deferred = [], dict[int, dict[str, Deferred]]()
        for name in sorted(self.columns) if self.size else ():
            if type(column := self.columns[name]) is Deferred:
                deferred.setdefault(id(column.index), {})[name] = column
            elif not is_constant(column):
                if column.dtype.kind not in "biu":
                    raise StudyError(
                        f"the ruleset's state column {name!r} must hold whole numbers or booleans"
                    )
                blocks.append(column.reshape(-1, self.size))
        for group in deferred.values():
            first = next(iter(group.values()))
            wholes = States({name: it.whole for name, it in group.items()}, first.whole.shape[-1])
            if len(group) > 2 and wholes.size < self.size:
                blocks.append(wholes.numbered()[0].take(first.index, mode="clip")[None])
            else:
                blocks += wholes.take(first.index)._varying_rows()
        return blocks


def _words(blocks: Sequence[NDArray[Any]]) -> list[tuple[NDArray[Any], int]]:
    """States as a few numbers, each below its span. Small ones are packed, for speed."""
    words: list[tuple[NDArray[Any], int]] = []
    for rows in blocks:
        for row, low, high in zip(rows, rows.min(1).tolist(), rows.max(1).tolist(), strict=True):
            if (width := high - low + 1) == 1:
                continue
            own = row.astype(np.uint16 if width < _WORD else np.int64)
            if low:
                own -= low % _WORD if width < _WORD else low
            if words and (span := words[-1][1] * width) < _WORD:
                packed = words.pop()[0]
                packed *= width
                own, width = np.add(packed, own, out=own), span
            words.append((own, width))
    return words


def examples(positions: Index, count: int) -> Index:
    """For each number below `count`, a place that has it."""
    found = np.empty(count, np.intp)
    found[positions] = np.arange(len(positions))
    return found


def _numbered(words: Sequence[tuple[NDArray[Any], int]], size: int, in_order: bool) -> tuple[Index, int]:
    room = 1 << (62 - size.bit_length())
    if not in_order and prod(span for _, span in words) > room:
        hashes = np.zeros(size, np.uint64)
        for word, _ in words:
            hashes += word.view(np.uint64) if word.itemsize == 8 else word
            hashes *= _MIXER
        positions, count = ranks((hashes >> np.uint64(2 + size.bit_length())).view(np.int64), room)
        alike = examples(positions, count).take(positions)
        if all(np.array_equal(word.take(alike, mode="clip"), word) for word, _ in words):
            return positions, count
    keys, span = np.zeros(size, np.int64), 1
    for word, width in words:
        if span * width >= 1 << 62:
            keys, span = ranks(keys, span)
        if span * width >= 1 << 62:  # a rule's products can nearly fill 64 bits by themselves
            word, width = ranks(word, width)
        keys *= width
        keys += word
        span *= width
    return ranks(keys, span)


def ranks(keys: NDArray[np.int64], span: int) -> tuple[NDArray[np.int64], int]:
    """Each key's rank among the different keys, which lie in range(span), and how many there are."""
    bits = len(keys).bit_length()
    if span <= 4 * len(keys) + 1024:
        seen = np.zeros(span, bool)
        seen[keys] = True
        (different,) = seen.nonzero()
        rank = np.empty(span, np.int64)
        rank[different] = np.arange(len(different))
        return rank.take(keys), len(different)
    if span << bits > 1 << 62:
        different, positions = np.unique(keys, return_inverse=True)
        return positions, len(different)
    # Sorting keys that carry their own places is several times as fast as asking for the order.
    ordered = keys << bits
    ordered |= np.arange(len(keys))
    ordered.sort()
    places, ordered = ordered & ((1 << bits) - 1), ordered >> bits
    rises = np.zeros(len(keys), np.int64)
    np.cumsum(ordered[1:] != ordered[:-1], out=rises[1:])
    ordered[places] = rises
    return ordered, int(rises[-1]) + 1


def joined(parts: Sequence[States]) -> States:
    if len(parts) == 1:
        return parts[0]
    for part in parts[1:]:
        if odd := part.columns.keys() ^ parts[0].columns.keys():
            raise StudyError(
                f"the ruleset's turn must end with the columns it began with; start or forget {min(odd)!r}"
            )
    sizes = [part.size for part in parts]
    columns = {name: _join([part.columns[name] for part in parts], sizes) for name in parts[0].columns}
    return States(columns, sum(sizes))


def _join(columns: list[Column], sizes: list[int]) -> Column:
    if is_constant(columns[0]) and all(column is columns[0] for column in columns):
        return columns[0]
    arrays = [np.asarray(column) for column in columns]
    leading = max((array.shape[:-1] for array in arrays), key=lambda shape: (len(shape), shape))
    whole = np.empty((*leading, sum(sizes)), np.result_type(*arrays))
    end = 0
    for array, size in zip(arrays, sizes, strict=True):
        whole[..., end : end + size] = array
        end += size
    return whole


def starting(model: Model, cases: States) -> States:
    """The model's own start columns with each case's, plain numbers in the model's integer type."""
    if model.begin:
        return States(model.begin(cases.columns), cases.size)
    own = {
        name: np.asarray(column, model.dtype if type(column) is int else None)
        for name, column in model.start.items()
    }
    added = {
        name: column if column.dtype == bool else column.astype(model.dtype)
        for name, column in cases.columns.items()
    }
    return States(own | added, cases.size)
