"""Calling a plug-in's functions, and checking the columns that they return."""

import traceback
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from simlab._errors import StudyError, located, quoted, unknown
from simlab._protocol.stages import Column, State

_MANY_AT_ONCE = (
    "a column holds many trials at once, so write np.where for if, & | ~ for and, or, not, "
    "and np.maximum or np.minimum for max or min"
)


def must_be(thing: object, kind: Any, wanted: str = "") -> None:
    if not isinstance(thing, kind):
        raise StudyError(f"this must be {wanted or 'of type ' + kind.__name__}, not {quoted(thing)}")


def explained(error: BaseException, file: str | None, *, name_file: bool = True) -> StudyError:
    """An error raised by the code in `file`, with the line at which it last was there."""
    lines = [at.lineno for at in traceback.extract_tb(error.__traceback__) if at.filename == file]
    place = f"line {lines[-1]}: " if lines else ""
    if file and place and name_file:
        place = f"{Path(file).name}, {place}"
    if isinstance(error, StudyError | _MissingColumn):
        return StudyError(f"{place}{error.args[0]}")
    hint = f" ({_MANY_AT_ONCE})" if "truth value of an array" in str(error) else ""
    return StudyError(f"{place}{type(error).__name__}: {error}{hint}")


def call(function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Any:
    """A plug-in's own StudyError is meant for its users, and passes unchanged."""
    try:
        return function(*arguments, **named)
    except (StudyError, MemoryError):
        raise
    except Exception as error:
        file = getattr(getattr(function, "__code__", None), "co_filename", None)
        raise explained(error, file) from error


def check_column(column: Column) -> None:
    kind = np.asarray(column).dtype.kind
    if kind == "f":
        raise StudyError(
            "it holds fractions; columns are whole numbers, so divide with // or use astype(int)"
        )
    if kind not in "biu":
        raise StudyError(f"it must hold whole numbers or booleans, not {quoted(column)}")


def check_columns(columns: Any) -> None:
    if not isinstance(columns, Mapping):
        raise StudyError(f"give a dict of columns, like {{'hit': roll > 10}}, not {quoted(columns)}")
    for name, column in columns.items():
        with located(f"column {name!r}"):
            check_column(column)


class _MissingColumn(KeyError):
    """A KeyError, so that `state.get` and `in` work."""


class _Copies(State):
    """The engines share arrays between states, so a rule that says `+=` has to be working on a copy."""

    def __init__(self, state: State) -> None:
        self._state = state

    def __getitem__(self, name: str) -> Column:
        if name not in self._state:
            raise _MissingColumn(unknown("column", name, self._state))
        return np.array(self._state[name])

    def __setitem__(self, name: str, column: Column) -> None:
        raise StudyError(f"the state cannot be changed; return {{{name!r}: ...}} instead")

    def __iter__(self) -> Iterator[str]:
        return iter(self._state)

    def __len__(self) -> int:
        return len(self._state)


@dataclass(frozen=True)
class Guarded:
    """A stage's function or a measure. `check` looks at what it returns."""

    function: Callable[..., Any]
    place: str
    check: Callable[[Any], None]

    def __call__(self, state: State, /, **faces: Column) -> Any:
        with located(self.place):
            result = call(self.function, _Copies(state), **_Copies(faces))
            self.check(result)
        return result
