"""What a table's columns ask of each row, whether it comes from the game, a study or a sheet."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from simlab._errors import StudyError
from simlab._gamefile.written import Written
from simlab._output.prose import listed
from simlab._protocol.fields import Field, Number, Text, Whole, parse_settings
from simlab._protocol.record import Record


@dataclass(frozen=True)
class RowRules:
    copies: Mapping[str, tuple[str, ...]]
    """For a column that names another row: the cells that are taken from it, unless they are given."""
    required: tuple[str, ...]
    unless: Mapping[str, Mapping[str, Any]]
    """For a column: the cells of the rows in which it is left blank."""
    at_least: Mapping[str, tuple[str, ...]]

    @classmethod
    def read(cls, declared: Mapping[str, Written], fields: Mapping[str, Field]) -> "RowRules":
        def having(key: str) -> dict[str, Written]:
            return {name: given for name, column in declared.items() if (given := column.get(key))}

        numbers = [name for name, field in fields.items() if isinstance(field, Whole | Number)]
        for name, given in having("copies").items():
            if type(fields[name]) is not Text:
                raise given.error('a column that copies holds the name of another row; write type = "text"')
        for name, given in having("at_least").items():
            if name not in numbers:
                raise given.error("only a number can be at least another")
        unless = {}
        for name, given in having("unless").items():
            cells = given.of_type(Mapping, 'a table of cells, like { kind = "melee" }')
            with given.blamed():
                unless[name] = parse_settings(cells, fields)
        return cls(
            {name: given.names(fields, "column") for name, given in having("copies").items()},
            tuple(name for name, given in having("required").items() if given.truth()),
            unless,
            {name: given.names(numbers, "column of numbers") for name, given in having("at_least").items()},
        )

    def is_always_given(self, column: str) -> bool:
        is_copied = any(column in copied for copied in self.copies.values())
        return column in self.required and not is_copied and column not in self.unless

    def __call__(self, given: dict[str, Any], look_up: Callable[[str], Record]) -> dict[str, Any]:
        for column in self.copies.keys() & given.keys():
            source = look_up(given[column])
            given = {key: source[key] for key in self.copies[column]} | given | {column: source.name}
        blank = [name for name, cells in self.unless.items() if cells.items() <= given.items()]
        if filled := [name for name in blank if given.get(name)]:
            kind = listed(f"{key} is {value}" for key, value in self.unless[filled[0]].items())
            raise StudyError(f"one whose {kind} has no {filled[0]}; leave {listed(blank)} blank")
        given = {key: value for key, value in given.items() if key not in blank and value is not None}
        for name in self.required:
            if name not in given and name not in blank:
                raise StudyError(f"{name} is missing; give it a value")
        for name, others in self.at_least.items():
            for other in others:
                if name in given and other in given and given[name] < given[other]:
                    raise StudyError(
                        f"its figures are out of order: {other} {given[other]} is beyond {name} {given[name]}"
                    )
        return given
