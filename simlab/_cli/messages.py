"""What a command says besides its data: lines on standard error, and its exit status."""

import sys
from collections.abc import Iterable
from enum import IntEnum

from simlab._output.cells import printable


class Status(IntEnum):
    """A command ends with one other than DONE by raising `typer.Exit(status)` or a StudyError."""

    DONE = 0
    GOAL_MISSED = 1
    BAD_INPUT = 2
    FAULT = 3
    INTERRUPTED = 130
    BROKEN_PIPE = 141


def tell(message: str, kind: str = "") -> None:
    """One line, such as "simlab: note: ...". Control characters in users' text are spelled out."""
    print(": ".join(filter(None, ["simlab", kind, printable(message)])), file=sys.stderr)


def tell_notes(notes: Iterable[str], kind: str = "note") -> None:
    sys.stdout.flush()  # so that they follow the data when both streams go to one file
    for note in notes:
        tell(note, kind)
