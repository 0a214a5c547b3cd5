"""Tuning and porting a game that simlab has never seen."""

import pytest

import simlab

PLUGIN = """
from pathlib import Path
from simlab.plugin import Analysis, Dice, Model, Rate, Ruleset, Stage, Whole

def model(case):
    roll = Stage("roll", lambda state, face: {"hit": face + case.skill > case.guard}, {"face": case.cube})
    return Model([roll], [Rate("hit_rate", lambda state: state["hit"])])

scenario = {"cube": Dice("d20"), "skill": Whole(4), "guard": Whole(required=True)}
RULESET = Ruleset(
    "tuning toy", {"swing": Analysis(scenario, model)}, roles={"die": "cube"}, folder=Path(__file__).parent
)
"""
PLAN = """
modifiers = ["skill"]
thresholds = ["guard"]
situations = [{ name = "swings", analysis = "swing", metrics = ["hit_rate"] }]
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    (folder / "toy.py").write_text(PLUGIN, encoding="utf-8")
    (folder / "port.toml").write_text(PLAN, encoding="utf-8")
    (name,) = simlab.load_plugin(folder / "toy.py")
    return {"ruleset": name}


def test_a_required_key_needs_no_value_if_it_is_tuned(study):
    goals = [{"metric": "hit_rate", "near": 0.25, "within": 0}]
    found = simlab.tune(study | {"goals": goals, "tune": {"guard": range(30)}})
    assert found["after"].tolist() == [19]  # 16 to 20 on the die
    assert found["before"].isna().all()


def test_a_ruleset_s_own_plan_is_found(study):
    found = simlab.port(study | {"scenario": {"guard": 14}}, "d10")
    assert found.values.tolist() == [["skill", 4, 2], ["guard", 14, 7]]
    assert found.attrs["errors"]["mean_after"] == pytest.approx([0])
