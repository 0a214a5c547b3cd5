"""`simlab compare`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from simlab._balance import compare_words
from simlab._balance.compare import comparison_of
from simlab._cli.messages import tell_notes
from simlab._cli.options import Output, Plugins, Sampling, Workers
from simlab._output.tables import chosen_format

Metrics = Annotated[
    list[str] | None, Option("--metric", metavar="NAME", help="Look at this metric only. Repeatable.")
]


def compare(
    old: Annotated[Path, Argument(metavar="OLD", help="A study's TOML file.")],
    new: Annotated[Path, Argument(metavar="NEW", help="Another study, or house rules to lay over OLD.")],
    sampling: Sampling,
    workers: Workers,
    plugins: Plugins,
    output: Output,
    metric: Metrics = None,
    every: Annotated[bool, Option("--all", help="Also list the figures that do not change.")] = False,
) -> None:
    """Show what a change of rules does, row by row and largest first.

    Sampled differences are paired, and luck is not counted as change. CSV, JSON and XLSX hold every figure.
    """
    output.spare(old, new)
    comparison = comparison_of(old, new, metric or None, asdict(sampling))
    if is_for_reading(output):
        output.table(compare_words.readable_table(comparison, comparison.moves(changed_only=not every)))
    else:
        output.table(comparison.columns())
    tell_notes([compare_words.summary(comparison), *comparison.notes])


def is_for_reading(output: Output) -> bool:
    return chosen_format(output.format, output.out) in ("table", "md")
