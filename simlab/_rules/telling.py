"""A rule's lines as a replay shows them: the designer's own text, with the value of each term."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TypeAlias

from simlab._rules.graph import Value
from simlab._rules.meanings import (
    FACE,
    SIZE,
    Dice,
    Group,
    Meaning,
    Number,
    Numbers,
    Pool,
    Ratio,
    Word,
    values_in,
)
from simlab._rules.syntax import Line, Node

Wording: TypeAlias = Callable[[Sequence[int], Sequence[str]], str]
"""From the numbers of some values in one trial, and the rule's words."""


def shown(meaning: Meaning) -> tuple[Sequence[Value], Wording]:
    if isinstance(meaning, Dice):
        choices = [*meaning.rolled.values(), *meaning.fixed.values()]

        def dice(numbers: Sequence[int], _: Sequence[str]) -> str:
            rolled = [choice.options[pick] for choice, pick in zip(choices, numbers, strict=False)]
            fixed = sum(die.lowest for die in rolled if die.lowest == die.highest)
            names = "+".join(die.name for die in rolled if die.lowest != die.highest)
            added = numbers[-1] + fixed
            return f"{names}{added:+d}" if names and added else names

        return [*(choice.pick for choice in choices), meaning.bonus], dice

    def text(numbers: Sequence[int], words: Sequence[str]) -> str:
        match meaning:
            case Number(is_truth=True):
                return "true" if numbers[0] else "false"
            case Number() | Ratio():
                return str(Fraction(*numbers))
            case Word() | Group(word=Word()):
                return words[numbers[0]] or "0"
            case Pool(_, readings):
                return _pool(dict(zip(readings, numbers, strict=True)))
            case Group() | Numbers():
                return ""
        return "0"

    return values_in(meaning), text


def _pool(readings: Mapping[Hashable, int]) -> str:
    counts = {key[1]: n for key, n in readings.items() if isinstance(key, tuple) and key[0] == FACE}
    faces = [str(face) for face in sorted(counts, reverse=True) for _ in range(counts[face])]
    size = readings.get(SIZE, 0)
    return ", ".join(faces) if faces else f"{size or 'no'} {'die' if size == 1 else 'dice'}"


@dataclass
class Teller:
    """Collects the lines of one trial."""

    indent: int = 2
    """That of a rule's first lines."""
    lines: list[str] = field(default_factory=list)
    standing: list[int] = field(default_factory=list)
    """In a fight, who was in when that was last told."""
    _terms: dict[Line, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    _rolled: set[Line] = field(default_factory=set)
    _heading: tuple[int, str] | None = None

    def say(self, indent: int, text: str, *, if_followed: bool = False) -> None:
        """With `if_followed`, it is a heading that is left out unless something comes under it."""
        if self._heading and indent > self._heading[0]:
            self.lines.append("  " * self._heading[0] + self._heading[1])
        self._heading = (indent, text) if if_followed else None
        if not if_followed:
            self.lines.append("  " * indent + text)

    def has_just_said_under(self, indent: int) -> bool:
        return not self._heading and bool(self.lines) and self.lines[-1].startswith("  " * (indent + 1))

    def term(self, node: Node, value: str, dice: str = "") -> None:
        if dice:
            self._rolled.add(node.line)
        named = f"{dice}: {value}" if dice and dice.casefold() != node.text.casefold() else value
        if named:
            self._terms[node.line][node.end] = named

    def line(self, line: Line, indent: int, span: slice, before: str, after: str, *, matters: bool) -> None:
        """Tell part of a line, if it mattered or dice were rolled for it."""
        text, terms = line.text[: span.stop], self._terms.pop(line, {})
        for end in sorted(terms, reverse=True):
            text = f"{text[:end]} ({terms[end]}){text[end:]}"
        if matters or line in self._rolled:
            self.say(indent, f"{before}{text[span.start :]}{after}")
        self._rolled.discard(line)
