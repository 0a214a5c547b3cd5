"""A study once it has been read and checked."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from simlab._engine.evaluation import Method
from simlab._errors import located
from simlab._protocol.ruleset import Analysis, Ruleset
from simlab._study.axes import Axis, check_axes, parse_axes
from simlab._study.catalog import Catalog
from simlab._study.goals import Goal
from simlab._study.method import with_options
from simlab._study.parts import changed
from simlab._study.reading import roster_notes
from simlab._study.schema import Key, Schema, assignments


@dataclass(frozen=True, eq=False)
class Spec:
    """Immutable: each `with_` method gives a changed copy."""

    schema: Schema
    catalogs: Mapping[str, Catalog]
    values: Mapping[str, Any] = field(default_factory=dict)
    """The parsed settings that were given, by dotted name. Rules begin with "rules."."""
    axes: tuple[Axis, ...] = ()
    method: Method = field(default_factory=Method)
    goals: tuple[Goal, ...] = ()
    tune: tuple[Axis, ...] = ()
    tune_per: tuple[Key, ...] = ()
    """Swept keys whose values are each tuned apart."""
    audit: Mapping[str, Any] = field(default_factory=dict)
    """The [audit] table, as it was written."""
    tool_tables: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """Those of [rebalance], [price], [encounters], [book] and [theme] that it has, unchecked, by name."""
    title: str = ""
    path: Path | None = None
    folder: Path = field(default_factory=Path)
    document: Mapping[str, Any] = field(default_factory=dict)
    """The study as it was written, before any `with_` change."""
    sheet_notes: tuple[str, ...] = ()
    """On the sheets behind `catalogs` and `values`."""

    @property
    def notes(self) -> list[str]:
        """One for each sheet that was not read just as it stands. Whatever shows figures must show these."""
        squads = [axis for axis in self.axes if any(key.setting in self.schema.squads for key in axis.keys)]
        swept = (note for axis in squads for step in axis.steps for note in roster_notes(step))
        return list(dict.fromkeys([*self.sheet_notes, *swept]))

    def with_notes(self, notes: Iterable[str]) -> "Spec":
        return replace(self, sheet_notes=tuple(dict.fromkeys([*self.sheet_notes, *notes])))

    @property
    def ruleset(self) -> Ruleset:
        return self.schema.ruleset

    @property
    def analysis(self) -> Analysis:
        return self.ruleset.analyses[self.schema.analysis]

    @property
    def swept_keys(self) -> list[Key]:
        return [key for axis in self.axes for key in axis.keys]

    @property
    def shape(self) -> list[int]:
        """The number of steps on each axis of the sweep."""
        return [len(axis.steps) for axis in self.axes]

    @property
    def row_count(self) -> int:
        return math.prod(self.shape)

    def entry_names(self, table: str) -> list[str]:
        return self.catalogs[table].names

    def with_values(self, written: Mapping[str, Any]) -> "Spec":
        """Set keys, written as in a sweep: "die", "rules.rounding", "weapons.pistol.damage"."""
        return self.with_changes(assignments(self.schema, written, self.folder))

    def with_changes(self, changes: Mapping[Key, Any]) -> "Spec":
        """Set keys to values that are already parsed."""
        by_setting: dict[str, dict[Key, Any]] = defaultdict(dict)
        for key, value in changes.items():
            by_setting[key.setting][key] = value
        values, catalogs = dict(self.values), dict(self.catalogs)
        for name, own in by_setting.items():
            if name in catalogs:
                catalogs[name] = catalogs[name].with_changes(own)
            else:
                values[name] = changed(self.schema.settings[name], values.get(name), own)
        return replace(self, values=values, catalogs=catalogs).with_notes(roster_notes(changes))

    def with_sweep(self, written: Mapping[str, Any]) -> "Spec":
        """Replace the sweep by one written as in a study."""
        with located("sweep"):
            return self.with_axes(parse_axes(self.schema, written, self.folder, self.entry_names))

    def with_axes(self, axes: Sequence[Axis]) -> "Spec":
        check_axes(axes)
        return replace(self, axes=tuple(axes))

    def with_options(self, **options: Any) -> "Spec":
        """Override [run] with the options that are not None."""
        return replace(self, method=with_options(self.method, options))

    def asking(self, analysis: str) -> "Spec":
        """Another analysis under the same rules and tables, with the scenario keys that it shares."""
        schema = replace(self.schema, analysis=analysis)
        values = {name: value for name, value in self.values.items() if name in schema.settings}
        return replace(self, schema=schema, values=values, axes=(), goals=(), tune=(), tune_per=())
