"""A comparison in words and in cells of text. Every sentence is made from its figures."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from simlab._advice.rows import column_name, row_name
from simlab._analysis.tables import apart
from simlab._balance.compare import Compared
from simlab._balance.compare_changes import Move
from simlab._engine.intervals import Estimate
from simlab._output import numbers
from simlab._output.prose import capital, counted, figure, verb


def figure_text(kind: str, estimate: Estimate) -> str:
    """With no margin: beside a paired difference, each side's own would mislead."""
    return figure(kind, *estimate, interval=False)


def difference_text(move: Move) -> str:
    value = move.difference.value
    if move.kind == "flag":
        return ""
    if move.kind == "quantile" and math.isfinite(value):
        return f"{value:+,.0f}".replace("-", "−") if value else "0"
    rate = move.kind == "rate"
    if move.changed and 0 < abs(value) < (0.0005 if rate else 0.005):  # it would print as zero
        return f"{'up' if value > 0 else 'down'} {'<0.1 pts' if rate else '<0.01'}"
    return numbers.format_difference(*move.difference, interval=True, rate=rate)


def move_text(move: Move) -> str:
    """Such as "hit rate falls from 83.3% to 72.2% (-11.1 pts) with die d6"."""
    change = move.difference.value
    sized = move.kind != "flag" and math.isfinite(change)
    goes = "goes" if not sized else "rises" if change > 0 else "falls"
    text = (
        f"{column_name(move.metric, turn=move.turn)} {goes} from {figure_text(move.kind, move.old)} "
        f"to {figure_text(move.kind, move.new)}"
    )
    text += f" ({difference_text(move)})" if sized else ""
    return f"{text} with {row_name(move.row)}" if move.row else text


def summary(comparison: Compared) -> str:
    """How much changes, and how sure that is."""
    changes = comparison.changes
    changed, rows = int(changes.changed.sum()), len(changes.changed)
    sampled = ((changes.difference[1] < changes.difference[2]).any(axis=1) & (changes.trials > 0)).any()
    beyond = " by more than luck could explain" if sampled else ""
    if changed:
        moved = int(changes.changed.any(axis=1).sum())
        change = verb(changed, "changes", "change")
        where = f", on {moved:,} of {rows:,} rows" if rows > 1 else ""
        return f"{changed:,} of {counted(changes.changed.size, 'figure')} {change}{beyond}{where}."
    text = f"No figure changes{beyond}{f', on {rows:,} rows' if rows > 1 else ''}."
    rates = changes.difference[1:, :, np.array([kind == "rate" for kind in changes.kinds.values()])]
    if sampled and (hidden := np.nanmax(abs(rates), initial=0)):
        text += f" The intervals leave room for a rate to move by {points(hidden)}."
    return text


def points(share: float) -> str:
    """A bound, so it is rounded up."""
    places = max(1, -math.floor(math.log10(100 * share)))
    return f"{math.ceil(100 * share * 10**places - 1e-9) / 10**places:.{places}f} pts"


def sentences(comparison: Compared) -> list[str]:
    """The summary, and then the largest change."""
    return [summary(comparison), *(f"{capital(move_text(move))}." for move in comparison.moves(1))]


def scale_notes(moves: Sequence[Move]) -> list[str]:
    """Without it, the order of a table that holds means looks wrong, and their points pass for a rate's."""
    mean = next((m for m in moves if m.kind == "mean" and m.changed and math.isfinite(m.shift)), None)
    if mean is None:
        return []
    old, new = (numbers.format_mean(side.value) for side in (mean.old, mean.new))
    name = column_name(mean.metric, turn=mean.turn)
    size = numbers.format_difference(mean.shift, rate=True)
    return [
        f"A mean is ranked by its change as a share of old plus new: {name} from {old} to "
        f"{new} counts as {size}."
    ]


def move_columns(moves: Sequence[Move]) -> dict[str, list[Any]]:
    """One column holds rates and means alike, so each cell is worded by itself."""
    return {
        "metric": [move.metric for move in moves],
        "old": [figure_text(move.kind, move.old) for move in moves],
        "new": [figure_text(move.kind, move.new) for move in moves],
        "difference": [difference_text(move) for move in moves],
    }


def readable_table(comparison: Compared, moves: Sequence[Move]) -> dict[str, list[Any]]:
    own = move_columns(moves)
    if not all(move.changed for move in moves):
        own["changed"] = [move.changed for move in moves]
    if any(move.trials for move in moves):
        own["trials"] = [move.trials for move in moves]
    return apart({key: [move.row[key] for move in moves] for key in comparison.matching.swept}, own) | own
