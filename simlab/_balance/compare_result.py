"""The figures of a comparison, in order of size."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simlab._analysis.tables import apart
from simlab._balance.compare_changes import Changes, Move
from simlab._balance.compare_rows import Matching, row_of
from simlab._study.rows import Rows
from simlab._study.schema import Key


@dataclass(frozen=True)
class Compared:
    matching: Matching
    changes: Changes
    old: Rows
    new: Rows
    overlaid: bool = False
    """Whether the new side was house rules, laid over the old."""
    of_games: bool = False
    """Whether it is of two games, with no study."""
    is_focused: bool = False
    """Whether its rows were chosen to show the changes."""
    unseen: tuple[Key, ...] = ()
    """The changes for which no such row was found."""
    still: tuple[str, ...] = ()
    """The other analyses that were tried, and showed no change."""

    def order(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The row and metric of each figure: real changes first, and the largest of them first."""
        size = np.nan_to_num(abs(self.changes.shift), nan=0).round(12)
        order = np.lexsort((-size.ravel(), ~self.changes.changed.ravel()))
        return np.divmod(order, len(self.changes.kinds))

    def moves(self, most: int | None = None, *, changed_only: bool = True) -> list[Move]:
        count = int(self.changes.changed.sum()) if changed_only else None
        rows, metrics = (each[:count][:most].tolist() for each in self.order())
        return [
            self.changes.move(row, metric, row_of(self.matching.swept, row))
            for row, metric in zip(rows, metrics, strict=True)
        ]

    def columns(self) -> dict[str, NDArray[Any]]:
        changes, (row, metric) = self.changes, self.order()
        own: dict[str, NDArray[Any]] = {"metric": np.array(list(changes.kinds), object)[metric]}
        for name, figures in (("old", changes.old), ("new", changes.new), ("difference", changes.difference)):
            own |= dict(zip((name, f"{name}_low", f"{name}_high"), figures[:, row, metric], strict=True))
        own |= {
            "size": abs(changes.shift[row, metric]),
            "changed": changes.changed[row, metric],
            "engine": changes.engine[row],
            "trials": changes.trials[row],
        }
        return apart({key: column[row] for key, column in self.matching.swept.items()}, own) | own
