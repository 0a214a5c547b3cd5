"""Weapons, armour and careers as data, and bad input."""

import re
from pathlib import Path

import pytest

import simlab
from simlab._protocol.fields import Squad
from simlab._rulesets.centennial.ruleset import RULESET
from tests.rulesets.centennial.helpers import exchange, near, row, study

DOCS = Path(__file__).parents[3] / "docs"


def test_sheets_replace_the_tables(tmp_path):
    sheets = {
        "weapons": "Name,ROF,Damage,Pen,Bulk,Mag,Recoil,Burst recoil,Range\n"
        "carbine,5,3,2-3-Nil,4,30,2,4,40\nsawn-off,SA,buckshot,Nil,2,2,5,,10\n",
        "armour": "name,chest,abdomen\nflak jacket,1,1\n",
        "careers": 'name,skills,pay\npilot,"flying, navigation",20000\n',
    }
    files = {}
    for name, text in sheets.items():
        (tmp_path / f"{name}.csv").write_text(text, encoding="utf-8")
        files[f"{name}_file"] = str(tmp_path / f"{name}.csv")

    def run(analysis, **scenario):
        return simlab.run(study(analysis, **scenario) | files).iloc[0]

    carbine = run("exchange", attacker={"weapon": "carbine", "bursts": 1}, defender={"armour": "flak jacket"})
    assert (carbine.expected_hits, carbine.wounds_per_hit) == near((5 * 0.15, 0.7 * 13.5 + 0.3 * 6.5))
    assert run("exchange", attacker={"weapon": "sawn-off"}, range="medium").expected_hits == near(7 * 0.15)
    assert run("career", career="pilot", age=17).money_mean == 5000


@pytest.mark.parametrize(
    ("written", "shown"), [("2-3-nil", "2-3-Nil"), ("1 – Nil", "1-Nil"), (2, "2"), (2.0, "2"), ("1-1-1", "1")]
)
def test_penetration_is_read_and_written(written, shown):
    field = RULESET.tables["weapons"].fields["penetration"]
    assert field.plain(field.parse(written)) == shown
    assert field.parse(shown) == field.parse(written)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"weapons": {"smg": {"penetration": "1-2-3-4"}}}, "write up to 3 figures"),
        ({"weapons": {"smg": {"penetration": True}}}, "write up to 3 figures"),
        ({"weapons": {"smg": {"action": 4}}}, "unknown choice"),
        ({"weapons": {"new": {"action": "SA", "dice": 1, "magazine": 5}}}, "range is missing"),
        ({"weapons": {"hunting rifle": {"action": 3}}}, "burst_recoil is missing"),
        ({"weapons": {"smg": {"concussion": 3}}}, "thrown or fired singly"),
        ({"rules": {"band_ends": [2, 1, 4, 8]}}, "out of order"),
        ({"shots": 2, "bursts": 1}, "attacker: a phase has either"),
        ({"skill": 13}, "attacker: skill 13"),
        ({"speciality": "smg"}, "melee weapon"),
        ({"weapon": "9mm pistol", "rifle_grenades": 1}, "9mm pistol cannot fire rifle grenades"),
        ({"rifle_grenades": 1, "rifle_grenade": "smg"}, "smg is not an explosive"),
        ({"rifle_grenades": 1}, "say which weapon"),
        (
            {"rifle_grenades": 1, "rifle_grenade": "grenade launcher", "attack": "strike"},
            "rifle grenades are fired",
        ),
        ({"defender": {"armour": "vets"}}, "did you mean 'vest'"),
    ],
)
def test_bad_input(settings, message):
    with pytest.raises(simlab.StudyError, match=message):
        exchange(**settings)


def test_bad_careers_and_fights():
    with pytest.raises(simlab.StudyError, match="not a list of 6 different skills"):
        row("career", school=["maths"])
    with pytest.raises(simlab.StudyError, match="not a list of 6 different skills"):
        row("career", school=["Chess", "chess", "a", "b", "c", "d"])
    with pytest.raises(simlab.StudyError, match="bring them closer"):
        row("duel", "auto", range=1_000_000)
    with pytest.raises(simlab.StudyError, match="attacker: a charge needs a vehicle or a mount"):
        row("duel", "auto", attacker={"charges": True})


def every_field():
    tables = [RULESET.rules, *(table.fields for table in RULESET.tables.values())]
    for fields in (*tables, *(analysis.scenario for analysis in RULESET.analyses.values())):
        for name, field in fields.items():
            yield from field.members.items() if isinstance(field, Squad) else [(name, field)]


def test_every_key_is_explained_and_documented():
    text = (DOCS / "reference" / "centennial.md").read_text(encoding="utf-8")
    assert [name for name, field in every_field() if not field.about] == []
    documented = {key.rpartition(".")[2] for key in re.findall(r"`([^`\n]+)`", text)}
    assert {name for name, _ in every_field() if name.rpartition(".")[2] not in documented} == set()


@pytest.mark.parametrize(("metres", "faces"), [(1200, 6), (1201, 3), (2400, 3), (2401, 0)])
def test_bands_hold_beyond_a_kilometre(metres, faces):
    # Long range ends at 4 x 300 m and extreme at 8 x. An asset of 12 is halved, and then quartered.
    weapons = {"weapons": {"far gun": {"action": "BA", "dice": 4, "range": 300, "magazine": 5}}}
    shot = study("exchange", range=metres, attacker={"weapon": "far gun", "aimed": True})
    assert simlab.run(shot | weapons | {"rules": {"aim": "base is aimed"}}).hit_rate[0] == near(faces / 20)
