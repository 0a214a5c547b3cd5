import pytest

import simlab
from simlab._study.loading import load
from simlab._study.writing import to_document
from tests.study.helpers import FORMAT_1, assert_says, column, refusal, saved

STUDY = 'title = "Café"\n[scenario]\ndie = "d10"\n[sweep]\nrules.armour = 1\ntn = 2\nrules.flat_tn = 3\n'


@pytest.mark.parametrize(
    "content",
    [
        STUDY.replace("\n", "\r\n").encode("utf-8-sig"),
        STUDY.replace("\n", "\r"),
        *(STUDY.encode(encoding) for encoding in ("utf-16", "utf-16-le", "cp1252")),
        *(STUDY.replace('"d10"', die) for die in ('"D10"', '"1d10"', '"10"', "10", "10.0", '" d10 "')),
    ],
    ids=lambda _: "",
)
def test_a_study_reads_the_same_however_it_was_saved(tmp_path, content):
    clean, other = (to_document(load(saved(tmp_path, "s.toml", text))) for text in (STUDY, content))
    assert repr(other) == repr(clean)


MISTAKES = {
    "": ("empty",),
    "format = 2\nnovelty = 1": ("format 2", "update simlab"),
    "format = true": ("write format = 1",),
    "title = 3": ("title", "quotes"),
    'ruleset = "ruin"': ("did you mean 'ruins'",),
    'ruleset = "game.py"': ("--plugin",),
    'analysis = "exchang"': ("did you mean 'exchange'",),
    "[senario]": ("did you mean 'scenario'",),
    'die = "d6"': ("under [scenario]",),
    "[attacker]": ("under [scenario]",),
    "trials = 5": ("under [run]",),
    "wound_levels = 5": ("under [rules]",),
    "scenario = 3": ("must be a table",),
    '[scenario]\nanalysis = "ttk"': ("top of the file",),
    '[rules]\nweapons_file = "a.csv"': ("top of the file",),
    'scenario.weapon = "pistol"': ("'attacker.weapon' or 'defender.weapon'",),
    "scenario.bonus = 1": ('analysis = "check"',),
    "scenario.wound_levels = 1": ("did you mean", "'rules.wound_levels'"),
    "scenario.attacker = 1": ("such as attacker.",),
    "scenario.attacker.violense = 1": ("did you mean 'attacker.violence'",),
    'scenario.attacker.weapon = "shotgnu"': ("attacker.weapon", "did you mean 'shotgun'"),
    'scenario.die = ["d6", "d8"]': ("under [sweep]",),
    'scenario.die = "d1"': ("at least 2 sides",),
    "scenario.tn = { from = 1, to = 2 }": ("under [sweep]",),
    "scenario.tn = true": ("tn: true is not a whole number",),
    "scenario.tn = nan": ("tn: nan is not a whole number",),
    "scenario.tn = inf": ("tn", "cannot be infinite"),
    'scenario.tn = "5"': ("without quotes",),
    "scenario.range = -1": ("range", "0 or more"),
    "scenario.range = nan": ("range: nan",),
    "scenario.defender.cover = 9": ("defender.cover", "0 to 5"),
    "scenario.attacker.moving = 1": ("true or false",),
    "scenario.attacker.wounds = 11": ("attacker.wounds", "already dead"),
    '[scenario]\n"attacker.cover" = 1\nattacker.cover = 2': ("given twice",),
    'rules.die = "d6"': ("did you mean 'die'",),
    "rules.wound_level = {}": ("did you mean 'rules.wound_levels'",),
    "weapons.pistle.damage = 1": ("skill is missing", "did you mean 'pistol'"),
    "weapons.pistol.damge = 1": ("weapons.pistol", "did you mean 'damage'"),
    'weapons.a.like = "nothing"': ("weapon 'a'", "unknown weapon 'nothing'"),
    "weapons.pistol.damage = 1\nweapons.PISTOL.long = 90": ("given twice",),
    "run.seed = -1": ("run: seed", "out of range"),
    "run.trials = 0": ("run: trials", "1 or more"),
    "run.trials = 1e12": ("limit of 100,000,000,000 trials",),
    "run.max_turns = 100001": ("limit of 100,000 turns",),
    'run.engine = "exakt"': ("did you mean 'exact'",),
    '[goals]\nmetric = "hit_rate"': ("[[goals]]",),
    "[[goals]]\nbetween = [0, 1]": ("goal 1", "metric"),
    '[[goals]]\nmetric = "hit_rate"\nnear = 0.25': ("within = 0.025",),
    '[[sections]]\nkind = "ladder"': ("simlab report",),
    '[[goals]]\nmetric = "hit_rate"\nbetween = [1, 0]': ("lower number first",),
    '[[goals]]\nmetric = "hit_rate"\nbetween = [0, 1]\nwhere.die = []': ("where", "empty"),
    "tune.weapons.pistol.damage = []": ("tune", "empty"),
    "[sweep]\ntn = [1]\ntn = [2]\n": ("line 3", "'tn = [2]'", "given twice"),
    "[scenario]\ndie = d6\n": ("line 2", "quotes around text"),
    "[sweep]\ndie = [2d6, d8]\n": ("quotes around text",),
    "title = “a”": ("straight quotes",),
    "scenario.tight_space = True": ("lower case",),
    "scenario.range = 7,5": ("no comma",),
    "[weapons.light mg]": ("name with a space",),
    'weapons_file = "C:\\Users\\a.csv"': ("backslash",),
    "tn\u00a0= 1": ("special character",),
    "a = " + "[" * 5000: ("nested too deeply",),
    "a = " + "9" * 5000: ("not valid TOML",),
    "#" * 1_000_001: ("1,000,000 bytes",),
}


@pytest.mark.parametrize("text", MISTAKES, ids=lambda text: text[:40])
def test_a_mistake_gets_one_line_with_the_file_the_key_and_the_fix(tmp_path, text):
    message = refusal(simlab.run, saved(tmp_path, "study.toml", text))
    assert_says(message, "study.toml: ", *MISTAKES[text])
    assert "\n" not in message


@pytest.mark.parametrize(
    ("source", "part"), [("gone.toml", "no such file"), ("a\0", "file name"), (3, "a dict")]
)
def test_what_is_not_a_study_is_refused(source, part):
    assert part in refusal(simlab.run, source)


def test_a_study_object_is_checked_when_it_is_made():
    assert "unknown weapon" in refusal(simlab.Study, {"scenario": {"attacker.weapon": "spoon"}})


def test_goals():
    where = {"die": [6, "D8"], "attacker": {"specialties": ["stealth"]}}
    (goal,) = load({"goals": [{"metric": "hit_rate", "near": 0.3, "within": 0.1, "where": where}]}).goals
    assert (goal.low, goal.high) == (0.2, 0.4)
    assert [str(values) for values in goal.where.values()] == ["(d6, d8)", "(('stealth',),)"]


def test_files_of_format_1_always_open():
    """Designers hold files like these. Never edit them: a new format gets a new folder."""
    study = FORMAT_1 / "study.toml"
    frame = simlab.run(study)
    assert list(frame)[:3] == ["attacker.weapon", "die", "defender.cover"]
    assert column(study, "weapons.hand cannon.damage")[0] == 7
    assert column(study, "weapons.hand cannon.long")[0] == 60
    # Bolt Thrower, d6, cover 0: violence 1 at medium range (-2) against survival 0, ties to the defender.
    # The attack die must lead by 2 or more: 4 + 3 + 2 + 1 of 36 pairs, leading by 2, 3, 4 and 5.
    assert frame.hit_rate[0] == pytest.approx(10 / 36)
    # Half of the margins 1, 2, 3 and 4, rounded down, on top of 3.5 + 4 damage - 1 armour.
    assert frame.wounds_per_hit[0] == pytest.approx(6.5 + (4 * 0 + 3 * 1 + 2 * 1 + 1 * 2) / 10)
    assert (len(frame), len(load(study).goals), len(load(study).tune)) == (12, 2, 1)


def test_a_file_name_may_start_with_the_home_folder(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    saved(tmp_path, "kit/arms.csv", "name,damage\npistol,9\n")
    saved(tmp_path, "house.toml", "weapons_file = '~\\kit\\arms.csv'")
    saved(tmp_path, "deep/study.toml", 'include = "~/house.toml"')
    assert column("~/deep/study.toml", "weapons.pistol.damage") == [9]


def test_a_locked_file_says_what_to_close(tmp_path, monkeypatch):
    def locked(*_):
        raise PermissionError(13, "Permission denied")

    path = saved(tmp_path, "arms.xlsx", "name,damage\npistol,9\n")
    simlab.run({})
    monkeypatch.setattr(type(path), "open", locked)
    assert_says(refusal(simlab.run, {"weapons_file": path}), "arms.xlsx", "close it in Excel")
