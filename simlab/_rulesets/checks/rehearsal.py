"""Playing a few trials of a plug-in's model, to catch mistakes that would give wrong numbers in silence."""

import numpy as np

from simlab._engine.draws import Streamed, stream
from simlab._engine.playing import Player
from simlab._engine.states import States, spread_out, starting
from simlab._errors import StudyError
from simlab._protocol.model import Event, Model
from simlab._protocol.stages import Stage

_TRIALS = 32
_TURNS = 2


def rehearse(model: Model) -> None:
    events: list[Event] = []
    start = starting(model, States({}, 1))
    list(Player(model, _TURNS, record=events.append).play(start, Streamed(stream(0, 0), _TRIALS)))
    for number, event in enumerate(events):
        stage = model.stages[number % len(model.stages)]
        assert isinstance(stage, Stage)
        _check_trials_are_apart(stage, event)
    if model.until and events and (odd := events[len(model.stages) - 1].after.keys() ^ start.columns.keys()):
        raise StudyError(
            f"a turn must end with the columns that it began with, and {min(odd)!r} differs; "
            "give it a value in start, or name it in a stage's forget"
        )


def _check_trials_are_apart(stage: Stage, event: Event) -> None:
    """Each trial, played again by itself, has to come out the same."""
    columns = [*event.before.values(), *event.faces.values()]
    size = max((np.shape(column)[-1] for column in columns if np.ndim(column)), default=1)
    for trial in range(size):
        before, faces = (States(state, size).one(trial).columns for state in (event.before, event.faces))
        for name, alone in stage.after(before, faces).items():
            if np.any(spread_out(event.after[name], size)[..., trial : trial + 1] != alone):
                raise StudyError(
                    f"stage {stage.name!r}: column {name!r} depends on more than one trial's state and dice; "
                    "roll only the stage's own dice, and take no sum, max or any across trials"
                )
