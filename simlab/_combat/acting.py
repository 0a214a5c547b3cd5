"""One action: the first that can be taken, or the one declared, on the best of its targets."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial, reduce

from simlab._combat.findings import ACTION
from simlab._combat.game import ALLY, ENEMY, FALLEN_ALLY, SELF, Action
from simlab._combat.groups import Among
from simlab._combat.order import lot_below
from simlab._combat.roles import ACTOR, ALLIES, ENEMIES, FALLEN_ALLIES, TARGET, Fighter
from simlab._combat.running import HURT, Change, attempt, note_first_hurt, tell, tell_news, write_back
from simlab._combat.scope import Scope
from simlab._combat.single import WOUNDS, outcomes, passed_on
from simlab._combat.tactics import preference, rank_of
from simlab._rules.context import Frame
from simlab._rules.graph import Value
from simlab._rules.meanings import Number
from simlab._rules.merging import guarded, looped

_GROUP_OF = {ENEMY: ENEMIES, ALLY: ALLIES, FALLEN_ALLY: FALLEN_ALLIES}
# Among so few, one small die divides evenly among any number who tie, which is quicker than a die for each.
_FEW = 6


@dataclass(frozen=True)
class Option:
    """An action that the actor might take."""

    code: int
    name: str
    action: Action
    can: Value
    target: Fighter | None = None
    """If there is only one that it could be on."""
    scores: Value | None = None
    """Otherwise, for each fighter: 0 if it cannot be taken on them, and else higher for a better target."""


def options_of(
    scope: Scope, actor: Fighter, where: Value, *, in_order: bool, scored: bool = True
) -> list[Option]:
    """With `in_order`, an action is considered only where none above it can be taken."""
    graph, found = scope.graph, []
    for code, (name, action) in enumerate(scope.game.actions.items(), 1):
        option = _option(scope, Option(code, name, action, where), actor, scored)
        if option.can.constant != 0 or not scope.prunes:
            found.append(option)
            where = graph.both(where, graph.not_(option.can)) if in_order else where
    return found


def _option(scope: Scope, option: Option, actor: Fighter, scored: bool) -> Option:
    graph, action, zero = scope.graph, option.action, scope.graph.constant(0)
    found: list[Option] = []

    def holds(target: Fighter) -> Value:
        with scope.naming(**{ACTOR: actor, TARGET: target}):
            return scope.holds(action.when, no_dice="when")

    def considered() -> dict[str, Value]:
        if action.on == SELF:
            found.append(replace(option, target=actor))
            return {"can": holds(actor)}
        among = Among(scope, actor, _GROUP_OF[action.on], TARGET)
        when = among.each(partial(holds, among.other))
        is_own = among.is_one and action.on == ALLY
        found.append(replace(option, target=(actor if is_own else among.other) if among.is_one else None))
        if scope.prunes and (among.is_one or not scored or when.constant == 0):
            return {"can": among.highest(when)}
        allowed = graph.both(among.includes, when) if when.axes else among.includes
        with scope.naming(**{ACTOR: actor, TARGET: among.other}):
            if action.prefer:
                prefer = action.prefer
                rank = guarded(
                    scope.context,
                    graph.both(allowed, when),
                    lambda: {"": rank_of(scope, prefer, scope.value(prefer, no_dice="prefer"))},
                ).get("", zero)
            elif action.on == ENEMY and scope.game.targeting and scored:
                rank = preference(scope, actor)
            else:
                rank = graph.constant(1)
        if among.is_one or not scored:
            return {"can": among.highest(when)}
        scores = graph.multiply(allowed, rank)
        can = graph.truth(scope.ranks.highest(scores))
        return {"scores": scores, "can": can if when.axes else graph.both(can, when)}

    with scope.naming(**{ACTOR: actor}):
        values = guarded(scope.context, option.can, considered)
    can = graph.both(option.can, values.get("can", zero))
    return replace(found[0] if found else option, can=can, scores=values.get("scores"))


def first_of(scope: Scope, options: list[Option]) -> Value:
    """The code of the first that can be taken, or 0."""
    graph = scope.graph
    return reduce(
        lambda rest, it: graph.select(it.can, graph.constant(it.code), rest), options[::-1], graph.constant(0)
    )


def declare(scope: Scope) -> None:
    """Each fighter who can act says what they will do."""
    graph, actor = scope.graph, scope.fighter(ACTOR, scope.ranks.everyone)
    able = graph.both(scope.is_in(actor), graph.not_(scope.is_surprised(actor)))
    options = options_of(scope, actor, able, in_order=False, scored=False)
    scope.columns[ACTION] = first_of(scope, [option for option in options if not option.action.interrupts])
    names = ["", *scope.game.actions]

    def declared(titles: list[str], codes: list[int]) -> str:
        return "Declared: " + "; ".join(
            f"{who}: {names[code]}" for who, code in zip(titles, codes, strict=True) if code
        )

    tell(scope, declared, scope.graph.applied(abs, [scope.columns[ACTION]], 0, len(names), 1))


def _choose(scope: Scope, scores: Value, where: Value, by_lot: bool) -> Fighter:
    """One of those with the best score."""
    graph, ranks, place = scope.graph, scope.ranks, scope.graph.constant(0)
    tied = graph.equal(scores, graph.larger(ranks.highest(scores), graph.constant(1)))
    most = max(map(len, ranks.sides))
    ties, faces = graph.known_within(ranks.total(tied), 0, most), math.lcm(*range(1, min(most, _FEW) + 1))

    def drawn() -> dict[str, Value]:
        if most > _FEW:
            return {"": lot_below(scope, "target", ties)}
        share = graph.multiply(lot_below(scope, "target", graph.constant(faces)), ties)
        return {"": graph.floor_divide(share, graph.constant(faces))}

    if by_lot:
        place = guarded(scope.context, where, drawn).get("", place)
    mask = ranks.nth(tied, place)
    return scope.fighter(TARGET, ranks.index_of(mask), mask)


def act(scope: Scope, actor: Fighter, taken: list[Option], by_lot: bool) -> None:
    """Each option's `can` says where it is taken, and no two are taken in one trial."""
    graph, zero = scope.graph, scope.graph.constant(0)
    scored = [(option.can, option.scores) for option in taken if option.scores]
    chosen = None
    if scored:
        scores = reduce(lambda rest, it: graph.select(it[0], it[1], rest), scored[1:], scored[0][1])
        chosen = _choose(scope, scores, reduce(graph.either, (can for can, _ in scored)), by_lot)
    changes: list[Change] = []
    later = []
    for option in taken:
        action, target = option.action, option.target or chosen
        if target is None:
            continue
        wanted = guarded(
            scope.context,
            option.can,
            lambda a=action: {"": scope.whole(a.targets, actor, no_dice="targets")},  # type: ignore[misc]
        ).get("", zero)
        where = graph.both(option.can, graph.less(zero, wanted))
        more = (
            zero
            if option.target
            else graph.multiply(where, graph.larger(graph.subtract(wanted, graph.constant(1)), zero))
        )
        names: dict[str, Number] = {}
        own, given = _strike(scope, option, where, actor, target, names, is_first=True)
        changes += own
        if more.constant != 0 or (action.splash and not scope.prunes):
            later.append(
                (
                    option,
                    more,
                    {name: replace(it, value=given[name]) for name, it in names.items() if name in given},
                )
            )
    _take_effect(scope, changes)
    for option, more, names in later:
        _strike_others(scope, option, actor, chosen, more, names, by_lot)


def _take_effect(scope: Scope, changes: list[Change]) -> None:
    write_back(scope, changes)
    if HURT in scope.columns:
        scope.columns[HURT] = scope.graph.known_within(scope.columns[HURT], 0, 1)
    if not scope.is_buffered:
        note_first_hurt(scope, scope.graph.constant(1))
        tell_news(scope)


def _strike(
    scope: Scope,
    option: Option,
    where: Value,
    actor: Fighter,
    target: Fighter,
    names: dict[str, Number],
    *,
    is_first: bool,
) -> tuple[list[Change], dict[str, Value]]:
    """The rule on one target. For the first, it fills in the `names` that the others start with."""
    graph, action = scope.graph, option.action
    assert scope.game.fight

    def heading(titles: list[str], who: int, whom: int) -> str:
        return f"{titles[who]}: {option.name}" + ("" if action.on == SELF else f" on {titles[whom]}")

    def work() -> Mapping[str, Value]:
        if is_first and action.before:
            tell(scope, lambda titles, who: f"{titles[who]}: {option.name}", actor.index)
            with scope.naming(**{ACTOR: actor}):
                names.update(passed_on(scope, action.before, scope.rules.run(action.before), action.rule))
        tell(scope, heading, actor.index, target.index, if_followed=bool(action.splash and not is_first))
        rule = (
            action.rule
            if is_first or not action.splash
            else replace(action.rule, body=action.splash, shown={})
        )
        left = scope.rules.run(rule.body, names)
        wounds = outcomes(scope, rule, left, (WOUNDS,)).get(WOUNDS)
        if is_first and action.splash:
            names.update(passed_on(scope, rule.body, left, replace(rule, body=action.splash, shown={})))
        found = {name: number.value for name, number in names.items()}
        return found | ({f"{HURT} target": graph.less(graph.constant(0), wounds.value)} if wounds else {})

    may_be_one = action.on in (ALLY, FALLEN_ALLY) and target is not actor
    changes, given = attempt(scope, where, work, actor, target, may_be_one=may_be_one)
    is_hurt = given.get(f"{HURT} target")
    if is_hurt and HURT in scope.columns and action.on == ENEMY and not scope.game.fight.hurt:
        changes.append(Change(target, HURT, graph.less(scope.own(target, HURT), is_hurt)))
    return changes, given


def _strike_others(
    scope: Scope,
    option: Option,
    actor: Fighter,
    first: Fighter | None,
    more: Value,
    names: dict[str, Number],
    by_lot: bool,
) -> None:
    """The targets after the first, by the scores that they had before it was struck."""
    graph, context, ranks = scope.graph, scope.context, scope.ranks
    assert scope.game.fight
    if not (option.scores and first and first.mask):  # it is only being checked
        _strike(scope, option, more, actor, option.target or actor, names, is_first=False)
        return

    def carry(scores: Value, left: Value) -> Value:
        carried = {**scope.columns, "scores": scores, "left": left}
        context.names |= {name: Number(value) for name, value in carried.items()}
        again = graph.both(graph.truth(left), graph.truth(ranks.highest(scores)))
        return again if finishes else graph.both(again, scope.goes_on())

    def carried() -> tuple[Value, Value]:
        values = {name: it.value for name, it in context.names.items() if isinstance(it, Number)}
        scope.columns = {name: values[name] for name in scope.columns}
        return values["scores"], values["left"]

    def strike() -> Value:
        scores, left = carried()
        target = _choose(scope, scores, graph.constant(1), by_lot)
        assert target.mask
        _take_effect(
            scope, _strike(scope, option, graph.constant(1), actor, target, names, is_first=False)[0]
        )
        fewer = graph.larger(graph.subtract(left, graph.constant(1)), graph.constant(0))
        return carry(graph.multiply(scores, graph.not_(target.mask)), fewer)

    finishes, outer = scope.game.fight.finish_turn, context.names
    context.names = {}
    with context.within(Frame(f"further {option.name}")):
        going_on = carry(
            graph.multiply(option.scores, graph.not_(first.mask)),
            graph.smaller(more, graph.constant(ranks.count)),
        )
        looped(context, option.action.targets.line, going_on, strike, may_not_end=False)
    carried()
    context.names = outer
