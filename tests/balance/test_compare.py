import math
from pathlib import Path

import numpy as np
import pytest
import tomlkit

import simlab
from simlab._advice.compare.words import sentences
from simlab._balance.compare import comparison_of
from simlab._document.model import Table
from tests.cli import helpers as cli
from tests.report.helpers import blocks, built

WORKED = Path(__file__).parents[2] / "experiments" / "comparing"
PISTOL = {"analysis": "exchange", "scenario": {"die": "d6", "attacker": {"weapon": "pistol"}}}
TIE = {"rules": {"dodge_tie": "defender"}}
SAMPLED = {"engine": "montecarlo", "trials": 4000}


def by_metric(*arguments, **options):
    return simlab.compare(*arguments, **options).set_index("metric")


def swept(**axes):
    return {"sweep": {key.replace("__", "."): values for key, values in axes.items()}}


@pytest.mark.parametrize("options", [{}, SAMPLED], ids=["exact", "sampled"])
@pytest.mark.parametrize("analysis", ["exchange", "ttk", "duel"])
def test_a_study_does_not_differ_from_itself(analysis, options):
    study = {"analysis": analysis, "scenario": {"range": 80}, **swept(attacker__weapon=["smg", "knife"])}
    frame = simlab.compare(study, study, **options)
    assert len(frame) == 2 * frame.metric.nunique()
    assert not frame.changed.any()
    assert (frame[["difference", "difference_low", "difference_high", "size"]] == 0).all().all()


def test_an_exact_difference_is_exact():
    # At a lead of 2 on d6, 30 of the 36 pairs of faces hit, and 4 of those are ties.
    hit = by_metric(PISTOL, PISTOL | TIE).loc["hit_rate"]
    assert (hit.old, hit.new, hit.difference) == pytest.approx((30 / 36, 26 / 36, -4 / 36))
    assert hit.difference_low == hit.difference == hit.difference_high
    assert (hit.changed, hit.engine, hit.trials) == (True, "exact", 0)


def mirrored(attack_die, defence_die, survival):
    """d10 - d6 - 7 falls just as d6 - d10 - 3 does, but not on the same luck."""
    return {
        "rules": {"attack_die": attack_die, "defence_die": defence_die},
        "scenario": {"defender": {"survival": survival}},
        **swept(attacker__violence=list(range(10)), defender__armour=list(range(10))),
    }


NOISE = mirrored("d10", "d6", 7), mirrored("d6", "d10", 3)


def test_rounding_noise_is_not_a_change():
    frame = simlab.compare(*NOISE)
    assert (frame.old != frame.new).any()
    assert not frame.changed.any()
    assert (frame.difference == 0).all()


@pytest.mark.parametrize("seed", range(3))
def test_many_rows_of_luck_flag_nothing(seed):
    frame = simlab.compare(*NOISE, engine="montecarlo", trials=1000, seed=seed)
    assert not frame.changed.any()
    if seed == 0:  # row by row, some would have passed for changes
        assert ((frame.difference_low > 0) | (frame.difference_high < 0)).any()


def test_a_real_change_is_found_among_the_luck():
    study = swept(attacker__weapon=["pistol", "shotgun", "smg"], die=["d6", "d10"])
    frame = simlab.compare(study, {"weapons": {"pistol": {"damage": 5}}}, **SAMPLED)
    changed = frame[frame.changed]
    assert set(changed["attacker.weapon"]) == {"pistol"}
    assert sorted(changed.metric) == sorted(["expected_wounds", "wounds_per_hit", "kill_rate"] * 2)
    assert frame.changed.tolist() == sorted(frame.changed, reverse=True)
    assert changed[changed.metric == "wounds_per_hit"].difference.tolist() == pytest.approx([1, 1])


def test_means_rank_by_their_share_and_not_by_their_unit():
    frame = by_metric(PISTOL, TIE)
    # Wounds fall from 259/36 by 30/36: far more than 4/36 in their own unit, but less as a share.
    assert frame.index[:2].tolist() == ["hit_rate", "expected_wounds"]
    assert frame["size"].iloc[:2].tolist() == pytest.approx([4 / 36, 30 / (259 + 229)])


def test_rows_are_matched_by_their_keys_and_the_rest_are_named():
    old = swept(die=["d6", "d8"], attacker__weapon=["pistol", "smg"])
    new = swept(attacker__weapon=["carbine", "Pistol"], die=["d20", "d6"]) | TIE
    frame = simlab.compare(old, new, metric="hit_rate")
    assert frame[["die", "attacker.weapon"]].values.tolist() == [["d6", "pistol"], ["d6", "smg"]]
    assert frame.difference.tolist() == pytest.approx([-4 / 36] * 2)
    *_, only_old, only_new = frame.attrs["notes"]
    assert "2 rows are only in the old" in only_old and "die d8, weapon smg" in only_old
    assert "only in the new" in only_new and "die d20" in only_new


@pytest.mark.parametrize("sign", [1, -1])
def test_a_key_that_one_side_sweeps_is_set_against_the_other_s_one_row(sign):
    studies = PISTOL, PISTOL | swept(weapons__pistol__damage=[4, 5, 7])
    frame = simlab.compare(*studies[::sign], metric="wounds_per_hit")
    assert frame["weapons.pistol.damage"].tolist() == [7, 5, 4]
    assert frame.difference.tolist() == pytest.approx([3 * sign, sign, 0])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (PISTOL, {"analysis": "ttk"}, "ruins exchange, but the new one for ruins ttk"),
        (PISTOL, {"analysis": "exchange", "ruleset": "centennial"}, "for centennial exchange"),
        (PISTOL, {"ruleset": "centennial"}, "for ruleset 'centennial'"),
        (swept(die=["d6"]), swept(die=["d8"]), "no row in common; sweep die"),
        (swept(die=["d6"]), swept(range=[5]), "only the old study sweeps die, and only the new one range"),
        (PISTOL, {"rules": {"dodge_ties": "defender"}}, "did you mean 'rules.dodge_tie'"),
        (PISTOL, "missing.toml", "missing.toml"),
        (PISTOL, 7, "a study is a file's path"),
    ],
)
def test_what_cannot_be_compared_is_refused(old, new, message):
    with pytest.raises(simlab.StudyError, match=message):
        simlab.compare(old, new)


def test_house_rules_win_over_the_study_s_own_and_keep_the_rest():
    old = PISTOL | {"rules": {"dodge_tie": "defender"}, "weapons": {"pistol": {"damage": 1}}}
    frame = by_metric(old, {"weapons": {"pistol": {"damage": 3}}})
    assert frame.new["hit_rate"] == pytest.approx(26 / 36)
    assert frame.difference["wounds_per_hit"] == pytest.approx(2)
    assert "laid over" in frame.attrs["notes"][-1]


def test_two_bare_scenes_are_two_studies():
    scene = {"scenario": PISTOL["scenario"]}
    assert by_metric(scene | TIE, scene).difference["hit_rate"] == pytest.approx(4 / 36)


def test_a_house_rule_that_the_sweep_overrides_is_pointed_out():
    frame = simlab.compare(swept(rules__dodge_tie="*"), TIE)
    assert not frame.changed.any()
    assert "The sweep sets rules.dodge_tie" in frame.attrs["notes"][-1]


@pytest.mark.parametrize("options", [{}, SAMPLED], ids=["exact", "sampled"])
def test_figures_that_become_infinite_or_undefined(options):
    short = {"weapons": {"pistol": {"long": 30}}}
    scene = {"scenario": {"range": 40, "attacker": {"weapon": "pistol"}}}
    ttk = by_metric(scene | {"analysis": "ttk"}, short, **options)
    assert ttk.changed.to_dict() == {name: name != "unfinished" for name in ttk.index}
    assert (ttk.difference[["ttk_mean", "ttk_median", "ttk_p90"]] == math.inf).all()
    assert (ttk.old["usable"], ttk.new["usable"], ttk["size"]["ttk_mean"]) == (1, 0, 1)
    last = simlab.compare(scene, short, **options).iloc[-1]
    assert (last.metric, last.changed, math.isnan(last.difference)) == ("wounds_per_hit", True, True)


def test_a_figure_left_undefined_by_luck_is_not_a_change():
    # One hit in 400 and one in 133: in 100 trials, often only the second is seen.
    old, new = ({"scenario": {"die": "d20", "defender": {"survival": level}}} for level in (24, 23))
    frames = [by_metric(old, new, engine="montecarlo", trials=100, seed=seed) for seed in range(12)]
    assert any(np.isnan(f.old["wounds_per_hit"]) and f.new["wounds_per_hit"] > 0 for f in frames)
    assert not any(frame.changed.any() for frame in frames)


def test_a_sampled_median_changes_only_when_it_surely_does():
    def medians(new, seed):
        old = {"analysis": "ttk", "scenario": {"defender": {"defence": "none"}, "tn": 10}, "rules": frail}
        return by_metric(old, new, engine="montecarlo", trials=400, seed=seed).loc["ttk_median"]

    # Any hit kills, and half of the attacks hit, so a sample's median is 1 or 2 by luck.
    frail = {"wound_levels": 0, "natural_one": "flavour"}
    wobbling = [medians({"scenario": {"die": "d1000", "tn": 495}}, seed) for seed in range(30)]
    assert any(each.difference for each in wobbling)
    assert not any(each.changed for each in wobbling)
    # At one hit in ten, the median is the first n with 0.9 ** n at or under a half: 7.
    slower = medians({"scenario": {"tn": 14}}, 0)
    assert slower.changed and slower.new_low <= 7 <= slower.new_high


def test_a_side_that_must_be_exact_stays_so():
    frame = by_metric(PISTOL | {"run": {"engine": "exact"}}, PISTOL | TIE | {"run": SAMPLED})
    hit = frame.loc["hit_rate"]
    assert (hit.engine, hit.trials, hit.changed) == ("mixed", 4000, True)
    assert hit.old_low == hit.old_high == pytest.approx(30 / 36)
    assert (hit.difference_low, hit.difference_high) == pytest.approx(
        (hit.new_low - hit.old, hit.new_high - hit.old)
    )
    assert not frame.changed["kill_rate"]  # a tie deals 10 wounds at the most


def test_luck_against_an_exact_side_flags_nothing():
    frame = simlab.compare(NOISE[0] | {"run": {"engine": "exact"}}, NOISE[1] | {"run": SAMPLED}, trials=300)
    assert set(frame.engine) == {"mixed"}
    assert not frame.changed.any()


def test_a_side_that_may_be_sampled_is_paired_with_one_that_must():
    hit = by_metric(PISTOL, PISTOL | {"weapons": {"pistol": {"damage": 5}}, "run": SAMPLED}).loc["hit_rate"]
    assert (hit.engine, hit.difference) == ("montecarlo", 0)
    assert 0 < hit.difference_high < 0.001


def test_best_play_can_be_compared_with_a_sampled_policy():
    def duel(policy):
        return {"analysis": "duel", "scenario": {"die": "d4", "attacker": {"edge": 1, "edge_policy": policy}}}

    wins = by_metric(duel("never") | {"run": SAMPLED}, duel("optimal")).loc["attacker_wins"]
    assert (wins.engine, wins.changed) == ("mixed", True)
    assert wins.new == pytest.approx(simlab.run(duel("optimal")).attacker_wins[0])


def test_a_cap_that_comes_before_the_precision_is_noted():
    frame = simlab.compare(PISTOL, PISTOL | TIE, **SAMPLED, precision=0.001)
    assert "cap of 4,000 trials" in frame.attrs["notes"][-1]


def test_workers_give_the_same_figures():
    study = {"analysis": "ttk", **swept(die=["d6", "d10"])}
    assert simlab.compare(study, TIE, **SAMPLED, jobs=2).equals(simlab.compare(study, TIE, **SAMPLED))


def test_centennial():
    check = {
        "ruleset": "centennial",
        "analysis": "check",
        "scenario": {"asset": 8, "difficulty": "difficult"},
    }
    success = by_metric(check, {"scenario": {"difficulty": "average"}}).loc["success_rate"]
    assert (success.old, success.new) == pytest.approx((8 / 20, 16 / 20))


def test_sentences_come_from_the_figures():
    assert sentences(comparison_of(swept(die=["d6"]), TIE, "hit_rate")) == [
        "1 of 1 figure changes.",
        "Hit rate falls from 83.3% to 72.2% (−11.1 pts) with die d6.",
    ]
    assert sentences(comparison_of(PISTOL, PISTOL)) == ["No figure changes."]
    (unsure,) = sentences(comparison_of(PISTOL, {"weapons": {"pistol": {"damage": 5}}}, "hit_rate", SAMPLED))
    assert "luck" in unsure and "move by 0.10 pts" in unsure  # 3.84 in 4,000, rounded up


def test_the_command_lists_changes_and_data_formats_hold_everything():
    files = WORKED / "small-arms.toml", WORKED / "harder-pistol.toml"
    shown = cli.simlab("compare", *files)
    assert shown.status == 0
    assert shown.out.splitlines()[3].split() == ["d6", "pistol", "hit_rate", "83.3%", "72.2%", "−11.1", "pts"]
    assert "grenade" not in shown.out and "on 9 of 12 rows" in shown.err
    assert "grenade" in cli.simlab("compare", *files, "--all").out
    assert len(cli.rows("compare", *files)) == 12 * 5
    assert "did you mean 'hit rate'" in cli.refusal("compare", *files, "--metric", "hitrate").replace(
        "_", " "
    )


def changed_rows(frame, *keys):
    return {tuple(row) for row in frame[frame["changed"]][list(keys)].fillna(0).values.tolist()}


def test_with_no_question_there_is_a_row_for_each_changed_weapon():
    weapons = {
        "pistol": {"damage": 5},
        "knife": {"damage": 4},
        "smg": {"close": 45},
        "flamethrower": {"burn_turns": 1},
    }
    frame = simlab.compare({}, {"weapons": weapons})
    # The smg's close band ended at 40 m, so the change shows from 41 m. A fire takes turns to show.
    assert changed_rows(frame, "attacker.weapon", "range") == {("pistol", 0), ("knife", 0), ("smg", 41)}
    assert "shows the change to weapons.flamethrower.burn_turns;" in " ".join(frame.attrs["notes"])
    per_hit = frame[(frame["metric"] == "wounds_per_hit") & frame["range"].isna() & frame["changed"]]
    assert per_hit["difference"].tolist() == pytest.approx([1, 1])


def test_with_no_question_a_rule_is_tried_where_it_applies():
    frame = simlab.compare({}, {"rules": {"cover_penalties": [0, 1, 2, 3, 4, 9]}})
    assert changed_rows(frame, "defender.cover") == {(5,)}


def test_a_change_that_only_fights_show_is_found_in_one():
    frame = simlab.compare({}, {"weapons": {"flamethrower": {"burn_turns": 1}}})
    assert changed_rows(frame, "attacker.weapon", "metric") >= {("flamethrower", "attacker_wins")}


def test_a_study_keeps_its_rows_and_is_told_what_they_miss():
    frame = simlab.compare(PISTOL, {"weapons": {"pistol": {"damage": 5}, "smg": {"damage": 6}}})
    assert len(frame) == 5
    assert any(note.startswith("No row uses smg, which also changed.") for note in frame.attrs["notes"])


def test_two_games_are_compared_at_a_changed_reach():
    frame = simlab.compare(
        "wargame", {"extends": "wargame", "weapons": {"repeater": {"shots": 4, "reach": 17}}}
    )
    assert changed_rows(frame, "attacker.weapon", "range") == {("repeater", 17)}


@pytest.fixture(scope="module")
def ported_d20(tmp_path_factory):
    path = tmp_path_factory.mktemp("port") / "2d10.toml"
    simlab.port({"game": "d20"}, "2d10", write=path)
    return path


@pytest.mark.parametrize(
    ("analysis", "metric", "scenario"),
    [
        ("exchange", "expected_wounds", {"attacker": {"profile": "knight"}}),
        ("skirmish", "red_wins", {"red": [{"profile": "knight"}, {"count": 2}], "blue": [{"count": 4}]}),
    ],
)
def test_a_port_keeps_the_profiles_that_a_study_includes(tmp_path, ported_d20, analysis, metric, scenario):
    party = tmp_path / "party.toml"
    party.write_text(tomlkit.dumps({"scenario": scenario}))
    study = {"game": "d20", "analysis": analysis, "run": {"trials": 2000}}
    wanted = simlab.run({**study, "include": str(ported_d20), "scenario": scenario})[metric][0]
    for own in ({"scenario": scenario}, {"include": str(party)}):
        assert by_metric(study | own, ported_d20)["new"][metric] == pytest.approx(wanted)


def test_a_report_compares_with_a_port_as_compare_does(ported_d20):
    knight = {"attacker.profile": "knight"}
    wanted = by_metric({"game": "d20", "analysis": "exchange", "scenario": knight}, ported_d20)["new"]
    section = {"kind": "compare", "analysis": "exchange", "new": str(ported_d20)}
    *_, figures = blocks(built(section, game="d20", scenario=knight).sections[1], Table)
    assert figures.frame.set_index("metric")["new"].to_dict() == pytest.approx(wanted.to_dict())
