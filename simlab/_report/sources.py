"""Whatever a caller may give as a plan: a plan, a study, or nothing at all."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from simlab._analysis.asking import has_written_rules
from simlab._errors import StudyError, located
from simlab._output.files import user_path
from simlab._protocol.ruleset import Ruleset
from simlab._report.derived import derived_plan, labels
from simlab._report.derived.survey import Survey
from simlab._report.plan import SECTIONS, Overrides, Plan, Reader, default_path
from simlab._report.plan_text import plan_text
from simlab._study.games import reference_to
from simlab._study.layers import FORMAT
from simlab._study.loading import Source, Study, load
from simlab._study.spec import Spec
from simlab._study.text_files import read_toml


def read_plan(
    source: Source | None, ruleset: str | Ruleset | None = None, overrides: Overrides | None = None
) -> Plan:
    overrides, bare = overrides or Overrides(), _bare(ruleset)
    game, lenient = bare.ruleset, source is None
    if source is None:
        source = default_path(game) or derived_plan(overrides.included(bare))
    path = user_path(source) if isinstance(source, str | os.PathLike) else None
    with located(path):
        document, text = read_toml(path) if path else (source if isinstance(source, Mapping) else {}, "")
        if SECTIONS in document or "section" in document:
            named = document if "game" in document else {"ruleset": game, **document}
            plan = Reader(named, overrides, path, text, lenient=lenient).plan()
        else:
            plan = _of_study(path or source, overrides)
        found = plan.shared.ruleset
        if ruleset is not None and (found.name, found.file) != (game.name, game.file):
            own = f"the game in {found.file.name}" if found.file else f"ruleset {found.name!r}"
            raise StudyError(f"this is for {own}, not {game.name!r}; name only one")
    return plan


def default_plan_text(ruleset: str | Ruleset | None = None, overrides: Overrides | None = None) -> str:
    """A derived plan names its files as seen from the working folder."""
    overrides, bare = overrides or Overrides(), _bare(ruleset)
    if path := default_path(bare.ruleset):
        return read_toml(path)[1]
    files = {"include": [Path(file).as_posix() for file in overrides.include]} if overrides.include else {}
    top = {"format": FORMAT, **reference_to(bare.ruleset, Path()), **files}
    return plan_text(top | derived_plan(overrides.included(bare)))


def _bare(ruleset: str | Ruleset | None) -> Spec:
    return load({} if ruleset is None else {"ruleset": ruleset})


def _of_study(source: Source, overrides: Overrides) -> Plan:
    spec = overrides.included(load(source)).with_options(**overrides.run)
    Study(spec)
    sections: list[dict[str, Any]] = [{"title": "Results", "findings": 3}]
    if spec.goals:
        sections.append({"kind": "verify", "title": "Goals"})
    if spec.audit:
        sections.append({"kind": "audit"})
    if "rebalance" in spec.tool_tables:
        sections.append({"kind": "rebalance"})
    if spec.goals and spec.tune:
        sections.append({"kind": "tune", "title": "The suggested fix"})
    document: dict[str, Any] = {"title": spec.title, "subtitle": spec.analysis.about, SECTIONS: sections}
    if has_written_rules(spec.ruleset) and not default_path(spec.ruleset):
        document["labels"] = labels(Survey(spec))
    return replace(Reader(document, overrides, study=spec).plan(), path=spec.path)
