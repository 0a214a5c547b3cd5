"""Scenes in which to look for a difference: other distances, and one other choice at a time."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from simlab._analysis.asking import is_read
from simlab._analysis.results import Floats, results_of
from simlab._analysis.spacing import spread
from simlab._analysis.sweeps import each_answer, with_candidates
from simlab._errors import StudyError
from simlab._protocol.fields import Boolean, Distance, Entry, Number, OneOf, Whole
from simlab._study.audit_plan import Changes
from simlab._study.rows import Rows
from simlab._study.schema import Key
from simlab._study.spec import Spec

_MOST_DISTANCES, _MOST_CHOICES, _COVERS = 60, 8, range(6)
_TRIALS = 2000


def role_key(spec: Spec, role: str) -> Key | None:
    """The scenario key that plays a role, if this analysis reads it."""
    name = spec.ruleset.roles.get(role, "")
    key = spec.schema.key(name) if name in spec.analysis.scenario else None
    return key if key and is_read(spec.schema, key) else None


def choices_of(spec: Spec, key: Key) -> list[Any]:
    if isinstance(key.field, Entry):
        return spec.entry_names(key.field.table)
    if isinstance(key.field, Boolean):
        return [False, True]
    return list(key.field.options) if type(key.field) is OneOf else []


def at_distances(spec: Spec, figures: Iterable[Any]) -> list[Changes]:
    """Each named band, or else the `likely_edges` among some entries' `figures`."""
    key = role_key(spec, "range")
    if key is None:
        return []
    values = choices_of(spec, key)
    if isinstance(key.field, Distance | Whole | Number):
        values = likely_edges(key, figures)
    return [{key: value} for value in spread(values, _MOST_DISTANCES)]


def likely_edges(key: Key, figures: Iterable[Any]) -> list[Any]:
    """Any number among them may be the edge of a band, so each side of it is tried."""
    edges = {number + past for number in figures if type(number) in (int, float) for past in (0, 1)}
    return _allowed(key, sorted(edges))


def other_choices(spec: Spec) -> list[Changes]:
    """Each changes one key that the study leaves open, other than the attacker's weapon and the range."""
    rows, cover, found = Rows(spec), role_key(spec, "cover"), list[Changes]()
    for key in map(spec.schema.key, spec.analysis.scenario):
        is_varied = key in (role_key(spec, "weapon"), role_key(spec, "range"))
        if is_read(spec.schema, key) and key.setting not in spec.values and not is_varied:
            own: Any = rows.shown(key).flat[0]
            values = spread(choices_of(spec, key), _MOST_CHOICES)
            if isinstance(key.field, Whole):
                values = _allowed(key, _COVERS if key == cover else [(own or 0) + 1])
            found += [{key: value} for value in values if value != own]
    return found


def _allowed(key: Key, values: Iterable[Any]) -> list[Any]:
    found = []
    for value in values:
        with suppress(StudyError):
            found.append(key.field.parse(value))
    return found


def figures_in(spec: Spec, scenes: Sequence[Changes], metrics: Sequence[str]) -> Floats:
    """As [scene, row of the study, metric], all on the same luck. A scene that the game refuses is NaN."""
    sampled = replace(spec, method=replace(spec.method, trials=_TRIALS, precision=None))

    def figures(some: Sequence[Changes]) -> Floats:
        results = results_of(with_candidates(sampled, some))
        return results.figures(metrics).reshape(len(some), spec.row_count, -1)

    return np.array(each_answer(figures, scenes, lambda _: np.full((spec.row_count, len(metrics)), np.nan)))
