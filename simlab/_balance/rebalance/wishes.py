"""What a designer wants of an armoury, and the combinations of forms that go against each wish."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np

from simlab._analysis.results import Floats, Marks
from simlab._balance.audit.context import Context, Unsupported
from simlab._balance.audit.dominance import counts_situations, covering, outclassed_of
from simlab._balance.audit.lethality import KillRates, harmless, kill_rates_of
from simlab._balance.audit.rivalry import rivalry_of
from simlab._balance.audit.scores import lead, scores_of
from simlab._balance.rebalance.plan import ORDERS, Order, RebalancePlan, Term, size
from simlab._balance.rebalance.solver import Box
from simlab._balance.rebalance.variants import Picks, Variants


class Wish(NamedTuple):
    kind: Literal["outclassed", "lethality", "niche", "keep", "goal"]
    weapon: str = ""
    about: Any = None
    """A niche's situation, an Order, or a goal's name."""


def faults(context: Context, plan: RebalancePlan) -> dict[Wish, list[int]]:
    """The wishes that an audit finds unmet, each with the weapons that it turns on."""
    names, found = context.names, dict[Wish, list[int]]()
    for each in outclassed_of(context).outclassed:
        found[Wish("outclassed", names[each.weapon])] = [each.weapon, each.rival]
    with suppress(Unsupported):
        rates = kill_rates_of(context)
        for weapon in np.flatnonzero(rates.over | rates.under).tolist():
            if not context.is_intended("lethality", weapon):
                found[Wish("lethality", names[weapon])] = [weapon]
    for wish, weapon, situation, rivals in _niches(context, plan):
        if scores_of(context).winners([weapon, *rivals], situation) != [weapon]:
            found[wish] = [weapon, *rivals]
    for order in plan.keep:
        terms = (order.left, order.right)
        sides = [size(context.armoury[t.weapon][t.column]) if t.weapon else t.number for t in terms]
        if not np.isnan(sides).any() and not ORDERS[order.sign](*sides):
            found[Wish("keep", about=order)] = [names.index(term.weapon) for term in terms if term.weapon]
    return found


def _niches(context: Context, plan: RebalancePlan) -> Iterator[tuple[Wish, int, int, list[int]]]:
    places = [part.name for part in context.plan.situations]
    for name, place in plan.niches:
        weapon = context.names.index(name)
        rivals = [at for at in context.by_class[context.classes[weapon]] if at != weapon]
        listed = [at for at in rivals if context.names[at] in plan.weapons]
        yield Wish("niche", name, place), weapon, places.index(place), listed


class Wishes:
    """Finds the boxes that some picks lie in, each as wide as it can be made."""

    def __init__(self, variants: Variants, plan: RebalancePlan, ignored: set[Wish]) -> None:
        self._variants, self._base, self._plan, self._ignored = variants, variants.base, plan, ignored
        self._spared = outclassed_of(variants.base).spared
        self._tables: dict[Any, Marks] = {}
        self._in_band = [np.ones(len(costs), bool) for costs in variants.costs]
        self.from_the_start = [
            box for box in (*self._lethality(), *self._orders()) if box.wish not in ignored
        ]

    def _lethality(self) -> Iterator[Box[Wish]]:
        with suppress(Unsupported):
            rates = KillRates(self._variants.context)
            for weapon, name in enumerate(self._base.names):
                own, wish = self._variants.of(weapon), Wish("lethality", name)
                # To make a weapon harmless does not bring it into the band.
                out = rates.over[own] | rates.under[own] | (rates.judged[own][0] & ~rates.judged[own])
                if (
                    out.any()
                    and wish not in self._ignored
                    and not self._base.is_intended("lethality", weapon)
                ):
                    self._in_band[weapon] = ~out
                    yield Box(wish, {weapon: out})

    def _orders(self) -> Iterator[Box[Wish]]:
        """A box for each value of the left side."""
        for order in self._plan.keep:
            wish, holds = Wish("keep", about=order), ORDERS[order.sign]
            (one, left), (other, right) = self._sides(order)
            if np.isnan(left).any() or np.isnan(right).any():
                continue
            if one == other:
                yield Box(wish, {one: ~holds(left, right)})
            else:
                boxes = (Box(wish, {one: left == v, other: ~holds(v, right)}) for v in np.unique(left))
                yield from (box for box in boxes if box.forms[other].any())

    def _sides(self, order: Order) -> list[tuple[int, Floats]]:
        def side(term: Term, other: Term) -> tuple[int, Floats]:
            weapon = self._base.names.index(term.weapon or other.weapon)
            forms = self._variants.context.weapons[self._variants.of(weapon)]
            return weapon, np.array(
                [size(form[term.column]) if term.weapon else term.number for form in forms]
            )

        return [side(order.left, order.right), side(order.right, order.left)]

    def _solve(self, places: Sequence[int]) -> None:
        """One sweep is much quicker than one for each pair, unless uses must be searched."""
        if places and not self._base.plan.best_use:
            rivalry_of(self._variants.context).solve(places)
            if counts_situations(self._base):
                self._variants.scores(places)

    def _outclassed(self, picks: Picks, skipped: set[Wish]) -> Iterator[tuple[Wish, int, int]]:
        base, places = self._base, self._variants.places(picks)
        classes = [
            [weapon for weapon in members if weapon not in harmless(base)]
            for members in base.by_class.values()
            if not self._variants.spans.keys().isdisjoint(members)
        ]
        self._solve([places[weapon] for members in classes if len(members) > 1 for weapon in members])
        for members in (members for members in classes if len(members) > 1):
            own = [places[weapon] for weapon in members]
            for rival, weapon in np.take(members, np.argwhere(self._covers(own, own))).tolist():
                wish = Wish("outclassed", base.names[weapon])
                wins_fights = (rival, weapon) in self._spared and (weapon, rival) not in self._spared
                if not (wish in skipped or wins_fights or base.is_intended("dominance", weapon)):
                    yield wish, rival, weapon

    def broken_by(self, picks: Picks, given_up: set[Wish]) -> Iterator[Box[Wish]]:
        base, places, skipped = self._base, self._variants.places(picks), self._ignored | given_up
        outclassed = list(self._outclassed(picks, skipped))
        involved = dict.fromkeys(at for _, *pair in outclassed for at in pair)
        self._solve([place for at in involved for place in self._places(at, self._in_band[at])])
        for wish, rival, weapon in outclassed:
            # Twins may stay so, but to make a weapon into its rival's twin is no cure.
            fails = partial(self._covers, must_lead=(rival, weapon) in self._spared)
            yield from self._boxes(wish, rival, weapon, picks, fails)
        for wish, weapon, situation, rivals in _niches(base, self._plan):

            def loses(mine: Sequence[int], theirs: Sequence[int], at: int = situation) -> Marks:
                own, other = (self._variants.scores(forms)[:, :, at] for forms in (mine, theirs))
                return np.asarray(lead(own[0][:, None], own[1][:, None], *other) == 0)

            for rival in rivals if wish not in skipped else ():
                if loses([places[weapon]], [places[rival]]).all():
                    yield from self._boxes(wish, weapon, rival, picks, loses)

    def _places(self, weapon: int, forms: Marks) -> list[int]:
        places: list[int] = (np.flatnonzero(forms) + self._variants.first[weapon]).tolist()
        return places

    def _covers(self, rivals: Sequence[int], weapons: Sequence[int], *, must_lead: bool = False) -> Marks:
        """Whether each rival is never behind each weapon; and, if it `must_lead`, also ahead or cheaper."""
        context = self._variants.context
        scores = self._variants.scores([*rivals, *weapons]) if counts_situations(self._base) else None
        covers, ahead = covering(context, rivals, weapons, scores)
        is_cheaper = context.costs[list(rivals), None] < context.costs[list(weapons)]
        return ahead | (covers & is_cheaper) if must_lead else covers

    def _boxes(
        self, wish: Wish, one: int, other: int, picks: Picks, fails: Callable[[list[int], list[int]], Marks]
    ) -> Iterator[Box[Wish]]:
        """Two that hold the picks, if `fails` does. Forms that are out of band are seldom worth solving."""
        pair = (one, other)
        is_in_band = [bool(self._in_band[at][picks[at]]) for at in pair]
        tried = [self._in_band[at] | (not own) for at, own in zip(pair, is_in_band, strict=True)]
        key = (wish, pair, *is_in_band)
        if key not in self._tables:
            self._tables[key] = np.zeros([len(own) for own in tried], bool)
            self._tables[key][np.ix_(*tried)] = fails(*map(self._places, pair, tried))
        table = self._tables[key]
        if table[picks[one], picks[other]]:
            row, column = table[picks[one]], table[:, picks[other]]
            yield Box(wish, {one: np.asarray(table[:, row].all(axis=1)), other: row})
            yield Box(wish, {one: column, other: np.asarray(table[column].all(axis=0))})


def narrowed(context: Context, names: Sequence[str], changes: Any = None) -> Context:
    """The same audit of only some weapons, after some changes."""
    own = Context(context.spec.with_changes(changes or {}), replace(context.plan, weapons=tuple(names)))
    own.self_harms = context.self_harms
    if set(names) <= set(context.names):  # a change must not move a weapon that has no class to another
        own.classes = [context.classes[context.names.index(name)] for name in names]
    return own
