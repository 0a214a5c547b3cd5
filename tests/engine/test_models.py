"""Both engines on toy models, against arithmetic or brute force."""

import math
import tracemalloc
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import simlab
from simlab._engine import branching, exact, transitions
from simlab._engine.transitions import Budget
from simlab._protocol.stages import Choice, Routine
from simlab.plugin import Clock, DieFor, Mean, Model, Rate, Several, Stage, parse_die
from tests.engine.toys import D2, D4, D6, D20, mean_of, one_roll, row_of, study_of, until_hit

ENGINES = ("exact", "montecarlo")
TRIALS = 100_000


def assert_agrees(model, **expected):
    """Exactly on one engine, and within 4.5 standard errors on the other."""
    solved, sampled = (row_of(model, engine=engine, trials=TRIALS) for engine in ENGINES)
    for name, value in expected.items():
        assert solved[name] == pytest.approx(float(value), rel=1e-12)
        assert solved[f"{name}_low"] == solved[name] == solved[f"{name}_high"]
        error = (sampled[f"{name}_high"] - sampled[f"{name}_low"]) / (2 * 1.96)
        assert 0 < error < 0.02 * max(value, 1)
        assert abs(sampled[name] - value) < 4.5 * error
    assert (solved.trials, sampled.trials) == (0, TRIALS)


def total(state):
    return state["total"]


def test_stages_pass_their_columns_on():
    hit = Stage("hit", lambda state, face: {"hit": face >= 15}, {"face": D20})
    harm = Stage("harm", lambda state, face: {"total": state["hit"] * (face + 2)}, {"face": D6})
    metrics = [
        Rate("hit_rate", lambda state: state["hit"]),
        Mean("mean", total),
        Mean("per_hit", total, given=lambda state: state["hit"]),
    ]
    assert_agrees(Model([hit, harm], metrics), hit_rate=6 / 20, mean=6 / 20 * 5.5, per_hit=5.5)


@pytest.mark.parametrize("count", [3, 7])  # 6**7 combinations are too many to count, so each trial is played
def test_several_dice_are_separate_rolls(count):
    best = Stage("roll", lambda state, faces: {"total": faces.max(0)}, {"faces": Several(D6, count)})
    expected = sum(1 - Fraction(below, 6) ** count for below in range(6))
    assert_agrees(Model([best], [Mean("mean", total)]), mean=expected)


def test_a_die_can_depend_on_the_state():
    size = Stage("size", lambda state, face: {"size": face}, {"face": D4})
    pool = Stage("pool", lambda state, face: {"total": face}, {"face": DieFor(D6.times, ("size",))})
    over_ten = sum(
        Fraction(sum(sum(faces) > 10 for faces in product(range(1, 7), repeat=dice)), 4 * 6**dice)
        for dice in range(1, 5)
    )
    metrics = [Mean("mean", total), Rate("over_ten", lambda state: state["total"] > 10)]
    assert_agrees(Model([size, pool], metrics), mean=2.5 * 3.5, over_ten=over_ten)


def test_a_routine_sees_what_it_reads_and_hands_back_what_it_keeps():
    def inner(state, face):
        assert set(state) == {"first"}
        return {"beats": face > state["first"], "other": face * 100}

    stages = [
        Stage("first", lambda state, a, b: {"first": a, "other": b}, {"a": D6, "b": D4}),
        Routine("second", ["first"], [Stage("roll", inner, {"face": D6})], ["beats"]),
    ]
    metrics = [Rate("beats", lambda state: state["beats"]), Mean("other", lambda state: state["other"])]
    assert_agrees(Model(stages, metrics), beats=15 / 36, other=2.5)


@pytest.mark.parametrize(("starts", "expected"), [(1, 3.5 * 6 / 5), (4, 3.5 * 6 / 5 / 2)])
def test_a_routine_repeats_or_is_skipped(starts, expected):
    """An exploding d6, rolled only if a first d6 shows `starts` or more."""
    roll = Stage(
        "roll", lambda state, face: {"total": state["total"] + face, "again": face == 6}, {"face": D6}
    )
    stages = [
        Stage("begin", lambda state, face: {"again": face >= starts}, {"face": D6}),
        Routine("explode", ["total", "again"], [roll], ["total"], repeat_while=lambda state: state["again"]),
    ]
    assert_agrees(Model(stages, [Mean("mean", total)], {"total": 0}), mean=expected)


def test_a_choice_is_made_for_the_best_and_only_by_the_exact_engine():
    """Win on 4+ of a d6, with the choice of swapping the roll for a d20's 16+."""

    def settle(state, face):
        return {"won": np.where(state["swap"], face >= 16, state["first"] >= 4), "over": True}

    model = Model(
        [
            Stage("first", lambda state, face: {"first": face}, {"face": D6}),
            Choice("swap", "swap", lambda state: state["first"] > 1, lambda state: {"first": state["first"]}),
            Stage("settle", settle, {"face": D20}, forget=("first", "swap")),
        ],
        [Rate("wins", lambda state: state["won"]), Clock.FIGHT],
        {"won": False, "over": False},
        until=lambda state: state["over"],
        goal=lambda state: state["won"],
    )
    assert row_of(model).wins == pytest.approx(3 / 6 + 2 / 6 * 5 / 20)  # a 1 may not be swapped
    with pytest.raises(simlab.StudyError, match="needs the exact engine"):
        row_of(model, engine="montecarlo")


def after_two_rolls(last):
    rolls = [Stage(name, lambda _, face, name=name: {name: face}, {"face": D6}) for name in "ab"]
    return Model([*rolls, last], [Mean("mean", total)])


def test_a_stage_need_not_list_the_columns_that_choose_its_die(monkeypatch):
    monkeypatch.setattr(branching, "_FEW_TO_SHARE", 2)
    die = DieFor(lambda sides: parse_die(f"d{2 * sides}"), ("b",))
    last = Stage("c", lambda state, face: {"total": state["a"] + face}, {"face": die}, reads=["a"])
    assert_agrees(after_two_rolls(last), mean=3.5 + 3.5 + 0.5)


def test_a_stage_that_reads_more_than_it_lists_is_refused_by_the_exact_engine():
    last = Stage("c", lambda state, face: {"total": face * (state["a"] == 1)}, {"face": D4}, reads=["b"])
    with pytest.raises(simlab.StudyError, match="column 'a'"):
        row_of(after_two_rolls(last), engine="exact")


def test_time_to_kill_is_negative_binomial():
    assert_agrees(until_hit(D6, needs=5, hits=3), ttk_mean=3 / (1 / 3))


def test_a_quantile_is_the_first_turn_that_reaches_its_level():
    coin = row_of(until_hit(D2, needs=2), engine="exact")
    assert (coin.ttk_median, coin.ttk_p90) == (1, 4)  # 1/2 is reached exactly; 7/8 < 0.9 <= 15/16
    assert row_of(until_hit(parse_die("d10"), needs=2), engine="exact").ttk_p90 == 1
    for engine in ENGINES:
        six = row_of(until_hit(D6, needs=6), engine=engine)
        assert (six.ttk_median, six.ttk_p90) == tuple(math.ceil(math.log(left, 5 / 6)) for left in (0.5, 0.1))


def jams():
    """Each turn a d4 jams the weapon for good on a 1, and kills on a 3 or 4."""

    def roll(state, face):
        return {"dead": ~state["jammed"] & (face >= 3), "jammed": state["jammed"] | (face == 1)}

    start = {"dead": False, "jammed": False}
    return Model([Stage("roll", roll, {"face": D4})], [Clock.TIME_TO_KILL], start, until=lambda s: s["dead"])


def test_a_kill_that_can_become_impossible_has_an_infinite_mean():
    assert_agrees(jams(), never_killed=1 / 3)
    for engine in ENGINES:
        row = row_of(jams(), engine=engine)
        assert (row.ttk_mean, row.ttk_p90, row.unfinished) == (math.inf, math.inf, 0)


def test_cut_off_trials_are_not_averaged_into_time_to_kill():
    row = row_of(until_hit(D6, needs=6), engine="montecarlo", max_turns=3)
    left = (5 / 6) ** 3
    assert row.unfinished == pytest.approx(left, abs=4.5 * math.sqrt(left * (1 - left) / TRIALS))
    assert math.isnan(row.ttk_mean) and math.isnan(row.ttk_median)
    assert 3 < row.ttk_mean_low < 6 and row.ttk_mean_high == math.inf and row.never_killed == 0


def test_a_fight_honours_its_limit_and_averages_those_that_ended():
    fight = until_hit(D2, needs=2, clock=Clock.FIGHT)
    assert_agrees(
        Model(**vars(fight) | {"max_turns": 2}), unfinished=1 / 4, turns_mean=(1 / 2 + 2 / 4) / (3 / 4)
    )


@pytest.mark.parametrize("engine", ENGINES)
def test_a_stalemate_is_unfinished(engine):
    row = row_of(until_hit(D2, needs=3, clock=Clock.FIGHT), engine=engine, trials=100)
    assert row.unfinished == 1 and math.isnan(row.turns_mean)


@pytest.mark.parametrize("engine", ENGINES)
def test_the_distribution_of_turns_is_geometric(engine):
    table = simlab.distribution(study_of(until_hit(D2, needs=2), engine=engine), "turns")
    assert table.probability.sum() == pytest.approx(1)
    assert list(table.probability[:4]) == pytest.approx(
        [1 / 2, 1 / 4, 1 / 8, 1 / 16], abs=4.5 * 0.5 / TRIALS**0.5
    )


def test_auto_samples_only_the_rows_that_overrun_the_budget(monkeypatch):
    monkeypatch.setattr(exact, "budget_for", lambda insisting: Budget(work=3000, held=10**9))

    def model(count):
        best = Stage("roll", lambda state, faces: {"total": faces.sum(0)}, {"faces": Several(D6, count)})
        return Model([best], [Mean("mean", total)])

    table = simlab.run(study_of(model, [2, 4, 3]))  # 36, 1,296 and 216 combinations
    assert list(table.engine) == ["exact", "montecarlo", "exact"]
    assert table["mean"][1] == simlab.run(study_of(model, [4], engine="montecarlo"))["mean"][0]
    with pytest.raises(simlab.StudyError, match="too many states"):
        simlab.run(study_of(model, [2, 4], engine="exact"))


def test_auto_splits_rows_that_are_too_big_only_together(monkeypatch):
    study = {"analysis": "check", "scenario": {"die": "d20"}, "sweep": {"tn": {"from": 1, "to": 19}}}
    monkeypatch.setattr(exact, "budget_for", lambda insisting: Budget(work=10**6, held=4000))
    table = simlab.run(study)
    assert set(table.engine) == {"exact"}
    assert list(table.success_rate) == pytest.approx([(20 - tn) / 20 for tn in range(1, 20)])


@pytest.mark.parametrize("trials", [1, 65_535, 65_536, 65_537, 300_001])
@pytest.mark.parametrize("die", [D6, DieFor(lambda: D6, ())], ids=["counted", "played"])
def test_exactly_the_trials_asked_for_are_run(trials, die):
    row = row_of(
        one_roll(die, Rate("odd", lambda state: state["face"] % 2 == 1)), engine="montecarlo", trials=trials
    )
    assert row.trials == trials
    assert row.odd * trials == pytest.approx(round(row.odd * trials), abs=1e-6)


def test_seed_zero_is_a_seed():
    study = study_of(mean_of(D20, lambda face: face), engine="montecarlo", seed=7)
    seven, zero, again = (simlab.run(study, seed=seed)["mean"][0] for seed in (None, 0, 0))
    assert zero == again != seven
    assert zero == row_of(mean_of(D20, lambda face: face), engine="montecarlo")["mean"]


@pytest.mark.parametrize("run", [{"trials": 500}, {"trials": 300_000}, {"precision": 0.004}])
def test_a_row_does_not_depend_on_the_rest_of_the_sweep(run):
    def last_row(covers):
        study = {
            "analysis": "ttk",
            "sweep": {"defender.cover": covers},
            "run": {"engine": "montecarlo", **run},
        }
        return simlab.run(study).iloc[-1].to_dict()

    assert last_row([2, 0, 1]) == last_row([1])


def test_dice_with_more_combinations_than_a_block_are_taken_in_pieces(monkeypatch):
    monkeypatch.setattr(branching, "BLOCK", 7)
    monkeypatch.setattr(transitions, "BLOCK", 7)
    size = Stage("size", lambda state, face: {"size": face}, {"face": D4})
    dice = {"pool": DieFor(D6.times, ("size",)), "two": Several(D4, 2)}
    roll = Stage("roll", lambda state, pool, two: {"total": pool * two[0] - two[1]}, dice, forget=["size"])
    last = Stage("last", lambda state, face: {"total": state["total"] + face}, {"face": D20})
    row = row_of(Model([size, roll, last], [Mean("mean", total)]), engine="exact")
    assert row["mean"] == pytest.approx(2.5 * 3.5 * 2.5 - 2.5 + 10.5, rel=1e-12)


def test_the_arrays_of_a_huge_roll_are_never_all_held():
    study = {"analysis": "check", "scenario": {"die": "d2000", "against": "d2000"}}
    tracemalloc.start()
    try:
        row = simlab.run(study).iloc[0]
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (row.engine, row.tie_rate) == ("exact", pytest.approx(1 / 2000))
    assert peak < 2000**2 * 5 * 8  # two faces, a chance, a source and a target for each combination
