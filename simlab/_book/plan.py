"""The [book] table: a study's, over the game's own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from simlab._advice.ladder.characters import book_table
from simlab._balance.ladder_tables import parse_rungs
from simlab._book.words import BLANK, Words
from simlab._errors import StudyError, located, unknown
from simlab._protocol.fields import Boolean, Field, OneOf, SomeOf, parse_settings
from simlab._protocol.names import folded
from simlab._report.section import Anything, Names, Prose, Tables
from simlab._report.spelling import own_words
from simlab._study.schema import as_table
from simlab._study.spec import Spec

PARTS = ("target numbers", "modifiers", "equipment", "prices", "encounters", "sheets", "cards")
_FIELDS: dict[str, Field] = {
    **dict.fromkeys(("title", "check", "attack", "usual_range", "group"), Prose()),
    **dict.fromkeys(("dice", "characters", "ladder", "numbers", "words", "columns"), Anything()),
    **dict.fromkeys(("traits", "modifiers", "odds"), Tables()),
    "port": Boolean(),
    "parts": SomeOf(options=PARTS),
    "without": Names(),
}
_ITEM_FIELDS: dict[str, dict[str, Field]] = {
    "traits": {"say": Prose(), "when": Anything()},
    "modifiers": {"title": Prose(), "rows": Anything(), "note": Prose(), "sign": OneOf(options=("+", "-"))},
    "odds": {
        **dict.fromkeys(("title", "note", "analysis", "metric"), Prose()),
        **dict.fromkeys(("sweep", "scenario"), Anything()),
    },
}
_NEEDED = {"traits": ("say",), "modifiers": ("title", "rows"), "odds": ("title", "sweep")}


@dataclass(frozen=True)
class Trait:
    """A phrase for some columns of a table."""

    say: str
    when: Mapping[str, Any] = field(default_factory=dict)

    @property
    def columns(self) -> list[str]:
        return [*self.when, *(blank.strip() for blank in BLANK.findall(self.say))]


@dataclass(frozen=True)
class BookPlan:
    title: str
    words: Words
    traits: Sequence[Trait]
    columns: Mapping[str, Sequence[str]]
    """By table, the columns that get a place of their own."""
    numbers: Mapping[str, str]
    """By die, the file of house rules that holds its numbers."""
    without: frozenset[str]
    parts: Sequence[str] = PARTS
    dice: Any = None
    port: bool = True
    check: str = ""
    attack: str = ""
    usual_range: str = ""
    group: str = "class"
    modifiers: Sequence[Mapping[str, Any]] | None = None
    odds: Sequence[Mapping[str, Any]] | None = None

    def has(self, *path: str) -> bool:
        """Whether a table, an entry or column of one, or a rule is to be printed."""
        parts = ".".join(path).split(".")
        return all(folded(".".join(parts[:end])) not in self.without for end in range(1, len(parts) + 1))


def read_book(spec: Spec) -> BookPlan:
    """The characters are checked where the ladder is made, and keys where their tables are."""
    table, words = book_table(spec), own_words(spec)
    with located("book"):
        given = parse_settings(table, _FIELDS)
        given.pop("characters", None)
        parse_rungs(given.pop("ladder", None))
        for name in _ITEM_FIELDS.keys() & given.keys():
            given[name] = [_item(name, at, each) for at, each in enumerate(given[name], 1)]
        given["traits"] = [_trait(spec, at, each) for at, each in enumerate(given.get("traits", ()), 1)]
        given["words"] = Words(words, spec.ruleset.unit)
        given["numbers"] = _files(given.get("numbers", {}))
        with located("columns"):
            columns = as_table(given.get("columns", {}), "this")
            given["columns"] = {name: _columns(spec, name, own) for name, own in columns.items()}
        with located("without"):
            # The game's own list may name what a later version of it adds.
            for name in Names().parse(spec.tool_tables.get("book", {}).get("without", [])):
                _check_known(spec, name)
        given["without"] = frozenset(map(folded, given.get("without", ())))
        return BookPlan(**{"title": given["words"].title(spec.ruleset.name), **given})


def _item(name: str, number: int, written: Mapping[str, Any]) -> dict[str, Any]:
    with located(f"{name} {number}"):
        for key in (key for key in _NEEDED[name] if not written.get(key)):
            raise StudyError(f"{key} is missing; give each of the {name} one")
        return parse_settings(written, _ITEM_FIELDS[name])


def _files(written: Any) -> dict[str, str]:
    files = {}
    for die, file in as_table(written, "numbers").items():
        with located(f"numbers: {die}"):
            files[die] = Prose().parse(file)
    return files


def _trait(spec: Spec, number: int, given: Mapping[str, Any]) -> Trait:
    fields = {key: own for table in spec.ruleset.tables.values() for key, own in table.fields.items()}
    with located(f"traits {number}"):
        trait = Trait(given["say"], parse_settings(as_table(given.get("when", {}), "when"), fields))
        for column in (column for column in trait.columns if column not in fields):
            raise unknown("column", column, fields)
        if not trait.columns:
            raise StudyError("it names no column; add one in braces, or when = { COLUMN = VALUE }")
    return trait


def _columns(spec: Spec, table: str, written: Any) -> list[str]:
    if table not in spec.catalogs:
        raise unknown("table", table, spec.catalogs)
    with located(table):
        return [
            OneOf(options=list(spec.catalogs[table].table.fields)).parse(c) for c in Names().parse(written)
        ]


def _check_known(spec: Spec, name: str) -> None:
    known = [f"rules.{rule}" for rule in spec.ruleset.rules]
    known += [rule.rpartition(".")[0] for rule in known]
    for table, catalog in spec.catalogs.items():
        known += [table, *(f"{table}.{each}" for each in (*catalog.names, *catalog.table.fields))]
    if folded(name) not in map(folded, known):
        raise unknown("table, entry, column or rule", name, known)
