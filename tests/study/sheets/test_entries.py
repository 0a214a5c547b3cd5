"""Writing a table as a sheet, rosters, and other rulesets' kinds of column."""

from dataclasses import dataclass

import pytest

from simlab import StudyError
from simlab._output.tables import write_table
from simlab._protocol.fields import Dice, Distance, Field, SomeOf, Wholes
from simlab._protocol.ruleset import Table
from simlab._study.catalog import Catalog
from simlab._study.loading import load
from simlab._study.reading import Reading
from simlab._study.sheets.entries import entry_columns, read_entries
from simlab._study.sheets.rosters import read_roster
from tests.study.helpers import MUSTER, SQUAD, assert_says, bodies, refusal, saved

HOSTILE = [
    "=1+1",
    "<script>",
    "$x_{$",
    "#let",
    "a|b",
    "'=x",
    "'tis",
    "-1",
    "@a",
    'a "b", c;',
    "007",
    "N/A",
    "剣",
]


def records(catalog):
    return [catalog[name] for name in catalog.names]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize("ruleset", ["ruins", "centennial"])
def test_every_built_in_table_reads_back_the_same(tmp_path, ruleset, suffix):
    for table, catalog in load({"ruleset": ruleset}).catalogs.items():
        if not catalog.names:
            continue
        write_table(entry_columns(catalog), out=(path := tmp_path / f"{table}.{suffix}"))
        again = load({"ruleset": ruleset, f"{table}_file": path}).catalogs[table]
        assert len(again.drafts) == len(catalog.names)
        assert records(again) == records(catalog)


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_changed_weapons_and_hostile_names_read_back_the_same(tmp_path, suffix):
    changes = {name: {"like": "grenade", "damage": -2, "close": 1.125, "cost": 1e-5} for name in HOSTILE}
    changes |= {
        "sling": {"like": "grenade launcher", "loads": "=1+1", "blast": False},
        "carbine": {"like": "smg", "damage": 1},
        "heavy mg": {"crew": ""},
    }
    catalog = load({"weapons": changes}).catalogs["weapons"]
    write_table(entry_columns(catalog), out=(path := tmp_path / f"arms.{suffix}"))
    assert set(HOSTILE) < set(catalog.names)
    assert records(load({"weapons_file": path}).catalogs["weapons"]) == records(catalog)


def test_the_table_shows_the_traits_in_use_and_leaves_defaults_blank():
    columns = entry_columns(load({}).catalogs["weapons"])
    assert list(columns)[:6] == ["name", "skill", "damage", "close", "medium", "long"]
    assert {name for name, crew in zip(columns["name"], columns["crew"], strict=True) if crew} == {"heavy mg"}


@dataclass(frozen=True)
class Penetration(Field):
    def parse(self, value):
        if not isinstance(value, str):
            raise StudyError("write it like 2-3-Nil")
        return tuple(value.split("-"))


@dataclass(frozen=True)
class Even(Field):
    def parse(self, value):
        if not isinstance(value, int) or value % 2:
            raise StudyError("use an even number")
        return value


def test_each_kind_of_column_gets_what_it_expects(tmp_path):
    fields = {
        "pen": Penetration(),
        "pairs": Even(),
        "die": Dice(),
        "steps": Wholes((0, 0, 0)),
        "tags": SomeOf((), ("loud", "slow")),
        "reach": Distance(None, ("near",)),
    }
    sheet = (
        "Gadget;pen;pairs;die;steps;tags;reach\na;2–3-Nil;4;2D6;1/2/−3;Loud, slow;1,5 m\nb;2;-;8;;none;Near\n"
    )
    gadgets = Catalog(Table(fields, {}, noun="gadget"))
    first, second = (
        [str(value) for value in draft.changes.values()]
        for draft in read_entries(saved(tmp_path, "kit.csv", sheet), gadgets, Reading())[0]
    )
    assert first == ["('2', '3', 'Nil')", "4", "2d6", "(1, 2, -3)", "('loud', 'slow')", "1.5"]
    assert second == ["('2',)", "None", "d8", "None", "()", "near"]


@pytest.mark.parametrize("sheet", ["name,Weight (lb)\nsmg,8\n", "name,Weight\nsmg,8 lb.\n"])
def test_a_weight_in_another_unit_is_converted(tmp_path, sheet):
    spec = load({"ruleset": "centennial", "weapons_file": saved(tmp_path, "arms.csv", sheet)})
    assert spec.catalogs["weapons"]["smg"].kg == pytest.approx(8 * 0.45359237)
    assert_says(*spec.notes, "column B", "converted pounds to kg")


def test_a_roster_gives_the_same_squad_as_a_list(tmp_path):
    sheet = "Red squad\n\nFighter;Qty;Weapon;Specialties;Armor;Set up?;Player\n"
    sheet += "Sarge;;SMG;small arms, tactics;1;no;A\n;3;;;;;\n"
    listed = [
        {
            "name": "Sarge",
            "weapon": "smg",
            "specialties": ["small arms", "tactics"],
            "armour": 1,
            "set_up": False,
        },
        {"count": 3},
    ]
    (squad,) = bodies(MUSTER | {"scenario": {"red": str(saved(tmp_path, "red.csv", sheet))}})
    assert len(squad) == 4
    assert [squad] == bodies(MUSTER | {"scenario": {"red": listed}})


@pytest.mark.parametrize(
    ("sheet", "members"),
    [
        ("name\nAce\n\nBo\n", [{"name": "Ace"}, {"name": "Bo"}]),
        ("count,cover\n2,1\n", [{"count": 2, "cover": 1}]),
        ("name,cover\nAce,1\nBo,\n\n# draft\n", [{"name": "Ace", "cover": 1}, {"name": "Bo"}]),
    ],
)
def test_a_roster_needs_no_particular_column(tmp_path, sheet, members):
    assert read_roster(saved(tmp_path, "red.csv", sheet), SQUAD, Reading())[0] == members


@pytest.mark.parametrize(
    ("rows", "parts"),
    [
        ("Ace,9\n", ("row 2, column B (cover)", "0 to 5")),
        ("Ace,1\nace,2\n", ("row 3", "already on row 2")),
        ("", ("at least one",)),
        (",1\n" * 21, ("20 fighters",)),
    ],
)
def test_a_bad_roster_is_named(tmp_path, rows, parts):
    assert_says(
        refusal(read_roster, saved(tmp_path, "red.csv", "name,cover\n" + rows), SQUAD, Reading()),
        "red.csv",
        *parts,
    )
