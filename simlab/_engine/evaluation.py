"""Choosing an engine for each case, cutting the work into tasks, and gathering the results."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from simlab._engine import estimates, montecarlo
from simlab._engine.draws import CHUNK, chunk_count
from simlab._engine.montecarlo import TURNS, Sampling, Tally
from simlab._engine.tasks import Cases, ExactTask, Runner, SampleTask
from simlab._errors import StudyError
from simlab._output.progress import progress
from simlab._protocol.model import Clock
from simlab._protocol.stages import Choice

DEFAULT_TRIALS = 100_000
DEFAULT_TRIAL_CAP = 100_000_000

# Task sizes follow from the study alone, so that saved work fits a later run with any number of workers.
# A typical task takes a few tenths of a second, which keeps workers level and the progress bar moving.
_EXACT_CASES = 4096
_EXACT_CHAINS, _EXACT_FIGHTS = 512, 128
_COUNTED_CASES, _COUNTED_CHUNKS = 256, 1024
_PLAYED_CASES = 64
_TOGETHER_BYTES, _FIGHTER_BYTES, _STAGES_A_FIGHTER = 40_000_000, 4, 8
_PLAYED_CHUNKS, _CHUNK_STAGES = 16, 1000
# With a precision, a row is looked at after 1, 2, 3 ... chunks, and later each time it has grown by this.
_GROWTH = 1.25


@dataclass(frozen=True)
class Method:
    """How to answer. With a `precision`, `trials` is the cap."""

    engine: str = "auto"
    trials: int | None = None
    seed: int = 0
    max_turns: int | None = None
    precision: float | None = None
    common: bool = False
    wanted: tuple[str, ...] = ()
    """If given, other metrics need not be worked out."""

    @property
    def most_trials(self) -> int:
        return self.trials or (DEFAULT_TRIAL_CAP if self.precision else DEFAULT_TRIALS)


@dataclass
class Answers:
    exact: list[tuple[Any, Any]] = field(default_factory=list)
    """Pairs of case numbers and their figures (or their distributions)."""
    sampled: dict[int, tuple[Cases, Tally]] = field(default_factory=dict)
    imprecise: int = 0
    """How many cases reached the cap on trials before the precision."""


def evaluate(
    groups: Sequence[Cases], method: Method, runner: Runner, distribution: str | None = None
) -> Answers:
    answers, left = solve_exactly(groups, method, runner, distribution)
    if left:
        _sample(left, method, runner, distribution, answers)
    return answers


def solve_exactly(
    groups: Sequence[Cases], method: Method, runner: Runner, distribution: str | None = None
) -> tuple[Answers, list[Cases]]:
    """The answers that `method` takes from the exact engine, and the cases that are left to sample."""
    answers = Answers()
    solvable: list[Cases] = []
    left: list[Cases] = []
    for group in groups:
        _check_engine(group, method.engine)
        sampled = method.engine == "montecarlo" or group.model.sampled_only
        (left if sampled else solvable).append(group)
    if solvable:
        left += _solve(solvable, method, runner, distribution, answers)
    return answers, left


def needs_exact(group: Cases) -> bool:
    return any(isinstance(step, Choice) for step in group.model.stages)


def _check_engine(group: Cases, engine: str) -> None:
    if engine == "exact" and group.model.sampled_only:
        why = group.model.sampled_only
        problem = f"{why}, or" if isinstance(why, str) else "the exact engine cannot solve this analysis;"
        raise StudyError(f'{problem} use engine = "auto" or "montecarlo"')
    if engine == "montecarlo" and needs_exact(group):
        raise StudyError('an "optimal" policy needs the exact engine; use engine = "exact" or "auto"')


def _solve(
    groups: Sequence[Cases], method: Method, runner: Runner, distribution: str | None, answers: Answers
) -> list[Cases]:
    """Solve what the budget allows, and return the rest."""

    def tasks() -> Iterator[ExactTask]:
        for group in groups:
            together = {None: _EXACT_CASES, Clock.TIME_TO_KILL: _EXACT_CHAINS}.get(group.model.clock, 1)
            together = _EXACT_FIGHTS if group.model.plays_together and not needs_exact(group) else together
            if distribution and group.model.until:
                together = _EXACT_FIGHTS if group.model.clock is Clock.TIME_TO_KILL else 1
            alone = (group.model.until and not group.model.clock) or group.model.likely_too_big
            insisting = method.engine == "exact" or needs_exact(group)
            for cases in group.in_parts(1 if alone else together):
                yield ExactTask(
                    cases, group.turn_limit(method.max_turns), insisting, distribution, method.wanted
                )

    too_big = []
    with progress("Solving", sum(len(group.numbers) for group in groups)) as advance:
        for task, parts in runner(tasks()):
            for part in parts:
                if part["figures"] is not None:
                    answers.exact.append((task.cases.numbers[part["positions"]], part["figures"]))
                elif task.insisting:
                    raise StudyError(
                        "a row has too many states for the exact engine; use smaller dice or fewer wound "
                        'levels or points to spend, or (with no "optimal" policy) engine = "auto"'
                    )
                else:
                    too_big.append(task.cases.some(part["positions"]))
            advance(len(task.cases.numbers))
    return too_big


def _sample(
    groups: Sequence[Cases], method: Method, runner: Runner, distribution: str | None, answers: Answers
) -> None:
    groups = [part for group in groups for part in _as_sampled(group, method)]
    for group in groups:
        for position, number in enumerate(group.numbers.tolist()):
            answers.sampled[number] = group.some([position]), defaultdict(Counter)
    last = chunk_count(method.most_trials)
    done = 0
    with progress("Sampling", len(answers.sampled) * last) as advance:
        while groups and done < last:
            chunks = range(
                done, min(last, max(done + 1, math.floor(done * _GROWTH))) if method.precision else last
            )
            for task, tallies in runner(_sample_tasks(groups, method, distribution, chunks)):
                for number, tally in zip(task.cases.numbers.tolist(), tallies, strict=True):
                    for name, pairs in tally.items():
                        answers.sampled[number][1][name].update(dict(pairs))
                advance(len(tallies) * len(task.chunks))
            done = chunks.stop
            if method.precision:
                running = sum(len(group.numbers) for group in groups)
                groups = [
                    rest
                    for group in groups
                    if len((rest := _imprecise(group, method, distribution, answers)).numbers)
                ]
                answers.imprecise = sum(len(group.numbers) for group in groups)
                advance((running - answers.imprecise) * (last - done))


def _as_sampled(group: Cases, method: Method) -> list[Cases]:
    is_together = montecarlo.is_played_together(group.model, method.most_trials)
    has_addresses = is_together or (method.common and not group.model.plays_together)
    if not group.model.alone or (has_addresses and not group.model.depends_on_other_cases):
        return [group]
    return [group.alone(position, in_bulk=not is_together) for position in range(len(group.numbers))]


def _sample_tasks(
    groups: Sequence[Cases], method: Method, distribution: str | None, chunks: range
) -> Iterator[SampleTask]:
    for group in groups:
        turns = group.turn_limit(method.max_turns)
        sampling = Sampling(method.most_trials, method.seed, turns, method.common, distribution)
        if montecarlo.counted_combinations(group.model, sampling):
            together, length = _COUNTED_CASES, _COUNTED_CHUNKS
        else:
            length, most = _played_sizes(group, sampling.trials)
            trials = min(len(chunks) * CHUNK, sampling.trials)
            together = min(max(length * CHUNK // trials, 1), most)
        for cases in group.in_parts(together):
            for begin in range(0, len(chunks), length):
                yield SampleTask(cases, sampling, chunks[begin : begin + length], method.wanted)


def _played_sizes(group: Cases, trials: int) -> tuple[int, int]:
    """The most chunks, and the most cases, in a task whose trials are played."""
    if group.model.plays_together:
        width = _FIGHTER_BYTES * max(len(group.model.stages) // _STAGES_A_FIGHTER, 1)
        chunks = _TOGETHER_BYTES // (CHUNK * width)
        cases = _COUNTED_CASES if montecarlo.is_played_together(group.model, trials) else _PLAYED_CASES
    else:
        chunks, cases = _CHUNK_STAGES // max(len(group.model.stages), 1), _PLAYED_CASES
    return min(max(chunks, 1), _PLAYED_CHUNKS), cases


def _imprecise(group: Cases, method: Method, distribution: str | None, answers: Answers) -> Cases:
    assert method.precision is not None
    kinds, turns = estimates.metric_kinds(group.model), group.turn_limit(method.max_turns)
    unmet = []
    for number in group.numbers.tolist():
        case, tally = answers.sampled[number]
        if distribution:
            judged = [
                (share, "rate")
                for share in estimates.sampled_distribution(group.model, tally, distribution).values()
            ]
        else:
            found = estimates.estimates(group.model, case.starts, tally, turns)
            judged = [(estimate, kinds[name]) for name, estimate in found.items()]
        unmet.append(not all(estimates.is_precise(*each, method.precision) for each in judged))
    return group.some(np.flatnonzero(unmet))


def trials_in(tally: Tally) -> int:
    return tally[TURNS].total()
