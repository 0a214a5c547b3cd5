"""A game file's tables of entries, such as its weapons and profiles."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from simlab import _limits as limits
from simlab._combat.analyses import changing_fields
from simlab._combat.game import PROFILES, Game
from simlab._dice.die import Die
from simlab._errors import StudyError, unknown
from simlab._gamefile.extending import Tables
from simlab._gamefile.fields import check_names, read_fields
from simlab._gamefile.rows import RowRules
from simlab._gamefile.written import Written
from simlab._protocol.fields import Entry, Field, Text, Whole, Wholes, parse_settings
from simlab._protocol.names import folded
from simlab._protocol.ruleset import Table

LIKE = "like"
_ASSUMED, _ALIASES = "assumed", "aliases"
_DEEPEST = 3


def read_tables(game: Game, written: Tables, stats: Sequence[str]) -> dict[str, Table]:
    """`stats` may be named in their dice."""
    names = list(written.get(("columns",), {}))
    columns = {}
    for name in names:
        check_names(written["columns", name], ("name", LIKE))
        columns[name] = read_fields(written["columns", name], names, stats)
    declared: dict[tuple[str, ...], Mapping[str, Field]] = {
        ("rules",): game.rules,
        ("scenario",): game.scenario,
        ("fighter",): game.stats,
        **{("columns", name): columns[name] for name in names},
    }
    for path, fields in declared.items():
        _count_values(fields, path, columns, written)
    if game.stats or game.changing or written.get((PROFILES,)):
        own = {**game.stats, **changing_fields(game)}
        columns[PROFILES] = {key: replace(it, follows=None) if it.follows else it for key, it in own.items()}
    entries = {name: _entries(written.get((name,), {}), fields) for name, fields in columns.items()}
    known = {name: {folded(entry): entry for entry in rows} for name, rows in entries.items()}
    for path, fields in declared.items():
        for key, setting in fields.items():
            for value in (setting.default, *setting.alternatives) if isinstance(setting, Entry) else ():
                _check_entry(written[path][key], setting, value, known)
    for name, rows in entries.items():
        for entry, row in rows.items():
            for key, value in row.items():
                _check_entry(written[name,][entry], columns[name][key], value, known)
    return {name: _table(name, fields, entries[name], written) for name, fields in columns.items()}


def _table(name: str, fields: Mapping[str, Field], entries: Mapping[str, Any], written: Tables) -> Table:
    def listed(key: str, known: Collection[str] | None = None) -> Iterator[tuple[str, str]]:
        for entry, row in written.get((name,), {}).items():
            if key not in fields and (given := row.get(key)):
                yield from ((entry, each) for each in given.names(known, "column"))

    rules = RowRules.read(written.get(("columns", name), {}), fields)
    return Table(
        {key: replace(it, required=True) if rules.is_always_given(key) else it for key, it in fields.items()},
        entries,
        noun=_singular(name),
        synonyms={alias: entry for entry, alias in listed(_ALIASES)},
        standings={f"{entry}.{column}": _ASSUMED for entry, column in listed(_ASSUMED, fields)},
        finish=rules if any(vars(rules).values()) else None,
    )


def _entries(declared: Mapping[str, Written], fields: Mapping[str, Field]) -> dict[str, dict[str, Any]]:
    """Each row, under the columns' own spellings. A row may be `like` one above it."""
    found: dict[str, dict[str, Any]] = {}
    known: dict[str, str] = {}
    for name, written in declared.items():
        with written.blamed():
            if known.setdefault(folded(Text().parse(name)), name) != name:
                raise StudyError(f"this is the same name as {known[folded(name)]}; rename one")
        row = {}
        for key, cell in sorted(written.items().items(), key=lambda pair: pair[0] != LIKE):
            if key == LIKE:
                original = known.get(folded(cell.words()), "")
                if original not in found:
                    raise cell.error(unknown("entry above this one", cell.value, found))
                row = dict(found[original])
                continue
            if key in (_ASSUMED, _ALIASES) and key not in fields:
                continue
            try:
                ((column, parsed),) = parse_settings({key: cell.value}, fields).items()
                if isinstance(parsed, Die):
                    cell.document.admit(parsed)
            except StudyError as error:
                problem = str(error).removeprefix(f"{key}: ")
                if isinstance(fields.get(key), Whole) and re.search("d[0-9]", str(cell.value)):
                    problem += f'; for {key} to take dice, give it a default in quotes, such as "d4" or "0"'
                raise cell.error(problem) from None
            row[column] = cell.value
        found[name] = row
    return found


def _check_entry(
    written: Written, setting: Field, value: Any, known: Mapping[str, Mapping[str, str]]
) -> None:
    if isinstance(setting, Entry) and not known[setting.table] and value is None:
        raise written.error(f"[{setting.table}] has no rows; add one")
    if isinstance(setting, Entry) and value is not None and folded(value) not in known[setting.table]:
        raise written.error(unknown(_singular(setting.table), value, known[setting.table].values()))


def _count_values(
    fields: Mapping[str, Field],
    path: tuple[str, ...],
    columns: Mapping[str, Mapping[str, Field]],
    written: Tables,
    above: tuple[str, ...] = (),
) -> int:
    """How many the fields come to, with those of the entries that they name."""
    count = 0
    for key, setting in fields.items():
        count += len(setting.default) if isinstance(setting, Wholes) else 1
        if isinstance(setting, Entry):
            table = setting.table
            if table in above or len(above) == _DEEPEST:
                raise written[path][key].error(
                    "tables may lead to one another three deep, and not in a circle; make this plain text"
                )
            count += _count_values(columns[table], ("columns", table), columns, written, (*above, table))
        if count > limits.GAME_VALUES.most:
            with written[path][key].blamed():
                limits.GAME_VALUES.check(count)
    return count


def _singular(table: str) -> str:
    return re.sub("ies$", "y", table).removesuffix("s").replace("_", " ") or table
