"""Following a chain turn by turn up to a limit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from simlab._engine.best_play import Answers, Plan, best_play
from simlab._engine.chain import Chain, Fork
from simlab._engine.states import Index, spread_out
from simlab._engine.transitions import Transition, marked, shortened, totals
from simlab._errors import StudyError
from simlab._protocol.model import Clock, Model
from simlab._protocol.stages import CASE

# Mass that is still moving is followed until there is less of it than this.
_SETTLED = 1e-16
# Rounding alone moves the mass of a stalemate by up to this share in a turn.
_DRIFT = 1e-14
_WORTH_SHORTENING = 8

Floats: TypeAlias = NDArray[np.float64]


@dataclass(frozen=True)
class Course:
    chain: Chain
    """With only the moves that its answers lead to."""
    final: Floats
    """The chance of each state at the end, or at the cut-off."""
    possible: NDArray[np.bool_]
    """Which states those can be, by which edges exist. The others have no chance."""
    ended_on: Floats
    """The chance of ending on turn 0, 1, 2 and so on, as [turn, start]."""
    start_of: Index
    """For each state, the start that leads to it."""
    visits: list[tuple[Answers, Floats]]
    """For each set of answers, how many turns are expected to begin in each state under it."""


def _start_of(chain: Chain) -> Index:
    """Several starts are told apart by their CASE."""
    if len(chain.starts) == 1:
        return np.zeros(chain.states.size, np.intp)
    cases = spread_out(chain.states.columns[CASE], chain.states.size)
    position = np.zeros(int(cases.max()) + 1, np.intp)
    position[cases.take(chain.starts)] = np.arange(len(chain.starts))
    return position.take(cases)


def _with_sizes(turn: Sequence[Transition]) -> list[tuple[Transition, int]]:
    """Each step, and the number of states after it."""
    return [(moves, after.sources) for moves, after in zip(turn, [*turn[1:], turn[0]], strict=True)]


class _Mass:
    """Where the chance is, turn by turn."""

    def __init__(self, chain: Chain) -> None:
        self._starts, self._ends = len(chain.starts), np.flatnonzero(chain.ended)
        self.start_of = _start_of(chain)
        self.at_rest, self.ended_on = np.zeros(chain.states.size), list[Floats]()
        self.moving = totals(chain.starts, np.ones(self._starts), chain.states.size)
        self.is_moving = self._settle()

    def by_start(self, mass: Floats) -> Floats:
        return totals(self.start_of, mass, self._starts)

    def _settle(self) -> NDArray[np.bool_]:
        ended = self.moving.take(self._ends)
        self.ended_on.append(totals(self.start_of.take(self._ends), ended, self._starts))
        self.at_rest[self._ends] += ended
        self.moving[self._ends] = 0
        return self.by_start(self.moving) >= _SETTLED

    def play(self, turn: Sequence[Transition], turns: int, is_last: bool) -> Floats:
        """So many turns, or until nothing moves. Gives how many are expected to begin in each state.

        A stalemate is final only under the last answers: best play puts off what it can as well do later.
        """
        steps, followed, visits = _with_sizes(turn), self._starts, np.zeros(len(self.moving))
        for _ in range(turns):
            if not self.is_moving.any():
                break
            if 2 * self.is_moving.sum() <= followed:  # the rest stay where they are
                goes_on, followed = self.is_moving.take(self.start_of), int(self.is_moving.sum())
                self.at_rest, self.moving = self.at_rest + self.moving * ~goes_on, self.moving * goes_on
                steps[0] = steps[0][0].only_from(goes_on), steps[0][1]
            visits += (before := self.moving)
            for moves, size in steps:
                self.moving = moves.push(self.moving, size)
            self.is_moving = self._settle()
            if is_last and (is_stuck := self.is_moving & (self.ended_on[-1] == 0)).any():
                has_moved = abs(self.moving - before) > _SETTLED + _DRIFT * before
                self.is_moving &= ~is_stuck | marked(self.start_of[has_moved], self._starts)
        return visits


def follow(model: Model, chain: Chain, turns: int) -> Course:
    plan: Plan = [([], turns)]
    if chain.forks:
        if model.goal is None:
            raise StudyError("a ruleset's model that has a Choice needs a goal")
        chain, plan = best_play(chain, chain.states.measure(model.goal).astype(float), turns)
    mass, possible, visits = _Mass(chain), marked(chain.starts, chain.states.size), []
    for answers, length in plan:
        turn = shortened(chain.moves(answers)) if length >= _WORTH_SHORTENING else chain.moves(answers)
        visits.append((answers, mass.play(turn, length, is_last=length == turns)))
        # Once nothing moves, there is nothing to be gained by other answers.
        possible = _possible_after(chain, possible, turn, length if mass.is_moving.any() else turns)
        turns -= length
        if not mass.is_moving.any():
            break
    final = mass.at_rest + mass.moving
    # Those that must end, and for which the limit on turns is too far off to matter.
    if model.clock is Clock.FIGHT and (must_end := mass.by_start(final * ~chain.ended) < _SETTLED).any():
        must_end &= ~marked(mass.start_of[possible & chain.doomed(turn)], len(must_end))
        possible &= chain.ended | ~must_end.take(mass.start_of)
    return Course(chain, final * possible, possible, np.array(mass.ended_on), mass.start_of, visits)


def answers_given(course: Course) -> list[tuple[Fork, Floats]]:
    """For each fork, the expected number of [no, yes] answers in each state that is asked."""
    chain = course.chain
    counts = [np.zeros((2, len(fork.asked))) for fork in chain.forks]
    for answers, mass in course.visits:
        given = zip(counts, answers, strict=True)
        for layer in chain.layers:
            mass = layer.moves.push(mass, layer.size)
            for fork, (count, says_yes) in zip(layer.forks, given, strict=False):
                count += (shares := mass.take(fork.asked) * [~says_yes, says_yes])
                mass[fork.asked], mass[fork.yes] = shares
    return list(zip(chain.forks, counts, strict=True))


def _possible_after(
    chain: Chain, here: NDArray[np.bool_], turn: Sequence[Transition], turns: int
) -> NDArray[np.bool_]:
    """The states in which play can stop. Mass cannot tell: it underflows, and is not followed to the end."""
    landmark, since, stride = here, 0, 1
    while turns and (going := here & ~chain.ended).any():
        for moves, size in _with_sizes(turn):
            going = moves.reached_from(going, size)
        before, here = here, going | (here & chain.ended)
        turns, since = turns - 1, since + 1
        # Once the states come round again (Brent's method), whole rounds are skipped.
        period = 1 if np.array_equal(here, before) else since if np.array_equal(here, landmark) else 0
        turns = turns % period if period else turns
        if since == stride:
            landmark, since, stride = here, 0, 2 * stride
    return here
