"""Scoring many characters over a mix of fights or checks. Those that come to the same row are solved once."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simlab._balance.audit.context import WINS, Context
from simlab._balance.audit.grids import Quantity
from simlab._protocol.builds import Builds, Reading
from simlab._study.audit_plan import CHECK, FIGHT, Situation
from simlab._study.axes import Axis
from simlab._study.schema import Key, assignments

SUCCESS = "success_rate"
Choices = Mapping[str, NDArray[Any]]


class Contest:
    """`value` and `margin` are each character's weighted mean chance over the mix."""

    def __init__(
        self,
        context: Context,
        analysis: str,
        mix: Sequence[Situation],
        readings: Sequence[Reading],
        choices: Choices,
    ) -> None:
        spec, self._metric = context.asking(analysis), WINS if analysis == FIGHT else SUCCESS
        context.need(analysis, self._metric)
        steps: dict[frozenset[tuple[Key, Any]], tuple[int, dict[Key, Any]]] = {}
        self._rows = []
        for part, reading in zip(mix, readings, strict=True):
            first, kind_of = _kinds(choices, reading.choices)
            rows = []
            for character in first:
                written = reading.keys({name: int(choices[name][character]) for name in reading.choices})
                step = {**part.changes, **assignments(spec.schema, written, spec.folder)}
                rows.append(steps.setdefault(frozenset(step.items()), (len(steps), step))[0])
            self._rows.append(np.array(rows)[kind_of])
        self.grid = context.grid(spec, [Axis.linked([step for _, step in steps.values()])])
        self.weight = sum(part.weight for part in mix)
        self._shares = np.array([part.weight for part in mix]) / self.weight
        self.value, self.margin = (
            self._shares @ each[np.array(self._rows)] for each in self.grid.estimates(self._metric)
        )

    def of(self, character: int) -> Quantity:
        return Quantity.weighted(
            [self.grid.at([rows[character]], self._metric) for rows in self._rows], self._shares
        )


def _kinds(choices: Choices, names: Sequence[str]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first character of each kind, and each one's kind. Those of a kind agree on these choices."""
    kind = np.zeros(len(next(iter(choices.values()))), np.intp)
    for name in names:
        values, own = np.unique(choices[name], return_inverse=True)
        kind = np.unique(kind * len(values) + own, return_inverse=True)[1]
    return np.unique(kind, return_index=True)[1], kind


def fights(context: Context, builds: Builds, choices: Choices) -> Contest:
    readings = [builds.fight(context.case(FIGHT, part.changes)) for part in context.plan.fights]
    return Contest(context, FIGHT, context.plan.fights, readings, choices)


def checks(context: Context, builds: Builds, choices: Choices) -> Contest:
    mix = context.plan.checks
    readings = [builds.check(part.uses, context.case(CHECK, part.changes).rules) for part in mix]
    return Contest(context, CHECK, mix, readings, choices)
