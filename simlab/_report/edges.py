"""The distances at which range bands change: as the ruleset states them, or else found by halving."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from simlab import _limits as limits
from simlab._analysis.cases import prepare
from simlab._analysis.results import flags_in, results_of
from simlab._errors import StudyError
from simlab._output.cells import is_number
from simlab._protocol.record import Record
from simlab._study.axes import Axis
from simlab._study.rows import Rows
from simlab._study.schema import Key
from simlab._study.spec import Spec

# Past this, distance itself must be part of the rules, and there are no steps to place.
_MOST_DISTANCES = 200
_FIRST_TRIED = 24
_DIGITS = 10
# A range with no upper bound is searched this far, or to so many times the game's largest number.
_LEAST_SEARCHED, _REACHES_SEARCHED = 100, 8


def stated_bands(spec: Spec, low: float, high: float) -> tuple[list[float], list[tuple[int, int]]]:
    """The ruleset's edges from `low` to `high`, and the first and last whole distance between each two."""
    edges_of = spec.ruleset.range_edges
    cases: Any = Rows(spec).record()
    stated = {edge for case in cases.flat for edge in edges_of(case)} if edges_of else set()
    edges = sorted({low, *(edge for edge in stated if low <= edge <= high)})
    # A minimum range ends just under its edge.
    bands = [(math.floor(near) + 1, math.ceil(far) - 1) for near, far in pairwise(edges)]
    return edges, [(first, last) for first, last in bands if first <= last]


def with_band_edges(spec: Spec) -> Spec:
    """Add to the swept ranges each last whole distance before some row's case changes.

    Distances beyond the reach of every weapon are dropped.
    """
    name = spec.ruleset.roles.get("range")
    axis = next((axis for axis in spec.axes if [key.setting for key in axis.keys] == [name]), None)
    if axis is None or not all(is_number(step.get(axis.keys[0])) for step in axis.steps):
        raise StudyError(f"this needs a sweep of the range in {spec.ruleset.unit}, as in range = [0, 2000]")
    (key,), others = axis.keys, [each for each in spec.axes if each is not axis]
    kept = _edges(spec.with_axes(others), key, sorted({step[key] for step in axis.steps}))
    return replace(spec, axes=tuple(Axis.of(key, kept) if each is axis else each for each in spec.axes))


def has_every_edge(spec: Spec) -> bool:
    """Whether the ranges from `with_band_edges` are whole, and were all told by their figures."""
    name = spec.ruleset.roles.get("range")
    found = [
        far for axis in spec.axes for step in axis.steps for key, far in step.items() if key.setting == name
    ]
    is_whole = all(isinstance(far, int) for far in found)
    return is_whole and not spec.ruleset.range_edges and len(found) <= _MOST_DISTANCES


def distances_of_note(spec: Spec, name: str) -> list[float]:
    """The nearest distance and each edge, and one further out if the last band has no end."""
    key = spec.schema.key(name)
    low, high = max(getattr(key.field, "low", 0), 0), getattr(key.field, "high", limits.NUMBER.most)
    if high == limits.NUMBER.most and not spec.ruleset.range_edges:
        high = min(high, max(low + _LEAST_SEARCHED, _REACHES_SEARCHED * max(_numbers(spec, key), default=0)))
    found = _edges(spec, key, [low, high])
    if len(found) > 2 and found[-1] == high:
        found[-1] = min(high, max(found[-2] + 1, math.ceil(1.5 * found[-2])))
    return found


def _numbers(spec: Spec, key: Key) -> Iterator[int]:
    """The numbers of a game that might be distances."""
    rows = Rows(spec)
    values = [value for name in spec.schema.settings for value in rows[name].ravel().tolist()]
    values += [cell for value in values if isinstance(value, Record) for cell in value.values()]
    values += [number for value in values if isinstance(value, tuple) for number in value]
    return (math.floor(value) for value in values if is_number(value))


def _edges(spec: Spec, key: Key, given: list[float]) -> list[float]:
    low, high = given[0], given[-1]
    if spec.ruleset.range_edges:
        edges, bands = stated_bands(spec, low, high)
        likely = [math.floor(edge) + step for edge in edges for step in (0, 1)] + [last for _, last in bands]
    else:  # halving alone would miss a band that lies between two like ones
        likely = [*_numbers(spec, key), *np.geomspace(1, max(high, 1), _FIRST_TRIED).astype(int).tolist()]
    tried = sorted({*given, *(far for far in likely if low < far < high)})
    while True:
        cases, usable = _outcomes(spec.with_axes([Axis.of(key, tried), *spec.axes]))
        changes = np.flatnonzero((cases[1:] != cases[:-1]).any(axis=1)).tolist()
        middles = {math.floor((tried[at] + tried[at + 1]) / 2) for at in changes} - {*tried}
        middles = {middle for middle in middles if middle > low}
        if not middles or len(changes) > _MOST_DISTANCES:
            break
        tried = sorted({*given, *middles, *(tried[at + end] for at in changes for end in (0, 1))})
    reach = max((far for far, own in zip(tried, usable, strict=True) if own.any()), default=high)
    return sorted(far for far in {*given, *(tried[at] for at in changes)} if far <= reach)


def _outcomes(spec: Spec) -> tuple[Any, Any]:
    """For each distance, the first axis: what tells its rows from another's, and which can be used.

    A ruleset that states its edges gives the distances of one band one case. Others go by their figures.
    """
    count = spec.shape[0]
    if not spec.ruleset.range_edges:
        results = results_of(spec)
        figures = np.nan_to_num(results.figures(results.kinds).round(_DIGITS), nan=-1)
        return figures.reshape(count, -1), results.usable.reshape(count, -1)
    prepared = prepare(spec)
    cases, usable = prepared.case_of_row.reshape(count, -1), np.ones(prepared.case_count, bool)
    for group in prepared.groups:
        usable[group.numbers] = flags_in(group).get("usable", True)
    return cases, usable[cases]
