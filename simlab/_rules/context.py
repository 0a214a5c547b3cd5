"""What is known while one rule is turned into a graph: its names, its words, and where it has got to."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np

from simlab import _limits as limits
from simlab._errors import StudyError
from simlab._rules.arithmetic import Arithmetic
from simlab._rules.function import Function
from simlab._rules.graph import Block, Exit, Value
from simlab._rules.meanings import Group, Meaning, Number, Ratio, Word, values_in
from simlab._rules.syntax import Call, Formula, Line, Node
from simlab._rules.telling import Teller, shown


class World(Protocol):
    """The game around a rule."""

    @property
    def formulas(self) -> Mapping[str, Formula | Function]: ...

    @property
    def outer(self) -> Group:
        """The names that every rule can read, such as actor, rules and the scenario's."""

    def outer_names(self) -> Collection[str]: ...

    def own_names(self) -> Collection[str]:
        """A fighter's stats, state and conditions."""

    def table_names(self) -> Sequence[str]: ...

    def provided(self, name: str, node: Node, own: Group | None) -> Meaning | None:
        """What a name such as turn means, where neither the game nor the rule has a use of its own for it."""

    def function(self, call: Call) -> Meaning | None:
        """The result of a function that knows about fighters, or None if the call is of no such function."""

    def recalled(self, key: Hashable, work: Callable[[], Meaning]) -> Meaning:
        """What the work gives, which may be what it gave the last time that it had this key."""

    def spellings(self) -> Mapping[str, str]:
        """How a rule writes each of the game's names, such as rules.tie for tie."""


@dataclass(slots=True)
class Frame:
    """A rule, or one use of a formula."""

    address: str
    local_names: Sequence[str] = ()
    own: Group | None = None
    """The fighter whom a bare name means, where that is allowed."""
    formulas: tuple[str, ...] = ()
    """The formulas that are in use, outermost first."""
    part: str = ""
    """Sets apart the luck of lines that are followed more than once."""

    def key(self, name: str) -> str:
        return f"{self.address}:{name}"


class Addition(NamedTuple):
    """A change to a name or to some state."""

    key: str
    block: Block
    amount: Value | None
    """None if it is set outright."""
    bounds: tuple[int, int] = (-limits.RULE_VALUE.most, limits.RULE_VALUE.most)


@dataclass(slots=True)
class Restoring:
    """Puts back some attributes after a with statement. It is entered too often for contextlib."""

    owner: object
    values: dict[str, Any]

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        for name, value in self.values.items():
            setattr(self.owner, name, value)


@dataclass
class Context:
    world: World
    pool_needs: dict[str, set[Any]] = field(default_factory=dict)
    """What is read from each pool that a name keeps. A rule is gone through until this stops growing."""
    teller: Teller | None = None
    prunes: bool = False
    """Whether to pass over what this study never reaches, in rules that have been checked already."""
    axes: int = 0
    """Those of the fighters who are being considered all at once."""
    asks_if_given: bool = False
    """Whether a field is being read only to learn if the study gives it."""
    no_dice: str = ""
    """Where dice are not allowed, the name of that place."""
    graph: Arithmetic = field(default_factory=Arithmetic)
    names: dict[str, Meaning] = field(default_factory=dict)
    """Local names by their frame's key, and state by its column."""
    frame: Frame = field(default_factory=lambda: Frame(""))
    words: list[str] = field(default_factory=lambda: [""])
    notes: dict[str, None] = field(default_factory=dict)
    """What a reader of the results should be told about the rule's dice."""
    is_by_place: bool = False
    """Whether `scatter` deals with one place at a time."""
    additions: list[Addition] = field(default_factory=list)
    carried: list[tuple[str, Exit]] = field(default_factory=list)
    """The numbers that loops take from round to round, by the keys of their names."""
    visits: int = 0
    _terms: list[tuple[Node, Meaning]] = field(default_factory=list)
    _depth: int = 0
    _labels: dict[Hashable, str] = field(default_factory=dict)
    _codes: dict[str, int] = field(default_factory=lambda: {"": 0})

    def begin(self, pool_needs: dict[str, set[Any]], teller: Teller | None, prunes: bool) -> None:
        """Start another program in the same graph."""
        self.pool_needs, self.teller, self.prunes, self.is_by_place = pool_needs, teller, prunes, False
        self.names, self.additions, self.carried, self._terms, self.visits = {}, [], [], [], 0
        self.graph.begin()

    def label_of_either(self, test: Value, yes: Group, no: Group) -> str:
        return self._labels.setdefault((test, yes.label, no.label), f"either {len(self._labels)}")

    def code_of(self, word: str) -> int:
        if (code := self._codes.setdefault(word, len(self.words))) == len(self.words):
            self.words.append(word)
        return code

    def word(self, options: Sequence[str], pick: Value, known: frozenset[str] | None) -> Word:
        if pick.constant is not None:
            return Word(self.graph.constant(self.code_of(options[pick.low])), known)
        return Word(self.graph.look_up([self.code_of(option) for option in options], pick), known)

    def address(self, node: Node | Line) -> str:
        """It fixes a roll's luck, so two versions of a game can be compared on the same dice."""
        line, part = (node, "") if isinstance(node, Line) else (node.line, f":{node.label}")
        return f"{self.frame.address}{self.frame.part}/{line.key}:{line.label}{part}"

    def visiting(self, line: Line) -> "Context":
        """For use in a with statement, which is entered for every term and so is kept light."""
        self._depth, self.visits = self._depth + 1, self.visits + 1
        if self._depth > limits.RULE_DEPTH.most or self.visits > limits.RULE_SIZE.most:
            with line.blamed():
                limits.RULE_DEPTH.check(self._depth)
                limits.RULE_SIZE.check(self.visits)
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self._depth -= 1

    def within(self, frame: Frame, *, told: bool = True) -> Restoring:
        outer = Restoring(self, {"frame": self.frame, "teller": self.teller, "_terms": self._terms})
        self.frame, self.teller, self._terms = frame, self.teller if told else None, []
        return outer

    def begin_line(self) -> None:
        self._terms = []

    def note_term(self, node: Node, meaning: Meaning, die: Meaning | None = None) -> None:
        """Keep a term's value for a replay, and for the message if its line goes wrong."""
        if isinstance(meaning, (Number, Ratio)):
            self._terms.append((node, meaning))
        if teller := self.teller:
            self.record(lambda *texts: teller.term(node, *texts), meaning, *([die] if die else []))

    def record(self, take: Callable[..., None], *meanings: Meaning) -> None:
        """In a replay, pass the meanings to `take` as text."""
        parts, words = [shown(meaning) for meaning in meanings], self.words

        def note(*columns: Any) -> Any:
            numbers = iter(int(np.ravel(column)[0]) for column in columns)
            take(*(text([next(numbers) for _ in values], words) for values, text in parts))
            return np.zeros(1, np.int8)

        self.graph.act(note, [value for values, _ in parts for value in values], 0, 0)

    def checked(self, node: Node, value: Value, low: int, high: int, problem: Callable[[int], str]) -> Value:
        """A value that must lie in a range. If it does not, the message gives the line's terms."""
        if low <= value.low and value.high <= high:
            return value
        terms = {
            (term.text, meaning): shown(meaning)
            for term, meaning in self._terms
            if all(self.graph.block.lies_in(part.block) for part in values_in(meaning))
        }

        def refusal(wrong: int, *witnessed: int) -> StudyError:
            numbers = iter(witnessed)
            said = [
                f"{term} is {text([next(numbers) for _ in of], ())}"
                for (term, _), (of, text) in terms.items()
            ]
            cause, _, fix = problem(wrong).partition("; ")
            return node.error(f"{cause}{' when ' if said else ''}{', '.join(said)}; {fix}")

        witnesses = [value for values, _ in terms.values() for value in values]
        return self.graph.checked(value, low, high, witnesses, refusal)

    def limited(self, node: Node, value: Value, limit: limits.Limit, times: int = 1) -> Value:
        """A value that, multiplied by `times`, must be within a limit."""
        if max(-value.low, value.high) * times <= limit.most:
            return value

        def problem(wrong: int) -> str:
            return f"{wrong * times:,} is over the limit of {limit.most:,} {limit.of}; {limit.remedy}"

        return self.checked(node, value, -(limit.most // times), limit.most // times, problem)
