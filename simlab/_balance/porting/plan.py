"""A ruleset's port.toml: the numbers to rescale, the situations to judge by, and the fits to run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from simlab._analysis.sweeps import has_key
from simlab._balance.porting.situations import Situation
from simlab._balance.tuning.space import present_value
from simlab._errors import StudyError, located, quoted, unknown
from simlab._protocol.fields import Entry, Field, Number, Text, Whole, Wholes, parse_settings
from simlab._study.loading import from_document, positions_in
from simlab._study.parts import EVERY
from simlab._study.rows import Rows
from simlab._study.schema import Key, as_table, leaves
from simlab._study.spec import Spec
from simlab._study.text_files import read_toml


@dataclass(frozen=True)
class Fit:
    keys: list[Key]
    situations: list[Situation]
    metrics: tuple[str, ...]
    per: Key | None
    """A key that names an entry of a table. Each entry's numbers are then fitted with the key set to it."""


@dataclass(frozen=True)
class Plan:
    before: dict[Key, int | None]
    """Every number to rescale. Only a threshold in `chances` is None."""
    thresholds: list[Key]
    chances: dict[Key, int]
    ordered: list[list[Key]]
    situations: list[Situation]
    fits: list[Fit]


@dataclass(frozen=True)
class _List(Field):
    item: Field | None = None

    def parse(self, value: Any) -> tuple[Any, ...]:
        if not isinstance(value, list):
            raise StudyError(f"{quoted(value)} is not a list; put it in square brackets")
        return tuple(map((self.item or _Table()).parse, value))


@dataclass(frozen=True)
class _Table(Field):
    def parse(self, value: Any) -> Any:
        return as_table(value, "this")


_NAMES, _TABLES = _List(item=Text()), _List()
_PLAN = {
    "modifiers": _NAMES,
    "thresholds": _NAMES,
    "ordered": _NAMES,
    "chances": _Table(),
    "situations": _TABLES,
    "fits": _TABLES,
}
_SITUATION = {
    "name": Text(required=True),
    "analysis": Text(required=True),
    "metrics": _List(item=Text(), required=True),
    "only": Text(),
    "weight": Number(),
    "take": _TABLES,
    "scenario": _Table(),
    "sweep": _Table(),
}
_FIT = {
    "keys": _List(item=Text(), required=True),
    "situations": _List(item=Text(), required=True),
    "metrics": _NAMES,
    "per": Text(),
}


def _parsed(written: Mapping[str, Any], fields: Mapping[str, Field]) -> dict[str, Any]:
    given = parse_settings(written, fields)
    for name, setting in fields.items():
        if setting.required and not given.get(name):
            raise StudyError(f"{name} is missing; give it a value")
    return given


def read_plan(path: Path, study: Spec) -> Plan:
    """The plan for a study's rules and tables. Of its scenario, only the numbers to rescale are kept."""
    written, text = read_toml(path)
    given, position = _parsed(written, _PLAN), positions_in(text)
    if not given.get("situations"):
        raise StudyError("there is nothing to judge by; add a [[situations]] table")
    named = [*given.get("modifiers", ()), *given.get("thresholds", ())]
    values = {
        name: value for name, value in study.values.items() if name.startswith("rules.") or name in named
    }
    drafts = []
    for at, table in enumerate(given["situations"]):
        with located(f"situation {at + 1}"):
            draft = _parsed(table, _SITUATION)
            spec = from_document(
                {name: draft[name] for name in ("analysis", "scenario", "sweep") if name in draft},
                path.parent,
                position=lambda keys, at=at: position(("situations", at, *keys)),  # type: ignore[misc]
                under=replace(study, values=values),
            )
            drafts.append((draft, replace(spec, method=study.method)))
    keys = _Keys([spec for _, spec in drafts])
    situations = []
    for draft, spec in drafts:
        with located(f"situation {draft['name']!r}"):
            take = [
                {spec.schema.key(name): keys.one(source) for name, source in _flat(step)}
                for step in draft.get("take", ())
            ]
            sources = {source: keys.value(source) for step in take for source in step.values()}
            situations.append(
                Situation(
                    draft["name"],
                    spec,
                    draft["metrics"],
                    draft.get("only"),
                    draft.get("weight", 1),
                    take,
                    sources,
                )
            )
    chances = {
        keys.one(name): keys.value(keys.one(percent)) for name, percent in _flat(given.get("chances", {}))
    }
    thresholds = keys.all(given.get("thresholds", ()))
    # A modifier of 0, or one that is not in use, is the same on every die.
    before = {key: value for key in keys.all(given.get("modifiers", ())) if (value := keys.value(key))}
    before |= {key: value for key in thresholds if (value := keys.value(key)) is not None or key in chances}
    if not before:
        raise StudyError("there is nothing to rescale; list some keys under modifiers or thresholds")
    fits = []
    for number, table in enumerate(given.get("fits", ()), 1):
        with located(f"fit {number}"):
            fits.append(_fit(_parsed(table, _FIT), keys, situations, before))
    ordered = [[key for key in keys.all([name]) if key in before] for name in given.get("ordered", ())]
    return Plan(before, thresholds, chances, ordered, situations, fits)


def _flat(table: Mapping[str, Any]) -> list[tuple[str, str]]:
    return [(".".join(path), Text().parse(value)) for path, value in leaves(table)]


def _fit(
    given: Mapping[str, Any], keys: "_Keys", situations: list[Situation], before: Mapping[Key, Any]
) -> Fit:
    by_name = {situation.name: situation for situation in situations}
    for name in given["situations"]:
        if name not in by_name:
            raise unknown("situation", name, by_name)
    chosen = [by_name[name] for name in given["situations"]]
    offered = tuple(dict.fromkeys(metric for situation in chosen for metric in situation.metrics))
    for metric in given.get("metrics", ()):
        if metric not in offered:
            raise unknown("metric of these situations", metric, offered)
    own = [key for key in keys.all(given["keys"]) if key in before]
    pers = [situation.spec.schema.key(given["per"]) for situation in chosen] if "per" in given else []
    for per in pers:
        if not isinstance(per.field, Entry) or any(key.setting != per.field.table for key in own):
            raise StudyError("per must name an entry of the table that all of this fit's keys are in")
    return Fit(own, chosen, given.get("metrics") or offered, pers[0] if pers else None)


class _Keys:
    """Looks a plan's names up in whichever of its situations has them."""

    def __init__(self, specs: Sequence[Spec]) -> None:
        self._rows = [Rows(spec) for spec in specs]

    def all(self, names: Sequence[str]) -> list[Key]:
        """A list, a group such as rules.range_modifiers, and TABLE.*.KEY each stand for all their numbers."""
        return [key for name in names for key in self._expanded(name)]

    def one(self, name: str) -> Key:
        found = self._expanded(name)
        if len(found) != 1:
            raise StudyError(f"{name} is not one number; name a single one")
        return found[0]

    def value(self, key: Key) -> Any:
        return present_value(next(rows for rows in self._rows if has_key(rows.spec, key)), key)

    def _expanded(self, name: str) -> list[Key]:
        errors = []
        for rows in self._rows:
            try:
                return self._within(rows.spec, name)
            except StudyError as error:
                errors.append(error)
        raise errors[0]

    def _within(self, spec: Spec, name: str) -> list[Key]:
        schema = spec.schema
        if below := [setting for setting in schema.settings if setting.startswith(f"{name}.")]:
            return [key for setting in below for key in self._within(spec, setting)]
        key = schema.key(name)
        if isinstance(key.field, Wholes):
            return [schema.key(f"{name}.{at}") for at in range(len(key.field.default))]
        if not isinstance(key.field, Whole):
            raise StudyError(f"{name} is not a whole number, so it cannot be rescaled")
        if key.setting in spec.catalogs and key.part[0] == EVERY:
            # An entry that takes a number from another, as a launcher does from its grenade, still will.
            catalog, column = spec.catalogs[key.setting], key.part[1]
            owners = [entry for entry in catalog.names if column in catalog.given(entry)]
            return [schema.key(f"{key.setting}.{entry}.{column}") for entry in owners]
        return [key]
