"""A project folder: the study that is open, and what has been set on the page. All of it is on disk."""

import os
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from simlab._lab.layers import Layer, layer_at, layers_of, stamp_of
from simlab._lab.situation import QUESTION_KEYS, Situation
from simlab._lab.store import HISTORY, PRIVATE, Store
from simlab._protocol.ruleset import Ruleset
from simlab._rulesets.registry import find_ruleset
from simlab._study.catalog import Catalog
from simlab._study.games import GAME_FILE, is_game, playing
from simlab._study.loading import load
from simlab._study.rows import Rows
from simlab._study.spec import Spec

STUDY, HOUSE = "study.toml", "house.toml"
STATE, BASELINE, ORIGIN = (f"{PRIVATE}/{name}.json" for name in ("workbench", "baseline", "origin"))
_ONLY_IN_STUDIES = {*QUESTION_KEYS, "run", "game", "ruleset"}


@dataclass(frozen=True)
class Held:
    """What a notebook's study has that no file can: a ruleset or a tactic written in Python."""

    ruleset: Ruleset | None = None
    values: Mapping[str, Any] = field(default_factory=dict)


class Earlier(NamedTuple):
    """A rule or a cell before it was first changed in this sitting, and the file that the change went to."""

    given: Any
    value: Any
    layer: Layer


class Project:
    def __init__(self, folder: Path, held: Held | None = None) -> None:
        self.store, self.held = Store(folder), held or Held()
        self.folder = self.store.folder
        self.earlier: dict[str, Earlier] = {}
        self._studies: dict[str, Spec] = {}
        self._compiled: dict[str, Ruleset] = {}

    def active(self) -> AbstractContextManager[None]:
        """Studies are to be read inside."""
        return playing(self.held.ruleset)

    def toml_files(self) -> list[Path]:
        return sorted(path for path in self.folder.glob("[!.]*.toml") if path.is_file())

    def game_file(self) -> Path | None:
        """game.toml, or else the first file that states a game."""
        games = [
            path for path in self.toml_files() if path.name == GAME_FILE or is_game(layer_at(path).document)
        ]
        return min(games, key=lambda path: path.name != GAME_FILE, default=None)

    def studies(self) -> list[str]:
        layers = [layer_at(path) for path in self.toml_files()]
        plain = [each for each in layers if "sections" not in each.document and not is_game(each.document)]
        asking = [
            each for each in plain if each.path.name == STUDY or _ONLY_IN_STUDIES & each.document.keys()
        ]
        included = {other.path.resolve() for each in asking for other in layers_of(each.path)[:-1]}
        return [each.path.name for each in asking if each.path not in included]

    @property
    def study_name(self) -> str:
        name = self.store.record(STATE).get("study", STUDY)
        return str(name) if self.store.path(name).is_file() else next(iter(self.studies()), STUDY)

    def layers(self) -> list[Layer]:
        return layers_of(self.folder / self.study_name)

    def own_layers(self, table: str) -> list[Layer]:
        """Those that may be given its entries. A game file cannot have a table that Python adds to it."""
        game = self.study().ruleset
        added = find_ruleset(game.like).tables.get(table) if game.like else None
        is_added = added is not None and added is game.tables.get(table)
        return [layer for layer in self.layers() if self.own_name(layer) and not (layer.is_game and is_added)]

    def own_name(self, layer: Layer) -> str | None:
        """None if the workbench may not change the file."""
        name = self.store.name_of(layer.path)
        return None if name is None or name.startswith(PRIVATE) else name

    def study(self) -> Spec:
        """Read again only when a file has changed."""
        stamp, game = stamp_of(path for layer in self.layers() for path in layer.files), self._game_stamp()
        if stamp not in self._studies:
            with playing(self.held.ruleset or self._compiled.get(game)):
                self._studies = {stamp: load(self.folder / self.study_name)}
            self._compiled = {game: self._studies[stamp].ruleset} if game else {}
        spec = self._studies[stamp]
        # Threads cannot share a catalog.
        spec = replace(
            spec, catalogs={name: Catalog(own.table, own.drafts) for name, own in spec.catalogs.items()}
        )
        spec = spec.with_notes(self.store.record(ORIGIN).get("notes", ()))
        return spec.with_changes({spec.schema.key(name): value for name, value in self.held.values.items()})

    def take_as_compiled(self, ruleset: Ruleset) -> None:
        """Spare compiling a game file whose numbers alone have just been changed."""
        self._compiled = {self._game_stamp(): ruleset}

    def _game_stamp(self) -> str:
        *_, study = layers = self.layers()
        games = [layer.path for layer in layers if layer.is_game]
        return stamp_of(games) if games and "ruleset" not in study.document else ""

    def situation(self) -> Situation:
        return Situation(
            self.study(), self.store.record(STATE).get("situations", {}).get(self.study_name, {})
        )

    def check(self) -> None:
        """Refuse a project whose files do not make a study."""
        Rows(self.study())

    def keep(self, situation: Situation) -> None:
        state = self.store.record(STATE)
        situations = state.get("situations", {}) | {self.study_name: situation.chosen}
        self.store.write_record(STATE, state | {"situations": situations})

    def stamp(self) -> str:
        paths = [*self.toml_files(), *(self.folder / name for name in (STATE, BASELINE, HISTORY))]
        return stamp_of([*paths, *(path for layer in self.layers() for path in layer.files)])

    def plainly(self, message: str) -> str:
        """With files named as from the project's folder."""
        return message.replace(f"{self.folder}{os.sep}", "")
