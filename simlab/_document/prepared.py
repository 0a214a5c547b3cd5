"""The work that formats share, done once: file names, numbering, rendered figures and formatted tables."""

from __future__ import annotations

import io
import re
from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from simlab._document.drawing import default_settings, without_glyph_warnings
from simlab._document.grid import Grid, grid_of
from simlab._document.model import Document, Figure, Table
from simlab._document.stems import distinct_stems

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

_DPI = 300
_PATH = re.compile(rb'<path d="[^"]*"')
_SPARE_DIGITS = re.compile(rb"(?<=\.\d\d)\d+")  # a hundredth of a point is finer than any printer
_FORMAT_OPTIONS: dict[str, dict[str, Any]] = {
    "svg": {"metadata": {"Date": None, "Creator": None}},
    "png": {"dpi": _DPI, "metadata": {"Software": None}, "pil_kwargs": {"compress_level": 3}},
    "pdf": {"metadata": {"CreationDate": None, "Creator": None, "Producer": None}},
}


@dataclass
class Prepared:
    document: Document

    def __post_init__(self) -> None:
        self.stems = _stems(self.document)
        self._numbers = _numbers(self.document)
        self.missing_in_pdf: set[str] = set()
        """The characters that the PDF has no font for, once it is rendered."""
        self._svgs: dict[Figure, bytes] = {}
        self._grids: dict[Table, Grid] = {}

    def number(self, exhibit: Table | Figure) -> str:
        """Such as "Table 3". What is on an insert, or is data only, has no number."""
        return self._numbers.get(exhibit, "")

    def grid(self, table: Table) -> Grid:
        if table not in self._grids:
            self._grids[table] = grid_of(table, self.document.spell)
        return self._grids[table]

    def svg(self, figure: Figure) -> bytes:
        if figure not in self._svgs:
            saved = _PATH.sub(lambda path: _SPARE_DIGITS.sub(b"", path[0]), plot_bytes(figure.ax, "svg"))
            self._svgs[figure] = re.sub(rb"\s*\n\s*", b"\n", saved)
        return self._svgs[figure]

    def png(self, figure: Figure) -> bytes:
        return plot_bytes(figure.ax, "png")

    def svg_files(self) -> dict[str, bytes]:
        return {
            f"{stem}.svg": self.svg(item) for item, stem in self.stems.items() if isinstance(item, Figure)
        }


def inches(figure: Figure) -> tuple[float, float]:
    width, height = _canvas(figure).get_size_inches()
    return float(width), float(height)


def _canvas(figure: Figure) -> Canvas:
    return figure.ax.figure.figure


@default_settings()
@without_glyph_warnings()
def plot_bytes(ax: Axes, format: str) -> bytes:
    """A plot as an "svg", "png" or "pdf" file, the same bytes every time."""
    canvas = ax.figure.figure
    if canvas.get_layout_engine() is not None:
        # A layout engine moves things a little on every draw, so it gets one turn only.
        canvas.draw_without_rendering()
        canvas.set_layout_engine("none")
        canvas.set_layout_engine(None)
    buffer = io.BytesIO()
    canvas.savefig(buffer, format=format, **_FORMAT_OPTIONS[format])
    return buffer.getvalue()


def _stems(document: Document) -> dict[Table | Figure, str]:
    exhibits = list(dict.fromkeys(document.exhibits()))
    named = ((f"{type(each).__name__.lower()}s", each.name or each.caption) for each in exhibits)
    return dict(zip(exhibits, distinct_stems(named), strict=True))


def _numbers(document: Document) -> dict[Table | Figure, str]:
    counts: Counter[str] = Counter()
    numbers: dict[Table | Figure, str] = {}
    for block in (block for section in document.sections for block in section.blocks):
        if (
            isinstance(block, Figure) or (isinstance(block, Table) and not block.data_only)
        ) and block not in numbers:
            kind = type(block).__name__
            counts[kind] += 1
            numbers[block] = f"{kind} {counts[kind]}"
    return numbers
