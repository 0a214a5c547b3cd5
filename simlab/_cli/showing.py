"""Printing the answer of a balancing command: some tables, and some sentences."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from simlab._cli.messages import tell_notes
from simlab._cli.options import Output
from simlab._errors import StudyError, unknown
from simlab._output.tables import chosen_format


class Shown(NamedTuple):
    data: Mapping[str, Any]
    readable: Mapping[str, Any]


def check_table(name: str | None, names: Sequence[str]) -> None:
    if name is not None and name not in names:
        raise unknown("table", name, names)


def spare_rules(output: Output, rules: Path | None) -> None:
    if output.out and rules and output.out.resolve() == rules.resolve():
        raise StudyError(f"{rules}: --out and --write name the same file; give each its own")


def show(output: Output, tables: Sequence[Shown], sentences: Sequence[str]) -> None:
    """A reader at the terminal gets every table, and a file or a program the first."""
    readable = chosen_format(output.format, output.out) in ("table", "md")
    if readable and output.out is None:
        for number, table in enumerate(each.readable for each in tables if each.readable):
            print(end="\n" * bool(number))
            output.table(table)
    else:
        output.table(tables[0].readable if readable else tables[0].data)
    tell_notes(sentences, "")
