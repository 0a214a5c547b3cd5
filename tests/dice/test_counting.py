import numpy as np
import pytest
from scipy import stats

from simlab._dice.sampling import _ones_in_runs, count_below


def test_ones_are_counted_in_each_run_of_bits():
    words = np.random.SFC64(0).random_raw(9)
    bits = np.unpackbits(words.astype("<u8").view(np.uint8), bitorder="little")
    lengths = np.array([0, 3, 61, 64, 0, 1, 200, 183])
    runs = np.split(bits, lengths.cumsum())[:-1]
    assert _ones_in_runs(words, lengths).tolist() == [run.sum() for run in runs]


@pytest.mark.parametrize("bound", [2, 216, 1000, 1025, 65_536])
@pytest.mark.parametrize("count", [2**17, 3_000_001])
def test_counts_scatter_as_those_of_fair_draws_do(bound, count):
    runs = [count_below(np.random.SFC64(seed), bound, count) for seed in range(10)]
    assert all(run.shape == (bound,) and run.sum() == count for run in runs)
    # Two-sided: counts that were too even would be as wrong as biased ones.
    spread = sum(stats.chisquare(run).statistic for run in runs)
    assert 1e-4 < stats.chi2.cdf(spread, 10 * (bound - 1)) < 1 - 1e-4
    assert stats.chisquare(sum(runs)).pvalue > 1e-4
