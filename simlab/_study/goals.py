"""The [[goals]] of a study, and the keys that it is tuned `per`."""

import math
import operator
import re
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from simlab import _limits as limits
from simlab._errors import StudyError, located, quoted
from simlab._protocol.fields import Field, Number, SomeOf, Squad, Text, Wholes, parse_settings
from simlab._study.schema import Key, Schema, as_table, leaves, parse_value

PER = "per"
_FIGURE = Number(low=-limits.NUMBER.most)
_SIGNS = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    "=": operator.eq,
    ">": operator.gt,
    "<": operator.lt,
}
_BANDS = ({"between"}, {"near", "within"}, {"above"}, {"below"}, {"above", "by"}, {"below", "by"})

Where: TypeAlias = Mapping[Key, tuple[Any, ...]]
"""Picks the rows whose keys each have one of these values."""


class Event(NamedTuple):
    """Such as red_deaths >= 1."""

    quantity: str
    sign: str
    number: int

    def holds(self, value: float) -> bool:
        return bool(_SIGNS[self.sign](value, self.number))


@dataclass(frozen=True)
class Goal:
    """`metric` should lie from `low` to `high`, one of which may be infinite, on the rows of `where`."""

    metric: str
    where: Where
    low: float
    high: float
    name: str | None
    written: Mapping[str, Any]
    event: Event | None = None
    """If there is one, the figure is its chance."""
    rival: Where | None = None
    """If there is one, the band is for the figure less that of the same row with these keys changed."""
    strict: bool = False
    """Whether a figure on the band's edge misses."""


def parse_goals(schema: Schema, written: Any, folder: Path) -> tuple[Goal, ...]:
    if not isinstance(written, list | tuple):
        raise StudyError("goals must be a list of tables; head each with [[goals]]")
    goals = []
    for number, goal in enumerate(written, 1):
        with located(f"goal {number}"):
            goals.append(_goal(schema, as_table(goal, "a goal"), folder))
    return tuple(goals)


def parse_per(schema: Schema, written: Any) -> tuple[Key, ...]:
    """One key's name, or a list of them."""
    names = written if isinstance(written, list | tuple) else [written]
    with located(PER):
        return tuple(dict.fromkeys(schema.key(Text().parse(name)) for name in names))


@dataclass(frozen=True)
class _Band(Field):
    def parse(self, value: Any) -> tuple[float, float]:
        if not isinstance(value, list | tuple) or len(value) != 2:
            raise StudyError(f"{quoted(value)} is not two numbers, like [0.2, 0.3]")
        low, high = map(_FIGURE.parse, value)
        if low > high:
            raise StudyError(f"{quoted(value)} is out of order; put the lower number first")
        return low, high


@dataclass(frozen=True)
class _Table(Field):
    def parse(self, value: Any) -> Any:
        return as_table(value, "this")


@dataclass(frozen=True)
class _FigureOrRow(Field):
    def parse(self, value: Any) -> Any:
        if isinstance(value, str) or value == {}:
            raise StudyError('give a number, or another row\'s keys, like { "attacker.weapon" = "NAME" }')
        return value if isinstance(value, Mapping) else _FIGURE.parse(value)


@dataclass(frozen=True)
class _Event(Field):
    def parse(self, value: Any) -> Event:
        found = re.fullmatch(rf"(\w+) *({'|'.join(_SIGNS)}) *(-?[0-9]{{1,9}})", Text().parse(value).strip())
        if not found:
            raise StudyError(
                f'{quoted(value)} is not a quantity, a sign and a whole number, like "red_deaths >= 1"'
            )
        return Event(found[1], found[2], int(found[3]))


_FIELDS: dict[str, Field] = {
    "metric": Text(),
    "chance": _Event(),
    "name": Text(),
    "where": _Table(),
    "between": _Band(),
    **dict.fromkeys(("near", "above", "below"), _FigureOrRow()),
    **dict.fromkeys(("within", "by"), Number()),
}


def _goal(schema: Schema, written: Mapping[str, Any], folder: Path) -> Goal:
    given = parse_settings(written, _FIELDS)
    if ("metric" in given) == ("chance" in given):
        raise StudyError('name its metric, as in metric = "kill_rate", or else a chance = "wounds >= 3"')
    band = given.keys() & set().union(*_BANDS)
    side = next((side for side in ("near", "above", "below") if side in band), "between")
    mark, rival = given.get(side, 0), None
    if isinstance(mark, Mapping):
        with located(side):
            rival, mark = _where(schema, mark, folder), 0
    if band == {"near"}:
        slack = f"{abs(mark) / 10 or 0.01:.2g}"
        raise StudyError(f"say how near is near enough: add a line such as within = {slack}")
    if band not in _BANDS:
        raise StudyError(
            "give either between = [LOW, HIGH], or near = VALUE with within = DISTANCE, "
            "or one of above and below, which may have a by"
        )
    low, high = given.get("between") or _around(mark, given.get("within", given.get("by", 0)))
    low, high = {"above": (high, math.inf), "below": (-math.inf, low)}.get(side, (low, high))
    with located("where"):
        where = _where(schema, given.get("where", {}), folder)
    event = given.get("chance")
    metric = "chance of {} {} {}".format(*event) if event else given["metric"]
    strict = band in ({"above"}, {"below"})
    return Goal(metric, where, low, high, given.get("name"), written, event, rival, strict)


def _where(schema: Schema, written: Mapping[str, Any], folder: Path) -> Where:
    where = {}
    for path, value in leaves(written):
        key = schema.key(".".join(path))
        if key in where:
            raise StudyError(f"{key.written} is given twice; list its values together")
        where[key] = wanted_values(key, value, folder)
    return where


def _around(near: float, within: float) -> tuple[float, float]:
    # Through text, so that 0.3 less 0.1 is 0.2.
    middle, reach = Fraction(str(near)), Fraction(str(within))
    return float(middle - reach), float(middle + reach)


def wanted_values(key: Key, value: Any, folder: Path) -> tuple[Any, ...]:
    """A list means any of its values, unless the key itself holds such a list."""
    holds_lists = isinstance(key.field, SomeOf | Wholes | Squad)
    several = isinstance(value, list | tuple) and (
        not holds_lists or (bool(value) and all(isinstance(item, list | tuple) for item in value))
    )
    if several and not value:
        raise StudyError(f"{key.written}: an empty list matches no row; give a value")
    return tuple(parse_value(key, item, folder) for item in (value if several else [value]))
