"""The weapon table and its traits."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from simlab._errors import StudyError
from simlab._protocol.declared import read_data
from simlab._protocol.fields import Boolean, Field, Number, OneOf, Text, Whole
from simlab._protocol.record import Record
from simlab._protocol.ruleset import Table

MELEE, THROWING = "melee combat", "throwing"
GUNS = ("heavy weapons", "small arms")
SKILLS = ("heavy weapons", MELEE, "small arms", THROWING)
RANGES = ("close", "medium", "long")

_PLACE: dict[str, Field] = {
    "skill": OneOf(
        None,
        SKILLS,
        synonyms={"melee": MELEE, "heavy": "heavy weapons", "thrown": THROWING},
        required=True,
        about="The violence specialty that it uses",
        headers=("specialty", "speciality"),
    ),
    "damage": Whole(about="Added to the damage die", headers=("dmg", "dam")),
    "close": Number(
        distance=True,
        about="Metres to which close range reaches",
        headers=("short", "close range", "short range"),
    ),
    "medium": Number(
        distance=True, about="Metres to which medium range reaches", headers=("med", "mid", "medium range")
    ),
    "long": Number(distance=True, about="Metres to which long range reaches", headers=("far", "long range")),
}
_HANDLING: dict[str, Field] = {
    "min_range": Number(
        0, distance=True, about="Metres under which it cannot be used", headers=("minimum range",)
    ),
    "no_point_blank": Boolean(False, about="It has no point-blank band"),
    "not_set_up_penalty": Whole(0, 0, about="Attack penalty when not set up"),
    "moving_penalty": Whole(0, 0, about="Attack penalty when moving"),
    "moving_not_set_up_penalty": Whole(0, 0, about="Replaces not_set_up_penalty when also moving, if larger"),
    "needs_set_up": Boolean(False, about="It cannot fire unless set up"),
    "crew": Whole(1, 1, 20, about="Fighters needed to fire it"),
    "medium_damage_loss": Whole(0, 0, about="Damage lost at medium range"),
    "long_damage_loss": Whole(0, 0, about="Damage lost at long range"),
    "loads": Text(about="The weapon whose damage and effects it fires"),
}
_EFFECTS: dict[str, Field] = {
    "blast": Boolean(False, about="It catches several targets, and the margin adds no damage"),
    "tight_space_damage": Whole(0, 0, about="Extra damage in a tight space"),
    "ignores_cover": Boolean(False, about="Cover gives it no penalty"),
    "ignites": Boolean(False, about="A hit sets the target on fire"),
    "ignite_percent": Whole(100, 0, 100, alternatives=(75,), about="How often a hit ignites"),
    "burn_turns": Whole(5, 1, about="Turns that the fire lasts"),
    "burn_wounds": Whole(2, 0, about="Wounds from the fire at the end of each turn"),
    "no_damage_roll": Boolean(False, about="A hit does no damage"),
    "stun": Whole(0, 0, about="Distraction that a hit causes"),
    "stun_turns": Whole(1, 0, about="Turns that the stun lasts after that of the hit"),
    "hurts_armour": Boolean(
        False, about="It also harms armour; no figures are given, so nothing is computed"
    ),
}
_FOR_AUDITS: dict[str, Field] = {
    "cost": Number(about="Its price, for the audit", headers=("price", "points")),
    "class": Text(about="Its kind, such as sidearm; the audit compares weapons of one class"),
}


def _finish(given: dict[str, Any], look_up: Callable[[str], Record]) -> dict[str, Any]:
    if "loads" in given:
        load = look_up(given["loads"])
        given = {key: load[key] for key in ("damage", *_EFFECTS)} | given | {"loads": load.name}
    if "damage" not in given:
        raise StudyError("damage is missing; give it a number")
    if given["skill"] == MELEE:
        if any(given.get(band) for band in RANGES):
            raise StudyError("a melee weapon has no ranges; leave close, medium and long blank")
        return {key: value for key, value in given.items() if key not in RANGES}
    for band in RANGES:
        if band not in given:
            raise StudyError(f"{band} is missing; give close, medium and long in metres")
    close, medium, long = (given[band] for band in RANGES)
    if not close <= medium <= long:
        raise StudyError(f"its ranges are out of order: close {close}, medium {medium}, long {long}")
    if given.get("min_range", 0) > long:
        raise StudyError(f"min_range {given['min_range']} is beyond long {long}")
    return given


_ENTRIES = read_data(Path(__file__).with_name("weapons.toml"))
_STANDINGS = {
    f"{name}.{key}": "assumed" for name, entry in _ENTRIES.items() for key in entry.pop("assumed", ())
}

WEAPONS = Table(
    _PLACE | _HANDLING | _EFFECTS | _FOR_AUDITS,
    _ENTRIES,
    synonyms={"carbine": "smg"},
    standings=_STANDINGS,
    finish=_finish,
)
