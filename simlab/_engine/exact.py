"""The exact engine: metrics, distributions and best choices. Each raises TooBig past its budget."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simlab import _limits as limits
from simlab._engine.absorption import time_to_kill
from simlab._engine.branching import Brancher
from simlab._engine.chain import explore
from simlab._engine.horizon import Course, answers_given, follow
from simlab._engine.states import States, starting
from simlab._engine.transitions import Budget, Transition, supported, totals
from simlab._protocol.model import Clock, Mean, Model, Rate

# Turns are followed until about this much is left, so a smaller remainder gets no row in a distribution.
_UNLISTED = 1e-15


def budget_for(insisting: bool) -> Budget:
    """A few seconds and under 500 MB in all for `auto`; a minute or so and a few GB if exact is asked for."""
    return Budget(600_000_000, 4_000_000_000) if insisting else Budget(25_000_000, 320_000_000)


def solve(model: Model, starts: States, turns: int, budget: Budget) -> dict[str, NDArray[np.float64]]:
    """Each metric, for each start. The starts of a fight must each have their own CASE."""
    if model.parts:
        left = {metric.name for metric in model.metrics if isinstance(metric, Rate | Mean)}
        figures: dict[str, NDArray[np.float64]] = {}
        for part in model.parts:
            if any(isinstance(it, Rate | Mean) and it.name in left for it in part.metrics):
                figures |= solve(part, _start_of(part, model, starts), turns, budget)
            if left <= figures.keys():
                break
        return figures
    if model.until is None:
        return _metrics(model, *Brancher(model.dtype, budget).through(model.stages, starts))
    if model.clock is Clock.TIME_TO_KILL:
        return time_to_kill(model, starts, budget)
    chain = explore(model, starts, budget, turns)
    course = follow(model, chain, turns)
    flow = _whole(course)
    figures = _metrics(model, flow, chain.states)
    if model.clock is Clock.FIGHT:
        figures["unfinished"] = _chance(flow, ~chain.ended, np.ones_like(chain.ended))
        figures["turns_mean"] = _ratio(
            np.arange(len(course.ended_on)) @ course.ended_on, course.ended_on.sum(0)
        )
    return figures


def _start_of(part: Model, whole: Model, starts: States) -> States:
    return starting(part, starts.only(starts.columns.keys() - whole.start.keys()))


def _whole(course: Course) -> Transition:
    """From each start to each state in which play can stop."""
    (possible,) = course.possible.nonzero()
    possible = possible.take(course.start_of.take(possible).argsort(kind="stable"))  # edges go by source
    return Transition(course.start_of[possible], possible, course.final[possible], course.ended_on.shape[1])


def _metrics(model: Model, flow: Transition, final: States) -> dict[str, NDArray[np.float64]]:
    figures = {}
    for metric in model.metrics:
        if isinstance(metric, Rate | Mean):
            given = final.holds(metric.given) if metric.given else np.ones(final.size, bool)
            if isinstance(metric, Rate):
                figures[metric.name] = _chance(flow, final.holds(metric.value), given)
            else:
                figures[metric.name] = _ratio(
                    flow.pull(final.measure(metric.value) * given), flow.pull(given)
                )
    return figures


def _chance(flow: Transition, event: NDArray[Any], given: NDArray[Any]) -> NDArray[np.float64]:
    happens, fails = event & given, ~event & given
    yes, no = flow.pull(happens), flow.pull(fails)
    return supported(_ratio(yes, yes + no), flow.leading_to(happens), flow.leading_to(fails))


def _ratio(top: NDArray[np.float64], bottom: NDArray[np.float64]) -> NDArray[np.float64]:
    ratio = np.full(len(top), np.nan)
    np.divide(top, bottom, out=ratio, where=bottom > 0)
    return ratio


def distributions(
    model: Model, starts: States, name: str, turns: int, budget: Budget
) -> list[dict[float, float]]:
    """For each start, the chance of each value. Among turns, infinity is "never" and NaN is "cut off"."""
    if model.parts:
        part = next((part for part in model.parts if name in part.distributions), model.parts[0])
        return distributions(part, _start_of(part, model, starts), name, turns, budget)
    if model.until:
        return [_at_the_end(model, starts.one(at), name, turns, budget) for at in range(starts.size)]
    flow, final = Brancher(model.dtype, budget).through(model.stages, starts)
    values = final.measure(model.distributions[name]).take(flow.target)
    cuts = flow.source.searchsorted(np.arange(1, starts.size))
    return list(map(_histogram, np.split(values, cuts), np.split(flow.chance, cuts)))


def _at_the_end(model: Model, start: States, name: str, turns: int, budget: Budget) -> dict[float, float]:
    endless = model.clock is Clock.TIME_TO_KILL
    chain = explore(model, start, budget, None if endless else turns)
    course = follow(model, chain, limits.TURNS.most if endless else turns)
    if name in model.distributions:
        flow = _whole(course)
        return _histogram(chain.states.measure(model.distributions[name]).take(flow.target), flow.chance)
    doomed = chain.doomed(chain.moves()) if endless else np.zeros_like(chain.ended)
    cut_off = course.possible & ~doomed & ~chain.ended
    listed: dict[float, float] = {turn: chance for turn, chance in enumerate(course.ended_on[:, 0]) if chance}
    if doomed.any():
        listed[np.inf] = course.final[doomed].sum()
    if course.final[cut_off].sum() > _UNLISTED:
        listed[np.nan] = course.final[cut_off].sum()
    return _as_chances(listed, has_unlisted=np.nan not in listed and bool(cut_off.any()))


def _histogram(values: NDArray[Any], chances: NDArray[np.float64]) -> dict[float, float]:
    different, position = np.unique(values.astype(np.int64), return_inverse=True)
    return _as_chances(dict(zip(different.tolist(), totals(position, chances, len(different)), strict=True)))


def _as_chances(possible: dict[float, float], has_unlisted: bool = False) -> dict[float, float]:
    chances = supported(list(possible.values()), np.True_, np.bool_(len(possible) > 1 or has_unlisted))
    return dict(zip(possible, chances.tolist(), strict=True))


def decisions(model: Model, start: States, turns: int, budget: Budget) -> Iterator[dict[str, Any]]:
    """For each Choice, the open states that best play meets: their description, and expected answers."""
    for fork, answers in answers_given(follow(model, explore(model, start, budget, turns), turns)):
        if len(met := np.flatnonzero(answers.sum(0))):
            described = fork.situations.take(met).columns
            columns = {name: np.broadcast_to(column, len(met)) for name, column in described.items()}
            yield {"decision": fork.name, **columns, "no": answers[0, met], "yes": answers[1, met]}
