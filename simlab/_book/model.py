"""What the book says. Every string is plain text, exactly as it is printed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

NOTHING = "–"


@dataclass(frozen=True)
class Column:
    heading: str
    cells: Sequence[str]
    span: str = ""
    """An upper heading, which neighbours with the same one share."""
    numeric: bool = True


@dataclass(frozen=True, eq=False)
class Table:
    title: str
    columns: Sequence[Column]
    note: str = ""
    leads: Sequence[int] = ()
    """The rows that head a group of others."""
    bars: Sequence[float] = ()
    """With a length from 0 to 1 for each row, it is drawn as a bar chart."""


@dataclass(frozen=True)
class Chapter:
    """A sheet is one too, with a page to itself."""

    title: str
    text: str
    tables: Sequence[Table]


@dataclass(frozen=True, eq=False)
class Card:
    title: str
    kind: str
    facts: Sequence[tuple[str, str]]
    special: str
    tables: Sequence[Table]
    note: str


@dataclass(frozen=True)
class Book:
    title: str
    chapters: Sequence[Chapter]
    sheets: Sequence[Chapter]
    cards: Sequence[Card]

    def pieces(self) -> Iterator[tuple[str, str, Table | Card]]:
        """The folder and the name of everything that a layout program may want by itself."""
        for table in (table for chapter in self.chapters for table in chapter.tables):
            yield "figures" if table.bars else "tables", table.title, table
        for sheet in self.sheets:
            die = sheet.title.partition(": ")[2]
            yield from (("tables", f"sheet {die} {table.title}", table) for table in sheet.tables)
        yield from (("cards", card.title, card) for card in self.cards)
