"""What each flip of a ruling does, and their ranking."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from simlab._balance.compare_changes import Move
from simlab._balance.rulings_in_force import Choice
from simlab._engine.evaluation import Method
from simlab._engine.intervals import Estimate
from simlab._study.rows import Rows


class Skipped(Enum):
    SQUAD_DIFFERS = auto()
    SWEPT = auto()
    NO_OTHER_VALUE = auto()


@dataclass(frozen=True)
class Flip:
    """What one other value of one choice does."""

    choice: Choice
    value: Any
    largest: Move | None
    """None if nothing moves, or nothing by more than luck could explain."""
    shift: Estimate
    """Without a `largest` it is 0, and its interval spans those of all the figures."""
    typical_shift: float
    """The median, over the rows that move, of how far the metric of `largest` moves there."""
    rows: int
    """How many rows move, in any metric."""
    engine: str
    trials: int


@dataclass(frozen=True)
class Ranking:
    flips: list[Flip]
    """The largest shift first."""
    skipped: dict[str, Skipped | str]
    """Why a key was not tried, or the error with which one of its values was refused."""
    rows: Rows
    kinds: dict[str, str]
    capped: Method | None
    """The method, if some difference reached its cap on trials before its precision."""
    stopped_at: int | None
    """The trials after which a flip that had changed none of them was played no further."""
    of_game: bool = False
    """Whether it is of a game with no study."""

    @property
    def in_points(self) -> bool:
        """Whether shifts are shares, as rates are. One mean alone keeps its own unit."""
        return are_points(self.kinds)


def are_points(kinds: Mapping[str, str]) -> bool:
    return len(kinds) > 1 or set(kinds.values()) <= {"rate", "flag"}
