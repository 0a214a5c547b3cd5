"""The slow tools, run as the page runs them. The browser's tests cover their processes."""

import tomllib

import pytest

import simlab
from simlab._lab.jobs import Job
from simlab._lab.project import Project
from tests.lab.helpers import Bench, Refusal


@pytest.fixture
def quick(d20):
    with (d20 / "study.toml").open("a") as study:
        study.write('\n[run]\ntrials = 100\n[encounters]\nenemies = ["goblin"]\n')
    return d20


def result_of(bench, folder, tool, **options):
    project = Project(folder)
    Job.checked(project, tool, options)(project)
    return bench.do("job", tool=tool)["result"]


def test_prices_propose_a_cost_and_go_out_of_date_when_it_is_applied(quick):
    bench = Bench(quick)
    bench.set({"weapons.dagger.cost": "400"})
    changes = result_of(bench, quick, "price", anchor="sword=10")["proposals"][0]["changes"]
    assert changes["weapons.dagger.cost"] < 20  # in line with the others, which cost 4 to 18
    with (quick / "game.toml").open("a") as game:
        game.write("# A comment changes nothing.\n")
    assert not bench.do("job", tool="price")["isStale"]
    bench.do("apply", changes=changes)
    dagger = tomllib.loads((quick / "game.toml").read_text())["weapons"]["dagger"]
    assert (dagger["cost"], bench.do("job", tool="price")["isStale"]) == (
        changes["weapons.dagger.cost"],
        True,
    )


def test_a_rebalancing_is_previewed_and_applied_and_a_port_s_die_goes_in_the_game(quick):
    bench = Bench(quick)
    bench.set({"weapons.sword.accuracy": "-5", "weapons.sword.cost": "18"})
    (proposal,) = result_of(bench, quick, "rebalance", weapons=["sword", "greataxe"])["proposals"]
    assert {key.split(".")[1] for key in proposal["changes"]} <= {"sword", "greataxe"}
    bench.set({"die": "d8"})
    changes = proposal["changes"] | {"die": "d12"}
    previewed = bench.table(proposal=changes)["sword"]["Hit rate"].split()[0]
    bench.do("apply", changes=changes)
    assert tomllib.loads((quick / "game.toml").read_text())["scenario"]["die"] == "d12"
    assert bench.table()["sword"]["Hit rate"] == previewed
    rows = simlab.run(quick / "study.toml").set_index(["attacker.weapon", "defender.armour"])
    assert f"{rows.loc['sword', 11]['hit_rate']:.1%}" == previewed


def test_encounters_are_for_the_party_on_the_page(quick):
    bench = Bench(quick)
    party = [{"profile": "knight", "count": 2}]
    bench.do("set", typed={"red": party}, analysis="skirmish")
    (row,) = result_of(bench, quick, "encounters")["blocks"][0]["rows"]
    study = {"game": "d20", "analysis": "skirmish", "scenario": {"red": party}}
    counts = simlab.encounters(study | {"encounters": {"enemies": ["goblin"]}}, trials=100)["count"]
    assert [int(cell["text"].split()[0]) for cell in row["cells"]] == [2, *counts]


def test_a_version_of_a_built_in_game_is_reported_by_that_game_s_plan(tmp_path, monkeypatch):
    plans = []
    monkeypatch.setattr("simlab._report.api.write_report", lambda plan, *_, **__: (plans.append(plan), []))
    monkeypatch.setattr("simlab._lab.tools._published", lambda *_: {})
    (tmp_path / "game.toml").write_text('extends = "ruins"\nname = "rubble"\n')
    result_of(Bench(tmp_path), tmp_path, "report")
    assert [plan.shared.ruleset.name for plan in plans] == ["rubble"]


def test_the_book_is_written_in_the_project_and_only_it_can_be_downloaded(quick):
    bench = Bench(quick)
    bench.set({"weapons.sword.damage": "3d7"})
    assert result_of(bench, quick, "book", format="md")["files"] == ["book/book.md"]
    assert b"3d7" in bench.download("book/book.md")
    with pytest.raises(Refusal, match="no longer there"):
        bench.download("../delvers/game.toml")
    with pytest.raises(Refusal, match="format: unknown choice"):
        bench.do("run", tool="book", options={"format": "doc"})
