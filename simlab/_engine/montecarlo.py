"""The Monte Carlo engine. It keeps counts of values, never trials, so memory is flat."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from simlab._dice.sampling import DRAW_RANGE, count_below
from simlab._engine.chain import explore
from simlab._engine.crowds import Crowd
from simlab._engine.draws import (
    CHUNK,
    Addressed,
    Draws,
    Enumerated,
    Streamed,
    chunk_sizes,
    combinations,
    stream,
)
from simlab._engine.playing import Ending, Player
from simlab._engine.states import Index, States, joined
from simlab._engine.transitions import Budget, TooBig
from simlab._errors import StudyError
from simlab._protocol.model import Clock, Mean, Measure, Model, Rate

Tally: TypeAlias = dict[str, Counter[int]]
"""For each metric, and for TURNS, how often each value came up."""

TURNS = "turns"
_POSITION = "simlab position"
# A larger sample gains nothing by sharing an array, and is quicker with luck that has no addresses.
_MOST_PLAYED_TOGETHER = 2 * CHUNK
_COUNTED_TOGETHER = 32


@dataclass(frozen=True)
class Sampling:
    trials: int
    seed: int
    max_turns: int
    common: bool = False
    """Use common random numbers: slower, but different cases then differ by their rules, not their luck."""
    distribution: str | None = None
    """A distribution to count as well as the metrics."""


def is_played_together(model: Model, trials: int) -> bool:
    return model.plays_together and trials <= _MOST_PLAYED_TOGETHER


def tally(model: Model, starts: States, sampling: Sampling, chunks: range) -> list[Tally]:
    """Sample some chunks of each case's trials."""
    is_small = sampling.common and model.alone and not model.until and sampling.trials <= CHUNK // 2
    if is_small or is_played_together(model, sampling.trials):
        return _tally_together(model, starts, sampling, chunks)
    ways = counted_combinations(model, sampling)
    weights = _count_combinations(ways, sampling, chunks) if ways else None
    tallies: list[Tally] = []
    for case in range(starts.size):
        start = starts.one(case)
        player = Player(model, sampling.max_turns, stuck_test(model, start))
        counts: Tally = defaultdict(Counter)
        sources: list[Draws] = [Enumerated.of(ways)] if ways else []
        sources = sources or [_draws(sampling, *chunk) for chunk in chunk_sizes(sampling.trials, chunks)]
        for ending in player.play(start, *sources):
            _count(counts, model, ending, sampling.distribution, weights)
        tallies.append(dict(counts))
    return tallies


def _tally_together(model: Model, starts: States, sampling: Sampling, chunks: range) -> list[Tally]:
    """All the cases in one array. Each trial has the luck that it would have with its case alone."""
    cases, played = (
        States({**starts.columns, _POSITION: np.arange(starts.size, dtype=np.int16)}, starts.size),
        [],
    )
    for chunk, size in chunk_sizes(sampling.trials, chunks):
        draws, step = Addressed.for_chunk(sampling.seed, chunk, size), max(CHUNK // size, 1)
        for first in range(0, starts.size, step):
            some = np.arange(first, min(first + step, starts.size))
            start = cases.take(some.repeat(size) if len(some) > 1 else some)
            own = Addressed(sampling.seed, np.tile(draws.luck, len(some)))
            played.append(Crowd(States(start.columns, own.size), own))
    tallies: list[Tally] = [defaultdict(Counter) for _ in range(starts.size)]
    for ending in Player(model, sampling.max_turns, model.stuck).play_crowds(played):
        case = ending.final.measure(lambda state: state[_POSITION]).astype(np.int64)
        for number, count in histogram(case, None).items():
            tallies[number][TURNS][ending.turns] += count
        for name, values, given in _measured(model, ending.final, sampling.distribution):
            joint = values.astype(np.int64) * starts.size + case
            for both, count in histogram(joint if given is None else joint.take(given), None).items():
                tallies[both % starts.size][name][both // starts.size] += count
    return [dict(counts) for counts in tallies]


def counted_combinations(model: Model, sampling: Sampling) -> int | None:
    """The number of face combinations, if one 16-bit draw can roll all of a trial's dice.

    Trials that roll the same faces end the same, so such trials are counted per combination and the
    rules run once for each.
    """
    ways = None if model.until or sampling.common else combinations(model.stages)
    return ways if ways and 1 < ways <= DRAW_RANGE else None


def _count_combinations(ways: int, sampling: Sampling, chunks: range) -> NDArray[np.int64]:
    counts = np.zeros(ways, np.int64)
    for begin in range(0, len(chunks), _COUNTED_TOGETHER):
        trials = sum(
            size for _, size in chunk_sizes(sampling.trials, chunks[begin : begin + _COUNTED_TOGETHER])
        )
        counts += count_below(stream(sampling.seed, chunks[begin]), ways, trials)
    return counts


def _draws(sampling: Sampling, chunk: int, size: int) -> Draws:
    if sampling.common:
        return Addressed.for_chunk(sampling.seed, chunk, size)
    return Streamed(stream(sampling.seed, chunk), size)


def _count(
    counts: Tally, model: Model, ending: Ending, distribution: str | None, weights: NDArray[Any] | None
) -> None:
    final = ending.final
    counts[TURNS][ending.turns] += final.size if weights is None else int(weights.sum())
    for name, values, given in _measured(model, final, distribution):
        counted = weights
        if given is not None:
            values, counted = values.take(given), None if weights is None else weights.take(given)
        counts[name].update(histogram(values, counted))


def _measured(
    model: Model, final: States, distribution: str | None
) -> Iterator[tuple[str, NDArray[Any], Index | None]]:
    """Each metric's name, its value in each trial, and the trials that count, if not all do."""
    measured = [metric for metric in model.metrics if isinstance(metric, Rate | Mean)]
    if distribution and distribution in model.distributions:
        measured.append(Mean(distribution_key(distribution), model.distributions[distribution]))
    for metric in measured:
        values = final.holds(metric.value) if isinstance(metric, Rate) else final.measure(metric.value)
        yield metric.name, values, final.holds(metric.given).nonzero()[0] if metric.given else None


def distribution_key(name: str) -> str:
    return f"distribution of {name}"


def histogram(values: NDArray[Any], weights: NDArray[Any] | None) -> dict[int, int]:
    if not len(values):
        return {}
    if values.dtype == bool and weights is None:
        true = int(np.count_nonzero(values))
        return {0: len(values) - true, 1: true}
    if values.dtype.kind == "f":
        raise StudyError("a ruleset's Mean must measure whole numbers")
    low, high = int(values.min()), int(values.max())
    if high - low < 4 * len(values):
        different, position = np.arange(low, high + 1), np.subtract(values, low, dtype=np.intp)
    else:
        different, position = np.unique(values.astype(np.int64), return_inverse=True)
    counts = np.bincount(position, weights).astype(np.int64)
    return dict(zip(different[counts > 0].tolist(), counts[counts > 0].tolist(), strict=True))


def stuck_test(model: Model, start: States) -> Measure | None:
    """Where a kill has become impossible. No sample can show that, so it comes from the chain's edges."""
    if model.stuck or model.clock is not Clock.TIME_TO_KILL:
        return model.stuck
    with suppress(TooBig):
        chain = explore(model, start, Budget(work=6_000_000, held=200_000_000))
        (doomed,) = chain.doomed(chain.moves()).nonzero()
        if len(doomed):
            return lambda state: _is_among(state, chain.states.take(doomed))
    return model.lost


def _is_among(state: Any, known: States) -> NDArray[np.bool_]:
    size = max((np.shape(column)[-1] for column in state.values() if np.ndim(column)), default=1)
    _, position = joined([known, States(state, size)]).distinct()
    return np.isin(position[known.size :], position[: known.size])
