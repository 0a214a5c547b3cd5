"""`simlab.verify`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from simlab._advice.overrides import lost_numbers
from simlab._advice.verify.words import cautions, heading_columns, sentences
from simlab._analysis.tables import framed
from simlab._balance.verify import MISSED, Verification, verification_of
from simlab._engine.scheduling import scheduled
from simlab._study.loading import Source, load

if TYPE_CHECKING:
    import pandas as pd


def verify(
    study: Source,
    engine: str | None = None,
    trials: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    *,
    precision: float | None = None,
    scheduler: str | None = None,
    resume: bool = True,
) -> pd.DataFrame:
    """Check a study's [[goals]], with one row for each goal and each row of the sweep that it applies to.

    `status` is "met", "missed" or, if a sampled figure's 95% interval lies across an edge of the band from
    `least` to `most`, "too close to call". Where a goal compares rows, `value` is this row's figure less that
    of the row in `against`. `attrs["met"]` is whether nothing was missed.
    """
    spec = load(study).with_options(engine=engine, trials=trials, seed=seed, precision=precision)
    with scheduled(jobs, scheduler, resume):
        found = verification_of(spec)
    rates = [metric for metric, kind in found.checks.kinds.items() if kind == "rate"]
    told = [*sentences(found), *notes(found)]
    return framed(columns(found), met=not found.count(MISSED), rates=rates, notes=told)


def columns(found: Verification) -> dict[str, Any]:
    return heading_columns(found.checks) | {
        "least": found.checks.least,
        "most": found.checks.most,
        "value": found.value,
        "value_low": found.low,
        "value_high": found.high,
        "status": found.status,
        "engine": np.where(found.trials, "montecarlo", "exact").tolist(),
        "trials": found.trials,
    }


def notes(found: Verification) -> list[str]:
    return [*lost_numbers(found.checks.spec), *cautions(found.checks), *found.notes]
