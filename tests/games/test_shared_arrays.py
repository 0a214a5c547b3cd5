"""Small samples of many cases are played in one array."""

from dataclasses import replace

import pytest

from simlab._analysis.results import results_of
from simlab._study.loading import load

SWEEPS = {
    "ruins": {"attacker.weapon": ["pistol", "flamethrower", "grenade"], "defender.cover": [0, 3]},
    "centennial": {"attacker.weapon": ["smg", "pump shotgun", "grenade"], "range": [5, 60]},
    "pool": {"attacker.profile": "*"},
}


def _sampled(game, **study):
    spec = load(
        {"game": game, "analysis": "exchange", "run": {"engine": "montecarlo", "trials": 300}, **study}
    )
    return results_of(replace(spec, method=replace(spec.method, common=True))).columns


@pytest.mark.parametrize(("game", "sweep"), SWEEPS.items())
def test_each_row_gets_what_it_would_alone(game, sweep):
    together = _sampled(game, sweep=sweep)
    assert len(set(together["expected_wounds"])) > 1
    for row, wounds in enumerate(together["expected_wounds"]):
        alone = _sampled(game, scenario={key: together[key].tolist()[row] for key in sweep})
        assert (alone["expected_wounds"][0], alone["hit_rate"][0]) == (wounds, together["hit_rate"][row])
