"""Sweeps that the tools make for themselves, and getting past the rows that a game refuses."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, TypeVar

from simlab._errors import StudyError
from simlab._study.axes import Axis
from simlab._study.schema import Key
from simlab._study.spec import Spec

# Refusals come in crowds, and then halving would take two tries for each.
_PARTS = 8
_Item = TypeVar("_Item")
_Answer = TypeVar("_Answer")


def merged(steps: Iterable[Mapping[Key, Any]]) -> dict[Key, Any]:
    return {key: value for step in steps for key, value in step.items()}


def crossed(axes: Iterable[Axis]) -> list[dict[Key, Any]]:
    """What each row of a sweep sets, the last axis fastest."""
    return list(map(merged, product(*(axis.steps for axis in axes))))


def has_key(spec: Spec, key: Key) -> bool:
    return key.setting in spec.schema.settings or key.setting in spec.catalogs


def known_to(spec: Spec, changes: Mapping[Key, Any]) -> dict[Key, Any]:
    """Without the keys that only the game's other analyses have."""
    return {key: value for key, value in changes.items() if has_key(spec, key)}


def narrowed(spec: Spec, steps: Sequence[Sequence[int]]) -> Spec:
    """The study with only these steps of each axis."""
    pairs = zip(spec.axes, steps, strict=True)
    return spec.with_axes([Axis(axis.keys, tuple(axis.steps[at] for at in own)) for axis, own in pairs])


def with_candidates(spec: Spec, candidates: Sequence[Mapping[Key, Any]]) -> Spec:
    """The whole sweep once for each candidate, all on the same random numbers."""
    repeated = spec.with_axes([Axis.linked(candidates), *spec.axes])
    return replace(repeated, method=replace(spec.method, common=True))


def each_answer(
    ask: Callable[[Sequence[_Item]], Iterable[_Answer]],
    items: Sequence[_Item],
    if_refused: Callable[[Exception], _Answer],
    refusal: type[Exception] | tuple[type[Exception], ...] = StudyError,
) -> list[_Answer]:
    """Asks about all the items at once. One bad item spoils a run, so then it asks about them in parts."""
    try:
        return list(ask(items)) if items else []
    except refusal as error:
        if len(items) == 1:
            return [if_refused(error)]
    length = -(-len(items) // _PARTS)
    parts = (items[start : start + length] for start in range(0, len(items), length))
    return [answer for part in parts for answer in each_answer(ask, part, if_refused, refusal)]
