"""One metric against one swept key, as lines or as small multiples."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from simlab._output.numbers import label
from simlab.plot import _frames
from simlab.plot._frames import Floats, Names
from simlab.plot._lines import LABEL_GAP, Line, Steps, draw_line, label_ends
from simlab.plot._style import COLORS, GRID, WIDTH, Layout, panels_for, round_ticks, size_of, tick_text
from simlab.plot._text import LINE, MUTED, font, width_of, wrapped

_NARROWEST_PANEL = 1.05
_SMALL = 2.4


@dataclass(frozen=True)
class _XAxis:
    positions: Floats
    names: list[str]
    log: bool
    low: float
    high: float


def curve(
    frame: pd.DataFrame,
    ax: Axes | None = None,
    *,
    x: str,
    y: str,
    series: Names = None,
    panels: Names = None,
    steps: Steps = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
) -> Axes:
    """Plot column `y` against column `x`, with a labelled line for each value of `series`.

    `series` defaults to the other swept columns that vary. Each value of `panels` gets a panel; without `ax`,
    more than six lines are split into panels unasked, and the first panel is returned. `steps` says whether a
    value holds up to its x ("pre"), around it ("mid") or from it on ("post"). Unusable rows leave a gap.
    """
    _frames.require(frame, x, y, *_frames.listed(series), *_frames.listed(panels))
    line_keys, panel_keys = _arrange(frame, x, y, series, panels, may_split=ax is None)
    axis = _x_axis(frame, x, steps)
    steps = "mid" if steps and axis.names else steps
    values = _frames.estimates(frame, y)
    room = 0.4 * size_of(ax)[0] if ax else 1.5 if not panel_keys else 1.1
    drawn = _lines_by_panel(frame, line_keys, panel_keys, axis.positions, values, room)
    every = [line for lines in drawn.values() for line in lines]
    margin = max(width_of(line.name) for line in every) + LABEL_GAP if line_keys else 0
    unit = "%" if _frames.holds_rates(frame, y) else ""
    layout = _layout(len(drawn), margin, axis, max(map(len, drawn.values())))
    xlabel = label(x) if xlabel is None else xlabel
    axes = panels_for(ax, list(drawn), layout, xlabel, label(y, [x]) if ylabel is None else ylabel)
    for number, (panel, lines) in enumerate(zip(axes, drawn.values(), strict=True)):
        _set_x(panel, axis, margin)
        _set_y(panel, axis, values, unit, labelled=number % layout.columns == 0)
        if not line_keys and len(every) > 1:
            others = [np.column_stack([xs, ys[0]]) for xs, ys in (line.path(steps) for line in every)]
            panel.add_collection(LineCollection(others, colors="#d3d7dc", linewidths=0.5), autolim=False)
        for line in lines:
            draw_line(panel, line, steps, small=size_of(panel)[0] < _SMALL)
        if line_keys:
            label_ends(panel, lines, steps, axis.high)
    return axes[0]


def _arrange(
    frame: pd.DataFrame, x: str, y: str, series: Names, panels: Names, *, may_split: bool
) -> tuple[list[str], list[str]]:
    """The columns that tell lines apart, and those that tell panels apart."""
    panel_keys = _frames.listed(panels)
    free = _frames.swept(frame, [x, y, *panel_keys, *_frames.listed(series)])
    line_keys = free if series is None else _frames.listed(series)
    if panels is not None or not may_split:
        return line_keys, panel_keys
    if series is not None:
        return line_keys, free
    if len(_frames.groups(frame, free)) <= len(COLORS):
        return free, []
    few = [key for key in reversed(free) if len(_frames.levels(frame, key)) <= len(COLORS)]
    line_keys = [max(few, key=lambda key: len(_frames.levels(frame, key)))] if few else []
    return line_keys, [key for key in free if key not in line_keys]


def _lines_by_panel(
    frame: pd.DataFrame, line_keys: list[str], panel_keys: list[str], x: Floats, values: Floats, room: float
) -> dict[str, list[Line]]:
    series = _frames.groups(frame, line_keys)
    drawn: dict[str, list[Line]] = {}
    for title, in_panel in _frames.groups(frame, panel_keys).items():
        drawn[title] = []
        for style, (name, in_line) in enumerate(series.items()):
            rows = sorted(set(in_panel).intersection(in_line), key=lambda row: x[row])
            _frames.refuse_repeats(x[rows].tolist(), "place on one line")
            if rows:
                drawn[title].append(Line(wrapped(name, room), style, x[rows], values[:, rows]))
    return drawn


def _x_axis(frame: pd.DataFrame, column: str, steps: Steps) -> _XAxis:
    numeric = pd.api.types.is_any_real_numeric_dtype(frame[column].infer_objects())
    if not numeric or not np.isfinite(_frames.numbers_in(frame, column)).all():
        names = _frames.levels(frame, column)
        positions = np.array([names.index(text) for text in _frames.texts(frame, column)], dtype=np.float64)
        return _XAxis(positions, names, False, -0.5, len(names) - 0.5)
    positions = _frames.numbers_in(frame, column)
    distinct = np.unique(positions)
    # Values that were chosen to crowd at the low end, as weapon ranges do, would be lost on a linear axis.
    log = bool(distinct[0] >= 0 and len(distinct) > 4 and distinct[-1] > 6 * np.median(distinct))
    pad = 0.5 if steps == "mid" or len(distinct) == 1 else 0
    return _XAxis(positions, [], log, distinct[0] - pad, distinct[-1] + pad)


def _layout(count: int, margin: float, axis: _XAxis, most_lines: int) -> Layout:
    needed = max(_NARROWEST_PANEL, min(0.5 * len(axis.names), 2.2)) + margin + 0.2
    most = max(1, min(int((WIDTH - 0.6) / needed), 4 if count > 9 else 3))
    columns = math.ceil(count / math.ceil(count / most))
    height = 2.5 if count == 1 else 1.45 if count <= 6 and columns < 3 else 1.15 if count <= 12 else 0.8
    below = 0.22 + (LINE if axis.names else 0)
    return Layout(columns, max(height, (most_lines + 0.5) * LINE), 0.42, below, 0.12 if margin else 0.26)


def _set_x(ax: Axes, axis: _XAxis, margin: float) -> None:
    """Ticks over the data, and `margin` inches of bare axis after them for the lines' names."""
    width = size_of(ax)[0]
    room = max(width - margin, width / 3)
    if axis.names:
        stride = math.ceil(len(axis.names) * 0.22 / room)
        ticks = [float(at) for at in range(0, len(axis.names), stride)]
        names = [wrapped(name, room / len(ticks) - 0.03, size=6.5) for name in axis.names[::stride]]
    else:
        ticks = _log_ticks(ax, axis, room) if axis.log else _linear_ticks(axis, room)
        names = [tick_text(tick) for tick in ticks]
    ax.set_xticks(ticks, names, **font(6.5 if axis.names and room < _SMALL else 7, MUTED))
    scale = ax.xaxis.get_transform()
    start, end = scale.transform(np.array([axis.low, axis.high]))
    ax.set_xlim(axis.low, scale.inverted().transform(np.array([start + (end - start) * width / room]))[0])
    ax.spines["bottom"].set_bounds(axis.low, axis.high)


def _linear_ticks(axis: _XAxis, room: float) -> list[float]:
    whole = bool(np.all(axis.positions % 1 == 0))
    most = min(int(room / (width_of(tick_text(axis.high)) + 0.14)), 12)
    return [
        tick for tick in round_ticks(axis.low, axis.high, most, whole=whole) if axis.low <= tick <= axis.high
    ]


def _log_ticks(ax: Axes, axis: _XAxis, room: float) -> list[float]:
    first = math.floor(math.log10(axis.positions[axis.positions > 0].min()))
    ax.set_xscale("symlog", linthresh=10.0**first, linscale=0.35)
    ax.minorticks_off()
    powers = range(first, math.ceil(math.log10(axis.high)) + 1)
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
    return [0, *ticks] if axis.low == 0 and room > _SMALL else ticks


def _set_y(ax: Axes, axis: _XAxis, values: Floats, unit: str, *, labelled: bool) -> None:
    finite = np.r_[0, values[np.isfinite(values)]]
    most = 5 if size_of(ax)[1] > 1.1 else 3
    high = 1 if unit and finite.max() > 0.6 else finite.max()
    ticks = round_ticks(finite.min(), high, most)
    ax.hlines(ticks, axis.low, axis.high, colors=GRID, linewidth=0.5, zorder=0)
    shown = ticks if labelled else []
    ax.set_yticks(shown, [tick_text(tick, unit) for tick in shown], **font(7, MUTED))
    ax.set_ylim(ticks[0], ticks[-1])
