"""`simlab init`."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from simlab._cli.messages import tell_notes
from simlab._errors import StudyError, quoted
from simlab._output.cells import printable
from simlab._output.files import create_file
from simlab._output.prose import listed
from simlab._output.tables import print_utf8
from simlab._protocol.names import folded
from simlab._rulesets.registry import BUILT_IN
from simlab._study.games import GAME_FILE, GAMES, STARTERS, copy_of, starter_names
from simlab._study.loading import DEFAULT_RULESET

_PACKAGE = Path(__file__).parents[1]
_FOR_BUILT_IN = _PACKAGE / "_starter"
_HOUSE_RULES = b'include = ["house.toml"]'
_OWN_GAME = b'game = "game.toml"'


def _names() -> list[str]:
    return [*starter_names(), *BUILT_IN]


def init(
    folder: Annotated[Path, Argument(metavar="DIR", help="It is made if it does not exist.")],
    like: Annotated[
        str | None, Option(metavar="NAME", help=f"The game to copy: {', '.join(_names())}.")
    ] = None,
) -> None:
    """Make a starter folder of files to edit.

    With --like, it holds a game to make your own, as game.toml, and studies of it. Without, it holds a study,
    house rules, a weapon sheet, goals and a report plan for ruins as it stands, and the notebooks. A file
    that is already there is left as it is.
    """
    if folder.is_file():
        raise StudyError(f"{folder}: this is a file; name a folder")
    files = _files_for(DEFAULT_RULESET) if like is None else _with_game(_starter_named(like))
    for name, content in files.items():
        if create_file(folder / name, content):
            print_utf8(f"{printable(str(folder / name))}\n")
        else:
            tell_notes([f"{folder / name} is already there, and was left as it is"])
    notes = [f"start with: simlab run {_typed(folder / 'study.toml')}"]
    if like is not None:
        notes += [
            f"change the game in any text editor: it is all in {folder / GAME_FILE}",
            f"then see it whole: simlab report --game {_typed(folder / GAME_FILE)}",
        ]
    if like is None:
        others = listed(_names(), last=" or ")
        notes.append(f"these files are for {DEFAULT_RULESET}; for a game of your own, add --like {others}")
    tell_notes(notes)


def _starter_named(like: str) -> str:
    for name in _names():
        if folded(name) == folded(like):
            return name
    raise StudyError(f"--like: there is no starter {quoted(like)}; choose {listed(_names(), last=' or ')}")


def _typed(path: Path) -> str:
    """Double quotes keep a name whole in every shell."""
    return f'"{path}"' if re.search(r"[\s'&();]", str(path)) else str(path)


def _files_in(folder: Path) -> dict[str, bytes]:
    own = [path for path in sorted(folder.iterdir()) if path.suffix in (".toml", ".csv")]
    return {path.name: path.read_bytes() for path in own}


def _with_game(name: str) -> dict[str, bytes]:
    if name not in BUILT_IN:
        return _files_in(STARTERS / name)
    files = _files_for(name)
    for study in files.keys() & {"study.toml", "goals.toml"}:
        files[study] = files[study].replace(_HOUSE_RULES, _OWN_GAME + b"\n" + _HOUSE_RULES, 1)
    files["report.toml"] = files["report.toml"].replace(f'ruleset = "{name}"'.encode(), _OWN_GAME, 1)
    return {GAME_FILE: copy_of(name).encode(), **files}


def _files_for(built_in: str) -> dict[str, bytes]:
    # A wheel carries the notebooks inside the package. In a checkout they lie beside it.
    shipped = _FOR_BUILT_IN / "notebooks"
    folder = shipped if shipped.is_dir() else _PACKAGE.parent / "notebooks"
    notebooks = sorted(folder.glob("*.ipynb")) if built_in == DEFAULT_RULESET else []
    plan = (GAMES / built_in / "report.toml").read_bytes()
    return {
        **_files_in(_FOR_BUILT_IN / built_in),
        "report.toml": plan.replace(b"# " + _HOUSE_RULES, _HOUSE_RULES, 1),
        **{f"notebooks/{path.name}": path.read_bytes() for path in notebooks},
    }
