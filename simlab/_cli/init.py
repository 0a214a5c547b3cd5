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
_HOUSE_RULES = b'include = ["house.toml"]'


def init(folder: Annotated[Path, Argument(metavar="DIR", help="It is made if it does not exist.")]) -> None:
    """Make a starter folder of files to edit.

    It holds a study, house rules, a weapon sheet, goals, a report plan and the notebooks. A file that is
    already there is left as it is.
    """
    if folder.is_file():
        raise StudyError(f"{folder}: this is a file; name a folder")
    for name, content in _files().items():
        if create_file(folder / name, content):
            print_utf8(f"{printable(str(folder / name))}\n")
        else:
            tell_notes([f"{folder / name} is already there, and was left as it is"])
    tell_notes([f"start with: simlab run {folder / 'study.toml'}"])


def _files() -> dict[str, bytes]:
    # A wheel carries the notebooks inside the package. In a checkout they lie beside it.
    shipped = _STARTER / "notebooks"
    notebooks = shipped if shipped.is_dir() else _PACKAGE.parent / "notebooks"
    own = [path for path in sorted(_STARTER.iterdir()) if path.suffix in (".toml", ".csv")]
    plan = (_PACKAGE / "_rulesets" / "ruins" / "report.toml").read_bytes()
    return {
        **{path.name: path.read_bytes() for path in own},
        "report.toml": plan.replace(b"# " + _HOUSE_RULES, _HOUSE_RULES, 1),
        **{f"notebooks/{path.name}": path.read_bytes() for path in sorted(notebooks.glob("*.ipynb"))},
    }
