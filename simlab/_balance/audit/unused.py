"""Stats, rules and columns that change nothing."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from simlab._analysis.asking import stats_in_dice
from simlab._analysis.spacing import spread
from simlab._analysis.sweeps import each_answer
from simlab._balance.audit.context import Context, Unsupported, shared
from simlab._balance.audit.grids import ROUNDING
from simlab._balance.audit.variations import other_values, row_of, variations_of
from simlab._balance.costs import COSTS
from simlab._protocol.fields import Entry, Number, Text, Whole
from simlab._protocol.names import folded
from simlab._study.audit_plan import ATTACK, CHECK, FIGHT, SIDES, Changes
from simlab._study.schema import Key
from simlab._study.spec import Spec

_QUICKEST_FIRST = (CHECK, ATTACK, FIGHT, "skirmish", "scenes")
_ROUNDS = ((1, 2), (6, 2), (24, 6))
"""The cases, and the other values, of ever wider searches. Most keys show their effect in the first."""
_TRIALS, _TURNS = 200, 30
_FAR = (3, 10, 30)


@dataclass(frozen=True, eq=False)
class _Suspect:
    name: str
    """As the game's file has it: "fighter.luck", "rules.tie"."""
    read_as: tuple[str, ...]
    changes: Sequence[tuple[Changes, Changes]]
    """Pairs that differ only in it."""
    key: Key
    values: Sequence[Any]
    lower: Mapping[Any, Sequence[tuple[Changes, Changes]]]
    """The changes to each low value. A game may well refuse these, as it does a divisor of 0."""


class Idle(NamedTuple):
    name: str
    key: Key
    values: Sequence[Any]
    """Those that were tried."""
    read_in: list[str]
    spec: Spec
    rows: list[Changes]
    """Two that differ only in it."""


class Unused(NamedTuple):
    tried: int
    mixes: int
    """Of the game's other keys, in which each that is read was tried."""
    idle: list[Idle]


def unused(context: Context) -> Unused:
    if context.has_own_plan and not context.is_declared:
        raise Unsupported(
            f"it is for a game of your own, or your copy of {context.ruleset.name}; try simlab rulings"
        )
    suspects = list(_suspects(context))
    if not suspects:
        raise Unsupported("there is nothing to vary; add stats under [fighter], or numbers under [rules]")
    unread = [
        each for each in suspects if not any(_is_read(context, each, name) for name in _analyses(context))
    ]
    idle = [] if context.has_own_plan else _idle(context, [each for each in suspects if each not in unread])
    idle = _idle_when_lowered(context, idle)
    analysis = next(name for name in (ATTACK, CHECK, FIGHT) if name in context.ruleset.analyses)
    spec, found = context.asking(analysis), []
    for each in (*unread, *idle):
        if not any(context.is_intended("unused", name) for name in (each.name, each.name.partition(".")[2])):
            read_in = [name for name in _analyses(context) if _is_read(context, each, name)]
            rows: list[Changes] = [row_of(context, analysis, case) for case in each.changes[0]]
            found.append(Idle(each.name, each.key, each.values, read_in, spec, rows))
    return Unused(len(suspects), len(variations_of(context).cases(_ROUNDS[-1][0], rules=True)), found)


def _analyses(context: Context) -> list[str]:
    """The quickest first. Whatever a game file's ttk reads, its duel does."""
    offered = context.ruleset.analyses
    others = [name for name in offered if name != "ttk" or not context.is_declared]
    return [name for name in dict.fromkeys([*_QUICKEST_FIRST, *others]) if name in offered]


def _suspects(context: Context) -> Iterator[_Suspect]:
    variations = variations_of(context)
    groups: dict[str, list[Key]] = {}
    for key, own in variations.own.items():
        side, _, stat = key.setting.partition(".")
        if own is not None and variations.others[key]:
            name = f"fighter.{stat}" if side in SIDES else key.setting if stat else f"scenario.{side}"
            groups.setdefault(name if context.is_declared else key.setting, []).append(key)
    for name, keys in groups.items():
        own = variations.own[keys[0]]
        values = _widened(keys[0], own, variations.others[keys[0]])
        changes = [({key: own}, {key: value}) for value in values for key in keys]
        lower = {low: [({key: own}, {key: low}) for key in keys] for low in _lower(keys[0], own, values)}
        stat = name.removeprefix("fighter.")
        read_as = [key.setting for key in keys] + [f"{squad}.{stat}" for squad in ("red", "blue")]
        if stat != "profile":
            yield _Suspect(name, tuple(read_as), changes, keys[0], [own, *values], lower)
    tables = set()
    for holder, name in variations.own.items():
        is_held = holder.setting.startswith(SIDES[0]) and name is not None
        if is_held and isinstance(holder.field, Entry) and holder.field.table not in tables:
            tables.add(holder.field.table)
            yield from _columns(context, holder, holder.field.table, name)


def _columns(context: Context, holder: Key, table: str, held: str) -> Iterator[_Suspect]:
    """Both sides hold the entry that is changed, since a column may count for the one who is attacked."""
    catalog, variations = context.spec.catalogs[table], variations_of(context)
    if holder.setting.endswith(".profile"):
        return
    holders = [key for key in variations.own if isinstance(key.field, Entry) and key.field.table == table]
    for column, kind in catalog.table.fields.items():
        # These may be for people, or for the audit.
        if type(kind) is Text or folded(column) in (*COSTS, "class", *(context.plan.unpriced or ())):
            continue
        seen = [catalog[name][column] for name in catalog.names]
        key, own = context.spec.schema.key(f"{table}.{held}.{column}"), catalog[held][column]
        values = _widened(key, own, other_values(context, kind, own, [v for v in seen if v is not None]))
        lows, pairs = _lower(key, own, values), dict[Any, list[tuple[Changes, Changes]]]()
        for value in [*values, *lows] if own is not None else ():
            for name in dict.fromkeys([held, *spread(catalog.names, 3)]):
                cell, both = context.spec.schema.key(f"{table}.{name}.{column}"), dict.fromkeys(holders, name)
                pairs.setdefault(value, []).append(({**both, cell: own}, {**both, cell: value}))
        if changes := [pair for value in values for pair in pairs.get(value, ())]:
            name = f"{table}.{column}"
            yield _Suspect(name, (name,), changes, key, [own, *values], {low: pairs[low] for low in lows})


def _widened(key: Key, own: Any, near: Sequence[Any]) -> list[Any]:
    """A threshold may be far from the value in force."""
    if not isinstance(kind := key.field, Whole | Number) or own is None:
        return list(near)
    least = kind.low if kind.low > Whole.low else min(own, *near, 1)
    far = [min(max(own + way * by, least), kind.high) for by in _FAR for way in (1, -1)]
    return [value for value in dict.fromkeys([*spread(near, 4), *far]) if value != own]


def _lower(key: Key, own: Any, tried: Sequence[Any]) -> list[Any]:
    """Zero, and values below the one in force, as far as the field allows."""
    if not isinstance(kind := key.field, Whole | Number) or own is None:
        return []
    found = [0, *(own - by for by in (1, 2, *_FAR)), *([kind.low] if kind.low > Whole.low else [])]
    return [v for v in dict.fromkeys(found) if kind.low <= v <= kind.high and v not in (own, *tried)]


def _is_read(context: Context, suspect: _Suspect, analysis: str) -> bool:
    stat = folded(suspect.name.removeprefix("fighter."))
    return any(context.reads(key, analysis) for key in suspect.read_as) or stat in _in_dice(context)


@shared
def _in_dice(context: Context) -> set[str]:
    return stats_in_dice(context.spec)


def _idle_when_lowered(context: Context, suspects: list[_Suspect]) -> list[_Suspect]:
    """Those that low values do not clear either. That one is refused does not show that the key counts."""
    left = []
    for each in suspects:
        lows = [low for low, pairs in each.lower.items() if _is_accepted(context, each, pairs[0][1])]
        changes = [pair for low in lows for pair in each.lower[low]]
        if not lows or _idle(context, [replace(each, changes=changes)], refusal_counts=False):
            left.append(replace(each, values=[*each.values, *lows]))
    return left


def _is_accepted(context: Context, suspect: _Suspect, case: Changes) -> bool:
    """Whether any analysis that reads the suspect has figures for this case."""
    for analysis in (name for name in _analyses(context) if _is_read(context, suspect, name)):
        with suppress(Unsupported):
            variations_of(context).grid(analysis, [case], _TRIALS, _TURNS)
            return True
    return False


def _idle(context: Context, suspects: list[_Suspect], *, refusal_counts: bool = True) -> list[_Suspect]:
    variations = variations_of(context)
    for count, changes_each in _ROUNDS:
        cases = variations.cases(count, rules=True)
        for analysis in _analyses(context):
            pairs = [
                (each, [{**case, **side} for side in each.changes[turn % len(each.changes)]])
                for each in suspects
                if _is_read(context, each, analysis)
                for number, case in enumerate(cases)
                for turn in _turns(each, number, changes_each, count == _ROUNDS[-1][0])
            ]
            if pairs and (analysis not in ("skirmish", "scenes") or count > 1):
                ask = partial(_differences, context, analysis)
                differs = each_answer(ask, [pair for _, pair in pairs], lambda _: refusal_counts, Unsupported)
                cleared = {each for (each, _), moved in zip(pairs, differs, strict=True) if moved}
                suspects = [each for each in suspects if each not in cleared]
    return suspects


def _turns(suspect: _Suspect, case: int, count: int, thorough: bool) -> range:
    """The changes to try on one case. A thorough search tries all of them on the study's own."""
    every = len(suspect.changes)
    return range(every) if thorough and not case else range(case * count, case * count + min(count, every))


def _differences(context: Context, analysis: str, pairs: Sequence[Sequence[Changes]]) -> Any:
    """For each pair of cases, whether any figure differs."""
    grid = variations_of(context).grid(analysis, [case for pair in pairs for case in pair], _TRIALS, _TURNS)
    figures = grid.results.figures(grid.results.kinds)
    return ~np.isclose(figures[::2], figures[1::2], 0, ROUNDING, equal_nan=True).all(axis=1)
