"""The `exchange` analysis: one attack."""

from typing import Any

from simlab._protocol.columns import greater, when
from simlab._protocol.model import Flag, Mean, Model, Rate
from simlab._protocol.record import Record
from simlab._protocol.ruleset import Batch, Columns, each
from simlab._protocol.stages import Column, Routine, State
from simlab._rulesets.ruins import attack, rolls
from simlab._rulesets.ruins.attack import AttackDice
from simlab._rulesets.ruins.sweeps import Under, matchup, some_rules


def batch(rows: Columns) -> Batch:
    rules, defender, sides = Under(rows, "rules"), Under(rows, "defender"), matchup(rows)
    terms = attack.defence_terms(
        **sides.defender,
        distraction=rolls.distraction([defender.distraction], rules),
        wound_penalty=rolls.wound_penalty(defender.wounds, rules),
    )
    defence = when(sides.columns["dodged"], rolls.modifier(terms.values(), defender.boost, rules))
    start = {
        **sides.columns,
        "lead": sides.attack - defence,
        "wounds_left": rules.wound_levels - defender.wounds,
    }
    return Batch(each(lambda *setup: setup, sides.dice, some_rules(rows, attack.TO_HIT_RULES)), start)


def model(setup: tuple[AttackDice, Record]) -> Model:
    dice, rules = setup

    def most_wounds(start: State) -> tuple[Column, Column]:
        margin = greater(attack.margin_of(start, dice.attack.highest, dice.defence.lowest), 0)
        bonus = when(start["margin_counts"], attack.margin_share(margin, rules))
        return 0, attack.wounds_dealt(start["rolls_damage"], dice.damage.highest, start["damage"] + bonus)

    def dealt(state: State) -> Any:
        return state["dealt"]

    # As a routine, the roll to hit is solved once for all the rows that differ only in damage.
    keeps = ("hit", "margin_bonus", "emptied")
    to_hit = Routine(
        "to hit", attack.TO_HIT_READS, [attack.to_hit(dice, rules)], keeps, attack.TO_HIT_READS[:-1]
    )
    return Model(
        [to_hit, attack.damage(dice, rules)],
        [
            Flag("usable", lambda start: start["attacks"]),
            Rate("hit_rate", lambda state: state["hit"]),
            Mean("expected_wounds", dealt, bounds=most_wounds),
            Mean("wounds_per_hit", dealt, given=lambda state: state["hit"], bounds=most_wounds),
            Rate("kill_rate", lambda state: state["dealt"] > state["wounds_left"]),
        ],
        distributions={"wounds": dealt},
    )
