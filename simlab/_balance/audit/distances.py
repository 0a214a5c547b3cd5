"""The distances at which weapons are tried: every band's edge, and one inside every stretch between."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np

from simlab import _limits as limits
from simlab._balance.audit.context import Context
from simlab._balance.audit.words import setting, spaced
from simlab._errors import StudyError
from simlab._output.numbers import format_number
from simlab._output.prose import counted, listed
from simlab._protocol.fields import Distance, OneOf
from simlab._study.audit_plan import ATTACK
from simlab._study.axes import Axis
from simlab._study.rows import Rows
from simlab._study.schema import Key

_MOST_GUESSES = 60


class Distances:
    """Weapons are given by their places in the audit's list.

    A weapon does the same all along one of its own stretches, so it need be solved only at its own points.
    """

    def __init__(self, context: Context) -> None:
        self._context, self.key = context, context.role("range")
        self._edges: list[list[float]] = []
        self._same_for_all: list[Any] = [None]
        self._complete = True
        if self.key and context.ruleset.range_edges:
            spec = context.asking(ATTACK).with_axes([context.weapon_axis, *context.plan.states])
            rows = Rows(spec)
            for cases in rows.flat(rows.record()).reshape(len(context.weapons), -1):
                edges = {edge for case in cases for edge in context.ruleset.range_edges(case)}
                self._edges.append(sorted({0, *(e for e in edges if 0 <= e <= limits.NUMBER.most)}))
        elif self.key and isinstance(self.key.field, OneOf) and not isinstance(self.key.field, Distance):
            self._same_for_all = list(self.key.field.options)
        elif self.key:
            self._same_for_all, self._complete = self._guessed(self.key), False

    def _guessed(self, key: Key) -> list[Any]:
        """With no word from the ruleset, any number in the weapon table may be an edge."""
        given = [value for weapon in self._context.weapons for value in weapon.values()]
        given += [part.changes.get(key) for part in self._context.plan.situations]
        numbers = {n + past for n in [0, *given] if type(n) in (int, float) for past in (0, 1)}
        allowed = []
        for number in sorted(numbers):
            with suppress(StudyError):
                allowed.append(key.field.parse(number))
        return allowed[:: len(allowed) // _MOST_GUESSES + 1] or [None]

    def points(self, weapons: Iterable[int]) -> list[Any]:
        if not self._edges:
            return self._same_for_all
        edges = sorted({edge for weapon in weapons for edge in self._edges[weapon]})
        inside = [near + 1 if near + 1 < far else (near + far) / 2 for near, far in pairwise(edges)]
        points = sorted({*edges, *inside, min(edges[-1] + 1, limits.NUMBER.most)})
        return [int(point) if point == int(point) else point for point in points]

    def own_places(self, weapon: int, points: Sequence[Any]) -> np.ndarray:
        """For each of these points, the one of the weapon's own that stands for it."""
        if not self._edges:
            return np.arange(len(points))
        edges = self._edges[weapon]
        before = [bisect_right(edges, point) - 1 for point in points]
        return np.array([2 * at + (edges[at] != point) for at, point in zip(before, points, strict=True)])

    def step(self, point: Any) -> dict[Key, Any]:
        return {} if point is None or not self.key else {self.key: point}

    def axis(self, weapons: Iterable[int]) -> Axis:
        return Axis.linked([self.step(point) for point in self.points(weapons)])

    def one_by_one(self, tried: Sequence[tuple[int, Mapping[Key, Any]]]) -> tuple[Axis, list[slice]]:
        """An axis with each weapon, under its changes, at each of its own points; and where each stands."""
        steps: list[dict[Key, Any]] = []
        parts = []
        for weapon, changes in tried:
            held = {**changes, self._context.weapon_key: self._context.weapons[weapon].name}
            points = self.points([weapon])
            parts.append(slice(len(steps), len(steps) + len(points)))
            steps += [held | self.step(point) for point in points]
        return Axis.linked(steps), parts

    def span(self, weapon: int, first: int, last: int) -> str:
        """A run of a weapon's own points, in words."""
        points = self.points([weapon])
        if not self.key or points[first] is None:
            return ""
        if not self._edges or (first == last and first % 2 == 0):
            return setting(self.key, points[first])
        near, far = format_number(points[first - first % 2]), points[last + last % 2 :][:1]
        start = "" if first == 0 else f"beyond {near} m" if first % 2 else f"from {near} m"
        end = f"{'under' if last % 2 else 'up to'} {format_number(far[0])} m" if far else ""
        return " and ".join(filter(None, [start, end])) or "at any distance"

    @property
    def everywhere(self) -> str:
        if not self.key:
            return "in every case tried"
        tried = counted(len(self._same_for_all), "distance")
        return "at every distance" if self._complete else f"at each of the {tried} tried"

    @property
    def states(self) -> str:
        keys = [key for axis in self._context.plan.states for key in axis.keys]
        names = listed(spaced(key.written.removeprefix("attacker.")) for key in keys)
        count = int(np.prod([len(axis.steps) for axis in self._context.plan.states]))
        return f"{counted(count, 'combination')} of {names}" if keys else "the study's own state"
