"""The compiler's and the exact engine's shortcuts change no figure."""

import pandas as pd
import pytest

import simlab
from simlab import plugin
from simlab._combat import analyses
from simlab._combat.findings import Findings
from simlab._combat.memory import Memory
from simlab._engine import best_play, branching, horizon, states, transitions
from tests.games.random_games import RandomGame


def figures(study):
    analyses._models.cache_clear()
    try:
        return simlab.run(study)
    finally:
        analyses._models.cache_clear()


@pytest.mark.parametrize("seed", range(40))
def test_a_random_game_plays_alike_with_every_shortcut_and_with_none(seed, monkeypatch):
    made = RandomGame(seed)
    study = {"ruleset": plugin.game(made.game()), **made.study()}
    # These wait for larger problems than a test can afford.
    thresholds = [
        (best_play, "_WORTH_NARROWING"),
        (branching, "_FEW_TO_SHARE"),
        (horizon, "_WORTH_SHORTENING"),
        (states, "_WORTH_DEFERRING"),
        (transitions, "_MANY_EDGES"),
    ]
    for module, name in thresholds:
        monkeypatch.setattr(module, name, 2)
    quick = figures(study)
    for module, name in thresholds:
        monkeypatch.setattr(module, name, 10**12)
    monkeypatch.setattr(Memory, "recalled", lambda memory, key, work: work())
    monkeypatch.setattr(
        Findings, "could_be_seen_early", lambda found, column: column in found.changed_in_steps
    )
    pd.testing.assert_frame_equal(quick, figures(study), rtol=0, atol=1e-9)
