"""Workers on this machine. loky starts them afresh, without running the caller's script again."""

import os
import sys
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

import loky

from simlab._engine.shipping import run_packed
from simlab._engine.tasks import Runner
from simlab._engine.tether import tether
from simlab._engine.workers import Lost, run_on

_MOST_ON_WINDOWS = 60
_ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    # loky would take a large exact solve for a leak, and restart its worker with a warning.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e12",
}


@contextmanager
def on_processes(jobs: int) -> Iterator[Runner]:
    """The processes start with the first task, and none outlives the block."""
    processes = _Processes(jobs)
    try:
        yield partial(run_on, processes)
    finally:
        processes.stop()


class _Processes:
    def __init__(self, jobs: int) -> None:
        # More processes than cores would only take memory.
        self._count: int = min(jobs, max(loky.cpu_count(), 2))
        if sys.platform == "win32":
            self._count = min(self._count, _MOST_ON_WINDOWS)
        self._pool: Any = None

    def count(self) -> int:
        return self._count

    def submit(self, edition: str, packed: bytes) -> Any:
        if self._pool is not None:
            try:
                return self._pool.submit(run_packed, edition, packed)
            except BrokenExecutor:  # one worker's death ends the whole pool
                self.stop()
        self._pool = loky.ProcessPoolExecutor(
            self._count, initializer=tether, initargs=(os.getpid(),), env=_ENVIRONMENT
        )
        return self._pool.submit(run_packed, edition, packed)

    def outcome(self, future: Any) -> Any:
        try:
            return future.result()
        except BrokenExecutor as error:
            raise Lost from error

    def stop(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)
            self._pool = None
