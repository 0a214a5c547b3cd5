"""Ladders and conversions against a search of every TN, in fractions."""

import warnings
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import simlab
from simlab import StudyError

pytestmark = pytest.mark.filterwarnings("ignore:.*cannot tell")

RUNGS = {"trivial": "9/10", "easy": "3/4", "moderate": "1/2", "hard": "1/4", "heroic": "1/10"}
D6 = range(1, 7)
RESULTS = {f"d{sides}": list(range(1, sides + 1)) for sides in (2, 3, 4, 5, 6, 8, 10, 12, 20, 30, 100)} | {
    "2d6": [sum(roll) for roll in product(D6, repeat=2)],
    "3d6+1": [sum(roll) + 1 for roll in product(D6, repeat=3)],
    "4d6kh3": [sum(roll) - min(roll) for roll in product(D6, repeat=4)],
    "2d20kl1": [min(roll) for roll in product(range(1, 21), repeat=2)],
    "4dF": [sum(roll) for roll in product((-1, 0, 1), repeat=4)],
}


def chance(results, bonus, tn):
    return Fraction(sum(result + bonus > tn for result in results), len(results))


def best(results, bonus, wanted):
    tns = range(min(results) + bonus - 2, max(results) + bonus + 2)
    open_ = {tn: odds for tn in tns if 0 < (odds := chance(results, bonus, tn)) < 1}
    return min(open_, key=lambda tn: (abs(open_[tn] - wanted), tn))


@pytest.mark.parametrize("die", RESULTS)
def test_each_rung_is_the_closest_tn(die):
    frame = simlab.target_numbers(die, bonus=[-2, 0, 3])
    assert list(frame.columns) == ["die", "bonus", "difficulty", "wanted", "tn", "chance"]
    assert list(zip(frame.bonus, frame.difficulty, strict=True)) == list(product([-2, 0, 3], RUNGS))
    for row in frame.itertuples():
        wanted = Fraction(RUNGS[row.difficulty])
        assert (row.wanted, row.tn) == (float(wanted), best(RESULTS[die], row.bonus, wanted))
        assert row.chance == float(chance(RESULTS[die], row.bonus, row.tn))


def test_an_exact_tie_goes_to_the_lower_tn():
    # 75% lies midway between a d10's 80% (TN 2) and 70% (TN 3), and 25% between 30% (TN 7) and 20%.
    assert simlab.target_numbers("d10").tn.tolist() == [1, 2, 5, 7, 9]
    # As floats, 0.15 is nearer to 0.1 than to 0.2.
    assert simlab.target_numbers("d10", ladder={"rare": 0.15}).tn.tolist() == [8]


@given(
    st.lists(st.integers(-9, 20), min_size=2, max_size=10).filter(lambda faces: len(set(faces)) > 1),
    st.integers(-5, 5),
    st.integers(0, 100),
)
def test_any_faces_and_any_rung(faces, bonus, percent):
    frame = simlab.target_numbers([faces], bonus, {"rung": percent / 100})
    assert frame.tn.tolist() == [best(faces, bonus, Fraction(percent, 100))]


def test_a_small_die_warns_of_rungs_that_it_cannot_tell_apart():
    with pytest.warns(UserWarning, match="d4 cannot tell") as caught:
        frame = simlab.target_numbers(["d4", "d20"])
    assert [str(warning.message) for warning in caught] == frame.attrs["notes"]
    assert ["trivial from easy" in note for note in frame.attrs["notes"]] == [True, False]
    assert "hard from heroic" in frame.attrs["notes"][1]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert simlab.target_numbers("d20").attrs["notes"] == []


@pytest.mark.parametrize(("die", "to"), list(product(["d4", "d10", "d20", "2d6"], ["d6", "d20", "4dF"])))
def test_a_converted_tn_has_the_closest_chance(die, to):
    for row in simlab.convert_tn(range(-1, 25), die, to, bonus=2, to_bonus=-1).itertuples():
        wanted = chance(RESULTS[die], 2, row.tn)
        assert (row.chance, row.to_chance) == (float(wanted), float(chance(RESULTS[to], -1, row.to_tn)))
        if wanted in (0, 1):
            assert row.to_chance == wanted
        else:
            assert row.to_tn == best(RESULTS[to], -1, wanted)


def test_the_bonus_carries_over_unless_another_is_given():
    # d10+3 beats 8 half the time, and so does d20+3 beat 13.
    assert simlab.convert_tn(8, "d10", "d20", bonus=3).to_tn.tolist() == [13]
    assert simlab.convert_tn(8, "d10", "d20", bonus=3, to_bonus=0).to_tn.tolist() == [10]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([],), "at least one die"),
        (("d1",), "d1"),
        (("d6", 1.5), "bonus: 1.5 is not a whole number"),
        (("d6", True), "bonus: true"),
        (("d6", 0, {}), "ladder"),
        (("d6", 0, {"easy": 75}), "'easy': 75 is out of range"),
        (("d6", 0, {"easy": float("nan")}), "'easy': nan"),
        (("d6", range(10**9)), "over the limit"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(StudyError, match=message):
        simlab.target_numbers(*arguments)
