"""Which goals no candidate meets together."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simlab._analysis.results import Floats
from simlab._balance.tuning.candidates import Candidates


@dataclass(frozen=True)
class Conflict:
    """Goals that no candidate met together, though one met the rest once any of them was dropped."""

    goals: tuple[int, ...]
    checks: tuple[int, ...]
    """Those of their checks that are enough to clash."""
    reached: Floats
    """Every finite figure that the first of these checks took."""


def conflicts(tried: Candidates) -> list[Conflict]:
    """Conflicts with no goal in common, until the goals that remain can all be met."""
    checks = tried.checks
    figures = np.array(list(tried.figures.values()))
    met = checks.met(figures)
    by_goal: dict[int, Any] = {
        goal: met[:, checks.goal == goal].all(axis=1) for goal in np.unique(checks.goal).tolist()
    }
    found = []
    while by_goal and not np.all(list(by_goal.values()), axis=0).any():
        goals = _minimal(by_goal)
        own = _minimal({at: met[:, at] for at in np.flatnonzero(np.isin(checks.goal, goals)).tolist()})
        reached = figures[:, own[0]]
        found.append(Conflict(goals, own, np.unique(reached[np.isfinite(reached)])))
        by_goal = {goal: column for goal, column in by_goal.items() if goal not in goals}
    return found


def _minimal(met: dict[int, NDArray[np.bool_]]) -> tuple[int, ...]:
    """Some of these demands that no candidate meets together, and none of which can be spared."""
    alone = next((name for name, column in met.items() if not column.any()), None)
    if alone is not None:
        return (alone,)
    failures = np.sum([~column for column in met.values()], axis=0)
    kept = []
    for name in reversed(met):
        if (without := failures - ~met[name]).all():
            failures = without
        else:
            kept.append(name)
    return tuple(sorted(kept))
