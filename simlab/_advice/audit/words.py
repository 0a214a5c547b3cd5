"""Phrases that several checks share."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from simlab._analysis.results import Floats
from simlab._balance.audit.context import Context
from simlab._balance.audit.distances import distances_of
from simlab._balance.audit.doubts import Doubt, Flip
from simlab._balance.audit.grids import is_time
from simlab._output.cells import cell_text
from simlab._output.distances import format_distance
from simlab._output.numbers import format_number, label
from simlab._output.prose import capital, counted, listed
from simlab._protocol.fields import Distance, Entry
from simlab._study.schema import Key


def spaced(name: str) -> str:
    return name.replace("_", " ").replace(".", " ")


def setting(key: Key, value: Any, unit: str = "metres") -> str:
    """One key's value, as in "not set up", "at 30 m" or "defender cover 2"."""
    name = spaced(key.written.removeprefix("attacker."))
    if isinstance(key.field, Distance) or (name == "range" and type(value) in (int, float)):
        return f"at {value} range" if isinstance(value, str) else f"at {format_distance(value, unit)}"
    if key.written == "defender.profile":
        return f"against {value}"
    if key.written == "attacker.profile":
        return f"used by {value}"
    if isinstance(value, bool):
        return name if value else f"not {name}"
    if isinstance(key.field, Entry):
        return str(value) if name == "weapon" else f"{name} “{value}”"
    return f"{name} {cell_text(key.field.plain(value))}"


def settings(context: Context, changes: Mapping[Key, Any]) -> str:
    return ", ".join(setting(key, value, context.ruleset.unit) for key, value in changes.items())


def measure_name(context: Context, metric: str) -> str:
    turn = context.plan.turn_name
    return f"kills per {turn}" if is_time(metric) else label(metric, turn=turn).lower()


def score_name(context: Context, metric: str) -> str:
    """A measure at best use, where turns spent aiming count against it."""
    is_spread = not is_time(metric) and any(way.turns_each for way in context.plan.ways)
    return measure_name(context, metric) + (f" per {context.plan.turn_name}" if is_spread else "")


def on_die(context: Context) -> str:
    _, names, own = context.dice()
    return f" on {names[own]}" if names[own] else ""


def in_class(context: Context) -> str:
    return " of its class" if len(context.by_class) > 1 else ""


def at_best(context: Context) -> str:
    return ", each at its best use" if context.plan.best_use or len(context.plan.ways) > 1 else ""


def percent(rate: float) -> str:
    return f"{format_number(round(100 * rate, 9))}%"


def brackets(text: str) -> str:
    return f" ({text})" if text else ""


def only_if(is_true: Any, text: str) -> str:
    return text if is_true else ""


def with_interval(name: str, value: Any, margin: Any) -> dict[str, Floats]:
    value = np.asarray(value, float)
    return {name: value, f"{name}_low": value - margin, f"{name}_high": value + margin}


def unmarked(context: Context, check: str) -> str:
    return only_if(any(own == check for own, _ in context.spared), ", but for what is marked as intended")


def unless(doubts: Sequence[Doubt]) -> str:
    """Such as "rules.tie is miss, or “ambush” weighs half as much"."""

    def told(doubt: Doubt) -> str:
        if isinstance(doubt, Flip):
            return f"{doubt.choice.key.written} is {doubt.choice.text(doubt.value)}"
        if doubt.part is None:
            return "all parts of the mix weigh the same"
        return f"“{doubt.part.name}” weighs {'twice' if doubt.factor > 1 else 'half'} as much"

    each = list(dict.fromkeys(map(told, doubts)))
    more = only_if(len(each) > 2, f", or under {counted(len(each) - 2, 'other such change')}")
    return " or if ".join(each[:2]) + more


def rests_on(by_subject: Iterable[tuple[str, Sequence[Doubt]]]) -> str:
    """A sentence for each group of subjects whose conclusions fail under the same changes."""
    doubted = {subject: doubts for subject, doubts in by_subject if doubts}
    told = [{unless([doubt]) for doubt in doubts} for doubts in doubted.values()]
    groups: dict[str, list[str]] = {}
    for subject, doubts in doubted.items():
        shared = [doubt for doubt in doubts if all(unless([doubt]) in own for own in told)]
        groups.setdefault(unless(shared or doubts), []).append(subject)
    starts = {why: f"for {listed(own)}, that" if any(own) else "that" for why, own in groups.items()}
    return " ".join(f"{capital(start)} may not hold if {why}." for why, start in starts.items())


def at_distance(context: Context, point: Any) -> str:
    key, unit = distances_of(context).key, context.ruleset.unit
    assert key
    return setting(key, point, unit) if isinstance(point, str) else f"at {format_distance(point, unit)}"


def span(context: Context, weapon: int, run: range) -> str:
    """Some of a weapon's own points, in words."""
    distances, unit, first, last = distances_of(context), context.ruleset.unit, run[0], run[-1]
    points = distances.of([weapon])[0].points
    if points[first] is None:
        return ""
    if distances.source == "search":
        near, beyond = points[first], points[last + 1 :][:1]
        if not beyond:
            return f"from {format_distance(near, unit)} on" if first else "at any distance"
        far = beyond[0] - 1
        return at_distance(context, near) if near == far else f"from {near:,} to {format_distance(far, unit)}"
    if distances.source != "edges" or (first == last and first % 2 == 0):
        return at_distance(context, points[first])
    near, ends = format_distance(points[first - first % 2], unit), points[last + last % 2 :][:1]
    start = "" if first == 0 else f"beyond {near}" if first % 2 else f"from {near}"
    end = f"{'under' if last % 2 else 'up to'} {format_distance(ends[0], unit)}" if ends else ""
    return " and ".join(filter(None, [start, end])) or "at any distance"


def everywhere(context: Context) -> str:
    distances = distances_of(context)
    if not distances.key:
        return "in every case tried"
    return "at every distance" if distances.source in ("edges", "named") else "at all the distances tried"


def states(context: Context) -> str:
    keys = [key for axis in context.plan.states for key in axis.keys]
    names = listed(spaced(key.written.removeprefix("attacker.")) for key in keys)
    count = int(np.prod([len(axis.steps) for axis in context.plan.states]))
    if len(keys) == 1:
        return f"{counted(count, 'choice')} of {names}"
    return f"{counted(count, 'combination')} of {names}" if keys else "the study's own state"
