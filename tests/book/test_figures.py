"""The book's figures, read back from its pages, are those of `simlab.run` under the same rules."""

import re
import tomllib

import pytest

import simlab
from tests.book.helpers import agrees, tables_in, text_of

BANDS = ["point-blank", "close", "medium", "long"]


@pytest.fixture(scope="module")
def ruins(tmp_path_factory):
    """The book for two dice, and a study's keys for each."""
    folder = tmp_path_factory.mktemp("book")
    simlab.port(to="d20", write=folder / "d20.toml")
    text = text_of(folder / "book", die=["d10", "d20"])
    return text, tables_in(text), {"d10": {}, "d20": {"include": [folder / "d20.toml"]}}


def test_the_tns_are_fixed_and_skill_moves_the_chance(ruins):
    _, tables, rules = ruins
    _, *rows = tables["Target numbers", "Target numbers and chances"]
    # On d10, +3 beats 8 with 6 or more, +1 with 8 or more, and +5 with 4 or more.
    assert [row[3] for row in rows[:4]] == ["8", "30%", "50%", "70%"]
    for die, (tns, *characters) in {"d10": rows[:4], "d20": rows[4:]}.items():
        assert tns[0] == f"TN on {die}"
        assert tables[f"Game master’s sheet: {die}", "Target numbers and chances"][2:] == characters
        for name, *cells in characters:
            scenario, sweep = {"bonus": int(re.search(r"\+\d+", name)[0])}, {"tn": list(map(int, tns[1:]))}
            found = simlab.run({**rules[die], "analysis": "check", "scenario": scenario, "sweep": sweep})
            assert all(map(agrees, cells, found["success_rate"]))


@pytest.mark.parametrize(("target", "defence"), [("dodging", "dodge"), ("still", "none")])
def test_each_sheet_uses_its_die_s_own_numbers(ruins, target, defence):
    _, tables, rules = ruins
    for die, study in rules.items():
        sweep = {"range": BANDS, "defender.cover": list(range(6))}
        found = simlab.run({**study, "scenario": {"defender.defence": defence}, "sweep": sweep})
        _, *rows = tables[f"Game master’s sheet: {die}", f"Chance to hit a {target} target"]
        cells = [cell for row in rows for cell in row[1:]]
        assert len(cells) == len(found)
        assert all(map(agrees, cells, found["hit_rate"]))


def test_the_tables_hold_every_number_that_a_port_writes(ruins):
    _, tables, rules = ruins
    ported = tomllib.loads(rules["d20"]["include"][0].read_text(encoding="utf-8"))
    headings, *rows = tables["Weapons", "Weapon table"]
    damage = {row[0].lower(): row[headings.index("Damage: d20")] for row in rows}
    assert all(
        damage[name] == str(own["damage"]) for name, own in ported["weapons"].items() if own.get("damage")
    )
    penalties = [f"−{each}" for each in ported["rules"]["cover_penalties"][1:]]
    assert [row[2] for row in tables["Modifiers and rules", "Cover"][1:]] == penalties
    numbers = {row[0]: row[1:] for row in tables["Modifiers and rules", "Characters"]}
    assert numbers["Wound levels"] == ["10", str(ported["rules"]["wound_levels"])]
    assert numbers["TN to hit a still target"] == ["5", str(ported["rules"]["flat_tn"])]
    penalty = ported["weapons"]["medium mg"]["not_set_up_penalty"]
    assert ["Medium MG", "−X if not set up", "4", str(penalty)] in tables[
        "Weapons", "Special rules for weapons"
    ]


def test_the_cards_hold_each_weapon_s_odds(ruins):
    _, tables, rules = ruins
    cards = {title.lower(): rows for (chapter, title), rows in tables.items() if chapter == "Weapon cards"}
    for column, study in enumerate(rules.values(), 1):
        found = simlab.run({**study, "sweep": {"attacker.weapon": "*", "range": BANDS}})
        for weapon, own in found[found["usable"]].groupby("attacker.weapon"):
            rows = [row for row in cards[weapon] if row[0].lower() in BANDS]
            figures = [*own["hit_rate"], *(own["kill_rate"] if own["kill_rate"].any() else ())]
            assert [row[0].lower() for row in rows[: len(own)]] == list(own["range"])
            assert len(rows) == len(figures)
            assert all(agrees(row[column], figure) for row, figure in zip(rows, figures, strict=True))


def test_a_sheet_lists_the_damage_of_each_weapon(ruins):
    rows = ruins[1]["Game master’s sheet: d10", "Weapon damage"]
    assert ["Light MG", "7"] in [row[:2] for row in rows]


def test_centennial_prints_no_lone_profile_and_no_odds_for_a_weapon_that_harms_nobody(tmp_path):
    text = text_of(tmp_path, {"ruleset": "centennial"})
    assert "Ordinary fighter" not in text
    assert ("Weapon cards", "Smoke grenade") not in tables_in(text)
    assert "Smoke or gas rated 10." in text


def test_a_card_leaves_out_a_chance_to_hit_that_is_always_near_certain(tmp_path):
    headings, near, _ = tables_in(text_of(tmp_path, {"game": "wargame"}))["Weapon cards", "Rifle"]
    assert headings == ["Range", "Chance to kill", "Average wounds"]
    assert near[-1] == "4.4"  # 20 shots: 1/2 hit, 2/3 of those wound, and 2/3 of those are not saved


def test_it_speaks_as_a_book_does(ruins):
    text = ruins[0]
    assert all(
        words in text for words in ("SMG", "Light MG", "Always ignites", "Each die has numbers of its own")
    )
    assert not re.search(r"(?i:smg\b(?<!SMG))|Light mg|_|†|rules\.|% / |simlab|assumed|ruling|percent", text)


def test_a_starter_s_sheet_and_cards_agree_with_its_rules(tmp_path):
    tables = tables_in(text_of(tmp_path, {"game": "pool", "rules": {"success_on": 4}}))
    headings, *rows = tables["Game master’s sheet: d6", "Average wounds against each foe"]
    sweep = {"attacker.weapon": [row[0] for row in rows], "defender.profile": headings[2:]}
    study = {"game": "pool", "rules": {"success_on": 4}}
    found = simlab.run({**study, "scenario": {"range": 1}, "sweep": sweep})
    assert len(found) == 25
    assert all(map(agrees, [cell for row in rows for cell in row[2:]], found["expected_wounds"]))
    _, near, far = tables["Weapon cards", "Rivet gun"]
    assert (near[0], far[0]) == ("1–15 m", "16–30 m")  # dice are lost beyond half of its reach of 30
    found = simlab.run({**study, "sweep": {"range": [15, 16]}})
    assert all(map(agrees, [near[1], far[1]], found["hit_rate"]))


def test_a_card_s_bars_are_the_chance_of_at_least_so_many_wounds(tmp_path):
    game = {
        "fighter": {"weapon": {"default": "axe", "table": "weapons"}},
        "columns": {"weapons": {"damage": "d4"}},
        "weapons": {"axe": {}},
        "actions": {"attack": {"rule": "wounds = actor.weapon.damage"}},
    }
    rows = tables_in(text_of(tmp_path, game))["Weapon cards", "Wounds dealt"]
    assert [row[1] for row in rows[1:]] == ["100%", "75%", "50%", "25%"]


def test_a_die_may_have_a_designer_s_own_numbers_or_the_game_s(tmp_path):
    (tmp_path / "six.toml").write_text("weapons.pistol.damage = 17\nrules.margin_divisor = 3")
    parts = ["modifiers", "equipment"]
    book = {
        "dice": ["d10", "d6"],
        "numbers": {"d6": str(tmp_path / "six.toml")},
        "parts": parts,
        "modifiers": [],
    }
    tables = tables_in(text_of(tmp_path / "a", {"book": book}))
    assert ["Pistol", "4", "17", "10", "25", "50"] in tables["Weapons", "Weapon table"]
    assert tables["Modifiers and rules", "Other numbers for each die"][1][1:] == ["2", "3"]
    text = text_of(tmp_path / "b", {"book": {"dice": ["d10", "d20"], "port": False, "modifiers": []}})
    assert "the other numbers are the same for all" in text
    # With +5 - 2 - 5 against +3, a d20 must lead by 5: 120 of 400 rolls.
    assert tables_in(text)["Game master’s sheet: d20", "Chance to hit a dodging target"][3][-1] == "30%"


def test_prices_and_encounters_are_those_of_their_commands(tmp_path):
    study = {
        "game": "d20",
        "analysis": "skirmish",
        "scenario": {"red": [{"profile": "knight", "count": 2}]},
        "run": {"trials": 200},
        "price": {"anchor": "sword=100", "names": ["dagger", "sword", "greataxe"]},
        "encounters": {"enemies": ["goblin", "ogre"]},
        "book": {"parts": ["prices", "encounters"]},
    }
    tables = tables_in(text_of(tmp_path / "a", study))
    prices = simlab.price(study)
    printed = dict(tables["Prices", "Points for each weapon"][1:])
    assert printed["Sword"] == "100"
    assert [float(printed[name.title()]) for name in prices["name"]] == list(prices["price"].round())
    counts = [cell for row in tables["Encounters", "Enemies for a party of 2"][1:] for cell in row[1:]]
    assert counts == [str(count or "–") for count in simlab.encounters(study)["count"]]


def test_a_book_for_several_dice_says_which_its_encounters_are_for(tmp_path):
    study = {"game": "d20", "analysis": "skirmish", "scenario": {"red": [{"count": 1}]}}
    study |= {"encounters": {"enemies": ["ogre"]}, "book": {"parts": ["encounters"], "port": False}}
    text = text_of(tmp_path, study, die=["d12", "d20", "2d10"], trials=50)
    assert "These encounters are for play with d20 only, and not d12 or 2d10." in text
