"""Where to look when a comparison has no sweep: a row for each change, in which that change shows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from simlab._analysis.asking import is_read
from simlab._analysis.results import kinds_of
from simlab._analysis.spacing import spread
from simlab._balance.compare_changes import exact_changes
from simlab._balance.costs import COSTS
from simlab._balance.scenes import at_distances, choices_of, figures_in, other_choices, role_key
from simlab._errors import located
from simlab._protocol.fields import Entry
from simlab._study.audit_plan import ATTACK, Changes, plan_of
from simlab._study.axes import Axis
from simlab._study.rows import Rows
from simlab._study.schema import Key
from simlab._study.spec import Spec

_MOST_SEARCHED, _MOST_WEAPONS = 50, 20


class Focus(NamedTuple):
    old: Spec
    new: Spec
    unseen: list[Key]
    """The changes that showed in no exchange that was tried."""


def changed_keys(old: Spec, new: Spec) -> dict[Key, Any]:
    """The new value of each rule, and of each cell of a table, that differs and could change a figure."""
    before, after = (Rows(spec.with_axes([])) for spec in (old, new))
    found: dict[Key, Any] = {}
    read = {name for each in new.ruleset.analyses.values() for name in each.reads or ()}
    for name in (name for name in old.schema.settings if name.startswith("rules.")):
        if name in new.schema.settings and not old.schema.settings[name].follows:
            was, now = (rows.value_of(old.schema.key(name)).flat[0] for rows in (before, after))
            found |= {old.schema.key(name): now} if was != now else {}
    for table in (table for table in old.catalogs if table in new.catalogs):
        one, other = old.catalogs[table], new.catalogs[table]
        unplayed = {column for column in (*COSTS, "class") if f"{table}.{column}" not in read}
        columns, names = (
            [it for it in one.table.fields if it in other.table.fields.keys() - unplayed],
            set(other.names),
        )
        for name in (name for name in one.names if name in names):
            differing = (column for column in columns if one[name][column] != other[name][column])
            found |= {old.schema.key(f"{table}.{name}.{column}"): other[name][column] for column in differing}
    return found


def focused(old: Spec, new: Spec) -> Focus:
    """The two, with rows added to any that they share. Keys that either sets stand still."""
    with located(new.path):
        changes = changed_keys(old, new)
    bare, fixed = old.with_axes([]), {*old.values, *new.values}

    def are_open(scenes: Sequence[Changes]) -> list[Changes]:
        own = ({key: it for key, it in scene.items() if key.setting not in fixed} for scene in scenes)
        return [scene for scene in own if all(_takes(new, key, it) for key, it in scene.items())]

    holdings = {key: are_open(_holdings(bare, key)) for key in changes}
    found, unseen = {key: scenes[:1] for key, scenes in holdings.items()}, []
    if old.schema.analysis == ATTACK and changes:
        found = _showing(bare, changes, holdings)
        unseen = [key for key in changes if not found[key]][:_MOST_SEARCHED]
        for scenes_for in _searches(bare, changes) if unseen else ():
            pools = {
                key: are_open([{**scene, **held} for held in holdings[key] for scene in scenes_for(key)])
                for key in unseen
            }
            found |= {key: scenes[:1] for key, scenes in _showing(bare, changes, pools).items()}
            unseen = [key for key in unseen if not found[key]]
    steps = list(old.axes[0].steps) if old.axes else [{}]
    for scene in (scene for scenes in found.values() for scene in scenes):
        if scene not in steps:
            steps.append(scene)
    steps = _distinct(bare, steps) if len(steps) > 1 else steps
    axes = (Axis.linked(steps),) if len(steps) > 1 else ()
    return Focus(old.with_axes(axes), new.with_axes(axes), unseen)


def _takes(spec: Spec, key: Key, value: Any) -> bool:
    """Another version of a game may lack a key or an entry."""
    is_entry = isinstance(key.field, Entry) and isinstance(value, str)
    return key.setting in spec.schema.settings and (
        not is_entry or value in choices_of(spec, spec.schema.key(key.setting))
    )


def _distinct(spec: Spec, steps: Sequence[Changes]) -> list[Changes]:
    """Without those that only spell out what another leaves to the defaults."""
    rows = Rows(spec.with_axes([axis := Axis.linked(steps)]))
    labels = zip(*(rows.flat(rows.shown(key)).tolist() for key in axis.keys), strict=True)
    first = {repr(label): step for label, step in reversed(list(zip(labels, steps, strict=True)))}
    return [step for step in steps if step in first.values()]


def _holdings(spec: Spec, change: Key) -> list[Changes]:
    """Each way of bringing a changed entry into play. A rule needs none."""
    if change.setting not in spec.catalogs:
        return [{}]
    name = spec.catalogs[change.setting].name_of(change.part[0])
    keys = (key for key in map(spec.schema.key, spec.analysis.scenario) if is_read(spec.schema, key))
    return [{key: name} for key in keys if isinstance(key.field, Entry) and key.field.table == change.setting]


def _searches(spec: Spec, changes: Mapping[Key, Any]) -> Iterator[Callable[[Key], Sequence[Changes]]]:
    """Each gives scenes in which a change might show. The plainest come first."""
    weapon = role_key(spec, "weapon")
    table = weapon.field.table if weapon and isinstance(weapon.field, Entry) else None
    held: Any = Rows(spec).value_of(weapon).flat[0] if weapon and table else None

    def distances(change: Key) -> list[Changes]:
        entry = spec.catalogs[change.setting][change.part[0]] if change.setting == table else held or {}
        return at_distances(spec, [changes[change], *entry.values()])

    yield distances
    choices = other_choices(spec)
    yield lambda _: choices
    stated = [part.changes for part in plan_of(spec).situations]
    yield lambda _: stated
    names = spread(spec.entry_names(table), _MOST_WEAPONS) if table else []
    armed = [{**scene, weapon: name} for scene in ({}, *stated) for name in names if weapon]
    yield lambda change: [] if change.setting == table else armed


def _showing(
    spec: Spec, changes: Mapping[Key, Any], pools: Mapping[Key, list[Changes]]
) -> dict[Key, list[Changes]]:
    """For each change made alone, the scenes of its pool in which a figure moves, the largest first."""
    tried = [(key, scene) for key, pool in pools.items() for scene in pool]
    found: dict[Key, list[Changes]] = {key: [] for key in pools}
    if not tried:
        return found
    kinds = kinds_of(spec)
    pairs = [own for key, scene in tried for own in (scene, {**scene, key: changes[key]})]
    before, after = figures_in(spec, pairs, list(kinds)).reshape(len(tried), 2, -1).swapaxes(0, 1)
    sizes = np.nan_to_num(abs(exact_changes(kinds, before, after).shift)).max(axis=1).round(9)
    for at in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)].tolist():
        found[tried[at][0]].append(tried[at][1])
    return found
