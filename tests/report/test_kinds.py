"""Each kind of section says what its figures say, and changes when the rules do."""

import pytest

import simlab
from simlab._document.model import Cards, Figure, Findings, Note, Sheet, Table
from simlab._report.kinds import engines
from tests.report.helpers import blocks, built, words

D6 = {"die": "d6"}
GOALS = [{"name": "even odds", "metric": "hit_rate", "between": [0.5, 0.6]}]


def findings(section, **top):
    return words(built(section, **top).sections[0])


def test_the_ladder_is_for_the_game_s_own_die():
    ladder = {"kind": "ladder", "dice": ["d6", "d20"], "bonus": 3}
    # A d20 beats 2, 5, 10, 15 and 18 with the five chances wanted.
    told = "On d20, print 5 for trivial, 8 for easy, 13 for moderate, 18 for hard"
    assert told in findings(ladder, scenario={"die": "d20"})
    assert "On d6, print" in findings(ladder, scenario=D6)


def test_a_ladder_keeps_its_tns_whoever_rolls():
    ladder = {"kind": "ladder", "dice": "d10", "bonus": [1, 3, 5]}
    frame = blocks(built(ladder).sections[1], Table)[0].frame
    # To beat 8, a d10 needs 8 with +1, 6 with +3 and 4 with +5.
    assert frame["moderate tn"].tolist() == [8, 8, 8]
    assert frame["moderate chance"].tolist() == pytest.approx([0.3, 0.5, 0.7])


def test_verify_and_tune_follow_the_rules():
    # On d10 a lead of 2 hits 72 times in 100, and a lead of 0 hits 55 times.
    tune = {"kind": "tune", "goals": GOALS, "tune": {"rules.range_modifiers.close": {"from": -4, "to": 0}}}
    assert "72.0%, where the goal is 50% to 60%" in findings({"kind": "verify", "goals": GOALS})
    assert "Change range modifiers close from 0 to -2." in findings(tune)
    assert "None is needed" in findings(tune, rules={"range_modifiers.close": -2})
    assert "No change within the bounds" in findings(tune, scenario={"attacker.violence": 20})


def test_the_audit_reports_a_planted_weapon():
    audit = {"kind": "audit", "only": ["dominance", "ranking"], "audit": {"weapons": ["pistol", "zip gun"]}}
    document = built(audit, weapons={"zip gun": {"like": "pistol", "damage": 1}})
    assert "Pistol matches or beats zip gun" in words(document.sections[0])
    assert blocks(document.sections[1], Figure)
    assert "Zip gun matches or beats pistol" in findings(
        audit, weapons={"zip gun": {"like": "pistol", "damage": 6}}
    )


def test_the_audit_names_what_it_leaves_out_and_keeps_house_weapons():
    names = ["pistol", "zip gun", "knife"]
    audit = {"kind": "audit", "only": ["dominance"], "audit": {"weapons": names}, "without": "Knife"}
    section = built(audit, weapons={"zip gun": {"like": "pistol", "damage": 1}}).sections[1]
    assert "Left out of the audit: knife." in words(section)
    (finding,) = blocks(section, Findings)[0].items
    assert finding.text.startswith("Pistol matches or beats zip gun at")
    assert finding.details[-1].lead == "Fix:"


def test_a_limit_on_kills_is_not_claimed_for_other_classes():
    # The light MG kills 62% of the time, but its class may reach 75%.
    audit = {"kind": "audit", "only": ["lethality", "unused"], "audit": {"weapons": ["shotgun", "light mg"]}}
    section = built(audit).sections[1]
    told = "Shotgun kills with one attack more than 50% of the time on d10, the limit for its class."
    assert told in words(section)
    assert "Not checked: “What has no effect”." in words(section)


def test_one_open_choice_gets_no_chart():
    section = built({"kind": "rulings", "metric": "hit_rate"}, game="d20").sections[1]
    assert "from 55.0% to 50.0%" in words(section)  # +4 against armour 14 needs a 10, or else an 11
    assert not blocks(section, Figure)


def test_a_figure_that_was_not_tried_is_named_in_words():
    section = built({"kind": "rulings", "metric": "hit_rate"}, ruleset="centennial").sections[1]
    assert "assault rifle penetration" in blocks(section, Note)[-1].text


def test_a_caveat_goes_to_the_opening_page_with_its_finding():
    verify = {"kind": "verify", "goals": GOALS, "caveat": "A guess."}
    opening = built(verify, {"kind": "ladder"}, rules={"dodge_tie": "attacker"}).sections[0]
    assert "50% to 60%. A guess. See section 2." in words(opening)
    assert "your own rules for dodge tie" in words(opening)


def test_rulings_and_compare_quote_the_dodge_tie():
    # On d6 the attacker wins 26 of 36 rolls and ties 4.
    rulings = built({"kind": "rulings", "metric": "hit_rate"}, scenario=D6).sections[1]
    told = "uses “attacker” (ruling). Using “defender” takes the chance to hit from 83.3% to 72.2%"
    assert told in words(rulings)
    assert len(blocks(rulings, Figure)) == 1
    compare = {"kind": "compare", "metric": "hit_rate", "new": {"rules": {"dodge_tie": "defender"}}}
    assert "from 83.3% to 72.2%" in findings(compare, scenario=D6)
    assert "No figure changes" in findings(compare, rules={"dodge_tie": "defender"})


def test_port_gives_a_column_for_each_die(tmp_path):
    plan = tmp_path / "port.toml"
    plan.write_text(
        'modifiers = ["rules.skill_spread"]\n'
        '[[situations]]\nname = "shots"\nanalysis = "exchange"\nmetrics = ["hit_rate"]\n'
    )
    document = built({"kind": "port", "to": ["d10", "d20"], "plan": str(plan)})
    numbers = blocks(document.sections[1], Table)[0].frame
    assert list(numbers.columns) == ["key", "d10", "d20"]
    assert numbers["d10"].tolist() == [5, 3, 1]
    # A lead of 2 hits 72% on d10, and 247 of 400 rolls on d20.
    assert "off by an average of 10.3 pts on d20" in words(document.sections[0])


def test_edge_has_a_row_for_each_point():
    edge = {"kind": "edge", "analysis": "duel", "scenario": {"die": "d4", "attacker.edge": 1}}
    made = built(edge, rules={"wound_levels": 4}).sections[1]
    none, one = blocks(made, Table)[0].frame["win_rate"]
    assert none <= 0.5 < one  # without Edge the duel is a mirror match
    assert f"to {one:.1%} with 1" in words(made)


def test_the_engines_check_gives_each_row_its_own_dice_and_can_fail(monkeypatch):
    # Hardware has no part in a shot, so these rows differ in their seeds alone.
    section = {
        "kind": "engines",
        "sweep": {"attacker.hardware": {"from": 1, "to": 20}},
        "run": {"trials": 2000},
    }
    made = built(section).sections[1]
    assert "within luck" in words(made)
    assert blocks(made, Table)[1].frame["sampled"].nunique() > 10
    honest = engines.results_of
    monkeypatch.setattr(engines, "results_of", lambda spec: honest(spec.with_values({"defender.cover": 1})))
    (note,) = blocks(built(section).sections[1], Note)
    assert note.warning
    assert "0 of 20" in note.text


def test_there_is_a_sheet_for_each_die():
    parts = [{"kind": "ladder"}, {"show": [{"table": "hit_rate"}]}]
    sheets = blocks(
        built({"kind": "sheets", "sweep": {"die": ["d6", "d20"]}, "parts": parts}).sections[1], Sheet
    )
    assert [sheet.title for sheet in sheets] == ["Game master's sheet: d6", "Game master's sheet: d20"]
    assert [sheet.tables[0].frame["moderate tn"][0] for sheet in sheets] == [3, 10]
    assert [sheet.tables[1].frame["hit_rate"][0] for sheet in sheets] == pytest.approx([30 / 36, 247 / 400])


def cards(names, ranges, **top):
    section = {"kind": "cards", "metric": "hit_rate", "sweep": {"attacker.weapon": names, "range": ranges}}
    return blocks(built(section, **top).sections[1], Cards)[0].cards


def test_a_card_has_the_weapon_s_figures_and_odds():
    pistol, knife = cards(["pistol", "knife"], ["close", "long"], weapons={"pistol": {"damage": 6}})
    assert {("Damage", "6"), ("Long", "50 m"), ("Chance to hit", "72% / 28%")} <= set(pistol.stats)
    assert pistol.footnote == "Odds: d10; close / long."
    assert (knife.figure, knife.footnote) == (None, "It cannot be used in these situations.")


def test_a_card_marks_an_inherited_assumption_and_draws_no_empty_curve():
    launcher, _, stun = cards(["grenade launcher", "grenade", "stun grenade"], ["close"])
    assert ("Tight space damage†", "2") in launcher.stats
    assert stun.figure is None
    assert "It deals no wounds" in stun.footnote


def test_centennial_keeps_its_standings_apart():
    top = {"ruleset": "centennial", "weapons": {"smg": {"dice": 5}}}
    (card,) = cards(["smg"], ["short"], **top)
    assert {("Dice", "5"), ("Bulk†", "3")} <= set(card.stats)
    assert all(name in card.footnote for name in ("† assumed", "house sheet", "base-system"))
    shots = {"sweep": {"attacker.weapon": ["smg"]}, "show": [{"table": "hit_rate"}]}
    opening, first, second, _ = built(
        {**shots, "note": "Assumed: all."}, {**shots, "title": "B"}, **top
    ).sections
    assert "SMG are assumed stand-ins" in words(opening)
    assert words(first).strip() == "Assumed: all. Your own rules for SMG take the place of any of these."
    assert not blocks(second, Note)
    sheets = built({"kind": "sheets", "footnote": "A guess.", "parts": [shots]}, **top).sections[1]
    assert blocks(sheets, Sheet)[0].footnote.startswith("A guess. The statistics of")
    tables = {table.name: table.frame for table in blocks(built(shots, **top).sections[-1], Table)}
    assert "aim" in tables["ruling in force"]["key"].tolist()
    assert not set(tables["base in force"]["key"]) & set(tables["assumed in force"]["key"])
    assert any("dice 5 (yours)" in figures for figures in tables["assumed equipment"]["figures"])


def test_a_rebalance_section_gives_the_numbers_to_change():
    wishes = {"weapons": ["pistol", "revolver"], "dice": ["d10"], "niches": {}, "keep": []}
    wishes["change"] = {"damage": {"from": 4, "to": 5}}
    document = built({"kind": "rebalance", "rebalance": wishes}, weapons={"pistol": {"damage": 3}})
    wanted = simlab.rebalance({"rebalance": wishes, "weapons": {"pistol": {"damage": 3}}})
    assert len(wanted) > 0
    assert blocks(document.sections[1], Table)[0].frame["after"].tolist() == list(map(str, wanted["after"]))
    assert "pistol damage 3 to 5" in blocks(document.sections[0], Findings)[0].items[0].details[0].text
