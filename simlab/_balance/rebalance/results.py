"""A rebalanced armoury for each die: its changes, and who wins each situation before and after."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from simlab import _limits as limits
from simlab._balance.audit.context import Context, Unsupported
from simlab._balance.audit.derived import context_of
from simlab._balance.audit.scores import scores_of
from simlab._balance.porting.ports import Porting, porting_of
from simlab._balance.rebalance.plan import RebalancePlan, rebalance_plan
from simlab._balance.rebalance.search import Answer, in_question, smallest_change
from simlab._dice.die import Die
from simlab._errors import StudyError, located
from simlab._output.progress import progress
from simlab._study.audit_plan import Changes, Situation
from simlab._study.catalog import Catalog
from simlab._study.rows import shown_value
from simlab._study.spec import Spec


class Change(NamedTuple):
    """The values are as a study writes them."""

    weapon: str
    column: str
    key: str
    before: Any
    after: Any


class Winners(NamedTuple):
    """The best, or equal best, of a class in one situation. There are none if none can do harm there."""

    weapon_class: str
    situation: Situation
    before: list[str]
    after: list[str]


@dataclass(frozen=True, eq=False)
class Rebalanced:
    die: str
    """Empty in a game that has none."""
    before: Context
    """Already ported to the die."""
    plan: RebalancePlan
    answer: Answer
    ported: Changes
    """The die, and the numbers that a port to it changes."""
    changes: list[Change]
    winners: list[Winners]

    @property
    def values(self) -> Changes:
        """All that a file must set."""
        return {**self.ported, **self.answer.values}


def changed_cells(old: Catalog, new: Catalog, table: str, name: str) -> Iterator[Change]:
    """Of one entry, in the columns that both tables have."""
    for column in (column for column in new.table.fields if column in old.table.fields):
        was, now = (shown_value(own.table.fields[column], own[name][column]) for own in (old, new))
        if was != now:
            yield Change(name, column, f"{table}.{name}.{column}", was, now)


def changes_between(before: Context, after: Context) -> list[Change]:
    old, new = before.armoury, after.armoury
    known = set(old.names)
    return [
        it for name in new.names if name in known for it in changed_cells(old, new, after.weapon_table, name)
    ]


def winners_between(before: Context, after: Context, among: Sequence[str] | None = None) -> list[Winners]:
    """For each class with rivals in it, in the situations that both have."""

    def winners(context: Context, name: str, place: str) -> list[str]:
        members = [at for at in context.by_class.get(name, ()) if among is None or context.names[at] in among]
        situation = [part.name for part in context.plan.situations].index(place)
        return [context.names[at] for at in scores_of(context).winners(members, situation)] if members else []

    shared = [part for part in after.plan.situations if part.name in (p.name for p in before.plan.situations)]
    with suppress(Unsupported):
        return [
            Winners(name, part, winners(before, name, part.name), winners(after, name, part.name))
            for name, members in after.by_class.items()
            if sum(among is None or after.names[at] in among for at in members) > 1
            for part in shared
        ]
    return []


def rebalanced(spec: Spec, dice: Sequence[Die] = ()) -> list[Rebalanced]:
    """`dice` replace the plan's."""
    try:
        with located(spec.path):
            context = context_of(spec)
            context.need_weapons()
        plan = rebalance_plan(spec, context)
        with located(spec.path):
            limits.REBALANCED_WEAPONS.check(len(plan.weapons))
            return list(_by_die(spec, context, plan, dice or plan.dice))
    except Unsupported as why:
        raise StudyError(f"there is nothing to rebalance, as {why}") from None


def dice_names(spec: Spec, dice: Sequence[Die] = ()) -> list[str]:
    """Of the answers that `rebalanced` will give."""
    with suppress(Unsupported):
        return [die.name for die in dice or rebalance_plan(spec, context_of(spec)).dice] or [""]
    return [""]


def _by_die(spec: Spec, context: Context, plan: RebalancePlan, dice: Sequence[Die]) -> Iterator[Rebalanced]:
    _, names, place = context.dice()
    own, others = names[place], [die for die in dice if die.name != names[place]]
    if others and spec.goals and context.role("die") in spec.swept_keys:
        raise StudyError(
            "each die gets its own numbers, so goals cannot span dice; take the die out of [sweep]"
        )
    porting = porting_of(replace(spec, axes=()), others) if others else None
    ports = {each.die.name: {**each.settings, **each.numbers} for each in porting.ports} if porting else {}
    with progress("Rebalancing", len(dice) or 1) as advance:
        for name in [die.name for die in dice] or [own]:
            start, wanted, ported = context, plan, ports.get(name, {})
            if porting and ported:
                moved = porting.spec.with_changes(context.known_to(porting.spec.schema.analysis, ported))
                start = context_of(replace(moved, audit=spec.audit))
                wanted = plan.scaled(_ratios(porting, ported, context.weapon_table))
            before = in_question(start, wanted)
            # A port may add a profile, for the default fighter.
            goals = replace(spec, catalogs=start.spec.catalogs)
            goals = goals.with_changes(context.known_to(spec.schema.analysis, ported))
            answer = smallest_change(before, wanted, goals)
            changes = changes_between(before, answer.after)
            winners = winners_between(before, answer.after, plan.weapons)
            yield Rebalanced(name, before, wanted, answer, ported, changes, winners)
            advance(1)


def _ratios(porting: Porting, ported: Changes, table: str) -> Mapping[str, float]:
    """By how much a port has multiplied each column."""
    sums: dict[str, list[int]] = defaultdict(lambda: [0, 0])
    for key, was in porting.before.items():
        if key.setting == table:
            sums[key.part[1]][0] += abs(was)
            sums[key.part[1]][1] += abs(ported[key])
    return {column: now / was for column, (was, now) in sums.items() if was and now}
