"""Setting values, and adding, renaming and deleting entries. Each goes in the file that it belongs in."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from simlab import _limits as limits
from simlab._analysis.cases import prepare
from simlab._errors import StudyError
from simlab._lab.layers import Layer, home_of
from simlab._lab.project import Project
from simlab._lab.situation import armoury_of, changed, weapon_key, weapons_in
from simlab._lab.toml_edits import Keys, find, renamed
from simlab._lab.values import as_written, shown
from simlab._lab.writing import edit, take_back, whole_entry, write_value
from simlab._protocol.fields import Text
from simlab._protocol.names import folded
from simlab._study.loading import load
from simlab._study.rows import Rows
from simlab._study.schema import Key, parse_value
from simlab._study.spec import Spec
from simlab._study.writing import written_value

_MOST_CONCERNED = 6
"""A port changes every weapon. Those that a rebalancing changes come last."""


def is_in_files(spec: Spec, key: Key) -> bool:
    """Rules and tables belong to the game. The scenario is only what the page is asking."""
    return key.setting in spec.catalogs or key.setting.startswith("rules.")


def parsed(spec: Spec, typed: Mapping[str, Any]) -> dict[Key, Any]:
    written = {(key := spec.schema.key(name)): as_written(key.field, each) for name, each in typed.items()}
    return {key: None if v is None else parse_value(key, v, spec.folder) for key, v in written.items()}


def apply(project: Project, changes: Mapping[str, Any]) -> None:
    """A proposal's die belongs with its other numbers, so that goes in the files too."""
    set_values(project, changes, project.study().schema.analysis, all_in_files=True)


def set_values(
    project: Project, typed: Mapping[str, Any], analysis: str | None = None, *, all_in_files: bool = False
) -> None:
    """All of them or none. A blank is the default."""
    situation = project.situation()
    analysis, chosen = analysis or situation.analysis, situation.chosen
    spec = situation.spec(analysis)
    changes = parsed(spec, typed)
    after = changed(spec, changes)
    _refuse_if_worse(spec, after)
    after_rows = Rows(after)
    for key, value in changes.items():
        if key.part and key.setting not in spec.catalogs:  # one number of a list, or one group of a squad
            key, value = spec.schema.key(key.setting), after.values[key.setting]
        written = None if value is None else written_value(key.field, value)
        situation = situation.overriding(analysis, {}, [key.written])
        if all_in_files or is_in_files(spec, key):
            write_value(project, spec, key, written)
            if key in situation.study.swept_keys:  # or the sweep's first value would hide it
                situation = situation.overriding(analysis, {key.written: written})
            continue
        if shown(Rows(situation.spec(analysis)), key) != shown(after_rows, key):
            situation = situation.overriding(analysis, {key.setting: written})
    missing = [name for name in weapons_concerned(after, changes) if name not in weapons_in(spec)]
    if missing and (weapon := weapon_key(spec)):
        wanted = [*missing, *weapons_in(spec)][: limits.LAB_WEAPONS]
        situation = situation.overriding(analysis, {weapon.setting: wanted})
    if situation.chosen != chosen:
        project.keep(situation)
    project.check()


def reset(project: Project, name: str, analysis: str | None = None) -> None:
    situation = project.situation()
    analysis = analysis or situation.analysis
    if name in situation.overrides(analysis):
        project.keep(situation.overriding(analysis, {}, [name]))
    if earlier := project.earlier.get(name):
        spec = situation.spec(analysis)
        if take_back(project, spec, spec.schema.key(name)):
            project.check()
        else:
            set_values(
                project, {name: earlier.value if name.startswith("rules.") else earlier.given}, analysis
            )


def compare_weapons(project: Project, names: Sequence[str]) -> None:
    situation = project.situation()
    spec = situation.spec()
    if key := weapon_key(spec):
        catalog = spec.catalogs[armoury_of(spec) or ""]
        if not names:
            raise StudyError(f"keep at least one {catalog.table.noun}; add another before removing this one")
        if len(names) > limits.LAB_WEAPONS:
            raise StudyError(f"the workbench compares up to {limits.LAB_WEAPONS} at once; remove one first")
        project.keep(situation.overriding(situation.analysis, {key.setting: [*map(catalog.name_of, names)]}))


def add_entry(project: Project, table: str, name: str, source: str | None) -> None:
    """With the figures that `source` has now, or with the defaults."""
    spec = project.situation().spec()
    name = _new_name(spec, table, name)
    edit(
        project,
        home_of(project.own_layers(table)),
        (table, name),
        whole_entry(spec, table, source) if source else {},
    )
    project.check()
    if table == armoury_of(spec):
        compare_weapons(project, [*weapons_in(spec)[: limits.LAB_WEAPONS - 1], name])


def rename_entry(project: Project, table: str, name: str, to: str) -> None:
    spec = (situation := project.situation()).spec()
    to = _new_name(spec, table, to, name)
    with _harming_no_study(project):
        for layer, keys in _places(project, spec, table, name):
            file = project.own_name(layer) or ""
            project.store.write_text(file, renamed(project.store.text(file), keys, to))
    if situation.chosen:
        project.keep(situation.renaming(table, name, to))


def delete_entry(project: Project, table: str, name: str) -> None:
    with _harming_no_study(project):
        for layer, keys in _places(project, project.situation().spec(), table, name):
            edit(project, layer, keys, None)


def fixed_entries(project: Project, spec: Spec, table: str) -> dict[str, str]:
    """Why each entry that cannot be renamed or deleted here cannot be, by its folded name."""
    layers, reasons = project.layers(), {}
    for name in spec.catalogs[table].table.entries:
        if not any(layer.is_game and find(layer.document, (table, name)) for layer in layers):
            reasons[folded(name)] = f"it is part of {spec.ruleset.name}"
    for layer in layers:
        if not project.own_name(layer):
            reasons |= dict.fromkeys(
                map(folded, layer.document.get(table, {})), "it is not in this project's files"
            )
        if sheet := layer.sheet(table):
            reasons |= dict.fromkeys(layer.sheet_rows(spec, table), f"it is a row of {sheet.name}")
    return reasons


def _refuse_if_worse(before: Spec, after: Spec) -> None:
    """A question with no answer may take several changes to mend, so none of those is refused."""
    Rows(after)
    try:
        prepare(after)
    except StudyError as refusal:
        try:
            prepare(before)
        except StudyError:
            return
        raise refusal from None


def weapons_concerned(spec: Spec, changes: Mapping[Key, Any]) -> list[str]:
    """Those that are edited, or held by a profile that is chosen. Their figures should be on show."""
    weapon, table = weapon_key(spec), armoury_of(spec) or ""
    if weapon and any(key.setting == weapon.field.preset and value for key, value in changes.items()):
        return [str(shown(Rows(spec.with_axes([])), weapon))]
    edited = [spec.catalogs[table].name_of(key.part[0]) for key in changes if key.setting == table]
    return list(dict.fromkeys(reversed(edited)))[:_MOST_CONCERNED][::-1]


def _new_name(spec: Spec, table: str, typed: str, instead_of: str = "") -> str:
    catalog, name = spec.catalogs[table], Text().parse(typed)
    taken = {*map(folded, [*catalog.names, *catalog.table.synonyms])} - {folded(instead_of)}
    if folded(name) in taken:
        raise StudyError(f"there is already a {catalog.table.noun} named {name!r}; choose another name")
    return name


def _places(project: Project, spec: Spec, table: str, name: str) -> list[tuple[Layer, Keys]]:
    if reason := fixed_entries(project, spec, table).get(folded(name)):
        raise StudyError(f"{name} cannot be renamed or deleted here, as {reason}")
    layers = project.own_layers(table)
    return [(layer, keys) for layer in layers if (keys := find(layer.document, (table, name)))]


@contextmanager
def _harming_no_study(project: Project) -> Iterator[None]:
    def mistake(name: str) -> str | None:
        try:
            Rows(load(project.folder / name)).record()
        except StudyError as error:
            return str(error)
        return None

    sound = [name for name in project.studies() if not mistake(name)]
    yield
    for name in sound:
        if found := mistake(name):
            raise StudyError(f"{name} still needs it by that name; change that under Rules first ({found})")
