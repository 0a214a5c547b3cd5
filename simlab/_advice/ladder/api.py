"""`simlab.target_numbers` and `simlab.convert_tn`."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from simlab._advice.ladder.fixed import fixed_table
from simlab._advice.ladder.words import ToldLadder, told
from simlab._analysis.asking import chosen_ruleset, study_document, with_settings
from simlab._balance.ladder import conversion_results, ladder_results, several
from simlab._balance.ladder_check import CHECK, Ladder, check_ladder, ladder_key, ladder_lack, short_key
from simlab._errors import StudyError, quoted
from simlab._output.prose import listed
from simlab._protocol.fields import SomeOf, Wholes
from simlab._study.loading import load
from simlab._study.schema import Schema
from simlab._study.spec import Spec

if TYPE_CHECKING:
    import pandas as pd


def target_numbers(
    dice: Any = None,
    bonus: Any = None,
    ladder: Mapping[str, float] | None = None,
    *,
    roll: str | None = None,
    game: Any = None,
    ruleset: Any = None,
    include: Any = None,
    settings: Mapping[str, Any] | None = None,
    fixed: bool = False,
) -> pd.DataFrame:
    """For each die, bonus and difficulty, the TN whose chance of success is closest to the one wanted.

    `dice` and `bonus` are one value or a list. `ladder` maps the names of difficulties to chances. Where a
    die gives two difficulties the same TN there is a warning, which `attrs["notes"]` holds too.

    A bare die succeeds when its `roll` is "above" the TN (the default), "at-least" or "at-most" it. With a
    `game` or a `ruleset`, its own check decides, under the house rules in `include`. `settings` gives any
    of the check's keys a value, or a list of them, and `attrs["about"]` says which way the TN runs.

    With `fixed`, each die has one TN for each difficulty, as in a rulebook. It is chosen for the middle
    character, and `chance` is what each has against it. A game supplies a weak, an average and an expert one.
    """
    schema = check_schema(chosen_ruleset(ruleset, game), include, roll, bool(settings))
    check = check_study(schema, include, _listed(schema, settings), dice, bonus) if schema else None
    found = asked_ladder(check, dice, bonus, ladder, roll, fixed=fixed)
    for note in found.warnings:
        warnings.warn(note, stacklevel=2)
    frame = found.results.frame()
    if found.about:
        frame.attrs["about"] = found.about
    return frame


def asked_ladder(
    check: Spec | None, dice: Any, bonus: Any, ladder: Any, roll: str | None, *, fixed: bool
) -> ToldLadder:
    """By a game's `check`, or with none for bare dice."""
    if check is None:
        results = ladder_results(dice, 0 if bonus is None else bonus, ladder, roll, fixed=fixed)
        found = told(Ladder(results))
        found = replace(found, warnings=found.results.notes)
    elif fixed:
        return fixed_table(check, ladder)
    else:
        found = told(check_ladder(check, ladder))
    columns, axes = found.results.columns, found.results.axes
    people = [name for name in axes[:-1] if name != "die" and len(set(columns[name].tolist())) > 1]
    if fixed or not people or not found.has_tns:
        return found
    advice = (
        f"Each {listed(people)} has TNs of its own here, which cancel the difference between them. "
        "For one set to print, with the chance that each has against it, add --fixed (in Python, fixed=True)."
    )
    return replace(found, results=replace(found.results, notes=[*found.results.notes, advice]))


def convert_tn(
    tn: Any,
    die: Any = None,
    to: Any = None,
    bonus: int | None = None,
    to_bonus: int | None = None,
    *,
    roll: str | None = None,
    game: Any = None,
    ruleset: Any = None,
    include: Any = None,
    settings: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """The TN on each die of `to` whose chance comes closest to that of `tn` on `die`.

    `tn` and `to` are one value or a list. `to_bonus` is the bonus on the new die, if it differs. The other
    arguments are those of `target_numbers`. In a game, `die` is by default its own.
    """
    schema = check_schema(chosen_ruleset(ruleset, game), include, roll, bool(settings))
    check = check_study(schema, include, _listed(schema, settings)) if schema else None
    return told(conversion_results(tn, die, to, bonus, to_bonus, roll, check)).results.frame()


def check_schema(ruleset: Any, include: Any, roll: str | None, has_settings: bool) -> Schema | None:
    """The keys of the check that a ladder is asked of, or None if it is for a bare die."""
    if ruleset is None and not include and not has_settings:
        return None
    if roll is not None:
        raise StudyError("roll is for a bare die, and a game's own check says how it is rolled; drop one")
    found = load(study_document(ruleset=ruleset)).ruleset
    if lack := ladder_lack(found):
        raise StudyError(lack)
    return Schema(found, CHECK)


def check_study(
    schema: Schema, include: Any, given: Mapping[str, Sequence[Any]], dice: Any = None, bonus: Any = None
) -> Spec:
    shown = {
        short_key(schema.ruleset, name).written: several(values, name)
        for name, values in {"die": dice, "bonus": bonus}.items()
        if values is not None
    }
    if twice := [written for written in given if schema.key(written).setting in shown]:
        raise StudyError(f"{twice[0]} is given twice; keep one")
    if own := [written for written in given if schema.key(written) == ladder_key(schema.ruleset)]:
        raise StudyError(f"the ladder tries each {own[0]} itself; for the chance at one, use simlab odds")
    document = study_document(ruleset=schema.ruleset, analysis=CHECK, include=include)
    return with_settings(document, {**shown, **given}, shown)


def _listed(schema: Schema, settings: Mapping[str, Any] | None) -> dict[str, list[Any]]:
    """Each key's values. For a key that holds a list, a flat list is one value."""
    if not isinstance(settings or {}, Mapping) or not all(isinstance(key, str) for key in settings or ()):
        raise StudyError(f"settings: {quoted(settings)} is not a table, like {{'attacker.bonus': 2}}")
    found = {written: several(values, written) for written, values in (settings or {}).items()}
    for written, values in found.items():
        if isinstance(schema.key(written).field, SomeOf | Wholes) and not isinstance(values[0], list | tuple):
            found[written] = [values]
    return found
