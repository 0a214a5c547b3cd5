import math

import pytest

import simlab
from simlab._engine.draws import CHUNK
from simlab.plugin import Die, DieFor, Mean, Model, Rate
from tests.engine.toys import D6, D20, mean_of, one_roll, row_of, study_of, until_hit

SAMPLED = {"engine": "montecarlo"}


def half_width(row, name):
    return (row[f"{name}_high"] - row[f"{name}_low"]) / 2


def assert_stopped_soon_after(row, needed):
    """A row is looked at each time it has grown by a quarter, or by one chunk."""
    assert 0.97 * needed < row.trials < 1.03 * max(1.25 * needed, needed + CHUNK)


def over(number):
    return one_roll(D20, Rate("rate", lambda state: state["face"] > number))


def test_each_row_stops_when_its_own_rate_is_precise():
    table = simlab.run(study_of(over, [10, 19], precision=0.001, **SAMPLED))
    for (_, row), chance in zip(table.iterrows(), (0.5, 0.05), strict=True):
        assert half_width(row, "rate") <= 0.001
        assert_stopped_soon_after(row, 1.96**2 * chance * (1 - chance) / 0.001**2)
    assert table.attrs["notes"] == []


@pytest.mark.parametrize("scale", [1, 1000, -1])
def test_precision_is_relative_for_a_mean(scale):
    row = row_of(mean_of(D6, lambda face: face * scale), precision=0.001, **SAMPLED)
    assert half_width(row, "mean") <= 0.001 * abs(row["mean"])
    assert_stopped_soon_after(row, 1.96**2 * (35 / 12) / (0.001 * 3.5) ** 2)


def test_no_chunk_is_lost_or_repeated_between_looks():
    """A die that varies is played chunk by chunk, so the same chunks give the same rolls."""
    model = one_roll(DieFor(lambda: D20, ()), *over(10).metrics)
    stopped = row_of(model, precision=0.002, **SAMPLED)
    assert stopped.trials > CHUNK
    assert stopped.equals(row_of(model, trials=int(stopped.trials), **SAMPLED))


@pytest.mark.parametrize("cap", [1000, 200_001])
def test_a_tiny_mean_runs_to_the_cap_and_says_so(cap):
    rare = mean_of(Die.weighted("rare", {0: 199, 1: 1}), lambda face: face)
    table = simlab.run(study_of(rare, precision=0.01, trials=cap, **SAMPLED))
    assert table.trials[0] == cap
    assert f"cap of {cap:,} trials" in table.attrs["notes"][0]


def test_the_cap_has_a_default():
    assert row_of(over(10), precision=1e-6, **SAMPLED).trials == 100_000_000


def test_a_mean_of_zero_is_held_to_an_absolute_precision():
    nothing = one_roll(D6, Mean("mean", lambda state: state["face"] * 0, bounds=lambda start: (0, 100)))
    row = row_of(nothing, precision=0.001, **SAMPLED)
    assert 0 < half_width(row, "mean") <= 0.001
    assert_stopped_soon_after(row, 1.96**2 * 100 / 2 / 0.001)


def test_a_figure_that_is_nan_or_infinite_holds_no_row_back():
    no_hits = one_roll(D6, Mean("mean", lambda state: state["face"], given=lambda state: state["face"] > 6))
    rows = [
        row_of(model, precision=0.01, max_turns=2, **SAMPLED)
        for model in (no_hits, until_hit(D6, needs=7), until_hit(D6, needs=6))
    ]
    assert math.isnan(rows[0]["mean"]) and rows[1].ttk_mean == math.inf and math.isnan(rows[2].ttk_mean)
    assert [row.trials for row in rows] == [CHUNK] * 3


def test_exact_rows_take_no_trials():
    assert row_of(over(10), precision=0.001).trials == 0


def test_a_distribution_is_held_to_the_precision_in_each_probability():
    model = Model(over(20).stages, over(20).metrics, distributions={"odd": lambda state: state["face"] % 2})
    table = simlab.distribution(study_of(model, **SAMPLED), "odd", precision=0.001)
    assert half_width(table, "probability").max() <= 0.001


@pytest.mark.parametrize("precision", [0, -0.1, 1, math.nan, True, "fine"])
def test_a_senseless_precision_is_refused(precision):
    with pytest.raises(simlab.StudyError, match="precision"):
        simlab.run({"analysis": "check"}, precision=precision)
