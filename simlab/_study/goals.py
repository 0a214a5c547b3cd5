"""The [[goals]] of a study, and the keys that it is tuned `per`."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from simlab import _limits as limits
from simlab._errors import StudyError, located, quoted
from simlab._protocol.fields import Field, Number, SomeOf, Squad, Text, Wholes, parse_settings
from simlab._study.schema import Key, Schema, as_table, leaves, parse_value

PER = "per"
_FIGURE = Number(low=-limits.NUMBER.most)
_FIELDS: dict[str, Field] = {"metric": Text(), "name": Text(), "near": _FIGURE, "within": Number()}


@dataclass(frozen=True)
class Goal:
    """`metric` should lie from `low` to `high` on every row whose keys have one of the values in `where`."""

    metric: str
    where: Mapping[Key, tuple[Any, ...]]
    low: float
    high: float
    name: str | None
    written: Mapping[str, Any]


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


def _goal(schema: Schema, written: Mapping[str, Any], folder: Path) -> Goal:
    given = parse_settings(written, {**_FIELDS, "between": _Band(), "where": _Table()})
    if "metric" not in given:
        raise StudyError('name its metric, as in metric = "kill_rate"')
    if given.keys() & {"between", "near", "within"} == {"near"}:
        slack = f"{abs(given['near']) / 10 or 0.01:.2g}"
        raise StudyError(f"say how near is near enough: add a line such as within = {slack}")
    if given.keys() & {"between", "near", "within"} not in ({"between"}, {"near", "within"}):
        raise StudyError("give either between = [LOW, HIGH], or near = VALUE with within = DISTANCE")
    low, high = given.get("between") or _around(given["near"], given["within"])
    where = {}
    with located("where"):
        for path, value in leaves(given.get("where", {})):
            key = schema.key(".".join(path))
            if key in where:
                raise StudyError(f"{key.written} is given twice; list its values together")
            where[key] = wanted_values(key, value, folder)
    return Goal(given["metric"], where, low, high, given.get("name"), written)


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
