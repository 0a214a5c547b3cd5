"""What the audit needs to know of `ruins`: the legal characters, and where range bands end."""

from collections.abc import Iterator
from itertools import combinations, permutations, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simlab._protocol.builds import Build, Builds, Reading
from simlab._protocol.record import Record
from simlab._rulesets.ruins import attack, rolls
from simlab._rulesets.ruins.settings import BANDS, SPECIALTIES
from simlab._rulesets.ruins.weapons import MELEE, THROWING

_SKILL_OF = {name: skill for skill, names in SPECIALTIES.items() for name in names}
_MARKS_OF_A_KIND = 3


def _placements(rules: Record) -> Iterator[tuple[tuple[str, ...], ...]]:
    """Each legal pair of specialties and ineptitudes."""
    if rules.placement == "free":
        for good in combinations(_SKILL_OF, _MARKS_OF_A_KIND):
            rest = [name for name in _SKILL_OF if name not in good]
            yield from ((good, bad) for bad in combinations(rest, _MARKS_OF_A_KIND))
    else:
        for pairs in product(*(permutations(names, 2) for names in SPECIALTIES.values())):
            yield tuple(zip(*pairs, strict=True))


def _legal(rules: Record) -> dict[str, NDArray[Any]]:
    spreads = np.array(list(dict.fromkeys(permutations(rules.skill_spread))))
    marks = np.array([[rolls.mark(name, *placed) for name in _SKILL_OF] for placed in _placements(rules)])
    columns = [*np.repeat(spreads, len(marks), axis=0).T, *np.tile(marks, (len(spreads), 1)).T]
    return dict(zip([*SPECIALTIES, *_SKILL_OF], columns, strict=True))


def _words(choice: str, value: int) -> str:
    if choice in SPECIALTIES:
        return f"{choice} {value}"
    return {1: f"{choice} specialty", -1: f"{choice} ineptitude", 0: ""}[value]


def _of(case: Record) -> Build:
    fighter = case.attacker
    marks = {name: rolls.mark(name, fighter.specialties, fighter.ineptitudes) for name in _SKILL_OF}
    return {skill: fighter[skill] for skill in SPECIALTIES} | marks


def _fighter(build: Build) -> dict[str, Any]:
    return {skill: build[skill] for skill in SPECIALTIES if skill in build} | {
        "specialties": tuple(name for name in _SKILL_OF if build.get(name) == 1),
        "ineptitudes": tuple(name for name in _SKILL_OF if build.get(name) == -1),
    }


def _skills_used(fighter: Record) -> list[str]:
    """Those of the weapons that a duellist may come to hold."""
    return [fighter.weapon.skill] + [fighter.sidearm.skill] * (fighter.weapon.skill == THROWING)


def _fight(case: Record) -> Reading:
    faced, heals = _skills_used(case.defender), bool(case.attacker.first_aid_at)
    marks = _skills_used(case.attacker) + [MELEE] * (MELEE in faced) + ["first aid"] * heals
    skills = ["violence"] + ["survival"] * (heals or set(faced) != {MELEE})
    return Reading(
        list(dict.fromkeys(skills + marks)),
        lambda build: {f"attacker.{key}": value for key, value in _fighter(build).items()},
    )


def _check(specialty: str, rules: Record) -> Reading:
    skill = _SKILL_OF[specialty]
    return Reading(
        [skill, specialty],
        lambda build: {"bonus": rolls.skill(Record(_fighter(build)), skill, specialty, rules)},
    )


BUILDS = Builds(legal=_legal, words=_words, of=_of, fight=_fight, uses=tuple(_SKILL_OF), check=_check)


def range_edges(case: Record) -> list[float]:
    weapon = case.attacker.weapon
    return [weapon.min_range, *(attack.far_edge(weapon, band, case.rules) for band in BANDS)]
