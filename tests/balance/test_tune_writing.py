"""The file of house rules that the tuner writes."""

import tomllib

import pytest

import simlab
from simlab import StudyError
from tests.cli import helpers as cli

GOALS = """
[[goals]]
metric = "hit_rate"
between = [0.36, 0.36]
[[goals]]
metric = "wounds_per_hit"
between = [8, 9]
[tune]
weapons."assault rifle".damage = { from = 0, to = 8 }
rules.cover_penalties.2 = { from = 0, to = 5 }
"""
STUDY = "scenario.defender.cover = 2\n" + GOALS


@pytest.fixture
def save(tmp_path):
    def saved(text, name="study.toml"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return saved


def test_including_the_answer_meets_the_goals(save, tmp_path):
    study, rules = save(STUDY), tmp_path / "house.toml"
    assert cli.simlab("verify", study).status == 1
    outcome = cli.simlab("tune", study, "--write", rules)
    assert outcome.status == 0 and "warning" not in outcome.err
    assert tomllib.loads(rules.read_text(encoding="utf-8"))["rules"] == {
        "cover_penalties": [0, 1, 4, 3, 4, 5]
    }
    assert cli.simlab("verify", save('include = ["house.toml"]\n' + STUDY)).status == 0


def test_tuning_again_keeps_what_the_study_took_from_the_file(save, tmp_path):
    rules = tmp_path / "house.toml"
    simlab.tune(save(STUDY), write=rules)
    narrower = save('include = "house.toml"\n' + STUDY.replace("rules.cover", "# rules.cover"))
    rules.write_bytes(rules.read_bytes().replace(b"\n", b"\r\n"))  # as git may check it out
    simlab.tune(narrower, write=rules)
    assert simlab.verify(narrower).attrs["met"]


def test_a_value_that_the_study_sets_itself_gets_a_warning(save, tmp_path):
    study = save('weapons."assault rifle".damage = 8\n' + STUDY)
    with pytest.warns(UserWarning, match="itself sets weapons.assault rifle.damage,"):
        simlab.tune(study, write=tmp_path / "house.toml")


def test_a_weapon_of_the_study_s_own_is_written_whole(tmp_path):
    name, rules = 'Mk. 2 "Würger"', tmp_path / "house.toml"
    goals = [{"metric": "wounds_per_hit", "between": [8, 9]}]
    shared = {"scenario": {"attacker.weapon": name}, "goals": goals}
    own = {"weapons": {name: {"like": "shotgun"}}, "tune": {"weapons": {name: {"damage": range(9)}}}}
    with pytest.warns(UserWarning, match="take out all of Mk. 2"):
        simlab.tune(shared | own, write=rules)
    assert simlab.verify(shared | {"include": [str(rules)]}).attrs["met"]
    assert len(simlab.run({"analysis": "check", "include": [str(rules)]})) == 1


def test_a_number_of_enemies_is_written(tmp_path):
    rules = tmp_path / "ambush.toml"
    study = {
        "analysis": "skirmish",
        "scenario": {"red": [{"name": "raiders"}], "blue": [{"count": 2}]},
        "run": {"trials": 1000},
        "goals": [{"metric": "red_wins", "between": [0.35, 0.65]}],
    }
    found = simlab.tune(study | {"tune": {"red.raiders.count": [0, 1, 2, 3]}}, write=rules)
    assert found["after"].tolist() == [2]  # equal sides
    assert "at least one fighter" in " ".join(found.attrs["notes"])
    assert simlab.verify(study | {"include": [str(rules)]})["status"].tolist() == ["met"]
    assert len(simlab.run({"include": [str(rules)]})) == 1


def test_each_die_gets_its_own_file(tmp_path):
    goals = [{"metric": "success_rate", "between": [0.5, 0.5]}]
    study = {"analysis": "check", "goals": goals}
    tuned = study | {"sweep": {"die": ["d6", "d20"]}, "tune": {"per": "die", "tn": range(21)}}
    simlab.tune(tuned, write=tmp_path / "tn.toml")
    for die, tn in (("d6", 3), ("d20", 10)):
        path = tmp_path / f"tn-{die}.toml"
        assert tomllib.loads(path.read_text(encoding="utf-8"))["scenario"] == {"die": die, "tn": tn}
        assert simlab.verify(study | {"include": [str(path)]}).attrs["met"]


def test_no_other_file_is_replaced(save, tmp_path):
    study, mine, edited = (
        save(STUDY),
        save("[rules]\nwound_levels = 12\n", "mine.toml"),
        tmp_path / "new.toml",
    )
    simlab.tune(study, write=edited)
    edited.write_bytes(edited.read_bytes() + b"# my note\n")
    for path, why in ((study, "the study itself"), (mine, "not written by simlab"), (edited, "been edited")):
        content = path.read_bytes()
        with pytest.raises(StudyError, match=why):
            simlab.tune(study, write=path)
        assert path.read_bytes() == content
    assert "folder" in cli.refusal("tune", study, "--write", tmp_path)
    assert "same file" in cli.refusal(
        "tune", study, "--write", tmp_path / "a.csv", "--out", tmp_path / "a.csv"
    )


def test_nothing_is_written_after_a_miss(save, tmp_path):
    outcome = cli.simlab(
        "tune", save(STUDY.replace("0.36, 0.36", "0.37, 0.38")), "--write", tmp_path / "a.toml"
    )
    assert outcome.status == 1 and "was not written" in outcome.err
    assert not (tmp_path / "a.toml").exists()


def test_no_runners_up_is_still_a_table(tmp_path):
    study = tmp_path / "study.toml"
    study.write_text('goals = [{ metric = "hit_rate", between = [1, 1] }]\ntune.defender.cover = [0, 1]')
    outcome = cli.simlab("tune", study, "--table", "runners-up", "--format", "csv")
    assert (outcome.status, outcome.out.split()) == (1, ["rank,size,defender.cover"])
