"""Pools, rolled for what the rule reads from them and never die by die.

A pool that is read on the spot is one roll of a die of its counts, sums or best results. One that a name
keeps is counted face by face from the top, each count a binomial roll among the dice that are left. Faces
that the rule never tells apart are counted together.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from math import comb

from simlab import _limits as limits
from simlab._dice.building import constant
from simlab._dice.die import Die, weights_of
from simlab._dice.weights import Work, kept
from simlab._rules.context import Context
from simlab._rules.dice import effort_of, refuse_dice
from simlab._rules.graph import Value
from simlab._rules.meanings import FACE, SIZE, Pool, UnrolledPool

_SUM, _FACES, _AT_LEAST = "sum", "faces", "at least"
# What keeping some of several dice costs for each die and face, beside listing one result.
_KEEPING_STEPS = 50


@lru_cache(maxsize=4096)
def binomial(count: int, chance: Fraction) -> Die:
    hits, misses = chance.numerator, chance.denominator - chance.numerator
    weights = {n: comb(count, n) * hits**n * misses ** (count - n) for n in range(count + 1)}
    return Die.weighted(f"{count} at {float(chance)}", weights)


@lru_cache(maxsize=1024)
def _best(die: Die, count: int, keep: int, highest: bool) -> Die:
    keep = min(keep, count)
    if keep < 1:
        return constant(0)
    dropped = (count - keep, 0) if highest else (0, count - keep)
    name = f"{keep} {'highest' if highest else 'lowest'} of {count} {die.name}"
    return Die.weighted(name, kept([weights_of(die)] * count, *dropped, Work()))


def is_told(context: Context, pool: UnrolledPool) -> bool:
    """Whether this is a replay, and the pool is small enough for it to show each die."""
    return context.teller is not None and pool.size.high * len(pool.faces) <= limits.POOL_FACES.most


def _roll(
    context: Context,
    pool: UnrolledPool,
    label: str,
    make: Callable[..., Die],
    *given: Value,
    ends: Sequence[int],
    steps: Callable[..., int] = lambda *_: 0,
) -> Value:
    """`make` takes the pool's die, and then the `given` numbers. `steps` gives its effort from the same."""
    refuse_dice(context, pool.node)
    work = 0

    def die_for(pick: int, *numbers: int) -> Die:
        nonlocal work
        with pool.node.line.blamed():
            limits.POOL_WORK.check(work)
            made = make(pool.die.options[pick], *numbers)
        work += steps(pool.die.options[pick], *numbers) + effort_of(made)
        return made

    return context.graph.roll(
        f"{pool.address} {label}", die_for, [pool.die.pick, *given], min(ends), max(ends)
    )


def _sum_ends(pool: UnrolledPool, most: int) -> list[int]:
    return [0, pool.faces[0] * most, pool.faces[-1] * most]


def _best_roll(context: Context, pool: UnrolledPool, keep: Value, highest: bool) -> Value:
    def make(die: Die, size: int, kept: int) -> Die:
        return _best(die, size, kept, highest)

    def steps(die: Die, size: int, kept: int) -> int:
        return len(die.values) * size * (_KEEPING_STEPS if 1 < kept < size else 1)

    ends = _sum_ends(pool, min(keep.high, pool.size.high))
    return _roll(context, pool, "", make, pool.size, keep, ends=ends, steps=steps)


def _counted(context: Context, pool: UnrolledPool, cuts: Sequence[int]) -> dict[int, Value]:
    """For each of the descending cuts, how many dice show it or more, but less than the cut before."""
    graph, left, found = context.graph, pool.size, {}
    for above, cut in zip([None, *cuts], cuts, strict=False):

        def make(die: Die, count: int, above: int | None = above, cut: int = cut) -> Die:
            gone = Fraction(0) if above is None else die.chance_above(above - 1)
            return binomial(count, (die.chance_above(cut - 1) - gone) / (1 - gone) if gone < 1 else gone)

        is_rest = cut <= pool.faces[-1]
        found[cut] = left if is_rest else _roll(context, pool, str(cut), make, left, ends=(0, left.high))
        left = graph.known_within(graph.subtract(left, found[cut]), 0, left.high)
    return found


def rolled_to_keep(context: Context, pool: UnrolledPool) -> Pool:
    refuse_dice(context, pool.node)
    graph, needs = context.graph, context.pool_needs.setdefault(pool.address, set())
    graph.effects_made += 1  # it rolls nothing until its needs are known, but must not be recalled even then
    cuts = sorted((need for need in needs if isinstance(need, int)), reverse=True)
    if by_face := is_told(context, pool) or _FACES in needs or (_SUM in needs and bool(cuts)):
        pool = replace(pool, size=context.limited(pool.node, pool.size, limits.POOL_FACES, len(pool.faces)))
    readings: dict[Hashable, Value] = {SIZE: pool.size}
    counts = _counted(context, pool, pool.faces if by_face else cuts)
    for cut in cuts:
        passing = graph.total([count for least, count in counts.items() if least >= cut])
        readings[_AT_LEAST, cut] = graph.known_within(passing, 0, pool.size.high)
    if by_face:
        readings |= {(FACE, face): count for face, count in counts.items()}
        ends = _sum_ends(pool, pool.size.high)
        readings[_SUM] = graph.known_within(_weighed(context, counts), min(ends), max(ends))
    elif _SUM in needs:
        readings[_SUM] = sum_of(context, pool)
    return Pool(frozenset([pool.address]), readings)


def _weighed(context: Context, counts: Mapping[int, Value]) -> Value:
    graph = context.graph
    return graph.total([graph.multiply(count, graph.constant(face)) for face, count in counts.items()])


def _need(context: Context, pool: Pool, need: int | str) -> None:
    for address in pool.addresses:
        context.pool_needs[address].add(need)


def _reading(context: Context, pool: Pool, key: Hashable) -> Value:
    return pool.readings.get(key, context.graph.constant(0))


def _by_face(context: Context, pool: Pool) -> dict[int, Value]:
    _need(context, pool, _FACES)
    found = {key[1]: n for key, n in pool.readings.items() if isinstance(key, tuple) and key[0] == FACE}
    return dict(sorted(found.items(), reverse=True))


def sum_of(context: Context, pool: Pool | UnrolledPool) -> Value:
    if isinstance(pool, UnrolledPool):
        return _best_roll(context, pool, pool.size, highest=True)
    _need(context, pool, _SUM)
    return _reading(context, pool, _SUM)


def count_between(
    context: Context, pool: Pool | UnrolledPool, least: Value | None, most: Value | None
) -> Value:
    """How many dice show from `least` to `most`. None is no bound."""
    graph = context.graph
    if isinstance(pool, UnrolledPool):
        faces = pool.faces
        # Bounds beyond the faces all come to the same, and would only make more kinds of roll.
        first, last = graph.constant(faces[-1]), graph.constant(faces[0])
        past, short = graph.constant(faces[0] + 1), graph.constant(faces[-1] - 1)
        least = graph.smaller(graph.larger(least or first, first), past)
        most = graph.larger(graph.smaller(most or last, last), short)

        def make(die: Die, size: int, low: int, high: int) -> Die:
            return binomial(size, max(die.chance_above(low - 1) - die.chance_above(high), Fraction(0)))

        return _roll(context, pool, "", make, pool.size, least, most, ends=(0, pool.size.high))
    size = _reading(context, pool, SIZE)

    def at_least(cut: Value) -> Value:
        if cut.constant is not None:
            _need(context, pool, cut.low)
            return _reading(context, pool, (_AT_LEAST, cut.low))
        counts = _by_face(context, pool).items()
        return graph.total(
            [graph.multiply(n, graph.at_most(cut, graph.constant(face))) for face, n in counts]
        )

    too_high = graph.constant(0) if most is None else at_least(graph.add(most, graph.constant(1)))
    passing = graph.subtract(size if least is None else at_least(least), too_high)
    return graph.smaller(graph.larger(passing, graph.constant(0)), graph.constant(size.high))


def size_of(context: Context, pool: Pool | UnrolledPool) -> Value:
    return pool.size if isinstance(pool, UnrolledPool) else _reading(context, pool, SIZE)


def best_of(context: Context, pool: Pool | UnrolledPool, keep: Value, highest: bool) -> Value:
    """The sum of the `keep` highest or lowest dice."""
    graph, size = context.graph, size_of(context, pool)
    keep = graph.smaller(graph.larger(keep, graph.constant(0)), graph.constant(size.high))
    if isinstance(pool, UnrolledPool):
        return _best_roll(context, pool, keep, highest)
    taken, seen = {}, graph.constant(0)
    for face, count in _by_face(context, pool).items():
        before, seen = seen, graph.known_within(graph.add(seen, count), 0, size.high)
        more, fewer = (
            (seen, before) if highest else (graph.subtract(size, before), graph.subtract(size, seen))
        )
        taken[face] = graph.subtract(graph.smaller(more, keep), graph.smaller(fewer, keep))
    ends = [0, *(face * keep.high for face in taken)]
    return graph.known_within(_weighed(context, taken), min(ends), max(ends))
