"""`simlab.rebalance`."""

from __future__ import annotations

import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simlab._advice.audit.since import weapon_notes
from simlab._advice.overrides import overridden
from simlab._advice.rebalance import words
from simlab._balance.game_questions import study_of
from simlab._balance.rebalance.results import Rebalanced, dice_names, rebalanced
from simlab._balance.tuning.rules_file import targets, write_rules
from simlab._engine.scheduling import scheduled
from simlab._errors import located
from simlab._protocol.fields import Dice
from simlab._study.audit_plan import each_of
from simlab._study.loading import Source
from simlab._study.spec import Spec

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Rebalancing:
    spec: Spec
    by_die: list[Rebalanced]
    """Each has its `die`, `changes` and `winners`, and `spec` after the changes as `answer.after.spec`."""
    written: list[Path] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def met(self) -> bool:
        return not any(own.answer.unmet for own in self.by_die)

    def changes(self) -> dict[str, list[Any]]:
        return words.change_table(self.by_die)

    def winners(self) -> dict[str, list[Any]]:
        return words.winner_table(self.by_die)

    def sentences_of(self, own: Rebalanced) -> list[str]:
        return list(words.sentences(own, has_goals=bool(self.spec.goals)))

    def sentences(self) -> list[str]:
        return [sentence for own in self.by_die for sentence in self.sentences_of(own)]

    def patch_notes(self, own: Rebalanced) -> list[str]:
        """For players. "Best" is among the weapons that were rebalanced."""
        return weapon_notes(own.changes, own.winners)

    def frame(self) -> pd.DataFrame:
        import pandas as pd

        # As objects, so that a whole number stays whole beside a fraction or a die.
        frame = pd.DataFrame(self.changes(), dtype=object)
        frame.attrs = {
            "met": self.met,
            "winners": self.winners(),
            "written": [str(path) for path in self.written],
            "notes": [*self.sentences(), *self.spec.notes, *self.warnings],
        }
        return frame


def rebalancing_of(spec: Spec, dice: Any = None, write: Any = None) -> Rebalancing:
    """`dice` replace those of [rebalance]. A file is written for each die whose wishes are met."""
    with located("die"):
        asked = each_of(
            Dice().parse, dice if isinstance(dice, list | tuple) else [] if dice is None else [dice]
        )
    paths = [] if write is None else targets(spec, write, [[name] for name in dice_names(spec, asked)])
    found = Rebalancing(spec, rebalanced(spec, asked))
    for own, path in zip(found.by_die, paths, strict=False):
        if not own.answer.unmet:
            owner = own.before.spec if own.ported else spec
            write_rules(owner, own.values, path, [*found.sentences_of(own), *found.patch_notes(own)])
            found.written.append(path)
            found.warnings.extend(overridden(spec, own.values, path))
    return found


def rebalance(
    study: Source | None = None,
    engine: str | None = None,
    trials: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    *,
    die: str | Sequence[str] | None = None,
    write: str | os.PathLike[str] | None = None,
    precision: float | None = None,
    scheduler: str | None = None,
    resume: bool = True,
) -> pd.DataFrame:
    """The smallest change to an armoury that meets the study's [rebalance] table and its [[goals]].

    There is a row for each `key` that changes, with its value `before` and `after`, and its `die` if there
    are several. Each die is ported first. attrs["met"] is whether every wish holds, attrs["notes"] names any
    that clash, and attrs["winners"] is a dict of columns: who wins each situation, before and after.

    `write` names a file of house rules (one for each die). `study` may be just a game file, or a game's name.
    """
    spec = study_of({} if study is None else study)
    spec = spec.with_options(engine=engine, trials=trials, seed=seed, precision=precision)
    with scheduled(jobs, scheduler, resume):
        found = rebalancing_of(spec, die, write)
    for warning in found.warnings:
        warnings.warn(warning, stacklevel=2)
    return found.frame()
