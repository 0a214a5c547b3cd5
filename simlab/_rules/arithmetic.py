"""The operations of a graph, with the range of each result. True and false are 1 and 0."""

from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from simlab._protocol.stages import Column
from simlab._rules.graph import Operation, Value
from simlab._rules.tables import Tabulating, looking_up

_WORTH_FILLING = 1_000
_INT8 = np.dtype(np.int8)


def _comparison(ufunc: np.ufunc) -> Callable[[Column, Column], Column]:
    return lambda left, right: ufunc(left, right).view(_INT8)


_less, _not_less, _equal, _unequal = map(_comparison, (np.less, np.greater_equal, np.equal, np.not_equal))
_OPPOSITES = {_less: _not_less, _not_less: _less, _equal: _unequal, _unequal: _equal}


def _select(test: Column, yes: Column, no: Column) -> Column:
    return no ^ ((yes ^ no) * test)  # several times as fast as np.where


def _same(value: Column) -> Column:
    return value


def _extreme(ufunc: np.ufunc) -> Callable[[Column, Column], Column]:
    def extreme(left: Column, right: Column) -> Column:
        if left.size == 1:
            left, right = right, left
        if right.size == 1 and left.size > _WORTH_FILLING:  # NumPy's fast loops need two whole arrays
            right = np.full(left.shape, right.item(), np.result_type(left, right))
            return ufunc(left, right, out=right)
        return ufunc(left, right)

    return extreme


_larger, _smaller = _extreme(np.maximum), _extreme(np.minimum)
KEEP_TYPE = frozenset([*_OPPOSITES, _select, _larger, _smaller])
"""As with a ufunc, the result is no wider than the widest operand."""


@lru_cache(maxsize=4096)
def _look_up(table: tuple[int, ...]) -> Callable[[Column], Column]:
    return looking_up(np.array(table))


def _is_truth(value: Value) -> bool:
    return value.low == 0 and value.high == 1


def _factors(value: Value) -> Sequence[Value]:
    made = value.source
    return made.operands if isinstance(made, Operation) and made.function is np.multiply else ()


def _is_product_of(factor: Value, value: Value, depth: int = 3) -> bool:
    parts = _factors(value) if depth else ()
    return value is factor or any(_is_product_of(factor, part, depth - 1) for part in parts)


class Arithmetic(Tabulating):
    def add(self, left: Value, right: Value) -> Value:
        if left.constant == 0 or right.constant == 0:
            return right if left.constant == 0 else left
        undoes = right.source
        if isinstance(undoes, Operation) and undoes.function is np.subtract and undoes.operands[1] is left:
            return undoes.operands[0]
        made = left.source
        if (
            isinstance(made, Operation)
            and made.function is np.subtract
            and None not in (made.operands[0].constant, right.constant)
        ):
            return self.subtract(self.constant(made.operands[0].low + right.low), made.operands[1])
        return self.operation(np.add, (left, right), left.low + right.low, left.high + right.high)

    def total(self, values: Sequence[Value]) -> Value:
        return reduce(self.add, values, self.constant(0))

    def subtract(self, left: Value, right: Value) -> Value:
        if right.constant == 0 or left is right:
            return self.constant(0) if left is right else left
        return self.operation(np.subtract, (left, right), left.low - right.high, left.high - right.low)

    def negative(self, value: Value) -> Value:
        return self.subtract(self.constant(0), value)

    def multiply(self, left: Value, right: Value) -> Value:
        if left.constant == 1 or right.constant == 1:
            return right if left.constant == 1 else left
        for truth, other in ((left, right), (right, left)):
            if _is_truth(truth) and _is_product_of(truth, other):
                return other
        ends = left.low * right.low, left.low * right.high, left.high * right.low, left.high * right.high
        return self.operation(np.multiply, (left, right), min(ends), max(ends))

    def floor_divide(self, top: Value, bottom: Value) -> Value:
        """`bottom` is 1 or more."""
        if bottom.constant == 1:
            return top
        ends = [a // b for a in (top.low, top.high) for b in (bottom.low, bottom.high)]
        return self.operation(np.floor_divide, (top, bottom), min(ends), max(ends))

    def size(self, value: Value) -> Value:
        if value.low >= 0:
            return value
        return self.operation(np.abs, (value,), max(-value.high, 0), max(-value.low, value.high))

    def larger(self, left: Value, right: Value) -> Value:
        if left.low >= right.high or right.low >= left.high or left is right:
            return left if left.low >= right.high else right
        larger = np.bitwise_or if _is_truth(left) and _is_truth(right) else _larger
        return self.operation(larger, (left, right), max(left.low, right.low), max(left.high, right.high))

    def smaller(self, left: Value, right: Value) -> Value:
        if left.high <= right.low or right.high <= left.low or left is right:
            return left if left.high <= right.low else right
        return self.operation(_smaller, (left, right), min(left.low, right.low), min(left.high, right.high))

    def less(self, left: Value, right: Value) -> Value:
        can = left.low < right.high and left is not right
        return self.operation(_less, (left, right), int(left.high < right.low), int(can))

    def at_most(self, left: Value, right: Value) -> Value:
        if right.constant is not None:
            return self.less(left, self.constant(right.low + 1))
        if left.constant is not None:
            return self.less(self.constant(left.low - 1), right)
        return self.not_(self.less(right, left))

    def equal(self, left: Value, right: Value) -> Value:
        can = left.low <= right.high and right.low <= left.high
        return self.operation(_equal, (left, right), int(left is right), int(can))

    def compare(self, sign: str, left: Value, right: Value) -> Value:
        if sign in ("==", "!="):
            return self.equal(left, right) if sign == "==" else self.not_(self.equal(left, right))
        ordered = (left, right) if sign[0] == "<" else (right, left)
        return self.at_most(*ordered) if sign.endswith("=") else self.less(*ordered)

    def truth(self, value: Value) -> Value:
        if value.low < 0:
            return self.not_(self.equal(value, self.constant(0)))
        return value if value.high <= 1 else self.less(self.constant(0), value)

    def not_(self, truth: Value) -> Value:
        if truth.constant is not None:
            return self.constant(1 - truth.constant)
        made = truth.source
        if isinstance(made, Operation) and (opposite := _OPPOSITES.get(made.function)):
            return self.operation(opposite, made.operands, 0, 1)
        return self.operation(np.bitwise_xor, (truth, self.constant(1)), 1 - truth.high, 1 - truth.low)

    def both(self, left: Value, right: Value) -> Value:
        return self.multiply(left, right)

    def either(self, left: Value, right: Value) -> Value:
        if _is_truth(left) and _is_truth(right) and (factors := _factors(right)):
            first, second = factors
            if first is self.not_(left) and _is_truth(second):  # a or (not a and b)
                right = second
        return self.larger(left, right)

    def select(self, test: Value, yes: Value, no: Value) -> Value:
        if test.constant is not None or yes is no:
            return yes if test.constant else no
        if no.constant == 0:
            return self.multiply(test, yes)
        if yes.constant == 1 and 0 <= no.low <= no.high <= 1:
            return self.either(test, no)
        if yes.constant == 0:
            return self.multiply(self.not_(test), no)
        return self.operation(_select, (test, yes, no), min(yes.low, no.low), max(yes.high, no.high))

    def look_up(self, table: Sequence[int], index: Value) -> Value:
        """`index` lies within the table."""
        reachable = table[index.low : index.high + 1]
        if index.constant is not None:
            return self.constant(reachable[0])
        if list(reachable) == list(range(index.low, index.high + 1)):
            return index
        return self.operation(_look_up(tuple(table)), (index,), min(reachable), max(reachable))

    def known_within(self, value: Value, low: int, high: int) -> Value:
        """The same value, where the caller knows its range better than the operations did."""
        low, high = max(low, value.low), min(high, value.high)
        if value.known or (low, high) == (value.low, value.high):
            return value
        narrower = self.applied(_same, (value,), low, high)
        if narrower.constant is None and narrower.dtype is value.dtype:
            narrower.name = value.name  # one column serves both, so nothing has to run
        return narrower

    def checked(
        self, value: Value, low: int, high: int, witnesses: Sequence[Value], refusal: Callable[..., Any]
    ) -> Value:
        """The value, if it is in range. If not, raises `refusal` of it and the witnesses in that trial."""

        def check(*columns: Column) -> Column:
            wrong = (columns[0] < low) | (columns[0] > high)
            if np.any(wrong):
                wrong, *spread = np.broadcast_arrays(wrong, *columns)
                raise refusal(*(int(column.flat[wrong.argmax()]) for column in spread))
            return columns[0]

        ends = min(max(value.low, low), high), max(min(value.high, high), low)
        return self.act(check, (value, *witnesses), *ends)
