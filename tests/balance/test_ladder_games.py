"""Ladders from a game's own check, against icepool and arithmetic."""

import warnings
from dataclasses import replace
from fractions import Fraction

import icepool
import pytest

import simlab
from simlab import StudyError, plugin

WANTED = [Fraction(share, 100) for share in (90, 75, 50, 25, 10)]
d = icepool.d


def game(rule, tn=4, **tables):
    return {"scenario": {"tn": tn, **tables.pop("scenario", {})}, "check": {"rule": rule}, **tables}


def ladder(*arguments, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # difficulties that share a TN
        return simlab.target_numbers(*arguments, **options)


def best(chance, tns):
    """By brute force: the closest TN that can go either way, and of two the easier."""
    open_tns = [tn for tn in tns if 0 < chance(tn) < 1]
    return [min(open_tns, key=lambda tn: (abs(chance(tn) - wanted), -chance(tn))) for wanted in WANTED]


def agrees(frame, chance, tns):
    assert frame["tn"].tolist() == best(chance, tns)
    assert frame["chance"].tolist() == pytest.approx([float(chance(tn)) for tn in frame["tn"]], abs=1e-8)


WILD = icepool.highest(d(8).explode(depth=12), d(6).explode(depth=12))
POOL = 7 @ (d(6) >= 5)
CHECKS = {
    "success = max(explode(d8), explode(d6)) >= tn": lambda tn: WILD.probability(">=", tn),
    "success = count(pool(7, d6) >= 5) >= tn": lambda tn: POOL.probability(">=", tn),
    "success = d6 >= tn": lambda tn: d(6).probability(">=", tn),
    "success = d10 <= tn": lambda tn: d(10).probability("<=", tn),
    "success = 3d6 <= tn": lambda tn: (3 @ d(6)).probability("<=", tn),
    "success = d1000 - 1500 > tn": lambda tn: Fraction(min(max(-500 - tn, 0), 1000), 1000),
    "success = d20 + 900 >= tn": lambda tn: (d(20) + 900).probability(">=", tn),
}


@pytest.mark.parametrize("rule", CHECKS)
def test_any_check_gets_its_own_ladder(rule):
    span = range(-1510, -490) if "1000" in rule else range(890, 930) if "900" in rule else range(-2, 40)
    frame = ladder(game=game(rule))
    agrees(frame, CHECKS[rule], span)
    assert frame.attrs["about"].endswith("A higher TN is easier." if "<= tn" in rule else "is harder.")


def test_a_wild_die_is_told_its_81_percent():
    easy = ladder(game="step-dice").set_index("difficulty").loc["easy"]
    assert (easy.tn, easy.chance) == (4, pytest.approx(1 - 3 / 8 * 3 / 6))


def test_natural_ones_and_twenties_give_the_tn_at_the_edge():
    rule = "face = d20\nsuccess = face == 20 or (face > 1 and face + 100 >= tn)"
    frame = ladder(game=game(rule), ladder={"sure": 1, "hopeless": 0})
    assert frame[["tn", "chance"]].values.tolist() == [[102, pytest.approx(0.95)], [120, pytest.approx(0.05)]]


def test_a_tn_that_the_rule_cannot_take_is_left_out():
    frame = ladder(game=game("success = d100 <= 90 / tn", tn=2))
    agrees(frame, lambda tn: Fraction(90 // tn, 100), range(1, 11))


def test_the_character_can_be_set_and_swept(tmp_path):
    own = game("success = die + actor.bonus + rules.aid >= tn", scenario={"die": "d20"})
    own |= {"fighter": {"bonus": 1}, "rules": {"aid": 0}}
    (tmp_path / "house.toml").write_text("rules.aid = 2")
    frame = ladder(["d8", "2d6"], [0, 5], game=own, include=tmp_path / "house.toml")
    for (die, bonus), rows in frame.groupby(["die", "bonus"]):
        roll = {"d8": d(8), "2d6": 2 @ d(6)}[die] + bonus + 2
        agrees(rows, lambda tn, roll=roll: roll.probability(">=", tn), range(30))
    assert ladder(game=own, settings={"attacker.bonus": 4})["tn"].tolist() == [7, 10, 15, 20, 23]


def roll_under(key, **more):
    def model(case):
        stage = plugin.Stage("roll", lambda _, face: {"ok": face <= case[key]}, {"face": case.die})
        return plugin.Model([stage], [plugin.Rate("success_rate", lambda state: state["ok"])])

    scenario = {"die": plugin.Dice("d20"), key: plugin.Whole(10)}
    return plugin.Ruleset("under", {"check": plugin.Analysis(scenario, model)}, **more)


@pytest.mark.parametrize("ruleset", [roll_under("tn"), roll_under("skill", roles={"tn": "skill"})])
def test_a_plug_in_rolls_under(ruleset):
    assert ladder(ruleset=ruleset)["tn"].tolist() == [18, 15, 10, 5, 2]
    converted = simlab.convert_tn([0, 13, 25], to="d100", ruleset=ruleset)
    assert converted[["to_tn", "to_chance"]].values.tolist() == [[0, 0], [65, pytest.approx(0.65)], [100, 1]]


def test_centennial_gives_the_chances_of_its_difficulties():
    frame = ladder(ruleset="centennial", settings={"asset": 4})
    own = {
        "ruleset": "centennial",
        "analysis": "check",
        "scenario": {"asset": 4},
        "sweep": {"difficulty": "*"},
    }
    assert frame["chance"].tolist() == simlab.run(own)["success_rate"].tolist()
    assert "tn" not in frame
    assert "no TN" in frame.attrs["about"]


@pytest.mark.parametrize(("roll", "test"), [("above", ">"), ("at-least", ">="), ("at-most", "<=")])
def test_a_bare_die_rolls_any_way(roll, test):
    for name, die in {"d6": d(6), "d10": d(10), "2d6": 2 @ d(6)}.items():
        agrees(ladder(name, 2, roll=roll), lambda tn, die=die: (die + 2).probability(test, tn), range(20))
    frame = simlab.convert_tn([-5, 4, 50], "d10", "d20", roll=roll)
    assert frame["to_chance"].tolist() == frame["chance"].tolist()
    assert frame["to_chance"].tolist() == [float(d(20).probability(test, tn)) for tn in frame["to_tn"]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"game": {"actions": {"attack": {"rule": "hit = d6 > 3"}}}}, r"add tn = 10 under \[scenario\]"),
        ({"game": game("success = d6 > 3")}, "reads no number named tn"),
        ({"game": game("success = 5 >= tn")}, "certain or impossible at every TN"),
        ({"game": game("success = d6 + tn > 3 + tn")}, "50.0% at every TN"),
        ({"game": game("success = d6 > tn"), "dice": "d8"}, "reads no key named die"),
        ({"game": game("success = d6 > tn"), "bonus": 1}, "reads no key named bonus"),
        ({"game": "d20", "settings": {"tn": 3}}, "tries each tn itself"),
        ({"game": "d20", "roll": "at-most"}, "roll is for a bare die"),
        ({"game": "d20", "ruleset": "ruins"}, "give one of them"),
        ({"ruleset": roll_under("skill")}, "name its Whole key tn"),
        ({"dice": "d6", "roll": "under"}, "at-most"),
        ({}, "at least one die"),
    ],
)
def test_refusals_say_what_to_do(options, message):
    with pytest.raises(StudyError, match=message):
        simlab.target_numbers(**options)


@pytest.mark.parametrize(
    ("top", "told"),
    [
        ({"game": "percentile"}, ["print 90 for trivial, 75 for easy", "A higher TN is easier"]),
        ({"game": "d20"}, ["On d20, print 7 for trivial", "a character with +4", "A higher TN is harder"]),
        ({"game": "step-dice"}, ["Print 3 for trivial, 4 for easy", "| 4 | 81% |"]),
        ({"ruleset": "centennial"}, ["no TN", "60.0% at difficult"]),
    ],
)
def test_the_report_prints_the_game_s_ladder(top, told, tmp_path):
    (page,) = simlab.report({**top, "sections": [{"kind": "ladder"}]}, tmp_path, format="md", extras=False)
    text = page.read_text(encoding="utf-8").replace("\\", "")
    assert [each for each in told if each not in text] == []
    assert "Roll higher than" not in text


def test_a_check_that_runs_both_ways_says_so():
    frame = ladder(game=game("success = 2d6 == tn", tn=50), ladder={"best": 1})
    assert frame[["tn", "chance"]].values.tolist() == [[7, pytest.approx(6 / 36)]]
    assert "not always harder" in frame.attrs["about"]


def test_a_tn_may_be_the_other_fighter_s_stat():
    own = {"fighter": {"tn": 9}, "check": {"rule": "success = d20 >= target.tn"}}
    assert ladder(game=own)["tn"].tolist() == [3, 6, 11, 16, 19]


def test_a_check_that_must_be_sampled_says_so():
    exact = roll_under("tn")
    analysis = exact.analyses["check"]
    sampled = replace(analysis, model=lambda case: replace(analysis.model(case), sampled_only=True))
    frame = ladder(ruleset=replace(exact, analyses={"check": sampled}))
    assert frame["tn"].tolist() == [18, 15, 10, 5, 2]
    assert "estimates" in frame.attrs["notes"][0]


def test_fixed_tns_suit_the_middle_bonus_and_leave_skill_its_worth():
    frame = ladder("d20", [6, 0, 2], {"even": 0.5}, fixed=True)
    # +2 beats 12 on 11 to 20, +6 on 7 to 20, and +0 on 13 to 20.
    assert frame["tn"].tolist() == [12, 12, 12]
    assert frame["chance"].tolist() == pytest.approx([0.7, 0.4, 0.5])
    assert "--fixed" in ladder("d20", [0, 2]).attrs["notes"][-1]


@pytest.mark.parametrize(
    ("top", "characters", "chances"),
    [
        # The profiles' bonuses run from 3 to 6, and a d20 must reach 15.
        ({"game": "d20"}, ["Weak (+3)", "Average (+4)", "Expert (+6)"], [0.45, 0.5, 0.6]),
        ({"ruleset": "ruins"}, ["Weak (+1)", "Average (+3)", "Expert (+5)"], [0.3, 0.5, 0.7]),
    ],
)
def test_a_game_supplies_the_characters_of_a_fixed_ladder(top, characters, chances):
    frame = ladder(ladder={"even": 0.5}, fixed=True, **top)
    assert frame["character"].tolist() == characters
    assert frame["tn"].nunique() == 1
    assert frame["chance"].tolist() == pytest.approx(chances)
