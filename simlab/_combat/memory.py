"""What formulas gave, so that one is not followed again while the state that it read stays the same."""

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING

from simlab._combat.roles import Fighter
from simlab._rules.graph import Value
from simlab._rules.meanings import Meaning

if TYPE_CHECKING:
    from simlab._combat.scope import Scope

Read = tuple[Fighter | None, str, Value]


class Memory:
    def __init__(self, scope: "Scope") -> None:
        self._scope = scope
        self.trail: list[Read] = []
        """All that has been read of the state."""
        self._found: dict[Hashable, tuple[Meaning, tuple[Read, ...]]] = {}

    def forget(self) -> None:
        """So that the keys which are read from now on are noted, even if they have been read before."""
        self._found.clear()

    def recalled(self, key: Hashable, work: Callable[[], Meaning]) -> Meaning:
        scope, first = self._scope, len(self.trail)
        if known := self._found.get(key):
            # Reading it again also notes that the program in hand uses it.
            for fighter, column, value in known[1]:
                if scope.own(fighter, column) is not value:
                    break
            else:
                return known[0]
        done = scope.changes, scope.graph.effects_made
        found = work()
        if done == (scope.changes, scope.graph.effects_made):
            self._found[key] = found, tuple(dict.fromkeys(self.trail[first:]))
        return found
