"""What the names hold where two paths through a rule meet: after an if, and at the top of a loop."""

from collections.abc import Callable, Mapping
from itertools import compress
from operator import is_not
from typing import TypeAlias

from simlab import _limits as limits
from simlab._rules import numbers, pools
from simlab._rules.context import Context
from simlab._rules.graph import Block, Exit, Value
from simlab._rules.meanings import Clash, Meaning, Number, Numbers, Pool, Ratio, Unset, Word, Words
from simlab._rules.syntax import Line, Node

Join: TypeAlias = Callable[[Value, Value], Value]
Names: TypeAlias = dict[str, Meaning]

_GOING_ON, _UNSET = "going on", Unset()
_PASSES_BEFORE_WIDENING = 2
_ENDLESS = (
    f"nothing in this loop makes its test false, so it would pass the limit of {limits.ROUNDS.most:,} "
    "rounds; change what it tests in the lines under it"
)


def merged(context: Context, first: Meaning, second: Meaning, join: Join) -> Meaning:
    """One meaning that can be either, whose every value is `join` of theirs."""
    if type(first) is not type(second):
        first, second = _like(context, first, second), _like(context, second, first)
    if isinstance(first, Number) and isinstance(second, Number):
        return Number(join(first.value, second.value), first.is_truth and second.is_truth)
    if isinstance(first, Unset) and isinstance(second, Unset):
        return first
    match first, second:
        case ((Number() | Ratio()) as one_amount, (Number() | Ratio()) as other_amount):
            return Ratio(*map(join, numbers.parts(context, one_amount), numbers.parts(context, other_amount)))
        case Word(one, options), Word(other, more):
            return Word(join(one, other), None if options is None or more is None else options | more)
        case Words(one, names), Words(other, same) if names == same:
            return Words(join(one, other), names)
        case Numbers(items), Numbers(others) if len(items) == len(others):
            return Numbers(tuple(map(join, items, others)))
        case Pool(addresses, readings), Pool(more_addresses, others_read):
            keys, zero = {**readings, **others_read}, context.graph.constant(0)
            joined = {key: join(readings.get(key, zero), others_read.get(key, zero)) for key in keys}
            return Pool(addresses | more_addresses, joined)
    if first == second or isinstance(first, Clash):
        return first
    return second if isinstance(second, Clash) else Clash((first.kind, second.kind))


def _like(context: Context, meaning: Meaning, other: Meaning) -> Meaning:
    """A meaning in the form of another, if it has such a form."""
    zero = context.graph.constant(0)
    match meaning, other:
        case Unset(), Number() | Ratio():
            return Number(zero, is_truth=True)
        case Unset(), Word():
            return Word(zero, frozenset())
        case Unset(), Numbers(items):
            return Numbers((zero,) * len(items))
        case Unset(), Pool():
            return Pool(frozenset(), {})
        case Pool() as pool, Number() | Ratio():
            return Number(pools.sum_of(context, pool))
    return meaning


def branched(
    context: Context, test: Value, then: Callable[[], Meaning], otherwise: Callable[[], Meaning]
) -> Meaning:
    """Follow both paths, and leave each name as the one that `test` picks left it.

    Unless the context prunes, a path that is never taken is followed too, to find its mistakes and types.
    """
    graph, before = context.graph, context.names
    if context.prunes and test.constant is not None:
        return then() if test.constant else otherwise()
    ends: list[tuple[Block | None, Names, Meaning]] = []
    for taken, path in ((test, then), (graph.not_(test), otherwise)):
        context.names = dict(before)
        if taken.constant == 1:
            result = path()
            ends.append((None, context.names, result))
            continue
        with graph.inner_block(test.axes) as block:
            result = path()
        if taken.constant is None:
            graph.attach(block, taken)
        ends.append((block, context.names, result))
    (yes_block, yes_names, yes), (no_block, no_names, no) = ends

    def join(one: Value, other: Value) -> Value:
        if test.constant is not None or one is other:
            return one if test.constant else other
        assert yes_block and no_block
        chosen = graph.select(test, graph.exit_of(yes_block, one), graph.exit_of(no_block, other))
        return graph.known_within(chosen, min(one.low, other.low), max(one.high, other.high))

    context.names = yes_names
    if yes_names != no_names:
        keys = {**yes_names, **no_names}
        for key in compress(keys, map(is_not, map(yes_names.get, keys), map(no_names.get, keys))):
            yes_names[key] = merged(context, yes_names.get(key, _UNSET), no_names.get(key, _UNSET), join)
    return merged(context, yes, no, join)


def guarded(context: Context, test: Value, work: Callable[[], Mapping[str, Value]]) -> dict[str, Value]:
    """Values that are worked out only where a test holds. Elsewhere they mean nothing, and may be 0.

    The engines get the work as a block even if the test always holds, to solve once for each input.
    """
    graph, names = context.graph, context.names
    if test.constant == 0 and context.prunes:
        return {}
    context.names = dict(names)
    with graph.inner_block(test.axes) as block:
        found = work()
    context.names = names
    if test.constant == 0:
        return dict.fromkeys(found, test)
    graph.attach(block, test)
    return {name: graph.exit_of(block, value) for name, value in found.items()}


def looped(
    context: Context,
    line: Line,
    going_on: Value,
    body: Callable[[], Value],
    *,
    may_not_end: bool = True,
    reach: Mapping[str, tuple[int, int]] = {},
) -> None:
    """Run `body` while it, and at first `going_on`, says to.

    The body is followed until the ranges of the names that it changes hold for every round. It may shorten
    that by noting in `reach` how far some of them can go.
    """
    if context.prunes and going_on.constant == 0:
        return
    if context.graph.within:  # its rounds come in a different place in an address when it is inside a loop
        context.pool_needs.setdefault(line.key, set())
    graph, before = context.graph, {**context.names, _GOING_ON: Number(going_on)}
    ranges: Names = {_GOING_ON: Number(graph.span(0, 1))}
    axes = going_on.axes | context.axes
    passes, narrowed = 0, False

    def spanning(one: Value, other: Value) -> Value:
        return graph.span(min(one.low, other.low), max(one.high, other.high), one.axes | other.axes)

    def widening(old: Value, new: Value) -> Value:
        most = limits.RULE_VALUE.most
        low = old.low if new.low >= old.low else 0 if new.low >= 0 else -most
        return graph.span(low, old.high if new.high <= old.high else most, old.axes | new.axes)

    while True:
        with graph.inner_block(axes) as block:
            block.may_not_end, block.may_repeat = may_not_end, True
            carried = _each(context, ranges, ranges, lambda it, _: graph.carried(it.low, it.high, it.axes))
            context.names = (entering := {**before, **carried}).copy()
            again = body()
            after = {**context.names, _GOING_ON: Number(again)}
        changed = {
            key: meaning for key, meaning in after.items() if key in ranges or meaning != entering.get(key)
        }
        needed = _each(context, changed, before, spanning) | {_GOING_ON: ranges[_GOING_ON]}
        for key in reach.keys() & needed.keys():
            needed[key] = merged(context, needed[key], Number(graph.span(*reach[key])), spanning)
        passes += 1
        join = widening if passes > _PASSES_BEFORE_WIDENING else spanning
        grown = {key: merged(context, ranges.get(key, need), need, join) for key, need in needed.items()}
        if grown == ranges and (narrowed or needed == ranges or passes <= _PASSES_BEFORE_WIDENING + 1):
            break
        narrowed = narrowed or grown == ranges
        ranges = needed if grown == ranges else grown
    context.names = dict(before)
    if again.block is not block:  # no round changes the test, so it holds for ever or the loop runs only once
        context.begin_line()
        endless = graph.both(going_on, again)
        context.checked(Node(line, 0, 0), endless, 0, 0, lambda _: _ENDLESS)
    if going_on.constant == 0:  # the names keep their values, but take the types that the loop would give
        context.names |= _each(context, carried, before, lambda _, initial: initial)
    else:
        context.names |= _tied(context, line, block, carried, before, after)
    del context.names[_GOING_ON]


def _each(context: Context, names: Names, others: Mapping[str, Meaning], join: Join) -> Names:
    return {key: merged(context, meaning, others.get(key, Unset()), join) for key, meaning in names.items()}


def _tied(context: Context, line: Line, block: Block, carried: Names, before: Names, after: Names) -> Names:
    """Attach the loop, give each carried value its first and its next, and return the last ones."""
    graph, test = context.graph, carried[_GOING_ON]
    assert isinstance(test, Number)
    block.loop = line.quoted
    graph.attach(block, test.value)

    def starting(value: Value, initial: Value) -> Value:
        if isinstance(value.source, Exit):
            value.source.initial = initial
        return value

    def leaving(value: Value, following: Value) -> Value:
        if not isinstance(value.source, Exit):
            return value
        value.source.inner = following
        return graph.after_block(value.source, value.low, value.high)

    _each(context, carried, before, starting)
    values = ((key, it.value.source) for key, it in carried.items() if isinstance(it, Number))
    context.carried += [(key, source) for key, source in values if isinstance(source, Exit)]
    return _each(context, carried, after, leaving)
