"""A sweep as columns. Each is worked out over the axes that it depends on, and broadcasts to the rest."""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simlab._errors import StudyError, located
from simlab._protocol.fields import Boolean, Entry, Field, Squad, Whole, default_of
from simlab._protocol.record import Record
from simlab._protocol.ruleset import each
from simlab._study.catalog import Catalog
from simlab._study.mistakes import refuse_all
from simlab._study.parts import bodies, changed, members_named, or_preset, squad_label
from simlab._study.schema import Key
from simlab._study.spec import Spec

Objects = NDArray[np.object_]


class Rows:
    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        # An axis of one step needs no dimension, and NumPy allows only so many.
        self._axes = [axis for axis in spec.axes if len(axis.steps) > 1]
        self._fixed = {
            key: value for axis in spec.axes if len(axis.steps) == 1 for key, value in axis.steps[0].items()
        }
        self._swept = {key.setting for key in spec.swept_keys}
        self.shape = tuple(len(axis.steps) for axis in self._axes) or (1,)
        self.size = math.prod(self.shape)
        self._columns: dict[str, Objects] = {}
        for table in spec.catalogs:
            catalog: Catalog = self._objects(table).item(0)
            refuse_all(catalog.mistakes().values())  # a mistake in an unused entry is still a mistake
            refuse_all(self._missing_entries(table))

    def _missing_entries(self, table: str) -> Iterator[str]:
        """For each entry that names one which another table lacks, as a profile names its weapon."""
        declared = self.spec.catalogs[table].table
        links = {key: setting.table for key, setting in declared.fields.items() if isinstance(setting, Entry)}
        catalogs: Any = self._objects(table).flat if links else ()
        for draft in {id(own): own for catalog in catalogs for own in catalog.drafts.values()}.values():
            for key in links.keys() & draft.changes.keys():
                try:
                    with located(draft.place), located(f"{declared.noun} {draft.name!r}: {key}"):
                        if draft.changes[key] is not None:
                            self.spec.catalogs[links[key]].name_of(draft.changes[key])
                except StudyError as error:
                    yield str(error)

    def __getitem__(self, name: str) -> NDArray[Any]:
        column, setting = self._objects(name), self.spec.schema.settings.get(name)
        if isinstance(setting, Whole | Boolean) and (setting.default is not None or setting.follows):
            return column.astype(bool if isinstance(setting, Boolean) else np.int64)
        return column

    def record(self, prefix: str = "") -> Objects:
        start = f"{prefix}." if prefix else ""
        if start not in self._columns:
            settings = self.spec.schema.settings
            below = [name.removeprefix(start) for name in settings if name.startswith(start)]
            columns = {
                child: self._objects(start + child)
                if start + child in settings
                else self.record(start + child)
                for child in dict.fromkeys(name.partition(".")[0] for name in below)
            }
            if not prefix:
                columns.setdefault("rules", self._constant(Record({})))
                columns["max_turns"] = self._objects("max_turns")
            varying = [name for name, column in columns.items() if column.size > 1]
            first = {name: column.flat[0] for name, column in columns.items()}
            self._columns[start] = each(
                lambda _, *values: Record(first | dict(zip(varying, values, strict=True))),
                self._constant(None),
                *(columns[name] for name in varying),
            )
        return self._columns[start]

    def value_of(self, key: Key) -> Objects:
        """What any key comes to on each row, whether it was given or not."""
        whole = self._objects(key.setting)
        if key.setting in self.spec.catalogs:
            entry, name = key.part
            with located(key.written):
                return each(lambda catalog: _entry_value(catalog, entry, name), whole)
        if len(key.part) == 2:
            return each(partial(_member_value, key), self._given(key.setting), whole)
        return each(lambda numbers: numbers[key.part[0]], whole) if key.part else whole

    def shown(self, key: Key) -> Objects:
        """A key's column in the results, as small as it varies."""
        if isinstance(key.field, Squad):
            return each(squad_label, self._given(key.setting))
        return each(partial(shown_value, key.field), self.value_of(key))

    def flat(self, column: NDArray[Any]) -> NDArray[Any]:
        """One value for each row, the last axis fastest."""
        return np.broadcast_to(column, self.shape).ravel()

    def _constant(self, value: Any) -> Objects:
        column = np.empty((1,) * len(self.shape), object)
        column.flat[0] = value
        return column

    def _changes(self, name: str) -> Objects:
        """What the sweep does to one setting or table."""
        found = self._constant({key: value for key, value in self._fixed.items() if key.setting == name})
        for position, axis in enumerate(self._axes):
            if name in axis.by_setting:
                shape = [-1 if at == position else 1 for at in range(len(self.shape))]
                found = _once_each(
                    dict.__or__, found, np.fromiter(axis.by_setting[name], object).reshape(shape)
                )
        return found

    def _given(self, name: str) -> Objects:
        setting = self.spec.schema.settings[name]
        return _once_each(partial(changed, setting, self.spec.values.get(name)), self._changes(name))

    def _objects(self, name: str) -> Objects:
        if name not in self._columns:
            self._columns[name] = self._resolve(name)
        return self._columns[name]

    def _resolve(self, name: str) -> Objects:
        if name == "max_turns":
            return self._constant(self.spec.method.max_turns)
        if name in self.spec.catalogs:
            return _once_each(self.spec.catalogs[name].with_changes, self._changes(name))
        setting = self.spec.schema.settings[name]
        depends = setting.follows or setting.preset or isinstance(setting, Squad | Entry)
        if name not in self._swept and not depends:
            with located(name):  # most settings are of this kind, and need no arrays
                return self._constant(_settled({}, setting, self.spec.values.get(name)))
        needs = self._needs(list(setting.members.values()) if isinstance(setting, Squad) else [setting])

        if setting.preset:
            needs[setting.preset] = self._objects(setting.preset)

        def settled(given: Any, *needed: Any) -> Any:
            known = dict(zip(needs, needed, strict=True))
            if isinstance(setting, Squad):
                if given is None:
                    raise StudyError("this squad is missing; list its fighters, like [{ count = 4 }]")
                return bodies(name, setting, given, partial(_settled, known))
            return _settled(known, setting, or_preset(setting, name, given, known))

        given = self._given(name)
        with located(name):
            return _once_each(settled, given, *needs.values())

    def _needs(self, settings: list[Field]) -> dict[str, Objects]:
        """The columns that these settings follow, and the tables that they name entries of."""
        needs = {s.follows: self.value_of(self.spec.schema.key(s.follows)) for s in settings if s.follows}
        return needs | {s.table: self._objects(s.table) for s in settings if isinstance(s, Entry)}


def _once_each(function: Callable[..., Any], *columns: Objects) -> Objects:
    """As `each`. The steps of a long axis repeat a few values, and each of those is worked on once."""
    known: dict[tuple[int, ...], Any] = {}

    def recalled(*values: Any) -> Any:
        if (key := tuple(map(id, values))) not in known:
            known[key] = function(*values)
        return known[key]

    return each(recalled, *columns)


def _settled(known: Mapping[str, Any], setting: Field, given: Any) -> Any:
    if given is None:
        given = known[setting.follows] if setting.follows else default_of(setting)
    if given is None and setting.required:
        raise StudyError("this key is missing; give it a value")
    return known[setting.table][given] if isinstance(setting, Entry) and isinstance(given, str) else given


def _entry_value(catalog: Catalog, entry: str, name: str) -> Any:
    record = catalog[entry]
    if name in record:
        return record[name]
    return next(
        (draft.changes.get(name) for draft in catalog.drafts.values() if draft.name == record.name), None
    )


def _member_value(key: Key, members: tuple[Record, ...], squad: tuple[Record, ...]) -> Any:
    with located(key.written):
        position, name = members_named(members or (), key.part[0])[0], key.part[1]
    counts = [member.get("count", 1) for member in members]
    if name == "count":
        return counts[position]
    return squad[sum(counts[:position])][name] if counts[position] else members[position].get(name)


def shown_value(setting: Field, value: Any) -> Any:
    """A parsed value as results show it. An entry of a table shows as its name."""
    return value.name if isinstance(value, Record) and isinstance(setting, Entry) else setting.plain(value)
