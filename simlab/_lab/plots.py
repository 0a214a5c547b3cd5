"""Figures as curves for the page, which draws them. Every point carries its value in words."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from simlab._engine.intervals import wilson
from simlab._output.numbers import format_rate
from simlab._output.prose import figure

Json = dict[str, Any]
Floats = NDArray[np.float64]

_NEGLIGIBLE, _SHOWN_SHARE = 1e-6, 0.99
_MOST_TURNS, _MOST_POINTS = 40, 400


def _lines(frames: Sequence[pd.DataFrame], by: str | None) -> Iterator[tuple[Json, pd.DataFrame]]:
    """`frames` are the figures now, and perhaps the baseline's."""
    for is_pinned, frame in zip((False, True), frames, strict=False):
        for name, rows in frame.groupby(by, sort=False) if by else [("", frame)]:
            yield {"name": name, "isPinned": is_pinned}, rows


def _plot(frames: Sequence[pd.DataFrame], lines: list[Json], **words: Any) -> Json:
    trials = max(int(frame["trials"].max()) for frame in frames)
    return {"kind": "plot", "lines": lines, "trials": trials, **words}


def curves(frames: Sequence[pd.DataFrame], by: str | None, x: str, metric: str, **words: Any) -> Json:
    """One metric of a sweep over `x`. If that is not a number, its values are spaced evenly."""
    kind, lines = "rate" if metric in frames[0].attrs["rates"] else "mean", []
    names = [] if pd.api.types.is_numeric_dtype(frames[0][x]) else frames[0][x].unique().tolist()
    for line, rows in _lines(frames, by):
        ends = (rows.get(metric + end, rows[metric]).tolist() for end in ("", "_low", "_high"))
        points = [
            [names.index(at) if names else at, value, figure(kind, value, low, high)]
            for at, value, low, high in zip(rows[x].tolist(), *ends, strict=True)
            if np.isfinite(value) and (not names or at in names)
        ]
        lines.append(line | {"points": sorted(points)})
    return _plot(frames, lines, isRate=kind == "rate", names=names, **words)


@dataclass(frozen=True)
class Spread:
    """One row's distribution. Among turns, infinity is never, and NaN is cut off by max_turns."""

    values: Floats
    cumulative: Floats
    unended: float
    is_cut_off: bool

    @classmethod
    def of(cls, rows: pd.DataFrame) -> "Spread":
        finite = rows[np.isfinite(rows["value"])].sort_values("value")
        cumulative = np.r_[0, finite["probability"].cumsum()]
        is_cut_off = rows.loc[rows["value"].isna(), "probability"].sum() > _NEGLIGIBLE
        unended = rows.loc[~np.isfinite(rows["value"]), "probability"].sum()
        return cls(finite["value"].to_numpy(float), cumulative, unended, is_cut_off)

    def at_most(self, limits: Floats) -> Floats:
        """Certainty comes from which values there are, since a sum may miss 1 by its rounding."""
        counts = np.searchsorted(self.values, limits, side="right")
        sums = np.minimum(self.cumulative[counts], np.nextafter(1, 0))
        return np.where((counts == len(self.values)) & (self.unended == 0), 1.0, sums)

    def at_least(self, limits: Floats) -> Floats:
        return 1 - self.at_most(limits - 1)

    def exactly(self, limits: Floats) -> Floats:
        return self.at_most(limits) - self.at_most(limits - 1)

    @property
    def reach(self) -> int:
        """Just past the value by which nearly all the finite outcomes have come."""
        at = np.searchsorted(self.cumulative[1:], _SHOWN_SHARE * self.cumulative[-1])
        return int(self.values[at]) + 1 if len(self.values) else 1


def chances(
    frames: Sequence[pd.DataFrame], by: str | None, chance: Callable[[Spread, Floats], Floats], **words: Any
) -> Json:
    """A chance at each whole number, from distributions."""
    found = [(line, Spread.of(rows), int(rows["trials"].max())) for line, rows in _lines(frames, by)]
    reaches = [spread.reach for _, spread, _ in found]
    # One slow weapon should not squeeze the rest, but a plot of slow ones only must still show something.
    last = max(reaches) if chance is Spread.at_least else min(max(reaches), max(_MOST_TURNS, min(reaches)))
    grid, lines = np.unique(np.linspace(1, max(last, 3), _MOST_POINTS).round()), []
    for line, spread, trials in found:
        known = grid[grid <= spread.values.max(initial=1)] if spread.is_cut_off else grid
        values = np.clip(chance(spread, known), 0, 1).tolist()
        words_of = [_rate_words(value, trials) for value in values]
        lines.append(line | {"points": [*zip(known.tolist(), values, words_of, strict=True)]})
    notes = []
    if chance is Spread.exactly and (unended := max(spread.unended for _, spread, _ in found)) > _NEGLIGIBLE:
        notes.append(f"Unfinished fights are not shown: {format_rate(unended)} at the most.")
    return _plot(frames, lines, isRate=True, isWhole=True, notes=notes, **words)


def _rate_words(value: float, trials: int) -> str:
    return (
        format_rate(*wilson(round(value * trials), trials), interval=True) if trials else format_rate(value)
    )
