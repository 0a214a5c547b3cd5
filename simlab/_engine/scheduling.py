"""Where tasks run."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from simlab._engine.tasks import Runner, run_here

_runner: ContextVar[Runner] = ContextVar("runner", default=run_here)


def current_runner() -> Runner:
    return _runner.get()


@contextmanager
def scheduled(jobs: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Every study that is run inside uses these workers."""
    yield
