"""`simlab.workbench`."""

from typing import Any

from simlab._errors import import_extra
from simlab._study.loading import Source


def workbench(study: Source | None = None) -> Any:
    """The workbench as an ipywidgets widget, which a notebook shows when a cell ends in it.

    It starts from `study` (a TOML file's path, a dict or a Study), or else from the default ruleset.
    """
    import_extra("ipywidgets", "lab", "The workbench")
    from simlab._lab.page import Page

    return Page({} if study is None else study).widget
