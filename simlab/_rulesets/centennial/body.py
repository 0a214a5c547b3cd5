"""Locations, wounds and what they do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from simlab._dice.die import Die
from simlab._protocol.columns import all_of, any_of, as_number, greater, lesser, when
from simlab._protocol.record import Record
from simlab._protocol.stages import Column
from simlab._rulesets.centennial.settings import PLACES
from simlab._rulesets.centennial.tasks import plain_die

HEAD, RIGHT_ARM = PLACES.index("head"), PLACES.index("right arm")
VITAL = tuple(place in ("head", "chest", "abdomen") for place in PLACES)
UNHURT, SLIGHT, SERIOUS = range(3)


class Limits(NamedTuple):
    """The most wounds that one pool can hold short of each result. `dead` is None if it cannot kill."""

    slight: int
    serious: int
    out: int
    dead: int | None


def capacities(fighter: Record, rules: Record) -> list[int]:
    strength, constitution = fighter.strength, fighter.constitution
    special = {"head": constitution, "chest": strength + 2 * constitution}
    return [special.get(place, strength + constitution) * rules.capacity_percent // 100 for place in PLACES]


def limits_of(fighter: Record, rules: Record) -> tuple[Limits, ...]:
    if not fighter.player:
        serious, dead = rules.non_player_serious - 1, rules.non_player_dead - 1
        return (Limits(serious, serious, dead, dead),)
    head, *others = capacities(fighter, rules)
    return (
        Limits(head // 2, head, head, 2 * head),
        *(Limits(capacity // 2, capacity, 2 * capacity, None) for capacity in others),
    )


def looked_up(table: Sequence[Any], index: Column) -> Column:
    """`table[index]` for a column of indices: a plain value if the entries are all alike."""
    if not np.ndim(index):
        return table[index]
    usual = max(table, key=table.count)
    others = [(place, value) for place, value in enumerate(table) if value != usual]
    if not others:
        return usual
    if isinstance(usual, bool):
        return any_of(*(index == place for place, _ in others)) ^ usual
    return np.array(table, index.dtype).take(index)


@dataclass(frozen=True)
class Body:
    """A target. Its wounds are a column of [pool, trial]: a pool for each location, or one in all."""

    limits: tuple[Limits, ...]
    location_faces: tuple[int, ...]
    agility: int
    constitution: int
    areas_per_pool: int

    @classmethod
    def of(cls, fighter: Record, rules: Record) -> "Body":
        limits = limits_of(fighter, rules)
        areas = len(PLACES) // len(limits)
        return cls(limits, rules.location_faces, fighter.agility, fighter.constitution, areas)

    def only(self, place: int) -> "Body":
        """One of a player's locations, by itself."""
        return replace(self, limits=self.limits[place : place + 1])

    @property
    def is_pooled(self) -> bool:
        return len(self.limits) == 1

    @cached_property
    def most_wounds(self) -> int:
        """More wounds than this change nothing."""
        return max(max(limits.out, limits.dead or 0) for limits in self.limits) + 1

    @property
    def location_die(self) -> Die:
        return plain_die(sum(self.location_faces))

    def unwounded(self, dtype: Any) -> Column:
        return np.zeros((len(self.limits), 1), dtype)

    def place_of(self, face: Column) -> Column:
        *ends, _ = accumulate(self.location_faces)
        place = np.zeros_like(face)
        for end in ends:
            place += as_number(face > end)
        return place

    def wounded(self, wounds: Column, place: Column, damage: Column) -> Column:
        if not self.is_pooled:
            damage = as_number(np.arange(len(PLACES), dtype=np.int8)[:, None] == place) * np.asarray(damage)
        return lesser(np.add(wounds, damage, dtype=wounds.dtype), self.most_wounds)

    def concussed(self, wounds: Column, share: Column) -> Column:
        return lesser(wounds + share * self.areas_per_pool, self.most_wounds)

    def _passes(self, wounds: Column, result: str) -> Column:
        limits = (getattr(pool, result) for pool in self.limits)
        passed = [
            row > limit
            for row, limit in zip(wounds, limits, strict=True)
            if limit is not None and limit < self.most_wounds
        ]
        return reduce(np.logical_or, passed) if passed else False

    def severity(self, wounds: Column) -> Column:
        """UNHURT (scratches at most), SLIGHT or SERIOUS: the worst of the pools."""
        return when(self._passes(wounds, "slight"), 1) + when(self._passes(wounds, "serious"), 1)

    def is_out(self, wounds: Column) -> Column:
        return self._passes(wounds, "out")

    def is_dead(self, wounds: Column) -> Column:
        return self._passes(wounds, "dead")

    def knocks_down(self, damage: Column) -> Column:
        return damage > self.agility

    def stun_turns(self, place: Column, damage: Column, face: Column) -> Column:
        return when(all_of(place == HEAD, damage > 0), greater(damage - self.constitution + face, 0))


def concussion_share(rolled: Column, halvings: Column) -> Column:
    """The wounds to each location."""
    return (rolled >> halvings) // len(PLACES)


def initiative_after(initiative: int, severity: Column, rules: Record) -> Column:
    unhurt, slight, serious = (max(initiative - loss, 1) for loss in (0, *rules.initiative_loss))
    return unhurt + when(severity >= SLIGHT, slight - unhurt) + when(severity >= SERIOUS, serious - slight)


def weakened(strength: int) -> int:
    """STR after a serious wound."""
    return max(strength // 2, 1)
