"""The tables of weapons and armour."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simlab._errors import StudyError, quoted
from simlab._protocol.declared import read_data
from simlab._protocol.fields import Boolean, Field, Number, OneOf, Text, Whole
from simlab._protocol.record import Record
from simlab._protocol.ruleset import Table

SINGLE_ACTIONS = ("SS", "BA", "LA", "PA", "DAR", "SA")
AUTOMATIC_ACTIONS = ("3", "5", "10")
GUN_ACTIONS = (*SINGLE_ACTIONS, *AUTOMATIC_ACTIONS)
MELEE, UNARMED, GAROTTE, THROWN = "melee", "unarmed", "garotte", "thrown"
NIL = None

_BUCKSHOT_DICE = 9


@dataclass(frozen=True)
class _Action(OneOf):
    """A rate of fire may be written as a number."""

    def parse(self, value: Any) -> Any:
        is_rate = type(value) in (int, float) and value in map(int, AUTOMATIC_ACTIONS)
        return super().parse(str(int(value)) if is_rate else value)


class _Buckshot(int):
    """The dice of a weapon whose table says only "buckshot"."""


@dataclass(frozen=True)
class _DamageDice(Whole):
    def parse(self, value: Any) -> int:
        if isinstance(value, _Buckshot) or (isinstance(value, str) and value.strip().lower() == "buckshot"):
            return _Buckshot(_BUCKSHOT_DICE)
        return super().parse(value)


@dataclass(frozen=True)
class _Penetration(Field):
    """Figures for short and medium, long and extreme, like "2-3-Nil". The last one given carries on."""

    def parse(self, value: Any) -> tuple[int | None, ...]:
        text = f"{value:g}" if type(value) is float else value
        text = str(text) if type(text) is int and 0 <= text < 100 else text
        figures = re.split(r"[-–—/]", text.lower().replace(" ", "")) if isinstance(text, str) else []
        if not 1 <= len(figures) <= 3 or not all(re.fullmatch(r"nil|[0-9]{1,2}", part) for part in figures):
            raise StudyError(
                f'{quoted(value)} is not a penetration; write up to three figures, like "2-3-Nil"'
            )
        read = [NIL if part == "nil" else int(part) for part in figures]
        return tuple(read + read[-1:] * (3 - len(read)))

    def plain(self, value: Any) -> Any:
        if not isinstance(value, tuple):
            return value
        figures = ["Nil" if figure is NIL else str(figure) for figure in value]
        while len(figures) > 1 and figures[-1] == figures[-2]:
            figures.pop()
        return "-".join(figures)


_WEAPON: dict[str, Field] = {
    "action": _Action(
        None,
        (*GUN_ACTIONS, MELEE, UNARMED, GAROTTE, THROWN),
        synonyms={"garrotte": GAROTTE, "garrote": GAROTTE},
        required=True,
        about="A gun's action or rate of fire, or the kind of any other weapon",
        headers=("rof", "rate of fire", "type"),
    ),
    "dice": _DamageDice(0, 0, 30, about="Damage, in d6", headers=("damage", "dam", "dmg")),
    "penetration": _Penetration(
        "Nil", about="Dice that each level of armour stops, by range band", headers=("pen",)
    ),
    "bulk": Whole(0, 0, 100, about="Taken off agility to order a phase", headers=("blk", "encumbrance")),
    "magazine": Whole(None, 1, 10_000, about="Rounds that it holds", headers=("mag", "rounds")),
    "recoil": Whole(0, 0, 100, about="Recoil of one shot", headers=("recoil single", "single recoil", "ss")),
    "burst_recoil": Whole(0, 0, 100, about="Recoil of one burst", headers=("recoil burst", "brst")),
    "range": Number(distance=True, about="Metres to which short range reaches", headers=("rng", "range (m)")),
    "reload": Whole(1, 1, 100, about="Actions that a reload takes"),
    "buckshot": Boolean(False, about="It fires buckshot"),
    "pistol": Boolean(False, about="A second hand steadies it"),
    "strength_percent": Whole(
        0, 0, 300, alternatives=(0, 50, 100), about="The share of STR that a blow adds to its dice"
    ),
    "non_lethal": Boolean(False, about="It can strike to knock out"),
    "thrown_dice": Whole(0, 0, 30, about="Dice of damage when thrown, in place of its weight"),
    "kg": Number(1, 0, 1000, about="Its weight, for throwing", headers=("weight", "wt")),
    "concussion": Whole(0, 0, 100, about="Dice of concussion", headers=("c",)),
    "burst_radius": Number(0, distance=True, about="Metres within which fragments are thick", headers=("b",)),
    "substance": Whole(0, 0, 1000, about="The rating of a smoke or gas grenade"),
    "cost": Number(about="Its price, for the audit", headers=("price", "points")),
    "class": Text(about="Its kind, such as sidearm; the audit compares weapons of one class"),
}


def is_gun(weapon: Record) -> bool:
    return weapon.action in GUN_ACTIONS


def rate_of_fire(weapon: Record) -> int:
    """Rounds in a burst; 0 if it fires none."""
    return int(weapon.action) if weapon.action in AUTOMATIC_ACTIONS else 0


def explodes(weapon: Record) -> bool:
    return bool(weapon.concussion or weapon.burst_radius or weapon.substance)


def _finish(given: dict[str, Any], _: Callable[[str], Record]) -> dict[str, Any]:
    action = given["action"]
    explosive = any(given.get(key) for key in ("concussion", "burst_radius", "substance"))
    if explosive and action not in (*SINGLE_ACTIONS, THROWN):
        raise StudyError('an explosive is thrown or fired singly; use the action "thrown" or "SS"')
    if action in GUN_ACTIONS:
        for key in ("range", "magazine", *([] if explosive else ["dice"])):
            if key not in given:
                raise StudyError(f"{key} is missing; a gun needs it")
        if action in AUTOMATIC_ACTIONS and "burst_recoil" not in given:
            raise StudyError("burst_recoil is missing; an automatic weapon needs it")
    if isinstance(given.get("dice"), _Buckshot):
        return given | {"dice": int(given["dice"]), "buckshot": True}
    return given


_WEAPONS = read_data(Path(__file__).with_name("weapons.toml"))
_STATED = {f"{name}.{key}": "stated" for name, entry in _WEAPONS.items() for key in entry.pop("stated", ())}

WEAPONS = Table(
    _WEAPON,
    _WEAPONS,
    synonyms={"pistol": "9mm pistol", "shotgun": "pump shotgun", "grenade": "fragmentation grenade"},
    standings={"*.*": "assumed", **_STATED},
    finish=_finish,
)

ARMOUR = Table(
    {
        part: Whole(0, 0, 100, about=f"Levels of armour on the {part}")
        for part in ("head", "arms", "chest", "abdomen", "legs")
    },
    read_data(Path(__file__).with_name("armour.toml")),
    noun="armour",
    standings={"*.*": "assumed"},
)
