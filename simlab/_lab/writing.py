"""Writing a rule, a cell of a table or a key of the scenario into the file that it belongs in."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from simlab._errors import StudyError, located
from simlab._lab.layers import Layer, home_of, layer_at
from simlab._lab.project import Earlier, Project
from simlab._lab.toml_edits import Keys, edited, find, value_at
from simlab._lab.values import given, shown
from simlab._protocol.fields import Dice, Whole
from simlab._protocol.names import folded
from simlab._protocol.ruleset import Ruleset
from simlab._study.rows import Rows
from simlab._study.schema import Key
from simlab._study.spec import Spec
from simlab._study.writing import written_value


def write_value(project: Project, spec: Spec, key: Key, value: Any) -> None:
    """`value` is as a file holds it, and None takes it away."""
    ruleset = project.study().ruleset
    subject = _subject(spec, key)
    layer = _layer_for(project, spec, subject)
    if subject[0] != "scenario":
        project.earlier.setdefault(key.written, Earlier(given(spec, key), shown(Rows(spec), key), layer))
    if key.part:
        _write_cell(project, spec, layer, subject, key, value)
    else:
        _write_rule(project, layer, subject, value)
    if layer.is_game and (patched := _patched(ruleset, subject, key, value)):
        project.take_as_compiled(patched)


def take_back(project: Project, spec: Spec, key: Key) -> bool:
    """Remove a value that the workbench laid over another file's, if that is what it did."""
    then, subject = project.earlier[key.written].layer, _subject(spec, key)
    path = (*subject, *key.part[1:])
    if then.is_game or find(then.document, path) or not (keys := find(layer_at(then.path).document, path)):
        return False
    edit(project, then, keys, None)
    if not find(then.document, keys[:-1]) and _is_empty(layer_at(then.path), keys[:-1]):
        edit(project, then, keys[:-1], None)
    return True


def edit(project: Project, layer: Layer, keys: Keys, value: Any) -> None:
    file = project.own_name(layer) or ""
    with located(file):
        project.store.write_text(file, edited(project.store.text(file), keys, value))


def whole_entry(spec: Spec, table: str, name: str) -> dict[str, Any]:
    catalog = spec.catalogs[table]
    return {
        key: written_value(catalog.table.fields[key], value) for key, value in catalog.given(name).items()
    }


def _subject(spec: Spec, key: Key) -> Keys:
    """The keys that lead to a rule, or to a cell's entry."""
    if key.part:
        return key.setting, spec.catalogs[key.setting].name_of(key.part[0])
    return tuple((key.setting if key.setting.startswith("rules.") else f"scenario.{key.setting}").split("."))


def _layer_for(project: Project, spec: Spec, subject: Keys) -> Layer:
    """The topmost file that speaks of it or, if that is not the project's own, a home above that."""
    layers, (table, name, *_) = project.layers(), subject
    speaking = (
        at
        for at, layer in reversed(list(enumerate(layers)))
        if find(layer.document, subject)
        or (table in spec.catalogs and folded(name) in layer.sheet_rows(spec, table))
    )
    top = next(speaking, None)
    writable = {layer.path for layer in project.own_layers(table)}
    own = [layer for layer in layers[top:] if layer.path in writable]
    if table == "scenario" and subject[2:]:  # a game file has no attacker or defender of its own
        own = [layer for layer in own if not layer.is_game]
    if not own:
        raise StudyError(f"{project.study_name} is a link to a file outside the project, which is left alone")
    return own[0] if top is not None and own[0] is layers[top] else home_of(own)


def _write_rule(project: Project, layer: Layer, subject: Keys, value: Any) -> None:
    keys = find(layer.document, subject)
    if keys and layer.is_game:
        if value is None:
            raise StudyError("the game needs a value here; type one")
        if isinstance(value_at(layer.document, keys), Mapping):
            keys = (*keys, "default")
    # In a game file, a rule's dots are part of its name.
    edit(project, layer, keys or ((subject[0], ".".join(subject[1:])) if layer.is_game else subject), value)


def _write_cell(project: Project, spec: Spec, layer: Layer, entry: Keys, key: Key, value: Any) -> None:
    keys, column = find(layer.document, entry), key.part[1]
    if layer.is_game and not keys:  # its entry will replace the whole of the one that it extends
        edit(project, layer, entry, whole_entry(spec, *entry))
    cell = find(layer.document, (*entry, column)) or (*(keys or entry), column)
    edit(project, layer, cell, value)
    if value is None and not layer.is_game and given(project.study(), key) is not None:
        edit(project, layer, cell, "")  # which takes away what a lower file gives


def _patched(ruleset: Ruleset, subject: Keys, key: Key, value: Any) -> Ruleset | None:
    """What the changed game file compiles to. None if only compiling can tell."""
    if value is None or subject[0] == "scenario":
        return None
    if not key.part:
        name = ".".join(subject[1:])
        return replace(ruleset, rules={**ruleset.rules, name: replace(key.field, default=value)})
    table, row = ruleset.tables[key.setting], ruleset.tables[key.setting].entries.get(subject[1])
    if row is None or (isinstance(key.field, Whole) and isinstance(value, str)):  # a word, as in a sheet
        return None
    if isinstance(key.field, Dice):  # dice that name another stat change what the rules read
        old = row.get(key.part[1], key.field.default)
        if old is None or key.field.parse(old).stats != key.field.parse(value).stats:
            return None
    entries = {**table.entries, subject[1]: {**row, key.part[1]: value}}
    return replace(ruleset, tables={**ruleset.tables, key.setting: replace(table, entries=entries)})


def _is_empty(layer: Layer, keys: Keys) -> bool:
    return bool(find(layer.document, keys)) and value_at(layer.document, keys) == {}
