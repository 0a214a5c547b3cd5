"""One cell as the value of a setting."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from simlab._errors import StudyError, quoted
from simlab._protocol.fields import Boolean, Distance, Field, Number, OneOf, SomeOf, Text, Whole, Wholes
from simlab._study.sheets.grid import Cell, Unreadable

METRES = "m|metres?|meters?"
_NOTHING = re.compile(r"[-‐‑‒–—―−]*|n/a", re.IGNORECASE)
_MINUS_SIGNS = dict.fromkeys(map(ord, "‐‑‒–—−"), "-")
_YES = ("yes", "y", "true", "1", "x", "✓", "✔", "☑", "ja", "wahr", "oui", "vrai", "sí", "verdadero")
_NO = ("no", "n", "false", "0", "☐", "nein", "falsch", "non", "faux", "falso")
_QUANTITY = re.compile(
    rf"(?:(?P<sign>[+-]) ?)?(?P<digits>[0-9.,][0-9.,' ]{{0,40}}?)(?P<power>e[+-]?[0-9]{{1,3}})?"
    rf" ?(?P<unit>(?:{METRES})\.?|%)?"
)
# Digits with each decimal mark. They may be grouped by the other mark, a space or an apostrophe.
_DIGITS = {
    mark: re.compile(rf"(?=.*\d)(\d*|[1-9]\d{{0,2}}([{other}' ])\d{{3}}(?:\2\d{{3}})*)(?:[{mark}](\d*))?")
    for mark, other in (".,", ",.")
}


def in_metres(key: str, setting: Field) -> bool:
    return isinstance(setting, Distance) or bool(
        re.search(r"(?i)\bmetres|\bmeters|range$", f"{setting.about} {key}")
    )


def is_nothing(cell: Cell) -> bool:
    return isinstance(cell, str) and bool(_NOTHING.fullmatch(cell))


def _quantity(text: str) -> re.Match[str] | None:
    # Full-width digits count as digits, but a superscript footnote mark does not.
    plain = re.sub("[！-～]", lambda wide: unicodedata.normalize("NFKC", wide[0]), text)
    return _QUANTITY.fullmatch(plain.translate(_MINUS_SIGNS).replace("’", "'").lower())


def _readings(quantity: re.Match[str]) -> dict[str, float]:
    """The number under each decimal mark that fits it."""
    found = {}
    for mark, pattern in _DIGITS.items():
        if parts := pattern.fullmatch(quantity["digits"]):
            whole = re.sub(r"\D", "", parts[1])
            found[mark] = float(f"{quantity['sign'] or ''}0{whole}.{parts[3] or ''}{quantity['power'] or ''}")
    return found


@dataclass(frozen=True)
class CellReader:
    """Reads the cells of one sheet, whose other numbers and delimiter tell what 1,200 means."""

    decimal_mark: str | None
    delimiter: str | None

    @classmethod
    def of(cls, cells: Iterable[tuple[Field, Cell]], delimiter: str | None) -> "CellReader":
        marks = set()
        for setting, cell in cells:
            numeric = isinstance(setting, Whole | Number | Distance)
            if numeric and isinstance(cell, str) and (quantity := _quantity(cell)):
                readings = _readings(quantity)
                marks |= set(readings) if len(readings) == 1 else set()
        return cls(marks.pop() if len(marks) == 1 else None, delimiter)

    def value(self, key: str, setting: Field, cell: Cell) -> Any:
        """The parsed value, or None for a blank or a dash."""
        written = self.written(key, setting, cell)
        try:
            return None if written is None else setting.parse(written)
        except StudyError:
            # A ruleset's own kind of setting gets the cell's text, and may want a number instead.
            number = None if isinstance(setting, OneOf | Boolean) else self._number(key, setting, cell)
            if number is None or not isinstance(written, str):
                raise
            return setting.parse(number)

    def written(self, key: str, setting: Field, cell: Cell) -> Any:
        """The value as a study would give it."""
        if isinstance(cell, Unreadable):
            raise StudyError(cell.reason)
        if is_nothing(cell):
            return None
        text = text_of(cell)
        if isinstance(setting, Boolean):
            if text.lower() not in (*_YES, *_NO):
                raise StudyError(f"{quoted(text)} is not yes or no")
            return text.lower() in _YES
        if isinstance(setting, Whole | Number | Distance):
            number = self._number(key, setting, cell)
            return text if number is None else number
        if isinstance(setting, SomeOf):
            names = [name.strip() for name in re.split("[,;|]", text) if name.strip()]
            return [] if text.lower() == "none" and "none" not in setting.options else names
        if isinstance(setting, Wholes):
            numbers = [self._number(key, setting, item) for item in re.split(r"[,;/ ]+", text.strip("[]"))]
            return text if None in numbers else numbers
        return text if isinstance(setting, Text) else text.translate(_MINUS_SIGNS)

    def _number(self, key: str, setting: Field, cell: Cell) -> float | None:
        if isinstance(cell, float):
            number = cell
        elif isinstance(cell, str) and (quantity := _quantity(cell)) and (readings := _readings(quantity)):
            unit = quantity["unit"]
            if unit and not ("percent" in key if unit == "%" else in_metres(key, setting)):
                return None
            number = self._chosen(quantity["digits"], readings)
        else:
            return None
        return int(number) if number.is_integer() else number

    def _chosen(self, digits: str, readings: dict[str, float]) -> float:
        if len(set(readings.values())) == 1:
            return next(iter(readings.values()))
        if self.decimal_mark:
            return readings[self.decimal_mark]
        # Semicolons go with decimal commas, and nobody ends a decimal in 0 by choice.
        if "," in digits:
            if self.delimiter != ";":
                return readings["."]
        elif (self.delimiter, digits.endswith("0")) in ((",", False), (";", True)):
            return readings["," if self.delimiter == ";" else "."]
        small, large = sorted(readings.values(), key=abs)
        raise StudyError(
            f"{digits!r} could be {large:g} or {small:g}; write {large:g}, or give the decimal a fourth place"
        )


def text_of(cell: Cell) -> str:
    if isinstance(cell, Unreadable):
        raise StudyError(cell.reason)
    if isinstance(cell, bool):
        return str(cell).lower()
    return cell if isinstance(cell, str) else repr(cell).removesuffix(".0")
