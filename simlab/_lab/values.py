"""A value as it is typed in a box, and as a file holds it."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from simlab._errors import StudyError
from simlab._output.cells import cell_text, is_number
from simlab._protocol.fields import Dice, Distance, Field, OneOf, Squad, Text, Wholes, default_of
from simlab._study.rows import Rows
from simlab._study.schema import Key
from simlab._study.spec import Spec
from simlab._study.text_files import parse_toml
from simlab._study.writing import written_value


def as_written(setting: Field, typed: Any) -> Any:
    """As in TOML, but text needs no quotes and a list no brackets. A blank is None."""
    if isinstance(setting, Squad) and isinstance(typed, list):
        fields = setting.member_fields
        groups = ({key: as_written(fields.get(key, Text()), v) for key, v in each.items()} for each in typed)
        return [{key: value for key, value in group.items() if value is not None} for group in groups]
    if not isinstance(typed, str):
        return typed
    typed = typed.strip()
    if (
        not typed
        or isinstance(setting, Text)
        or (isinstance(setting, OneOf) and not isinstance(setting, Distance))
    ):
        return typed or None
    typed = typed.replace("−", "-")
    if isinstance(setting, Dice):
        return typed
    for form in ("[{}]",) if isinstance(setting, Wholes) and not typed.startswith("[") else ("{}", "[{}]"):
        with suppress(ValueError):
            (value,) = parse_toml("value = " + form.format(typed)).values()
            return value
    return typed


def as_text(value: Any) -> str:
    """The inverse of `as_written`."""
    if isinstance(value, list | tuple):
        return ", ".join(map(as_text, value))
    return str(value) if is_number(value) else cell_text(value)


def shown(rows: Rows, key: Key) -> Any:
    """What a key comes to, given or not, as a study would write it. None if it is unset."""
    if isinstance(key.field, Squad):
        return written_value(key.field, rows.spec.values.get(key.setting) or default_of(key.field))
    try:
        if rows.value_of(key).flat[0] is None:
            return None
    except StudyError:  # it must be given, and the figures say so
        return None
    value = rows.shown(key).flat[0]
    return list(value) if isinstance(value, tuple) else value


def given(spec: Spec, key: Key) -> Any:
    """What a file gives a rule or a cell, as it is written. None if it gives nothing."""
    if key.setting in spec.catalogs:
        value = spec.catalogs[key.setting].given(key.part[0]).get(key.part[1])
    else:
        value = spec.values.get(key.setting)
    return None if value is None else written_value(key.field, value)


def writable(spec: Spec) -> tuple[Spec, dict[str, Any]]:
    """The study without the values that a file cannot hold, such as tactics in Python; and those values."""

    def fits(setting: Field, value: Any) -> bool:
        try:
            return bool(setting.parse(written_value(setting, value)) == value)
        except StudyError:
            return False

    for axis in spec.axes:
        if not all(fits(key.field, value) for step in axis.steps for key, value in step.items()):
            spec = spec.with_changes(axis.steps[0]).with_axes(
                [each for each in spec.axes if each is not axis]
            )
    held = {name: value for name, value in spec.values.items() if not fits(spec.schema.settings[name], value)}
    return replace(spec, values={n: value for n, value in spec.values.items() if n not in held}), held
