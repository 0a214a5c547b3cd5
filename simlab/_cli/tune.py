"""`simlab tune`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from simlab._advice.tune import tuning_of
from simlab._cli.messages import Status, tell_notes
from simlab._cli.options import Output, Plugins, Sampling, StudyFile, Workers
from simlab._cli.showing import Shown, check_table, show
from simlab._study.loading import load

TABLES = ("changes", "goals", "runners-up")


def tune(
    study: StudyFile,
    sampling: Sampling,
    workers: Workers,
    plugins: Plugins,
    output: Output,
    write: Annotated[
        Path | None, Option(metavar="RULES", help="Save the answer as a file for studies to include.")
    ] = None,
    per: Annotated[
        list[str] | None,
        Option(metavar="KEY", help="Find separate numbers for each value of this swept key. Repeatable."),
    ] = None,
    budget: Annotated[int | None, Option(metavar="N", help="The most candidates to try.")] = None,
    table: Annotated[str | None, Option(metavar="|".join(TABLES), help="Give only this table.")] = None,
) -> None:
    """Find the smallest change that meets a study's [[goals]].

    The [tune] table says which numbers may change. The exit status is 1 if the goals are not met.
    """
    output.keep_apart("--write", write)
    check_table(table, TABLES)
    tuning = tuning_of(sampling.applied(load(study)), per=per or None, budget=budget, write=write)
    changes = tuning.changes()
    tables = [
        Shown(changes, {name: cells for name, cells in changes.items() if name not in ("met", "optimal")}),
        Shown(tuning.goals(), tuning.readable_goals()),
        Shown(tuning.runners_up(), tuning.readable_runners_up()),
    ]
    wrote = [f"Wrote {path}." for path in tuning.written]
    show(output, [tables[TABLES.index(table)]] if table else tables, [*tuning.sentences(), *wrote])
    tell_notes(tuning.warnings, "warning")
    if not tuning.met:
        raise Exit(Status.GOAL_MISSED)
