"""Throws, grenades and launchers."""

import math

from simlab._protocol.record import Record
from simlab._rulesets.centennial import armour, gunfire
from simlab._rulesets.centennial.plans import Attack, Blast, Landing, Volley
from simlab._rulesets.centennial.ranges import EXTREME, LONG, SHORT, band_of
from simlab._rulesets.centennial.settings import changed, skill_of
from simlab._rulesets.centennial.tasks import D6, D20, DIFFICULT, IMPOSSIBLE, Task, shifted

# After this many, nothing is left of the largest concussion.
_MOST_HALVINGS = 10


def throw_range(thrower: Record, rules: Record) -> float:
    return float(rules.throw_range * thrower.strength / max(thrower.weapon.kg, 1))


def throw_task(thrower: Record, distance: float, rules: Record) -> Task | None:
    """None beyond extreme range."""
    reach = throw_range(thrower, rules)
    if band_of(distance, reach, rules) is None:
        return None
    doublings = sum(distance > reach * 2**power for power in range(IMPOSSIBLE))
    return Task.at(thrower.asset, shifted(DIFFICULT, doublings), rules)


def thrown(thrower: Record, target: Record, distance: float, rules: Record) -> tuple[Volley, ...]:
    """Something that hurts by hitting. Armour treats it as an armed blow."""
    weapon, task = thrower.weapon, throw_task(thrower, distance, rules)
    bonus = thrower.strength // 3 + (0 if weapon.thrown_dice else int(weapon.kg))
    effects = (
        armour.armed_blow(weapon.thrown_dice, bonus, rating, rules) for rating in armour.ratings(target)
    )
    return (Volley(1, task, tuple(effects)),) if task else ()


def deviation(face: int, indirect: bool, band: int, distance: float) -> float:
    return min(face * (2.5 if indirect else 1) * (2 if band >= LONG else 1), distance / 2)


def landing(metres: float, weapon: Record, prone: bool, rules: Record) -> Landing:
    halvings = min(int(metres // rules.concussion_step) + prone, _MOST_HALVINGS)
    for zone, (many, one, _) in enumerate((rules.near_fragments, rules.far_fragments)):
        if weapon.burst_radius and metres <= (zone + 1) * weapon.burst_radius:
            return Landing(halvings, many, many + one, zone)
    return Landing(halvings)


def cloud(weapon: Record) -> tuple[int, int]:
    """The width and length, in metres, that a substance covers."""
    return weapon.substance, 4 * weapon.substance


def _delivery(fighter: Record, target: Record, kind: str, distance: float, rules: Record) -> Task | None:
    if fighter.ranged_in:
        skill = skill_of(fighter) + rules.ranging_bonus
        fighter = changed(fighter, asset=fighter.asset + rules.ranging_bonus, skill=skill)
    if kind == "throw":
        return throw_task(fighter, distance, rules)
    if not gunfire.can_fire(fighter, rules) or fighter.shots > 1:
        return None
    if kind == "fire":
        aimed = bool(gunfire.aimed_shots(fighter, distance, rules))
        return gunfire.single_shot(fighter, target, distance, aimed, rules)
    if band_of(distance, fighter.weapon.range, rules) is None:
        return None
    return gunfire.shot_task(fighter, IMPOSSIBLE, 0, rules)


def explosion(
    fighter: Record, target: Record, kind: str, distance: float, rules: Record, aside: float = 0
) -> Attack | None:
    """`target` stands `aside` metres from the spot aimed at, square to the way that a miss goes."""
    weapon, task = fighter.weapon, _delivery(fighter, target, kind, distance, rules)
    if task is None:
        return None
    band = band_of(distance, throw_range(fighter, rules) if kind == "throw" else weapon.range, rules)
    band = EXTREME if band is None else band
    deviations = tuple(deviation(face, kind == "indirect fire", band, distance) for face in (0, *D20.values))
    landings = tuple(landing(math.hypot(metres, aside), weapon, target.prone, rules) for metres in deviations)
    penetration, ratings = armour.penetration_at(weapon, SHORT), armour.ratings(target)
    fragments = tuple(
        Volley(
            D6.highest if weapon.burst_radius else 0,
            None,
            tuple(armour.pierced(dice, 0, penetration, rating, rules) for rating in ratings),
        )
        for _, _, dice in (rules.near_fragments, rules.far_fragments)
    )
    return Attack(fragments, Blast(task, weapon.concussion, deviations, landings))
