"""What each weapon scores in each situation, at its best use and net of what it does to its user."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from simlab._analysis.results import Floats
from simlab._balance.audit.best_use import best_uses
from simlab._balance.audit.context import NO_AXIS, Context, axis_of, shared
from simlab._balance.audit.grids import ROUNDING, Quantity, is_time, widened
from simlab._study.audit_plan import FIGHT
from simlab._study.axes import Axis

LEAST_GAP = 0.02
"""A lead under this share of the better score is too small to count as an order."""
_SELF_HARM_TRIALS, _SELF_HARM_TURNS = 1000, 6
_USER_IS_OUT = ("defender_wins", "both_dead")


def lead(value: Any, margin: Any, other: Any, other_margin: Any, comparisons: int = 1) -> Floats:
    """How far one score is clearly ahead of another, as a share of the larger; else 0."""
    gap = value - other
    share = gap / np.maximum(np.maximum(abs(value), abs(other)), ROUNDING)
    is_clear = gap > (margin + other_margin) * widened(comparisons) + ROUNDING
    return np.where(is_clear & (share >= LEAST_GAP), share, 0.0)


class Scores:
    """`value` and `margin` are [die, weapon, situation], and `overall` is their mean over the mix."""

    def __init__(self, context: Context, weapons: Sequence[int] | None = None, dice: Axis = NO_AXIS) -> None:
        analysis, self.metric = context.measure
        self.mix, self._context = context.plan.situations, context
        self._weapons = range(len(context.weapons)) if weapons is None else weapons
        self._axes = [dice, context.weapon_axis(self._weapons), axis_of(self.mix)]
        (self.best,) = best_uses(context, context.quick(analysis), [self.metric], self._axes)
        self.self_harm, self._unsure = np.zeros((2, *self.best.value.shape))
        """The chance that it puts out its own user."""
        if is_time(self.metric) and context.plan.self_harm.columns:
            self._fight_harmless_foes()
        self.value = self.best.value * (1 - self.self_harm)
        self.margin = self.best.margin + self.best.value * self._unsure
        weights = np.array([part.weight for part in self.mix], float)
        self.overall = [each @ (weights / weights.sum()) for each in (self.value, self.margin)]

    def _fight_harmless_foes(self) -> None:
        context, (dice, held, mix) = self._context, self._axes
        weapons, known = [context.weapons[at] for at in self._weapons], context.self_harms
        marked = np.array([any(weapon[c] for c in context.plan.self_harm.columns) for weapon in weapons])
        at_risk = (self.best.value > 0) & marked[:, None]
        if dice.keys:  # whether a weapon reaches its user does not depend on the die
            at_risk &= scores_of(context).self_harm[:, self._weapons] > 0
        rows = {
            (die, w, at): (
                weapons[w],
                frozenset({**dice.steps[die], **held.steps[w], **mix.steps[at]}.items()),
            )
            for die, w, at in np.argwhere(at_risk).tolist()
        }
        if new := [row for row in rows.values() if row not in known]:
            steps = [context.known_to(FIGHT, {**dict(row), **context.plan.self_harm.foe}) for _, row in new]
            grid = context.grid(
                context.sampling(FIGHT, _SELF_HARM_TRIALS, _SELF_HARM_TURNS, always=False),
                [Axis.linked(steps)],
            )
            chance, margin = np.sum([grid.estimates(metric) for metric in _USER_IS_OUT if metric in grid], 0)
            known |= zip(new, zip(chance, margin * (chance > 0), strict=True), strict=True)
        for place, row in rows.items():
            self.self_harm[place], self._unsure[place] = known[row]

    def at(self, weapon: int, situation: int, die: int = 0) -> Quantity:
        place = (die, weapon, situation)
        kept = 1 - self.self_harm[place]
        (cell,) = (self.best.at(place) * kept).cells
        return Quantity((cell._replace(margin=cell.margin + cell.value * self._unsure[place] / (kept or 1)),))

    def of(self, weapon: int, die: int = 0) -> Quantity:
        return Quantity.over(self.mix, (self.at(weapon, part, die) for part in range(len(self.mix))))

    def leads(self) -> Floats:
        """[die, weapon, other]: how far the weapon is clearly ahead, overall."""
        value, margin = self.overall
        mine, theirs = np.s_[:, :, None], np.s_[:, None, :]
        return lead(value[mine], margin[mine], value[theirs], margin[theirs], value.size * value.shape[1])

    def winners(self, among: Sequence[int], situation: int) -> list[int]:
        """Those that score there, and that none of the others is clearly ahead of."""
        value, margin = self.value[0, among, situation], self.margin[0, among, situation]
        behind = lead(value[:, None], margin[:, None], value, margin).max(axis=0)
        return [weapon for at, weapon in enumerate(among) if value[at] > 0 and not behind[at]]


scores_of = shared(Scores)
