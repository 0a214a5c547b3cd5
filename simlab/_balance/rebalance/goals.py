"""A study's [[goals]] as wishes. They can depend on anything, so they are probed around the picks."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from simlab._balance.audit.grids import ROUNDING
from simlab._balance.goals import Checks
from simlab._balance.rebalance.solver import Box
from simlab._balance.rebalance.variants import Picks, Variants
from simlab._balance.rebalance.wishes import Wish
from simlab._errors import StudyError, located
from simlab._study.audit_plan import Changes
from simlab._study.axes import Axis
from simlab._study.spec import Spec


def missed(spec: Spec, values: Changes) -> dict[Wish, list[int]]:
    """The goals that fail after these changes, each with its checks that do."""
    found: dict[Wish, list[int]] = {}
    if spec.goals:
        with located(spec.path):
            checks = Checks.of(spec.with_changes(values)).needed()
            figures = checks.measured().figures[0, 0]
        for check in np.flatnonzero(~checks.met(figures)).tolist():
            found.setdefault(Wish("goal", about=checks.name(check)), []).append(check)
    return found


def goal_boxes(spec: Spec, variants: Variants, picks: Picks, given_up: set[Wish]) -> Iterator[Box[Wish]]:
    """For each check that fails: the forms whose every cell, tried by itself, gives the same figure."""
    values, base = variants.values(picks), variants.base
    failed = {wish: own for wish, own in missed(spec, values).items() if wish not in given_up}
    if not failed:
        return
    after, steps = spec.with_changes(values), list[tuple[int, str, Any]]()
    for weapon, spans in variants.spans.items():
        forms = variants.context.weapons[variants.of(weapon)]
        for column in spans:
            key = base.cell_key(base.names[weapon], column)
            for value in dict.fromkeys(form[column] for form in forms):
                with suppress(StudyError):  # it may not suit the weapon's other cells
                    after.catalogs[base.weapon_table].with_changes({key: value})[base.names[weapon]]
                    steps.append((weapon, column, value))
    with located(spec.path):
        checks = Checks.of(after).needed()
        runs = Axis.linked([{}, *({base.cell_key(base.names[w], column): v} for w, column, v in steps)])
        figures = checks.measured(checks.spec.with_axes([runs, *checks.spec.axes])).figures[0]
    is_same = np.isclose(figures[1:], figures[0], 0, ROUNDING, equal_nan=True)
    for wish, own in failed.items():
        for check in own:
            same = {step for step, marks in zip(steps, is_same, strict=True) if marks[check]}
            counted = {(weapon, column) for weapon, column, _ in set(steps) - same}
            box = {}
            for weapon in {weapon for weapon, _ in counted}:
                columns = [column for owner, column in counted if owner == weapon]
                forms = variants.context.weapons[variants.of(weapon)]
                box[weapon] = np.array([all((weapon, c, form[c]) in same for c in columns) for form in forms])
            yield Box(wish, box)
