"""What each fighter's weapon does at each distance, as tables derived from the rules of one attack."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from simlab._protocol.columns import either, when
from simlab._protocol.record import Record
from simlab._protocol.stages import Column
from simlab._rulesets.ruins import attack, effects, rolls
from simlab._rulesets.ruins.attack import Shot
from simlab._rulesets.ruins.weapons import MELEE, RANGES, THROWING

Select = Callable[[Column], Column]
"""Takes the rows of a [fighter, trial] column that are of interest."""


def millimetres(metres: float) -> int:
    """State holds whole numbers, so distances are kept in these."""
    return math.floor(round(metres * 1000, 6))


def _use(fighter: Record, weapon: Record, metres: float, scene: Record) -> dict[str, Any]:
    rules = scene.rules
    steady, unsteady = (attack.handling_penalty(weapon, set_up, fighter.moving) for set_up in (True, False))
    nearest = max(rules.point_blank_range, weapon.min_range)
    return {
        **attack.shot_at(weapon, metres, scene.tight_space, rules)._asdict(),
        **effects.Lasting.of(weapon)._asdict(),
        "skill": rolls.skill(fighter, "violence", weapon.skill, rules),
        "steady": steady,
        "unsteady": unsteady,
        "fires_unsteady": attack.can_fire(weapon, set_up=False),
        "wants_set_up": weapon.needs_set_up or (fighter.sets_up and unsteady > steady),
        "thrown": weapon.skill == THROWING,
        "blast": weapon.blast,
        "catches_user": weapon.blast and rules.blast_catches_user and metres <= rules.point_blank_range,
        "goal": millimetres(nearest if weapon.skill == MELEE else min(nearest, weapon.long)),
    }


class Arms:
    """Tables of [fighter, weapon or sidearm, zone]. Within a zone of distance, no weapon changes."""

    def __init__(
        self, fighters: Sequence[Record], held: Sequence[Sequence[Record]], metres: float, scene: Record
    ):
        weapons = {weapon for pair in held for weapon in pair}
        self.mobile = any(attack.band_at(weapon, metres, scene.rules) is None for weapon in weapons)
        self.edges = sorted(_edges(weapons, scene.rules)) if self.mobile else []
        distances = [edge / 1000 for edge in (*self.edges, self.edges[-1] + 1)] if self.mobile else [metres]
        uses = [
            _use(fighter, weapon, distance, scene)
            for fighter, pair in zip(fighters, held, strict=True)
            for weapon in pair
            for distance in distances
        ]
        self.shape = (len(fighters), 2, len(distances))
        self.tables = {name: np.array([use[name] for use in uses]).reshape(self.shape) for name in uses[0]}
        self.by_fighter: dict[str, Column] = {}
        """The tables that neither the distance nor a sidearm changes."""
        self.same_for_all: dict[str, Column] = {}

    def most(self, name: str) -> int:
        """The greatest size of any value in a table."""
        return int(abs(self.tables[name].astype(np.int64)).max())

    def narrow(self, dtype: type[np.signedinteger[Any]]) -> None:
        for name, table in self.tables.items():
            if table.dtype != bool:
                table = self.tables[name] = table.astype(np.int32 if name == "goal" else dtype)
            if (table == table[:, :1, :1]).all():
                column = shared(table[:, 0, :1])
                (self.by_fighter if np.ndim(column) else self.same_for_all)[name] = column


def shared(column: Column) -> Column:
    """A [fighter, 1] column as a plain value if all agree, which spares the work of picking from it."""
    if not (column == column[0]).all():
        return column
    return column.item(0) if column.dtype == bool else column.flat[0]


def _edges(weapons: set[Record], rules: Record) -> set[int]:
    edges = {millimetres(rules.point_blank_range)}
    for weapon in weapons:
        edges |= {millimetres(weapon[band]) for band in RANGES if weapon[band] is not None}
        edges |= {millimetres(weapon.min_range) - 1} if weapon.min_range else set()
    return edges


class Armed:
    """The weapons in the hands of some fighters, as things stand."""

    def __init__(self, arms: Arms, select: Select, drawn: Column, distance: Column) -> None:
        self._arms, self._select, self._drawn, self._distance = arms, select, drawn, distance
        self._read = dict(arms.same_for_all)

    def __getitem__(self, name: str) -> Column:
        if name not in self._read:
            fixed = self._arms.by_fighter
            self._read[name] = (
                self._select(fixed[name]) if name in fixed else self._arms.tables[name].take(self._cell)
            )
        return self._read[name]

    @cached_property
    def _cell(self) -> Column:
        fighters, _, zones = self._arms.shape
        row = self._select(2 * np.arange(fighters, dtype=np.int8)[:, None] + when(self._drawn, 1))
        zone = np.searchsorted(self._arms.edges, self._distance)
        return row.astype(np.intp) * zones + zone

    @cached_property
    def shot(self) -> Shot:
        return Shot(*(self[name] for name in Shot._fields))

    def handling(self, set_up: Column) -> Column:
        return either(set_up, self["steady"], self["unsteady"])
