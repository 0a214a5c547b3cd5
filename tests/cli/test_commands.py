"""run, tn, weapons, keys and replay."""

import csv
import io
import json
from pathlib import Path

import pytest

import simlab as library
from simlab._rulesets.registry import BUILT_IN, find_ruleset
from simlab._study.loading import load
from tests.cli.helpers import refusal, rows, simlab

STUDY = """
analysis = "check"
scenario.tn = 3
sweep.die = ["d4", "d6", "d6!"]
"""


@pytest.fixture
def study():
    Path("study.toml").write_text(STUDY)
    return "study.toml"


def test_data_goes_to_standard_output_and_notes_to_standard_error(study):
    status, out, err = simlab("run", study, "--format", "csv")
    assert status == 0
    assert [float(row["success_rate"]) for row in csv.DictReader(io.StringIO(out))] == pytest.approx(
        [1 / 4, 1 / 2, 1 / 2]
    )
    assert err.startswith("simlab: note: ")
    assert "d6!" in err


@pytest.mark.parametrize(
    ("format", "suffix"), [("table", "txt"), ("csv", "csv"), ("json", "json"), ("md", "md")]
)
def test_a_file_holds_what_would_be_printed(study, format, suffix):
    printed = simlab("run", study, "--format", format).out
    assert simlab("run", study, "--out", f"new/table.{suffix}")[:2] == (0, "")
    assert Path(f"new/table.{suffix}").read_text(encoding="utf-8") == printed
    assert ("25.0%" in printed) == (format in ("table", "md"))


def test_options_override_the_study(study):
    table = rows("run", study, "--engine", "montecarlo", "--trials", "2e3", "--seed", 7, "--jobs", 1)
    expected = library.run(study, "montecarlo", 2000, 7)
    assert [row["success_rate"] for row in table] == expected.success_rate.tolist()
    assert {row["trials"] for row in table} == {2000}
    for row in rows("run", study, "--engine", "montecarlo", "--precision", 0.002):
        assert row["success_rate_high"] - row["success_rate_low"] <= 0.004


def test_a_distribution():
    Path("study.toml").write_text('analysis = "exchange"')
    table = rows("run", "study.toml", "--distribution", "wounds")
    assert (table[0]["value"], table[0]["probability"]) == (0, pytest.approx(0.28))  # 7 + 6 + ... + 1 misses
    assert sum(row["probability"] for row in table) == pytest.approx(1)


@pytest.mark.parametrize("command", [["run", "--format", "csv"], ["replay"]])
def test_the_study_is_never_written_over(study, command):
    assert "reads that file" in refusal(*command, study, "--out", f"./{study}")
    assert Path(study).read_text() == STUDY


@pytest.mark.parametrize("name", ["house.toml", "guns.csv", "squad.csv"])
@pytest.mark.parametrize("command", [["run", "--format", "csv"], ["rulings", "--format", "md"], ["replay"]])
def test_nor_is_a_file_that_the_study_names(command, name):
    files = {
        "study.toml": 'include = "house.toml"\nanalysis = "skirmish"\nscenario.red = "squad.csv"',
        "house.toml": 'weapons_file = "guns.csv"',
        "guns.csv": "name,damage\npistol,5",
        "squad.csv": "name,count\nrifles,2",
    }
    for each, text in files.items():
        Path(each).write_text(text)
    assert f"{name}: this command reads that file" in refusal(*command, "study.toml", "--out", name)
    assert Path(name).read_text() == files[name]


def test_tn_gives_ladders_and_warns():
    status, out, err = simlab("tn", "--die", "d6", "--die", "d20", "--bonus", 3, "--format", "json")
    assert status == 0
    assert [row["tn"] for row in json.loads(out)] == [4, 4, 6, 7, 8, 5, 8, 13, 18, 21]
    assert err == "simlab: warning: d6 cannot tell trivial from easy: they get the same TN.\n"
    assert len(rows("tn", "--bonus", -1, "--bonus", 1)) == 6 * 2 * 5


def test_tn_takes_another_ladder():
    table = rows("tn", "--die", "d100", "--ladder", "routine=0.8", "--ladder", "long shot=16.5%")
    assert [(row["difficulty"], row["tn"]) for row in table] == [("routine", 20), ("long shot", 83)]


def test_tn_converts():
    table = rows("tn", "--convert", 9, "--die", "d10", "--bonus", 2, "--to", "d20", "--to", "d100")
    assert [(row["to_tn"], row["to_chance"]) for row in table] == [(16, 0.3), (72, 0.3)]


@pytest.mark.parametrize("ruleset", BUILT_IN)
@pytest.mark.parametrize("sheet", ["sheet.csv", "sheet.xlsx"])
def test_a_written_sheet_reads_back_the_same(ruleset, sheet):
    for table in (name for name, it in find_ruleset(ruleset).tables.items() if it.entries):
        command = ["weapons", "--ruleset", ruleset, "--table", table]
        assert simlab(*command, "--out", sheet).status == 0
        assert rows(*command, "--file", sheet) == rows(*command)


def test_weapons_lays_a_sheet_over_the_table():
    sheet = "Name;Skill;Dmg;Short;Medium;Long\nPistol;small arms;9;1;2;3\n=1+1;melee;2;;;\n"
    Path("sheet.csv").write_text(sheet)
    table = {row["name"]: row for row in rows("weapons", "--file", "sheet.csv")}
    assert list(table["pistol"])[:6] == ["name", "skill", "damage", "close", "medium", "long"]
    assert (len(table), table["pistol"]["damage"], table["=1+1"]["damage"]) == (22 + 1, 9, 2)
    assert "\n'=1+1," in simlab("weapons", "--file", "sheet.csv", "--format", "csv").out
    assert "reads that file" in refusal("weapons", "--file", "sheet.csv", "--out", "sheet.csv")
    assert Path("sheet.csv").read_text() == sheet


def test_keys_says_what_a_key_is():
    (row,) = rows("keys", "dodge-tie")
    assert list(row.values())[:3] == ["rules.dodge_tie", "attacker", "ruling"]
    assert (row["values"], row["meaning"]) == ("attacker, defender", "Who wins a tied dodge")


@pytest.mark.parametrize("ruleset", BUILT_IN)
def test_keys_lists_exactly_what_a_study_accepts(ruleset):
    for analysis in find_ruleset(ruleset).analyses:
        schema = load({"ruleset": ruleset, "analysis": analysis}).schema
        listed = [row["key"] for row in rows("keys", "--ruleset", ruleset, "--analysis", analysis)]
        assert {schema.key(key).setting for key in listed} == {*schema.settings, *schema.ruleset.tables}


def test_replay(study):
    told = library.replay(study, seed=4, row=2)
    assert "seed 4 (die = d6)" in told
    assert simlab("replay", study, "--seed", 4, "--row", 2) == (0, told, "")
    assert simlab("replay", study, "--seed", 4, "--row", 2, "--out", "told.txt") == (0, "", "")
    assert Path("told.txt").read_text(encoding="utf-8") == told
    assert "row: 4 is out of range" in refusal("replay", study, "--row", 4)
