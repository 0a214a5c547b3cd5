"""One attack worked out in plain Python, sharing no rule with simlab. `table.py` plays fights with it."""

import math
from collections import Counter
from itertools import accumulate, product
from types import SimpleNamespace

from simlab._study.loading import load
from simlab._study.rows import Rows

GUNS = ("small arms", "heavy weapons")


def settings(study):
    """The study's scenario with its defaults filled in."""
    return Rows(load(study)).record().item(0)


def share(size, divisor, rules):
    return (math.ceil if rules.rounding == "up" else math.floor)(size / divisor)


def added(terms, boosted, rules):
    net = sum(terms)
    if not boosted:
        return net
    if rules.edge_scope == "net":
        return 2 * net if net > 0 else -share(-net, 2, rules)
    bonus, penalty = sum(t for t in terms if t > 0), -sum(t for t in terms if t < 0)
    return max(2 * bonus - penalty, bonus - share(penalty, 2, rules))


def skill(fighter, name, specialty, rules):
    bonus = rules.specialty_bonus
    return (
        getattr(fighter, name)
        + bonus * (specialty in fighter.specialties)
        - bonus * (specialty in fighter.ineptitudes)
    )


def band(weapon, metres, rules):
    near = metres <= rules.point_blank_range
    if weapon.skill == "melee combat":
        return "point-blank" if near else None
    if not weapon.min_range <= metres <= weapon.long:
        return None
    if near and not weapon.no_point_blank:
        return "point-blank"
    return "close" if metres <= weapon.close else "medium" if metres <= weapon.medium else "long"


def can_attack(fighter, metres, rules):
    return band(fighter.weapon, metres, rules) and (fighter.set_up or not fighter.weapon.needs_set_up)


def die_for(roll, scene):
    return scene.rules[f"{roll}_die"] or scene.die


def middle(die):
    """The lowest result that is beaten closest to half the time."""
    gaps = [round(abs(chance - 0.5), 9) for chance in accumulate(die.probabilities)]
    return die.values[gaps.index(min(gaps))]


def penalty(fighter, rules):
    felt = fighter.wounds if fighter.felt is None else fighter.felt
    return share(felt, rules.wound_divisor, rules) if rules.wound_penalties else 0


def distracted(fighter, rules):
    return min(rules.max_distraction, fighter.distraction + fighter.stun + rules.under_fire * fighter.shot_at)


def attack_terms(shooter, target, metres, rules):
    weapon, melee = shooter.weapon, shooter.weapon.skill == "melee combat"
    handling = weapon.moving_penalty * shooter.moving
    if not shooter.set_up:
        handling += max(shooter.moving * weapon.moving_not_set_up_penalty, weapon.not_set_up_penalty)
    return [
        skill(shooter, "violence", weapon.skill, rules),
        0 if melee and not rules.melee_point_blank else rules.range_modifiers[band(weapon, metres, rules)],
        0
        if (melee and not rules.melee_cover) or weapon.ignores_cover
        else -rules.cover_penalties[target.cover],
        -distracted(shooter, rules),
        -penalty(shooter, rules),
        -handling,
        weapon.accuracy[["point-blank", "close", "medium", "long"].index(band(weapon, metres, rules))],
    ]


def defence_terms(weapon, target, rules):
    """None stands for the flat TN."""
    if target.defence == "none" or target.surprised or (weapon.blast and rules.blast_target == "ground"):
        return None
    if weapon.skill == "melee combat":
        skills = [skill(target, "violence", "melee combat", rules)]
    elif target.defence == "full" and (not target.owes or rules.full_dodge_owed == "free"):
        skills = [target.survival, target.violence]
    else:
        skills = [target.survival]
    return [*skills, -distracted(target, rules), -penalty(target, rules)]


def damage_terms(shooter, metres, scene):
    weapon = shooter.weapon
    losses = {"medium": weapon.medium_damage_loss, "long": weapon.long_damage_loss}
    loss = losses.get(band(weapon, metres, scene.rules), 0)
    own = weapon.damage - loss + weapon.tight_space_damage * scene.tight_space
    return [own, -penalty(shooter, scene.rules) * scene.rules.wounds_reduce_damage]


def margin_if_hit(scene, weapon, face, modifier, defence):
    """`defence` is the defender's total, or None."""
    rules, die = scene.rules, die_for("attack", scene)
    tn = die.sides // 2 if scene.tn is None else scene.tn
    margin = face + modifier - (tn if defence is None else defence)
    tie_hits = defence is not None and weapon.skill != "melee combat" and rules.dodge_tie == "attacker"
    if face == die.lowest and weapon.skill in GUNS and rules.natural_one == "miss and reload":
        return None
    return margin if margin > 0 or (margin == 0 and tie_hits) else None


def wounds_from(weapon, face, modifier, margin, victim, rules):
    if weapon.no_damage_roll:
        return 0
    bonus = 0 if weapon.blast else share(margin * rules.margin_multiplier, rules.margin_divisor, rules)
    return max(0, face + modifier + bonus - victim.armour)


def body(given, **more):
    flags = ("empty", "owes", "shot_at", "surprised", "aided", "acted", "guarding", "drawn")
    counts = ("stun", "stunned", "burning", "burn", "throws", "attacked")
    return SimpleNamespace(
        **given, **dict.fromkeys(flags, False), **dict.fromkeys(counts, 0), felt=None, **more
    )


def exchange(study):
    """The chance of each number of wounds, and of a hit, from every combination of faces."""
    scene = settings(study)
    shooter, target, rules, sides = body(scene.attacker), body(scene.defender), scene.rules, scene.die.sides
    weapon = shooter.weapon
    if not can_attack(shooter, scene.range, rules):
        return {0: 1.0}, 0.0
    modifier = added(attack_terms(shooter, target, scene.range, rules), shooter.boost, rules)
    terms, damage = defence_terms(weapon, target, rules), sum(damage_terms(shooter, scene.range, scene))
    wounds, hits = Counter(), 0
    for attack, dodge, face in product(range(1, sides + 1), repeat=3):
        defence = None if terms is None else dodge + added(terms, target.boost, rules)
        margin = margin_if_hit(scene, weapon, attack, modifier, defence)
        hits += margin is not None
        wounds[0 if margin is None else wounds_from(weapon, face, damage, margin, target, rules)] += 1
    return {value: count / sides**3 for value, count in wounds.items()}, hits / sides**3
