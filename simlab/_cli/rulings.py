"""`simlab rulings`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from simlab._advice.compare.words import scale_notes
from simlab._advice.rulings import columns, frame_of, words
from simlab._balance.rulings import rulings_from
from simlab._balance.rulings_result import Ranking
from simlab._cli.messages import tell_notes
from simlab._cli.options import AnalysisName, Metrics, OptionalStudy, Output, Plugins, Sampling, Workers
from simlab._cli.showing import Shown, show
from simlab._errors import StudyError
from simlab._output.files import write_file
from simlab._protocol.ruleset import Ruleset
from simlab._rulesets.registry import find_ruleset
from simlab._study.text_files import about_to_write

_PLOT_SUFFIXES = (".svg", ".png", ".pdf")


def rulings(
    study: OptionalStudy = None,
    *,
    analysis: AnalysisName = None,
    sampling: Sampling,
    workers: Workers,
    plugins: Plugins,
    output: Output,
    metric: Metrics = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Also draw the tornado plot, as SVG, PNG or PDF.")
    ] = None,
) -> None:
    """Rank the rulings and assumed figures by how far they move a study.

    Each is flipped in turn. CSV, JSON and XLSX also have a row for each flip that moves nothing.
    """
    if plot and plot.suffix.lower() not in _PLOT_SUFFIXES:
        raise StudyError(f"{plot}: cannot tell the format; end the name in {', '.join(_PLOT_SUFFIXES)}")
    output.keep_apart("--plot", plot)
    source: Path | Ruleset | str | None = study or plugins.ruleset(None)
    if source is None:
        raise StudyError("name a STUDY, or a game with --game or --plugin")
    if isinstance(source, str):
        source = find_ruleset(source)
    with about_to_write(plot):
        found = rulings_from(source, analysis, metric or None, asdict(sampling))
    moves = [flip.largest for flip in found.flips if flip.largest and output.is_for_reading]
    notes = [*words.notes_on(found), *(scale_notes(moves) if found.in_points else ())]
    table = Shown(columns(found), words.readable_table(found))
    show(output, [table], words.sentences(found), notes)
    if plot and found.flips:
        write_file(plot, _tornado(found, plot.suffix.lower().lstrip(".")))
    elif plot:
        tell_notes([f"There is nothing to draw, so {plot} was not written."], "warning")


def _tornado(found: Ranking, format: str) -> bytes:
    from simlab._document.prepared import plot_bytes
    from simlab.plot import tornado

    return plot_bytes(tornado(frame_of(found)), format)
