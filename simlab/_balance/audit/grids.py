"""Sweeps as arrays, and numbers that remember which rows they came from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simlab._analysis.results import Floats, Marks, results_of
from simlab._analysis.sweeps import merged
from simlab._study.audit_plan import Changes, Situation
from simlab._study.axes import Axis
from simlab._study.spec import Spec

Place = tuple[int, ...]

ROUNDING = 1e-9
"""Exact figures closer than this are equal."""


def is_time(metric: str) -> bool:
    """Whether less is better. Such a metric is scored as 1 over it, so that "never" counts as 0."""
    return metric.startswith("ttk_")


@cache
def widened(comparisons: int) -> float:
    """What 95% margins are multiplied by for luck to pass any of this many tests 1 time in 100."""
    return NormalDist().inv_cdf(1 - 0.005 / max(comparisons, 1)) / NormalDist().inv_cdf(0.975)


def ranks(values: Floats) -> NDArray[np.intp]:
    """From 1 for the highest. Equal values share a rank."""
    return np.asarray(len(values) + 1 - np.searchsorted(np.sort(values), values + ROUNDING, side="right"))


def swept(spec: Spec, axes: Sequence[Axis]) -> Spec:
    return spec.with_axes([axis for axis in axes if axis.keys or len(axis.steps) > 1])


class Grid:
    """The results of a sweep, with one dimension for each axis unless another `shape` is given."""

    def __init__(
        self, spec: Spec, axes: Sequence[Axis], shape: Sequence[int] | None = None, wanted: Sequence[str] = ()
    ) -> None:
        self.spec, self.axes = spec, tuple(axes)
        self._lengths = tuple(len(axis.steps) for axis in axes)
        self.shape = tuple(shape or self._lengths)
        self.results = results_of(swept(spec, axes), wanted)

    def __contains__(self, metric: str) -> bool:
        return metric in self.results.kinds

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self.results.columns[column].reshape(self.shape)

    @property
    def usable(self) -> Marks:
        return self.results.usable.reshape(self.shape)

    def row(self, place: Place) -> Changes:
        steps = np.unravel_index(np.ravel_multi_index(place, self.shape), self._lengths)
        return merged(axis.steps[at] for axis, at in zip(self.axes, steps, strict=True))

    def estimates(
        self, metric: str, *, inverse: bool = False, plus: Any = 0, place: Any = ...
    ) -> tuple[Floats, Floats]:
        """Each row's value, or 1 / (it + `plus`), and the distance to the further end of its interval."""
        value, low, high = (end.reshape(self.shape)[place] for end in self.results.ends(metric))
        with np.errstate(all="ignore"):
            if inverse:  # a mean that sampling cut off is NaN, but has a lower bound
                value, low, high = (np.nan_to_num(1 / (end + plus), posinf=0) for end in (value, high, low))
            return value, np.where(high > low, np.fmax(value - low, high - value), 0.0)

    def scores(self, metric: str, plus: Any = 0) -> tuple[Floats, Floats]:
        """As `estimates`, but more is always better."""
        value, margin = self.estimates(metric, inverse=is_time(metric), plus=plus)
        return np.nan_to_num(value), margin

    def at(self, place: Iterable[Any], metric: str, *, inverse: bool = False, plus: int = 0) -> "Quantity":
        own = tuple(map(int, place))
        value, margin = map(float, self.estimates(metric, inverse=inverse, plus=plus, place=own))
        is_rate = self.results.kinds[metric] == "rate"
        return Quantity((Cell(self.spec, self.row(own), metric, is_rate, inverse, plus, value, margin),))

    def score_at(self, place: Iterable[Any], metric: str, plus: int = 0) -> "Quantity":
        return self.at(place, metric, inverse=is_time(metric), plus=plus)


class Cell(NamedTuple):
    """One metric on one row. If `inverse`, its value is 1 / (the metric + `plus`)."""

    spec: Spec
    row: Changes
    metric: str
    is_rate: bool
    inverse: bool
    plus: int
    value: float
    margin: float
    weight: float = 1
    part: Situation | None = None
    """The part of a mix that it stands for."""


@dataclass(frozen=True)
class Quantity:
    """A weighted sum of rows. Margins add up, which holds however the rows' samples are correlated."""

    cells: tuple[Cell, ...] = ()

    @classmethod
    def over(cls, mix: Sequence[Situation], parts: Iterable["Quantity"]) -> "Quantity":
        """The weighted mean of a figure for each part of a mix."""
        total, pairs = sum(part.weight for part in mix), zip(mix, parts, strict=True)
        cells = (
            cell._replace(part=part) for part, own in pairs for cell in (own * (part.weight / total)).cells
        )
        return cls(tuple(cells))

    def __mul__(self, factor: float) -> "Quantity":
        return Quantity(tuple(cell._replace(weight=cell.weight * float(factor)) for cell in self.cells))

    def __add__(self, other: "Quantity") -> "Quantity":
        return Quantity(self.cells + other.cells)

    def __sub__(self, other: "Quantity") -> "Quantity":
        return self + other * -1

    @property
    def value(self) -> float:
        total = sum(cell.weight * cell.value for cell in self.cells)
        return round(total, 13) if len(self.cells) > 1 else total  # so that a certainty stays one

    @property
    def margin(self) -> float:
        return sum(abs(cell.weight) * cell.margin for cell in self.cells)

    @property
    def ends(self) -> tuple[float, float, float]:
        return self.value, self.value - self.margin, self.value + self.margin

    @property
    def is_rate(self) -> bool:
        return all(cell.is_rate for cell in self.cells)

    def is_clear(self, comparisons: int = 1) -> bool:
        """Whether it differs from 0 by more than luck or rounding could explain."""
        return abs(self.value) > self.margin * widened(comparisons) + ROUNDING
