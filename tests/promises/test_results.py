"""Exact figures never change, and sampled ones move only within their error. See record.py."""

import math

import pytest

import simlab
from tests.promises.record import EXACT, RECORDED_TRIALS, SAMPLED, entries, exact_figures, sampled_figures

TRIALS = 10_000
# Luck takes a figure this far once in 500 million, so one of the record's once in about a million reseedings.
STANDARD_ERRORS = 6


def lines_of(paths):
    return [
        pytest.param(entry, id=f"{path.stem}:{number}")
        for path in paths
        for number, entry in enumerate(entries(path), 1)
    ]


def test_both_games_are_on_record():
    for paths in (EXACT, SAMPLED):
        assert {path.stem.split("-")[0] for path in paths if entries(path)} >= {"ruins", "centennial"}


@pytest.mark.parametrize("entry", lines_of(EXACT))
def test_exact_figures_stay_the_same(entry):
    figures = exact_figures(entry)
    assert entry["figures"]
    for name, recorded in entry["figures"].items():
        assert figures[name] == pytest.approx(recorded, rel=1e-9, abs=1e-9, nan_ok=True), name


@pytest.mark.parametrize("entry", lines_of(SAMPLED))
def test_sampled_figures_stay_within_their_error(entry):
    figures = sampled_figures(entry, TRIALS, seed=0)
    assert entry["figures"]
    for name, (recorded, recorded_error) in entry["figures"].items():
        estimate, error = figures[name]
        # A sample that happens to miss a rare event understates its own error.
        error = max(error, recorded_error * math.sqrt(RECORDED_TRIALS / TRIALS))
        allowed = STANDARD_ERRORS * math.hypot(error, recorded_error)
        assert estimate == pytest.approx(recorded, abs=allowed), name


def test_best_play_still_solves_a_duel_that_nearly_filled_the_released_budget():
    flames = {"weapon": "flamethrower"}
    sides = {
        "attacker": flames | {"edge_policy": "optimal"},
        "defender": flames | {"edge_policy": "extra action"},
    }
    wins = simlab.run({"analysis": "duel", "scenario": sides}).attacker_wins[0]
    assert wins == pytest.approx(0.7031373145472968, abs=1e-9)  # as the release gave it
