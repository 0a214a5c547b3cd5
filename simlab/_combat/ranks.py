"""A graph's values that have a row for each fighter: picking rows out, summing them and ordering them.

Rows are picked by multiplying by a mask, which on narrow integers is faster than indexing. A value of several
fighters inside one of several others has an axis for each, the innermost first. Any of these arrays may lack
an axis along which it is the same.
"""

from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from simlab._combat.roles import ACTOR, TARGET, of_role
from simlab._protocol.model import narrowest
from simlab._protocol.stages import Column
from simlab._rules.arithmetic import Arithmetic
from simlab._rules.graph import Value

_kept: Callable[..., Any] = cache(partial)
"""The same function each time, so that a graph knows an operation when it meets it again."""


def _full(count: int, depth: int, values: Column) -> Column:
    if values.ndim == depth + 2 and len(values) == count:
        return values
    return np.broadcast_to(values, (count, *(1,) * (depth + 1 - values.ndim), *values.shape[-depth - 1 :]))


def _numbered(count: int, depth: int) -> Column:
    return np.arange(count, dtype=np.int8).reshape(count, *(1,) * (depth + 1))


def _viewed(depth: int, column: Column) -> Column:
    return column.reshape(len(column), *(1,) * depth, -1) if column.ndim > 1 else column


def _row(number: int, column: Column) -> Column:
    return column[number] if column.ndim > 1 else column


def _reduced(how: np.ufunc, count: int, depth: int, rows: range, kind: Any, values: Column) -> Column:
    found = how.reduce(_full(count, depth, values)[rows.start : rows.stop], 0, kind)
    while found.ndim > 1 and len(found) == 1:
        found = found[0]
    return found


def _stacked(*rows: Column) -> Column:
    found = np.empty((len(rows), max(map(np.size, rows))), np.result_type(*rows))
    for at, row in enumerate(rows):
        found[at] = row
    return found


def _nth(count: int, mask: Column, place: Column) -> Column:
    mask = _full(count, 0, mask)
    kept = np.empty((count, max(mask.shape[-1], place.size)), bool)
    to_pass = np.full(kept.shape[1:], place, np.int8)
    for row, reached in zip(mask, kept, strict=True):
        np.equal(to_pass, 0, out=reached)
        to_pass -= row
    return np.multiply(kept.view(np.int8), mask, out=kept.view(np.int8))


def _beaten(count: int, compare: np.ufunc, kind: Any, scores: Column, weights: Column = None) -> Column:
    scores = _full(count, 0, scores)
    size = scores.shape[-1] if weights is None else max(scores.shape[-1], np.atleast_1d(weights).shape[-1])
    found = np.zeros((count, size), kind)
    for number, other in enumerate(scores):
        beats = compare(other, scores).view(np.int8)
        found += beats if weights is None else beats * _row(number, weights)
    return found


def _shuffled(*lots: Column) -> Column:
    places = np.zeros((len(lots) + 1, max(map(len, lots))), np.int8)
    for newcomer, lot in enumerate(lots, 1):
        places[newcomer] = lot
        places[:newcomer] += (places[:newcomer] >= places[newcomer]).view(np.int8)
    return places


class Ranks:
    def __init__(self, graph: Arithmetic, sizes: Sequence[int]) -> None:
        self.graph, self.count = graph, sum(sizes)
        self.sides = range(sizes[0]), range(sizes[0], self.count)
        self.everyone = self.numbers(0)
        self._picked: dict[tuple[Value, Value, Value | None], Value] = {}

    @cached_property
    def in_rows(self) -> "Ranks":
        return _OneEach(self.graph, [len(side) for side in self.sides])

    def numbers(self, depth: int) -> Value:
        """Each fighter's own number, along an axis."""
        numbered = self.graph.applied(_kept(_numbered, self.count, depth), (), 0, self.count - 1, 1 << depth)
        return self.graph.as_index(numbered)

    def is_blue(self, index: Value) -> Value:
        return self.graph.at_most(self.graph.constant(self.sides[1].start), index)

    def mask_of(self, index: Value) -> Value:
        return self.graph.equal(index, self.numbers(index.axes.bit_length()))

    def index_of(self, mask: Value, depth: int = 0) -> Value:
        """The fighter whom a mask picks, or the first if it picks none."""
        numbers = self.graph.multiply(mask, self.numbers(depth))
        return self.graph.as_index(self._reduce(np.add, numbers, depth, range(self.count), 0, self.count - 1))

    def of(self, column: Value, index: Value, mask: Value | None = None) -> Value:
        """A fighter's own value in a column."""
        if not column.axes or index is self.everyone:
            return column
        if (key := (column, index, mask)) not in self._picked:
            self._picked[key] = self._pick(*key)
        return self._picked[key]

    def _pick(self, column: Value, index: Value, mask: Value | None) -> Value:
        graph, depth = self.graph, index.axes.bit_length()
        if column.known:
            return graph.table(column.known.numbers, index)
        if index.constant is not None:
            return graph.applied(_kept(_row, index.low), [column], column.low, column.high, 0)
        if depth and index is self.numbers(depth - 1):
            return graph.applied(_kept(_viewed, depth - 1), [column], column.low, column.high, index.axes)
        # Where a mask picks nobody the sum is 0, which has to be within the column's range.
        base = graph.constant(0 if column.low <= 0 <= column.high else column.low)
        rows = graph.subtract(self.of(column, self.numbers(depth)), base)
        masked = graph.multiply(mask or self.mask_of(index), rows)
        return graph.add(self._reduce(np.add, masked, depth, range(self.count), rows.low, rows.high), base)

    def total(self, values: Value, depth: int = 0, rows: range | None = None) -> Value:
        rows = rows or range(self.count)
        if not values.axes >> depth:
            return self.graph.multiply(values, self.graph.constant(len(rows)))
        return self._reduce(np.add, values, depth, rows, values.low * len(rows), values.high * len(rows))

    def highest(self, values: Value, depth: int = 0, rows: range | None = None) -> Value:
        if not values.axes >> depth:
            return values
        return self._reduce(np.maximum, values, depth, rows or range(self.count), values.low, values.high)

    def _reduce(self, how: np.ufunc, values: Value, depth: int, rows: range, low: int, high: int) -> Value:
        if values.known and values.known.index is self.numbers(depth):
            return self.graph.table(
                how.reduce(values.known.numbers[rows.start : rows.stop], 0, keepdims=True)
            )
        if values.constant == 0:
            return values
        reduce = _kept(_reduced, how, self.count, depth, rows, narrowest(max(-low, high)))
        return self.graph.applied(reduce, [values], low, high, values.axes & ~(1 << depth))

    def stacked(self, rows: Sequence[Value]) -> Value:
        """A column, from each fighter's own value."""
        if all(row is rows[0] for row in rows):
            return rows[0]
        if all(row.constant is not None or (row.known and row.known.index is None) for row in rows):
            numbers = [row.known.numbers[0] if row.known else np.full(1, row.low) for row in rows]
            return self.graph.table(_stacked(*numbers), self.everyone)
        return self.graph.applied(
            _stacked, rows, min(row.low for row in rows), max(row.high for row in rows), 1
        )

    def nth(self, mask: Value, place: Value) -> Value:
        """A mask of one of those whom a mask picks, counting from 0."""
        return self.graph.applied(_kept(_nth, self.count), [mask, place], 0, mask.high, 1)

    def ahead(self, scores: Value, weights: Value | None = None, *, or_level: bool = False) -> Value:
        """For each fighter, how many score higher, or the sum of their `weights`."""
        graph, compare = self.graph, np.greater_equal if or_level else np.greater
        if weights and weights.constant is not None:
            return graph.multiply(self.ahead(scores, or_level=or_level), weights)
        most = (self.count - (not or_level)) * (weights.high if weights else 1)
        count = _kept(_beaten, self.count, compare, narrowest(most))
        return graph.applied(count, [scores, *([weights] if weights else [])], 0, most, 1)

    def shuffled(self, lot: Callable[[int], Value]) -> Value:
        """A fair order from 0 up. Each fighter in turn steps into the line at a `lot` below a number."""
        return self.graph.applied(
            _shuffled, [lot(places) for places in range(2, self.count + 1)], 0, self.count - 1, 1
        )


class _OneEach(Ranks):
    """Each row has an actor and a target of its own, whose values are given and need not be picked out."""

    def _pick(self, column: Value, index: Value, mask: Value | None) -> Value:
        if column.source is None and index.name in (ACTOR, TARGET):
            return self.graph.input(of_role(index.name, column.name), column.low, column.high)
        return super()._pick(column, index, mask)
