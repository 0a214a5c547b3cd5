"""Write a document to a folder."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from simlab._document import html, markdown, pdf, xlsx
from simlab._document.fonts import missing_from, missing_note
from simlab._document.model import Document, Figure, Table
from simlab._document.outdated import retire
from simlab._document.prepared import Prepared
from simlab._document.typesetting import typesetter
from simlab._errors import StudyError, unknown
from simlab._output.files import publish_files, writing
from simlab._output.progress import progress
from simlab._output.tables import csv_bytes, csv_text

FORMATS = {"html": "index.html", "pdf": "report.pdf", "md": "README.md", "xlsx": "report.xlsx"}


def check_options(formats: Sequence[str], paper: str = "a4") -> None:
    """Refuse an unknown format or paper, or a missing extra. Call it before the slow work of a report."""
    for name in formats:
        if not isinstance(name, str) or name not in FORMATS:
            raise unknown("format", name, FORMATS)
    if not isinstance(paper, str) or paper.lower() not in pdf.PAPERS:
        raise unknown("paper", paper, pdf.PAPERS)
    if "pdf" in formats:
        typesetter()


def publish(
    document: Document,
    folder: Path,
    formats: Sequence[str] = ("html",),
    paper: str = "a4",
    *,
    extras: bool = True,
) -> tuple[list[Path], list[str]]:
    """Write each format into `folder`. Return the path of each one's main file, and any warnings.

    With `extras`, figures/ gets every figure as SVG and 300 dpi PNG, and tables/ every table as CSV.
    """
    check_options(formats, paper)
    prepared = Prepared(document)
    exhibits = list(prepared.stems)
    extra_files: dict[str, bytes] = {}
    groups: dict[str, dict[str, bytes]] = {}
    with progress("Writing the report", len(exhibits) + len(formats)) as advance:
        for exhibit in exhibits:
            if isinstance(exhibit, Figure) and (extras or set(formats) != {"xlsx"}):
                prepared.svg(exhibit)
            if extras:
                extra_files |= _files_of(exhibit, prepared)
            advance(1)
        for name in formats:
            groups[name] = _render(name, prepared, paper.lower(), extras) | extra_files
            advance(1)
    figures = [each for each in exhibits if isinstance(each, Figure) and (extras or set(formats) != {"xlsx"})]
    cautions = missing_note({each for figure in figures for each in missing_from(figure.ax)}, "the figures")
    cautions += missing_note(prepared.missing_in_pdf, "the PDF")
    with writing(folder):
        earlier = retire(folder, FORMATS, groups, partial(_versions, prepared, extra_files))
    publish_files(folder, groups | earlier.groups)
    return [folder / FORMATS[name] for name in groups], cautions + earlier.cautions


def _versions(prepared: Prepared, extra_files: dict[str, bytes], file: str) -> Iterator[bytes]:
    """What this document would put in `file`, under each choice of options that bears on it."""
    if file in extra_files:
        yield extra_files[file]
    elif file == FORMATS["md"]:
        yield from (markdown.render(prepared, link_tables=links) for links in (True, False))
    elif file == FORMATS["pdf"]:
        with suppress(StudyError):  # without the extra, there is no telling
            yield from (pdf.render(prepared, paper) for paper in pdf.PAPERS)
    elif file in FORMATS.values():
        yield (html if file == FORMATS["html"] else xlsx).render(prepared)
    else:
        for exhibit, stem in prepared.stems.items():
            if stem == file.rpartition(".")[0]:
                yield from _files_of(exhibit, prepared).values()


def _files_of(exhibit: Table | Figure, prepared: Prepared) -> dict[str, bytes]:
    stem = prepared.stems[exhibit]
    if isinstance(exhibit, Table):
        return {f"{stem}.csv": csv_bytes(csv_text(exhibit.frame))}
    return {f"{stem}.svg": prepared.svg(exhibit), f"{stem}.png": prepared.png(exhibit)}


def _render(name: str, prepared: Prepared, paper: str, extras: bool) -> dict[str, bytes]:
    if name == "md":
        return prepared.svg_files() | {FORMATS[name]: markdown.render(prepared, link_tables=extras)}
    if name == "pdf":
        return {FORMATS[name]: pdf.render(prepared, paper)}
    return {FORMATS[name]: html.render(prepared) if name == "html" else xlsx.render(prepared)}
