"""Every file under experiments/ still loads, and every study there runs."""

import tomllib

import pytest

import simlab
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
    return "study"


def each(kind):
    paths = [path for path in DOCUMENTS if kind_of(path) == kind]
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.relative_to(FOLDER).as_posix())


@each("study")
def test_a_study_runs(path):
    frame = simlab.run(path, trials=200)
    rates = frame[frame.attrs["rates"]].stack().dropna()
    assert len(rates) >= len(frame) > 0
    assert rates.between(0, 1).all()
