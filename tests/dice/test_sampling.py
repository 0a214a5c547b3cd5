"""Sampled dice are fair. A fair sampler fails each chi-square test once in a million seeds."""

import numpy as np
import pytest
from scipy import stats

from simlab._dice.notation import parse_die
from simlab._dice.sampling import roll, uniform_below

ROLLS = 1_000_000
FALSE_ALARM = 1e-6


def fit(observed, chances):
    """The p-value. Results expected under 10 times are pooled with the rarest of the others."""
    order = np.argsort(chances)
    observed, expected = observed[order], np.asarray(chances)[order] * observed.sum()
    starts = [0, *range(np.searchsorted(expected, 10) + 1, len(expected))]
    return stats.chisquare(np.add.reduceat(observed, starts), np.add.reduceat(expected, starts)).pvalue


@pytest.mark.parametrize(
    "notation",
    [
        "d2",
        "d6",
        "d20",
        "d10000",
        "dF",
        "3d6+1",
        "20d20",
        "4d6kh3",
        "2d20kl1",
        "[-4,0,0,0,9]",
        "d6!",
        "2d100!",
    ],
)
def test_each_result_comes_up_as_often_as_it_should(notation):
    die = parse_die(notation)
    rolled = roll(np.random.SFC64(1), die, ROLLS, np.int64)
    observed = np.bincount(rolled - die.lowest, minlength=die.highest - die.lowest + 1)
    observed = observed[np.array(die.values) - die.lowest]
    assert observed.sum() == ROLLS
    assert fit(observed, die.probabilities) > FALSE_ALARM


@pytest.mark.parametrize("apart", [1, 2, 3, 4])
def test_rolls_cut_from_one_word_are_independent(apart):
    rolled = uniform_below(np.random.SFC64(2), 6, ROLLS).reshape(-1, 8)
    assert fit(np.bincount(6 * rolled[:, 0] + rolled[:, apart]), [1 / 36] * 36) > FALSE_ALARM


def test_the_test_notices_a_sampler_that_keeps_the_uneven_remainder():
    biased = np.random.default_rng(3).integers(1 << 16, size=ROLLS) % 10_000
    assert fit(np.bincount(biased), [1e-4] * 10_000) < FALSE_ALARM
