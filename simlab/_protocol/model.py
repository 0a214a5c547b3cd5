"""A model: where one case starts, its stages, when it ends, and what is measured."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from enum import Enum
from typing import Any, TypeAlias

import numpy as np

from simlab._protocol.stages import Column, State, Step

DEFAULT_FIGHT_TURNS = 100

Measure: TypeAlias = Callable[[State], Column]


@dataclass(frozen=True)
class Rate:
    """The chance that `value` holds in the final state, among those where `given` holds."""

    name: str
    value: Measure
    given: Measure | None = None


@dataclass(frozen=True)
class Mean:
    """The mean of a whole-number `value` of the final state, among those where `given` holds.

    `bounds` gives the least and the most that it could be, from the start state. They size the interval
    of a sample that shows no spread.
    """

    name: str
    value: Measure
    given: Measure | None = None
    bounds: Callable[[State], tuple[Column, Column]] | None = None


@dataclass(frozen=True)
class Flag:
    """A true-or-false fact of the start state, such as `usable`."""

    name: str
    value: Measure


class Clock(Enum):
    """The metrics that the engines take from a model's count of turns."""

    FIGHT = ("unfinished", "turns_mean")
    TIME_TO_KILL = ("ttk_mean", "ttk_median", "ttk_p90", "never_killed", "unfinished")


Metric: TypeAlias = Rate | Mean | Flag | Clock


@dataclass(frozen=True)
class Event:
    """One stage of a replay, with one trial's values. `faces` is empty if nothing was rolled."""

    turn: int
    stage: str
    before: State
    faces: State
    after: State


@dataclass(frozen=True)
class Shortcut:
    """Lets sampling skip stages that would do nothing, such as the actions of the dead.

    `length` is 1 or more in every state that goes on. `stages(n)` is a whole turn for lengths up to n.
    """

    length: Measure
    stages: Callable[[int], Sequence[Step]]
    worth_a_turn: int = 1 << 15
    """Fewer trials than this cost less by joining a longer turn than by having one of their own."""


@dataclass(frozen=True)
class Model:
    """Without `until`, the stages run once. With it, they are one turn, repeated until it holds.

    A turn must end with the same columns that it began with.
    """

    stages: Sequence[Step]
    metrics: Sequence[Metric]
    start: State = field(default_factory=dict)
    _: KW_ONLY
    until: Measure | None = None
    stuck: Measure | None = None
    """Where the end can no longer come and no metric can change, so that sampling may stop."""
    max_turns: int | None = None
    """Set by a model that counts its own time, in place of the study's."""
    distributions: Mapping[str, Measure] = field(default_factory=dict)
    goal: Measure | None = None
    """The outcome whose chance every `Choice` maximises."""
    dtype: type[np.signedinteger[Any]] = np.int64
    """The type of faces and start columns. Narrow is faster, and must hold every value the stages make."""
    shortcut: Shortcut | None = None
    sampled_only: bool | str = False
    """As text, it also tells a user who asks for the exact engine why not, and what to change."""
    parts: Sequence["Model"] = ()
    """Smaller models that the exact engine solves in place of this one, each from its own `start`.

    Between them they have all its rates, means and distributions. They suit a model whose columns have
    too many combinations, when no metric needs them all at once.
    """
    narrate: Callable[[Sequence[Event]], Iterable[str]] | None = None
    lost: Measure | None = None
    """Where a kill can plainly no longer come. Unlike `stuck`, it need not find every such state."""
    likely_too_big: bool = False
    """Keeps `auto` from trying the exact engine, which a study may still ask for."""
    begin: Callable[[State], State] | None = None
    """Makes the start state from the cases' own columns, in place of `start`."""
    alone: Callable[[State, bool], "Model"] | None = None
    """A leaner model for one CASE, whose CASE is 0. With True, it is for a large sample."""
    told: Callable[[State], "Model"] | None = None
    """A model of that one case which narrates a single trial."""
    plays_together: bool = False
    """Whether sampling may play several cases in one array. Each roll then needs an address of its own."""
    depends_on_other_cases: bool = False
    """Whether a case's luck might then not be what it would be `alone`."""

    @property
    def clock(self) -> Clock | None:
        return next((metric for metric in self.metrics if isinstance(metric, Clock)), None)


def measuring(model: Model, wanted: Collection[str]) -> Model:
    """Without the other rates and means, if any are `wanted`."""
    kept = [it for it in model.metrics if not isinstance(it, Rate | Mean) or it.name in wanted]
    return replace(model, metrics=kept) if wanted else model


def narrowest(largest: int) -> type[np.signedinteger[Any]]:
    """The smallest integer type that holds every number from -`largest` to `largest`."""
    if largest < 1 << 15:
        return np.int8 if largest < 1 << 7 else np.int16
    return np.int32 if largest < 1 << 31 else np.int64
