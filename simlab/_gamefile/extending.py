"""Laying a game file over the ones that it extends."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from simlab._errors import quoted, unknown
from simlab._gamefile.written import Document, Written
from simlab._protocol.names import folded

FORMAT = 1
PLAIN_KEYS = ("format", "name", "about", "unit", "turn", "extends", "like")
FIELD_TABLES = ("rules", "scenario", "fighter")
TABLES = (
    *FIELD_TABLES,
    "state",
    "conditions",
    "columns",
    "profiles",
    "formulas",
    "check",
    "actions",
    "fight",
)
LATER_TABLES = ("terms", "everyone", "spending", "targeting", "refusals", "analyses")
"""A game may have a table of entries under one of these names instead."""

_FORMULAS = ("formulas", "terms")

Tables = dict[tuple[str, ...], dict[str, Written]]
"""The keys of each table, such as ("fighter",) or ("columns", "weapons"). The plain keys are under ()."""


def laid_over(documents: Sequence[Document]) -> Tables:
    """The last document extends the one before it, and so on."""
    tables: Tables = defaultdict(dict)
    for document in documents:
        top = Written(document.tables, (), document).items()
        _check_format(top.get("format"))
        tables[()].pop("name", None)
        for table, columns in (top["columns"].items() if "columns" in top else {}).items():
            _lay(tables["columns", table], columns.items(), are_fields=True)
            tables["columns",][table] = columns
        for name, written in top.items():
            if name in PLAIN_KEYS:
                tables[()][name] = written
            elif name in tables["columns",] or name == "profiles":
                _lay(tables[name,], written.items(limit=None))
            elif name not in (*TABLES, *LATER_TABLES):
                raise written.error(
                    _misplaced(name, written, [*PLAIN_KEYS, *TABLES, *LATER_TABLES, *tables["columns",]])
                )
            elif name == "actions":
                # New actions come first, or an inherited one that can always be taken would hide them.
                own = written.items()
                tables[name,] = (
                    {key: own[key] for key in own if key not in tables[name,]} | tables[name,] | own
                )
            elif name in _FORMULAS:  # either kind replaces the other
                own = written.items()
                for kind in set(_FORMULAS) - {name} - tables["columns",].keys():
                    replaced = set(map(_name_of, own))
                    tables[kind,] = {
                        key: it for key, it in tables[kind,].items() if _name_of(key) not in replaced
                    }
                _lay(tables[name,], own)
            elif name != "columns":
                _lay(tables[name,], written.items(), are_fields=name in FIELD_TABLES)
    return tables


def _misplaced(name: str, written: Written, known: Sequence[str]) -> str:
    if name.endswith("_file"):
        return f"a game file names no sheets; put {name} in a study, or in house rules for --include"
    problem = str(unknown("key", name, known))
    if problem.endswith("?"):
        return problem
    if not isinstance(written.value, Mapping):
        return f"unknown key {quoted(name)}; put it under a table, such as [rules], [scenario] or [fighter]"
    if "rule" in written.value:
        return f"unknown table {quoted(name)}; for an action, write [actions.{name}]"
    return f"{problem} (a table of entries needs a [columns.{name}])"


def _check_format(written: Written | None) -> None:
    if written and (type(written.value) is not int or written.value < 1):
        raise written.error(f"{quoted(written.value)} is not a format number; write format = {FORMAT}")
    if written and written.value > FORMAT:
        raise written.error(f"this is newer than this simlab reads (format {FORMAT}); update simlab")


def _name_of(key: str) -> str:
    """A formula's key has its arguments too."""
    return folded(key.partition("(")[0] if key.endswith(")") else key)


def _lay(below: dict[str, Written], above: Mapping[str, Written], *, are_fields: bool = False) -> None:
    known = {(_name_of(key) if was.path[0] in _FORMULAS else folded(key)): key for key, was in below.items()}
    for key, written in above.items():
        old_key = known.get(_name_of(key) if written.path[0] in _FORMULAS else folded(key), key)
        old = below.get(key) if old_key == key else below.pop(old_key, None)
        below[key] = _with_new_default(old, written) if old and are_fields else written


def _with_new_default(old: Written, new: Written) -> Written:
    """A field that is replaced by a bare value keeps what that value does not contradict."""
    if isinstance(new.value, Mapping) or not isinstance(old.value, Mapping):
        return new
    kept: dict[str, Any] = dict(old.value)
    is_number = type(new.value) in (int, float)
    if "default" not in kept:
        return replace(new, value={**{k: v for k, v in kept.items() if k != "follows"}, "default": new.value})
    if type(new.value) is not type(kept["default"]):
        if is_number and isinstance(kept.get("default"), str) and not {"options", "table"} & kept.keys():
            return replace(
                new,
                value={"bare": "sides" if new.path[-1] == "die" else "fixed", **kept, "default": new.value},
            )
        return new
    number: Any = new.value
    if is_number and type(kept.get("from")) in (int, float):
        kept["from"] = min(kept["from"], number)
    if is_number and type(kept.get("to")) in (int, float):
        kept["to"] = max(kept["to"], number)
    return replace(new, value={**kept, "default": new.value})
