"""The audit of a game that has no plan: planted faults, their absence, and attempts to refute it."""

import random
import tomllib
from functools import cache
from itertools import product
from pathlib import Path

import pytest

import simlab
from simlab._advice.audit import audit_of
from simlab._balance.audit.steps import stepped
from simlab._protocol.fields import Dice, Whole
from simlab._study.games import starter_names
from simlab._study.loading import load
from tests.balance.test_audit import assert_reproduced, words
from tests.cli import helpers as cli

GAMES = Path(__file__).parents[1] / "games"

BRAWL = """
unit = "squares"
turn = "round"

[rules]
pace = 2
RULES

[scenario]
die = "d6"
range = { default = 1, from = 1, to = 30 }

[fighter]
armour = 3
max_hp = 6
weapon = { default = "club", table = "weapons" }
FIGHTER

[state]
hp = { start = "max_hp", from = 0, to = "max_hp" }
tired = { start = 0, from = 0, to = 1 }

[conditions.dazed]
skips = true

[conditions.poisoned]
each_turn = "actor.hp -= 2"

[columns.weapons]
damage = "d6"
reach = 1
falloff = 0
dazes = false
poison = 0
tires = false
sweeps = 1
COLUMNS

[weapons]
club = { damage = "d6" }
WEAPONS

[profiles]
rat = { max_hp = 2 }
PROFILES

[actions.rest]
on = "self"
when = "actor.tired == 1"
rule = "actor.tired = 0"

ACTIONS

[actions.attack]
when = "range <= actor.weapon.reach"
targets = "actor.weapon.sweeps"
rule = '''
actor.tired = actor.weapon.tires
hit = die - (actor.weapon.falloff if range > 7 else 0) >= target.armour
if hit:
    wounds = actor.weapon.damage
    target.hp -= wounds
    target.poisoned = max(target.poisoned, actor.weapon.poison)
    if actor.weapon.dazes:
        target.dazed = 1
'''

[actions.advance]
on = "self"
rule = "range -= rules.pace"

[fight]
out = "hp == 0"
"""


@pytest.fixture
def brawl(tmp_path):
    def study(**parts):
        text = BRAWL
        for name in ("rules", "fighter", "columns", "weapons", "profiles", "actions"):
            text = text.replace(name.upper(), parts.get(name, ""))
        path = tmp_path / "brawl.toml"
        path.write_text(text, encoding="utf-8")
        return {"game": str(path)}

    return study


def audited(study, only=None, fixes=False):
    return audit_of(load(study), only, fixes=fixes)


def test_a_weaker_weapon_is_found_and_no_price_is_offered(brawl):
    (finding,) = audited(brawl(weapons='stick = { damage = "d4" }'), "dominance").findings
    assert finding.lead == "Club matches or beats stick at all the distances tried on d6."
    # Four faces in six hit.
    assert [figure.value for figure in finding.figures] == pytest.approx([2.5 * 4 / 6, 3.5 * 4 / 6])
    assert "at 1 square" in finding.text
    assert "duels and squad fights" in finding.text
    assert finding.fix == "Give stick an advantage over club."
    assert_reproduced(finding)


@pytest.mark.parametrize("worth", ["dazes = true", "poison = 2", "sweeps = 3", "reach = 2"])
def test_a_weaker_blow_that_pays_in_fights_is_not_outclassed(brawl, worth):
    found = audited(brawl(weapons=f'stick = {{ damage = "d4", {worth} }}'), "dominance")
    assert ("stick",) not in [finding.subjects for finding in found.findings]


def test_a_harder_blow_that_tires_outclasses_nothing(brawl):
    assert not audited(brawl(weapons='maul = { damage = "d8", tires = true }'), "dominance").findings


def test_a_fault_that_shows_only_in_fights_is_found(brawl):
    (finding,) = audited(brawl(weapons="log = { tires = true }"), "dominance").findings
    assert (finding.subjects, "tires (yes against no)" in finding.text) == (("log",), True)
    assert_reproduced(finding)


@pytest.mark.parametrize(
    ("columns", "stick", "fix"),
    [
        ('class = "hand"', 'class = "toy"', None),
        ("price = 5", "price = 4", None),
        ("price = 5", "price = 5", "Give stick an advantage over club, or a price under 5."),
        ("cost = 0", "cost = 0", "Give stick an advantage over club."),
    ],
)
def test_like_is_compared_with_like(brawl, columns, stick, fix):
    found = audited(brawl(columns=columns, weapons=f'stick = {{ damage = "d4", {stick} }}'), "dominance")
    assert [finding.fix for finding in found.findings] == [fix] * bool(fix)


def test_a_price_is_not_cut_for_a_weapon_that_wins_its_fights(brawl):
    def cuts(stick):
        study = brawl(columns="cost = 5", weapons=f'stick = {{ damage = "d4", {stick} }}')
        return [finding.fix for finding in audited(study, "ranking").findings if finding.fix]

    assert cuts("dazes = true") == []
    assert cuts("dazes = false")[0].startswith("Price stick under 5")


def test_a_fix_is_a_die_that_works(brawl):
    study = brawl(weapons='spear = { damage = "d8", reach = 3 }')
    (finding,) = audited(study, "dominance", True).findings
    # With less reach, the club needs the larger die.
    after = {"weapons.club.damage": "d6", "weapons.spear.damage": "d8"} | finding.changes
    club, spear = (int(die[1:]) for die in after.values())
    assert club == spear + 2
    assert not audit_of(load(study).with_values(finding.changes), "dominance").findings


def test_a_deadly_weapon_is_stepped_down(brawl):
    study = {
        **brawl(weapons='axe = { damage = "2d12" }'),
        "audit": {"kill_band": [0, 0.5], "weapons": ["axe"]},
    }
    (finding,) = audited(study, "lethality", True).findings

    def kills(sides):
        return 4 / 6 * sum(a + b >= 6 for a, b in product(range(1, sides + 1), repeat=2)) / sides**2

    assert finding.figures[0].value == pytest.approx(kills(12))
    assert kills(6) < 0.5 < kills(8)
    assert finding.changes == {"weapons.axe.damage": "2d6"}


@pytest.mark.parametrize(
    ("roll", "steps", "moved"),
    [("d6", 1, "d8"), ("2d6+1", -1, "2d4+1"), ("d10!", 2, "d12!+1"), ("d12+1", 1, "d12+2"), (3, 1, "4")],
)
def test_dice_steps(roll, steps, moved):
    column = Dice(bare="fixed")
    assert column.plain(stepped(column, column.parse(roll), steps)) == moved
    assert stepped(Whole(0, 0, 5), 5, 1) is None


def test_a_profile_that_cannot_be_hit_and_its_stalemate(brawl):
    found = audited(brawl(profiles="ghost = { armour = 7 }"), ["certainties", "stalemates"]).findings
    said = " ".join(map(words, found))
    assert "0% for club at 1 square (against ghost)" in said
    assert "Ghost against ghost on d6: >99.9% of duels are unfinished at the round limit" in said
    assert "turn" not in said
    for finding in found:
        assert_reproduced(finding)
    assert not audited(brawl(profiles="ghost = { armour = 4 }"), ["certainties", "stalemates"]).findings


def test_a_miss_that_is_merely_rare_is_no_certainty():
    # 60 shots that each hit on 2 or more all miss once in 6 ** 60.
    scenario = {"attacker": {"models": 12, "hits_on": 2}}
    study = {"game": "wargame", "scenario": scenario, "audit": {"states": {}, "situations": [{}]}}
    assert not audited(study, "certainties").findings


@pytest.mark.parametrize(("falloff", "found"), [(3, []), (4, ["from 8 to 19 squares"])])
def test_a_useless_stretch_of_reach(brawl, falloff, found):
    findings = audited(brawl(weapons=f"sling = {{ reach = 19, falloff = {falloff} }}"), "ranges").findings
    assert [each.lead for each in findings] == [f"Sling may attack {s}, but cannot hit there." for s in found]


def test_what_no_rule_reads_and_what_changes_nothing(brawl):
    actions = '[actions.pray]\non = "self"\nwhen = "actor.piety > 0 and actor.hp < 0"\nrule = "actor.hp += 1"'
    parts = {"rules": "bulk = 3", "fighter": "charm = 1\npiety = 1", "columns": "weight = 2\ncost = 1"}
    sling = "sling = { reach = 19, falloff = 1 }"
    unread, idle = audited(brawl(actions=actions, weapons=sling, **parts), "unused").findings
    assert set(unread.subjects) == {"rules.bulk", "fighter.charm", "weapons.weight"}
    assert idle.subjects == ("fighter.piety",)
    rows = simlab.run(tomllib.loads(unread.study_texts()[0]))
    assert rows["rules.bulk"].nunique() == 2
    assert rows["expected_wounds"].tolist() == pytest.approx([3.5 * 4 / 6] * len(rows))


def test_a_stat_is_not_dead_if_it_counts_for_allies_or_in_one_weapons_dice(brawl):
    actions = """[actions.raise]
on = "fallen ally"
when = "actor.medic"
rule = "target.hp = 1"
"""
    weapons = 'sling = { reach = 19, falloff = 1 }\nfist = { damage = "d2+Str" }'
    study = brawl(actions=actions, fighter="medic = false\nStr = 1", weapons=weapons)
    assert not audited(study, "unused").findings


def test_a_game_with_only_a_check_gets_no_clean_bill(tmp_path):
    path = tmp_path / "coin.toml"
    path.write_text('[check]\nrule = "success = d6 >= 4"', encoding="utf-8")
    outcome = cli.simlab("audit", "--game", path)
    assert (outcome.status, outcome.out) == (0, "Nothing could be checked.\n")
    assert "add an [actions.attack] with a rule" in outcome.err
    path.write_text('[fighter]\nwits = 1\n[check]\nrule = "success = d6 + actor.wits >= 4"', encoding="utf-8")
    assert "+1 wits moves success rate by +16.7 pts" in cli.simlab("audit", "--game", path).out
    assert cli.simlab("audit", "--game", path, "--only", "unused,ranking").out.startswith(
        "Only 1 of 2 checks"
    )


def test_the_printed_mix_of_a_game_changes_nothing(brawl):
    study = brawl(weapons="sling = { reach = 19, falloff = 4 }", fighter="cover = 0")
    mix = tomllib.loads(cli.simlab("audit", "--show-mix", "--game", study["game"]).out)
    assert {"rat at 1 square", "rat at 7 squares"} <= {each["name"] for each in mix["audit"]["situations"]}
    only = ["ranking", "certainties", "stalemates"]
    assert list(map(words, audited({**study, **mix}, only).findings)) == list(
        map(words, audited(study, only).findings)
    )


def test_a_mix_of_values_that_the_game_refuses_stops_no_check(brawl):
    # Only a wider search gives anyone a divisor of 0.
    actions = '[actions.brood]\non = "self"\nwhen = "6 / actor.calm > 9"\nrule = "actor.hp += 1"'
    calm = "calm = { default = 1, from = 0, to = 1 }"
    study = brawl(actions=actions, fighter=calm, weapons='stick = { damage = "d4" }')
    found = audited(study, ["dominance", "unused"])
    assert not found.skipped
    assert ("stick",) in [finding.subjects for finding in found.findings]


def test_a_large_armoury_gives_findings(tmp_path):
    guns = [f"g{n},small arms,4,{10 + 2 * n},{140 + 2 * n},{300 + 2 * n}" for n in range(60)]
    sheet = tmp_path / "guns.csv"
    sheet.write_text("\n".join(["name,skill,damage,close,medium,long", *guns]), encoding="utf-8")
    plan = {"weapons": [f"g{n}" for n in range(60)], "compare_by": ["hit_rate"]}
    (finding,) = audited({"weapons_file": str(sheet), "audit": plan}, "dominance").findings
    assert finding.lead.startswith("g59 matches or beats g0, g1")
    assert len(finding.subjects) == 59
    assert len(simlab.run(tomllib.loads(finding.study_texts()[0]))) < 20_000


@cache
def whole_audit(game):
    study = {"game": game if game in starter_names() else str(GAMES / f"{game}.toml")}
    return study, audited(study, ["dominance", "certainties", "ranges", "unused"])


@pytest.mark.parametrize("game", ["delve", "showdown", "volley", "step-dice"])
def test_a_sound_game_has_nothing_unused_and_its_figures_are_reproduced(game):
    _, found = whole_audit(game)
    assert "unused" in found.clear
    assert not any("refused" in why for why in found.skipped.values())
    for finding in found.findings:
        assert_reproduced(finding)


@pytest.mark.parametrize(
    ("game", "better", "worse", "spans"),
    [
        ("delve", "maul", "sword", {"defender.armour": (5, 25), "defender.max_hp": (1, 25)}),
        (
            "showdown",
            "six-gun",
            "derringer",
            {"range": (0, 40), "defender.grit": (3, 7), "attacker.aim": (4, 12)},
        ),
    ],
)
def test_a_wider_search_does_not_refute_what_is_called_outclassed(game, better, worse, spans):
    study, found = whole_audit(game)
    assert [each.subjects for each in found.findings if each.check == "dominance"] == [(worse,)]
    chance = random.Random(5)
    cases = [{key: chance.randint(*span) for key, span in spans.items()} for _ in range(12)]
    sweep = {"attacker.weapon": [better, worse], "scenario": cases}
    turns = simlab.run({**study, "analysis": "ttk", "sweep": sweep})["ttk_mean"].to_numpy().reshape(2, -1)
    assert (turns[0] <= turns[1] + 1e-9).all()


def unused_in(tmp_path, declared, rule):
    path = tmp_path / "game.toml"
    path.write_text(f'{declared}\n[actions.attack]\nrule = "wounds = {rule}"', encoding="utf-8")
    return audited({"game": str(path)}, "unused").findings


@pytest.mark.parametrize(
    ("declared", "test"),
    [
        ("fighter.luck = 1", "actor.luck > 0"),
        ("fighter.luck = 0", "actor.luck >= 0"),
        ("rules.luck = { default = 50, from = 0, to = 99 }", "rules.luck > 0"),
        (
            'fighter.weapon = { default = "axe", table = "weapons" }\n'
            "columns.weapons.edge = 1\nweapons.axe = {}",
            "actor.weapon.edge > 0",
        ),
    ],
)
def test_a_number_that_counts_only_at_zero_or_below_is_not_unused(tmp_path, declared, test):
    assert not unused_in(tmp_path, declared, f"d6 if {test} else 0")


def test_a_refused_low_value_neither_clears_a_stat_nor_is_said_to_be_tried(tmp_path):
    (finding,) = unused_in(tmp_path, "fighter.luck = 1", "d6 if 6 / actor.luck < 9 else 0")
    assert "set to -29, -9, -2, -1, 1, 2, 3, 4, 11 and 31," in words(finding)
