"""The [theme] table and the paper: how the pages look. Lengths are in millimetres."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simlab._advice.ladder.characters import book_table
from simlab._document.typesetting import typesetter
from simlab._errors import StudyError, located, quoted, unknown
from simlab._protocol.fields import Boolean, Field, Number, Whole, parse_settings
from simlab._report.section import Anything, Prose
from simlab._study.schema import beside
from simlab._study.spec import Spec

PAPERS = {
    "a3": "297x420mm",
    "a4": "210x297mm",
    "a5": "148x210mm",
    "a6": "105x148mm",
    "b5": "176x250mm",
    "letter": "8.5x11",
    "legal": "8.5x14",
    "digest": "5.5x8.5",
}
BUILT_IN_FONT = "Libertinus Serif"
_CARDS = {"poker": "63x88mm", "tarot": "70x120mm"}
_UNITS = {"mm": 1, "cm": 10, "in": 25.4, "pt": 25.4 / 72}
_NUMBER, _UNIT = r"(\d{1,4}(?:\.\d{1,4})?)", f"({'|'.join(_UNITS)})"
_PAPER_SIDES, _CARD_SIDES = (100, 600), (50, 200)
_LEAST_TEXT = 70
_ROOM_FOR_MARKS = 6
_FONT_FILES = (".ttf", ".otf", ".ttc", ".otc")
# As shares of the page's width or height.
_MARGINS = {"inside": 0.12, "outside": 0.1, "top": 0.075, "bottom": 0.09}


@dataclass(frozen=True)
class _Length(Field):
    def parse(self, value: Any) -> float:
        found = re.fullmatch(f"{_NUMBER} ?{_UNIT}", value.strip().lower()) if isinstance(value, str) else None
        if not found:
            raise StudyError(f'{quoted(value)} is not a length; write it like "18mm" or "0.75in"')
        return float(found[1]) * _UNITS[found[2]]


@dataclass(frozen=True)
class _Colour(Field):
    def parse(self, value: Any) -> str:
        if not isinstance(value, str) or not re.fullmatch("#([0-9a-fA-F]{3}){1,2}", value):
            raise StudyError(f'{quoted(value)} is not a colour; write it like "#7a1f1f"')
        return value


_FIELDS: dict[str, Field] = {
    **dict.fromkeys(("paper", "card", "font", "heading_font"), Prose()),
    **dict.fromkeys(("ink", "accent", "tint"), _Colour()),
    **dict.fromkeys(("greyscale", "page_numbers"), Boolean()),
    "size": Number(low=6, high=18),
    "first_page": Whole(low=1, high=9999),
    "margins": Anything(),
}


@dataclass(frozen=True)
class Theme:
    paper: tuple[float, float]
    card: tuple[float, float]
    margins: Mapping[str, float]
    size: float
    """Of the text, in points."""
    font: str | Path = BUILT_IN_FONT
    heading_font: str | Path = ""
    ink: str = "#1c1c1c"
    accent: str = "#23405c"
    tint: str = ""
    """Behind every other row. It is by default a pale accent."""
    greyscale: bool = False
    page_numbers: bool = True
    first_page: int = 1


def read_theme(spec: Spec, paper: Any, greyscale: bool | None) -> Theme:
    """`paper` and `greyscale` win over the table's, if they are given."""
    table = book_table(spec, "theme")
    with located("theme"):
        given = parse_settings(table, _FIELDS)
    with located("theme: paper" if paper is None else "paper"):
        written = given.get("paper", "a4") if paper is None else paper
        width, height = given["paper"] = _size(written, PAPERS, *_PAPER_SIDES)
    with located("theme: card"):
        across, down = given["card"] = _size(given.get("card", "poker"), _CARDS, *_CARD_SIDES)
        if across + 2 * _ROOM_FOR_MARKS > width or down + 2 * _ROOM_FOR_MARKS > height:
            raise StudyError("a card and its crop marks do not fit on this paper; use a smaller card")
    with located("theme: margins"):
        given["margins"] = _margins(given.get("margins", {}), width, height)
    for name in ("font", "heading_font"):
        if given.get(name, "").lower().endswith(_FONT_FILES):
            with located(f"theme: {name}"):
                given[name] = beside(spec.folder, given[name])
    given.setdefault("size", 9 if width < 140 else 10 if width < 190 else 11)
    if greyscale is not None:
        given["greyscale"] = greyscale
    return Theme(**given)


def _size(written: Any, names: Mapping[str, str], least: int, most: int) -> tuple[float, float]:
    text = written.strip().lower() if isinstance(written, str) else ""
    found = re.fullmatch(f"{_NUMBER} ?{_UNIT}? ?[x×] ?{_NUMBER} ?{_UNIT}?", names.get(text, text))
    if not found:
        raise StudyError(
            f"{quoted(written)} is not a size; write it like 6x9 or 170x240mm, or use {', '.join(names)}"
        )
    units = found[2] or found[4] or "in", found[4] or found[2] or "in"
    width, height = (
        round(float(side) * _UNITS[u], 3) for side, u in zip(found.group(1, 3), units, strict=True)
    )
    if not least <= min(width, height) <= max(width, height) <= most:
        hint = "" if found[2] or found[4] else " (with no unit, it is in inches)"
        raise StudyError(f"{quoted(written)} is out of range{hint}; make each side {least} to {most} mm")
    return width, height


def _margins(written: Any, width: float, height: float) -> dict[str, float]:
    """One length for all four, or a table of some."""
    given = written if isinstance(written, Mapping) else dict.fromkeys(_MARGINS, written)
    usual = {
        side: share * (height if side in ("top", "bottom") else width) for side, share in _MARGINS.items()
    }
    margins = usual | parse_settings(given, dict.fromkeys(_MARGINS, _Length()))
    room = width - margins["inside"] - margins["outside"], height - margins["top"] - margins["bottom"]
    if min(room) < _LEAST_TEXT:
        raise StudyError(f"these leave under {_LEAST_TEXT} mm for the text; make them smaller")
    return margins


def family_of(font: str | Path) -> str:
    """The family that a font's name or file stands for."""
    fonts = typesetter().Fonts
    if isinstance(font, Path):
        beside_it = fonts(False, False, [font.parent]).fonts() if font.is_file() else []
        for found in (each for each in beside_it if each.path and Path(each.path).name == font.name):
            return str(found.family)
        raise StudyError(
            f"{font}: {'this is not a font' if font.is_file() else 'no such file'}; name another"
        )
    known = [BUILT_IN_FONT] if font == BUILT_IN_FONT else fonts().families()
    for family in (family for family in known if family.lower() == font.lower()):
        return str(family)
    raise StudyError(f"{unknown('font', font, known)} (or install it, or name its .ttf or .otf file)")
