"""`centennial` beside an earlier simlab, in CPU time: python -m tests.benchmarks.centennial FOLDER

FOLDER holds the earlier source, as from `git archive COMMIT`. Each piece of work has a fresh process. It
runs cold, when its rules have to be compiled, and then warm.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.benchmarks.timing import Result

_MIXED = [{"weapon": "smg", "bursts": 1}, {"weapon": "hunting rifle", "aimed": True}, {"weapon": "axe"}, {}]
_SWEEP = {
    "attacker.weapon": "*",
    "range": [1, 8, 25, 100],
    "attacker.bursts": [0, 1],
    "defender.cover": [0, 1],
}


def _skirmish(squad, trials, **scenario):
    return {
        "analysis": "skirmish",
        "scenario": {"red": squad, "blue": squad, **scenario},
        "run": {"trials": trials},
    }


WORK = {
    "10 against 10, 20,000 trials": (_skirmish([{"count": 10}], 20_000), 5),
    "4 against 4, 2,000 trials": (_skirmish([{"count": 4}], 2000), 5),
    "mixed 4 against 4, 2,000 trials": (_skirmish(_MIXED, 2000, range=40), None),
    "288 exact exchanges": ({"analysis": "exchange", "sweep": _SWEEP}, 1),
    "one exact exchange": ({"analysis": "exchange", "scenario": {"attacker.asset": 13}}, None),
}
_TIMING = """
import json, sys, time
import simlab

simlab.run({"ruleset": "centennial", "analysis": "check"})
times = []
for _ in range(3):
    began = time.process_time()
    simlab.run({"ruleset": "centennial", **json.loads(sys.argv[1])}, jobs=1, resume=False)
    times.append(time.process_time() - began)
print(times[0], min(times[1:]))
"""


def cold_and_warm(source, study):
    environment = os.environ | {"PYTHONPATH": str(source), "OMP_NUM_THREADS": "1"}
    command = [sys.executable, "-c", _TIMING, json.dumps(study)]
    found = subprocess.run(command, cwd=source, env=environment, check=True, capture_output=True)
    return map(float, found.stdout.split())


def against(earlier):
    for work, (study, target) in WORK.items():
        ours, theirs = (cold_and_warm(source, study) for source in (Path(__file__).parents[2], earlier))
        for state, now, before in zip(("cold", "warm"), ours, theirs, strict=True):
            yield Result.faster(f"{work}, {state}", "earlier simlab", now, before, target)


if __name__ == "__main__":
    for result in against(Path(sys.argv[1]).resolve()):
        print(result, flush=True)
