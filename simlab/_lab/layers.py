"""The files that a study is made of, and which of them a change belongs in."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from simlab import _limits as limits
from simlab._errors import StudyError
from simlab._output.files import digest_of
from simlab._protocol.names import folded
from simlab._protocol.ruleset import Ruleset
from simlab._rulesets.registry import BUILT_IN
from simlab._study.catalog import Draft
from simlab._study.games import GAME_FILE
from simlab._study.schema import beside
from simlab._study.sheets.entries import read_entries
from simlab._study.spec import Spec
from simlab._study.text_files import read_toml

SHEETS = "sheets"
"""The folder of loaded sheets. Each has a small TOML file beside it, for a study to include."""
_SHEET_NAME = re.compile(r"\.[a-z]{2,4}(#|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Layer:
    path: Path
    document: Mapping[str, Any]
    """Empty if the file cannot be read."""
    is_game: bool = False

    @property
    def is_loaded_sheet(self) -> bool:
        return self.path.parent.name == SHEETS and any(key.endswith("_file") for key in self.document)

    def sheet(self, table: str) -> Path | None:
        """The sheet that it names. The name may end in #TITLE."""
        name = self.document.get(f"{table}_file")
        return beside(self.path.parent, name) if isinstance(name, str) and name.strip() else None

    def sheet_rows(self, spec: Spec, table: str) -> dict[str, Draft]:
        with suppress(StudyError):
            if sheet := self.sheet(table):
                rows, _ = read_entries(sheet, spec.catalogs[table], spec.schema.reading(table))
                return {folded(row.name): row for row in rows}
        return {}

    @property
    def files(self) -> Iterator[Path]:
        """Itself, its sheets and its rosters."""
        yield self.path
        asked = [
            self.document.get(table) for table in ("scenario", "sweep", "encounters") if not self.is_game
        ]
        rosters = [name for name in _texts(asked) if _SHEET_NAME.search(name)]
        sheets = _texts([value for key, value in self.document.items() if key.endswith("_file")])
        yield from (
            without_title(beside(self.path.parent, name)) for name in [*sheets, *rosters] if name.strip()
        )


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def without_title(sheet: Path) -> Path:
    return sheet if os.path.exists(sheet) else sheet.with_name(sheet.name.partition("#")[0] or sheet.name)


def layer_at(path: Path, *, is_game: bool = False) -> Layer:
    return Layer(path, _document(path, stamp_of([path])), is_game)


@lru_cache(maxsize=256)
def _document(path: Path, stamp: str) -> Mapping[str, Any]:
    try:
        return read_toml(path)[0]
    except StudyError:
        return {}


def stamp_of(paths: Iterable[Path]) -> str:
    """It changes whenever one of the files does, whichever program changed it."""
    marks = []
    for path in paths:
        with suppress(OSError, ValueError):
            status = os.stat(path)
            marks.append((str(path), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return digest_of(ascii(marks).encode())[:16]


def layers_of(study: Path) -> list[Layer]:
    """Later ones win: the game files, the included files, and the study. Broken ones are listed too."""
    top = layer_at(study)
    return [*game_layers(top.document.get("game"), study.parent), *_with_includes(top, {study.resolve()})]


def game_layers(name: Any, folder: Path) -> list[Layer]:
    """A game file, after those that it extends. simlab's own games, which go by a name, are left out."""
    found: list[Layer] = []
    while isinstance(name, str) and name.strip() and len(found) < limits.GAME_FILES.most:
        path = beside(folder, name)
        path = path / GAME_FILE if os.path.isdir(path) else path
        if not os.path.isfile(path):
            break
        found.insert(0, layer_at(path, is_game=True))
        name, folder = found[0].document.get("extends"), path.parent
    return found


def rules_file(ruleset: Ruleset) -> Path | None:
    """The game file behind a ruleset, also a built-in one. None if its rules are Python."""
    own = ruleset.folder / GAME_FILE if ruleset.folder and ruleset.name in BUILT_IN else None
    return ruleset.file or (own if own and own.is_file() else None)


def includes_of(document: Mapping[str, Any]) -> list[str]:
    names = document.get("include", [])
    return [name for name in (names if isinstance(names, list) else [names]) if isinstance(name, str)]


def _with_includes(layer: Layer, seen: set[Path]) -> Iterator[Layer]:
    for name in includes_of(layer.document):
        with suppress(StudyError, ValueError):  # loading the study tells of a name that is no file's
            path = beside(layer.path.parent, name)
            if path.resolve() not in seen and len(seen) <= limits.INCLUDED_FILES.most:
                seen.add(path.resolve())
                yield from _with_includes(layer_at(path), seen)
    yield layer


def home_of(layers: list[Layer]) -> Layer:
    """Where something new goes, so that most studies see it: the game, else house rules, else the study."""
    *under, study = layers
    games = [layer for layer in under if layer.is_game]
    houses = [layer for layer in under if not layer.is_loaded_sheet]
    return (games or houses or [study])[-1]
