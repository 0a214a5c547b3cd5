"""Units of work. Each gives the same plain, JSON-ready result wherever and whenever it runs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import numpy as np

from simlab._engine import exact, montecarlo
from simlab._engine.montecarlo import Sampling
from simlab._engine.states import States, starting
from simlab._engine.threads import one_blas_thread
from simlab._engine.transitions import TooBig
from simlab._protocol.model import DEFAULT_FIGHT_TURNS, Clock, Model, measuring
from simlab._protocol.stages import CASE

_DEFAULT_TTK_TURNS = 10_000


class Task(Protocol):
    """A frozen dataclass whose fields alone decide its result. They also key it in saved work.

    The result must mean the same after a trip through JSON, where tuples become lists and keys become text.
    """

    def __call__(self) -> Any: ...


AnyTask = TypeVar("AnyTask", bound=Task)


class Runner(Protocol):
    def __call__(self, tasks: Iterable[AnyTask], /) -> Iterator[tuple[AnyTask, Any]]:
        """Run tasks, taking them lazily, and yield each with its result, in any order."""


def run_here(tasks: Iterable[AnyTask]) -> Iterator[tuple[AnyTask, Any]]:
    return ((task, task()) for task in tasks)


@dataclass(frozen=True)
class Cases:
    """Cases that share a model. `numbers` are their places among all the cases of a run."""

    model: Model
    setup: Any
    """What the model was built from."""
    own_columns: States
    numbers: np.ndarray[Any, np.dtype[np.intp]]

    @property
    def starts(self) -> States:
        return starting(self.model, self.own_columns)

    def some(self, index: Any) -> "Cases":
        chosen = np.asarray(index, np.intp)
        return Cases(self.model, self.setup, self.own_columns.take(chosen), self.numbers[chosen])

    def alone(self, position: int, in_bulk: bool = False) -> "Cases":
        """One case, under the leanest model that there is for it."""
        case, alone = self.some([position]), self.model.alone
        if not alone:
            return case
        # Nothing is kept of the other cases, so that saved work serves any study that has this one.
        return Cases(
            alone(case.own_columns.columns, in_bulk),
            None,
            States({CASE: np.zeros(1, np.intp)}, 1),
            case.numbers,
        )

    def in_parts(self, most: int) -> Iterator["Cases"]:
        count = len(self.numbers)
        for begin in range(0, count, most):
            yield self if count <= most else self.some(np.arange(begin, min(begin + most, count)))

    def turn_limit(self, max_turns: int | None) -> int:
        default = _DEFAULT_TTK_TURNS if self.model.clock is Clock.TIME_TO_KILL else DEFAULT_FIGHT_TURNS
        return self.model.max_turns or max_turns or default


@dataclass(frozen=True)
class ExactTask:
    cases: Cases
    max_turns: int
    insisting: bool
    distribution: str | None = None
    wanted: tuple[str, ...] = ()

    def __call__(self) -> list[dict[str, Any]]:
        """Parts, each with the `positions` of some cases and their `figures`: None if they are too big."""
        with one_blas_thread():
            return list(self._parts(np.arange(len(self.cases.numbers))))

    def _parts(self, positions: Any) -> Iterator[dict[str, Any]]:
        cases = self.cases.some(positions) if len(positions) > 1 else self.cases.alone(positions[0])
        model, starts = measuring(cases.model, self.wanted), cases.starts
        budget = exact.budget_for(self.insisting)
        figures: Any = None
        try:
            if model.likely_too_big and not self.insisting:
                raise TooBig
            if self.distribution:
                found = exact.distributions(model, starts, self.distribution, self.max_turns, budget)
                figures = [list(chances.items()) for chances in found]
            else:
                solved = exact.solve(model, starts, self.max_turns, budget)
                figures = {name: values.tolist() for name, values in solved.items()}
        except TooBig:
            # Only a case that is too big alone counts as such, so `auto` chooses row by row.
            if len(positions) > 1:
                for half in np.array_split(positions, 2):
                    yield from self._parts(half)
                return
        yield {"positions": positions.tolist(), "figures": figures}


@dataclass(frozen=True)
class SampleTask:
    cases: Cases
    sampling: Sampling
    chunks: range
    wanted: tuple[str, ...] = ()

    def __call__(self) -> list[dict[str, list[tuple[int, int]]]]:
        """Each case's tally, as pairs of value and count."""
        model = measuring(self.cases.model, self.wanted)
        tallies = montecarlo.tally(model, self.cases.starts, self.sampling, self.chunks)
        return [{name: list(counts.items()) for name, counts in tally.items()} for tally in tallies]
