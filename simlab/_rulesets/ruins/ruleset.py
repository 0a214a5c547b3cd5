"""The game file, with what the audit needs to know beyond its rules."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from simlab._rulesets.ruins.builds import BUILDS
from simlab.plugin import Ruleset, game

_FOLDER = Path(__file__).parent


def _range_edges(case: Any) -> list[float]:
    weapon, nearest = case.attacker.weapon, case.rules.point_blank_range
    return [weapon.min_range, nearest, *(weapon[band] or nearest for band in ("close", "medium", "long"))]


def completed(version: Ruleset) -> Ruleset:
    roles = {role: key for role, key in version.roles.items() if role != "tn"}
    return replace(version, roles=roles, folder=_FOLDER, range_edges=_range_edges, builds=BUILDS)


RULESET = completed(game(_FOLDER / "game.toml"))
