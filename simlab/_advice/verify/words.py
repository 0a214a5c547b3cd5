"""Goals, and how they stand, in words and in cells of text."""

import math
from typing import Any

import numpy as np

from simlab._advice.rows import row_name
from simlab._analysis.tables import apart
from simlab._balance.goals import Checks
from simlab._balance.verify import MET, MISSED, TOO_CLOSE, Verification
from simlab._output import numbers
from simlab._output.prose import counted, figure

_TOLD = 10
_COLUMNS = ("goal", "metric", "against", "least", "most", "wanted", "value", "status", "engine", "trials")


def place(checks: Checks, check: int) -> str:
    """A check's row, to follow its metric. Keys that never vary are left out."""
    varying = [key.written for axis in checks.spec.axes if len(axis.steps) > 1 for key in axis.keys]
    row = {name: checks.swept[name][0, check] for name in varying}
    return f" with {row_name(row)}" if row else ""


def rival(checks: Checks, check: int) -> str:
    """What sets apart the row that a check is compared with, if there is one."""
    cells = {name: column[:, check] for name, column in checks.swept.items()}
    return row_name({name: other for name, (own, other) in cells.items() if own != other})


def subject(checks: Checks, check: int) -> str:
    less = f", less that with {rival(checks, check)}," if checks.compares[check] else ""
    return f"{checks.metric(check)}{place(checks, check)}{less}"


def figure_text(
    checks: Checks, check: int, value: float, low: float | None = None, high: float | None = None
) -> str:
    """With more digits where rounding would put it on the band's wrong side."""
    kind = checks.kinds[checks.metric(check)]
    if checks.compares[check]:
        return numbers.format_difference(round(value, 12), low, high, interval=True, rate=kind == "rate")
    if kind not in ("rate", "mean") or math.isinf(value):
        return figure(kind, value)
    worded, scale, places = (numbers.format_rate, 100, 1) if kind == "rate" else (numbers.format_mean, 1, 2)
    gap = scale * max(checks.least[check] - value, value - checks.most[check])
    if 1e-9 < gap < 10**-places:
        places = int(np.ceil(-np.log10(gap) - 1e-9))
    return worded(value, low, high, interval=True, decimals=places)


def found_text(found: Verification, check: int) -> str:
    """A difference brings the two figures behind it."""
    checks = found.checks
    text = figure_text(checks, check, found.value[check], found.low[check], found.high[check])
    own, other = (figure(checks.kinds[checks.metric(check)], side) for side in found.sides[:, check])
    return f"{text} ({own} against {other})" if checks.compares[check] else text


def wanted(checks: Checks, check: int) -> str:
    goal, is_rate = checks.goal_of(check), checks.kinds[checks.metric(check)] == "rate"
    scale, unit = (100, " pts" if goal.rival else "%") if is_rate else (1, "")
    low, high = (numbers.format_number(scale * end) + unit for end in (goal.low, goal.high))
    if math.isinf(goal.high):
        return f"above {low}" if goal.strict else f"{low} or more"
    if math.isinf(goal.low):
        return f"below {high}" if goal.strict else f"{high} or less"
    return low if low == high else f"{low} to {high}"


def cautions(checks: Checks) -> list[str]:
    return [
        f"Goal {checks.goal[check] + 1} asks for {checks.metric(check)} above 1, but rates run from 0 to 1: "
        "write 25% as 0.25."
        for check in np.unique(checks.goal, return_index=True)[1].tolist()
        if checks.kinds[checks.metric(check)] == "rate" and round(abs(checks.middle[check]), 12) > 1
    ]


def heading_columns(checks: Checks) -> dict[str, Any]:
    """What each check is of."""
    every = range(len(checks))
    swept = apart({key: own[0] for key, own in checks.swept.items()}, _COLUMNS)
    columns = {"goal": list(map(checks.name, every)), **swept, "metric": list(map(checks.metric, every))}
    if any(goal.rival for goal in checks.spec.goals):
        columns["against"] = [rival(checks, check) for check in every]
    return columns


def readable_table(found: Verification) -> dict[str, Any]:
    """One column of figures holds both rates and means."""
    every = range(len(found.checks))
    return heading_columns(found.checks) | {
        "wanted": [wanted(found.checks, check) for check in every],
        "value": [found_text(found, check) for check in every],
        "status": found.status,
    }


def counts(found: Verification) -> list[str]:
    return [f"{found.count(each):,} {each}" for each in (MET, MISSED, TOO_CLOSE) if found.count(each)]


def sentences(found: Verification) -> list[str]:
    goals = counted(len(set(found.checks.goal.tolist())), "goal")
    return [f"{counted(len(found.checks), 'check')} of {goals}: {', '.join(counts(found))}.", *doubts(found)]


def unmet(found: Verification) -> list[int]:
    """The checks that are not plainly met, the widest misses first."""
    misses = found.checks.misses(found.value)
    doubtful = np.flatnonzero(found.status != MET).tolist()
    return sorted(doubtful, key=lambda at: (found.status[at] != MISSED, -misses[at]))


def doubts(found: Verification) -> list[str]:
    checks = unmet(found)
    more = [f"The table has {len(checks) - _TOLD:,} more like these."] if len(checks) > _TOLD else []
    return [*(_doubt(found, check) for check in checks[:_TOLD]), *more]


def _doubt(found: Verification, check: int) -> str:
    checks, band = found.checks, wanted(found.checks, check)
    start = f"{found.status[check].capitalize()} ({checks.name(check)}): {subject(checks, check)}"
    if math.isnan(found.value[check]):
        why = "max_turns cut some trials off" if found.low[check] > 0 else "there is nothing to measure it on"
        if checks.compares[check]:
            why = "both are infinite" if np.isinf(found.sides[:, check]).all() else "one of the two has none"
        return f"{start} has no value, as {why}; wanted {band}."
    if found.status[check] == MISSED:
        return f"{start} is {found_text(found, check)}; wanted {band}."
    return (
        f"{start} is {found_text(found, check)} after {counted(found.trials[check], 'trial')}, and "
        f"its interval crosses an edge of {band if ' to ' in band else f'the goal ({band})'}; "
        "more trials may settle it."
    )
