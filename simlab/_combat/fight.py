"""A fight's programs, cut down to what is used and laid end to end as the steps of a turn."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from simlab._combat.findings import TURN_NUMBER, is_shared
from simlab._combat.following import ANYONE, Following
from simlab._combat.layout import STEP, last_turn
from simlab._errors import StudyError
from simlab._protocol.model import Measure, narrowest
from simlab._protocol.stages import CASE, Stage, State, Step
from simlab._rules.graph import Value

_MOST_TURNS_TRIED = 64


class Fight:
    def __init__(self, following: Following) -> None:
        self._following, self._compiler = following, following.compiler
        self.lineup, self.layout, self.findings = following.lineup, following.layout, self._compiler.findings
        self.live = following.live()
        self.turns_told_apart = self._turns_told_apart() if TURN_NUMBER in self.live else 1
        self.programs = {}
        for name, (trace, changed) in following.parts.items():
            if name != "measures":
                used = {column: value for column, value in changed.items() if column in self.live}
                self.programs[name] = self._compiler.program(trace.root, used, keeps_reads=True)
        starts = {
            column: self.findings.starts[column]
            for column in self.findings.spans.keys() - following.for_a_turn
        }
        starts |= {name: np.asarray(it.start) for name, it in following.kept.items() if it.start is not None}
        self.lasting = {column: starts[column] for column in sorted(starts.keys() & self.live)}
        """The columns that pass from turn to turn, as they start."""
        self._compiler.tables += [start for start in self.lasting.values() if start.ndim > 1]
        self.steps = cache(self._steps)

    @property
    def depends_on_other_cases(self) -> bool:
        """Whether a trial's luck might not be what it would be with its case alone."""
        layout, may_skip_lots = self.layout, self.lineup.count == 2 and self._following.shuffles
        return (
            self._compiler.keeps_pools
            or any(map(is_shared, layout.read_by_out))
            or (layout.is_together and (layout.most_steps > 1 or may_skip_lots))
        )

    def _turns_told_apart(self) -> int:
        """The turn from which the rules treat all turns alike. Counting stops there, to save states."""

        def are_alike_from(first: int) -> bool:
            try:
                return TURN_NUMBER not in replace(self._following, first_turn=first).live()
            except StudyError:
                return False

        is_needless = self._compiler.teller or not self._compiler.prunes  # a replay shows the number
        tried = range(1, 1 if is_needless else min(last_turn(self.lineup), _MOST_TURNS_TRIED))
        found = bisect_left(tried, True, key=are_alike_from)
        return tried[found] if found < len(tried) else last_turn(self.lineup)

    def value(self, name: str) -> Value:
        return self._following.parts["measures"].changed[name]

    def measure(self, name: str) -> Measure:
        root = self._following.parts["measures"].trace.root
        program = self._compiler.program(root, {name: self.value(name)})
        return lambda state: program({column: state[column] for column in program.reads})[name]

    def begin(self, cases: State) -> State:
        found = {CASE: cases[CASE].astype(narrowest(int(cases[CASE].max())))}
        for column, start in self.lasting.items():
            own = start.take(cases[CASE], 1) if start.ndim > 1 and start.shape[1] > 1 else start
            own = own[0] if own.ndim > 1 and len(own) == 1 else np.atleast_1d(own)
            found[column] = own.astype(narrowest(int(abs(start).max())))
        return found

    @property
    def longest(self) -> int:
        each = self.layout.steps_each
        return int(np.broadcast_to(each, (self.lineup.count, each.shape[1])).sum(0).max())

    def _steps(self, length: int) -> list[Step]:
        """A turn with so many steps."""
        layout, is_ttk, closing = self.layout, self.lineup.analysis == "ttk", self.programs["closing"]
        passing = sorted(self.live - {*self.lasting, CASE} | {STEP})
        later = {column for name, it in self.programs.items() if name != "opening" for column in it.reads}
        steps = [*self._part("opening", "opening"), _forgetting(set(passing) - later)]
        for number, actor in enumerate([0] * layout.most_steps + [1] if is_ttk else [ANYONE] * length):
            place = number if layout.has_own_steps else divmod(number, layout.most_steps)
            steps += self._part(f"step {actor}", f"step {place}", number)
        for number in range(self.lineup.count):
            steps += self._part(f"ending {number if is_ttk else ANYONE}", f"ending {number}", number)
        is_simple = all(value.constant is not None for value in closing.results.values())
        steps += [
            _forgetting(set(passing) - set(closing.reads)),
            *self._part("closing", "" if is_simple else "closing"),
        ]
        return [*steps, Stage("", self._count_turn, forget=passing, reads=[TURN_NUMBER])]

    def _part(self, name: str, place: str, number: int = 0) -> Iterator[Step]:
        program = self.programs.get(name)
        if program and (program.results or len(program.steps) > 1 or program.reads or self._compiler.teller):
            given = {STEP: np.full(1, number, narrowest(number))} if STEP in program.reads else {}
            yield Stage("", lambda _: given, begins=place, reads=())
            yield from program.steps

    def _count_turn(self, state: State) -> State:
        if TURN_NUMBER not in self.live:
            return {}
        number = state[TURN_NUMBER].astype(narrowest(self.turns_told_apart + 1))
        return {TURN_NUMBER: number + (number < self.turns_told_apart)}


def _forgetting(columns: set[str]) -> Stage:
    return Stage("", lambda _: {}, forget=sorted(columns), reads=())
