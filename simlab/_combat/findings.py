"""What following a game's rules has shown: which state can change, how far, and who touches it.

A column that no rule changes is a table of its starts. Rules are followed until a pass shows nothing new.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from numpy.typing import NDArray

from simlab._rules.graph import Value

COMING = "coming "
"""Before a column's name: the column as simultaneous actions have left it, which none of them sees."""
ADDED, SET = "added to ", "set in "
"""Before a column's name, with phases: what a moment adds, and what it sets, counting the least as 1."""
TURN_NUMBER, PHASE, OPENING, PLACE, ACTION = "turn", "phase", "opening", "place", "action"
_SHARED = "scene "
# What is set, and not added to, gets this many passes in which to settle within its bounds.
_PASSES_TO_SETTLE = 2

Span = tuple[int, int]


def column_of(name: str, is_shared: bool = False) -> str:
    return _SHARED + name if is_shared else f"state {name}"


@lru_cache(maxsize=4096)
def is_shared(column: str) -> bool:
    return column.removeprefix(COMING).startswith(_SHARED)


def name_in(column: str) -> str:
    return column.removeprefix(COMING).partition(" ")[2]


@dataclass
class Findings:
    starts: dict[str, NDArray[Any]] = field(default_factory=dict)
    """Each column as [fighter, case]."""
    spans: dict[str, Span] = field(default_factory=dict)
    """The least and most of each column that rules change."""
    two_way: set[str] = field(default_factory=set)
    """Columns that are both added to and taken from."""
    read: set[str] = field(default_factory=set)
    """The keys that rules mention, as "ROLE.STAT", "TABLE.COLUMN", "rules.NAME" or a scenario's name."""
    read_to_start: dict[str, set[str]] = field(default_factory=dict)
    changed_in_steps: set[str] = field(default_factory=set)
    read_in_steps: set[str] = field(default_factory=set)
    """Both are of steps that may be simultaneous."""
    _start_spans: dict[str, Span] = field(default_factory=dict)
    _reached: dict[str, Span] = field(default_factory=dict)
    _signs: dict[str, set[bool]] = field(default_factory=lambda: defaultdict(set))
    _growths: Counter[str] = field(default_factory=Counter)

    def note_read(self, role: str, name: str) -> None:
        self.read.add(f"{role}.{name}")
        for key in self.read_to_start.get(name, ()):
            self.read.add(key.replace("everyone.", f"{role}."))

    def span_of(self, column: str) -> Span:
        if column not in self._start_spans:
            self._start_spans[column] = int(self.starts[column].min()), int(self.starts[column].max())
        return self.spans.get(column) or self._start_spans[column]

    def coming_span(self, column: str) -> Span:
        """Until a moment is over, a two-way column may pass its bounds: a fatal wound outweighs first aid."""
        low, high = self.span_of(column)
        return (2 * low - high, 2 * high - low) if column in self.two_way else (low, high)

    def note_change(self, column: str, value: Value, added: Value | None, bounds: Span) -> None:
        was = self.span_of(column)
        low, high = self._reached.get(column, was)
        jumps = added is not None or self._growths[column] >= _PASSES_TO_SETTLE
        if value.low < was[0]:
            low = min(low, bounds[0] if jumps else value.low)
        if value.high > was[1]:
            high = max(high, bounds[1] if jumps else value.high)
        self._reached[column] = low, high
        if added:
            self._signs[column].update(end > 0 for end in (added.low, added.high) if end)

    def could_be_seen_early(self, column: str) -> bool:
        return column in self.changed_in_steps and column in self.read_in_steps

    def about(self, column: str) -> tuple[Any, ...]:
        """All that a rule which uses a column relies on."""
        return self.spans.get(column), column in self.two_way, self.could_be_seen_early(column)

    def widen(self) -> None:
        """Take in the changes that a pass has noted."""
        grown = {
            c: span for c, span in self._reached.items() if span != self.spans.get(c) and span[0] < span[1]
        }
        self._growths.update(grown.keys())
        self.spans |= grown
        self.two_way |= {column for column, signs in self._signs.items() if len(signs) > 1}


@dataclass
class Uses:
    """How one program uses the columns."""

    all: set[str] = field(default_factory=set)
    of_others: set[str] = field(default_factory=set)
    """Those that it reads or changes of anyone but its actor."""
    added_to: set[str] = field(default_factory=set)
    set_to: dict[str, set[tuple[bool, int | None]]] = field(default_factory=lambda: defaultdict(set))
    """Of each assignment with =: whether it is the actor's own, and its value if that is constant."""
