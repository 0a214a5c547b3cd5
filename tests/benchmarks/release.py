"""What designers wait for, in CPU time, beside the same work at an earlier commit."""

import compileall
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.timing import Result
from tests.pages import ROOT

EARLIER = "7c83d34"

_RUN = """
import json, sys, time
import pandas, simlab
study = json.loads(sys.argv[1])
simlab.run({"ruleset": study.get("ruleset", "ruins"), "analysis": "exchange"})
for _ in range(int(sys.argv[2])):
    began = time.process_time()
    frame = simlab.run(study)
print(json.dumps([time.process_time() - began, frame.turns_mean.tolist(), frame.turns_mean_high.tolist()]))
"""


def _centennial(count, trials):
    squads = {side: [{"count": count}] for side in ("red", "blue")}
    return {"ruleset": "centennial", "analysis": "skirmish", "scenario": squads, "run": {"trials": trials}}


def _duel(scenario, **rest):
    return {"analysis": "duel", "scenario": scenario, "run": {"engine": "exact"}, **rest}


def _best_play(weapon, metres, against, policy):
    sides = {"attacker": (weapon, "optimal"), "defender": (against, policy)}
    return _duel({"range": metres, **{s: {"weapon": w, "edge_policy": p} for s, (w, p) in sides.items()}})


_FLAMES, _NAPALM = "flamethrower", "napalm grenade"
DUELS = {
    "All 484 exact duels at 20 m": _duel(
        {"range": 20}, sweep={"attacker.weapon": "*", "defender.weapon": "*"}
    ),
    "Best play with flamethrowers": _best_play(_FLAMES, 10, _FLAMES, "never"),
    "The same at 25 m, against Edge spent on defence": _best_play(_FLAMES, 25, _FLAMES, "defend"),
    "The same with napalm grenades": _best_play(_NAPALM, 25, _NAPALM, "defend"),
    "A flamethrower against those at 20 m": _best_play(_FLAMES, 20, _NAPALM, "defend"),
}
SKIRMISHES = {
    "`centennial`, 10 against 10, 20,000 trials": _centennial(10, 20_000),
    "`centennial`, 4 against 4, 2,000 trials": _centennial(4, 2_000),
}


def _python(source, *arguments):
    """Its CPU time, with any workers', and what it printed. It finds no saved work."""
    with tempfile.TemporaryDirectory() as folder:
        variables = {**os.environ, "PYTHONPATH": str(source), "SIMLAB_CACHE_DIR": folder}
        before = os.times()
        done = subprocess.run(
            [sys.executable, *arguments], cwd=folder, env=variables, capture_output=True, text=True
        )
        after = os.times()
    if done.returncode:
        raise AssertionError(done.stderr)
    seconds = after.children_user + after.children_system - before.children_user - before.children_system
    return seconds, done.stdout


def _sources():
    """This checkout and the earlier one, if the history has it."""
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "earlier.tar")
        if subprocess.run(["git", "archive", "-o", archive, EARLIER, "simlab"], cwd=ROOT).returncode:
            print(f"Skipped: this copy of simlab has no commit {EARLIER}.", file=sys.stderr)
            return
        subprocess.run(["tar", "-xf", archive], cwd=folder, check=True)
        for source in (ROOT, folder):  # so that neither pays for reading its source
            compileall.compile_dir(Path(source, "simlab"), quiet=1)
        yield ROOT, folder


def _studies(studies, runs=1):
    """The last of so many runs is timed. A second finds the rules compiled."""
    for sources in _sources():
        for work, study in studies.items():
            (ours, turns, high), (theirs, their_turns, _) = (
                json.loads(_python(source, "-c", _RUN, json.dumps(study), str(runs))[1]) for source in sources
            )
            error = np.nan_to_num(np.subtract(high, turns))
            assert np.isclose(turns, their_turns, rtol=0, atol=4 * error + 1e-9, equal_nan=True).all(), work
            yield Result.faster(work + ", again" * (runs > 1), f"commit {EARLIER}", ours, theirs, 5)


def _commands(*lines):
    for sources in _sources():
        for line in lines:
            ours, theirs = (_python(source, "-m", "simlab", *line.split())[0] for source in sources)
            yield Result.faster(f"`simlab {line}`", f"commit {EARLIER}", ours, theirs, 3)


def duels():
    return _studies(DUELS)


def skirmishes():
    yield from _studies(SKIRMISHES)
    yield from _studies(SKIRMISHES, runs=2)


def audits():
    return _commands("audit", "audit --ruleset centennial")


def report():
    return _commands("report")
