"""`simlab.encounters`. `encounters_of` gives its figures, and the rest here words them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from simlab._advice.rows import row_name
from simlab._analysis.tables import apart, as_columns, framed
from simlab._balance.encounters import MOST_ENEMIES, Encounter, Encounters, encounters_of
from simlab._balance.game_questions import study_of
from simlab._engine.scheduling import scheduled
from simlab._output.columns import Columns
from simlab._output.numbers import format_number, format_rate
from simlab._output.prose import listed
from simlab._study.loading import Source

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Encounters", "columns", "encounters", "encounters_of", "notes_on", "readable_table", "sentences"]

RATES = ("red_wins", "any_red_dies", "ceiling", "with_one_more")
_OFTEN_UNFINISHED = 0.05


def encounters(
    study: Source,
    engine: str | None = None,
    trials: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    *,
    precision: float | None = None,
    scheduler: str | None = None,
    resume: bool = True,
) -> pd.DataFrame:
    """How many of each enemy make an easy, moderate, hard or deadly fight for the study's `red` squad.

    There is a row for each `enemy`, `party` size and `difficulty`. `count` is the most enemies for which
    `any_red_dies`, the chance that anyone in the party is out at the end, stays within the `ceiling`. It is 0
    if one is too many. The enemies are the game's profiles, unless the study's [encounters] table lists them.
    """
    spec = study_of(study).with_options(engine=engine, trials=trials, seed=seed, precision=precision)
    with scheduled(jobs, scheduler, resume):
        found = encounters_of(spec)
    table = columns(found)
    axes = list(table)[: list(table).index("count")]
    return framed(table, axes=axes, rates=list(RATES), notes=[*sentences(found), *notes_on(found)])


def columns(found: Encounters) -> Columns:
    rows = []
    for encounter in found.encounters:
        for difficulty, ceiling in found.ceilings.items():
            count = encounter.count(ceiling)
            odds, *more = encounter.odds[count:]
            own: dict[str, Any] = {"difficulty": difficulty, "count": count}
            own |= {"red_wins": odds.red_wins.value, "any_red_dies": odds.any_red_dies.value}
            for name, (_, low, high) in (("red_wins", odds.red_wins), ("any_red_dies", odds.any_red_dies)):
                own |= {f"{name}_low": low, f"{name}_high": high}
            own |= {"ceiling": ceiling, "with_one_more": more[0].any_red_dies.value if more else float("nan")}
            rows.append(_row(encounter, own))
    return as_columns(rows)


def readable_table(found: Encounters) -> Columns:
    """A column for each difficulty, whose cells hold the count and its risk."""

    def cell(encounter: Encounter, count: int) -> str:
        risk = format_rate(encounter.odds[count].any_red_dies.value)
        return f"{count}{'+' if count == MOST_ENEMIES else ''} ({risk})" if count else "0"

    def heading(name: str) -> str:
        return f"{name} fight" if name in ("enemy", "party") else name

    return as_columns(
        [
            _row(it, {heading(name): cell(it, it.count(ceiling)) for name, ceiling in found.ceilings.items()})
            for it in found.encounters
        ]
    )


def _row(encounter: Encounter, own: dict[str, Any]) -> dict[str, Any]:
    first = {"enemy": encounter.enemy, "party": encounter.party}
    return first | apart(encounter.row, first | own) | own


def sentences(found: Encounters) -> list[str]:
    ceilings = listed(f"{name} {format_number(100 * top)}%" for name, top in found.ceilings.items())
    return [
        "Each count is the most enemies that keep the chance that anyone in the party is out at the end "
        f"within its ceiling: {ceilings}. A count of 0 means that one is too many."
    ]


def notes_on(found: Encounters) -> list[str]:
    def name(encounter: Encounter) -> str:
        if len({it.enemy for it in found.encounters}) == len(found.encounters):
            return encounter.enemy
        row = f", {row_name(encounter.row)}" if encounter.row else ""
        return f"{encounter.enemy} (party of {encounter.party}{row})"

    notes, top = list(found.notes), max(found.ceilings.values())
    if not found.has_own_party:
        notes.append('The party is the game\'s default squad; give yours as red, with analysis = "skirmish".')
    if found.unswept:
        notes.append(f"The study's sweep of {listed(found.unswept)} plays no part here.")
    if capped := [name(it) for it in found.encounters if it.count(top) == MOST_ENEMIES]:
        notes.append(f"A side holds {MOST_ENEMIES} at most; the party may stand more of {listed(capped)}.")
    if stalled := [
        name(it)
        for it in found.encounters
        if any(
            it.odds[it.count(ceiling)].unfinished > _OFTEN_UNFINISHED for ceiling in found.ceilings.values()
        )
    ]:
        notes.append(
            f"Over {_OFTEN_UNFINISHED:.0%} of some fights against {listed(stalled)} do not end, so a low "
            "risk need not mean a win; see red_wins, and check the range and max_turns."
        )
    if close := [
        f"{difficulty} for {name(it)}"
        for it in found.encounters
        for difficulty, ceiling in found.ceilings.items()
        if it.is_close(ceiling)
    ]:
        notes.append(f"Too close to call, so more trials may change the count by one: {listed(close, 5)}.")
    return notes
