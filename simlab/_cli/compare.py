"""`simlab compare`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from simlab._advice.compare import words
from simlab._advice.compare.notes import notes_on
from simlab._balance.compare import comparison_of
from simlab._balance.game_questions import game_in
from simlab._cli.options import AnalysisName, Metrics, Output, Plugins, Sampling, Workers
from simlab._cli.showing import Shown, show
from simlab._errors import StudyError


def compare(
    old: Annotated[Path, Argument(metavar="OLD", help="A study, or a game file.")],
    new: Annotated[
        Path,
        Argument(metavar="NEW", help="Another study, house rules to lay over OLD, or another game file."),
    ],
    sampling: Sampling,
    workers: Workers,
    plugins: Plugins,
    output: Output,
    metric: Metrics = None,
    analysis: AnalysisName = None,
    every: Annotated[bool, Option("--all", help="Also list the figures that do not change.")] = False,
) -> None:
    """Show what a change of rules does, row by row and largest first.

    Sampled differences are paired, and luck is not counted as change. CSV, JSON and XLSX hold every figure.
    """
    if plugins.game and game_in(old):
        raise StudyError("OLD is a game file already; leave out --game")
    comparison = comparison_of(old, new, metric or None, asdict(sampling), analysis)
    moves = comparison.moves(changed_only=not every) if output.is_for_reading else []
    table = Shown(comparison.columns(), words.readable_table(comparison, moves))
    notes = [*notes_on(comparison), *words.scale_notes(moves)]
    show(output, [table], words.sentences(comparison), notes)
