"""The one error that bad input raises, and helpers for wording it."""

import difflib
import importlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import ModuleType

_LISTED_NAMES = 12
_QUOTED_LENGTH = 60


class StudyError(ValueError):
    """Bad input. The message names the file, the key or row, and the fix."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place` (a file, key or row) in front of any StudyError raised inside. None adds nothing."""
    try:
        yield
    except StudyError as error:
        if place is None or str(error).startswith(f"{place}: "):
            raise
        raise StudyError(f"{place}: {error}") from None


def quoted(value: object) -> str:
    """A user's value, short enough for a one-line message."""
    if isinstance(value, bool):
        return str(value).lower()
    try:
        text = repr(value)
    except (ValueError, RecursionError):  # a number or a nesting too large to print
        return "a huge value"
    return text if len(text) <= _QUOTED_LENGTH else text[: _QUOTED_LENGTH - 3] + "..."


def unknown(kind: str, name: object, known: Iterable[str]) -> StudyError:
    """An error for a name that is not in `known`, suggesting the nearest one."""
    names = list(known)
    lowered = {known_name.lower(): known_name for known_name in names}
    nearest = difflib.get_close_matches(name[:200].lower(), lowered, n=1) if isinstance(name, str) else []
    if nearest:
        hint = f"did you mean {lowered[nearest[0]]!r}?"
    elif names:
        more = ", ..." if len(names) > _LISTED_NAMES else ""
        hint = f"use one of: {', '.join(names[:_LISTED_NAMES])}{more}"
    else:
        hint = "there are none here"
    return StudyError(f"unknown {kind} {quoted(name)}; {hint}")


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional library, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise StudyError(
            f"{purpose} needs simlab's {extra!r} extra; "
            f'in your copy of simlab, run: python -m pip install ".[{extra}]"'
        ) from None
