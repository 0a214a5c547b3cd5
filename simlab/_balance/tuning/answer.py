"""Tuning a study: one answer, or one for each value of the keys that it is tuned `per`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from simlab._balance.goals import Checks
from simlab._balance.tuning.candidates import Candidates, Standing
from simlab._balance.tuning.conflicts import Conflict, conflicts
from simlab._balance.tuning.search import default_budget, runners_up, search
from simlab._balance.tuning.space import Space, Value, for_each_entry
from simlab._balance.verify import MISSED, Verification, verified
from simlab._errors import StudyError
from simlab._study.schema import Key
from simlab._study.spec import Spec


@dataclass(frozen=True, eq=False)
class Answer:
    per: Mapping[Key, Any]
    """The swept values that this answer is for, if it is not for all."""
    tried: Candidates
    best: Standing
    """The smallest change that meets the goals or, if there is none, the one that comes closest."""
    proven: bool
    before: Verification | None
    """None if the study cannot run until a tuned key has a value."""
    after: Verification
    """Sampled figures are from fresh random numbers, not those that picked the winner."""
    runners_up: list[Standing]
    conflicts: list[Conflict]

    @property
    def space(self) -> Space:
        return self.tried.space

    @property
    def values(self) -> dict[Key, Value]:
        return self.space.values(self.best.point)

    @property
    def met(self) -> bool:
        return not self.best.miss and not self.after.count(MISSED)

    @property
    def sampled(self) -> bool:
        return bool(self.after.trials.any())

    @property
    def idle(self) -> list[Key]:
        """The keys whose options all gave the same figures, such as those of a weapon that nobody holds."""
        if not self.proven or self.tried.refused:
            return []
        figures = self.tried.figures
        return [
            key
            for at, axis in enumerate(self.space.axes)
            if len(axis.steps) > 1
            and all(
                np.allclose(own, figures[(*point[:at], 0, *point[at + 1 :])], 1e-12, 1e-15, equal_nan=True)
                for point, own in figures.items()
            )
            for key in axis.keys
        ]


@dataclass(frozen=True, eq=False)
class Problem:
    """What one answer is sought for, checked but not yet searched."""

    per: Mapping[Key, Any]
    checks: Checks
    space: Space
    runs_untuned: bool

    def solved(self, budget: int | None = None) -> Answer:
        tried = Candidates(self.checks, self.space)
        spec = tried.checks.spec
        fresh = replace(spec, method=replace(spec.method, common=True, seed=spec.method.seed ^ 1))
        before = verified(replace(tried.checks, spec=fresh))
        proven = search(tried, budget or default_budget(spec, bool(before.trials.any())))
        if not tried.standings:
            reason = next(iter(tried.refused.values()))
            raise StudyError(
                f"tune: every candidate tried is bad input, so change the bounds; the first: {reason}"
            )
        best = min(tried.standings.values())
        after = verified(replace(tried.checks, spec=fresh.with_changes(self.space.values(best.point))))
        return Answer(
            self.per,
            tried,
            best,
            proven,
            before if self.runs_untuned else None,
            after,
            runners_up(tried),
            conflicts(tried),
        )


def problems_of(spec: Spec) -> list[Problem]:
    swept = spec.swept_keys
    missing = {
        key: value
        for axis in spec.tune
        for key, value in axis.steps[0].items()
        if key.field.required and not key.part and key.setting not in spec.values and key not in swept
    }
    spec = spec.with_changes(missing)
    checks = Checks.of(spec)
    checks = replace(checks, spec=replace(spec, tune=for_each_entry(checks.needed().spec)))
    parts = [(per, part) for per, part in _parts(checks) if len(part)]
    if sum(len(part) for _, part in parts) < len(checks):
        raise StudyError("per: a goal compares rows that this would tune apart; remove one or the other")
    return [
        Problem(per, part, Space.of(part.spec, dict.fromkeys(missing)), not missing) for per, part in parts
    ]


def _parts(checks: Checks) -> Iterator[tuple[dict[Key, Any], Checks]]:
    spec = checks.spec
    for key in spec.tune_per:
        if key not in spec.swept_keys:
            raise StudyError(f"per: {key.written} is not swept; list its values in [sweep]")
        if any(key in axis.keys and key not in step for axis in spec.axes for step in axis.steps):
            raise StudyError(f"per: some steps of the sweep leave {key.written} out; give it in each")
    groups = []
    for axis in spec.axes:
        alike: dict[tuple[tuple[Key, Any], ...], list[int]] = {}
        for at, step in enumerate(axis.steps):
            alike.setdefault(tuple((key, step[key]) for key in spec.tune_per if key in step), []).append(at)
        groups.append(alike.items())
    for chosen in product(*groups):
        yield dict(pair for pairs, _ in chosen for pair in pairs), checks.within([own for _, own in chosen])
