"""Feeding stages every face with its weight, and merging the equal states that come out."""

from collections.abc import Callable, Iterator, Sequence
from contextvars import Context
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import prod
from operator import itemgetter
from typing import Any, TypeAlias

import numpy as np

from simlab._dice.die import Die
from simlab._engine.states import Index, States, examples, is_constant, joined, ranks
from simlab._engine.transitions import BLOCK, Budget, TooBig, Transition
from simlab._errors import StudyError
from simlab._protocol.rounds import counting_rounds
from simlab._protocol.stages import Branch, Choice, DieFor, Roll, Routine, Rows, Several, Stage, Step, updated

# What one step costs however few its states, in rows; it stops chains that are long and thin.
_STEP_COST = 2_000
_NEGLIGIBLE = 1e-18
_MOST_REPEATS = 10_000
# Repeats of negligible chance still show what is possible. One that never runs out of results gets this many.
_UNLIKELY_REPEATS = 256
_STATES_BEFORE_TRIAL = 2_000
_FEW_TO_SHARE = 500

Keep: TypeAlias = Sequence[str] | None


@dataclass(frozen=True)
class Segment:
    """A step that branches, and the diceless stages around it. States are merged between segments."""

    head: Step
    lead: Sequence[Stage] = ()
    tail: list[Stage] = field(default_factory=list)

    def at_head(self, states: States) -> States:
        for stage in self.lead:
            states = _after(stage, states)
        return states

    @cached_property
    def reads(self) -> set[str] | None:
        """None if it may read anything."""
        found = {self.head.test} if isinstance(self.head, Branch) and self.head.test else set()
        for step in (*self.lead, self.head, *self.tail):
            if isinstance(step, Choice | Rows) or step.reads is None:
                return None
            found.update(step.reads, _deciding(step) if isinstance(step, Stage) else ())
        return found

    @cached_property
    def forgets(self) -> set[str]:
        return {name for step in (*self.lead, self.head, *self.tail) for name in getattr(step, "forget", ())}

    @cached_property
    def from_head(self) -> "Segment":
        return Segment(self.head, (), self.tail)


NOTHING = Segment(Stage("", lambda _: {}))


def segments(steps: Sequence[Step]) -> list[Segment]:
    """The stages that begin a part of a turn wait until the last part's states have been merged."""
    found: list[Segment] = []
    lead: list[Stage] = []
    for step in steps:
        if not isinstance(step, Stage) or step.dice:
            if isinstance(step, Choice) and not found:  # those in which play has ended must not meet it
                found, lead = [Segment(NOTHING.head, lead)], []
            found.append(Segment(step, lead))
            lead = []
        elif lead or step.begins or not found:
            lead.append(step)
        else:
            found[-1].tail.append(step)
    return [*found, Segment(lead[-1], lead[:-1])] if lead else found


@dataclass(frozen=True)
class _Fan:
    """Each state's group, and each group's chances of the `outcomes`, which may be only some of them."""

    group: Index
    chances: Transition
    outcomes: States


@dataclass(frozen=True)
class Brancher:
    dtype: type[np.signedinteger[Any]]
    budget: Budget

    def through(self, steps: Sequence[Step], states: States, keep: Keep = None) -> tuple[Transition, States]:
        """From `states` to where all the steps leave them."""
        if any(isinstance(step, Choice) for step in steps):
            raise StudyError("a ruleset's Choice must be one of the stages of a turn, outside any Routine")
        flow, states = self._through(segments(steps), states, keep)
        return flow, states.read()

    def _through(self, parts: Sequence[Segment], states: States, keep: Keep) -> tuple[Transition, States]:
        flow: Transition | None = None
        shared, idle = _ignoring_some(parts, states)
        if shared:
            flow, states = self._shared(parts[:shared], states, idle, keep if shared == len(parts) else None)
        for segment in parts[shared:]:
            with self.budget.keeping(flow.footprint if flow else 0):
                moves, states = self.step(segment, states, keep if segment is parts[-1] else None)
            flow = moves if flow is None else flow.then(moves, self.budget)
        return flow or Transition.certain(np.arange(states.size)), states

    def _shared(
        self, parts: Sequence[Segment], states: States, idle: set[str], keep: Keep
    ) -> tuple[Transition, States]:
        """Segments are solved once for all the states that differ only in `idle` columns."""
        inputs, group = states.only(states.columns.keys() - idle).distinct()
        with self.budget.keeping(states.footprint):
            chances, outcomes = self._through(parts, inputs, keep)
        lasting = idle.difference(outcomes.columns, *(segment.forgets for segment in parts))
        rest, kind = states.only(lasting if keep is None else lasting & set(keep)).distinct()
        blocks, size = [], states.footprint + chances.footprint + outcomes.footprint
        for edge, owner in chances.edges_from(group, self.budget, cost=0.25):
            pair = kind.take(owner) * outcomes.size + chances.target.take(edge)
            blocks.append(Transition(owner, pair, chances.chance.take(edge), states.size))
            self.budget.hold(size := size + blocks[-1].footprint)
        moves = Transition.stacked(blocks, states.size)
        target, count = ranks(moves.target, rest.size * outcomes.size)
        self.budget.hold(size + count * states.footprint // states.size)
        pairs = moves.target.take(examples(target, count))
        kinds = pairs // outcomes.size
        rest, outcomes = (
            rest.take(kinds, deferring=True),
            outcomes.take(pairs - kinds * outcomes.size, deferring=True),
        )
        return replace(moves, target=target), States({**rest.columns, **outcomes.columns}, count)

    def step(self, segment: Segment, states: States, keep: Keep = None) -> tuple[Transition, States]:
        """From `states` through one segment."""
        self.budget.spend(_STEP_COST)
        moves: list[Transition] = []
        reached: list[States] = []
        head, states = segment.head, segment.at_head(states)
        assert not isinstance(head, Choice | Rows)
        shared, idle = _ignoring_some([segment.from_head], states)
        if shared:
            return self._shared([segment.from_head], states, idle, keep)
        size, in_order = states.footprint, True
        lasting = (
            states.only(states.columns.keys() - set(head.forget)) if isinstance(head, Branch) else states
        )
        for fan in self._fans(head, states):
            for edge, owner in fan.chances.edges_from(fan.group, self.budget):
                block = lasting.take(owner, deferring=True)
                outcomes = fan.outcomes.take(fan.chances.target.take(edge), deferring=True)
                if isinstance(head, Stage):
                    block = _after(head, block, outcomes)
                else:
                    block = States(head.after(block.columns, outcomes.columns), len(edge))
                block, target = _after_tail(segment.tail, block, keep)
                target += sum(part.size for part in reached)
                edges = Transition(owner, target, fan.chances.chance.take(edge), states.size)
                in_order = in_order and not (moves and owner[0] <= moves[-1].source[-1])
                moves.append(edges.merged())
                reached.append(block)
                size += moves[-1].footprint + block.footprint
                self.budget.hold(size * (1 if in_order else 2) + fan.chances.footprint // 2)
        if len(reached) == 1:
            return moves[0], reached[0]
        everywhere, renamed = joined([part.read() for part in reached]).distinct()
        whole = Transition.stacked(moves, states.size).renamed(targets=renamed)
        return whole if in_order else whole.merged(), everywhere

    def choose(self, segment: Segment, states: States) -> tuple[Index, States, States]:
        """Which states are asked, and their description; and all after a no, then those after a yes.

        Few of the states that come of it are equal, so they are not merged.
        """
        choice, states = segment.head, segment.at_head(states)
        assert isinstance(choice, Choice)
        states = states.read(choice.reads)
        (asked,) = states.holds(choice.open).nonzero()
        size = states.size + len(asked)
        self.budget.spend(_STEP_COST + size)
        self.budget.hold(3 * states.footprint)
        both = states.take(np.r_[: states.size, asked], deferring=True) if len(asked) else states
        both = States(choice.after(both.columns, {choice.column: np.arange(size) >= states.size}), size)
        for stage in segment.tail:
            both = _after(stage, both)
        return asked, States(choice.describe(states.columns), states.size).take(asked), both

    def _fans(self, step: Stage | Routine | Branch, states: States) -> Iterator[_Fan]:
        if isinstance(step, Routine):
            inputs, group = states.only(step.reads).distinct()
            with self.budget.keeping(states.footprint):
                if step.repeat_while is None:
                    solved = self.through(step.stages, inputs, step.keeps)
                else:
                    with counting_rounds(step.written_at) as another:
                        solved = self._repeated(step, inputs.read(), another)
            yield _Fan(group, *solved)
        elif isinstance(step, Branch):
            yield self._branch_fan(step, states)
        else:
            yield from self._dice_fans(step, states)

    def _branch_fan(self, branch: Branch, states: States) -> _Fan:
        """The states that do not take it form a last group, with an outcome of its own."""
        test, untaken = branch.test, States(branch.keeps, 1)
        (taken,) = (states.read([test]).holds(itemgetter(test)) if test else np.ones(states.size)).nonzero()
        if not len(taken):
            return _Fan(np.zeros(states.size, np.intp), Transition.certain(np.arange(1)), untaken)
        inputs, taking = states.only(branch.reads).take(taken, deferring=True).distinct()
        with self.budget.keeping(states.footprint):
            chances, outcomes = self.through(branch.stages, inputs, list(branch.keeps))
        if len(taken) == states.size:
            return _Fan(taking, chances, outcomes)
        group = np.full(states.size, inputs.size)
        group[taken] = taking
        passing = Transition(np.array([inputs.size]), np.array([outcomes.size]), np.ones(1), 0)
        return _Fan(
            group, Transition.stacked([chances, passing], inputs.size + 1), joined([outcomes, untaken])
        )

    def _dice_fans(self, stage: Stage, states: States) -> Iterator[_Fan]:
        """Every combination of the stage's faces, a block or so at a time."""
        keys, group = states.only(_deciding(stage)).distinct()
        waiting: list[tuple[int, States, Any]] = []

        def fan() -> _Fan:
            numbers, faces, chances = zip(*waiting, strict=True)
            source = np.repeat(numbers, [part.size for part in faces])
            edges = Transition(source, np.arange(len(source)), np.concatenate(chances), keys.size)
            return _Fan(group, edges, joined(faces))

        listed = 0
        for number in range(keys.size):
            dice = {name: _dice_of(roll, keys.one(number)) for name, roll in stage.dice.items()}
            size = prod(len(die.values) for rolled in dice.values() for die in rolled)
            self.budget.spend(size)
            for begin in range(0, size, BLOCK):
                some = np.arange(begin, min(begin + BLOCK, size))
                if listed + len(some) > BLOCK:
                    yield fan()
                    waiting, listed = [], 0
                waiting.append((number, *self._faces(stage, dice, some, size)))
                listed += len(some)
        yield fan()

    def _faces(self, stage: Stage, dice: dict[str, list[Die]], some: Index, size: int) -> tuple[States, Any]:
        """The faces and chances of `some` of the `size` combinations, whose digits pick the faces."""
        faces, chance, run = {}, np.ones(len(some)), size
        for name, rolled in dice.items():
            rows = []
            for die in rolled:
                run //= len(die.values)
                digit = some // run
                some = some - digit * run
                rows.append(np.array(die.values, self.dtype).take(digit))
                chance *= die.probabilities.take(digit)
            faces[name] = np.stack(rows) if isinstance(stage.dice[name], Several) else rows[0]
        return States(faces, len(chance)), chance

    def _repeated(
        self, routine: Routine, states: States, another: Callable[[], int]
    ) -> tuple[Transition, States]:
        assert routine.repeat_while is not None
        flow = Transition.certain(np.arange(states.size))
        unlikely, before, is_tried = 0, (flow, states), False
        for _ in range(_MOST_REPEATS):
            again = states.holds(routine.repeat_while)
            unlikely += bool(flow.pull(again.astype(float)).max() < _NEGLIGIBLE)
            if not again.any() or unlikely > _UNLIKELY_REPEATS or (unlikely and _same(*before, flow, states)):
                kept, renamed = states.only(routine.keeps).distinct()
                over = ~again.take(flow.target)
                ended = Transition(flow.source[over], flow.target[over], flow.chance[over], flow.sources)
                return ended.renamed(targets=renamed).merged(), kept
            if routine.written_at and not unlikely:
                another()
            before = flow, states
            (going,), (resting,) = again.nonzero(), (~again).nonzero()
            if routine.written_at and not is_tried and len(going) > _STATES_BEFORE_TRIAL:
                is_tried = True
                # In a context of its own, its rounds do not count towards the real answer's.
                Context().run(self._one_trial, routine, states.one(going[0]))
            with self.budget.keeping(flow.footprint + states.footprint):
                moves, reached = self.through(routine.stages, states.take(going), routine.reads)
            parts = [reached, states.take(resting)] if len(resting) else [reached]
            stay = Transition(resting, reached.size + np.arange(len(resting)), np.ones(len(resting)), 0)
            both = Transition.stacked([moves.renamed(sources=going), stay], states.size)
            states, renamed = joined(parts).distinct()
            flow = flow.then(both.renamed(targets=renamed).merged(), self.budget)
        raise TooBig

    def _one_trial(self, routine: Routine, state: States) -> None:
        """Follow a single path, which finds an endless loop long before its states fill the budget."""
        assert routine.repeat_while is not None
        luck = np.random.default_rng(0)
        with counting_rounds(routine.written_at) as another:
            while state.holds(routine.repeat_while).any():
                another()
                moves, reached = self.through(routine.stages, state, routine.reads)
                state = reached.one(luck.choice(moves.target, p=moves.chance / moves.chance.sum()))


def _ignoring_some(parts: Sequence[Segment], states: States) -> tuple[int, set[str]]:
    """How many segments, from the first, leave some varying columns unread; and those columns."""
    if states.size < _FEW_TO_SHARE:
        return 0, set()
    idle = {name for name, column in states.columns.items() if not is_constant(column)}
    for count, segment in enumerate(parts):
        if segment.reads is None or idle <= segment.reads:
            return count, idle
        idle = idle - segment.reads
    return len(parts), idle


def _same(flow: Transition, states: States, other_flow: Transition, other_states: States) -> bool:
    """Whether two flows have the same edges into the same states, whatever their chances."""
    return (
        np.array_equal(flow.source, other_flow.source)
        and np.array_equal(flow.target, other_flow.target)
        and states.size == other_states.size == joined([states, other_states]).distinct()[0].size
    )


def _after(stage: Stage, states: States, faces: States | None = None) -> States:
    """A stage sees only what it says that it reads, since the rest may be Deferred."""
    states = states.read(stage.reads)
    seen = states if stage.reads is None else states.only(states.columns.keys() & stage.reads)
    changes = stage.apply(seen.columns, **(faces.read().columns if faces else {}))
    return States(updated(states.columns, changes, stage.forget), states.size)


def _after_tail(tail: Sequence[Stage], block: States, keep: Keep) -> tuple[States, Index]:
    """The different states that diceless stages lead to, and where each of the block's went."""
    early = None
    for done, stage in enumerate(tail, 1):
        block = _after(stage, block)
        # Forgetting a roll makes most states equal, and merging them spares the remaining stages.
        if early is None and stage.forget and len(tail) - done > 1 and block.size > _STEP_COST:
            block, early = block.distinct()
    block, target = (block if keep is None else block.only(block.columns.keys() & keep)).distinct()
    return block, target if early is None else target.take(early)


def _deciding(stage: Stage) -> set[str]:
    """The columns that say which dice it rolls."""
    return {name for roll in stage.dice.values() if isinstance(roll, DieFor) for name in roll.columns}


def _dice_of(roll: Roll, key: States) -> list[Die]:
    if isinstance(roll, Several):
        return [roll.die] * roll.count
    if isinstance(roll, DieFor):
        return [die_for(roll, key)]
    return [roll]


def die_for(roll: DieFor, key: States) -> Die:
    """The die that one state rolls."""
    return roll.make(*(np.asarray(key.columns[name]).item() for name in roll.columns))
