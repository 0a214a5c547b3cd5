"""The tree of a rule. Every node knows the text that it was read from."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TypeAlias

from simlab._dice.die import Die
from simlab._errors import StudyError

_QUOTED_LENGTH = 100


def _without_numbers(text: str) -> str:
    return re.sub("[0-9]+", "0", text)


def opening_of(text: str) -> str:
    """The name that a line sets, or its keyword and the word after."""
    return _without_numbers(" ".join(re.findall(r"[\w.]+", text.partition("=")[0])[:2]))


@dataclass(frozen=True)
class Line:
    """One line of a rule, without its indent and comment."""

    text: str
    key: str
    """The key that holds the rule, such as "actions.attack.rule"."""
    label: str
    """Tells it from that rule's other lines, and survives most edits to them and to itself."""
    place: str
    """The file and line, for messages."""

    @property
    def quoted(self) -> str:
        shown = self.text if len(self.text) <= _QUOTED_LENGTH else self.text[: _QUOTED_LENGTH - 3] + "..."
        return f"{self.place}: `{shown}`"

    def error(self, problem: object) -> StudyError:
        return StudyError(f"{self.quoted}: {problem}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except StudyError as error:
            raise self.error(error) from None


@dataclass(frozen=True)
class Node:
    line: Line
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.line.text[self.start : self.end]

    @cached_property
    def label(self) -> str:
        """Tells it from the rest of its line, and survives a change of numbers or arguments."""
        own = _without_numbers(self.name if isinstance(self, Call) else self.text)
        return f"{own} {_without_numbers(self.line.text[: self.start]).count(own)}"

    def error(self, problem: object) -> StudyError:
        return self.line.error(problem)


@dataclass(frozen=True)
class Literal(Node):
    value: bool | int | Fraction | str | Die


@dataclass(frozen=True)
class Name(Node):
    name: str


@dataclass(frozen=True)
class Member(Node):
    owner: Node
    name: str


@dataclass(frozen=True)
class Listed(Node):
    items: tuple[Node, ...]


@dataclass(frozen=True)
class Item(Node):
    numbers: Node
    index: Node


@dataclass(frozen=True)
class Call(Node):
    name: str
    arguments: tuple[Node, ...]


@dataclass(frozen=True)
class Negated(Node):
    operand: Node


@dataclass(frozen=True)
class Not(Node):
    operand: Node


@dataclass(frozen=True)
class Arithmetic(Node):
    operator: str
    left: Node
    right: Node


@dataclass(frozen=True)
class Comparison(Node):
    """A chain, as in 1 < x <= 5."""

    operators: tuple[str, ...]
    operands: tuple[Node, ...]


@dataclass(frozen=True)
class Logic(Node):
    operator: str
    operands: tuple[Node, ...]


@dataclass(frozen=True)
class Conditional(Node):
    test: Node
    then: Node
    otherwise: Node


class _Statement:
    @cached_property
    def may_return(self) -> bool:
        return any(isinstance(statement, Return) for statement in statements_in([self]))  # type: ignore[list-item]

    @cached_property
    def names_used(self) -> set[str]:
        nodes = (node for statement in statements_in([self]) for node in nodes_in(statement))  # type: ignore[list-item]
        return {node.name for node in nodes if isinstance(node, Name)}


@dataclass(frozen=True)
class Assign(_Statement):
    line: Line
    target: Name | Member | Item
    operator: str
    """ "+" or "-" to add or take away, and empty to set."""
    value: Node


@dataclass(frozen=True)
class If(_Statement):
    line: Line
    test: Node
    then: "Body"
    otherwise: "Body"


@dataclass(frozen=True)
class Repeat(_Statement):
    line: Line
    count: Node
    body: "Body"


@dataclass(frozen=True)
class Scatter(_Statement):
    """for place, kind in scatter(FACES, COUNT, ...):"""

    line: Line
    names: tuple[str, ...]
    call: Call
    body: "Body"


@dataclass(frozen=True)
class While(_Statement):
    line: Line
    test: Node
    body: "Body"


@dataclass(frozen=True)
class Return(_Statement):
    line: Line
    value: Node


@dataclass(frozen=True)
class Perform(_Statement):
    """A formula, used for what it does and not for a result."""

    line: Line
    call: Call


Statement: TypeAlias = Assign | If | Repeat | Scatter | While | Return | Perform
Body: TypeAlias = tuple[Statement, ...]


@dataclass(frozen=True)
class Formula:
    parameters: tuple[str, ...]
    body: Body
    is_told: bool = True
    """Whether a replay shows its lines, and not just its value."""

    @cached_property
    def names_set(self) -> list[str]:
        return names_set_in(self.body)

    @cached_property
    def may_return(self) -> bool:
        return has_return(self.body)


def statements_in(body: Sequence[Statement]) -> Iterator[Statement]:
    """Every statement, however deeply indented."""
    for statement in body:
        yield statement
        if isinstance(statement, If):
            yield from statements_in((*statement.then, *statement.otherwise))
        elif isinstance(statement, Repeat | Scatter | While):
            yield from statements_in(statement.body)


def nodes_in(tree: Node | Statement) -> Iterator[Node]:
    """Every expression on one line, with all its parts."""
    for part in list(vars(tree).values()):
        for node in part if isinstance(part, tuple) else [part]:
            if isinstance(node, Node):
                yield from nodes_in(node)
    if isinstance(tree, Node):
        yield tree


def assignments_in(body: Body) -> Iterator[Assign]:
    return (statement for statement in statements_in(body) if isinstance(statement, Assign))


def names_set_in(body: Body) -> list[str]:
    targets = (statement.target for statement in assignments_in(body))
    given = (name for it in statements_in(body) if isinstance(it, Scatter) for name in it.names)
    return list(dict.fromkeys([*(target.name for target in targets if isinstance(target, Name)), *given]))


def has_return(body: Sequence[Statement]) -> bool:
    return any(statement.may_return for statement in body)
