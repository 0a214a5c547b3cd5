"""Reading a study: its includes, sheets and own tables, later ones winning."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

from simlab import _limits as limits
from simlab._errors import StudyError, located, quoted, unknown
from simlab._protocol.fields import OneOf, Text, parse_settings
from simlab._protocol.names import folded
from simlab._protocol.record import Record
from simlab._protocol.ruleset import Ruleset
from simlab._rulesets.registry import find_ruleset
from simlab._study.axes import parse_axes
from simlab._study.catalog import Catalog, Draft
from simlab._study.goals import parse_goals
from simlab._study.method import with_options
from simlab._study.parts import members_named
from simlab._study.schema import Key, Schema, as_table, assignments, beside, leaves
from simlab._study.spec import Spec
from simlab._study.text_files import key_order, read_toml

FORMAT = 1
DEFAULT_RULESET = "ruins"
_SHARED_KEYS = ("format", "title", "ruleset", "include", "scenario", "rules")
_STUDY_KEYS = ("analysis", "sweep", "run", "goals", "tune")

Position: TypeAlias = Callable[[tuple[str | int, ...]], int]


class Study:
    """A study that has been read and checked, from a TOML file or a dict of the same shape."""

    def __init__(self, source: "Source") -> None:
        self._spec = load(source)

    def __repr__(self) -> str:
        spec = self._spec
        return f"<Study {spec.title!r}: {spec.ruleset.name} {spec.schema.analysis}>"


Source: TypeAlias = str | os.PathLike[str] | Mapping[str, Any] | Study | Spec


def load(source: Source) -> Spec:
    if isinstance(source, Study | Spec):
        return source._spec if isinstance(source, Study) else source
    if isinstance(source, Mapping):
        return from_document(source, Path())
    if not isinstance(source, str | os.PathLike):
        raise StudyError(f"a study is a file's path, a dict or a Study, not {quoted(source)}")
    path = Path(source)
    with located(path):
        document, text = read_toml(path)
        return from_document(document, path.parent, path=path, position=positions_in(text))


def positions_in(text: str) -> Position:
    """Where each path of keys stands in a TOML text."""
    order = cache(lambda: key_order(text))
    return lambda path: order().get(path, 0)


def from_document(
    document: Mapping[str, Any],
    folder: Path,
    *,
    path: Path | None = None,
    position: Position | None = None,
    under: Spec | None = None,
) -> Spec:
    """File names are relative to `folder`. A study may lie `under` its own values, such as a plan's rules."""
    check_format(document)
    with located("ruleset"):
        ruleset = under.ruleset if under else find_ruleset(document.get("ruleset", DEFAULT_RULESET))
    _check_keys(document, ruleset, (*_SHARED_KEYS, *_STUDY_KEYS))
    names = list(ruleset.analyses)
    with located("analysis"):
        analysis = OneOf(options=names).parse(
            document.get("analysis", "exchange" if "exchange" in names else names[0])
        )
    schema = Schema(ruleset, analysis)
    bare = Spec(schema, {name: Catalog(table) for name, table in ruleset.tables.items()})
    spec = _Layers([path.resolve()] if path else []).add(
        under.asking(analysis) if under else bare, document, folder
    )

    def axes(name: str) -> Any:
        with located(name):
            table = as_table(document.get(name, {}), name)
            where = position and (lambda keys: position((name, *keys)))
            return parse_axes(schema, table, folder, spec.entry_names, where, crossed=name == "sweep")

    title = document.get("title", "")
    if not isinstance(title, str):
        raise StudyError(f"title: {quoted(title)} is not text; put it in quotes")
    with located("run"):
        method = with_options(spec.method, as_table(document.get("run", {}), "run"))
    goals = parse_goals(schema, document.get("goals", ()), folder)
    return replace(
        spec,
        axes=axes("sweep"),
        tune=axes("tune"),
        method=method,
        goals=goals,
        title=title,
        path=path,
        folder=folder,
    )


def check_format(document: Mapping[str, Any]) -> None:
    number = document.get("format", FORMAT)
    if isinstance(number, bool) or not isinstance(number, int) or number < 1:
        raise StudyError(f"format: {quoted(number)} is not a format number; write format = {FORMAT}")
    if number > FORMAT:
        raise StudyError(
            f"format {quoted(number)} is newer than this simlab reads (format {FORMAT}); update simlab"
        )


def _check_keys(document: Mapping[str, Any], ruleset: Ruleset, allowed: tuple[str, ...]) -> None:
    known = [*allowed, *ruleset.tables, *(f"{table}_file" for table in ruleset.tables)]
    for key in document:
        if key in _STUDY_KEYS and key not in known:
            raise StudyError(f"{key} belongs in the study itself, not in a file that it includes")
        if key not in known:
            if any(key in analysis.scenario for analysis in ruleset.analyses.values()):
                raise StudyError(f"unknown key {quoted(key)} here; put it under [scenario]")
            raise unknown("key", key, known)
    if "ruleset" in document and (named := find_ruleset(document["ruleset"])).name != ruleset.name:
        raise StudyError(f"this is for ruleset {named.name!r}, not {ruleset.name!r}")


class _Layers:
    """Lays documents over a spec, following their includes."""

    def __init__(self, open_files: list[Path]) -> None:
        self._open = open_files
        self._count = 0
        self._member_changes: dict[Key, Any] = {}

    def add(self, spec: Spec, document: Mapping[str, Any], folder: Path, place: str | None = None) -> Spec:
        """`place` names an included file; it is None for the study itself."""
        names = document.get("include", [])
        for name in names if isinstance(names, list | tuple) else [names]:
            with located("include"):
                path = beside(folder, name)
            with located(path):
                spec = self._include(spec, path)
        catalogs = {name: _with_entries(spec, name, document, folder, place) for name in spec.catalogs}
        spec = replace(spec, catalogs=catalogs)
        rules = as_table(document.get("rules", {}), "rules")
        spec = spec.with_changes(assignments(spec.schema, rules, folder, ("rules",)))
        scenario = as_table(document.get("scenario", {}), "scenario")
        if place is None:
            return self._with_members(spec.with_changes(assignments(spec.schema, scenario, folder)))
        changes = assignments(spec.schema, _applicable(spec.schema, scenario), folder)
        members = {key: value for key, value in changes.items() if len(key.part) == 2}
        self._member_changes |= members
        return spec.with_changes({key: value for key, value in changes.items() if key not in members})

    def _include(self, spec: Spec, path: Path) -> Spec:
        self._count += 1
        limits.INCLUDED_FILES.check(self._count)
        document, _ = read_toml(path)
        if path.resolve() in self._open:
            raise StudyError("these files include each other in a cycle; remove one include")
        check_format(document)
        _check_keys(document, spec.ruleset, _SHARED_KEYS)
        self._open.append(path.resolve())
        spec = self.add(spec, document, path.parent, str(path))
        self._open.pop()
        return spec

    def _with_members(self, spec: Spec) -> Spec:
        """Included values for squad members fill in only what the study's own squads leave unsaid."""
        values = dict(spec.values)
        for key, value in self._member_changes.items():
            members = values.get(key.setting, ())
            try:
                chosen = members_named(members, key.part[0])
            except StudyError:  # the file also serves studies with other squads
                continue
            values[key.setting] = tuple(
                Record({key.part[1]: value, **member}) if position in chosen else member
                for position, member in enumerate(members)
            )
        return replace(spec, values=values)


def _applicable(schema: Schema, scenario: Mapping[str, Any]) -> dict[str, Any]:
    """An included scenario without the keys that only the ruleset's other analyses have."""

    def has(candidate: Schema, written: str) -> bool:
        try:
            candidate.key(written)
        except StudyError:
            return False
        return True

    others = [Schema(schema.ruleset, name) for name in schema.ruleset.analyses]
    flat = {".".join(path): value for path, value in leaves(scenario)}
    return {
        key: value for key, value in flat.items() if has(schema, key) or not any(has(o, key) for o in others)
    }


def _with_entries(
    spec: Spec, table: str, document: Mapping[str, Any], folder: Path, place: str | None
) -> Catalog:
    catalog, fields = spec.catalogs[table], spec.schema.table_fields(table)
    if f"{table}_file" in document:
        from simlab._study.sheets import read_entries

        with located(f"{table}_file"):
            path = beside(folder, document[f"{table}_file"])
        # A row of a sheet is an entry of its own, even if its name is another's second name.
        catalog = catalog.with_drafts(read_entries(path, fields, catalog.table.noun), synonyms=False)
    drafts: dict[str, dict[str, Any]] = {}
    for name, values in as_table(document.get(table, {}), table).items():
        with located(table):
            Text().parse(name)
        entry, _, key = name.rpartition(".")
        if not isinstance(values, Mapping) and folded(entry):  # a dotted key in a dict
            name, values = entry, {key: values}
        written = f"{table}.{name}"
        drafts.setdefault(Text().parse(name), {}).update(
            parse_settings(as_table(values, written), fields, written)
        )
    return catalog.with_drafts([Draft(name, changes, place) for name, changes in drafts.items()])
