"""Settings declared in a ruleset's own TOML data."""

import tomllib
from pathlib import Path
from typing import Any

from simlab._protocol.fields import Boolean, Dice, Field, Number, OneOf, Whole, Wholes

_KINDS: dict[str, type[Field]] = {
    "bool": Boolean,
    "die": Dice,
    "float": Number,
    "int": Whole,
    "str": OneOf,
    "tuple": Wholes,
}


def read_data(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))


def read_fields(path: Path) -> dict[str, Field]:
    """One table per setting, holding a field's arguments.

    The type of the `default` picks the kind of field, unless `kind` names it. The default of a setting with
    `options` is the first of them.
    """
    fields = {}
    for name, declared in read_data(path).items():
        given: dict[str, Any] = {
            key: tuple(value) if isinstance(value, list) else value for key, value in declared.items()
        }
        if "options" in given:
            given.setdefault("default", given["options"][0])
        kind = given.pop("kind", None) or type(given["default"]).__name__
        fields[name] = _KINDS[kind](**given)
    return fields
