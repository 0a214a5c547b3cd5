"""Paired sampling: its sums against brute force, and its intervals against exact differences."""

import json
import math
import pickle

import numpy as np
import pytest

import simlab
from simlab._analysis.cases import prepare
from simlab._dice.notation import parse_die
from simlab._engine.differences import real_changes
from simlab._engine.draws import CHUNK, Addressed
from simlab._engine.evaluation import Method
from simlab._engine.intervals import Z95
from simlab._engine.paired import Arm, PairedTask, sample_pairs
from simlab._engine.states import States
from simlab._engine.tasks import Cases, run_here
from simlab._protocol.model import Mean, Model
from simlab._protocol.stages import Stage
from simlab._study.loading import load

RIFLE_UP = {"weapons": {"assault rifle": {"damage": 6}}}
D20 = parse_die("d20")


def arms_of(old, new):
    cases = [prepare(load(study)).case(0) for study in (old, new)]
    return tuple(
        Arm(Cases(case.model, case.setup, case.own_columns, np.array([number])), case.turn_limit(None))
        for number, case in enumerate(cases)
    )


def differences(arms, trials, seed=0, runner=run_here):
    (pair,) = sample_pairs([arms], Method(trials=trials, seed=seed), runner)
    return pair.differences(*arms)


def face_above(floor, factor, number):
    """An arm whose one metric is a d20's face times `factor`, among the faces above `floor`."""
    model = Model(
        [Stage("roll", lambda state, face: {"face": face}, {"face": D20})],
        [Mean("size", lambda state: state["face"] * factor, given=lambda state: state["face"] > floor)],
    )
    return Arm(Cases(model, (floor, factor), States({}, 1), np.array([number])), 1)


@pytest.mark.parametrize("factor", [1, 10**9])
def test_a_conditional_mean_gets_the_jackknife_s_interval(factor):
    trials = 4000
    found = differences((face_above(5, factor, 0), face_above(12, factor, 1)), trials)["size"]
    faces = Addressed.for_chunk(0, 0, trials).roll("1/roll/face/1", D20, 1, np.int64)[0]

    def without_each(floor):
        counts = faces > floor
        return factor * ((faces * counts).sum() - faces * counts) / (counts.sum() - counts)

    error = (without_each(12) - without_each(5)).std() * math.sqrt(trials - 1)
    assert found.change.value == pytest.approx(factor * (faces[faces > 12].mean() - faces[faces > 5].mean()))
    assert found.change.high - found.change.value == pytest.approx(Z95 * error, rel=0.01)


def test_trials_that_never_differ_still_leave_an_interval():
    trials = 2000
    # The penalty falls only on a wounded attacker's damage, and rounding up makes no odds at a divisor of 1.
    rules = {"margin_divisor": 1}
    found = differences(arms_of({"rules": rules}, {"rules": rules | {"rounding": "up"}}), trials)
    for each in found.values():
        assert each.change.low < each.change.value == 0 < each.change.high
        assert each.p_value == 1
    # No event in n trials bounds its chance by about 3.84 / n.
    assert found["hit_rate"].change.high == pytest.approx(Z95**2 / trials)


@pytest.mark.parametrize(
    ("old", "new", "metrics"),
    [
        (
            {},
            {"rules": {"dodge_tie": "defender"}},
            ["hit_rate", "expected_wounds", "wounds_per_hit", "kill_rate"],
        ),
        ({"analysis": "ttk"}, {"analysis": "ttk", **RIFLE_UP}, ["ttk_mean"]),
        (
            {"analysis": "duel"},
            {"analysis": "duel", "scenario": {"attacker": {"violence": 6}}},
            ["attacker_wins", "turns_mean"],
        ),
    ],
    ids=["exchange", "ttk", "duel"],
)
def test_the_interval_covers_the_exact_difference_95_times_in_100(old, new, metrics):
    runs = 150 if "analysis" in old else 500
    before, after = (simlab.run(study, engine="exact").iloc[0] for study in (old, new))
    arms = arms_of(old, new)
    found = [differences(arms, 1500, seed) for seed in range(runs)]
    for metric in metrics:
        exact = after[metric] - before[metric]
        covered = np.mean([each[metric].change.low <= exact <= each[metric].change.high for each in found])
        assert covered == pytest.approx(0.95, abs=3.5 * math.sqrt(0.95 * 0.05 / runs)), metric


@pytest.mark.parametrize(
    ("analysis", "metric"),
    [("exchange", "kill_rate"), ("exchange", "expected_wounds"), ("duel", "attacker_wins")],
)
def test_pairing_narrows_the_interval_of_a_small_change(analysis, metric):
    old = {"analysis": analysis, "scenario": {"attacker": {"weapon": "pistol"}}}
    found = differences(arms_of(old, old | {"weapons": {"pistol": {"damage": 5}}}), 20_000)[metric]
    unpaired = math.hypot(found.old.high - found.old.low, found.new.high - found.new.low)
    assert found.change.high - found.change.low < 0.45 * unpaired


def test_neither_order_nor_a_trip_through_json_changes_the_result():
    def backwards(tasks):
        return [(task, json.loads(json.dumps(task()))) for task in list(tasks)[::-1]]

    arms, trials = (face_above(5, 1, 0), face_above(12, 1, 1)), 4 * CHUNK + 7
    (pair,) = sample_pairs([arms], Method(trials=trials), backwards)
    assert pair.trials == trials
    assert pair.differences(*arms) == differences(arms, trials)


def test_a_task_s_result_does_not_grow_with_its_trials():
    old, new = face_above(5, 1, 0), face_above(12, 1, 1)
    small, large = (PairedTask(old, (new,), trials, 0, range(1))() for trials in (2000, CHUNK))
    assert len(pickle.dumps(large)) < 1.5 * len(pickle.dumps(small))


def test_a_precision_stops_at_the_first_doubling_that_meets_it():
    arms = arms_of({}, RIFLE_UP)
    (pair,) = sample_pairs([arms], Method(precision=0.0012), run_here)
    # One more wound turns about 6.6% of attacks into kills: 1.96 * sqrt(.066 * .934 / n) is .0012 at 164,000.
    assert pair.trials == 4 * CHUNK


def test_holm_steps_down_and_stops_at_the_first_failure():
    # The thresholds are 0.05 over 4, 3, 2 and 1. The third smallest fails, so the last is not looked at.
    assert real_changes(np.array([0.04, 0.012, 0.03, 0.016]), 0.05).tolist() == [False, True, False, True]
