"""The rows that a port is judged by, and how far one die's figures lie from another's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simlab._analysis.results import Floats, results_of
from simlab._analysis.sweeps import known_to, with_candidates
from simlab._balance.tuning.candidates import batches
from simlab._errors import unknown
from simlab._study.schema import Key
from simlab._study.spec import Spec


@dataclass(frozen=True)
class Figures:
    values: dict[str, Floats]
    """By metric, as [candidate, row]."""
    rates: set[str]
    sampled: bool

    def of(self, candidate: int) -> "Figures":
        return replace(self, values={name: own[candidate, None] for name, own in self.values.items()})


@dataclass(frozen=True, eq=False)
class Situation:
    name: str
    spec: Spec
    metrics: tuple[str, ...]
    only: str | None
    """A flag, such as `usable`, without which a row does not count."""
    weight: float
    take: Sequence[Mapping[Key, Key]]
    """A further axis, whose keys take the values of other keys, such as a bonus that is some skill."""
    sources: Mapping[Key, int]
    """The values of those other keys before the port."""

    def without(self, key: Key | None) -> "Situation":
        """With no axis for a key."""
        return replace(self, spec=self.spec.with_axes([it for it in self.spec.axes if key not in it.keys]))

    def figures(self, fixed: Mapping[Key, Any], candidates: Sequence[Mapping[Key, Any]] = ({},)) -> Figures:
        spec = self.spec.with_changes(known_to(self.spec, fixed))
        names = [*self.metrics, *filter(None, [self.only])]
        parts = []
        for batch in batches(candidates, spec.row_count * max(len(self.take), 1)):
            steps = [
                known_to(spec, own)
                | {
                    key: own.get(source, fixed.get(source, self.sources[source]))
                    for key, source in taken.items()
                }
                for own in batch
                for taken in self.take or [{}]
            ]
            results = results_of(with_candidates(spec, steps))
            for name in names:
                if name not in results.kinds:
                    raise unknown(f"{spec.schema.analysis} metric", name, results.kinds)
            parts.append({name: results.columns[name].reshape(len(batch), -1) for name in names})
        values = {name: np.concatenate([part[name] for part in parts]).astype(float) for name in names}
        return Figures(values, set(results.rates), bool(results.columns["trials"].any()))

    def errors(self, wanted: Figures, found: Figures, metric: str) -> Floats:
        """As [candidate, row that counts]: a rate's difference, or anything else's relative one."""
        counts = wanted.values[self.only][0] > 0 if self.only else slice(None)
        old, new = wanted.values[metric][:, counts], found.values[metric][:, counts]
        with np.errstate(invalid="ignore", divide="ignore"):
            # One row that was 0 would make the mean infinite, so it is measured against the usual size.
            sizes = np.where(old == 0, abs(old).sum() / max(old.size, 1), abs(old))
            errors = abs(new - old) / (1 if metric in wanted.rates else sizes)
        alike = (new == old) | (np.isnan(new) & np.isnan(old))
        return np.where(alike, 0, np.where(np.isnan(errors), np.inf, errors))
