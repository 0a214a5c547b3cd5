"""`simlab.rulings`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from simlab._advice.rows import row_name
from simlab._advice.rulings.words import change_text, notes_on, reasons, sentences, shift_label
from simlab._analysis.tables import framed
from simlab._balance.compare_changes import Metrics
from simlab._balance.rulings import rulings_from
from simlab._balance.rulings_result import Flip, Ranking
from simlab._engine.intervals import NO_ESTIMATE
from simlab._engine.scheduling import scheduled
from simlab._study.loading import Source

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = (
    *("key", "change", "standing", "changed", "shift", "shift_low", "shift_high", "typical_shift", "rows"),
    *("metric", "where", "old", "old_low", "old_high", "new", "new_low", "new_high"),
    *("difference", "difference_low", "difference_high"),
    *("engine", "trials", "about"),
)


def rulings(
    study: Source,
    engine: str | None = None,
    trials: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    *,
    metric: Metrics = None,
    analysis: str | None = None,
    precision: float | None = None,
    scheduler: str | None = None,
    resume: bool = True,
) -> pd.DataFrame:
    """Flip each ruling and each assumed figure in turn, with a row for each flip, the largest `shift` first.

    Shifts are taken over every rate and mean, unless `metric` names some. A flip that moves nothing has
    `changed` false. `attrs["skipped"]` says what was not tried. `simlab.plot.tornado` draws the frame.

    `study` may be just a game file. `analysis` then says what to ask of it; by default, it is the plainest
    in which the most open choices matter.
    """
    options = {"engine": engine, "trials": trials, "seed": seed, "precision": precision}
    with scheduled(jobs, scheduler, resume):
        return frame_of(rulings_from(study, analysis, metric, options))


def frame_of(found: Ranking) -> pd.DataFrame:
    rates = [metric for metric, kind in found.kinds.items() if kind == "rate"]
    return framed(
        columns(found),
        axes=["key", "change"],
        rates=["shift", "typical_shift", *rates] if found.in_points else [],
        shift_label=shift_label(found),
        skipped=reasons(found),
        notes=[*sentences(found), *notes_on(found)],
    ).astype({"changed": bool})


def columns(found: Ranking) -> dict[str, list[Any]]:
    cells = list(map(_cells, found.flips))
    return {name: [row[at] for row in cells] for at, name in enumerate(_COLUMNS)}


def _cells(flip: Flip) -> tuple[Any, ...]:
    key, move = flip.choice.key, flip.largest
    largest: tuple[Any, ...] = ("", "", *NO_ESTIMATE * 3)
    if move:
        largest = (move.metric, row_name(move.row), *move.old, *move.new, *move.difference)
    first = (key.written, change_text(flip), flip.choice.standing, bool(move), *flip.shift)
    return (*first, flip.typical_shift, flip.rows, *largest, flip.engine, flip.trials, key.field.about)
