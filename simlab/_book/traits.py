"""An entry's special rules, as phrases: "always ignites", or "crew of 2"."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle

from simlab._book.plan import BookPlan, Trait
from simlab._book.words import BLANK, Words, filled
from simlab._output.cells import is_number
from simlab._protocol.fields import Boolean, Field, default_of
from simlab._protocol.record import Record

_STAND_INS = "XYZWVUTSRQP"


@dataclass(frozen=True)
class Phrase:
    text: str
    """A number that depends on the die is a letter, such as X."""
    letters: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """What each letter stands for, on each die."""


def phrases_of(
    entries: Sequence[Record],
    fields: Mapping[str, Field],
    plan: BookPlan,
    shown: Collection[str],
    *,
    together: bool,
) -> Iterator[Phrase]:
    """`entries` is one entry on each die. Each unusual column that is not `shown` elsewhere is told once.

    Phrases that stand `together` have different letters.
    """
    letters = cycle(_STAND_INS)
    untold = [
        name
        for name, setting in fields.items()
        if name not in shown and any(entry[name] not in (None, default_of(setting)) for entry in entries)
    ]
    plain = (_plain(name, fields[name], entries[0][name], plan.words) for name in list(untold))
    for trait in (*plan.traits, *plain):
        fits = all(name in fields for name in trait.columns) and all(
            entry[name] == value for name, value in trait.when.items() for entry in entries
        )
        if fits and any(name in untold for name in trait.columns):
            untold = [name for name in untold if name not in trait.columns]
            yield _phrase(trait, entries, fields, plan.words, letters if together else cycle(_STAND_INS))


def _plain(name: str, setting: Field, value: object, words: Words) -> Trait:
    """For a column that the book has no phrase for."""
    term = BLANK.sub("", words.term(name.removesuffix("_percent")))
    if isinstance(setting, Boolean) and value != setting.default:
        return Trait(term if value else f"not {term}", {name: value})
    if name.endswith("_percent") and is_number(value):
        return Trait(f"{term} {{{name}}}%")
    return Trait(f"{term} {{{name}}}" if is_number(value) else f"{term}: {{{name}}}")


def _phrase(
    trait: Trait, entries: Sequence[Record], fields: Mapping[str, Field], words: Words, letters: Iterator[str]
) -> Phrase:
    varying: dict[str, list[str]] = {}

    def answer(name: str) -> str:
        texts = [words.value(fields[name], entry[name]) for entry in entries]
        if len(set(texts)) == 1:
            return texts[0]
        letter = next(letters)
        varying[letter] = texts
        return letter

    return Phrase(filled(trait.say, answer), varying)
