"""The report that is derived for a game with no plan of its own."""

import re
from pathlib import Path

import pytest

import simlab
from simlab._document.model import Figure, Lookup, Note, Table
from simlab._output.numbers import format_mean, format_rate
from simlab._report.building import document_of
from simlab._report.method import inputs_hash
from simlab._report.sources import read_plan
from simlab._study.games import load_game, starter_names
from tests.cli import helpers as command_line
from tests.report.helpers import blocks, words

GAMES = Path(__file__).parents[1] / "games"
SHOWDOWN = (GAMES / "showdown.toml").read_text(encoding="utf-8")
ARCHERY = """
unit = "squares"
scenario.range = 40
fighter.weapon = { default = "bow", table = "weapons" }
columns.weapons = { damage = "d6", near = 0, far = 9 }
weapons.bow = {}
weapons.mortar = { damage = "2d6", near = 13, far = 17 }
[actions.attack]
when = "range >= actor.weapon.near and range <= actor.weapon.far"
rule = "wounds = actor.weapon.damage"
"""


def written(tmp_path, text, name="game"):
    (tmp_path / f"{name}.toml").write_text(text, encoding="utf-8")
    return tmp_path / f"{name}.toml"


def sections(game, *titles):
    """Those of the derived report that have these titles, or all but the audit's."""
    plan = read_plan(None, load_game(game))
    chapters, title = [], ""
    for part in plan.parts:
        title = part.title or title
        if title in titles or (not titles and title != "What is out of balance"):
            chapters.append(part)
    document = document_of(type(plan)(plan.title, plan.subtitle, plan.shared, plan.words, chapters))
    return {section.title: section for section in document.sections}


def test_the_files_of_a_report_hold_the_figures_of_simlab_run(tmp_path):
    game = GAMES / "delve.toml"
    (page,) = simlab.report(game=game, out=tmp_path, format="md", trials=500, extras=False)
    text = page.read_text(encoding="utf-8").replace("\\", "")

    def run(analysis, sweep, **options):
        return simlab.run({"game": game, "analysis": analysis, "sweep": sweep}, **options)

    def has_row(name, *cells):
        return f"| {' | '.join([name, *cells])} |" in text

    attacks = run("exchange", {"attacker.weapon": "*"}).set_index("attacker.weapon")
    # +4 against armour 14 hits on 10 to 20, for d8+1, and a 20 adds another d8.
    assert attacks["expected_wounds"]["sword"] == pytest.approx(0.55 * 5.5 + 0.05 * 4.5)
    against = run("exchange", {"attacker.weapon": "*", "defender.profile": "*"}).set_index("attacker.weapon")
    kills = run("ttk", {"attacker.weapon": "*"}, trials=500).set_index("attacker.weapon")
    for name, row in attacks.iterrows():
        means = map(format_mean, row[["expected_wounds", "wounds_per_hit"]])
        assert has_row(name, format_rate(row["hit_rate"]), *means, format_rate(row["kill_rate"]))
        ttk = kills.loc[name, ["ttk_mean", "ttk_mean_low", "ttk_mean_high"]]
        assert has_row(name, format_mean(*ttk, interval=True))
    worst = against.loc[against["expected_wounds"] == against["expected_wounds"].max()]
    assert f"{format_mean(worst['expected_wounds'].iloc[0])} ({worst.index[0]} against" in text
    low, high = (format_mean(each) for each in attacks["expected_wounds"].agg(["min", "max"]))
    assert f"Wounds per attack run from {low} (fang) to {high} (maul)." in text

    def sampled(analysis, sweep, metric):
        rows = run(analysis, sweep, engine="montecarlo", trials=500)
        estimates = rows[[metric, f"{metric}_low", f"{metric}_high"]].to_numpy()
        return rows.assign(text=[format_rate(*each, interval=True) for each in estimates])

    duels = sampled("duel", {"attacker.profile": "*", "defender.profile": "*"}, "attacker_wins")
    best = duels.loc[duels["attacker_wins"].idxmax()]
    assert f"{best['text']} ({best['attacker.profile']} against {best['defender.profile']}" in text
    squads = sampled("skirmish", {"blue.1.profile": "*", "blue.1.count": [2, 3, 4, 5, 6]}, "red_wins")
    assert all(has_row(name, *rows["text"]) for name, rows in squads.groupby("blue.1.profile"))
    opening = text.partition("## Contents")[0]
    assert opening.count("**What to do.**") == len(re.findall(r"(?m)^\d\. ", opening)) > 3
    assert "Warning" not in text
    assert not re.search(r"(?i)violence|survival|dodge|\bedge\b|metres|house sheet|higher than the TN", text)


def test_range_bands_are_found_from_the_figures_and_told_in_the_game_s_unit(tmp_path):
    found = sections(written(tmp_path, ARCHERY))
    assert "highest with bow at 0 to 9 squares, and mortar at 13 to 17 squares" in words(found["Range"])
    assert list(blocks(found["Range"], Table)[0].frame["range"].unique()) == [0, 9, 12, 17]
    # No weapon reaches the game's own range, so they are compared at one that some do.
    assert "range 17 squares" in words(found["One attack"])
    assert "Not usable in this situation: bow." in words(found["One attack"])
    assert blocks(found["One attack"], Lookup)[0].choices[1].options[-1] == "17 squares"
    gaps = words(found["What this report leaves out"])
    assert "Hit rates. Add a line to the attack that sets hit." in gaps
    assert "Time to kill, duels, squad fights. Add an action, and a [fight]" in gaps
    assert "Range." not in gaps


def test_a_chance_that_never_visibly_moves_gets_no_span_and_no_chart():
    # The worst volley is 20 shots that each hit a third of the time: all miss 3 times in 10,000.
    found = sections("wargame", "One attack", "Range")
    assert "Chance to hit is >99.9% in every case." in words(found["One attack"])
    assert [each.caption.partition(",")[0] for each in blocks(found["Range"], Figure)] == [
        "Wounds per attack"
    ]
    assert blocks(found["One attack"], Lookup)[0].text == "Pick the weapon, range, cover and target."
    assert "finite" not in blocks(found["One attack"], Figure)[0].alt


def test_a_game_with_only_a_check(tmp_path):
    found = sections(written(tmp_path, '[check]\nrule = "success = d4 > 1"'))
    assert list(found) == ["Findings", "The check", "What this report leaves out", "Method"]
    assert "Chance of success is 75.0%." in words(found["Findings"])
    assert "Target numbers. Add a tn to [scenario]" in words(found["What this report leaves out"])


def test_a_long_table_gives_a_short_report_that_says_what_it_samples(tmp_path):
    rows = "".join(f'weapons."<b>{n}</b> *{{x}}*".damage = {n}\n' for n in range(1, 199))
    game = written(tmp_path, ARCHERY.replace("[actions", f"{rows}[actions"))
    attack = sections(game, "One attack")["One attack"]
    every, printed = blocks(attack, Table)
    assert (len(every.frame), every.data_only, len(printed.frame)) == (200, True, 12)
    assert printed.frame["attacker.weapon"][0] == "<b>198</b> *{x}*"
    assert "These are 12 of the 200 weapons" in words(attack)


def test_a_game_named_ruins_gets_nothing_of_the_built_in_one(tmp_path):
    rules = '[rules]\nodd = { default = 1, standing = "base" }\nguess = { default = 1, standing = "assumed" }'
    game = written(tmp_path, SHOWDOWN.replace('name = "showdown"', "").replace("[rules]", rules), "ruins")
    (page,) = simlab.report({"game": game}, tmp_path / "out", "md", extras=False)
    assert not re.search("house sheet|One-shot|simlab's own", page.read_text(encoding="utf-8"))
    with pytest.raises(simlab.StudyError, match=r"this is for the game in ruins\.toml"):
        simlab.report({"game": game}, tmp_path / "out", ruleset="ruins")


@pytest.mark.parametrize("name", [*starter_names()[:2], "mine.toml"])
def test_the_printed_plan_is_the_one_that_is_used(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    written(tmp_path, SHOWDOWN.replace("derringer", '"a \\"b\\". c"'), "mine")
    plan = written(tmp_path, command_line.simlab("report", "--game", name, "--print-plan").out, "plan")
    derived = read_plan(None, load_game(name))
    monkeypatch.chdir(tmp_path.parent)  # the plan finds its game from its own folder
    copy = read_plan(plan)
    assert [(p.title, p.text, p.spec.shape, p.spec.values, p.spec.method) for p in copy.parts] == [
        (p.title, p.text, p.spec.shape, p.spec.values, p.spec.method) for p in derived.parts
    ]
    assert copy.words == derived.words


def test_the_hash_follows_what_a_game_says_and_not_where_it_is(tmp_path):
    def hashed(folder, parent):
        (tmp_path / folder).mkdir()
        written(tmp_path / folder, parent, "parent")
        return inputs_hash(
            read_plan({"game": written(tmp_path / folder, 'name = "a"\nextends = "parent.toml"')})
        )

    first = hashed("a", SHOWDOWN)
    assert hashed("b", f"# A comment\n{SHOWDOWN}") == first
    assert hashed("c", SHOWDOWN.replace("range -= 6", "range -= 5")) != first


def test_a_weapon_that_must_close_in_first_keeps_its_time_to_kill():
    study = {"game": GAMES / "showdown.toml", "analysis": "ttk", "sweep": {"attacker.weapon": "*"}}
    section = document_of(read_plan(study)).sections[1]
    assert not simlab.run(study)["usable"][1]
    assert list(blocks(section, Table)[0].frame["ttk_mean"]) == list(simlab.run(study)["ttk_mean"])
    assert "Average turns to kill run from" in words(section)


def test_how_dice_are_cut_off_is_told_once():
    found = sections(GAMES / "showdown.toml", "One attack", "Cover")
    notes = [block.text for each in found.values() for block in each.blocks if isinstance(block, Note)]
    assert {"One attack", "Cover"} <= found.keys()
    assert sum("under explode()" in note for note in notes) == 1


def test_an_infinite_time_to_kill_gives_way_to_the_median_and_the_chance_of_never(tmp_path):
    # Each turn 5 faces kill and 1 fells the attacker: 1/6 never kill; 5/12 do in one turn, 5/8 in two.
    game = """
state.down = false
fight.out = "down"
[actions.attack]
rule = '''
roll = d12
target.down = roll > 7
actor.down = roll == 1
'''
"""
    said = words(sections(written(tmp_path, game), "Time to kill")["Time to kill"])
    assert "are infinite" not in said
    assert "to kill half of targets are 2." in said
    assert re.search(r"is 16\.7%\.", said)
