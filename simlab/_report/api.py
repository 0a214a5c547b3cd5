"""`simlab.report`."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path

from simlab._document.model import Note
from simlab._document.publish import FORMATS, check_options, publish
from simlab._engine.scheduling import scheduled
from simlab._errors import StudyError
from simlab._output.files import MANIFEST
from simlab._report.building import document_of
from simlab._report.plan import Overrides, Plan
from simlab._report.sources import read_plan
from simlab._study.loading import Source

DEFAULT_FOLDER = "report"


def report(
    plan: Source | None = None,
    out: str | os.PathLike[str] = DEFAULT_FOLDER,
    format: str | Sequence[str] = "html",
    *,
    paper: str = "a4",
    ruleset: str | None = None,
    include: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] = (),
    extras: bool = True,
    engine: str | None = None,
    trials: int | None = None,
    seed: int | None = None,
    precision: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> list[Path]:
    """Write a balance report into the folder `out`, and return the path of each format's main file.

    `plan` is a plan or a study (a TOML file's path, a dict or a Study); without one, the default plan of
    `ruleset` is used. `format` is "html", "pdf", "md" or "xlsx", or a list of them. `include` names files of
    house rules. With `extras`, every figure also comes as SVG and PNG, and every table as CSV. The other
    options are `run`'s, and apply to every section.
    """
    formats = [format] if isinstance(format, str) else list(format)
    files = [include] if isinstance(include, str | os.PathLike) else list(include)
    run = {"engine": engine, "trials": trials, "seed": seed, "precision": precision}
    check_output(Path(out), formats, paper)
    read = read_plan(plan, ruleset, Overrides(files, run))
    with scheduled(jobs, scheduler):
        written, cautions = write_report(read, Path(out), formats, paper, extras=extras)
    for caution in cautions:
        warnings.warn(caution, stacklevel=2)
    return written


def check_output(folder: Path, formats: Sequence[str], paper: str) -> None:
    if not formats:
        raise StudyError("name at least one format, such as html")
    check_options(formats, paper)
    for place in (folder, *folder.parents):
        if place.exists() and not place.is_dir():
            raise StudyError(f"{place}: this is a file, and a report needs a folder; choose another name")
    for path in (folder / FORMATS[name] for name in formats):
        if path.exists() and not (folder / MANIFEST).exists():
            raise StudyError(f"{path}: this was not written by simlab; move it, or choose another folder")


def write_report(
    plan: Plan, folder: Path, formats: Sequence[str], paper: str, *, extras: bool
) -> tuple[list[Path], list[str]]:
    """The main files, and the warnings that stand in them."""
    document = document_of(plan)
    blocks = (block for section in document.sections for block in section.blocks)
    cautions = [block.text for block in blocks if isinstance(block, Note) and block.warning]
    return publish(document, folder, list(dict.fromkeys(formats)), paper, extras=extras), cautions
