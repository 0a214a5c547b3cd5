"""Keeping apart what a game's rules state and what simlab stands in for."""

from collections.abc import Iterable, Sequence

from simlab._balance.rulings_in_force import STATED, Choice, choices_in_force
from simlab._document.model import Note
from simlab._output.prose import listed
from simlab._protocol.ruleset import Ruleset
from simlab._report.words import distinct
from simlab._rulesets.registry import is_built_in
from simlab._study.spec import Spec
from simlab._study.writing import to_document

BASE, ASSUMED, RULING, YOURS = "base", "assumed", "ruling", "yours"


def has_base(ruleset: Ruleset) -> bool:
    """Whether the game is simlab's own reading of a house sheet, laid over a parent game."""
    is_ours = is_built_in(ruleset) or bool(ruleset.like)
    return is_ours and any(setting.standing == BASE for setting in ruleset.rules.values())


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


def own_changes(spec: Spec) -> list[str]:
    """The rules and table entries that the designer has given."""
    rules = [name.removeprefix("rules.") for name in spec.values if name.startswith("rules.")]
    document = to_document(spec)
    entries = [name for table in spec.catalogs for name in document.get(table, {})]
    return [*(name.replace("_", " ") for name in rules), *entries]


def standing_note(specs: Sequence[Spec], told: str = "") -> Note:
    """For a whole report or sheet. `told` is the plan's own account of the standings."""
    text = told or "These figures mix the house sheet, the base system and assumptions: see the last section."
    if entries := assumed_entries(choice for spec in specs for choice in choices_in_force(spec)):
        text += f" The statistics of {listed(entries, 5)} are assumed stand-ins, not the book's."
    return plan_note(text, specs[0])


def plan_note(text: str, spec: Spec) -> Note:
    """In a game with a base system, a note is about standings, and house rules outrank it."""
    if has_base(spec.ruleset) and (changed := own_changes(spec)):
        text += f" Your own rules for {listed(changed)} take the place of any of these."
    return Note(text)
