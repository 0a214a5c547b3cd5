"""The one look of every figure, and its layout in inches.

Margins come from measured text, not from a layout engine, which would take longer than the drawing does.
"""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from simlab._errors import StudyError
from simlab._output.numbers import format_number
from simlab.plot._text import LINE, MUTED, POINTS, SIZE, font, wrapped

WIDTH = 5.8
GRID = "#e1e4e8"
RULE = "#8d949c"
# Hues that colour-blind readers can tell apart, each with dashes of its own for greyscale print.
COLORS = ("#14507e", "#c4520a", "#22262b", "#00805f", "#a8487f", "#8f6b00")
DASHES = ((), (4, 1.3), (1, 1.2), (6, 1.3, 1, 1.3), (2.3, 1.3), (4, 1.2, 1, 1.2, 1, 1.2))
MOST_PANELS = 48
_EDGE = 0.08
_TITLE_GAP = 0.05


class _Figure(Figure):
    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        """Notebooks show a plain Figure only once pyplot has been loaded."""
        buffer = io.BytesIO()
        self.savefig(buffer, format="png", dpi=170)
        return buffer.getvalue(), {"width": round(self.get_figwidth() * 120)}


@dataclass(frozen=True)
class Layout:
    """A grid of panels. `left` and `below` are the room for tick labels."""

    columns: int
    height: float
    left: float
    below: float = 0.22
    gap: float = 0.2
    right: float = 0.16

    def panel_width(self) -> float:
        margins = _EDGE + 1.4 * LINE + self.left + self.right
        return (WIDTH - margins - self.gap * (self.columns - 1)) / self.columns


def panels_for(
    ax: Axes | None, titles: Sequence[str], layout: Layout, xlabel: str, ylabel: str
) -> list[Axes]:
    """One titled panel for each title, on a new figure; or `ax` alone, if there is one."""
    if ax is not None:
        if len(titles) > 1:
            raise StudyError(f"one Axes cannot hold {len(titles)} panels; leave out ax, or filter the frame")
        width, height = size_of(ax)
        ax.set_xlabel(wrapped(xlabel, width, 3), labelpad=2, **font(color=MUTED))
        ax.set_ylabel(wrapped(ylabel, height + 0.3, 1), labelpad=2, **font(color=MUTED))
        return [_styled(ax)]
    if len(titles) > MOST_PANELS:
        raise StudyError(
            f"{len(titles):,} panels are too many to read; filter the frame to {MOST_PANELS} or fewer"
        )
    return _new_panels(titles, layout, xlabel, ylabel)


def card_axes() -> Axes:
    """An Axes on a figure the size of a stat card's."""
    return _new_figure(2.7, 1.5).add_axes((0.21, 0.25, 0.75, 0.69))


def size_of(ax: Axes) -> tuple[float, float]:
    """Width and height in inches."""
    return ax.bbox.width / ax.figure.dpi, ax.bbox.height / ax.figure.dpi


def round_ticks(low: float, high: float, most: int, *, whole: bool = False) -> list[float]:
    """Round numbers that cover `low` to `high`."""
    locator = MaxNLocator(max(most, 2), steps=[1, 2, 5, 10] if whole else [1, 2, 2.5, 5, 10], integer=whole)
    return [
        round(float(tick), 12) + 0.0 for tick in locator.tick_values(low, high if high > low else low + 1)
    ]


def tick_text(value: float, unit: str = "") -> str:
    """A tick's label. With a unit ("%" or " pts"), the value is a share."""
    return (format_number(round(100 * value, 9)) + unit if unit else format_number(value)).replace("-", "−")


def _new_panels(titles: Sequence[str], layout: Layout, xlabel: str, ylabel: str) -> list[Axes]:
    width = layout.panel_width()
    titles = [wrapped(title, width + layout.gap / 2, 3, bold=True) for title in titles]
    above = max(len(title.splitlines()) for title in titles) * LINE + 2 * _TITLE_GAP
    xlabel = wrapped(xlabel, WIDTH - 1, 3)
    pitch = above + layout.height + layout.below
    grid_height = math.ceil(len(titles) / layout.columns) * pitch
    height = grid_height + (len(xlabel.splitlines()) + 0.3) * LINE + _EDGE
    figure = _new_figure(WIDTH, height)
    left = _EDGE + 1.4 * LINE + layout.left
    panels = []
    for number, title in enumerate(titles):
        row, column = divmod(number, layout.columns)
        x, y = left + column * (width + layout.gap), height - (row + 1) * pitch + layout.below
        ax = _styled(figure.add_axes((x / WIDTH, y / height, width / WIDTH, layout.height / height)))
        ax.set_title(title, loc="left", y=1, pad=_TITLE_GAP * POINTS, **font(bold=True))
        panels.append(ax)
    middle = min((left + WIDTH - layout.right) / 2 / WIDTH, 1 if len(xlabel) < 40 else 0.55)
    figure.supxlabel(xlabel, x=middle, y=_EDGE / height, va="bottom", **font(color=MUTED))
    middle = 1 - (grid_height + above - layout.below) / 2 / height
    ylabel = wrapped(ylabel, 2 * height * min(middle, 1 - middle), 1)
    figure.supylabel(ylabel, x=_EDGE / WIDTH, y=middle, ha="left", **font(color=MUTED))
    return panels


def _new_figure(width: float, height: float) -> Figure:
    figure = _Figure(figsize=(width, height), dpi=100, facecolor="white", layout="none")
    FigureCanvasAgg(figure)
    return figure


def _styled(ax: Axes) -> Axes:
    ax.spines[["top", "right", "left"]].set_visible(False)
    ax.spines["bottom"].set(color=RULE, linewidth=0.6)
    ax.tick_params(color=RULE, labelsize=SIZE, length=2.5, width=0.6, pad=2, left=False)
    ax.set_facecolor("none")
    return ax
