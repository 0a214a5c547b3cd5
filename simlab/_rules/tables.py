"""Values that differ between fighters or between a study's cases, but that no roll affects.

Whatever is made of such values alone is worked out once, as a table. So its range is exact, a fight pays for
one look-up and not for the sum behind it, and cases whose tables agree can be solved as one.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simlab._protocol.model import narrowest
from simlab._protocol.stages import CASE, Column
from simlab._rules.graph import Graph, Known, Value

# A table with few changes of value, such as a stat of two or three kinds of fighter, is faster as sums.
_FEW_STEPS, _MANY_TRIALS = 3, 4_000


def looking_up(table: NDArray[Any]) -> Callable[[Column], Column]:
    numbers = table.astype(narrowest(int(abs(table).max())))
    rises = np.diff(numbers)
    is_simple = numbers.itemsize == 1 and np.count_nonzero(rises) <= _FEW_STEPS
    steps = [(int(at) + 1, rises[at]) for at in np.flatnonzero(rises)] if is_simple else []

    def look_up(index: Column) -> Column:
        if not steps or index.size < _MANY_TRIALS:
            return numbers.take(index, mode="clip")
        found: Column = None
        for at, rise in steps:
            step = (index >= at).view(np.int8)
            if rise != 1:
                step *= rise
            found = step if found is None else np.add(found, step, out=found)
        return np.add(found, numbers[0], out=found) if numbers[0] else found

    return look_up


def smallest_form(numbers: NDArray[Any], low: int, high: int) -> NDArray[Any]:
    """A table that varies, in the narrowest type and with only the axes along which it does."""
    numbers = numbers.astype(narrowest(max(-low, high)), copy=False)
    if min(numbers.shape) > 1:
        whole = numbers.tobytes()  # far quicker to compare than arrays are
        if whole == whole[: len(whole) // len(numbers)] * len(numbers):
            return numbers[:1]
        if whole == numbers[:, :1].repeat(numbers.shape[1]).tobytes():
            return numbers[:, :1]
    return numbers


def _reading(numbers: NDArray[Any]) -> Callable[..., Column]:
    """Most tables serve only to make others, so one is not prepared until it is read."""
    look_up = None

    def read(index: Column, case: Column = None) -> Column:
        nonlocal look_up
        look_up = look_up or looking_up(numbers.ravel())
        return look_up(index if case is None else np.multiply(index, numbers.shape[1], dtype=np.intp) + case)

    return read


class Tabulating(Graph):
    def as_index(self, value: Value) -> Value:
        """A value from 0 up, which tables may be looked up by."""
        if value.constant is None and value.known is None:
            value.known = Known(np.arange(value.high + 1)[:, None], value)
        return value

    def table(self, numbers: NDArray[Any], index: Value | None = None) -> Value:
        """From numbers as [index, case]."""
        if index is not None and len(numbers) > 1:
            if index.known is None:
                numbers = numbers[index.low : index.low + 1]
            elif index.known.index is not index:
                rows = index.known.numbers
                numbers = numbers[rows[:, 0]] if rows.shape[1] == 1 else _by_case(numbers, rows)
                index = index.known.index
        if numbers.size == 1:
            return self.constant(int(numbers.item()))
        low, high = int(numbers.min()), int(numbers.max())
        if low == high:
            return self.constant(low)
        numbers = smallest_form(numbers, low, high)
        index = index if len(numbers) > 1 else None
        key = Known, index, numbers.shape, numbers.tobytes()
        if key not in self._known:
            operands = [] if index is None else [index]
            if numbers.shape[1] > 1:
                operands.append(self.input(CASE, 0, numbers.shape[1] - 1))
            self._known[key] = self.applied(_reading(numbers), operands, low, high)
            self._known[key].known = Known(numbers, index)
        return self._known[key]

    def operation(
        self, function: Callable[..., Any], operands: Sequence[Value], low: int, high: int
    ) -> Value:
        """A function that works element by element."""
        if low == high:
            return self.constant(low)
        index = None
        for operand in operands:
            if operand.low != operand.high:
                known = operand.known
                if known is None or (known.index and index and known.index is not index):
                    return self.applied(function, operands, low, high)
                index = index or known.index
        key = Known, function, *operands
        if key not in self._known:
            kind = narrowest(max(-low, high, *(max(-each.low, each.high) for each in operands)))
            given = [
                each.known.numbers.astype(kind, copy=False) if each.known else np.array([[each.low]], kind)
                for each in operands
            ]
            self._known[key] = self.table(function(*given), index)
        return self._known[key]


def _by_case(numbers: NDArray[Any], rows: NDArray[Any]) -> NDArray[Any]:
    return np.take_along_axis(np.broadcast_to(numbers, (len(numbers), rows.shape[1])), rows, 0)
