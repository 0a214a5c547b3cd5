"""Encounters, in a game where every fighter hits at once and the risk can be worked out by hand."""

import pytest

import simlab
from simlab import StudyError
from simlab._study.writing import toml_text
from tests.cli import helpers as cli

# Blue acts first, and each enemy downs a hero on so many faces of a d20. Then one hero downs them all.
GAME = {
    "format": 1,
    "fighter": {"threat": 20, "speed": 0, "sweeps": 20},
    "state": {"hp": {"start": 1, "from": 0, "to": 1}},
    "profiles": {
        "rat": {"threat": 1, "speed": 1, "sweeps": 1},
        "wolf": {"threat": 5, "speed": 1, "sweeps": 1},
        "dragon": {"threat": 19, "speed": 1, "sweeps": 1},
    },
    "actions": {"attack": {"targets": "actor.sweeps", "rule": "if d20 <= actor.threat:\n    target.hp -= 1"}},
    "fight": {"out": "hp == 0", "initiative": "speed"},
}
STUDY = {"game": GAME, "analysis": "skirmish", "scenario": {"red": [{"name": "heroes", "count": 2}]}}


def risk(threat, count):
    return 1 - (1 - threat / 20) ** count


def test_counts_are_the_most_that_stay_under_each_ceiling():
    found = simlab.encounters(STUDY, trials=20_000)
    assert list(found.columns[:6]) == ["enemy", "party", "difficulty", "count", "red_wins", "any_red_dies"]
    assert found["difficulty"].tolist() == ["easy", "moderate", "hard", "deadly"] * 3
    by_enemy = dict(list(found.groupby("enemy")))
    # Wolves: 25%, 43.8%, 57.8%, 68.4% and so on. Eight (89.99%) are too close to 90% to call.
    assert by_enemy["wolf"]["count"].tolist()[:3] == [0, 1, 3]
    assert by_enemy["dragon"]["count"].tolist() == [0, 0, 0, 0]
    assert by_enemy["rat"]["count"].tolist()[1::2] == [6, 20]  # 26.5% for six, 30.2% for seven
    for name, threat in (("rat", 1), ("wolf", 5), ("dragon", 19)):
        own = by_enemy[name]
        assert own["any_red_dies"].tolist() == pytest.approx(
            [risk(threat, n) for n in own["count"]], abs=0.012
        )
    assert by_enemy["wolf"]["red_wins"].tolist()[2] == pytest.approx(0.75**3 + 3 * 0.25 * 0.75**2, abs=0.012)
    notes = " ".join(found.attrs["notes"])
    assert "may stand more of rat" in notes
    assert "deadly for wolf" in notes


def test_party_sizes_enemies_and_ceilings_of_a_study_s_own():
    table = {"enemies": ["Wolf", {"name": "bear", "profile": "wolf", "threat": 10}], "party": [1, 3]}
    found = simlab.encounters(STUDY | {"encounters": table | {"difficulties": {"grim": 0.7}}}, trials=5000)
    assert found[["enemy", "party", "count"]].values.tolist() == [
        ["wolf", 1, 4],
        ["wolf", 3, 4],
        ["bear", 1, 1],
        ["bear", 3, 1],
    ]
    assert found["red_wins"].tolist()[2:] == pytest.approx([0.5, 1], abs=0.02)


def test_a_swept_party_gives_its_sizes_and_a_swept_enemy_is_left_out():
    sweep = {"red.heroes.count": [1, 4], "blue.1.count": [1, 2]}
    found = simlab.encounters(STUDY | {"sweep": sweep, "encounters": {"enemies": ["dragon"]}}, trials=500)
    assert found["party"].tolist() == [1] * 4 + [4] * 4
    assert "sweep of blue.1.count plays no part" in " ".join(found.attrs["notes"])


def test_an_enemy_with_no_profile_takes_a_port_s_defaults():
    ported = {"profiles": {"default fighter": {"threat": 0}}, "encounters": {"enemies": [{"speed": 1}]}}
    assert simlab.encounters(STUDY | ported, trials=20)["count"].tolist() == [20] * 4


def test_the_command(tmp_path):
    (path := tmp_path / "study.toml").write_text(toml_text(STUDY | {"encounters": {"enemies": ["dragon"]}}))
    header, _, row = cli.simlab("encounters", path, "--trials", 2000).out.splitlines()
    assert header.split() == ["enemy", "party", "easy", "moderate", "hard", "deadly"]
    assert row.split() == ["dragon", "2", "0", "0", "0", "0"]
    assert "name a STUDY" in cli.refusal("encounters")


@pytest.mark.parametrize(("ruleset", "weapon"), [("ruins", "shotgun"), ("centennial", "caw")])
def test_the_built_in_games_agree_with_a_plain_run(ruleset, weapon):
    study = {
        "ruleset": ruleset,
        "analysis": "skirmish",
        "scenario": {"red": [{"weapon": weapon}], "range": 5},
    }
    table = {"enemies": [{"weapon": weapon}], "difficulties": {"even": 0.7}}
    (found,) = simlab.encounters(study | {"encounters": table}, trials=400).itertuples()
    study["scenario"]["blue"] = [{"weapon": weapon}]
    (run,) = simlab.run(study, engine="montecarlo", trials=400).itertuples()
    assert (found.count, found.red_wins, found.any_red_dies) == pytest.approx(
        (1, run.red_wins, run.red_deaths)
    )


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"enemy": []}, "did you mean 'enemies'"),
        ({"enemies": ["wolves"]}, "did you mean 'wolf'"),
        ({"enemies": ["rat", "Rat"]}, "given twice"),
        ({"enemies": [{"profile": "rat", "count": 2}]}, "with no count"),
        ({"enemies": []}, "empty"),
        ({"party": [21]}, "party: "),
        ({"difficulties": {"easy": 10}}, "difficulties: easy: "),
    ],
)
def test_bad_tables(table, message):
    with pytest.raises(StudyError, match=message):
        simlab.encounters(STUDY | {"encounters": table})
