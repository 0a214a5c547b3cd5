"""The numbers that may change: their present values, their options, and the size of each change."""

import heapq
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any, TypeAlias

from simlab import _limits as limits
from simlab._analysis.sweeps import merged
from simlab._balance.used_entries import used_entries
from simlab._dice.die import Die
from simlab._dice.steps import steps_apart
from simlab._errors import StudyError, located, quoted
from simlab._protocol.fields import Dice, Number, Squad, Whole, Wholes, default_of
from simlab._protocol.names import folded
from simlab._study.axes import Axis
from simlab._study.parts import EVERY, changed, members_named
from simlab._study.rows import Rows
from simlab._study.schema import Key
from simlab._study.spec import Spec

Point: TypeAlias = tuple[int, ...]
"""A candidate: which option of each axis it takes."""
Value: TypeAlias = float | Die | tuple[int, ...]
"""A list is one value only where its numbers have no keys of their own, as in a table's cell."""


@dataclass(frozen=True, eq=False)
class Space:
    axes: tuple[Axis, ...]
    """Each step gives a value to every key of its axis. Steps are in rising order."""
    before: Mapping[Key, Value | None]
    """None where the study has no one value. Then every option is a change of size 0."""

    @classmethod
    def of(cls, spec: Spec, before: Mapping[Key, Value | None] | None = None) -> "Space":
        """The study's [tune] table, checked. `before` stands in for the study's own values."""
        if not spec.tune:
            raise StudyError(
                "nothing may change; add a [tune] table, with keys like KEY = { from = 0, to = 8 }"
            )
        rows = Rows(spec)
        with located("tune"):
            options = [[_numbers(spec, step) for step in axis.steps] for axis in spec.tune]
            keys = [key for steps in options for key in Axis.linked(steps).keys]
            _check_apart(spec, keys)
            present = {key: present_value(rows, key) for key in keys}
            present |= {key: value for key, value in (before or {}).items() if key in present}
            return cls(tuple(_filled(steps, present) for steps in options), present)

    @property
    def lengths(self) -> list[int]:
        return [len(axis.steps) for axis in self.axes]

    @property
    def count(self) -> int:
        return math.prod(self.lengths)

    @cached_property
    def _sizes(self) -> list[list[float]]:
        def size(step: Mapping[Key, Value]) -> float:
            return sum(
                _distance(was, value) for key, value in step.items() if (was := self.before[key]) is not None
            )

        return [list(map(size, axis.steps)) for axis in self.axes]

    def values(self, point: Point) -> dict[Key, Value]:
        return merged(axis.steps[at] for axis, at in zip(self.axes, point, strict=True))

    def changes(self, point: Point) -> dict[Key, Value]:
        return {key: value for key, value in self.values(point).items() if value != self.before[key]}

    def size(self, point: Point) -> float:
        """How far the numbers move, and how many steps the dice do, added up."""
        return round(sum(sizes[at] for sizes, at in zip(self._sizes, point, strict=True)), 6)

    def smallest_first(self) -> Iterator[Point]:
        """Every candidate once, in order of size, without listing them all first."""
        orders = [sorted(range(len(sizes)), key=sizes.__getitem__) for sizes in self._sizes]

        def entry(ranks: Point, first: int) -> tuple[float, Point, Point, int]:
            point = tuple(order[rank] for order, rank in zip(orders, ranks, strict=True))
            return self.size(point), point, ranks, first

        # Only axes from the last one moved may move next, so that each candidate has one parent.
        heap = [entry((0,) * len(orders), 0)]
        while heap:
            _, point, ranks, first = heapq.heappop(heap)
            yield point
            for at in range(first, len(orders)):
                if ranks[at] + 1 < len(orders[at]):
                    heapq.heappush(heap, entry((*ranks[:at], ranks[at] + 1, *ranks[at + 1 :]), at))

    def count_up_to(self, size: float, most: int) -> float:
        """How many candidates are no larger than `size`. Past `most`, the count is given up as infinite."""
        ways: Counter[float] = Counter({0: 1})
        for sizes in self._sizes:
            options, earlier, ways = Counter(each for each in sizes if each <= size), ways, Counter()
            for total, count in earlier.items():
                for option, alike in options.items():
                    if round(total + option, 6) <= size:
                        ways[round(total + option, 6)] += count * alike
                if len(ways) > most:
                    return math.inf
        return ways.total()


def for_each_entry(spec: Spec) -> tuple[Axis, ...]:
    """[tune], with an axis such as weapons."*".damage made into one for each weapon that the rows use.

    An entry that has an axis of its own keeps that, and any other may also keep the values that it has.
    """
    rows, found = Rows(spec), []
    named = [key for axis in spec.tune for key in axis.keys if not _is_of_every_entry(spec, key)]
    fixed = [*named, *spec.swept_keys, *(key for goal in spec.goals for key in goal.where)]
    for axis in spec.tune:
        if not any(_is_of_every_entry(spec, key) for key in axis.keys):
            found.append(axis)
            continue
        first, count = axis.keys[0], len(found)
        if any(key in named or key.setting != first.setting for key in axis.keys):
            raise StudyError(
                f'tune: a linked axis with "*" may hold only keys of {first.setting}."*"; split it'
            )
        used = used_entries(rows, first.setting)
        limits.TUNED_VALUES.check(len(used) * len(axis.steps))
        for name in (name for name in spec.entry_names(first.setting) if name in used):
            own = {key: spec.schema.key(f"{key.setting}.{name}.{key.part[1]}") for key in axis.keys}
            if any(_overlap(spec, key, other) for key in own.values() for other in fixed):
                continue
            present = {key: present_value(rows, key) for key in own.values()}
            if None not in present.values():
                steps = [{own[key]: value for key, value in step.items()} for step in axis.steps]
                whole = not any(isinstance(value, float) for value in present.values())
                found.append(Axis.linked([*steps, present] if whole else steps))
        if len(found) == count:
            raise StudyError(
                f"tune: {first.written} stands for nothing, as no other entry that the goals' rows use has "
                f"its own {first.part[1]}; remove it, or sweep such an entry"
            )
    return tuple(found)


def _is_of_every_entry(spec: Spec, key: Key) -> bool:
    catalog = spec.catalogs.get(key.setting)
    return catalog is not None and key.part[0] == EVERY and EVERY not in catalog.names


def _distance(was: Any, value: Any) -> float:
    if isinstance(value, Die):
        return steps_apart(was, value)
    moved: float = sum(map(_distance, was, value)) if isinstance(value, tuple) else abs(value - was)
    return moved


def _rank(value: Any) -> Any:
    return (value.mean, value.name) if isinstance(value, Die) else value


def present_value(rows: Rows, key: Key) -> Any:
    """What a key comes to in a study, or None if that differs between rows or fighters."""
    keys = [key]
    if isinstance(rows.spec.schema.settings.get(key.setting), Squad) and key.part[:1] == (EVERY,):
        places = range(1, len(_members(rows.spec, key)) + 1)
        keys = [replace(key, part=(str(place), key.part[1])) for place in places] or keys
    values = {value for own in keys for value in rows.value_of(own).flat}
    return values.pop() if len(values) == 1 else None


def _numbers(spec: Spec, step: Mapping[Key, Any]) -> dict[Key, Value]:
    """One option, with a list taken apart into its numbers."""
    found: dict[Key, Value] = {}
    for key, value in step.items():
        setting = spec.schema.settings.get(key.setting)
        if isinstance(setting, Wholes):
            # As the rules will see them: a list may, say, drop its numbers' signs.
            numbers = changed(setting, spec.values.get(key.setting), {key: value})
            found |= {
                spec.schema.key(f"{key.setting}.{at}"): numbers[at] for at in key.part or range(len(numbers))
            }
        elif isinstance(key.field, Dice | Wholes):
            found[key] = value
        elif not isinstance(key.field, Whole | Number):
            raise StudyError(
                f"{key.written} is not a whole number or dice, so it cannot be tuned; move it to [sweep]"
            )
        elif not isinstance(value, int):
            raise StudyError(
                f"{key.written}: {quoted(value)} is not a whole number; give whole numbers to try"
            )
        else:
            found[key] = value
    return found


def _filled(steps: Sequence[Mapping[Key, Value]], before: Mapping[Key, Value | None]) -> Axis:
    keys = Axis.linked(steps).keys
    for key in keys:
        if before[key] is None and any(key not in step for step in steps):
            raise StudyError(f"{key.written} has no value of its own; give it one in every option")
    options = {tuple(step[key] if key in step else before[key] or 0 for key in keys) for step in steps}
    rising = sorted(options, key=lambda option: tuple(map(_rank, option)))
    return Axis(keys, tuple(dict(zip(keys, option, strict=True)) for option in rising))


def _check_apart(spec: Spec, keys: Sequence[Key]) -> None:
    for one, other in combinations(keys, 2):
        if _overlap(spec, one, other):
            raise StudyError(f"{one.written} and {other.written} are the same number; keep one of them")
    for key in keys:
        if any(_overlap(spec, key, swept) for swept in spec.swept_keys):
            raise StudyError(f"{key.written} is also swept; take it out of [sweep] or of [tune]")
        for number, goal in enumerate(spec.goals, 1):
            if any(_overlap(spec, key, chosen) for chosen in (*goal.where, *(goal.rival or ()))):
                raise StudyError(
                    f"{key.written} also picks the rows of goal {number}; take it out of its where"
                )


def _overlap(spec: Spec, one: Key, other: Key) -> bool:
    if one.setting != other.setting:
        return False
    if len(one.part) == len(other.part) == 2:
        return one.part[1] == other.part[1] and bool(_owners(spec, one) & _owners(spec, other))
    return one.part == other.part or not one.part or not other.part


def _owners(spec: Spec, key: Key) -> set[Any]:
    """The entry or the fighters that a key is of, by whichever name."""
    with located(key.written):
        if key.setting in spec.catalogs:
            return {folded(spec.catalogs[key.setting].name_of(key.part[0]))}
        members = _members(spec, key)
        return set(members_named(members, key.part[0])) if members else {key.part[0]}


def _members(spec: Spec, key: Key) -> Any:
    return spec.values.get(key.setting) or default_of(spec.schema.settings[key.setting]) or ()
