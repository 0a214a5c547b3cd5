"""What a sheet of weapons may say beyond the game file's columns, and what it must."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from simlab.plugin import StudyError, Table, Whole

SINGLE_ACTIONS, AUTOMATIC_ACTIONS = ("SS", "BA", "LA", "PA", "DAR", "SA"), ("3", "5", "10")
_STATED = ("pump shotgun.dice", "caw.dice", "knife.thrown_dice")
_BUCKSHOT_DICE = 9


class _Buckshot(int):
    """The dice of a weapon whose table says only "buckshot"."""


@dataclass(frozen=True)
class _DamageDice(Whole):
    def parse(self, value: Any) -> int:
        if isinstance(value, _Buckshot) or (isinstance(value, str) and value.strip().lower() == "buckshot"):
            return _Buckshot(_BUCKSHOT_DICE)
        return super().parse(value)

    def plain(self, value: Any) -> Any:
        return "buckshot" if isinstance(value, _Buckshot) else value


def _finish(table: Table, given: dict[str, Any], others: Callable[[str], Any]) -> dict[str, Any]:
    given = table.finish(given, others) if table.finish else given
    action = given.get("action")
    explosive = any(given.get(key) for key in ("concussion", "burst_radius", "substance"))
    if explosive and action not in (*SINGLE_ACTIONS, "thrown"):
        raise StudyError('an explosive is thrown or fired singly; use the action "thrown" or "SS"')
    if action in (*SINGLE_ACTIONS, *AUTOMATIC_ACTIONS):
        for key in ("range", "magazine", *([] if explosive else ["dice"])):
            if key not in given:
                raise StudyError(f"{key} is missing; a gun needs it")
        if action in AUTOMATIC_ACTIONS and "burst_recoil" not in given:
            raise StudyError("burst_recoil is missing; an automatic weapon needs it")
    if isinstance(given.get("dice"), _Buckshot):
        return given | {"dice": int(given["dice"]), "buckshot": True}
    return given


def assumed(table: Table, original: Table) -> Table:
    """The rows that still have the original's stand-ins."""
    kept = [name for name, row in table.entries.items() if row == original.entries.get(name)]
    stated = {cell: "stated" for cell in _STATED if cell.partition(".")[0] in kept}
    return replace(table, standings={f"{name}.*": "assumed" for name in kept} | stated | {**table.standings})


def weapons_for_sheets(table: Table, original: Table) -> Table:
    dice = table.fields.get("dice")
    if original.fields.keys() - table.fields.keys() or type(dice) is not Whole:
        return table
    fields = {**table.fields, "dice": _DamageDice(**vars(dice))}
    return replace(table, fields=fields, finish=partial(_finish, table))
