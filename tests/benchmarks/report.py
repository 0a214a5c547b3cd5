"""The default report, beside that of an earlier commit."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.timing import Result
from tests.pages import ROOT

EARLIER = "7c83d34"


def cpu_seconds(source, folder):
    """Of `simlab report` from that source, with any workers."""
    before = os.times()
    command = [sys.executable, "-m", "simlab", "report", "--no-resume"]
    folder.mkdir()
    subprocess.run(
        command, cwd=folder, env={**os.environ, "PYTHONPATH": str(source)}, check=True, capture_output=True
    )
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def default_report():
    with tempfile.TemporaryDirectory() as name:
        scratch, archive = Path(name), Path(name, "earlier.tar")
        if subprocess.run(["git", "archive", "-o", archive, EARLIER, "simlab"], cwd=ROOT).returncode:
            print(f"Skipped the report: this copy of simlab has no commit {EARLIER}.", file=sys.stderr)
            return
        subprocess.run(["tar", "-xf", archive], cwd=scratch, check=True)
        ours, theirs = cpu_seconds(ROOT, scratch / "ours"), cpu_seconds(scratch, scratch / "theirs")
    yield Result.faster("The default report, in CPU time", f"commit {EARLIER}", ours, theirs, 3)
