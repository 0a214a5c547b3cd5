"""Whole numbers and exact fractions, as a rule works with them."""

from collections.abc import Callable
from math import gcd
from typing import TypeAlias

from simlab import _limits as limits
from simlab._rules import pools
from simlab._rules.context import Context
from simlab._rules.graph import Value
from simlab._rules.meanings import Clash, Group, Meaning, Number, Pool, Ratio, Unset, Word
from simlab._rules.syntax import Node

Amount: TypeAlias = Number | Ratio


def amount(context: Context, node: Node, meaning: Meaning) -> Amount:
    """What a settled meaning comes to as a number."""
    if isinstance(meaning, (Number, Ratio)):
        return meaning
    if isinstance(meaning, Unset):
        return Number(context.graph.constant(0), is_truth=True)
    if isinstance(meaning, Pool):
        return Number(pools.sum_of(context, meaning))
    raise misused(node, meaning, "a number")


def misused(node: Node, meaning: Meaning, wanted: str) -> Exception:
    if isinstance(meaning, Clash):
        first, second = meaning.kinds
        return node.error(f"{node.text} is set to {first} on one line and {second} on another; use two names")
    advice = {
        Word: f'compare it with one of its options, as in {node.text} == "..."',
        Group: f"name one of them, as in {node.text}.NAME",
    }.get(type(meaning), f"take one of its numbers, as in {node.text}[0]" if meaning.kind == "a list" else "")
    return node.error(f"{node.text} is {meaning.kind}, not {wanted}; {advice or f'write {wanted} there'}")


def whole(context: Context, node: Node, meaning: Meaning) -> Value:
    found = amount(context, node, meaning)
    if isinstance(found, Ratio):
        raise node.error(
            f"{node.text} can be a fraction, and only a whole number will do here; "
            f"write floor({node.text}), ceil(...) or round(...)"
        )
    return found.value


def parts(context: Context, number: Amount) -> tuple[Value, Value]:
    """Its top and bottom."""
    return (
        (number.value, context.graph.constant(1))
        if isinstance(number, Number)
        else (number.top, number.bottom)
    )


def _safely(context: Context, node: Node, value: Value) -> Value:
    """Every value is held within the limit, so that even a product of two fits 64 bits and can be checked."""
    return context.limited(node, value, limits.RULE_VALUE)


def _on_one_bottom(context: Context, left: Amount, right: Amount) -> tuple[Value, Value, Value]:
    """Both tops and their bottom, any of which may be past the limit."""
    graph = context.graph
    (top, bottom), (other_top, other_bottom) = parts(context, left), parts(context, right)
    if bottom is other_bottom:
        return top, other_top, bottom
    common = graph.constant(gcd(bottom.constant or 1, other_bottom.constant or 1))
    by, other_by = graph.floor_divide(other_bottom, common), graph.floor_divide(bottom, common)
    return graph.multiply(top, by), graph.multiply(other_top, other_by), graph.multiply(bottom, by)


def _upside_down(context: Context, node: Node, number: Amount) -> Ratio:
    graph, (top, bottom) = context.graph, parts(context, number)
    problem = "this divides by zero; divide by max(..., 1), or put it under an if"
    size = context.checked(node, graph.size(top), 1, limits.RULE_VALUE.most, lambda _: problem)
    return Ratio(graph.select(graph.less(top, graph.constant(0)), graph.negative(bottom), bottom), size)


def calculated(context: Context, node: Node, sign: str, left: Amount, right: Amount) -> Amount:
    graph = context.graph
    if sign != "/" and isinstance(left, Number) and isinstance(right, Number):
        operation = graph.add if sign == "+" else graph.subtract if sign == "-" else graph.multiply
        return Number(_safely(context, node, operation(left.value, right.value)))
    if sign == "/":
        right = _upside_down(context, node, right)
    if sign in "*/":
        top, bottom = map(graph.multiply, parts(context, left), parts(context, right))
    else:
        top, other_top, bottom = _on_one_bottom(context, left, right)
        top = (graph.add if sign == "+" else graph.subtract)(top, other_top)
    return Ratio(_safely(context, node, top), _safely(context, node, bottom))


def compared(context: Context, sign: str, left: Amount, right: Amount) -> Value:
    if isinstance(left, Number) and isinstance(right, Number):
        return context.graph.compare(sign, left.value, right.value)
    return context.graph.compare(sign, *_on_one_bottom(context, left, right)[:2])


def with_top(context: Context, number: Amount, change: Callable[[Value], Value]) -> Amount:
    top, bottom = parts(context, number)
    return Number(change(top)) if isinstance(number, Number) else Ratio(change(top), bottom)


def extreme(context: Context, larger: bool, left: Amount, right: Amount) -> Amount:
    graph = context.graph
    if isinstance(left, Number) and isinstance(right, Number):
        return Number((graph.larger if larger else graph.smaller)(left.value, right.value))
    keeps_left = compared(context, ">" if larger else "<", left, right)
    pairs = zip(parts(context, left), parts(context, right), strict=True)
    return Ratio(*(graph.select(keeps_left, yes, no) for yes, no in pairs))


def rounded(context: Context, way: str, number: Amount) -> Value:
    """`way` is "floor", "ceil", or "round", which takes halves away from 0."""
    graph, (top, bottom) = context.graph, parts(context, number)
    if way == "floor" or bottom.constant == 1:
        return graph.floor_divide(top, bottom)
    if way == "ceil":
        return graph.negative(graph.floor_divide(graph.negative(top), bottom))
    half = graph.floor_divide(bottom, graph.constant(2))
    size = graph.floor_divide(graph.add(graph.size(top), half), bottom)
    size = graph.known_within(size, 0, graph.size(top).high)
    return graph.select(graph.less(top, graph.constant(0)), graph.negative(size), size)
