"""The book typeset by Typst: whole, and piece by piece."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from simlab._book.model import Book, Card, Chapter, Table
from simlab._book.theme import BUILT_IN_FONT, Theme, family_of
from simlab._document.typesetting import longest, template, typesetting
from simlab._errors import located


def families_of(theme: Theme) -> dict[str, str]:
    families = {}
    for name, font in {"font": theme.font, "heading_font": theme.heading_font or theme.font}.items():
        with located(f"theme: {name}"):
            families[name] = family_of(font)
    return families


def typeset(
    book: Book, theme: Theme, pieces: Mapping[str, Table | Card]
) -> tuple[dict[str, bytes], set[str]]:
    """The book under "", each piece under its path as PDF and SVG; and the characters that have no font."""
    content = {
        "theme": asdict(theme) | families_of(theme),
        "title": book.title,
        "chapters": list(map(_data, book.chapters)),
        "sheets": list(map(_data, book.sheets)),
        "cards": list(map(_data, book.cards)),
        "pieces": {stem: _data(piece) for stem, piece in pieces.items()},
    }
    fonts = [font for font in (theme.font, theme.heading_font) if font and font != BUILT_IN_FONT]
    folders = [font.parent for font in fonts if isinstance(font, Path)]
    source = template("simlab._book", "book.typ")
    with typesetting(source, content, {}, folders, installed=len(fonts) > len(folders)) as (run, missing):
        files = {"": run("pdf", {})}
        for stem in pieces:
            files |= {f"{stem}.{format}": run(format, {"piece": stem}) for format in ("pdf", "svg")}
    return files, missing


def _data(part: Chapter | Card | Table) -> dict[str, Any]:
    if isinstance(part, Table):
        columns = [asdict(column) | {"longest": longest(column.cells)} for column in part.columns]
        return asdict(part) | {"columns": columns}
    return asdict(part) | {"tables": list(map(_data, part.tables))}
