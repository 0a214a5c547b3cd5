"""A tool's figures as columns, and as the DataFrame that its public function hands back."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


def framed(columns: Mapping[str, Any], **attrs: Any) -> pd.DataFrame:
    import pandas as pd

    frame = pd.DataFrame(columns, copy=False)
    frame.attrs.update(attrs.items())
    return frame


def as_columns(rows: Sequence[Mapping[str, Any]], names: Iterable[str] = ()) -> dict[str, list[Any]]:
    """`names` head a table with no rows."""
    return {name: [row[name] for row in rows] for name in (rows[0] if rows else names)}


def apart(swept: Mapping[str, Any], taken: Container[str]) -> dict[str, Any]:
    """A game's key may have the name of one of a tool's own columns, and then goes by its full name."""
    return {f"scenario.{key}" if key in taken else key: cells for key, cells in swept.items()}
