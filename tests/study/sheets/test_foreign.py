"""Tables that were written for another game, against game files and the plug-in tutorial."""

from dataclasses import replace
from pathlib import Path

import pytest

from simlab._protocol.fields import Dice, Whole
from simlab._protocol.ruleset import Table
from simlab._study.loading import load
from tests.study.helpers import assert_says, refusal, saved
from tests.study.sheets.helpers import dungeon, read

DELVE = Path(__file__).parents[2] / "games" / "delve.toml"


@pytest.fixture
def sheet(tmp_path):
    return lambda content: saved(tmp_path, "table.txt", content)


@pytest.mark.parametrize(
    ("cell", "die", "said"),
    [
        ("d4+Str", "d4", "added nothing for 'Str'"),
        ("Str+d6", "d6", "added nothing for 'Str'"),
        ("1d8 + STR mod + bonus", "d8+bonus", "added nothing for 'STR'"),
        ("1d8/1d10", "d8", "passed over '/1d10'"),
        ("1d6 or 1d8", "d6", "passed over 'or 1d8'"),
        ("2d6*", "2d6", "passed over '*'"),
    ],
)
def test_damage_as_books_write_it(sheet, cell, die, said):
    entries, note = read(sheet(f"Name,Damage\nPike,{cell}\n"), "damage", game=DELVE)
    assert entries == {"Pike": [die]}
    assert said in note


@pytest.mark.parametrize(("cell", "said"), [("d8+bonsu", "'bonus'"), ("d6/2", "floor"), ("Varies", "row 2")])
def test_a_slip_in_a_sheet_of_the_games_own_is_refused(sheet, cell, said):
    assert said in refusal(load, {"game": DELVE, "weapons_file": sheet(f"Name,Damage\nPike,{cell}\n")})


@pytest.mark.parametrize("header", ["Weapon", "Weapon,Roll"])
def test_dice_inside_names(sheet, header):
    path = sheet(f'{header}\nSling (d6 damage)\n"Cosh (2d4 damage, dazes, bulky)"\n')
    entries, note = read(path, "damage dazes", game=DELVE)
    assert entries == {"Sling": ["d6", False], "Cosh": ["2d4", True]}
    assert_says(note, "took damage out of the names", "'bulky'")


def test_names_under_any_word_beside_only_the_damage(sheet):
    entries, note = read(sheet("Gunsmith,Shots,Damage\nHoldout,2,2d6+1\n"), "damage", game=DELVE)
    assert entries == {"Holdout": ["2d6+1"]}
    assert "column A (Gunsmith) as name" in note


def test_dice_under_a_plugins_damage_are_the_whole_damage(sheet):
    arms = Table({"die": Dice(required=True), "damage": Whole(0)}, {"club": {"die": "d8", "damage": 1}})
    game = replace(dungeon(), tables={**dungeon().tables, "weapons": arms})
    entries, note = read(sheet("Name,Damage\nclub,1d6\nPolearm,2d4+1\nDart,2\n"), "die damage", ruleset=game)
    assert entries == {"club": ["d6", 0], "Polearm": ["2d4+1", 0], "Dart": ["(2)", 0]}
    assert "column B (Damage) as die" in note


@pytest.mark.parametrize(
    ("header", "cells", "key", "values", "said"),
    [
        ("Speed", ("Normal", "Fast"), "speed", [30, 30], "Not read: column C (Speed)"),
        ("Speed", ("Walk 20 ft., fly 60 ft.", "Varies"), "speed", [20, 30], "could not read row 3"),
        ("Size", ("S, M", "Large or Small"), "size", ["small", "large"], "'M' and 'or Small'"),
        ("HP", ("2d8", "3d8+1"), "max_hp", [9, 14], "average, rounded down"),  # 13.5 + 1
    ],
)
def test_a_bestiary_is_read_as_far_as_it_can_be(sheet, header, cells, key, values, said):
    path = sheet(f'Name,AC,{header}\nImp,12,"{cells[0]}"\nOx,13,"{cells[1]}"\n')
    entries, note = read(path, f"armour {key}", "profiles", ruleset=dungeon())
    assert entries == {"Imp": [12, values[0]], "Ox": [13, values[1]]}
    assert said in note


@pytest.mark.parametrize("header", ["HP", "Hit points"])
def test_no_default_stands_in_for_a_figure_beyond_the_game(sheet, header):
    path = sheet(f"Name,AC,{header}\nImp,12,7\nWyrm,19,300\nOx,11,30\n")
    entries, note = read(path, "max_hp", "profiles", game="d20")
    assert entries == {"Imp": [7], "Ox": [30]}
    assert_says(note, "left out row 3 ('Wyrm')", "from 1 to 200")


def test_no_default_stands_in_for_unreadable_dice(sheet):
    entries, note = read(sheet("Name,Damage,Page\nAxe,d6,1\nPike,2-8,1\nBow,d8,2\n"), "damage", game=DELVE)
    assert entries == {"Axe": ["d6"], "Bow": ["d8"]}
    assert "left out row 3 ('Pike'), whose dice cannot be read" in note


def test_a_damage_column_that_mostly_fails_is_refused(sheet):
    path = sheet("Name,Damage,Dazes,Page\nAxe,1-6,no,1\nPike,2-8,no,1\n")
    assert "2d4 or d7+1" in refusal(load, {"game": DELVE, "weapons_file": path})


def test_a_name_used_again_is_numbered(sheet):
    path = sheet("Name,Damage,Grip\nSpear,d6,one\nSpear,d8,two\nSpear,d4,thrown\n")
    entries, note = read(path, "damage", game=DELVE)
    assert entries == {"Spear": ["d6"], "Spear (2)": ["d8"], "Spear (3)": ["d4"]}
    assert "row 3 as 'Spear (2)'" in note
