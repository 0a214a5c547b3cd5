"""`simlab port`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from simlab._advice.port import saved_port, words
from simlab._balance.game_questions import study_of
from simlab._cli.messages import tell_notes
from simlab._cli.options import Output, Plugins, RulesetName, Workers, study_document
from simlab._cli.showing import Shown, check_table, show
from simlab._errors import StudyError

TABLES = ("numbers", "errors")


def port(
    study: Annotated[
        Path | None,
        Argument(metavar="[STUDY]", help="A study or house rules; by default, the built-in game."),
    ] = None,
    *,
    to: Annotated[list[str], Option(metavar="DIE", help="A die to port to. Repeatable.")],
    die: Annotated[
        str | None, Option("--from", metavar="DIE", help="The die to match; by default, the study's.")
    ] = None,
    write: Annotated[
        Path | None, Option(metavar="RULES", help="Save each die's numbers as a file for studies to include.")
    ] = None,
    plan: Annotated[
        Path | None, Option(metavar="FILE", help="What to rescale and judge by, if not the ruleset's choice.")
    ] = None,
    table: Annotated[str | None, Option(metavar="|".join(TABLES), help="Give only this table.")] = None,
    ruleset: RulesetName = None,
    workers: Workers,
    plugins: Plugins,
    output: Output,
) -> None:
    """Find the numbers that make another die feel the same."""
    output.keep_apart("--write", write)
    check_table(table, TABLES)
    if study and ruleset:
        raise StudyError("a study names its own ruleset; leave --ruleset out")
    spec = study_of(study or study_document(ruleset=plugins.ruleset(ruleset)))
    porting, written, lost = saved_port(spec, to, die, plan, write)
    numbers = words.number_table(porting)
    tables = [Shown(numbers, numbers), Shown(words.error_table(porting), words.readable_errors(porting))]
    wrote = [f"Wrote {path}." for path in written]
    show(output, [tables[TABLES.index(table)]] if table else tables, [*words.sentences(porting), *wrote])
    tell_notes([*words.outclassed(porting, porting.ports), *lost], "warning")
