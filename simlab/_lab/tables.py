"""Figures as tables for the page, each figure beside its change from the baseline."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

import simlab
from simlab._analysis.results import results_of
from simlab._errors import StudyError
from simlab._output import numbers
from simlab._output.cells import cell_text
from simlab._output.columns import AnyTable, text_columns
from simlab._study.spec import Spec
from simlab.plot._frames import unusable

Json = dict[str, Any]


def figures_table(study: Spec, before: Spec | None, is_hurried: bool = False) -> Json:
    """`before` sweeps the same key as `study`, over some or all of its values."""
    results = results_of(study)
    frame, metrics = results.frame(), [name for name in results.kinds if name != "usable"]
    was: dict[str, dict[str, str]] = {}
    changes: dict[tuple[str, str], str] = {}
    notes, trials = list(results.notes), int(results.columns["trials"].max())
    if before:
        try:
            was = _cells(results_of(before).frame())
            changes = {} if trials and is_hurried else _changes(before, study, results.kinds)
        except StudyError as error:
            was = {}
            notes.append(f"The baseline has no answer to this question: {error}")
    rows = []
    for (name, own), is_unusable in zip(_cells(frame).items(), unusable(frame).tolist(), strict=True):
        cells = [_cell(own[m], was.get(name, {}).get(m), changes.get((name, m))) for m in metrics]
        rows.append({"name": name, "remark": "cannot be used here" if is_unusable else "", "cells": cells})
    heads = [numbers.label(name, metrics, study.analysis.turn) for name in metrics]
    corner = numbers.label(results.axes[0]) if results.axes else ""
    return {"kind": "table", "corner": corner, "heads": heads, "rows": rows, "notes": notes, "trials": trials}


def plain_table(table: AnyTable, **options: Any) -> Json:
    """Any table, with its first column naming the rows."""
    first, *others = text_columns(table, **options)
    rows = [
        {"name": name, "cells": [{"text": column.cells[at]} for column in others]}
        for at, name in enumerate(first.cells)
    ]
    heads = [numbers.label(column.name) for column in others]
    return {"kind": "table", "corner": numbers.label(first.name), "heads": heads, "rows": rows}


def _cells(frame: pd.DataFrame) -> dict[str, dict[str, str]]:
    columns = {column.name: column.cells for column in text_columns(frame)}
    return {
        _row_name(frame, row): {name: cells[at] for name, cells in columns.items()}
        for at, row in enumerate(frame.to_dict("records"))
    }


def _row_name(frame: pd.DataFrame, row: Mapping[Any, Any]) -> str:
    return ", ".join(cell_text(row[axis]) for axis in frame.attrs["axes"] if axis != "metric")


def _changes(before: Spec, study: Spec, kinds: Mapping[str, str]) -> dict[tuple[str, str], str]:
    """Sampled differences are paired, and told only if luck cannot explain them."""
    frame, found = simlab.compare(before, study, resume=False), {}
    for row in frame[frame["changed"]].to_dict("records"):
        kind, difference = (
            kinds.get(row["metric"]),
            [row[f"difference{end}"] for end in ("", "_low", "_high")],
        )
        if kind not in (None, "flag") and math.isfinite(difference[0]):
            text = numbers.format_difference(*difference, interval=True, rate=kind == "rate")
            found[_row_name(frame, row), row["metric"]] = (
                text.removesuffix(".00") if kind == "quantile" else text
            )
    return found


def _cell(now: str, was: str | None, change: str | None) -> Json:
    if was is None:
        return {"text": now}
    return {"text": now, "change": change, "was": "same" if was == now and not change else f"was {was}"}
