"""What an expression can stand for, in terms of a graph's values.

None is ever changed. The commonest are not frozen only because that makes them slow to create.
"""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, TypeAlias

from simlab._dice.die import Die
from simlab._rules.graph import Value
from simlab._rules.syntax import Node

SIZE, FACE = "size", "face"
"""Among a pool's readings, its number of dice; and as (FACE, n), how many of them show n."""


@dataclass(slots=True, unsafe_hash=True)
class Number:
    value: Value
    is_truth: bool = False
    kind: ClassVar = "a number"


@dataclass(slots=True, unsafe_hash=True)
class Ratio:
    """The exact result of a division. `bottom` is 1 or more."""

    top: Value
    bottom: Value
    kind: ClassVar = "a fraction"


@dataclass(slots=True, unsafe_hash=True)
class Word:
    """Text, held as its number among all the words that a rule meets."""

    code: Value
    options: frozenset[str] | None
    """What it can be; None for free text."""
    kind: ClassVar = "text"


@dataclass(frozen=True)
class Words:
    """Some of the `options`, as a bit for each."""

    bits: Value
    options: tuple[str, ...]
    kind: ClassVar = "a list of words"


@dataclass(slots=True, unsafe_hash=True)
class Numbers:
    items: tuple[Value, ...]
    kind: ClassVar = "a list"


@dataclass(frozen=True)
class DieChoice:
    """The one of `options` that `pick` numbers."""

    options: tuple[Die, ...]
    pick: Value

    @property
    def possible(self) -> tuple[Die, ...]:
        return self.options[self.pick.low : self.pick.high + 1]


@dataclass(frozen=True)
class Dice:
    """Dice that have not been rolled: the sum of the `rolled` and `fixed` parts, by name, and the `bonus`."""

    rolled: Mapping[str, DieChoice]
    fixed: Mapping[str, DieChoice]
    """The stats that a cell such as d4+Str adds, where those are dice too."""
    bonus: Value
    kind: ClassVar = "dice"


@dataclass(frozen=True)
class UnrolledPool:
    size: Value
    die: DieChoice
    address: str
    node: Node
    kind: ClassVar = "a pool"

    @cached_property
    def faces(self) -> list[int]:
        """All that one of its dice may show, from the highest down."""
        return sorted({face for die in self.die.possible for face in die.values}, reverse=True)


@dataclass(frozen=True)
class Pool:
    """A pool that has been rolled, as the `readings` that the rule takes from it."""

    addresses: frozenset[str]
    """The rolls that it may have come from."""
    readings: Mapping[Hashable, Value]
    kind: ClassVar = "a pool"


Assigner: TypeAlias = Callable[[str, Value, Value | None, Node], None]
"""Takes a member's name, its new value, and the amount if that came of += or -=."""


@dataclass(slots=True, unsafe_hash=True)
class Group:
    """Something with members, such as a fighter, a weapon or the rules."""

    label: str
    """Groups with the same label are taken for one another, in all of a model's programs."""
    member: Callable[[str, Node], "Meaning"] = field(compare=False)
    assign: Assigner | None = field(default=None, compare=False)
    word: Word | None = None
    """For an entry of a table, its name."""
    kind: ClassVar = "a group of values"


@dataclass(slots=True, unsafe_hash=True)
class Unset:
    """A name that the lines taken did not set. It serves as 0, false or an empty pool."""

    kind: ClassVar = "0"


@dataclass(frozen=True)
class Clash:
    """A name that different lines set to things which do not mix. Only reading it is a mistake."""

    kinds: tuple[str, str]
    kind: ClassVar = "two kinds of thing"


Meaning: TypeAlias = (
    Number | Ratio | Word | Words | Numbers | Dice | UnrolledPool | Pool | Group | Unset | Clash
)


def values_in(meaning: Meaning) -> tuple[Value, ...]:
    """The values that a stored meaning is made of."""
    match meaning:
        case Number(value) | Word(value) | Group(word=Word(value)):
            return (value,)
        case Ratio(top, bottom):
            return top, bottom
        case Numbers(items):
            return items
        case Pool(_, readings):
            return tuple(readings.values())
    return ()
