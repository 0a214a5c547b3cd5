"""A game file's fields. The default gives the type."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from simlab._dice.die import Die
from simlab._errors import StudyError, quoted, unknown
from simlab._gamefile.written import Written
from simlab._protocol.fields import (
    STANDINGS,
    Boolean,
    Dice,
    Distance,
    Entry,
    Field,
    Number,
    OneOf,
    SomeOf,
    Text,
    Whole,
    Wholes,
)
from simlab._protocol.figures import Figures
from simlab._protocol.names import folded
from simlab._rules.tokens import is_name

_KEYS = (
    *(
        "default",
        "type",
        "from",
        "to",
        "options",
        "synonyms",
        "table",
        "bare",
        "follows",
        "otherwise",
        "only",
    ),
    *("about", "standing", "alternatives", "headers", "words"),
)
COLUMN_KEYS = ("required", "unless", "at_least", "copies")
_MOST_CHOSEN = 30
_SIDED_KEYS = ("die", "against", "attack_die", "defence_die", "damage_die", "initiative_die")
_LOOKS_LIKE_DICE = re.compile(r"(?<![a-z])d[0-9%]", re.IGNORECASE)
# Settings reach the rules as attributes of a mapping, and these would hide its methods.
_METHODS = ("get", "items", "keys", "values")
_LONGEST_LIST = 200


@dataclass(frozen=True)
class _Penalties(Wholes):
    """A book prints these with a minus or without, and may leave out the first if that is 0."""

    def parse(self, value: Any) -> tuple[int, ...]:
        if isinstance(value, list | tuple) and len(value) == len(self.default) - 1:
            value = [0, *value]
        return tuple(map(abs, super().parse(value)))


@dataclass(frozen=True)
class _OneOrEach(Wholes):
    """One number stands for a list of the same."""

    def parse(self, value: Any) -> tuple[int, ...]:
        numbers = value if isinstance(value, list | tuple) else [value]
        return super().parse([*numbers] * len(self.default) if len(numbers) == 1 else numbers)

    def plain(self, value: Any) -> Any:
        return value[0] if isinstance(value, tuple) and len(set(value)) == 1 else value


@dataclass(frozen=True)
class _WithNumerals(OneOf):
    """An option such as "5" may be written as a number."""

    def parse(self, value: Any) -> Any:
        is_numeral = (
            type(value) in (int, float) and abs(value) < _LONGEST_LIST and f"{value:g}" in self.options
        )
        return super().parse(f"{value:g}" if is_numeral else value)


_TYPES: dict[str, Callable[[Any], Field]] = {
    "whole": Whole,
    "number": Number,
    "distance": partial(Number, distance=True),
    "text": Text,
    "penalties": lambda default: _Penalties(tuple(default)),
    "figures": lambda default: Figures(tuple(default)),
    "one or each": lambda default: _OneOrEach(tuple(default)),
}


def check_names(
    declared: Mapping[str, Written], taken: Collection[str] = (), *, in_parts: bool = False
) -> None:
    """Rules must be able to write these names, and studies to tell them apart."""
    seen: dict[str, str] = {}
    for name, written in declared.items():
        parts = name.replace("-", "_").split(".") if in_parts and "." in name else [name]
        if not all(map(is_name, parts)) or name.startswith("_"):
            fixed = re.sub(r"\W+", "_", name).strip("_")
            example = fixed if is_name(fixed) else f"my_{fixed}"
            raise written.error(
                f"a rule could not write this name; use letters, digits and _, as in {example}"
            )
        if folded(name) in map(folded, (*taken, *_METHODS)):
            raise written.error(f"the name {name} is taken; choose another")
        if (other := seen.setdefault(folded(name), name)) != name:
            raise written.error(f"a study could not tell this from {other}; rename one")


def read_fields(
    declared: Mapping[str, Written], tables: Collection[str], stats: Sequence[str] = ()
) -> dict[str, Field]:
    """`stats` may be named in their dice."""
    return {name: read_field(written, tables, stats) for name, written in declared.items()}


def read_field(written: Written, tables: Collection[str], stats: Sequence[str]) -> Field:
    known = (*_KEYS, *COLUMN_KEYS) if written.path[0] == "columns" else _KEYS
    keys = written.items(known) if isinstance(written.value, Mapping) else {"default": written}
    given = {name: each.value for name, each in keys.items()}
    if given.setdefault("default") is None and not {"type", "table"} & given.keys():
        raise written.error("it has no default; give one, as in { default = 3, from = 0, to = 5 }")
    with written.blamed():
        setting = _of_its_type(written.path[-1], given, tables, stats)
    if isinstance(setting, Whole | Number | Wholes):
        setting = _bounded(setting, keys)
    elif bound := keys.get("from") or keys.get("to"):
        raise bound.error(f"only a number has from and to, and the default is {quoted(given['default'])}")
    if "standing" in keys and given["standing"] not in STANDINGS:
        raise keys["standing"].error(unknown("standing", given["standing"], STANDINGS))
    lists = {
        name: tuple(keys[name].of_type(list, "a list, in [ ]"))
        for name in ("alternatives", "headers")
        if name in keys
    }
    about = keys["about"].words() if "about" in keys else ""
    setting = replace(setting, about=about, standing=given.get("standing", "stated"), **lists)  # type: ignore[arg-type]
    if words := keys.get("words"):
        if not isinstance(setting, Figures):
            raise words.error('words stand for numbers in a list of figures; write type = "figures"')
        numbers = {word: given.of_type(int, "a whole number") for word, given in words.items().items()}
        setting = replace(setting, words=numbers)
    if "follows" in keys:
        setting = replace(setting, follows=keys["follows"].words())
    with written.blamed():
        for header in setting.headers:
            Text().parse(header)
        for value in (setting.default, *setting.alternatives):
            if value is not None:
                parsed = setting.parse(value)
                if isinstance(parsed, Die):
                    written.document.admit(parsed)
    return setting


def _of_its_type(name: str, given: Mapping[str, Any], tables: Collection[str], stats: Sequence[str]) -> Field:
    default = given["default"]
    if "table" in given:
        if not isinstance(given["table"], str) or given["table"] not in tables:
            raise StudyError(f"{unknown('table', given['table'], tables)} (a table needs a [columns.NAME])")
        return Entry(default, given["table"])
    kind = given.get("type")
    if kind not in (None, *_TYPES, "dice", "word"):
        raise unknown("type", kind, (*_TYPES, "dice", "word"))
    if "options" in given or kind == "word":
        return _of_options(default, given)
    if kind in ("penalties", "one or each", "figures") and not (
        isinstance(default, list) and 0 < len(default) <= _LONGEST_LIST
    ):
        raise StudyError(f"{kind} is a type of list; give it a default such as [0, 1, 2]")
    if kind in _TYPES:
        return _TYPES[kind](default)
    dice = Dice(default, bare=given.get("bare", "sides" if name in _SIDED_KEYS else "fixed"), stats=stats)
    if isinstance(default, bool):
        return Boolean(default)
    if "bare" in given or kind or (name in _SIDED_KEYS and "from" not in given and "to" not in given):
        return dice
    if isinstance(default, int | float):
        return Whole(default) if isinstance(default, int) else Number(default, Whole.low)
    if isinstance(default, list) and 0 < len(default) <= _LONGEST_LIST:
        return Wholes(tuple(default))
    if not isinstance(default, str):
        raise StudyError(
            f"{quoted(default)} cannot be a default; "
            f"write a number, true or false, dice, text, or a list of 1 to {_LONGEST_LIST} numbers"
        )
    return dice if _is_dice(dice) else Text(default or None)


def _of_options(default: Any, given: Mapping[str, Any]) -> Field:
    options, synonyms = given.get("options"), given.get("synonyms", {})
    if not isinstance(options, list) or not options or not all(isinstance(each, str) for each in options):
        raise StudyError('options is a list of words, like ["hit", "miss"]; for numbers, use from and to')
    if len({folded(Text().parse(option)) for option in options}) < len(options):
        raise StudyError("two of its options are the same; remove one")
    if not isinstance(synonyms, Mapping) or any(option not in options for option in synonyms.values()):
        raise StudyError(f'synonyms gives other words for its options, like {{ other = "{options[0]}" }}')
    if not isinstance(default, list):
        return (
            Distance
            if given.get("type") == "distance"
            else _WithNumerals
            if any(map(str.isdigit, options))
            else OneOf
        )(default, tuple(options), synonyms=synonyms)
    if len(options) > _MOST_CHOSEN:
        raise StudyError(f"a list of words has up to {_MOST_CHOSEN} options; split it in two")
    return SomeOf(tuple(default), tuple(options), synonyms=synonyms)


def _is_dice(setting: Dice) -> bool:
    try:
        die = setting.parse(setting.default)
    except StudyError:
        return bool(_LOOKS_LIKE_DICE.search(setting.default))  # so that a slip in it is refused
    return die.lowest < die.highest or not (die.remark or die.stats)


def _bounded(setting: Whole | Number | Wholes, keys: Mapping[str, Written]) -> Field:
    ends = {}
    for key, end in (("from", "low"), ("to", "high")):
        if key in keys:
            with keys[key].blamed():
                ends[end] = (Number(None, Whole.low) if isinstance(setting, Number) else Whole()).parse(
                    keys[key].value
                )
    bounded = replace(setting, **ends)  # type: ignore[arg-type]
    if bounded.low > bounded.high:
        raise keys["from"].error(f"from is above to; write from = {bounded.high}, to = {bounded.low}")
    return bounded
