"""The `check` analysis: one task."""

from collections.abc import Iterator, Sequence

from simlab._protocol.fields import Field, OneOf, Whole
from simlab._protocol.model import Event, Model, Rate
from simlab._protocol.record import Record
from simlab._protocol.stages import Column, Stage, State
from simlab._rulesets.centennial.settings import ASSET
from simlab._rulesets.centennial.tasks import D20, LEVELS, Task, shifted, target_of

SCENARIO: dict[str, Field] = {
    "asset": ASSET,
    "difficulty": OneOf("average", LEVELS, about="The task's level"),
    "shift": Whole(0, -10, 10, about="Levels harder, or easier if negative"),
}


def model(case: Record) -> Model:
    level = shifted(LEVELS.index(case.difficulty), case.shift)
    task = Task.at(case.asset, level, case.rules)

    def roll(_: State, face: Column) -> State:
        return {
            "success": task.succeeds(face),
            "critical": task.is_critical(face),
            "catastrophe": task.is_catastrophe(face),
        }

    def rate(name: str) -> Rate:
        return Rate(f"{name}_rate", lambda state: state[name])

    def narrate(events: Sequence[Event]) -> Iterator[str]:
        (event,) = events
        outcomes = {"critical": "a critical success", "success": "a success", "catastrophe": "a catastrophe"}
        outcome = next((told for name, told in outcomes.items() if event.after[name]), "a failure")
        target = target_of(case.asset, level, case.rules)
        yield f"Asset {case.asset}, {LEVELS[level]}: target {target}. Rolls {event.faces['face']}: {outcome}."

    return Model(
        [Stage("roll", roll, {"face": D20})],
        [*map(rate, ("success", "critical", "catastrophe"))],
        narrate=narrate,
    )
