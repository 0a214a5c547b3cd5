"""Playing a model on many trials at once."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simlab._dice import sampling
from simlab._dice.die import Die
from simlab._engine.branching import die_for
from simlab._engine.crowds import Crowd, keep_freed_memory, regrouped, still_going
from simlab._engine.draws import Draws
from simlab._engine.states import Index, States, picked
from simlab._errors import StudyError
from simlab._protocol.model import Event, Measure, Model
from simlab._protocol.rounds import counting_rounds
from simlab._protocol.stages import Branch, Column, DieFor, Roll, Routine, Rows, Several, Stage, State, Step

CUT_OFF = -1
NEVER = -2

# Picking out more than this share of the trials costs more than playing them all.
_WORTH_MASKING = 0.15
_STUCK_CHECK_TURNS = 8
_MOST_REPEATS = 100_000


@dataclass(frozen=True)
class Ending:
    """Trials that stop together: after `turns` turns, or because they are CUT_OFF or can NEVER end."""

    final: States
    draws: Draws
    turns: int


class _Selection(State):
    """Some trials of a state. Metrics read few columns, so each is selected only when read."""

    def __init__(self, state: State, index: Index) -> None:
        self._state, self._index = state, index
        self._read: dict[str, Column] = {}

    def __getitem__(self, name: str) -> Column:
        if name not in self._read:
            self._read[name] = picked(self._state[name], self._index)
        return self._read[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._state)

    def __len__(self) -> int:
        return len(self._state)


@dataclass
class Player:
    model: Model
    max_turns: int
    stuck: Measure | None = None
    record: Callable[[Event], None] | None = None
    _turn: int = 1
    _rolled: Counter[str] = field(default_factory=Counter)
    """How often each roll has been made in this turn."""
    _within: str = ""
    """The branches and rounds that the trials are in, which are part of a roll's address."""

    def play(self, start: States, *chunks: Draws) -> Iterator[Ending]:
        """Every trial, in groups as they stop. Those that have stopped cost nothing more."""
        return self.play_crowds([Crowd(States(start.columns, draws.size), draws) for draws in chunks])

    def play_crowds(self, crowds: list[Crowd]) -> Iterator[Ending]:
        if self.model.until:
            yield from self._play_turns(crowds)
            return
        for start, draws, _ in crowds:
            self._rolled = Counter()
            yield Ending(States(self._advance(self.model.stages, start.columns, draws), draws.size), draws, 1)

    def _play_turns(self, crowds: list[Crowd]) -> Iterator[Ending]:
        model, crowds = self.model, regrouped(crowds, self.model.shortcut)
        assert model.until is not None
        keep_freed_memory()
        for turn in range(self.max_turns + 1):
            stops = {turn: model.until}
            if self.stuck and (turn % _STUCK_CHECK_TURNS == 0 or turn == self.max_turns):
                stops[NEVER] = self.stuck
            rest: list[Crowd] = []
            while crowds:
                crowd = self._after_turn(crowds.pop(), turn) if turn else crowds.pop()
                going = np.ones(crowd.live.size, bool)
                for turns, condition in stops.items():
                    stopping = going & np.ascontiguousarray(crowd.live.holds(condition))
                    (stopped,) = stopping.nonzero()
                    if len(stopped):
                        final = States(_Selection(crowd.live.columns, stopped), len(stopped))
                        yield Ending(final, crowd.draws.among(stopped), turns)
                        going &= ~stopping
                rest += still_going(crowd, going, model.shortcut)
            if not (crowds := regrouped(rest, model.shortcut)):
                return
        for crowd in crowds:
            yield Ending(crowd.live, crowd.draws, CUT_OFF)

    def _after_turn(self, crowd: Crowd, turn: int) -> Crowd:
        self._turn, self._rolled, self._within = turn, Counter(), ""
        stages = self.model.shortcut.stages(crowd.length) if self.model.shortcut else self.model.stages
        return Crowd(States(self._advance(stages, crowd.columns, crowd.draws), crowd.live.size), crowd.draws)

    def _advance(self, steps: Sequence[Step], state: State, draws: Draws) -> State:
        for step in steps:
            if isinstance(step, Stage):
                if step.begins:
                    self._within = f"{step.begins}/"
                faces = {}
                for name, roll in step.dice.items():
                    purpose = f"{self._turn}/{self._within}{step.name}/{name}"
                    faces[name] = self._roll(purpose, roll, state, draws)
                before, state = state, step.after(state, faces)
                if self.record:
                    self.record(Event(self._turn, step.name, before, faces, state))
            elif isinstance(step, Branch):
                state = step.after(state, self._branch(step, state, draws))
            elif isinstance(step, Routine):
                state = step.after(state, self._routine(step, {n: state[n] for n in step.reads}, draws))
            elif isinstance(step, Rows):
                state = step.after(state, step.apply(state, draws.size, partial(self._rows, draws)))
            else:
                raise StudyError('best play is worked out by the exact engine only; use engine = "exact"')
        return state

    def _rows(
        self, draws: Draws, steps: Sequence[Step], state: State, trials: Index | None, marks: Sequence[Column]
    ) -> State:
        return self._advance(steps, state, draws if trials is None else draws.among(trials).told_apart(marks))

    def _inside(self, place: str, steps: Sequence[Step], state: State, draws: Draws) -> State:
        outer, self._within = self._within, f"{self._within}{place}/" if place else self._within
        state = self._advance(steps, state, draws)
        self._within = outer
        return state

    def _branch(self, branch: Branch, state: State, draws: Draws) -> State:
        inputs = {name: state[name] for name in branch.reads}
        holds = None if branch.test is None else state[branch.test]
        share = 1 if holds is None else np.count_nonzero(holds) / len(holds)
        if share == 1 or (branch.is_harmless and share > _WORTH_MASKING):
            return self._advance(branch.stages, inputs, draws)
        if holds is None or not share:
            return branch.keeps
        (taken,) = holds.view(bool).nonzero()
        result = self._advance(
            branch.stages, States(inputs, draws.size).take(taken).columns, draws.among(taken)
        )
        return {
            name: _gathered([(slice(None), zero), (taken, result[name])], draws.size)
            for name, zero in branch.keeps.items()
        }

    def _routine(self, routine: Routine, state: State, draws: Draws) -> State:
        if routine.repeat_while is None:
            return self._advance(routine.stages, state, draws)
        size, trials, changed = draws.size, np.arange(draws.size), set[str]()
        # Every trial as it came in, and then those that stopped after each round.
        stopped: list[tuple[Index | slice, State]] = [(slice(None), state)]
        with counting_rounds(routine.written_at) as another:
            for rounds in range(_MOST_REPEATS):
                live = States(state, draws.size)
                (again,) = (repeats := live.holds(routine.repeat_while)).nonzero()
                if rounds and len(done := (~repeats).nonzero()[0]):
                    stopped.append((trials.take(done), live.only(routine.keeps).take(done).columns))
                if not len(again):
                    return {
                        **stopped[0][1],
                        **{
                            name: _gathered([(at, own[name]) for at, own in stopped], size)
                            for name in changed
                        },
                    }
                if len(again) < live.size:
                    state, draws, trials = live.take(again).columns, draws.among(again), trials.take(again)
                after = self._inside(
                    f"round {another()}" if routine.written_at else "", routine.stages, state, draws
                )
                changed.update(name for name in routine.keeps if after[name] is not state[name])
                state = {name: after[name] for name in routine.reads}
        raise StudyError(f"{routine.name!r} is still repeating after {_MOST_REPEATS:,} rounds")

    def _roll(self, purpose: str, roll: Roll, state: State, draws: Draws) -> NDArray[Any]:
        self._rolled[purpose] += 1
        purpose, dtype = f"{purpose}/{self._rolled[purpose]}", self.model.dtype
        if isinstance(roll, Several):
            return draws.roll(purpose, roll.die, roll.count, dtype)
        if not isinstance(roll, DieFor):
            return draws.roll(purpose, roll, 1, dtype).reshape(-1)
        if roll.spans:
            group: NDArray[Any] = np.zeros(1, np.int8)
            dice = _all_dice(roll)
            for name, span in zip(roll.columns, roll.spans, strict=True):
                group = group * len(span) + (state[name] - span.start).astype(np.int8, copy=False)
        else:
            keys, group = States(state, draws.size).only(roll.columns).distinct()
            dice = tuple(die_for(roll, keys.one(number)) for number in range(keys.size))
        # One word serves whichever die it is, so that a trial's luck does not depend on which pool it rolls.
        return sampling.results(dice, group, draws.words(purpose, 1)[0], dtype)


@lru_cache(maxsize=1024)
def _all_dice(roll: DieFor) -> tuple[Die, ...]:
    return tuple(roll.make(*numbers) for numbers in product(*roll.spans))


def _gathered(parts: Sequence[tuple[Index | slice, Column]], size: int) -> Column:
    """A column from the values of some trials, and then of others."""
    leading = max((np.shape(values)[:-1] for _, values in parts), key=lambda shape: (len(shape), shape))
    whole = np.empty((*leading, size), np.result_type(*(values for _, values in parts)))
    for trials, values in parts:
        whole[(..., trials) if leading else trials] = values
    return whole
