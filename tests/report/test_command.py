"""`simlab report` and `simlab.report`, down to the files."""

import pytest

import simlab
from tests.browser import browser_page, watch
from tests.cli import helpers as command_line

HOSTILE = '=<img src=x onerror=alert(1)> $\\frac$ #panic("x") |*{0}*'
PLAN = {
    "title": HOSTILE,
    "weapons": {HOSTILE: {"like": "pistol", "damage": 9}},
    "sections": [
        {
            "title": "Shots",
            "sweep": {"attacker.weapon": [HOSTILE, "pistol"]},
            "run": {"engine": "montecarlo"},
        },
        {"kind": "cards", "sweep": {"attacker.weapon": [HOSTILE]}},
    ],
}
GAME = """
from simlab.plugin import Analysis, Model, Rate, Ruleset, Stage, Whole
from simlab._dice.notation import parse_die

def model(case):
    roll = Stage("roll", lambda state, face: {"won": face > case.over}, {"face": parse_die("d4")})
    return Model([roll], [Rate("win_rate", lambda state: state["won"])])

RULESET = Ruleset("bare report game", {"toss": Analysis({"over": Whole(1)}, model, about="One toss")})
"""


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    pytest.importorskip("typst")
    folder = tmp_path_factory.mktemp("report")
    simlab.report(PLAN, folder, ["html", "pdf", "md", "xlsx"], trials=500)
    return folder


def test_the_same_inputs_give_the_same_bytes_from_a_file_too(written, tmp_path):
    import tomlkit

    (tmp_path / "plan.toml").write_text(tomlkit.dumps(PLAN), encoding="utf-8")
    formats = [word for name in ("html", "pdf", "md", "xlsx") for word in ("--format", name)]
    arguments = ["report", tmp_path / "plan.toml", "--out", tmp_path / "out", "--trials", "500"]
    outcome = command_line.simlab(*arguments, *formats)
    assert (outcome.status, outcome.err) == (0, "")
    assert outcome.out.splitlines()[0] == str(tmp_path / "out" / "index.html")
    assert files_in(tmp_path / "out") == files_in(written)


def test_a_hostile_name_stays_text_in_print_and_sheets(written):
    import openpyxl
    import pypdf

    assert "<img src=x onerror=alert(1)>" in pypdf.PdfReader(written / "report.pdf").pages[0].extract_text()
    cells = [
        cell for sheet in openpyxl.load_workbook(written / "report.xlsx") for row in sheet for cell in row
    ]
    assert {cell.data_type for cell in cells if cell.value == HOSTILE} == {"s"}
    assert "<img" not in (written / "README.md").read_text(encoding="utf-8").replace("\\<img", "")


def test_a_hostile_name_stays_text_in_a_browser(written):
    with browser_page() as page:
        requests, errors = watch(page)
        page.goto((written / "index.html").as_uri())
        assert page.inner_text("h1") == page.inner_text(".card h3") == HOSTILE
        assert HOSTILE in page.inner_text("#section-2 .findings")
    assert ([url for url in requests if not url.startswith("data:")], errors) == (
        [(written / "index.html").as_uri()],
        [],
    )


def test_house_rules_reach_a_plain_study_in_the_default_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "study.toml").write_text('scenario.die = "d6"')
    (tmp_path / "house.toml").write_text('rules.dodge_tie = "defender"')
    assert command_line.simlab("report", "study.toml", "--include", "house.toml", "--no-extras").status == 0
    assert {path.name for path in (tmp_path / "report").iterdir()} == {"index.html", ".simlab-manifest.json"}
    assert "Chance to hit is 72.2%" in (tmp_path / "report" / "index.html").read_text(encoding="utf-8")


def test_a_plug_in_with_no_plan_gets_a_report_and_a_plan_to_edit(tmp_path):
    (tmp_path / "game.py").write_text(GAME)
    options = ["--plugin", tmp_path / "game.py", "--format", "md"]
    assert command_line.simlab("report", *options, "--out", tmp_path / "a").status == 0
    assert "Win rate is 75.0%" in (tmp_path / "a" / "README.md").read_text(encoding="utf-8")
    (tmp_path / "plan.toml").write_text(command_line.simlab("report", *options, "--print-plan").out)
    assert (
        command_line.simlab("report", tmp_path / "plan.toml", *options, "--out", tmp_path / "b").status == 0
    )
    assert files_in(tmp_path / "a") == files_in(tmp_path / "b")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--format", "docx"], "unknown format 'docx'"),
        (["--paper", "a3"], "unknown paper 'a3'"),
        (["--ruleset", "chess"], "unknown ruleset 'chess'"),
        (["--include", "missing.toml"], "missing.toml: no such file"),
        (["--trials", "0"], "trials"),
        (["missing.toml"], "missing.toml: no such file"),
        (["--out", "README.md/below"], "README.md: this is a file"),
        (["--out", ".", "--format", "md"], "README.md: this was not written by simlab"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "README.md").write_text("mine")
    assert message in command_line.refusal("report", *arguments)
    assert [path.name for path in tmp_path.iterdir()] == ["README.md"]
