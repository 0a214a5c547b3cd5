"""Finding, by trying distances, those at which each weapon's attack changes."""

from itertools import pairwise, product

import numpy as np

from simlab._analysis.results import Floats
from simlab._analysis.spacing import spread
from simlab._analysis.sweeps import crossed
from simlab._balance.audit.context import Context
from simlab._balance.audit.grids import ROUNDING
from simlab._protocol.fields import Whole
from simlab._study.audit_plan import ATTACK
from simlab._study.axes import Axis
from simlab._study.schema import Key

_FIRST_POINTS, _SPLIT, _MOST_STRETCHES, _STATES = 12, 4, 24, 2
_BEYOND_THE_TABLE = 4


def first_points(context: Context, key: Key) -> list[int]:
    """They crowd at the near end, as range bands do."""
    assert isinstance(key.field, Whole)
    low, high, own = key.field.low, key.field.high, context.value_of(key, ATTACK) or 0
    if low == Whole.low:
        low = min(own, 1)
    if high == Whole.high:
        numbers = [n for weapon in context.weapons for n in weapon.values() if type(n) is int]
        high = min(_BEYOND_THE_TABLE * max(own, low, *numbers, 25), high)
    return sorted(
        {own or low, *(low - 1 + np.geomspace(1, high - low + 1, _FIRST_POINTS).round().astype(int)).tolist()}
    )


def stretch_starts(context: Context, key: Key) -> tuple[list[list[int]], list[int]] | None:
    """The first distance of each weapon's stretches, and those that lie within some weapon's reach.

    None if the attack changes all along, or has to be sampled.
    """
    state_axis = Axis.linked(spread(crossed(context.plan.states), _STATES))
    spec, points = context.asking(ATTACK).with_options(engine="auto"), first_points(context, key)
    known: list[dict[int, Floats]] = [{} for _ in context.weapons]
    wanted, reached = list(product(range(len(known)), points)), set()
    changes: list[list[tuple[int, int]]] = []
    while wanted:
        shots = Axis.linked([{**context.holding(weapon), key: point} for weapon, point in wanted])
        grid = context.grid(spec, [shots, state_axis])
        if grid["trials"].any():
            return None
        figures = np.nan_to_num(np.hstack([grid[metric] for metric in grid.results.kinds]).astype(float))
        for (weapon, point), own in zip(wanted, figures, strict=True):
            known[weapon][point] = own
            reached |= {(weapon, point)} if own.any() else set()
        changes = [
            [(near, far) for near, far in pairwise(sorted(own)) if abs(own[near] - own[far]).max() > ROUNDING]
            for own in known
        ]
        if max(map(len, changes)) > _MOST_STRETCHES:
            return None
        wanted = [
            (weapon, point)
            for weapon, gaps in enumerate(changes)
            for near, far in gaps
            for point in spread(range(near, far + 1), _SPLIT + 1)[1:-1]
        ]
    starts = [[points[0], *(far for _, far in gaps)] for gaps in changes]
    ends = {near for weapon, gaps in enumerate(changes) for near, _ in gaps if (weapon, near) in reached}
    return starts, sorted(ends)
