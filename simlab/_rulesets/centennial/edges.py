"""The distances at which an attack changes, for the audit."""

from simlab._protocol.record import Record
from simlab._rulesets.centennial import explosives, planning
from simlab._rulesets.centennial.tasks import IMPOSSIBLE


def range_edges(case: Record) -> list[float]:
    """A blast's scatter also grows smoothly with the distance, between these."""
    fighter, rules = case.attacker, case.rules
    if planning.is_close_combat(fighter):
        return [rules.reach]
    if not planning.is_shooting(fighter):
        reach = explosives.throw_range(fighter, rules)
        return [reach * times for times in (*rules.band_ends, *(2**power for power in range(IMPOSSIBLE)))]
    reaches = [fighter.weapon.range] + [fighter.weapon.range + rules.scope_range] * fighter.scope
    return [reach * end for reach in reaches for end in rules.band_ends] + [rules.laser_range] * fighter.laser
