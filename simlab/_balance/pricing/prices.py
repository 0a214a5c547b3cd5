"""A table's prices, on the anchor's scale, and how well they hold."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from simlab._balance.costs import cost_of, price_column
from simlab._balance.pricing.cycles import cycle_in
from simlab._balance.pricing.fitting import bounds, checked, fitted
from simlab._balance.pricing.matchups import Outcome
from simlab._balance.pricing.outliers import CostLine, cost_line
from simlab._balance.pricing.plan import PricePlan, price_plan
from simlab._balance.skirmishes import fighter_fields
from simlab._errors import StudyError, located
from simlab._protocol.names import folded
from simlab._study.spec import Spec

EVEN = (0.35, 0.65)
_TRUSTED = 0.8
_USUAL_POINTS, _DIGITS = 100, 3


@dataclass(frozen=True)
class Priced:
    """What is not known is NaN."""

    name: str
    price: float
    cost: float
    fair_cost: float
    """What it would cost at the rate of the table's costs."""
    outlier: int
    """1 if its cost is too high, -1 if too low, and otherwise 0."""
    unmatched: int
    """1 if it has no price because nothing tried was its match, -1 if it was a match for nothing."""


@dataclass(frozen=True)
class Prices:
    entries: list[Priced]
    """The dearest first."""
    plan: PricePlan
    anchor: tuple[str, float]
    line: CostLine | None
    fitted_to: list[Outcome]
    checks: list[Outcome]
    """Match-ups of equal price that the fit did not use."""
    unswept: list[str]
    """The keys that the study sweeps."""

    @property
    def even(self) -> list[Outcome]:
        return [each for each in self.checks if EVEN[0] <= each.share <= EVEN[1]]

    @property
    def is_rough(self) -> bool:
        """Whether too few of the checks were even."""
        return len(self.even) < _TRUSTED * len(self.checks)

    def cycle(self) -> list[Outcome]:
        """Fights that no prices fit, if there are any. The winner of each is first."""
        return cycle_in([*self.fitted_to, *self.checks], len(self.entries))


def prices_of(study: Spec, anchor: Any = None, table: Any = None) -> Prices:
    with located(study.path):
        plan = price_plan(study, anchor, table)
        worths, used = fitted(plan)
        unmatched = bounds(used, len(plan.names))
        worths[unmatched != 0] = math.nan
        name, points = plan.anchor or (_usual_entry(plan, worths), _USUAL_POINTS)
        if math.isnan(scale := worths[plan.names.index(name)]):
            raise StudyError(
                f"no number of {name} made an even fight with another of the {plan.table}, so it cannot set "
                "the scale; choose another anchor, or situations in which they can fight"
            )
        bearer = plan.bearer or 0
        prices = np.array([_rounded(total - bearer, total) for total in worths / scale * (points + bearer)])
        prices[plan.names.index(name)] = points
        totals = prices + bearer
        checks = checked(plan, totals, used)
    column = price_column(plan.spec.ruleset, plan.table)
    costs = np.array([cost_of(plan.spec.catalogs[plan.table][each], column) for each in plan.names], float)
    line = cost_line(totals, costs, plan.bearer if plan.is_carried else 0)
    worth = line.fair(totals) if line else costs * math.nan
    fair = [_rounded(each, each) for each in np.where((worth > 0) | (costs > 0), worth, math.nan)]
    verdicts = line.verdicts(totals, costs) if line else np.zeros(len(costs))
    flags = (map(int, each) for each in (verdicts, unmatched))
    entries = list(map(Priced, plan.names, prices.tolist(), costs.tolist(), fair, *flags))
    entries.sort(key=lambda entry: (-entry.unmatched, -np.nan_to_num(entry.price)))
    return Prices(entries, plan, (name, points), line, used, checks, [k.written for k in study.swept_keys])


def _usual_entry(plan: PricePlan, worths: Any) -> str:
    """The one that a fighter has by default, or else the one of middling price."""
    priced = [plan.names[at] for at in np.argsort(worths) if worths[at] > 0] or plan.names
    usual = folded(str(fighter_fields(plan.spec)[plan.key].default))
    return next((name for name in priced if folded(name) == usual), priced[len(priced) // 2])


def _rounded(number: float, size: float) -> float:
    """To the digits that a number of this size deserves, and never coarser than a whole point."""
    return float(round(number, max(_DIGITS - 1 - math.floor(math.log10(size)), 0)) if size > 0 else number)
