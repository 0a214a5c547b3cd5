"""Dice before they are rolled: choosing, adding and changing them, and then the roll."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, reduce

from simlab import _limits as limits
from simlab._dice.building import constant, exploding, plain_die, without_fixed
from simlab._dice.die import Die, weights_of
from simlab._dice.notation import expression_of
from simlab._dice.weights import Work, mapped, total
from simlab._rules.arithmetic import Arithmetic
from simlab._rules.context import Context
from simlab._rules.graph import Value
from simlab._rules.meanings import Dice, DieChoice
from simlab._rules.syntax import Node

_NOTHING = constant(0)
_OWN = ""


@lru_cache(maxsize=1024)
def without_stats(die: Die) -> Die:
    """The same results, under a name that leaves out the stats."""
    return replace(expression_of(die), stats=()).die() if die.stats else die


def effort_of(die: Die) -> int:
    """The steps in listing its results, which grow with the size of their exact weights."""
    return len(die.values) * (2 + die.ways.bit_length() // 128)


def one_of(graph: Arithmetic, options: Sequence[Die], pick: Value) -> Dice:
    return Dice({_OWN: DieChoice(tuple(options), pick)}, {}, graph.constant(0))


def fixed_number(value: Value) -> Dice:
    return Dice({}, {}, value)


def numbers_of(dice: Dice) -> tuple[Value, ...]:
    return *(part.pick for part in (*dice.rolled.values(), *dice.fixed.values())), dice.bonus


def with_numbers(dice: Dice, numbers: Iterator[Value]) -> Dice:
    """The same dice, with others in place of their `numbers_of`."""
    rolled, fixed = (
        {name: DieChoice(part.options, next(numbers)) for name, part in parts.items()}
        for parts in (dice.rolled, dice.fixed)
    )
    return Dice(rolled, fixed, next(numbers))


def with_sides(context: Context, node: Node, sides: Value) -> Dice:
    """d(n)."""
    most = (limits.VARYING_SIDES if sides.constant is None else limits.DIE_SIDES).most
    sides = context.checked(
        node, sides, 1, most, lambda wrong: f"{node.text} has {wrong:,} sides; keep that from 1 to {most:,}"
    )
    options = [plain_die(number) for number in range(sides.low, sides.high + 1)]
    return one_of(context.graph, options, context.graph.subtract(sides, context.graph.constant(sides.low)))


def _changed(parts: Mapping[str, DieChoice], change: Callable[[Die], Die]) -> dict[str, DieChoice]:
    return {name: DieChoice(tuple(map(change, part.options)), part.pick) for name, part in parts.items()}


def exploded(dice: Dice) -> Dice:
    return Dice(_changed(dice.rolled, exploding), _changed(dice.fixed, exploding), dice.bonus)


def dice_alone(graph: Arithmetic, dice: Dice) -> Dice:
    return Dice(_changed(dice.rolled, without_fixed), {}, graph.constant(0))


def highest_result(graph: Arithmetic, dice: Dice) -> Value:
    """An exploding die has no highest result, so it counts as it would without exploding."""
    parts = [*dice.rolled.values(), *dice.fixed.values()]
    tops = [[min(die.highest, die.lowest + die.sides - 1) for die in part.options] for part in parts]
    return graph.total([dice.bonus, *map(graph.look_up, tops, (part.pick for part in parts))])


@lru_cache(maxsize=256)
def _scaled(die: Die, factor: int) -> Die:
    if factor in (0, 1):
        return die if factor else _NOTHING
    return Die.weighted(f"({die.name})*{factor}", mapped(weights_of(die), lambda face: face * factor))


def plus(graph: Arithmetic, left: Dice, right: Dice, label: str) -> Dice:
    """`label` tells the right's parts from the left's."""
    rolled, fixed = ({f"{label} {n}": p for n, p in parts.items()} for parts in (right.rolled, right.fixed))
    return Dice({**left.rolled, **rolled}, {**left.fixed, **fixed}, graph.add(left.bonus, right.bonus))


def as_fixed_part(graph: Arithmetic, dice: Dice, factors: Sequence[int], pick: Value) -> Dice:
    """A stat that is added to a cell's dice, times the one of `factors` that `pick` numbers."""
    different = sorted(set(factors))
    factor = graph.look_up([different.index(each) for each in factors], pick)
    parts = {
        name: DieChoice(
            tuple(_scaled(die, each) for each in different for die in part.options),
            graph.add(graph.multiply(factor, graph.constant(len(part.options))), part.pick),
        )
        for name, part in {**dice.rolled, **dice.fixed}.items()
    }
    return Dice({}, parts, graph.multiply(graph.look_up(factors, pick), dice.bonus))


def either(graph: Arithmetic, test: Value, yes: Dice, no: Dice) -> Dice:
    if test.constant is not None and (yes if test.constant else no).rolled:
        return yes if test.constant else no
    absent = DieChoice((_NOTHING,), graph.constant(0))

    def joined(first: Mapping[str, DieChoice], second: Mapping[str, DieChoice]) -> dict[str, DieChoice]:
        found = {}
        for name in {**first, **second}:
            one, other = first.get(name, absent), second.get(name, absent)
            later = graph.add(other.pick, graph.constant(len(one.options)))
            found[name] = DieChoice(one.options + other.options, graph.select(test, one.pick, later))
        return found

    bonus = graph.select(test, yes.bonus, no.bonus)
    return Dice(joined(yes.rolled, no.rolled), joined(yes.fixed, no.fixed), bonus)


@lru_cache(maxsize=1024)
def _sum_of(first: Die, second: Die) -> Die:
    if _NOTHING in (first, second):
        return second if first == _NOTHING else first
    summed = total([(weights_of(first), 1), (weights_of(second), 1)], Work())
    added = f"{second.lowest:+d}" if second.lowest == second.highest else f"+{second.name}"
    return Die.weighted(first.name + added, summed)


def as_one_die(context: Context, node: Node, dice: Dice) -> DieChoice:
    """The whole sum as a single die, for a pool."""
    graph, bonus = context.graph, dice.bonus

    def added(left: DieChoice, right: DieChoice) -> DieChoice:
        limits.VARYING_DICE.check(len(left.options) * len(right.options))
        pick = graph.add(graph.multiply(left.pick, graph.constant(len(right.options))), right.pick)
        return DieChoice(tuple(_sum_of(a, b) for a in left.options for b in right.options), pick)

    with node.line.blamed():
        limits.VARYING_DICE.check(bonus.high - bonus.low + 1)
        shifts = tuple(constant(number) for number in range(bonus.low, bonus.high + 1))
        shift = DieChoice(shifts, graph.subtract(bonus, graph.constant(bonus.low)))
        return reduce(added, [*dice.rolled.values(), *dice.fixed.values(), shift])


def refuse_dice(context: Context, node: Node) -> None:
    if context.graph.block.axes and not context.graph.is_for_all and not context.no_dice:
        raise node.error(f"{node.text} is rolled for only some of the targets; roll it before the if")
    if context.no_dice:
        raise node.error(
            f"{node.text} rolls dice, and {context.no_dice} cannot roll; use a number, a stat or most(...)"
        )


def rolled(context: Context, node: Node, dice: Dice) -> Value:
    refuse_dice(context, node)
    graph, results = context.graph, [dice.bonus]
    for name, part in {**dice.rolled, **dice.fixed}.items():
        low, high = min(die.lowest for die in part.possible), max(die.highest for die in part.possible)
        address = f"{context.address(node)} {name}"
        results.append(graph.roll(address, part.options.__getitem__, [part.pick], low, high))
    return context.limited(node, graph.total(results), limits.RULE_VALUE)
