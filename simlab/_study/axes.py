"""The axes of [sweep] and [tune]."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from simlab import _limits as limits
from simlab._dice.die import Die
from simlab._dice.steps import names_between, steps_apart
from simlab._errors import StudyError, located, quoted
from simlab._protocol.fields import (
    Boolean,
    Dice,
    Entry,
    Field,
    Number,
    OneOf,
    SomeOf,
    Squad,
    Whole,
    Wholes,
    parse_settings,
)
from simlab._study.parts import EVERY
from simlab._study.schema import Key, Schema, assignments, leaves, parse_value

_BOUND = Number(low=-limits.NUMBER.most)
_SPAN_FIELDS = {"from": _BOUND, "to": _BOUND, "step": _BOUND}
WHOLE_ROW = "scenario"
"""Heads a linked axis whose steps set any keys. A second one is named like "scenario_2"."""


@dataclass(frozen=True)
class Axis:
    """Each step sets one key or, on a linked axis, several together."""

    keys: tuple[Key, ...]
    steps: tuple[Mapping[Key, Any], ...]

    @classmethod
    def of(cls, key: Key, values: Sequence[Any]) -> "Axis":
        return cls((key,), tuple({key: value} for value in values))

    @classmethod
    def linked(cls, steps: Sequence[Mapping[Key, Any]]) -> "Axis":
        return cls(tuple(dict.fromkeys(key for step in steps for key in step)), tuple(steps))

    @cached_property
    def by_setting(self) -> dict[str, list[dict[Key, Any]]]:
        """What each step does to each setting. Steps that do the very same to it share one dict."""
        nothing, shared = dict[Key, Any](), dict[tuple[int, ...], dict[Key, Any]]()
        found = {key.setting: [nothing] * len(self.steps) for key in self.keys}
        for at, step in enumerate(self.steps):
            for key, value in step.items():
                so_far = found[key.setting][at]
                if (same := (id(so_far), id(key), id(value))) not in shared:
                    shared[same] = so_far | {key: value}
                found[key.setting][at] = shared[same]
        return found


def parse_axes(
    schema: Schema,
    table: Mapping[Any, Any],
    folder: Path,
    entry_names: Callable[[str], list[str]],
    position: Callable[[tuple[str, ...]], int] | None = None,
    *,
    crossed: bool = True,
) -> tuple[Axis, ...]:
    """`position` says where a path stood in the file. `crossed` axes must fit the limit on rows together."""
    written = list(leaves(table, reserved=frozenset(_SPAN_FIELDS)))
    if position and len(written) > 1:
        written.sort(key=lambda leaf: position(leaf[0]))
    limit = limits.SWEEP_ROWS if crossed else limits.TUNED_VALUES
    listed = []
    for path, values in written:
        dice = _dice_spanned(schema, path, values)
        with located(".".join(path)):
            listed.append(_dice_span(dice, values, limit) if dice else _listed(values, limit))
    lengths = [len(values) for values in listed]
    limit.check(math.prod(lengths) if crossed else sum(lengths))
    axes = tuple(
        _axis(schema, path, values, folder, entry_names)
        for (path, _), values in zip(written, listed, strict=True)
    )
    check_axes(axes, crossed=crossed)
    return axes


def check_axes(axes: Sequence[Axis], *, crossed: bool = True) -> None:
    seen = set()
    for key in (key for axis in axes for key in axis.keys):
        if key in seen:
            raise StudyError(f"{key.written} is swept twice; keep one of them")
        seen.add(key)
    if crossed:
        limits.SWEEP_ROWS.check(math.prod(len(axis.steps) for axis in axes))


def _listed(values: Any, limit: limits.Limit) -> Sequence[Any]:
    if isinstance(values, Mapping) and values:
        values = _span(values, limit)
    elif hasattr(values, "tolist"):
        values = values.tolist()
    if not isinstance(values, list | tuple | range | _Span | Mapping):
        return [values]
    if isinstance(values, range):
        limit.check((values.stop - values.start) // values.step)
    if isinstance(values, Mapping) or not len(values):
        raise StudyError("this axis is empty; give it at least one value")
    return values


@dataclass(frozen=True)
class _Span(Sequence[Any]):
    """Evenly spaced numbers, made only once the sweep's size has been checked."""

    first: Fraction
    step: Fraction
    length: int

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, position: Any) -> Any:
        number = self.first + self.step * range(self.length)[position]
        return int(number) if number.denominator == 1 else float(number)


def _dice_spanned(schema: Schema, path: tuple[str, ...], values: Any) -> Dice | None:
    """The key's field, if this is a span of dice. One between two numbers counts in numbers, on any key."""
    if not isinstance(values, Mapping) or not any(isinstance(end, str | Die) for end in values.values()):
        return None
    setting = schema.key(".".join(path).removeprefix(f"{WHOLE_ROW}.")).field
    return setting if isinstance(setting, Dice) else None


def _dice_span(dice: Dice, written: Mapping[Any, Any], limit: limits.Limit) -> list[str]:
    span = parse_settings(written, {"from": dice, "to": dice, "step": Whole(low=1)})
    if "from" not in span or "to" not in span:
        raise StudyError('a span needs both ends, as in { from = "d4", to = "d12" }')
    names, step = names_between(span["from"], span["to"]), span.get("step", 1)
    limit.check(steps_apart(span["from"], span["to"]) // step + 1)
    return list(islice(names, 0, None, step))


def _span(written: Mapping[Any, Any], limit: limits.Limit) -> Sequence[Any]:
    span = parse_settings(written, _SPAN_FIELDS)
    if "from" not in span or "to" not in span:
        raise StudyError("a span needs both ends, as in { from = 0, to = 5 }")
    # Through text, so that ten steps of 0.1 reach 1.
    first, last, step = (Fraction(str(span.get(key, 1))) for key in _SPAN_FIELDS)
    if not step or (last - first) * step < 0:
        raise StudyError(
            f"steps of {span.get('step', 1)} do not lead from {span['from']} to {span['to']}; "
            + ("swap the ends, or change the sign of step" if step else "give a step other than 0")
        )
    length = (last - first) // step + 1
    limit.check(length)
    if first.denominator == step.denominator == 1:
        return range(int(first), int(first + length * step), int(step))
    return _Span(first, step, length)


def _axis(
    schema: Schema,
    path: tuple[str, ...],
    values: Sequence[Any],
    folder: Path,
    entry_names: Callable[[str], list[str]],
) -> Axis:
    written = ".".join(path)
    whole_row = re.fullmatch(rf"{WHOLE_ROW}(_\w+)?", written)
    if (whole_row or schema.is_group(written)) and all(isinstance(value, Mapping) for value in values):
        prefix = () if whole_row else path
        return Axis.linked([assignments(schema, step, folder, prefix) for step in values])
    key = schema.key(written.removeprefix(f"{WHOLE_ROW}."))
    if len(values) == 1 and isinstance(values[0], str) and values[0] == EVERY:
        values = _every(key.field, entry_names)
        if not values:
            raise StudyError(
                f'{written} has no fixed set of values for "*" to stand for; list the ones to try'
            )
    if isinstance(key.field, SomeOf | Wholes | Squad):
        for value in values:
            if not isinstance(value, list | tuple) and not (
                isinstance(key.field, Squad) and isinstance(value, str | Path)
            ):
                raise StudyError(
                    f"{written} holds a list, so sweep it over a list of lists, not {quoted(value)}"
                )
    parsed, results = [], 0
    for value in values:
        parsed.append(parse_value(key, value, folder))
        if isinstance(parsed[-1], Die):
            results += len(parsed[-1].values)
            limits.SWEPT_RESULTS.check(results)
    return Axis.of(key, parsed)


def _every(setting: Field, entry_names: Callable[[str], list[str]]) -> Sequence[Any]:
    if isinstance(setting, Entry):
        return entry_names(setting.table)
    if isinstance(setting, Boolean):
        return [False, True]
    if isinstance(setting, SomeOf):
        return [[option] for option in setting.options]
    return setting.options if isinstance(setting, OneOf) else ()
