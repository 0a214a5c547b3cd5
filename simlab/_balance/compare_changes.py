"""Differences between old and new figures, and the one scale on which they are ranked."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from simlab._analysis.results import Floats
from simlab._engine.evaluation import Method
from simlab._engine.intervals import Estimate
from simlab._engine.states import Index
from simlab._errors import StudyError, located
from simlab._protocol.fields import OneOf

# Exact figures closer than this differ only by how their sums were rounded.
_RELATIVE_NOISE, _ABSOLUTE_NOISE = 1e-9, 1e-12

Metrics: TypeAlias = str | Sequence[str] | None


@dataclass(frozen=True)
class Move:
    """What happens to one metric on one row."""

    row: dict[str, Any]
    """The row's swept keys and their values."""
    metric: str
    kind: str
    old: Estimate
    new: Estimate
    difference: Estimate
    shift: float
    """The difference on the scale of `Changes.shift`."""
    changed: bool
    engine: str
    trials: int
    turn: str = "turn"


@dataclass(frozen=True)
class Changes:
    """Arrays of [row, metric]. `old`, `new` and `difference` hold three: the value and its interval."""

    kinds: dict[str, str]
    old: Floats
    new: Floats
    difference: Floats
    changed: NDArray[np.bool_]
    engine: NDArray[np.object_]
    trials: NDArray[np.int64]
    capped: Method | None = None
    """The method, if some difference reached its cap on trials before its precision."""
    turn: str = "turn"
    """What the analysis calls one step of its clock."""

    def take(self, rows: Index) -> "Changes":
        old, new, difference = (figures[:, rows] for figures in (self.old, self.new, self.difference))
        by_row = self.changed[rows], self.engine[rows], self.trials[rows]
        return Changes(self.kinds, old, new, difference, *by_row, self.capped, self.turn)

    def move(self, row: int, metric: int, keys: dict[str, Any]) -> Move:
        name, kind = list(self.kinds.items())[metric]
        old, new, difference = (
            Estimate(*figures[:, row, metric].tolist()) for figures in (self.old, self.new, self.difference)
        )
        how = bool(self.changed[row, metric]), self.engine[row], int(self.trials[row])
        return Move(keys, name, kind, old, new, difference, float(self.shift[row, metric]), *how, self.turn)

    @property
    def scale(self) -> Floats:
        """What a difference is a share of: 1 for a rate, and old plus new (1 or more) for a mean.

        So a mean that moves by a tenth counts as much as an even chance that does: five points.
        """
        rates = np.array([kind in ("rate", "flag") for kind in self.kinds.values()])
        scale: Floats = np.where(rates, 1, np.maximum(abs(self.old[0]) + abs(self.new[0]), 1))
        return scale

    @cached_property
    def shift(self) -> Floats:
        """Each difference on one scale, from -1 to 1. It is NaN where a figure is undefined."""
        value = self.difference[0]
        shift: Floats = np.where(np.isinf(value), np.sign(value), value / np.nan_to_num(self.scale, nan=1))
        return shift


def chosen_metrics(metric: Metrics, offered: list[str]) -> list[str]:
    if metric is None:
        return offered
    names = metric if isinstance(metric, list | tuple) else [metric]
    with located("metric"):
        if not names:
            raise StudyError(f"name at least one of {', '.join(offered)}")
        return list(dict.fromkeys(OneOf(options=offered).parse(name) for name in names))


def exact_changes(kinds: dict[str, str], old: Floats, new: Floats) -> Changes:
    same = np.isclose(old, new, rtol=_RELATIVE_NOISE, atol=_ABSOLUTE_NOISE, equal_nan=True)
    difference = np.subtract(new, old, out=np.zeros_like(old), where=~same)
    before, after, change = (np.stack([values] * 3) for values in (old, new, difference))
    engine, trials = np.full(len(old), "exact", object), np.zeros(len(old), np.int64)
    return Changes(kinds, before, after, change, ~same, engine, trials)
