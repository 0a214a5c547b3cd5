"""Porting between dice, measured again from the written files by counting faces."""

import tomllib
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import simlab
from simlab import StudyError
from tests.cli import helpers as cli

EXPERIMENTS = Path(__file__).parents[2] / "experiments" / "tuning"
SMALL_ARMS = {"pistol": 4, "revolver": 5, "smg": 4, "shotgun": 6, "assault rifle": 5, "battle rifle": 5}
SMALL_ARMS["sniper rifle"] = 6
D10 = {
    "rules": {
        "skill_spread": [5, 3, 1],
        "range_modifiers": {"point-blank": 2, "medium": -2, "long": -5},
        "cover_penalties": [0, 1, 2, 3, 4, 5],
        "wound_levels": 10,
    },
    "weapons": {name: {"damage": damage} for name, damage in SMALL_ARMS.items()},
}
D10["weapons"]["shotgun"] |= {"medium_damage_loss": 1, "long_damage_loss": 2}
CHECK_PLAN = """
thresholds = ["tn"]
modifiers = ["bonus"]
[[situations]]
name = "a check"
analysis = "check"
metrics = ["success_rate"]
[[fits]]
keys = ["tn"]
situations = ["a check"]
"""


def counted_rates(sides, numbers):
    """The hit and kill rates of each small arm, range band and cover, from every three faces."""
    rules, faces = numbers["rules"], np.arange(1, sides + 1)
    attack, dodge, damage = np.meshgrid(faces, faces, faces)
    violence, survival, _ = rules["skill_spread"]
    rates = []
    for name, band, cover in product(
        SMALL_ARMS, ["point-blank", "close", "medium", "long"], rules["cover_penalties"]
    ):
        weapon = numbers["weapons"][name]
        margin = attack + violence + rules["range_modifiers"].get(band, 0) - cover - dodge - survival
        wounds = damage + weapon["damage"] - weapon.get(f"{band}_damage_loss", 0) + margin // 2
        rates.append([(margin >= 0).mean(), ((margin >= 0) & (wounds > rules["wound_levels"])).mean()])
    return np.array(rates)


@pytest.fixture(scope="module")
def ported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("port")
    frame = simlab.port(to=["d6", "d20"], write=folder / "game.toml")
    return frame, {sides: folder / f"game-d{sides}.toml" for sides in (6, 20)}


def read(path):
    return tomllib.loads(path.read_text(encoding="utf-8"))


@pytest.mark.parametrize("sides", [6, 20])
def test_small_arms_come_within_three_points_and_the_errors_are_true(ported, sides):
    frame, files = ported
    before, after = (
        abs(counted_rates(sides, own) - counted_rates(10, D10)) for own in (D10, read(files[sides]))
    )
    assert (after.mean(axis=0) <= 0.03).all()
    told = pd.DataFrame(frame.attrs["errors"]).query(f"die == 'd{sides}' and situation == 'small arms'")
    assert told[["metric", "rows"]].values.tolist() == [["hit_rate", 168], ["kill_rate", 168]]
    for name, errors in (("before", before), ("after", after)):
        assert told[f"mean_{name}"].tolist() == pytest.approx(errors.mean(axis=0))
        assert told[f"worst_{name}"].tolist() == pytest.approx(errors.max(axis=0))


def test_every_situation_improves(ported):
    errors = ported[0].attrs["errors"]
    assert (np.array(errors["mean_after"]) < np.array(errors["mean_before"]) / 2).all()


@pytest.mark.parametrize("sides", [6, 20])
def test_tables_keep_their_order_and_signs(ported, sides):
    frame, files = ported
    rules = read(files[sides])["rules"]
    assert rules["cover_penalties"][0] == 0 and rules["cover_penalties"] == sorted(rules["cover_penalties"])
    assert rules["skill_spread"] == sorted(rules["skill_spread"], reverse=True)
    bands = rules["range_modifiers"]
    assert bands["point-blank"] >= 0 >= bands["medium"] >= bands["long"]
    assert (frame["d10"] * frame[f"d{sides}"] >= 0).all()
    assert {"rules.flat_tn", "rules.check_tn_extra", "rules.specialty_bonus"} <= set(frame["key"])


def test_a_study_that_includes_the_file_plays_the_ported_game(ported):
    path = ported[1][6]
    sweep = {"attacker.weapon": list(SMALL_ARMS), "range": "*", "defender.cover": range(6)}
    rates = simlab.run({"include": [str(path)], "sweep": sweep})[["hit_rate", "kill_rate"]]
    assert rates.values == pytest.approx(counted_rates(6, read(path)))
    # The launcher still fires whatever the grenade has become.
    assert "grenade launcher" not in read(path)["weapons"]


def test_house_rules_and_own_weapons_are_ported(tmp_path):
    rules = tmp_path / "d20.toml"
    outcome = cli.simlab("port", EXPERIMENTS / "port-house-game.toml", "--to", "d20", "--write", rules)
    assert outcome.status == 0 and "worst_after" in outcome.out
    assert "itself sets" in outcome.err and "rules.wound_levels" in outcome.err
    numbers = read(rules)
    assert numbers["rules"]["wound_levels"] == 24
    assert (
        numbers["weapons"]["hand cannon"].items() >= {"damage": 14, "moving_penalty": 4, "close": 12}.items()
    )


@pytest.fixture
def plan(tmp_path):
    (tmp_path / "plan.toml").write_text(CHECK_PLAN, encoding="utf-8")
    return tmp_path / "plan.toml"


def test_a_plan_of_one_s_own(plan):
    study = {"analysis": "check", "scenario": {"tn": 9, "bonus": 2}}
    found = simlab.port(study, ["d10", "d20", "2d6"], plan=plan).set_index("key")
    # Three faces in ten are six in twenty; on 2d6, the nearest is a 9 or more, at 10 in 36.
    assert (found.loc["tn"] - found.loc["bonus"]).to_dict() == {"d10": 7, "d20": 14, "2d6": 8}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('["bonus"]', '["bonsu"]', "did you mean 'bonus'"),
        ('["bonus"]', '["boost"]', "not a whole number"),
        ('["bonus"]', '"bonus"', "not a list"),
        ('["success_rate"]', '["hit_rate"]', "unknown check metric"),
        ('situations = ["a check"]', 'situations = ["a chek"]', "did you mean 'a check'"),
        ('name = "a check"', "", "name is missing"),
        ('keys = ["tn"]', 'keys = ["tn"]\nper = "die"', "per must name"),
    ],
)
def test_bad_plans(plan, old, new, message):
    plan.write_text(CHECK_PLAN.replace(old, new), encoding="utf-8")
    with pytest.raises(StudyError, match=f"plan.toml: .*{message}"):
        simlab.port({"analysis": "check", "scenario": {"tn": 9}}, "d6", plan=plan)


@pytest.mark.parametrize(
    ("study", "to", "message"),
    [
        ({}, [], "at least one die"),
        ({}, "d1", "same result|2 sides"),
        ({"sweep": {"die": ["d6", "d8"]}}, "d20", "no one die"),
        ({"rules": {"damage_die": "d6"}}, "d20", "rules.damage_die ties one roll"),
        ({"ruleset": "centennial"}, "d6", "no die to change"),
    ],
)
def test_bad_input(study, to, message):
    with pytest.raises(StudyError, match=message):
        simlab.port(study, to)
