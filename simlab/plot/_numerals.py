"""The numbers in a heat map's cells. As Text artists, hundreds of them would take most of a report's time."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from simlab.plot._text import face

_DIGIT_HEIGHT = 0.73  # as a share of the font's size


class Numerals(Artist):
    """Stamps the outline of each distinct (text, colour) at all of its places."""

    def __init__(self, places: Mapping[tuple[str, str], Sequence[tuple[float, float]]], size: float) -> None:
        super().__init__()
        self.places = places
        self.size = size
        self.set(zorder=3, in_layout=False)

    def draw(self, renderer: RendererBase) -> None:
        if not self.get_visible():
            return
        pen = renderer.new_gc()
        pen.set_linewidth(0)
        pen.set_snap(False)
        scale = Affine2D().scale(cast(float, renderer.points_to_pixels(1.0)))
        for (text, color), centres in self.places.items():
            outline = _centred(text, self.size)
            renderer.draw_markers(pen, outline, scale, Path(centres), self.get_transform(), to_rgba(color))
        pen.restore()


@lru_cache(maxsize=1024)
def _centred(text: str, size: float) -> Path:
    outline = TextPath((0, 0), text, prop=face(text, size), usetex=False)
    x = np.asarray(outline.vertices)[outline.codes != Path.CLOSEPOLY, 0]
    return outline.transformed(Affine2D().translate(-(x.min() + x.max()) / 2, -_DIGIT_HEIGHT * size / 2))
