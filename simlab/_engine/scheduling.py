"""Where tasks run, and whether their results are saved. Neither changes a number."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import partial

from simlab import _limits as limits
from simlab._engine.saved import SavedWork
from simlab._engine.tasks import Runner, run_here
from simlab._errors import StudyError, located
from simlab._protocol.fields import Boolean, Whole


@dataclass(frozen=True)
class _Schedule:
    runner: Runner = run_here
    saved: SavedWork | None = None


_current: ContextVar[_Schedule | None] = ContextVar("schedule", default=None)


def current_runner() -> Runner:
    schedule = _current.get() or _Schedule()
    return partial(schedule.saved.run, schedule.runner) if schedule.saved else schedule.runner


@contextmanager
def scheduled(jobs: int | None = None, scheduler: str | None = None, resume: bool = True) -> Iterator[None]:
    """Every study that is run inside uses these workers. Defaults keep an outer block's choices.

    With `resume`, the outermost block is one run: its saved work is removed when it ends without an error.
    """
    if jobs is not None and scheduler is not None:
        raise StudyError("jobs is for this machine and scheduler for a cluster; give only one of them")
    with located("resume"):
        resume = Boolean().parse(resume)
    with ExitStack() as stack:
        schedule = _current.get()
        if not resume:
            schedule = replace(schedule or _Schedule(), saved=None)
        elif schedule is None:
            schedule = _Schedule(saved=stack.enter_context(SavedWork()))
        if scheduler is not None:
            from simlab._engine.cluster import on_cluster

            schedule = replace(schedule, runner=stack.enter_context(on_cluster(scheduler)))
        elif jobs is not None and (count := _job_count(jobs)) > 1:
            from simlab._engine.processes import on_processes

            schedule = replace(schedule, runner=stack.enter_context(on_processes(count)))
        elif jobs is not None:
            schedule = replace(schedule, runner=run_here)
        stack.callback(_current.reset, _current.set(schedule))
        yield


def _job_count(jobs: object) -> int:
    with located("jobs"):
        if isinstance(jobs, int):
            limits.JOBS.check(jobs)
        return Whole(low=1, high=limits.JOBS.most).parse(jobs)
