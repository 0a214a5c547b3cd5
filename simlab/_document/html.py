"""A report as one HTML page that needs no other file."""

import base64
import math
from typing import Any

import jinja2

from simlab._document.model import Lookup
from simlab._document.prepared import Prepared, inches
from simlab._output.cells import is_number, printable

_PIXELS_PER_INCH = 132


def render(prepared: Prepared) -> bytes:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("simlab._document"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    page = environment.get_template("report.html").render(
        document=prepared.document,
        prepared=prepared,
        kind=lambda block: type(block).__name__,
        pixels=lambda figure: [round(side * _PIXELS_PER_INCH) for side in inches(figure)],
        base64=lambda content: base64.b64encode(content).decode(),
        code=lambda text: "\n".join(map(printable, text.expandtabs(4).splitlines())),
        sort_key=_sort_key,
        lookup_data=_lookup_data,
        zip=zip,
    )
    return page.encode(errors="backslashreplace")


def _lookup_data(lookup: Lookup) -> dict[str, Any]:
    """Each row is the number of its curve and then its figures, or null. Rows share equal curves."""
    curves: dict[tuple[float, ...], int] = {}
    own = [
        curves.setdefault(tuple(curve), len(curves)) for curve in lookup.curves or [[] for _ in lookup.rows]
    ]
    rows = [[curve, *row] if row else None for curve, row in zip(own, lookup.rows, strict=True)]
    return {"rows": rows, "curves": list(curves), "stride": lookup.stride}


def _sort_key(value: object, cell: str) -> str:
    """The number to sort a cell by, as JavaScript reads it, or "" if the cell's text will do."""
    if not is_number(value) or not isinstance(value, int | float) or math.isnan(value):
        return ""
    key = f"{value:.9g}".replace("inf", "Infinity")
    return "" if key == cell else key
