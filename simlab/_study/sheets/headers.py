"""Finding the header row, and which key each of its columns holds."""

import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice, zip_longest

from simlab import _limits as limits
from simlab._errors import StudyError, quoted
from simlab._protocol.fields import Field
from simlab._protocol.names import folded
from simlab._study.sheets.grid import Cell, Grid, cell_at, column_letters
from simlab._study.sheets.values import METRES, in_metres

NAME = "name"
HEADER_ROWS = 100
"""How many filled rows are searched for the header."""
_SKIP = "or start its header with # to leave it out"
_LIKENESS = 0.8
_LONGEST_HEADER = 100
_REMARK = re.compile(
    rf"(.+?) ?(?:[(\[] ?(?:in )?(.*?) ?[)\]]|[ ,/_]+(?:in )?({METRES}|km|ft|feet|yds?|yards))\W*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Header:
    row: int
    """The last row of a header that takes two."""
    cells: list[Cell]
    keys: dict[int, str]

    def place(self, column: int) -> str:
        return f"column {column_letters(column)} ({str(cell_at(self.cells, column))[:40]})"


def _spellings(text: str) -> tuple[str, str]:
    """Without punctuation and spaces, and the same with the words in any order."""
    words = re.findall(r"[^\W_]+", folded(text).replace("%", " percent "))
    return "".join(words), " ".join(sorted(words))


def _is_header_text(cell: Cell) -> bool:
    return isinstance(cell, str) and 0 < len(cell) <= _LONGEST_HEADER and not cell.startswith("#")


class Vocabulary:
    """The headers that a table's columns may have."""

    def __init__(self, fields: Mapping[str, Field]) -> None:
        self.fields = fields
        aliases = [(other, key) for key, setting in fields.items() for other in setting.headers]
        names = [*aliases, *((key, key) for key in fields)]
        self._keys = {spelling: key for name, key in names for spelling in _spellings(name)}

    def _exact(self, text: str) -> str | None:
        return next((self._keys[spelling] for spelling in _spellings(text) if spelling in self._keys), None)

    def _match(self, cell: Cell) -> tuple[str | None, str]:
        """The key, and any remark after it other than that it is in metres, as in "Cost (gp)"."""
        if not _is_header_text(cell):
            return None, ""
        if (key := self._exact(str(cell))) or not (parts := _REMARK.fullmatch(str(cell))):
            return key, ""
        remark = parts[2] or parts[3] or ""
        return self._exact(parts[1]), "" if re.fullmatch(rf"({METRES})\.?", remark.lower()) else remark

    def keys_in(self, row: list[Cell]) -> dict[int, str]:
        """A column with a remark, such as "Damage (old)", gives way to one without."""
        limits.SHEET_COLUMNS.check(len(row) - row.count(""))
        matches = {column: self._match(cell) for column, cell in enumerate(row) if cell != ""}
        plain = {key for key, remark in matches.values() if not remark}
        return {at: key for at, (key, remark) in matches.items() if key and not (remark and key in plain)}

    def find(self, grid: Grid, *, named: bool) -> Header | None:
        """The first row that names two keys, or else one key. A `named` table needs its column of names."""
        single = None
        for number, row in islice(grid.rows.items(), HEADER_ROWS):
            keys = self.keys_in(row)
            if keys and (NAME in keys.values() or not named):
                header = self._with_second_row(Header(number, row, keys), grid.rows.get(number + 1, []))
                if len(set(header.keys.values())) > 1:
                    return header
                single = single or header
        return single

    def _with_second_row(self, header: Header, below: list[Cell]) -> Header:
        """As when "Range" stands over "Close", "Medium" and "Long"."""
        lower = self.keys_in(below)
        names = [at for at, key in header.keys.items() if key == NAME]
        if len(lower) < 2 or not names or cell_at(below, names[0]) not in ("", header.cells[names[0]]):
            return header
        if any(cell != "" and not isinstance(cell, str) for cell in below):
            return header
        cells = [under or over for over, under in zip_longest(header.cells, below, fillvalue="")]
        return Header(header.row + 1, cells, self.keys_in(cells))

    def check(self, header: Header, rows: list[list[Cell]]) -> None:
        """Refuse a header that would have a column misread, or dropped by mistake."""
        first: dict[str, int] = {}
        for column, cell in enumerate(header.cells):
            key, place = header.keys.get(column), header.place(column)
            if key is None:
                if _is_header_text(cell):
                    self._check_unused(header, column, rows)
            elif first.setdefault(key, column) != column:
                if any(cell_at(row, column) != cell_at(row, first[key]) for row in rows):
                    raise StudyError(
                        f"{header.place(first[key])} and {place} both give {key}; delete one, {_SKIP}"
                    )
            elif (unit := self._match(cell)[1]) and in_metres(key, self.fields[key]):
                raise StudyError(
                    f"{place}: {key} is read in metres, not {quoted(unit)}; give metres, headed {key!r}"
                )
            elif unit and key == "kg" and unit.lower() != key:
                raise StudyError(f"{place}: weights are read in kg, not {quoted(unit)}; convert them")

    def _check_unused(self, header: Header, column: int, rows: list[list[Cell]]) -> None:
        text = str(header.cells[column])
        filled = [cell for row in rows if (cell := cell_at(row, column)) != ""]
        if not filled:
            return
        parts = _REMARK.fullmatch(text)
        for key in map(self._near, [text, parts[1]] if parts else [text]):
            if key and key not in header.keys.values():
                raise StudyError(f"{header.place(column)}: did you mean {key!r}? Rename the column, {_SKIP}")
        if folded(text) in ("trait", "traits"):
            for word in (word for cell in filled for word in re.split(r"[,;/\d]", str(cell))):
                if (key := self._exact(word)) and key not in header.keys.values():
                    raise StudyError(
                        f"{header.place(column)}: each trait needs a column of its own, such as {key!r}; "
                        f"replace this column, {_SKIP}"
                    )

    def _near(self, text: str) -> str | None:
        word = _spellings(text)[0]
        shuffled = [known for known in self._keys if sorted(known) == sorted(word)]
        nearest = shuffled or difflib.get_close_matches(word, self._keys, n=1, cutoff=_LIKENESS)
        return self._keys[nearest[0]] if nearest else None
