"""Whether something that a fighter may do, such as a full dodge, ever pays."""

from typing import NamedTuple

import numpy as np

from simlab._analysis.sweeps import crossed
from simlab._balance.audit.context import Context, Unsupported
from simlab._balance.audit.doubts import Claim, Doubt, doubts
from simlab._balance.audit.grids import Quantity
from simlab._errors import located, unknown
from simlab._study.audit_plan import Changes, Option
from simlab._study.axes import Axis

LEAST_GAIN = 0.005
"""A smaller change in a chance neither pays nor costs."""


class Tried(NamedTuple):
    where: Changes
    used: Quantity
    unused: Quantity

    @property
    def gain(self) -> Quantity:
        return self.used - self.unused


class Payoff(NamedTuple):
    option: Option
    cases: list[Tried]
    """The best first."""
    pays: int
    costs: int
    slight: int
    unsure: int
    doubts: list[Doubt]
    """Of "always" or "never"."""


def options(context: Context) -> list[Payoff]:
    if not context.plan.options:
        raise Unsupported("no options are listed to test; add some as options, under a study's [audit]")
    found = []
    for option in context.plan.options:
        if not context.is_intended("options", option.name):
            with located(f"audit.options: {option.name}"):
                found.append(_payoff(context, option))
    return found


def _payoff(context: Context, option: Option) -> Payoff:
    spec = context.asking(option.analysis).with_changes(option.scenario)
    spec = spec.with_options(trials=spec.method.trials or option.trials)
    grid = context.grid(spec, [Axis.linked([option.use, option.instead_of]), *option.across])
    if option.metric not in grid:
        raise unknown("metric", option.metric, grid.results.kinds)
    cases = [
        Tried(where, *(grid.score_at((side, *place), option.metric) for side in (0, 1)))
        for where, place in zip(crossed(option.across), np.ndindex(grid.shape[1:]), strict=True)
    ]
    cases.sort(key=lambda case: -np.nan_to_num(case.gain.value))
    real = [case.gain.value for case in cases if case.gain.is_clear(len(cases))]
    least = LEAST_GAIN if option.metric in grid.results.rates else 0
    pays, costs = sum(gain >= least for gain in real), sum(gain <= -least for gain in real)
    unsure = sum(bool(case.gain.margin) and not case.gain.is_clear(len(cases)) for case in cases)
    claims = [Claim(cases[-1].gain, least)] if pays == len(cases) else []
    claims += [Claim(cases[0].gain * -1, -least)] if costs and not (pays or unsure) else []
    found = [doubt for own in doubts(context, claims) for doubt in own]
    return Payoff(option, cases, pays, costs, len(real) - pays - costs, unsure, found)
