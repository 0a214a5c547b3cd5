"""The controls that a game gets, and the figures that follow them."""

import json
import re
import tomllib
from dataclasses import replace
from math import comb

import pytest

import simlab
from simlab._lab.values import as_text, as_written, shown
from simlab._output.numbers import format_rate
from simlab._protocol.fields import Boolean, Dice, Distance, Number, OneOf, SomeOf, Whole, Wholes
from simlab._rulesets.registry import find_ruleset, load_plugin
from simlab._study.loading import load
from simlab._study.rows import Rows
from tests.lab.helpers import GAMES, RIFLE, Bench, hit_rate
from tests.plugins import own_plugins, tutorial_file


def test_the_figures_follow_die_range_cover_skill_and_rulings():
    bench = Bench(RIFLE)
    for change, sides, lead in [
        ({"die": "d6"}, 6, 2),
        ({"range": "100"}, 6, 0),  # medium range is -2
        ({"defender.cover": "3"}, 6, -3),
        ({"attacker.violence": "9"}, 6, 1),
        ({"rules.dodge_tie": "defender"}, 6, 0),
    ]:
        bench.set(change)
        assert bench.table()["assault rifle"]["Hit rate"] == hit_rate(sides, lead)
    told = "Die: d6 · Range: 100 m · Defender’s cover: 3 · Attacker’s violence: 9"
    assert bench.blocks()[0]["situation"].startswith(told)


def test_only_a_value_that_differs_is_marked_and_it_can_be_put_back():
    bench = Bench(RIFLE)
    start = {key: field["value"] for key, field in bench.fields.items()}

    def marked():
        return [key for key, field in bench.fields.items() if field["isChanged"]]

    bench.set({key: start[key] for key in ("die", "attacker.violence", "rules.dodge_tie")})
    assert marked() == []
    bench.set({"die": "d6", "rules.dodge_tie": "defender"})
    assert marked() == ["die", "rules.dodge_tie"]
    for key in marked():
        bench.do("reset", name=key)
    assert (marked(), {key: field["value"] for key, field in bench.fields.items()}) == ([], start)


def test_a_baseline_keeps_the_game_as_it_was_when_its_file_is_edited(d20):
    bench = Bench(d20)
    bench.do("pin")
    bench.set({"weapons.sword.damage": "d8+3"})
    # Two more wounds on each of the 70% of attacks that hit.
    row = bench.table()["sword"]
    assert row["Hit rate"] == "70.0% same"
    assert ("+2.00 was" in row["Wounds per hit"], "+1.40 was" in row["Expected wounds"]) == (True, True)
    game = d20 / "game.toml"
    game.write_text(game.read_text().replace("roll + actor.bonus", "roll + 1 + actor.bonus"))
    bench.do("addEntry", table="weapons", name="pike", source=None)
    assert (
        bench.game["baseline"]
        == "Since the pin: the game's rules, pike is new and sword damage d8+might → d8+3."
    )
    assert (bench.table()["sword"]["Hit rate"], bench.table()["pike"]["Hit rate"]) == (
        "75.0% +5.0 pts was 70.0%",
        "75.0%",
    )
    bench.do("unpin")
    assert bench.table()["sword"]["Hit rate"] == "75.0%"


def test_a_sampled_figure_sharpens_and_its_difference_has_an_interval():
    bench = Bench(RIFLE | {"run": {"engine": "montecarlo", "trials": 20_000}})
    bench.do("pin")
    bench.set({"defender.cover": "2"})
    answer, trials = {"next": {}}, []
    while "next" in answer:
        answer = bench.do("view", view="Figures", slot="", **answer["next"] | {"is_slow": False})
        trials.append(answer["trials"])
    assert trials == [500, 4000, 20_000]
    change, margin, _ = answer["blocks"][0]["rows"][0]["cells"][0]["change"].split()
    # From 72% to 55%. Twice a 95% half-width is four standard errors.
    assert abs(float(change.replace("−", "-")) + 17) <= 2 * float(margin.removeprefix("±")) < 3


def test_a_proposal_is_previewed_without_being_made(d20):
    bench = Bench(d20)
    rows = bench.table(proposal={"weapons.fangs.accuracy": 2})
    assert (rows["fangs"]["Hit rate"], rows["sword"]["Hit rate"]) == (
        "80.0% +10.0 pts was 70.0%",
        "70.0% same",
    )
    assert bench.page["history"]["undo"] is None


def test_only_what_the_analysis_reads_has_a_control():
    bench = Bench({"analysis": "check"}, GAMES / "delve.toml")
    assert {"die", "tn", "attacker.bonus"} <= bench.fields.keys()
    assert not [key for key in bench.fields if "armour" in key or key.startswith("rules.")]
    assert (bench.game["weapons"], bench.game["tabs"]) == (None, ["TN ladder"])
    bench.do("ask", analysis="exchange")
    assert ("tn" in bench.fields, "defender.armour" in bench.fields) == (False, True)


def other_value(setting, now):
    if isinstance(setting, Boolean):
        return not now
    if isinstance(setting, SomeOf):
        return [setting.options[0]]
    if isinstance(setting, OneOf):
        return next(option for option in setting.options if option != now)
    if isinstance(setting, Whole | Number):
        return now + 1 if now is not None and now < setting.high else max(setting.low, (now or 2) - 1)
    if isinstance(setting, Wholes):
        return [*now[:-1], min(now[-1] + 1, setting.high)]
    return "d4" if isinstance(setting, Dice) else {"weapons": "knife", "armour": "vest"}[setting.table]


@pytest.mark.parametrize("ruleset", ["ruins", "centennial"])
def test_the_keys_that_a_built_in_game_hides_change_nothing(ruleset):
    bench = Bench({"ruleset": ruleset, "run": {"trials": 30}})
    for analysis in bench.game["analyses"]:
        bench.do("ask", analysis=analysis)
        spec, offered = load(tomllib.loads(bench.download().decode())), {*bench.fields, "attacker.weapon"}
        if analysis in ("exchange", "grenade"):
            spec = spec.with_sweep({"attacker.weapon": "*"})
        keys, rows = (
            [spec.schema.key(name) for name in spec.schema.settings if name not in offered],
            Rows(spec),
        )
        changes = {
            key.written: other_value(key.field, shown(rows, key))
            for key in keys
            if "profile" not in key.setting and key.setting != "defender.bursts"  # refused beside shots
        }
        assert len(changes) > (25 if analysis == "check" else 0)
        assert simlab.run(spec.with_values(changes)).equals(simlab.run(spec)), analysis


def test_a_built_in_game_offers_what_its_rules_read_and_says_what_is_shown():
    bench = Bench({"ruleset": "centennial", "analysis": "duel", "run": {"trials": 30}})
    assert ("rules.armed_charge" in bench.fields, "rules.service_pay" in bench.fields) == (True, False)
    bench.do("ask", analysis="nerve")
    assert ("rules.armed_charge" in bench.fields, "rules.burst_hindrance" in bench.fields) == (True, False)
    bench.do("ask", analysis="career")
    assert ("rules.armed_charge" in bench.fields, "rules.service_pay" in bench.fields) == (False, True)
    assert bench.blocks()[0]["situation"] == "Career: labourer · Contract: 2 · Age: 30 · the rest as usual"


def test_a_profile_shows_its_stats_and_brings_its_weapon():
    bench = Bench({"scenario": {"attacker": {"weapon": "sword"}}}, GAMES / "delve.toml")
    bench.set({"attacker.profile": "priest"})
    assert (bench.fields["attacker.bonus"]["value"], bench.fields["attacker.bonus"]["isChanged"]) == (
        "3",
        False,
    )
    bench.set({"weapons.maul.damage": "d4+1"})
    # +3 against armour 14 hits on 11 to 20 for 3.5, and a 20 adds another d4.
    name, row = next(iter(bench.table().items()))
    assert (name, row["Hit rate"], row["Expected wounds"]) == ("maul", "50.0%", "1.88")


def test_the_ladder_is_that_of_the_game_s_own_check():
    bench = Bench({"analysis": "check"}, GAMES / "volley.toml")
    bench.do("pin")
    bench.set({"attacker.shooting": "12"})

    def chance(dice, hits):
        return format_rate(sum(comb(dice, n) * 2 ** (dice - n) for n in range(hits, dice + 1)) / 3**dice)

    row = bench.table("TN ladder")["hard"]
    assert (row["TN"], row["Chance"]) == ("6", chance(12, 6))
    assert (row["TN (pinned)"], row["Chance (pinned)"]) == ("4", chance(9, 4))


def test_range_curves_step_at_each_edge_and_at_a_minimum_range():
    gun = {"like": "pistol", "close": 20, "medium": 30.5, "long": 40, "min_range": 8}
    plot = Bench({"weapons": {"gun": gun}, "scenario": {"attacker": {"weapon": "gun"}}}).blocks("Range")[0]
    points = plot["lines"][0]["points"]
    assert (plot["isStepped"], points[-1][0]) == (True, 40)
    for metres in range(41):
        expected = "0%" if metres < 8 else hit_rate(10, 2 if metres <= 20 else 0 if metres <= 30 else -3)
        assert next(words for far, _, words in points if far >= metres) == expected


def test_curves_of_wounds_and_turns_match_arithmetic(tmp_path):
    rule = "hit = d2 > 1\nif hit:\n    wounds = d4\n    target.hp -= wounds"
    game = f"[state]\nhp = {{ start = 1, from = 0, to = 1 }}\n[actions.attack]\nrule = '''{rule}'''\n"
    (tmp_path / "game.toml").write_text(game + '[fight]\nout = "hp == 0"')
    bench = Bench(tmp_path)
    points = bench.blocks("Lethality")[0]["lines"][0]["points"]
    assert [words for *_, words in points] == ["50.0%", "37.5%", "25.0%", "12.5%", "0%"]
    points = bench.blocks("Time to kill")[1]["lines"][0]["points"]
    assert [chance for _, chance, _ in points] == pytest.approx([1 - 0.5**turn for turn, *_ in points])


@pytest.mark.parametrize("ruleset", ["ruins", "centennial", "d20"])
def test_every_analysis_opens_on_figures_and_every_view_works(ruleset, tmp_path):
    with own_plugins():
        load_plugin(tutorial_file(tmp_path))
        bench, seen = Bench({"ruleset": ruleset, "run": {"trials": 50}}), set()
        for table in bench.game["tables"]:
            assert bench.do("grid", table=table)["columns"]
        for analysis in bench.game["analyses"]:
            tabs = bench.do("ask", analysis=analysis)["page"]["game"]["tabs"]
            figures = next(iter(bench.table().values())).values()
            assert {*figures} - {"0", "0%", "n/a"}, analysis
            for tab in {*tabs} - seen:
                assert all(block.get("rows") or block["lines"] for block in bench.blocks(tab))
            seen |= {*tabs}
        assert {"Lethality", "Time to kill"} <= seen


def test_a_value_that_the_game_no_longer_takes_is_left_out_and_told(d20):
    bench = Bench(d20)
    bench.set({"defender.armour": "24"})
    game = d20 / "game.toml"
    game.write_text(
        game.read_text().replace("default = 14, from = 5, to = 25", "default = 14, from = 5, to = 20")
    )
    assert bench.table()["sword"]["Hit rate"] == "70.0%"
    assert "defender.armour no longer fits" in bench.blocks()[0]["notes"][0]


def test_the_words_are_the_game_s_own():
    ruins = find_ruleset("ruins")
    analyses = {
        name: replace(analysis, turn="round", about="An attack") for name, analysis in ruins.analyses.items()
    }
    ruleset = replace(ruins, name="rounds", folder=None, file=None, unit="feet", analyses=analyses)
    bench = Bench({"ruleset": ruleset, "scenario": {"range": 30, "attacker": {"weapon": "pistol"}}})
    text = json.dumps(bench.blocks("Time to kill") + bench.blocks("Range"))
    assert all(words in text for words in ("Rounds to kill, mean", "by each round", "Range (feet)", "30 ft"))
    assert not re.findall(r"(?i)\bturns?\b|metre|\d m\b", text)


def test_a_weapon_that_must_close_in_first_is_not_called_unusable():
    rows = Bench({"analysis": "ttk"}, GAMES / "showdown.toml").blocks()[0]["rows"]
    assert {row["name"]: row["remark"] for row in rows} == {"six-gun": "", "derringer": ""}
    rows = Bench({"scenario": {"range": 50, "attacker": {"weapon": "knife"}}}).blocks()[0]["rows"]
    assert rows[0]["remark"] == "cannot be used here"


def test_a_study_gives_its_weapons_and_the_first_value_of_other_axes():
    bench = Bench({"sweep": {"die": ["d6", "d20"], "attacker.weapon": ["Pistol", "carbine"]}})
    assert {name: row["Hit rate"] for name, row in bench.table().items()} == dict.fromkeys(
        ["pistol", "smg"], hit_rate(6, 2)
    )
    assert "The study sweeps die" in bench.game["remarks"][0]


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        (Whole(), -3),
        (Distance(None, ["long"]), 12.5),
        (Distance(None, ["long"]), "long"),
        (Dice(), "[0, 0, 1]"),
        (Wholes((0, 0)), [1, -2]),
        (Wholes((0,)), [4]),
    ],
)
def test_a_text_box_reads_back_what_it_shows(setting, value):
    assert as_written(setting, as_text(value)) == value
