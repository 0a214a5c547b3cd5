"""A rule is a chain of stages: pure functions over arrays of die faces and state columns.

A state maps names to whole-number or boolean arrays. The last axis runs over trials (or, on the exact
engine, over distinct states); earlier axes are the ruleset's own, such as [fighter, trial]. A column
that is the same everywhere may be a scalar, or have a last axis of 1. Stages never change arrays in
place, and treat every position on the last axis by itself.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from simlab._dice.die import Die

Column: TypeAlias = Any
"""An array, or a scalar that stands for one."""
State: TypeAlias = Mapping[str, Column]

CASE = "simlab case"
"""The column that tells apart cases which are worked on together. They rise with the cases' order."""


@dataclass(frozen=True)
class Several:
    """`count` separate rolls, which arrive as [roll, trial]."""

    die: Die
    count: int


@dataclass(frozen=True)
class DieFor:
    """A die that depends on the state, such as a pool: `make` gets the values of the `columns`."""

    make: Callable[..., Die]
    columns: tuple[str, ...]
    spans: tuple[range, ...] = ()
    """For faster sampling: all that each column can hold, if `make` takes these few combinations."""


Roll: TypeAlias = Die | Several | DieFor


@dataclass(frozen=True)
class Stage:
    """Roll `dice`, and call `apply(state, **faces)` for the columns that change or are new.

    `forget` drops columns that are no longer needed, which lets the exact engine merge more states.
    """

    name: str
    apply: Callable[..., Mapping[str, Column]]
    dice: Mapping[str, Roll] = field(default_factory=dict)
    forget: Sequence[str] = ()
    begins: str = ""
    """The part of the turn that starts here. Its name tells its rolls from other uses of the same stages."""
    reads: Sequence[str] | None = None
    """If given, the exact engine shows `apply` no other column, and solves states that agree on them once."""

    def after(self, state: State, faces: State) -> State:
        return updated(state, self.apply(state, **faces), self.forget)


@dataclass(frozen=True)
class Routine:
    """Stages that see only the columns in `reads`, and hand back those in `keeps`.

    The exact engine solves a routine once for each distinct input, however large the state around it.
    With `repeat_while`, the stages run again and again (or not at all) wherever that holds; everything
    in `keeps` must then be in `reads` too.
    """

    name: str
    reads: Sequence[str]
    stages: Sequence["Step"]
    keeps: Sequence[str]
    forget: Sequence[str] = ()
    repeat_while: Callable[[State], Column] | None = None
    written_at: str = ""
    """For a designer's own loop, which is held to the limits on rounds: where it is written."""

    def after(self, state: State, result: State) -> State:
        return updated(state, {name: result[name] for name in self.keeps}, self.forget)


@dataclass(frozen=True)
class Branch:
    """Stages that run only in the trials where the column `test` is 1, or in all if there is no test.

    They see only the columns in `reads`, and the exact engine solves them once for each distinct input.
    """

    test: str | None
    reads: Sequence[str]
    stages: Sequence["Step"]
    keeps: State
    """The new columns, as they are where the branch is not taken."""
    forget: Sequence[str] = ()
    is_harmless: bool = False
    """Whether sampling may run the stages on the other trials too, and keep what comes of them."""

    def after(self, state: State, result: State) -> State:
        return updated(state, {name: result[name] for name in self.keeps}, self.forget)


@dataclass(frozen=True)
class Choice:
    """A yes-or-no decision that the exact engine makes so as to maximise the model's `goal`.

    The answer arrives in `column`. It is no wherever `open` is false, and wherever yes gains nothing.
    `describe` gives the columns under which the decision is listed in the policy table.
    """

    name: str
    column: str
    open: Callable[[State], Column]
    describe: Callable[[State], Mapping[str, Column]]
    reads: Sequence[str] | None = None
    """If given, `open` and `describe` need no other column."""

    def after(self, state: State, answer: State) -> State:
        return {**state, **answer}


Play: TypeAlias = Callable[[Sequence["Step"], State, Column, Sequence[Column]], State]
"""Runs steps on a state of rows, given each row's trial and the small numbers that tell a trial's rows apart.

With None for the trials, the rows are the trials themselves.
"""


@dataclass(frozen=True)
class Rows:
    """Work with any number of rows for each trial, such as one for each fighter who acts. It is only sampled.

    `apply` gets the state, the number of trials and a way to play rows, and gives the columns that change.
    """

    apply: Callable[[State, int, Play], State]

    def after(self, state: State, changes: State) -> State:
        return {**state, **changes}


Step: TypeAlias = Stage | Routine | Branch | Choice | Rows


def updated(state: State, changes: State, forget: Sequence[str]) -> State:
    merged = {**state, **changes}
    for name in forget:
        merged.pop(name, None)
    return merged
