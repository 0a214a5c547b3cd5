"""Writing a study, or some changes to one, back as TOML that needs no other file."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from simlab._engine.evaluation import Method
from simlab._protocol.fields import Field
from simlab._study.axes import WHOLE_ROW, Axis
from simlab._study.catalog import Catalog
from simlab._study.games import reference_to
from simlab._study.goals import PER
from simlab._study.layers import FORMAT
from simlab._study.method import RUN_FIELDS
from simlab._study.spec import Spec


def to_document(spec: Spec) -> dict[str, Any]:
    """A dict that loads as the same study, with its includes and sheets written in."""
    document: dict[str, Any] = {
        "format": FORMAT,
        "title": spec.title,
        **reference_to(spec.ruleset),
        "analysis": spec.schema.analysis,
        "scenario": {},
        "rules": {},
    }
    # Plain keys go before tables, as TOML has them: older tomlkit spaces the two orders differently.
    for name, value in sorted(spec.values.items(), key=lambda pair: pair[0].count(".")):
        *tables, last = (name if name.startswith("rules.") else f"scenario.{name}").split(".")
        place = document
        for table in tables:
            place = place.setdefault(table, {})
        place[last] = written_value(spec.schema.settings[name], value)
    for table, catalog in spec.catalogs.items():
        document[table] = _entries(catalog, spec.schema.table_fields(table))
    defaults = asdict(Method())
    document["sweep"] = _axes(spec.axes)
    document["run"] = {
        name: value
        for name, value in asdict(spec.method).items()
        if name in RUN_FIELDS and value != defaults[name]
    }
    document["goals"] = [dict(goal.written) for goal in spec.goals]
    document["tune"] = _axes(spec.tune)
    if spec.tune_per:
        document["tune"][PER] = [key.written for key in spec.tune_per]
    document["audit"] = _listed(spec.audit)
    document |= _listed(spec.tool_tables)
    return {key: value for key, value in document.items() if value}


def to_toml(spec: Spec) -> str:
    return toml_text(to_document(spec))


def toml_text(document: Mapping[str, Any]) -> str:
    import tomlkit

    def inline(value: Any) -> Any:
        if isinstance(value, Mapping):
            table = tomlkit.inline_table()
            table.update({key: inline(item) for key, item in value.items()})
            return table
        if isinstance(value, list | tuple):
            array = tomlkit.array()
            array.extend(inline(item) for item in value)
            return array.multiline(len(value) > 1 and isinstance(value[0], Mapping))
        return value

    # Linked axes stay inline: as [[sweep.x]] tables they would move to the end, and change the rows' order.
    axes = {
        name: {k: inline(v) for k, v in document[name].items()}
        for name in ("sweep", "tune")
        if name in document
    }
    return tomlkit.dumps({**document, **axes})


def written_value(setting: Field, value: Any) -> Any:
    """A parsed value as a TOML file holds it."""
    return _listed(setting.plain(value))


def _listed(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _listed(item) for key, item in value.items()}
    return [_listed(item) for item in value] if isinstance(value, list | tuple) else value


def _entries(catalog: Catalog, fields: Mapping[str, Field]) -> dict[str, Any]:
    entries = {}
    for draft in catalog.drafts.values():
        built_in = catalog.table.entries.get(draft.name, {})
        entries[draft.name] = {
            key: "" if value is None else written_value(fields[key], value)
            for key, value in draft.changes.items()
            if value is not None or key in built_in
        }
    return entries


def _axes(axes: Sequence[Axis]) -> dict[str, Any]:
    written: dict[str, Any] = {}
    for axis in axes:
        steps = [
            {key.written: written_value(key.field, value) for key, value in step.items()}
            for step in axis.steps
        ]
        if len(axis.keys) == 1 and all(steps):
            written[axis.keys[0].written] = [step[axis.keys[0].written] for step in steps]
        else:
            written[WHOLE_ROW if WHOLE_ROW not in written else f"{WHOLE_ROW}_{len(written) + 1}"] = steps
    return written
