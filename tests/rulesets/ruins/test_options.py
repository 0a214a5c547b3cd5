"""What is off by default, and games that extend `ruins`. Expected figures count the faces of two d10."""

from itertools import product

import pytest

import simlab
from simlab._study.loading import load
from tests.cli import helpers as command_line
from tests.pages import ROOT
from tests.study.helpers import saved

D10 = range(1, 11)
VARIANTS = ROOT / "experiments" / "variants"


def exchange(scenario=None, **more):
    return simlab.run({"scenario": scenario or {}, **more}).iloc[0]


def margins(lead):
    """Of the hits among 100 pairs of rolls. A tied dodge goes to the attacker."""
    return [attack + lead - dodge for attack, dodge in product(D10, D10) if attack + lead >= dodge]


def mean_wounds(lead, added, faces=D10):
    return (
        sum(max(face + added + margin // 2, 0) for margin in margins(lead) for face in faces)
        / 100
        / len(faces)
    )


@pytest.mark.parametrize(
    ("accuracy", "band", "lead"),
    [(2, "close", 4), (2, "long", -1), ([3, 1, 0, -2], "point-blank", 7), ([3, 1, 0, -2], "long", -5)],
)
def test_accuracy_is_one_number_or_one_for_each_band(accuracy, band, lead):
    found = exchange({"range": band}, weapons={"assault rifle": {"accuracy": accuracy}})
    assert found.hit_rate == pytest.approx(len(margins(lead)) / 100)


def test_a_weapon_s_own_dice_replace_the_damage_die_and_pass_to_what_loads_it():
    two_d4 = [one + other for one, other in product(range(1, 5), repeat=2)]
    found = exchange(weapons={"assault rifle": {"damage_die": "2d4"}}, rules={"damage_die": "d20"})
    assert found.expected_wounds == pytest.approx(mean_wounds(2, 5, two_d4))
    launched = exchange({"attacker.weapon": "grenade launcher"}, weapons={"grenade": {"damage_die": "2d4"}})
    assert launched.wounds_per_hit == pytest.approx(5 + 7)


def test_the_most_dangerous_enemy_is_judged_with_their_weapon_s_own_dice():
    # A pistol deals d10 + 4, and the cannon 4d10.
    cannon = {"like": "pistol", "damage": 0, "damage_die": "4d10"}
    red = [{"violence": 60, "targeting": "most dangerous"}]
    blue = [{"name": weapon, "weapon": weapon} for weapon in ("pistol", "cannon")]
    scenario = {"red": red, "blue": blue, "surprised": "blue", "detail": True}
    study = {"analysis": "skirmish", "scenario": scenario, "weapons": {"cannon": cannon}}
    found = simlab.run(study | {"run": {"max_turns": 1}}, "montecarlo", 20).iloc[0]
    assert (found["blue.cannon.dies"], found["blue.pistol.dies"]) == (1, 0)


def test_a_fighter_s_own_wound_levels_and_a_profile():
    deadly = sum(face + 5 + margin // 2 > 14 for margin in margins(2) for face in D10) / 1000
    assert exchange({"defender.wound_levels": 14}).kill_rate == pytest.approx(deadly)
    brute = {"profiles": {"brute": {"wound_levels": 14, "survival": 0}}}
    assert exchange({"defender": {"profile": "brute", "survival": 3}}, **brute).kill_rate == pytest.approx(
        deadly
    )


def test_an_attempt_outside_the_rules_adds_the_current_edge_and_can_be_boosted():
    study = {"analysis": "check", "scenario": {"outside_rules": True, "tn": 12, "edge": 4}}
    found = simlab.run(study | {"sweep": {"boost": [False, True]}})
    assert found.success_rate.tolist() == pytest.approx([0.2, 0.6])  # d10 + 4, and d10 + 8, above 12


def test_under_one_ruling_only_a_declared_defence_is_boosted():
    guard = simlab.tactics.EdgePolicy(boost_defence=lambda now: now.edge > 0)
    study = {"analysis": "duel", "scenario": {"defender.edge_policy": guard}}
    free, declared = simlab.run(
        study | {"sweep": {"rules.defence_boost": ["any roll", "declared only"]}}
    ).itertuples()
    assert declared.defender_wins == pytest.approx(declared.attacker_wins)
    assert free.defender_wins > free.attacker_wins


def test_a_stored_sheet_s_own_accuracy_column_gets_a_note(tmp_path):
    rows = "Name,Skill,Damage,Close,Medium,Long,Accuracy,Damage dice\nbow,small arms,3,10,20,40,Good,lots\n"
    spec = load(
        {"weapons_file": saved(tmp_path, "arms.csv", rows + "dart,small arms,1,5,9,20,2/1/0/-1,2d4\n")}
    )
    assert any("Accuracy" in note for note in spec.notes) and any(
        "Damage dice" in note for note in spec.notes
    )
    bow, dart = (spec.catalogs["weapons"][name] for name in ("bow", "dart"))
    assert (bow.accuracy, bow.damage_die) == ((0, 0, 0, 0), None)
    assert (dart.accuracy, dart.damage_die.name) == ((2, 1, 0, -1), "2d4")


def test_a_stored_roster_s_own_profile_column_gets_a_note(tmp_path):
    roster = saved(tmp_path, "red.csv", "Name,Weapon,Profile,Wound levels\nAnt,pistol,quiet type,many\n")
    study = {"analysis": "skirmish", "scenario": {"red": roster}}
    assert any("Profile" in note for note in load(study).notes)
    assert len(simlab.run(study, trials=10)) == 1


def test_armour_piercing():
    game = {"game": VARIANTS / "armour-piercing.toml"}
    for weapon, added in (("sniper rifle", 6 - 3), ("anti-materiel rifle", 6)):
        assert exchange({"attacker.weapon": weapon}, **game).expected_wounds == pytest.approx(
            mean_wounds(2, added)
        )


def test_cover_that_also_reduces_damage():
    found = exchange({"defender.cover": 4}, game=VARIANTS / "hard-cover.toml")
    assert found.expected_wounds == pytest.approx(mean_wounds(2 - 4, 5 - 2))


def test_bleeding():
    # Every shot hits, for 5 or 6 wounds. Only two 6s kill at 12, unless each turn's bleeding is added.
    rules = {"wound_levels": 11, "damage_die": "d2", "margin_multiplier": 0, "natural_one": "flavour"}
    study = {
        "analysis": "ttk",
        "scenario": {"attacker": {"violence": 30, "weapon": "pistol"}},
        "rules": rules,
    }
    bleeding = study | {"game": VARIANTS / "bleeding.toml"}
    assert [simlab.run(each).ttk_mean[0] for each in (study, bleeding)] == pytest.approx([2.75, 2])
    assert "defender: bleeding" in simlab.replay(bleeding)


def test_a_variant_plays_the_same_fight_on_both_engines():
    study = {
        "game": VARIANTS / "bleeding.toml",
        "analysis": "duel",
        "scenario": {"die": "d4", "attacker.violence": 6},
    }
    exact, sampled = (simlab.run(study, engine, 20_000).iloc[0] for engine in ("exact", "montecarlo"))
    assert sampled.attacker_wins == pytest.approx(exact.attacker_wins, abs=0.015)
    assert exact.turns_mean < simlab.run({"analysis": "duel", "scenario": study["scenario"]}).turns_mean[0]


def test_init_hands_out_the_game_file_and_a_change_to_it_counts(tmp_path):
    assert command_line.simlab("init", tmp_path, "--like", "ruins").status == 0
    game = tmp_path / "game.toml"
    game.write_text(game.read_text("utf-8").replace('= "victim.armour"', '= "victim.armour + 2"'), "utf-8")
    assert load(tmp_path / "study.toml").ruleset.file == game
    assert exchange(game=game).expected_wounds == pytest.approx(mean_wounds(2, 5 - 2))


def test_a_study_of_ruins_is_compared_with_a_variant():
    study = {"scenario": {"defender": {"cover": 4}}}
    frame = simlab.compare(study, VARIANTS / "hard-cover.toml").set_index("metric")
    assert not frame.changed["hit_rate"]
    assert frame.difference["wounds_per_hit"] == pytest.approx(-2)  # half of 4, and no hit deals under 6


def test_the_audit_of_a_variant_knows_which_of_its_keys_are_read(tmp_path):
    game = tmp_path / "idle.toml"
    game.write_text('extends = "ruins"\n[rules]\nmorale = 3\n')
    (finding,) = simlab.audit({"game": game}, only=["unused"]).to_dict("records")
    assert "No rule reads rules.morale." in " ".join(map(str, finding.values()))
