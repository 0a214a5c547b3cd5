"""`simlab.price`. `prices_of` gives its figures, and the rest here words them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from simlab._advice.price.words import (
    check_sentences,
    check_table,
    columns,
    notes_on,
    readable_table,
    sentences,
)
from simlab._analysis.tables import framed
from simlab._balance.game_questions import study_of
from simlab._balance.pricing.prices import Prices, prices_of
from simlab._engine.scheduling import scheduled
from simlab._study.loading import Source

if TYPE_CHECKING:
    import pandas as pd

__all__ = [
    "Prices",
    "check_sentences",
    "columns",
    "notes_on",
    "price",
    "prices_of",
    "readable_table",
    "sentences",
]


def price(
    study: Source | None = None,
    engine: str | None = None,
    trials: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    *,
    anchor: str | Mapping[str, float] | tuple[str, float] | None = None,
    table: str | None = None,
    precision: float | None = None,
    scheduler: str | None = None,
    resume: bool = True,
) -> pd.DataFrame:
    """A `price` for each weapon or profile, such that forces of equal points make an even fight.

    A weapon's price is that of a fighter who carries it. `anchor` sets the scale, as in `{"pistol": 10}` or
    "pistol=10", and `table` is "weapons" or "profiles". `cost` is the table's own, `fair_cost` what would be
    in line with its other costs, and `outlier` says "too dear" or "too cheap". `trials` is for each match-up.

    `attrs["matchups"]` is a dict of columns: fights between forces of equal price that the fit did not use.
    `attrs["even"]` is the share of them in which each side wins 35% to 65%.
    """
    spec = study_of({} if study is None else study)
    spec = spec.with_options(engine=engine, trials=trials, seed=seed, precision=precision)
    with scheduled(jobs, scheduler, resume):
        found = prices_of(spec, anchor, table)
    return framed(
        columns(found),
        axes=["name"],
        matchups=check_table(found),
        even=len(found.even) / len(found.checks) if found.checks else None,
        notes=[*sentences(found), *notes_on(found)],
    )
