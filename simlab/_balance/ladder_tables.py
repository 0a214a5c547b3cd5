"""What the ladders of a bare die and of a game's check share: their rungs, and their tables."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from simlab._analysis.results import Results
from simlab._errors import StudyError, located, quoted
from simlab._output.cells import is_number
from simlab._protocol.fields import Number, Text

LADDER = {"trivial": 0.9, "easy": 0.75, "moderate": 0.5, "hard": 0.25, "heroic": 0.1}


def parse_rungs(ladder: Mapping[str, float] | None) -> dict[str, Fraction]:
    ladder = LADDER if ladder is None else ladder
    if not isinstance(ladder, Mapping) or not ladder:
        raise StudyError(f"ladder: {quoted(ladder)} is not a table of chances, like {{'easy': 0.75}}")
    rungs = {}
    for name, chance in ladder.items():
        with located(f"ladder: {quoted(name)}"):
            # Through text, so that 0.1 is one tenth and a tie stays a tie.
            rungs[Text().parse(name)] = Fraction(str(Number(high=1).parse(chance)))
    return rungs


def middle_of(values: Sequence[Any]) -> int:
    """The place of the median, or of the first listed of the two middle values. Text goes by its order."""
    places = list(range(len(values)))
    if all(map(is_number, values)):
        places.sort(key=values.__getitem__)
    return min(places[(len(places) - 1) // 2], places[len(places) // 2])


def ladder_table(keys: Sequence[str], rows: list[Any], notes: list[str], *, has_tns: bool = True) -> Results:
    own = ("difficulty", "wanted", "tn", "chance") if has_tns else ("difficulty", "chance")
    names = (*(f"scenario.{key}" if key in own else key for key in keys), *own)
    return _table(names, rows, len(keys) + 1, ("wanted", "chance") if has_tns else ("chance",), notes)


def conversion_table(rows: list[Any], notes: list[str]) -> Results:
    return _table(
        ("die", "tn", "chance", "to_die", "to_tn", "to_chance"), rows, 2, ("chance", "to_chance"), notes
    )


def _table(
    names: tuple[str, ...], rows: list[Any], axes: int, rates: tuple[str, ...], notes: list[str]
) -> Results:
    columns = {
        name: np.array(values) if isinstance(values[0], int | float) else np.fromiter(values, object)
        for name, values in zip(names, zip(*rows, strict=True), strict=True)
    }
    return Results(
        columns, list(names[:axes]), dict.fromkeys(rates, "rate"), [*filter(None, dict.fromkeys(notes))]
    )
