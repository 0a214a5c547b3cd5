"""`simlab edge`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from simlab._balance.edge import policy_results, worth_results
from simlab._cli.options import Output, Plugins, Workers
from simlab._cli.settings import Question

By = Annotated[
    list[str] | None,
    Option(
        metavar="NAME", help="Split the policy by edge (the default), wounds or enemy_wounds. Repeatable."
    ),
]


def edge(
    study: Annotated[Path | None, Argument(metavar="STUDY", help="A study of a duel.")] = None,
    *,
    plugins: Plugins,
    workers: Workers,
    output: Output,
    worth: Annotated[
        bool, Option("--worth", help="List what each point adds to the win rate instead.")
    ] = False,
    by: By = None,
) -> None:
    """Show how best play spends Edge, or what your own game spends, in a duel."""
    spec = Question().spec(study, plugins)
    output.results(worth_results(spec) if worth else policy_results(spec, by or ["edge"]))
