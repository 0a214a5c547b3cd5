"""Each goal on each of its rows is met, missed, or too close to call."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from simlab._analysis.results import TURNS, Floats, distribution_of
from simlab._analysis.sweeps import narrowed
from simlab._balance.goals import Checks
from simlab._engine.intervals import QUANTILE_SLACK, QUANTILES, wilson
from simlab._errors import located
from simlab._study.spec import Spec

MET, MISSED, TOO_CLOSE = "met", "missed", "too close to call"


@dataclass(frozen=True, eq=False)
class Verification:
    """The figure of each check, with its interval. For a check that compares rows, it is their difference."""

    checks: Checks
    value: Floats
    low: Floats
    high: Floats
    sides: Floats
    """As [side, check]: the figures of its row and its rival."""
    trials: NDArray[np.int64]
    notes: list[str]
    """The engine's, and those on how the study was read."""

    @cached_property
    def status(self) -> NDArray[np.object_]:
        checks = self.checks
        status = np.full(len(checks), TOO_CLOSE, object)
        status[checks.met(self.low) & checks.met(self.high)] = MET
        no_figure = ~np.isfinite(self.value) & ~checks.met(self.value)
        status[checks.above(self.low) | checks.below(self.high) | no_figure] = MISSED
        return status

    def count(self, status: str) -> int:
        return int((self.status == status).sum())


def verification_of(spec: Spec) -> Verification:
    with located(spec.path):
        return verified(Checks.of(spec).needed())


def verified(checks: Checks) -> Verification:
    found = checks.measured()
    for check in np.flatnonzero(found.trials[0]).tolist():
        if checks.kinds[checks.metric(check)] == "quantile":
            for side in range(1 + checks.compares[check]):
                found.sides[1:, 0, side, check] = _quantile_interval(checks, side, check)
    value, low, high = found.figures[:, 0]
    return Verification(checks, value, low, high, found.sides[0, 0], found.trials[0], found.notes)


def _quantile_interval(checks: Checks, side: int, check: int) -> tuple[float, float]:
    """The first turns by which the level may have been, and has surely been, reached. Results give none."""
    row = narrowed(checks.spec, [[steps[side, check]] for steps in checks.steps])
    found = distribution_of(row, TURNS).columns
    trials, level = int(found["trials"][0]), QUANTILES[checks.metric(check)] - QUANTILE_SLACK
    shares = [
        wilson(round(share * trials), trials)[1:] if trials else (share, share)
        for share in found["probability"].cumsum()
    ]
    turns = np.nan_to_num(found["value"].astype(float), nan=math.inf, posinf=math.inf)
    pairs = list(zip(turns.tolist(), shares, strict=True))
    return (
        next((turn for turn, (_, high) in pairs if high >= level), math.inf),
        next((turn for turn, (low, _) in pairs if low >= level), math.inf),
    )
