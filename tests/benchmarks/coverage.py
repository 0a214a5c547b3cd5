"""How often the 95% intervals hold the exact value: python -m tests.benchmarks.coverage

Each row is a random scenario, sampled with a seed of its own and compared with the exact engine.
"""

import argparse
import math
import random
import sys
from collections import defaultdict
from dataclasses import dataclass

from simlab._analysis.results import results_of
from simlab._study.loading import load

TARGET = (0.94, 0.97)
LEAST_EXPECTED = 10
ROWS = {"check": 5_000, "exchange": 5_000, "ttk": 3_000, "duel": 3_000}
FIXED_TRIALS = (200, 1_000, 5_000, 20_000)
CAP = 2_000_000
# Tight enough that many rows are looked at more than once before they stop.
PRECISIONS = {
    "check": (0.001, 0.003),
    "exchange": (0.003, 0.01),
    "ttk": (0.003, 0.005),
    "duel": (0.003, 0.0045),
}
# An exact fight takes long enough to be worth reusing, with new seeds.
MOST_SCENARIOS = {"ttk": 500, "duel": 300}

DICE = ("d6", "d8", "d10", "d12", "d20")
GUNS = ("pistol", "revolver", "smg", "shotgun", "assault rifle", "battle rifle", "sniper rifle")


@dataclass
class Coverage:
    rows: int = 0
    covered: int = 0

    @property
    def share(self):
        return self.covered / self.rows


def random_study(analysis, luck):
    def fighter():
        return {
            "weapon": luck.choice(GUNS),
            "violence": luck.randint(3, 6),
            "survival": luck.randint(1, 4),
            "cover": luck.randint(0, 3),
            "wounds": luck.randint(0, 8),
        }

    scenario = {"die": luck.choice(DICE)}
    if analysis == "check":
        opposition = {"against": luck.choice(DICE)} if luck.random() < 0.5 else {"tn": luck.randint(3, 10)}
        scenario |= {"bonus": luck.randint(-2, 4), **opposition}
    else:
        scenario |= {"attacker": fighter(), "defender": fighter(), "range": luck.choice(("close", "medium"))}
    # A short limit gives `unfinished` something to count.
    run = {"max_turns": luck.choice((3, 6, 100))} if analysis == "duel" else {}
    return load({"analysis": analysis, "scenario": scenario, "run": run})


def answer(study, **options):
    results = results_of(study.with_options(**options))
    return {name: column[0] for name, column in results.columns.items()}, results.kinds


def counts(name, kind, exact, trials):
    """Whether a row expects enough hits and misses for its interval to be judged."""
    if kind == "rate":
        return trials * min(exact[name], 1 - exact[name]) >= LEAST_EXPECTED
    if kind != "mean" or not 0 < exact[name] < math.inf:
        return False
    if "hit_rate" in exact:
        return counts("hit_rate", "rate", exact, trials)
    # A mean number of turns: some fights must end, and not all on the first turn.
    return trials * (1 - exact["unfinished"]) * min(exact[name] - 1, 1) >= LEAST_EXPECTED


def measure(analysis, rows, with_precision, seed=0):
    """Each metric's coverage, and the trials that each row took."""
    luck = random.Random(f"{analysis} {with_precision} {seed}")
    known = []
    while len(known) < min(rows, MOST_SCENARIOS.get(analysis, rows)):
        study = random_study(analysis, luck)
        exact, _ = answer(study, engine="exact")
        if exact.get("ttk_mean", 0) < 12:  # slower kills would only make this slow
            known.append((study, exact))
    found, taken = defaultdict(Coverage), []
    for row in range(rows):
        study, exact = known[row % len(known)]
        options = {"trials": luck.choice(FIXED_TRIALS)}
        if with_precision:
            options = {"trials": CAP, "precision": luck.uniform(*PRECISIONS[analysis])}
        sampled, kinds = answer(study, engine="montecarlo", seed=luck.getrandbits(63), **options)
        taken.append(sampled["trials"])
        for name, kind in kinds.items():
            if counts(name, kind, exact, sampled["trials"]):
                found[name].rows += 1
                found[name].covered += bool(sampled[f"{name}_low"] <= exact[name] <= sampled[f"{name}_high"])
    return dict(found), taken


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("analyses", nargs="*", default=list(ROWS))
    parser.add_argument("--rows", type=int)
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    print("| Analysis | Metric | Fixed trials | Rows | With a precision | Rows |\n|---|---|---|---|---|---|")
    missed = False
    for analysis in asked.analyses:
        (fixed, _), (stopped, taken) = (
            measure(analysis, asked.rows or ROWS[analysis], mode, asked.seed) for mode in (False, True)
        )
        for name in fixed | stopped:
            cells = []
            for coverage in (fixed.get(name), stopped.get(name)):
                miss = coverage is not None and not TARGET[0] <= coverage.share <= TARGET[1]
                missed |= miss
                cells.append(
                    f"{coverage.share:.1%}{' (missed)' * miss} | {coverage.rows:,}" if coverage else "| 0"
                )
            print(f"| {analysis} | `{name}` | {' | '.join(cells)} |", flush=True)
        between = sum(65_536 < trials < CAP for trials in taken) / len(taken)
        print(
            f"{analysis}: {between:.0%} of rows stopped after the first look and before the cap",
            file=sys.stderr,
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
