"""One TN for each difficulty, as a rulebook prints it, and the chance that each character has against it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from simlab._analysis.asking import is_read
from simlab._analysis.results import results_of
from simlab._analysis.sweeps import each_answer
from simlab._balance.ladder_check import Ladder, check_key, check_ladder, ladder_key
from simlab._balance.ladder_curve import TIE, success_rate
from simlab._dice.steps import name_after
from simlab._errors import StudyError
from simlab._protocol.fields import Dice, Entry, Whole
from simlab._study.axes import Axis
from simlab._study.rows import Rows
from simlab._study.schema import Key
from simlab._study.spec import Spec


@dataclass(frozen=True)
class Character:
    name: str
    values: Mapping[Key, Any]


@dataclass(frozen=True)
class FixedLadder:
    ladder: Ladder
    """That of the character whom the TNs were chosen for."""
    characters: Sequence[Character]
    chances: Sequence[Sequence[float]]
    """By character, then by difficulty. NaN is a roll that the rules refuse."""

    def column(self, name: str) -> list[Any]:
        """The ladder's difficulty, wanted or tn. A check with levels has only the first."""
        columns = self.ladder.results.columns
        return list(columns[name].tolist()) if name in columns else []


def fixed_ladder(
    check: Spec, characters: Sequence[Character], middle: int, rungs: Mapping[str, float] | None = None
) -> FixedLadder:
    """`check` has no sweep. The TNs are chosen for `characters[middle]`."""
    key = ladder_key(check.ruleset)
    assert key
    ladder = check_ladder(check.with_changes(characters[middle].values), rungs)
    steps = ladder.results.columns["tn" if ladder.has_tns else "difficulty"].tolist()
    asks = (partial(_chances, check.with_changes(each.values), key) for each in characters)
    # The rules may refuse a TN to one character, as beyond their reach.
    return FixedLadder(ladder, characters, [each_answer(ask, steps, lambda _: math.nan) for ask in asks])


def usual_characters(check: Spec) -> list[Character]:
    """A weak, an average and an expert one, who differ in the first stat that bears on the check.

    Where none does, as when the TN is itself the skill, there is one character, with no name.
    """
    for key in _stats(check):
        usual = Rows(check).value_of(key).item(0)
        for values in (_in_profiles(check, key), _steps_from(key, usual)) if usual is not None else ():
            with suppress(StudyError):  # the rules may refuse a value
                own, *others = _chances(check, key, [usual, *values])
                if others and min(others) + TIE < own < max(others) - TIE:
                    weak, expert = (values[others.index(pick(others))] for pick in (min, max))
                    chosen = {"weak": weak, "average": usual, "expert": expert}
                    return [Character(name, {key: value}) for name, value in chosen.items()]
    return [Character("", {})]


def _chances(check: Spec, key: Key, values: Sequence[Any]) -> list[float]:
    results = results_of(check.with_axes([Axis.of(key, values)]))
    return list(results.columns[success_rate(results)].tolist())


def _stats(check: Spec) -> Iterator[Key]:
    game, schema = check.ruleset, check.schema
    names = [name for name in schema.settings if not name.startswith(("rules.", "defender."))]
    keys = [check_key(game, "bonus"), *map(schema.key, names)]
    for key in filter(None, keys):
        is_stat = isinstance(key.field, Whole | Dice) and key not in (
            ladder_key(game),
            check_key(game, "die"),
        )
        if is_stat and is_read(schema, key):
            yield key


def _in_profiles(check: Spec, key: Key) -> list[Any]:
    preset = check.schema.settings.get(key.field.preset or "")
    if not isinstance(preset, Entry):
        return []
    catalog, column = check.catalogs[preset.table], key.setting.rpartition(".")[2]
    return list(
        dict.fromkeys(own for name in catalog.names if (own := catalog[name].get(column)) is not None)
    )


def _steps_from(key: Key, usual: Any) -> list[Any]:
    """A die size down and up, or a number a third (and at least 2) lower and higher."""
    if isinstance(key.field, Whole):
        step = max(2, abs(usual) // 3)
        return [max(usual - step, key.field.low), min(usual + step, key.field.high)]
    with suppress(StudyError):
        return [key.field.parse(name_after(usual, steps)) for steps in (-1, 1)]
    return []
