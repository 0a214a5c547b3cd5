"""`simlab.port`."""

from __future__ import annotations

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from simlab._advice.overrides import overridden
from simlab._advice.port import words
from simlab._analysis.tables import framed
from simlab._balance.game_questions import study_of
from simlab._balance.porting.ports import Porting, dice_in, porting_of
from simlab._balance.tuning.rules_file import targets, write_rules
from simlab._engine.scheduling import scheduled
from simlab._study.loading import Source
from simlab._study.spec import Spec

if TYPE_CHECKING:
    import pandas as pd


def port(
    study: Source | None = None,
    to: str | Sequence[str] = (),
    die: str | None = None,
    *,
    plan: str | os.PathLike[str] | None = None,
    write: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    resume: bool = True,
) -> pd.DataFrame:
    """The numbers that make each die of `to` feel like `die`, which is by default the study's.

    The study gives the house rules and the weapons; without one, they are the built-in ones. There is a row
    for each `key` and a column for each die, the old one first. `attrs["errors"]` is a dict of columns with
    the mean and the worst error before and after, and `attrs["notes"]` says the same in words. It also
    names any weapon that rounding leaves outclassed.

    `plan` replaces the ruleset's own port.toml; with neither, what to rescale is worked out from the game.
    `write` names a file of house rules (one for each die). `study` may be just a game file.
    """
    with scheduled(jobs, scheduler, resume):
        porting, written, lost = saved_port(study_of({} if study is None else study), to, die, plan, write)
    for warning in lost:
        warnings.warn(warning, stacklevel=2)
    return framed(
        words.number_table(porting),
        errors=words.error_table(porting),
        written=[str(path) for path in written],
        notes=[*words.sentences(porting), *words.outclassed(porting, porting.ports), *lost],
    )


class Saved(NamedTuple):
    porting: Porting
    written: list[Path]
    warnings: list[str]


def saved_port(spec: Spec, to: Any, die: Any, plan: Any, write: Any) -> Saved:
    dice = dice_in(to)
    paths = [] if write is None else targets(spec, write, [[each.name] for each in dice])
    porting, lost = porting_of(spec, dice, die, plan), []
    for ported, target in zip(porting.ports, paths, strict=False):
        values = {**ported.settings, **ported.numbers}
        comments = [*words.sentences_of(porting, ported), *words.outclassed(porting, [ported])]
        write_rules(porting.spec, values, target, comments)
        lost += overridden(porting.spec, values, target)
    return Saved(porting, paths, lost)
