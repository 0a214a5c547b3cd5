"""Sentences about a view of a sweep. Each is made from its figures."""

import math
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from simlab._output.cells import cell_text, is_number
from simlab._output.distances import format_distance
from simlab._output.numbers import format_difference
from simlab._output.prose import capital, figure, listed
from simlab._report.sweep import View

_NOISE = 1e-9
_TOLD_ONE_BY_ONE = 4
_FOR_ENDLESS_MEANS = ("ttk_median", "never_killed")
_VERBS = (("goes", "go"), ("does", "do"), ("moves", "move"))


def overview(view: View, metric: str) -> str:
    """Any chance of never killing makes the mean time to kill infinite, so other figures stand in for it."""
    values = view.estimates(metric)[0]
    if metric != "ttk_mean" or not np.isinf(values).any() or not view.kinds.keys() >= {*_FOR_ENDLESS_MEANS}:
        return extremes(view, metric)
    told = [metric] * bool(np.isfinite(values).any()) + [*_FOR_ENDLESS_MEANS]
    if not np.isfinite(view.estimates("ttk_median")[0]).any():
        told.remove("ttk_median")
    return " ".join(extremes(view, each) for each in told)


def extremes(view: View, metric: str) -> str:
    """The highest and the lowest figure, and where they are."""
    words, estimates = view.words, view.estimates(metric)
    subject, values = f"{capital(words.label(metric))}{words.aside(view.fixed)}", estimates[0]
    if np.isnan(values).all():
        return f"{subject}: there is no figure, as the weapon cannot be used or no trial gave one."
    low, high = int(np.nanargmin(values)), int(np.nanargmax(values))
    top = _figure(view, metric, estimates[:, high])
    if _same(values[low], values[high]) or _figure(view, metric, estimates[:, low]) == top:
        every = " in every case" if np.count_nonzero(~np.isnan(values)) > 1 else ""
        return f"{subject} {words.verb(metric, 'is', 'are')} {top}{every}."

    def told(at: int) -> str:
        alike = [view.row(row, view.varying) for row in np.flatnonzero(_same(values, values[at]))[:200]]
        count = int(_same(values, values[at]).sum())
        if len(view.varying) == 1 and count <= _TOLD_ONE_BY_ONE:
            place = listed([words.row(row) for row in alike])
        else:
            place = words.row(alike[0]) + (f", and {count - 1:,} more" if count > 1 else "")
        return f"{_figure(view, metric, estimates[:, at])} ({place})"

    unsure = " The sample cannot tell these apart." if estimates[2, low] >= estimates[1, high] else ""
    return f"{subject} {words.verb(metric, 'runs', 'run')} from {told(low)} to {told(high)}.{unsure}"


def change(view: View, metric: str, key: str) -> str:
    """What going from the first value of `key` to its last does, where that is most and least."""
    words, estimates = view.words, view.estimates(metric)
    others = [name for name in view.varying if name != key]
    pairs = [(rows[0], rows[-1]) for rows in view.groups(others).values()]
    pairs = [pair for pair in pairs if np.isfinite(estimates[0, list(pair)]).all()]
    first, *_, last = (words.value(key, level) for level in view.levels(key) * 2)
    subject = f"With {last} in place of {first}, {words.lower(metric)}{words.aside(view.fixed)}"
    goes, does, moves = (words.verb(metric, *forms) for forms in _VERBS)
    if not pairs:
        return f"{subject} cannot be compared, as no case has a figure for both."
    pairs.sort(key=lambda pair: -round(abs(estimates[0, pair[1]] - estimates[0, pair[0]]), 12))

    def told(pair: tuple[int, int]) -> str:
        old, new = estimates[:, pair[0]], estimates[:, pair[1]]
        rate = view.kinds[metric] == "rate"
        gap = format_difference(new[0] - old[0], new[1] - old[2], new[2] - old[1], rate=rate)
        if not _is_real(estimates, pair):
            gap = "too close to call" if old[1] < old[2] or new[1] < new[2] else "no change"
        return f"from {_figure(view, metric, old)} to {_figure(view, metric, new)} ({gap})"

    if len(pairs) == 1:
        return f"{subject}{words.aside(view.row(pairs[0][0], others))} {goes} {told(pairs[0])}."
    if not any(_is_real(estimates, pair) for pair in pairs):
        beyond = " by more than the margins of the sample" * bool((estimates[1] < estimates[2]).any())
        return f"{subject} {does} not move{beyond} in any of the {len(pairs):,} cases."
    most, least = (
        f"with {words.row(view.row(pair[0], others))}, {told(pair)}" for pair in (pairs[0], pairs[-1])
    )
    return f"{subject} {moves} most {most}, and least {least}."


def steepest(view: View, metric: str, key: str) -> tuple[str, bool]:
    """The largest change between neighbouring values of `key`, and whether there is one beyond luck."""
    words, estimates = view.words, view.estimates(metric)
    others = [name for name in view.varying if name != key]
    steps = (step for rows in view.groups(others).values() for step in pairwise(rows))
    real = [step for step in steps if _is_real(estimates, step)]
    if not real:
        return f"No step of the {words.lower(key)} is seen to move {words.lower(metric)}.", False
    step = max(real, key=lambda step: round(abs(estimates[0, step[1]] - estimates[0, step[0]]), 12))
    first, second = (cell_text(view.row(row, [key])[key]) for row in step)
    old, new = (_figure(view, metric, estimates[:, row]) for row in step)
    where = words.aside(view.fixed | view.row(step[0], others))
    return (
        f"The largest step seen in {words.lower(metric)} is from {old} to {new}, "
        f"as the {words.lower(key)} goes from {first} to {second}{where}."
    ), True


def _is_real(estimates: Any, pair: tuple[int, int]) -> bool:
    old, new = estimates[:, pair[0]], estimates[:, pair[1]]
    return bool(new[1] > old[2] + _NOISE or old[1] > new[2] + _NOISE)


def only_figure(view: View, metric: str) -> str:
    estimate = view.estimates(metric)[:, 0]
    return "(no figure)" if np.isnan(estimate).all() else _figure(view, metric, estimate)


def leaders(view: View, metric: str, key: str, *, lowest: bool) -> str:
    if np.isnan(view.estimates(metric)[0]).all():
        return extremes(view, metric)
    words = view.words
    subject = f"{capital(words.label(metric))}{words.aside(view.fixed)} {words.verb(metric, 'is', 'are')}"
    return (
        f"{subject} {'lowest' if lowest else 'highest'} with {leading(view, metric, [key], lowest=lowest)}."
    )


def leading(view: View, metric: str, keys: Sequence[str], *, lowest: bool) -> str:
    """Which values of `keys` do best, in each case. Overlapping intervals give no leader."""
    words, estimates = view.words, view.estimates(metric)
    scores = -estimates[[0, 2, 1]] if lowest else estimates
    others = [name for name in view.varying if name not in keys]
    cases: dict[tuple[str, str], list[tuple[Any, ...]]] = {}
    for cells, rows in view.groups(others).items():
        if rows := [row for row in rows if not math.isnan(scores[0, row])]:
            best = max(rows, key=lambda row: scores[0, row])
            level = [row for row in rows if scores[2, row] >= scores[1, best] - _NOISE]
            names = listed([words.row(view.row(row, keys)) for row in level], 6, last=" or ")
            exact = bool((estimates[1, level] == estimates[2, level]).all())
            remarks = ["a tie" if exact else "too close to call"] * (len(level) > 1)
            if not others:
                remarks.append(f"the {'lowest' if lowest else 'best'} at " * (len(level) > 1 and not exact))
                remarks[-1] += _figure(view, metric, estimates[:, best])
            cases.setdefault((names, ", ".join(remarks)), []).append(cells)
    total = sum(map(len, cases.values()))
    told = []
    for (names, remark), own in cases.items():
        where = "in every case tried" if len(cases) == 1 else _cases(view, others, own, total)
        told.append(" ".join(filter(None, [names, where * bool(others), f"({remark})" * bool(remark)])))
    return listed(told, len(told), last=", and ") or "(no figure)"


def _cases(view: View, keys: Sequence[str], own: Sequence[tuple[Any, ...]], total: int) -> str:
    words = view.words
    if len(keys) == 1 and all(map(is_number, levels := view.levels(keys[0]))):
        runs = [list(run) for inside, run in groupby(levels, lambda level: (level,) in own) if inside]
        spans = [span for run in runs for span in _spans(run)]
        if keys[0] == words.roles.get("range"):
            if words.banded:
                starts = dict(zip(levels, [levels[0], *(level + 1 for level in levels)], strict=False))
                spans = [" to ".join(map(cell_text, sorted({starts[run[0]], run[-1]}))) for run in runs]
            return f"at {format_distance(listed(spans), words.unit)}"
        return f"at {words.lower(keys[0])} {listed(spans)}"
    if len(own) > _TOLD_ONE_BY_ONE:
        return f"in {len(own):,} of {total:,} cases"
    rows = [words.row(dict(zip(keys, cells, strict=True))) for cells in own]
    if keys == [words.roles.get("range")]:
        return f"at {listed([cell_text(cells[0]) for cells in own])} range"
    return f"for {listed(rows if len(keys) == 1 else [f'({row})' for row in rows])}"


def _spans(run: Sequence[Any]) -> list[str]:
    """Values that the sweep skipped are not claimed, unless there are too many to name."""
    unbroken = all(abs(after - before) == 1 for before, after in pairwise(run))
    if len(run) > (2 if unbroken else _TOLD_ONE_BY_ONE):
        return [f"{cell_text(run[0])} to {cell_text(run[-1])}"]
    return list(map(cell_text, run))


def _same(one: Any, other: float) -> Any:
    return np.isclose(one, other, rtol=0, atol=_NOISE)


def _figure(view: View, metric: str, estimate: Any) -> str:
    return figure(view.kinds[metric], *estimate.tolist())
