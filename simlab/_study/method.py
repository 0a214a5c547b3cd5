"""The [run] table, and the same options given in Python or on the command line."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from simlab import _limits as limits
from simlab._engine.evaluation import Method
from simlab._errors import StudyError
from simlab._protocol.fields import Field, Number, OneOf, Whole, parse_settings


@dataclass(frozen=True)
class _Count(Field):
    limit: limits.Limit = limits.TRIALS

    def parse(self, value: Any) -> int:
        if isinstance(value, int | float) and not isinstance(value, bool):
            self.limit.check(value)
            if value < 1:
                raise StudyError(f"use 1 or more {self.limit.of}")
        return Whole(low=1, high=self.limit.most).parse(value)


RUN_FIELDS: dict[str, Field] = {
    "engine": OneOf("auto", ("auto", "exact", "montecarlo"), synonyms={"monte carlo": "montecarlo"}),
    "trials": _Count(limit=limits.TRIALS),
    "seed": Whole(0, 0, 2**128 - 1),
    "max_turns": _Count(limit=limits.TURNS),
    "precision": Number(low=1e-6, high=0.5),
}


def with_options(method: Method, options: Mapping[str, Any]) -> Method:
    """`method` with those of the options that are not None."""
    given = {name: value for name, value in options.items() if value is not None}
    return replace(method, **parse_settings(given, RUN_FIELDS))
