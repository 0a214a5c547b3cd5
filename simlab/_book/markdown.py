"""The book as Markdown, and its tables as CSV."""

import re
from collections import UserString
from collections.abc import Iterator

from simlab._book.model import Book, Card, Table
from simlab._output.cells import markdown_block, markdown_inline
from simlab._output.tables import csv_bytes, csv_rows


def book_markdown(book: Book) -> bytes:
    parts = [f"# {markdown_inline(book.title)}"]
    for chapter in (*book.chapters, *book.sheets):
        parts += [f"## {markdown_inline(chapter.title)}", *map(markdown_block, chapter.text.split("\n\n"))]
        parts += [part for table in chapter.tables for part in _parts(table)]
    parts += ["## Weapon cards"] if book.cards else []
    return _joined([*parts, *(part for card in book.cards for part in _parts(card))])


def piece_markdown(piece: Table | Card) -> bytes:
    return _joined(list(_parts(piece)))


def table_csv(table: Table) -> bytes:
    """The cells as they are printed. A modifier such as +2 is no formula, and so is not passed as text."""
    rows = (_headings(table), *_rows(table))
    return csv_bytes(
        csv_rows([UserString(c) if re.fullmatch(r"\+\d+", c) else c for c in row] for row in rows)
    )


def _joined(parts: list[str]) -> bytes:
    return ("\n\n".join(filter(None, parts)) + "\n").encode(errors="backslashreplace")


def _parts(piece: Table | Card) -> Iterator[str]:
    yield piece.title and f"### {markdown_inline(piece.title)}"
    if isinstance(piece, Card):
        facts = [f"**{markdown_inline(name)}** {markdown_inline(value)}" for name, value in piece.facts]
        yield from (markdown_block(piece.kind), " · ".join(facts), markdown_block(piece.special))
        yield from (part for table in piece.tables for part in _parts(table))
    else:
        rows = [list(map(markdown_inline, row)) for row in (_headings(piece), *_rows(piece))]
        for at in piece.leads:
            rows[at + 1] = [cell and f"**{cell}**" for cell in rows[at + 1]]
        rows.insert(1, ["--:" if column.numeric else ":--" for column in piece.columns])
        yield "\n".join(f"| {' | '.join(row)} |" for row in rows)
    yield markdown_block(piece.note)


def _headings(table: Table) -> list[str]:
    return [": ".join(filter(None, (column.span, column.heading))) for column in table.columns]


def _rows(table: Table) -> Iterator[tuple[str, ...]]:
    return zip(*(column.cells for column in table.columns), strict=True)
