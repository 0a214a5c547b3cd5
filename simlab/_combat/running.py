"""Running a rule on some fighters, and writing what it changes back into the whole columns."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from simlab._combat.assigning import bounds
from simlab._combat.findings import ACTION, COMING, column_of, is_shared, name_in
from simlab._combat.game import PROFILE
from simlab._combat.lineup import Lineup
from simlab._combat.roles import ACTOR, TARGET, Fighter
from simlab._combat.scope import Scope
from simlab._rules.context import Frame
from simlab._rules.graph import NeedsOneFighter, Value
from simlab._rules.meanings import Meaning, Number
from simlab._rules.merging import guarded
from simlab._rules.syntax import Body

HURT, FIRST_HURT = "hurt", "first hurt"
"""Who has been wounded in this moment; and the first side to be, from 1, or 3 for both or a fatal wound."""


class Change(NamedTuple):
    fighter: Fighter | None
    column: str
    amount: Value


Work = Callable[[], Mapping[str, Value] | None]


def cast(scope: Scope, fighters: Sequence[Fighter], *, with_shared: bool = True) -> list[Change]:
    """Give a rule its own copies of these fighters' state. Each comes back with its value as the `amount`."""
    found, names = [], dict[str, Meaning]()
    for column, whole in scope.columns.items():
        if column.removeprefix(COMING) not in scope.findings.starts and column != ACTION:
            continue
        for owner in ([None] if with_shared else []) if is_shared(column) else fighters:
            own = scope.ranks.of(whole, owner.index, owner.mask) if owner and whole.axes else whole
            found.append(Change(owner, column, own))
            names[scope.key(owner, column)] = Number(own)
    scope.context.names, scope.cast = names, list(fighters)
    scope.count_size(len(found))
    return found


def attempt(
    scope: Scope,
    taken: Value,
    work: Work,
    actor: Fighter,
    target: Fighter | None = None,
    *,
    may_be_one: bool = False,
    with_shared: bool = True,
) -> tuple[list[Change], dict[str, Value]]:
    """What some work would change where it is `taken`, and the values that it gives: 0 elsewhere."""
    graph, context = scope.graph, scope.context
    if taken.constant == 0 and scope.prunes:
        return [], {}
    names, fighters = context.names, [actor] if target in (None, actor) else [actor, target]
    copies = cast(scope, [fighter for fighter in fighters if fighter], with_shared=with_shared)
    if scope.is_buffered:
        copies = [copy for copy in copies if COMING + copy.column not in scope.columns]

    def amounts() -> Mapping[str, Value]:
        found = {f"gives {name}": value for name, value in (work() or {}).items()}
        for at, (owner, column, was) in enumerate(copies):
            if isinstance(now := context.names[scope.key(owner, column)], Number) and now.value is not was:
                found[str(at)] = graph.subtract(now.value, was)
        return found

    scope.may_be_one = may_be_one
    try:
        with scope.naming(**{ACTOR: actor}, **({TARGET: target} if target else {})):
            found = {
                name: graph.multiply(taken, value) for name, value in guarded(context, taken, amounts).items()
            }
    finally:
        scope.cast, scope.may_be_one, context.names = [], False, names
    changes = [copies[int(at)]._replace(amount=amount) for at, amount in found.items() if at.isdigit()]
    if may_be_one and target:  # the actor's amounts then say it all
        is_other = graph.not_(graph.equal(actor.index, target.index))
        changes = [
            c._replace(amount=graph.multiply(c.amount, is_other)) if c.fighter is target else c
            for c in changes
        ]
    return changes, {
        name.removeprefix("gives "): value for name, value in found.items() if not name.isdigit()
    }


def write_back(scope: Scope, changes: Iterable[Change]) -> None:
    """The changes must be of different fighters or trials, so that each column stays within its span."""
    graph, ranks, findings = scope.graph, scope.ranks, scope.findings
    merged: dict[tuple[Any, ...], Change] = {}
    for change in changes:
        fighter = change.fighter
        key = change.column, fighter and fighter.index, fighter and fighter.mask
        merged[key] = (
            change._replace(amount=graph.add(merged[key].amount, change.amount)) if key in merged else change
        )
    sums: dict[str, Value] = {}
    for fighter, column, amount in merged.values():
        if fighter and fighter.index is not ranks.everyone:
            amount = graph.multiply(fighter.mask or ranks.mask_of(fighter.index), amount)
        sums[column] = graph.add(sums.get(column, scope.columns[column]), amount)
        wounds = scope.game.fight and column.removeprefix(COMING) == column_of(scope.game.fight.hurt)
        if HURT in scope.columns and wounds:
            scope.columns[HURT] = graph.either(scope.columns[HURT], graph.less(graph.constant(0), amount))
    for column, value in sums.items():
        own = column.removeprefix(COMING)
        if own in findings.spans:
            span = findings.span_of(own) if own == column else findings.coming_span(own)
            value = graph.known_within(value, *span)
        scope.columns[column] = (
            value if own in findings.spans or own not in findings.starts else scope.columns[column]
        )


def perform(scope: Scope, taken: Value, body: Body, actor: Fighter, heading: str) -> None:
    """Run a rule that has no target."""
    if body:
        write_back(scope, attempt(scope, taken, partial(_headed, scope, body, actor, heading), actor)[0])
        tell_news(scope)


def _headed(scope: Scope, body: Body, actor: Fighter, heading: str, *, if_followed: bool = False) -> None:
    tell(scope, lambda titles, who: f"{titles[who]}: {heading}", actor.index, if_followed=if_followed)
    scope.rules.run(body)


def perform_quietly(scope: Scope, body: Body, actor: Fighter, heading: str) -> None:
    """As part of some other work. A replay leaves it out unless it changes something."""
    teller, graph, before = scope.teller, scope.graph, scope.context.names.copy()
    if teller is None:
        scope.rules.run(body)
        return
    marks: list[int] = []
    tell(scope, lambda _: marks.append(len(teller.lines)))
    _headed(scope, body, actor, heading, if_followed=True)
    pairs = ((was, scope.context.names[key]) for key, was in before.items())
    kept = [
        graph.equal(was.value, now.value)
        for was, now in pairs
        if isinstance(was, Number) and isinstance(now, Number)
    ]

    def drop(_: object, *are_kept: int) -> None:
        if all(are_kept):
            del teller.lines[marks[-1] :]

    tell(scope, drop, *kept)


def for_everyone(
    scope: Scope, taken: Value, moment: str, among: range | None = None, body: Body = ()
) -> None:
    """All follow one of the [everyone] rules, from the same state."""
    graph, ranks, context = scope.graph, scope.ranks, scope.context
    if not (body := body or scope.game.everyone.get(moment, ())):
        return

    def changes_of(fighter: Fighter, where: Value) -> list[Change]:
        work = partial(perform_quietly, scope, body, fighter, moment.replace("_", " "))
        return attempt(scope, where, work, fighter, with_shared=False)[0]

    is_buffered, scope.is_buffered = scope.is_buffered, False
    columns, scope.columns = (
        scope.columns,
        {c: v for c, v in scope.columns.items() if not c.startswith(COMING)},
    )
    changes = (
        None
        if among
        else at_once(scope, partial(changes_of, scope.fighter(ACTOR, ranks.everyone, is_own=True), taken))
    )
    if changes is None:
        rows: dict[str, list[Value]] = {}
        for number in among or range(ranks.count):
            with context.within(Frame(f"{moment} of {number}")):
                for _, column, amount in changes_of(scope.at(number), taken):
                    rows.setdefault(column, [graph.constant(0)] * ranks.count)[number] = amount
        changes = [Change(scope.all, column, ranks.stacked(amounts)) for column, amounts in rows.items()]
    scope.columns, scope.is_buffered = columns, is_buffered
    write_back(scope, changes)
    tell_news(scope)


def at_once(scope: Scope, work: Callable[[], Any], *, is_told: bool = True) -> Any:
    """Some work on all fighters at once, or None if it rolls, decides or is told, and so needs each alone."""
    graph, context = scope.graph, scope.context
    effects, names = len(graph.block.effects), context.names
    graph.is_for_all, graph.rolls_for = True, scope.ranks.count if scope.lineup.has_phases else 0
    with suppress(NeedsOneFighter):
        try:
            if not (scope.teller and is_told):
                return work()
        finally:
            graph.is_for_all = False
    del graph.block.effects[effects:]
    context.names = names
    return None


def settle(scope: Scope, is_over: Value) -> None:
    """Where a moment is over, what was done in it takes effect, and everyone reacts."""
    graph, columns, findings = scope.graph, scope.columns, scope.findings
    waiting = {
        column.removeprefix(COMING): value for column, value in columns.items() if column.startswith(COMING)
    }
    settled = {}
    for column, coming in waiting.items():
        if column in findings.two_way:
            low, high = bounds(scope, None if is_shared(column) else scope.all, name_in(column))
            coming = graph.known_within(
                graph.larger(graph.smaller(coming, high), low), *findings.span_of(column)
            )
        settled[column] = graph.select(is_over, coming, columns[column])
    columns |= settled
    tell_news(scope)
    note_first_hurt(scope, is_over)
    for_everyone(scope, is_over, "after_action")
    for column, coming in waiting.items():
        if column in findings.two_way or scope.columns[column] is not settled[column]:
            scope.columns[COMING + column] = graph.select(is_over, scope.columns[column], coming)


def note_first_hurt(scope: Scope, is_over: Value) -> None:
    graph, columns = scope.graph, scope.columns
    if HURT not in columns:
        return
    red, blue = (scope.ranks.highest(columns[HURT], 0, side) for side in scope.ranks.sides)
    has_fallen = graph.either(
        *(graph.less(up, hurt) for up, hurt in zip(scope.standing(), (red, blue), strict=True))
    )
    sides = graph.add(red, graph.add(blue, blue))
    first = graph.multiply(is_over, graph.select(has_fallen, graph.constant(3), sides))
    columns[FIRST_HURT] = graph.select(graph.truth(columns[FIRST_HURT]), columns[FIRST_HURT], first)
    columns[HURT] = graph.both(columns[HURT], graph.not_(is_over))


def titles_of(lineup: Lineup) -> list[str]:
    """Each fighter's name in a replay, with their side if it is needed and a profile that it does not say."""
    names = [member.name for member in lineup.everyone]
    if len(set(names)) < len(names):
        names = [
            f"{side} {member.name}"
            for side, own in zip(lineup.sides, lineup.members, strict=True)
            for member in own
        ]
    if not (profile := lineup.stats.get(PROFILE)):
        return names
    kinds = [profile.options[code] for code in np.broadcast_to(profile.numbers[:, 0], len(names))]
    return [f"{name} ({kind})" if kind not in name else name for name, kind in zip(names, kinds, strict=True)]


def tell(
    scope: Scope, text: Callable[..., str | None], *values: Value, indent: int = 1, if_followed: bool = False
) -> None:
    """In a replay, say something from the fighters' titles and some values, each a number or a list."""
    if (teller := scope.teller) is None:
        return
    titles = titles_of(scope.lineup)

    def say(*columns: Any) -> Any:
        given = zip(values, map(np.ravel, columns), strict=True)
        numbers = [
            np.broadcast_to(own, len(titles)).tolist() if value.axes else int(own[0]) for value, own in given
        ]
        if said := text(titles, *numbers):
            teller.say(indent, said, if_followed=if_followed)
        return np.zeros(1, np.int8)

    scope.graph.act(say, values or [], 0, 0)


def as_rows(scope: Scope, value: Value) -> Value:
    """A value that `tell` gives as a list, even if it is the same for all."""
    return scope.graph.applied(np.atleast_1d, [value], value.low, value.high + 1, 1)


def tell_news(scope: Scope) -> None:
    """Who has gone out or come back since this was last told."""
    if (teller := scope.teller) is None:
        return

    def news(titles: list[str], now: list[int]) -> str:
        before, teller.standing = teller.standing or now, now
        changed = [at for at, was in enumerate(before) if now[at] != was]
        return " ".join(f"{titles[at]} is {'back in' if now[at] else 'out'}." for at in changed)

    tell(scope, news, as_rows(scope, scope.is_in(scope.all)), indent=2)
