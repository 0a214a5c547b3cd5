"""What armour does to bullets and blows."""

from simlab._protocol.record import Record
from simlab._rulesets.centennial.equipment import NIL
from simlab._rulesets.centennial.plans import Effect

_PARTS = ("head", "arms", "arms", "chest", "abdomen", "legs", "legs")


def ratings(fighter: Record) -> tuple[int, ...]:
    """The armour on each location."""
    return tuple(fighter.armour[part] for part in _PARTS)


def penetration_at(weapon: Record, band: int) -> int | None:
    figure: int | None = weapon.penetration[max(band - 1, 0)]
    return figure


def pierced(dice: int, per_die: int, penetration: int | None, rating: int, rules: Record) -> Effect:
    """A bullet or fragment. A die that is stopped does blunt trauma, and loses its bonus."""
    stopped = 0 if not rating else dice if penetration is NIL else min(dice, rating * penetration)
    through = dice - stopped
    return Effect(through, through * per_die + stopped * rules.blunt_wounds, stopped=not through)


def armed_blow(dice: int, bonus: int, rating: int, rules: Record) -> Effect:
    left = bonus - rating * rules.armed_absorption
    return Effect(dice, left) if 6 * dice + left > 0 else Effect(0, 0, stopped=True)


def unarmed_blow(damage: int, rating: int, rules: Record) -> Effect:
    stopped = min(damage, rating * rules.unarmed_absorption)
    return Effect(0, damage - stopped, backlash=stopped // 2, stopped=stopped == damage)
