"""The rows of a sweep that a goal is about, and the row that each is set against."""

from collections import defaultdict
from typing import Any

import numpy as np

from simlab import _limits as limits
from simlab._dice.die import Die
from simlab._engine.states import Index
from simlab._errors import StudyError, located
from simlab._output.cells import cell_text
from simlab._output.prose import listed
from simlab._protocol.fields import Entry, SomeOf, Squad
from simlab._protocol.ruleset import each
from simlab._study.goals import Goal, Where
from simlab._study.parts import squad_label
from simlab._study.rows import Rows, shown_value
from simlab._study.schema import Key


def rows_of(goal: Goal, rows: Rows) -> Index:
    """As [2, check]: each row, and its rival. In a goal that compares none, a row is its own."""
    with located("where"):
        own = _picked(goal.where, rows)
    if goal.rival is None:
        return np.stack([own, own])
    with located("the row to compare with"):
        rivals = _picked(goal.rival, rows)
    own = np.setdiff1d(own, rivals)
    if not own.size:
        raise StudyError("this compares rows only with themselves; pick other rows with where")
    # A rival agrees in every other swept key or, where a linked axis has no such step, on every other axis.
    named = np.broadcast_shapes(*(rows.shown(key).shape for key in goal.rival))
    steps = np.indices(rows.shape, sparse=True)
    by_key = [rows.shown(key) for key in rows.spec.swept_keys if key not in goal.rival]
    by_axis = [step for step, length in zip(steps, named, strict=True) if length == 1]
    found: dict[int, list[int]] = {}
    for columns in (by_key, by_axis):
        labels = rows.flat(each(lambda _, *cells: repr(cells), steps[0], *columns))
        alike = defaultdict(list)
        for row in rivals.tolist():
            alike[labels[row]].append(row)
        found = {row: found.get(row) or alike[labels[row]] for row in own.tolist()}
    if not all(found.values()):
        raise StudyError("some of its rows have no like row to compare with; add those to [sweep]")
    limits.SWEEP_ROWS.check(sum(map(len, found.values())))
    return np.array([(row, rival) for row, others in found.items() for rival in others]).T


def _picked(where: Where, rows: Rows) -> Index:
    chosen = np.ones(rows.size, bool)
    for key, values in where.items():
        column = rows.shown(key) if isinstance(key.field, Squad) else rows.value_of(key)
        present = each(lambda value, key=key: _comparable(key, value), column)
        wanted = set()
        for value in values:
            if isinstance(key.field, Entry):
                with located(key.written):
                    value = rows.spec.catalogs[key.field.table][value]
            value = squad_label(value) if isinstance(key.field, Squad) else value
            if _comparable(key, value) not in set(present.flat):
                there = list(dict.fromkeys(cell_text(cell) or "unset" for cell in rows.shown(key).flat))
                shown = cell_text(value if isinstance(value, str) else shown_value(key.field, value))
                raise StudyError(
                    f"no row has {key.written} = {shown} (it is {listed(there)}); "
                    "add that value to [sweep], or change the goal"
                )
            wanted.add(_comparable(key, value))
        chosen &= rows.flat(each(wanted.__contains__, present).astype(bool))
    if not chosen.any():
        keys = listed([key.written for key in where])
        raise StudyError(f"no row has these values of {keys} together; change the goal or [sweep]")
    return np.flatnonzero(chosen)


def _comparable(key: Key, value: Any) -> Any:
    if isinstance(value, Die):
        return value.values, value.weights
    if isinstance(key.field, SomeOf):
        return frozenset(value)
    return shown_value(key.field, value) if isinstance(key.field, Entry) else value
