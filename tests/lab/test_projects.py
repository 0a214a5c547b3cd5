"""Where the work goes, and that none of it, and nothing of the designer's, is lost."""

import io
import tomllib
import zipfile

import pytest

import simlab
from simlab._lab.toml_edits import edited, renamed
from simlab._output.numbers import format_rate
from simlab.plugin import game
from simlab.tactics import EdgePolicy
from tests.lab.helpers import GAMES, ODD_NAMES, RIFLE, SHEET, Bench, Refusal, hit_rate

HOUSE = '# Mine.\r\nweapons_file = "arms.csv"  # the sheet\r\n\r\n[rules]\r\n# wound_levels = 12\r\n'
ARMS = "name,skill,damage,close,medium,long,lore\nzip gun,small arms,3,10,20,30,old\n"


@pytest.fixture
def housed(tmp_path):
    """A project of house rules and a sheet over ruins."""
    (tmp_path / "house.toml").write_bytes(HOUSE.encode())
    (tmp_path / "arms.csv").write_text(ARMS)
    (tmp_path / "study.toml").write_text('include = "house.toml"\n[scenario]\nattacker.weapon = "zip gun"\n')
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def changed_lines(before, after):
    return [line for line in after.splitlines() if line not in before.splitlines()]


def test_an_edit_changes_one_value_of_the_game_file_and_the_command_line_sees_it(d20):
    before, bench = contents(d20), Bench(d20)
    assert bench.table()["sword"]["Hit rate"] == "70.0%"  # d20 + 4 reaches 11 on 7 to 20
    assert not (d20 / ".simlab").exists()
    bench.set({"weapons.sword.accuracy": "2", "rules.critical_on": "19", "profiles.ogre.max_hp": "50"})
    after = contents(d20)
    assert [name for name in after if after[name] != before[name]] == ["game.toml"]
    lines = changed_lines(before["game.toml"].decode(), after["game.toml"].decode())
    assert [line.split()[0] for line in lines] == ["critical_on", "sword", "ogre"]
    assert lines[0].startswith("critical_on = { default = 19, from = 15")
    bench.set({"defender.profile": "ogre"})
    for analysis in ("exchange", "duel"):  # the first bench has not compiled the new file
        bench.do("ask", analysis=analysis)
        assert bench.table() == Bench(d20).table()
    rows = simlab.run(d20 / "study.toml").set_index(["attacker.weapon", "defender.armour"])
    assert rows.loc["sword", 11]["hit_rate"] == pytest.approx(0.8)


def test_undo_and_redo_outlast_a_restart_and_never_overwrite_another_program(d20):
    before, bench = contents(d20), Bench(d20)
    bench.set({"weapons.sword.accuracy": "2"})
    bench.set({"die": "d12"})
    bench = Bench(d20)
    assert bench.fields["die"]["value"] == "d12"
    assert [bench.do("undo")["news"] for _ in range(2)] == [
        "Undid “Change die”.",
        "Undid “Change weapons.sword.accuracy”.",
    ]
    assert contents(d20) == before
    bench.do("redo")
    theirs = (d20 / "game.toml").read_text().replace("d8+might", "d10+might") + "# theirs\n"
    (d20 / "game.toml").write_text(theirs)
    with pytest.raises(Refusal, match=r"another program has changed game\.toml"):
        bench.do("undo")
    assert (d20 / "game.toml").read_text() == theirs
    bench.set({"weapons.mace.cost": "5"})
    assert [line.split()[0] for line in changed_lines(theirs, (d20 / "game.toml").read_text())] == ["mace"]


def test_a_refused_change_leaves_every_file_as_it_was(housed):
    before, bench = contents(housed), Bench(housed)
    for typed, words in [
        ({"weapons.zip gun.close": "25"}, "out of order"),
        ({"rules.wound_levels": "9", "die": "dx"}, "write a die like"),
        ({"defender.cover": "2.5"}, "not a whole number"),
        ({"range": "lnog"}, "'long'?"),
    ]:
        with pytest.raises(Refusal, match=words):
            bench.set(typed)
    assert contents(housed) == before
    assert bench.page["history"] == {"undo": None, "redo": None}


def test_house_rules_take_the_edits_and_a_sheet_is_never_written(housed):
    bench = Bench(housed)
    melee = {f"weapons.zip gun.{band}": "" for band in ("close", "medium", "long")}
    bench.set({"rules.wound_levels": "12", "weapons.zip gun.skill": "melee combat", **melee})
    text = (housed / "house.toml").read_bytes().decode()
    assert set(HOUSE.split("\r\n")) <= set(text.split("\r\n"))
    assert tomllib.loads(text)["rules"] == {"wound_levels": 12}
    assert tomllib.loads(text)["weapons"]["zip gun"] == {
        "skill": "melee combat",
        "close": "",
        "medium": "",
        "long": "",
    }
    assert (housed / "arms.csv").read_text() == ARMS
    assert "zip gun skill" in bench.do("grid", table="weapons")["sheets"][0]["note"]
    with pytest.raises(Refusal, match=r"it is a row of arms\.csv"):
        bench.do("deleteEntry", table="weapons", name="zip gun")


def test_a_cell_that_is_put_back_follows_its_sheet_again(housed):
    bench = Bench(housed)
    bench.set({"weapons.zip gun.damage": "6"})
    bench.do("reset", name="weapons.zip gun.damage")
    assert (housed / "house.toml").read_bytes().decode().strip() == HOUSE.strip()
    (housed / "arms.csv").write_text(ARMS.replace(",3,", ",4,"))
    assert bench.do("grid", table="weapons", search="zip")["rows"][0]["cells"]["damage"]["value"] == "4"


def test_a_study_is_followed_and_never_changed(housed):
    before, bench = contents(housed), Bench(housed / "study.toml")
    bench.set({"weapons.zip gun.damage": "6", "die": "d6"})
    bench.load("mine.csv", SHEET)
    bench.do("compare", names=["zip gun"])
    bench.do("ask", analysis="ttk")
    assert sum("Not read: column G (lore)" in note for note in bench.blocks()[0]["notes"]) == 1
    assert (contents(housed), len([*housed.iterdir()])) == (before, 3)

    (housed / "study.toml").write_text(before["study.toml"].decode() + "attacker.violence = 6\n")
    bench = Bench(housed / "study.toml")
    bench.do("ask", analysis="exchange")
    assert bench.table()["zip gun"]["Hit rate"] == hit_rate(6, 3)
    (housed / "arms.csv").write_text(ARMS.replace("10,20", "15,20"))
    assert bench.page["trouble"] is None
    cells = bench.do("grid", table="weapons", search="ZIP")["rows"][0]["cells"]
    assert (cells["damage"]["value"], cells["close"]["value"]) == ("6", "15")
    (housed / "study.toml").write_text("oops")
    assert "not valid TOML" in bench.page["trouble"]


def test_a_game_file_is_read_only_until_it_is_copied(tmp_path):
    (tmp_path / "hard.toml").write_text(text := '# Harder.\nextends = "d20"\nfighter.armour = 16\n')
    bench = Bench(game=tmp_path / "hard.toml")
    assert bench.page["files"][0]["isLocked"]
    bench.do("copyGame")
    bench.set({"weapons.sword.accuracy": "1"})
    copy = bench.do("file", name="game.toml")["text"]
    assert copy.startswith("# Harder.\n")
    # An entry replaces the whole of the one that it extends.
    assert tomllib.loads(copy)["weapons"]["sword"] == {"damage": "d8+might", "cost": 12, "accuracy": 1}
    assert bench.table()["sword"]["Hit rate"] == "50.0%"  # d20 + 5 reaches 16 on 11 to 20
    assert (tmp_path / "hard.toml").read_text() == text


@pytest.mark.parametrize("is_copy", [True, False])
def test_what_python_adds_to_centennial_stays_out_of_a_version_s_game_file(tmp_path, is_copy):
    (tmp_path / "game.toml").write_text('extends = "centennial"\n')
    bench = Bench({"ruleset": "centennial"} if is_copy else tmp_path)
    if is_copy:
        bench.do("copyGame")
    before = bench.do("file", name="game.toml")["text"]
    bench.set({"careers.labourer.term_pay": "400"})
    bench.do("addEntry", table="careers", name="porter", source="labourer")
    with pytest.raises(Refusal, match="'buckshot' is not a whole number"):
        bench.set({"weapons.smg.dice": "buckshot"})
    assert bench.do("file", name="game.toml")["text"] == before
    bench.do("ask", analysis="career")
    bench.set({"career": "porter", "age": "17"})
    assert float(bench.table()[""]["Money mean"]) == 400 / 4  # a year is a quarter of a term


def test_a_download_keeps_a_sheet_s_buckshot():
    bench = Bench({"ruleset": "centennial"})
    bench.load("arms.csv", "name,action,dice,range,magazine\nscattergun,PA,buckshot,20,5\n")
    assert tomllib.loads(bench.download().decode())["weapons"]["scattergun"]["dice"] == "buckshot"


def test_an_empty_folder_gets_a_starter_and_a_lone_game_a_study(tmp_path, data_folder):
    bench = Bench(tmp_path)
    assert bench.project is None
    bench.project = bench.do("start", kind="starter", name="pool")
    assert (bench.game["name"], (tmp_path / "game.toml").exists()) == (tmp_path.name, True)
    (tmp_path / "coin").mkdir()
    (tmp_path / "coin" / "coin.toml").write_text('[check]\nrule = "success = d4 > 1"')
    bench = Bench(tmp_path / "coin")
    assert (bench.table()[""]["Success rate"], bench.game["tabs"]) == ("75.0%", [])
    assert not any(data_folder.iterdir())


def test_entries_are_copied_renamed_and_deleted_unless_something_needs_them(d20):
    before, bench = (d20 / "game.toml").read_text(), Bench(d20)
    bench.do("addEntry", table="weapons", name="Mk. I", source="sword")
    bench.do("set", typed={"red": [{"weapon": "Mk. I"}]}, analysis="skirmish")
    bench.do("renameEntry", table="weapons", name="Mk. I", to="Mk. II")
    assert bench.game["tools"]["encounters"]["fields"][0]["value"] == [{"weapon": "Mk. II"}]
    assert changed_lines(before, (d20 / "game.toml").read_text()) == [
        '"Mk. II" = { damage = "d8+might", cost = 12 }'
    ]
    bench.set({"weapons.Mk. II.accuracy": "1"})
    assert bench.table()["Mk. II"]["Hit rate"] == "75.0%"
    with pytest.raises(Refusal, match="already a weapon"):
        bench.do("renameEntry", table="weapons", name="Mk. II", to="MACE")
    with pytest.raises(Refusal, match=r"day\.toml still needs it"):
        bench.do("deleteEntry", table="profiles", name="wizard")
    bench.do("deleteEntry", table="weapons", name="Mk. II")
    assert (d20 / "game.toml").read_text() == before
    assert "Mk. II" not in bench.table()


def test_comments_outlive_the_table_above_them():
    text = "[weapons.bow]  # old\ndamage = 1\n\n# The best one.\n[weapons.axe]\ndamage = 2  # sharp\n"
    assert edited(text, ("weapons", "bow"), None) == "# The best one.\n[weapons.axe]\ndamage = 2  # sharp\n"
    assert edited(text, ("weapons", "axe", "damage"), 3) == text.replace("= 2", "= 3")
    assert edited("a = { b = 1 }  # row\n", ("a", "c"), 2) == "a = { b = 1, c = 2 }  # row\n"
    assert renamed(text, ("weapons", "bow"), "long bow") == text.replace("bow", '"long bow"')


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("game.toml", "roll + actor.bonus", "roll + actor.bonsu", "bonus"),
        ("game.toml", 'damage = "d6+might"', 'damage = "dd6"', "dd6"),
        ("game.toml", 'unit = "feet"', "unit = feet", "quotes"),
        ("study.toml", "[11, 14, 17]", "[11, 99]", "out of range"),
        ("fight.toml", "trials = 20000", "trials = 0", "1 or more"),
    ],
)
def test_a_mistake_is_saved_and_marked_at_its_line(d20, name, old, new, words):
    bench = Bench(d20)
    file = bench.do("file", name=name)
    text = file["text"].replace(old, new)
    bench.do("saveFile", name=name, text=text, version=file["version"])
    assert (d20 / name).read_text() == text
    (mistake,) = Bench(d20).do("file", name=name)["mistakes"]
    assert mistake["line"] == text[: text.index(new)].count("\n") + 1
    assert words in mistake["message"]
    assert str(d20) not in mistake["message"]
    assert bench.do("saveFile", name=name, text="stale", version=file["version"])["news"] == {
        "isConflict": True
    }
    assert (d20 / name).read_text() == text


def test_a_sheet_that_needs_a_word_of_explanation_can_be_given_it():
    book = pytest.importorskip("openpyxl").Workbook()
    for title in ("Guns", "Spares"):
        sheet = book.create_sheet(title)
        sheet.append(["name", "skill", "damage", "close", "medium", "long", "zap"])
        sheet.append([f"{title} gun", "small arms", 3, 10, 20, 30, 2])
    book.save(content := io.BytesIO())
    bench = Bench(RIFLE)
    with pytest.raises(Refusal, match=r"name one as the Worksheet$"):
        bench.load("two.xlsx", content.getvalue())
    assert bench.do("grid", table="weapons")["sheets"] == []
    bench.load("two.xlsx", content.getvalue(), "Spares")
    assert not any("[headers" in note for note in bench.blocks()[0]["notes"])
    bench.do("loadSheet", table="weapons", name="two.xlsx", title="Spares", headers={"zap": "stun"})
    assert bench.do("grid", table="weapons", search="spares")["rows"][0]["cells"]["stun"]["value"] == "2"
    assert (list(bench.table()), bench.blocks()[0]["notes"]) == (["Spares gun"], [])


def test_downloads_give_the_figures_on_show_and_the_work_under_other_analyses(tmp_path):
    bench = Bench(RIFLE | {"run": {"engine": "montecarlo", "trials": 3000, "seed": 4}})
    bench.do("ask", analysis="check")
    bench.set({"tn": "12", "bonus": "4"})
    bench.do("ask", analysis="exchange")
    bench.load("mine.csv", SHEET)
    bench.set({"die": "2d6", "rules.cover_penalties": "0, 2, 4, 6, 8, 9", "defender.cover": "1"})
    (tmp_path / "one.toml").write_bytes(bench.download())
    assert "# tn = 12\n" in (tmp_path / "one.toml").read_text()
    zipfile.ZipFile(io.BytesIO(bench.download("project"))).extractall(tmp_path)
    shown = [row["Kill rate"] for row in bench.table().values()]
    for name in ("one.toml", "workbench-exchange.toml"):
        rows = simlab.run(tmp_path / name)
        assert rows["attacker.weapon"].tolist() == ODD_NAMES
        ends = rows[["kill_rate", "kill_rate_low", "kill_rate_high"]].to_numpy()
        assert [format_rate(*each, interval=True) for each in ends] == shown
    # 2d6 + 4 is above 12 on 10 of 36 rolls.
    assert simlab.run(tmp_path / "workbench-check.toml", engine="exact")["success_rate"][0] == pytest.approx(
        10 / 36
    )


def test_the_figures_are_saved_as_a_study_and_each_study_keeps_its_own_situation(d20):
    bench = Bench(d20)
    bench.set({"defender.armour": "20"})
    bench.do("saveStudy", typed="plate")
    assert simlab.run(d20 / "plate.toml").set_index("attacker.weapon")["hit_rate"]["sword"] == pytest.approx(
        0.25
    )
    with pytest.raises(Refusal, match="already has"):
        bench.do("saveStudy", typed="fight")
    bench.do("openStudy", name="fight.toml")
    assert bench.fields["blue"]["value"] == [{"name": "goblins", "profile": "goblin", "count": "3"}]
    bench.do("openStudy", name="study.toml")
    assert bench.fields["defender.armour"]["value"] == "20"


def test_a_notebook_s_python_tactic_is_kept_through_changes_and_a_pin():
    policy = EdgePolicy(boost_attack=lambda situation: situation.edge > 0)
    study = {
        "analysis": "duel",
        "scenario": {"attacker": {"edge": 1, "edge_policy": policy, "weapon": "smg"}},
    }
    bench = Bench(study)
    bench.do("pin")
    bench.set({"die": "d6"})
    d6, d10 = map(format_rate, simlab.run(study | {"sweep": {"die": ["d6", "d10"]}})["attacker_wins"])
    now, *_, was = bench.table()["smg"]["Attacker wins"].split()
    assert (now, was) == (d6, d10)


def test_a_notebook_s_python_ruleset_needs_no_file():
    ruleset = game(tomllib.loads((GAMES / "delve.toml").read_text()))
    bench = Bench({"ruleset": ruleset, "analysis": "check", "scenario": {"tn": 15}})
    bench.set({"attacker.bonus": "6"})
    slow = bench.do("view", view="Figures", slot="", is_slow=True)  # in a process of its own
    assert slow["blocks"][0]["rows"][0]["cells"][0]["text"] == "60.0%"  # 9 to 20
    with pytest.raises(Refusal, match="written in Python"):
        bench.do("copyGame")
