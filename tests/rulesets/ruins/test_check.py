import pytest

from simlab import StudyError
from tests.rulesets.ruins.helpers import row


def rates(**scenario):
    found = row("check", **scenario)
    return [found[f"{name}_rate"] for name in ("success", "tie", "glitch", "mishap")]


def test_a_tie_fails_and_failing_by_half_the_sides_is_a_mishap():
    # d10 + 1 against 8: 8 to 10 succeed, 7 ties, and 1 and 2 fail by 5 or more.
    assert rates(die="d10", bonus=1, tn=8) == pytest.approx([0.3, 0.1, 0.1, 0.2])


def test_half_of_an_odd_die_is_not_rounded_down():
    # d5 against 4: only a 1 fails by 2.5 or more.
    assert rates(die="d5", tn=4)[3] == pytest.approx(0.2)


def test_a_glitch_can_succeed_and_a_total_of_one_is_no_glitch():
    assert rates(die="d6", bonus=9, tn=3)[:3] == pytest.approx([1, 0, 1 / 6])
    assert rates(die="d6", bonus=-20, tn=3)[2] == pytest.approx(1 / 6)


@pytest.mark.parametrize("sides", [4, 5, 6, 20])
def test_with_no_tn_it_is_three_more_than_half_the_sides(sides):
    assert rates(die=sides, bonus=3)[0] == pytest.approx((sides - sides // 2) / sides)


@pytest.mark.parametrize(
    ("bonus", "penalty", "rules", "modifier"),
    [
        (3, 2, {}, 6 - 2),
        (1, 7, {}, 1 - 3),
        (1, 7, {"rounding": "up"}, 1 - 4),
        (3, 2, {"edge_scope": "net"}, 2),
        (1, 6, {"edge_scope": "net"}, -2),
    ],
)
def test_edge_doubles_the_bonus_or_halves_the_penalty(bonus, penalty, rules, modifier):
    found = rates(die="d20", tn=10, bonus=bonus, penalty=penalty, boost=True, rules=rules)
    assert found[0] == pytest.approx((10 + modifier) / 20)


@pytest.mark.parametrize("scenario", [{"tn": 5, "against": "d6"}, {"against_bonus": 2}])
def test_a_check_has_one_thing_to_beat(scenario):
    with pytest.raises(StudyError, match="opposing roll"):
        row("check", **scenario)
