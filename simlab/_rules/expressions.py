"""Turning an expression into a graph's values."""

from collections.abc import Callable
from functools import partial
from typing import Any

from simlab._dice.die import Die
from simlab._errors import unknown
from simlab._rules import dice, numbers, pools, syntax
from simlab._rules.context import Context
from simlab._rules.graph import Value
from simlab._rules.hints import unknown_name
from simlab._rules.meanings import (
    Clash,
    Dice,
    Group,
    Meaning,
    Number,
    Numbers,
    Ratio,
    UnrolledPool,
    Unset,
    Word,
)
from simlab._rules.merging import branched, merged
from simlab._rules.numbers import Amount, misused
from simlab._rules.syntax import Node

_TERMS = (syntax.Name, syntax.Member, syntax.Item)


class Expressions:
    """`call` works out a function or a formula, which in their turn need expressions."""

    def __init__(self, context: Context, call: Callable[[syntax.Call], Meaning]) -> None:
        self.context, self.graph = context, context.graph
        self._readers: dict[type, Callable[[Any], Meaning]] = {
            syntax.Literal: self._literal,
            syntax.Name: self._named,
            syntax.Member: self._member,
            syntax.Listed: lambda node: Numbers(tuple(map(self.whole, node.items))),
            syntax.Item: self._item,
            syntax.Call: call,
            syntax.Negated: lambda node: numbers.with_top(
                context, self.amount(node.operand), self.graph.negative
            ),
            syntax.Not: lambda node: Number(self.graph.not_(self.truth(node.operand)), is_truth=True),
            syntax.Arithmetic: self._arithmetic,
            syntax.Comparison: lambda node: self._chain(node, 0, self.to_read_once(node.operands[0])),
            syntax.Logic: self._logic,
            syntax.Conditional: self._conditional,
        }

    def settled(self, node: Node) -> Meaning:
        """What a name would keep: dice are rolled."""
        return self.settle(node, self.unrolled(node))

    def settle(self, node: Node, meaning: Meaning) -> Meaning:
        context = self.context
        if isinstance(meaning, Dice):
            result: Meaning = Number(dice.rolled(context, node, meaning))
            context.note_term(node, result, meaning)
        elif isinstance(meaning, UnrolledPool):
            result = pools.rolled_to_keep(context, meaning)
            context.note_term(node, result, Dice({"": meaning.die}, {}, self.graph.constant(0)))
        else:
            result = meaning
            if isinstance(node, _TERMS) and not (isinstance(node, syntax.Name) and isinstance(result, Group)):
                context.note_term(node, result)
        return result

    def to_read_once(self, node: Node) -> Meaning:
        """As `settled`, but a pool is left for one roll to give all that is wanted of it."""
        meaning = self.unrolled(node)
        if isinstance(meaning, Number):
            if isinstance(node, _TERMS):
                self.context.note_term(node, meaning)
            return meaning
        at_once = isinstance(meaning, UnrolledPool) and not pools.is_told(self.context, meaning)
        return meaning if at_once else self.settle(node, meaning)

    def amount(self, node: Node) -> Amount:
        meaning = self.to_read_once(node)
        return meaning if isinstance(meaning, Number) else self.as_amount(node, meaning)

    def as_amount(self, node: Node, meaning: Meaning) -> Amount:
        if isinstance(meaning, UnrolledPool):
            return Number(pools.sum_of(self.context, meaning))
        return numbers.amount(self.context, node, meaning)

    def whole(self, node: Node) -> Value:
        return numbers.whole(self.context, node, self.amount(node))

    def truth(self, node: Node) -> Value:
        amount = self.amount(node)
        return self.graph.truth(amount.value if isinstance(amount, Number) else amount.top)

    def dice(self, node: Node) -> Dice:
        """An expression as dice that are not rolled, for the functions that take a die."""
        graph = self.graph
        with self.context.visiting(node.line):
            match node:
                case syntax.Conditional(test=test, then=then, otherwise=otherwise):
                    holds = self.truth(test)
                    if self.context.prunes and holds.constant is not None:
                        return self.dice(then if holds.constant else otherwise)
                    yes, no = self._dice_where(holds, then), self._dice_where(graph.not_(holds), otherwise)
                    return dice.either(graph, holds, yes, no)
                case syntax.Arithmetic(operator="+", left=left, right=right):
                    return dice.plus(graph, self.dice(left), self.dice(right), right.label)
                case syntax.Arithmetic(operator="-", left=left, right=right):
                    less = dice.fixed_number(graph.negative(self._fixed(right)))
                    return dice.plus(graph, self.dice(left), less, "")
            return self._part_of_dice(node)

    def _dice_where(self, taken: Value, node: Node) -> Dice:
        """Dice that are worked out only where they are `taken`, so that a test can guard them."""
        found: list[Dice] = []

        def path() -> Meaning:
            found.append(self.dice(node))
            return Numbers(dice.numbers_of(found[0]))

        outside = branched(self.context, taken, path, Unset)
        assert isinstance(outside, Numbers)
        # Elsewhere any number in range will do.
        held = (
            self.graph.larger(
                self.graph.smaller(value, self.graph.constant(was.high)), self.graph.constant(was.low)
            )
            for value, was in zip(outside.items, dice.numbers_of(found[0]), strict=True)
        )
        return dice.with_numbers(found[0], held)

    def _part_of_dice(self, node: Node) -> Dice:
        gives_dice = isinstance(node, syntax.Call) and node.name in ("d", "explode", "dice")
        if gives_dice or isinstance(node, (*_TERMS, syntax.Literal)):
            meaning = self.unrolled(node)
            if isinstance(meaning, Dice):
                return meaning
            return dice.fixed_number(numbers.whole(self.context, node, self.settle(node, meaning)))
        return dice.fixed_number(self._fixed(node))

    def _fixed(self, node: Node) -> Value:
        """A number beside a die. Dice in it would be rolled once, and not as the die is."""
        context, outer = self.context, self.context.no_dice
        context.no_dice = "here dice can only be added, so this"
        value = self.whole(node)
        context.no_dice = outer
        return value

    def unrolled(self, node: Node) -> Meaning:
        if self.context.prunes:  # its size and depth were checked with all its paths
            return self._readers[type(node)](node)
        with self.context.visiting(node.line):
            return self._readers[type(node)](node)

    def _member(self, node: syntax.Member) -> Meaning:
        return self.group(node.owner).member(node.name, node)

    def _arithmetic(self, node: syntax.Arithmetic) -> Meaning:
        left, right = self.amount(node.left), self.amount(node.right)
        return numbers.calculated(self.context, node, node.operator, left, right)

    def _literal(self, node: syntax.Literal) -> Meaning:
        constant, value = self.graph.constant, node.value
        if isinstance(value, int):
            return Number(constant(int(value)), isinstance(value, bool))
        if isinstance(value, Die):
            if value.note:
                self.context.notes[value.note] = None
            return dice.one_of(self.graph, [value], constant(0))
        if isinstance(value, str):
            return Word(constant(self.context.code_of(value)), frozenset([value]))
        return Ratio(constant(value.numerator), constant(value.denominator))

    def _named(self, node: syntax.Name) -> Meaning:
        context, name = self.context, node.name
        frame, world = context.frame, context.world
        if name in frame.local_names:
            return context.names.get(frame.key(name), Unset())
        if frame.own and name in world.own_names():
            return frame.own.member(name, node)
        if name in world.outer_names():
            return world.outer.member(name, node)
        if provided := world.provided(name, node, frame.own):
            return provided
        raise unknown_name(context, node)

    def group(self, node: Node) -> Group:
        if isinstance(meaning := self.unrolled(node), Group):
            return meaning
        if isinstance(meaning, Clash):
            raise node.error(f"{node.text} depends on the lines taken; write {node.text} = a if test else b")
        if isinstance(meaning, Word):
            raise node.error(
                f"{node.text} is text, and has no parts; "
                'to make it an entry of a table, declare it like { default = "sword", table = "weapons" }'
            )
        raise node.error(f"{node.text} is {meaning.kind}, and has no parts; take out the dot after it")

    def item_of(self, node: syntax.Item) -> tuple[Numbers, Value]:
        listed = self.unrolled(node.numbers)
        if not isinstance(listed, Numbers):
            raise misused(node.numbers, listed, "a list")
        last = len(listed.items) - 1

        def problem(wrong: int) -> str:
            return f"{node.numbers.text} has no item {wrong}; its items are 0 to {last}, so use min and max"

        return listed, self.context.checked(node, self.whole(node.index), 0, last, problem)

    def _item(self, node: syntax.Item) -> Meaning:
        graph, (listed, index) = self.graph, self.item_of(node)
        if all(item.constant is not None for item in listed.items):
            return Number(graph.look_up([item.low for item in listed.items], index))
        found = listed.items[index.low]
        for position in range(index.low + 1, index.high + 1):
            found = graph.select(graph.equal(index, graph.constant(position)), listed.items[position], found)
        return Number(found)

    def _chain(self, node: syntax.Comparison, position: int, left: Meaning) -> Meaning:
        sign, (first, second) = node.operators[position], node.operands[position : position + 2]
        if isinstance(left, UnrolledPool):
            left = self.as_amount(first, left)
        right = self.to_read_once(second)
        if isinstance(left, (Word, Group)) or isinstance(right, (Word, Group)):
            holds = self._same_words(node, sign, (first, left), (second, right))
        else:
            right = self.as_amount(second, right)
            holds = numbers.compared(self.context, sign, self.as_amount(first, left), right)
        if position + 1 == len(node.operators):
            return Number(holds, is_truth=True)
        with self.context.visiting(node.line):
            return branched(self.context, holds, partial(self._chain, node, position + 1, right), self._false)

    def _false(self) -> Number:
        return Number(self.graph.constant(0), is_truth=True)

    def _same_words(self, node: Node, sign: str, *sides: tuple[Node, Meaning]) -> Value:
        words = []
        for side, meaning in sides:
            word = meaning.word if isinstance(meaning, Group) else meaning
            if isinstance(word, Unset):
                word = Word(self.graph.constant(0), None)
            if not isinstance(word, Word):
                raise misused(side, meaning, "an option in quotes")
            words.append(word)
        if sign not in ("==", "!="):
            raise node.error(f"text has no order, so {sign} cannot compare it; write == or !=")
        for (side, _), other in zip(sides, reversed(words), strict=True):
            quoted = side.value if isinstance(side, syntax.Literal) else None
            if (
                isinstance(quoted, str)
                and other.options
                and not self.context.prunes
                and quoted not in other.options
            ):
                raise node.error(unknown("option", quoted, sorted(other.options)))
        return self.graph.compare(sign, words[0].code, words[1].code)

    def _logic(self, node: syntax.Logic) -> Meaning:
        """What follows a deciding operand is not worked out, so it can neither roll nor go wrong."""
        graph, needs_all = self.graph, node.operator == "and"
        so_far = self.truth(node.operands[0])
        for operand in node.operands[1:]:
            if self.context.prunes and so_far.constant == (0 if needs_all else 1):
                break
            open_yet = so_far if needs_all else graph.not_(so_far)
            rest = branched(self.context, open_yet, partial(self._tested, operand), self._false)
            assert isinstance(rest, Number)
            so_far = rest.value if needs_all else graph.either(so_far, rest.value)
        return Number(so_far, is_truth=True)

    def _tested(self, node: Node) -> Number:
        return Number(self.truth(node), is_truth=True)

    def _conditional(self, node: syntax.Conditional) -> Meaning:
        context, test, sides = self.context, self.truth(node.test), []
        if context.prunes and test.constant is not None:
            return self.settled(node.then if test.constant else node.otherwise)

        def side(part: Node) -> Meaning:
            sides.append(self.settled(part))
            return sides[-1]

        result = branched(context, test, partial(side, node.then), partial(side, node.otherwise))
        if len(sides) == 2 and all(isinstance(meaning, Group) for meaning in sides):
            return self._either_group(test, *sides)  # type: ignore[arg-type]
        if isinstance(result, Clash):
            raise node.error(f"{node.text} gives {' or '.join(result.kinds)}; make both sides the same kind")
        return result

    def _either_group(self, test: Value, yes: Group, no: Group) -> Group:
        def either(one: Meaning, other: Meaning) -> Meaning:
            if isinstance(one, Dice) and isinstance(other, Dice):
                return dice.either(self.graph, test, one, other)
            if isinstance(one, Group) and isinstance(other, Group):
                return self._either_group(test, one, other)
            return merged(self.context, one, other, partial(self.graph.select, test))

        def member(name: str, at: Node) -> Meaning:
            asks_if_given, first = self.context.asks_if_given, yes.member(name, at)
            self.context.asks_if_given = asks_if_given  # answering for one side has cleared it
            return either(first, no.member(name, at))

        word = either(yes.word, no.word) if yes.word and no.word else None
        label = self.context.label_of_either(test, yes, no)
        return Group(label, member, word=word if isinstance(word, Word) else None)
