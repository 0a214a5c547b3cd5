"""Functions of several fighters, such as highest(actor.enemies, other.wounds)."""

from collections.abc import Callable
from dataclasses import replace

from simlab._combat.findings import PLACE
from simlab._combat.roles import ALLIES, ENEMIES, FALLEN_ALLIES, OTHER, Fighter
from simlab._combat.scope import Scope
from simlab._protocol.names import folded
from simlab._rules import syntax
from simlab._rules.graph import Value
from simlab._rules.meanings import Meaning, Number, Word
from simlab._rules.merging import guarded
from simlab._rules.syntax import Call, Node

SIDE, EVERYONE = "side", "everyone"
GROUPS = (ALLIES, ENEMIES, FALLEN_ALLIES, SIDE, EVERYONE)


class Among:
    """One of a fighter's groups. `other` is each who might be in it: all at once, or the only one."""

    def __init__(self, scope: Scope, owner: Fighter | None, group: str, role: str = OTHER) -> None:
        self._scope, self._owner, self._group = scope, owner, group
        graph, ranks = scope.graph, scope.ranks
        self._depth = (scope.context.axes | (owner.index.axes if owner else 0)).bit_length()
        self.is_one = owner is not None and ranks.count == 2
        if owner is None or not self.is_one:
            self.other = scope.fighter(role, ranks.numbers(self._depth))
        elif group == ENEMIES:
            mask = owner.mask and graph.not_(owner.mask)
            self.other = scope.fighter(role, graph.not_(owner.index), mask)
        else:
            self.other = scope.fighter(role, owner.index, owner.mask, owner.is_actors_own)
        self.counts = graph.constant(1)
        """Whether the other is in or out as the group asks, on whichever side."""
        if group not in (SIDE, EVERYONE):
            self.counts = (
                graph.not_(scope.is_in(self.other)) if group == FALLEN_ALLIES else scope.is_in(self.other)
            )

    @property
    def includes(self) -> Value:
        graph, ranks = self._scope.graph, self._scope.ranks
        if self.is_one or self._owner is None:
            return self.counts
        same = graph.equal(ranks.is_blue(self._owner.index), ranks.is_blue(self.other.index))
        return graph.both(graph.not_(same) if self._group == ENEMIES else same, self.counts)

    def each(self, work: Callable[[], Value]) -> Value:
        """A value of the other, which can go wrong only for those in the group."""
        context = self._scope.context
        axes, context.axes = context.axes, context.axes | self.other.index.axes
        try:
            return guarded(context, self.includes, lambda: {"": work()}).get("", context.graph.constant(0))
        finally:
            context.axes = axes

    def _over(self, reduce: Callable[..., Value], values: Value) -> Value:
        graph, ranks = self._scope.graph, self._scope.ranks
        values = graph.multiply(values, self.counts)
        if self.is_one or self._owner is None:
            return values if self.is_one else reduce(values, self._depth)
        red, blue = (reduce(values, self._depth, side) for side in ranks.sides)
        return graph.select(
            ranks.is_blue(self._owner.index), *((red, blue) if self._group == ENEMIES else (blue, red))
        )

    def total(self, values: Value) -> Value:
        return self._over(self._scope.ranks.total, values)

    def highest(self, values: Value) -> Value:
        """0 if the group is empty."""
        graph, highest = self._scope.graph, self._scope.ranks.highest
        if values.low >= 0 or self.counts.constant == 1:
            if not values.axes >> self._depth:
                return graph.multiply(values, self._over(highest, graph.constant(1)))
            return self._over(highest, values)
        shift = graph.constant(1 - values.low)
        best = self._over(highest, graph.add(values, shift))
        return graph.multiply(graph.truth(best), graph.subtract(best, shift))

    def lowest(self, values: Value) -> Value:
        return self._scope.graph.negative(self.highest(self._scope.graph.negative(values)))

    def best(self, values: Value) -> Fighter:
        """Of equals, the first in the line."""
        scope, graph = self._scope, self._scope.graph
        if self.is_one:
            return Fighter(OTHER, self.other.index, self.other.mask)
        count = graph.constant(scope.ranks.count)
        rank = graph.multiply(graph.subtract(values, graph.constant(values.low - 1)), count)
        keys = graph.subtract(rank, scope.own(self.other, PLACE))
        mask = graph.both(self.includes, graph.equal(keys, self.highest(keys)))
        return Fighter(OTHER, scope.ranks.index_of(mask, self._depth))


def _among(scope: Scope, node: Node) -> Among | None:
    """The group that a function's first argument names, if it names one."""
    frame, reader = scope.context.frame, scope.rules.reader
    if (
        not isinstance(node, syntax.Name | syntax.Member)
        or node.name not in GROUPS
        or node.name in scope.own_names()
    ):
        return None
    if isinstance(node, syntax.Member):
        owner = scope.fighter_of(node.owner, reader.unrolled(node.owner))
    elif node.name in frame.local_names or node.name in scope.outer_names():
        return None
    elif node.name == EVERYONE:
        return Among(scope, None, EVERYONE)
    elif frame.own:
        owner = scope.fighter_of(node, frame.own)
    else:
        raise node.error(f"whose {node.name}? Write actor.{node.name} or target.{node.name}")
    if node.name != SIDE and scope.timeless == "out":
        scope.refuse_if_timeless(node.name, node)
    return Among(scope, None if node.name == EVERYONE else owner, node.name)


def _of_group(scope: Scope, call: Call) -> Meaning | None:
    context, reader = scope.context, scope.rules.reader
    among = _among(scope, call.arguments[0]) if len(call.arguments) == 2 else None
    if among is None:
        if call.name in ("any", "best"):
            raise call.error(
                f"{call.name} takes a group and a value; write {call.name}(actor.enemies, other.hp)"
            )
        return None
    node, is_test = call.arguments[1], call.name in ("any", "count")

    def of_other() -> Value:
        frame = replace(context.frame, local_names=[*context.frame.local_names, OTHER])
        context.names[frame.key(OTHER)] = scope.group(among.other)
        outer, context.no_dice = context.no_dice, context.no_dice or f"`{call.name}`"
        try:
            with context.within(frame, told=False):
                return reader.truth(node) if is_test else reader.whole(node)
        finally:
            context.no_dice = outer

    values = among.each(of_other)
    if call.name == "best":
        best = among.best(values)
        name = context.word([member.name for member in scope.lineup.everyone], best.index, None)
        return scope.group(best, name)
    reduce = {"any": among.highest, "highest": among.highest, "lowest": among.lowest}.get(
        call.name, among.total
    )
    return Number(reduce(values), call.name == "any")


def _named(scope: Scope, call: Call) -> Meaning:
    """Whether some text is a fighter's name, or that of the group that they were listed in."""
    graph, given = scope.graph, [scope.rules.reader.settled(argument) for argument in call.arguments]
    if len(given) != 2 or not isinstance(text := given[1], Word):
        raise call.error("named takes a fighter and some text; write named(target, actor.ward)")
    words = [folded(word) for word in scope.context.words]
    table = [int(word in map(folded, member)) for member in scope.lineup.everyone for word in words]
    row = graph.multiply(scope.fighter_of(call.arguments[0], given[0]).index, graph.constant(len(words)))
    return Number(graph.look_up(table, graph.add(row, text.code)), is_truth=True)


FUNCTIONS = {
    **dict.fromkeys(("any", "best", "count", "highest", "lowest", "total"), _of_group),
    "named": _named,
}
