"""A game's numbers, grouped by what they mean: every fighter's armour is one family."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from simlab._protocol.fields import Field, Squad, Whole, Wholes
from simlab._protocol.names import folded
from simlab._study.catalog import Draft
from simlab._study.parts import EVERY
from simlab._study.rows import Rows
from simlab._study.schema import Key, Schema
from simlab._study.spec import Spec

SIDES = ("attacker.", "defender.")
DEFAULT_FIGHTER = "default fighter"
"""House rules that set attacker.bonus would override every profile, so the defaults are ported as one."""


@dataclass(frozen=True, eq=False)
class Family:
    name: str
    members: dict[Key, Any]
    """Where the game keeps these numbers, and what they are."""
    settings: tuple[Key, ...]
    """The keys by which one row of a study gives such a number. Rules and tables have none."""

    @property
    def field(self) -> Field:
        return next(iter(self.members)).field

    def stand_in(self, value: int) -> Key:
        """A key for this value wherever a study may give it."""
        return Key(f"any {self.name}", (value,), self.field, self.name)


def _profile_keys(schema: Schema) -> list[Key]:
    presets = {setting.preset for setting in schema.settings.values() if setting.preset}
    for name in schema.squads:
        squad = schema.settings[name]
        assert isinstance(squad, Squad)
        presets |= {f"{name}.{EVERY}.{each.preset}" for each in squad.members.values() if each.preset}
    return [schema.key(name) for name in sorted(presets)]


def profile_table(spec: Spec) -> str | None:
    return next((getattr(key.field, "table", None) for key in _profile_keys(spec.schema)), None)


def default_profiles(spec: Spec) -> dict[Key, str]:
    """Gives the default fighter's profile to everyone, in every analysis."""
    schemas = [Schema(spec.ruleset, name) for name in spec.ruleset.analyses]
    return {key: DEFAULT_FIGHTER for schema in schemas for key in _profile_keys(schema)}


def with_default_fighter(spec: Spec) -> Spec:
    """A port keeps the usual fighter's numbers in a profile, so every die needs a row for them."""
    table = profile_table(spec)
    if table is None:
        return spec
    catalog = spec.catalogs[table].with_drafts([Draft(DEFAULT_FIGHTER, {})])
    return replace(spec, catalogs={**spec.catalogs, table: catalog})


def bare_game(study: Spec, analysis: str) -> Spec:
    """The study's rules, tables and scenario, with the default fighter in place of any that it describes."""
    spec, table = study.asking(analysis), profile_table(study)
    if table is None:
        return spec
    values = {
        name: value
        for name, value in spec.values.items()
        if not spec.schema.settings[name].preset and name not in spec.schema.squads
    }
    spec = with_default_fighter(replace(spec, values=values))
    return spec.with_changes(dict.fromkeys(_profile_keys(spec.schema), DEFAULT_FIGHTER))


def family_name(setting: str) -> str:
    return setting.partition(".")[2] if setting.startswith(SIDES) else setting


def families_in(spec: Spec, kind: type[Field] = Whole) -> Iterator[Family]:
    """Those of one kind that an analysis has and, as far as is known, reads."""
    schema, rows, profiles, reads = spec.schema, Rows(spec), profile_table(spec), spec.analysis.reads

    def family(name: str, written: list[str], settings: tuple[Key, ...] = ()) -> Iterator[Family]:
        values = {key: rows.value_of(key).flat[0] for key in map(schema.key, written)}
        if members := {key: value for key, value in values.items() if value is not None}:
            yield Family(name, members, settings)

    alike: dict[str, list[str]] = {}
    for name, setting in schema.settings.items():
        if reads is not None and name not in reads:
            continue
        if isinstance(setting, kind):
            alike.setdefault(family_name(name), []).append(name)
        elif isinstance(setting, Wholes) and kind is Whole and not setting.preset:
            yield from family(name, [f"{name}.{at}" for at in range(len(setting.default))])
    for name, own in alike.items():
        homes = [each for each in schema.settings if family_name(each) == name]
        if profiles and schema.settings[own[0]].preset:
            homes = [f"{profiles}.{entry}.{name}" for entry in fighters_of(spec)]
        yield from family(name, homes, () if name.startswith("rules.") else tuple(map(schema.key, own)))
    for table, catalog in spec.catalogs.items():
        for column, setting in catalog.table.fields.items():
            name = f"{table}.{column}"
            if table != profiles and isinstance(setting, kind) and (reads is None or name in reads):
                yield from family(name, [f"{table}.{entry}.{column}" for entry in catalog.names])


def fighters_of(spec: Spec) -> list[str]:
    """The names of the profiles, the default fighter first."""
    table = profile_table(spec)
    names = spec.entry_names(table) if table else []
    return sorted(names, key=lambda name: folded(name) != DEFAULT_FIGHTER)
