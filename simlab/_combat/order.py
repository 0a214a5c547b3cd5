"""Initiative: which of the turn's steps each fighter has."""

from functools import cache, partial
from itertools import groupby

from simlab._combat.findings import OPENING
from simlab._combat.game import REROLL
from simlab._combat.layout import KEPT_LEVEL, KEPT_LOT, LEVEL_WITH, RANK, SLOT, WAITS, Layout
from simlab._combat.roles import ACTOR, Fighter
from simlab._combat.running import as_rows, at_once, tell, titles_of
from simlab._combat.scope import Scope
from simlab._combat.tactics import rank_of
from simlab._dice.die import Die
from simlab._rules import numbers
from simlab._rules.context import Frame
from simlab._rules.graph import Value
from simlab._rules.meanings import Number, Ratio
from simlab._rules.merging import guarded, looped


@cache
def _die_below(count: int) -> Die:
    return Die.with_faces(range(max(count, 1)))


def lot_below(scope: Scope, name: str, count: Value) -> Value:
    return scope.graph.roll(
        f"{scope.context.frame.address}/{name}", _die_below, [count], 0, max(count.high, 1) - 1
    )


def shuffled(scope: Scope, name: str) -> Value:
    return scope.ranks.shuffled(
        lambda count: lot_below(scope, f"{name} {count}", scope.graph.constant(count))
    )


def _initiative(scope: Scope, matters: Value, title: str) -> tuple[Value, bool]:
    """Each fighter's, from 1 up, and whether it is rolled. A replay tells it where it `matters`."""
    assert scope.game.fight
    node, context, ranks = scope.game.fight.initiative, scope.context, scope.ranks

    def own(fighter: Fighter, told_as: str = "") -> dict[str, Value]:
        amount = scope.rules.reader.as_amount(node, scope.meaning(node, fighter, told_as=told_as))
        return dict(zip(("top", "bottom"), numbers.parts(context, amount), strict=True))

    if found := at_once(scope, partial(own, scope.fighter(ACTOR, ranks.everyone)), is_told=False):
        return rank_of(scope, node, Ratio(*found.values())), False
    parts = []
    for number, name in enumerate(titles_of(scope.lineup)):
        scope.count_size()
        with context.within(Frame(f"initiative of {number}")):
            work, is_told = (
                partial(own, scope.at(number), f"{title}, {name}: "),
                ranks.of(matters, scope.at(number).index),
            )
            found = guarded(context, is_told, work) if scope.teller and is_told.constant is None else work()
        parts.append((found["top"], scope.graph.larger(found["bottom"], scope.graph.constant(1))))
    top, bottom = (ranks.stacked(rows) for rows in zip(*parts, strict=True))
    return rank_of(scope, node, Ratio(top, bottom)), bool(top.known is None and top.constant is None)


def _level(scope: Scope, layout: Layout, counts: Value) -> Value:
    """Higher for those who go sooner. Only ties among those who count are rerolled."""
    graph, ranks, context = scope.graph, scope.ranks, scope.context
    level, is_rolled = _initiative(scope, counts, "Initiative")
    if (first := scope.lineup.side_named("first")) is not None:
        is_first = graph.both(
            graph.equal(ranks.is_blue(ranks.everyone), graph.constant(first)), scope.columns[OPENING]
        )
        level = graph.add(level, graph.multiply(is_first, graph.constant(level.high)))
    if layout.ties != REROLL or not is_rolled:
        return level

    def any_tie(scores: Value) -> Value:
        scores = graph.multiply(scores, counts)
        ahead = ranks.ahead(scores)
        context.names["level"] = Number(graph.subtract(graph.constant(ranks.count), ahead))
        level_with = graph.subtract(ranks.ahead(scores, or_level=True), ahead)
        tied = graph.both(counts, graph.less(graph.constant(1), level_with))
        context.names["tied"] = Number(tied)
        return ranks.highest(tied)

    def reroll() -> Value:
        so_far, tied = context.names["level"], context.names["tied"]
        assert isinstance(so_far, Number) and isinstance(tied, Number)
        again = _initiative(scope, tied.value, "Reroll")[0]
        return any_tie(graph.add(graph.multiply(so_far.value, graph.constant(again.high)), again))

    assert scope.game.fight
    looped(context, scope.game.fight.initiative.line, any_tie(level), reroll, may_not_end=False)
    found = context.names.pop("level")
    assert isinstance(found, Number)
    return found.value


def put_in_order(scope: Scope, layout: Layout) -> None:
    graph, ranks, columns = scope.graph, scope.ranks, scope.columns
    assert scope.game.fight
    steps_each = graph.table(layout.steps_each, ranks.everyone)
    count, one, is_kept = graph.constant(ranks.count), graph.constant(1), scope.game.fight.initiative_once
    counts = one if layout.all_may_go else scope.is_in(scope.all)
    listed = (
        ranks.everyone if layout.leader else graph.subtract(graph.constant(ranks.count - 1), ranks.everyone)
    )

    def rolled() -> dict[str, Value]:
        level, lot = _level(scope, layout, one if is_kept else counts), listed
        if layout.shuffles:
            lot = shuffled(scope, "lot")
        if is_kept:  # only the order is kept, so that the exact engine has few states
            keys = level if layout.is_together else graph.add(graph.multiply(level, count), lot)
            level, lot = (
                graph.subtract(count, ranks.ahead(keys)),
                lot if layout.is_together else listed,
            )
        return {KEPT_LEVEL: level, KEPT_LOT: lot}

    def slots(level: Value, lot: Value) -> dict[str, Value]:
        level = graph.multiply(level, counts)
        keys = graph.add(graph.multiply(level, count), lot)
        found = {RANK: ranks.ahead(keys), SLOT: ranks.ahead(keys, steps_each)}
        group = found[RANK]
        if layout.is_together:
            # Those who tie take their first actions together, and then their second ones.
            group, upto = ranks.ahead(level), ranks.ahead(level, or_level=True)
            found[SLOT] = graph.add(found[RANK], graph.multiply(group, graph.subtract(steps_each, one)))
            found[LEVEL_WITH] = graph.known_within(graph.subtract(upto, group), 0, ranks.count)
            found[WAITS] = graph.less(graph.add(found[RANK], one), upto)
        tell(scope, _described, *(as_rows(scope, value) for value in (found[RANK], group, counts)))
        return found

    if is_kept:
        for name, value in guarded(scope.context, columns[OPENING], rolled).items():
            columns[name] = value if value.known else graph.select(columns[OPENING], value, columns[name])
    work = (
        partial(slots, columns[KEPT_LEVEL], columns[KEPT_LOT])
        if is_kept
        else lambda: slots(*rolled().values())
    )
    columns |= guarded(scope.context, one, work)


def _described(titles: list[str], ranks: list[int], groups: list[int], counts: list[int]) -> str:
    order = sorted((at for at in range(len(titles)) if counts[at]), key=ranks.__getitem__)
    together = ([titles[at] for at in group] for _, group in groupby(order, groups.__getitem__))
    return "Order: " + ", ".join(
        " and ".join(names) + (" at once" if len(names) > 1 else "") for names in together
    )
