"""Answers the page's messages, whether they come through the server or through a notebook's widget."""

import base64
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from simlab._analysis.replay import replay
from simlab._errors import StudyError, quoted
from simlab._lab import commands, editor, exports, jobs, shelf
from simlab._lab.answers import Question
from simlab._lab.description import description_of
from simlab._lab.forms import Form
from simlab._lab.opening import Opening
from simlab._lab.project import Project
from simlab._lab.sheets import for_the_page
from simlab._lab.workers import Worker, outcome_of

Json = dict[str, Any]

_GIVEN = "given"


class Workbench:
    """Any thread may call `answer`. Files are read and written under a lock; figures are found outside it."""

    def __init__(self, opening: Opening) -> None:
        self._opening, self._lock = opening, threading.RLock()
        self._projects: dict[str, Project] = {}
        self._jobs: dict[tuple[Path, str], Worker] = {}
        self._sharpening: dict[str, Worker] = {}

    def answer(self, message: Json) -> Json:
        """A message names what to "do", and its "project". The reply has a "result" or a "problem"."""
        arguments = dict(message)
        action, name = arguments.pop("do", None), arguments.pop("project", None)
        if action in ("home", "start"):
            with self._lock:
                return outcome_of(partial(self._home if action == "home" else self._start, **arguments))
        found = outcome_of(partial(self._project, name))
        if not (project := found.get("result")):
            return found
        with project.active():
            work = partial(self._do, project, str(action), arguments)
            return outcome_of(work, lambda problem: for_the_page(project.plainly(problem)))

    def close(self) -> None:
        for worker in [*self._jobs.values(), *self._sharpening.values()]:
            worker.cancel()

    def _do(self, project: Project, action: str, arguments: Json) -> Any:
        if action == "view":
            return self._view(project, **arguments)
        queries: dict[str, Callable[..., Any]] = {
            "look": self._look,
            "file": editor.read,
            "grid": _grid,
            "replay": _replay,
            "download": _download,
            "drop": self._drop,
            "job": self._job,
            "run": self._run,
            "cancel": self._cancel,
        }
        with self._lock:
            if action in queries:
                return queries[action](project, **arguments)
            if action not in (*commands.COMMANDS, "undo", "redo"):
                raise StudyError(f"the workbench cannot do {quoted(action)}; reload the page")
            return {"news": commands.carry_out(project, action, arguments), **self._look(project)}

    def _home(self, offers: bool = False) -> Json:
        """What there is to open, and what to open first."""
        kept = [{"id": path.name, "name": path.name} for path in shelf.kept_projects()]
        first = kept[0]["id"] if kept and not self._opening.empty_folder else None
        if given := self._opening.project():
            self._projects[_GIVEN], first = given, _GIVEN
            kept = [{"id": _GIVEN, "name": self._opening.name}, *kept]
            kept = [each for each in kept if shelf.shelf().resolve() / each["id"] != given.folder]
        games = [game | {"about": shelf.about(**game)} for game in shelf.games_on_offer() if offers]
        place = self._opening.empty_folder or shelf.shelf()
        return {
            "first": first,
            "kept": kept,
            "games": games,
            "place": str(place),
            "visit": self._opening.visit,
        }

    def _start(self, kind: str, name: str) -> str:
        empty = self._opening.empty_folder
        shelf.furnish(folder := empty or shelf.place_for(kind, name, is_new=True), kind, name)
        return _GIVEN if empty else folder.name

    def _project(self, name: str) -> Project:
        with self._lock:
            if name == _GIVEN and name not in self._projects:
                self._home()
            if name not in self._projects:
                folder = next((path for path in shelf.kept_projects() if path.name == name), None)
                if folder is None:
                    raise StudyError(f"there is no project {quoted(name)}; choose one under Games")
                self._projects[name] = Project(folder)
            return self._projects[name]

    def _look(self, project: Project, stamp: str | None = None) -> Json:
        """The page is described only if it has changed since the `stamp`."""
        trouble = self._opening.follow() if project is self._projects.get(_GIVEN) else None
        now = project.stamp() + (trouble or "")
        running = [
            tool
            for (folder, tool), job in self._jobs.items()
            if folder == project.folder and job.status.get("isRunning")
        ]
        if now == stamp:
            return {"running": running}
        return {"running": running, "page": description_of(project) | {"stamp": now, "trouble": trouble}}

    def _view(self, project: Project, slot: str, is_slow: bool = False, **asked: Any) -> Json:
        """A later question for the same `slot` of a page stops a slow one."""
        question = Question(**asked)
        with self._lock:
            self._drop(project, slot)
            if is_slow:
                worker = self._sharpening[slot] = Worker(project, question)
            else:
                sides = question.sides(project)
        if not is_slow:
            return question.answer(project, *sides)
        if "problem" in (status := worker.wait()):
            raise StudyError(status["problem"])
        return dict(status.get("result", status))

    def _drop(self, _: Project, slot: str) -> None:
        if worker := self._sharpening.pop(slot, None):
            worker.cancel()

    def _run(self, project: Project, tool: str, options: Json) -> Json:
        job = jobs.Job.checked(project, tool, options)
        self._cancel(project, tool)
        self._jobs[project.folder, tool] = Worker(project, job)
        return self._job(project, tool)

    def _cancel(self, project: Project, tool: str) -> Json:
        if job := self._jobs.get((project.folder, tool)):
            job.cancel()
        return self._job(project, tool)

    def _job(self, project: Project, tool: str) -> Json:
        """How its run is going, and its last result."""
        job = self._jobs.get((project.folder, tool))
        return (job.status if job else {}) | jobs.last_result(project, tool)


def _grid(project: Project, table: str, search: str = "") -> Json:
    situation = project.situation()
    spec = situation.spec()
    if table not in spec.catalogs:
        raise StudyError(f"the game has no table of {table}")
    return Form(project, situation, spec).grid(table, search)


def _replay(project: Project, seed: int) -> str:
    return project.plainly(replay(project.situation().spec(), seed))


def _download(project: Project, what: str) -> Json:
    """The "study", the "project", or a file that a tool wrote."""
    if what == "study":
        name, content = "study.toml", exports.whole_study(project).encode()
    elif what == "project":
        name, content = f"{project.folder.name}.zip", exports.whole_project(project)
    elif what in jobs.files_written(project) and (path := project.store.path(what)).is_file():
        name, content = what.replace("/index.", ".").rpartition("/")[2], path.read_bytes()
    else:
        raise StudyError(f"{what} is no longer there; make it again")
    return {"name": name, "content": base64.b64encode(content).decode()}
