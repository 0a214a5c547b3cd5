"""The page's controls and grids, described from a ruleset's fields, roles and standings."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from simlab import _limits as limits
from simlab._lab.editing import fixed_entries
from simlab._lab.project import Project
from simlab._lab.sheets import sheets_of
from simlab._lab.situation import Situation, armoury_of, role_key, weapon_key
from simlab._lab.values import as_text, shown
from simlab._output.cells import is_number
from simlab._output.distances import format_distance, short_unit
from simlab._output.numbers import label
from simlab._output.prose import capital, lowered
from simlab._protocol import fields
from simlab._protocol.fields import Entry, Field, OneOf, Squad, default_of
from simlab._protocol.names import folded
from simlab._study.games import may_read
from simlab._study.rows import Rows
from simlab._study.schema import Key
from simlab._study.spec import Spec

Json = dict[str, Any]

ROLES = ("die", "tn", "range", "cover")
_RULE_GROUPS = {
    "ruling": "Rulings",
    "stated": "Rulebook numbers",
    "base": "Base system",
    "assumed": "Assumptions",
}
_USUAL_DICE = ("d4", "d6", "d8", "d10", "d12", "d20")
_MOST_PICKS, _MOST_COLUMNS, _MOST_TOLD, _FEW = 7, 8, 10, 3
_NOTHING: tuple[Any, ...] = (None, 0, [], "neither", "none")


def described(spec: Spec, name: str, setting: Field) -> Json:
    """What kind of input a field needs."""
    is_measured = _is_distance(spec, name, setting) and type(setting) is not OneOf
    words = label(
        name.removeprefix("rules.").replace(".", "_") if name.startswith("rules.") else name.split(".")[-1]
    )
    found: Json = {"key": name, "about": setting.about, "kind": "text"}
    found["label"] = f"{words} ({short_unit(spec.ruleset.unit)})" if is_measured else words
    if isinstance(setting, fields.Boolean):
        found["kind"] = "flag"
    elif isinstance(setting, fields.Whole | fields.Number):
        found["kind"] = "number"
    elif isinstance(setting, Entry):
        found |= {"kind": "menu", "options": spec.entry_names(setting.table)}
        found["about"] = setting.about or f"One of the {setting.table} under Tables"
    elif isinstance(setting, OneOf) and not isinstance(setting, fields.Distance):
        found |= {
            "kind": "some" if isinstance(setting, fields.SomeOf) else "menu",
            "options": [*setting.options],
        }
    elif isinstance(setting, Squad):
        found |= {"kind": "squad", "members": _members(spec, name, setting)}
    return found | {"isOptional": setting.default is None and not setting.required}


def _members(spec: Spec, name: str, squad: Squad) -> list[Json]:
    """A group's count, profile and weapon are always on show."""
    weapon = spec.ruleset.roles.get("weapon", "").rpartition(".")[2]
    main = ["count", *(each.preset for each in squad.members.values() if each.preset), weapon]
    members = [
        described(spec, key, setting) | {"isMain": key in main}
        for key, setting in squad.member_fields.items()
        if key not in squad.members or may_read(spec, f"{name}.{key}")
    ]
    return [each for each in members if each.get("options") != []]


def typed_form(setting: Field, value: Any) -> Any:
    """A written value as its input holds it."""
    if isinstance(setting, Squad):
        return [{key: typed_form(setting.member_fields[key], v) for key, v in each.items()} for each in value]
    if isinstance(setting, fields.SomeOf):
        return list(value or ())
    return bool(value) if isinstance(setting, fields.Boolean) else as_text(value)


class Form:
    """The inputs of one analysis, with what they hold."""

    def __init__(self, project: Project, situation: Situation, spec: Spec) -> None:
        self._project, self._spec, self._rows = project, spec, Rows(spec)
        self._overrides = situation.overrides(spec.schema.analysis)

    def field(self, key: Key) -> Json:
        value = shown(self._rows, key)
        return described(self._spec, key.written, key.field) | self._holding(key, value)

    def _holding(self, key: Key, value: Any) -> Json:
        earlier = self._project.earlier.get(key.written)
        is_changed = earlier.value != value if earlier else key.written in self._overrides
        return {"key": key.written, "value": typed_form(key.field, value), "isChanged": is_changed}

    def groups(self) -> list[Json]:
        """The first has no title, and is always open. Only what the analysis reads is offered."""
        spec, schema = self._spec, self._spec.schema
        roles = [key for role in ROLES if (key := role_key(spec, role))]
        groups: dict[str, list[Json]] = defaultdict(list)
        groups[""] = [self.field(key) | {"picks": _usual(key.field)} for key in roles]
        rules: dict[str, list[Json]] = {title: [] for title in _RULE_GROUPS.values()}
        has_fighters = any("." in name and may_read(spec, name) for name in spec.analysis.scenario)
        for key in map(schema.key, schema.settings):
            if key in roles or key == weapon_key(spec) or not may_read(spec, key.setting):
                continue
            if (field := self.field(key)).get("options") == []:
                continue
            if key.setting.startswith("rules."):
                standing = key.field.standing
                rules.setdefault(_RULE_GROUPS.get(standing, capital(standing)), []).append(field)
            elif isinstance(key.field, Squad) or not (has_fighters or schema.squads or "." in key.setting):
                groups[""].append(field)
            else:
                groups[capital(key.setting.rpartition(".")[0].replace("_", " ")) or "Scene"].append(field)
        return [{"title": title, "fields": own} for title, own in (groups | rules).items() if own]

    def grid(self, table: str, search: str) -> Json:
        """The columns that most rows fill are the main ones. A row opens to show the others."""
        spec, catalog = self._spec, self._spec.catalogs[table]
        given = {name: catalog.given(name) for name in catalog.names if folded(search) in folded(name)}
        filled = Counter(key for name in catalog.names for key in catalog.given(name))
        ranked = sorted(catalog.table.fields, key=lambda key: -filled[key])
        if len(ranked) > _MOST_COLUMNS:
            common = [key for key in ranked if 4 * filled[key] >= len(catalog.names)]
            ranked = common[:_MOST_COLUMNS] or ranked[:_MOST_COLUMNS]
        fixed = fixed_entries(self._project, spec, table)
        rows = []
        for name in list(given)[: limits.LAB_GRID_ROWS]:
            cells = {}
            for column, setting in catalog.table.fields.items():
                key = Key(table, (folded(name), column), setting, f"{table}.{name}.{column}")
                cells[column] = self._holding(key, shown(self._rows, key)) | {
                    "isGiven": column in given[name]
                }
            rows.append({"name": name, "fixed": fixed.get(folded(name)), "cells": cells})
        return {
            "noun": catalog.table.noun,
            "columns": [
                described(spec, key, setting) | {"isMain": key in ranked, "isOptional": not setting.required}
                for key, setting in catalog.table.fields.items()
            ],
            "rows": rows,
            "count": len(given),
            "canAdd": not any(setting.required for setting in catalog.table.fields.values()),
            "mostBytes": limits.SHEET_BYTES.most,
            "isArmoury": table == armoury_of(spec),
            "sheets": sheets_of(self._project, spec, table),
        }


def situation_words(spec: Spec, hidden: Iterable[str] = ()) -> str:
    """The scenario's values that are read. Of many, the roles or the first few, and those set."""
    rows, weapon = Rows(spec), spec.ruleset.roles.get("weapon")
    roles = [key.setting for role in ROLES if (key := role_key(spec, role))]
    names = [
        name for name in dict.fromkeys([*roles, *spec.analysis.scenario]) if name not in (weapon, *hidden)
    ]
    values = {name: shown(rows, spec.schema.key(name)) for name in names if may_read(spec, name)}
    leading = roles or [*values][:_FEW]
    chosen = [name for name in values if name in (*leading, *spec.values, *spec.schema.squads)]
    every = [name for name, value in values.items() if name in chosen or value not in _NOTHING]
    told = [
        _value_words(spec, name, values[name]) for name in (every if len(every) <= _MOST_TOLD else chosen)
    ]
    return " · ".join([*filter(None, told), *([] if len(every) <= _MOST_TOLD else ["the rest as usual"])])


def _value_words(spec: Spec, name: str, value: Any) -> str:
    setting, owner = spec.schema.settings[name], name.rpartition(".")[0].replace("_", " ")
    words = label(name)
    words = f"{capital(owner)}’s {lowered(words)}" if owner else words
    if isinstance(setting, Squad):
        return f"{words}: {' + '.join(map(_group_words, value))}"
    if value is None:
        usual = [part.strip() for part in setting.about.split(";") if "default" in part]
        return f"{words}: {next(iter(usual), 'unset')}" if name == spec.ruleset.roles.get("range") else ""
    is_measured = is_number(value) and _is_distance(spec, name, setting)
    return (
        f"{words}: {format_distance(value, spec.ruleset.unit) if is_measured else as_text(value) or 'none'}"
    )


def _is_distance(spec: Spec, name: str, setting: Field) -> bool:
    return setting.distance or isinstance(setting, fields.Distance) or name == spec.ruleset.roles.get("range")


def _group_words(group: Json) -> str:
    details = [
        value if isinstance(value, str) else f"{label(key).lower()} {as_text(value)}"
        for key, value in group.items()
        if key not in ("name", "count")
    ]
    who = group.get("name") or (details.pop(0) if details and details[0] in group.values() else "fighter")
    return f"{group.get('count', 1)} × {who}" + (f" ({', '.join(details)})" if details else "")


def _usual(setting: Field) -> list[str]:
    """The values that get a button each."""
    if isinstance(setting, fields.Whole) and setting.high - setting.low < _MOST_PICKS:
        return [str(number) for number in range(setting.low, setting.high + 1)]
    if isinstance(setting, fields.Dice):
        own = [setting.plain(default_of(setting))] if setting.default else []
        return [*(die for die in own if die not in _USUAL_DICE), *_USUAL_DICE]
    return list(setting.options) if isinstance(setting, fields.Distance) else []
