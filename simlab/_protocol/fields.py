"""The kinds of setting that a ruleset offers. Each checks its own values."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from numbers import Real
from typing import Any

from simlab import _limits as limits
from simlab._dice.die import Die
from simlab._dice.notation import Dialect, read_die
from simlab._errors import StudyError, located, quoted, unknown
from simlab._output.distances import short_unit
from simlab._protocol.names import folded
from simlab._protocol.record import Record

STANDINGS = ("stated", "ruling", "assumed", "base")


class OutOfRange(StudyError):
    """A number of the right kind, beyond its setting's bounds."""


@dataclass(frozen=True)
class Field:
    """One setting. A default of None makes it optional."""

    default: Any = None
    _: KW_ONLY
    about: str = ""
    standing: str = "stated"
    """Where the default comes from: "stated", "ruling", "assumed", or "base" (a parent game's rules)."""
    alternatives: tuple[Any, ...] = ()
    """The values that `simlab rulings` tries. A choice offers its other options by itself."""
    follows: str | None = None
    """The dotted key whose value this setting takes when a study gives none."""
    preset: str | None = None
    """The key of an Entry, such as a profile, whose column of this name serves as the default."""
    required: bool = False
    headers: tuple[str, ...] = ()
    """Other names for this column in a sheet."""
    distance: bool = False
    """Whether its numbers are distances, in the ruleset's `unit`."""

    def parse(self, value: Any) -> Any:
        """The hashable value that the rules see, or a StudyError that says what is wanted."""
        raise NotImplementedError

    def plain(self, value: Any) -> Any:
        """A parsed value as it is shown in results and written to files."""
        return value


def _number(value: Any, low: float, high: float, wanted: str) -> float:
    if type(value) is int and low <= value <= high and abs(value) <= limits.NUMBER.most:
        return value
    kind = wanted.rstrip(",")  # the comma leads on to a span
    if isinstance(value, str) and value.strip().lstrip("+-").replace(".", "", 1).isdecimal():
        raise StudyError(f"{quoted(value)} is text, not {kind}; write it without quotes")
    if isinstance(value, bool) or not isinstance(value, Real) or value != value:
        raise StudyError(f"{quoted(value)} is not {kind}")
    number: Any = value
    if abs(number) == math.inf:
        raise StudyError(f"{kind} cannot be infinite")
    if max(abs(low), abs(high)) <= limits.NUMBER.most:
        limits.NUMBER.check(abs(number))
    if not low <= number <= high:
        span = f"{low:,} or more" if high in (limits.NUMBER.most, math.inf) else f"from {low:,} to {high:,}"
        raise OutOfRange(f"{quoted(value)} is out of range; use {wanted} {span}")
    return int(number) if number == int(number) else float(number)


@dataclass(frozen=True)
class Whole(Field):
    low: int = -limits.NUMBER.most
    high: int = limits.NUMBER.most

    def parse(self, value: Any) -> int:
        number = _number(value, self.low, self.high, "a whole number")
        if not isinstance(number, int):
            raise StudyError(f"{quoted(value)} is not a whole number")
        return number


@dataclass(frozen=True)
class Number(Field):
    low: float = 0
    high: float = limits.NUMBER.most

    def parse(self, value: Any) -> float:
        return _number(value, self.low, self.high, "a number")


@dataclass(frozen=True)
class Wholes(Field):
    """A list as long as its default. `KEY.0` names its first number."""

    low: int = -limits.NUMBER.most
    high: int = limits.NUMBER.most

    @property
    def item(self) -> Whole:
        return Whole(0, self.low, self.high)

    def parse(self, value: Any) -> tuple[int, ...]:
        if not isinstance(value, list | tuple) or len(value) != len(self.default):
            count, example = len(self.default), list(self.default)
            raise StudyError(f"{quoted(value)} is not a list of {count} whole numbers, like {example}")
        return tuple(map(self.item.parse, value))


@dataclass(frozen=True)
class Boolean(Field):
    def parse(self, value: Any) -> bool:
        if type(value).__name__ != "bool":  # NumPy's boolean has this name too
            raise StudyError(f"{quoted(value)} is not true or false")
        return bool(value)


@dataclass(frozen=True)
class Text(Field):
    def parse(self, value: Any) -> str:
        if not isinstance(value, str) or not folded(value):
            raise StudyError(f"{quoted(value)} is not a name; write some text in quotes")
        limits.NAME_LENGTH.check(len(value))
        return " ".join(value.split())


@dataclass(frozen=True)
class Names(Field):
    """Different names of the designer's own, as a list or as text with commas. They come in lower case."""

    least: int = 0
    most: int = 100
    noun: str = field(default="name", kw_only=True)

    def parse(self, value: Any) -> tuple[str, ...]:
        if isinstance(value, str):
            value = [name for name in value.replace(";", ",").split(",") if name.strip()]
        if isinstance(value, list | tuple) and len(value) <= max(self.most, Names.most):
            names = tuple(dict.fromkeys(folded(Text().parse(name)) for name in value))
            if self.least <= len(names) <= self.most:
                return names
        count = self.least if self.least == self.most else f"{self.least} to {self.most}"
        raise StudyError(
            f'{quoted(value)} is not a list of {count} different {self.noun}s; write it like ["a", "b"]'
        )

    def plain(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, tuple) else value


@dataclass(frozen=True)
class OneOf(Field):
    options: Sequence[str] = ()
    synonyms: Mapping[str, str] = field(default_factory=dict, kw_only=True)

    def parse(self, value: Any) -> Any:
        known = {folded(option): option for option in self.options}
        known |= {folded(other): option for other, option in self.synonyms.items()}
        if not isinstance(value, str) or folded(value) not in known:
            raise unknown("choice", value, self.options)
        return known[folded(value)]


@dataclass(frozen=True)
class SomeOf(OneOf):
    """A list of different options."""

    def parse(self, value: Any) -> tuple[str, ...]:
        if not isinstance(value, list | tuple):
            raise StudyError(f'{quoted(value)} is not a list; write it like ["{self.options[0]}"]')
        chosen = tuple(OneOf.parse(self, name) for name in value)
        if len(set(chosen)) < len(chosen):
            raise StudyError(f"{quoted(value)} names something twice")
        return chosen


@dataclass(frozen=True)
class Distance(OneOf):
    """A number in the ruleset's unit, or the name of a range band."""

    unit: str = field(default="metres", kw_only=True)
    """Set to the ruleset's own when that is loaded."""

    def parse(self, value: Any) -> str | float:
        if isinstance(value, str):
            try:
                value = float(value.strip().removesuffix(self.unit).removesuffix(short_unit(self.unit)))
            except ValueError:
                return self._band(value)
        return _number(value, 0, limits.NUMBER.most, f"a distance in {self.unit},")

    def _band(self, name: str) -> str:
        try:
            return str(OneOf.parse(self, name))
        except StudyError:
            if name.strip()[:1].isdigit():
                raise StudyError(
                    f"{quoted(name)} is not a distance in {self.unit}; give a bare number"
                ) from None
            raise


@dataclass(frozen=True)
class Dice(Field):
    """A die in any notation."""

    _: KW_ONLY
    bare: str = "sides"
    """What a number on its own is: the "sides" of a die, or "fixed", as in a damage column."""
    stats: Sequence[str] = ()
    """The names that may be added to the dice, as in d4+Str."""

    def __post_init__(self) -> None:
        if self.bare not in ("sides", "fixed"):
            raise unknown("value of bare", self.bare, ("sides", "fixed"))
        object.__setattr__(self, "stats", (self.stats,) if isinstance(self.stats, str) else tuple(self.stats))

    def parse(self, value: Any) -> Die:
        return read_die(value, Dialect(self.bare == "fixed", tuple(self.stats), folded))

    def plain(self, value: Any) -> Any:
        if not isinstance(value, Die):
            return value
        return str(value.fixed) if self.bare == "fixed" and value.name == f"({value.fixed})" else value.name


@dataclass(frozen=True)
class Entry(Text):
    """The name of a row in one of the ruleset's tables. The rules see the row itself."""

    table: str = "weapons"


@dataclass(frozen=True)
class Squad(Field):
    """A list of fighters, each with `members`' keys and an optional `name` and `count`.

    The rules see one record per body, each with a `name` of its own and the `group` that it came from.
    """

    members: Mapping[str, Field] = field(default_factory=dict)

    @property
    def member_fields(self) -> dict[str, Field]:
        return {
            "name": Text(headers=("fighter", "character")),
            "count": Whole(1, 0, headers=("quantity", "qty")),
            **self.members,
        }

    def parse(self, value: Any) -> tuple[Record, ...]:
        if not isinstance(value, list | tuple) or not all(isinstance(entry, Mapping) for entry in value):
            raise StudyError('a squad is a list of fighters, like [{ name = "rifles", count = 4 }]')
        if not value:
            raise StudyError("a squad needs at least one fighter")
        limits.FIGHTERS.check(len(value))
        members = tuple(
            Record(parse_settings(entry, self.member_fields, f"fighter {number}"))
            for number, entry in enumerate(value, 1)
        )
        names = [folded(member.name) for member in members if "name" in member]
        for name in names:
            if names.count(name) > 1:
                raise StudyError(f"two fighters are named {name!r}; rename one, or use count")
        return members

    def plain(self, value: Any) -> Any:
        fields = self.member_fields
        return [{key: fields[key].plain(item) for key, item in member.items()} for member in value or ()]


def parse_settings(
    written: Mapping[Any, Any], fields: Mapping[str, Field], place: str | None = None
) -> dict[str, Any]:
    """Check a flat table against `fields`. Only the keys that it has come back."""
    known = {folded(key): key for key in fields}
    parsed: dict[str, Any] = {}
    with located(place):
        for name, value in written.items():
            key = known.get(folded(name)) if isinstance(name, str) else None
            if key is None:
                raise unknown("key", name, fields)
            if key in parsed:
                raise StudyError(f"{key} is given twice")
            with located(key):
                parsed[key] = fields[key].parse(value)
    return parsed


def default_of(setting: Field) -> Any:
    return None if setting.default is None else setting.parse(setting.default)


def under(prefix: str, fields: Mapping[str, Field]) -> dict[str, Field]:
    """`fields` as the keys of the table `prefix`, such as a fighter's under "attacker"."""
    return {f"{prefix}.{key}": setting for key, setting in fields.items()}
