import simlab
from tests.benchmarks import centennial_loop, skirmish_loops
from tests.benchmarks.timing import Result, check_agreement, duration, side_by_side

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
    yield Result.faster(work, "Python loop", ours / TRIALS, python / LOOPED, 75)
    yield Result.faster(work, "numba loop", ours / TRIALS, compiled / TRIALS, 2)


def centennial_duel():
    (ours, python), (frame, answer) = side_by_side(
        lambda: simlab.run(centennial_loop.STUDY, trials=TRIALS), lambda: centennial_loop.play(LOOPED, 1)
    )
    check_agreement(frame.iloc[0], answer, LOOPED)
    yield Result.faster("Centennial rifle duel, per fight", "Python loop", ours / TRIALS, python / LOOPED, 30)


def duel_matrix():
    study = {
        "analysis": "duel",
        "scenario": {"range": 20},
        "sweep": {"attacker.weapon": "*", "defender.weapon": "*"},
    }
    (seconds,), (frame,) = side_by_side(lambda: simlab.run(study, "exact"), rounds=1)
    yield Result(f"All {len(frame)} exact duels at 20 m on d10", "", duration(seconds), "")
