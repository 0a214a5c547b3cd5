"""The table of target numbers, with the chance that each character has against them."""

import math
from collections.abc import Sequence

from simlab._advice.ladder.characters import described
from simlab._balance.ladder_fixed import FixedLadder
from simlab._book.dice import Edition
from simlab._book.model import NOTHING, Column, Table
from simlab._book.plan import BookPlan
from simlab._book.words import Words
from simlab._output.numbers import format_rate
from simlab._report.kinds.ladder import meaning_of_tn


def ladder_table(ladders: Sequence[tuple[str, FixedLadder]], words: Words) -> Table:
    """Each die's TNs head its characters' chances."""
    rows, leads = list[list[str]](), []
    for die, found in ladders:
        tns = [str(tn).replace("-", "−") for tn in found.column("tn")]
        if tns or len(ladders) > 1:
            leads.append(len(rows))
            on_die = f"TN on {die}" if len(ladders) > 1 else "TN"
            rows.append([on_die, *tns] if tns else [die, *("" for _ in found.chances[0])])
        for character, chances in zip(found.characters, found.chances, strict=True):
            who = described(character, found.characters, words.term) or "Chance"
            rows.append(
                [who, *(NOTHING if math.isnan(each) else format_rate(each, decimals=0) for each in chances)]
            )
    first = ladders[0][1]
    names, *cells = zip(*rows, strict=True)
    columns = [
        Column(words.title(name), own) for name, own in zip(first.column("difficulty"), cells, strict=True)
    ]
    title = "Target numbers and chances" if first.ladder.has_tns else "Chance of success"
    return Table(title, [Column("Difficulty", names, numeric=False), *columns], leads=leads)


def how_to_roll(plan: BookPlan, edition: Edition, found: FixedLadder | None) -> str:
    return plan.check or (meaning_of_tn(edition.spec) if found and found.ladder.has_tns else "")


def how_to_read(found: FixedLadder) -> str:
    is_needed = found.ladder.has_tns and len(found.characters) > 1
    return "A task’s TN is the same whoever attempts it. Under each is the chance of success." * is_needed
