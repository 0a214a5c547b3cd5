"""Prices, checked against Lanchester's square law and against fights that they were not fitted to."""

import numpy as np
import pytest

import simlab
from simlab import StudyError
from simlab._balance.pricing.cycles import cycle_in
from simlab._balance.pricing.matchups import Outcome
from simlab._balance.pricing.outliers import cost_line
from simlab._balance.pricing.plan import price_plan
from simlab._balance.pricing.prices import prices_of
from simlab._study.loading import load
from simlab._study.writing import toml_text
from tests.benchmarks.prices import fresh_shares
from tests.book.helpers import text_of
from tests.cli import helpers as cli

GAME = {
    "format": 1,
    "scenario": {"range": 1},
    "fighter": {"life": 6, "cover": 0, "weapon": {"default": "club", "table": "weapons"}},
    "state": {"hp": {"start": "life", "from": 0, "to": "life"}},
    "columns": {"weapons": {"aim": 0, "reach": 1, "cost": 0}},
    "weapons": {
        "club": {"aim": 4, "cost": 10},
        "sword": {"aim": 9, "cost": 15},
        "axe": {"aim": 16, "cost": 20},
        "gilded club": {"aim": 4, "cost": 1000},
        "feather": {},
    },
    "actions": {"attack": {"rule": "if d20 <= actor.weapon.aim - target.cover:\n    target.hp -= 1"}},
    "fight": {"out": "hp == 0"},
}


@pytest.fixture(scope="module")
def prices():
    study = {"game": GAME, "price": {"names": ["sword", "axe", "gilded club"], "size": 3}}
    return simlab.price(study, anchor="Club=10", trials=600).set_index("name")


def test_prices_follow_the_square_law(prices):
    # Forces are even when numbers squared times rates of hitting are, so a price goes as the root of the aim.
    assert prices["price"]["club"] == 10
    assert "No prices" not in " ".join(prices.attrs["notes"])
    assert prices["price"][["gilded club", "sword", "axe"]].tolist() == pytest.approx([10, 15, 20], rel=0.06)
    assert prices["price"]["gilded club"] == pytest.approx(10, rel=0.03)


def test_a_harmless_weapon_has_no_price_and_a_stated_bearer_is_taken_off(tmp_path):
    table = {"names": ["sword", "axe", "feather"], "bearer": 10, "anchor": {"sword": 5}, "size": 2}
    study = {"game": GAME, "price": table, "run": {"trials": 400}, "scenario": {"attacker.life": 3}}
    (path := tmp_path / "study.toml").write_text(toml_text(study))
    axe, sword, feather = cli.rows("price", path)
    assert (sword["price"], feather["price"]) == (5, None)
    assert axe["price"] + 10 == pytest.approx(20, rel=0.08)


def test_a_harmless_weapon_cannot_set_the_scale():
    study = {"game": GAME, "price": {"names": ["axe"], "size": 2}, "scenario": {"attacker.life": 1}}
    with pytest.raises(StudyError, match="no number of feather made an even fight"):
        simlab.price(study, anchor={"feather": 1}, trials=100)


def test_a_twin_at_a_hundred_times_the_cost_is_the_only_outlier(prices):
    assert prices["outlier"][prices["outlier"] != ""].to_dict() == {"gilded club": "too dear"}
    assert prices["cost"]["gilded club"] == 1000
    assert prices["fair_cost"]["gilded club"] == pytest.approx(10, rel=0.15)


def test_a_cost_that_the_rules_read_is_no_price():
    tiring = {"attack": {**GAME["actions"]["attack"], "when": "actor.weapon.cost < 5000"}}
    table = {"names": ["club", "sword", "axe", "gilded club"], "size": 2}
    found = simlab.price({"game": GAME | {"actions": tiring}, "price": table}, trials=100)
    assert found["cost"].isna().all()
    assert not found["outlier"].any()


def test_costs_may_leave_out_the_fighter():
    totals, costs = np.array([100.0, 120, 140, 180, 260]), np.array([10.0, 20, 30, 5, 90])
    line = cost_line(totals, costs, None)
    assert line == pytest.approx((0.5, 80))  # but for the fourth, each is half of what is above 80
    assert line.verdicts(totals, costs).tolist() == [0, 0, 0, -1, 0]


def test_both_sides_stand_as_a_situation_s_attacker_and_defender_do():
    situations = [{"name": "dug in", "weight": 3, "range": 9, "defender.cover": 2, "attacker.cover": 1}]
    study = {"game": GAME, "scenario": {"attacker.life": 3}, "audit": {"situations": situations}}
    (ground,) = price_plan(load(study), None, None).grounds
    assert (ground.weight, ground.fighter, list(ground.scene.values())) == (3, {"life": 3, "cover": 2}, [9])


def test_equal_points_make_an_even_fight_in_a_starter():
    found = prices_of(load({"game": "d20", "price": {"size": 3}}).with_options(trials=600))
    used = {each.matchup for each in found.fitted_to}
    assert not any({each.matchup, each.matchup[::-1]} & used for each in found.checks)
    shares = fresh_shares(found, 10, fights=400)
    assert len(shares) == 10
    assert np.mean([0.35 <= share <= 0.65 for _, share in shares]) >= 0.8


def test_a_cycle_is_a_set_of_wins_that_no_prices_explain():
    def fight(one, other, wins):
        return Outcome(((one,), (other,)), wins, 1 - wins)

    # a > b and 2b > 3c, so a > 1.5c. That allows 2c > a, but not 3c > 2a.
    chain = [fight((0, 1), (1, 1), 0.9), fight((2, 3), (1, 2), 0.1)]
    assert cycle_in([*chain, fight((2, 2), (0, 1), 0.9)], 3) == []
    assert cycle_in([*chain, fight((2, 3), (0, 2), 0.6)], 3) == []
    closing = fight((2, 3), (0, 2), 0.9)
    assert cycle_in([*chain, closing], 3) == [chain[0], chain[1].turned, closing]


def test_rock_paper_and_scissors_are_said_to_have_no_prices(tmp_path):
    rule = "if d20 <= (19 if actor.weapon.beats == target.weapon.kind else 1):\n    target.hp -= 1"
    game = GAME | {
        "columns": {"weapons": {"kind": 0, "beats": 0}},
        "weapons": {"club": {"beats": 1}, "axe": {"kind": 1, "beats": 2}, "net": {"kind": 2}},
        "actions": {"attack": {"rule": rule}},
    }
    study = {"game": game, "price": {"size": 2}, "scenario": {"attacker.life": 1}}
    assert "No prices can fit every fight: " in " ".join(simlab.price(study, trials=100).attrs["notes"])
    assert "only a rough guide" in text_of(tmp_path, study | {"book": {"parts": ["prices"]}}, trials=100)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ({}, {"anchor": "club"}, "anchor: 'club' is not one name and its points"),
        ({}, {"anchor": "clubs=3"}, "did you mean 'club'"),
        ({}, {"anchor": "club=0"}, "more than 0"),
        ({}, {"anchor": "club=nan"}, "anchor: "),
        ({}, {"table": "armour"}, "unknown table 'armour'"),
        ({}, {"engine": "exact"}, "sampled"),
        ({"names": ["club"]}, {}, "at least two"),
        ({"size": 11}, {}, "price.size: "),
        ({"sizes": 3}, {}, "did you mean 'size'"),
    ],
)
def test_bad_input(table, options, message):
    with pytest.raises(StudyError, match=message):
        simlab.price({"game": GAME, "price": table}, **options)
