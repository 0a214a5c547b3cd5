"""95% intervals and quantiles from counts of values."""

import math
from collections.abc import Mapping
from typing import NamedTuple

Z95 = 1.959963984540054
QUANTILES = {"ttk_median": 0.5, "ttk_p90": 0.9}
QUANTILE_SLACK = 1e-12


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


NO_ESTIMATE = Estimate(math.nan, math.nan, math.nan)


def wilson(successes: int, trials: int) -> Estimate:
    if not trials:
        return NO_ESTIMATE
    rate, pull = successes / trials, Z95**2 / trials
    centre = (rate + pull / 2) / (1 + pull)
    half = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return Estimate(rate, centre - half if successes else 0.0, centre + half if successes < trials else 1.0)


def mean_interval(counts: Mapping[int, int], bounds: tuple[float, float] | None = None) -> Estimate:
    """Student's interval, shifted for skew as Wilson's is: the variance is taken to move with the mean.

    A sample with no spread gets the room that an unseen value within `bounds` could take. A bound that
    the sample oversteps is wrong, and is ignored.
    """
    trials = sum(counts.values())
    if not trials:
        return NO_ESTIMATE
    mean = sum(value * count for value, count in counts.items()) / trials
    second, third = (
        math.fsum(n * (value - mean) ** power for value, n in counts.items()) for power in (2, 3)
    )
    seen = [value for value, count in counts.items() if count]
    if second:
        least, most = 0 if min(seen) >= 0 else -math.inf, math.inf
    else:
        reach = max(abs(mean), 1)
        least, most = mean - reach if mean else 0, mean + reach
    if bounds:
        least = bounds[0] if bounds[0] <= min(seen) else least
        most = bounds[1] if bounds[1] >= max(seen) else most
    if not second:
        unseen = wilson(0, trials).high
        return Estimate(mean, mean - unseen * max(mean - least, 0), mean + unseen * max(most - mean, 0))
    pull = _student(trials - 1) ** 2 / trials
    shift = pull * third / second / 2
    half = math.sqrt(pull * second / (trials - 1) + shift**2)
    return Estimate(mean, max(mean + shift - half, least), min(mean + shift + half, most))


def _student(freedom: int) -> float:
    if freedom > 100:  # the series' first two terms, to 3e-6, without loading scipy
        return Z95 + (Z95**3 + Z95) / (4 * freedom) + (5 * Z95**5 + 16 * Z95**3 + 3 * Z95) / (96 * freedom**2)
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 0.975))


def quantile(counts: Mapping[int, int], trials: int, level: float) -> float | None:
    """The first value by which `level` of all the trials are counted, if there is one."""
    counted = 0
    for value in sorted(counts):
        counted += counts[value]
        if counted / trials >= level - QUANTILE_SLACK:
            return float(value)
    return None
