"""A report typeset by Typst."""

from dataclasses import asdict
from typing import Any

from simlab._document import model
from simlab._document.prepared import Prepared, inches
from simlab._document.typesetting import longest, template, typesetting
from simlab._output.cells import printable
from simlab._output.terminal import key_count

PAPERS = {"a4": "a4", "letter": "us-letter", "a5": "a5"}


def render(prepared: Prepared, paper: str) -> bytes:
    document = prepared.document
    content = {
        "paper": PAPERS[paper],
        "title": document.title,
        "subtitle": document.subtitle,
        "sections": [
            {"title": section.title, "blocks": _blocks(section.blocks, prepared)}
            for section in document.sections
        ],
    }
    source = template("simlab._document", "report.typ")
    with typesetting(source, content, prepared.svg_files()) as (run, prepared.missing_in_pdf):
        return run("pdf", {})


def _blocks(blocks: Any, prepared: Prepared) -> list[dict[str, Any]]:
    printed = [block for block in blocks if not (isinstance(block, model.Table) and block.data_only)]
    printed = [block.elsewhere if isinstance(block, model.Lookup) else block for block in printed]
    return [{"kind": type(block).__name__, **_fields(block, prepared)} for block in printed]


def _fields(block: model.Block | model.Card, prepared: Prepared) -> dict[str, Any]:
    match block:
        case model.Table():
            grid = prepared.grid(block)
            columns = [
                {
                    "heading": heading,
                    "span": span,
                    "numeric": column.numeric,
                    "cells": column.cells,
                    "fills": fills,
                    "longest": longest(column.cells),
                }
                for span, heading, column, fills in zip(
                    grid.spans, grid.headings, grid.columns, grid.fills, strict=True
                )
            ]
            keys = min(key_count(grid.columns), 3)
            return {
                "number": prepared.number(block),
                "caption": block.caption,
                "columns": columns,
                "keys": keys,
            }
        case model.Figure():
            return {
                "number": prepared.number(block),
                "caption": block.caption,
                "alt": block.alt,
                "path": f"{prepared.stems[block]}.svg",
                "inches": inches(block),
            }
        case model.Sheet():
            return _insert(block) | {"tables": _blocks(block.tables, prepared)}
        case model.Cards():
            return {"cards": [_fields(card, prepared) for card in block.cards]}
        case model.Card():
            return _insert(block) | {
                "stats": block.stats,
                "figure": block.figure and _fields(block.figure, prepared),
            }
        case model.Code():
            return {"text": "\n".join(map(printable, block.text.expandtabs(4).splitlines()))}
        case _:
            return asdict(block)


def _insert(insert: model.Sheet | model.Card) -> dict[str, Any]:
    return {"title": insert.title, "subtitle": insert.subtitle, "footnote": insert.footnote}
