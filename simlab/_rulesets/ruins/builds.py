"""The legal characters of `ruins`, for the audit."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, permutations, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simlab.plugin import Builds, Reading

Build = Mapping[str, int]

_SPECIALTIES = {
    "violence": ("heavy weapons", "melee combat", "small arms", "throwing"),
    "survival": ("first aid", "perception", "stealth", "tactics"),
    "hardware": ("artillery", "demolitions", "driving", "repair"),
}
_SKILL_OF = {name: skill for skill, names in _SPECIALTIES.items() for name in names}
_MARKS_OF_A_KIND = 3
_MELEE = "melee combat"


def _marks(specialties: Sequence[str], ineptitudes: Sequence[str]) -> dict[str, int]:
    return {name: (name in specialties) - (name in ineptitudes) for name in _SKILL_OF}


def _placements(rules: Any) -> Iterator[tuple[tuple[str, ...], ...]]:
    """Each legal pair of specialties and ineptitudes."""
    if rules.placement == "free":
        for good in combinations(_SKILL_OF, _MARKS_OF_A_KIND):
            rest = [name for name in _SKILL_OF if name not in good]
            yield from ((good, bad) for bad in combinations(rest, _MARKS_OF_A_KIND))
    else:
        for pairs in product(*(permutations(names, 2) for names in _SPECIALTIES.values())):
            yield tuple(zip(*pairs, strict=True))


def _legal(rules: Any) -> dict[str, NDArray[Any]]:
    spreads = np.array(list(dict.fromkeys(permutations(rules.skill_spread))))
    marks = np.array([list(_marks(*placed).values()) for placed in _placements(rules)])
    columns = [*np.repeat(spreads, len(marks), axis=0).T, *np.tile(marks, (len(spreads), 1)).T]
    return dict(zip([*_SPECIALTIES, *_SKILL_OF], columns, strict=True))


def _words(choice: str, value: int) -> str:
    if choice in _SPECIALTIES:
        return f"{choice} {value}"
    return {1: f"{choice} specialty", -1: f"{choice} ineptitude", 0: ""}[value]


def _of(case: Any) -> Build:
    fighter = case.attacker
    return {skill: fighter[skill] for skill in _SPECIALTIES} | _marks(
        fighter.specialties, fighter.ineptitudes
    )


def _attacker(build: Build) -> dict[str, Any]:
    return {f"attacker.{skill}": build[skill] for skill in _SPECIALTIES if skill in build} | {
        "attacker.specialties": tuple(name for name in _SKILL_OF if build.get(name) == 1),
        "attacker.ineptitudes": tuple(name for name in _SKILL_OF if build.get(name) == -1),
    }


def _skills_used(fighter: Any) -> list[str]:
    """Those of the weapons that a duellist may come to hold."""
    held = [fighter.weapon, fighter.sidearm] if fighter.weapon.skill == "throwing" else [fighter.weapon]
    return [weapon.skill for weapon in held]


def _fight(case: Any) -> Reading:
    faced, heals = _skills_used(case.defender), bool(case.attacker.first_aid_at)
    matter = {"violence": True, "survival": heals or set(faced) != {_MELEE}}
    matter |= {_MELEE: _MELEE in faced, "first aid": heals} | dict.fromkeys(_skills_used(case.attacker), True)
    return Reading([choice for choice, matters in matter.items() if matters], _attacker)


def _check(specialty: str, rules: Any) -> Reading:
    skill = _SKILL_OF[specialty]
    return Reading(
        [skill, specialty], lambda build: {"bonus": build[skill] + build[specialty] * rules.specialty_bonus}
    )


BUILDS = Builds(legal=_legal, words=_words, of=_of, fight=_fight, uses=tuple(_SKILL_OF), check=_check)
