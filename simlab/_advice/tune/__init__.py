"""`simlab.tune`, and its result as tables and sentences."""

from __future__ import annotations

import math
import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simlab._advice.overrides import overridden
from simlab._advice.tune.sentences import change_text, per_cells, sentences_of, value_cell
from simlab._advice.verify.words import cautions, heading_columns, readable_table
from simlab._analysis.tables import as_columns, framed
from simlab._balance.tuning.answer import Answer, problems_of
from simlab._balance.tuning.rules_file import targets, write_rules
from simlab._engine.scheduling import scheduled
from simlab._errors import located
from simlab._output.columns import Columns, plain_columns
from simlab._output.numbers import MISSING
from simlab._protocol.fields import Whole
from simlab._study.goals import parse_per
from simlab._study.loading import Source, load
from simlab._study.spec import Spec

if TYPE_CHECKING:
    import pandas as pd


def tune(
    study: Source,
    engine: str | None = None,
    trials: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    *,
    per: str | Sequence[str] | None = None,
    budget: int | None = None,
    write: str | os.PathLike[str] | None = None,
    precision: float | None = None,
    scheduler: str | None = None,
    resume: bool = True,
) -> pd.DataFrame:
    """The smallest change to the numbers and dice in a study's [tune] table that meets its [[goals]].

    There is one row for each tuned `key`, with its value `before` and `after` (dice as their notation). If
    `met` is false, `after` is only the closest miss. `optimal` is whether the search proved that nothing is
    better. `attrs` holds the `goals` before and after and the `runners_up` (each as a dict of columns), the
    `conflicts`, and `notes`.

    `per` names swept keys whose values each get their own numbers. `budget` caps the candidates tried.
    `write` names a file of house rules, which is written only if the goals are met.
    """
    spec = load(study).with_options(engine=engine, trials=trials, seed=seed, precision=precision)
    with scheduled(jobs, scheduler, resume):
        tuning = tuning_of(spec, per=per, budget=budget, write=write)
    for warning in tuning.warnings:
        warnings.warn(warning, stacklevel=2)
    return tuning.frame()


@dataclass(frozen=True, eq=False)
class Tuning:
    answers: list[Answer]
    written: list[Path] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def met(self) -> bool:
        return all(answer.met for answer in self.answers)

    def sentences(self) -> list[str]:
        return [*(sentence for answer in self.answers for sentence in sentences_of(answer)), *self.notes()]

    def notes(self) -> list[str]:
        checked = [answer.after for answer in self.answers]
        return list(dict.fromkeys(note for it in checked for note in (*cautions(it.checks), *it.notes)))

    def changes(self) -> Columns:
        return self._by_answer(
            lambda answer: (
                {
                    "key": key.written,
                    "before": value_cell(key, answer.space.before[key]),
                    "after": value_cell(key, value),
                    "met": answer.met,
                    "optimal": answer.proven,
                }
                for key, value in answer.values.items()
            )
        )

    def runners_up(self) -> Columns:
        """Each answer, at rank 1, and the next best."""
        return self._by_answer(
            lambda answer: (
                {
                    "rank": rank,
                    "size": each.size,
                    **{k.written: value_cell(k, v) for k, v in answer.space.values(each.point).items()},
                }
                for rank, each in enumerate([answer.best, *answer.runners_up], 1)
                if not each.miss
            ),
            ["rank", "size", *(key.written for key in self.answers[0].values)],
        )

    def readable_runners_up(self) -> Columns:
        return self._by_answer(
            lambda answer: (
                {"rank": rank, "size": each.size, "change": change_text(answer.space, each.point)}
                for rank, each in enumerate(answer.runners_up, 2)
            ),
            ["rank", "size", "change"],
        )

    def goals(self) -> Columns:
        tables = []
        for answer in self.answers:
            before, after = answer.before, answer.after
            table = heading_columns(after.checks) | {"least": after.checks.least, "most": after.checks.most}
            for name, side in (("before", before), ("after", after)):
                figures = (side.value, side.low, side.high) if side else ([math.nan] * len(after.checks),) * 3
                table |= dict(zip((name, f"{name}_low", f"{name}_high"), figures, strict=True))
            tables.append(table | {"status": after.status})
        return _stacked(tables)

    def readable_goals(self) -> Columns:
        tables = []
        for answer in self.answers:
            table = readable_table(answer.after)
            after, status = table.pop("value"), table.pop("status")
            before = readable_table(answer.before)["value"] if answer.before else [MISSING] * len(after)
            tables.append(table | {"before": before, "after": after, "status": status})
        return _stacked(tables)

    def frame(self) -> pd.DataFrame:
        return framed(
            self.changes(),
            met=self.met,
            optimal=all(answer.proven for answer in self.answers),
            goals=self.goals(),
            runners_up=self.runners_up(),
            conflicts=[
                list(dict.fromkeys(map(answer.tried.checks.name, conflict.checks)))
                for answer in self.answers
                for conflict in answer.conflicts
            ],
            written=[str(path) for path in self.written],
            notes=[*self.sentences(), *self.warnings],
        )

    def _by_answer(
        self, records: Callable[[Answer], Iterable[dict[str, Any]]], names: Sequence[str] = ()
    ) -> Columns:
        """`names` head a table with no rows."""
        rows = [per_cells(answer.per) | record for answer in self.answers for record in records(answer)]
        return as_columns(rows, [*per_cells(self.answers[0].per), *names])


def _stacked(tables: Sequence[dict[str, Any]]) -> Columns:
    plain = list(map(plain_columns, tables))
    return {name: [cell for table in plain for cell in table[name]] for name in plain[0]}


def tuning_of(spec: Spec, *, per: Any = None, budget: int | None = None, write: Any = None) -> Tuning:
    if per is not None:
        spec = replace(spec, tune_per=parse_per(spec.schema, per))
    with located("budget"):
        budget = None if budget is None else Whole(low=1).parse(budget)
    with located(spec.path):
        problems = problems_of(spec)
    labels = [list(per_cells(problem.per).values()) for problem in problems]
    paths = [] if write is None else targets(spec, write, labels)
    with located(spec.path):
        tuning = Tuning([problem.solved(budget) for problem in problems])
    for answer, path in zip(tuning.answers, paths, strict=False):
        if not answer.met:
            tuning.warnings.append(f"{path} was not written, because the goals are not met.")
            continue
        write_rules(spec, {**answer.per, **answer.values}, path, sentences_of(answer))
        tuning.written.append(path)
        tuning.warnings.extend(overridden(spec, answer.values, path))
    return tuning
