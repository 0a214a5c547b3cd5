"""Text in figures: never parsed as mathematics, and measured so that room can be left for it."""

import textwrap
from functools import cache, lru_cache
from typing import Any

from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.textpath import text_to_path

INK = "#22262b"
MUTED = "#5b626b"
SIZE = 7.5
POINTS = 72
LINE = 1.25 * SIZE / POINTS
_FAMILY = "DejaVu Sans"  # ships with matplotlib, so figures look the same everywhere
_FALLBACKS = (
    "Noto Sans CJK JP",
    "Noto Sans CJK SC",
    "Hiragino Sans",
    "Microsoft YaHei",
    "Yu Gothic",
    "Malgun Gothic",
    "Arial Unicode MS",
    "Droid Sans Fallback",
    "Noto Sans Devanagari",
    "Noto Sans Thai",
)


def font(size: float = SIZE, color: str = INK, *, bold: bool = False) -> dict[str, Any]:
    """Keyword arguments for any matplotlib text."""
    return {
        "fontfamily": _families(),
        "fontsize": size,
        "fontweight": "bold" if bold else "normal",
        "color": color,
        "parse_math": False,
        "usetex": False,
    }


@lru_cache(maxsize=4096)
def width_of(text: str, size: float = SIZE, *, bold: bool = False) -> float:
    """The widest line's width, in inches."""
    face = FontProperties(family=_families(), size=size, weight="bold" if bold else "normal")
    widths = [
        text_to_path.get_text_width_height_descent(line, face, False)[0] for line in text.splitlines() if line
    ]
    return 1.03 * max(widths, default=0) / POINTS


def wrapped(text: str, room: float, lines: int = 2, size: float = SIZE, *, bold: bool = False) -> str:
    """`text` within `room` inches. If `lines` lines cannot hold it, its middle is left out."""
    width = width_of(text, size, bold=bold)
    if width <= room:
        return text
    if "\n" in text:
        return "\n".join(wrapped(line, room, lines, size, bold=bold) for line in text.splitlines())
    for letters in range(int(len(text) * room / width) + 2, 3, -1):
        rows = textwrap.wrap(text, letters)
        if len(rows) > lines:
            half = letters * lines // 2 - 1
            short = f"{text[:half]}…{text[-half:]}"
            rows = [short[start : start + letters] for start in range(0, len(short), letters)]
        if width_of("\n".join(rows), size, bold=bold) <= room:
            return "\n".join(rows)
    return text[:3]


@cache
def _families() -> list[str]:
    installed = {entry.name for entry in fontManager.ttflist if entry.weight in (400, "normal")}
    return [_FAMILY, *(name for name in _FALLBACKS if name in installed)]
