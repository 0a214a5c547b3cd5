"""The [rebalance] table: a game's own, with a study's keys in place of those that it repeats."""

import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from simlab import _limits as limits
from simlab._balance.audit.context import Context
from simlab._balance.audit.steps import stepped
from simlab._dice.die import Die
from simlab._errors import StudyError, located, quoted, unknown
from simlab._protocol.fields import Boolean, Dice, Number, OneOf, Text, Whole
from simlab._study.audit_plan import ATTACK, default_file, default_tables, each_of
from simlab._study.axes import parse_axes
from simlab._study.schema import as_table, leaves
from simlab._study.spec import Spec

ORDERS: dict[str, Callable[[Any, Any], Any]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
_LEVER_STEPS, _USUAL_WIDTH, _WIDEST_MODIFIER = 12, 8, 12


def size(value: Any) -> float:
    return float(value.mean if isinstance(value, Die) else math.nan if value is None else value)


class Span(NamedTuple):
    """The values that a column may take. A change across its `width` costs 1."""

    values: Sequence[Any]
    width: float

    def cost(self, before: Any, after: Any) -> float:
        if before == after:
            return 0
        is_number = isinstance(before, Die | int | float) and not isinstance(before, bool)
        return (abs(size(after) - size(before)) or 1) / self.width if is_number else 1


class Term(NamedTuple):
    """One side of an order: a weapon's column or, with no weapon, a number."""

    weapon: str
    column: str
    number: float = 0


class Order(NamedTuple):
    left: Term
    sign: str
    right: Term


@dataclass(frozen=True)
class RebalancePlan:
    """docs/audit.md describes the keys. Weapons and situations are given by their own names."""

    weapons: tuple[str, ...] = ()
    change: Mapping[tuple[str, str], Span] = field(default_factory=dict)
    """By weapon and column. With no weapon, it is for each of them."""
    niches: tuple[tuple[str, str], ...] = ()
    keep: tuple[Order, ...] = ()
    dice: tuple[Die, ...] = ()

    def spans(self, context: Context, weapon: str) -> dict[str, Span]:
        """A cell that is empty stays so, as a knife's range does."""
        own = {
            column: span for name in ("", weapon) for (of, column), span in self.change.items() if of == name
        }
        spans = own if self.change else dict(_derived_spans(context, weapon))
        return {column: span for column, span in spans.items() if context.armoury[weapon][column] is not None}

    def scaled(self, ratios: Mapping[str, float]) -> "RebalancePlan":
        """For a die on which a port has multiplied some columns by about these ratios."""

        def span(own: Span, ratio: float) -> Span:
            if ratio == 1 or not all(type(value) is int for value in own.values):
                return own
            low, high = math.floor(min(own.values) * ratio), math.ceil(max(own.values) * ratio)
            return Span(range(low, high + 1), own.width * ratio)

        def term(own: Term, other: Term) -> Term:
            return (
                own if own.weapon else own._replace(number=round(own.number * ratios.get(other.column, 1), 9))
            )

        change = {key: span(own, ratios.get(key[1], 1)) for key, own in self.change.items()}
        keep = tuple(Order(term(left, right), sign, term(right, left)) for left, sign, right in self.keep)
        return replace(self, change=change, keep=keep)


def _derived_spans(context: Context, weapon: str) -> Iterator[tuple[str, Span]]:
    """The lever and, in a game with no plan, the small modifiers that an attack reads."""
    record, is_free = (
        context.armoury[weapon],
        context.is_declared and not (context.has_own_plan or context.plan.lever),
    )
    for column, kind in context.armoury.table.fields.items():
        own = record[column]
        if column == context.lever and own is not None:
            near = (stepped(kind, own, by) for by in range(-_LEVER_STEPS, _LEVER_STEPS + 1))
            values = [v for v in near if v is not None and (isinstance(v, Die) or v >= min(own, 1))]
            yield column, Span(values, _USUAL_WIDTH)
        elif (
            is_free and isinstance(kind, Whole) and context.reads(f"{context.weapon_table}.{column}", ATTACK)
        ):
            width = kind.high - kind.low
            if 0 < width <= _WIDEST_MODIFIER and column != context.price_column:
                yield column, Span(range(kind.low, kind.high + 1), width)


def rebalance_plan(spec: Spec, context: Context) -> RebalancePlan:
    own, given = (
        spec.tool_tables.get("rebalance", {}),
        dict(default_tables(spec.ruleset).get("rebalance", {})),
    )
    die = context.role("die")
    if die and (die.setting in spec.values or die in spec.swept_keys):
        given.pop("dice", None)
    if "lever" in spec.audit:
        given.pop("change", None)
    with located(default_file(spec.ruleset)):
        kept = {key: value for key, value in given.items() if key not in own}
        usual = RebalancePlan(**_Reader(context, is_default=True).read(kept))
    with located(spec.path):
        plan = replace(usual, **_Reader(context, is_default=False).read(own))
        if "weapons" not in own:  # a designer's own weapons count too, if they are of a class in question
            classes = dict(zip(context.names, context.classes, strict=True))
            wanted = {classes.get(name, str(context.armoury[name].get("class"))) for name in usual.weapons}
            is_added = {name: name not in context.armoury.table.entries for name in classes}
            audited = [n for n in classes if n in usual.weapons or (is_added[n] and classes[n] in wanted)]
            asked = [name for name, _ in (*plan.change, *(plan.niches if "niches" in own else ())) if name]
            plan = replace(plan, weapons=tuple(dict.fromkeys([*(audited or context.names), *asked])))
        for name, _ in (*plan.change, *(plan.niches if "niches" in own else ())):
            if name and name not in plan.weapons:
                raise StudyError(f"rebalance: {name} is not among its weapons; add it to them")

    def is_wanted(order: Order) -> bool:
        return "keep" in own or all(term.weapon in ("", *plan.weapons) for term in (order.left, order.right))

    niches = tuple(niche for niche in plan.niches if niche[0] in plan.weapons)
    return replace(plan, niches=niches, keep=tuple(filter(is_wanted, plan.keep)))


class _Reader:
    def __init__(self, context: Context, *, is_default: bool) -> None:
        self._context, self._is_default = context, is_default
        self._fields = context.armoury.table.fields

    def read(self, written: Mapping[str, Any]) -> dict[str, Any]:
        readers: dict[str, Callable[[Any], Any]] = {
            "weapons": lambda value: _some(each_of(self._weapon, value), "weapon"),
            "change": self._change,
            "niches": self._niches,
            "keep": lambda value: tuple(order for chain in each_of(self._orders, value) for order in chain),
            "dice": lambda value: _some(each_of(Dice().parse, value), "die"),
        }
        found = {}
        for name, value in written.items():
            if name not in readers:
                with located("rebalance"):
                    raise unknown("key", name, readers)
            with located(f"rebalance.{name}"):
                found[name] = readers[name](value)
        return found

    def _weapon(self, name: Any) -> str:
        return self._context.armoury.name_of(Text().parse(name))

    def _cell(self, written: str) -> tuple[str, str]:
        """The weapon, if one is named, and the column."""
        name, _, last = written.strip().removeprefix(f"{self._context.weapon_table}.").rpartition(".")
        column = OneOf(options=list(self._fields)).parse(last)
        if not isinstance(self._fields[column], Whole | Number | Dice | Boolean):
            raise StudyError(f"{column} is not a column of numbers, dice or switches; name one that is")
        return self._weapon(name.strip("\"'")) if name else "", column

    def _change(self, value: Any) -> dict[tuple[str, str], Span]:
        context, spans = self._context, {}
        for path, values in leaves(as_table(value, "this"), reserved=frozenset(("from", "to", "step"))):
            weapon, column = self._cell(".".join(path))
            if column == context.price_column:
                raise StudyError(f"{column} is not changed here; simlab price works out prices")
            table = {context.cell_key(weapon or context.names[0], column).written: values}
            try:
                (axis,) = parse_axes(
                    context.spec.schema, table, context.spec.folder, context.spec.entry_names
                )
            except StudyError as error:
                raise StudyError(str(error).replace(next(iter(table)), ".".join(path))) from None
            limits.REBALANCED_VALUES.check(len(axis.steps))
            own = [step[axis.keys[0]] for step in axis.steps]
            spans[weapon, column] = Span(own, max(map(size, own)) - min(map(size, own)) or 1)
        return dict(_some(tuple(spans.items()), "column"))

    def _niches(self, value: Any) -> tuple[tuple[str, str], ...]:
        situations, found = OneOf(options=[part.name for part in self._context.plan.situations]), []
        for name, places in as_table(value, "this").items():
            # A study may have situations of its own, in place of those that the game's niches name.
            with suppress(StudyError) if self._is_default else located(name):
                wanted = each_of(situations.parse, [places] if isinstance(places, str) else places)
                found += [(self._weapon(name), place) for place in wanted]
        return tuple(found)

    def _orders(self, text: Any) -> tuple[Order, ...]:
        parts = re.split(f"({'|'.join(ORDERS)})", text) if isinstance(text, str) else []
        if len(parts) < 3:
            raise StudyError(f'{quoted(text)} is not an order; write one like "smg.damage < shotgun.damage"')
        with located(quoted(text)):
            terms = list(map(self._term, parts[::2]))
            orders = tuple(map(Order, terms, parts[1::2], terms[1:]))
            if not all(order.left.weapon or order.right.weapon for order in orders):
                raise StudyError("it compares two numbers; make one a weapon's column")
        return orders

    def _term(self, text: str) -> Term:
        if re.fullmatch(r"[-+]?\d+(\.\d+)?", text.strip()):
            return Term("", "", float(text))
        if "." not in text:
            raise StudyError(f"{quoted(text.strip())} is not a number or a key; write WEAPON.COLUMN")
        weapon, column = self._cell(text)
        if not weapon or (self._context.armoury[weapon][column] is None and not self._is_default):
            raise StudyError(f"{text.strip()} has no value; name a weapon that has a {column}")
        return Term(weapon, column)


def _some(items: tuple[Any, ...], noun: str) -> tuple[Any, ...]:
    if not items:
        raise StudyError(f"name at least one {noun}, or remove this key")
    return items
