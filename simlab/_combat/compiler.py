"""Making the programs of one model."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from simlab._combat import groups, tactics
from simlab._combat.findings import ACTION, OPENING, PHASE, PLACE, TURN_NUMBER, Findings, Uses, is_shared
from simlab._combat.lineup import Lineup
from simlab._combat.scope import Scope
from simlab._combat.starting import find_starts
from simlab._engine.states import States
from simlab._rules.graph import Block, Value
from simlab._rules.program import Program, program_of
from simlab._rules.telling import Teller

FUNCTIONS = {**groups.FUNCTIONS, "spend": tactics.spend}
Found = TypeVar("Found")


class Trace(NamedTuple):
    """What is kept of following one program."""

    root: Block
    uses: Uses
    columns: Mapping[str, Value]


@dataclass
class Compiler:
    lineup: Lineup
    teller: Teller | None = None
    prunes: bool = True
    """If not, even what this lineup never reaches is followed, to find its mistakes and the keys it reads."""
    findings: Findings = field(default_factory=Findings)
    keeps_pools: bool = False
    notes: dict[str, None] = field(default_factory=dict)
    tables: list[NDArray[Any]] = field(default_factory=list)
    """All that the model knows of its cases, each as [row, case]."""
    largest_face: int = 0

    def __post_init__(self) -> None:
        self._scope = Scope(self.lineup, self.findings, FUNCTIONS, self.prunes)
        find_starts(self._scope)
        graph, self._at_first = self._scope.graph, dict[str, Value]()
        for column, start in self.findings.starts.items():
            self._at_first[column] = graph.table(start, self._scope.ranks.everyone)
        self._at_first |= dict.fromkeys((TURN_NUMBER, PHASE, OPENING), graph.constant(1))
        self._at_first |= {PLACE: self._scope.ranks.everyone, ACTION: graph.constant(0)}

    def scope(self, needs: dict[str, set[Any]], *, is_told: bool = True) -> Scope:
        """With the state as it may be at any time, in the first turn."""
        scope, spans = self._scope, self.findings.spans.items()
        scope.begin(needs, self.teller if is_told else None)
        scope.columns = self._at_first | {
            column: scope.graph.input(column, *span, not is_shared(column)) for column, span in spans
        }
        return scope

    def follow(self, build: Callable[[Scope], Found], *, is_told: bool = True) -> tuple[Trace, Found]:
        """A rule is gone through until what it reads from its pools is known."""
        needs: dict[str, set[Any]] = {}
        while True:
            known, scope = sum(map(len, needs.values())), self.scope(needs, is_told=is_told)
            found = build(scope)
            scope.count_size()
            if sum(map(len, needs.values())) == known:
                break
        self.notes |= scope.context.notes
        self.keeps_pools = self.keeps_pools or bool(needs)
        return Trace(scope.graph.root, scope.uses, scope.columns), found

    def program(self, root: Block, results: Mapping[str, Value], *, keeps_reads: bool = False) -> Program:
        program = program_of(root, results, keeps_reads=keeps_reads)
        self.tables += program.tables
        self.largest_face = max(self.largest_face, program.largest_face)
        return program

    def compiled(self, build: Callable[[Scope], Mapping[str, Value]], *, is_told: bool = True) -> Program:
        trace, results = self.follow(build, is_told=is_told)
        return self.program(trace.root, results)

    def first_alike(self) -> NDArray[np.intp]:
        """For each case, the first that the model cannot tell from it."""
        return _first_alike(
            (row for table in self.tables if table.shape[1] > 1 for row in table), self.lineup.cases
        )


def _first_alike(rows: Iterable[NDArray[Any]], cases: int) -> NDArray[np.intp]:
    different, positions = States({str(at): row for at, row in enumerate(rows)}, cases).distinct()
    first = np.empty(different.size, np.intp)
    first[positions[::-1]] = np.arange(cases)[::-1]
    return first[positions]
