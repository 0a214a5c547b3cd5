"""A report as a workbook: its words on the first sheet, then a sheet for each table."""

from collections.abc import Iterator

from simlab._document import model
from simlab._document.prepared import Prepared
from simlab._output.workbook import Worksheet, workbook_bytes


def render(prepared: Prepared) -> bytes:
    document = prepared.document
    tables = [table for table in prepared.stems if isinstance(table, model.Table)]
    # The number keeps names distinct when a sheet's short name cuts them.
    names = {table: f"{at} {prepared.stems[table].partition('/')[2]}" for at, table in enumerate(tables, 1)}
    rows = [("", text) for text in (document.title, document.subtitle) if text]
    rows += [
        (section.title, text)
        for section in document.sections
        for block in section.blocks
        for text in _words(block)
    ]
    words = {"Section": [title for title, _ in rows], "Text": [text for _, text in rows]}
    index = {"Sheet": list(names.values()), "Table": [table.caption for table in tables]}
    sheets = [Worksheet("Report", words), Worksheet("Tables", index)]
    sheets += [Worksheet(names[table], table.frame, formats=table.formats) for table in tables]
    return workbook_bytes(sheets)


def _words(block: model.Block) -> Iterator[str]:
    match block:
        case model.Heading() | model.Paragraph() | model.Note():
            yield block.text
        case model.Code():
            yield from block.text.splitlines()
        case model.Findings():
            lines = (line for item in block.items for line in (item, *item.details))
            yield from (f"{line.lead} {line.text}".strip() for line in lines)
        case model.Sheet():
            yield from filter(None, (block.title, block.subtitle, block.footnote))
        case model.Cards():
            for card in block.cards:
                yield f"{card.title}: " + "; ".join(f"{name} {value}" for name, value in card.stats)
