"""Single shots, bursts and buckshot."""

from simlab._protocol.record import Record
from simlab._protocol.stages import Column
from simlab._rulesets.centennial import armour, equipment
from simlab._rulesets.centennial.equipment import AUTOMATIC_ACTIONS, SINGLE_ACTIONS
from simlab._rulesets.centennial.plans import Effect, Volley
from simlab._rulesets.centennial.ranges import EXTREME, LONG, MEDIUM, band_of
from simlab._rulesets.centennial.settings import PACES, PLACES, asset_with, skill_of
from simlab._rulesets.centennial.tasks import AVERAGE, IMPOSSIBLE, Task, shifted, target_of

_PELLETS = 10


def can_fire(shooter: Record, rules: Record) -> bool:
    """Whether the gun has such a rate of fire, and the shooter's pace allows any."""
    weapon = shooter.weapon
    if not equipment.is_gun(weapon) or shooter.movement in ("crawl", "run") or not pulls_held(shooter):
        return False
    if shooter.bursts:
        return bool(shooter.bursts <= rules.bursts_per_phase)
    action = "SA" if equipment.rate_of_fire(weapon) else weapon.action
    return bool(shooter.shots <= rules.shots_per_phase[SINGLE_ACTIONS.index(action)])


def pulls_held(shooter: Record) -> int:
    """The shots, or whole bursts, in a full magazine."""
    rounds = equipment.rate_of_fire(shooter.weapon) if shooter.bursts else 1
    return int(shooter.weapon.magazine // rounds) if rounds else 0


def pulls(shooter: Record) -> int:
    """The shots or bursts fired in a phase from a full magazine."""
    return int(min(shooter.bursts or shooter.shots, pulls_held(shooter)))


def is_steady(shooter: Record) -> bool:
    return bool(shooter.movement == "still" and shooter.platform != "vehicle")


def aimed_shots(shooter: Record, distance: float, rules: Record) -> int:
    if not shooter.aimed or shooter.bursts or not is_steady(shooter):
        return 0
    return min(
        pulls(shooter), int(rules.laser_shots) if shooter.laser and distance <= rules.laser_range else 1
    )


def shooting_asset(shooter: Record) -> int:
    if shooter.platform == "saddle" and shooter.riding is not None:
        return asset_with(shooter, min(skill_of(shooter), shooter.riding))
    return int(shooter.asset)


def braced_strength(shooter: Record) -> int:
    """STR as it counts against recoil."""
    strength: int = shooter.strength
    return {"walk": strength - max(strength // 10, 1), "trot": strength // 2}.get(shooter.movement, strength)


def excess_recoil(shooter: Record) -> int:
    weapon = shooter.weapon
    each, rounds = (
        (weapon.burst_recoil, equipment.rate_of_fire(weapon)) if shooter.bursts else (weapon.recoil, 1)
    )
    if weapon.pistol and shooter.two_handed and is_steady(shooter):
        each = max(each - rounds, 0)
    return int(max(each * pulls(shooter) - braced_strength(shooter), 0))


def hindrances(shooter: Record, target: Record, rules: Record) -> int:
    """Levels harder for a fast target, an obscured one and a moving vehicle."""
    pace = dict(zip(PACES, rules.paces, strict=True)).get(target.movement, 0)
    speed = pace if target.speed is None else target.speed
    return int((speed >= rules.fast_target) + target.cover + (shooter.platform == "vehicle"))


def sighted_band(shooter: Record, distance: float, aimed: bool, rules: Record) -> int | None:
    """The band that sets a shot's level."""
    if not (aimed and shooter.scope):
        return band_of(distance, shooter.weapon.range, rules)
    band = band_of(distance, shooter.weapon.range + rules.scope_range, rules)
    return band and min(band, LONG)


def shot_level(band: int, aimed: bool, hindered: int, rules: Record) -> int:
    care = 1 if not aimed else -1 if rules.aim == "as written" else 0
    return shifted(AVERAGE + band, care, hindered)


def shot_task(shooter: Record, level: int, excess: int, rules: Record) -> Task:
    asset, loss = shooting_asset(shooter), excess * rules.recoil_step
    if rules.recoil_from == "asset":
        asset, loss = asset - loss, 0
    return Task.against(target_of(asset, level, rules) - loss, rules, shooter.misses_on)


def single_shot(shooter: Record, target: Record, distance: float, aimed: bool, rules: Record) -> Task | None:
    """None beyond the weapon's reach."""
    band = sighted_band(shooter, distance, aimed, rules)
    if band is None:
        return None
    level = shot_level(band, aimed, hindrances(shooter, target, rules), rules)
    return shot_task(shooter, level, excess_recoil(shooter), rules)


def burst_dice(rounds: int, band: int, excess: int, rules: Record) -> int:
    """The d20s that one burst of 3, 5 or 10 keeps."""
    weight = 2 if rounds == 10 else 1
    lost = band * rules.burst_loss[AUTOMATIC_ACTIONS.index(str(rounds))] + weight * excess
    return int(max(rounds - lost, weight))


def sprayed_dice(shooter: Record, band: int, rules: Record) -> int:
    """The d20s of a phase of bursts, or of buckshot that has spread. 0 for ordinary shots."""
    weapon, excess = shooter.weapon, excess_recoil(shooter)
    spread = weapon.buckshot and band == MEDIUM
    if shooter.bursts:
        shells = burst_dice(equipment.rate_of_fire(weapon), band, excess, rules)
        return pulls(shooter) * shells * (burst_dice(_PELLETS, band, 0, rules) if spread else 1)
    return pulls(shooter) * burst_dice(_PELLETS, band, excess, rules) if spread else 0


def bullet_effects(weapon: Record, band: int, target: Record, rules: Record) -> tuple[Effect, ...]:
    dice = 1 if weapon.buckshot and band == MEDIUM else weapon.dice
    penetration = armour.penetration_at(weapon, band)
    return tuple(
        armour.pierced(dice, rules.gun_bonus, penetration, rating, rules) for rating in armour.ratings(target)
    )


def volleys(shooter: Record, target: Record, distance: float, rules: Record) -> tuple[Volley, ...]:
    """Nothing if the gun cannot be used so, or does not reach."""
    if not can_fire(shooter, rules):
        return ()
    weapon = shooter.weapon
    true_band = band_of(distance, weapon.range, rules)
    band = EXTREME if true_band is None else true_band
    if weapon.buckshot and band > MEDIUM:
        return ()
    effects = bullet_effects(weapon, band, target, rules)
    if dice := sprayed_dice(shooter, band, rules):
        task = shot_task(shooter, IMPOSSIBLE, 0, rules)
        return () if true_band is None else (Volley(dice, task, effects, sprays=True),)
    aimed = aimed_shots(shooter, distance, rules)
    chosen = None if shooter.location is None else PLACES.index(shooter.location)
    return tuple(
        Volley(count, shot, effects, place)
        for count, is_aimed, place in ((aimed, True, chosen), (pulls(shooter) - aimed, False, None))
        if count and (shot := single_shot(shooter, target, distance, is_aimed, rules))
    )


def in_danger_zone(
    from_target: float | None, along_line: float | None, distance: float, weapon: Record, rules: Record
) -> bool:
    """For someone `from_target` metres from the target, or on the line of fire `along_line` metres out."""
    if from_target is not None and from_target <= rules.danger_zone:
        return True
    return along_line is not None and (
        abs(along_line - distance) <= rules.danger_zone
        or band_of(along_line, weapon.range, rules) == band_of(distance, weapon.range, rules)
    )


def stray_dice(missed: Column) -> Column:
    """The missed dice that fill the danger zone."""
    return missed // 2
