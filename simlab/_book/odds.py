"""The tables of odds on a game master's sheet."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from simlab import _limits as limits
from simlab._analysis.results import Results, results_of
from simlab._balance.porting.families import DEFAULT_FIGHTER
from simlab._book.dice import Edition
from simlab._book.model import NOTHING, Column, Table
from simlab._book.modifiers import filled_note
from simlab._book.plan import BookPlan
from simlab._book.words import Words, sentence
from simlab._errors import StudyError, located, unknown
from simlab._output.cells import is_number
from simlab._output.distances import format_distance
from simlab._output.numbers import format_mean, format_rate
from simlab._output.prose import capital
from simlab._protocol.fields import Entry, OneOf
from simlab._report.derived.attacks import comparisons
from simlab._report.derived.survey import DEFENDER, Survey
from simlab._study.axes import Axis
from simlab._study.rows import shown_value
from simlab._study.schema import as_table
from simlab._study.spec import Spec


def odds_cells(results: Results, metric: str) -> list[str]:
    """A dash stands where the weapon cannot be used."""
    ends = [end.tolist() for end in results.ends(metric)]
    worded = format_rate if metric in results.rates else format_mean
    decimals = 0 if metric in results.rates else 1 if (results.columns[metric] >= 2).any() else 2
    return [
        worded(*figures, decimals=decimals) if is_usable and not np.isnan(figures[0]) else NOTHING
        for is_usable, *figures in zip(results.usable, *ends, strict=True)
    ]


def usual_odds(survey: Survey, plan: BookPlan) -> Iterator[dict[str, Any]]:
    """For a game that lists none: each weapon against whatever changes its attack."""
    for each in comparisons(survey):
        distance = each.study.get("scenario", {}).get(survey.role("exchange", "range"), survey.usual_range)
        at = f"at {format_distance(distance, plan.words.unit)}" if is_number(distance) else ""
        against = "each foe" if each.key == DEFENDER else plan.words.term(each.key)
        who = "by an ordinary fighter" if survey.weapons("exchange") else ""
        target = "" if each.key == DEFENDER else "on another" if who else "on an ordinary fighter"
        note = sentence(" ".join(filter(None, ["one attack", who, target, at])))
        for metric in each.metrics[:2]:
            title = f"{plan.words.heading(metric)}{' against' if each.key == DEFENDER else ', by'} {against}"
            yield {**each.study, "title": title, "metric": metric, "note": note}


def odds_table(edition: Edition, given: Mapping[str, Any], plan: BookPlan) -> Table:
    """The sweep's last key goes across the page, and any other down it."""
    words, game = plan.words, edition.spec.ruleset
    with located("analysis"):
        analysis = OneOf(options=list(game.analyses)).parse(
            given.get("analysis", edition.spec.schema.analysis)
        )
    spec = edition.spec.asking(analysis).with_values(as_table(given.get("scenario", {}), "scenario"))
    spec = spec.with_sweep(as_table(given["sweep"], "sweep"))
    if not 1 <= len(spec.axes) <= 2 or any(len(axis.keys) > 1 for axis in spec.axes):
        raise StudyError("sweep: give one or two keys, for the table's rows and its columns")
    limits.BOOK_ODDS.check(spec.row_count)
    spec = spec.with_axes([_printed(axis, plan) for axis in spec.axes])
    results = results_of(spec)
    known = [name for name, kind in results.kinds.items() if kind != "flag"]
    if (metric := given.get("metric", "hit_rate" if "hit_rate" in known else known[0])) not in known:
        raise unknown("metric", metric, known)
    *down, across = spec.axes
    grid = np.array(odds_cells(results, metric)).reshape(-1, len(across.steps))
    names = _names(spec, down[0], words) if down else ["Chance" if metric in results.rates else "Average"]
    kept = [at for at, row in enumerate(grid) if set(row) != {NOTHING}] or list(range(len(grid)))
    heading = words.heading(down[0].keys[0].written) if down else ""
    span = "" if isinstance(across.keys[0].field, Entry) else words.heading(across.keys[0].written)
    columns = [
        Column(name, grid[kept, at].tolist(), span) for at, name in enumerate(_names(spec, across, words))
    ]
    note = filled_note(given.get("note", ""), [replace(edition, spec=spec.with_axes([]))], words)
    return Table(given["title"], [Column(heading, [names[at] for at in kept], numeric=False), *columns], note)


def _printed(axis: Axis, plan: BookPlan) -> Axis:
    """Without the entries that the book leaves out, and with the ordinary fighter first."""
    (key,) = axis.keys
    if not isinstance(key.field, Entry):
        return axis
    steps = [step for step in axis.steps if plan.has(key.field.table, step[key])]
    steps.sort(key=lambda step: step[key] != DEFAULT_FIGHTER)
    return replace(axis, steps=tuple(steps) or axis.steps)


def _names(spec: Spec, axis: Axis, words: Words) -> list[str]:
    (key,) = axis.keys
    is_range = key.setting == spec.ruleset.roles.get("range")
    values = [shown_value(key.field, step[key]) for step in axis.steps]
    return [
        format_distance(value, words.unit)
        if is_range and is_number(value)
        else capital(words.value(key.field, value))
        for value in values
    ]
