"""`simlab.readable`: a results frame as text, worded as the command line words it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from simlab._errors import StudyError, unknown
from simlab._output import numbers
from simlab._output.cells import cell_text, is_missing, is_number
from simlab._output.columns import (
    AnyTable,
    Columns,
    NumberFormat,
    interval_of,
    marked_rates,
    plain_columns,
    text_columns,
)

if TYPE_CHECKING:
    import pandas as pd

# In a table with a `metric` column, these are in the unit of each row's metric.
_FIGURES = ("old", "new", "difference", "value", "before", "after", "least", "most")
_CHANGES = ("shift", "typical_shift", "gain")


def readable(
    frame: AnyTable, *columns: str, by: str | Sequence[str] | None = None, across: str | None = None
) -> pd.DataFrame:
    """The results as a DataFrame of text: rates as percentages, and each interval folded into its figure.

    `columns` picks what to show; by default, everything. `by` names the columns that label the rows, by
    default the swept keys. `across` names one whose values become the table's columns.
    """
    import pandas as pd

    if not hasattr(frame, "items"):
        raise StudyError("readable takes a table of results, such as the frame from simlab.run")
    values = plain_columns(frame)
    if by is None:
        by = [key for key in getattr(frame, "attrs", {}).get("axes", ()) if key in values]
    rows = [key for key in ([by] if isinstance(by, str) else by) if key != across]
    keys = rows if across is None else [*rows, across]
    texts = _texts(values, marked_rates(frame))
    for name in (*columns, *keys):
        if not isinstance(name, str) or name not in texts:
            raise unknown("column", str(name), list(texts))
    table = pd.DataFrame({name: texts[name] for name in columns or texts if name not in keys})
    if not keys:
        return table
    labels = [list(map(_label, values[key], texts[key])) for key in keys]
    table.index = (
        pd.MultiIndex.from_arrays(labels, names=keys) if keys[1:] else pd.Index(*labels, name=keys[0])
    )
    return table if across is None else _spread(table, rows, across)


def _label(value: Any, text: str) -> Any:
    """Names, flags and numbers other than chances stay as they are, for `.loc`."""
    is_chance = is_number(value) and "%" in text
    return text if is_chance or is_missing(value) or isinstance(value, tuple) else value


def _texts(values: Columns, rates: Collection[str]) -> dict[str, list[str]]:
    formats: dict[str, NumberFormat] = {name: "rate_difference" for name in _CHANGES if name in rates}
    texts = {column.name: column.cells for column in text_columns(values, rates=rates, formats=formats)}
    for name in _FIGURES:
        if name in texts and "metric" in values:
            ends = [values[end] for end in interval_of(name, values) or ()]
            texts[name] = [
                _formatter(name, str(metric), rates)(*figure, interval=True)
                if is_number(figure[0])
                else cell_text(figure[0])
                for metric, *figure in zip(values["metric"], values[name], *ends, strict=True)
            ]
    return texts


def _formatter(column: str, metric: str, rates: Collection[str]) -> Callable[..., str]:
    rate = numbers.is_rate(metric, rates)
    if column == "difference":
        return partial(numbers.format_difference, rate=rate)
    if metric.endswith(("_median", "_p90")):
        return numbers.format_turns
    return numbers.format_rate if rate else numbers.format_mean


def _spread(table: pd.DataFrame, rows: Sequence[str], across: str) -> pd.DataFrame:
    """Pivot in the order of the sweep, where pandas would sort."""
    import pandas as pd

    if table.index.has_duplicates:
        raise StudyError(
            f"several rows would share a cell across {across}; filter the frame, or add to `by` "
            "the column in which they differ"
        )
    if not rows:
        return table.T
    heads = table.index.unique(across)
    wide = pd.DataFrame(table.unstack(across)).reindex(table.droplevel(across).index.unique())
    wide = wide.reindex(columns=pd.MultiIndex.from_product([table.columns, heads])).fillna("")
    return wide.droplevel(0, axis="columns") if len(table.columns) == 1 else wide
