from functools import partial

import simlab
from tests.benchmarks import centennial_loop, mixed_loop, skirmish_loops
from tests.benchmarks.timing import Result, check_agreement, side_by_side

TRIALS, LOOPED = 2**21, 30_000


def skirmish():
    (ours, python, compiled), (frame, slow, fast) = side_by_side(
        lambda: simlab.run({"analysis": "skirmish"}, trials=TRIALS),
        lambda: skirmish_loops.in_python(LOOPED),
        lambda: skirmish_loops.in_numba(TRIALS),
    )
    check_agreement(frame.iloc[0], slow, LOOPED)
    check_agreement(frame.iloc[0], fast, TRIALS)
    work = "4-against-4 rifle skirmish, per fight"
    yield Result.faster(work, "Python loop", ours / TRIALS, python / LOOPED, 50)
    yield Result.faster(work, "numba loop", ours / TRIALS, compiled / TRIALS, 2)


def mixed_skirmishes():
    for copies, trials, looped in ((1, 2**20, 20_000), (5, 2**18, 4_000)):
        (ours, python), (frame, answer) = side_by_side(
            partial(simlab.run, mixed_loop.study(copies), trials=trials),
            partial(mixed_loop.play, copies, looped),
            rounds=2,
        )
        check_agreement(frame.iloc[0], answer, looped)
        work = f"Mixed {4 * copies}-against-{4 * copies} skirmish, per fight"
        yield Result.faster(work, "Python loop", ours / trials, python / looped)


def centennial_duel():
    (ours, python), (frame, answer) = side_by_side(
        lambda: simlab.run(centennial_loop.STUDY, trials=TRIALS), lambda: centennial_loop.play(LOOPED, 1)
    )
    check_agreement(frame.iloc[0], answer, LOOPED)
    yield Result.faster("Centennial rifle duel, per fight", "Python loop", ours / TRIALS, python / LOOPED, 30)
