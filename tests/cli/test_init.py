import re
import shlex
import tomllib
from pathlib import Path

import pytest

from tests.cli.helpers import refusal, rows, simlab
from tests.pages import ROOT

FILES = {"study.toml", "house.toml", "armoury.csv", "goals.toml", "report.toml"}
STARTERS = ["2d6", "d20", "percentile", "pool", "step-dice", "wargame"]


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_it_makes_the_starter_folder():
    status, out, _ = simlab("init", "my game/v1")
    notebooks = {f"notebooks/{path.name}" for path in ROOT.glob("notebooks/*.ipynb")}
    assert status == 0
    assert contents("my game/v1").keys() == FILES | notebooks
    assert len(out.splitlines()) == len(FILES | notebooks)
    assert len(rows("run", "my game/v1/study.toml")) == 3 * 2 * 3


def test_every_study_and_the_report_follow_the_house_rules():
    simlab("init", ".")
    for name in ("study.toml", "goals.toml", "report.toml"):
        assert tomllib.loads(Path(name).read_text(encoding="utf-8"))["include"] == ["house.toml"]


def test_it_never_overwrites():
    Path("study.toml").write_text("mine")
    assert "study.toml is already there" in simlab("init", ".").err
    first = contents(".")
    assert (first["study.toml"], first.keys() >= FILES) == (b"mine", True)
    assert simlab("init", ".")[:2] == (0, "")
    assert contents(".") == first
    assert "this is a file" in refusal("init", "study.toml")
    assert "cannot write here" in refusal("init", "study.toml/inside")


def test_the_commands_in_its_comments_work():
    simlab("init", ".")
    text = "".join(Path(name).read_text() for name in ("study.toml", "house.toml", "goals.toml"))
    lines = re.findall(r"^#   simlab (.+?)(?:  |$)", text, re.M) + re.findall(r"`simlab (\w+ .+?)`", text)
    assert len(lines) >= 8
    for line in lines:
        outcome = simlab(*shlex.split(line))
        assert outcome.status == 0, (line, outcome.err)


def test_its_commented_settings_work():
    simlab("init", ".")
    before, house = rows("run", "study.toml"), Path("house.toml")
    house.write_text(re.sub(r"^# (?=\[|\w+ = )", "", house.read_text(), flags=re.M))
    assert rows("run", "study.toml") != before
    assert "sawn-off" in simlab("weapons", "--include", house).out


def test_the_tuner_finds_the_way_back():
    simlab("init", ".")
    sheet = Path("armoury.csv")
    sheet.write_text(sheet.read_text().replace("carbine,small arms,4", "carbine,small arms,7"))
    assert simlab("verify", "goals.toml").status == 1
    assert simlab("tune", "goals.toml", "--write", "tuned.toml").status == 0
    assert "damage = 4" in Path("tuned.toml").read_text()


@pytest.mark.parametrize("name", STARTERS)
def test_like_copies_a_starter_and_says_what_to_run(name):
    status, out, err = simlab("init", "my game", "--like", name.upper())
    assert status == 0
    assert contents("my game") == contents(ROOT / "simlab" / "_starters" / name)
    assert {Path(line).name for line in out.splitlines()} >= {"game.toml", "study.toml", "fight.toml"}
    assert len(rows(*shlex.split(re.search("start with: simlab (.+)", err)[1]))) > 1


def test_the_studies_follow_the_copy_of_the_game():
    simlab("init", ".", "--like", "d20")
    game = Path("game.toml")
    edited = game.read_text().replace("bonus = { default = 4,", "bonus = { default = 6,")
    game.write_text(edited)
    assert "game.toml is already there" in simlab("init", ".", "--like", "d20").err
    assert game.read_text() == edited
    # A dagger's +2 and the new +6 reach armour 11 on 3 to 20.
    assert rows("run", "study.toml")[0]["hit_rate"] == pytest.approx(18 / 20)


def test_an_unknown_starter_lists_them_all_and_makes_nothing():
    line = refusal("init", "game", "--like", "d21")
    assert all(name in line for name in [*STARTERS, "ruins", "centennial"])
    assert not Path("game").exists()


def test_like_ruins_adds_the_game_file_to_the_plain_folder():
    assert "--like" in simlab("init", "plain").err
    assert "--like" not in simlab("init", "asked", "--like", "ruins").err
    assert {*contents("asked")} - {*contents("plain")} == {"game.toml"}
    hit_rates = [rows("run", f"{folder}/study.toml") for folder in ("plain", "asked")]
    assert hit_rates[0] == hit_rates[1]
    game = Path("asked/game.toml")
    game.write_text(game.read_text("utf-8").replace("hit = margin > 0 or", "hit = margin > 3 or"), "utf-8")
    assert rows("run", "asked/study.toml") != hit_rates[0]


@pytest.fixture(params=["a copy", "an extension"])
def own_centennial(request):
    """Its pistol deals 2d6 in place of 1d6."""
    assert simlab("init", ".", "--like", "centennial").status == 0
    game, pistol = Path("game.toml"), '"9mm pistol" = { class = "sidearm", action = "SA", dice = 1,'
    text = game.read_text("utf-8")
    if request.param == "an extension":
        text = f'extends = "centennial"\n[weapons]\n{re.search(f"{re.escape(pistol)}.*", text)[0]}'
    game.write_text(text.replace(pistol, pistol.replace("1,", "2,")), "utf-8")
    return game


def test_a_version_of_centennial_keeps_what_python_adds(own_centennial):
    assert rows("run", "study.toml")[0]["wounds_per_hit"] == pytest.approx(2 * (3.5 + 1))
    assert "9mm pistol" in simlab("replay", "study.toml").out
    (row,) = rows("odds", "--game", ".", "--analysis", "career", "--age", "16")
    assert row["skills_mean"] == 2 + 2 + 1 + 1 + 1 + 1  # from school alone

    Path("arms.csv").write_text("name,action,dice,range,magazine\nscattergun,PA,buckshot,20,5\n")
    *_, read = rows("weapons", "--game", ".", "--file", "arms.csv")
    assert (read["dice"], read["buckshot"]) == (9, True)

    Path("two.toml").write_text('game = "."\nsweep.attacker.weapon = ["9mm pistol", "smg"]')
    doubted = " ".join(row["key"] for row in rows("rulings", "two.toml", "--metric", "hit_rate"))
    assert ("weapons.smg." in doubted, "weapons.9mm pistol." in doubted) == (True, False)


def test_a_version_of_centennial_without_the_rules_of_careers_has_none():
    simlab("init", ".", "--like", "centennial")
    game = Path("game.toml")
    game.write_text(re.sub(r"service_pay = .*", "", game.read_text("utf-8")), "utf-8")
    assert "career" in refusal("odds", "--game", ".", "--analysis", "career")


def test_the_audit_of_a_version_of_centennial_knows_what_its_other_analyses_read():
    simlab("init", ".", "--like", "centennial")
    told = simlab("audit", "--game", ".", "--only", "unused")
    assert "No rule reads" not in told.out
    assert "none was found to be unread" in told.err


def test_a_copy_that_outgrows_its_plan_is_told_what_to_remove():
    simlab("init", ".", "--like", "ruins")
    game = Path("game.toml")
    game.write_text(re.sub(r"\nshotgun = .*", "", game.read_text("utf-8")), "utf-8")
    assert "unknown weapon 'shotgun'); remove like = \"ruins\"" in refusal("audit", "--game", ".")
