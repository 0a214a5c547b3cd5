"""A progress bar on standard error, for work that turns out to be slow."""

import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic

from simlab._output.cells import printable

_PATIENCE = 1.0
_REDRAW_SECONDS = 0.1
_BAR_WIDTH = 24
_running = ContextVar("progress_running", default=False)


@contextmanager
def progress(description: str, total: float) -> Iterator[Callable[[float], None]]:
    """Yield `advance(amount)`. The bar appears at the first call after a second, and is wiped at the end.

    Only the outermost bar shows. A log file or a pipe gets nothing.
    """
    if _running.get() or not _someone_is_watching():
        yield lambda amount: None
        return
    bar = _Bar(printable(description), total)
    token = _running.set(True)
    try:
        yield bar.advance
    finally:
        _running.reset(token)
        bar.wipe()


def _someone_is_watching() -> bool:
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return in_notebook or (sys.stderr is not None and sys.stderr.isatty())


class _Bar:
    """One line, redrawn after a carriage return, which terminals and notebooks both understand."""

    def __init__(self, description: str, total: float) -> None:
        self._description = description
        self._total = total
        self._done = 0.0
        self._started = monotonic()
        self._due = self._started + _PATIENCE
        self._width = 0

    def advance(self, amount: float) -> None:
        self._done += amount
        now = monotonic()
        if now < self._due:
            return
        self._due = now + _REDRAW_SECONDS
        share = min(self._done / self._total, 1) if self._total > 0 else 0
        bar = ("#" * int(share * _BAR_WIDTH)).ljust(_BAR_WIDTH, ".")
        line = f" [{bar}] {int(100 * share)}%"
        if share:
            minutes, seconds = divmod(round((now - self._started) * (1 - share) / share), 60)
            line += f", {minutes}:{seconds:02} left"
        # A line that wrapped could not be drawn over.
        room = shutil.get_terminal_size().columns - 1
        self._draw((self._description[: max(room - len(line), 0)] + line)[-room:])

    def wipe(self) -> None:
        if self._width:
            self._draw("", end="\r")

    def _draw(self, line: str, end: str = "") -> None:
        self._width = max(self._width, len(line))
        print(f"\r{line:{self._width}}", end=end, file=sys.stderr, flush=True)
