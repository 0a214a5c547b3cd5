"""What a field means to a rule: a number, dice, a word, or a row of a table."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from simlab import _limits as limits
from simlab._combat.lineup import BAND, BOTTOM, GIVEN, Parameter
from simlab._combat.provided import unknown_name
from simlab._errors import unknown
from simlab._protocol import fields
from simlab._protocol.fields import Field
from simlab._protocol.figures import Figures
from simlab._rules import dice, numbers
from simlab._rules.context import Frame
from simlab._rules.graph import Value
from simlab._rules.meanings import Dice, DieChoice, Group, Meaning, Number, Numbers, Ratio, Words
from simlab._rules.merging import branched
from simlab._rules.syntax import Node

if TYPE_CHECKING:
    from simlab._combat.scope import Scope


class Source(NamedTuple):
    """Where a group's parameters come from."""

    number: Callable[[str], Value]
    parameters: Mapping[str, Parameter]
    known: dict[str, Meaning]
    """What each key that has been read means, where that cannot change."""
    wielder: Group | None = None

    def label(self, key: str) -> str:
        return f"{self.wielder.label if self.wielder else ''}.{key}"


def rule_named(scope: "Scope", prefix: str, name: str, node: Node) -> Meaning:
    """A key of [rules]. One with dots in it is reached a part at a time, and _ stands for a hyphen."""
    rules, whole = scope.game.rules, prefix + name
    key = whole if whole in rules else next((key for key in rules if key.replace("-", "_") == whole), None)
    if key:
        scope.findings.read.add(f"rules.{key}")
        return meaning_of(scope, scope.settings, f"rules.{key}", f"rules.{key}", rules[key], node)
    if any(key.startswith(f"{whole}.") for key in rules):
        return Group(whole, partial(rule_named, scope, f"{whole}."))
    raise unknown_name(scope, "key of [rules]", whole, rules, node)


def meaning_of(scope: "Scope", source: Source, key: str, path: str, setting: Field, node: Node) -> Meaning:
    """`key` is its parameter's, and `path` is where it is declared."""
    context, graph = scope.context, scope.graph
    if not context.asks_if_given and (known := source.known.get(key)):
        return known
    is_given = graph.constant(1) if setting.default is not None else source.number(f"{key} {GIVEN}")
    if context.asks_if_given:
        context.asks_if_given = False
        return Number(is_given, is_truth=True)
    effects, own = graph.effects_made, _as_given(scope, source, key, setting, node)
    otherwise = scope.game.otherwise.get(path)
    # Dice may name stats, which conditions change.
    if not otherwise and not isinstance(own, Dice) and effects == graph.effects_made:
        source.known[key] = own
    if not otherwise or (context.prunes and is_given.constant == 1):
        return own
    reader = scope.rules.reader
    with (
        context.visiting(node.line),
        context.within(Frame(context.frame.address, own=source.wielder), told=False),
    ):
        if isinstance(own, Dice):
            return dice.either(graph, is_given, own, reader.dice(otherwise))
        return branched(context, is_given, lambda: own, lambda: reader.amount(otherwise))


def _as_given(scope: "Scope", source: Source, key: str, setting: Field, node: Node) -> Meaning:
    context = scope.context
    if isinstance(setting, fields.Wholes | Figures):
        return Numbers(tuple(source.number(f"{key}.{at}") for at in range(len(setting.default))))
    value, options = source.number(key), source.parameters[key].options
    if isinstance(setting, fields.Whole | fields.Boolean):
        return Number(value, isinstance(setting, fields.Boolean))
    if isinstance(setting, fields.Number | fields.Distance):
        amount = Ratio(context.limited(node, value, limits.RULE_VALUE), source.number(f"{key} {BOTTOM}"))
        return (
            _with_band(scope, source, key, setting, amount)
            if isinstance(setting, fields.Distance)
            else amount
        )
    if isinstance(setting, fields.Dice):
        return _with_stats(scope, DieChoice(options, value), source.wielder, node)
    if isinstance(setting, fields.SomeOf):
        return Words(value, tuple(setting.options))
    if not isinstance(setting, fields.Entry):
        known = frozenset(setting.options) if isinstance(setting, fields.OneOf) else None
        return context.word([option if isinstance(option, str) else "" for option in options], value, known)
    table = scope.game.tables[setting.table]

    def column(name: str, at: Node) -> Meaning:
        if name not in table.fields:
            raise at.error(unknown(f"column of {setting.table}", name, table.fields))
        scope.findings.read.add(path := f"{setting.table}.{name}")
        return meaning_of(scope, source, f"{key}.{name}", path, table.fields[name], at)

    word = context.word(options, value, frozenset([*table.entries, *options]))
    return Group(source.label(key), column, word=word)


def _with_band(scope: "Scope", source: Source, key: str, setting: fields.Distance, amount: Ratio) -> Group:
    """A distance that a study may give as a number or as the name of a band."""
    names = source.parameters[f"{key} {BAND}"].options
    band = scope.context.word(names, source.number(f"{key} {BAND}"), frozenset(["", *setting.options]))
    parts: dict[str, Meaning] = {"band": band, "distance": amount}

    def part(name: str, at: Node) -> Meaning:
        if name not in parts:
            raise at.error(unknown(f"part of {key}", name, parts))
        return parts[name]

    return Group(source.label(key), part, word=band)


def _with_stats(scope: "Scope", choice: DieChoice, wielder: Group | None, node: Node) -> Dice:
    """Dice with the stats that they name, as d4+Str does."""
    graph = scope.graph
    cell = dice.one_of(graph, [*map(dice.without_stats, choice.options)], choice.pick)
    for stat in sorted({stat for die in choice.options for stat, _ in die.stats}):
        if wielder is None:
            raise node.error(f"{node.text} adds the stat {stat}, but nobody holds it; make it a fighter's")
        held = wielder.member(stat, node)
        if not isinstance(held, Dice):
            held = dice.fixed_number(numbers.whole(scope.context, node, held))
        factors = [dict(die.stats).get(stat, 0) for die in choice.options]
        cell = dice.plus(graph, cell, dice.as_fixed_part(graph, held, factors, choice.pick), stat)
    return cell
