"""Settling what each column of a table holds: by its header, and for a guess by its cells too."""

from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from typing import Any

from simlab import _limits as limits
from simlab._errors import StudyError
from simlab._output.prose import capital, listed
from simlab._protocol.fields import Dice, OutOfRange
from simlab._protocol.names import folded
from simlab._study.mistakes import Mistakes
from simlab._study.sheets.columns import Column, dice_in_name
from simlab._study.sheets.grid import Cell, Rows, cell_at, is_nothing
from simlab._study.sheets.headers import NAME, Header, Vocabulary, is_header_text, stem_and_remark
from simlab._study.sheets.notes import Account
from simlab._study.sheets.numbers import Decimals
from simlab._study.sheets.values import NUMERIC, holds_dice

_SKIP = "or start its header with # to leave it out"
_LATER_KEYS = ("class", "accuracy", "damage_die", "wound_levels", "profile")
"""Keys that stored sheets may have used for something of their own, and so never a reason to refuse one."""


class Matching:
    def __init__(self, vocabulary: Vocabulary, header: Header, rows: Rows, *, has_defaults: bool) -> None:
        """With `has_defaults`, an entry can do without any one column."""
        self._vocabulary, self._header, self._rows = vocabulary, header, rows
        numeric = [
            at
            for at, keys in header.keys.items()
            if keys and isinstance(vocabulary.fields.get(keys[0]), NUMERIC)
        ]
        texts = (cell for at in numeric for cell in self._cells(at) if isinstance(cell, str))
        self._decimals = Decimals.of(texts, header.grid.delimiter)
        self.columns = {at: self._column(at, keys) for at, keys in header.keys.items() if keys}
        self.doubts: dict[int, str] = {}
        """Why a column that might have been a key's is not read."""
        self._widen_range()
        self._guess()
        self._find_damage()
        self._doubt_hash()
        self.is_foreign = has_defaults and bool(
            self._unread()
            or vocabulary.reading.headers
            or any(column.is_guess for column in self.columns.values())
        )
        """Whether the table was written for something else, so that not all of it can be expected to fit."""
        self.forgiven = {
            at for at, column in self.columns.items() if column.is_guess or column.keys[0] in _LATER_KEYS
        }
        """The columns in which a cell that cannot be read is no mistake."""
        if self.is_foreign:
            self._forgive()
        # Traits come last, since they only fill in what the other columns leave blank.
        self.columns = dict(sorted(self.columns.items(), key=lambda own: (own[1].lists_traits, own[0])))

    @property
    def given(self) -> set[str]:
        return {key for column in self.columns.values() if not column.lists_traits for key in column.keys}

    def _column(self, at: int, keys: tuple[str, ...], *, is_guess: bool = False) -> Column:
        return Column(self._vocabulary, self._decimals, self._header.cells[at], keys, is_guess)

    def _cells(self, at: int) -> list[Cell]:
        return [cell for row in self._rows.values() if not is_nothing(cell := cell_at(row, at))]

    def _widen_range(self) -> None:
        """Where range is the first of several bands, its column may hold them all."""
        bands = self._vocabulary.guesser.bands
        for at, column in self.columns.items():
            is_first = bands and column.keys == bands[:1] and "range" in bands[0]
            if is_first and self.given.isdisjoint(bands[1:]) and any("/" in str(c) for c in self._cells(at)):
                self.columns[at] = replace(column, keys=bands)

    def _guess(self) -> None:
        """The closest fits come first. Two that are equally close, and clash, are both left."""
        options = [(guess, at) for at, guesses in self._header.guesses.items() for guess in guesses]
        options.sort(key=lambda option: option[0].distance)
        for _, equals in groupby(options, key=lambda option: option[0].distance):
            free = [(at, guess.keys) for guess, at in equals if self._is_free(at, guess.keys)]
            fitting = [(at, keys) for at, keys in free if self._fits(at, keys)]
            for at, keys in fitting:
                column = self._column(at, keys, is_guess=True)
                meanings = [listed(own) for other, own in fitting if other == at]
                rivals = [
                    other for other, own in fitting if other != at and self._clash(at, keys, other, own)
                ]
                if len(meanings) > 1 or (rivals and keys != (NAME,) and not column.lists_traits):
                    self.doubts[at] = f"may be {listed(meanings, last=' or ')}"
                elif self._is_free(at, keys):
                    self.columns[at] = column
        self._widen_range()

    def _find_damage(self) -> None:
        """With no column of their own, its dice may stand under a key for a number, or in the names."""
        key = self._vocabulary.damage_key
        if not key or key in self.given:
            return
        for at, column in self.columns.items():
            if column.keys == ("damage",) and any(map(holds_dice, self._cells(at))):
                self.columns[at] = replace(column, keys=(key,), displaces="damage")
                return
        for at, column in self.columns.items():
            if column.keys == (NAME,) and any(map(dice_in_name, self._cells(at))):
                self.columns[at] = replace(column, inner_key=key)

    def _doubt_hash(self) -> None:
        """A lone # marks a column to leave out, but people also head their counts so."""
        if "count" in self._vocabulary.fields.keys() - self.given:
            for at in (at for at, cell in enumerate(self._header.cells) if cell == "#"):
                with suppress(StudyError):
                    counts = [
                        self._column(at, ("count",)).read(own).values["count"] for own in self._cells(at)
                    ]
                    if at not in self._header.keys and _are_counts(counts):
                        self.doubts[at] = "may be count; if so, head it Count"

    def _forgive(self) -> None:
        """A column that mostly holds something else is left unread, unless it is mapped or gives the dice."""
        for at, column in list(self.columns.items()):
            if at in self.forgiven or NAME in column.keys:
                continue
            _, doubt = self._tried(at, column)
            is_needed = isinstance(self._vocabulary.fields.get(column.keys[0]), Dice)
            if not doubt:
                self.forgiven.add(at)
            elif not is_needed and not self._vocabulary.mapped(column.header):
                self.doubts[at] = doubt
                del self.columns[at]

    def _tried(self, at: int, column: Column) -> tuple[list[dict[str, Any]], str | None]:
        """What its cells give and, if fewer than half can be read, why."""
        cells, values, reason = self._cells(at), [], None
        for cell in cells:
            try:
                values.append(column.read(cell).values)
            except OutOfRange as error:
                reason = reason or str(error).replace("out of range; use", "not")
            except StudyError as error:
                reason = reason or str(error).partition(";")[0]
        fails = reason and 2 * len(values) < len(cells)
        return values, f"cannot be {listed(column.keys)}, as {reason}" if fails else None

    def _is_free(self, at: int, keys: tuple[str, ...]) -> bool:
        return not any(
            self._clash(at, keys, other, own.keys)
            for other, own in self.columns.items()
            if not own.lists_traits
        )

    def _clash(self, at: int, keys: tuple[str, ...], other: int, own: tuple[str, ...]) -> bool:
        """JSON may give one key in two shapes, some objects in each."""
        if set(keys).isdisjoint(own):
            return False
        both = (cell_at(row, at) != "" and cell_at(row, other) != "" for row in self._rows.values())
        return self._header.grid.kind != "json" or any(both)

    def _fits(self, at: int, keys: tuple[str, ...]) -> bool:
        """Whether at least half of its cells can be read so."""
        values, doubt = self._tried(at, self._column(at, keys, is_guess=True))
        if doubt:
            self.doubts[at] = doubt
            return False
        firsts = [own[keys[0]] for own in values if keys[0] in own]
        if keys == (NAME,):
            has_words = any(letter.isalpha() for name in firsts for letter in name)
            return has_words and len(set(map(folded, firsts))) == len(firsts)
        if keys == ("count",) and firsts and not _are_counts(firsts):
            self.doubts[at] = "seems to number the rows"
            return False
        return any(values)

    def check(self, mistakes: Mistakes) -> None:
        """Refuse a header that would have a column misread, or dropped by mistake."""
        header, first = self._header, dict[str, int]()
        where = f"{header.grid.place(header.rows[-1])}: " if header.rows.start else ""
        for at, column in list(self.columns.items()):
            with mistakes.caught(f"{where}{header.place(at)}"):
                del self.columns[at]
                column.unit()
                self.columns[at] = column
            for key in () if column.lists_traits or column.is_guess else column.keys:
                other = first.setdefault(key, at)
                if key in _LATER_KEYS and other != at:
                    self.doubts[at] = f"is a second {key}"
                    del self.columns[at]
                elif any(cell_at(row, at) != cell_at(row, other) for row in self._rows.values()):
                    both = f"{header.place(other)} and {header.place(at)}"
                    mistakes.append(f"{where}{both} both give {key}; delete one, {_SKIP}")
        for at in self._unread():
            if meant := self._slip(at):
                mistakes.append(
                    f"{where}{header.place(at)}: did you mean {meant!r}? Rename the column, {_SKIP}"
                )

    def _slip(self, at: int) -> str | None:
        """The key that a column's header nearly names, if its cells suit that key."""
        cell = cell_at(self._header.cells, at)
        if not is_header_text(cell) or at in self._header.guesses or self._vocabulary.is_quiet:
            return None
        for key in map(self._vocabulary.near, dict.fromkeys([str(cell), stem_and_remark(cell)[0]])):
            if key and key not in (*self.given, *_LATER_KEYS) and self._header.grid.kind != "json":
                with suppress(StudyError):
                    for own in self._cells(at):
                        self._column(at, (key,)).read(own)
                    return key
        return None

    def _unread(self) -> list[int]:
        """The columns that hold something, and that are neither read nor marked to be left out."""
        header = self._header
        holding = {at for row in self._rows.values() for at, cell in enumerate(row) if not is_nothing(cell)}
        marked = {
            at for at, cell in enumerate(header.cells) if str(cell).startswith("#")
        } | header.keys.keys()
        return sorted(holding - self.columns.keys() - (marked - self.doubts.keys()))

    def tell(self, account: Account) -> None:
        header = self._header
        unread = [at for at in self._unread() if at in self.doubts or not self._vocabulary.is_quiet]
        guessed = [at for at, column in self.columns.items() if column.is_guess or column.displaces]
        account.unread += self._names(unread)
        account.guesses += [f"{header.place(at)} as {'/'.join(self.columns[at].keys)}" for at in guessed]
        account.sentences += [
            f"{capital(header.place(at))} {self.doubts[at]}." for at in unread if at in self.doubts
        ]
        account.sentences += [
            f"{capital(header.place(at))} was read as {key}, not as max_{key}."
            for at, column in self.columns.items()
            if f"max_{(key := column.keys[0])}" in self._vocabulary.fields.keys() - self.given
        ]
        loose = dict.fromkeys(unread, ("KEY",)) | {
            at: own.keys for at, own in self.columns.items() if own.is_guess
        }
        cells = ((cell_at(header.cells, at), keys) for at, keys in loose.items())
        account.loose_headers += [(str(cell), keys) for cell, keys in cells if is_header_text(cell)]

    def _names(self, unread: list[int]) -> list[str]:
        """A key of a JSON file stands for those under it, if none of them is read."""
        header = self._header
        if header.grid.kind != "json":
            return [header.place(at) for at in unread]
        tops = {at: str(cell).partition(".")[0] for at, cell in enumerate(header.cells)}
        used = {tops[at] for at in self.columns}
        return [
            f"key {tops[at]!r}" if tops.get(at, "") not in {*used, ""} else header.place(at) for at in unread
        ]


def _are_counts(numbers: list[int]) -> bool:
    """A column headed "Number" may hold 1, 2, 3, or service numbers."""
    is_serial = len(numbers) > 2 and numbers == list(range(1, len(numbers) + 1))
    return not is_serial and 0 < sum(numbers) <= limits.FIGHTERS.most
