"""The audit's checks, against planted faults, arithmetic and brute force."""

import tomllib
from functools import cache
from itertools import product
from math import comb

import numpy as np
import pytest

import simlab
from simlab._advice.audit import CHECKS, audit_of
from simlab._study.audit_plan import default_tables
from simlab._study.loading import load
from simlab._study.rows import Rows

RIFLES = {"name": "rifles", "weight": 3, "range": 30}
KNIVES = {"name": "knives", "weight": 1, "range": 2, "attacker.weapon": "knife", "defender.weapon": "knife"}
FULL_DODGE = {
    "name": "a full dodge",
    "use": {"attacker.defence": "full"},
    "across": {"attacker.violence": [0, 7]},
}
SMALL = {
    "scenario": {"die": "d6"},
    "rules": {"wound_levels": 8},
    "weapons": {"smg": {"cost": 9}, "assault rifle": {"cost": 5}},
    "audit": {
        "weapons": [
            "heavy mg",
            "light mg",
            "pistol",
            "smg",
            "shotgun",
            "assault rifle",
            "knife",
            "grenade",
            "stun grenade",
        ],
        "dice": ["d4", "d20"],
        "kill_band": [0.35, 0.6],
        "states": {"attacker.set_up": [True, False], "defender.cover": [0, 5]},
        "fights": [RIFLES],
        "checks": [{"uses": "stealth", "weight": 2}, {"uses": "repair"}],
        "standoffs": [{"name": "dug in", "range": "long", "attacker.cover": 4, "defender.cover": 4}],
        "options": [FULL_DODGE],
    },
}


def audited(only, audit=(), fixes=False, **study):
    return audit_of(load({**study, "audit": dict(audit)}), only, fixes=fixes)


@cache
def small():
    return audit_of(load(SMALL))


def words(finding):
    return f"{finding.lead} {finding.text}"


def assert_reproduced(finding):
    frames = [simlab.run(tomllib.loads(text)) for text in finding.study_texts()]
    assert finding.figures
    for figure in finding.figures:
        read = [(term, frames[term.study][term.metric][term.row]) for term in figure.terms]
        total = sum(
            term.weight * (1 / (value + term.plus) if term.inverse else value) for term, value in read
        )
        assert total == pytest.approx(figure.value, abs=1e-10), figure.name
        assert figure.text in words(finding)


def test_every_check_finds_something_that_its_study_reproduces():
    found = small()
    assert {finding.check for finding in found.findings} >= set(CHECKS) - {"ranges", "unused", "rulings"}
    severities = [finding.severity for finding in found.findings]
    assert severities == sorted(severities, reverse=True)
    assert 0 < severities[-1] <= severities[0] <= 1
    for finding in found.findings:
        assert_reproduced(finding)


def test_no_finding_reads_the_same_under_other_rules():
    rules = {"wound_levels": 6, "margin_divisor": 3, "range_modifiers.long": -1, "skill_spread": [4, 3, 0]}
    other = audit_of(load({**SMALL, "rules": rules}), fixes=False)
    assert len(other.findings) >= 8
    assert not {each.text for each in other.findings} & {each.text for each in small().findings}


def test_the_ranking_is_the_weighted_mean_of_the_situations():
    mix = [{"name": "near", "weight": 3, "range": 8}, {"name": "far", "weight": 1, "range": 90}]
    plan = {
        "weapons": ["pistol", "smg"],
        "measure": "hit_rate",
        "situations": [*mix, {"weight": 0, "range": 1}],
    }
    table = audited("ranking", plan, weapons={"smg": {"cost": 4}}).tables["weapons"]
    # d10 + 5 reaches d10 + 3 on 72 of 100 rolls, and at medium range on 55. The pistol stops at 50 m.
    assert table["weapon"].tolist() == ["smg", "pistol"]
    assert table["score"].tolist() == pytest.approx([0.75 * 0.72 + 0.25 * 0.55, 0.75 * 0.72])
    assert table["score_per_cost"].tolist() == pytest.approx([0.6775 / 4, np.nan], nan_ok=True)
    assert table["in far"].tolist() == pytest.approx([0.55, 0])


def test_a_weapon_is_ranked_by_its_best_way():
    ways = [{"attacker.set_up": False}, {"attacker.set_up": True}]
    plan = {"weapons": ["heavy mg"], "measure": "hit_rate", "situations": [{"range": 50}], "ways": ways}
    assert audited("ranking", plan).tables["weapons"]["score"][0] == pytest.approx(0.72)


@pytest.mark.parametrize(("cost", "flagged"), [(4, False), (5, True), (6, True)])
def test_a_weaker_weapon_must_be_cheaper(cost, flagged):
    weapons = {"smg": {"cost": cost}, "assault rifle": {"cost": 5}}
    found = audited(["ranking", "dominance"], {"weapons": list(weapons)}, weapons=weapons).findings
    about_smg = {finding.check for finding in found if finding.subjects == ("smg",)}
    assert about_smg == ({"ranking", "dominance"} if flagged else set())


def planted(fixes=False, **changes):
    weapons = {"plant": {"like": "assault rifle", **changes}}
    plan = {"weapons": ["assault rifle", "plant"], "lever": "damage", "kill_band": [0, 1]}
    return audited("dominance", plan, fixes, weapons=weapons)


@pytest.mark.parametrize(
    "changes",
    [{"damage": 4}, {"medium": 149.5}, {"min_range": 0.5}, {"moving_not_set_up_penalty": 1}, {"long": 299}],
)
def test_a_planted_dominated_weapon_is_found(changes):
    (finding,) = planted(**changes).findings
    assert finding.subjects == ("plant",)
    assert finding.lead == "Assault rifle matches or beats plant at every distance on d10."
    own, rival = (figure.value for figure in finding.figures)
    assert own < rival


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"damage": 4, "long": 300.25},
        {"damage": 4, "close": 60.5},
        {"damage": 6, "min_range": 0.5},
        {"damage": 6, "moving_not_set_up_penalty": 3},
        {"damage": 4, "ignores_cover": True},
        {"damage": 4, "ignites": True},
        {"damage": 4, "tight_space_damage": 2},
    ],
)
def test_a_planted_fair_trade_off_is_not_flagged(changes):
    found = planted(**changes)
    assert not found.findings
    assert "none is outclassed" in found.clear["dominance"]


def test_unpriced_traits_are_named():
    assert "hurts armour (yes against no)" in planted(damage=4, hurts_armour=True).findings[0].text
    assert "differences" not in planted(damage=4).findings[0].text


def test_the_fix_for_a_beaten_weapon_is_the_least_that_works():
    # With less reach, equal damage is not enough.
    (finding,) = planted(True, damage=5, long=250).findings
    assert finding.changes == {"weapons.plant.damage": 6}
    assert not planted(damage=6, long=250).findings


def test_a_raise_that_turns_the_tables_is_no_fix():
    (finding,) = planted(True, damage=3).findings
    assert finding.changes == {}
    assert finding.fix.startswith("Give plant an advantage over assault rifle. ")


def test_the_fixes_agree_and_leave_nothing_to_fix():
    only = ["dominance", "lethality"]
    found = audited(only, fixes=True).findings
    assert {"smg", "pistol", "shotgun"} <= {name for each in found for name in each.subjects}
    assert all(each.changes == found[0].changes for each in found)
    assert not audit_of(load({}).with_values(found[0].changes), only).findings


def test_a_weapon_with_no_class_meets_those_most_like_it():
    zip_gun = {"skill": "small arms", "damage": 3, "close": 8, "medium": 20, "long": 40}
    found = audited("dominance", {"weapons": ["zip gun", "pistol", "smg"]}, weapons={"zip gun": zip_gun})
    assert [each.headline for each in found.findings] == ["Pistol outclasses zip gun"]
    assert any("zip gun as sidearm" in note for note in found.notes)


def test_only_like_is_compared_with_like():
    weapons = ["own body", "close combat weapon", "grenade", "stun grenade", "assault rifle"]
    assert not audited(["dominance", "stalemates"], {"weapons": weapons, "standoffs": []}).findings


@pytest.mark.parametrize(("twin", "check"), [({}, "dominance"), ({"close": 61}, "ranking")])
def test_a_twin_at_a_hundred_times_the_price_is_flagged(twin, check):
    weapons = {"assault rifle": {"cost": 5}, "gold": {"like": "assault rifle", "cost": 500, **twin}}
    (finding,) = audited(check, {"weapons": list(weapons)}, weapons=weapons).findings
    assert finding.subjects == ("gold",)
    assert_reproduced(finding)


def test_a_weapon_is_charged_for_setting_up_and_for_killing_its_user():
    table = audited("ranking").tables["weapons"].set_index("weapon")
    room = {"range": 5, "tight_space": True, "defender.cover": 1}

    def turns(weapon, **more):
        return simlab.run(
            {"analysis": "ttk", "scenario": {**room, "attacker.weapon": weapon, **more}}
        ).ttk_mean[0]

    assert table["in room clearing"]["heavy mg"] == pytest.approx(1 / (1 + turns("heavy mg")))
    assert table["score"]["heavy mg"] > table["score"]["revolver"]
    # The blast is sure to land, and d10 + 9 passes 10 wounds nine times in ten.
    launcher = 0.1 / turns("grenade launcher", **{"attacker.moving": True})
    assert table["in room clearing"]["grenade launcher"] == pytest.approx(launcher, abs=0.01)


def test_a_finding_can_be_marked_as_intended():
    plan = {"weapons": ["pistol", "revolver", "shotgun"]}
    marks = {"dominance": ["Pistol", "pistl"], "lethality": ["long gun"]}
    assert len(audited(list(marks), plan).findings) == 2
    found = audited(list(marks), {**plan, "intended": marks})
    assert not found.findings
    assert "Left out of lethality, as intended: shotgun." in found.notes
    assert any("names pistl," in note for note in found.notes)


def test_a_conclusion_says_what_it_rests_on():
    # The shotgun is better at 8 m, and cannot reach 150 m.
    mix = [{"name": "near", "weight": 9, "range": 8}, {"name": "far", "range": 150}]
    (finding,) = audited("ranking", {"weapons": ["shotgun", "smg"], "situations": mix}).findings
    assert "may be overtaken if all parts of the mix weigh the same" in finding.text
    (finding,) = audited("lethality", {"weapons": ["grenade"], "kill_band": [0, 0.65]}).findings
    assert "rules.blast_target is enemy" in finding.text


def test_a_trap_that_only_echoes_the_guessed_weights_is_dropped():
    def traps(**mix):
        found = audited("builds", {"fights": [], **mix}).findings
        return [each for each in found if each.kind == "trap" and "perception ineptitude" in each.subjects]

    assert not traps()
    (finding,) = traps(checks=default_tables(load({}).ruleset)["audit"]["checks"])
    assert "may not hold if all parts of the mix weigh the same" in finding.text


def test_certain_hits_and_misses():
    plan = {"weapons": ["pistol"], "states": {"defender.cover": [0, 1, 2]}, "dice": ["d6", "d8", "d12"]}
    found = audited("certainties", plan, scenario={"die": "d4"}).findings
    never, always = (next(f for f in found if each in f.lead) for each in ("cannot hit", "cannot miss"))
    # The lead is 2 + range - cover, and two d4 differ by 3 at the most: -4 cannot hit, and +3 cannot miss.
    assert "0% for pistol beyond 25 m and up to 50 m (defender cover 1)" in never.text
    assert "100% for pistol up to 5 m (defender cover 0)" in always.text
    assert "d6" not in never.fix + always.fix  # a port would scale the modifiers too
    assert not audited("certainties", plan, scenario={"die": "d6"}).findings


def pistol_kills(damage):
    """On d10, by counting all 1,000 rolls."""
    rolls = product(range(1, 11), repeat=3)
    return sum(a + 2 >= d and w + damage + (a + 2 - d) // 2 > 10 for a, d, w in rolls) / 1000


@pytest.mark.parametrize(("band", "word"), [([0.05, 0.25], "more"), ([0.55, 0.9], "less")])
def test_kill_rates_out_of_band(band, word):
    (finding,) = audited(
        "lethality", {"weapons": ["pistol", "stun grenade"], "kill_band": band, "lever": "damage"}, True
    ).findings
    assert (finding.subjects, f"{word} than" in finding.lead) == (("pistol",), True)
    assert finding.figures[0].value == pytest.approx(pistol_kills(4))
    within = [damage for damage in range(15) if band[0] <= pistol_kills(damage) <= band[1]]
    assert finding.changes == {"weapons.pistol.damage": min(within, key=lambda damage: abs(damage - 4))}


def test_a_stalemate_is_found_only_where_there_is_one():
    plan = {**SMALL["audit"], "weapons": ["assault rifle"], "dice": [], "situations": [{"range": 20}]}
    # The lead is 2 - 5 - 4 = -7, which d6 cannot make up.
    (finding,) = audited("stalemates", plan, scenario={"die": "d6"}).findings
    assert (finding.subjects, finding.figures[0].value) == (("dug in",), 1)
    assert not audited("stalemates", plan, scenario={"die": "d12"}).findings


def test_a_flip_with_die_size_is_found():
    # With -4 a lead of -2 hits 3 times in 16 on d4, but 171 in 400 on d20; the rifle's +2, 15 and 247.
    weapons = {"cannon": {"like": "assault rifle", "damage": 20, "moving_penalty": 4}}
    mix = [{"range": 20, "attacker.moving": True}]
    plan = {"weapons": ["assault rifle", "cannon"], "measure": "expected_wounds", "situations": mix}
    found = audited("dice", plan, weapons=weapons)
    assert "Assault rifle beats cannon on d4" in found.findings[0].text
    ranks = found.tables["dice"].set_index("weapon")
    assert (ranks["d4"]["cannon"], ranks["d20"]["cannon"]) == (2, 1)
    assert not audited("dice", {**plan, "weapons": ["assault rifle", "smg"]}).findings


@pytest.mark.parametrize(
    ("use", "verdict"),
    [
        ({"attacker.armour": 2}, "always pays"),
        ({"attacker.wounds": 2}, "never pays"),
        ({"tn": 1}, "changes nothing"),
    ],
)
def test_whether_an_option_pays(use, verdict):
    (finding,) = audited("options", {"options": [{"use": use}]}, scenario={"die": "d4"}).findings
    assert verdict in finding.lead


def test_a_full_dodge_without_violence_only_loses_actions():
    (finding,) = (each for each in small().findings if each.check == "options")
    figures = {figure.name: figure.value for figure in finding.figures}
    assert "At worst (violence 0)" in finding.text
    assert figures["worst, with"] < figures["worst, without"]


def test_noise_is_not_a_finding():
    # Mirror images have the same chance to draw, but are sampled differently.
    option = {"use": {"first": "attacker"}, "instead_of": {"first": "defender"}, "metric": "both_dead"}
    option["across"] = {"range": [3, 30, 100, 200]}
    run = {"engine": "montecarlo", "trials": 2000}
    (finding,) = audited("options", {"options": [option]}, run=run).findings
    assert "is not seen to pay in the 4 cases tried, and costs in 0" in finding.lead
    # 100 trials cannot show one point of damage in 20.
    plan = {"weapons": ["smg", "assault rifle"], "situations": [{"range": 20}]}
    assert audited("ranking", plan).findings
    assert not audited(["ranking", "dice"], plan, run={**run, "trials": 100}).findings


def test_the_worth_of_a_stat():
    table = small().tables["stats"].set_index("stat")
    duels = {"analysis": "duel", "rules": SMALL["rules"], "scenario": {"die": "d6", "range": 30}}
    before, after = simlab.run({**duels, "sweep": {"attacker.violence": [5, 6]}})["attacker_wins"]
    assert table["in_fights"]["violence"] == pytest.approx(after - before)
    assert table["worth"]["violence"] == pytest.approx((after - before) / 2)
    # +1 is one more face of the d6, on checks that weigh 2 and 1 out of 6.
    assert table["worth"]["hardware"] == pytest.approx(1 / 6 / 6)
    assert table["in_checks"]["survival"] == pytest.approx(2 / 3 / 6)


@pytest.mark.parametrize(
    ("placement", "count"), [("one per skill", 6 * 12**3), ("free", 6 * comb(12, 3) * comb(9, 3))]
)
def test_the_legal_builds(placement, count):
    spec = load({"rules": {"placement": placement}})
    builds = np.array(list(spec.ruleset.builds.legal(Rows(spec).record().item(0).rules).values()), np.int8).T
    assert len({build.tobytes() for build in builds}) == len(builds) == count
    assert (np.sort(builds[:, :3]) == [1, 3, 5]).all()
    assert (np.sort(builds[:, 3:]) == [-1] * 3 + [0] * 6 + [1] * 3).all()


def test_builds_score_as_when_each_is_solved_by_itself():
    plan = {"fights": [RIFLES, KNIVES], "checks": [{"uses": "stealth", "weight": 2, "tn": 5}]}
    rules = {"wound_levels": 6}
    table = audited("builds", plan, scenario={"die": "d4"}, rules=rules).tables["builds"]
    assert table["score"].round(9).is_monotonic_decreasing
    for row in table.iloc[:: len(table) // 5].itertuples():
        parts = [part.rsplit(" ", 1) for part in row.build.split(", ")]
        fighter = {name: int(level) for name, level in parts if level.isdigit()}
        fighter["specialties"] = [name for name, mark in parts if mark == "specialty"]
        fighter["ineptitudes"] = [name for name, mark in parts if mark == "ineptitude"]
        fights = [{k: v for k, v in each.items() if k not in ("name", "weight")} for each in plan["fights"]]
        study = {"analysis": "duel", "rules": rules, "scenario": {"die": "d4", "attacker": fighter}}
        rifles, knives = simlab.run({**study, "sweep": {"scenario": fights}})["attacker_wins"]
        mark = ("stealth" in fighter["specialties"]) - ("stealth" in fighter["ineptitudes"])
        stealth = sum(face + fighter["survival"] + 2 * mark > 5 for face in range(1, 5)) / 4
        assert row.score == pytest.approx((3 * rifles + knives + 2 * stealth) / 6)


def test_dominant_and_trap_choices_follow_the_mix():
    checks = [
        {"uses": "repair", "weight": 3},
        {"uses": "stealth", "weight": 1},
        {"uses": "tactics", "weight": 1},
    ]
    found = audited("builds", {"fights": [], "checks": checks})
    verdicts = found.tables["choices"].set_index("choice")["verdict"]
    assert verdicts["hardware 5"] == verdicts["repair specialty"] == "dominant"
    assert verdicts["stealth ineptitude"] == verdicts["perception specialty"] == "trap"
    assert verdicts["small arms specialty"] == verdicts["repair ineptitude"] == ""
    # Against TN 8, repair at +7 passes 9 times in 10, and survival at +5 and +3 passes 7 and 5 times.
    assert found.tables["builds"]["score"][0] == pytest.approx((3 * 0.9 + 0.7 + 0.5) / 5)
    for finding in found.findings:
        assert_reproduced(finding)


def test_no_build_is_better_when_builds_make_no_difference():
    rules = {"skill_spread": [2, 2, 2], "specialty_bonus": 0}
    found = audited("builds", {"fights": []}, rules=rules)
    assert not found.findings
    assert found.tables["builds"]["rank"].tolist() == [1] * 12**3


def test_a_planted_weapon_is_found_where_uses_are_searched():
    weapons = {"plant": {"like": "hunting rifle", "range": 74.5}}
    plan = {"weapons": ["hunting rifle", "plant"], "situations": [{"range": 12}], "states": {}}
    (finding,) = audited("dominance", plan, ruleset="centennial", weapons=weapons).findings
    assert finding.subjects == ("plant",)
    assert_reproduced(finding)
