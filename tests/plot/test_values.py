"""Plots show the numbers that they were given, and refuse what they cannot show truly."""

import math

import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

import simlab
from simlab import StudyError, plot
from tests.plot.helpers import BANDS, WEAPONS, by_cover, by_range, checks, duels, geometric, shifts, sweep


def line(ax, name=None):
    [found] = [each for each in ax.lines if each.get_zorder() == 3 and name in (None, each.get_label())]
    return found.get_xydata()


def bands(ax):
    return [each for each in ax.collections if isinstance(each, PolyCollection)]


def cells(ax):
    """The text of each cell, by row and column."""
    [numerals] = ax.artists
    return {(int(y), int(x)): text for (text, _), places in numerals.places.items() for x, y in places}


def labels(ticks):
    return [tick.get_text() for tick in ticks]


def spread(values, chances):
    return pd.DataFrame({"value": values, "probability": chances})


def test_a_value_holds_up_to_its_range_and_the_line_stops_where_the_weapon_does():
    frame = pd.DataFrame(
        {"range": [50, 0, 20, 99], "usable": [True] * 3 + [False], "hit_rate": [0.4, 0.9, 0.7, 0]}
    )
    points = line(plot.hit_rate(frame))
    assert points[2:6].tolist() == [[0, 0.7], [20, 0.7], [20, 0.4], [50, 0.4]]
    assert np.isnan(points[6:, 1]).all()


def test_only_sampled_lines_have_an_interval():
    assert not bands(plot.hit_rate(by_range(["pistol"])))
    [band] = bands(plot.hit_rate(by_range(["pistol"], [0, 2], margin=0.02)))
    heights = band.get_paths()[0].vertices[:, 1]
    assert (heights.min(), heights.max()) == pytest.approx((0.88, 0.92))


def test_a_sampled_distribution_has_wilson_intervals():
    # Wilson's interval for 50 in 100 is 0.4038 to 0.5962.
    [band] = bands(plot.lethality(spread([0, 1], [0.5, 0.5]).assign(trials=100)))
    assert {round(y, 4) for x, y in band.get_paths()[0].vertices if x == 1} == {0.4038, 0.5962}


def test_more_than_six_weapons_get_a_panel_each_on_one_scale():
    assert len(plot.expected_wounds(by_range(WEAPONS[:6])).figure.axes) == 1
    panels = plot.expected_wounds(by_range(WEAPONS[:7])).figure.axes
    assert [ax.get_title("left") for ax in panels] == WEAPONS[:7]
    assert len({(ax.get_xlim(), ax.get_ylim()) for ax in panels}) == 1
    assert [line(ax)[0, 1] for ax in panels] == [1, 2, 3, 4, 5, 1, 2]


def test_death_by_turn_adds_up_the_turns():
    points = line(plot.death_by_turn(geometric(["pistol", "rifle"]), turns=3), "rifle")[::2]
    assert points == pytest.approx(np.array([[turn, 1 - (2 / 3) ** turn] for turn in range(4)]))


def test_a_target_that_may_never_die_levels_off_and_a_cut_off_count_stops():
    assert line(plot.death_by_turn(spread([1, math.inf], [0.6, 0.4]), turns=5))[-1].tolist() == [5, 0.6]
    assert not line(plot.death_by_turn(spread([math.inf], [1.0])))[:, 1].any()
    chances = line(plot.death_by_turn(spread([1, math.nan], [0.6, 0.4]), turns=3))[::2, 1]
    np.testing.assert_array_equal(chances, [0, 0.6, math.nan, math.nan])


def test_lethality_is_the_chance_of_at_least_so_many_wounds():
    points = line(plot.lethality(spread([3, 0, 1], [0.2, 0.5, 0.3])))
    assert points == pytest.approx(np.array([[1, 0.5], [2, 0.2], [3, 0.2], [4, 0]]))


def test_fight_length_owns_up_to_unfinished_fights():
    ax = plot.fight_length(spread([1, 2, math.nan], [0.5, 0.25, 0.25]))
    assert line(ax)[:4, 1].tolist() == [0.5, 0.5, 0.25, 0.25]
    assert "not shown: 25%" in ax.figure.get_supxlabel()


def test_a_ladder_is_plotted_by_die_even_where_rungs_share_a_tn():
    ladder = pd.DataFrame(
        {"die": "d4", "bonus": 0, "difficulty": list("abc"), "wanted": [0.9, 0.75, 0.5], "tn": [2, 2, 3]}
    )
    assert line(plot.success_by_tn(ladder.assign(chance=[0.75, 0.75, 0.5]))).tolist() == [[2, 0.75], [3, 0.5]]


def test_a_heat_map_keeps_the_order_of_the_sweep_and_marks_what_is_unusable():
    ax = plot.range_cover(by_cover(["pistol", "rifle"])).figure.axes[1]
    assert labels(ax.figure.axes[0].get_yticklabels()) == BANDS
    shown = cells(ax)
    # 99.9% less 20 points a band and 7 a level of cover; the second weapon has no long range.
    assert [shown[0, 0], shown[1, 0], shown[2, 5], shown[3, 0]] == [">99", "80", "25", "–"]


def test_the_numbers_are_really_drawn_in_their_cells():
    ax = plot.range_cover(by_cover(["pistol"]))
    ax.figure.canvas.draw()
    pixels = np.asarray(ax.figure.canvas.buffer_rgba())[::-1, :, 0]
    x, y = ax.transData.transform((4.5, 3.5)).astype(int)
    assert pixels[y - 6 : y + 6, x - 8 : x + 8].min() < 100
    assert pixels[y - 6 : y + 6, x + 12 : x + 24].min() > 200


def test_a_win_matrix_has_the_attacker_in_rows_and_states_its_sampling_error():
    ax = plot.win_matrix(duels(["a", "b"], 0.02))
    assert cells(ax)[1, 0] == "58"  # 1 / (1 + exp(-1/3))
    assert "±2 pts" in ax.figure.get_supxlabel()


def test_a_ranking_is_sorted_and_says_what_has_no_bar():
    frame = pd.DataFrame({"name": list("abcd"), "ttk_mean": [2.5, math.inf, 1.0, math.nan]})
    ax = plot.ranking(frame, value="ttk_mean", label="name", ascending=True)
    assert labels(ax.get_yticklabels()) == list("cabd")
    assert labels(ax.texts) == ["1.00", "2.50", "infinite", "n/a"]
    assert [bar.get_width() for bar in ax.patches] == [1, 2.5, 0, 0]


def test_a_tornado_starts_with_the_key_that_matters_most():
    ax = plot.tornado(shifts(["small", "large"]))
    assert labels(ax.get_yticklabels())[:2] == ["large: one more", "large: one less"]
    assert [bar.get_width() for bar in ax.patches] == [0.05, -0.025, 0.025, -0.0125]


def test_plots_read_the_frames_that_simlab_makes():
    study = {"analysis": "check", "sweep": {"die": ["d4", "d8"], "tn": [2, 3, 4]}}
    # A roll must beat the TN.
    assert line(plot.success_by_tn(simlab.run(study)), "d8").tolist() == [[2, 6 / 8], [3, 5 / 8], [4, 4 / 8]]
    study = {"analysis": "ttk", "sweep": {"attacker.weapon": ["pistol", "shotgun"]}}
    first_turn = line(plot.death_by_turn(simlab.distribution(study, "turns")), "shotgun")[2]
    one_attack = simlab.run(study | {"analysis": "exchange"})
    assert first_turn.tolist() == pytest.approx([1, one_attack["kill_rate"].iloc[1]])


def test_a_given_axes_is_returned_and_the_frame_is_untouched():
    frame, ax = by_range(WEAPONS[:8]), Figure().add_subplot()
    assert plot.hit_rate(frame, ax) is ax
    assert len(ax.texts) == 8
    pd.testing.assert_frame_equal(frame, by_range(WEAPONS[:8]))


def test_a_figure_shows_itself_in_a_notebook():
    assert plot.hit_rate(by_range(["pistol"])).figure._repr_png_()[0].startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: plot.hit_rate("study.toml"), "takes a DataFrame"),
        (lambda: plot.hit_rate(checks()), "an exchange that sweeps range"),
        (lambda: plot.lethality(checks()), "simlab.distribution"),
        (lambda: plot.success_by_tn(checks().iloc[:0]), "no rows"),
        (lambda: plot.curve(checks(), x="tn", y="succes_rate"), "did you mean 'success_rate'"),
        (lambda: plot.curve(checks(), x="tn", y="engine"), "must hold numbers"),
        (lambda: plot.curve(checks(), x="tn", y="success_rate", steps="after"), "unknown steps"),
        (lambda: plot.success_by_tn(pd.concat([checks()] * 2)), "several rows"),
        (lambda: plot.range_cover(by_cover(["a", "b"]), panels=[]), "several rows"),
        (lambda: plot.range_cover(by_cover(["a", "b"]), Figure().add_subplot()), "cannot hold 2 panels"),
        (lambda: plot.hit_rate(by_range(range(49), [0])), "49 panels"),
        (lambda: plot.hit_rate(by_range(range(49), [0]), panels=[]), "49 lines"),
        (lambda: plot.ranking(sweep({"n": range(121)}, hit_rate=lambda n: 0.5)), "121 bars"),
        (lambda: plot.death_by_turn(geometric(["a"]), turns=0), "1 or more"),
    ],
)
def test_what_cannot_be_plotted_is_refused_with_the_fix(draw, message):
    with pytest.raises(StudyError, match=message):
        draw()
