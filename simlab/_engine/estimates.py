"""From a tally to metrics with their intervals."""

import math
from collections import Counter

import numpy as np

from simlab._engine.intervals import QUANTILE_SLACK, QUANTILES, Estimate, mean_interval, quantile, wilson
from simlab._engine.montecarlo import TURNS, Tally, distribution_key
from simlab._engine.playing import CUT_OFF, NEVER
from simlab._engine.states import States
from simlab._protocol.model import Clock, Flag, Mean, Model, Rate

_CLOCK_KINDS = {"unfinished": "rate", "never_killed": "rate", "turns_mean": "mean", "ttk_mean": "mean"}


def metric_kinds(model: Model) -> dict[str, str]:
    """Each metric in order, as "rate", "mean", "quantile" or "flag". Rates and means have intervals."""
    kinds: dict[str, str] = {}
    for metric in model.metrics:
        if isinstance(metric, Clock):
            kinds |= {name: _CLOCK_KINDS.get(name, "quantile") for name in metric.value}
        else:
            kinds[metric.name] = {Rate: "rate", Mean: "mean", Flag: "flag"}[type(metric)]
    return kinds


def estimates(model: Model, start: States, tally: Tally, max_turns: int) -> dict[str, Estimate]:
    found = {}
    for metric in model.metrics:
        if isinstance(metric, Rate):
            counts = tally.get(metric.name, Counter())
            found[metric.name] = wilson(counts[1], counts.total())
        elif isinstance(metric, Mean):
            bounds = None
            if metric.bounds:
                least, most = metric.bounds(start.columns)
                bounds = np.asarray(least).item(), np.asarray(most).item()
            found[metric.name] = mean_interval(tally.get(metric.name, {}), bounds)
        elif metric is Clock.FIGHT:
            turns = tally[TURNS]
            found["unfinished"] = wilson(turns[CUT_OFF] + turns[NEVER], turns.total())
            found["turns_mean"] = mean_interval(_ended(turns), (1, max_turns))
        elif metric is Clock.TIME_TO_KILL:
            found |= _time_to_kill(tally[TURNS], max_turns)
    return found


def _ended(turns: Counter[int]) -> dict[int, int]:
    return {turn: count for turn, count in turns.items() if turn >= 0}


def _time_to_kill(turns: Counter[int], max_turns: int) -> dict[str, Estimate]:
    trials, ended = turns.total(), _ended(turns)
    if turns[NEVER]:
        mean = Estimate(math.inf, math.inf, math.inf)
    elif turns[CUT_OFF]:
        at_least = mean_interval(ended | {max_turns + 1: turns[CUT_OFF]})
        mean = Estimate(math.nan, at_least.low, math.inf)
    else:
        mean = mean_interval(ended, (1, max(max_turns, 2)))
    found = {
        "ttk_mean": mean,
        "never_killed": wilson(turns[NEVER], trials),
        "unfinished": wilson(turns[CUT_OFF], trials),
    }
    for name, level in QUANTILES.items():
        turn = quantile(ended, trials, level)
        if turn is None:
            turn = math.inf if 1 - turns[NEVER] / trials < level - QUANTILE_SLACK else math.nan
        found[name] = Estimate(turn, turn, turn)
    return found


def is_precise(estimate: Estimate, kind: str, precision: float) -> bool:
    """Whether the half-width is within `precision`: relative for a mean, unless it is 0.

    A NaN or infinite figure has no half-width, so it holds no row back.
    """
    value, low, high = estimate
    scale = abs(value) if kind == "mean" and value else 1
    return not math.isfinite(value) or (high - low) / 2 <= precision * scale


def sampled_distribution(model: Model, tally: Tally, name: str) -> dict[float, Estimate]:
    """The share of each value. Among turns, infinity is "never" and NaN is "cut off"."""
    counts: dict[float, int]
    if name in model.distributions:
        counts = dict(sorted(tally[distribution_key(name)].items()))
    else:
        turns = tally[TURNS]
        never = turns[NEVER] if model.clock is Clock.TIME_TO_KILL else 0
        counts = dict(sorted(_ended(turns).items()))
        counts |= {math.inf: never, math.nan: turns[CUT_OFF] + turns[NEVER] - never}
    trials = sum(counts.values())
    return {value: wilson(count, trials) for value, count in counts.items() if count}
