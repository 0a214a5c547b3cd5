"""A fight whose turns have phases, in each of which a fighter takes at most one action.

Those of equal initiative act in the same moment, on the state as it was when the moment began. What they add
to a value adds up, and of several values that are set the highest holds. So nothing depends on an order among
them, and a moment is one program however many act in it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from simlab._combat.assigning import bounds
from simlab._combat.findings import ADDED, OPENING, PHASE, PLACE, SET, name_in
from simlab._combat.game import ENEMY, Action
from simlab._combat.groups import Among
from simlab._combat.layout import STEP, actions_of
from simlab._combat.moments import FOE, GOES, MORE, PASSED, STANDING
from simlab._combat.order import shuffled
from simlab._combat.roles import ACTOR, ENEMIES, TARGET, Fighter, of_role
from simlab._combat.running import as_rows, cast, for_everyone, tell, tell_news
from simlab._combat.scope import Scope
from simlab._combat.single import passed_on
from simlab._combat.tactics import rank_of
from simlab._rules.graph import Value
from simlab._rules.meanings import Meaning, Number, Unset
from simlab._rules.merging import branched


def _in_rows(scope: Scope) -> tuple[Fighter, Fighter]:
    scope.ranks, scope.notes_changes = scope.ranks.in_rows, True
    scope.named = {role: scope.anyone(role) for role in (ACTOR, TARGET)}
    return scope.named[ACTOR], scope.named[TARGET]


def _noted(scope: Scope) -> dict[str, Value]:
    """What the rules have changed, and left for a splash."""
    wanted = (of_role(ACTOR, ""), of_role(TARGET, ""), MORE, PASSED)
    found = {name: it for name, it in scope.context.names.items() if name.startswith(wanted)}
    return {name: it.value for name, it in found.items() if isinstance(it, Number) and it.value.constant != 0}


def start(scope: Scope) -> None:
    assert scope.game.fight
    tell_news(scope)
    if scope.holds(scope.game.fight.lots, no_dice="[fight]").low:
        scope.columns[PLACE] = shuffled(scope, PLACE)
        tell(scope, partial(_lined_up, scope), as_rows(scope, scope.columns[PLACE]))
    for_everyone(scope, scope.graph.constant(1), "start_of_fight", body=scope.game.fight.start_of_fight)
    scope.columns[OPENING] = scope.graph.constant(0)


def _lined_up(scope: Scope, titles: list[str], places: list[int]) -> str:
    sides = [
        (name, side)
        for name, side in zip(scope.lineup.sides, scope.ranks.sides, strict=True)
        if len(side) > 1
    ]
    lines = (
        (name, ", ".join(titles[at] for at in sorted(side, key=places.__getitem__))) for name, side in sides
    )
    return " ".join(f"{name.capitalize()}'s line, by lot: {line}." for name, line in lines)


def at(moment: str, phase: int, scope: Scope) -> None:
    given, scope.columns[PHASE] = scope.columns[PHASE], scope.graph.constant(phase)
    is_first = moment == "start_of_turn"
    for_everyone(scope, scope.graph.constant(1) if is_first else scope.goes_on(), moment)
    scope.columns[PHASE] = given


def aim(scope: Scope) -> dict[str, Value]:
    assert scope.game.fight
    actor, node = _in_rows(scope)[0], scope.game.fight.target
    among = Among(scope, actor, ENEMIES, TARGET)
    with scope.naming(**{ACTOR: actor, TARGET: among.other}):
        scores = among.each(lambda: rank_of(scope, node, scope.value(node, no_dice="target")))
    return {FOE: among.best(scores).index}


def deed(scope: Scope) -> dict[str, Value]:
    """The first action that can be taken."""
    assert scope.game.fight
    actor, target = _in_rows(scope)
    cast(scope, [actor, target], with_shared=False)
    each_action = scope.game.fight.each_action

    def first_of(actions: Sequence[tuple[str, Action]]) -> Meaning:
        if not actions:
            return Unset()
        can = scope.holds(actions[0][1].when, no_dice="when")
        return branched(
            scope.context, can, partial(_take, scope, *actions[0]), partial(first_of, actions[1:])
        )

    with scope.context.within(scope.context.frame, told=False):
        scope.rules.run(each_action)
    first_of(list(scope.game.actions.items()))
    return _noted(scope)


def _take(scope: Scope, name: str, action: Action) -> Meaning:
    graph, names = scope.graph, scope.context.names
    _head(scope, name if action.on != ENEMY else f"{name} on", action.on == ENEMY)
    wanted = scope.whole(action.targets, scope.named[ACTOR], no_dice="targets")
    more = graph.larger(graph.subtract(wanted, graph.constant(1)), graph.constant(0))
    given = passed_on(scope, action.before, scope.rules.run(action.before), action.rule)
    left = scope.rules.run(action.rule.body, given)
    if action.splash:
        given |= passed_on(scope, action.rule.body, left, replace(action.rule, body=action.splash, shown={}))
    names = scope.context.names
    names[MORE + name] = Number(graph.smaller(more, graph.constant(max(map(len, scope.ranks.sides)) - 1)))
    names |= {f"{PASSED}{name}:{key}": number for key, number in given.items()}
    return Unset()


def _head(scope: Scope, doing: str, has_target: bool, *, if_followed: bool = False) -> None:
    def heading(titles: list[str], phase: int, who: int, whom: int) -> str:
        return f"Phase {phase}, {titles[who]}: {doing}" + (f" {titles[whom]}" if has_target else "")

    fighters = (fighter.index for fighter in scope.named.values())
    tell(scope, heading, scope.columns[PHASE], *fighters, if_followed=if_followed)


def splash(name: str, deed: Mapping[str, Value], scope: Scope) -> dict[str, Value]:
    action, prefix = scope.game.actions[name], f"{PASSED}{name}:"
    if MORE + name not in deed and scope.prunes:
        return {}
    cast(scope, _in_rows(scope), with_shared=False)
    given: dict[str, Meaning] = dict.fromkeys(action.passes, Unset())
    for column, value in deed.items():
        if column.startswith(prefix):
            given[column.removeprefix(prefix)] = Number(scope.graph.input(column, value.low, value.high))
    _head(scope, f"the same {name} on", True, if_followed=True)
    scope.rules.run(action.splash or action.rule.body, given)
    return _noted(scope)


def settle(changes: Mapping[str, tuple[int, int]], scope: Scope) -> None:
    """What was set takes effect, then what was added, and then everyone reacts."""
    graph, findings = scope.graph, scope.findings
    for name, span in sorted(changes.items(), key=lambda pair: pair[0].startswith(ADDED)):
        column, change = name.removeprefix(ADDED).removeprefix(SET), graph.input(name, *span, 1)
        scope.uses.all.add(column)
        if column not in findings.spans:
            continue
        was, (least, most) = scope.columns[column], findings.spans[column]
        if name.startswith(SET):
            value = graph.select(graph.truth(change), graph.add(change, graph.constant(least - 1)), was)
        else:
            low, high = bounds(scope, scope.all, name_in(column))
            value = graph.larger(graph.smaller(graph.add(was, change), high), low)
        scope.columns[column] = graph.known_within(value, least, most)
    for_everyone(scope, graph.constant(1), "after_action")
    tell_news(scope)


def moments_of(scope: Scope) -> NDArray[np.intp]:
    """The moment of a phase in which each fighter acts, from 0, as [fighter, case]."""
    assert scope.game.fight
    node = scope.game.fight.initiative
    level = rank_of(scope, node, scope.value(node, scope.all, no_dice="initiative"))
    if level.constant is None and not level.known:
        raise node.error("with phases, initiative is the same all through a fight; use only stats")
    levels = level.known.numbers if level.known else np.ones((1, 1), int)
    return np.stack([np.unique(-own, return_inverse=True)[1] for own in levels.T], 1)


def choice(scope: Scope) -> dict[str, Value]:
    """Who acts in the moment that STEP numbers."""
    graph, standing, moments = scope.graph, scope.is_in(scope.all), moments_of(scope)
    goes = graph.both(graph.both(standing, scope.goes_on()), graph.truth(actions_of(scope, scope.all)))
    if moments.any():
        goes = graph.both(goes, graph.equal(graph.table(moments, scope.ranks.everyone), scope.columns[STEP]))
    return {GOES: goes, STANDING: standing}
