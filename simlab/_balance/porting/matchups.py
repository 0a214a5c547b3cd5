"""The rows that a game with no plan is judged by, made from what it declares."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, TypeAlias

import numpy as np

from simlab._analysis.asking import is_read
from simlab._analysis.results import results_of
from simlab._analysis.spacing import thinned
from simlab._analysis.sweeps import merged, with_candidates
from simlab._balance.porting.families import SIDES, fighters_of
from simlab._balance.scenes import choices_of, role_key
from simlab._output.prose import listed
from simlab._protocol.fields import Whole
from simlab._study.rows import Rows
from simlab._study.schema import Key
from simlab._study.spec import Spec

Row: TypeAlias = dict[Key, Any]

_MOST_ROWS, _MOST_FIGHTS = 150, 12
_PLURALS = {"exchange": "attacks", "check": "checks", "ttk": "time to kill", "duel": "duels"}
_DISTANCES, _COVERS = (2, 5, 10, 20, 50, 100), range(4)


def rows_name(spec: Spec) -> str:
    return _PLURALS.get(spec.schema.analysis, spec.schema.analysis)


def single_rolls(spec: Spec) -> Iterator[tuple[str, list[Row]]]:
    """Named sets of rows for an analysis that does not repeat."""
    analysis = rows_name(spec)
    fighters = [_profiles(spec, side) for side in SIDES]
    if people := [own for own in fighters if len(own) > 1 and _differ(spec, own)]:
        yield f"{analysis} by each fighter{' on each' * (len(people) > 1)}", _crossed(people)
    roles = {role: own for role in ("weapon", "range", "cover") if len(own := _role(spec, role)) > 1}
    if roles:
        yield f"{analysis} by {listed(list(roles))}", _crossed(list(roles.values()))
    if not people and not roles:
        yield analysis, [{}]
    covered = {key for own in (*fighters, *roles.values()) for row in own for key in row}
    others = [
        {key: value}
        for key in map(spec.schema.key, spec.analysis.scenario)
        if key not in covered and is_read(spec.schema, key)
        for value in choices_of(spec, key)
        if value != Rows(spec).shown(key).flat[0]
    ]
    if others:
        yield f"{analysis} with other choices", thinned(others, _MOST_ROWS)


def fights(spec: Spec) -> list[Row]:
    """Each fighter against their like, and then each weapon."""
    mirrored = [one | other for one, other in zip(*(_profiles(spec, side) for side in SIDES), strict=False)]
    return thinned([*mirrored, *_role(spec, "weapon")], _MOST_FIGHTS) or [{}]


def _crossed(axes: Sequence[list[Row]]) -> list[Row]:
    rows = list(product(*(thinned(axis, _MOST_ROWS) for axis in axes)))
    return list(map(merged, thinned(rows, _MOST_ROWS)))


def _profiles(spec: Spec, side: str) -> list[Row]:
    stats = (field for name, field in spec.schema.settings.items() if name.startswith(side))
    name = next((field.preset for field in stats if field.preset), None)
    return [{spec.schema.key(name): fighter} for fighter in fighters_of(spec)] if name else []


def _differ(spec: Spec, rows: Sequence[Row]) -> bool:
    results = results_of(with_candidates(spec, thinned(rows, _MOST_ROWS)))
    figures = results.figures(results.kinds)
    return not np.allclose(figures, figures[0], equal_nan=True)


def _role(spec: Spec, role: str) -> list[Row]:
    key = role_key(spec, role)
    if key is None:
        return []
    values = choices_of(spec, key)
    if isinstance(key.field, Whole):
        own, others = Rows(spec).value_of(key).flat[0], _DISTANCES if role == "range" else _COVERS
        values = [own, *(each for each in others if key.field.low <= each <= key.field.high and each != own)]
    return [{key: value} for value in values]
