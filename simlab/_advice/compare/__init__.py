"""`simlab.compare`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from simlab._advice.compare.notes import notes_on
from simlab._advice.compare.words import sentences
from simlab._analysis.tables import framed
from simlab._balance.compare import comparison_of
from simlab._balance.compare_changes import Metrics
from simlab._engine.scheduling import scheduled
from simlab._study.loading import Source

if TYPE_CHECKING:
    import pandas as pd


def compare(
    old: Source,
    new: Source,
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
    """What changes from one study to another, with a row for each row and metric, largest first.

    `new` may be just house rules, which are then laid over `old`. `difference` is new less old. Sampled
    differences are paired, and `changed` is true only where luck cannot explain one. `metric` names the
    metrics to keep, and the other options override both studies' [run] tables.

    `new` may also be another version of the game file. If `old` is one too, `analysis` says what to ask of
    them; by default, it is the plainest question whose answer changes.

    Where neither side names an analysis, a sweep or a weapon, there is a row in which each change shows.
    """
    options = {"engine": engine, "trials": trials, "seed": seed, "precision": precision}
    with scheduled(jobs, scheduler, resume):
        found = comparison_of(old, new, metric, options, analysis)
    columns = found.columns()
    return framed(
        columns,
        axes=list(columns)[: len(found.matching.swept) + 1],
        rates=[name for name, kind in found.changes.kinds.items() if kind == "rate"],
        notes=[*sentences(found), *notes_on(found)],
    )
