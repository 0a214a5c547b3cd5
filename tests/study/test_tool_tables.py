"""What a study carries for the tools: their tables, and each weapon's class."""

import pytest

from simlab import StudyError
from simlab._study.layers import TOOL_TABLES
from simlab._study.loading import load
from simlab._study.writing import to_document


@pytest.mark.parametrize("name", TOOL_TABLES)
def test_a_tools_table_is_carried_and_written_back(name):
    spec = load({name: {"anything": [1, 2]}})
    assert load(to_document(spec)).tool_tables == {name: {"anything": [1, 2]}}
    with pytest.raises(StudyError, match=f"{name} must be a table"):
        load({name: 3})


def test_a_tools_table_stays_out_of_included_files(tmp_path):
    (tmp_path / "house.toml").write_text("[rebalance]\ndice = ['d6']")
    with pytest.raises(StudyError, match="belongs in the study itself"):
        load({"include": [str(tmp_path / "house.toml")]})


@pytest.mark.parametrize(
    ("headers", "cells", "read"),
    [
        ("Class", "Rare", "Rare"),
        ("Class", "3", "3"),
        ("Class", "x" * 500, None),
        ("Classes", "Rare", None),
        ("Class,class", "Rare,Old", "Rare"),
    ],
    ids=["text", "number", "long", "near miss", "twice"],
)
def test_a_sheet_with_its_own_class_column_opens(tmp_path, headers, cells, read):
    (tmp_path / "arms.csv").write_text(f"Name,Skill,Damage,{headers}\nmaul,melee,5,{cells}\n")
    maul = load({"weapons_file": str(tmp_path / "arms.csv")}).catalogs["weapons"]["maul"]
    assert (maul["damage"], maul["class"]) == (5, read)
