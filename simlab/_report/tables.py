"""A view of a sweep as a table: a metric to a column, or one metric spread over a swept key's values."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from simlab._document.model import Table
from simlab._output.cells import cell_text, is_number
from simlab._output.columns import NumberFormat, plain_columns
from simlab._output.distances import short_unit
from simlab._output.prose import capital
from simlab._report.sweep import View
from simlab._report.words import Words

UNUSABLE = "–"
_FORMATS: dict[str, NumberFormat] = {"rate": "rate", "mean": "mean", "quantile": "turns", "flag": "plain"}
_ROOMY_COLUMNS = 7
_ENDS = ("", "_low", "_high")


def data_table(view: View, caption: str) -> Table:
    """Every column as `simlab run` gives it, less the intervals if all is exact."""
    frame = view.frame
    if "trials" in frame and not frame["trials"].any():
        frame = frame[[name for name in frame if name in (*view.keys, *view.kinds, "engine")]]
    labels = {name: view.words.label(name, view.keys) for name in (*view.keys, *view.kinds)}
    return Table(frame, caption, labels=labels, data_only=True)


def metric_table(view: View, metrics: Sequence[str], across: Sequence[str], caption: str) -> Table:
    """Each value of the keys `across` gets a column for each metric. An unusable weapon gets a dash."""
    down = [key for key in view.varying if key not in across]
    lines = view.groups(down)
    line_of = {row: line for line, rows in enumerate(lines.values()) for row in rows}
    columns: dict[str, Any] = {key: [cells[at] for cells in lines] for at, key in enumerate(down)}
    labels = {key: _key_label(view, key) for key in down}
    spans: dict[str, str] = {}
    formats: dict[str, NumberFormat] = {}
    blocks = view.groups(across)
    crowded = len(blocks) * len(metrics) > _ROOMY_COLUMNS
    for metric in metrics:
        estimates, kind = view.estimates(metric), view.kinds[metric]
        sampled = bool(
            (estimates[1] < estimates[2]).any() or (np.isnan(estimates[0]) & (estimates[1] > 0)).any()
        )
        for cells, rows in blocks.items():
            grid = np.full((3, len(lines)), np.nan)
            grid[:, [line_of[row] for row in rows]] = estimates[:, rows]
            name = " ".join([metric, *map(cell_text, cells)])
            columns |= {name + end: grid[at] for at, end in enumerate(_ENDS if sampled else _ENDS[:1])}
            if kind == "flag":
                columns[name] = grid[0] == 1
            formats[name] = "percent" if crowded and kind == "rate" else _FORMATS[kind]
            spans[name], labels[name] = _headings(
                view, metric, dict(zip(across, cells, strict=True)), metrics
            )
    frame = pd.DataFrame(columns)
    heat = list(formats) if across and all(view.kinds[metric] == "rate" for metric in metrics) else []
    return Table(frame, caption, formats=formats, labels=labels, heat=heat, spans=spans, missing=UNUSABLE)


def _key_label(view: View, key: str) -> str:
    is_distance = key == view.words.roles.get("range") and all(map(is_number, view.levels(key)))
    return view.words.label(key, view.varying) + f" ({short_unit(view.words.unit)})" * is_distance


def _headings(view: View, metric: str, cells: Mapping[str, Any], metrics: Sequence[str]) -> tuple[str, str]:
    """A column's upper and lower heading."""
    words = view.words
    if not cells:
        return "", words.label(metric)
    *upper, (key, value) = cells.items()
    spans = [words.label(metric)] * (len(metrics) > 1) + [words.row(dict(upper))] * bool(upper)
    if not spans:
        return _key_label(view, key), cell_text(value)
    if is_number(value) and key != words.roles.get("range"):
        return capital(", ".join([*spans, f"by {words.lower(key)}"])), cell_text(value)
    return capital(", ".join(spans)), value if isinstance(value, str) else words.value(key, value)


def text_table(
    columns: Mapping[str, Any],
    caption: str,
    words: Words,
    labels: Mapping[str, str] | None = None,
    **more: Any,
) -> Table:
    """One of a balancing tool's tables."""
    frame = pd.DataFrame(plain_columns(columns))
    own = {name: words.label(name, list(columns)) for name in columns}
    return Table(frame, caption, labels=own | dict(labels or {}), **more)
