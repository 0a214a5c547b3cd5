"""Drawing one line with its interval."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from matplotlib.axes import Axes

from simlab.plot._frames import Floats
from simlab.plot._style import COLORS, DASHES

Steps: TypeAlias = Literal["pre", "mid", "post"] | None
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

    def pen(self) -> dict[str, Any]:
        # Dashes shift by one on each pass through the colours, so that 36 lines all differ.
        dashes = DASHES[(self.style + self.style // len(COLORS)) % len(DASHES)]
        return {"color": self.color, "linestyle": (0, dashes) if dashes else "-", "clip_on": False}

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
    ax.plot(
        x,
        value,
        label=line.name,
        linewidth=1.2 if small else 1.4,
        marker="o" if dotted or alone.any() else "",
        markevery=None if dotted else list(alone),
        markersize=2.4,
        zorder=3,
        **line.pen(),
    )


def outline(lines: Sequence[Line], steps: Steps) -> Floats:
    """All the lines as one broken line with no needless corner, since every small panel repeats it."""
    pieces = {}
    for x, (y, _, _) in (line.path(steps) for line in lines):
        on_flat = np.r_[False, (y[:-2] == y[1:-1]) & (y[1:-1] == y[2:]), False][: len(y)]
        corners = np.column_stack([np.r_[x[~on_flat], np.nan], np.r_[y[~on_flat], np.nan]])
        pieces[corners.tobytes()] = corners
    return np.concatenate(list(pieces.values()))
