"""The Markov chain of a model that repeats: every state it can reach, and the moves between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import count, pairwise

import numpy as np
from numpy.typing import NDArray

from simlab._engine.branching import NOTHING, Brancher, Segment, segments
from simlab._engine.states import Index, States, examples, joined
from simlab._engine.transitions import Budget, Transition
from simlab._protocol.model import Model
from simlab._protocol.stages import Choice

# Arrivals are looked for among states seen in earlier turns only if there are not this many times as many.
_SEARCHED = 8


@dataclass(frozen=True)
class Fork:
    """A choice. A state that is `asked` keeps its number on a no, and takes another on a yes."""

    name: str
    asked: Index
    yes: Index
    situations: States
    """The description of each that is asked."""

    @classmethod
    def stacked(cls, parts: Sequence["Fork"]) -> "Fork":
        asked, yes = map(np.concatenate, zip(*((part.asked, part.yes) for part in parts), strict=True))
        return cls(parts[0].name, asked, yes, joined([part.situations for part in parts]))

    def among(self, places: Index) -> "Fork":
        return Fork(self.name, self.asked.take(places), self.yes.take(places), self.situations.take(places))


@dataclass(frozen=True)
class Layer:
    """Moves to the `size` states of the next layer, and the choices that are made on arriving there."""

    moves: Transition
    size: int
    forks: Sequence[Fork]


@dataclass(frozen=True)
class Chain:
    """A turn as a ring of layers."""

    states: States
    """Those between turns."""
    layers: list[Layer]
    starts: Index
    ended: NDArray[np.bool_]

    @property
    def footprint(self) -> int:
        return self.states.footprint + sum(layer.moves.footprint for layer in self.layers)

    @property
    def forks(self) -> list[Fork]:
        return [fork for layer in self.layers for fork in layer.forks]

    def moves(self, answers: Sequence[NDArray[np.bool_]] = ()) -> list[Transition]:
        """The layers, given the answers at each fork."""
        found, given = [], list(answers)
        for layer in reversed(self.layers):
            ends = np.arange(layer.size)
            for fork in reversed(layer.forks):
                says_yes = given.pop()
                ends[fork.asked.compress(says_yes)] = ends.take(fork.yes.compress(says_yes))
            found.append(layer.moves.renamed(targets=ends) if layer.forks else layer.moves)
        return found[::-1]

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
        self.is_searched, self._known, self._numbers = is_searched, list[States](), list[Index]()
        self.size = self.footprint = 0

    @property
    def states(self) -> States:
        return joined(self._known)

    def is_worth_searching(self, arrivals: States) -> bool:
        return 0 < sum(map(len, self._numbers)) < _SEARCHED * arrivals.size

    def reserve(self, count: int) -> Index:
        self.size += count
        return np.arange(self.size - count, self.size)

    def add(self, arrivals: States) -> Index:
        """Number them all as new. Within a turn, a state that has two numbers only costs some work."""
        numbers = self.reserve(arrivals.size)
        if self.is_searched and arrivals.size:
            self._known.append(arrivals)
            self._numbers.append(numbers)
            self.footprint += arrivals.footprint
        return numbers

    def enter(self, arrivals: States) -> tuple[Index, Index, States]:
        """The number of each of these states; and the numbers that are new, with their states."""
        everyone, known = joined([*self._known, arrivals]), np.concatenate([np.arange(0), *self._numbers])
        position, different = everyone.numbered()
        number = np.full(different, -1)
        number[position[: len(known)]] = known
        (unseen,) = (number < 0).nonzero()
        number[unseen] = fresh = self.add(new := everyone.take(examples(position, different).take(unseen)))
        return number.take(position[len(known) :]), fresh, new


class _Growing:
    """A layer while it is explored."""

    def __init__(self, segment: Segment, choices: Sequence[Segment], is_last: bool) -> None:
        self._segment, self._choices, self._is_last = segment, choices, is_last
        # Few paths meet ahead of a choice that is made in the middle of a rule.
        self.arrivals = _Register(is_searched=not choices or bool(choices[0].lead))
        self._moves, self._forks = [Transition.certain(np.arange(0))], [list[Fork]() for _ in choices]
        self._held = 0

    @property
    def footprint(self) -> int:
        return self._held + self.arrivals.footprint

    def extend(self, brancher: Brancher, sources: Index, states: States) -> tuple[Index, States]:
        """From some new states to those of the next layer that are new."""
        moves, states = brancher.step(self._segment, states)
        states = states.read() if self.arrivals.is_searched else states
        if self._is_last or self.arrivals.is_worth_searching(states):
            brancher.budget.spend(self.arrivals.size // 2)
            numbers, fresh, states = self.arrivals.enter(states)
        else:
            numbers = fresh = self.arrivals.add(states)
        self._moves.append(moves.renamed(sources, numbers))
        self._held += moves.footprint
        for segment, forks in zip(self._choices, self._forks, strict=True) if len(fresh) else ():
            assert isinstance(segment.head, Choice)
            asked, situations, states = brancher.choose(segment, states)
            forks.append(
                Fork(segment.head.name, fresh.take(asked), self.arrivals.reserve(len(asked)), situations)
            )
            fresh, self._held = np.concatenate([fresh, forks[-1].yes]), self._held + situations.footprint
        return fresh, states

    def layer(self, sources: int) -> Layer:
        forks = [Fork.stacked(parts) for parts in self._forks if parts]
        moves, self._moves = Transition.stacked(self._moves, sources), []  # not to hold every edge twice
        return Layer(moves, self.arrivals.size, forks)


def _layers_of(model: Model) -> list[_Growing]:
    """A turn neither begins nor ends with a choice, so that the states between turns are all there is."""
    parts = segments(model.stages)
    parts += [NOTHING] if isinstance(parts[-1].head, Choice) else []
    cuts = [at for at, part in enumerate(parts) if not isinstance(part.head, Choice)]
    return [
        _Growing(parts[at], parts[at + 1 : end], end == len(parts))
        for at, end in pairwise([*cuts, len(parts)])
    ]


def explore(model: Model, starts: States, budget: Budget, turns: int | None = None) -> Chain:
    """Search breadth first, to a depth of `turns` if that is given."""
    assert model.until is not None
    brancher, growing = Brancher(model.dtype, budget), _layers_of(model)
    between = growing[-1].arrivals
    start_numbers, fresh, states = between.enter(starts)
    size = 0
    for _ in count() if turns is None else range(turns):
        (going,) = (~states.holds(model.until)).nonzero()
        fresh, states = fresh.take(going), states.take(going)
        for layer in growing:
            if len(fresh):
                with budget.keeping(size):
                    size -= layer.footprint
                    fresh, states = layer.extend(brancher, fresh, states)
                budget.hold(size := size + layer.footprint)
        if not len(fresh):
            break
    layers = [layer.layer(growing[at - 1].arrivals.size) for at, layer in enumerate(growing)]
    return Chain(states := between.states, layers, start_numbers, states.holds(model.until))
