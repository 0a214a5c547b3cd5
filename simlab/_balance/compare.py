"""What a change of rules does to each row and metric of a study."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simlab._analysis.cases import Prepared, prepare
from simlab._analysis.results import kinds_in
from simlab._analysis.tables import apart
from simlab._balance.compare_cases import Matched, changes_between
from simlab._balance.compare_changes import Changes, Metrics, Move, chosen_metrics
from simlab._balance.compare_focus import changed_keys, focused
from simlab._balance.compare_rows import Matching, match_rows, row_of
from simlab._balance.compare_sides import load_sides
from simlab._balance.game_questions import QUESTIONS, game_in, questions, shared_questions
from simlab._errors import StudyError, located
from simlab._study.loading import Source
from simlab._study.rows import Rows
from simlab._study.schema import Key
from simlab._study.spec import Spec


@dataclass(frozen=True)
class Compared:
    matching: Matching
    changes: Changes
    old: Rows
    new: Rows
    overlaid: bool = False
    """Whether the new side was house rules, laid over the old."""
    of_games: bool = False
    """Whether it is of two games, with no study."""
    is_focused: bool = False
    """Whether its rows were chosen to show the changes."""
    unseen: tuple[Key, ...] = ()
    """The changes for which no such row was found."""
    still: tuple[str, ...] = ()
    """The other analyses that were tried, and showed no change."""

    def order(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The row and metric of each figure: real changes first, and the largest of them first."""
        size = np.nan_to_num(abs(self.changes.shift), nan=0).round(12)
        order = np.lexsort((-size.ravel(), ~self.changes.changed.ravel()))
        return np.divmod(order, len(self.changes.kinds))

    def moves(self, most: int | None = None, *, changed_only: bool = True) -> list[Move]:
        count = int(self.changes.changed.sum()) if changed_only else None
        rows, metrics = (each[:count][:most].tolist() for each in self.order())
        return [
            self.changes.move(row, metric, row_of(self.matching.swept, row))
            for row, metric in zip(rows, metrics, strict=True)
        ]

    def columns(self) -> dict[str, NDArray[Any]]:
        changes, (row, metric) = self.changes, self.order()
        own: dict[str, NDArray[Any]] = {"metric": np.array(list(changes.kinds), object)[metric]}
        for name, figures in (("old", changes.old), ("new", changes.new), ("difference", changes.difference)):
            own |= dict(zip((name, f"{name}_low", f"{name}_high"), figures[:, row, metric], strict=True))
        own |= {
            "size": abs(changes.shift[row, metric]),
            "changed": changes.changed[row, metric],
            "engine": changes.engine[row],
            "trials": changes.trials[row],
        }
        return apart({key: column[row] for key, column in self.matching.swept.items()}, own) | own


def comparison_of(
    old: Source,
    new: Source,
    metric: Metrics = None,
    options: Mapping[str, Any] | None = None,
    analysis: str | None = None,
) -> Compared:
    old_game, new_game = game_in(old), game_in(new)
    if old_game and new_game:
        games = (old_game, new_game)
        asked = questions(games, shared_questions(games, analysis, metric), metric)
        return replace(_first_to_change(asked, metric, options), of_games=True)
    if old_game:
        raise StudyError(
            "the old side is a game file, so the new one must be too; to try house rules, "
            'start from a study that names the game, as in game = "FILE"'
        )
    if analysis is not None:
        raise StudyError("analysis is for comparing two game files; a study names its own")
    *specs, overlaid = load_sides(old, new, new_game)
    before, after = specs
    if isinstance(old, Spec) or not _is_plain(before) or not (overlaid or new_game or _is_plain(after)):
        return replace(_of_studies(specs, metric, options), overlaid=overlaid)
    names = [before.schema.analysis]
    if metric is None and changed_keys(before, after):
        names += [name for name in QUESTIONS if all(name in spec.ruleset.analyses for spec in specs)]
    asked = ([spec.asking(name) for spec in specs] for name in dict.fromkeys(names))
    return replace(_first_to_change(asked, metric, options), overlaid=overlaid)


def _is_plain(spec: Spec) -> bool:
    """Whether it leaves open what to ask: it names no analysis, sweep or weapon."""
    return not (spec.axes or "analysis" in spec.document or spec.ruleset.roles.get("weapon") in spec.values)


def _first_to_change(
    asked: Iterable[Sequence[Spec]], metric: Metrics, options: Mapping[str, Any] | None
) -> Compared:
    """By the first analysis that shows a change, on rows where the changes are."""
    still: list[Compared] = []
    for specs in asked:
        old, new, unseen = focused(*specs)
        found = replace(_of_studies((old, new), metric, options), is_focused=True, unseen=tuple(unseen))
        if found.changes.changed.any():
            break
        still.append(found)
    else:
        found = still.pop(0)
    return replace(found, still=tuple(each.old.spec.schema.analysis for each in still))


def _of_studies(specs: Sequence[Spec], metric: Metrics, options: Mapping[str, Any] | None) -> Compared:
    before, after = (prepared(spec.with_options(**options or {})) for spec in specs)
    matching = match_rows(before.rows, after.rows)
    metrics = chosen_metrics(metric, list(kinds_in(before) | kinds_in(after)))
    (changes,) = changes_between(before, [Matched(after, matching.old_rows, matching.new_rows)], metrics)
    return Compared(matching, replace(changes, turn=after.rows.spec.analysis.turn), before.rows, after.rows)


def prepared(spec: Spec) -> Prepared:
    with located(spec.path):
        return prepare(spec)
