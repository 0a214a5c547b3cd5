"""`simlab init`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from simlab._cli.messages import tell_notes
from simlab._errors import StudyError
from simlab._output.cells import printable
from simlab._output.files import create_file
from simlab._output.tables import print_utf8

_PACKAGE = Path(__file__).parents[1]
_STARTER = _PACKAGE / "_starter"


def init(folder: Annotated[Path, Argument(metavar="DIR", help="It is made if it does not exist.")]) -> None:
    """Make a starter folder of files to edit.

    It holds a study, house rules, a weapon sheet, goals, a report plan and the notebooks. A file that is
    already there is left as it is.
    """
    if folder.is_file():
        raise StudyError(f"{folder}: this is a file; name a folder")
    for name, source in _sources().items():
        if create_file(folder / name, source.read_bytes()):
            print_utf8(f"{printable(str(folder / name))}\n")
        else:
            tell_notes([f"{folder / name} is already there, and was left as it is"])
    tell_notes([f"start with: simlab run {folder / 'study.toml'}"])


def _sources() -> dict[str, Path]:
    # A wheel carries the notebooks inside the package. In a checkout they lie beside it.
    shipped = _STARTER / "notebooks"
    notebooks = shipped if shipped.is_dir() else _PACKAGE.parent / "notebooks"
    return {
        **{path.name: path for path in sorted(_STARTER.iterdir()) if path.suffix in (".toml", ".csv")},
        "report.toml": _PACKAGE / "_rulesets" / "ruins" / "report.toml",
        **{f"notebooks/{path.name}": path for path in sorted(notebooks.glob("*.ipynb"))},
    }
