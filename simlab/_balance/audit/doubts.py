"""Whether a conclusion outlasts a modest change to the weights, rulings and assumed numbers behind it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from simlab._analysis.results import Floats
from simlab._analysis.sweeps import each_answer
from simlab._balance.audit.context import Context, Unsupported
from simlab._balance.audit.grids import ROUNDING, Cell, Quantity
from simlab._balance.rulings_in_force import Choice, choices_in_force, flipped, flips
from simlab._errors import StudyError
from simlab._study.audit_plan import ATTACK, CHECK, Changes, Situation
from simlab._study.axes import Axis
from simlab._study.spec import Spec

_MOST_ASSUMED = 4
"""A weapon with more assumed figures than this is a stand-in, which a note says once."""
_MOST_FIGHTS, _MOST_FLIPS_OF_A_FIGHT = 2, 3
_TRIALS = 1000
_PLAIN = (ATTACK, "ttk", CHECK)


class Reweighting(NamedTuple):
    """One part of a mix at `factor` times its weight; or, with no part, all at the same weight."""

    part: Situation | None
    factor: float = 1

    def times(self, part: Situation | None) -> float:
        if self.part is None:
            return 1 / part.weight if part else 1
        return self.factor if part is self.part else 1


class Flip(NamedTuple):
    choice: Choice
    value: Any
    changes: Changes


Doubt = Reweighting | Flip


class Claim(NamedTuple):
    """That a quantity is above `floor`."""

    quantity: Quantity
    floor: float = 0
    weights_only: bool = False


def reweightings(mix: Sequence[Situation]) -> list[Reweighting]:
    each = [Reweighting(part, factor) for part in mix for factor in (0.5, 2)]
    return [Reweighting(None), *each] if len(mix) > 1 else []


def flips_of(context: Context, spec: Spec) -> list[Flip]:
    """Every other value of the rulings and assumed figures that this study has in force."""
    choices = [
        c for c in choices_in_force(spec) if c.standing in ("ruling", "assumed") and len(c.values) == 1
    ]
    counts = Counter((c.key.setting, c.key.part[0]) for c in choices if c.key.setting in spec.catalogs)
    stand_ins = {entry for entry, count in counts.items() if count > _MOST_ASSUMED}
    if stand_ins:
        context.omissions["stand-ins"] = True
    found = []
    for whole in (c for c in choices if (c.key.setting, *c.key.part[:1]) not in stand_ins):
        for choice, value in flips(whole):
            changes = {choice.key: value}
            if len(choice.key.part) == 3:  # one number of an entry's list
                after = flipped(spec, choice, value).catalogs[choice.key.setting]
                changes = {whole.key: after[whole.key.part[0]][whole.key.part[1]]}
            found.append(Flip(choice, value, changes))
    return found


def moving(context: Context, rows: Sequence[Changes], tried: Sequence[Flip]) -> list[Flip]:
    """Those that change one attack in any of these fights."""
    if ATTACK not in context.ruleset.analyses:
        return []
    attacks = Axis.linked([context.known_to(ATTACK, row) for row in rows])
    tried = [flip for flip in tried if context.known_to(ATTACK, flip.changes)]
    spec = context.asking(ATTACK).with_options(engine="auto")
    figures = _under(
        context, spec, attacks, tried, [m for m, kind in context.metrics(ATTACK).items() if kind != "flag"]
    )
    differs = ~np.isclose(figures[1:, 0], figures[0, 0], 0, ROUNDING, equal_nan=True)
    return [flip for flip, own in zip(tried, differs, strict=True) if own.any()]


def _under(context: Context, spec: Spec, rows: Axis, tried: Sequence[Flip], metrics: Sequence[str]) -> Floats:
    """[no flip and then each, value or margin, metric, row]. One that the game refuses changes nothing."""

    def figures(steps: Sequence[Changes]) -> Any:
        grid = context.grid(spec, [Axis.linked(steps), rows], wanted=metrics)
        return np.array([grid.estimates(metric) for metric in metrics], float).transpose(2, 1, 0, 3)

    steps = [{}, *(flip.changes if set(rows.keys).isdisjoint(flip.changes) else {} for flip in tried)]
    found = each_answer(figures, steps, lambda _: figures([{}])[0], (StudyError, Unsupported))
    return np.array(found)


def _shifts(
    context: Context, cells: Sequence[Cell]
) -> Iterator[tuple[Flip, Mapping[int, tuple[float, float]]]]:
    """For cells of one study: how far each flip moves each, by its id, and how unsure that is."""
    spec, analysis = cells[0].spec, cells[0].spec.schema.analysis
    rows = {frozenset(cell.row.items()): cell.row for cell in cells}
    axis, metrics = Axis.linked(list(rows.values())), list(dict.fromkeys(cell.metric for cell in cells))
    if analysis not in _PLAIN and len(rows) > _MOST_FIGHTS:
        return
    tried = flips_of(context, spec.with_axes([axis] if axis.keys else []))
    if analysis not in _PLAIN:
        tried = moving(context, axis.steps, tried)[:_MOST_FLIPS_OF_A_FIGHT]
    if not tried:
        return
    is_costly = analysis not in _PLAIN or bool(context.plan.best_use)
    spec = replace(spec, method=context.sampling(analysis, _TRIALS, always=is_costly).method)
    figures, place = _under(context, spec, axis, tried, metrics), {row: at for at, row in enumerate(rows)}
    shifts = {}
    for cell in cells:
        value, margin = figures[:, :, metrics.index(cell.metric), place[frozenset(cell.row.items())]].T
        if cell.inverse:
            with np.errstate(all="ignore"):
                value = np.nan_to_num(1 / (value + cell.plus), posinf=0)
                margin = np.nan_to_num(margin * value**2)
        shifts[id(cell)] = value[1:] - value[0], np.hypot(margin[1:], margin[0]) * (value[1:] != value[0])
    for at, flip in enumerate(tried):
        yield flip, {cell: (shift[at], margin[at]) for cell, (shift, margin) in shifts.items()}


def doubts(context: Context, claims: Sequence[Claim]) -> list[list[Doubt]]:
    """For each claim, the changes under which it fails."""
    found: list[list[Doubt]] = [[] for _ in claims]
    studies: dict[int, list[Cell]] = {}
    for (quantity, floor, weights_only), own in zip(claims, found, strict=True):
        mix = list({id(cell.part): cell.part for cell in quantity.cells if cell.part}.values())
        for change in reweightings(mix):
            if sum(cell.weight * cell.value * change.times(cell.part) for cell in quantity.cells) <= floor:
                own.append(change)
        for cell in () if weights_only else quantity.cells:
            studies.setdefault(id(cell.spec), []).append(cell)
    moved: dict[Any, tuple[Flip, dict[int, tuple[float, float]]]] = {}
    for cells in studies.values():
        for flip, shifts in _shifts(context, cells):
            moved.setdefault(frozenset(flip.changes.items()), (flip, {}))[1].update(shifts)
    for flip, shifts in moved.values():
        for (quantity, floor, weights_only), own in zip(claims, found, strict=True):
            if weights_only:
                continue
            terms = np.array([np.multiply(shifts.get(id(c), (0, 0)), c.weight) for c in quantity.cells])
            if quantity.value + terms[:, 0].sum() + np.hypot.reduce(terms[:, 1], initial=0) <= floor:
                own.append(flip)
    return found
