import tomllib
from pathlib import Path

import pytest

import simlab
from tests.rulesets.ruins.helpers import assert_within_error, row

CASES = tomllib.loads(Path(__file__).with_name("worked_values.toml").read_text(encoding="utf-8"))["cases"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["study"]["analysis"])
def test_both_engines_give_the_worked_value(case):
    exact = simlab.run(case["study"], engine="exact").iloc[0]
    assert {name: exact[name] for name in case["expected"]} == pytest.approx(case["expected"], abs=1e-9)
    sampled = simlab.run(case["study"], engine="montecarlo").iloc[0]
    assert (sampled["engine"], sampled["trials"]) == ("montecarlo", 100_000)
    assert_within_error(sampled, case["expected"])


@pytest.mark.parametrize(("bonus", "wins"), [(0, 0.475), (5, 0.70), (10, 0.8625)])
def test_published_chances_of_opposed_d20s(bonus, wins):
    assert row("check", die="d20", against="d20", bonus=bonus)["success_rate"] == pytest.approx(
        wins, abs=1e-12
    )
    assert_within_error(
        row("check", engine="montecarlo", die="d20", against="d20", bonus=bonus), {"success_rate": wins}
    )
