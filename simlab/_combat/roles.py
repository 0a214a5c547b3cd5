"""Whom a rule is about, and the names that every game has for them."""

from dataclasses import dataclass

from simlab._rules.graph import Value

ACTOR, TARGET, OTHER = "actor", "target", "other"
ALLIES, ENEMIES, FALLEN_ALLIES = HEADCOUNTS = ("allies", "enemies", "fallen_allies")
PROVIDED = (*HEADCOUNTS, "name", "number", "place", "surprised", "action")
TURN = "turn"


@dataclass(eq=False)
class Fighter:
    """In each trial, the one whom `index` numbers. If that has an axis of fighters, each of them at once."""

    role: str
    index: Value
    mask: Value | None = None
    """The same, as a 1 in their row. Where it has none, there is no such fighter."""
    is_actors_own: bool = False
    """Whether this is sure to be the fighter whose action it is."""


def of_role(role: str, column: str) -> str:
    """The name of a column that has one fighter's value in each row of a moment."""
    return f"{role}|{column}"
