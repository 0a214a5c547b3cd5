"""Which keys an analysis reads, and what a ruleset's lab.toml says that it should start with."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from simlab._protocol.ruleset import Ruleset
from simlab._rulesets.registry import is_built_in
from simlab._study.games import keys_read
from simlab._study.spec import Spec
from simlab._study.text_files import read_toml


def examples_of(ruleset: Ruleset) -> Mapping[str, Any]:
    """The written values for each analysis in which the game's usual ones would give only zeros."""
    return dict(_hints(ruleset.folder).get("examples", {}))


def is_read(spec: Spec, name: str) -> bool:
    """Whether the analysis may read a setting or a "SQUAD.STAT", itself or as the default of another."""
    reads = spec.analysis.reads
    if reads is None and is_built_in(spec.ruleset):
        reads = keys_read(spec.ruleset.name, spec.schema.analysis)
    return reads is None or name in reads or name in spec.schema.squads


@cache
def _hints(folder: Path | None) -> Mapping[str, Any]:
    return read_toml(folder / "lab.toml")[0] if folder and (folder / "lab.toml").is_file() else {}
