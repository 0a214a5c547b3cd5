"""Which of a table's own costs are out of line with the rest, given the prices."""

from typing import NamedTuple

import numpy as np

from simlab._analysis.results import Floats

FEWEST_COSTS, OUT_OF_LINE = 3, 1.5
_PRICE_ERROR = 0.05


class CostLine(NamedTuple):
    """The table's costs run at `rate` for each point of a fighter's price above `bearer`."""

    rate: float
    bearer: float

    def fair(self, totals: Floats) -> Floats:
        return self.rate * np.maximum(totals - self.bearer, 0)

    def verdicts(self, totals: Floats, costs: Floats) -> Floats:
        """1 for too dear and -1 for too cheap, if that would hold with a price a little off. Otherwise 0."""
        dear = costs > OUT_OF_LINE * self.fair(totals * (1 + _PRICE_ERROR))
        cheap = costs * OUT_OF_LINE < self.fair(totals * (1 - _PRICE_ERROR))
        return np.asarray(1.0 * dear - cheap)


def cost_line(totals: Floats, costs: Floats, bearer: float | None) -> CostLine | None:
    """By least absolute error in logs, which an outlier hardly moves. An unknown bearer is fitted too."""
    known = (totals > (bearer or 0)) & (costs > 0)
    if known.sum() < FEWEST_COSTS:
        return None
    totals, costs = totals[known], costs[known]
    bearers = np.linspace(0, 0.95, 96) * totals.min() if bearer is None else np.array([bearer])
    rates = np.log(costs / (totals - bearers[:, None]))
    middles = np.median(rates, axis=1)
    best = abs(rates - middles[:, None]).sum(axis=1).round(9).argmin()
    return CostLine(float(np.exp(middles[best])), float(bearers[best]))
