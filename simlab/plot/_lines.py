"""Drawing one line with its interval, and naming lines at their ends."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from scipy.optimize import isotonic_regression

from simlab.plot._frames import Floats
from simlab.plot._style import COLORS, DASHES, size_of
from simlab.plot._text import POINTS, SIZE, font

Steps: TypeAlias = Literal["pre", "mid", "post"] | None
LABEL_GAP = 0.13
_MOST_MARKERS = 24


@dataclass(frozen=True)
class Line:
    name: str
    style: int
    x: Floats
    estimates: Floats

    @property
    def color(self) -> str:
        return COLORS[self.style % len(COLORS)]

    def path(self, steps: Steps) -> tuple[Floats, Floats]:
        """The corners of the line, with a gap wherever there is no finite value."""
        values = np.where(np.isfinite(self.estimates[0]), self.estimates, np.nan)
        if steps is None:
            return self.x, values
        starts, ends = {
            "pre": (np.r_[self.x[0], self.x[:-1]], self.x),
            "mid": (self.x - 0.5, self.x + 0.5),
            "post": (self.x, np.r_[self.x[1:], self.x[-1]]),
        }[steps]
        return np.column_stack([starts, ends]).ravel(), values.repeat(2, axis=1)


def draw_line(ax: Axes, line: Line, steps: Steps, *, small: bool) -> None:
    x, (value, low, high) = line.path(steps)
    if np.any(high > low):
        ax.fill_between(x, low, high, color=line.color, alpha=0.2, linewidth=0)
    shown = np.isfinite(value)
    # A value with no extent, as for a weapon that works at one range only, needs a dot to be seen.
    dotted = len(set(x[shown])) == 1 or (steps is None and len(x) <= _MOST_MARKERS and not small)
    alone = shown & ~np.r_[False, shown[:-1]] & ~np.r_[shown[1:], False]
    # Dashes shift by one on each pass through the colours, so that 36 lines all differ.
    dashes = DASHES[(line.style + line.style // len(COLORS)) % len(DASHES)]
    ax.plot(
        x,
        value,
        label=line.name,
        color=line.color,
        linestyle=(0, dashes) if dashes else "-",
        linewidth=1.2 if small else 1.4,
        marker="o" if dotted or alone.any() else "",
        markevery=None if dotted else list(alone),
        markersize=2.4,
        clip_on=False,
        zorder=3,
    )


def label_ends(ax: Axes, lines: Sequence[Line], steps: Steps, right: float) -> None:
    """Name each line in the margin past `right`, level with its end or as near as the others allow."""
    width, height = size_of(ax)
    to_share = (ax.transData + ax.transAxes.inverted()).transform
    ends = []
    for line in lines:
        x, (value, _, _) = line.path(steps)
        shown = np.flatnonzero(np.isfinite(value))
        ends.append(to_share((x[shown[-1]], value[shown[-1]]) if len(shown) else (right, ax.get_ylim()[0])))
    order = sorted(
        range(len(lines)), key=lambda at: (round(ends[at][1], 3), np.nansum(lines[at].estimates[0]))
    )
    rows = np.array([lines[at].name.count("\n") + 1 for at in order])
    size = min(SIZE, height * POINTS / (1.25 * rows.sum()))
    places = _spread(np.array([ends[at][1] for at in order]), rows * 1.25 * size / POINTS / height)
    margin = to_share((right, 0))[0]
    for at, place in zip(order, places, strict=True):
        line, (x, y) = lines[at], ends[at]
        start = margin + LABEL_GAP / width
        ax.text(start, place, line.name, transform=ax.transAxes, va="center", **font(size, line.color))
        if np.isfinite(line.estimates[0]).any():
            leader = [x, max(x, margin + 0.02 / width), start - 0.025 / width], [y, y, place]
            ax.plot(
                *leader, transform=ax.transAxes, color=line.color, linewidth=0.4, alpha=0.45, clip_on=False
            )


def _spread(wanted: Floats, heights: Floats) -> Floats:
    """The nearest centres to `wanted`, in the same order, at which no two labels overlap."""
    stacked = np.cumsum(heights) - heights / 2
    slack = max(1 - heights.sum(), 0) + heights.min() / 3
    return np.clip(isotonic_regression(wanted - stacked).x, -heights.min() / 3, slack) + stacked
