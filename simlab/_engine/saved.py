"""Saving a long run's finished tasks, so that the same run can resume.

A run appends to a journal of its own, named after its first task: one line for each result, which holds a
checksum, the task's key and JSON. A later run that begins with the same task reads all such journals.
"""

import hashlib
import json
import os
import sys
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from simlab._engine.fingerprints import Fingerprints, Unkeyable
from simlab._engine.tasks import AnyTask, Runner

FOLDER_VARIABLE = "SIMLAB_CACHE_DIR"
PATIENCE_SECONDS = 2.0
KEPT_DAYS = 14

_SUFFIX = ".simlab-work"
# Results can come faster than they can be written. Those that would overrun this are left to be done again.
_SAVING_SECONDS, _SAVING_SHARE = 0.5, 0.1


def saved_work_folder() -> Path:
    if chosen := os.environ.get(FOLDER_VARIABLE):
        return Path(os.path.expanduser(chosen)).absolute()
    from platformdirs import user_cache_path

    return user_cache_path("simlab", appauthor=False)


@dataclass(frozen=True)
class _Earlier:
    """Another run's journal, as it was when read."""

    path: Path
    size: int
    keys: list[str]


class SavedWork:
    def __init__(self) -> None:
        self._first: tuple[Fingerprints, object] | None = None
        self._began = self._spent = 0.0
        self._journal: Path | None = None
        self._earlier: list[_Earlier] = []
        self._found: dict[str, bytes] = {}
        self._used: set[str] = set()
        self._unsaved: deque[tuple[Fingerprints, object, Any]] = deque()
        self._has_written = self._cannot_write = False
        self._said: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if error is None:
            self._remove()
        elif isinstance(error, KeyboardInterrupt):
            self._save()
            if self._has_written or self._used:
                error.add_note("Finished work is saved; run the same command again to resume.")

    def run(self, runner: Runner, tasks: Iterable[AnyTask]) -> Iterator[tuple[AnyTask, Any]]:
        """As `runner`, but skipping the tasks that are saved and saving the others."""
        prints = Fingerprints()
        reused: deque[tuple[AnyTask, bytes]] = deque()

        def undone() -> Iterator[AnyTask]:
            for task in tasks:
                if (text := self._look_up(prints, task)) is None:
                    yield task
                else:
                    reused.append((task, text))

        def ready() -> Iterator[tuple[AnyTask, Any]]:
            while reused:
                task, text = reused.popleft()
                yield task, json.loads(text)

        for task, result in runner(undone()):
            self._unsaved.append((prints, task, result))
            self._save()
            yield from ready()
            yield task, result
        yield from ready()

    def _look_up(self, prints: Fingerprints, task: object) -> bytes | None:
        if self._first is None:
            self._first, self._began = (prints, task), time.monotonic()
            self._read_earlier()
        if self._found:
            with suppress(Unkeyable):
                if (key := prints.key(task)) in self._found:
                    self._used.add(key)
                    self._say("resuming", f"resuming from saved work in {self._folder}")
                    return self._found[key]
        return None

    @cached_property
    def _folder(self) -> Path:
        return saved_work_folder()

    @cached_property
    def _name(self) -> str:
        """Worked out only if needed, which spares a short run the time."""
        assert self._first is not None
        prints, task = self._first
        try:
            return prints.key(task)[:32]
        except Unkeyable:
            return "unnamed"

    def _read_earlier(self) -> None:
        paths = []
        with suppress(OSError):
            paths = sorted(self._folder.glob(f"*{_SUFFIX}"))
        for path in paths:
            with suppress(OSError):  # another run may have removed it
                if time.time() - path.stat().st_mtime > KEPT_DAYS * 86_400:
                    path.unlink()
                elif path.name.startswith(self._name):
                    self._read(path)

    def _read(self, path: Path) -> None:
        content, keys = path.read_bytes(), []
        for line in content.splitlines():
            checksum, _, entry = line.partition(b" ")
            if checksum == _checksum(entry):
                key, _, text = entry.partition(b" ")
                keys.append(key.decode())
                self._found[keys[-1]] = text
            else:
                self._say("damaged", "some saved work is damaged, and will be done again")
        self._earlier.append(_Earlier(path, len(content), keys))

    def _save(self) -> None:
        while self._unsaved:
            now = time.monotonic()
            if now - self._began < PATIENCE_SECONDS:
                return
            finished = self._unsaved.popleft()
            if not self._cannot_write and self._spent < _SAVING_SECONDS + _SAVING_SHARE * (now - self._began):
                self._write(*finished)
                self._spent += time.monotonic() - now

    def _write(self, prints: Fingerprints, task: object, result: Any) -> None:
        try:
            key = prints.key(task)
        except Unkeyable as error:
            why = "a change to the study's Python code could go unnoticed"
            self._say("unkeyable", f"some work is not saved for resuming, because {why} ({error})")
            return
        self._journal = self._journal or self._folder / f"{self._name}-{os.urandom(8).hex()}{_SUFFIX}"
        entry = f"{key} {json.dumps(result, separators=(',', ':'))}".encode()
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with self._journal.open("ab") as file:
                file.write(_checksum(entry) + b" " + entry + b"\n")
            self._has_written = True
        except OSError as error:
            self._cannot_write = True
            self._say(
                "unwritable",
                f"work cannot be saved in {self._folder} ({error.strerror}), so this run goes on "
                f"without saving; set {FOLDER_VARIABLE} to another folder",
            )

    def _remove(self) -> None:
        """Remove this run's journal, and each other one that holds nothing more than this run used."""
        if self._journal:
            with suppress(OSError):
                self._journal.unlink()
        for earlier in self._earlier:
            with suppress(OSError):
                if self._used.issuperset(earlier.keys) and earlier.path.stat().st_size == earlier.size:
                    earlier.path.unlink()

    def _say(self, topic: str, message: str) -> None:
        if topic not in self._said and sys.stderr is not None:
            self._said.add(topic)
            print(f"simlab: {message}", file=sys.stderr, flush=True)


def _checksum(entry: bytes) -> bytes:
    return hashlib.sha256(entry).hexdigest().encode()
