"""Everything in a study that its rulebook does not state, and the other values that each could take."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from simlab._balance.used_entries import used_entries
from simlab._errors import StudyError, located
from simlab._output.cells import cell_text
from simlab._protocol.fields import (
    Boolean,
    Distance,
    Field,
    Number,
    OneOf,
    SomeOf,
    Squad,
    Text,
    Whole,
    Wholes,
    default_of,
)
from simlab._protocol.names import folded
from simlab._protocol.ruleset import Table
from simlab._study.catalog import Catalog
from simlab._study.parts import EVERY
from simlab._study.rows import Rows, shown_value
from simlab._study.schema import Key
from simlab._study.spec import Spec

STATED = "stated"


@dataclass(frozen=True)
class Choice:
    """A ruling, or an assumed or base-system figure. Its values are parsed ones."""

    key: Key
    standing: str
    values: tuple[Any, ...]
    """The one in force, or each that the study's rows give it."""
    default: Any

    def text(self, value: Any) -> str:
        """A value as a study would write it."""
        shown = shown_value(self.key.field, value)
        if isinstance(self.key.field, Wholes) and shown:
            return f"[{cell_text(shown)}]"
        return str(shown).lower() if isinstance(shown, bool) else cell_text(shown) or "unset"


def choices_in_force(spec: Spec) -> list[Choice]:
    """The rules and scenario keys first, then the figures of the table entries that the study uses."""
    with located(spec.path):
        rows = Rows(spec)
        found = [*_settings(spec), *_figures(rows)]
        return [
            Choice(key, standing, tuple(dict.fromkeys(rows.value_of(key).flat)), default)
            for key, standing, default in found
        ] + list(_stats_of_squads(rows))


def _settings(spec: Spec) -> Iterator[tuple[Key, str, Any]]:
    for name, setting in sorted(spec.schema.settings.items(), key=lambda it: not it[0].startswith("rules.")):
        # One that follows another setting is listed, and flipped, through that one.
        if setting.standing != STATED and not setting.follows and not isinstance(setting, Squad):
            yield spec.schema.key(name), setting.standing, default_of(setting)


def _stats_of_squads(rows: Rows) -> Iterator[Choice]:
    """In a game file, a stat has the same standing in a squad as in a duel."""
    schema = rows.spec.schema
    for name in schema.squads if rows.spec.analysis.reads is not None else ():
        squad = schema.settings[name]
        assert isinstance(squad, Squad)
        for stat, setting in squad.members.items():
            if setting.standing != STATED:
                values = tuple(dict.fromkeys(body[stat] for bodies in rows[name].flat for body in bodies))
                yield Choice(
                    schema.key(f"{name}.{EVERY}.{stat}"), setting.standing, values, default_of(setting)
                )


def _figures(rows: Rows) -> Iterator[tuple[Key, str, Any]]:
    for name, table in rows.spec.ruleset.tables.items():
        built_in = Catalog(table)
        used = used_entries(rows, name)
        for entry in (entry for entry in table.entries if entry in used):
            for field, setting in table.fields.items():
                if (standing := _standing(table, entry, field)) != STATED:
                    key = Key(name, (folded(entry), field), setting, f"{name}.{entry}.{field}")
                    yield key, standing, built_in[entry][field]


def _standing(table: Table, entry: str, field: str) -> str:
    """A pattern with "*" speaks only for the figures that the entry lists. Free text is no figure."""
    if f"{entry}.{field}" in table.standings:
        return table.standings[f"{entry}.{field}"]
    if field not in table.entries[entry]:
        return STATED
    if type(setting := table.fields[field]) is Text and not setting.alternatives:
        return setting.standing
    patterns = (f"{entry}.{EVERY}", f"{EVERY}.{field}", f"{EVERY}.{EVERY}", EVERY)
    return next((table.standings[p] for p in patterns if p in table.standings), setting.standing)


def flips(choice: Choice) -> Iterator[tuple[Choice, Any]]:
    """Each other value to try, with the choice that it changes: a list changes one number at a time."""
    setting, (value,) = choice.key.field, choice.values
    if isinstance(setting, Wholes) and not setting.alternatives:
        key = choice.key
        for position, number in enumerate(value):
            item = replace(setting.item, about=setting.about)
            part = Key(key.setting, (*key.part, position), item, f"{key.written}.{position}")
            yield from flips(Choice(part, choice.standing, (number,), choice.default[position]))
        return
    # Another kind of weapon is not another guess at this one's figures.
    if (
        isinstance(setting, OneOf)
        and choice.key.part
        and choice.standing != "ruling"
        and not setting.alternatives
    ):
        return
    parsed = []
    for other in _others(setting, value):
        with suppress(StudyError):  # a neighbour beyond the bounds
            parsed.append(setting.parse(other))
    if choice.default is not None and setting.alternatives:
        parsed.append(choice.default)
    shown = shown_value(setting, value)
    yield from ((choice, other) for other in dict.fromkeys(parsed) if shown_value(setting, other) != shown)


def _others(setting: Field, value: Any) -> tuple[Any, ...]:
    if setting.alternatives:
        return setting.alternatives
    if isinstance(setting, Boolean):
        return (not value,)
    if isinstance(setting, Whole | Number | Distance) and isinstance(value, int | float):
        step = 1 if isinstance(value, int) else abs(value) / 10
        return round(value - step, 9), round(value + step, 9)
    return tuple(setting.options) if isinstance(setting, OneOf) and not isinstance(setting, SomeOf) else ()


def flipped(spec: Spec, choice: Choice, value: Any) -> Spec:
    key = choice.key
    if key.setting in spec.catalogs and len(key.part) == 3:  # one number of an entry's list
        entry, field, position = key.part
        whole = spec.schema.key(key.written.rpartition(".")[0])
        numbers = list(spec.catalogs[key.setting][entry][field])
        numbers[position] = value
        return spec.with_changes({whole: whole.field.parse(numbers)})
    return spec.with_changes({key: value})
