"""Goals laid over a study's rows, and whether figures meet them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simlab._analysis.cases import prepare
from simlab._analysis.results import Floats, Marks, kinds_in, reading_notes, results_of, swept_columns
from simlab._analysis.sweeps import narrowed
from simlab._balance.chances import answers_for, chances, check_event
from simlab._balance.goal_rows import rows_of
from simlab._engine.states import Index
from simlab._errors import StudyError, located, unknown
from simlab._study.goals import Goal
from simlab._study.rows import Rows
from simlab._study.spec import Spec

# Float noise on a band's edge, as in 0.1 + 0.2, is not a miss. Nor does it put one figure above another.
_SLACK, _TIE = 1e-12, 1e-9
_NO_FIGURE = 1000.0


@dataclass(frozen=True, eq=False)
class Measured:
    sides: Floats
    """As [end, run, side, check]. The ends are a value and its interval, the sides a row and its rival."""
    compares: Marks
    trials: NDArray[np.int64]
    """As [run, check]."""
    notes: list[str]

    @property
    def figures(self) -> Floats:
        """As [end, run, check]. A difference's interval holds however its two rows' luck is related."""
        own, rival = self.sides[:, :, 0], self.sides[[0, 2, 1], :, 1]
        with np.errstate(invalid="ignore"):
            return np.where(self.compares, own - rival, own)


@dataclass(frozen=True, eq=False)
class Checks:
    """One check for each goal and each row, or pair of rows, that it applies to, as parallel arrays."""

    spec: Spec
    goal: Index
    rows: Index
    """As [side, check]: a check's row, and the one that it is compared with, or else the same again."""
    kinds: dict[str, str]

    @classmethod
    def of(cls, spec: Spec) -> "Checks":
        if not spec.goals:
            raise StudyError('there are no goals; add one: [[goals]] metric = "NAME", between = [LOW, HIGH]')
        prepared = prepare(spec)
        kinds, matched = kinds_in(prepared), []
        for number, goal in enumerate(spec.goals, 1):
            with located(f"goal {number}"):
                if goal.event:
                    check_event(prepared, goal.event)
                elif goal.metric not in kinds:
                    raise unknown(f"{spec.schema.analysis} metric", goal.metric, kinds)
                matched.append(rows_of(goal, prepared.rows))
        goals = np.arange(len(matched)).repeat([rows.shape[1] for rows in matched])
        kinds |= {goal.metric: "rate" for goal in spec.goals if goal.event}
        return cls(spec, goals, np.concatenate(matched, axis=1), kinds)

    def __len__(self) -> int:
        return len(self.goal)

    @cached_property
    def least(self) -> Floats:
        return np.array([goal.low for goal in self.spec.goals], float)[self.goal]

    @cached_property
    def most(self) -> Floats:
        return np.array([goal.high for goal in self.spec.goals], float)[self.goal]

    @cached_property
    def middle(self) -> Floats:
        """Of each band, or its only edge."""
        ends = np.stack([self.least, self.most])
        return np.asarray(ends.mean(axis=0, where=np.isfinite(ends)))

    @cached_property
    def _slack(self) -> Floats:
        strict = np.array([goal.strict for goal in self.spec.goals])[self.goal]
        return np.where(strict, -_TIE, _SLACK) * np.maximum(abs(self.middle), 1)

    @cached_property
    def compares(self) -> Marks:
        return np.asarray(self.rows[0] != self.rows[1])

    @cached_property
    def swept(self) -> dict[str, NDArray[Any]]:
        """The swept keys' values, as [side, check]."""
        return {name: column[self.rows] for name, column in swept_columns(Rows(self.spec)).items()}

    @cached_property
    def steps(self) -> tuple[Index, ...]:
        """For each axis, the steps of it that each check is on, as [side, check]."""
        return np.unravel_index(self.rows, self.spec.shape) if self.spec.axes else ()

    def within(self, kept: Sequence[Sequence[int]]) -> "Checks":
        """The checks that remain on a sweep of only these steps, in rising order, of each axis."""
        if not self.spec.axes:
            return self
        spec = narrowed(self.spec, kept)
        pairs = list(zip(kept, self.steps, strict=True))
        inside = np.all([np.isin(steps, own) for own, steps in pairs], axis=(0, 1))
        places = [np.searchsorted(own, steps[:, inside]) for own, steps in pairs]
        return replace(self, spec=spec, goal=self.goal[inside], rows=np.ravel_multi_index(places, spec.shape))

    def needed(self) -> "Checks":
        """The same checks, on a sweep without the steps that no goal looks at."""
        return self.within([np.unique(steps).tolist() for steps in self.steps])

    def measured(self, runs: Spec | None = None) -> Measured:
        """On the study's sweep, or on `runs`, which repeats it for each step of a first axis."""
        spec = runs or self.spec
        goals = {number: self.spec.goals[number] for number in np.unique(self.goal).tolist()}
        by_metric, notes = {}, None
        if metrics := {goal.metric for goal in goals.values() if not goal.event}:
            results = results_of(spec)
            notes, trials = results.notes, results.columns["trials"]
            by_metric = {name: np.array([*results.ends(name), trials], float) for name in metrics}
        if events := {goal.metric: goal.event for goal in goals.values() if goal.event}:
            prepared = prepare(spec)
            notes = notes or reading_notes(prepared.rows)
            one_each = {event.quantity: event for event in events.values()}
            answers = {quantity: answers_for(prepared, event) for quantity, event in one_each.items()}
            by_metric |= {name: chances(prepared, it, answers[it.quantity]) for name, it in events.items()}
        found = np.empty((4, spec.row_count // self.spec.row_count, *self.rows.shape))
        for number, goal in goals.items():
            own = self.goal == number
            found[..., own] = by_metric[goal.metric].reshape(4, -1, self.spec.row_count)[
                ..., self.rows[:, own]
            ]
        return Measured(found[:3], self.compares, found[3].max(axis=1).astype(np.int64), notes or [])

    def above(self, values: Floats) -> Marks:
        return np.asarray(values > self.most + self._slack)

    def below(self, values: Floats) -> Marks:
        return np.asarray(values < self.least - self._slack)

    def met(self, values: Floats) -> Marks:
        return ~np.isnan(values) & ~self.above(values) & ~self.below(values)

    def misses(self, values: Floats) -> Floats:
        """How far outside its band each figure is: in itself up to a band around 1, relatively beyond."""
        with np.errstate(invalid="ignore"):
            outside = np.fmax(self.least - values, values - self.most) - np.minimum(self._slack, 0)
        return np.where(self.met(values), 0, self._scaled(outside))

    def off_centre(self, values: Floats) -> Floats:
        """A band with one edge has no centre."""
        return np.where(np.isfinite(self.most - self.least), self._scaled(abs(values - self.middle)), 0)

    def _scaled(self, distances: Floats) -> Floats:
        return np.fmin(distances / np.maximum(abs(self.middle), 1), _NO_FIGURE)

    def goal_of(self, check: int) -> Goal:
        return self.spec.goals[int(self.goal[check])]

    def metric(self, check: int) -> str:
        return self.goal_of(check).metric

    def name(self, check: int) -> str:
        return self.goal_of(check).name or f"goal {self.goal[check] + 1}"
