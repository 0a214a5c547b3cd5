"""A game's tables of weapons, armour and fighters, with a column for each die where they differ."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from simlab._balance.porting.families import DEFAULT_FIGHTER
from simlab._book.dice import Edition
from simlab._book.model import NOTHING, Column, Table
from simlab._book.plan import BookPlan
from simlab._book.traits import Phrase, phrases_of
from simlab._book.words import sentence
from simlab._output.distances import short_unit
from simlab._output.prose import capital, lowered
from simlab._protocol.fields import Boolean, Entry, Field, SomeOf, Text, default_of
from simlab._protocol.record import Record

_FEW_COLUMNS = 8
_USUAL_SHARE = 0.4
_ROOM_FOR_SPECIAL = 5
_COST = "cost"


@dataclass(frozen=True)
class Equipment:
    """One of the game's tables, on every die."""

    table: str
    editions: Sequence[Edition]
    plan: BookPlan

    @cached_property
    def fields(self) -> dict[str, Field]:
        declared = self.editions[0].spec.catalogs[self.table].table.fields
        return {name: own for name, own in declared.items() if self.plan.has(self.table, name)}

    @cached_property
    def entries(self) -> dict[str, list[Record]]:
        """Each on every die, in the order of their groups."""
        catalogs = [each.spec.catalogs[self.table] for each in self.editions]
        names = dict.fromkeys(
            name for own in catalogs for name in own.names if self.plan.has(self.table, name)
        )
        shared = [name for name in names if all(name in own.names for own in catalogs)]
        found = {name: [own[name] for own in catalogs] for name in shared}
        groups = list(dict.fromkeys(self._group(own[0]) for own in found.values()))
        order = sorted(
            found, key=lambda name: (groups.index(self._group(found[name][0])), name != DEFAULT_FIGHTER)
        )
        return {name: found[name] for name in order}

    def _group(self, entry: Record) -> str:
        setting = self.fields.get(self.plan.group)
        return capital(self.plan.words.value(setting, entry[self.plan.group])) if setting else ""

    def group_of(self, name: str) -> str:
        return self._group(self.entries[name][0])

    @cached_property
    def columns(self) -> list[str]:
        """Those that get a place of their own. The rest are special rules."""
        used = [name for name in self.fields if name != self.plan.group and self._share(name)]
        if self.table in self.plan.columns:
            return list(
                dict.fromkeys(name for name in (*self.plan.columns[self.table], _COST) if name in used)
            )
        marks = [
            name for name, own in self.fields.items() if isinstance(own, Boolean | SomeOf) and not own.default
        ]
        used = [name for name in used if name not in marks]
        return [name for name in used if len(used) <= _FEW_COLUMNS or self._share(name) >= _USUAL_SHARE]

    def _share(self, column: str) -> float:
        """Of the entries, how many have a figure there."""
        cells = [self.cells(name, column) for name in self.entries]
        return sum(set(own) != {NOTHING} for own in cells) / (len(cells) or 1)

    def cells(self, name: str, column: str, *, with_unit: bool = False) -> list[str]:
        """On each die. A figure that is unset, or left at a default of nothing, is a dash."""
        setting, values = self.fields[column], [entry[column] for entry in self.entries[name]]
        is_given = column in self.editions[0].spec.catalogs[self.table].given(name)
        if not is_given and all(not value and value in (None, default_of(setting)) for value in values):
            return [NOTHING for _ in values]
        texts = [self.plan.words.value(setting, value, with_unit=with_unit) or NOTHING for value in values]
        return [capital(text) if isinstance(setting, Text) else text for text in texts]

    def phrases(self, name: str, *, together: bool = False) -> list[Phrase]:
        shown = [*self.columns, self.plan.group, "class"]
        return list(phrases_of(self.entries[name], self.fields, self.plan, shown, together=together))

    def tables(self) -> Iterator[Table]:
        words, noun = self.plan.words, self.editions[0].spec.catalogs[self.table].table.noun
        names = Column(words.heading(noun), list(map(words.title, self.entries)), numeric=False)
        columns = [names, *(column for name in self.columns for column in self._columns(name))]
        special = {name: own for name in self.entries if (own := self.phrases(name))}
        by_die = any(phrase.letters for own in special.values() for phrase in own)
        if special and not by_die and len(columns) <= _ROOM_FOR_SPECIAL:
            cells = [joined(special.get(name, ())) or NOTHING for name in self.entries]
            columns, special = [*columns, Column("Special", cells, numeric=False)], {}
        if self.entries:
            yield self.grouped(Table(f"{words.heading(noun)} table", columns, self._key()))
        if special:
            yield self._special(special, names.heading)

    def _key(self) -> str:
        """What the game says of each column, unless the book has chosen its own."""
        abouts = (
            {}
            if self.table in self.plan.columns
            else {name: self.fields[name].about for name in self.columns}
        )
        heading = self.plan.words.heading
        return " ".join(
            sentence(f"{heading(name)}: {lowered(text)}") for name, text in abouts.items() if text
        )

    def _columns(self, column: str) -> list[Column]:
        setting, heading = self.fields[column], self.plan.words.heading(column)
        by_die = list(zip(*(self.cells(name, column) for name in self.entries), strict=True))
        unit = f" ({short_unit(self.plan.words.unit)})" if setting.distance else ""
        numeric = not isinstance(setting, Text | Entry)
        if len(set(by_die)) > 1:
            pairs = zip(self.editions, by_die, strict=True)
            return [Column(each.die, cells, heading + unit, numeric) for each, cells in pairs]
        if unit and sum(self.fields[name].distance for name in self.columns) > 1:
            return [Column(heading, by_die[0], f"Range{unit}")]
        return [Column(heading + unit, by_die[0], numeric=numeric)]

    def grouped(self, table: Table) -> Table:
        """A table with a row for each entry, with a row added to head each group."""
        groups = list(map(self.group_of, self.entries))
        if len(set(groups)) < 2:
            return table
        rows, leads = list[Sequence[str]](), []
        for at, row in enumerate(zip(*(column.cells for column in table.columns), strict=True)):
            if groups[at] not in groups[:at]:
                leads.append(len(rows))
                rows.append([groups[at] or "Other", *("" for _ in row[1:])])
            rows.append(row)
        pairs = zip(table.columns, zip(*rows, strict=True), strict=True)
        return replace(table, columns=[replace(column, cells=cells) for column, cells in pairs], leads=leads)

    def _special(self, special: dict[str, list[Phrase]], noun: str) -> Table:
        rows = []
        for name, own in special.items():
            steady = joined([phrase for phrase in own if not phrase.letters])
            lines = [*([Phrase(steady)] if steady else []), *(phrase for phrase in own if phrase.letters)]
            rows += [(self.plan.words.title(name), phrase) for phrase in lines]
        columns = [
            Column(noun, [name for name, _ in rows], numeric=False),
            Column("Rule", [capital(phrase.text) for _, phrase in rows], numeric=False),
        ]
        if any(phrase.letters for _, phrase in rows):
            letters = dict.fromkeys(letter for _, phrase in rows for letter in phrase.letters)
            for at, edition in enumerate(self.editions):
                cells = [", ".join(own[at] for own in phrase.letters.values()) for _, phrase in rows]
                columns.append(Column(edition.die, cells, f"{', '.join(letters)} on each die"))
        return Table(f"Special rules for {self.plan.words.term(self.table)}", columns)


def joined(phrases: Sequence[Phrase]) -> str:
    return capital("; ".join(phrase.text for phrase in phrases))
