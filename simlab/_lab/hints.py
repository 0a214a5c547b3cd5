"""What a ruleset's lab.toml says that each analysis should start with."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from simlab._protocol.ruleset import Ruleset
from simlab._study.text_files import read_toml


def examples_of(ruleset: Ruleset) -> Mapping[str, Any]:
    """The written values for each analysis in which the game's usual ones would give only zeros."""
    return dict(_hints(ruleset.folder).get("examples", {}))


@cache
def _hints(folder: Path | None) -> Mapping[str, Any]:
    return read_toml(folder / "lab.toml")[0] if folder and (folder / "lab.toml").is_file() else {}
