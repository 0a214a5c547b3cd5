"""The functions that every rule has."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache, partial, reduce
from math import isqrt
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from simlab import _limits as limits
from simlab._dice.die import Die
from simlab._dice.targets import closest_tn
from simlab._errors import unknown
from simlab._output.prose import counted
from simlab._protocol.stages import Column
from simlab._rules import dice, numbers, pools, syntax
from simlab._rules.expressions import Expressions
from simlab._rules.function import Function
from simlab._rules.hints import unknown_function
from simlab._rules.meanings import Dice, Meaning, Number, Numbers, Pool, UnrolledPool, Unset, Word, Words
from simlab._rules.scattering import picked
from simlab._rules.syntax import Call, Formula, Node

_MIRRORED = str.maketrans("<>", "><")
_EXPLOSIONS_STOP = (
    "A die under explode() stops once its chance of going on is one in a billion or less; "
    "that chance stays on its highest result."
)


def _extreme(larger: bool, reader: Expressions, call: Call) -> Meaning:
    amounts = [reader.amount(argument) for argument in call.arguments]
    return reduce(partial(numbers.extreme, reader.context, larger), amounts)


def _size(reader: Expressions, call: Call) -> Meaning:
    return numbers.with_top(reader.context, reader.amount(call.arguments[0]), reader.graph.size)


def _rounded(reader: Expressions, call: Call) -> Meaning:
    return Number(numbers.rounded(reader.context, call.name, reader.amount(call.arguments[0])))


def _die(reader: Expressions, call: Call) -> Meaning:
    return dice.with_sides(reader.context, call, reader.whole(call.arguments[0]))


def _dice_in(reader: Expressions, call: Call, position: int = 0) -> Dice:
    node = call.arguments[position]
    found = reader.dice(node)
    if not found.rolled and not isinstance(node, syntax.Literal):
        raise call.error(
            f"{node.text} is a number, not dice (a name keeps what was rolled); "
            f"give {call.name} the dice themselves, or d(n) for a die of n sides"
        )
    return found


def _explode(reader: Expressions, call: Call) -> Meaning:
    found = _dice_in(reader, call)
    reader.context.notes[_EXPLOSIONS_STOP] = None
    with call.line.blamed():
        return dice.exploded(found)


def _dice_alone(reader: Expressions, call: Call) -> Meaning:
    return dice.dice_alone(reader.graph, _dice_in(reader, call))


def _most(reader: Expressions, call: Call) -> Meaning:
    highest = dice.highest_result(reader.graph, _dice_in(reader, call))
    return _noted(reader, call, Number(reader.context.limited(call, highest, limits.RULE_VALUE)))


def _of_dice(measure: Callable[[Die], int], reader: Expressions, call: Call) -> Meaning:
    die = dice.as_one_die(reader.context, call, _dice_in(reader, call))
    return _noted(reader, call, Number(reader.graph.look_up([*map(measure, die.options)], die.pick)))


def _tn_for(reader: Expressions, call: Call) -> Meaning:
    context, graph = reader.context, reader.graph
    die = dice.as_one_die(context, call, _dice_in(reader, call))
    percent = graph.larger(
        graph.smaller(reader.whole(call.arguments[1]), graph.constant(100)), graph.constant(0)
    )
    percents = range(percent.low, percent.high + 1)
    tns = [_closest_tn(option, each) for option in die.options for each in percents]
    row = graph.multiply(die.pick, graph.constant(len(percents)))
    index = graph.add(row, graph.subtract(percent, graph.constant(percent.low)))
    is_real = graph.look_up([int(option.lowest < option.highest) for option in die.options], die.pick)
    context.checked(
        call, is_real, 1, 1, lambda _: "it always gives the same, so no TN sets its chance; use a real die"
    )
    return _noted(reader, call, Number(graph.look_up(tns, index)))


@lru_cache(maxsize=4096)
def _closest_tn(die: Die, percent: int) -> int:
    return closest_tn(die, Fraction(percent, 100)) if die.lowest < die.highest else die.lowest


def _given(reader: Expressions, call: Call) -> Meaning:
    context, (node,) = reader.context, call.arguments
    if not isinstance(node, syntax.Name | syntax.Member):
        raise call.error("given takes a key; write given(tn) or given(actor.shield)")
    owner = reader.group(node.owner) if isinstance(node, syntax.Member) else None
    context.asks_if_given = True
    found = owner.member(node.name, node) if owner else reader.unrolled(node)
    if context.asks_if_given:
        raise call.error(f"{node.text} is not a key of a study; give a field with no default")
    return found


def _has(reader: Expressions, call: Call) -> Meaning:
    context, graph = reader.context, reader.graph
    held, wanted = (reader.settled(argument) for argument in call.arguments)
    if not isinstance(held, Words) or not isinstance(wanted, Word | Words):
        raise call.error('has takes a list of words and a word; write has(actor.feats, "dodge")')
    if isinstance(literal := call.arguments[1], syntax.Literal) and literal.value not in held.options:
        raise call.error(unknown("option", literal.value, held.options))
    bit_of = {word: 1 << at for at, word in enumerate(held.options)}
    if isinstance(wanted, Word):
        bits = graph.look_up([bit_of.get(word, 0) for word in context.words], wanted.code)
    elif wanted.options == held.options:
        bits = wanted.bits
    else:
        raise call.error("these two lists have different options; ask for one word at a time")
    shared = graph.operation(np.bitwise_and, (held.bits, bits), 0, min(held.bits.high, bits.high))
    return _noted(reader, call, Number(graph.truth(shared), is_truth=True))


def _pick(reader: Expressions, call: Call) -> Meaning:
    if not isinstance(faces := reader.settled(call.arguments[0]), Numbers):
        raise call.error("pick takes a list of the faces for each result; write pick([1, 2, 3])")
    return Number(picked(reader.context, call, faces))


def _hypotenuse(reader: Expressions, call: Call) -> Meaning:
    sides = [reader.graph.size(reader.whole(side)) for side in call.arguments]
    low, high = (isqrt(sum(end(side) ** 2 for side in sides)) for end in map(attrgetter, ("low", "high")))
    length = reader.graph.operation(_whole_hypotenuse, sides, low, high)
    return _noted(reader, call, Number(reader.context.limited(call, length, limits.RULE_VALUE)))


def _whole_hypotenuse(one: Column, other: Column) -> Column:
    square = np.square(one, dtype=np.int64) + np.square(other, dtype=np.int64)
    root = np.sqrt(square).astype(np.int64)
    return root - (root * root > square)


def _pool(reader: Expressions, call: Call) -> Meaning:
    context, graph = reader.context, reader.graph
    size = context.limited(
        call, graph.larger(reader.whole(call.arguments[0]), graph.constant(0)), limits.POOL
    )
    if isinstance(last := call.arguments[1], syntax.Literal) and type(last.value) is int:
        raise call.error(f"{last.text} is a number, not dice; write pool(HOW_MANY, DIE), as in pool(5, d6)")
    die = dice.as_one_die(context, call, _dice_in(reader, call, 1))
    largest = max(1, *(max(-each.lowest, each.highest) for each in die.possible))
    return UnrolledPool(
        context.limited(call, size, limits.RULE_VALUE, largest), die, context.address(call), call
    )


def _as_pool(call: Call, node: Node, meaning: Meaning) -> Pool | UnrolledPool:
    if isinstance(meaning, Unset):
        return Pool(frozenset(), {})
    if not isinstance(meaning, Pool | UnrolledPool):
        example = {"count": "count(pool(5, d6) >= 4)"}.get(call.name, f"{call.name}(pool(3, d6))")
        other = {"highest": ", or max(a, b) for numbers", "lowest": ", or min(a, b) for numbers"}
        raise call.error(f"{node.text} is not a pool; write {example}{other.get(call.name, '')}")
    return meaning


def _count(reader: Expressions, call: Call) -> Meaning:
    context, graph, (test,) = reader.context, reader.graph, call.arguments
    if not isinstance(test, syntax.Comparison) or len(test.operators) > 1:
        raise call.error("count takes a pool and one comparison; write count(pool(5, d6) >= 4)")
    sides, sign = [(node, reader.to_read_once(node)) for node in test.operands], test.operators[0]
    if isinstance(sides[1][1], Pool | UnrolledPool) and not isinstance(sides[0][1], Pool | UnrolledPool):
        sides, sign = sides[::-1], sign.translate(_MIRRORED)
    pool, bound = _as_pool(call, *sides[0]), reader.as_amount(*sides[1])
    down, up, one = *(numbers.rounded(context, way, bound) for way in ("floor", "ceil")), graph.constant(1)
    least, most = {
        ">=": (up, None),
        ">": (graph.add(down, one), None),
        "<=": (None, down),
        "<": (None, graph.subtract(up, one)),
    }.get(sign, (up, down))
    found = pools.count_between(context, pool, least, most)
    if sign == "!=":
        found = graph.larger(graph.subtract(pools.size_of(context, pool), found), graph.constant(0))
    return _noted(reader, call, Number(found))


def _best(reader: Expressions, call: Call) -> Meaning:
    node, *keep = call.arguments
    pool = _as_pool(call, node, reader.to_read_once(node))
    kept = reader.whole(keep[0]) if keep else reader.graph.constant(1)
    return _noted(reader, call, Number(pools.best_of(reader.context, pool, kept, call.name == "highest")))


def _noted(reader: Expressions, call: Call, result: Number) -> Number:
    reader.context.note_term(call, result)
    return result


class BuiltIn(NamedTuple):
    apply: Callable[[Expressions, Call], Meaning]
    example: str
    fewest: int = 1
    most: int = 1


BUILT_IN = {
    "min": BuiltIn(
        partial(_extreme, False), "min(a, b), or lowest(POOL) for a pool", 2, limits.RULE_LINE.most
    ),
    "max": BuiltIn(
        partial(_extreme, True), "max(a, b), or highest(POOL) for a pool", 2, limits.RULE_LINE.most
    ),
    "abs": BuiltIn(_size, "abs(a - b)"),
    **{way: BuiltIn(_rounded, f"{way}(a / 2)") for way in ("floor", "ceil", "round")},
    "d": BuiltIn(_die, "d(8)"),
    "explode": BuiltIn(_explode, "explode(d6)"),
    "dice": BuiltIn(_dice_alone, "dice(actor.weapon.damage)"),
    "most": BuiltIn(_most, "most(actor.weapon.damage)"),
    "pool": BuiltIn(_pool, "pool(5, d6)", 2, 2),
    "count": BuiltIn(_count, "count(pool(5, d6) >= 4)"),
    **{
        end: BuiltIn(_best, f"{end}(pool(3, d6)) or {end}(pool(4, d6), 3)", 1, 2)
        for end in ("highest", "lowest")
    },
}


LATER = {
    "least": BuiltIn(partial(_of_dice, attrgetter("lowest")), "least(die)"),
    "sides": BuiltIn(partial(_of_dice, attrgetter("sides")), "sides(die)"),
    "tn_for": BuiltIn(_tn_for, "tn_for(die, 50)", 2, 2),
    "pick": BuiltIn(_pick, "pick([1, 2, 3])"),
    "hypot": BuiltIn(_hypotenuse, "hypot(3, 4)", 2, 2),
    "given": BuiltIn(_given, "given(tn)"),
    "has": BuiltIn(_has, 'has(actor.feats, "dodge")', 2, 2),
}
"""A game may have formulas of its own under these names."""


def called_by(call: Call, formulas: Mapping[str, Formula | Function]) -> Formula | Function | BuiltIn:
    """What a call names, if that takes so many arguments."""
    found, count = (
        formulas.get(call.name) or BUILT_IN.get(call.name) or LATER.get(call.name),
        len(call.arguments),
    )
    if found is None:
        raise unknown_function(call, [*formulas, *BUILT_IN, *LATER])
    if isinstance(found, BuiltIn) and not found.fewest <= count <= found.most:
        example = found.example
    elif isinstance(found, Formula) and count != len(found.parameters):
        example = f"{call.name}({', '.join(found.parameters)})"
    else:
        return found
    raise call.error(f"{call.name} cannot take {counted(count, 'value')}; write {example}")
