"""Laying a study over the files that it includes, and each file over its sheets."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from simlab import _limits as limits
from simlab._errors import StudyError, located, quoted, unknown
from simlab._protocol.fields import Field, Squad, Text, default_of, parse_settings
from simlab._protocol.names import folded
from simlab._protocol.record import Record
from simlab._protocol.ruleset import Ruleset
from simlab._study.catalog import Draft
from simlab._study.games import named_ruleset
from simlab._study.method import RUN_FIELDS
from simlab._study.parts import members_named
from simlab._study.reading import HEADERS, ROSTERS, HeaderMap, parse_headers
from simlab._study.schema import Key, Schema, as_table, assignments, beside, leaves
from simlab._study.spec import Spec
from simlab._study.text_files import read_toml

FORMAT = 1
SHARED_KEYS = ("format", "title", "ruleset", "game", "include", HEADERS, "scenario", "rules")
STUDY_KEYS = ("analysis", "sweep", "run", "goals", "tune", "audit")
TOOL_TABLES = ("rebalance", "price", "encounters", "book", "theme")
"""Tables of a study that are carried as written. The tool that reads one checks it."""


def check_format(document: Mapping[str, Any]) -> None:
    number = document.get("format", FORMAT)
    if isinstance(number, bool) or not isinstance(number, int) or number < 1:
        raise StudyError(f"format: {quoted(number)} is not a format number; write format = {FORMAT}")
    if number > FORMAT:
        raise StudyError(
            f"format {quoted(number)} is newer than this simlab reads (format {FORMAT}); update simlab"
        )


def check_keys(
    document: Mapping[str, Any], ruleset: Ruleset, allowed: tuple[str, ...], folder: Path | None
) -> None:
    """With a `folder` to look for its game in, the document must also be for this ruleset."""
    named = named_ruleset(document, folder) if folder and document.get("ruleset") != ruleset.name else None
    if named and named.name != ruleset.name:
        raise StudyError(f"this is for ruleset {named.name!r}, not {ruleset.name!r}; make the two agree")
    known = [*allowed, *ruleset.tables, *(f"{table}_file" for table in ruleset.tables)]
    for key in document:
        if key in (*STUDY_KEYS, *TOOL_TABLES) and key not in known:
            raise StudyError(f"{key} belongs in the study itself, not in a file that it includes")
        if key not in known:
            scenario = [name for analysis in ruleset.analyses.values() for name in analysis.scenario]
            for table, names in {"scenario": scenario, "rules": ruleset.rules, "run": RUN_FIELDS}.items():
                if any(key in (name, name.partition(".")[0]) for name in names):
                    raise StudyError(f"unknown key {quoted(key)} here; put it under [{table}]")
            raise unknown("key", key, known)


class Layers:
    """Lays documents over a spec, following their includes."""

    def __init__(self, open_files: list[Path]) -> None:
        self._open = open_files
        self._count = 0
        self._member_changes: dict[Key, Any] = {}

    def add(self, spec: Spec, document: Mapping[str, Any], folder: Path, place: str | None = None) -> Spec:
        """`place` names an included file; it is None for the study itself."""
        headers = _headers_in(document, spec.schema)
        spec = _with_headers(spec, headers)  # they serve the included files' sheets too
        names = document.get("include", [])
        for name in names if isinstance(names, list | tuple) else [names]:
            with located("include"):
                path = beside(folder, name)
            with located(path):
                spec = self._include(spec, path)
        spec = _with_tables(_with_headers(spec, headers), document, folder, place)
        rules = as_table(document.get("rules", {}), "rules")
        spec = spec.with_changes(assignments(spec.schema, rules, folder, ("rules",)))
        scenario = as_table(document.get("scenario", {}), "scenario")
        changes = assignments(spec.schema, _applicable(spec.schema, scenario) if place else scenario, folder)
        members = {
            key: value for key, value in changes.items() if key.part and key.setting in spec.schema.squads
        }
        spec = spec.with_changes({key: value for key, value in changes.items() if key not in members})
        own = {key.setting: value for key, value in changes.items() if isinstance(key.field, Squad)}
        earlier = {key: value for key, value in self._member_changes.items() if key.setting in own}
        spec = _where_they_fit(spec, earlier, own)
        if place is None:
            return spec.with_changes(members)
        self._member_changes = {k: v for k, v in self._member_changes.items() if k not in members} | members
        return _where_they_fit(spec, members, {})

    def _include(self, spec: Spec, path: Path) -> Spec:
        self._count += 1
        limits.INCLUDED_FILES.check(self._count)
        document, _ = read_toml(path)
        if path.resolve() in self._open:
            raise StudyError("these files include each other in a cycle; remove one include")
        check_format(document)
        check_keys(document, spec.ruleset, SHARED_KEYS, path.parent)
        self._open.append(path.resolve())
        spec = self.add(spec, document, path.parent, str(path))
        self._open.pop()
        return spec


def _where_they_fit(spec: Spec, changes: Mapping[Key, Any], own: Mapping[str, Any]) -> Spec:
    """Included values for squad members. They give way to the values in the study's `own` squads."""
    for key, value in changes.items():
        members = spec.values.get(key.setting) or default_of(spec.schema.settings[key.setting]) or ()
        try:
            chosen = members_named(members, key.part[0])
        except StudyError:  # the file also serves studies with other squads
            continue
        kept = own.get(key.setting, [{}] * len(members))
        changed = tuple(
            Record({**member, key.part[1]: value, **kept[at]}) if at in chosen else member
            for at, member in enumerate(members)
        )
        spec = replace(spec, values={**spec.values, key.setting: changed})
    return spec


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


@dataclass(frozen=True, kw_only=True)
class _OrNothing(Field):
    """Empty text takes a value away, as a blank cell does."""

    kind: Field

    def parse(self, value: Any) -> Any:
        return None if isinstance(value, str) and not value else self.kind.parse(value)


def _headers_in(document: Mapping[str, Any], schema: Schema) -> dict[str, HeaderMap]:
    ruleset = schema.ruleset
    if HEADERS not in document or HEADERS in ruleset.tables:
        return {}
    subjects = {table: {"name": Text(), **schema.table_fields(table)} for table in ruleset.tables}
    for setting in (each for analysis in ruleset.analyses.values() for each in analysis.scenario.values()):
        if isinstance(setting, Squad):
            subjects.setdefault(ROSTERS, {}).update(setting.member_fields)
    return parse_headers(document[HEADERS], subjects)


def _with_headers(spec: Spec, headers: Mapping[str, HeaderMap]) -> Spec:
    earlier = spec.schema.headers
    merged = {subject: {**earlier.get(subject, {}), **own} for subject, own in headers.items()}
    return replace(spec, schema=replace(spec.schema, headers={**earlier, **merged})) if headers else spec


def _with_tables(spec: Spec, document: Mapping[str, Any], folder: Path, place: str | None) -> Spec:
    """Each table's sheet, and then the entries that the document writes out."""
    for table, catalog in spec.catalogs.items():
        drafts = _written_drafts(spec, table, document, place)
        notes: tuple[str, ...] = ()
        if f"{table}_file" in document:
            from simlab._study.sheets.entries import read_entries

            with located(f"{table}_file"):
                path = beside(folder, document[f"{table}_file"])
            rows, notes = read_entries(path, catalog, spec.schema.reading(table), drafts)
            # A row of a sheet is an entry of its own, even if its name is another's second name.
            catalog = catalog.with_drafts(rows, synonyms=False)
        catalog = catalog.with_drafts(drafts)
        known = frozenset(map(folded, [*catalog.names, *catalog.table.synonyms]))
        schema = replace(spec.schema, names={**spec.schema.names, table: known})
        spec = replace(spec, schema=schema, catalogs={**spec.catalogs, table: catalog}).with_notes(notes)
    return spec


def _written_drafts(spec: Spec, table: str, document: Mapping[str, Any], place: str | None) -> list[Draft]:
    fields = spec.schema.table_fields(table)
    drafts: dict[str, dict[str, Any]] = {}
    removable = {key: _OrNothing(kind=setting) for key, setting in fields.items()}
    for name, values in as_table(document.get(table, {}), table).items():
        with located(table):
            Text().parse(name)
        entry, _, key = name.rpartition(".")
        if not isinstance(values, Mapping) and folded(entry):  # a dotted key in a dict
            name, values = entry, {key: values}
        written = f"{table}.{name}"
        changes = parse_settings(as_table(values, written), removable, written)
        with located(table):
            drafts.setdefault(Text().parse(name), {}).update(changes)
    return [Draft(name, changes, place) for name, changes in drafts.items()]
