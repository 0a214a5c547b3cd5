"""`simlab tn`."""

from decimal import Decimal
from typing import Annotated

from typer import Option

from simlab._advice.ladder.api import asked_ladder, check_schema, check_study
from simlab._advice.ladder.words import told
from simlab._balance.ladder import conversion_results
from simlab._cli.messages import tell_notes
from simlab._cli.options import Includes, Output, Plugins, pair
from simlab._cli.settings import Settings, set_pairs, typed_values
from simlab._errors import StudyError, quoted

USUAL_DICE = ["d4", "d6", "d8", "d10", "d12", "d20"]


def tn(
    die: Annotated[
        list[str] | None,
        Option("--die", metavar="DIE", help="Repeatable. By default, the game's, or d4 to d20."),
    ] = None,
    bonus: Annotated[list[int] | None, Option(metavar="N", help="Added to the roll. Repeatable.")] = None,
    ladder: Annotated[
        list[str] | None,
        Option(metavar="NAME=CHANCE", help="A rung of your own ladder, such as easy=80%. Repeatable."),
    ] = None,
    convert: Annotated[
        list[int] | None, Option(metavar="TN", help="Convert this TN on --die to other dice. Repeatable.")
    ] = None,
    to: Annotated[
        list[str] | None,
        Option(metavar="DIE", help="A die to convert to. Repeatable. By default, d4 to d20."),
    ] = None,
    to_bonus: Annotated[int | None, Option(metavar="N", help="The bonus there, if it differs.")] = None,
    *,
    roll: Annotated[
        str | None,
        Option(metavar="above|at-least|at-most", help="How a bare die succeeds. By default, above the TN."),
    ] = None,
    fixed: Annotated[
        bool, Option("--fixed", help="One TN for each difficulty, with each character's chance against it.")
    ] = False,
    ruleset: Annotated[
        str | None, Option("--ruleset", metavar="NAME", help="Use this ruleset's check, not a bare die.")
    ] = None,
    settings: Settings = None,
    include: Includes = None,
    plugins: Plugins,
    output: Output,
) -> None:
    """List target numbers, or convert one to other dice.

    With a game, its own check gives the chances. With none, a roll succeeds when the die plus the bonus is
    above the TN, or as --roll says.
    """
    schema = check_schema(plugins.ruleset(ruleset), include, roll, bool(settings))
    given, notes = typed_values(schema, set_pairs(settings)) if schema else ({}, [])
    rungs = _rungs(ladder) if ladder else None
    if convert:
        if len(die or ()) > 1 or not (die or schema) or len(bonus or ()) > 1 or ladder or fixed:
            raise StudyError("--convert takes one --die, at most one --bonus, and no --ladder or --fixed")
        source, plus = die[0] if die else None, bonus[0] if bonus else None
        check = check_study(schema, include, given).with_notes(notes) if schema else None
        converted = conversion_results(convert, source, to or USUAL_DICE, plus, to_bonus, roll, check)
        output.results(told(converted).results)
    elif to or to_bonus is not None:
        raise StudyError("--to and --to-bonus need a TN to convert, as in --convert 7 --die d10 --to d20")
    else:
        check = check_study(schema, include, given, die, bonus).with_notes(notes) if schema else None
        found = asked_ladder(check, die or USUAL_DICE, bonus or 0, rungs, roll, fixed=fixed)
        output.table(found.results.columns, rates=found.results.rates)
        tell_notes(
            [note for note in (found.about, *found.results.notes) if note and note not in found.warnings]
        )
        tell_notes(found.warnings, "warning")


def _rungs(written: list[str]) -> dict[str, float]:
    rungs = {}
    for name, text in (pair(rung, "--ladder", "easy=75%") for rung in written):
        if name in rungs:
            raise StudyError(f"--ladder: {quoted(name)} is given twice")
        try:
            # Decimal, so that 16.5% is the same number as 0.165.
            rungs[name] = float(Decimal(text.removesuffix("%")) / (100 if text.endswith("%") else 1))
        except ArithmeticError:
            rungs[name] = -1
        if not 0 <= rungs[name] <= 1:
            raise StudyError(f"--ladder: {quoted(text)} is not a chance; write it like 75% or 0.75")
    return rungs
