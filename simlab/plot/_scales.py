"""The two axes of a line plot."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from simlab.plot import _frames
from simlab.plot._frames import Floats
from simlab.plot._lines import Steps
from simlab.plot._style import GRID, SMALL_PANEL, round_ticks, size_of, tick_text
from simlab.plot._text import LINE, MUTED, font, level_names, width_of, wrapped

_TICK_SIZE = 7
_LONGEST_NAME = 1.2


@dataclass(frozen=True)
class XAxis:
    """Where each row goes. `names` is empty if the column holds numbers."""

    positions: Floats
    names: list[str]
    log: bool
    low: float
    high: float

    def label_height(self, room: float) -> float:
        """The inches that tick labels need below an axis `room` inches long."""
        if not self.names:
            return 0.22
        level = level_names(self.names, room / len(self.names), _TICK_SIZE)
        if level:
            return 0.1 + LINE * max(len(name.splitlines()) for name in level)
        return 0.12 + min(max(width_of(name, _TICK_SIZE) for name in self.names), _LONGEST_NAME)


def x_axis(frame: pd.DataFrame, column: str, steps: Steps) -> XAxis:
    numeric = pd.api.types.is_any_real_numeric_dtype(frame[column].infer_objects())
    if not numeric or not np.isfinite(_frames.numbers_in(frame, column)).all():
        names = _frames.levels(frame, column)
        positions = np.array([names.index(text) for text in _frames.texts(frame, column)], dtype=np.float64)
        return XAxis(positions, names, False, -0.5, len(names) - 0.5)
    positions = _frames.numbers_in(frame, column)
    distinct = np.unique(positions)
    # Values that were chosen to crowd at the low end, as weapon ranges do, would be lost on a linear axis.
    log = bool(distinct[0] >= 0 and len(distinct) > 4 and distinct[-1] > 6 * np.median(distinct))
    pad = 0.5 if steps == "mid" or len(distinct) == 1 else 0
    return XAxis(positions, [], log, distinct[0] - pad, distinct[-1] + pad)


def set_scales(ax: Axes, axis: XAxis, values: Floats, unit: str, *, labelled: bool) -> None:
    """Fit both axes to the data, and mark the vertical one."""
    if axis.log:
        ax.set_xscale("symlog", linthresh=10.0 ** _first_power(axis), linscale=0.35)
        ax.minorticks_off()
    ax.set_xlim(axis.low, axis.high)
    finite = np.r_[0, values[np.isfinite(values)]]
    high = 1 if unit and finite.max() > 0.6 else finite.max()
    ticks = round_ticks(finite.min(), high, 5 if size_of(ax)[1] > 1.2 else 3)
    _rule(ax, [[(axis.low, tick), (axis.high, tick)] for tick in ticks])
    ax.set_ylim(ticks[0], ticks[-1])
    if labelled:
        names = [tick_text(tick, unit) for tick in ticks]
        ax.set_yticks(ticks, names, **font(names, _TICK_SIZE, MUTED))
    else:
        ax.yaxis.set_visible(False)


def mark_x(ax: Axes, axis: XAxis, margin: float, *, labelled: bool, ruled: bool) -> None:
    """Ticks over the data, and `margin` inches of bare axis after them for the lines' names."""
    width = size_of(ax)[0]
    room = max(width - margin, width / 3)
    turn = 0
    if not axis.names:
        ticks = _log_ticks(ax, axis, room) if axis.log else _linear_ticks(axis, room)
        names = [tick_text(tick) for tick in ticks]
    elif level := level_names(axis.names, room / len(axis.names), _TICK_SIZE):
        ticks, names = [float(at) for at in range(len(level))], level
    else:
        stride, turn = math.ceil(len(axis.names) * LINE / room), 90
        ticks = [float(at) for at in range(0, len(axis.names), stride)]
        names = [wrapped(name, _LONGEST_NAME, 1, _TICK_SIZE) for name in axis.names[::stride]]
    if labelled:
        ax.set_xticks(ticks, names, rotation=turn, **font(names, _TICK_SIZE, MUTED))
    else:
        ax.xaxis.set_visible(False)
    if ruled:
        _rule(ax, [[(tick, y) for y in ax.get_ylim()] for tick in ticks])
    if margin:
        scale = ax.xaxis.get_transform()
        start, end = scale.transform(np.array([axis.low, axis.high]))
        ax.set_xlim(axis.low, scale.inverted().transform(np.array([start + (end - start) * width / room]))[0])
    ax.spines["bottom"].set_bounds(axis.low, axis.high)


def _rule(ax: Axes, segments: list[list[tuple[float, float]]]) -> None:
    ax.add_collection(LineCollection(segments, colors=GRID, linewidths=0.5, zorder=0, clip_on=False), False)


def _linear_ticks(axis: XAxis, room: float) -> list[float]:
    whole = bool(np.all(axis.positions % 1 == 0))
    widest = max(width_of(tick_text(round(end, 3))) for end in (axis.low, axis.high))
    most = min(int(room / (widest + 0.1)), 20 if whole else 10)
    return [
        tick for tick in round_ticks(axis.low, axis.high, most, whole=whole) if axis.low <= tick <= axis.high
    ]


def _first_power(axis: XAxis) -> int:
    return math.floor(math.log10(axis.positions[axis.positions > 0].min()))


def _log_ticks(ax: Axes, axis: XAxis, room: float) -> list[float]:
    powers = range(_first_power(axis), math.ceil(math.log10(axis.high)) + 1)
    scale = ax.xaxis.get_transform().transform
    inches = room / np.ptp(scale(np.array([axis.low, axis.high])))
    for multiples, stride in (((1, 2, 5), 1), ((1, 3), 1), ((1,), 1), ((1,), 2), ((1,), 3)):
        ticks = [multiple * 10.0**power for power in powers[::stride] for multiple in multiples]
        ticks = [tick for tick in ticks if axis.low <= tick <= axis.high]
        marks = zip(
            scale(np.array(ticks)) * inches, (width_of(tick_text(tick)) for tick in ticks), strict=True
        )
        if all(
            after - before > (one + other) / 2 + 0.02 for (before, one), (after, other) in pairwise(marks)
        ):
            break
    return [0, *ticks] if axis.low == 0 and room > SMALL_PANEL else ticks
