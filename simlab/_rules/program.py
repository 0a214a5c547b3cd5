"""From a graph to the engines' stages. What a stage reads and forgets follows from what is still needed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simlab._errors import StudyError
from simlab._protocol.stages import Routine, Stage, State, Step
from simlab._rules.graph import Act, Block, Decision, Effect, Exit, Operation, Roll, Value
from simlab._rules.instructions import (
    Instruction,
    acted,
    applied,
    assigned,
    conditional,
    decided,
    live_before,
    looping,
    rolled,
    steps_of,
)


@dataclass(frozen=True)
class Program:
    reads: Sequence[str]
    results: Mapping[str, Value]
    steps: Sequence[Step]
    """They take a state with the `reads`, and leave it with the `results` too."""
    largest_face: int
    tables: Sequence[NDArray[Any]]
    """All that it knows of the cases, each as [row, case]."""

    def __call__(self, inputs: State) -> State:
        """The results of a program that rolls nothing. The inputs may have any shapes that broadcast."""
        (stage,) = self.steps
        assert isinstance(stage, Stage)
        return stage.apply(inputs)


def inputs_of(root: Block, wanted: Iterable[Value]) -> set[str]:
    """The columns that some values depend on, or that a program's checks do."""
    return {value.name for value in _Needs(root, wanted).inputs}


def carried_for(root: Block, wanted: Iterable[Value]) -> set[Exit]:
    """What the loops of `scatter` must take from round to round for the sake of some values."""
    return {it for it in _Needs(root, wanted).live if isinstance(it, Exit) and it.block.rolls_apart}


def program_of(root: Block, results: Mapping[str, Value], *, keeps_reads: bool = False) -> Program:
    needs = _Needs(root, results.values())
    assert root.parent
    instructions = [*needs.instructions(root.parent), *needs.instructions(root)]
    instructions.append(assigned({name: (value, value.dtype) for name, value in results.items()}))
    reads = [value.name for value in needs.inputs]
    kept = {**results, **dict.fromkeys(reads if keeps_reads else ())}
    typed = assigned({value.name: (value, value.dtype) for value in needs.inputs})
    steps = steps_of([typed, *instructions], reads, kept)
    return Program(reads, results, steps, needs.largest_face, needs.tables)


@dataclass
class _Needs:
    """What the results depend on, and every check, whether or not its value is used."""

    root: Block
    wanted: Iterable[Value]
    inputs: list[Value] = field(default_factory=list)
    tables: list[NDArray[Any]] = field(default_factory=list)
    largest_face: int = 0

    def __post_init__(self) -> None:
        self.live: set[Any] = set()
        self._operations: dict[tuple[Block, int], list[tuple[Operation, Value]]] = defaultdict(list)
        waiting: list[Any] = [*self.wanted, *self._unskippable(self.root)]
        while waiting:
            if (thing := waiting.pop()) is not None and thing not in self.live:
                self.live.add(thing)
                waiting += self._needed_for(thing)

    def _unskippable(self, block: Block) -> Iterator[Act | Block]:
        for effect in block.effects:
            inner = list(self._unskippable(effect)) if isinstance(effect, Block) else []
            if isinstance(effect, Act) or (isinstance(effect, Block) and (inner or effect.may_not_end)):
                yield from (effect, *inner)

    def _needed_for(self, thing: Value | Effect | Exit) -> Sequence[Any]:
        if isinstance(thing, Block):
            return [thing.test]
        if isinstance(thing, Exit):
            return [thing.block, thing.inner, thing.initial]
        if not isinstance(thing, Value):
            return thing.operands
        if thing.known and thing.known.numbers.shape[1] > 1:
            self.tables.append(thing.known.numbers)
        if isinstance(thing.source, Operation):
            self._operations[thing.block, thing.after].append((thing.source, thing))
            return thing.source.operands
        if thing.source is None and thing.constant is None:
            self.inputs.append(thing)
        return [thing.source]

    def instructions(self, block: Block) -> list[Instruction]:
        found: list[Instruction] = []
        for position, effect in enumerate([None, *block.effects]):
            if isinstance(effect, Block) and effect in self.live:
                found += self._loop(effect) if effect.loop else self._branch(effect)
            elif isinstance(effect, Roll) and effect in self.live:
                self.largest_face = max(self.largest_face, -effect.result.low, effect.result.high)
                found += rolled(effect)
            elif isinstance(effect, Act):
                found.append(acted(effect))
            elif isinstance(effect, Decision) and effect in self.live:
                found.append(decided(effect))
            for operation, value in sorted(self._operations[block, position], key=lambda pair: pair[0].order):
                if not operation.operands or value.name != operation.operands[0].name:  # else it is that one
                    found.append(applied(operation.function, operation.operands, value))
        return found

    def _exits(self, block: Block) -> list[Exit]:
        return [leaving for leaving in block.exits if leaving in self.live]

    def _branch(self, block: Block) -> list[Instruction]:
        """A decision has to be one of the turn's own steps, so a block is cut apart at each."""
        assert block.test is not None
        test, exits = block.test.name if block.test.constant is None else None, self._exits(block)
        body = [*self.instructions(block), assigned({e.name: (e.inner, e.dtype) for e in exits})]
        kinds = {leaving.name: leaving.dtype for leaving in exits}
        live, found = live_before(body, kinds), []
        for decides, group in groupby(enumerate(body), lambda pair: pair[1].decides):
            places, part = zip(*group, strict=True)
            if decides:
                tests = [] if test is None else [test]
                reads, all_tests = [*tests, *part[0].reads], (*tests, *decides[1])
                found.append(replace(part[0], reads=reads, decides=(decides[0], all_tests)))
            else:
                written = {name for instruction in part for name in instruction.writes}
                left = (name for name in live[places[-1] + 1] if name in written)
                found.append(
                    conditional(test, part, {name: np.zeros(1, kinds.get(name, np.int8)) for name in left})
                )
        return found

    def _loop(self, block: Block) -> list[Instruction]:
        assert block.test is not None
        test, exits = block.test.name, self._exits(block)
        kinds = {leaving.name: leaving.dtype for leaving in exits}
        body = [*self.instructions(block), assigned({e.name: (e.inner, e.dtype) for e in exits})]
        body = _with_rolls_apart(body, kinds) if block.rolls_apart else body
        reads = list(dict.fromkeys([*kinds, *live_before(body, kinds)[0]]))
        entering = [assigned({e.name: (e.initial, e.dtype) for e in exits})]
        if all(instruction.is_plain for instruction in body):
            return [
                *entering,
                Instruction(reads, list(kinds), looping(block, reads, body, list(kinds)), is_harmless=False),
            ]
        if any(instruction.decides for instruction in body):
            raise StudyError(f"{block.loop}: best play cannot decide inside a loop; spend before it")
        step = Routine(
            "loop",
            reads,
            steps_of(body, reads, reads),
            list(kinds),
            repeat_while=lambda state: state[test].view(bool),
            written_at=block.loop,
        )
        return [*entering, Instruction(reads, list(kinds), step=step, is_harmless=False)]


def _with_rolls_apart(body: Sequence[Instruction], carried: Iterable[str]) -> list[Instruction]:
    """A round, with all that no earlier one affects first, as a block that is solved just once."""
    affected, fresh, rest = set(carried), list[Instruction](), list[Instruction]()
    for instruction in body:
        if affected.isdisjoint([*instruction.reads, *instruction.writes]) and not instruction.decides:
            fresh.append(instruction)
        else:
            rest.append(instruction)
            affected.update(instruction.writes)
    written = {name for instruction in fresh for name in instruction.writes}
    left = {name: np.zeros(1, np.int8) for name in live_before(rest, ())[0] if name in written}
    return list(body) if all(it.is_plain for it in fresh) else [conditional(None, fresh, left), *rest]
