"""Files that were stored with a release open whole, and mean what they meant.

Never edit stored/: the first release wrote those files, or read them as they are. answers.jsonl has that
release's own answer to each command, without the columns of sentences and the bounds of exact figures.
"""

import json
import shutil
from pathlib import Path

import pytest

import simlab
from simlab._cli.main import main
from simlab._rulesets import registry
from simlab._study.loading import load
from simlab._study.rows import Rows
from tests.promises.record import entries

STORED = Path(__file__).with_name("stored")
ANSWERS = entries(Path(__file__).with_name("answers.jsonl"))


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "stored"))
    monkeypatch.setattr(registry, "_loaded", {})


@pytest.mark.parametrize("answer", ANSWERS, ids=lambda answer: answer["command"])
def test_a_command_gives_the_same_table(answer, capsys):
    status = main([*answer["command"].split(), "--format", "json"])
    printed = capsys.readouterr()
    assert status == answer["status"], printed.err
    rows = json.loads(printed.out)
    assert [name for name in rows[0] if name in answer["columns"]] == answer["columns"]
    for name, values in answer["values"].items():
        assert [row[name] for row in rows] == [pytest.approx(value, abs=1e-9) for value in values], name


def test_a_roster_and_its_download_give_the_same_fighters():
    for study in ("patrol.toml", "download-squads.toml"):
        rows = Rows(load(study))
        sergeant, *others = (*rows["red"].flat[0], *rows["blue"].flat[0])
        stated = sergeant.name, sergeant.weapon.name, sergeant.violence, sergeant.survival, sergeant.cover
        assert stated == ("Sergeant", "Bolt Thrower", 4, 3, 2)
        assert sergeant.specialties == ("small arms", "tactics") and sergeant.wound_levels == 12
        rifles = [(f"{name} {n}", "assault rifle", 5) for name in ("Rifles", "raiders") for n in (1, 2)]
        assert [(each.name, each.weapon.name, each.violence) for each in others] == rifles
        assert "Sergeant: take_cover" in simlab.replay(study)
    assert "Rifles 2" not in simlab.replay("patrol.toml", row=2)
    members = [
        {"weapon": "bolt thrower", "specialties": ["small arms", "tactics"], "violence": 4, "cover": 2}
        | {"edge_policy": "boost attack", "takes_cover": True},
        {"count": 2},
    ]
    scenario = {"range": 25, "cover_on_offer": 3, "red": members, "blue": [{"count": 2}]}
    spelled_out = {"analysis": "skirmish", "include": ["house.toml"], "scenario": scenario}
    studies = (spelled_out, "patrol.toml", "download-squads.toml")
    assert len({simlab.run(study, trials=2000).turns_mean[0] for study in studies}) == 1


@pytest.mark.filterwarnings("ignore:armoury.csv. Not read. column H")
def test_a_report_plan_keeps_every_section():
    (page,) = simlab.report("plan.toml", "report", "md")
    text = page.read_text(encoding="utf-8")
    wanted = [
        "# Sidearms",
        "Second printing",
        "Cover is left out.",
        "## Our target numbers",
        "| d6 | 4 | 83% | 8 | 17% |",  # d6 + 3 beats 4 on five faces, and 8 on one
        "## Which sidearm?",
        "One shot at a target who dodges.",
        "A pistol kills 23.1% of the time up close, and 8.6% far off.",
        "Kills by range",
        "| revolver | 30.3% | 12.2% |",
        "| pistol | 54.0% |",
        ".svg)",
        "Every shot",
        "Both are loaded.",
        "### With thicker coats",
        "| drops the target | 30.3% | 15.9% |",
        "## Our goals",
        "| pistols seldom kill outright | pistol | drops the target | 10% to 20% | 23.1% | missed |",
    ]
    assert [part for part in wanted if part not in text] == []


@pytest.mark.parametrize("written", ["tuned.toml", "ported.toml"])
def test_written_house_rules_are_still_known_to_be_unedited(written):
    before = Path(written).read_bytes()
    goal = {"metric": "hit_rate", "between": [0, 0.5]}
    simlab.tune({"goals": [goal], "tune": {"rules.range_modifiers.close": [0, -9]}}, write=written)
    assert Path(written).read_bytes() != before


def test_a_plug_in_still_tells_its_own_story_and_refuses_in_its_own_words():
    assert simlab.load_plugin("pools.py") == ["pools"]
    assert " dealt" in simlab.replay("pools.toml")
    with pytest.raises(simlab.StudyError, match="nobody can reach that tn"):
        simlab.run({"ruleset": "pools", "analysis": "check", "scenario": {"tn": 13}})


def test_every_stored_file_is_used():
    texts = [Path(__file__).read_text(encoding="utf-8"), *(answer["command"] for answer in ANSWERS)]
    texts += [path.read_text(encoding="utf-8") for path in STORED.glob("*.toml")]
    assert [path.name for path in STORED.glob("[a-z]*") if path.name not in " ".join(texts)] == []
