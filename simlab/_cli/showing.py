"""Printing the answer of a balancing command: some tables, and some sentences."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from simlab._cli.messages import tell_notes
from simlab._cli.options import Output
from simlab._errors import unknown


class Shown(NamedTuple):
    data: Mapping[str, Any]
    readable: Mapping[str, Any]


def check_table(name: str | None, names: Sequence[str]) -> None:
    if name is not None and name not in names:
        raise unknown("table", name, names)


def show(
    output: Output, tables: Sequence[Shown], sentences: Sequence[str], notes: Sequence[str] = ()
) -> None:
    """A reader at the terminal gets the first table and the others that have rows; a file gets the first."""
    first, *others = tables
    output.table(first.readable if output.is_for_reading else first.data)
    if output.is_for_reading and output.out is None:
        for table in (each.readable for each in others if any(map(len, each.readable.values()))):
            print()
            output.table(table)
    tell_notes(sentences, "")
    tell_notes(notes)
