"""Target numbers: the ladder of difficulties for a die, and the same TN on another die."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from fractions import Fraction
from itertools import groupby, product
from typing import TYPE_CHECKING, Any

import numpy as np

from simlab import _limits as limits
from simlab._analysis.results import Results
from simlab._dice.die import Die
from simlab._dice.notation import parse_die
from simlab._dice.targets import closest_tn
from simlab._errors import StudyError, located, quoted
from simlab._protocol.fields import Number, Text, Whole

if TYPE_CHECKING:
    import pandas as pd

LADDER = {"trivial": 0.9, "easy": 0.75, "moderate": 0.5, "hard": 0.25, "heroic": 0.1}


def target_numbers(dice: Any, bonus: Any = 0, ladder: Mapping[str, float] | None = None) -> pd.DataFrame:
    """For each die, bonus and difficulty, the TN whose chance of success is closest to the one wanted.

    `dice` and `bonus` are one value or a list. `ladder` maps the names of difficulties to chances. Where a
    die gives two difficulties the same TN there is a warning, which `attrs["notes"]` holds too.
    """
    results = ladder_results(dice, bonus, ladder)
    for note in results.notes:
        warnings.warn(note, stacklevel=2)
    return results.frame()


def convert_tn(tn: Any, die: Any, to: Any, bonus: int = 0, to_bonus: int | None = None) -> pd.DataFrame:
    """The TN on each die of `to` whose chance comes closest to that of `tn` on `die`.

    `tn` and `to` are one value or a list. `to_bonus` is the bonus on the new die, if it differs.
    """
    return conversion_results(tn, die, to, bonus, to_bonus).frame()


def ladder_results(dice: Any, bonus: Any = 0, ladder: Mapping[str, float] | None = None) -> Results:
    rungs = _rungs(LADDER if ladder is None else ladder)
    parsed, bonuses = _dice(dice), _wholes(bonus, "bonus")
    limits.SWEEP_ROWS.check(len(parsed) * len(bonuses) * len(rungs))
    rows, notes = [], []
    for die in parsed:
        bare = {name: closest_tn(die, wanted) for name, wanted in rungs.items()}
        for plus, (name, tn) in product(bonuses, bare.items()):
            rows.append((die.name, plus, name, float(rungs[name]), tn + plus, float(die.chance_above(tn))))
        for _, alike in groupby(sorted(bare, key=bare.__getitem__), bare.__getitem__):
            *others, last = alike
            if others:
                notes.append(f"{die.name} cannot tell {', '.join(others)} from {last}: they get the same TN.")
    names = ("die", "bonus", "difficulty", "wanted", "tn", "chance")
    return _results(names, rows, 3, ("wanted", "chance"), notes + [die.note for die in parsed])


def conversion_results(tn: Any, die: Any, to: Any, bonus: int = 0, to_bonus: int | None = None) -> Results:
    source, targets, numbers = parse_die(die), _dice(to), _wholes(tn, "tn")
    with located("bonus"):
        old, new = Whole().parse(bonus), Whole().parse(bonus if to_bonus is None else to_bonus)
    limits.SWEEP_ROWS.check(len(numbers) * len(targets))
    rows = []
    for number, target in product(numbers, targets):
        chance = source.chance_above(number - old)
        # A sure thing stays one, and so does a hopeless one.
        bare = (
            {0: target.highest, 1: target.lowest - 1}[int(chance)]
            if chance in (0, 1)
            else closest_tn(target, chance)
        )
        rows.append(
            (source.name, number, float(chance), target.name, bare + new, float(target.chance_above(bare)))
        )
    names = ("die", "tn", "chance", "to_die", "to_tn", "to_chance")
    return _results(names, rows, 2, ("chance", "to_chance"), [each.note for each in (source, *targets)])


def _results(
    names: tuple[str, ...], rows: list[Any], axes: int, rates: tuple[str, ...], notes: list[str]
) -> Results:
    columns = {
        name: np.array(values, object if isinstance(values[0], str) else None)
        for name, values in zip(names, zip(*rows, strict=True), strict=True)
    }
    return Results(
        columns, list(names[:axes]), dict.fromkeys(rates, "rate"), [*filter(None, dict.fromkeys(notes))]
    )


def _several(values: Any, name: str) -> list[Any]:
    values = values.tolist() if hasattr(values, "tolist") else values
    if isinstance(values, range):
        limits.SWEEP_ROWS.check((values.stop - values.start) // values.step)
    listed = list(values) if isinstance(values, list | tuple | range) else [values]
    if not listed:
        raise StudyError(f"give at least one {name}")
    return listed


def _dice(dice: Any) -> list[Die]:
    return [parse_die(die) for die in _several(dice, "die")]


def _wholes(values: Any, name: str) -> list[int]:
    with located(name):
        return [Whole().parse(value) for value in _several(values, name)]


def _rungs(ladder: Mapping[str, float]) -> dict[str, Fraction]:
    if not isinstance(ladder, Mapping) or not ladder:
        raise StudyError(f"ladder: {quoted(ladder)} is not a table of chances, like {{'easy': 0.75}}")
    rungs = {}
    for name, chance in ladder.items():
        with located(f"ladder: {quoted(name)}"):
            # Through text, so that 0.1 is one tenth and a tie stays a tie.
            rungs[Text().parse(name)] = Fraction(str(Number(high=1).parse(chance)))
    return rungs
