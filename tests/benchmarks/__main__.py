"""Run each piece of work beside its peer, check that the answers agree, and print the ratios.

`python -m tests.benchmarks [WORD ...]` runs the groups whose names hold one of the words.
"""

import os
import platform
import sys

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"):
    os.environ[variable] = "1"  # one core for each side; this must precede NumPy's import

from importlib.metadata import version  # noqa: E402

from tests.benchmarks import exact, exchanges, fights, game_files, release, scaling, workbench  # noqa: E402

GROUPS = {
    "exchanges": exchanges.sampled,
    "exact sweep": exact.exchanges,
    "exact ttk": exact.time_to_kill,
    "skirmish": fights.skirmish,
    "mixed skirmishes": fights.mixed_skirmishes,
    "centennial": fights.centennial_duel,
    "game file fights": game_files.fights,
    "game file attacks": game_files.exchanges,
    "workbench": workbench.responses,
    "release: duels": release.duels,
    "release: squads": release.skirmishes,
    "release: audits": release.audits,
    "release: report": release.report,
    "workers": scaling.workers,
    "start-up": scaling.start_up,
    "growth": scaling.growth,
    "memory": scaling.memory,
}


def main(words):
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "pandas", "icepool", "numba"))
    print(f"Python {platform.python_version()}, {libraries}, {os.cpu_count()} logical CPUs\n")
    print("| Work | Against | simlab | Peer | Ratio | Target | |\n|---|---|--:|--:|--:|---|---|")
    for name, group in GROUPS.items():
        if not words or any(word in name for word in words):
            for result in group():
                print(result, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
