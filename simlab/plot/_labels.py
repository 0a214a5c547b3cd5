"""Naming lines: beside them where there is room, or else in a margin, each after a sample of its dashes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np
from matplotlib.axes import Axes

from simlab.plot._frames import Floats
from simlab.plot._lines import Line, Steps
from simlab.plot._style import SMALL_PANEL, size_of
from simlab.plot._text import LINE, POINTS, SIZE, font, width_of

# Lengths are in inches.
LABEL_GAP = 0.35
_SAMPLE = (0.1, 0.31)
_GRAIN = 0.025
_BESIDE_OWN, _FROM_OTHERS, _AMPLE = 0.035, 0.075, 0.3
_WIDEST_ON_LINE = 0.3
_SIDES = np.array([(1, 0), (1, 1), (0, 1), (-1, 1), (-1, -1), (0, -1), (1, -1)])


@dataclass(frozen=True)
class Spot:
    """The centre of a line's name, as shares of the Axes."""

    line: Line
    x: float
    y: float
    on_line: bool
    sample: float | None = None
    """Where a sample of its dashes starts, if the name is in a key and not beside its line."""


def inner_spots(ax: Axes, lines: Sequence[Line], steps: Steps) -> list[Spot] | None:
    """A place within the Axes for every name. None if the lines' ends serve as well, or there is no room."""
    traces = [_trace(ax, line, steps) for line in lines]
    if len(lines) < 2 or not all(map(len, traces)):
        return None
    ends = [trace[-1] for trace in traces]
    all_reach_margin = min(end[0] for end in ends) > size_of(ax)[0] - _GRAIN
    if all_reach_margin and all(abs(one[1] - other[1]) > LINE for one, other in combinations(ends, 2)):
        return None
    short = max(width_of(line.name) for line in lines) <= _WIDEST_ON_LINE
    return (
        _spots(ax, lines, traces, on_line=False)
        or (_spots(ax, lines, traces, on_line=True) if short else None)
        or (_corner_key(ax, lines, traces) if size_of(ax)[0] < SMALL_PANEL else None)
    )


def label_spots(ax: Axes, spots: Sequence[Spot]) -> None:
    for spot in spots:
        if spot.sample is not None:
            ax.plot([spot.sample, 1], [spot.y] * 2, transform=ax.transAxes, linewidth=1.2, **spot.line.pen())
        ax.text(
            spot.x,
            spot.y,
            spot.line.name,
            transform=ax.transAxes,
            ha="center",
            va="center",
            bbox={"facecolor": "white", "linewidth": 0, "pad": 1 if spot.on_line else 0},
            zorder=4 if spot.on_line else 2,
            **font(spot.line.name, color=spot.line.color),
        )


def label_ends(ax: Axes, lines: Sequence[Line], steps: Steps, right: float) -> None:
    """Name each line in the margin past `right`, level with its end or as near as the others allow."""
    width, height = size_of(ax)
    to_share = (ax.transData + ax.transAxes.inverted()).transform
    margin = to_share((right, 0))[0]
    ends = []
    for line in lines:
        x, (value, _, _) = line.path(steps)
        shown = np.flatnonzero(np.isfinite(value))
        ends.append(to_share((x[shown[-1]], value[shown[-1]])) if len(shown) else np.array([-1.0, 0]))
    order = sorted(
        range(len(lines)), key=lambda at: (round(ends[at][1], 3), np.nansum(lines[at].estimates[0]))
    )
    rows = np.array([lines[at].name.count("\n") + 1 for at in order])
    size = min(SIZE, height * POINTS / (1.25 * rows.sum()))
    places = _spread(np.array([ends[at][1] for at in order]), rows * 1.25 * size / POINTS / height)
    sample = margin + np.array(_SAMPLE) / width
    for at, place in zip(order, places.tolist(), strict=True):
        line, (x, y) = lines[at], ends[at]
        start = margin + LABEL_GAP / width
        ax.text(
            start, place, line.name, transform=ax.transAxes, va="center", **font(line.name, size, line.color)
        )
        ax.plot(sample, [place, place], transform=ax.transAxes, linewidth=1.2, **line.pen())
        # A leader from a line that stops early would pass for more of the line.
        if x > margin - 1e-9:
            leader = [margin + 0.02 / width, sample[0] - 0.015 / width], [y, place]
            ax.plot(*leader, transform=ax.transAxes, color=line.color, linewidth=0.3, clip_on=False)


def _trace(ax: Axes, line: Line, steps: Steps) -> Floats:
    """Closely spaced points along a line, in inches from the corner of the Axes."""
    x, values = line.path(steps)
    corners = (ax.transData.transform(np.column_stack([x, values[0]])) - ax.bbox.p0) / ax.figure.dpi
    points = [corners[:1]]
    for start, end in pairwise(corners):
        length = np.hypot(*(end - start))
        points.append(np.linspace(start, end, 2 + int(length / _GRAIN))[1:] if length > 0 else end[None])
    joined: Floats = np.concatenate(points)
    return joined[np.isfinite(joined).all(axis=1)]


def _spots(ax: Axes, lines: Sequence[Line], traces: Sequence[Floats], *, on_line: bool) -> list[Spot] | None:
    """For each line in turn, the free place that is clearly nearer to it than to any other."""
    room = np.array(size_of(ax))
    taken: list[tuple[Floats, Floats]] = []
    for number, (line, own) in enumerate(zip(lines, traces, strict=True)):
        half = np.array([width_of(line.name), (line.name.count("\n") + 0.85) * LINE]) / 2
        centres = own[:: -max(1, len(own) // 70)]
        if not on_line:
            centres = (centres[:, None] + _SIDES * (half + _BESIDE_OWN)).reshape(-1, 2)
            centres = centres[_clearance(centres, half, own) > _BESIDE_OWN / 2]
        free = ((centres >= half) & (centres <= room - half)).all(axis=1)
        for centre, other_half in taken:
            free &= (np.abs(centres - centre) > half + other_half + _GRAIN).any(axis=1)
        centres = centres[free]
        others = np.concatenate([trace for at, trace in enumerate(traces) if at != number])
        clearance = _clearance(centres, half, others)
        if clearance.max(initial=0) < (_GRAIN if on_line else _FROM_OTHERS):
            return None
        taken.append((centres[np.argmax(np.minimum(clearance, _AMPLE))], half))
    return [
        Spot(line, x=centre[0] / room[0], y=centre[1] / room[1], on_line=on_line)
        for line, (centre, _) in zip(lines, taken, strict=True)
    ]


def _corner_key(ax: Axes, lines: Sequence[Line], traces: Sequence[Floats]) -> list[Spot] | None:
    """The names in the top right corner, if it is empty. A margin would take half of a small plot."""
    (width, height), points, spots = size_of(ax), np.concatenate(traces), []
    sample = width - (_SAMPLE[1] - _SAMPLE[0])
    for number, line in enumerate(lines):
        middle = sample - _BESIDE_OWN - width_of(line.name) / 2
        left, y = middle - width_of(line.name) / 2, height - (number + 0.65) * 0.9 * LINE
        centre, half = np.array([[(left + width) / 2, y]]), np.array([width - left, 0.8 * LINE]) / 2
        if "\n" in line.name or left < 0 or y < LINE or _clearance(centre, half, points)[0] < _GRAIN:
            return None
        spots.append(Spot(line, middle / width, y / height, on_line=False, sample=sample / width))
    return spots


def _clearance(centres: Floats, half: Floats, points: Floats) -> Floats:
    """How far each box is from the nearest of `points`."""
    across, up = (np.maximum(np.abs(centres[:, [at]] - points[:, at]) - half[at], 0) for at in (0, 1))
    nearest: Floats = np.sqrt((across**2 + up**2).min(axis=1))
    return nearest


def _spread(wanted: Floats, heights: Floats) -> Floats:
    """The nearest centres to `wanted`, in the same order, at which no two labels overlap."""
    from scipy.optimize import isotonic_regression

    stacked = np.cumsum(heights) - heights / 2
    slack = max(1 - heights.sum(), 0) + heights.min() / 3
    return np.clip(isotonic_regression(wanted - stacked).x, -heights.min() / 8, slack) + stacked
