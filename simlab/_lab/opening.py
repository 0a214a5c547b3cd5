"""What the workbench is opened on: a folder, a study, a game, or nothing."""

import os
import uuid
from collections.abc import Mapping
from pathlib import Path

from simlab._errors import StudyError, located
from simlab._lab import shelf
from simlab._lab.layers import layers_of, stamp_of
from simlab._lab.project import HOUSE, Project
from simlab._lab.situation import Situation
from simlab._output.files import user_path
from simlab._rulesets.registry import ruleset_names
from simlab._study.games import STARTERS, load_game, playing
from simlab._study.loading import Source, load
from simlab._study.rows import Rows
from simlab._study.spec import Spec


class Opening:
    """Making one refuses bad input, and writes nothing."""

    def __init__(self, source: Source | None = None, game: str | os.PathLike[str] | None = None) -> None:
        self.visit = uuid.uuid4().hex
        """Tells a reload from a new start, after which the page should show what was opened."""
        path = user_path(source).absolute() if isinstance(source, str | os.PathLike) else None
        self._folder = path if path and (path.is_dir() or not (path.suffix or path.exists())) else None
        self._source, self._project = path or source, list[Project]()
        self._game_file = None if game is None else load_game(game).file
        self._path = path or self._game_file
        self._followed: tuple[str, str | None] = ("", None)
        if self._folder and game is not None:
            raise StudyError(
                f"{self._folder.name}: a folder's studies name their own game; leave the game out"
            )
        if self._folder and not self._folder.is_dir():
            raise StudyError(f"{self._folder}: there is no such folder; make it, or check its name")
        if not self._folder and (source is not None or game is not None):
            spec = self._spec()
            if self._game_file and spec.ruleset.file != self._game_file:
                raise StudyError(
                    "a Study has been read with its own game; leave game out, or give the study's file"
                )
            with located(spec.path):
                Rows(Situation(spec, {}).spec())

    @property
    def name(self) -> str:
        return self._path.name if self._path else self._project[0].folder.name

    @property
    def empty_folder(self) -> Path | None:
        """The folder given, while it waits for a game."""
        if not self._folder:
            return None
        project = Project(self._folder)
        return (
            None
            if project.studies() or project.game_file() or (self._folder / HOUSE).exists()
            else self._folder
        )

    def project(self) -> Project | None:
        if not self._project and not self.empty_folder and (self._source is not None or self._game_file):
            self._project.append(self._opened())
        return self._project[0] if self._project else None

    def follow(self) -> str | None:
        """Take in any change to the study given, or say what is wrong with it now."""
        if isinstance(self._source, Path) and not self._folder:
            stamp = stamp_of(path for layer in layers_of(self._source) for path in layer.files)
            if stamp != self._followed[0] or self._followed[1]:
                try:
                    shelf.mirror(self._spec(), self._source)
                    self._followed = stamp, None
                except StudyError as error:
                    self._followed = stamp, f"The page shows the study as it last was sound. {error}"
        return self._followed[1]

    def _spec(self) -> Spec:
        with playing(load_game(self._game_file) if self._game_file else None):
            return load({} if self._source is None else self._source)

    def _opened(self) -> Project:
        if self._folder:
            project = Project(self._folder)
            if not project.studies():
                shelf.give_a_study(project)
            return project
        if self._source is None and self._game_file and self._game_file.parent.parent == STARTERS:
            kind, name = "starter", self._game_file.parent.name
        elif (
            isinstance(self._source, Mapping)
            and [*self._source.items()] in _bare_studies()
            and not self._game_file
        ):
            kind, name = "ruleset", self._source["ruleset"]
        else:
            return shelf.mirror(self._spec(), self._path)
        self._path = folder = shelf.place_for(kind, name)
        shelf.furnish(folder, kind, name)
        return Project(folder)


def _bare_studies() -> list[list[tuple[str, str]]]:
    return [[("ruleset", name)] for name in ruleset_names()]
