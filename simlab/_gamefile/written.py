"""A value of a game file, which knows where it was written."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from simlab import _limits as limits
from simlab._dice.die import Die
from simlab._dice.notation import parse_die
from simlab._errors import StudyError, quoted, unknown
from simlab._rules.dice import effort_of
from simlab._rules.parsing import Passage, parse_rule, parse_value
from simlab._rules.syntax import Body, Line, Node

_OPENING = re.compile(r"""[ \t]*("{3}|'{3})(\n?)""")


@dataclass(frozen=True)
class Document:
    """A game as TOML has it. One that was given as a dict has no `text`."""

    name: str
    tables: Mapping[str, Any]
    text: str = ""
    find_offsets: Callable[[str], Mapping[Any, int]] = lambda _: {}
    _dice: set[str] = field(default_factory=set)
    _spent: Counter[str] = field(default_factory=Counter)

    @cached_property
    def offsets(self) -> Mapping[Any, int]:
        return self.find_offsets(self.text)

    def admit(self, die: Die) -> Die:
        """Large dice are slow to work out, so a file may have only so many."""
        if die.name not in self._dice:
            self._dice.add(die.name)
            self._spent["dice"] += effort_of(die)
        limits.GAME_DICE.check(self._spent["dice"])
        return die

    def count_lines(self, text: str) -> None:
        self._spent["lines"] += sum(bool(line.partition("#")[0].strip()) for line in text.split("\n"))
        limits.GAME_LINES.check(self._spent["lines"])


@dataclass(frozen=True)
class Written:
    value: Any
    path: tuple[str, ...]
    document: Document

    @property
    def key(self) -> str:
        return ".".join(self.path)

    def place(self, inner: int = 0) -> str:
        """The file and line, `inner` lines into a text of several."""
        document = self.document
        paths = (self.path[:length] for length in range(len(self.path), 0, -1))
        offset = next((document.offsets[path] for path in paths if path in document.offsets), None)
        if offset is None:
            return f"{document.name}, {self.key}" if self.key else document.name
        line = document.text.count("\n", 0, offset) + 1
        if inner >= 0 and (opening := _OPENING.match(document.text, offset)):
            line += inner + len(opening[2])
        return f"{document.name}, line {line}"

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except StudyError as error:
            raise self.error(error) from None

    def error(self, problem: object) -> StudyError:
        place = self.place(-1)
        return StudyError(
            f"{place}: {problem}" if place.endswith(self.key) else f"{place}: {self.key}: {problem}"
        )

    def items(
        self, known: Collection[str] | None = None, limit: limits.Limit | None = limits.GAME_ITEMS
    ) -> dict[str, "Written"]:
        """The values of a table, which may have only the `known` keys."""
        if not isinstance(self.value, Mapping):
            raise self.error(f"{quoted(self.value)} is not a table; write its keys under [{self.key}]")
        if limit:
            with self.blamed():
                limit.check(len(self.value))
        found = {
            str(name): Written(value, (*self.path, str(name)), self.document)
            for name, value in self.value.items()
        }
        for name, written in found.items():
            if known is not None and name not in known:
                raise written.error(unknown("key", name, known))
        return found

    def of_type(self, kind: type, wanted: str) -> Any:
        if not isinstance(self.value, kind):
            raise self.error(f"{quoted(self.value)} is not {wanted}")
        return self.value

    def words(self) -> str:
        return " ".join(self.of_type(str, "text; put it in quotes").split())

    def truth(self) -> bool:
        return bool(self.of_type(bool, "true or false"))

    def names(self, known: Collection[str] | None = None, kind: str = "name") -> tuple[str, ...]:
        """A list of words, or one by itself."""
        found = [self.value] if isinstance(self.value, str) else self.value
        if not isinstance(found, list | tuple) or not all(isinstance(name, str) for name in found):
            raise self.error(f"{quoted(self.value)} is not a list of names in quotes")
        for name in found:
            if known is not None and name not in known:
                raise self.error(unknown(kind, name, known))
        return tuple(found)

    def get(self, key: str) -> "Written | None":
        """One key, if this is a table that has it."""
        is_there = isinstance(self.value, Mapping) and key in self.value
        return self.standing_in(key, self.value[key]) if is_there else None

    def passage(self) -> Passage:
        if isinstance(self.value, bool | int | float):
            with self.blamed():
                limits.NUMBER.check(abs(self.value))
            text = str(self.value).lower()
        else:
            text = self.of_type(str, "a number, or a formula in quotes")
            with self.blamed():
                self.document.count_lines(text)
        return Passage(text, self.key, self.place, lambda die: self.document.admit(parse_die(die)))

    def expression(self) -> Node:
        return parse_value(self.passage())

    def rule(self) -> Body:
        self.of_type(str, "a rule; write its lines between ''' and '''")
        return parse_rule(self.passage())

    def line(self) -> Line:
        """This key, for a message about it."""
        return Line(self.key, self.key, "", self.place(-1))

    def standing_in(self, name: str, value: Any) -> "Written":
        """The value that one of this table's keys has when it is left out."""
        return Written(value, (*self.path, name), self.document)
