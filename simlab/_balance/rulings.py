"""How far each ruling and assumed figure moves a study's results."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from simlab._analysis.asking import is_read
from simlab._analysis.cases import Prepared, prepare
from simlab._analysis.results import kinds_in, swept_columns
from simlab._balance.compare import prepared
from simlab._balance.compare_cases import RISK, Matched, changes_between
from simlab._balance.compare_changes import Changes, Metrics, chosen_metrics
from simlab._balance.compare_rows import row_of
from simlab._balance.game_questions import game_in, questions, shared_questions
from simlab._balance.rulings_in_force import STATED, Choice, choices_in_force, flipped, flips
from simlab._balance.rulings_result import Flip, Ranking, Skipped, are_points
from simlab._engine.intervals import Estimate
from simlab._errors import StudyError
from simlab._protocol.ruleset import Ruleset
from simlab._study.games import may_read
from simlab._study.loading import Source, load
from simlab._study.schema import Key
from simlab._study.spec import Spec

# Flips are worked out together, to share the study's own figures, up to this many rows at a time.
_BATCH_ROWS = 200_000
# Most flips cannot matter to a given fight, and this many trials show it.
_FIRST_ROUND = 10_000


def rulings_from(
    source: Source | Ruleset, analysis: str | None, metric: Metrics, options: Mapping[str, Any]
) -> Ranking:
    """Of a study, or of a game by the plainest analysis in which the most open choices matter."""
    game = game_in(source)
    if game is None:
        if analysis is not None:
            raise StudyError("analysis is for a game with no study; a study names its own")
        assert not isinstance(source, Ruleset)
        return rulings_of(load(source).with_options(**options), metric)
    settings = (setting for each in game.analyses.values() for setting in each.scenario.items())
    # A choice that differs from row to row cannot be flipped, so its profile or weapon must stand still.
    leaving = {key for name, it in settings if it.standing != STATED for key in (name, it.preset or "")}
    best, most = None, -1
    for (spec,) in questions([game], shared_questions([game], analysis, metric), metric, leaving=leaving):
        choices = choices_in_force(spec)
        if best and not any(is_read(spec.schema, choice.key) for choice in choices):
            continue
        found = rulings_of(spec.with_options(**options), metric)
        moved = {_short(flip.choice) for flip in found.flips if flip.largest}
        if len(moved) > most:
            best, most = found, len(moved)
        if moved >= set(map(_short, choices)) or (spec.schema.analysis == "duel" and metric is None):
            break  # a skirmish would have to be sampled for every flip
    assert best
    return replace(best, of_game=True)


def _short(choice: Choice) -> str:
    """A stat is one choice, whichever fighter has it."""
    return choice.key.written.removeprefix("attacker.").removeprefix("defender.")


def rulings_of(spec: Spec, metric: Metrics = None) -> Ranking:
    base = prepared(spec)
    kinds = kinds_in(base)
    # A quantile jumps by whole turns, so a hair's change could put it above a real one.
    names = [name for name, kind in kinds.items() if metric is not None or kind in ("rate", "mean")]
    kinds = {name: kinds[name] for name in chosen_metrics(metric, names)}
    wanted, skipped = _wanted_flips(spec)
    swept, every = swept_columns(base.rows), np.arange(base.rows.size)
    found, capped, stopped_at = [], None, None
    first_round = None if spec.method.trials or spec.method.precision else _FIRST_ROUND
    together = max(1, _BATCH_ROWS // base.rows.size)
    for begin in range(0, len(wanted), together):
        batch = wanted[begin : begin + together]
        variants = _playable(base, batch, skipped)
        if not variants:
            continue
        matched = [Matched(variant, every, every) for *_, variant in variants]
        results = changes_between(base, matched, list(kinds), RISK * len(batch) / len(wanted), first_round)
        found += [
            _flip(choice, value, replace(changes, turn=spec.analysis.turn), swept)
            for (choice, value, _), changes in zip(variants, results, strict=True)
        ]
        capped = capped or results[0].capped
        if any((changes.trials == first_round).any() for changes in results):
            stopped_at = first_round
    found.sort(key=lambda flip: (not flip.largest, -round(abs(np.nan_to_num(flip.shift.value)), 12)))
    return Ranking(found, skipped, base.rows, kinds, capped, stopped_at)


def _wanted_flips(spec: Spec) -> tuple[list[tuple[Choice, Any]], dict[str, Skipped | str]]:
    swept = spec.swept_keys
    wanted, skipped = [], dict[str, Skipped | str]()
    for choice in choices_in_force(spec):
        is_swept = any(_overlaps(choice.key, key) for key in swept)
        if len(choice.values) > 1 and not is_swept and choice.key.setting in spec.schema.squads:
            skipped[choice.key.written] = Skipped.SQUAD_DIFFERS
        elif len(choice.values) > 1 or is_swept:
            skipped[choice.key.written] = Skipped.SWEPT
        elif own := list(flips(choice)):
            wanted += own
        else:
            skipped[choice.key.written] = Skipped.NO_OTHER_VALUE
    return wanted, skipped


def _overlaps(key: Key, other: Key) -> bool:
    return key.setting == other.setting and key.part == other.part[: len(key.part)]


def _playable(
    base: Prepared, wanted: list[tuple[Choice, Any]], skipped: dict[str, Skipped | str]
) -> list[tuple[Choice, Any, Prepared]]:
    """The flips that the rules accept in this study. The others are added to `skipped`."""
    spec, found = base.rows.spec, []
    for choice, value in wanted:
        is_idle = choice.key.setting.startswith("rules.") and not may_read(spec, choice.key.setting)
        try:
            found.append((choice, value, base if is_idle else prepare(flipped(spec, choice, value))))
        except StudyError as error:
            skipped[f"{choice.key.written} = {choice.text(value)}"] = str(error)
    return found


def _flip(choice: Choice, value: Any, changes: Changes, swept: Mapping[str, Any]) -> Flip:
    shifts, ends = changes.difference[0], changes.difference[1:]
    if are_points(changes.kinds):
        with np.errstate(invalid="ignore"):
            shifts, ends = changes.shift, ends / changes.scale
    if not changes.changed.any():
        room = ends[np.isfinite(ends)]
        shift = Estimate(0.0, float(room.min(initial=0)), float(room.max(initial=0)))
        most = int(changes.trials.argmax())
        return Flip(choice, value, None, shift, 0.0, 0, changes.engine[most], int(changes.trials[most]))
    sizes = np.where(changes.changed, np.nan_to_num(abs(shifts), nan=0, posinf=math.inf).round(12), -1)
    row, metric = divmod(int(sizes.argmax()), len(changes.kinds))
    move, largest = changes.move(row, metric, row_of(swept, row)), float(shifts[row, metric])
    low, high = (end if math.isfinite(end) else largest for end in ends[:, row, metric].tolist())
    typical = float(np.median(sizes[changes.changed[:, metric], metric]))
    rows = int(changes.changed.any(axis=1).sum())
    return Flip(choice, value, move, Estimate(largest, low, high), typical, rows, move.engine, move.trials)
