"""The audit as a designer meets it: the [audit] table, the function, the command and plug-ins."""

import csv
import io
import tomllib
from pathlib import Path

import pytest

import simlab
from simlab._study.audit_plan import plan_of
from simlab._study.loading import load
from simlab._study.writing import to_toml
from tests.cli import helpers as cli

PRICED = Path(__file__).parents[2] / "experiments" / "audit" / "priced-small-arms.toml"

PLUGIN = """
from simlab import plugin

FIELDS = {"damage": plugin.Whole(0), "reach": plugin.Whole(0), "loud": plugin.Boolean(False)}
WEAPONS = plugin.Table(
    FIELDS,
    {
        "sling": {"damage": 1, "reach": 20, "loud": True},
        "bow": {"damage": 2, "reach": 30},
        "axe": {"damage": 4},
    },
)
SCENARIO = {
    "die": plugin.Dice("d6"),
    "metres": plugin.Whole(0, 0),
    "attacker.weapon": plugin.Entry("bow", table="weapons"),
    "attacker.aim": plugin.Whole(0),
}


def exchange(case):
    weapon = case.attacker.weapon

    def attack(state, roll):
        hit = (roll + case.attacker.aim > 3) & (case.metres <= weapon.reach)
        return {"hit": hit, "dealt": hit * weapon.damage}

    metrics = [
        plugin.Rate("hit_rate", lambda state: state["hit"]),
        plugin.Mean("expected_wounds", lambda state: state["dealt"]),
    ]
    return plugin.Model([plugin.Stage("attack", attack, {"roll": case.die})], metrics)


ROLES = {"die": "die", "weapon": "attacker.weapon", "range": "metres"}
RULESET = plugin.Ruleset(
    "NAME", {"exchange": plugin.Analysis(SCENARIO, exchange)}, tables={"weapons": WEAPONS}, roles=ROLES
)
"""


@pytest.mark.parametrize(
    ("audit", "message"),
    [
        ({"situation": []}, "audit: unknown key 'situation'; did you mean 'situations'"),
        ({"situations": []}, "audit.situations: give at least one situation"),
        ({"situations": [{"weight": 0}]}, "with a weight above 0"),
        ({"situations": [{"weight": -1}]}, "situation 1: weight: -1 is out of range"),
        ({"situations": [{}, {"rang": 5}]}, "situation 2: unknown key 'rang'"),
        ({"situations": [{"name": "a"}, {"name": "A"}]}, "given twice"),
        ({"situations": [{"attacker": {"weapon": "smg"}}]}, "the audit varies attacker.weapon itself"),
        ({"situations": {"range": 5}}, "is not a list"),
        ({"fights": [{"attacker.weapon": "pistl"}]}, "fight 1: attacker.weapon: unknown weapon 'pistl'"),
        ({"checks": [{"uses": "stelth"}]}, "did you mean 'stealth'"),
        ({"checks": [{"weight": 1}]}, "uses: this key is missing"),
        ({"kill_band": [0.5, 0.1]}, "the lower first"),
        ({"stats": ["attacker.weapon"]}, "not a whole number"),
        ({"lever": "blast"}, "not a column of whole numbers"),
        ({"options": [{"use": {"tn": 1}, "acros": {}}]}, "did you mean 'across'"),
        ({"weapons": ["smg"] * 201}, "over the limit"),
        ({"intended": {"dominace": []}}, "did you mean 'dominance'"),
        ({"intended": {"dominance": "smg"}}, "is not a list"),
        ({"best_use": ["attacker.violence"]}, "no short list of values"),
        ({"ways": [{"turns_first": 1}]}, "one way without turns_first"),
        ({"kill_band": {"heavy": [2, 3]}}, "heavy: 2 is out of range"),
        (5, "audit must be a table"),
    ],
)
def test_a_bad_table_is_refused_even_by_run(audit, message):
    with pytest.raises(simlab.StudyError, match=message):
        simlab.run({"audit": audit})


def test_bad_arguments_are_refused():
    with pytest.raises(simlab.StudyError, match="did you mean 'dominance'"):
        simlab.audit(only=["dominace"])
    with pytest.raises(simlab.StudyError, match="comes from the check ranking"):
        simlab.audit(only="dominance", table="weapons")
    with pytest.raises(simlab.StudyError, match=r"audit\.measure: unknown metric 'kil_rate'"):
        simlab.audit({"audit": {"measure": "kil_rate"}}, only="ranking")
    with pytest.raises(simlab.StudyError, match="no table of builds: centennial does not say"):
        simlab.audit({"ruleset": "centennial"}, table="builds")


def test_a_study_with_an_audit_table_runs_and_is_written_back():
    assert len(simlab.run(PRICED)) == 1
    assert plan_of(load(tomllib.loads(to_toml(load(PRICED))))) == plan_of(load(PRICED))


@pytest.mark.parametrize("ruleset", ["ruins", "centennial"])
def test_the_printed_mix_is_a_study_that_changes_nothing(ruleset):
    study = {"ruleset": ruleset, **tomllib.loads(cli.simlab("audit", "--show-mix", "--ruleset", ruleset).out)}
    assert len(study["audit"]["situations"]) > 3
    assert plan_of(load(study)) == plan_of(load({"ruleset": ruleset}))


def test_the_frame():
    study = {"sweep": {"die": ["d6", "d8"]}, "audit": {"weapons": ["smg", "assault rifle"], "options": []}}
    frame = simlab.audit(study, only=["ranking", "dominance", "options"])
    assert frame[["rank", "check"]].to_numpy().tolist() == [[1, "dominance"], [2, "ranking"]]
    assert frame.attrs["skipped"] == {
        "options": "no options are listed to test; add some as options, under a study's [audit]"
    }
    assert any("[sweep]" in note for note in frame.attrs["notes"])
    wounds = simlab.run(tomllib.loads(frame["study"][0]))["expected_wounds"].tolist()
    assert pytest.approx(frame["figures"][0]["smg"]) in wounds
    assert simlab.audit(study, only="options").columns.tolist() == frame.columns.tolist()


def test_the_command_in_each_format(tmp_path):
    command = ("audit", PRICED, "--only", "ranking,certainties")
    leads = [row["lead"] for row in cli.rows(*command)]
    assert any("priced weapons" in lead for lead in leads)
    assert leads[0] in " ".join(cli.simlab(*command).out.split())
    assert cli.simlab(*command, "--format", "md").out.startswith("1. **")
    assert [
        row["lead"] for row in csv.DictReader(io.StringIO(cli.simlab(*command, "--format", "csv").out))
    ] == leads
    assert cli.simlab(*command, "--out", tmp_path / "audit.xlsx").status == 0
    assert [row["rank"] for row in cli.rows("audit", PRICED, "--table", "weapons")][:2] == [1, 2]


def test_studies_are_written_without_replacing_a_designers_files(tmp_path):
    command = ("audit", PRICED, "--only", "dominance", "--studies", tmp_path)
    assert cli.simlab(*command).status == cli.simlab(*command).status == 0
    written = tmp_path / "01-dominance.toml"
    assert {row["attacker.weapon"] for row in cli.rows("run", written)} == {"assault rifle", "smg"}
    written.write_text("# mine", encoding="utf-8")
    outcome = cli.simlab(*command)
    assert (outcome.status, written.read_text(encoding="utf-8")) == (2, "# mine")
    assert "exists" in cli.refusal("audit", "--show-mix", "--out", written, "--format", "table")


def test_an_odd_name_stays_text_in_a_study():
    name = 'Mk. "2" \x1b # [x]'
    study = {"weapons": {name: {"like": "smg", "damage": 1}}, "audit": {"weapons": [name, "smg"]}}
    text = simlab.audit(study, only="dominance")["study"][0]
    assert set(simlab.run(tomllib.loads(text))["attacker.weapon"]) == {name, "smg"}


def test_a_plugin_with_no_audit_file(tmp_path):
    path = tmp_path / "audited.py"
    path.write_text(PLUGIN.replace("NAME", "audited"), encoding="utf-8")
    found = {row["check"]: row for row in cli.rows("audit", "--plugin", path)}
    assert found.keys() == {"ranking", "dominance", "certainties", "stats", "unused"}
    assert found["unused"]["subjects"] == ["weapons.loud"]
    # Half of the faces hit, and +1 is a sixth more of the bow's 2 wounds.
    assert dict(found["ranking"]["figures"]) == pytest.approx({"axe": 2, "bow": 1})
    assert dict(found["stats"]["figures"]) == pytest.approx({"aim": 2 / 6})
    assert found["dominance"]["subjects"] == ["sling"]
    assert "distances tried" in found["dominance"]["lead"]
    assert "loud (yes against no)" in found["dominance"]["text"]
    notes = cli.simlab("audit", "--plugin", path).err
    for check in ("lethality", "stalemates", "options", "builds"):
        assert f"Skipped {check}: " in notes
    mix = tomllib.loads(cli.simlab("audit", "--plugin", path, "--show-mix").out)
    assert simlab.audit({"ruleset": "audited", **mix})["lead"].tolist() == [
        row["lead"] for row in found.values()
    ]


def test_a_plugin_with_no_roles_skips_the_weapon_checks(tmp_path):
    path = tmp_path / "roleless.py"
    path.write_text(PLUGIN.replace("NAME", "roleless").replace("roles=ROLES", "roles={}"), encoding="utf-8")
    outcome = cli.simlab("audit", "--plugin", path)
    assert (outcome.status, "+1 aim" in outcome.out) == (0, True)
    assert (
        "dominance and dice: roleless has no exchange analysis with a weapon role; name its key"
        in outcome.err
    )


def test_an_audit_since_an_earlier_version(tmp_path):
    plan = '[audit]\nweapons = ["pistol", "revolver", "smg", "shotgun", "assault rifle"]\n'
    old, new = tmp_path / "old.toml", tmp_path / "new.toml"
    old.write_text(f"{plan}[weapons]\nshotgun.damage = 4", encoding="utf-8")
    new.write_text(f"{plan}[rules]\nwalking_speed = 3\n[weapons]\nshotgun.damage = 8", encoding="utf-8")
    frame = simlab.audit(new, since=old, only=["dominance", "lethality"])
    assert {(row.status, row.check, row.subjects) for row in frame.itertuples()} == {
        ("new", "lethality", ("shotgun",)),
        ("remaining", "dominance", ("pistol",)),
        ("remaining", "dominance", ("smg",)),
        ("fixed", "dominance", ("shotgun",)),
    }
    shotgun, rule = frame.attrs["patch_notes"]
    assert shotgun.startswith("Shotgun: damage 4 to 8; now the best long gun hand to hand, indoors")
    assert rule == "Walking speed: 2 to 3."
    printed = cli.simlab("audit", new, "--since", old, "--only", "lethality").out
    assert "0 fixed, 1 new and 0 remaining" in printed and "- Shotgun: damage 4 to 8" in printed
    assert "leave one of them out" in cli.refusal("audit", new, "--since", old, "--table", "weapons")


def test_a_finding_that_was_only_marked_is_not_called_fixed():
    plan = {"weapons": ["pistol", "revolver"]}
    marked = {"audit": {**plan, "intended": {"dominance": True}}}
    frame = simlab.audit(marked, since={"audit": plan}, only="dominance")
    assert (len(frame), frame.attrs["patch_notes"]) == (0, [])
    assert simlab.audit({"audit": {"weapons": ["revolver"]}}, since={"audit": plan}, only="dominance").empty
