"""`simlab report`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from simlab._cli.messages import tell_notes
from simlab._cli.options import Includes, Plugins, RulesetName, Sampling, Workers
from simlab._errors import StudyError
from simlab._output.cells import printable
from simlab._output.files import folder_named
from simlab._output.tables import print_utf8


def report(
    plan: Annotated[
        Path | None, Argument(metavar="[PLAN]", help="A plan or a study; by default, one made for the game.")
    ] = None,
    *,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write to.")] = Path("report"),
    format: Annotated[
        list[str] | None, Option(metavar="html|pdf|md|xlsx", help="By default, html. Repeatable.")
    ] = None,
    paper: Annotated[str, Option(metavar="a4|letter|a5", help="The PDF's page size.")] = "a4",
    no_extras: Annotated[
        bool, Option("--no-extras", help="Leave out the separate SVG, PNG and CSV files.")
    ] = False,
    print_plan: Annotated[
        bool, Option("--print-plan", help="Print the default plan, to copy and edit, and stop.")
    ] = False,
    ruleset: RulesetName = None,
    include: Includes = None,
    sampling: Sampling,
    workers: Workers,
    plugins: Plugins,
) -> None:
    """Write a balance report.

    It opens with a page of findings, and then gives the evidence, rulebook inserts and the method.
    """
    from simlab._report.api import DEFAULT_FOLDER, check_output, write_report
    from simlab._report.plan import Overrides
    from simlab._report.sources import default_plan_text, read_plan

    game = ruleset if plan and not plugins.game else plugins.ruleset(ruleset)
    overrides = Overrides(include or (), asdict(sampling))
    if print_plan:
        if plan:
            raise StudyError("--print-plan prints the default plan; leave PLAN out")
        print_utf8(default_plan_text(game, overrides))
        return
    folder, formats = folder_named(out, DEFAULT_FOLDER), format or ["html"]
    check_output(folder, formats, paper)
    read = read_plan(plan, game, overrides)
    written, cautions = write_report(read, folder, formats, paper, extras=not no_extras)
    for path in written:
        print_utf8(f"{printable(str(path))}\n")
    tell_notes(cautions, "warning")
