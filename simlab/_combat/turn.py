"""The parts of a turn, each as the changes that it makes to a scope's columns.

Initiative gives each fighter a slot for each action that they could have. Every step of the turn is then the
same program, run for whoever has that slot in each trial.
"""

from dataclasses import replace
from functools import partial, reduce

from simlab._combat.acting import Option, act, declare, first_of, options_of
from simlab._combat.findings import ACTION, COMING, OPENING, PLACE, column_of, is_shared, name_in
from simlab._combat.layout import (
    ACTED,
    HAD,
    LEFT,
    LEVEL_WITH,
    RANK,
    SLOT,
    STEP,
    STEPS_TAKEN,
    WAITS,
    Layout,
    actions_of,
    buys_extra,
)
from simlab._combat.order import put_in_order, shuffled
from simlab._combat.roles import ACTOR, Fighter
from simlab._combat.running import (
    Change,
    attempt,
    for_everyone,
    note_first_hurt,
    perform,
    perform_quietly,
    settle,
    tell,
    tell_news,
    write_back,
)
from simlab._combat.scope import Scope
from simlab._combat.starting import worded
from simlab._rules.context import Frame
from simlab._rules.graph import Value
from simlab._rules.merging import guarded


def waits_for_moment(scope: Scope, column: str) -> bool:
    """Whether simultaneous actions change a copy of it, which multiplies the exact engine's states."""
    tracked = scope.game.state.get(name_in(column))
    is_at_once = tracked and tracked.is_shared == is_shared(column) and tracked.at_once
    return scope.findings.could_be_seen_early(column) and not is_at_once


def opening(scope: Scope, layout: Layout) -> None:
    graph, columns, rules, one = scope.graph, scope.columns, scope.game.fight, scope.graph.constant(1)
    assert rules
    if rules.intro:
        values, text = worded(scope, rules.intro, None)
        tell(scope, lambda _, is_opening, *numbers: is_opening and text(*numbers), columns[OPENING], *values)
    tell_news(scope)
    if layout.by_lot:
        draws = graph.both(columns[OPENING], scope.holds(rules.lots, no_dice="[fight]"))
        line = guarded(scope.context, draws, lambda: {"": shuffled(scope, PLACE)}).get("", columns[PLACE])
        columns[PLACE] = graph.select(draws, line, columns[PLACE])
    for number in range(scope.ranks.count if rules.start_of_fight else 0):
        fighter = scope.at(number)
        with scope.context.within(Frame(f"start of {number}")):
            work = partial(perform_quietly, scope, rules.start_of_fight, fighter, "start of fight")
            write_back(
                scope, attempt(scope, graph.both(columns[OPENING], scope.is_in(fighter)), work, fighter)[0]
            )
    if rules.declared and scope.lineup.analysis != "ttk":
        declare(scope)
    for_everyone(scope, one, "start_of_turn")
    if scope.lineup.analysis != "ttk":
        put_in_order(scope, layout)
    for_everyone(scope, one, "after_initiative")
    if layout.is_together:
        scope.uses.all |= scope.findings.changed_in_steps
        waiting = (column for column in scope.findings.spans if waits_for_moment(scope, column))
        scope.columns |= {COMING + column: scope.columns[column] for column in waiting}


def _in_slot(scope: Scope, column: str) -> Fighter:
    mask = scope.graph.equal(scope.columns[column], scope.columns[STEP])
    return scope.fighter(ACTOR, scope.ranks.index_of(mask), mask, is_own=True)


def _put(scope: Scope, fighter: Fighter, column: str, value: Value) -> None:
    graph, whole = scope.graph, scope.columns[column]
    scope.columns[column] = graph.select(fighter.mask or scope.ranks.mask_of(fighter.index), value, whole)


def step(scope: Scope, layout: Layout, fixed_actor: int | None = None) -> None:
    """One action of one fighter. Their first also begins their go, and their last ends it."""
    graph, game, rules, one = scope.graph, scope.game, scope.game.fight, scope.graph.constant(1)
    assert rules
    scope.is_buffered, is_long = layout.is_together, layout.most_steps > 1
    actor = _in_slot(scope, SLOT) if fixed_actor is None else scope.at(fixed_actor, is_own=True)
    is_here, has_begun = scope.ranks.highest(actor.mask) if actor.mask and is_long else one, graph.constant(0)

    def can_go_on() -> Value:
        return graph.both(scope.is_in(actor), one if rules.finish_turn else scope.goes_on())

    if is_long:
        has_begun = graph.truth(scope.own(actor, STEPS_TAKEN))
    begins = graph.both(graph.both(is_here, graph.not_(has_begun)), can_go_on())
    had = {
        name: graph.both(begins, graph.truth(scope.own(actor, column_of(name)))) for name in game.conditions
    }
    for position, (name, condition) in enumerate(game.conditions.items()):
        suffers = had[name]
        if position and condition.each_turn:
            still = graph.truth(scope.own(actor, column_of(name)))
            suffers = graph.both(graph.both(suffers, still), one if rules.finish_turn else scope.goes_on())
        perform(scope, suffers, condition.each_turn, actor, name)
    left = _granted(scope, layout, actor, begins, had) if fixed_actor != 1 else graph.constant(0)
    if is_long:
        left = graph.select(has_begun, scope.own(actor, LEFT), left)
        had = {name: graph.either(has, scope.own(actor, HAD + name)) for name, has in had.items()}
    acts = graph.both(graph.truth(left), can_go_on())
    _take_action(scope, layout, actor, acts, graph.not_(has_begun), graph.equal(left, one))
    goes_on = graph.both(acts, graph.less(one, left))
    ends = graph.both(graph.not_(goes_on), one if rules.finish_turn or not had else scope.goes_on())
    _count_down(scope, actor, {name: graph.both(has, ends) for name, has in had.items()})
    is_over = graph.not_(scope.own(actor, WAITS)) if scope.is_buffered else one
    if is_long:
        taken = graph.add(scope.own(actor, STEPS_TAKEN), one)
        kept = {HAD + name: graph.both(has, goes_on) for name, has in had.items()}
        kept[LEFT] = graph.multiply(goes_on, graph.larger(graph.subtract(left, one), graph.constant(0)))
        if scope.columns[STEPS_TAKEN].axes:
            kept[STEPS_TAKEN] = graph.smaller(taken, graph.constant(layout.most_steps))
            for column, value in kept.items():
                _put(scope, actor, column, value)
        else:
            scope.columns |= kept | {STEPS_TAKEN: goes_on}
        if fixed_actor is None:
            _move_slot_on(scope, layout, actor, goes_on, taken)
    settle(scope, is_over)


def _move_slot_on(scope: Scope, layout: Layout, actor: Fighter, goes_on: Value, taken: Value) -> None:
    """One who acts with others keeps every slot, since the moment ends with the last of them."""
    graph, slots, last = scope.graph, scope.columns[SLOT], scope.columns[STEP].high
    stride = goes_on
    if scope.is_buffered:
        stride = graph.multiply(
            graph.less(taken, graph.constant(layout.most_steps)), scope.own(actor, LEVEL_WITH)
        )
    assert actor.mask
    scope.columns[SLOT] = graph.known_within(graph.add(slots, graph.multiply(actor.mask, stride)), 0, last)


def _granted(scope: Scope, layout: Layout, actor: Fighter, begins: Value, had: dict[str, Value]) -> Value:
    """How many actions a go that begins has, with the extra one that may be bought."""
    graph, zero = scope.graph, scope.graph.constant(0)
    count = guarded(scope.context, begins, lambda: {"": actions_of(scope, actor)}).get("", zero)
    reasons = {name: has for name, has in had.items() if scope.game.conditions[name].skips}
    reasons["surprised"] = graph.both(begins, scope.is_surprised(actor))

    def why_idle(titles: list[str], who: int, *hold: int) -> str | None:
        named = ", ".join(name for name, holds in zip(reasons, hold, strict=True) if holds)
        return f"{titles[who]} takes no action: {named}" if named else None

    tell(scope, why_idle, actor.index, *reasons.values())
    if layout.has_extra:
        count = graph.add(count, graph.truth(count))
    return graph.multiply(graph.both(begins, graph.not_(reduce(graph.either, reasons.values()))), count)


def _take_action(
    scope: Scope, layout: Layout, actor: Fighter, acts: Value, is_first: Value, is_last: Value
) -> None:
    graph, rules = scope.graph, scope.game.fight
    assert rules
    is_declared = rules.declared and scope.lineup.analysis != "ttk"
    options = options_of(scope, actor, acts, in_order=not is_declared)
    code = first_of(scope, [option for option in options if not (is_declared and option.action.interrupts)])
    if layout.has_extra:
        changes, buys = buys_extra(scope, actor, graph.both(acts, is_last), code)
        write_back(scope, changes)
        acts = graph.both(acts, graph.either(graph.not_(is_last), buys))
        tell(
            scope,
            lambda titles, who, does: f"{titles[who]} takes an extra action" if does else None,
            actor.index,
            buys,
        )
    if is_declared:
        code = graph.select(is_first, scope.own(actor, ACTION), code)
        cut_in = first_of(scope, [option for option in options if option.action.interrupts])
        code = graph.select(graph.truth(cut_in), cut_in, code)
        options = [
            replace(it, can=graph.both(it.can, graph.equal(code, graph.constant(it.code)))) for it in options
        ]
    if layout.has_extra:
        options = [replace(option, can=graph.both(option.can, acts)) for option in options]
    if rules.each_action:
        work = partial(perform_quietly, scope, rules.each_action, actor, "before acting")
        write_back(scope, attempt(scope, acts, work, actor)[0])
    _note_action(scope, actor, acts, code, options)
    act(scope, actor, options, layout.by_lot)
    if is_declared:
        assert actor.mask
        declared = scope.columns[ACTION]
        yet_to_take = graph.subtract(declared, graph.multiply(actor.mask, declared))
        scope.columns[ACTION] = graph.known_within(yet_to_take, 0, declared.high)


def _note_action(scope: Scope, actor: Fighter, acts: Value, code: Value, options: list[Option]) -> None:
    graph, names = scope.graph, ["", *scope.game.actions]
    if ACTED in scope.columns:
        own = reduce(graph.both, (graph.not_(it.can) for it in options if it.action.interrupts), acts)
        _put(scope, actor, ACTED, graph.either(own, scope.own(actor, ACTED)))

    def idle(titles: list[str], who: int, is_acting: int, meant: int, *taken: int) -> str | None:
        if not is_acting or any(taken):
            return None
        return f"{titles[who]} can no longer {names[meant]}" if meant else f"{titles[who]} can take no action"

    tell(scope, idle, actor.index, acts, code, *(option.can for option in options))


def _count_down(scope: Scope, actor: Fighter, due: dict[str, Value]) -> None:
    graph, changes = scope.graph, []
    for name, is_due in due.items():
        column = COMING + column_of(name) if COMING + column_of(name) in scope.columns else column_of(name)
        if (
            amount := graph.negative(graph.both(is_due, graph.truth(scope.own(actor, column))))
        ).constant != 0:
            zero = graph.constant(0)
            scope.findings.note_change(column_of(name), zero, amount, (0, 0))
            scope.uses.added_to.add(column_of(name))
            if scope.is_buffered:
                scope.findings.changed_in_steps.add(column_of(name))
            changes.append(Change(actor, column, amount))
    write_back(scope, changes)


def ending(scope: Scope, fixed_actor: int | None = None) -> None:
    """One fighter's `end_of_turn`."""
    assert scope.game.fight
    actor = _in_slot(scope, RANK) if fixed_actor is None else scope.at(fixed_actor)
    taken = scope.graph.both(
        scope.is_in(actor), scope.graph.constant(1) if scope.game.fight.finish_turn else scope.goes_on()
    )
    perform(scope, taken, scope.game.fight.end_of_turn, actor, f"end of {scope.game.turn}")


def closing(scope: Scope) -> None:
    graph, rules, one = scope.graph, scope.game.fight, scope.graph.constant(1)
    assert rules
    scope.columns[ACTION] = graph.constant(0)
    if "end_of_turn" in scope.game.everyone:
        taken = one if rules.finish_turn else scope.goes_on()
        for_everyone(scope, taken, "end_of_turn")
        note_first_hurt(scope, one)
        for_everyone(scope, taken, "after_action")
    scope.columns[OPENING] = graph.constant(0)
