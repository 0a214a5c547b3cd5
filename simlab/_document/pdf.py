"""A report typeset by Typst. Its content reaches the template as JSON, so no text is ever read as markup."""

import json
import re
import tempfile
from dataclasses import asdict
from heapq import nlargest
from importlib import resources
from pathlib import Path
from types import ModuleType
from typing import Any

from rich.cells import cell_len

from simlab._document import model
from simlab._document.prepared import Prepared, inches
from simlab._errors import import_extra
from simlab._output.cells import printable
from simlab._output.terminal import key_count

PAPERS = {"a4": "a4", "letter": "us-letter", "a5": "a5"}
_MEASURED_CELLS = 20
# Anything but Latin, Greek, Cyrillic and the usual signs, which Typst's own fonts cover.
_OTHER_SCRIPTS = re.compile("[^\x00-\u052f\u1e00-\u22ff]")


def typesetter() -> ModuleType:
    return import_extra("typst", "pdf", "a PDF report")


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
    data = json.dumps(content, ensure_ascii=False)
    files = prepared.svg_files() | {
        "report.json": data.encode(errors="replace"),
        "report.typ": (resources.files("simlab._document") / "templates" / "report.typ").read_bytes(),
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "figures").mkdir()
        for name, text in files.items():
            Path(folder, name).write_bytes(text)
        # Left out unless needed, the system's fonts cannot make one computer's PDF differ from another's.
        own_fonts_suffice = not _OTHER_SCRIPTS.search(data)
        pdf: bytes = typesetter().compile(
            str(Path(folder, "report.typ")), root=folder, ignore_system_fonts=own_fonts_suffice
        )
    return pdf


def _blocks(blocks: Any, prepared: Prepared) -> list[dict[str, Any]]:
    printed = [block for block in blocks if not (isinstance(block, model.Table) and block.data_only)]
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
                    "longest": nlargest(_MEASURED_CELLS, dict.fromkeys(column.cells), key=cell_len),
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
