"""One trial of a study, told roll by roll as the Monte Carlo engine plays it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from simlab._analysis.cases import prepare
from simlab._analysis.results import swept_columns
from simlab._engine.draws import Addressed, Streamed, stream
from simlab._engine.montecarlo import stuck_test
from simlab._engine.playing import CUT_OFF, NEVER, Player
from simlab._errors import located
from simlab._output.prose import capital, counted
from simlab._protocol.fields import Whole
from simlab._protocol.model import Event
from simlab._protocol.stages import State
from simlab._study.loading import Source, load


def replay(study: Source, seed: int | None = None, row: int = 1) -> str:
    """One trial of a study as text. `row` picks a row of its sweep, counting from 1."""
    spec = load(study).with_options(seed=seed)
    events: list[Event] = []
    with located(spec.path):
        prepared = prepare(spec)
        with located("row"):
            position = Whole(low=1, high=prepared.rows.size).parse(row) - 1
        case = prepared.case(int(prepared.case_of_row[position])).alone(0)
        turns, stuck = case.turn_limit(spec.method.max_turns), stuck_test(case.model, case.starts)
        if told_model := case.model.told:
            case = replace(case, model=told_model(case.own_columns.columns))
        player = Player(case.model, turns, stuck, None if told_model else events.append)
        seed, is_addressed = spec.method.seed, case.model.plays_together
        (ending,) = player.play(
            case.starts, Addressed.for_chunk(seed, 0, 1) if is_addressed else Streamed(stream(seed, 0), 1)
        )
    swept = ", ".join(f"{key} = {column[position]}" for key, column in swept_columns(prepared.rows).items())
    heading = f"{spec.title or spec.schema.analysis}, seed {spec.method.seed}" + (swept and f" ({swept})")
    told = [replace(e, before=_one(e.before), faces=_one(e.faces), after=_one(e.after)) for e in events]
    turn = spec.analysis.turn
    closing = {
        CUT_OFF: [f"Unfinished after {counted(turns, turn)}."],
        NEVER: ["Unfinished: it can no longer end."],
    }
    notes = [f"Note: {note}" for note in spec.notes]
    lines = [
        heading,
        *notes,
        *(case.model.narrate or partial(_plainly, turn=turn))(told),
        *closing.get(ending.turns, []),
    ]
    return "\n".join(lines) + "\n"


def _one(state: State) -> State:
    """The only trial's values: plain numbers, or lists of them for a column with more axes."""
    return {name: np.atleast_1d(column)[..., 0].tolist() for name, column in state.items()}


def _plainly(events: Sequence[Event], turn: str) -> Iterator[str]:
    """For a model with no narrator: each stage's faces, and the columns that it changed."""
    for event in events:
        changes = {name: value for name, value in event.after.items() if event.before.get(name) != value}
        rolled, changed = (", ".join(f"{k} {v}" for k, v in part.items()) for part in (event.faces, changes))
        if rolled or changed:
            yield f"{capital(turn)} {event.turn}, {event.stage}: " + "; ".join(
                filter(None, [rolled and f"rolls {rolled}", changed])
            )
