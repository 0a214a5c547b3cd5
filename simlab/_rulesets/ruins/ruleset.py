"""The game file, with what the audit needs to know beyond its rules."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from simlab._rulesets.ruins.builds import BUILDS
from simlab.plugin import game

_FOLDER = Path(__file__).parent
_GAME = game(_FOLDER / "game.toml")


def _range_edges(case: Any) -> list[float]:
    weapon, nearest = case.attacker.weapon, case.rules.point_blank_range
    return [weapon.min_range, nearest, *(weapon[band] or nearest for band in ("close", "medium", "long"))]


RULESET = replace(
    _GAME,
    roles={role: key for role, key in _GAME.roles.items() if role != "tn"},
    folder=_FOLDER,
    range_edges=_range_edges,
    builds=BUILDS,
)
