"""Write a document to a folder."""

from collections.abc import Sequence
from pathlib import Path

from simlab._document import html, markdown, pdf, xlsx
from simlab._document.model import Document, Figure, Table
from simlab._document.prepared import Prepared
from simlab._errors import unknown
from simlab._output.files import publish_files
from simlab._output.progress import progress
from simlab._output.tables import csv_bytes, csv_text

FORMATS = {"html": "index.html", "pdf": "report.pdf", "md": "README.md", "xlsx": "report.xlsx"}


def check_options(formats: Sequence[str], paper: str = "a4") -> None:
    """Refuse an unknown format or paper, or a missing extra. Call it before the slow work of a report."""
    for name in formats:
        if name not in FORMATS:
            raise unknown("format", name, FORMATS)
    if paper.lower() not in pdf.PAPERS:
        raise unknown("paper", paper, pdf.PAPERS)
    if "pdf" in formats:
        pdf.typesetter()


def publish(
    document: Document,
    folder: Path,
    formats: Sequence[str] = ("html",),
    paper: str = "a4",
    *,
    extras: bool = True,
) -> list[Path]:
    """Write each format into `folder`, and return the path of each one's main file.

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
    publish_files(folder, groups)
    return [folder / FORMATS[name] for name in groups]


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
