"""One moment of a fight in phases: all who act in it are played together, as a row for each of them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simlab._combat.findings import ADDED
from simlab._combat.roles import ACTOR, TARGET
from simlab._protocol.stages import Column, Play, State
from simlab._rules.program import Program

FOE, GOES, STANDING, MORE, PASSED = "foe", "goes", "standing", "more targets ", "passed "
"""Whom a fighter is set on; who acts now; who is in; and what an action leaves for its splash."""
# So many rows stay in the cache.
_ROWS_AT_ONCE = 1 << 15
_WORTH_SIFTING = 4_000

Index = NDArray[np.intp]


@dataclass(frozen=True)
class _Rows:
    """Each is an actor and a target in one of `size` trials."""

    size: int
    trials: Index
    fighters: Mapping[str, NDArray[np.int8]]
    cells: Mapping[str, Index]
    """Where each of them is in a flattened [fighter, trial]."""

    @classmethod
    def of(cls, size: int, trials: Index, **fighters: NDArray[np.int8]) -> "_Rows":
        cells = {role: np.multiply(who, size, dtype=np.intp) + trials for role, who in fighters.items()}
        return cls(size, trials, fighters, cells)

    def read(self, state: State, name: str) -> Column:
        if name in self.fighters:
            return self.fighters[name]
        role, _, key = name.rpartition("|")
        column = state[key]
        if column.shape[-1] != self.size:
            return column.take(self.fighters[role], mode="clip") if role and column.ndim > 1 else column
        if role and column.ndim > 1 and len(column) > 1:
            return column.take(self.cells[role], mode="clip")
        return (column.reshape(-1) if role else column).take(self.trials, -1, mode="clip")


@dataclass(frozen=True)
class Moment:
    """It leaves each fighter's foe, and all that was added to or set in anyone's state."""

    reds: int
    fighters: int
    choice: Program
    aim: Program
    deed: Program
    splashes: Mapping[str, Program]
    """By the column that says how many further targets the action has."""
    changes: Mapping[str, Any]
    """The type of each column of changes."""
    one_by_one: bool

    def __call__(self, state: State, size: int, play: Play) -> State:
        shape = self.fighters, size
        found = {name: np.zeros(shape, kind) for name, kind in self.changes.items()}
        chosen = self.choice({name: state[name] for name in self.choice.reads})
        goes, standing, foes = (_whole(it, shape) for it in (chosen[GOES], chosen[STANDING], state[FOE]))
        (cells,) = goes.view(bool).reshape(-1).nonzero()
        step = 1 if self.one_by_one else _ROWS_AT_ONCE
        for begin in range(0, len(cells), step):
            rows, foes = self._aimed(state, size, cells[begin : begin + step], standing, foes)
            done = self._played(self.deed, state, rows, {}, play, found)
            for more, splash in self.splashes.items():
                for origins, others in self._others(rows, done[more], standing):
                    passed = {
                        name: _some(done[name], origins) for name in splash.reads if name.startswith(PASSED)
                    }
                    self._played(splash, state, others, passed, play, found)
        return {**found, FOE: foes}

    def _aimed(
        self, state: State, size: int, cells: Index, standing: Column, foes: Column
    ) -> tuple[_Rows, Column]:
        """Those who have no foe yet, or one who is out, choose."""
        wide = cells // size
        actors, trials, targets = wide.astype(np.int8), cells - wide * size, foes.take(cells)
        theirs = np.multiply(targets, size, dtype=np.intp) + trials
        (lacking,) = ((standing.take(theirs) == 0) | (targets == actors)).nonzero()
        if len(lacking):
            some = _Rows(
                size, trials.take(lacking), {ACTOR: actors.take(lacking)}, {ACTOR: cells.take(lacking)}
            )
            targets[lacking] = self.aim({name: some.read(state, name) for name in self.aim.reads})[FOE]
            theirs = np.multiply(targets, size, dtype=np.intp) + trials
            foes = foes.copy()
            foes.put(some.cells[ACTOR], targets.take(lacking))
        return _Rows(size, trials, {ACTOR: actors, TARGET: targets}, {ACTOR: cells, TARGET: theirs}), foes

    def _others(self, rows: _Rows, more: Column, standing: Column) -> Iterator[tuple[Index, _Rows]]:
        """The target's allies who are in, as listed, and the row that each comes from."""
        more = np.broadcast_to(more, rows.trials.shape)
        (splashing,) = more.nonzero()
        targets, numbers = rows.fighters[TARGET].take(splashing), np.arange(len(standing))[:, None]
        is_near = ((numbers >= self.reds) == (targets >= self.reds)) & (numbers != targets)
        is_near &= standing.take(rows.trials.take(splashing), 1).view(bool)
        others, at = (is_near & (is_near.cumsum(0, np.int8) <= more.take(splashing))).nonzero()
        step = 1 if self.one_by_one else _ROWS_AT_ONCE
        for begin in range(0, len(at), step):
            origins, own = (
                splashing.take(at[begin : begin + step]),
                others[begin : begin + step].astype(np.int8),
            )
            fighters = {ACTOR: rows.fighters[ACTOR].take(origins), TARGET: own}
            yield origins, _Rows.of(rows.size, rows.trials.take(origins), **fighters)

    def _played(
        self, program: Program, state: State, rows: _Rows, passed: State, play: Play, found: State
    ) -> State:
        given = {name: passed[name] if name in passed else rows.read(state, name) for name in program.reads}
        done = play(program.steps, given, rows.trials, list(rows.fighters.values()))
        for name, role, change, combine in _changes_among(tuple(program.results)):
            whole, cells, values = found[change], rows.cells[role], done[name]
            if len(values) > _WORTH_SIFTING:
                (changed,) = (values != 0).nonzero()
                cells, values = cells.take(changed), values.take(changed)
            combine(whole.ravel(), cells, values.astype(whole.dtype, copy=False))
        return done


@lru_cache(maxsize=64)
def _changes_among(results: tuple[str, ...]) -> list[tuple[str, str, str, Callable[..., None]]]:
    parts = ((name, *name.split("|", 1)) for name in results if "|" in name)
    return [
        (name, role, change, (np.add if change.startswith(ADDED) else np.maximum).at)
        for name, role, change in parts
    ]


def _whole(column: Column, shape: tuple[int, int]) -> Column:
    return column if column.shape == shape else np.broadcast_to(column, shape).copy()


def _some(column: Column, index: Index) -> Column:
    return column.take(index) if column.size > 1 else column
