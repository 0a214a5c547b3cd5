"""Fire and stun, which outlast the hit that caused them."""

from simlab._dice.die import Die
from simlab._dice.notation import parse_die
from simlab._protocol.columns import as_number, either, lesser, when
from simlab._protocol.record import Record
from simlab._protocol.stages import Column

PERCENT_DIE: Die = parse_die("d100")


def burn_turns(weapon: Record) -> int:
    return int(weapon.burn_turns) if weapon.ignites and weapon.ignite_percent else 0


def stun_turns(weapon: Record) -> int:
    """Counting the turn of the hit."""
    return int(weapon.stun_turns) + 1 if weapon.stun else 0


def catches_fire(percent_face: Column, percent: Column) -> Column:
    return percent_face <= percent


def restarted(turns_left: Column, hit: Column, turns: Column) -> Column:
    """A new hit starts an effect's count again."""
    return either(hit, turns, turns_left)


def counted_down(turns_left: Column) -> Column:
    return turns_left - as_number(turns_left > 0)


def wounded(wounds: Column, dealt: Column, rules: Record) -> Column:
    """The dead are all alike, which keeps chains small and numbers narrow."""
    return lesser(wounds + dealt, rules.wound_levels + 1)


def burnt(wounds: Column, turns_left: Column, burn_wounds: Column, rules: Record) -> Column:
    return wounded(wounds, when(turns_left > 0, burn_wounds), rules)
