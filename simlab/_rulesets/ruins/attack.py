"""One attack: what a weapon does at a range, the modifiers of each roll, and the rolls themselves."""

from typing import Any, NamedTuple

from simlab._dice.die import Die
from simlab._protocol.columns import all_of, any_of, as_number, greater, lesser, not_, when
from simlab._protocol.record import Record
from simlab._protocol.stages import Column, Stage, State
from simlab._rulesets.ruins.rolls import divided, is_glitch
from simlab._rulesets.ruins.settings import POINT_BLANK
from simlab._rulesets.ruins.weapons import GUNS, MELEE, RANGES

Terms = dict[str, Column]
"""A roll's modifiers, by the names that a replay gives them."""


def far_edge(weapon: Record, band: str, rules: Record) -> float:
    return float(rules.point_blank_range if band == POINT_BLANK or weapon.skill == MELEE else weapon[band])


def range_or_default(given: str | float | None, weapon: Record) -> str | float:
    """A scenario's range. If it gives none, the attacker's weapon decides."""
    if given is not None:
        return given
    return POINT_BLANK if weapon.skill == MELEE else "close"


def band_at(weapon: Record, distance: str | float, rules: Record) -> str | None:
    """The band for a distance in metres or a band's name, or None if the weapon cannot be used there."""
    named = distance if isinstance(distance, str) else None
    metres = far_edge(weapon, named, rules) if named else float(distance)
    if metres < weapon.min_range:
        return None
    if named and named != POINT_BLANK:
        return None if weapon.skill == MELEE else named
    if weapon.skill == MELEE:
        return POINT_BLANK if metres <= rules.point_blank_range else None
    band = next((band for band in RANGES if metres <= weapon[band]), None)
    return POINT_BLANK if band and metres <= rules.point_blank_range and not weapon.no_point_blank else band


class Shot(NamedTuple):
    """What a weapon does at one distance. In a sweep or a fight, each field is a column."""

    in_range: Column
    range_modifier: Column
    takes_cover: Column
    damage: Column
    melee: Column
    dodgeable: Column
    wins_ties: Column
    margin_counts: Column
    rolls_damage: Column
    is_gun: Column


def shot_at(weapon: Record, distance: str | float, tight_space: bool, rules: Record) -> Shot:
    band, melee = band_at(weapon, distance, rules), weapon.skill == MELEE
    loss = {"medium": weapon.medium_damage_loss, "long": weapon.long_damage_loss}.get(band or "", 0)
    return Shot(
        in_range=band is not None,
        range_modifier=rules.range_modifiers[band] if band and (rules.melee_point_blank or not melee) else 0,
        takes_cover=not weapon.ignores_cover and (rules.melee_cover or not melee),
        damage=weapon.damage - loss + tight_space * weapon.tight_space_damage,
        melee=melee,
        dodgeable=not (weapon.blast and rules.blast_target == "ground"),
        wins_ties=rules.dodge_tie == "attacker" and not melee,
        margin_counts=not weapon.blast,
        rolls_damage=not weapon.no_damage_roll,
        is_gun=weapon.skill in GUNS,
    )


def can_fire(weapon: Record, set_up: bool) -> bool:
    return set_up or not weapon.needs_set_up


def handling_penalty(weapon: Record, set_up: bool, moving: bool) -> int:
    unsteady = max(weapon.not_set_up_penalty, moving * weapon.moving_not_set_up_penalty)
    return int(moving * weapon.moving_penalty + (0 if set_up else unsteady))


def attack_terms(
    shot: Shot, skill: Column, cover: Column, distraction: Column, wound_penalty: Column, handling: Column
) -> Terms:
    """`skill` is violence with the weapon's mark, and `cover` the penalty for the target's."""
    return {
        "violence": skill,
        "range": shot.range_modifier,
        "cover": -when(shot.takes_cover, cover),
        "distraction": -distraction,
        "wounds": -wound_penalty,
        "handling": -handling,
    }


def defence_terms(
    melee: Column,
    full: Column,
    *,
    survival: Column,
    violence: Column,
    melee_skill: Column,
    distraction: Column,
    wound_penalty: Column,
) -> Terms:
    return {
        "survival": when(not_(melee), survival),
        "violence": when(melee, melee_skill) + when(all_of(full, not_(melee)), violence),
        "distraction": -distraction,
        "wounds": -wound_penalty,
    }


def damage_terms(shot: Shot, wound_penalty: Column, rules: Any) -> Terms:
    return {"weapon": shot.damage, "wounds": -when(rules.wounds_reduce_damage, wound_penalty)}


class AttackDice(NamedTuple):
    attack: Die
    defence: Die
    damage: Die

    @classmethod
    def of(cls, die: Die, attack: Die | None, defence: Die | None, damage: Die | None) -> "AttackDice":
        return cls(attack or die, defence or die, damage or die)


TO_HIT_READS = ("attacks", "lead", "dodged", "wins_ties", "margin_counts", "is_gun")
"""`lead` is the attack's modifier less the defence's or, if it is not `dodged`, less the flat TN."""
TO_HIT_RULES = ("rounding", "margin_multiplier", "margin_divisor", "natural_one", "empty_on")


def margin_of(state: State, attack: Column, defence: Column) -> Column:
    return attack + state["lead"] - when(state["dodged"], defence)


def is_enough(margin: Column, dodged: Column, wins_ties: Column) -> Column:
    """A tie can win only against a dodge, never against the flat TN."""
    return margin > -as_number(all_of(dodged, wins_ties))


def margin_share(margin: Column, rules: Record) -> Column:
    scaled = margin if rules.margin_multiplier == 1 else margin * rules.margin_multiplier
    return divided(scaled, rules.margin_divisor, rules)


def to_hit(dice: AttackDice, rules: Record) -> Stage:
    """Gives `hit`, the `margin_bonus` to damage, and whether the gun is `emptied`."""

    def resolve(state: State, attack: Column, defence: Column) -> State:
        margin = margin_of(state, attack, defence)
        jams = all_of(
            state["is_gun"], rules.natural_one != "flavour", state["attacks"], is_glitch(attack, dice.attack)
        )
        beaten = is_enough(margin, state["dodged"], state["wins_ties"])
        hit = all_of(state["attacks"], beaten, not_(all_of(jams, rules.natural_one == "miss and reload")))
        bonus = margin_share(when(all_of(hit, state["margin_counts"]), margin), rules)
        return {"hit": hit, "margin_bonus": bonus, "emptied": jams}

    return Stage(
        "attack", resolve, {"attack": dice.attack, "defence": dice.defence}, forget=("lead", "dodged")
    )


def wounds_dealt(rolled: Column, face: Column, bonus: Column) -> Column:
    """`bonus` is everything but the die: the weapon, the margin's share, penalties and armour."""
    return when(rolled, greater(face + bonus, 0))


def damage_empties(rolled: Column, is_gun: Column, face: Column, die: Die, rules: Record) -> Column:
    if rules.empty_on == "attack" or rules.natural_one == "flavour":
        return False
    return all_of(rolled, is_gun, is_glitch(face, die))


def damage(dice: AttackDice, rules: Record, most: int | None = None) -> Stage:
    """After `to_hit`, with the `damage` modifier: gives the wounds `dealt`, up to `most`."""

    def resolve(state: State, face: Column) -> State:
        rolled = all_of(state["hit"], state["rolls_damage"])
        dealt = wounds_dealt(rolled, face, state["damage"] + state["margin_bonus"])
        return {
            "dealt": dealt if most is None else lesser(dealt, most),
            "emptied": any_of(
                state["emptied"], damage_empties(rolled, state["is_gun"], face, dice.damage, rules)
            ),
        }

    return Stage("damage", resolve, {"face": dice.damage}, forget=("margin_bonus",))
