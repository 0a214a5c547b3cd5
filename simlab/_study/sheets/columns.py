"""A column of a sheet, which gives one key, a number for each of several, or a list of traits."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from simlab._errors import StudyError, quoted
from simlab._output.prose import listed
from simlab._protocol.fields import Boolean, Dice, Entry, Wholes
from simlab._protocol.names import folded
from simlab._study.reading import TRAITS
from simlab._study.sheets.grid import Cell, is_nothing, text_of
from simlab._study.sheets.headers import NAME, Vocabulary, stem_and_remark
from simlab._study.sheets.notes import Remark, passed_over
from simlab._study.sheets.numbers import Decimals, several
from simlab._study.sheets.units import needs_known_unit, unit_named, unit_of
from simlab._study.sheets.values import NUMERIC, CellReader

_TRAIT = re.compile(r"(?:[^,;(]|\([^()]*\)?)+")
# A trait's name, and what follows it: "stun 2", "Stun: 2", "reach (10 ft)".
_TRAIT_PARTS = re.compile(r"([^\d(:=+−]+?) ?(?:[:=] ?(.+)|\((.*)\)|((?:[-+−]|d?\d).*))?\.?")
_LONGEST_TRAIT = 100
_DICE_IN_NAME = re.compile(r"(.{1,200}?),? \((\d*d\d[^(),]{0,30}) damage(?:, (.*))?\)", re.IGNORECASE)


def dice_in_name(cell: Cell) -> re.Match[str] | None:
    """The name, dice and other words of "Sling (d6 damage, bulky)"."""
    return _DICE_IN_NAME.fullmatch(cell) if isinstance(cell, str) else None


@dataclass
class Read:
    """What one cell gave."""

    values: dict[str, Any] = field(default_factory=dict)
    remarks: list[Remark] = field(default_factory=list)


@dataclass(frozen=True)
class Column:
    vocabulary: Vocabulary
    decimals: Decimals
    header: Cell
    keys: tuple[str, ...]
    is_guess: bool = False
    displaces: str | None = None
    """The key that its header names, if its cells hold the whole damage in that key's place."""
    inner_key: str | None = None
    """The key for dice that stand inside its names."""

    @property
    def lists_traits(self) -> bool:
        return self.keys == (TRAITS,) and TRAITS not in self.vocabulary.fields

    def unit(self) -> str | None:
        """The one that the header gives."""
        remark, game_unit = self.vocabulary.remark(self.header), self.vocabulary.reading.unit
        if not remark or self.lists_traits:
            return None
        key, setting = self.keys[0], self.vocabulary.fields[self.keys[0]]
        unit, wanted = unit_named(remark, game_unit), unit_of(key, setting, game_unit)
        if not unit and wanted and "/" not in remark and needs_known_unit(key, setting):
            raise StudyError(
                f"{key} is read in {wanted}, not {quoted(remark)}; give {wanted}, headed {key!r}"
            )
        return unit

    def read(self, cell: Cell) -> Read:
        """A blank takes a value away only in a column that is known to hold it."""
        read = Read()
        if self.lists_traits:
            for trait in () if is_nothing(cell) else _TRAIT.findall(text_of(cell)):
                self._add_trait(read, trait.strip())
        elif self.inner_key and (parts := dice_in_name(cell)):
            read.values[NAME] = self.vocabulary.fields[NAME].parse(parts[1])
            self._add(read, self.inner_key, parts[2])
            read.remarks.append(Remark(f"took {self.inner_key} out of the names"))
            for trait in _TRAIT.findall(parts[3] or ""):
                self._add_trait(read, trait.strip())
        elif self.keys == (NAME,) and cell not in ("", "-"):  # "N/A" is a name like any other
            read.values[NAME] = self.vocabulary.fields[NAME].parse(text_of(cell))
        else:
            for key, part in self._parts(cell):
                self._add(read, key, part)
        if self.is_guess or self.lists_traits:
            read.values = {key: value for key, value in read.values.items() if value is not None}
        if self.displaces and read.values:
            read.values[self.displaces] = None
        return read

    def _add(self, read: Read, key: str, cell: Cell) -> None:
        setting, reading = self.vocabulary.fields[key], self.vocabulary.reading
        if self.displaces and isinstance(setting, Dice):
            setting = replace(setting, bare="fixed")
        reader = CellReader(key, setting, self.decimals, reading.unit, self.unit())
        value = reader.value(cell)
        if isinstance(setting, Entry) and value is not None:
            known = reading.names.get(setting.table)
            if folded(value) not in (known or ()) and (self.is_guess or known == frozenset()):
                raise StudyError(f"{quoted(value)} is not among the {setting.table}")
        read.values[key] = value
        read.remarks += reader.remarks

    def _parts(self, cell: Cell) -> Iterator[tuple[str, Cell]]:
        keys = self.keys
        parts: list[Cell] = [cell]
        if len(keys) > 1 and isinstance(cell, str):
            if not re.search(r"\d", cell):  # a blank, or a word such as "melee", goes for them all
                parts *= len(keys)
            else:
                parts = [*several(cell, r"[/|]|(?<=\d) ?[-–] ?(?=\d)|[,;] (?=\d)")]
        # "Range" may itself be the first key, and then one number is enough.
        if len(parts) != len(keys) and (len(parts) > 1 or self.vocabulary.exact(self._stem) != keys[0]):
            raise StudyError(f"{quoted(text_of(cell))} is not a number for each of {listed(keys)}")
        return zip(keys, parts, strict=False)

    @property
    def _stem(self) -> str:
        return stem_and_remark(self.header)[0]

    def _add_trait(self, read: Read, trait: str) -> None:
        if is_nothing(trait) or trait.lower() == "none":
            return
        name, given = self._trait_parts(trait)
        keys = self._trait_keys(name) if len(trait) <= _LONGEST_TRAIT else ()
        setting = self.vocabulary.fields.get(keys[0]) if keys else None
        is_flag = isinstance(setting, Boolean)
        if is_flag or (given and isinstance(setting, (*NUMERIC, Wholes, Dice))):
            with suppress(StudyError):
                own = Column(self.vocabulary, self.decimals, name, keys).read(given or "yes")
                read.values |= own.values
                read.remarks += own.remarks
                return
        inner = Read()  # as in "thrown (range 20/60)"
        for part in re.split("[,;] ", given) if trait.endswith(")") else [given] * is_flag:
            self._add_trait(inner, part)
        if is_flag:
            inner.values[keys[0]] = True
        elif inner.values:
            inner.remarks.insert(0, passed_over(name))
        read.values |= inner.values
        read.remarks += inner.remarks if inner.values else [passed_over(trait)]

    def _trait_parts(self, trait: str) -> tuple[str, str]:
        parts = _TRAIT_PARTS.fullmatch(trait) if len(trait) <= _LONGEST_TRAIT else None
        if not parts or self.vocabulary.exact(trait):
            return trait, ""
        return parts[1], parts[2] or parts[3] or parts[4] or ""

    def _trait_keys(self, name: str) -> tuple[str, ...]:
        key, bands = self.vocabulary.exact(name), self.vocabulary.guesser.bands
        if key:
            return bands if key == "range" and key in bands else (key,)
        guesses = self.vocabulary.guesser.guesses(name)
        return guesses[0].keys if len(guesses) == 1 and guesses[0].distance < 2 else ()
