"""Plots for the screen. With a baseline, each weapon gets a panel with its old line and its new."""

import hashlib
from collections.abc import Callable
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from simlab._document.prepared import plot_bytes
from simlab._lab import markup
from simlab._lab.ranges import SMOOTH
from simlab.plot._style import COLORS
from simlab.plot._text import LINE

Size = tuple[float, float]

_VERSION = "version"
# Narrower than a printed figure, so that their text is legible on part of a screen, or on a phone.
_HALF, _THIRD = (3.9, 2.9), (2.8, 2.0)
_KEPT = 200
_drawn: dict[tuple[Any, ...], bytes] = {}


def joined(now: pd.DataFrame, pinned: pd.DataFrame | None) -> pd.DataFrame:
    """One frame, whose lines "now" and "pinned" tell the two apart."""
    if pinned is None:
        return now
    both = pd.concat(
        [now.assign(**{_VERSION: "now"}), pinned.assign(**{_VERSION: "pinned"})], ignore_index=True
    )
    both.attrs = {**now.attrs, SMOOTH: any(each.attrs.get(SMOOTH) for each in (now, pinned))}
    both.attrs |= {"axes": [*now.attrs["axes"], _VERSION]}
    return both


def drawn(
    caption: str, plot: Callable[..., Axes], frame: pd.DataFrame, by: str | None, **options: Any
) -> str:
    """A caption and its plots as HTML. `by` is the column of weapons."""
    count = frame[by].nunique() if by else 1
    if by and count > 1 and _VERSION in frame:
        panels = (
            markup.figure(_svg(plot, rows, _THIRD, options), name, "third", f"{caption}: {name}")
            for name, rows in ((name, frame[frame[by] == name]) for name in frame[by].unique())
        )
        return markup.tagged("h3", caption) + "".join(panels)
    if count > len(COLORS):
        return markup.figure(_svg(plot, frame, None, {**options, "panels": by}), caption, "wide", caption)
    return markup.figure(_svg(plot, frame, _HALF, options), caption, "half", caption)


def _svg(
    plot: Callable[..., Axes], frame: pd.DataFrame, inches: Size | None, options: dict[str, Any]
) -> bytes:
    """Unchanged numbers are not drawn again."""
    key = (plot, inches, *options.items(), hashlib.sha256(frame.to_csv().encode(errors="replace")).digest())
    if key not in _drawn:
        if len(_drawn) >= _KEPT:
            del _drawn[next(iter(_drawn))]
        ax = plot(frame, _axes(*inches) if inches else None, **options)
        if inches:  # a note under the axis needs more room
            _place(ax, *inches, extra=LINE * ax.get_xlabel().count("\n"))
        _drawn[key] = plot_bytes(ax, "svg")
    return _drawn[key]


def _axes(width: float, height: float) -> Axes:
    figure = Figure(facecolor="white")
    FigureCanvasAgg(figure)
    return _place(figure.add_axes((0, 0, 1, 1)), width, height)


def _place(ax: Axes, width: float, height: float, extra: float = 0) -> Axes:
    """Size the figure, in inches, and leave margins for the ticks and labels."""
    height += extra
    ax.figure.figure.set_size_inches(width, height)
    left, bottom = 0.55 / width, (0.4 + extra) / height
    ax.set_position((left, bottom, 1 - left - 0.16 / width, 1 - bottom - 0.1 / height))
    return ax
