"""The keys of [rules] and of a fighter."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simlab._protocol.declared import read_fields
from simlab._protocol.fields import Boolean, Dice, Distance, Entry, Field, OneOf, SomeOf, Whole, Wholes
from simlab._rulesets.ruins.weapons import RANGES, SKILLS

POINT_BLANK = "point-blank"
BANDS = (POINT_BLANK, *RANGES)
SPECIALTIES = {
    "violence": SKILLS,
    "survival": ("first aid", "perception", "stealth", "tactics"),
    "hardware": ("artillery", "demolitions", "driving", "repair"),
}
_MARKS = tuple(name for names in SPECIALTIES.values() for name in names)


@dataclass(frozen=True)
class _CoverPenalties(Wholes):
    """The rulebook prints these as -1 to -5, so either sign will do, and cover 0 may be left out."""

    def parse(self, value: Any) -> tuple[int, ...]:
        if isinstance(value, list | tuple) and len(value) == len(self.default) - 1:
            value = [0, *value]
        return tuple(map(abs, super().parse(value)))


RULES = read_fields(Path(__file__).with_name("rules.toml"))
RULES["cover_penalties"] = _CoverPenalties(**vars(RULES["cover_penalties"]))

DIE = Dice("d10", about="The die that the whole game uses")

SCENE: dict[str, Field] = {
    "die": DIE,
    "range": Distance(
        None,
        BANDS,
        synonyms={"short": "close", "pointblank": POINT_BLANK},
        about="Metres, or a band; close by default, and point-blank for a melee attacker",
    ),
    "tn": Whole(about="The flat TN, for a target that does not dodge and for the ground"),
    "tight_space": Boolean(False, about="Whether the fight is in a tight space"),
}

FIGHTER: dict[str, Field] = {
    **{
        skill: Whole(follows=f"rules.skill_spread.{place}", about=f"The {skill} skill")
        for place, skill in enumerate(SPECIALTIES)
    },
    "specialties": SomeOf((), _MARKS, about="Specialties", headers=("specialty", "specialities")),
    "ineptitudes": SomeOf((), _MARKS, about="Ineptitudes", headers=("ineptitude",)),
    "weapon": Entry("assault rifle", about="The weapon in hand"),
    "wounds": Whole(0, 0, about="Wounds already taken"),
    "cover": Whole(0, 0, 5, about="The cover that this fighter is behind"),
    "distraction": Whole(0, 0, 5, about="Penalty on skill rolls"),
    "armour": Whole(None, 0, follows="rules.armour", about="Taken off each damage roll", headers=("armor",)),
    "set_up": Boolean(True, about="Whether the weapon is set up"),
    "moving": Boolean(False, about="Whether the fighter attacks on the move"),
    "defence": OneOf(
        "dodge",
        ("none", "dodge", "full"),
        synonyms={"full dodge": "full"},
        about="How the fighter meets an attack",
        headers=("defense",),
    ),
    "boost": Boolean(False, about="In an exchange or ttk, Edge on this fighter's attack or defence roll"),
    "edge": Whole(None, 0, follows="rules.starting_edge", about="Points of Edge, for fights"),
}
