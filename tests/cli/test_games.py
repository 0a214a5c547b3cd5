"""The commands, given a game file."""

import pytest

from tests.cli.helpers import refusal, rows, simlab

GAME = """
unit = "feet"

[rules]
tie = { default = "hit", options = ["hit", "miss"], standing = "ruling" }

[scenario]
tn = 11
range = 10

[fighter]
bonus = 2
armour = 13
cover = false
max_hp = 3
weapon = { default = "sword", table = "weapons" }

[state]
hp = { start = "max_hp", from = 0, to = "max_hp" }

[columns.weapons]
damage = 1

[weapons]
sword = { damage = 1 }
axe = { damage = 2 }

[profiles]
goblin = { bonus = 0, armour = 11 }

[check]
rule = "success = d20 + actor.bonus >= tn"

[actions.attack]
rule = '''
hit = d20 + actor.bonus - (range > 30) >= target.armour + 4 * target.cover + (rules.tie == "miss")
wounds = hit * actor.weapon.damage
target.hp -= wounds
'''

[fight]
out = "hp == 0"
"""
QUICK = ("--engine", "montecarlo", "--trials", 200)
ODDS = ("odds", "--game", "g.toml")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "g.toml").write_text(GAME)
    return tmp_path


def version(folder, text):
    (folder / "v2.toml").write_text(f'extends = "g.toml"\n{text}')
    return "v2.toml"


@pytest.mark.parametrize(
    ("line", "faces"),
    [
        ("", [10]),  # 11 to 20 reach 13 with +2
        ("--armour 12 --armor=15", [11, 8]),
        ("--bonus -1", [7]),
        ("--cover", [6]),
        ("--cover --no-cover", [6, 10]),
        ("--tie miss --cover true", [5]),
        ("--defender.profile goblin", [12]),
        ("--range 30ft --range 11yd", [10, 9]),
        ("--bonus 1 --set attacker.bonus=3", [9, 11]),
    ],
)
def test_flags_follow_the_game_s_keys(line, faces):
    assert [row["hit_rate"] for row in rows(*ODDS, *line.split())] == pytest.approx([n / 20 for n in faces])


def test_flags_reach_profiles_entries_and_squads():
    assert rows(*ODDS, "--analysis", "check", "--profile", "goblin")[0]["success_rate"] == pytest.approx(0.5)
    assert rows(*ODDS, "--weapons.sword.damage", 3)[0]["expected_wounds"] == pytest.approx(1.5)
    assert rows(*ODDS, "--analysis", "ttk", "--armour", 18)[0]["ttk_mean"] == pytest.approx(3 / 0.25)
    (row,) = rows(*ODDS, "--analysis", "skirmish", "--red.armour", 99, "--red.count", 1, *QUICK)
    assert row["red_wins"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("odds --analysis duel --bonus 1", "write --attacker.bonus or --defender.bonus"),
        ("odds --analysis skirmish --bonus 1", "write --red.bonus or --blue.bonus"),
        ("odds --bonnus 1", "did you mean --bonus?"),
        ("odds --damage 1", "write --weapons.NAME.damage"),
        ("odds --surprised attacker", "add --analysis duel"),
        ("odds --armour", "needs a value"),
        ("odds --range 10m", "give a whole number of feet"),
        ("tn --die d6", "reads no key named die"),
        ("verify", "[[goals]]"),
        ("edge", "needs something to spend"),
        ("dice d6", "simlab odds --analysis check"),
        ("compare g.toml g.toml", "leave out --game"),
    ],
)
def test_what_cannot_be_served_says_why(line, message):
    assert message in refusal(*line.split(), "--game", "g.toml")


def test_help_and_keys_are_the_game_s():
    listed = simlab("odds", "--help", "--game", "g.toml").out
    assert all(flag in listed for flag in ("--armour N", "--tie NAME", "--defender.profile NAME"))
    assert "--violence" not in listed
    assert "--violence N" in simlab("odds", "--help").out
    assert rows("keys", "range", "--game", "g.toml")[0]["values"] == "a whole number, in feet"
    assert [row["name"] for row in rows("weapons", "--game", "g.toml", "--table", "profiles")] == ["goblin"]


def test_a_key_that_is_not_read_gets_a_note():
    assert "never read tn" in simlab(*ODDS, "--tn", 3).err
    assert simlab(*ODDS, "--armour", 3, "--weapon", "axe", "--weapons.axe.damage", 4).err == ""


def test_a_game_needs_no_study():
    assert rows("run", "--game", "g.toml", "--set", "defender.armour=3")[0]["hit_rate"] == 1
    assert "is out" in simlab("replay", "--game", "g.toml", "--analysis", "duel").out
    assert [row["tn"] for row in rows("tn", "--game", "g.toml", "--bonus", 0)] == [3, 6, 11, 16, 19]
    (flip,) = rows("rulings", "--game", "g.toml", "--metric", "hit_rate")
    assert (flip["key"], flip["change"], flip["shift"]) == ("rules.tie", "hit to miss", pytest.approx(-0.05))


@pytest.mark.parametrize("target", ["g.toml", "v2.toml"])
@pytest.mark.parametrize(
    "line",
    [
        *(f"{name} --game v2.toml --format csv --out" for name in ("odds", "run", "tn", "keys", "weapons")),
        "rulings v2.toml --format csv --out",
        "compare v2.toml v2.toml --format csv --out",
        "replay --game v2.toml --out",
        "replay study.toml --out",
        "tune study.toml --write",
        "tune study.toml --game v2.toml --write",
    ],
)
def test_no_output_replaces_a_game_file(folder, line, target):
    version(folder, "")
    (folder / "study.toml").write_text(
        'game = "v2.toml"\ngoals = [{ metric = "hit_rate", between = [0.6, 1] }]\n'
        "tune.attacker.bonus = [2, 5]"
    )
    before = (folder / target).read_text()
    assert target in refusal(*line.split(), target)
    assert (folder / target).read_text() == before


def test_two_versions_of_a_game_are_compared_however_they_are_named(folder):
    new = version(folder, 'rules.tie = "miss"\nweapons.axe = { damage = 3 }')
    for name, text in {
        "old": 'game = "g.toml"\nanalysis = "exchange"',
        "new": 'game = "v2.toml"\nanalysis = "exchange"',
        "house": 'game = "v2.toml"',
    }.items():
        (folder / f"{name}.toml").write_text(text)
    for sides in (("g.toml", new), ("old.toml", new), ("old.toml", "new.toml"), ("old.toml", "house.toml")):
        differences = [row["difference"] for row in rows("compare", *sides, "--metric", "hit_rate")]
        assert differences == pytest.approx([-0.05] * len(differences))
        told = "2 changes to the game: rules.tie goes from hit to miss; weapons.axe.damage goes from 2 to 3."
        assert told in simlab("compare", *sides).err


def test_a_comparison_finds_the_analysis_that_a_change_touches(folder):
    new = version(folder, "check.rule = '''\n# now it must be beaten\nsuccess = d20 + actor.bonus > tn\n'''")
    assert {(row["metric"], round(row["difference"], 9)) for row in rows("compare", "g.toml", new)} == {
        ("success_rate", -0.05)
    }
    told = simlab("compare", "g.toml", new).err
    assert 'check.rule has "success = d20 + actor.bonus > tn" in place of' in told
    assert "No change was found in the exchange." in told


def test_versions_of_a_fight_are_played_on_the_same_luck(folder):
    new = version(folder, "scenario.tn = 5")
    found = rows("compare", "g.toml", new, "--analysis", "skirmish", *QUICK)
    assert {(row["difference"], row["engine"]) for row in found} == {(0, "montecarlo")}


def test_rulings_look_on_to_a_duel_and_into_squads(folder):
    rest = '[fighter]\nspeed = { default = 1, standing = "assumed", alternatives = [9] }\n'
    new = version(folder, f'rules.tie = {{ default = "hit" }}\n{rest}[fight]\ninitiative = "speed"')
    found = rows("rulings", new)
    assert {row["key"] for row in found if row["changed"]} == {"attacker.speed", "defender.speed"}
    found = rows("rulings", new, "--analysis", "skirmish", *QUICK)
    assert {row["key"] for row in found} == {"red.*.speed", "blue.*.speed"}


def test_a_game_with_no_rulings_says_what_to_add(folder):
    new = version(folder, 'rules.tie = { default = "hit", options = ["hit", "miss"] }')
    assert 'standing = "ruling"' in simlab("rulings", "--game", new).err


def test_weapons_says_what_a_blank_cell_holds(folder):
    told = simlab("weapons", "--game", version(folder, "[weapons.club]\n")).err
    assert "has its default: damage 1\n" in told
    assert "also takes profiles" in told
    (folder / "bare.toml").write_text('[fighter]\nskill = 1\n[check]\nrule = "success = d6 > actor.skill"')
    assert "add [columns.weapons]" in refusal("weapons", "--game", "bare.toml")


def test_rulings_takes_a_plug_in_with_no_study(folder):
    (folder / "own.py").write_text(
        "from simlab import plugin\nRULESET = plugin.game({'name': 'own', 'extends': 'g.toml'})"
    )
    (flip,) = rows("rulings", "--plugin", "own.py", "--metric", "hit_rate")
    assert (flip["key"], abs(flip["difference"])) == ("rules.tie", pytest.approx(1 / 20))


def test_a_ladder_warns_only_of_shared_tns():
    told = simlab("tn", "--game", "step-dice").err
    assert "note: A die under explode()" in told
    assert "warning" not in told
    assert "warning: The check cannot tell trivial from easy" in simlab("tn", "--game", "pool").err


def test_a_tn_cannot_be_converted_in_a_game_with_no_die():
    assert "no other die to convert to" in refusal("tn", "--game", "g.toml", "--convert", 11, "--to", "d6")


def test_a_changed_list_is_told_as_the_file_writes_it(folder):
    (folder / "v2.toml").write_text(GAME.replace("[actions.attack]", '[actions.attack]\nshow = ["wounds"]'))
    assert 'attack.show is now ["wounds"]' in simlab("compare", "g.toml", "v2.toml", *QUICK).err


def test_a_stat_that_only_one_weapon_adds_is_not_called_unread(folder):
    more = '[fighter]\nStr = 0\nluck = 0\n[columns.weapons]\ndamage = "d4"'
    line = f"odds --game {version(folder, more)} --weapons.axe.damage d4+Str --weapon axe --attacker.Str 3"
    assert rows(*line.split())[0]["expected_wounds"] == pytest.approx((2.5 + 3) / 2)
    told = simlab(*line.split(), "--attacker.luck", 1).err
    assert "never read attacker.luck" in told
    assert "attacker.Str" not in told


def test_a_game_file_stands_in_for_a_study_of_it(folder):
    assert rows("audit", "g.toml", "--only", "dominance") == rows("audit", *ODDS[1:], "--only", "dominance")
    (folder / "c.toml").write_text('[scenario]\ndie = "d10"\ntn = 5\n[check]\nrule = "success = die > tn"')
    assert rows("port", "c.toml", "--to", "d20") == [{"key": "tn", "d10": 5, "d20": 10}]  # half of each die
