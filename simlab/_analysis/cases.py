"""The different cases among a study's rows. Each is solved once, however many rows it stands for."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simlab._engine.states import Index, States, spread_out
from simlab._engine.tasks import Cases
from simlab._output.progress import progress
from simlab._protocol.ruleset import Batch
from simlab._study.rows import Rows
from simlab._study.spec import Spec

# Sorts before any column of a ruleset's, so that cases come out grouped by model.
_SETUP = ""


@dataclass(frozen=True)
class Prepared:
    rows: Rows
    groups: list[Cases]
    case_of_row: Index

    @property
    def case_count(self) -> int:
        return sum(len(group.numbers) for group in self.groups)

    def case(self, number: int) -> Cases:
        """One case by itself."""
        group = next(group for group in self.groups if number <= group.numbers[-1])
        return group.some([number - group.numbers[0]])


def prepare(spec: Spec) -> Prepared:
    rows, analysis = Rows(spec), spec.analysis
    for name in spec.schema.settings:  # a mistake is reported even in a key that this analysis ignores
        rows[name]
    batch = analysis.batch(rows) if analysis.batch else Batch(rows.record())
    numbered: dict[Any, int] = {}
    setup = np.array([numbered.setdefault(each, len(numbered)) for each in batch.setup.flat])
    start = {name: np.asarray(column) for name, column in batch.start.items()}
    columns = {
        name: rows.flat(column) if column.size > 1 else column.ravel()
        for name, column in {_SETUP: setup.reshape(batch.setup.shape), **start}.items()
    }
    cases, case_of_row = States(columns, rows.size).distinct(in_order=True)
    ends = np.searchsorted(spread_out(cases.columns[_SETUP], cases.size), np.arange(len(numbered) + 1))
    groups = []
    with progress("Preparing", len(numbered)) as advance:
        for position, shared in enumerate(numbered):
            numbers = np.arange(ends[position], ends[position + 1])
            groups.append(Cases(analysis.model(shared), shared, cases.only(start).take(numbers), numbers))
            advance(1)
    return Prepared(rows, groups, case_of_row)
