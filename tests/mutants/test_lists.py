"""The lists of mutants are slow to run, so this keeps them in step with the code in between."""

import tomllib

import pytest

from tests.mutants.__main__ import HERE, ROOT


@pytest.mark.parametrize("game", ["ruins", "combat", "centennial"])
def test_each_mutant_changes_one_place_in_its_file(game):
    listed = tomllib.loads((HERE / f"{game}.toml").read_text("utf-8"))
    counts = {it["name"]: (ROOT / it["file"]).read_text("utf-8").count(it["old"]) for it in listed["mutant"]}
    assert {name: count for name, count in counts.items() if count != 1} == {}
    assert len(counts) == len(listed["mutant"]), "two mutants have one name"
    assert all((ROOT / test).exists() for test in listed["tests"])
