"""Reading a study: its includes, sheets and own tables, later ones winning."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

from simlab._errors import StudyError, located, quoted
from simlab._output.files import user_path
from simlab._protocol.fields import OneOf
from simlab._rulesets.registry import find_ruleset
from simlab._study.axes import parse_axes
from simlab._study.catalog import Catalog
from simlab._study.games import is_game, named_ruleset
from simlab._study.goals import PER, parse_goals, parse_per
from simlab._study.key_order import KeyPath, key_order
from simlab._study.layers import SHARED_KEYS, STUDY_KEYS, TOOL_TABLES, Layers, check_format, check_keys
from simlab._study.method import with_options
from simlab._study.rows import Rows
from simlab._study.schema import Schema, as_table
from simlab._study.spec import Spec
from simlab._study.text_files import read_toml

DEFAULT_RULESET = "ruins"

Position: TypeAlias = Callable[[KeyPath], int]


class Study:
    """A study that has been read and checked, from a TOML file or a dict of the same shape."""

    def __init__(self, source: "Source") -> None:
        self._spec = load(source)
        with located(self._spec.path):
            rows = Rows(self._spec)
            for name in self._spec.schema.settings:
                rows[name]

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
    path = user_path(source)
    with located(path):
        document, text = read_toml(path)
        if not text.strip():
            raise StudyError('the file is empty; write a study in it, starting with analysis = "exchange"')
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
    if "sections" in document:
        raise StudyError("this has [[sections]], so it is a report's plan; give it to simlab report")
    if is_game(document):
        raise StudyError('this is a game file; give it with --game, or as game = "FILE" in a study')
    ruleset = under.ruleset if under else named_ruleset(document, folder) or find_ruleset(DEFAULT_RULESET)
    check_keys(document, ruleset, (*SHARED_KEYS, *STUDY_KEYS, *TOOL_TABLES), folder if under else None)
    names = list(ruleset.analyses)
    with located("analysis"):
        asked = document.get("analysis", "exchange" if "exchange" in names else names[0])
        if isinstance(asked, str) and asked in ruleset.lacks:
            raise StudyError(f"{ruleset.name} has no {asked}; in its game file, {ruleset.lacks[asked]}")
        analysis = OneOf(options=names).parse(asked)
    bare = Spec(Schema(ruleset, analysis), {name: Catalog(table) for name, table in ruleset.tables.items()})
    spec = Layers([path.resolve()] if path else []).add(
        under.asking(analysis) if under else bare, document, folder
    )
    schema = spec.schema

    def axes(name: str) -> Any:
        with located(name):
            table = as_table(document.get(name, {}), name)
            if name == "tune":
                table = {key: value for key, value in table.items() if key != PER}
            where = position and (lambda keys: position((name, *keys)))
            return parse_axes(schema, table, folder, spec.entry_names, where, crossed=name == "sweep")

    title = document.get("title", "")
    if not isinstance(title, str):
        raise StudyError(f"title: {quoted(title)} is not text; put it in quotes")
    with located("run"):
        method = with_options(spec.method, as_table(document.get("run", {}), "run"))
    goals = parse_goals(schema, document.get("goals", ()), folder)
    if "audit" in document:
        from simlab._study.audit_plan import AuditPlan, with_table

        with_table(AuditPlan(), replace(spec, folder=folder), document["audit"])
        spec = replace(spec, audit=document["audit"])
    # A game may have a table of its own under one of these names.
    tools = [name for name in TOOL_TABLES if name in document and name not in ruleset.tables]
    return replace(
        spec,
        tool_tables={**spec.tool_tables, **{name: as_table(document[name], name) for name in tools}},
        axes=axes("sweep"),
        tune=axes("tune"),
        tune_per=parse_per(schema, document.get("tune", {}).get(PER, ())),
        document=document,
        method=method,
        goals=goals,
        title=title,
        path=path,
        folder=folder,
    )
