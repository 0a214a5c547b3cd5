"""A row of a sweep, in words."""

from collections.abc import Mapping, Sequence
from typing import Any

from simlab._output import numbers
from simlab._output.cells import cell_text


def column_name(column: str, among: Sequence[str] = (), turn: str = "turn") -> str:
    text = numbers.label(column, among, turn)
    return text.lower() if text[1:].islower() else text


def row_name(row: Mapping[str, Any]) -> str:
    """Such as "die d6, weapon pistol". Having no profile goes without saying, if there is more to say."""
    said = {key: value for key, value in row.items() if value is not None or not key.endswith(".profile")}
    return ", ".join(
        f"{column_name(key, list(row))} {cell_text(value) or 'unset'}" for key, value in (said or row).items()
    )
