"""Keeping apart what a game's rules state and what simlab stands in for."""

from collections.abc import Iterable, Sequence

from simlab._balance.rulings_in_force import STATED, Choice, choices_in_force
from simlab._document.model import Note
from simlab._protocol.ruleset import Ruleset
from simlab._report.words import distinct, joined
from simlab._study.spec import Spec

BASE, ASSUMED, RULING, YOURS = "base", "assumed", "ruling", "yours"


def has_base(ruleset: Ruleset) -> bool:
    """Whether the game is a house sheet laid over a parent game."""
    return any(setting.standing == BASE for setting in ruleset.rules.values())


def standing_name(ruleset: Ruleset, standing: str) -> str:
    names = {STATED: "house sheet" if has_base(ruleset) else "rulebook", BASE: "base system"}
    return names.get(standing, standing)


def is_replaced(choice: Choice) -> bool:
    """Whether the designer has put a figure of their own in place of simlab's."""
    return choice.standing != RULING and choice.default not in choice.values


def assumed_entries(choices: Iterable[Choice]) -> list[str]:
    """The weapons and the like that still have a stand-in figure."""
    return distinct(
        choice.key.written.partition(".")[2].rpartition(".")[0]
        for choice in choices
        if len(choice.key.part) == 2 and choice.standing == ASSUMED and not is_replaced(choice)
    )


def standing_note(specs: Sequence[Spec], told: str = "") -> Note:
    """`told` is the plan's own account of the standings, if it gives one."""
    choices = [choice for spec in specs for choice in choices_in_force(spec)]
    entries = assumed_entries(choices)
    text = told or (
        "These figures rest on the house sheet, the base system and assumed numbers. "
        "The last section lists them apart."
    )
    if entries:
        text += f" The statistics of {joined(entries, 8)} are assumed stand-ins, not the book's."
    return Note(text)
