"""A rule as operations on whole numbers, each of which knows its least and its most.

Whatever the ranges decide becomes a constant, and equal operations are made once. An operation has no
position of its own: it is worked out as soon as its operands are, so that a roll can be forgotten early.
Only rolls, checks and the blocks that hold them come in an order.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from simlab._dice.die import Die
from simlab._protocol.model import narrowest


@dataclass(eq=False, slots=True)
class Block:
    """Effects in order. A block inside another runs only where its `test` holds."""

    parent: "Block | None" = None
    depth: int = 0
    effects: list["Effect"] = field(default_factory=list)
    test: "Value | None" = None
    loop: str = ""
    """For a block that runs again while its test holds: where it is written."""
    exits: list["Exit"] = field(default_factory=list)
    may_not_end: bool = False
    """Whether it is a loop that has to run even if nothing comes of it, to find out."""
    axes: int = 0
    """Those of its test and the tests around it."""
    may_repeat: bool = False
    rolls_apart: bool = False
    """Whether it is a loop in which all that no earlier round affects is to be solved by itself."""

    def lies_in(self, other: "Block") -> bool:
        return self is other or (self.parent is not None and self.parent.lies_in(other))


@dataclass(eq=False, slots=True)
class Value:
    name: str
    low: int
    high: int
    block: Block
    after: int = 0
    """How many of its block's effects must come first."""
    source: "Operation | Effect | Exit | None" = None
    """None for a constant or an input."""
    axes: int = 0
    """A bit for each axis of fighters that it may vary along. The first lies next to that of the trials."""
    known: "Known | None" = None
    constant: int | None = field(init=False)

    def __post_init__(self) -> None:
        self.constant = self.low if self.low == self.high else None

    @property
    def dtype(self) -> type[np.signedinteger[Any]]:
        return narrowest(max(-self.low, self.high))


@dataclass(eq=False, slots=True)
class Known:
    """The numbers of a value that no roll affects, as [index, case]. Either axis may have length 1."""

    numbers: NDArray[np.signedinteger[Any]]
    index: Value | None


@dataclass(eq=False, slots=True)
class Operation:
    """A function of arrays that is harmless on any values within the operands' ranges."""

    function: Callable[..., Any]
    operands: tuple[Value, ...]
    order: int


@dataclass(eq=False, slots=True)
class Roll:
    """One roll of the die that `make` gives for the operands' values."""

    address: str
    make: Callable[..., Die]
    operands: tuple[Value, ...]
    result: Value
    rows: int = 0
    """If it is rolled for each fighter, how many they are."""


@dataclass(eq=False, slots=True)
class Act:
    """A function that may refuse or record its operands, and so must see only the trials that reach it."""

    function: Callable[..., Any]
    operands: tuple[Value, ...]
    result: Value


@dataclass(eq=False, slots=True)
class Exit:
    """A value that leaves a block. It is `initial` where the block did not run."""

    block: Block
    inner: Value
    initial: Value
    name: str
    dtype: type[np.signedinteger[Any]]


@dataclass(eq=False, slots=True)
class Decision:
    """A yes or no that best play makes. The operands describe the situation, under the `labels`."""

    name: str
    labels: tuple[str, ...]
    operands: tuple[Value, ...]
    result: Value


Effect: TypeAlias = Roll | Act | Decision | Block


class NeedsOneFighter(Exception):
    """What is being followed for all fighters at once has to be followed for each alone."""


class Graph:
    """It serves several programs, which share all the values that need no effect."""

    def __init__(self) -> None:
        self._base = Block()
        self._numbers = count()
        self._known: dict[Hashable, Value] = {}
        self._constants: dict[int, Value] = {}
        self.effects_made = 0
        self.begin()

    def begin(self) -> None:
        """Start another program."""
        self.root = self.block = Block(self._base, 1)
        self.is_for_all = False
        """Whether a rule is being followed for all fighters at once."""
        self.within = ""
        """It comes before the address of each roll."""
        self.rolls_for = 0
        """How many they are, if such a rule may roll a fixed die for all of them."""

    def _name(self) -> str:
        return f"#{next(self._numbers)}"

    def constant(self, number: int) -> Value:
        if (found := self._constants.get(number)) is None:
            found = self._constants[number] = Value(self._name(), int(number), int(number), self._base)
        return found

    def span(self, low: int, high: int, axes: int = 0) -> Value:
        """A bare range. Unless it is a constant, it cannot be worked out."""
        if low == high:
            return self.constant(low)
        if (key := (low, high, axes)) not in self._known:
            self._known[key] = Value(self._name(), int(low), int(high), self._base, axes=axes)
        return self._known[key]

    def input(self, column: str, low: int, high: int, axes: int = 0) -> Value:
        if low == high:
            return self.constant(low)
        if (key := (column, low, high, axes)) not in self._known:
            self._known[key] = Value(column, low, high, self._base, axes=axes)
        return self._known[key]

    def applied(
        self,
        function: Callable[..., Any],
        operands: Sequence[Value],
        low: int,
        high: int,
        axes: int | None = None,
    ) -> Value:
        """A function of whole arrays. Unless its `axes` are given, it works element by element."""
        if low == high:
            return self.constant(low)
        key = (function, *operands, low, high)
        if key not in self._known:
            block, after, joint = self._base, 0, 0
            for operand in operands:
                joint |= operand.axes
                if (operand.block.depth, operand.after) > (block.depth, after):
                    block, after = operand.block, operand.after
            source = Operation(function, tuple(operands), len(self._known))
            self._known[key] = Value(
                self._name(), low, high, block, after, source, joint if axes is None else axes
            )
        return self._known[key]

    def _result(self, low: int, high: int, operands: Sequence[Value] = ()) -> Value:
        axes = self.block.axes
        for operand in operands:
            axes |= operand.axes
        return Value(self._name(), low, high, self.block, len(self.block.effects) + 1, axes=axes)

    def _add(self, effect: Roll | Act | Decision) -> Value:
        if self.is_for_all and not isinstance(effect, Act):
            raise NeedsOneFighter
        effect.result.source, self.effects_made = effect, self.effects_made + 1
        self.block.effects.append(effect)
        return effect.result if effect.result.constant is None else self.constant(effect.result.low)

    def roll(
        self, address: str, make: Callable[..., Die], operands: Sequence[Value], low: int, high: int
    ) -> Value:
        """`address` fixes the roll's luck, whatever else a study leaves out of the rule."""
        if all(operand.constant is not None for operand in operands):
            die = make(*(operand.low for operand in operands))
            low, high = die.lowest, die.highest
            if self.is_for_all and self.rolls_for and low < high:
                return self._roll_for_all(address, make, operands, low, high)
        if low == high:
            return self.constant(low)
        return self._add(Roll(self.within + address, make, tuple(operands), self._result(low, high)))

    def _roll_for_all(
        self, address: str, make: Callable[..., Die], operands: Sequence[Value], low: int, high: int
    ) -> Value:
        """It is made outside any test that only some of them pass."""
        block = self.block
        while block.axes and block.parent:
            if block.may_repeat:
                raise NeedsOneFighter
            block = block.parent
        result = Value(self._name(), low, high, block, len(block.effects) + 1, axes=1)
        result.source = Roll(address, make, tuple(operands), result, self.rolls_for)
        block.effects.append(result.source)
        self.effects_made += 1
        return result

    def act(self, function: Callable[..., Any], operands: Sequence[Value], low: int, high: int) -> Value:
        return self._add(Act(function, tuple(operands), self._result(low, high, operands)))

    def decision(self, name: str, situation: Mapping[str, Value]) -> Value:
        return self._add(Decision(name, tuple(situation), tuple(situation.values()), self._result(0, 1)))

    def inner_block(self, axes: int = 0) -> "Graph":
        """In a with statement, a block that is thrown away unless it is then attached."""
        self.block = Block(self.block, self.block.depth + 1, axes=self.block.axes | axes)
        return self

    def __enter__(self) -> Block:
        return self.block

    def __exit__(self, *_: object) -> None:
        assert self.block.parent
        self.block = self.block.parent

    def attach(self, block: Block, test: Value) -> None:
        block.test, self.effects_made = test, self.effects_made + block.may_repeat
        self.block.effects.append(block)

    def exit_of(self, block: Block, inner: Value) -> Value:
        """An attached block's value, seen from outside. Where the block did not run, it means nothing."""
        if inner.block is not block:
            return inner
        if (Exit, inner) not in self._known:
            leaving = Exit(block, inner, self.constant(0), self._name(), inner.dtype)
            block.exits.append(leaving)
            self._known[Exit, inner] = self.after_block(leaving, min(inner.low, 0), max(inner.high, 0))
        return self._known[Exit, inner]

    def carried(self, low: int, high: int, axes: int) -> Value:
        """In a loop's block, a value that each round takes from the last. Its Exit is filled in later."""
        if low == high:
            return self.constant(low)
        value = Value(self._name(), low, high, self.block, axes=axes | self.block.axes)
        value.source = Exit(self.block, value, value, value.name, value.dtype)
        self.block.exits.append(value.source)
        return value

    def after_block(self, leaving: Exit, low: int, high: int) -> Value:
        after = self.block.effects.index(leaving.block) + 1
        return Value(
            leaving.name, low, high, self.block, after, leaving, leaving.inner.axes | leaving.block.axes
        )
