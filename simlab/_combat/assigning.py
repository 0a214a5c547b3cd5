"""A rule's change to state: held within its bounds, and noted for what it shows of the state's range."""

from typing import TYPE_CHECKING

from simlab import _limits as limits
from simlab._combat.findings import ADDED, COMING, SET, column_of
from simlab._combat.roles import HEADCOUNTS, Fighter, of_role
from simlab._protocol import fields
from simlab._rules.context import Addition
from simlab._rules.graph import Value
from simlab._rules.meanings import Number
from simlab._rules.syntax import Node

if TYPE_CHECKING:
    from simlab._combat.scope import Scope


def bounds(scope: "Scope", fighter: Fighter | None, name: str) -> tuple[Value, Value]:
    graph, game = scope.graph, scope.game
    if name in game.state and (fighter is None) == game.state[name].is_shared:
        low, high = (game.state[name].low, game.state[name].high)
        return scope.whole(low, fighter, no_dice="[state]"), scope.whole(high, fighter, no_dice="[state]")
    setting = fields.Whole(None, 0, limits.NUMBER.most) if fighter else game.scenario[name]
    assert isinstance(setting, fields.Whole)
    return graph.constant(setting.low), graph.constant(setting.high)


def assign_outer(scope: "Scope", name: str, value: Value, added: Value | None, node: Node) -> None:
    if name not in scope.game.shared:
        is_whole = isinstance(scope.game.scenario.get(name), fields.Whole)
        how = ", or give it from and to under [scenario]" if is_whole else ""
        raise node.error(f"a rule cannot change {name}; use another name{how}")
    _change(scope, None, name, value, added, node)


def assign(
    scope: "Scope", fighter: Fighter, name: str, value: Value, added: Value | None, node: Node
) -> None:
    if name in HEADCOUNTS and name not in scope.own_names():
        raise node.error(f"{name} is counted from who is in; change the state that `out` reads")
    if name in scope.game.lists:
        raise node.error(f"{name} is a list; change one item, as in {node.text}[0]")
    if name not in scope.game.changing:
        raise node.error(f"{name} is a stat, which stays as it is; put what changes in a fight under [state]")
    _change(scope, fighter, name, value, added, node)


def _change(
    scope: "Scope", fighter: Fighter | None, name: str, value: Value, added: Value | None, node: Node
) -> None:
    graph, names, column = scope.graph, scope.context.names, column_of(name, fighter is None)
    if scope.key(fighter, column) not in names or not scope.cast or (fighter and fighter not in scope.cast):
        raise node.error(f"a formula or rule here cannot change {node.text}; change it in an action's rule")
    low, high = bounds(scope, fighter, name)
    if name in scope.game.state and scope.game.state[name].is_truth:
        value, added = graph.truth(value), None
    left = {column: graph.larger(graph.smaller(value, high), low)}
    scope.changes += 1
    was, is_own = scope.unseen(fighter, column), bool(fighter and fighter.is_actors_own)
    if left[column] is was and (added or column not in scope.findings.spans):
        return
    scope.findings.note_change(column, left[column], added, (low.low, high.high))
    scope.context.additions.append(
        Addition(scope.key(fighter, column), graph.block, added, (low.low, high.high))
    )
    if fighter and scope.notes_changes:
        _note(scope, fighter, column, left[column], added)
    if scope.is_buffered:
        scope.findings.changed_in_steps.add(column)
    if added:
        scope.uses.added_to.add(column)
    else:
        scope.uses.set_to[column].add((is_own, left[column].constant))
    if not is_own:
        scope.uses.of_others.add(column)
    if scope.key(fighter, coming := COMING + column) in names:
        left[coming] = left[column]
        if added:
            if column in scope.findings.two_way:
                low, high = map(graph.constant, scope.findings.coming_span(column))
            left[coming] = graph.larger(
                graph.smaller(graph.add(scope.own(fighter, coming), added), high), low
            )
    for each, new in left.items():
        for other in scope.cast if fighter else ():
            if other is not fighter and scope.may_be_one:
                same = graph.equal(scope.cast[0].index, scope.cast[1].index)
                names[scope.key(other, each)] = Number(graph.select(same, new, scope.own(other, each)))
        names[scope.key(fighter, each)] = Number(new)


def _note(scope: "Scope", fighter: Fighter, column: str, value: Value, added: Value | None) -> None:
    graph, names, key = scope.graph, scope.context.names, of_role(fighter.role, ADDED + column)
    so_far = names.get(key)
    scope.context.additions.append(Addition(key, graph.block, added))
    if added:
        names[key] = Number(graph.add(so_far.value, added) if isinstance(so_far, Number) else added)
        return
    below = graph.constant(scope.findings.span_of(column)[0] - 1)
    names[of_role(fighter.role, SET + column)] = Number(graph.subtract(value, below))
    if so_far:
        names[key] = Number(graph.constant(0))
