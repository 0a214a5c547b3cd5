"""Slow work on a project, in a process of its own so that it can be stopped at any moment."""

import contextlib
import io
import json
import os
import pickle
import re
import subprocess
import sys
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from simlab._engine.shipping import pack, run_packed
from simlab._errors import StudyError
from simlab._lab.project import Held, Project
from simlab._lab.sheets import for_the_page

Work = Callable[[Project], dict[str, Any]]

_BAR = re.compile(r"(.*) \[[#.]+\] (\d+)%(?:, (\S+ left))?")


class Worker:
    """Its `status` has the progress so far, and at the end a "result", a "problem" or "isCancelled"."""

    def __init__(self, project: Project, work: Work) -> None:
        errand: Any = partial(_on_project, work, project.folder, project.held)
        packed = pickle.dumps(pack([errand]))
        self.status: dict[str, Any] = {"isRunning": True}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            start_new_session=True,  # Ctrl-C is for the server, whose end is also the worker's
        )
        self._is_cancelled = False
        self._listener = threading.Thread(target=self._listen, args=(packed,), daemon=True)
        self._listener.start()

    def wait(self) -> dict[str, Any]:
        self._listener.join()
        return self.status

    def cancel(self) -> None:
        self._is_cancelled = True
        self._process.kill()
        self.wait()

    def _listen(self, packed: bytes) -> None:
        ending = None
        with contextlib.suppress(OSError, ValueError), self._process as process:
            assert process.stdin and process.stdout
            process.stdin.write(packed)
            process.stdin.flush()
            for news in map(json.loads, process.stdout):
                if "isRunning" in news:
                    self.status = news
                else:
                    ending = news
        lost = {"problem": "the work stopped without an answer, perhaps for want of memory; try again"}
        self.status = ending or ({"isCancelled": True} if self._is_cancelled else lost)


def outcome_of(work: Callable[[], Any], plainly: Callable[[str], str] = str) -> dict[str, Any]:
    """Its "result", or its "problem". A fault of simlab's own is also told, and goes to standard error."""
    try:
        return {"result": work()}
    except StudyError as error:
        return {"problem": plainly(str(error))}
    except Exception as error:
        sys.excepthook(*sys.exc_info())
        return {"problem": f"simlab failed: {type(error).__name__}: {error}"}


def _on_project(work: Work, folder: Path, held: Held) -> dict[str, Any]:
    project = Project(folder, held)
    with project.active():
        return outcome_of(partial(work, project), lambda problem: for_the_page(project.plainly(problem)))


class _Terminal(io.StringIO):
    """Stands in for standard error, where the tools draw their progress bars."""

    def __init__(self, tell: Callable[[dict[str, Any]], None]) -> None:
        super().__init__()
        self._tell = tell

    def isatty(self) -> bool:
        return True

    def write(self, text: str) -> int:
        if bar := _BAR.match(text.strip()):
            self._tell({"isRunning": True, "doing": bar[1], "percent": int(bar[2]), "left": bar[3]})
        elif not text.startswith("\r") and sys.__stderr__:
            sys.__stderr__.write(text)
        return len(text)


def _serve() -> None:
    def end_with_the_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(1)

    tell = partial(lambda to, news: print(json.dumps(news), file=to, flush=True), sys.stdout)
    packed = pickle.load(sys.stdin.buffer)
    threading.Thread(target=end_with_the_parent, daemon=True).start()
    os.environ["COLUMNS"] = "200"
    sys.stdout = sys.stderr = _Terminal(tell)
    outcome = outcome_of(lambda: run_packed(*packed)[0][0])
    tell(outcome.get("result", outcome))


if __name__ == "__main__":
    _serve()
