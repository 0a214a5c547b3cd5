"""A report as a workbook: its words on the first sheet, then a sheet for each table."""

import re
from collections.abc import Iterator

from simlab._document import model
from simlab._document.prepared import Prepared
from simlab._output.prose import capital
from simlab._output.workbook import NAME_LENGTH, NOT_IN_A_NAME, Worksheet, workbook_bytes

_JOINTS = ("by", "and", "with", "for", "at", "in", "on", "against", "that", "of")
_METHOD_COLUMNS = {
    "engine": "Whether the row is exact, or was sampled (montecarlo)",
    "trials": "How many times the row was played, if it was sampled",
    "usable": "Whether the weapon can be used there",
}


def render(prepared: Prepared) -> bytes:
    document = prepared.document
    tables = [table for table in prepared.stems if isinstance(table, model.Table)]
    names = {table: _tab_name(at, table) for at, table in enumerate(tables, 1)}
    meanings = {table: _meanings(table, prepared) for table in tables}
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
    sheets += [
        Worksheet(names[each], each.frame, formats=each.formats, meanings=meanings[each]) for each in tables
    ]
    key = [(names[table], *pair) for table in tables for pair in meanings[table].items()]
    if key:
        sheets.append(
            Worksheet(
                "Headings", dict(zip(("Sheet", "Heading", "Meaning"), zip(*key, strict=True), strict=True))
            )
        )
    return workbook_bytes(sheets)


def _tab_name(number: int, table: model.Table) -> str:
    """The number, and as many whole phrases, or else words, as a tab has room for."""
    text = re.sub(r"\s*\(.*?\)", "", table.name or table.caption)
    words = f"{number} {capital(NOT_IN_A_NAME.sub(' ', re.split(r'[.:] |[.]$', text)[0]))}".split()
    fitting = [at for at in range(1, len(words) + 1) if len(" ".join(words[:at])) <= NAME_LENGTH]
    clauses = [at for at in fitting if at == len(words) or words[at - 1].endswith(",")]
    phrases = clauses or [at for at in fitting if at > 2 and words[at] in _JOINTS]
    ends = phrases or [at for at in fitting if words[at - 1] not in (*_JOINTS, "the", "to", "a")]
    return " ".join(words[: ends[-1]]).rstrip(",")


def _meanings(table: model.Table, prepared: Prepared) -> dict[str, str]:
    """Plain words for each raw heading."""
    grid = prepared.grid(table)
    found = dict(zip((column.name for column in grid.columns), grid.full_headings(), strict=True))
    found |= {name: text for name, text in _METHOD_COLUMNS.items() if name in found}
    for name, text in list(found.items()):
        found |= {f"{name}_{end}": f"{text}: the {end} end of its 95% interval" for end in ("low", "high")}
    return {name: found[name] for name in map(str, table.frame)}


def _words(block: model.Block) -> Iterator[str]:
    match block:
        case model.Heading() | model.Paragraph() | model.Note():
            yield block.text
        case model.Code():
            yield from block.text.splitlines()
        case model.Findings():
            lines = (line for item in block.items for line in (item, *item.details))
            yield from (f"{line.lead} {line.text} {line.reference}".strip() for line in lines)
        case model.Sheet():
            yield from filter(None, (block.title, block.subtitle, block.footnote))
        case model.Cards():
            for card in block.cards:
                yield f"{card.title}: " + "; ".join(f"{name} {value}" for name, value in card.stats)
