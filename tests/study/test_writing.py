"""A study written as TOML loads as the same study, with no other file."""

import tomllib

import pytest
from pandas.testing import assert_frame_equal

import simlab
from simlab._study.loading import load
from simlab._study.writing import to_toml
from tests.study.helpers import FORMAT_1, MUSTER, bodies, saved

STUDIES = {
    "nothing": {},
    "every table": FORMAT_1 / "study.toml",
    "linked axes": {
        "sweep": {
            "defender": [{"cover": 1, "survival": 2}, {}],
            "tn": [3, 4],
            "scenario": [{"die": "d6!", "rules.armour": 1}, {"die": [0, 0, 3]}],
            "attacker.specialties": [[], ["small arms"]],
            "scenario_b": [{"range": 7.5}, {}],
        }
    },
    "lists": {
        "scenario": {"attacker.ineptitudes": ["small arms"]},
        "rules": {"cover_penalties": [-2, -3, -4, -5, -6], "skill_spread.0": 2, "damage_die": "4dF"},
        "sweep": {"rules.cover_penalties.0": [0, 1]},
    },
    "odd names": {
        "title": 'a "b"\n\\ \x1b\x7f',
        "weapons": {name: {"like": "pistol"} for name in ("=1+1", 'a."b"', "m1.5", "剣", "carbine")},
        "sweep": {"attacker.weapon": "*", "weapons.m1.5.damage": [1, 2]},
    },
    "sampled": {"analysis": "ttk", "run": {"engine": "montecarlo", "trials": 50, "seed": 2**100}},
}


@pytest.mark.parametrize("study", STUDIES.values(), ids=STUDIES)
def test_the_written_study_gives_the_same_results(tmp_path, study):
    text = to_toml(load(study))
    path = saved(tmp_path, "again.toml", text)
    assert_frame_equal(simlab.run(path), simlab.run(study))
    assert to_toml(load(path)) == text
    assert load(path).title == load(study).title


def test_what_a_sheet_took_away_stays_away(tmp_path):
    sheet = (
        "name,skill,damage,close,medium,long,loads\n"
        "pistol,melee,1,,,,\ngrenade launcher,heavy,2,1,2,3,\ncarbine,small arms,3,4,5,6,\n"
    )
    spec = load({"weapons_file": saved(tmp_path, "arms.csv", sheet)})
    before, after = spec.catalogs["weapons"], load(tomllib.loads(to_toml(spec))).catalogs["weapons"]
    assert [after[name] for name in after.names] == [before[name] for name in before.names]
    assert not after["grenade launcher"].blast


def test_squads_and_rosters_are_written_in(tmp_path):
    roster = str(saved(tmp_path, "red.csv", "name,count,specialties\na,2,stealth\n"))
    study = MUSTER | {
        "scenario": {"red": roster},
        "sweep": {"red": [roster, [{"name": "a"}, {}]], "red.a.cover": [1, 2]},
    }
    assert bodies(tomllib.loads(to_toml(load(study))) | MUSTER) == bodies(study)
