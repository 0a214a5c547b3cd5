"""The distances at which weapons are tried: every band's edge, and one inside every stretch between."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simlab import _limits as limits
from simlab._balance.audit.context import Context, shared
from simlab._balance.audit.stretches import first_points, stretch_starts
from simlab._balance.scenes import likely_edges
from simlab._protocol.fields import Distance, OneOf, Whole
from simlab._study.audit_plan import ATTACK, Changes
from simlab._study.axes import Axis
from simlab._study.rows import Rows
from simlab._study.schema import Key

_MOST_GUESSES = 60


class Stretches(NamedTuple):
    """A weapon does the same from one of its `starts` to the next, and is solved at each one's point."""

    points: Sequence[Any]
    starts: Sequence[float]

    def places(self, distances: Any) -> NDArray[np.intp]:
        return np.asarray(np.searchsorted(self.starts, distances, "right") - 1)


def _around(edges: Sequence[float]) -> Stretches:
    """An edge may belong to the band on either side, so it is a stretch of its own."""
    ends = pairwise([*edges, edges[-1] + 2])
    points = [p for near, far in ends for p in (near, near + 1 if near + 1 < far else (near + far) / 2)]
    points = [int(p) if p == int(p) else p for p in (min(p, limits.NUMBER.most) for p in points)]
    return Stretches(points, [start for edge in edges for start in (edge, np.nextafter(edge, np.inf))])


class Distances:
    def __init__(self, context: Context) -> None:
        key = context.role("range")
        self._context, self.key = context, key if key and context.reads(key.setting, ATTACK) else None
        self.source: Literal["edges", "search", "named", "guessed"] = "guessed"
        """Whether the game gives the edges, a search found them, or all weapons have the same points."""
        self.typical: list[Any] = []
        """Distances that are within a weapon's reach."""
        self._found: dict[int, Stretches] = {}
        common: Sequence[Any] = [None]
        if self.key and context.ruleset.range_edges:
            self.source = "edges"
        elif self.key and isinstance(self.key.field, OneOf) and not isinstance(self.key.field, Distance):
            self.source, common = "named", self.key.field.options
        elif self.key and isinstance(self.key.field, Whole):
            common = first_points(context, self.key)
            starts, self.typical = stretch_starts(context, self.key) or ([], common[:-1])
            self._found = {weapon: Stretches(own, own) for weapon, own in enumerate(starts)}
            self.source = "search" if starts else "guessed"
        elif self.key:
            common = self._guessed(self.key)
        self._common = Stretches(common, range(len(common)))

    def _guessed(self, key: Key) -> list[Any]:
        """With no word from the ruleset, any number in the weapon table may be an edge."""
        given = [value for weapon in self._context.weapons for value in weapon.values()]
        given += [part.changes.get(key) for part in self._context.plan.situations]
        allowed = likely_edges(key, [0, *given])
        return allowed[:: len(allowed) // _MOST_GUESSES + 1] or [None]

    def of(self, weapons: Iterable[int]) -> list[Stretches]:
        context, weapons = self._context, list(weapons)
        if (edges_in := context.ruleset.range_edges) and self.source == "edges":
            new = [weapon for weapon in dict.fromkeys(weapons) if weapon not in self._found]
            varied = (step for axis in context.plan.states for step in axis.steps[1:])
            states = Axis.linked([{}, *varied, *(way.changes for way in context.plan.ways if way.changes)])
            rows = Rows(context.asking(ATTACK).with_axes([context.weapon_axis(new), states])) if new else None
            records: Any = rows.flat(rows.record()).reshape(len(new), -1) if rows else []
            for weapon, cases in zip(new, records, strict=True):
                edges = {edge for case in cases for edge in edges_in(case) if 0 <= edge <= limits.NUMBER.most}
                self._found[weapon] = _around(sorted({0, *edges}))
        return [self._found.get(weapon, self._common) for weapon in weapons]

    def together(self, weapons: Iterable[int]) -> Stretches:
        """The stretches along which none of these changes."""
        starts = sorted({start for own in self.of(weapons) for start in own.starts})
        if self.source == "edges":
            return _around(starts[::2])
        return Stretches(starts, starts) if self.source == "search" else self._common

    def step(self, point: Any) -> Changes:
        return {} if point is None or not self.key else {self.key: point}

    def one_by_one(self, weapons: Sequence[int], own: Sequence[Stretches]) -> tuple[Axis, list[slice]]:
        """An axis with each weapon at each of its own points, and where each weapon stands on it."""
        pairs = zip(weapons, own, strict=True)
        steps = [{**self._context.holding(at), **self.step(p)} for at, each in pairs for p in each.points]
        ends = np.cumsum([0, *(len(each.points) for each in own)]).tolist()
        return Axis.linked(steps), [slice(*pair) for pair in pairwise(ends)]


distances_of = shared(Distances)
