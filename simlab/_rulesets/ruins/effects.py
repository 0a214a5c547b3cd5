"""Fire and stun, which outlast the hit that caused them."""

from typing import NamedTuple

from simlab._dice.notation import parse_die
from simlab._protocol.columns import all_of, as_number, either, lesser, when
from simlab._protocol.record import Record
from simlab._protocol.stages import Column, Stage, State


class Lasting(NamedTuple):
    """What a weapon does beyond its damage. The turns include that of the hit."""

    burn_turns: int
    burn_wounds: int
    ignite_percent: int
    stun_turns: int
    stun: int

    @classmethod
    def of(cls, weapon: Record) -> "Lasting":
        stun_turns = weapon.stun_turns + 1 if weapon.stun else 0
        if weapon.ignites and weapon.ignite_percent:
            return cls(weapon.burn_turns, weapon.burn_wounds, weapon.ignite_percent, stun_turns, weapon.stun)
        return cls(0, 0, 100, stun_turns, weapon.stun)


def ignition(least_percent: int) -> Stage:
    """After an attack: whether a weapon that ignites has `ignited`. Nothing is rolled for a certainty."""

    def ignite(state: State, percent: Column = None) -> State:
        return {"ignited": all_of(state["hit"], percent is None or percent <= state["ignite_percent"])}

    return Stage("ignite", ignite, {"percent": parse_die("d100")} if least_percent < 100 else {})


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
