"""The `check` analysis: one roll, against a TN or another roll."""

from typing import Any

import numpy as np

from simlab._dice.die import Die
from simlab._errors import StudyError
from simlab._protocol.fields import Boolean, Dice, Field, Whole
from simlab._protocol.model import Model, Rate
from simlab._protocol.ruleset import Batch, Columns, each
from simlab._protocol.stages import Column, Stage, State
from simlab._rulesets.ruins import rolls
from simlab._rulesets.ruins.settings import DIE
from simlab._rulesets.ruins.sweeps import Under, numbers

SCENARIO: dict[str, Field] = {
    "die": DIE,
    "bonus": Whole(0, about="Everything that is added to the die"),
    "penalty": Whole(0, 0, about="Everything that is taken off it, kept apart for Edge's sake"),
    "boost": Boolean(False, about="Whether a point of Edge boosts the roll"),
    "tn": Whole(about="The number to beat"),
    "against": Dice(about="The die of an opposing roll, in place of a TN"),
    "against_bonus": Whole(0, about="Added to the opposing roll"),
}


def _to_beat(tn: int | None, against: Die | None, against_bonus: int, usual: int) -> int:
    if tn is not None and against is not None:
        raise StudyError("a check has either a tn or an opposing roll (against); remove one")
    if against is None and against_bonus:
        raise StudyError("against_bonus needs an opposing roll; give its die as against")
    return against_bonus if against else usual if tn is None else tn


def batch(rows: Columns) -> Batch:
    rules, die = Under(rows, "rules"), rows["die"]
    usual = numbers(rolls.flat_tn, die, rules.flat_tn_percent, rules.flat_tn) + rules.check_tn_extra
    to_beat = numbers(_to_beat, rows["tn"], rows["against"], rows["against_bonus"], usual)
    lead = rolls.modifier([rows["bonus"], -rows["penalty"]], rows["boost"], rules) - to_beat
    mishap = np.ceil(numbers(lambda rolled: rolled.sides, die) * rules.mishap_percent / 100).astype(np.int64)
    return Batch(each(lambda *dice: dice, die, rows["against"]), {"lead": lead, "mishap": mishap})


def model(setup: tuple[Die, Die | None]) -> Model:
    die, against = setup

    def roll(state: State, face: Column, opposing: Any = 0) -> State:
        margin = face + state["lead"] - opposing
        return {
            "success": margin > 0,
            "tie": margin == 0,
            "glitch": rolls.is_glitch(face, die),
            "mishap": -margin >= state["mishap"],
        }

    def rate(name: str) -> Rate:
        return Rate(f"{name}_rate", lambda state: state[name])

    dice = {"face": die} | ({"opposing": against} if against else {})
    return Model(
        [Stage("roll", roll, dice, forget=("lead",))], [*map(rate, ("success", "tie", "glitch", "mishap"))]
    )
