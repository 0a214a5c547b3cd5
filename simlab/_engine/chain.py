"""The Markov chain of a model that repeats: every state it can reach, and the moves between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import count

import numpy as np
from numpy.typing import NDArray

from simlab._engine.branching import Brancher, Segment, segments
from simlab._engine.states import Index, States, examples, joined
from simlab._engine.transitions import Budget, Transition
from simlab._protocol.model import Model
from simlab._protocol.stages import Choice

# Arrivals are looked for among states seen in earlier turns only if there are not this many times as many.
_SEARCHED = 8


@dataclass(frozen=True)
class Fork:
    """A choice: where each state goes on a no, and where those that are `asked` go on a yes."""

    name: str
    no: Index
    asked: Index
    yes: Index
    situations: States
    """The description of each that is asked."""

    @classmethod
    def stacked(cls, parts: Sequence["Fork"]) -> "Fork":
        no, asked, yes = map(np.concatenate, zip(*((it.no, it.asked, it.yes) for it in parts), strict=True))
        return cls(parts[0].name, no, asked, yes, joined([part.situations for part in parts]))

    @property
    def footprint(self) -> int:
        return 3 * (self.no.nbytes + self.yes.nbytes) + self.situations.footprint

    def answered(self, says_yes: NDArray[np.bool_]) -> Transition:
        targets = self.no.copy()
        targets[self.asked.compress(says_yes)] = self.yes.compress(says_yes)
        return Transition.certain(targets)


@dataclass(frozen=True)
class Chain:
    """A turn as a ring of layers, each of which leads to the states of the next."""

    states: States
    """Those between turns."""
    layers: list[Transition | Fork]
    starts: Index
    ended: NDArray[np.bool_]

    @property
    def footprint(self) -> int:
        return self.states.footprint + sum(layer.footprint for layer in self.layers)

    def moves(self, answers: Sequence[NDArray[np.bool_]] = ()) -> list[Transition]:
        """The layers, given the answers at each fork."""
        given = iter(answers)
        return [layer.answered(next(given)) if isinstance(layer, Fork) else layer for layer in self.layers]

    def whole_turn(self, budget: Budget) -> Transition:
        return reduce(lambda so_far, moves: so_far.then(moves, budget), self.moves())

    def doomed(self, turn: Sequence[Transition]) -> NDArray[np.bool_]:
        """The states from which the end cannot be reached, by which edges exist and not by their size."""
        can_end = self.ended
        while True:
            reaches = can_end
            for moves in reversed(turn):
                reaches = moves.leading_to(reaches)
            if not (reaches & ~can_end).any():
                return ~can_end
            can_end = can_end | reaches


class _Register:
    """Numbers states in the order in which they are first seen."""

    def __init__(self, is_searched: bool) -> None:
        self._is_searched, self._parts = is_searched, list[States]()
        self.size = self.footprint = 0

    @property
    def states(self) -> States:
        self._parts = [joined(self._parts)] if self._parts else []
        return self._parts[0] if self._parts else States({}, 0)

    def is_worth_searching(self, arrivals: States) -> bool:
        return self._is_searched and 0 < self.size < _SEARCHED * arrivals.size

    def add(self, arrivals: States) -> Index:
        """Number them all as new. Within a turn, a state that has two numbers only costs some work."""
        if self._is_searched and arrivals.size:
            self._parts.append(arrivals)
            self.footprint += arrivals.footprint
        self.size += arrivals.size
        return np.arange(self.size - arrivals.size, self.size)

    def enter(self, arrivals: States) -> tuple[Index, Index, States]:
        """The number of each of these states; and the numbers that are new, with their states."""
        known = self.size
        everyone = joined([*self._parts, arrivals])
        position, different = everyone.numbered()
        number = np.full(different, -1)
        number[position[:known]] = np.arange(known)
        (unseen,) = (number < 0).nonzero()
        number[unseen] = fresh = self.add(new := everyone.take(examples(position, different).take(unseen)))
        return number.take(position[known:]), fresh, new


def _is_a_junction(segment: Segment, before: Segment) -> bool:
    """Whether many paths may meet ahead of a segment. Few do on either side of a choice within a rule."""
    is_inside_a_rule = isinstance(segment.head, Choice) and not segment.lead
    return not is_inside_a_rule and not isinstance(before.head, Choice)


def explore(model: Model, starts: States, budget: Budget, turns: int | None = None) -> Chain:
    """Search breadth first, to a depth of `turns` if that is given."""
    assert model.until is not None
    brancher = Brancher(model.dtype, budget)
    parts = segments(model.stages)
    registers = [_Register(not at or _is_a_junction(part, parts[at - 1])) for at, part in enumerate(parts)]
    found: list[list[Transition | Fork]] = [[] for _ in parts]
    start_numbers, fresh, states = registers[0].enter(starts)
    size = 0
    for _ in count() if turns is None else range(turns):
        (going,) = (~states.holds(model.until)).nonzero()
        fresh, states = fresh.take(going), states.take(going)
        for position, segment in enumerate(parts):
            if not len(fresh):
                break
            with budget.keeping(size):
                if isinstance(choice := segment.head, Choice):
                    asked, situations, states = brancher.choose(segment, states)
                else:
                    moves, states = brancher.step(segment, states)
            following, sources = registers[(position + 1) % len(parts)], fresh
            size -= following.footprint
            if following is registers[0] or following.is_worth_searching(states):
                budget.spend(following.size // 2)
                numbers, fresh, states = following.enter(states)
            else:
                numbers = fresh = following.add(states)
            found[position].append(
                Fork(
                    choice.name,
                    numbers[: len(sources)],
                    sources.take(asked),
                    numbers[len(sources) :],
                    situations,
                )
                if isinstance(choice, Choice)
                else moves.renamed(sources, numbers)
            )
            budget.hold(size := size + following.footprint + found[position][-1].footprint)
        if not len(fresh):
            break
    layers = [_stacked(moves, register.size) for register, moves in zip(registers, found, strict=True)]
    return Chain(registers[0].states, layers, start_numbers, registers[0].states.holds(model.until))


def _stacked(parts: list[Transition | Fork], sources: int) -> Transition | Fork:
    if forks := [part for part in parts if isinstance(part, Fork)]:
        return Fork.stacked(forks)
    moves = [part for part in parts if isinstance(part, Transition)]
    return Transition.stacked(moves or [Transition.certain(np.arange(0))], sources)
