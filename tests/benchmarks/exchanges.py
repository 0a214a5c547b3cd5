"""The default exchange on d10: violence 5 against survival 3, damage 5, and the 11th wound kills."""

import numba
import numpy as np

import simlab
from tests.benchmarks.timing import Result, check_agreement, side_by_side

TRIALS = 20_000_000
CHUNK = 16_384


def generator():
    return np.random.Generator(np.random.SFC64(1))


def counted(rng, trials):
    attack, dodge, damage = rng.integers(1, 11, (3, trials))
    margin = attack - dodge + 2
    hit = margin >= 0
    wounds = (damage + 5 + (margin >> 1)) * hit
    return np.array([np.count_nonzero(hit), wounds.sum(), np.count_nonzero(wounds > 10)])


@numba.njit
def looped(rng, trials):
    hits = total = kills = 0
    for _ in range(trials):
        # In numba, scaling `random` is several times as fast as `integers`.
        margin = int(rng.random() * 10) - int(rng.random() * 10) + 2
        hit = margin >= 0
        wounds = (int(rng.random() * 10) + 6 + (margin >> 1)) * hit
        hits += hit
        total += wounds
        kills += wounds > 10
    return np.array([hits, total, kills])


def whole_array():
    return counted(generator(), TRIALS)


def chunked():
    rng = generator()
    return sum(counted(rng, min(CHUNK, TRIALS - done)) for done in range(0, TRIALS, CHUNK))


def random_bits():
    """The 10 bits a trial that three d10 need, and nothing else."""
    bits = np.random.SFC64(1)
    for _ in range(0, 10 * TRIALS, 64 * CHUNK):
        bits.random_raw(CHUNK)


def sampled():
    times, (frame, *answers, _) = side_by_side(
        lambda: simlab.run({}, "montecarlo", TRIALS),
        whole_array,
        chunked,
        lambda: looped(generator(), TRIALS),
        random_bits,
    )
    for sums in answers:
        peer = dict(zip(("hit_rate", "expected_wounds", "kill_rate"), sums / TRIALS, strict=True))
        check_agreement(frame.iloc[0], peer, TRIALS)
    ours, whole, in_chunks, compiled, bits = (seconds / TRIALS for seconds in times)
    work = "Sampled exchange, per trial"
    yield Result.faster(work, "whole-array int64 NumPy", ours, whole, 8)
    yield Result.faster(work, "chunked int64 NumPy", ours, in_chunks, 4)
    yield Result.faster(work, "numba loop", ours, compiled, 4)
    yield Result.slower(work, "its random bits alone (times as long)", ours, bits)
