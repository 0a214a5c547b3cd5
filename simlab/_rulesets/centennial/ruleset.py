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
from simlab.plugin import Analysis, game

_FOLDER = Path(__file__).parent
_GAME = game(_FOLDER / "game.toml")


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


RULESET = replace(
    _GAME,
    analyses={
        **_GAME.analyses,
        "career": Analysis(careers.SCENARIO, career.model, about="Skills, money and contacts at one age"),
    },
    tables={
        **_GAME.tables,
        "weapons": weapons_for_sheets(_GAME.tables["weapons"]),
        "armour": assumed(_GAME.tables["armour"]),
        "careers": careers.CAREERS,
    },
    folder=_FOLDER,
    range_edges=_range_edges,
)
