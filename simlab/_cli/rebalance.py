"""`simlab rebalance`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from simlab._advice.rebalance import rebalancing_of
from simlab._balance.game_questions import study_of
from simlab._cli.messages import Status, tell_notes
from simlab._cli.options import Output, Plugins, RulesetName, Sampling, Workers, study_document
from simlab._cli.showing import Shown, check_table, show
from simlab._errors import StudyError

TABLES = ("changes", "winners")


def rebalance(
    sampling: Sampling,
    workers: Workers,
    plugins: Plugins,
    output: Output,
    study: Annotated[
        Path | None, Argument(metavar="[STUDY]", help="Gives the rules, the weapons and a [rebalance] table.")
    ] = None,
    ruleset: RulesetName = None,
    die: Annotated[
        list[str] | None,
        Option("--die", metavar="DIE", help="Port to this die, and find its numbers. Repeatable."),
    ] = None,
    write: Annotated[
        Path | None, Option(metavar="RULES", help="Save each die's numbers as a file for studies to include.")
    ] = None,
    table: Annotated[str | None, Option(metavar="|".join(TABLES), help="Give only this table.")] = None,
) -> None:
    """Find the smallest change that balances an armoury.

    Afterwards no weapon is outclassed in its class, each wins its niche, and kill rates are in band.
    The exit status is 1 if that cannot be done.
    """
    output.keep_apart("--write", write)
    check_table(table, TABLES)
    if study and ruleset:
        raise StudyError(f"{study}: a study names its own ruleset; remove --ruleset")
    spec = sampling.applied(study_of(study or study_document(ruleset=plugins.ruleset(ruleset))))
    found = rebalancing_of(spec, die, write)
    tables = [Shown(columns, columns) for columns in (found.changes(), found.winners())]
    wrote = [f"Wrote {path}." for path in found.written]
    show(output, [tables[TABLES.index(table)]] if table else tables, [*found.sentences(), *wrote], spec.notes)
    tell_notes(found.warnings, "warning")
    if not found.met:
        raise Exit(Status.GOAL_MISSED)
