"""The search: solve, see which wishes the answer breaks, rule that out, and solve again."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from simlab._balance.audit.context import Context
from simlab._balance.rebalance.goals import goal_boxes, missed
from simlab._balance.rebalance.plan import RebalancePlan
from simlab._balance.rebalance.solver import Box, cheapest, clash
from simlab._balance.rebalance.variants import Picks, Variants
from simlab._balance.rebalance.wishes import Wish, Wishes, faults, narrowed
from simlab._study.audit_plan import Changes
from simlab._study.spec import Spec

_FORMS, _MOST_FORMS_EACH = 8000, 1500
_ROUNDS, _AUDITS = 400, 25
_ROUNDS_OF_A_FIX, _AUDITS_OF_A_FIX = 12, 3
_PENALTY = {"keep": 1400, "goal": 1300, "lethality": 1200, "outclassed": 1100, "niche": 1000}
"""If a wish must go, the designer's plainest statements stay."""
_BYSTANDER = 2e-6
"""Of two changes of one size, that to the weapon at fault is taken."""
_LARGEST_CLASS_IN_A_FIX, _MOST_IN_A_FIX = 16, 32
"""The solver's time grows steeply with these, and an audit must stay quick."""


@dataclass(frozen=True)
class Answer:
    after: Context
    """With the weapons in question and their rivals."""
    values: Changes = field(default_factory=dict)
    cost: float = 0
    unmet: Mapping[Wish, Sequence[Wish]] = field(default_factory=dict)
    """Each with the wishes that rule it out."""
    is_smallest: bool = True
    is_complete: bool = True
    """Whether every form was tried, so that an unmet wish is known to be impossible."""
    is_cut_short: bool = False


def in_question(context: Context, plan: RebalancePlan, changes: Changes | None = None) -> Context:
    """The plan's weapons, those that its orders name, and their audited rivals."""
    named = [*plan.weapons, *(t.weapon for order in plan.keep for t in (order.left, order.right) if t.weapon)]
    everyone = narrowed(context, list(dict.fromkeys([*context.names, *named])))
    classes = {own for name, own in zip(everyone.names, everyone.classes, strict=True) if name in named}
    names = [name for name, own in zip(everyone.names, everyone.classes, strict=True) if own in classes]
    return narrowed(context, names, changes)


def smallest_change(
    context: Context, plan: RebalancePlan, goals: Spec | None = None, *, near: bool = False
) -> Answer:
    """`near` tries only the nearest changes of one key for each weapon, and names no clashes."""
    before = faults(context, plan)
    # What is already wrong with a weapon that may not change is not this plan's business.
    ignored = {wish for wish in before if wish.weapon and wish.weapon not in plan.weapons}
    wrong = [at for wish, weapons in before.items() if wish not in ignored for at in weapons]
    if not wrong and not (goals and missed(goals, {})):
        return Answer(context)
    classes = {context.classes[weapon] for weapon in wrong}
    is_wide = bool(goals and goals.goals)
    free = [at for at, name in enumerate(context.names) if name in plan.weapons]
    free = [weapon for weapon in free if is_wide or context.classes[weapon] in classes]
    spans = {at: plan.spans(context, context.names[at]) for at in free}
    # Each form of a weapon whose uses must be searched costs as much as hundreds of others.
    is_last = near or bool(context.plan.best_use)
    nearest = Variants(context, spans, 0)
    first = _Search(nearest, plan, goals, ignored).answer(is_thorough=not near)
    if is_last or nearest.untried == np.inf:
        return first
    most = min(_FORMS // max(len(free), 1), _MOST_FORMS_EACH)
    variants = Variants(context, spans, most, np.inf if first.unmet else first.cost)
    return _Search(variants, plan, goals, ignored).answer(is_thorough=True)


class _Search:
    def __init__(
        self, variants: Variants, plan: RebalancePlan, goals: Spec | None, ignored: set[Wish]
    ) -> None:
        self._variants, self._plan, self._goals, self._ignored = variants, plan, goals, ignored
        self._wishes = Wishes(variants, plan, ignored)
        at_fault = {wish.weapon for wish in faults(variants.base, plan)}
        self._costs = [
            costs + (costs > 0) * _BYSTANDER * (name not in at_fault)
            for name, costs in zip(variants.base.names, variants.costs, strict=True)
        ]
        self._boxes: list[Box[Wish]] = []
        self._audited: dict[Picks, tuple[Context, dict[Wish, list[int]]]] = {}

    def _audit(self, picks: Picks) -> tuple[Context, dict[Wish, list[int]]]:
        """The real armoury after the change, where weapons may depend on one another and are fought with."""
        if picks not in self._audited:
            base, values = self._variants.base, self._variants.values(picks)
            after = in_question(base, self._plan, values) if values else base
            found = faults(after, self._plan).items()
            places = [base.names.index(name) for name in after.names]
            left = {wish: [places[at] for at in own] for wish, own in found if wish not in self._ignored}
            self._audited[picks] = after, left
        return self._audited[picks]

    def _broken(self, picks: Picks, given_up: set[Wish]) -> Iterator[list[Box[Wish]]]:
        """The quickest tests first."""
        fixed = self._wishes.from_the_start
        failing = {box.wish for box in fixed if box.holds(picks)} - given_up
        yield [box for box in fixed if box.wish in failing]
        yield list(self._wishes.broken_by(picks, given_up))
        if self._goals:
            yield list(goal_boxes(self._goals, self._variants, picks, given_up))
        yield [
            Box(wish, {at: np.arange(len(self._variants.costs[at])) == picks[at] for at in weapons})
            for wish, weapons in self._audit(picks)[1].items()
            if wish not in given_up
        ]

    def answer(self, *, is_thorough: bool) -> Answer:
        rounds, audits = (_ROUNDS, _AUDITS) if is_thorough else (_ROUNDS_OF_A_FIX, _AUDITS_OF_A_FIX)
        variants, boxes, is_done = self._variants, self._boxes, False
        for _ in range(rounds):
            picks = cheapest(self._costs, boxes, {box.wish: _PENALTY[box.wish.kind] for box in boxes})
            assert picks is not None
            given_up = {box.wish for box in boxes if box.holds(picks)}
            new = next(filter(None, self._broken(picks, given_up)), [])
            is_done = not new
            if is_done or len(self._audited) >= audits:
                break
            boxes += new
        assert picks is not None
        values, (after, left) = variants.values(picks), self._audit(picks)
        unmet = [*left, *(missed(self._goals, values) if self._goals else ())]
        kept = [wish for wish in dict.fromkeys(box.wish for box in boxes) if wish not in given_up]
        clashes = {
            wish: clash(variants.costs, boxes, wish, kept) if is_thorough and is_done else []
            for wish in unmet
        }
        cost = sum(costs[pick] for costs, pick in zip(variants.costs, picks, strict=True))
        # With no plan, a form that loses on every attack may yet win its fights, and is not looked for.
        base = variants.base
        is_sure = is_done and (base.has_own_plan or bool(base.plan.compare_by))
        is_smallest, is_complete = (
            is_sure and cost <= variants.untried,
            is_sure and variants.untried == np.inf,
        )
        return Answer(after, values, cost, clashes, is_smallest, is_complete, not is_done)


def remedy(context: Context, plan: RebalancePlan, weapons: Sequence[int]) -> Answer | None:
    """One set of changes for the audit's findings on these weapons. None if that would take too long."""
    classes = dict.fromkeys(context.classes[weapon] for weapon in weapons)
    members = [context.by_class[name] for name in classes]
    names: tuple[str, ...] = ()
    for own in members:
        if len(own) <= min(_LARGEST_CLASS_IN_A_FIX, _MOST_IN_A_FIX - len(names)):
            names += tuple(context.names[at] for at in own)
    if not names or context.plan.best_use:
        return None

    def is_kept(weapon: str) -> bool:
        return not weapon or weapon in names

    keep = tuple(order for order in plan.keep if is_kept(order.left.weapon) and is_kept(order.right.weapon))
    plan = replace(plan, weapons=names, niches=(), keep=keep)
    # An order that a designer has already broken is theirs to mend.
    broken = {wish.about for wish in faults(context, plan) if wish.kind == "keep"}
    return smallest_change(context, replace(plan, keep=tuple(o for o in keep if o not in broken)), near=True)
