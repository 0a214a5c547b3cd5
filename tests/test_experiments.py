"""Every file under experiments/ still loads, and every study there runs."""

import tomllib

import pytest

import simlab
from simlab._report.sources import read_plan
from tests.cli import helpers as command_line
from tests.pages import ROOT

FOLDER = ROOT / "experiments"
DOCUMENTS = {path: tomllib.loads(path.read_text("utf-8-sig")) for path in sorted(FOLDER.rglob("*.toml"))}


def includes_of(path):
    names = DOCUMENTS[path].get("include", [])
    return {(path.parent / name).resolve() for name in ([names] if isinstance(names, str) else names)}


INCLUDED = {included for path in DOCUMENTS for included in includes_of(path)}


def kind_of(path):
    """An included file is loaded along with whatever includes it."""
    if path.resolve() in INCLUDED:
        return "include"
    if "sections" in DOCUMENTS[path]:
        return "plan"
    if "extends" in DOCUMENTS[path]:
        return "game"
    return "audit" if "audit" in DOCUMENTS[path] else "study"


def run_study(path):
    frame = simlab.run(path, trials=200)
    metrics = [name for name in frame if f"{name}_low" in frame]
    assert len(frame) > 0
    assert frame[metrics].notna().any(axis=1).all()
    assert frame[frame.attrs["rates"]].stack().dropna().between(0, 1).all()


def check_plan(path):
    """Reading a plan checks every study in it. Drawing it would take too long."""
    assert read_plan(path).parts


def run_audit(path):
    outcome = command_line.simlab("audit", path)
    assert outcome.status in (0, 1), outcome.err
    assert outcome.out


def play_game(path):
    for analysis in ("exchange", "duel"):
        run_study({"game": str(path), "analysis": analysis})


CHECKS = {"study": run_study, "game": play_game, "plan": check_plan, "audit": run_audit}


@pytest.mark.parametrize(
    "path",
    [path for path in DOCUMENTS if kind_of(path) != "include"],
    ids=lambda path: path.relative_to(FOLDER).as_posix(),
)
def test_an_experiment_works(path):
    CHECKS[kind_of(path)](path)
