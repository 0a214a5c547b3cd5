"""`simlab.book`."""

import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from simlab._analysis.asking import chosen_ruleset
from simlab._balance.game_questions import study_of
from simlab._book.building import Builder
from simlab._book.markdown import book_markdown, piece_markdown, table_csv
from simlab._book.model import Book, Table
from simlab._book.pdf import families_of, typeset
from simlab._book.plan import read_book
from simlab._book.theme import Theme, read_theme
from simlab._document.fonts import missing_note
from simlab._document.outdated import retire
from simlab._document.stems import distinct_stems
from simlab._engine.scheduling import scheduled
from simlab._errors import StudyError, located, quoted, unknown
from simlab._output.files import check_folder, folder_named, publish_files, writing
from simlab._protocol.fields import Boolean
from simlab._report.api import as_list, house_rules
from simlab._report.plan import Overrides
from simlab._study.games import playing
from simlab._study.loading import Source, Study

FORMATS = {"pdf": "book.pdf", "md": "book.md"}
DEFAULT_FOLDER = "book"


def book(
    study: Source | None = None,
    out: str | os.PathLike[str] = DEFAULT_FOLDER,
    format: str | Sequence[str] = tuple(FORMATS),
    *,
    die: str | Sequence[str] | None = None,
    paper: str | None = None,
    greyscale: bool | None = None,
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
    """Write pages for a rulebook into the folder `out`, and return the path of each format's main file.

    `study` gives the rules and tables, and may have a [book] and a [theme]; it may be just a game file. `die`
    is one die or a list, each of which gets its own numbers. `format` is "pdf", "md" or both. `paper` is a
    name such as "a5", or a size such as "6x9" or "170x240mm". With `extras`, each table, figure and card also
    comes in files of its own. The other options are `report`'s.
    """
    overrides = Overrides(
        house_rules(include), {"engine": engine, "trials": trials, "seed": seed, "precision": precision}
    )
    chosen = chosen_ruleset(ruleset, game)
    with located("greyscale"):
        grey = None if greyscale is None else Boolean().parse(greyscale)
    with located("extras"):
        extras = Boolean().parse(extras)
    with playing(None if game is None else chosen), scheduled(jobs, scheduler):
        written, _, cautions = write_book(
            study, chosen, overrides, out, as_list(format), die, paper, grey, extras
        )
    for caution in cautions:
        warnings.warn(caution, stacklevel=2)
    return written


def write_book(
    source: Source | None,
    ruleset: Any,
    overrides: Overrides,
    out: object,
    formats: Sequence[str],
    dice: Any,
    paper: Any,
    greyscale: bool | None,
    extras: bool,
) -> tuple[list[Path], list[str], list[str]]:
    """The main files, the notes for the designer, and the warnings."""
    folder = folder_named(out, DEFAULT_FOLDER)
    for name in formats or [""]:
        if not isinstance(name, str) or name not in FORMATS:
            raise unknown("format", name, FORMATS)
    check_folder(folder, [FORMATS[name] for name in formats])
    bare = {} if ruleset is None else {"ruleset": ruleset}
    study = overrides.included(study_of(bare if source is None else source)).with_options(**overrides.run)
    if ruleset is not None and (name := study_of(bare).ruleset.name) != study.ruleset.name:
        raise StudyError(f"this study is for {quoted(study.ruleset.name)}, not {quoted(name)}; name only one")
    Study(study)
    with located(study.path):
        plan, theme = read_book(study), read_theme(study, paper, greyscale)
        if "pdf" in formats:
            families_of(theme)
        builder = Builder(study, plan, dice)
        made = builder.book()
    cautions = _publish(made, theme, folder, list(dict.fromkeys(formats)), extras)
    return (
        [folder / FORMATS[name] for name in dict.fromkeys(formats)],
        builder.notes,
        [*study.notes, *cautions],
    )


def _publish(made: Book, theme: Theme, folder: Path, formats: Sequence[str], extras: bool) -> list[str]:
    listed = list(made.pieces())
    pieces = dict(zip(distinct_stems(each[:2] for each in listed), (each[2] for each in listed), strict=True))
    cautions: list[str] = []

    @cache
    def files_of(format: str, extras: bool) -> dict[str, bytes]:
        own = pieces if extras else {}
        files = {f"{stem}.csv": table_csv(piece) for stem, piece in own.items() if isinstance(piece, Table)}
        if format == "md":
            return (
                files
                | {f"{stem}.md": piece_markdown(piece) for stem, piece in own.items()}
                | {FORMATS[format]: book_markdown(made)}
            )
        typeset_files, missing = typeset(made, theme, own)
        cautions.extend(missing_note(missing, "the PDF") if format in formats else ())
        return files | {name or FORMATS[format]: content for name, content in typeset_files.items()}

    def versions(file: str) -> Iterator[bytes]:
        """What a file of an earlier run would now hold."""
        with suppress(StudyError):  # without the pdf extra, there is no telling
            own = files_of("pdf" if file.endswith((".pdf", ".svg")) else "md", file not in FORMATS.values())
            yield from [own[file]] if file in own else []

    groups = {f"book {name}": files_of(name, extras) for name in formats}
    with writing(folder):
        earlier = retire(folder, {f"book {name}": main for name, main in FORMATS.items()}, groups, versions)
    publish_files(folder, groups | earlier.groups)
    return cautions + earlier.cautions
