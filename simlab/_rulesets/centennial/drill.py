"""How a fighter's actions follow one another: aim, attack and reload."""

from dataclasses import dataclass
from typing import NamedTuple

from simlab._protocol.columns import all_of, any_of, not_, when
from simlab._protocol.record import Record
from simlab._protocol.stages import Column, State
from simlab._rulesets.centennial import equipment, gunfire, planning
from simlab._rulesets.centennial.settings import changed


class Action(NamedTuple):
    attacks: Column
    aims: Column
    reloads: Column
    columns: dict[str, Column]


@dataclass(frozen=True)
class Drill:
    """Its columns are `loaded`, `aiming` and `ranged`, where they can change.

    `loaded` counts the phases of fire left in the magazine, and goes below 0 during a long reload.
    """

    phases_held: int
    """0 for a weapon that never runs out."""
    last_pulls: int
    """The shots or bursts in a magazine's last phase, if those are fewer than usual."""
    reload: int
    aims: bool
    ranges_in: bool

    @classmethod
    def of(cls, fighter: Record, rules: Record) -> "Drill":
        held, pulls, aims = 0, 1, False
        if planning.is_shooting(fighter) and gunfire.can_fire(fighter, rules):
            held, pulls = gunfire.pulls_held(fighter), gunfire.pulls(fighter)
            aims = planning.kind_of(fighter) == "fire" and gunfire.aimed_shots(fighter, 0, rules) > 0
        ranges_in = equipment.explodes(fighter.weapon) and not fighter.ranged_in
        return cls(-(-held // pulls), held % pulls, fighter.weapon.reload, aims, ranges_in)

    @property
    def start(self) -> dict[str, Column]:
        kept = {"loaded": self.phases_held, "aiming": self.aims, "ranged": self.ranges_in}
        return {name: self.phases_held if name == "loaded" else False for name in kept if kept[name]}

    @property
    def largest(self) -> int:
        return self.phases_held + self.reload

    def is_loaded(self, state: State) -> Column:
        return state["loaded"] > 0 if self.phases_held else True

    def circumstances(self, state: State) -> dict[str, Column]:
        """The masks that `prepared` takes, where they can change."""
        last = {"last": state["loaded"] == 1} if self.last_pulls else {}
        return last | ({"ranged": state["ranged"]} if self.ranges_in else {})

    def prepared(self, fighter: Record, last: bool = False, ranged: bool = False) -> Record:
        """The fighter as the rules of one attack see it."""
        if last:
            fighter = changed(fighter, **{"bursts" if fighter.bursts else "shots": self.last_pulls})
        return changed(fighter, ranged_in=True) if ranged else fighter

    def act(self, state: State, acts: Column) -> Action:
        ready = all_of(acts, self.is_loaded(state))
        aims = all_of(ready, not_(state["aiming"])) if self.aims else False
        attacks, reloads, columns = all_of(ready, not_(aims)), False, {}
        if self.phases_held:
            reloads = all_of(acts, not_(ready))
            loaded = state["loaded"] - when(any_of(attacks, reloads), 1)
            columns["loaded"] = loaded + when(loaded == -self.reload, self.largest)
        if self.aims:
            columns["aiming"] = any_of(aims, all_of(state["aiming"], not_(acts)))
        if self.ranges_in:
            columns["ranged"] = any_of(state["ranged"], attacks)
        return Action(attacks, aims, reloads, columns)
