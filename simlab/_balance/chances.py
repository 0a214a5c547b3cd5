"""The chance of an event, such as a death, on each row of a study."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simlab._analysis.cases import Prepared
from simlab._analysis.results import TURNS, distributions_in
from simlab._engine.estimates import sampled_distribution
from simlab._engine.evaluation import Answers, evaluate, trials_in
from simlab._engine.intervals import wilson
from simlab._engine.scheduling import current_runner
from simlab._errors import StudyError, unknown
from simlab._protocol.model import Mean
from simlab._study.goals import Event


def check_event(prepared: Prepared, event: Event) -> None:
    spec = prepared.rows.spec
    for group in prepared.groups:
        model, last = group.model, group.turn_limit(spec.method.max_turns)
        means = [metric.name for metric in model.metrics if isinstance(metric, Mean)]
        offered = distributions_in(model)
        if event.quantity not in (*offered, *means):
            raise unknown(f"{spec.schema.analysis} distribution", event.quantity, offered or means)
        if event.quantity == TURNS and event.number > last:
            raise StudyError(
                f"play stops after {last:,} turns; raise max_turns to ask about {event.number:,}"
            )


def answers_for(prepared: Prepared, event: Event) -> Answers:
    method, name = prepared.rows.spec.method, event.quantity
    if name == TURNS or all(name in group.model.distributions for group in prepared.groups):
        return evaluate(prepared.groups, method, current_runner(), name)
    # A mean with no distribution of its own is counted value by value only in a sample.
    return evaluate(prepared.groups, replace(method, engine="montecarlo"), current_runner())


def chances(prepared: Prepared, event: Event, answers: Answers) -> NDArray[np.float64]:
    """As [4, row]: the chance, the ends of its interval, and the trials behind it."""

    def holds(value: float) -> bool:
        return event.holds(math.inf if math.isnan(value) else value)  # what was cut off took longer

    found = np.zeros((4, prepared.case_count))
    for numbers, distributions in answers.exact:
        for number, chances in zip(numbers, distributions, strict=True):
            found[:3, number] = min(math.fsum(chance for value, chance in chances if holds(value)), 1)
    for number, (case, tally) in answers.sampled.items():
        trials = trials_in(tally)
        counts: Mapping[Any, int] = tally.get(event.quantity, {})
        if event.quantity in (TURNS, *case.model.distributions):
            shares = sampled_distribution(case.model, tally, event.quantity)
            counts = {value: round(share.value * trials) for value, share in shares.items()}
        times = sum(count for value, count in counts.items() if holds(value))
        found[:, number] = *wilson(times, sum(counts.values())), trials
    return found[:, prepared.case_of_row]
