import sys
from fractions import Fraction
from itertools import product

import pytest

import simlab
from simlab import StudyError, plugin
from tests.cli.helpers import refusal, rows
from tests.pages import ROOT
from tests.plugins import TUTORIAL, own_plugins, tutorial_file


@pytest.fixture(autouse=True)
def _no_leaks():
    with own_plugins(fresh=True):
        yield


def sword_blows(armour):
    """The damage of each of the tutorial's 160 equally likely attacks: d20+4, and d8+1."""
    for roll, face in product(range(1, 21), range(1, 9)):
        hit = roll == 20 or (roll > 1 and roll + 4 >= armour)
        yield hit * (face * (2 if roll == 20 else 1) + 1)


@pytest.mark.parametrize("armour", [0, 15, 40])
def test_the_tutorial_agrees_with_brute_force(tmp_path, armour):
    assert simlab.load_plugin(tutorial_file(tmp_path)) == ["d20"]
    blows, study = list(sword_blows(armour)), {"ruleset": "d20", "scenario": {"defender.armour": armour}}
    row = simlab.run(study).iloc[0]
    assert row.hit_rate == pytest.approx(sum(blow > 0 for blow in blows) / 160)
    assert row.expected_wounds == pytest.approx(sum(blows) / 160)
    assert row.kill_rate == pytest.approx(sum(blow >= 12 for blow in blows) / 160)
    # T(hp) = 1 + the mean of T(hp - blow), solved for the misses that leave hp as it is.
    turns, hits = {}, [blow for blow in blows if blow]
    for hp in range(1, 13):
        turns[hp] = Fraction(160 + sum(turns.get(hp - blow, 0) for blow in hits), len(hits))
    assert simlab.run(study | {"analysis": "ttk"}).ttk_mean[0] == pytest.approx(float(turns[12]))


def test_a_file_serves_the_command_line(tmp_path):
    file = tutorial_file(tmp_path)
    (row,) = rows("odds", "--plugin", file, "--weapon", "dagger", "--armour", 20, "--set", "rules.tie=miss")
    assert row["hit_rate"] == pytest.approx(4 / 20)  # 17 to 20
    assert [row["name"] for row in rows("weapons", "--plugin", file)] == ["dagger", "sword", "maul"]
    assert "--cover means nothing in d20 exchange" in refusal("odds", "--plugin", file, "--cover", 1)


def test_loading_again_picks_up_an_edit(tmp_path):
    simlab.load_plugin(tutorial_file(tmp_path))
    simlab.load_plugin(tutorial_file(tmp_path, ("plugin.Whole(15,", "plugin.Whole(20,")))
    assert simlab.run({"ruleset": "D20"}).hit_rate[0] == pytest.approx(5 / 20)


def test_a_file_may_have_a_bom_and_import_its_neighbours(tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, "d20", raising=False)
    tutorial_file(tmp_path)
    (tmp_path / "game.py").write_bytes(b"\xef\xbb\xbffrom d20 import RULESET\r\nALIAS = RULESET\r\n")
    before = sys.path.copy()
    assert simlab.load_plugin(tmp_path / "game.py") == ["d20"]
    assert sys.path == before
    del sys.modules["d20"]


@pytest.fixture
def with_helper(tmp_path):
    """Writes the tutorial's game, with the armour that d20+4 must reach in a module beside it."""

    def write(armour, folder=tmp_path, module="armoury"):
        helper = folder.joinpath(*module.split(".")).with_suffix(".py")
        helper.parent.mkdir(parents=True, exist_ok=True)
        helper.write_text(f"ARMOUR = {armour}")
        path = tutorial_file(folder, ("plugin.Whole(15,", "plugin.Whole(armoury.ARMOUR,"))
        line = "from kit import armoury" if "." in module else "import armoury"
        path.write_text(f"{line}\n{path.read_text(encoding='utf-8')}", encoding="utf-8")
        return path

    yield write
    for name in ("armoury", "kit", "kit.armoury"):
        sys.modules.pop(name, None)


def hit_rate_of(file):
    simlab.load_plugin(file)
    return simlab.run({"ruleset": "d20"}).hit_rate[0]


@pytest.mark.parametrize("module", ["armoury", "kit.armoury"])
def test_loading_again_picks_up_an_edit_to_a_helper(with_helper, monkeypatch, module):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    assert hit_rate_of(with_helper(15, module=module)) == pytest.approx(10 / 20)
    assert hit_rate_of(with_helper(20, module=module)) == pytest.approx(5 / 20)


def test_two_plug_ins_each_get_their_own_helper_of_one_name(with_helper, tmp_path):
    assert hit_rate_of(with_helper(15, tmp_path / "first")) == pytest.approx(10 / 20)
    assert hit_rate_of(with_helper(20, tmp_path / "second")) == pytest.approx(5 / 20)


def test_a_helper_that_the_program_imported_is_kept_until_it_is_edited(with_helper, tmp_path, monkeypatch):
    file = with_helper(15)
    monkeypatch.syspath_prepend(tmp_path)
    __import__("armoury").ARMOUR = 20
    assert hit_rate_of(file) == hit_rate_of(file) == pytest.approx(5 / 20)
    assert hit_rate_of(with_helper(9)) == pytest.approx(16 / 20)


@pytest.mark.parametrize("name", ["d20.py", "armoury.py"])
def test_no_output_replaces_a_plug_in_or_its_helper(with_helper, tmp_path, name):
    file, study, target = with_helper(15), tmp_path / "study.toml", tmp_path / name
    goal = '[[goals]]\nmetric = "hit_rate"\nbetween = [0.2, 0.3]'
    study.write_text(f'ruleset = "d20"\ntune.defender.armour = [15, 20]\n{goal}')
    before = target.read_bytes()
    for command in (["run", study, "--format", "csv"], ["replay", study], ["keys", "--format", "md"]):
        assert "this is a plug-in" in refusal(*command, "--plugin", file, "--out", target)
    assert name in refusal("tune", study, "--plugin", file, "--write", target)
    assert target.read_bytes() == before


def test_a_ruleset_object_serves_a_dict_study():
    def model(settings):
        def roll(state, dice):
            return {"sixes": (dice == 6).sum(axis=0)}

        pool = plugin.Several(plugin.parse_die("d6"), settings.pool)
        any_six = plugin.Rate("success_rate", lambda state: state["sixes"] > 0)
        return plugin.Model([plugin.Stage("roll", roll, {"dice": pool})], [any_six])

    game = plugin.Ruleset("sixes", {"check": plugin.Analysis({"pool": plugin.Whole(1, low=1)}, model)})
    frame = simlab.run({"ruleset": game, "sweep": {"pool": [1, 2, 3]}})
    assert frame.success_rate.tolist() == pytest.approx([1 - (5 / 6) ** pool for pool in (1, 2, 3)])


def test_a_pool_can_depend_on_the_state():
    def model(settings):
        coin = plugin.Die.with_faces([0, 1])
        stages = [
            plugin.Stage("size", lambda state, size: {"size": size}, {"size": plugin.parse_die("d4")}),
            plugin.Stage(
                "toss", lambda state, heads: {"heads": heads}, {"heads": plugin.DieFor(coin.times, ("size",))}
            ),
        ]
        return plugin.Model(stages, [plugin.Mean("heads", lambda state: state["heads"])])

    game = plugin.Ruleset("coins", {"check": plugin.Analysis({}, model)})
    assert simlab.run({"ruleset": game}).heads[0] == pytest.approx(2.5 / 2)


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lay a distribution out as an installer does, in a folder on the import path."""

    def installed(entry_point, source=TUTORIAL):
        (tmp_path / "my_game.py").write_text(source, encoding="utf-8")
        info = tmp_path / "my_game-1.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text("Metadata-Version: 2.1\nName: my-game\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[simlab.rulesets]\n{entry_point}\n")
        monkeypatch.syspath_prepend(tmp_path)

    yield installed
    sys.modules.pop("my_game", None)


def test_an_entry_point_is_imported_only_when_it_is_named(install):
    install("d20 = my_game:RULESET")
    simlab.run({})
    assert "did you mean 'd20'" in refusal("odds", "--ruleset", "d200")
    assert "my_game" not in sys.modules
    assert rows("odds", "--ruleset", "d20")[0]["hit_rate"] == 0.5  # 11 to 20


@pytest.mark.parametrize(
    ("entry_point", "name", "message"),
    [
        ("d20 = my_game:MISSING", "d20", "plug-in my_game:MISSING: it failed to load: AttributeError"),
        ("d20 = my_game:RULES", "d20", "must be of type Ruleset"),
        ("other = my_game:RULESET", "other", "name that 'd20'"),
    ],
)
def test_a_broken_entry_point_is_named(install, entry_point, name, message):
    install(entry_point)
    assert message in refusal("odds", "--ruleset", name)


@pytest.mark.parametrize(
    "line",
    [
        *(
            f"ruleset = '{name}'"
            for name in ("game", "game.py", "./game.py", "game:RULESET", "FOLDER/game.py")
        ),
        "plugin = 'game.py'",
        "plugins = ['game.py']",
        "include = ['game.py']",
        "weapons_file = 'game.py'",
    ],
)
def test_a_study_alone_never_runs_code(tmp_path, monkeypatch, line):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "game.py").write_text(f"open('ran', 'w').close()\n{TUTORIAL}")
    (tmp_path / "study.toml").write_text(line.replace("FOLDER", tmp_path.as_posix()), encoding="utf-8")
    assert "study.toml" in refusal("run", "study.toml")
    assert not (tmp_path / "ran").exists()
    simlab.load_plugin("game.py")
    assert (tmp_path / "ran").exists()


DEALT = 'np.where(state["hit"], np.maximum(total, 0), 0)'
MISTAKES = [
    ("import numpy as np", "import numpy as", "line 1"),
    ("import numpy as np", "import no_such_library", "line 1: ModuleNotFoundError"),
    ("import numpy as np", "raise SystemExit(1)", "line 1: SystemExit"),
    ("RULESET = plugin.Ruleset(", "plugin.Ruleset(", "defines no ruleset"),
    ('    "d20",\n', '    "Ruins",\n', "built-in ruleset's name"),
    ("    rules=RULES,", "    rules=RULES, api_version=2,", "written for plug-in API 2"),
    ("plugin.Analysis(SCENARIO, ttk)", "ttk", "analyses: ttk: this must be of type Analysis"),
    ('plugin.Whole(15, about="Armour class")', "15", "defender.armour: this must be a field"),
    ("plugin.Whole(12, low=1", "plugin.Whole(0, low=1", "defender.hp: its default: 0 is out of range"),
    ('standing="ruling"', 'standing="rulings"', "did you mean 'ruling'"),
    ('table="weapons"', 'table="weapon"', "unknown table 'weapon'"),
    ('{"die": "d4"}', '{"dice": "d4"}', "dagger: unknown key 'dice'"),
    ('"weapon": "attacker.weapon"}', '"weapon": "attacker.weapons"}', "role 'weapon': unknown key"),
    ("plugin.Whole(4,", 'plugin.Whole(follows="rules.crit",', "did you mean 'rules.critical'"),
    ("plugin.Whole(4,", 'plugin.Whole(follows="attacker.bonus",', "in a circle"),
    ('"attacker.bonus":', '"attacker.items":', "'items' cannot be a setting's name"),
    ('"attacker.bonus":', '"attacker":', "both a setting and a group"),
    ('"attacker.bonus":', '"rules.bonus":', "'rules' is taken"),
    ("settings.defender.armour", "settings.defender.armor", "d20.py, line 25: AttributeError: no setting"),
    ("return plugin.Model(turn", "plugin.Model(turn", "must be of type Model, not None"),
    ('dice={"roll": die}', 'dice={"roll": "d20"}', "stage 'to hit': die 'roll': this must be a die"),
    ('dice={"roll": die}', 'dice={"face": die}', "must take (state, face)"),
    ('forget=["critical"]', 'forget="critical"', "a list of column names"),
    ("np.maximum(total, 0)", "max(total, 0)", "d20.py, line 33: ValueError"),
    (DEALT, 'total if state["hit"] else 0', "write np.where for if"),
    (DEALT, "total / 2", "stage 'damage': column 'dealt': it holds fractions"),
    (DEALT, "np.random.default_rng(0).integers(9, size=total.shape)", "depends on more than one trial"),
    (DEALT, "np.max(total, 0)", "depends on more than one trial"),
    ('state["critical"]', 'state["crit"]', "line 32: unknown column 'crit'; did you mean 'critical'"),
    ("        dealt = ", '        state["hp"] = 0\n        dealt = ', "the state cannot be changed"),
    ("lambda state: {}", "lambda state: None", "stage 'end of turn': give a dict of columns"),
    ('forget=["hit", "dealt"]', 'forget=["hit"]', "'dealt' differs"),
    (", until=fallen", "", "give the Model an until="),
    ("until=fallen", 'until="hp"', "until needs a function of the state"),
    ("[plugin.Clock.TIME_TO_KILL]", "plugin.Clock.TIME_TO_KILL", "metrics must be a list"),
    ("Clock.TIME_TO_KILL]", 'Clock.TIME_TO_KILL, plugin.Rate("dead", fallen)]', "takes no Rate or Mean"),
    ("Clock.TIME_TO_KILL]", 'Clock.TIME_TO_KILL, plugin.Flag("unfinished", fallen)]', "rename a metric"),
    ('{"hp": settings.defender.hp}, until', '{"hp": 7.5}, until', "start: column 'hp': it holds fractions"),
]


@pytest.mark.parametrize(("right", "wrong", "message"), MISTAKES, ids=[case[2] for case in MISTAKES])
def test_an_authors_mistake_gets_one_clear_message(tmp_path, right, wrong, message):
    assert message in refusal(
        "odds", "--analysis", "ttk", "--plugin", tutorial_file(tmp_path, (right, wrong))
    )


@pytest.mark.parametrize("engine", ["exact", "montecarlo"])
def test_changing_an_array_in_place_does_no_harm(tmp_path, engine):
    study = {"ruleset": "d20", "analysis": "ttk", "run": {"engine": engine, "trials": 500}}
    simlab.load_plugin(tutorial_file(tmp_path))
    clean = simlab.run(study)
    scribble = '        hit = state["hit"]\n        hit &= False\n        dealt = '
    simlab.load_plugin(tutorial_file(tmp_path, ("        dealt = ", scribble)))
    assert simlab.run(study).equals(clean)


@pytest.mark.parametrize("path", ["missing.py", ".", None])
def test_what_is_not_a_file_is_refused(path):
    with pytest.raises(StudyError, match="plug-in"):
        simlab.load_plugin(path)


def test_the_manual_covers_every_public_name():
    manual = (ROOT / "docs" / "reference" / "python.md").read_text(encoding="utf-8")
    assert [name for name in plugin.__all__ if f"### {name}\n" not in manual] == []
