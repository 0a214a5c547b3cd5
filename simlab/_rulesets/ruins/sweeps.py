"""The attacker's side of a whole sweep at once, for `exchange` and `ttk`."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simlab._protocol.record import Record
from simlab._protocol.ruleset import Columns, each
from simlab._protocol.stages import Column
from simlab._rulesets.ruins import attack, rolls
from simlab._rulesets.ruins.attack import AttackDice, Shot
from simlab._rulesets.ruins.weapons import MELEE


class Under:
    """The columns under one prefix, as attributes: a record of a whole sweep."""

    def __init__(self, rows: Columns, prefix: str) -> None:
        self._rows, self._prefix = rows, prefix

    def __getattr__(self, name: str) -> NDArray[Any]:
        return self._rows[f"{self._prefix}.{name}"]


def numbers(function: Callable[..., Any], *columns: Any) -> NDArray[Any]:
    """`each`, for a function that gives whole numbers or booleans."""
    return np.array(each(function, *columns).tolist())


def some_rules(rows: Columns, names: Iterable[str]) -> NDArray[np.object_]:
    """Records of only these rules, so that rows which differ in others still share a model."""
    names = tuple(names)
    return each(
        lambda *values: Record(dict(zip(names, values, strict=True))), *(rows[f"rules.{n}"] for n in names)
    )


class Matchup(NamedTuple):
    dice: NDArray[np.object_]
    columns: dict[str, Column]
    """What the stages of an attack read, except the `lead`."""
    attack: Column
    """The attack's modifier, less the flat TN where there is no defence roll."""
    defender: dict[str, Column]
    """The arguments of `defence_terms` that no wound changes."""


def matchup(rows: Columns) -> Matchup:
    rules, attacker, defender = (Under(rows, prefix) for prefix in ("rules", "attacker", "defender"))
    for name, fighter in (("attacker", attacker), ("defender", defender)):
        rolls.check_alive(name, fighter.wounds, rules)
        each(rolls.check_marks, name, fighter.specialties, fighter.ineptitudes)

    def skill(fighter: Under, specialty: Any) -> Column:
        marks = numbers(rolls.mark, specialty, fighter.specialties, fighter.ineptitudes)
        return rolls.marked(fighter.violence, marks, rules)

    weapon = attacker.weapon
    distance = each(attack.range_or_default, rows["range"], weapon)
    shots = each(attack.shot_at, weapon, distance, rows["tight_space"], rows.record("rules"))
    fields = zip(*shots.flat, strict=True)
    shot = Shot(*(np.array(values).reshape(shots.shape) for values in fields))
    dice = each(AttackDice.of, rows["die"], rules.attack_die, rules.defence_die, rules.damage_die)

    wound_penalty = rolls.wound_penalty(attacker.wounds, rules)
    terms = attack.attack_terms(
        shot,
        skill(attacker, each(lambda held: held.skill, weapon)),
        cover=numbers(tuple.__getitem__, rules.cover_penalties, defender.cover),
        distraction=rolls.distraction([attacker.distraction], rules),
        wound_penalty=wound_penalty,
        handling=numbers(attack.handling_penalty, weapon, attacker.set_up, attacker.moving),
    )
    attack_die = each(lambda rolled: rolled.attack, dice)
    tn = numbers(rolls.flat_tn, attack_die, rules.flat_tn_percent, rows["tn"], rules.flat_tn)
    usable = shot.in_range & numbers(attack.can_fire, weapon, attacker.set_up)
    dodged = usable & shot.dodgeable & (defender.defence != "none")
    damage = rolls.total(attack.damage_terms(shot, wound_penalty, rules).values()) - defender.armour
    # What cannot matter is zeroed, so that more rows turn out to be the same case.
    columns = {
        "attacks": usable,
        "dodged": dodged,
        "wins_ties": dodged & shot.wins_ties,
        "margin_counts": usable & shot.margin_counts,
        "rolls_damage": usable & shot.rolls_damage,
        "is_gun": usable & shot.is_gun,
        "damage": usable * damage,
    }
    defence = {
        "melee": dodged & shot.melee,
        "full": dodged & (defender.defence == "full"),
        "survival": dodged * defender.survival,
        "violence": dodged * defender.violence,
        "melee_skill": dodged * skill(defender, MELEE),
    }
    modifier = rolls.modifier(terms.values(), attacker.boost, rules)
    return Matchup(dice, columns, usable * (modifier - ~dodged * tn), defence)
