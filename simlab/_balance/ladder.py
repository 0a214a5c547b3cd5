"""Target numbers for a bare die: the ladder of difficulties, and the same TN on another die."""

from collections.abc import Mapping
from itertools import product
from typing import Any

from simlab import _limits as limits
from simlab._analysis.results import Results
from simlab._balance.ladder_check import Ladder, check_conversion
from simlab._balance.ladder_tables import (
    conversion_table,
    ladder_table,
    middle_of,
    parse_rungs,
)
from simlab._dice.die import Die
from simlab._dice.notation import parse_die
from simlab._dice.targets import ABOVE, ROLLS, chance_of, closest_tn, sure_tn
from simlab._errors import StudyError, located
from simlab._protocol.fields import OneOf, Whole
from simlab._study.spec import Spec


def ladder_results(
    dice: Any,
    bonus: Any = 0,
    ladder: Mapping[str, float] | None = None,
    roll: str | None = None,
    *,
    fixed: bool = False,
) -> Results:
    """With `fixed`, every bonus faces the TNs of the middle one."""
    rungs, roll = parse_rungs(ladder), _roll(roll)
    parsed, bonuses = _dice(dice), _wholes(bonus, "bonus")
    limits.SWEEP_ROWS.check(len(parsed) * len(bonuses) * len(rungs))
    rows = []
    for die in parsed:
        bare = {name: closest_tn(die, wanted, roll) for name, wanted in rungs.items()}
        for plus, (name, tn) in product(bonuses, bare.items()):
            printed = tn + (bonuses[middle_of(bonuses)] if fixed else plus)
            chance = chance_of(die, printed - plus, roll)
            rows.append((die.name, plus, name, float(rungs[name]), printed, float(chance)))
    return ladder_table(("die", "bonus"), rows, [die.note for die in parsed])


def conversion_results(
    tn: Any,
    die: Any,
    to: Any,
    bonus: int | None = None,
    to_bonus: int | None = None,
    roll: str | None = None,
    check: Spec | None = None,
) -> Ladder:
    """By a game's `check`, or with none for a bare die."""
    numbers, bonuses = _wholes(tn, "tn"), (bonus, bonus if to_bonus is None else to_bonus)
    if check:
        return check_conversion(check, numbers, die, several(to, "die"), bonuses)
    source, targets, roll = parse_die(die), _dice(to), _roll(roll)
    with located("bonus"):
        old, new = (0 if each is None else Whole().parse(each) for each in bonuses)
    limits.SWEEP_ROWS.check(len(numbers) * len(targets))
    rows = []
    for number, target in product(numbers, targets):
        chance = chance_of(source, number - old, roll)
        # A sure thing stays one, and so does a hopeless one.
        bare = sure_tn(target, chance == 1, roll) if chance in (0, 1) else closest_tn(target, chance, roll)
        rows.append(
            (
                source.name,
                number,
                float(chance),
                target.name,
                bare + new,
                float(chance_of(target, bare, roll)),
            )
        )
    return Ladder(conversion_table(rows, [each.note for each in (source, *targets)]))


def _roll(roll: str | None) -> str:
    with located("roll"):
        return ABOVE if roll is None else str(OneOf(options=tuple(ROLLS)).parse(roll))


def several(values: Any, name: str) -> list[Any]:
    values = values.tolist() if hasattr(values, "tolist") else values
    if isinstance(values, range):
        limits.SWEEP_ROWS.check((values.stop - values.start) // values.step)
    listed = list(values) if isinstance(values, list | tuple | range) else [values]
    if not listed or values is None:
        raise StudyError(f"give at least one {name}")
    return listed


def _dice(dice: Any) -> list[Die]:
    return [parse_die(die) for die in several(dice, "die")]


def _wholes(values: Any, name: str) -> list[int]:
    with located(name):
        return [Whole().parse(value) for value in several(values, name)]
