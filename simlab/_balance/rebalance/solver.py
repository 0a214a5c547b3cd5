"""Picking one form for each weapon at the least cost, as a mixed-integer program."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from simlab._analysis.results import Floats, Marks
from simlab._balance.rebalance.variants import Picks

W = TypeVar("W", bound=Hashable)


class Box(NamedTuple, Generic[W]):
    """A wish fails if each of these weapons takes one of its marked forms."""

    wish: W
    forms: Mapping[int, Marks]

    def holds(self, picks: Picks) -> bool:
        return all(marks[picks[weapon]] for weapon, marks in self.forms.items())


def cheapest(costs: Sequence[Floats], boxes: Sequence[Box[W]], penalties: Mapping[W, float]) -> Picks | None:
    """The picks that lie in no box, but for those of wishes that are worth giving up at their `penalties`."""
    from scipy.optimize import Bounds, LinearConstraint, milp

    picks, wishes = [0] * len(costs), list(penalties)
    if not boxes:
        return tuple(picks)
    weapons, columns, forms = sorted({weapon for box in boxes for weapon in box.forms}), [], []
    for weapon in weapons:
        inside = np.array([box.forms.get(weapon, np.zeros(len(costs[weapon]), bool)) for box in boxes])
        # Forms come cheapest first, and of those that lie in the same boxes only the first can be wanted.
        first = np.unique(np.packbits(inside, axis=0), axis=1, return_index=True)[1]
        columns.append(inside[:, first])
        forms += [(weapon, int(form)) for form in first]
    given_up = np.array([[box.wish == wish for wish in wishes] for box in boxes], float)
    one_each = [[owner == weapon for owner, _ in forms] + [False] * len(wishes) for weapon in weapons]
    rules = [LinearConstraint(np.hstack([*columns, -given_up]), ub=[len(box.forms) - 1 for box in boxes])]
    rules += [LinearConstraint(np.array(one_each, float), 1, 1)] if weapons else []
    objective = np.array([*(costs[weapon][form] for weapon, form in forms), *penalties.values()])
    if not len(objective):
        return None
    found = milp(
        objective * 1000,  # so that the smallest differences are well above the solver's tolerance
        integrality=np.ones(len(objective), int),
        bounds=Bounds(0, 1),
        constraints=rules,
        options={"mip_rel_gap": 0},
    )
    if found.x is None:
        return None
    for (weapon, form), taken in zip(forms, found.x, strict=False):
        if taken > 0.5:
            picks[weapon] = form
    return tuple(picks)


def clash(costs: Sequence[Floats], boxes: Sequence[Box[W]], wish: W, kept: Sequence[W]) -> list[W]:
    """Some of the `kept` wishes that together rule out `wish`, none of which can be left out."""
    needed, free = list(kept), [np.zeros_like(own) for own in costs]
    for other in kept:
        rest = {wish, *needed} - {other}
        if cheapest(free, [box for box in boxes if box.wish in rest], {}) is None:
            needed.remove(other)
    return needed
