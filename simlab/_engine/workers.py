"""Keeping workers busy, whether they are local processes or a cluster."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any, Generic, Protocol

from simlab._engine.shipping import pack
from simlab._engine.tasks import AnyTask
from simlab._errors import StudyError

_BUNDLES_PER_WORKER = 2
_BUNDLE_SECONDS = 0.1
_LARGEST_BUNDLE = 64
_MOST_LOSSES = 5
# A wait with no end could not be interrupted on Windows.
_LOOK_SECONDS = 0.5


class Lost(Exception):
    """The worker that had a bundle died."""


class Workers(Protocol):
    def count(self) -> int:
        """How many bundles can run at once. Raises StudyError if there is no hope of any."""

    def submit(self, edition: str, packed: bytes) -> Any:
        """Start `shipping.run_packed`, and return a future."""

    def outcome(self, future: Any) -> tuple[list[Any], float]:
        """A finished future's value. Raises Lost, or what a task raised."""


@dataclass(frozen=True)
class _Bundle(Generic[AnyTask]):
    tasks: list[AnyTask]
    losses: int = 0


def run_on(workers: Workers, tasks: Iterable[AnyTask]) -> Iterator[tuple[AnyTask, Any]]:
    """Quick tasks travel in bundles, sized by how long the last one took, so that sending costs little."""
    waiting, size = iter(tasks), 1
    running: dict[Any, _Bundle[AnyTask]] = {}
    finished: SimpleQueue[Any] = SimpleQueue()

    def send(bundle: _Bundle[AnyTask]) -> None:
        future = workers.submit(*pack(bundle.tasks))
        running[future] = bundle
        future.add_done_callback(finished.put)

    while True:
        room = _BUNDLES_PER_WORKER * max(workers.count(), 1)
        while len(running) < room and (following := list(islice(waiting, size))):
            send(_Bundle(following))
        if not running:
            return
        future = None
        with suppress(Empty):
            future = finished.get(timeout=_LOOK_SECONDS)
        if future is None:
            continue
        bundle = running.pop(future)
        try:
            results, seconds = workers.outcome(future)
        except Lost:
            if bundle.losses + 1 == _MOST_LOSSES:
                raise StudyError(
                    f"workers died {_MOST_LOSSES} times on the same work, perhaps for lack of memory; "
                    "use fewer of them on each machine"
                ) from None
            send(replace(bundle, losses=bundle.losses + 1))
            continue
        fitting = int(len(results) * _BUNDLE_SECONDS / max(seconds, 1e-6))
        size = max(1, min(fitting, 2 * size, _LARGEST_BUNDLE))
        yield from zip(bundle.tasks, results, strict=True)
