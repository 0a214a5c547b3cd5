"""The tables of modifiers and other numbers, with a column for each die."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from simlab._advice.ladder.characters import is_modifier
from simlab._book.dice import Edition
from simlab._book.model import NOTHING, Column, Table
from simlab._book.plan import BookPlan
from simlab._book.words import BLANK, Words, filled, sentence
from simlab._errors import StudyError, located
from simlab._output.cells import is_number
from simlab._output.numbers import format_signed
from simlab._output.prose import capital, listed, lowered
from simlab._protocol.fields import Wholes
from simlab._report.section import Prose
from simlab._study.schema import Key, Schema, as_table


@dataclass(frozen=True)
class Modifiers:
    title: str
    rows: Mapping[str, Key] = field(default_factory=dict)
    note: str = ""
    sign: str = ""
    """With "+" the numbers are added to a roll, and with "-" they are taken from it."""

    def table(self, editions: Sequence[Edition], words: Words) -> Table:
        by_die = [[self._cell(each, key, words) for key in self.rows.values()] for each in editions]
        if all(cells == by_die[0] for cells in by_die):
            columns = [Column("Modifier" if self.sign else "Value", by_die[0])]
        else:
            columns = [Column(each.die, cells) for each, cells in zip(editions, by_die, strict=True)]
        names = Column("", list(self.rows), numeric=False)
        return Table(self.title, [names, *columns], filled_note(self.note, editions, words))

    def _cell(self, edition: Edition, key: Key, words: Words) -> str:
        value = edition.value(key)
        if self.sign and is_number(value):
            return format_signed(-value if self.sign == "-" else value) if value else "0"
        return words.value(key.field, value) or NOTHING


def filled_note(note: str, editions: Sequence[Edition], words: Words) -> str:
    """Each {key} becomes its value, on each die if they differ."""

    def answer(written: str) -> str:
        key = editions[0].spec.schema.key(written)
        texts = [words.value(key.field, each.value(key)) for each in editions]
        on_each = [f"{text} on {each.die}" for text, each in zip(texts, editions, strict=True)]
        return texts[0] if len(set(texts)) == 1 else f"({listed(on_each)})"

    return filled(note, answer)


def modifiers_of(plan: BookPlan, editions: Sequence[Edition]) -> list[Modifiers]:
    """Those of the plan, or else the game's stated rules. A rule that depends on the die is never missed."""
    schema = editions[0].spec.schema
    if plan.modifiers is None:
        found = list(_from_rules(schema, plan))
    else:
        found = [_read(schema, at, each, plan.words) for at, each in enumerate(plan.modifiers, 1)]
    shown = {key for each in found for key in each.rows.values()}
    shown |= {schema.key(blank.strip()) for each in found for blank in BLANK.findall(each.note)}
    missed = [
        key
        for key in _rule_keys(schema, plan)
        if key not in shown and len({each.value(key, or_worked_out=False) for each in editions} - {None}) > 1
    ]
    more = {_label(key, plan.words): key for key in missed}
    return [each for each in (*found, Modifiers("Other numbers for each die", more)) if each.rows]


def _read(schema: Schema, number: int, given: Mapping[str, Any], words: Words) -> Modifiers:
    with located(f"book: modifiers {number}"):
        rows = {}
        for label, written in as_table(given["rows"], "rows").items():
            with located(f"rows: {label}"):
                key = rows[capital(Prose().parse(label))] = schema.key(Prose().parse(written))
                if key.setting in schema.squads:
                    raise StudyError(f"{written} is not a number of the rules; name one like rules.NAME")
        with located("note"):
            for blank in BLANK.findall(given.get("note", "")):
                schema.key(blank.strip())
        return Modifiers(**{**given, "rows": rows})


def _rule_keys(schema: Schema, plan: BookPlan) -> Iterator[Key]:
    for name, setting in schema.ruleset.rules.items():
        places = [f".{at}" for at in range(len(setting.default))] if isinstance(setting, Wholes) else [""]
        yield from (schema.key(f"rules.{name}{place}") for place in places if plan.has("rules", name))


def _from_rules(schema: Schema, plan: BookPlan) -> Iterator[Modifiers]:
    """A table for each list or group of rules, and one for the rest. Guesses are no part of a book."""
    groups: dict[str, dict[str, Key]] = {}
    for key in _rule_keys(schema, plan):
        setting = schema.settings[key.setting]
        if setting.standing != "assumed" and setting.default is not None:
            group, _, last = key.written.removeprefix("rules.").rpartition(".")
            label = plan.words.heading(last) if group else _label(key, plan.words)
            groups.setdefault(group, {})[label] = key
    rest = groups.pop("", {})
    for group, rows in groups.items():
        about = getattr(schema.settings.get(f"rules.{group}"), "about", "")
        sign = "+" if all(is_modifier(key.field) for key in rows.values()) else ""
        yield Modifiers(plan.words.heading(group), rows, sentence(BLANK.sub(r"\1", about)), sign)
    yield Modifiers("Rules at a glance", rest)


def _label(key: Key, words: Words) -> str:
    name = words.heading(key.setting.removeprefix("rules.").replace(".", " "))
    if key.part:
        return f"{name} {key.part[0]}"
    about = key.field.about.rstrip(".")
    return f"{name}: {lowered(about)}" if about else name
