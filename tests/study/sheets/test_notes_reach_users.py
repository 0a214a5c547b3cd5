"""Whatever gives figures from a sheet also says what in that sheet was not read."""

import inspect

import pytest

import simlab
from simlab._cli.main import COMMANDS, application
from tests.cli.helpers import simlab as command
from tests.study.helpers import saved

NOTE = "arms.csv: Not read: column C (Lore)."
SHEET = 'weapons_file = "arms.csv"\n'
FILES = {
    "arms.csv": "Name,Damage,Lore\npistol,5,old\n",
    "house.toml": SHEET,
    "port.toml": 'modifiers = ["rules.specialty_bonus"]\n'
    'situations = [{ name = "a shot", analysis = "exchange", metrics = ["kill_rate"] }]',
    "plain.toml": 'analysis = "exchange"',
    "study.toml": SHEET
    + 'goals = [{ metric = "kill_rate", between = [0, 1] }]\ntune = { weapons.pistol.damage = [4, 5] }',
    "squads.toml": SHEET
    + 'analysis = "skirmish"\nscenario.red = [{ count = 2 }]\nrun.trials = 100\n'
    + 'price = { names = ["pistol", "smg"], size = 2 }\nencounters.enemies = [{ name = "raider" }]\n'
    + 'audit.situations = [{ name = "street" }]',
    "guns.toml": SHEET + 'audit.weapons = ["pistol"]\nrebalance = { weapons = ["pistol"], dice = ["d10"] }',
    "pages.toml": SHEET + 'book = { dice = ["d10"], parts = ["modifiers"] }',
    "duel.toml": SHEET
    + 'analysis = "duel"\nscenario = { die = "d4", attacker.edge = 1, rules.wound_levels = 3 }',
}
LINES = {
    "odds": "--weapons-file arms.csv",
    "run": "study.toml",
    "tn": "--include house.toml",
    "report": "study.toml --no-extras",
    "weapons": "--include house.toml",
    "audit": "house.toml --only dominance",
    "compare": "plain.toml house.toml",
    "rulings": "study.toml",
    "tune": "study.toml",
    "port": "house.toml --to d10 --plan port.toml",
    "verify": "study.toml",
    "replay": "study.toml",
    "edge": "duel.toml",
    "rebalance": "guns.toml",
    "price": "squads.toml",
    "encounters": "squads.toml",
    "book": "pages.toml --format md --no-extras",
}
CALLS = {
    "run": lambda: simlab.run(simlab.Study("study.toml")),
    "distribution": lambda: simlab.distribution("study.toml", "wounds"),
    "audit": lambda: simlab.audit("house.toml", only="dominance"),
    "compare": lambda: simlab.compare("study.toml", "study.toml"),
    "rulings": lambda: simlab.rulings("study.toml"),
    "tune": lambda: simlab.tune("study.toml"),
    "port": lambda: simlab.port("house.toml", to="d10", plan="port.toml"),
    "verify": lambda: simlab.verify("study.toml"),
    "rebalance": lambda: simlab.rebalance("guns.toml"),
    "price": lambda: simlab.price("squads.toml"),
    "encounters": lambda: simlab.encounters("squads.toml"),
    "edge_worth": lambda: simlab.tactics.edge_worth("duel.toml"),
}


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in FILES.items():
        saved(tmp_path, name, content)


def test_every_command_that_can_reach_a_sheet_is_tried_here():
    ways_in = {"study", "plan", "old", "include", "file", "weapons_file"}
    commands = application(COMMANDS).registered_commands
    reaching = {each.name for each in commands if ways_in & set(inspect.signature(each.callback).parameters)}
    assert reaching == {*LINES, "lab"}


@pytest.mark.parametrize("name", LINES)
def test_each_command_tells_it_once(name):
    outcome = command(name, *LINES[name].split())
    assert outcome.status == 0, outcome.err
    assert (outcome.out + outcome.err).count(NOTE) == 1


@pytest.mark.parametrize("name", CALLS)
def test_each_frame_holds_it_once(name):
    assert sum(note.startswith(NOTE) for note in CALLS[name]().attrs["notes"]) == 1


def test_a_report_prints_it_once(tmp_path):
    plan = {"sections": [{"study": "study.toml"}, {"study": "study.toml", "kind": "verify"}]}
    with pytest.warns(UserWarning, match="Not read"):
        (page,) = simlab.report(plan, tmp_path / "out", extras=False)
    assert page.read_text(encoding="utf-8").count(NOTE) == 1
