"""What the page asks of a study: an analysis, the weapons compared, and values laid over its scenario."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from simlab import _limits as limits
from simlab._analysis.asking import has_written_rules
from simlab._analysis.spacing import spread
from simlab._errors import StudyError
from simlab._lab.hints import examples_of
from simlab._output.prose import listed
from simlab._protocol.fields import Entry, Squad
from simlab._study.axes import Axis
from simlab._study.games import may_read, playing
from simlab._study.loading import from_document
from simlab._study.rows import Rows
from simlab._study.schema import Key, parse_value
from simlab._study.spec import Spec
from simlab._study.writing import written_value

ANALYSIS, EVERY = "analysis", "*"
QUESTION_KEYS = ("analysis", "scenario", "sweep", "goals", "tune", "audit")
_FIRST_WEAPONS = 3
_FIRST_SQUAD = [{"count": 2}]


def role_key(spec: Spec, role: str) -> Key | None:
    name = spec.ruleset.roles.get(role, "")
    return spec.schema.key(name) if name in spec.schema.settings and may_read(spec, name) else None


def weapon_key(spec: Spec) -> Key | None:
    key = role_key(spec, "weapon")
    return key if key and isinstance(key.field, Entry) else None


def weapons_in(spec: Spec) -> list[str]:
    """Those that a study of the workbench's compares."""
    return [step[axis.keys[0]] for axis in spec.axes for step in axis.steps]


def comparing(spec: Spec, names: Sequence[str]) -> Spec:
    key = weapon_key(spec)
    return spec.with_axes(
        [Axis.of(key, list(dict.fromkeys(names))[: limits.LAB_WEAPONS])] if key and names else []
    )


def armoury_of(spec: Spec) -> str | None:
    """The table that the weapons compared come from."""
    key = weapon_key(spec)
    return key.field.table if key and isinstance(key.field, Entry) else None


def changed(spec: Spec, changes: Mapping[Key, Any]) -> Spec:
    """With parsed values set. None takes a value away."""
    unset = {key.setting for key, value in changes.items() if value is None and not key.part}
    spec = spec.with_changes({key: value for key, value in changes.items() if key.setting not in unset})
    return replace(spec, values={name: value for name, value in spec.values.items() if name not in unset})


@dataclass(frozen=True)
class Situation:
    study: Spec
    """As its files have it."""
    chosen: Mapping[str, Any]
    """The analysis; and, for EVERY analysis or for one by its name, the written values set on the page."""

    @property
    def analysis(self) -> str:
        name = self.chosen.get(ANALYSIS)
        return str(name) if name in self.study.ruleset.analyses else self.study.schema.analysis

    def scope(self, analysis: str, name: str) -> str:
        """Fighters, squads, the die and the range hold for every analysis. Other keys hold for one."""
        ruleset = self.study.ruleset
        is_shared = (
            "." in name
            or name in (ruleset.roles.get("die"), ruleset.roles.get("range"))
            or isinstance(ruleset.analyses[analysis].scenario.get(name), Squad)
        )
        return EVERY if is_shared and analysis not in self._examples else f"only {analysis}"

    def overrides(self, analysis: str) -> dict[str, Any]:
        shared = {} if analysis in self._examples else self.chosen.get(EVERY, {})
        return {**shared, **self.chosen.get(f"only {analysis}", {})}

    def overriding(self, analysis: str, values: Mapping[str, Any], less: Sequence[str] = ()) -> "Situation":
        chosen = dict(self.chosen)
        for name in (*values, *less):
            scope = self.scope(analysis, name)
            others = {key: value for key, value in chosen.get(scope, {}).items() if key != name}
            chosen[scope] = others | ({name: values[name]} if name in values else {})
        return replace(self, chosen={scope: own for scope, own in chosen.items() if own})

    def renaming(self, table: str, old: str, new: str) -> "Situation":
        settings = [pair for each in self.study.ruleset.analyses.values() for pair in each.scenario.items()]
        settings += [pair for _, each in settings if isinstance(each, Squad) for pair in each.members.items()]
        naming = {name for name, each in settings if isinstance(each, Entry) and each.table == table}

        def renamed(name: str, value: Any) -> Any:
            if isinstance(value, Mapping):
                return {key: renamed(key, item) for key, item in value.items()}
            if isinstance(value, list):
                return [renamed(name, item) for item in value]
            return new if name in naming and value == old else value

        return replace(self, chosen=renamed("", self.chosen))

    def spec(self, analysis: str | None = None) -> Spec:
        """The study on show, whose only sweep is over the weapons compared."""
        analysis = analysis or self.analysis
        spec, written = self._start(analysis)
        key, written = weapon_key(spec), written | self.overrides(analysis)
        names = written.pop(spec.ruleset.roles.get("weapon", ""), None)
        spec = _where_they_fit(spec, written)
        if self.chosen or self.remarks:  # the study's title may no longer be true of it
            spec = replace(spec, title="")
        if not key:
            return spec
        catalog, known = spec.catalogs[armoury_of(spec) or ""], []
        for name in names or ():
            with suppress(StudyError):  # it has been deleted since
                known.append(catalog.name_of(name))
        return comparing(changed(spec, {key: None}), known or _first_weapons(spec, key))

    def for_tools(self) -> Spec:
        """The whole study as the command line reads it, with the page's values for its unswept keys."""
        left = [self.study.ruleset.roles.get("weapon"), *(key.setting for key in self.study.swept_keys)]
        overrides = self.overrides(self.study.schema.analysis)
        return _where_they_fit(self.study, {name: v for name, v in overrides.items() if name not in left})

    @property
    def remarks(self) -> list[str]:
        """On what the page leaves out of the study."""
        weapon = self.study.ruleset.roles.get("weapon")
        keys = [key for axis in self.study.axes if len(axis.steps) > 1 for key in axis.keys]
        remarks = []
        if others := [key.written for key in keys if key.setting != weapon]:
            remarks.append(f"The study sweeps {listed(others)}; the workbench starts on the first value.")
        if (count := len(self._swept_weapons)) > limits.LAB_WEAPONS:
            remarks.append(f"The study sweeps {count:,} weapons; the first {limits.LAB_WEAPONS} are shown.")
        return remarks

    @property
    def _examples(self) -> Mapping[str, Any]:
        return examples_of(self.study.ruleset)

    @property
    def _swept_weapons(self) -> list[str]:
        name = self.study.ruleset.roles.get("weapon")
        steps = (step for axis in self.study.axes for step in axis.steps)
        return list(dict.fromkeys(v for step in steps for key, v in step.items() if key.setting == name))

    def _start(self, analysis: str) -> tuple[Spec, dict[str, Any]]:
        """The study's files asked this analysis, and the written values that it starts with."""
        study, weapon = self.study, self.study.ruleset.roles.get("weapon", "")
        first = {key: value for axis in study.axes for key, value in axis.steps[0].items()}
        first = {key: value for key, value in first.items() if key.setting != weapon}
        own = replace(study.with_changes(first), axes=(), goals=(), tune=(), tune_per=(), path=None)
        written = {weapon: self._swept_weapons or ([own.values[weapon]] if weapon in own.values else [])}
        if analysis == study.schema.analysis:
            return own, written
        document = {key: value for key, value in study.document.items() if key not in QUESTION_KEYS}
        with playing(study.ruleset):
            spec = from_document(document | {ANALYSIS: analysis}, study.folder)
        spec = replace(spec, catalogs=own.catalogs, audit=own.audit).with_notes(own.notes)
        for name, value in own.values.items():
            is_shared = name.startswith("rules.") or self.scope(analysis, name) == EVERY
            if is_shared and name != weapon and (wanted := spec.schema.settings.get(name)):
                if wanted == own.schema.settings[name]:
                    spec = replace(spec, values={**spec.values, name: value})
                else:  # two analyses may give one name different options
                    written[name] = written_value(own.schema.settings[name], value)
        for name in spec.schema.squads:
            if name not in spec.values and spec.schema.settings[name].default is None:
                written[name] = _FIRST_SQUAD
        return spec, written | self._examples.get(analysis, {})


def _where_they_fit(spec: Spec, written: Mapping[str, Any]) -> Spec:
    """The game may have changed since a value was set. One that no longer fits is left out, and told."""

    def laid(base: Spec, values: Mapping[str, Any]) -> Spec:
        keys = {spec.schema.key(name): value for name, value in values.items()}
        parsed = {key: None if v is None else parse_value(key, v, spec.folder) for key, v in keys.items()}
        rows = Rows(result := changed(base, parsed))
        for key in keys:
            rows[key.setting]
        return result

    known = {
        n: v for n, v in written.items() if n in spec.schema.settings or n.partition(".")[0] in spec.catalogs
    }
    with suppress(StudyError):
        return laid(spec, known)
    for name, value in known.items():
        try:
            spec = laid(spec, {name: value})
        except StudyError as error:
            spec = spec.with_notes([f"What you set for {name} no longer fits, and is left out ({error})."])
    return spec


def _first_weapons(spec: Spec, key: Key) -> list[str]:
    """The one that the files give; failing that, the game's usual one and two others."""
    if key.setting in spec.values or key.field.preset in spec.values:
        return [str(Rows(spec).shown(key).flat[0])]
    catalog = spec.catalogs[armoury_of(spec) or ""]
    names = catalog.names
    at = names.index(catalog.name_of(key.field.default)) if key.field.default else 0
    if names and has_written_rules(spec.ruleset) and not spec.ruleset.folder:
        # A designer's table often runs from the near weapons to the far ones.
        return [names[at], *spread([*names[:at], *names[at + 1 :]], _FIRST_WEAPONS - 1)]
    return [*reversed(names[: at + 1]), *names[at + 1 :]][:_FIRST_WEAPONS]
