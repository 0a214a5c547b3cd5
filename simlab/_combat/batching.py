"""From a study's rows to lineups."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import repeat
from math import prod
from operator import getitem, is_
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simlab._combat.game import FIGHTS, OPTIMAL, PROFILE, PROFILES, Game, policy_key
from simlab._combat.lineup import BAND, BOTTOM, DUELLISTS, GIVEN, SQUADS, Lineup, Member, Parameter
from simlab._dice.building import constant
from simlab._protocol import fields
from simlab._protocol.fields import Field, default_of, under
from simlab._protocol.figures import Figures
from simlab._protocol.record import Record
from simlab._protocol.ruleset import Columns, each
from simlab._rules import syntax

_LARGEST_BOTTOM = 1_000_000
# A lineup goes to a worker whole, so a long sweep is cut into several.
_MOST_CASES = 1 << 16

Coded = dict[str, tuple[list[Any], tuple[Any, ...]]]
"""For each key, every owner's number or column of numbers, and the dice or words that they stand for."""


def lineups(
    game: Game, analysis: str, scenario: Mapping[str, Field], options: Sequence[str], rows: Columns
) -> tuple[tuple[int, ...], list[tuple[Lineup, NDArray[np.intp]]]]:
    """The shape of the rows, and each lineup with the flat places of its cases among them."""
    sides = SQUADS if isinstance(scenario.get(SQUADS[0]), fields.Squad) else DUELLISTS
    shared = {**game.scenario, **under("rules", game.rules)}
    given = {
        key: _plain(rows[key]) if key in scenario or key not in game.scenario else _default(setting, rows)
        for key, setting in shared.items()
    }
    members, fighters = _fighters(game, sides, scenario, rows)
    stats = _coded(_leaves_of_each(game, fighters, rows))
    settings = _coded([dict(_leaves(game, shared, given, rows))])
    own_keys = (*options, "max_turns")
    deciding = [given[key] for key in _shaping_keys(game, analysis) if key in given]
    for state in game.spending:
        deciding += [_mapped(lambda policy: policy == OPTIMAL, own[policy_key(state)]) for own in fighters]
    kinds = _mapped(lambda *parts: parts, *members, *(_plain(rows[key]) for key in own_keys), *deciding)
    columns = [column for coded in (stats, settings) for owners, _ in coded.values() for column in owners]
    shapes = {column.shape for column in (kinds, *columns) if isinstance(column, np.ndarray)}
    shape = np.broadcast_shapes(rows["max_turns"].shape, *shapes)
    found = []
    for (red, blue, *chosen), places in _by_kind(kinds, shape):
        for begin in range(0, len(places), _MOST_CASES):
            own = places[begin : begin + _MOST_CASES]
            parts = (_parameters(coded, len(red) + len(blue), shape, own) for coded in (stats, settings))
            keys = Record(dict(zip(own_keys, chosen, strict=False)))
            found.append(
                (Lineup(game, analysis, sides, (red, blue), keys, next(parts), next(parts), len(own)), own)
            )
    return shape, found


def _plain(column: NDArray[Any]) -> Any:
    """Most keys are not swept, and are far quicker to work with as they are."""
    return column.item() if column.size == 1 else column


def _mapped(function: Callable[..., Any], *columns: Any) -> Any:
    """As `each`, but plain values stay plain."""
    if np.ndarray not in map(type, columns):
        return function(*columns)
    return each(
        function, *(it if isinstance(it, np.ndarray) else np.fromiter([it], object) for it in columns)
    )


def _shaping_keys(game: Game, analysis: str) -> Iterator[str]:
    """The settings that decide how a turn is laid out. In a time-to-kill, only one fighter acts."""
    if not game.fight or analysis not in FIGHTS or analysis == "ttk":
        return
    for formula in (game.fight.initiative_ties, game.fight.lots):
        nodes = syntax.nodes_in(formula)
        yield from (node.text for node in nodes if isinstance(node, syntax.Name | syntax.Member))


def _by_kind(kinds: Any, shape: tuple[int, ...]) -> Iterator[tuple[Any, NDArray[np.intp]]]:
    numbers: dict[Any, int] = {}
    numbered = np.asarray(_mapped(lambda kind: numbers.setdefault(kind, len(numbers)), kinds), np.intp)
    flat = np.broadcast_to(numbered, shape).ravel()
    parts = np.split(np.argsort(flat, kind="stable"), np.bincount(flat).cumsum()[:-1])
    return zip(numbers, parts, strict=True)


def _parameters(coded: Coded, count: int, shape: tuple[int, ...], places: NDArray[np.intp]) -> Record:
    @cache
    def cells(own_shape: tuple[int, ...]) -> NDArray[np.intp]:
        """Where each case is in a column of this shape."""
        return np.broadcast_to(np.arange(prod(own_shape)).reshape(own_shape), shape).ravel().take(places)

    found = {}
    for key, (owners, options) in coded.items():
        first, *others = own = owners[:count]
        if set(map(type, own)) != {int}:
            numbers = np.empty((len(own), len(places)), np.int64)
            for row, column in zip(numbers, own, strict=True):
                row[:] = column if type(column) is int else column.take(cells(column.shape))
            found[key] = Parameter.of(numbers, options)
        elif others.count(first) < len(others):
            found[key] = Parameter.of(np.array(own)[:, None], options)
        else:
            found[key] = Parameter(0, options=(options[first],)) if options else Parameter(first)
    return Record(found)


def _default(setting: Field, rows: Columns) -> Any:
    """Of a key that this analysis does not offer."""
    if not setting.follows:
        return default_of(setting)
    key, _, last = setting.follows.rpartition(".")
    return _mapped(getitem, _plain(rows[key]), int(last)) if last.isdigit() else _plain(rows[setting.follows])


def _fighters(
    game: Game, sides: tuple[str, str], scenario: Mapping[str, Field], rows: Columns
) -> tuple[list[Any], list[dict[str, Any]]]:
    """Each side's members, and each fighter's keys. A row with fewer fighters repeats its own."""
    unset = dict.fromkeys([*game.startable, *([PROFILE] if PROFILES in game.tables else [])])
    usual = unset | {key: _default(setting, rows) for key, setting in game.stats.items()}
    if sides == DUELLISTS:
        given = (
            {key: _plain(rows[f"{side}.{key}"]) for key in usual if f"{side}.{key}" in scenario}
            for side in sides
        )
        return [(Member(side, side),) for side in sides], [usual | own for own in given]
    squads = [_plain(rows[side]) for side in sides]
    members = [_mapped(lambda own: tuple(Member(it.name, it.group) for it in own), squad) for squad in squads]
    everyone, offered = _mapped(tuple.__add__, *squads), scenario[sides[0]]
    assert isinstance(offered, fields.Squad)
    count = int(np.max(_mapped(len, everyone)))
    bodies = [_mapped(lambda them, at: them[at % len(them)], everyone, at) for at in range(count)]
    return members, [
        usual | {key: _alike(_mapped(getitem, body, key)) for key in offered.members} for body in bodies
    ]


def _alike(column: Any) -> Any:
    """A column as a plain value, if it has but one."""
    is_even = isinstance(column, np.ndarray) and all(map(is_, column.flat, repeat(column.flat[0])))
    return column.flat[0] if is_even else column


def _leaves_of_each(game: Game, fighters: list[dict[str, Any]], rows: Columns) -> list[dict[str, Any]]:
    known: dict[tuple[int, ...], dict[str, Any]] = {}
    for own in fighters:
        if (same := tuple(map(id, own.values()))) not in known:
            found = known[same] = dict(_leaves(game, game.stats, own, rows))
            if PROFILE in own:
                found[PROFILE] = _mapped(lambda profile: profile.name if profile else "", own[PROFILE])
            for name in game.startable:
                found |= _leaves(game, {name: fields.Whole()}, own, rows)
    return [known[tuple(map(id, own.values()))] for own in fighters]


def _fraction(number: Any) -> Fraction:
    if isinstance(number, float):
        return Fraction(str(number)).limit_denominator(_LARGEST_BOTTOM)
    return Fraction(number if isinstance(number, int) else 0)


def _leaves(
    game: Game, settings: Mapping[str, Field], columns: Mapping[str, Any], rows: Columns
) -> Iterator[tuple[str, Any]]:
    """Each value as whole numbers, dice or words."""
    for key, setting in settings.items():
        column = columns[key]
        if setting.default is None:
            yield f"{key} {GIVEN}", _whole(_mapped(lambda value: value is not None, column))
        if isinstance(setting, fields.Entry):
            table, catalogs = game.tables[setting.table].fields, _plain(rows[setting.table])
            first = next(
                iter(game.tables[setting.table].entries), None
            )  # it stands in for one that is not given
            entries = _mapped(partial(_entry, first), column, catalogs)
            yield key, _mapped(getitem, entries, "name")
            yield from _cells(game, key, table, entries, rows)
        elif isinstance(setting, fields.Wholes | Figures):
            for at in range(len(setting.default)):
                yield f"{key}.{at}", _whole(_mapped(getitem, column, at))
        elif isinstance(setting, fields.Number | fields.Distance):
            exact = _mapped(_fraction, column)
            yield key, _whole(_mapped(lambda fraction: fraction.numerator, exact))
            yield f"{key} {BOTTOM}", _whole(_mapped(lambda fraction: fraction.denominator, exact))
            if isinstance(setting, fields.Distance):
                yield f"{key} {BAND}", _mapped(lambda value: value if isinstance(value, str) else "", column)
        elif isinstance(setting, fields.SomeOf):
            yield key, _whole(_mapped(_bits, column, tuple(setting.options)))
        elif isinstance(setting, fields.Whole | fields.Boolean):
            is_plain = isinstance(column, np.ndarray) and column.dtype != object
            yield key, _whole(column if is_plain else _mapped(lambda value: value or 0, column))
        else:
            nothing = constant(0) if isinstance(setting, fields.Dice) else ""
            yield key, _mapped(lambda value, other: other if value is None else value, column, nothing)


def _cells(
    game: Game, key: str, table: Mapping[str, Field], entries: Any, rows: Columns
) -> Iterator[tuple[str, Any]]:
    """Many rows hold the same few entries, so each of those is read once."""
    codes = None
    if isinstance(entries, np.ndarray) and not any(isinstance(it, fields.Entry) for it in table.values()):
        _, first, codes = np.unique(_whole(_mapped(id, entries)), return_index=True, return_inverse=True)
        entries, codes = entries.take(first), codes.reshape(entries.shape)
    cells = {f"{key}.{name}": _alike(_mapped(getitem, entries, name)) for name in table}
    for name, leaf in _leaves(game, under(key, table), cells, rows):
        yield name, leaf.take(codes) if codes is not None and isinstance(leaf, np.ndarray) else leaf


def _entry(first: str | None, given: Any, catalog: Any) -> Any:
    return given if isinstance(given, Record) else catalog[given or first]


def _bits(chosen: Sequence[str], options: Sequence[str]) -> int:
    return sum(1 << options.index(word) for word in chosen)


def _whole(column: Any) -> Any:
    return column.astype(np.int64) if isinstance(column, np.ndarray) else int(column)


def _coded(owners: Sequence[Mapping[str, Any]]) -> Coded:
    found = {}
    for key, first in owners[0].items():
        columns = [owner[key] for owner in owners]
        codes: dict[Any, int] = defaultdict(lambda: len(codes))  # noqa: B023
        if not (type(first) is int or (isinstance(first, np.ndarray) and first.dtype != object)):
            columns = [_whole(_mapped(codes.__getitem__, column)) for column in columns]
        found[key] = columns, tuple(codes)
    return found
