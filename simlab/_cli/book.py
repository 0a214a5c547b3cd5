"""`simlab book`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from simlab._cli.messages import tell_notes
from simlab._cli.options import Includes, Plugins, RulesetName, Sampling, Workers
from simlab._output.cells import printable
from simlab._output.tables import print_utf8


def book(
    study: Annotated[
        Path | None,
        Argument(metavar="[STUDY]", help="A study, for its rules, [book] and [theme]; or a game file."),
    ] = None,
    *,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write to.")] = Path("book"),
    die: Annotated[
        list[str] | None, Option("--die", metavar="DIE", help="A die to give numbers for. Repeatable.")
    ] = None,
    paper: Annotated[
        str | None, Option(metavar="SIZE", help="Such as a4 (the default), letter, 6x9 or 170x240mm.")
    ] = None,
    format: Annotated[
        list[str] | None, Option(metavar="pdf|md", help="By default, both. Repeatable.")
    ] = None,
    greyscale: Annotated[bool, Option("--greyscale", "--grayscale", help="Use no colour.")] = False,
    no_extras: Annotated[
        bool, Option("--no-extras", help="Leave out the separate file for each table, figure and card.")
    ] = False,
    ruleset: RulesetName = None,
    include: Includes = None,
    sampling: Sampling,
    workers: Workers,
    plugins: Plugins,
) -> None:
    """Write pages for the rulebook.

    Target numbers, modifiers, weapons, a game master's sheet for each die, and weapon cards.
    """
    from simlab._book.api import FORMATS, write_book
    from simlab._report.plan import Overrides

    game = ruleset if study and not plugins.game else plugins.ruleset(ruleset)
    overrides, formats = Overrides(include or (), asdict(sampling)), format or list(FORMATS)
    written, notes, cautions = write_book(
        study, game, overrides, out, formats, die or None, paper, greyscale or None, not no_extras
    )
    for path in written:
        print_utf8(f"{printable(str(path))}\n")
    tell_notes(notes)
    tell_notes(cautions, "warning")
