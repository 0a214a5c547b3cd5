"""Rulings that decide a fight between squads."""

from typing import NamedTuple

from simlab._balance.audit.context import Context, Unsupported
from simlab._balance.audit.doubts import Flip, flips_of, moving
from simlab._balance.audit.grids import Quantity
from simlab._balance.audit.variations import row_of
from simlab._balance.skirmishes import SKIRMISH
from simlab._study.audit_plan import FIGHT, Situation
from simlab._study.axes import Axis

SQUAD_SIZE = 4
LEAST_SWING = 0.05
_TRIALS = 1000
_WINS = "red_wins"


class Swing(NamedTuple):
    flip: Flip
    fight: Situation
    before: Quantity
    after: Quantity

    @property
    def size(self) -> float:
        return abs(self.after.value - self.before.value)


class Swings(NamedTuple):
    tried: int
    swings: list[Swing]
    """The largest of each ruling's, largest first."""


def swings(context: Context) -> Swings:
    """Only the rulings that change one attack are worth the fights."""
    context.need(SKIRMISH, _WINS)
    if not context.plan.squads:
        raise Unsupported("no uneven fights are listed; add some as squads, under a study's [audit]")
    rulings = [
        flip
        for flip in flips_of(context, context.asking(FIGHT))
        if flip.choice.standing == "ruling" and flip.choice.key.setting.startswith("rules.")
    ]
    spec = context.asking(SKIRMISH).with_options(
        engine="montecarlo", trials=context.spec.method.trials or _TRIALS
    )
    found, tried = [], set()
    for fight in context.plan.squads:
        if own := moving(context, [fight.changes], rulings):
            row = row_of(context, SKIRMISH, fight.changes, SQUAD_SIZE)
            grid = context.grid(spec, [Axis.linked([row, *({**row, **flip.changes} for flip in own)])])
            before = grid.at([0], _WINS)
            found += [Swing(flip, fight, before, grid.at([at], _WINS)) for at, flip in enumerate(own, 1)]
            tried |= {flip.choice.key for flip in own}
    largest: dict[str, Swing] = {}
    for swing in sorted(found, key=lambda each: -each.size):
        name = swing.flip.choice.key.written.removeprefix("rules.")
        is_large = swing.size >= LEAST_SWING and (swing.after - swing.before).is_clear(len(found))
        if is_large and not context.is_intended("rulings", name):
            largest.setdefault(name, swing)
    return Swings(len(tried), list(largest.values()))
