"""The game file, with careers and what the audit needs to know beyond its rules."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from simlab._rulesets.centennial import career, careers
from simlab._rulesets.centennial.equipment import (
    AUTOMATIC_ACTIONS,
    SINGLE_ACTIONS,
    assumed,
    weapons_for_sheets,
)
from simlab.plugin import Analysis, Ruleset, game

_FOLDER = Path(__file__).parent
_GAME = game(_FOLDER / "game.toml")
_CAREER = Analysis(
    careers.SCENARIO,
    career.model,
    about="Skills, money and contacts at one age",
    reads=frozenset(
        [
            *careers.SCENARIO,
            *(f"rules.{name}" for name in career.RULES),
            *(f"careers.{column}" for column in careers.CAREERS.fields),
        ]
    ),
)


def _range_edges(case: Any) -> list[float]:
    """A blast's scatter also grows smoothly with the distance, between these."""
    fighter, rules = case.attacker, case.rules
    weapon = fighter.rifle_grenade if fighter.rifle_grenades else fighter.weapon
    is_gun = weapon.action in (*SINGLE_ACTIONS, *AUTOMATIC_ACTIONS)
    way = fighter.attack or ("fire" if is_gun else "throw" if weapon.action == "thrown" else "strike")
    if way not in ("fire", "indirect fire", "throw"):
        return [rules.reach]
    if way == "throw" or not is_gun:
        reach = rules.throw_range * fighter.strength / max(weapon.kg, 1)
        return [reach * times for times in (*rules.band_ends, 1, 2, 4, 8)]
    reaches = [weapon.range, *([weapon.range + rules.scope_range] if fighter.scope else [])]
    return [
        *(reach * end for reach in reaches for end in rules.band_ends),
        *([rules.laser_range] if fighter.laser else []),
    ]


def completed(version: Ruleset) -> Ruleset:
    """A designer's version gets each addition only while it has the keys that the addition reads."""
    analyses, tables = dict(version.analyses), dict(version.tables)
    for name in tables.keys() & _GAME.tables.keys():
        tables[name] = assumed(tables[name], _GAME.tables[name])
    if "weapons" in tables:
        tables["weapons"] = weapons_for_sheets(tables["weapons"], _GAME.tables["weapons"])
    if version.rules.keys() >= career.RULES and "career" not in analyses and "careers" not in tables:
        analyses["career"], tables["careers"] = _CAREER, careers.CAREERS
    return replace(version, analyses=analyses, tables=tables, folder=_FOLDER, range_edges=_range_edges)


RULESET = completed(_GAME)
