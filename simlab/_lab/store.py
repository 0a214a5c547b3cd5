"""A project's files. Every change is a step that can be undone, also after a restart."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from simlab import _limits as limits
from simlab._errors import StudyError, located, quoted
from simlab._output.files import digest_of, write_file, writing
from simlab._study.text_files import decoded, read_bytes

PRIVATE = ".simlab"
HISTORY, _VERSIONS = f"{PRIVATE}/history.json", f"{PRIVATE}/versions"
_SAME_STEP_SECONDS = 3

Change = list[str | None]
"""The digests of a file before and after a step. None is no file."""


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self._changes: dict[str, Change] = {}

    def name_of(self, path: Path) -> str | None:
        """None for a file outside the folder, also if only a link leads out."""
        real = Path(os.path.realpath(path))
        return real.relative_to(self.folder).as_posix() if real.is_relative_to(self.folder) else None

    def path(self, name: str) -> Path:
        if "\0" in name or self.name_of(self.folder / name) is None:
            raise StudyError(f"{quoted(name)} is outside the project's folder; the workbench leaves it alone")
        return self.folder / name

    def read(self, name: str) -> bytes | None:
        path = self.path(name)
        with located(name):
            return read_bytes(path, limits.SHEET_BYTES) if os.path.exists(path) else None

    def text(self, name: str) -> str:
        with located(name):
            return decoded(self.read(name) or b"")

    def record(self, name: str) -> dict[str, Any]:
        """One of the workbench's own JSON files. A damaged one counts as empty."""
        with suppress(ValueError):
            if isinstance(found := json.loads(self.read(name) or b"{}"), dict):
                return found
        return {}

    def write_record(self, name: str, record: dict[str, Any]) -> None:
        self.write(name, json.dumps(record, indent=1).encode())

    def write_text(self, name: str, text: str) -> None:
        """With the line ends that the file has."""
        is_windows = b"\r\n" in (self.read(name) or b"")
        self.write(name, (text.replace("\n", "\r\n") if is_windows else text).encode(errors="replace"))

    def write(self, name: str, content: bytes | None) -> None:
        """Inside a `step`. None deletes the file."""
        if (old := self.read(name)) != content:
            change = self._changes.get(name) or [self._keep(old)]
            after = self._keep(content)
            self._put(name, after)
            self._changes[name] = [change[0], after]

    @contextmanager
    def step(self, label: str, *, is_typing: bool = False, is_kept: bool = True) -> Iterator[None]:
        """All the writes inside, or after an error none. Bursts of typing in one place make one step."""
        self._changes = changes = dict[str, Change]()
        try:
            yield
            if changes and is_kept:
                self._remember(label, changes, is_typing)
        except BaseException:
            for name, (before, after) in changes.items():
                if self.digest(name) == after:
                    self._put(name, before)
            raise

    def labels(self) -> dict[str, str | None]:
        """Of the steps that undo and redo would take."""
        return {way: steps[-1]["label"] if steps else None for way, steps in self._history().items()}

    def travel(self, way: str) -> str:
        """Take a step of "undo" or "redo", unless another program has changed one of its files since."""
        history = self._history()
        if not history[way]:
            raise StudyError(f"there is nothing to {way}")
        step = history[way].pop()
        if moved := [name for name, (_, after) in step["files"].items() if self.digest(name) != after]:
            self._save(history)
            raise StudyError(
                f"cannot {way} “{step['label']}”, as another program has changed {moved[0]} since; "
                "that step is skipped"
            )
        for name, (before, _) in step["files"].items():
            self._put(name, before)
        files = {name: change[::-1] for name, change in step["files"].items()}
        history["redo" if way == "undo" else "undo"].append(step | {"files": files, "time": 0})
        self._save(history)
        return str(step["label"])

    def digest(self, name: str) -> str | None:
        content = self.read(name)
        return None if content is None else digest_of(content)

    def _keep(self, content: bytes | None) -> str | None:
        if content is None:
            return None
        if not (path := self.path(f"{_VERSIONS}/{digest_of(content)}")).exists():
            write_file(path, content)
            write_file(self.path(f"{PRIVATE}/.gitignore"), b"*\n")
        return path.name

    def _put(self, name: str, digest: str | None) -> None:
        path = self.path(name)
        if digest is None:
            with writing(path):
                path.unlink(missing_ok=True)
        elif (content := self.read(f"{_VERSIONS}/{digest}")) is None:
            raise StudyError(f"that version of {name} is no longer in {_VERSIONS}, so it cannot be put back")
        else:
            write_file(path, content)

    def _history(self) -> dict[str, list[dict[str, Any]]]:
        return {"undo": [], "redo": []} | self.record(HISTORY)

    def _remember(self, label: str, files: dict[str, Change], is_typing: bool) -> None:
        steps, now = self._history()["undo"], time.time()
        if is_typing and steps and steps[-1]["label"] == label:
            last = steps[-1]["files"]
            follows = last.keys() == files.keys() and all(last[name][1] == files[name][0] for name in files)
            if follows and now - steps[-1]["time"] < _SAME_STEP_SECONDS:
                files = {name: [last[name][0], after] for name, (_, after) in files.items()}
                steps.pop()
        steps.append({"label": label, "time": now, "files": files})
        self._save({"undo": steps[-limits.LAB_UNDO_STEPS :], "redo": []})

    def _save(self, history: dict[str, list[dict[str, Any]]]) -> None:
        write_file(self.path(HISTORY), json.dumps(history).encode())
        steps = (step for own in history.values() for step in own)
        needed = {digest for step in steps for change in step["files"].values() for digest in change}
        for path in self.path(_VERSIONS).glob("[0-9a-f]" * 64):
            if path.name not in needed:
                path.unlink(missing_ok=True)
