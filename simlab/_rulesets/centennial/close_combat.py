"""Strikes, blocks, grapples, strangling and diving blows."""

from simlab._protocol.record import Record
from simlab._rulesets.centennial import armour
from simlab._rulesets.centennial.equipment import GAROTTE, MELEE
from simlab._rulesets.centennial.plans import Effect, Volley
from simlab._rulesets.centennial.settings import PLACES, asset_with, skill_of
from simlab._rulesets.centennial.tasks import DIFFICULT, FORMIDABLE, Task

_HEAD = PLACES.index("head")


def unarmed_damage(fighter: Record) -> int:
    return int(max(fighter.strength * skill_of(fighter) // 10, 1))


def specialised(fighter: Record) -> tuple[int, int]:
    """The asset and the extra damage with the weapon in hand."""
    if fighter.speciality is None or fighter.weapon.action != MELEE:
        return fighter.asset, 0
    if fighter.speciality.name == fighter.weapon.name:
        return fighter.asset, skill_of(fighter) * fighter.strength // 10
    return asset_with(fighter, skill_of(fighter) // 2), 0


def block_task(defender: Record, rules: Record) -> Task | None:
    asset = specialised(defender)[0] if defender.block_asset is None else defender.block_asset
    return Task.at(asset, FORMIDABLE, rules) if defender.blocks else None


def strike(fighter: Record, target: Record, rules: Record) -> Volley:
    """With a melee weapon if one is in hand, else unarmed. An aimed strike goes for the head by default."""
    weapon, ratings = fighter.weapon, armour.ratings(target)
    asset, extra = specialised(fighter)
    if weapon.action == MELEE:
        bonus = fighter.strength * weapon.strength_percent // 100 + extra
        effects = tuple(armour.armed_blow(weapon.dice, bonus, rating, rules) for rating in ratings)
    else:
        effects = tuple(armour.unarmed_blow(unarmed_damage(fighter), rating, rules) for rating in ratings)
    task = Task.at(asset, FORMIDABLE if fighter.aimed else DIFFICULT, rules)
    place = PLACES.index(fighter.location or "head") if fighter.aimed else None
    block = block_task(target, rules)
    return Volley(1, task, effects, place, defence=block, defence_costs=block is not None)


def _everywhere(damage: int) -> tuple[Effect, ...]:
    return (Effect(0, damage),) * len(PLACES)


def grapple(fighter: Record, _: Record, rules: Record) -> Volley:
    task = Task.at(fighter.asset, DIFFICULT, rules)
    return Volley(1, task, _everywhere(0), PLACES.index("chest"), control=unarmed_damage(fighter))


def escape(fighter: Record, rules: Record) -> tuple[Task, int]:
    """The task, and the control points that it removes."""
    return Task.at(fighter.asset, DIFFICULT, rules), unarmed_damage(fighter)


def strangle(fighter: Record, _: Record, rules: Record) -> Volley:
    """The damage goes to the head, under any helmet."""
    level, factor = (FORMIDABLE, 2) if fighter.weapon.action == GAROTTE else (DIFFICULT, 1)
    damage = unarmed_damage(fighter)
    return Volley(
        1, Task.at(fighter.asset, level, rules), _everywhere(factor * damage), _HEAD, control=damage
    )


def diving_blow(fighter: Record, target: Record, rules: Record) -> Volley:
    return Volley(
        1,
        None,
        _everywhere(unarmed_damage(fighter)),
        defence=Task.at(target.agility, DIFFICULT, rules),
        topples_from=min(max(target.strength - 2 * fighter.constitution + 1, 1), 7),
    )


def is_lethal(fighter: Record) -> bool:
    return not (fighter.non_lethal and fighter.weapon.non_lethal)
