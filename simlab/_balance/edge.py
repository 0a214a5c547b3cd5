"""What a resource such as Edge is worth in a duel, and how best play spends it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from simlab._analysis.cases import prepare
from simlab._analysis.results import Results, results_of, swept_columns
from simlab._combat.game import OPTIMAL
from simlab._combat.lineup import DUELLISTS
from simlab._engine import exact
from simlab._engine.transitions import TooBig
from simlab._errors import StudyError, located, unknown
from simlab._output.progress import progress
from simlab._study.axes import Axis
from simlab._study.loading import Source, load
from simlab._study.rows import Rows
from simlab._study.spec import Spec

if TYPE_CHECKING:
    import pandas as pd


def best_policy(study: Source, by: str | Sequence[str] = ("edge",)) -> pd.DataFrame:
    """How best play spends Edge in a duel, for each use of it and each situation.

    `by` names what tells situations apart: in `ruins`, any of "edge", "wounds" and "enemy_wounds". In another
    game, "edge" stands for whatever is spent. `occasions` is how
    often the choice comes up in a fight, and `spend_rate` how often a point is then spent. The side
    that plays is the one whose `edge_policy` is "optimal", or else the attacker.
    """
    return policy_results(load(study), [by] if isinstance(by, str) else list(by)).frame()


def edge_worth(study: Source) -> pd.DataFrame:
    """The `win_rate` of best play in a duel with each number of points, and the last point's `gain`."""
    return worth_results(load(study)).frame()


def resource_of(spec: Spec) -> str:
    """What best play spends: the resource whose policy the study makes optimal, or else the game's first."""
    resources = spec.ruleset.resources
    if not resources:
        raise StudyError(
            f"best play needs something to spend, and {spec.ruleset.name} has nothing; "
            "in a game file, add a [spending.STATE] table"
        )
    chosen = (
        name
        for name, it in resources.items()
        if OPTIMAL in (spec.values.get(f"{side}.{it.policy}") for side in DUELLISTS)
    )
    return next(chosen, next(iter(resources)))


def playing_best(spec: Spec) -> tuple[Spec, str]:
    with located(spec.path):
        points = resource_of(spec)
        policy = spec.ruleset.resources[points].policy
        if spec.schema.analysis != "duel":
            raise StudyError('best play is worked out for a duel; use analysis = "duel"')
        side = next(
            (name for name in DUELLISTS if spec.values.get(f"{name}.{policy}") == OPTIMAL), DUELLISTS[0]
        )
        for key in (key for axis in spec.axes for key in axis.keys):
            if key.setting in (f"{side}.{points}", f"{side}.{policy}"):
                raise StudyError(
                    f"{key.written} cannot be swept here, since best play sets it; remove that axis"
                )
    return spec.with_values({f"{side}.{policy}": OPTIMAL}), side


def worth_results(spec: Spec) -> Results:
    spec, side = playing_best(spec)
    with located(spec.path):
        key = f"{side}.{resource_of(spec)}"
        if None in (held := Rows(spec)[key].ravel().tolist()):
            raise StudyError(f"say how many points there are at most; give {key} a number")
        points = range(max(held) + 1)
    results = results_of(spec.with_axes([*spec.axes, Axis.of(spec.schema.key(key), points)]))
    wins = results.columns[f"{side}_wins"]
    columns = {name: results.columns[name] for name in results.axes}
    columns |= {"win_rate": wins, "gain": np.diff(wins.reshape(-1, len(points)), prepend=np.nan).ravel()}
    return Results(columns, results.axes, {"win_rate": "rate", "gain": "rate"}, results.notes)


def policy_results(spec: Spec, by: Sequence[str]) -> Results:
    spec, _ = playing_best(spec)
    known = spec.ruleset.resources[resource_of(spec)].situation
    by = [known[0] if name == "edge" and name not in known else name for name in by]
    for name in by:
        if name not in known:
            raise unknown("column", name, known)
    answers: dict[tuple[int | str, ...], np.ndarray[tuple[int], np.dtype[np.float64]]] = {}
    with located(spec.path):
        prepared = prepare(spec)
        with progress("Solving", prepared.rows.size) as advance:
            for row, number in enumerate(prepared.case_of_row.tolist()):
                case = prepared.case(number).alone(0)
                turns = case.turn_limit(spec.method.max_turns)
                try:
                    met = list(
                        exact.decisions(case.model, case.starts, turns, exact.budget_for(insisting=True))
                    )
                except TooBig:
                    raise StudyError(
                        "too many states for best play; use fewer points or wound levels"
                    ) from None
                for choice in met:
                    described = zip(*(choice[name].tolist() for name in (*by, "no", "yes")), strict=True)
                    for *situation, no, yes in described:
                        key = (row, choice["decision"], *situation)
                        answers[key] = answers.get(key, 0) + np.array([no, yes])
                advance(1)
    keys = sorted(answers)
    no, yes = np.array([answers[key] for key in keys]).reshape(-1, 2).T
    rows = np.array([key[0] for key in keys], np.intp)
    columns = {name: column[rows] for name, column in swept_columns(prepared.rows).items()}
    columns["use"] = np.array([key[1] for key in keys], object)
    columns |= {name: np.array([key[place] for key in keys], np.int64) for place, name in enumerate(by, 2)}
    axes = list(columns)
    columns |= {"occasions": no + yes, "spend_rate": yes / (no + yes)}
    return Results(columns, axes, {"occasions": "mean", "spend_rate": "rate"}, spec.notes)
