"""The Markov chain of a model that repeats: every state it can reach, and the moves between them."""

from dataclasses import dataclass
from functools import reduce
from itertools import count

import numpy as np
from numpy.typing import NDArray

from simlab._engine.branching import Brancher, Segment, segments
from simlab._engine.states import Index, States, joined
from simlab._engine.transitions import Budget, Transition
from simlab._protocol.model import Model
from simlab._protocol.stages import Choice

# Arrivals are looked for among states seen in earlier turns only if there are not this many times as many.
_SEARCHED = 8


@dataclass(frozen=True)
class Layer:
    """The states from which one segment of the turn begins, and their moves into the next layer."""

    segment: Segment
    states: States
    moves: Transition


@dataclass(frozen=True)
class Chain:
    """A turn as a ring of layers. Multiplying them out would make a fight's matrix far larger."""

    layers: list[Layer]
    starts: Index
    ended: NDArray[np.bool_]

    @property
    def states(self) -> States:
        """The states between turns."""
        return self.layers[0].states

    @property
    def footprint(self) -> int:
        return sum(layer.states.footprint + layer.moves.footprint for layer in self.layers)

    def size_after(self, position: int) -> int:
        return self.layers[(position + 1) % len(self.layers)].states.size

    def whole_turn(self, budget: Budget) -> Transition:
        return reduce(lambda so_far, moves: so_far.then(moves, budget), (lay.moves for lay in self.layers))

    def doomed(self) -> NDArray[np.bool_]:
        """The states from which the end cannot be reached, by which edges exist and not by their size."""
        can_end = self.ended
        while True:
            reaches = can_end
            for layer in reversed(self.layers):
                reaches = layer.moves.leading_to(reaches)
            if not (reaches & ~can_end).any():
                return ~can_end
            can_end = can_end | reaches


class _Register:
    """Numbers states in the order in which they are first seen."""

    def __init__(self) -> None:
        self._parts: list[States] = []
        self.size = self.footprint = 0

    @property
    def states(self) -> States:
        self._parts = [joined(self._parts)] if self._parts else []
        return self._parts[0] if self._parts else States({}, 0)

    def add(self, arrivals: States) -> Index:
        """Number them all as new. Within a turn, a state that has two numbers only costs some work."""
        self._parts += [arrivals] if arrivals.size else []
        self.size, self.footprint = self.size + arrivals.size, self.footprint + arrivals.footprint
        return np.arange(self.size - arrivals.size, self.size)

    def enter(self, arrivals: States) -> tuple[Index, Index, States]:
        """The number of each of these states; and the numbers that are new, with their states."""
        known = self.size
        different, position = joined([self.states, arrivals] if known else [arrivals]).distinct()
        number = np.full(different.size, -1)
        number[position[:known]] = np.arange(known)
        (unseen,) = (number < 0).nonzero()
        number[unseen] = fresh = self.add(new := different.take(unseen))
        return number.take(position[known:]), fresh, new


def explore(model: Model, starts: States, budget: Budget, turns: int | None = None) -> Chain:
    """Search breadth first, to a depth of `turns` if that is given."""
    assert model.until is not None
    brancher = Brancher(model.dtype, budget)
    parts = segments(model.stages)
    registers = [_Register() for _ in parts]
    nothing = Transition.certain(np.arange(0))
    found = [[nothing] for _ in parts]
    start_numbers, fresh, states = registers[0].enter(starts)
    size = 0
    for _ in count() if turns is None else range(turns):
        (going,) = (~states.holds(model.until)).nonzero()
        fresh, states = fresh.take(going), states.take(going)
        for position, segment in enumerate(parts):
            if not len(fresh):
                break
            with budget.keeping(size):
                moves, states = brancher.step(segment, states)
            following, sources = registers[(position + 1) % len(parts)], fresh
            size -= following.footprint
            is_worth_it = (
                not isinstance(segment.head, Choice) and 0 < following.size < _SEARCHED * states.size
            )
            if following is registers[0] or is_worth_it:
                budget.spend(following.size // 2)
                numbers, fresh, states = following.enter(states)
            else:
                numbers = fresh = following.add(states)
            found[position].append(moves.renamed(sources, numbers))
            budget.hold(size := size + following.footprint + moves.footprint)
        if not len(fresh):
            break
    layers = [
        Layer(segment, register.states, Transition.stacked(moves, register.size))
        for segment, register, moves in zip(parts, registers, found, strict=True)
    ]
    return Chain(layers, start_numbers, registers[0].states.holds(model.until))
