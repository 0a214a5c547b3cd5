"""`simlab verify`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from simlab._advice.verify import columns, notes, words
from simlab._balance.verify import MISSED, TOO_CLOSE, verification_of
from simlab._cli.messages import Status
from simlab._cli.options import Output, Plugins, Sampling, Workers
from simlab._cli.showing import Shown, show
from simlab._errors import StudyError
from simlab._study.loading import load


def verify(
    study: Annotated[Path | None, Argument(metavar="STUDY", help="A study with goals.")] = None,
    *,
    sampling: Sampling,
    workers: Workers,
    plugins: Plugins,
    output: Output,
    strict: Annotated[bool, Option("--strict", help="Also exit 1 if a goal is too close to call.")] = False,
) -> None:
    """Check a study's [[goals]], and exit 1 if one is missed."""
    if study is None:
        raise StudyError(
            "goals are kept in a study, not in a game; name a STUDY with [[goals]], "
            'such as metric = "hit_rate" and between = [0.4, 0.7]'
        )
    found = verification_of(sampling.applied(load(study)))
    show(output, [Shown(columns(found), words.readable_table(found))], words.sentences(found), notes(found))
    if found.count(MISSED) or (strict and found.count(TOO_CLOSE)):
        raise Exit(Status.GOAL_MISSED)
