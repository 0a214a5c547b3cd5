from dataclasses import replace
from pathlib import Path

import pytest

import simlab
from simlab._advice.rulings.words import sentences
from simlab._balance import rulings as ranking
from simlab._balance.rulings_in_force import choices_in_force
from simlab._dice.notation import parse_die
from simlab._protocol.fields import Dice, Entry, Number, Text, Whole, Wholes
from simlab._protocol.model import Model, Rate
from simlab._protocol.ruleset import Analysis, Ruleset, Table
from simlab._protocol.stages import Stage
from simlab._study.catalog import Catalog
from simlab._study.loading import load
from simlab._study.schema import Schema
from simlab._study.spec import Spec
from tests.cli import helpers as cli

WORKED = Path(__file__).parents[2] / "experiments" / "comparing"
PISTOL = {"scenario": {"die": "d6", "attacker": {"weapon": "pistol"}}}
SAMPLED = {"engine": "montecarlo", "trials": 4000}


def flips(*arguments, **options):
    return simlab.rulings(*arguments, **options).set_index(["key", "change"])


def in_force(spec):
    return {
        each.key.written: [" / ".join(map(each.text, each.values)), each.text(each.default), each.standing]
        for each in choices_in_force(spec)
    }


def armed(weapon, **more):
    return {"scenario": {"attacker": {"weapon": weapon}}, **more}


def test_on_d6_the_dodge_tie_moves_the_hit_rate_from_83_to_72():
    top = simlab.rulings(PISTOL).iloc[0]
    assert (top.key, top.change, top.metric) == ("rules.dodge_tie", "attacker to defender", "hit_rate")
    # At a lead of 2, 30 of the 36 pairs of faces hit, and 4 of those are ties.
    assert (top.old, top.new, top["shift"]) == pytest.approx((30 / 36, 26 / 36, -4 / 36))


def test_flips_start_from_the_study_s_own_values():
    frame = flips(PISTOL | {"rules": {"dodge_tie": "defender", "turn_seconds": 2}})
    assert frame["shift"]["rules.dodge_tie", "defender to attacker"] == pytest.approx(4 / 36)
    assert set(frame.loc["rules.turn_seconds"].index) == {"2 to 3", "2 to 5"}
    assert set(frame.loc["rules.natural_one"].index) == {"reload to miss and reload", "reload to flavour"}


def test_the_largest_and_the_typical_shift():
    tie = flips({"sweep": {"die": ["d20", "d6", "d10"]}}, metric="hit_rate").loc["rules.dodge_tie"].iloc[0]
    # A die of n sides ties n - 2 times in n * n.
    assert (tie["where"], tie.rows) == ("die d6", 3)
    assert (tie["shift"], tie.typical_shift) == pytest.approx((-4 / 36, 8 / 100))


def test_what_moves_nothing_comes_last_and_stated_numbers_are_left_alone():
    frame = simlab.rulings(PISTOL)
    assert frame.key[frame.changed].tolist() == ["rules.dodge_tie", "rules.natural_one", "rules.rounding"]
    still = frame.iloc[3:]
    assert "rules.initiative_tie" in set(still.key) and "rules.wound_levels" not in set(frame.key)
    assert (still[["shift", "shift_low", "shift_high", "rows"]] == 0).all().all()


def test_one_mean_alone_keeps_its_unit():
    frame = flips(armed("debris"), metric="wounds_per_hit")
    assert frame["shift"]["weapons.debris.damage"].to_dict() == pytest.approx({"3 to 2": -1, "3 to 4": 1})
    assert frame.attrs["rates"] == []


def test_only_the_entries_in_use_are_flipped_with_those_they_borrow_from():
    def figures(study):
        return {key for key in simlab.rulings(study).key if key.startswith("weapons.")}

    assert figures(PISTOL) == set()
    assert figures(armed("grenade launcher")) == {"weapons.grenade.tight_space_damage"}
    assert figures(armed("brick", weapons={"brick": {"like": "debris"}})) == {"weapons.debris.damage"}


def test_a_squad_s_weapons_are_in_use():
    squads = {"red": [{"weapon": "debris"}], "blue": [{"count": 2}]}
    assert "weapons.debris.damage" in in_force(load({"analysis": "skirmish", "scenario": squads}))


def test_a_swept_ruling_is_skipped():
    frame = simlab.rulings({"sweep": {"rules.dodge_tie": "*"}})
    assert "rules.dodge_tie" not in set(frame.key)
    assert frame.attrs["skipped"] == {"rules.dodge_tie": "the study's sweep sets it"}


def test_sampled_flips_are_paired_and_luck_is_left_out():
    study = PISTOL | {"analysis": "duel"}
    exact, sampled = flips(study), flips(study, **SAMPLED)
    found = sampled[sampled.changed]
    assert ("rules.dodge_tie", "attacker to defender") in found.index
    assert exact.changed[found.index].all()
    assert (found.shift_low < found["shift"]).all() and (found["shift"] < found.shift_high).all()
    assert (sampled["shift"][~sampled.changed] == 0).all()
    unsure = sampled.loc[exact.index[exact.changed]]
    assert (unsure.shift_low < unsure.shift_high).all()


def test_batches_do_not_change_the_ranking(monkeypatch):
    whole = simlab.rulings(PISTOL)
    monkeypatch.setattr(ranking, "_BATCH_ROWS", 4)
    assert simlab.rulings(PISTOL).equals(whole)


def toy(**rules):
    """A game in which a d100 must not exceed the sum of a tool's and the rules' numbers."""

    def model(settings):
        numbers = [*settings.rules.values(), settings.tool.grips]
        total = sum(
            sum(n) if isinstance(n, tuple) else n for n in numbers if isinstance(n, int | float | tuple)
        )
        if total > 100:
            raise simlab.StudyError("the chance is over 100")
        roll = Stage("roll", lambda state, face: {"made": face <= total}, {"face": parse_die("d100")})
        return Model([roll], [Rate("success_rate", lambda state: state["made"])])

    tools = Table({"grips": Wholes((0, 0), 0)}, {"saw": {"grips": [0, 0]}})
    analysis = Analysis({"tool": Entry("saw", table="tools")}, model)
    game = Ruleset("toy", {"check": analysis}, rules=rules, tables={"tools": tools})
    return Spec(Schema(game, "check"), {"tools": Catalog(tools)})


def test_any_ruleset_s_numbers_get_their_neighbours_within_bounds():
    frame = flips(
        toy(
            floor=Whole(0, 0, standing="base"),
            steps=Wholes((10, 20), 10, 20, standing="assumed"),
            share=Number(40.5, standing="assumed"),
            die=Dice("d6", standing="assumed"),
        )
    )
    assert frame["shift"].to_dict() == pytest.approx(
        {
            ("rules.floor", "0 to 1"): 0.01,
            ("rules.steps.0", "10 to 11"): 0.01,
            ("rules.steps.1", "20 to 19"): -0.01,
            ("rules.share", "40.5 to 36.45"): -0.04,
            ("rules.share", "40.5 to 44.55"): 0.04,
        }
    )
    assert list(frame.attrs["skipped"]) == ["rules.die"]


def test_a_table_s_wildcard_standing_and_its_lists():
    spec = toy()
    tools = replace(spec.ruleset.tables["tools"], standings={"*.*": "assumed"})
    spec = Spec(Schema(replace(spec.ruleset, tables={"tools": tools}), "check"), {"tools": Catalog(tools)})
    expected = {(f"tools.saw.grips.{place}", "0 to 1"): 0.01 for place in (0, 1)}
    assert flips(spec)["shift"].to_dict() == pytest.approx(expected)


def test_a_wildcard_standing_passes_over_free_text():
    spec = toy()
    tools = spec.ruleset.tables["tools"]
    entries = {name: {**row, "maker": "Acme"} for name, row in tools.entries.items()}
    tools = replace(
        tools, fields={**tools.fields, "maker": Text()}, entries=entries, standings={"*": "assumed"}
    )
    spec = Spec(Schema(replace(spec.ruleset, tables={"tools": tools}), "check"), {"tools": Catalog(tools)})
    listed = {choice.key.written for choice in choices_in_force(spec)}
    assert listed & {"tools.saw.grips", "tools.saw.maker"} == {"tools.saw.grips"}


def test_a_value_that_the_rules_refuse_is_skipped():
    frame = simlab.rulings(toy(chance=Whole(100, standing="assumed")))
    assert frame.change.tolist() == ["100 to 99"]
    assert frame.attrs["skipped"] == {"rules.chance = 101": "the chance is over 100"}


def test_a_game_that_leaves_nothing_open():
    frame = simlab.rulings(toy(chance=Whole(50)))
    assert frame.empty and "shift" in frame.columns


def test_centennial():
    study = {"ruleset": "centennial", "analysis": "check", "scenario": {"asset": 8, "difficulty": "easy"}}
    critical = flips(study).loc["rules.critical_from", "target to capped target"]
    # A target of 32 makes all 19 successes critical; capped at 19, only rolls up to 9 are.
    assert critical.metric == "critical_rate"
    assert (critical.old, critical.new) == pytest.approx((19 / 20, 9 / 20))


def test_an_entry_s_figures_are_flipped_but_not_its_kind():
    frame = simlab.rulings({"ruleset": "centennial", **armed("smg")})
    assert "weapons.smg.dice" in set(frame.key[frame.changed])
    assert "weapons.smg.action" in frame.attrs["skipped"]


def test_what_is_in_force():
    study = armed("debris", rules={"wounds_reduce_damage": False}, weapons={"debris": {"damage": 5}})
    spec = load(study | {"sweep": {"rules.rounding": "*"}})
    listed = in_force(spec)
    assert listed["rules.wounds_reduce_damage"] == ["false", "true", "ruling"]
    assert listed["rules.rounding"] == ["down / up", "down", "ruling"]
    assert listed["weapons.debris.damage"] == ["5", "3", "assumed"]
    assert listed.keys().isdisjoint({"rules.wound_levels", "weapons.flamethrower.burn_wounds"})


def test_sentences_follow_the_rules():
    def lead(study):
        return sentences(ranking.rulings_of(load(study), "hit_rate"))

    count, first, still = lead(PISTOL)
    assert count.startswith("2 of ") and "rules.rounding" in still and "dodge_tie" not in still
    assert first == (
        "If rules.dodge_tie goes from attacker to defender, hit rate falls from 83.3% to 72.2% (−11.1 pts)."
    )
    assert "rules.blast_target goes from ground to enemy" in lead(armed("grenade"))[1]


def test_the_tornado_draws_the_frame():
    ax = simlab.plot.tornado(simlab.rulings(PISTOL))
    assert ax.get_yticklabels()[0].get_text() == "rules.dodge_tie: attacker to defender"
    assert [bar.get_width() for bar in ax.patches][:2] == pytest.approx([-4 / 36, -3 / 36])
    assert len(ax.patches) == 3


def test_the_command(tmp_path):
    study, plot = WORKED / "small-arms.toml", tmp_path / "tornado.svg"
    shown = cli.simlab("rulings", study, "--plot", plot)
    assert shown.status == 0 and b"<svg" in plot.read_bytes()
    (line,) = (line for line in shown.out.splitlines() if "dodge_tie" in line)
    assert "83.3%  72.2%" in line and "die d6, weapon pistol" in line
    assert "rules.initiative_tie" in shown.err and "initiative_tie" not in shown.out
    assert "rules.initiative_tie" in {row["key"] for row in cli.rows("rulings", study)}
    assert ".svg, .png, .pdf" in cli.refusal("rulings", study, "--plot", tmp_path / "tornado.doc")


def test_only_flips_that_change_a_trial_are_played_in_full(monkeypatch):
    monkeypatch.setattr(ranking, "_FIRST_ROUND", 300)
    monkeypatch.setattr("simlab._engine.evaluation.DEFAULT_TRIALS", 900)
    duel = {"analysis": "duel", "run": {"engine": "montecarlo"}}
    quick, full = simlab.rulings(duel), simlab.rulings(duel, trials=900)
    trials = dict(zip(quick["key"], quick["trials"], strict=True))
    assert (trials["rules.dodge_tie"], trials["rules.first_aid_from"]) == (900, 300)
    assert "first 300 trials" in quick.attrs["notes"][-1]
    assert set(full["trials"]) == {900}
    assert quick["changed"].any()
    assert quick[quick["changed"]].equals(full[full["changed"]])


def test_the_command_says_how_a_mean_is_ranked(tmp_path):
    study = tmp_path / "study.toml"
    study.write_text('scenario = { die = "d6", defender.cover = 5 }')
    first = simlab.rulings(study).iloc[0]
    share = (first["new"] - first["old"]) / (first["new"] + first["old"])
    assert first["metric"] == "expected_wounds"
    assert f"to {first['new']:.2f} counts as −{-100 * share:.1f} pts" in cli.simlab("rulings", study).err
    assert "counts as" not in cli.simlab("rulings", study, "--metric", "hit_rate").err
