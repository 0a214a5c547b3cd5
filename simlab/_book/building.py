"""Putting the book together."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from simlab._advice.ladder.characters import game_ladder
from simlab._balance.ladder_check import ladder_lack
from simlab._balance.ladder_fixed import FixedLadder
from simlab._balance.rulings_in_force import choices_in_force
from simlab._book.cards import Armoury
from simlab._book.dice import Edition, editions_of, in_force, sources
from simlab._book.equipment import Equipment
from simlab._book.forces import encounters_chapter, has_encounters, has_prices, prices_chapter
from simlab._book.model import Book, Chapter, Column, Table
from simlab._book.modifiers import Modifiers, modifiers_of
from simlab._book.odds import odds_table, usual_odds
from simlab._book.plan import BookPlan
from simlab._book.targets import how_to_read, how_to_roll, ladder_table
from simlab._errors import StudyError, located
from simlab._output.progress import progress
from simlab._output.prose import listed
from simlab._protocol.fields import Dice, Entry
from simlab._report.derived.survey import Survey
from simlab._report.editions import Editions, own_die, rules_only
from simlab._report.standings import assumed_entries
from simlab._study.audit_plan import CHECK
from simlab._study.spec import Spec

_LIST_COLUMNS = 3
_MOST_LISTED, _MOST_IN_A_ROW = 36, 6
_FEW_RULES = 8


class Builder:
    def __init__(self, study: Spec, plan: BookPlan, dice: Any) -> None:
        self.study, self.plan = study, plan
        self.editions = editions_of(study, plan, dice, ports := Editions())
        self.own_die = own_die(rules_only(study)) or ""
        self.main = next((each for each in self.editions if each.die == self.own_die), self.editions[0])
        self.survey = Survey(self.main.spec)
        self.notes = [*sources(self.editions), *ports.notes]
        """For the designer, and not for the book."""

    def book(self) -> Book:
        chapters: list[Chapter] = []
        writers: dict[str, Callable[[], Iterator[Chapter]]] = {
            "target numbers": self._target_numbers,
            "modifiers": self._modifiers,
            "equipment": self._equipment,
            "prices": lambda: self._fought("prices", has_prices, prices_chapter),
            "encounters": lambda: self._fought("encounters", has_encounters, encounters_chapter),
        }
        parts = self.plan.parts
        with progress("Working out the book", len(parts)) as advance:
            for part in parts:
                chapters += [each for each in writers[part]() if each.tables] if part in writers else []
                advance(1)
            sheets = list(map(self._sheet, self.editions)) if "sheets" in parts else []
            cards = list(self.armoury.cards()) if "cards" in parts and self.armoury else []
        if chapters:
            first, text = chapters[0], f"{in_force(self.editions)}\n\n{chapters[0].text}".strip()
            chapters[0] = Chapter(first.title, text, first.tables)
        self.notes += self._stand_ins()
        book = Book(self.plan.title, chapters, [sheet for sheet in sheets if sheet.tables], cards)
        if not any(book.pieces()):
            raise StudyError(
                "there is nothing to print; give the game a check that reads tn, or a table of weapons"
            )
        return book

    def _stand_ins(self) -> Iterator[str]:
        """The book marks no guess, so its designer is told of them."""
        weapon = self.survey.role("exchange", "weapon")
        sweep = {weapon: list(self.armoury.weapons.entries)} if weapon and self.armoury else {}
        study = self.study.asking(self.main.spec.schema.analysis).with_sweep(sweep)
        if entries := assumed_entries(choices_in_force(study)):
            yield f"Some figures of {listed(entries, 6)} are assumed stand-ins; check them before you print."

    @cached_property
    def ladders(self) -> dict[str, FixedLadder]:
        if lack := ladder_lack(self.study.ruleset):
            self.notes.append(f"The book has no target numbers, since {lack}.")
            return {}
        return {each.die: game_ladder(each.spec.asking(CHECK)) for each in self.editions}

    @cached_property
    def modifiers(self) -> list[Modifiers]:
        return modifiers_of(self.plan, self.editions)

    @cached_property
    def equipment(self) -> dict[str, Equipment]:
        tables = [
            Equipment(name, self.editions, self.plan) for name in self.study.catalogs if self.plan.has(name)
        ]
        return {each.table: each for each in tables if each.entries}

    @cached_property
    def armoury(self) -> Armoury | None:
        setting = self.main.spec.schema.settings.get(self.survey.role("exchange", "weapon") or "")
        weapons = self.equipment.get(setting.table) if isinstance(setting, Entry) else None
        return Armoury(weapons, self.survey) if weapons else None

    @cached_property
    def odds(self) -> Sequence[Mapping[str, Any]]:
        return list(usual_odds(self.survey, self.plan)) if self.plan.odds is None else self.plan.odds

    def _target_numbers(self) -> Iterator[Chapter]:
        if self.ladders:
            main = self.ladders[self.main.die]
            table = ladder_table(list(self.ladders.items()), self.plan.words)
            title = "Target numbers" if main.ladder.has_tns else "Difficulties"
            text = f"{how_to_roll(self.plan, self.main, main)} {how_to_read(main)}"
            yield Chapter(title, text.strip(), [table])

    def _modifiers(self) -> Iterator[Chapter]:
        tables = [each.table(self.editions, self.plan.words) for each in self.modifiers]
        yield Chapter("Modifiers and rules", "", tables)

    def _equipment(self) -> Iterator[Chapter]:
        for name, own in self.equipment.items():
            chart = self.armoury.chart(self.main) if self.armoury and own is self.armoury.weapons else ()
            yield Chapter(self.plan.words.heading(name), "", [*own.tables(), *chart])

    def _fought(
        self,
        name: str,
        is_wanted: Callable[[Spec], bool],
        write: Callable[[Spec, BookPlan, str], tuple[Chapter, list[str]]],
    ) -> Iterator[Chapter]:
        """These rest on the study's own fighters, whom a port does not reach, so they are for its own die."""
        if not is_wanted(self.study):
            return
        if self.main.source or self.main.die != self.own_die:
            self.notes.append(
                f"The book has no {name}, since it does not use the study's own die and numbers. "
                f"To have them, include the numbers for {self.main.die} in the study."
            )
            return
        others = [each.die for each in self.editions if each is not self.main]
        chapter, notes = write(self.study, self.plan, f", on {self.main.die}" if others else "")
        if others:
            only = (
                f"These {name} are for play with {self.main.die} only, and not {listed(others, last=' or ')}."
            )
            chapter = replace(chapter, text=f"{chapter.text} {only}")
        self.notes += [note for note in notes if note not in self.study.notes]
        yield chapter

    def _sheet(self, edition: Edition) -> Chapter:
        words, tables = self.plan.words, []
        if self.ladders:
            tables.append(ladder_table([(edition.die, self.ladders[edition.die])], words))
        tables += [
            each.table([edition], words)
            for each in self.modifiers
            if self.plan.modifiers or len(each.rows) <= _FEW_RULES
        ]
        for number, given in enumerate(self.odds, 1):
            with located(f"book: odds {number}"):
                tables.append(odds_table(edition, given, self.plan))
        tables += self._damage_list(edition)
        title = "Game master’s sheet" + (f": {edition.die}" if edition.die else "")
        return Chapter(title, how_to_roll(self.plan, edition, self.ladders.get(edition.die)), tables)

    def _damage_list(self, edition: Edition) -> Iterator[Table]:
        """Each weapon's damage, in columns side by side."""
        weapons = self.armoury.weapons if self.armoury else None
        if not weapons or "damage" not in weapons.columns or len(weapons.entries) > _MOST_LISTED:
            return
        rolled = [name for name, own in weapons.fields.items() if isinstance(own, Dice) and name != "damage"]
        if any(own[0][name] for own in weapons.entries.values() for name in rolled):
            return  # its damage is only a part of what is rolled
        words, at = self.plan.words, self.editions.index(edition)
        rows = [(words.title(name), weapons.cells(name, "damage")[at]) for name in weapons.entries]
        if len(rows) <= _MOST_IN_A_ROW:
            yield Table("Weapon damage", [Column(name, [cell]) for name, cell in rows])
            return
        depth = -(-len(rows) // _LIST_COLUMNS)
        columns = []
        for start in range(0, len(rows), depth):
            block = [*rows[start : start + depth], *(("", "") for _ in range(start + depth - len(rows)))]
            names, cells = zip(*block, strict=True)
            columns += [Column("Weapon", names, numeric=False), Column(words.heading("damage"), cells)]
        yield Table("Weapon damage", columns)
