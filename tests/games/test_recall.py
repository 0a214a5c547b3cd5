"""A formula or a member that is recalled must mean what it would if it were followed again."""

import pytest

from tests.games.test_moments import game, outcome

TWO_WEAPONS = {
    "fighter": {hand: {"default": it, "table": "arms"} for hand, it in (("left", "club"), ("right", "pike"))},
    "columns": {"arms": {"reach": {"type": "whole"}}},
    "arms": {"club": {}, "pike": {"reach": 7}},
}


def wounds(ruleset, **scenario):
    return outcome(ruleset, "exchange", **scenario).expected_wounds


@pytest.mark.parametrize(
    ("formula", "rule", "expected"),
    [
        ("p = pool(3, d6)\nreturn count(p >= 5)", "wounds = f()", 3 * 2 / 6),
        ("return pool(3, d6)", "p = f()\nwounds = count(p >= 5)", 3 * 2 / 6),
        ("return pool(3, d6)", "p = f()\nq = f()\nwounds = count(p >= 5) + count(q <= 2)", 6 * 2 / 6),
    ],
)
def test_a_formula_may_keep_a_pool(formula, rule, expected):
    assert wounds(game(rule, formulas={"f()": formula})) == pytest.approx(expected)


def test_a_formula_tells_apart_fighters_chosen_on_one_line():
    tables = {"fighter": {"power": 0}, "formulas": {"power_of(who)": "return who.power"}}
    ruleset = game("repeat 3:\n    wounds += power_of(actor if d2 == 1 else target)", **tables)
    assert wounds(ruleset, attacker={"power": 1}) == pytest.approx(3 / 2)
    # Only the defender's blow at 5-5 has a power of 2: 5-6, 5-5, 3-5, 3-4, 2-4, 2-3, 1-3, 1-2, 0-2.
    ruleset = game("target.hp -= power_of(actor if actor.hp > target.hp else target)", **tables)
    found = outcome(
        ruleset, attacker={"power": 2, "speed": 1, "max_hp": 5}, defender={"power": 1, "max_hp": 6}
    )
    assert (found.defender_wins, found.turns_mean) == (1, 4)


def test_a_formula_tells_apart_two_fighters_distances():
    ruleset = game(
        "wounds = 10 * metres(actor.reach) + metres(target.reach)",
        fighter={"reach": {"type": "distance", "options": ["near", "far"], "default": 1}},
        formulas={"metres(it)": "return floor(it.distance)"},
    )
    assert wounds(ruleset, attacker={"reach": 5}, defender={"reach": 2}) == 10 * 5 + 2


def test_a_formula_reads_the_plain_stat_only_in_that_stat_s_change():
    ruleset = game(
        "wounds = 10 * whole + part",
        attack={"before": "whole = actor.armour\npart = half()"},
        fighter={"armour": 8},
        conditions={"rusty": {"changes": {"armour": "-half()"}}},
        formulas={"half()": "return floor(actor.armour / 2)"},
    )
    assert wounds(ruleset, attacker={"rusty": 1}) == 10 * (8 - 4) + (8 - 4) / 2


def test_a_stat_that_counts_enemies_is_counted_again_after_a_bound_has_read_it():
    ruleset = game(
        "target.hp -= actor.might",
        {"lots": False, "each_action": "actor.rage = 1"},
        attack={"when": "actor.speed > 0"},
        fighter={"might": {"type": "whole", "otherwise": "count(enemies, true)"}},
        state={"rage": {"start": 0, "from": 0, "to": "might"}},
    )
    # One blow of 2 fells the first, and two blows of 1 the second.
    assert outcome(ruleset, "skirmish", red=[{"speed": 1}], blue=[{"count": 2, "max_hp": 2}]).turns_mean == 3


def test_given_asks_of_whichever_entry_was_chosen():
    rule = "held = actor.left if d2 == 1 else actor.right\nwounds = given(held.reach)"
    assert wounds(game(rule, **TWO_WEAPONS)) == pytest.approx(1 / 2)


def test_a_condition_does_not_change_whether_a_stat_is_given():
    ruleset = game(
        "wounds = given(actor.shield)",
        fighter={"shield": {"type": "whole"}},
        conditions={"split": {"changes": {"shield": -1}}},
    )
    assert wounds(ruleset, attacker={"shield": 3, "split": 1}) == 1
