"""`simlab.workbench`."""

import os
from typing import Any

from simlab._errors import import_extra
from simlab._lab.opening import Opening
from simlab._study.loading import Source


def workbench(study: Source | None = None, *, game: str | os.PathLike[str] | None = None) -> Any:
    """The workbench as an ipywidgets widget, which a notebook shows when a cell ends in it.

    `study` is a project's folder, whose files it edits; or a study (a TOML file's path, a dict or a Study),
    which it never changes. `game` is a game file or a starter's name, and replaces the one that the study
    names. With neither, it offers the built-in games and the starters.
    """
    for module in ("ipywidgets", "anywidget"):
        import_extra(module, "lab", "The workbench in a notebook")
    from simlab._lab.widget import WorkbenchWidget
    from simlab._lab.workbench import Workbench

    return WorkbenchWidget(Workbench(Opening(study, game)))
