"""Following a chain turn by turn up to a limit, and making its choices by dynamic programming."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from simlab._engine.chain import Chain
from simlab._engine.states import Index, States, spread_out
from simlab._engine.transitions import Transition, marked, totals
from simlab._errors import StudyError
from simlab._protocol.model import Clock, Model
from simlab._protocol.stages import CASE, Choice

# Mass that is still moving is followed until there is less of it than this.
_SETTLED = 1e-16
# Rounding alone moves the mass of a stalemate by up to this share in a turn.
_DRIFT = 1e-14
# A smaller gain is rounding error, and no reason to say yes.
_WORTHWHILE = 1e-13

Answers: TypeAlias = dict[int, NDArray[np.bool_]]
"""For each layer that holds a choice, the answer in each of its states."""


@dataclass(frozen=True)
class Course:
    final: NDArray[np.float64]
    """The chance of each state at the end, or at the cut-off."""
    possible: NDArray[np.bool_]
    """Which states those can be, by which edges exist. The others have no chance."""
    ended_on: NDArray[np.float64]
    """The chance of ending on turn 0, 1, 2 and so on, as [turn, start]."""
    start_of: Index
    """For each state, the start that leads to it."""
    answered: dict[int, NDArray[np.float64]]
    """For each layer that holds a choice, the expected number of (no, yes) answers in each state."""


def _start_of(chain: Chain, states: States) -> Index:
    """Several starts are told apart by their CASE."""
    if len(chain.starts) == 1 or not states.size:
        return np.zeros(states.size, np.intp)
    cases = spread_out(chain.states.columns[CASE], chain.states.size).take(chain.starts)
    position = np.zeros(int(cases.max()) + 1, np.intp)
    position[cases] = np.arange(len(cases))
    return position.take(spread_out(states.columns[CASE], states.size))


def follow(model: Model, chain: Chain, turns: int, *, counts_answers: bool = False) -> Course:
    plan, starts, start_of = (
        _best_answers(model, chain, turns),
        len(chain.starts),
        _start_of(chain, chain.states),
    )
    answered = {position: np.zeros((len(answers), 2)) for position, answers in plan[0].items()}
    (ends,) = chain.ended.nonzero()
    moves, sizes = [layer.moves for layer in chain.layers], [*map(chain.size_after, range(len(chain.layers)))]
    mass, final = totals(chain.starts, np.ones(starts), chain.states.size), np.zeros(chain.states.size)
    ended_on, followed, targets = [], starts, dict[int, Index]()
    before, answers = None, None
    for turns_left in range(turns, -1, -1):
        ended_on.append(totals(start_of.take(ends), mass.take(ends), starts))
        final[ends] += mass.take(ends)
        mass[ends] = 0
        is_moving = totals(start_of, mass, starts) >= _SETTLED
        if before is not None and (is_stuck := is_moving & (ended_on[-1] == 0)).any():
            has_moved = abs(mass - before) > _SETTLED + _DRIFT * before
            is_moving &= ~is_stuck | marked(start_of[has_moved], starts)
        if not turns_left or not is_moving.any():
            break
        if 2 * is_moving.sum() <= followed:  # the rest stay where they are
            final, mass = final + mass * ~is_moving.take(start_of), mass * is_moving.take(start_of)
            owners = (_start_of(chain, layer.states) for layer in chain.layers)
            moves = [own.only_from(is_moving.take(owner)) for own, owner in zip(moves, owners, strict=True)]
            followed = int(is_moving.sum())
        if answers is not (answers := plan[min(turns_left, len(plan)) - 1]):
            targets = {at: _answered(moves[at], yes) for at, yes in answers.items()}
        before = mass
        for position, size in enumerate(sizes):
            if position in answers and counts_answers:
                answered[position] += np.stack([mass * ~answers[position], mass * answers[position]], axis=-1)
            mass = (
                totals(targets[position], mass, size)
                if position in answers
                else moves[position].push(mass, size)
            )
    possible = _possible(chain, plan, turns)
    if model.clock is Clock.FIGHT:
        # Those that must end, and for which the limit on turns is too far off to matter.
        must_end = totals(start_of, (final + mass) * ~chain.ended, starts) < _SETTLED
        must_end &= ~marked(start_of[possible & chain.doomed()], starts) if must_end.any() else False
        possible &= chain.ended | ~must_end.take(start_of)
    return Course((final + mass) * possible, possible, np.array(ended_on), start_of, answered)


def _answered(moves: Transition, says_yes: NDArray[np.bool_]) -> Index:
    """Where each state goes after a choice."""
    return np.where(says_yes, moves.target[1::2], moves.target[::2])


def _possible(chain: Chain, plan: list[Answers], turns_left: int) -> NDArray[np.bool_]:
    """The states in which play can stop. Mass cannot tell: it underflows, and is not followed to the end."""
    here = marked(chain.starts, chain.states.size)
    landmark, since, stride = here, 0, 1
    while turns_left and (going := here & ~chain.ended).any():
        answers = plan[min(turns_left, len(plan)) - 1]
        for position, layer in enumerate(chain.layers):
            if position in answers:
                (asked,) = going.nonzero()
                targets = layer.moves.target.take(2 * asked + answers[position].take(asked))
                going = marked(targets, chain.size_after(position))
            else:
                going = layer.moves.reached_from(going, chain.size_after(position))
        before, here = here, going | (here & chain.ended)
        turns_left, since = turns_left - 1, since + 1
        # Once the states come round again (Brent's method), whole rounds with the same answers are skipped.
        period = 1 if np.array_equal(here, before) else since if np.array_equal(here, landmark) else 0
        if period:
            turns_left -= max(turns_left - len(plan) + 1, 0) // period * period
        if since == stride:
            landmark, since, stride = here, 0, 2 * stride
    return here


def _best_answers(model: Model, chain: Chain, turns: int) -> list[Answers]:
    """The answers with 1, 2, ... turns left. The last serves for any more, since values have settled."""
    if not any(isinstance(layer.segment.head, Choice) for layer in chain.layers):
        return [{}]
    if model.goal is None:
        raise StudyError("a ruleset's model that has a Choice needs a goal")
    reward = chain.states.measure(model.goal).astype(float)
    worth = reward
    plan: list[Answers] = []
    opened = {}
    for position, layer in enumerate(chain.layers):
        if isinstance(layer.segment.head, Choice):
            (asked,) = (layer.moves.target[::2] != layer.moves.target[1::2]).nonzero()
            opened[position] = asked, layer.moves.target.take(2 * asked + 1)
    for _ in range(turns):
        answers: Answers = {}
        values: NDArray[np.float64] = worth
        for position, layer in reversed(list(enumerate(chain.layers))):
            if isinstance(layer.segment.head, Choice):
                asked, yes = opened[position]
                no, values = values, values.take(layer.moves.target[::2])
                is_better = (gained := no.take(yes)) > values.take(asked) + _WORTHWHILE
                answers[position] = marked(asked.compress(is_better), len(values))
                values[asked.compress(is_better)] = gained.compress(is_better)
            else:
                values = layer.moves.pull_again(values)
        # Answers settle long before values do, and need not be held again for each turn.
        settled = plan and all(np.array_equal(answers[position], plan[-1][position]) for position in answers)
        plan.append(plan[-1] if settled else answers)
        previous, worth = worth, np.where(chain.ended, reward, values)
        if np.abs(worth - previous).max() < 10 * _SETTLED:
            break
    return plan
