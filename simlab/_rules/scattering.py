"""Things that each go to one of several places, as hits do to a body's locations.

They are played one after another. But the exact engine cannot hold what many have left at all the places at
once, so for it they can be dealt out to one place at a time, each of which is then soon forgotten.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial

from simlab import _limits as limits
from simlab._dice.die import Die
from simlab._rules.context import Addition, Context
from simlab._rules.dice import refuse_dice
from simlab._rules.graph import Block, Value
from simlab._rules.meanings import Meaning, Number, Numbers, Unset
from simlab._rules.merging import branched, looped
from simlab._rules.numbers import whole
from simlab._rules.pools import binomial
from simlab._rules.syntax import Node

_NEGLIGIBLE_BITS = 56
FIRST_ROUND = "round 1/"

Each = Callable[[Value, int], None]
"""Follows the lines for one thing, given its place and which of the counts it is from."""


@lru_cache(maxsize=256)
def _die_of_places(*faces: int) -> Die:
    weights = {place: count for place, count in enumerate(faces) if count} or {0: 1}
    return Die.weighted(f"places {list(faces)}", weights)


def _faces(context: Context, node: Node, listed: Numbers) -> list[Value]:
    graph, most = context.graph, limits.DIE_SIDES.most
    refuse_dice(context, node)
    faces = [graph.larger(count, graph.constant(0)) for count in listed.items]
    problem = f"its faces come to {{:,}}; keep that from 1 to {most:,}".format
    context.checked(node, graph.total(faces), 1, most, problem)
    return faces


def picked(context: Context, node: Node, listed: Numbers) -> Value:
    """A place, from 0, on a die that has the listed number of faces for each."""
    faces = _faces(context, node, listed)
    return context.graph.roll(f"{context.address(node)} place", _die_of_places, faces, 0, len(faces) - 1)


def scatter(context: Context, node: Node, where: Meaning, counts: Sequence[Value], each: Each) -> None:
    """`where` is the faces for each place, or the one place to which all go."""
    graph, counts = context.graph, list(counts)
    if isinstance(where, Numbers) and context.is_by_place and graph.total(counts).high > 1:
        faces = _faces(context, node, where)
        for place, own in enumerate(faces):
            for kind, left in enumerate(counts):
                given = left, own, graph.total(faces[place:])
                address = f"{context.address(node)} {kind} at {place}"
                here = left if own is given[2] else graph.roll(address, _share, given, 0, left.high)
                counts[kind] = graph.known_within(graph.subtract(left, here), 0, left.high)
                _times(context, node, here, partial(each, graph.constant(place), kind))
        return

    def one(kind: int) -> None:
        with context.within(replace(context.frame, part=f" kind {kind}")):
            place = (
                picked(context, node, where) if isinstance(where, Numbers) else whole(context, node, where)
            )
        each(place, kind)

    for kind, count in enumerate(counts):
        _times(context, node, count, partial(one, kind))


@lru_cache(maxsize=4096)
def _share(count: int, faces: int, faces_left: int) -> Die:
    """How many come here. Counts whose chance a float could not show are taken as the highest left."""
    die = binomial(count, min(Fraction(faces, max(faces_left, 1)), Fraction(1)))
    weights = dict(zip(die.values, die.weights, strict=True))
    while len(weights) > 1 and weights[most := max(weights)] < die.ways >> _NEGLIGIBLE_BITS:
        weights[most - 1] += weights.pop(most)
    return Die.weighted(die.name, weights)


def _times(context: Context, node: Node, count: Value, work: Callable[[], None]) -> None:
    """What the work only adds to cannot pass `count` times its additions, which settles its range at once."""
    graph, before, counter = context.graph, dict(context.names), context.address(node)
    if count.high <= 1:
        # Its rolls have the addresses of a loop's first round, so that luck does not depend on other cases.
        outer, graph.within = graph.within, graph.within + FIRST_ROUND
        branched(context, count, lambda: work() or Unset(), Unset)  # type: ignore[func-returns-value]
        graph.within = outer
        return
    reach: dict[str, tuple[int, int]] = {}

    def one_round() -> Value:
        graph.block.rolls_apart, first = context.teller is None, len(context.additions)
        work()
        by_name = defaultdict(list)
        for addition in context.additions[first:]:
            by_name[addition.key].append(addition)
        for key, additions in by_name.items():
            was, now = before.get(key, Unset()), context.names.get(key)
            start = was.value if isinstance(was, Number) else graph.constant(0)
            ends = _reach(start, count.high, additions, graph.block)
            if ends and isinstance(now, Number) and isinstance(was, Number | Unset):
                reach[key], context.names[key] = ends, Number(graph.known_within(now.value, *ends))
        left = context.names[counter]
        assert isinstance(left, Number)
        fewer = graph.known_within(graph.subtract(left.value, graph.constant(1)), 0, count.high)
        reach[counter], context.names[counter] = (0, count.high), Number(fewer)
        return graph.truth(fewer)

    context.names[counter] = Number(count)
    looped(context, node.line, graph.truth(count), one_round, may_not_end=False, reach=reach)
    del context.names[counter]


def _reach(start: Value, rounds: int, additions: Sequence[Addition], loop: Block) -> tuple[int, int] | None:
    low, high = start.low, start.high
    for addition in additions:
        block: Block | None = addition.block
        while block and block is not loop and not block.may_repeat:
            block = block.parent
        if addition.amount is None or block is not loop:
            return None
        low, high = low + rounds * min(addition.amount.low, 0), high + rounds * max(addition.amount.high, 0)
    least, most = additions[0].bounds
    return max(low, min(least, start.low)), min(high, max(most, start.high))
