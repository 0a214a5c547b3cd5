"""Making a chain's choices by dynamic programming, backwards from the last turn."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from simlab._engine.chain import Chain, Layer
from simlab._engine.states import Index
from simlab._engine.transitions import Transition, marked

_SETTLED = 1e-15
# A smaller gain is rounding error, and no reason to say yes.
_WORTHWHILE = 1e-13
# The states whose worth is final are set aside each time that the changing ones have become this much fewer.
_WORTH_NARROWING = 3

Marks: TypeAlias = NDArray[np.bool_]
Answers: TypeAlias = list[Marks]
"""For each fork, the answer in each state that is asked."""
Plan: TypeAlias = list[tuple[Answers, int]]
"""Answers in the order in which they are given, each with the number of turns for which they hold."""


def best_play(chain: Chain, reward: NDArray[np.float64], turns: int) -> tuple[Chain, Plan]:
    """As much of the chain as best play reaches, and its answers there."""
    return _as_played(chain, _best_answers(chain, reward, turns))


@dataclass
class _Question:
    """A fork's latest answers, and those of its states in which they may still change."""

    answers: Marks
    places: Index | slice
    asked: Index
    yes: Index


class _Appraisal:
    """What a layer's states are worth. Only the sources whose worth may still change are worked out again."""

    def __init__(self, layer: Layer) -> None:
        self._moves = layer.moves
        self._sources: Index | slice = slice(None)
        self.worth = np.zeros(layer.moves.sources)
        """That of the sources."""
        self.questions = [
            _Question(np.zeros(len(it.asked), bool), slice(None), it.asked, it.yes) for it in layer.forks
        ]

    def revise(self, arrivals: NDArray[np.float64]) -> bool:
        """From what the arrivals are worth after a no to every choice. Gives whether an answer changed."""
        has_changed = False
        for it in reversed(self.questions):
            gained, kept = arrivals.take(it.yes), arrivals.take(it.asked)
            says_yes = gained > kept + _WORTHWHILE
            arrivals[it.asked.compress(says_yes)] = gained.compress(says_yes)
            if not np.array_equal(it.answers[it.places], says_yes):
                has_changed, it.answers = True, it.answers.copy()
                it.answers[it.places] = says_yes
        self.worth[self._sources] = self._moves.pull(arrivals)
        return has_changed

    def spread_back(self, arrivals: Marks) -> Marks:
        """The sources that lead to a marked arrival. Those that a yes would lead to one are marked too."""
        for it in reversed(self.questions):
            arrivals[it.asked.compress(arrivals.take(it.yes))] = True
        sources = np.zeros(len(self.worth), bool)
        sources[self._sources] = self._moves.leading_to(arrivals)
        return sources

    def narrow(self, sources: Marks, arrivals: Marks) -> None:
        self._moves = self._moves.leaving(sources[self._sources].nonzero()[0])
        (self._sources,) = sources.nonzero()
        for it in self.questions:
            (kept,) = arrivals.take(it.asked).nonzero()
            it.places = np.arange(len(it.answers))[it.places].take(kept)
            it.asked, it.yes = it.asked.take(kept), it.yes.take(kept)


def _narrow(layers: list[_Appraisal], changing: Marks) -> None:
    """A state's worth is final if it cannot lead, in any number of turns, to one whose worth just changed."""
    while True:
        marks = [changing]
        for layer in reversed(layers):
            marks.insert(0, layer.spread_back(marks[0]))
        if not (marks[0] & ~changing).any():
            break
        changing = changing | marks[0]
    for layer, sources, arrivals in zip(layers, marks, marks[1:], strict=False):
        layer.narrow(sources, arrivals)


def _best_answers(chain: Chain, reward: NDArray[np.float64], turns: int) -> Plan:
    layers, worth, unsettled = [_Appraisal(layer) for layer in chain.layers], reward, len(reward)
    plan: Plan = []
    for earlier in reversed(range(turns)):
        values, is_new = worth, not plan
        for layer in reversed(layers):
            is_new |= layer.revise(values)
            values = layer.worth
        previous, worth = worth, np.where(chain.ended, reward, values)
        has_settled = np.abs(worth - previous).max() < _SETTLED
        answers = [question.answers for layer in layers for question in layer.questions]
        plan.append((answers, 1 + (0 if is_new else plan.pop()[1]) + (earlier if has_settled else 0)))
        if has_settled:
            break
        if (changing := worth != previous).sum() * _WORTH_NARROWING <= unsettled:
            unsettled = int(changing.sum())
            _narrow(layers, changing)
    return plan[::-1]


def _as_played(chain: Chain, plan: Plan) -> tuple[Chain, Plan]:
    """Few of the states are ever met, so the rest are left out. Those between turns keep their numbers."""
    given = list(zip(*(answers for answers, _ in plan), strict=True))
    ever = [(~reduce(np.logical_and, own), reduce(np.logical_or, own)) for own in given]
    between = marked(chain.starts, chain.states.size)
    while True:
        going, answers, layers = between, iter(ever), []
        for layer in chain.layers:
            (sources,) = going.nonzero()
            moves = layer.moves.leaving(sources).renamed(sources=sources)
            going, met = marked(moves.target, layer.size), []
            for fork, (no, yes) in zip(layer.forks, answers, strict=False):
                met.append(own := going.take(fork.asked).nonzero()[0])
                going[fork.asked.take(own)], going[fork.yes.take(own)] = no.take(own), yes.take(own)
            layers.append((moves, met))
        if not (going & ~between).any():
            break
        between = between | going
    met = [own for _, some in layers for own in some]
    plan = [([it.take(own) for it, own in zip(answers, met, strict=True)], turns) for answers, turns in plan]
    return replace(chain, layers=list(_renumbered(chain, layers))), plan


def _renumbered(chain: Chain, parts: list[tuple[Transition, list[Index]]]) -> Iterator[Layer]:
    """Layers with just these moves, and just these of the states that each fork asks."""
    before = between = np.arange(chain.states.size)
    for layer, (moves, met) in zip(chain.layers, parts, strict=True):
        forks = [fork.among(own) for fork, own in zip(layer.forks, met, strict=True)]
        reached = np.concatenate([moves.target, *(fork.yes for fork in forks)])
        kept = between if layer is chain.layers[-1] else np.unique(reached)
        place = kept.searchsorted
        yield Layer(
            Transition(before.searchsorted(moves.source), place(moves.target), moves.chance, len(before)),
            len(kept),
            [replace(fork, asked=place(fork.asked), yes=place(fork.yes)) for fork in forks],
        )
        before = kept
