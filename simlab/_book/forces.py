"""The tables of points and of encounters, for a study that asks for them."""

import math
from itertools import groupby

from simlab._advice import encounters, price
from simlab._balance.encounters import MOST_ENEMIES, Encounter
from simlab._book.model import NOTHING, Chapter, Column, Table
from simlab._book.plan import BookPlan
from simlab._book.words import Words
from simlab._output.numbers import format_number, format_rate
from simlab._output.prose import listed
from simlab._study.spec import Spec

_WHOLE_FROM = 10


def has_prices(study: Spec) -> bool:
    return "price" in study.tool_tables


def has_encounters(study: Spec) -> bool:
    has_foes = "profiles" in study.catalogs and bool(study.entry_names("profiles"))
    return "encounters" in study.tool_tables or (has_foes and "red" in study.values)


def prices_chapter(study: Spec, plan: BookPlan, on_die: str) -> tuple[Chapter, list[str]]:
    """And the notes for the designer."""
    found, words = price.prices_of(study), plan.words
    entries = [each for each in found.entries if plan.has(found.plan.table, each.name)]
    is_whole = not any(each.price < _WHOLE_FROM for each in entries)
    cells = [
        NOTHING if math.isnan(each.price) else format_number(round(each.price) if is_whole else each.price)
        for each in entries
    ]
    noun = words.term(study.catalogs[found.plan.table].table.noun)
    text = "Two forces with equal points are meant to make an even fight."
    if found.is_rough:
        text = "Points are only a rough guide: forces with equal points can still make an uneven fight."
    if found.plan.is_carried:
        text += (
            f" Each price is for a fighter with that {noun}."
            if found.plan.bearer is None
            else f" A fighter costs {format_number(found.plan.bearer)} points, and the {noun} is extra."
        )
    columns = [
        Column(words.heading(noun), [words.title(each.name) for each in entries], numeric=False),
        Column("Points", cells),
    ]
    notes = [*(price.check_sentences(found) if found.is_rough else ()), *price.notes_on(found)]
    return Chapter("Prices", text, [Table(f"Points for each {noun}{on_die}", columns)]), notes


def encounters_chapter(study: Spec, plan: BookPlan, on_die: str) -> tuple[Chapter, list[str]]:
    found, words = encounters.encounters_of(study), plan.words
    rows = [each for each in found.encounters if plan.has("profiles", each.enemy)]
    parties = list(dict.fromkeys(_party(each, words) for each in rows))
    rows.sort(key=lambda each: parties.index(_party(each, words)))
    tables = []
    for party, group in groupby(rows, lambda each: _party(each, words)):
        own = list(group)
        columns = [
            Column(words.title(name), [_count(each.count(ceiling)) for each in own])
            for name, ceiling in found.ceilings.items()
        ]
        names = Column("Enemy", [words.title(each.enemy) for each in own], numeric=False)
        tables.append(Table(f"Enemies for {party}{on_die}", [names, *columns]))
    risks = listed(
        [
            f"{format_rate(top, decimals=0)} if it is {words.name(name)}"
            for name, top in found.ceilings.items()
        ]
    )
    text = (
        "Each number is the most enemies of one kind for a fight of that difficulty. A dash means that even "
        "one is too many. The chance that someone in the party ends a fight out of action is at most "
        f"{risks}."
    )
    return Chapter("Encounters", text, tables), encounters.notes_on(found)


def _party(encounter: Encounter, words: Words) -> str:
    swept = (f", {words.term(key)} {words.name(str(value))}" for key, value in encounter.row.items())
    return f"a party of {encounter.party}{''.join(swept)}"


def _count(count: int) -> str:
    return f"{count}+" if count == MOST_ENEMIES else str(count or NOTHING)
