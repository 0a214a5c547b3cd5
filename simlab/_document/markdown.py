"""A report as Markdown, with its figures in files beside it."""

import re
from typing import assert_never

from simlab._document import model
from simlab._document.prepared import Prepared
from simlab._output.cells import markdown_block, markdown_inline, printable
from simlab._output.tables import markdown_text


def render(prepared: Prepared, *, link_tables: bool) -> bytes:
    document = prepared.document
    parts = [f"# {markdown_inline(document.title)}", markdown_block(document.subtitle)]
    for number, section in enumerate(document.sections, 1):
        parts.append(f'<a id="section-{number}"></a>\n\n## {markdown_inline(section.title)}')
        for block in section.blocks:
            parts += _block(block, prepared, link_tables)
        if number == 1 and len(document.sections) > 1:
            links = [
                f"{at}. [{markdown_inline(listed.title)}](#section-{at})"
                for at, listed in enumerate(document.sections, 1)
            ]
            parts += ["## Contents", "\n".join(links)]
    return ("\n\n".join(filter(None, parts)) + "\n").encode()


def _block(block: model.Block, prepared: Prepared, link_tables: bool) -> list[str]:
    match block:
        case model.Heading():
            return [f"### {markdown_inline(block.text)}"]
        case model.Paragraph():
            return [markdown_block(block.text)]
        case model.Findings():
            marks = [f"{at}." if block.numbered else "-" for at in range(1, len(block.items) + 1)]
            items = zip(marks, block.items, strict=True)
            return ["\n".join(_item(mark, item) for mark, item in items)]
        case model.Note():
            return [f"> {_led('Warning.' if block.warning else 'Note.', block.text)}"]
        case model.Code():
            fence = "`" + max(["``", *re.findall("`+", block.text)], key=len)
            return [
                "\n".join([f"{fence}text", *map(printable, block.text.expandtabs(4).splitlines()), fence])
            ]
        case model.PageBreak():
            return []
        case model.Table():
            return _table(block, prepared, link_tables)
        case model.Lookup():
            return [markdown_block(block.elsewhere.text), *_table(block.table, prepared, link_tables)]
        case model.Figure():
            return [_image(block, prepared), _led(f"{prepared.number(block)}.", block.caption)]
        case model.Sheet():
            return _insert(
                block, [part for table in block.tables for part in _table(table, prepared, link_tables)]
            )
        case model.Cards():
            return [part for card in block.cards for part in _card(card, prepared)]
        case _:
            assert_never(block)


def _item(mark: str, item: model.Finding) -> str:
    details = [f"{' ' * len(mark)} - {_led(each.lead, each.text)}" for each in item.details]
    link = f" [{item.reference}](#section-{item.see})" if item.see else ""
    return "\n".join([f"{mark} {_led(item.lead, item.text)}{link}", *details])


def _led(lead: str, text: str) -> str:
    if not lead.strip():
        return markdown_block(text)
    return f"**{markdown_inline(lead.strip())}** {markdown_inline(text)}".rstrip()


def _table(table: model.Table, prepared: Prepared, link_tables: bool) -> list[str]:
    if table.data_only:
        return (
            [f"Data: [{markdown_inline(table.caption)}]({prepared.stems[table]}.csv)"] if link_tables else []
        )
    grid, number = prepared.grid(table), prepared.number(table)
    caption = _led(f"{number}.", table.caption) if number else _led(table.caption, "")
    return [caption, markdown_text(grid.columns, grid.full_headings()).rstrip()]


def _image(figure: model.Figure, prepared: Prepared) -> str:
    return f"![{markdown_inline(figure.alt)}]({prepared.stems[figure]}.svg)"


def _card(card: model.Card, prepared: Prepared) -> list[str]:
    stats = " · ".join(_led(f"{name}:", value) for name, value in card.stats)
    return _insert(card, [stats, _image(card.figure, prepared) if card.figure else ""])


def _insert(insert: model.Sheet | model.Card, body: list[str]) -> list[str]:
    title = f"### {markdown_inline(insert.title)}"
    return [title, markdown_block(insert.subtitle), *body, markdown_block(insert.footnote)]
