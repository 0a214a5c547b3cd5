"""Sparse transition matrices, and the budget that bounds the work on them.

Only large ones use scipy.sparse, since importing it takes longer than most answers do.
"""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simlab._engine.states import Index, examples, ranks

BLOCK = 1 << 19
"""How many edges are worked on at once."""
# Three numbers, and the copy of them that joining or following edges makes.
_EDGE_BYTES = 48
_MANY_EDGES = 1_000_000
LEAST_CHANCE = float(np.finfo(float).tiny)


class TooBig(Exception):
    """The exact engine's budget would be overrun."""


@dataclass
class Budget:
    """`work` is counted in rows and `held` in bytes of arrays, so `auto` chooses alike on every machine."""

    work: int
    held: int
    kept: int = 0
    """Bytes that earlier work still holds."""

    def spend(self, rows: int) -> None:
        self.work -= rows
        if self.work < 0:
            raise TooBig

    def hold(self, size: int) -> None:
        if self.kept + size > self.held:
            raise TooBig

    @contextmanager
    def keeping(self, size: int) -> Iterator[None]:
        self.hold(size)
        self.kept += size
        try:
            yield
        finally:
            self.kept -= size


@dataclass(frozen=True)
class Transition:
    """Edges from `sources` states to others, sorted by source."""

    source: Index
    target: Index
    chance: NDArray[np.float64]
    sources: int

    @classmethod
    def certain(cls, target: Index) -> "Transition":
        return cls(np.arange(len(target)), target, np.ones(len(target)), len(target))

    @classmethod
    def stacked(cls, parts: Sequence["Transition"], sources: int) -> "Transition":
        if len(parts) == 1:
            return replace(parts[0], sources=sources)
        return cls(
            np.concatenate([part.source for part in parts]),
            np.concatenate([part.target for part in parts]),
            np.concatenate([part.chance for part in parts]),
            sources,
        )

    @property
    def footprint(self) -> int:
        return len(self.source) * _EDGE_BYTES

    @property
    def is_certain(self) -> bool:
        """Whether each source has just one edge."""
        return len(self.source) == self.sources and bool((self.source[1:] > self.source[:-1]).all())

    @cached_property
    def _first_edge(self) -> Index:
        first = np.zeros(self.sources + 1, np.intp)
        np.cumsum(np.bincount(self.source, minlength=self.sources), out=first[1:])
        return first

    def renamed(self, sources: Index | None = None, targets: Index | None = None) -> "Transition":
        return Transition(
            self.source if sources is None else sources.take(self.source),
            self.target if targets is None else targets.take(self.target),
            self.chance,
            self.sources,
        )

    def merged(self) -> "Transition":
        """One edge for each pair of states."""
        if not len(self.source):
            return self
        first, targets = int(self.source.min()), int(self.target.max()) + 1
        span = (int(self.source.max()) - first + 1) * targets
        pair, count = ranks((self.source - first) * targets + self.target, span)
        example, chance = examples(pair, count), totals(pair, self.chance, count)
        return Transition(self.source.take(example), self.target.take(example), chance, self.sources)

    def _runs_of(self, chosen: Index) -> tuple[Index, Index]:
        """The first edge of each of some sources, and how many it has."""
        first = self._first_edge.take(chosen)
        return first, self._first_edge.take(chosen + 1) - first

    def edges_from(self, chosen: Index, budget: Budget, cost: float = 1) -> Iterator[tuple[Index, Index]]:
        """In blocks of bounded size: the edges that leave each chosen state, and its place in `chosen`."""
        first, counts = self._runs_of(chosen)
        ends = counts.cumsum()
        budget.spend(int(counts.sum() * cost))
        begin = 0
        while begin < len(chosen):
            done = ends[begin] - counts[begin]
            end = max(begin + 1, int(np.searchsorted(ends, done + BLOCK, side="right")))
            edge, owner = _listed(first[begin:end], counts[begin:end], begin)
            for part in range(0, len(edge), BLOCK):
                yield edge[part : part + BLOCK], owner[part : part + BLOCK]
            begin = end

    def then(self, following: "Transition", budget: Budget) -> "Transition":
        """This step and then the following one: a matrix product."""
        if not len(self.source):
            return self
        parts, size = [], self.footprint + following.footprint
        paths = self.paths_through(following)
        # SciPy's product would leave out an edge whose chance underflows.
        if paths >= _MANY_EDGES and self.chance.min() * following.chance.min():
            budget.spend(paths // 4)
            for rows in self._source_blocks(following):
                parts.append(self._times(following, rows))
                budget.hold(size := size + parts[-1].footprint)
            return Transition.stacked(parts, self.sources)
        # Each source is merged by itself, so that its sums do not depend on what else is in a block.
        for rows in self._source_blocks(following):
            mine = slice(self._first_edge[rows.start], self._first_edge[rows.stop])
            part = Transition.certain(np.arange(0))
            for edge, owner in following.edges_from(self.target[mine], budget, cost=0.25):
                piece = Transition(
                    self.source[mine].take(owner),
                    following.target.take(edge),
                    self.chance[mine].take(owner) * following.chance.take(edge),
                    self.sources,
                )
                part = (
                    Transition.stacked([part, piece], self.sources) if len(part.source) else piece
                ).merged()
                budget.hold(size + 2 * part.footprint)
            parts.append(part)
            size += part.footprint
        return Transition.stacked(parts, self.sources)

    def paths_through(self, following: "Transition") -> int:
        return int(np.diff(following._first_edge).take(self.target).sum())

    def _times(self, following: "Transition", rows: slice) -> "Transition":
        mine = self._matrix[rows]
        mine.resize(mine.shape[0], following.sources)
        product = mine @ following._matrix
        source = np.arange(rows.start, rows.stop).repeat(np.diff(product.indptr))
        return Transition(source, product.indices.astype(np.intp), product.data, self.sources)

    def _source_blocks(self, following: "Transition") -> Iterator[slice]:
        fan_out = np.diff(following._first_edge).take(self.target)
        before = np.concatenate([[0], fan_out.cumsum()]).take(self._first_edge)
        begin = 0
        while begin < self.sources:
            end = max(begin + 1, int(np.searchsorted(before, before[begin] + BLOCK, side="right")) - 1)
            if self._first_edge[begin] < self._first_edge[end]:
                yield slice(begin, end)
            begin = end

    @cached_property
    def _matrix(self) -> Any:
        from scipy.sparse import csr_array

        # The budget keeps these within 32 bits.
        places = self.target.astype(np.int32), self._first_edge.astype(np.int32)
        return csr_array((self.chance, *places), (self.sources, int(self.target.max()) + 1))

    def only_from(self, wanted: NDArray[np.bool_]) -> "Transition":
        (kept,) = wanted.take(self.source).nonzero()
        return Transition(
            self.source.take(kept), self.target.take(kept), self.chance.take(kept), self.sources
        )

    def leaving(self, chosen: Index) -> "Transition":
        """The edges from some sources, each numbered by its place among them."""
        edge, owner = _listed(*self._runs_of(chosen))
        return Transition(owner, self.target.take(edge), self.chance.take(edge), len(chosen))

    def push(self, mass: NDArray[np.float64], targets: int) -> NDArray[np.float64]:
        """Where probability mass on the sources goes."""
        if len(self.source) >= _MANY_EDGES:
            moved = mass @ self._matrix
            return np.pad(moved, (0, targets - len(moved))) if len(moved) < targets else moved
        return totals(self.target, _weighed(mass, self.source, self.chance), targets)

    def pull(self, values: NDArray[Any]) -> NDArray[np.float64]:
        """Each source's expectation of `values` on the targets."""
        if len(self.source) >= _MANY_EDGES:
            expected: NDArray[np.float64] = self._matrix @ values[: self._matrix.shape[1]]
            return expected
        return totals(self.source, _weighed(values, self.target, self.chance), self.sources)

    def reached_from(self, possible: NDArray[np.bool_], targets: int) -> NDArray[np.bool_]:
        """The targets that an edge, however unlikely, leads to from the `possible` sources."""
        return marked(self.target.compress(possible.take(self.source)), targets)

    def leading_to(self, wanted: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """The sources from which an edge, however unlikely, leads to a `wanted` target."""
        return marked(self.source.compress(wanted.take(self.target)), self.sources)


def shortened(turn: Sequence[Transition]) -> list[Transition]:
    """The same steps, multiplied out wherever that takes no more than a few passes over them."""
    found, edges = [turn[0]], sum(len(moves.source) for moves in turn)
    for moves in turn[1:]:
        last = found[-1]
        if moves.is_certain:
            found[-1] = last.renamed(targets=moves.target)
        elif last.paths_through(moves) <= 2 * min(len(last.source) + len(moves.source), edges):
            found[-1] = last.then(moves, Budget(sys.maxsize, sys.maxsize))
        else:
            found.append(moves.only_from(marked(last.target, moves.sources)))
    return found


def _listed(first: Index, counts: Index, begin: int = 0) -> tuple[Index, Index]:
    """Every edge of some runs, and the number of its run, counting from `begin`."""
    owner = np.arange(begin, begin + len(counts)).repeat(counts)
    return np.arange(len(owner)) + (first - counts.cumsum() + counts).repeat(counts), owner


def _weighed(values: NDArray[Any], places: Index, chances: NDArray[np.float64]) -> NDArray[np.float64]:
    found: NDArray[np.float64] = values.astype(float, copy=False).take(places, mode="clip")
    found *= chances
    return found


def marked(positions: Index, count: int) -> NDArray[np.bool_]:
    marks = np.zeros(count, bool)
    marks[positions] = True
    return marks


def supported(chance: Any, can_happen: Any, can_fail: Any) -> NDArray[np.float64]:
    """A chance that is 0 only if impossible and 1 only if certain, whatever rounding did to it."""
    doubtful = np.clip(chance, LEAST_CHANCE, np.nextafter(1, 0))
    return np.select([can_happen & can_fail, can_happen, can_fail], [doubtful, 1.0, 0.0], np.nan)


def totals(bins: Index, weights: NDArray[np.float64], count: int) -> NDArray[np.float64]:
    return np.bincount(bins, weights, minlength=count).astype(np.float64, copy=False)
