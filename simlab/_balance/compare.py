"""What a change of rules does to each row and metric of a study."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from simlab._analysis.cases import Prepared, prepare
from simlab._analysis.results import kinds_in
from simlab._balance.compare_cases import Matched, changes_between
from simlab._balance.compare_changes import Metrics, chosen_metrics
from simlab._balance.compare_result import Compared
from simlab._balance.compare_rows import match_rows
from simlab._balance.compare_sides import load_sides
from simlab._balance.game_questions import game_in, questions, shared_questions
from simlab._errors import StudyError, located
from simlab._protocol.ruleset import Ruleset
from simlab._study.loading import Source
from simlab._study.spec import Spec


def comparison_of(
    old: Source,
    new: Source,
    metric: Metrics = None,
    options: Mapping[str, Any] | None = None,
    analysis: str | None = None,
) -> Compared:
    old_game, new_game = game_in(old), game_in(new)
    if old_game and new_game:
        return _of_games((old_game, new_game), analysis, metric, options)
    if old_game:
        raise StudyError(
            "the old side is a game file, so the new one must be too; to try house rules, "
            'start from a study that names the game, as in game = "FILE"'
        )
    if analysis is not None:
        raise StudyError("analysis is for comparing two game files; a study names its own")
    *specs, overlaid = load_sides(old, new, new_game)
    return replace(_of_studies(specs, metric, options), overlaid=overlaid)


def _of_games(
    games: Sequence[Ruleset], analysis: str | None, metric: Metrics, options: Mapping[str, Any] | None
) -> Compared:
    """By the first analysis that shows a change."""
    still: list[tuple[str, Compared]] = []
    for specs in questions(games, shared_questions(games, analysis, metric), metric):
        found = _of_studies(specs, metric, options)
        if found.changes.changed.any():
            break
        still.append((specs[0].schema.analysis, found))
    else:
        _, found = still.pop(0)
    return replace(found, of_games=True, still=tuple(name for name, _ in still))


def _of_studies(specs: Sequence[Spec], metric: Metrics, options: Mapping[str, Any] | None) -> Compared:
    before, after = (prepared(spec.with_options(**options or {})) for spec in specs)
    matching = match_rows(before.rows, after.rows)
    metrics = chosen_metrics(metric, list(kinds_in(before) | kinds_in(after)))
    (changes,) = changes_between(before, [Matched(after, matching.old_rows, matching.new_rows)], metrics)
    return Compared(matching, replace(changes, turn=after.rows.spec.analysis.turn), before.rows, after.rows)


def prepared(spec: Spec) -> Prepared:
    with located(spec.path):
        return prepare(spec)
