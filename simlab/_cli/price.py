"""`simlab price`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from simlab._advice.price import columns, notes_on, prices_of, readable_table, sentences
from simlab._balance.game_questions import study_of
from simlab._cli.options import Output, Plugins, RulesetName, Sampling, Workers, study_document
from simlab._cli.showing import Shown, show
from simlab._errors import StudyError


def price(
    study: Annotated[
        Path | None,
        Argument(metavar="[STUDY]", help="A study or a game file; by default, the built-in game."),
    ] = None,
    *,
    anchor: Annotated[
        str | None, Option(metavar="NAME=POINTS", help="One entry's price, which sets the scale.")
    ] = None,
    table: Annotated[
        str | None, Option(metavar="NAME", help="What to price: weapons (the default) or profiles.")
    ] = None,
    ruleset: RulesetName = None,
    sampling: Sampling,
    workers: Workers,
    plugins: Plugins,
    output: Output,
) -> None:
    """Price each weapon or profile, so that equal points make an even fight."""
    if study and ruleset:
        raise StudyError("a study names its own ruleset; leave --ruleset out")
    spec = sampling.applied(study_of(study or study_document(ruleset=plugins.ruleset(ruleset))))
    found = prices_of(spec, anchor, table)
    show(output, [Shown(columns(found), readable_table(found))], sentences(found), notes_on(found))
