"""`simlab.report`."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from simlab._analysis.asking import chosen_ruleset
from simlab._document.drawing import without_glyph_warnings
from simlab._document.model import Note
from simlab._document.publish import FORMATS, check_options, publish
from simlab._engine.scheduling import scheduled
from simlab._errors import StudyError, quoted
from simlab._output.files import check_folder, folder_named
from simlab._report.building import document_of
from simlab._report.plan import Overrides, Plan
from simlab._report.sources import read_plan
from simlab._study.games import playing
from simlab._study.loading import Source

DEFAULT_FOLDER = "report"


def report(
    plan: Source | None = None,
    out: str | os.PathLike[str] = DEFAULT_FOLDER,
    format: str | Sequence[str] = "html",
    *,
    paper: str = "a4",
    ruleset: str | None = None,
    game: str | os.PathLike[str] | None = None,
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
    `ruleset` is used, or one is made for `game`: a game file, or a starter's name. A `game` also replaces the
    one that a plan or a study names. `format` is "html", "pdf", "md" or "xlsx", or a list of them. `include`
    names files of house rules. With `extras`, every figure also comes as SVG and PNG, and every table as CSV.
    The other options are `run`'s, and apply to every section.
    """
    folder, formats, files = folder_named(out, DEFAULT_FOLDER), as_list(format), house_rules(include)
    run = {"engine": engine, "trials": trials, "seed": seed, "precision": precision}
    check_output(folder, formats, paper)
    try:
        extras = bool(extras)
    except (TypeError, ValueError):
        raise StudyError(
            f"extras: a {type(extras).__name__} is not true or false; give one of them"
        ) from None
    chosen = chosen_ruleset(ruleset, game)
    with playing(None if game is None else chosen), scheduled(jobs, scheduler):
        read = read_plan(plan, chosen, Overrides(files, run))
        written, cautions = write_report(read, folder, formats, paper, extras=extras)
    for caution in cautions:
        warnings.warn(caution, stacklevel=2)
    return written


def house_rules(include: Any) -> list[Any]:
    files = as_list(include)
    for file in files:
        if not isinstance(file, str | os.PathLike):
            raise StudyError(f'include: {quoted(file)} is not the name of a file, such as "house.toml"')
    return files


def as_list(given: Any) -> list[Any]:
    if isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping):
        return list(given)
    return [] if given is None else [given]


def check_output(folder: Path, formats: Sequence[str], paper: str) -> None:
    if not formats:
        raise StudyError("name at least one format, such as html")
    check_options(formats, paper)
    check_folder(folder, [FORMATS[name] for name in formats])


def write_report(
    plan: Plan, folder: Path, formats: Sequence[str], paper: str, *, extras: bool
) -> tuple[list[Path], list[str]]:
    """The main files, and the warnings that stand in them or came of writing them."""
    with without_glyph_warnings():
        document = document_of(plan)
    blocks = (block for section in document.sections for block in section.blocks)
    cautions = [block.text for block in blocks if isinstance(block, Note) and block.warning]
    written, more = publish(document, folder, list(dict.fromkeys(formats)), paper, extras=extras)
    return written, cautions + more
