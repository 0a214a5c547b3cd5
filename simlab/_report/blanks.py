"""A plan's own sentence, with blanks in braces that the figures fill."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from simlab._errors import StudyError, located
from simlab._report import sentences
from simlab._report.sweep import Steps, Sweep, View

_BLANK = re.compile(r"\{([^{}]*)\}")
_ENDS = ("highest", "lowest")


@dataclass(frozen=True)
class Blanks:
    text: str
    rows: Mapping[str, Steps]
    """For each blank that names a row, that row."""

    @classmethod
    def read(cls, text: str, sweep: Sweep, steps: Steps, averaged: Sequence[str]) -> "Blanks":
        rows = {}
        for blank in (blank for blank in _BLANK.findall(text) if blank not in _ENDS):
            with located(f"{{{blank}}}"):
                rows[blank] = sweep.steps_named(blank, steps)
                for place, own in enumerate(rows[blank]):
                    if len(own) > 1 and not {*sweep.columns_of(place)} <= {*averaged}:
                        key = sweep.columns_of(place)[0]
                        raise StudyError(f"this fits several rows; add a value of {key}, after a comma")
        return cls(text, rows)

    def filled(self, whole: View, rows: Mapping[str, View], metric: str, key: str | None) -> str:
        def answer(blank: str) -> str:
            if blank in rows:
                return sentences.only_figure(rows[blank], metric)
            return sentences.leading(whole, metric, [key] if key else whole.varying, lowest=blank == "lowest")

        return " ".join(_BLANK.sub(lambda blank: answer(blank[1]), self.text).split())
