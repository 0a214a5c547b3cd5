"""Instructions on named columns, and stages made of them. A column is dropped after its last use."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial, reduce
from operator import methodcaller
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from simlab._protocol import stages
from simlab._protocol.model import narrowest
from simlab._protocol.rounds import counting_rounds
from simlab._protocol.stages import Branch, Choice, Column, DieFor, Stage, State, Step
from simlab._rules.arithmetic import KEEP_TYPE
from simlab._rules.graph import Act, Block, Decision, Roll, Value

Columns: TypeAlias = dict[str, Column]

_FACE, _ANSWER = "face", "answer"
_WITHIN = "within"
"""In a block with no dice, which is run on whole arrays: the elements that have come into it."""
# With no more dice than this to choose among, sampling lists them all and does not sort the trials by die.
_LISTED_DICE = 64


class Call(NamedTuple):
    """A function of one or two columns, or of a column and a number. Most instructions are just that."""

    function: Callable[..., Column]
    first: str
    second: str | None
    numbers: Mapping[str, Column] = {}


@dataclass(slots=True)
class Instruction:
    reads: Sequence[str]
    writes: Sequence[str]
    run: Call | Callable[[Columns], None] | None = None
    roll: tuple[str, stages.Roll] | None = None
    """The address and die of the face that `run` takes."""
    step: Step | None = None
    """A block with dice in it, which is for the engines to run."""
    is_harmless: bool = True
    decides: tuple[Decision, tuple[str, ...]] | None = None
    """A decision whose answer `run` takes, and the tests that must hold for it to be open."""

    @property
    def is_plain(self) -> bool:
        return not (self.roll or self.step or self.decides)


def are_harmless(instructions: Iterable[Instruction]) -> bool:
    return all(instruction.is_harmless for instruction in instructions)


def taken_in(value: Value, source: str) -> Instruction:
    """A value that comes from outside, in its own type."""
    typed = methodcaller("astype", np.dtype(value.dtype), copy=False)
    return Instruction((source,), (value.name,), Call(typed, source, None))


def assigned(sources: Mapping[str, tuple[Value, Any]]) -> Instruction:
    """Give names to values, each in a type. All are read before any is set, since one may replace another."""
    fixed = {
        name: np.full(1, value.low, kind)
        for name, (value, kind) in sources.items()
        if value.constant is not None
    }
    rest = [(name, it.name, np.dtype(kind)) for name, (it, kind) in sources.items() if name not in fixed]

    def run(columns: Columns) -> None:
        found = fixed.copy()
        for name, source, kind in rest:
            column = columns[source]
            found[name] = column if column.dtype is kind else column.astype(kind)
        columns.update(found)

    return Instruction([source for _, source, _ in rest], list(sources), run)


@lru_cache(maxsize=4096)
def _number(number: int, kind: np.dtype[Any]) -> tuple[str, Column]:
    """A name for it, and an array with no axes, which NumPy takes faster than a scalar."""
    return f"{number} {kind}", np.array(number, kind)


def _in_type(function: Callable[..., Any], kind: np.dtype[Any], *operands: Column) -> Column:
    found = function(*operands)
    return found if found.dtype is kind else found.astype(kind)


def applied(function: Callable[..., Any], operands: Sequence[Value], result: Value) -> Instruction:
    """The operation is done in a type that holds its operands and its result, so nothing overflows."""
    name, reads = result.name, [value.name for value in operands if value.constant is None]
    working = narrowest(max([max(-value.low, value.high) for value in (*operands, result)]))
    fixed = {value: _number(value.low, np.dtype(working)) for value in operands if value.constant is not None}
    given, numbers = [fixed[it][0] if it in fixed else it.name for it in operands], dict(fixed.values())
    if isinstance(function, np.ufunc) and not fixed and all(it.dtype is not working for it in operands):
        function = partial(function, dtype=working)
    if working is not result.dtype or not (isinstance(function, np.ufunc) or function in KEEP_TYPE):
        function = partial(_in_type, function, np.dtype(result.dtype))
    if len(given) in (1, 2):
        return Instruction(reads, (name,), Call(function, given[0], given[1] if given[1:] else None, numbers))

    def run(columns: Columns) -> None:
        columns[name] = function(*[numbers[it] if it in numbers else columns[it] for it in given])

    return Instruction(reads, (name,), run)


def rolled(roll: Roll) -> list[Instruction]:
    varying = [operand for operand in roll.operands if operand.constant is None]

    @cache
    def make(*numbers: int) -> Any:
        given = iter(numbers)
        return roll.make(*(next(given) if value.constant is None else value.low for value in roll.operands))

    die: stages.Roll
    if varying:
        spans = tuple(range(value.low, value.high + 1) for value in varying)
        few = np.prod([float(len(span)) for span in spans]) <= _LISTED_DICE
        die = DieFor(make, tuple(value.name for value in varying), spans if few else ())
    else:
        die = stages.Several(make(), roll.rows) if roll.rows else make()
    taking = taken_in(roll.result, _FACE)
    return [
        Instruction(
            [value.name for value in varying],
            taking.writes,
            taking.run,
            (roll.address, die),
            is_harmless=not isinstance(die, DieFor) or bool(die.spans),
        )
    ]


def acted(act: Act) -> Instruction:
    def where_reached(*operands: Column, within: Column) -> Column:
        within, *spread = np.broadcast_arrays(within, *operands)
        found, reached = np.full(within.shape, act.result.low, act.result.dtype), within.astype(bool)
        found[reached] = act.function(*(operand[reached] for operand in spread))
        return found

    everywhere = applied(act.function, act.operands, act.result)
    kept = [*everywhere.reads, *everywhere.writes]
    run_everywhere = runner([everywhere], kept)

    def run(columns: Columns) -> None:
        if (within := columns.get(_WITHIN)) is None or within.all():
            run_everywhere(columns)
        else:
            runner([applied(partial(where_reached, within=within), act.operands, act.result)], kept)(columns)

    return replace(everywhere, run=run, is_harmless=False)


def decided(decision: Decision) -> Instruction:
    taking = taken_in(decision.result, _ANSWER)
    reads = [operand.name for operand in decision.operands if operand.constant is None]
    return replace(taking, reads=reads, decides=(decision, ()))


def _choice(decision: Decision, tests: Sequence[str]) -> Choice:
    def is_open(state: State) -> Column:
        return reduce(np.logical_and, (state[test] for test in tests), np.ones(1, bool))

    def describe(state: State) -> State:
        values = zip(decision.labels, decision.operands, strict=True)
        return {label: state.get(value.name, np.full(1, value.low)) for label, value in values}

    return Choice(decision.name, _ANSWER, is_open, describe, [*tests, *(it.name for it in decision.operands)])


def _entered(test: str, columns: Columns) -> Column:
    return columns[test] * columns[_WITHIN] if _WITHIN in columns else columns[test]


def conditional(test: str | None, body: Sequence[Instruction], zeros: Columns) -> Instruction:
    """Instructions that count only where a test holds. They leave the columns of `zeros`."""
    reads = live_before(body, zeros)[0]
    all_reads = reads if test is None else [test, *reads]
    if not all(instruction.is_plain for instruction in body):
        step = Branch(test, reads, steps_of(body, reads, zeros), zeros, is_harmless=are_harmless(body))
        return Instruction(all_reads, list(zeros), step=step, is_harmless=step.is_harmless)
    once = runner(body, zeros)

    def run(columns: Columns) -> None:
        within = columns.get(_WITHIN, np.ones(1, np.int8)) if test is None else _entered(test, columns)
        found = once({name: columns[name] for name in reads} | {_WITHIN: within}) if within.any() else zeros
        columns.update({name: found[name] for name in zeros})

    return Instruction(all_reads, list(zeros), run, is_harmless=are_harmless(body))


def looping(
    block: Block, reads: Sequence[str], body: Sequence[Instruction], writes: Sequence[str]
) -> Callable[[Columns], None]:
    assert block.test is not None
    test, once = block.test.name, runner(body, writes)

    def run(columns: Columns) -> None:
        with counting_rounds(block.loop) as another:
            while (within := _entered(test, columns)).any():
                another()
                found = once({name: columns[name] for name in reads} | {_WITHIN: within})
                columns.update({name: np.where(within, found[name], columns[name]) for name in writes})

    return run


def live_before(instructions: Sequence[Instruction], kept: Iterable[str]) -> list[list[str]]:
    """The names that are still needed before each instruction, and after the last."""
    live = dict.fromkeys(kept)
    found = [list(live)]
    for instruction in reversed(instructions):
        for name in instruction.writes:
            live.pop(name, None)
        live.update(dict.fromkeys(instruction.reads))
        found.append(list(live))
    return found[::-1]


def runner(instructions: Sequence[Instruction], kept: Iterable[str]) -> Callable[[Columns], Columns]:
    """Runs instructions on columns of its own, and drops each after its last use, to stay in the cache."""
    needed, numbers, plan = set(kept), dict[str, Column](), list[tuple[Any, ...]]()
    for instruction in reversed(instructions):
        reads, writes, call = instruction.reads, instruction.writes, instruction.run
        finished = tuple({*reads, *writes} - needed)
        needed.difference_update(writes)
        needed.update(reads)
        if isinstance(call, Call):
            numbers.update(call.numbers)
            plan.append((call.function, call.first, call.second, writes[0], finished))
        else:
            plan.append((call, None, None, None, finished))
    plan.reverse()

    def run(columns: Columns) -> Columns:
        columns.update(numbers)
        # A small fight's time goes on Python's part in this loop.
        for function, first, second, result, finished in plan:
            if second:
                columns[result] = function(columns[first], columns[second])
            elif first:
                columns[result] = function(columns[first])
            else:
                function(columns)
            for name in finished:
                del columns[name]
        return columns

    return run


def steps_of(instructions: Sequence[Instruction], given: Iterable[str], kept: Iterable[str]) -> list[Step]:
    """A stage for each roll, with all that can be worked out before the next."""
    live = live_before(instructions, kept)
    cuts = [at for at, instruction in enumerate(instructions) if not instruction.is_plain]
    steps: list[Step] = []
    held = set(given)
    for begin, end in zip([0, *cuts], [*cuts, len(instructions)], strict=True):
        if begin == end and cuts:
            continue
        run = instructions[begin:end]
        if run and (step := run[0].step):
            if isinstance(step, Branch):  # so that the exact engine need not copy them for each outcome
                step = replace(step, forget=sorted(held - set(live[begin + 1])))
                held -= set(step.forget)
            steps.append(step)
            held, run = held | set(run[0].writes), run[1:]
        elif run and run[0].decides:
            steps.append(_choice(*run[0].decides))
            held.add(_ANSWER)
        steps.append(_stage(run, live[end], held - set(live[end])))
        held = set(live[end])
    return steps


def _stage(instructions: Sequence[Instruction], kept: Sequence[str], forgotten: Iterable[str]) -> Stage:
    run = runner(instructions, kept)
    written = {name for instruction in instructions for name in instruction.writes}
    new = [name for name in kept if name in written]
    reads = [name for instruction in instructions for name in instruction.reads]
    reads += [_ANSWER] if instructions and instructions[0].decides else []

    def apply(state: State, **faces: Column) -> State:
        columns = run({**state, **faces})
        return {name: columns[name] for name in new}

    address, die = instructions[0].roll if instructions and instructions[0].roll else ("", None)
    return Stage(address, apply, {} if die is None else {_FACE: die}, sorted(forgotten), reads=reads)
