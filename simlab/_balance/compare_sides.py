"""What the two sides of a comparison are: two studies, or a study under house rules or another game file."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from simlab._balance.porting.families import DEFAULT_FIGHTER
from simlab._balance.tuning.rules_file import is_ours
from simlab._errors import StudyError, located
from simlab._output.files import user_path
from simlab._protocol.record import Record
from simlab._protocol.ruleset import Ruleset
from simlab._rulesets.registry import BUILT_IN
from simlab._study.games import GAME_FILE, named_ruleset, playing
from simlab._study.layers import Layers
from simlab._study.loading import Source, from_document, load
from simlab._study.schema import Key, leaves
from simlab._study.spec import Spec
from simlab._study.text_files import read_toml

_ASKING_KEYS = frozenset({"analysis", "sweep", "run", "goals", "tune"})


def load_sides(old: Source, new: Source, new_game: Ruleset | None) -> tuple[Spec, Spec, bool]:
    """Both studies, and whether `new`, as it asks nothing, was laid over `old`."""
    before = load(old)
    if new_game:
        return before, _played_by(before, new_game), False
    rules = _document(new)
    if rules is not None and _is_overlay(old, new, rules):
        path = None if isinstance(new, Mapping) else user_path(Path(str(new)))
        with located(path):
            game = named_ruleset(rules, path.parent if path else Path()) if "game" in rules else None
        is_another = game and game.file != before.ruleset.file
        under = _played_by(before, game) if game and is_another else before
        return before, laid_over(under, rules, path), True
    after = load(new)
    asked = [f"{spec.ruleset.name} {spec.schema.analysis}" for spec in (before, after)]
    are_files = all(map(_has_game_file, (before, after)))
    are_versions = are_files and not {before.ruleset.name, after.ruleset.name} <= set(BUILT_IN)
    if before.schema.analysis != after.schema.analysis or (asked[0] != asked[1] and not are_versions):
        raise StudyError(
            f"{before.path or 'the old study'} asks for {asked[0]}, but {after.path or 'the new one'} for "
            f"{asked[1]}; give both the same ruleset and analysis"
        )
    return before, after, False


def _has_game_file(study: Spec) -> bool:
    folder = study.ruleset.folder
    return study.analysis.reads is not None or bool(folder and (folder / GAME_FILE).is_file())


def _played_by(study: Spec, game: Ruleset) -> Spec:
    """The same study, of another version of its game."""
    if not _has_game_file(study):
        raise StudyError(
            f"{study.path or 'the old study'} is for {study.ruleset.name}, which is not a game file; "
            "compare it with house rules or another study"
        )
    document = {key: value for key, value in study.document.items() if key != "ruleset"}
    with playing(game), located(f"{study.path or 'the old study'}, with {game.file or 'the new game'}"):
        again = from_document({**document, "analysis": study.schema.analysis}, study.folder, path=study.path)
    return replace(again, method=study.method)


def _document(source: Source) -> Mapping[str, Any] | None:
    if isinstance(source, str | os.PathLike):
        with located(path := user_path(Path(source))):
            return read_toml(path)[0]
    return source if isinstance(source, Mapping) else None


def _was_written(source: Source) -> bool:
    """Whether it is a file from `tune` or `port`."""
    return isinstance(source, str | os.PathLike) and is_ours(read_toml(user_path(Path(source)))[1])


def _is_overlay(old: Source, new: Source, rules: Mapping[str, Any]) -> bool:
    """Two documents that ask nothing, and both set a scene or neither, are two studies of one row."""
    if not _ASKING_KEYS.isdisjoint(rules):
        return False
    study = _document(old)
    if study is None or not _ASKING_KEYS.isdisjoint(study) or (_was_written(new) and not _was_written(old)):
        return True
    return "scenario" in study and "scenario" not in rules


def _overrides(study: Spec, written: str, value: Any) -> bool:
    """Keys of other analyses do not, and a port's default fighter is only for those with no profile."""
    try:
        study.schema.key(written)
    except StudyError:
        return False
    return bool(value != DEFAULT_FIGHTER)


def _beneath(study: Spec, scene: Mapping[str, Any], path: Path) -> Spec:
    """The study with a file's scenario filling only what it leaves open, even within a squad."""
    values = dict(Layers([]).add(study, {"scenario": scene}, path.parent, str(path)).values)
    for name, own in study.values.items():
        if name in study.schema.squads:
            own = tuple(Record({**filled, **given}) for filled, given in zip(values[name], own, strict=True))
        values[name] = own
    return replace(study, values=values)


def laid_over(old: Spec, rules: Mapping[str, Any], path: Path | None, folder: Path = Path()) -> Spec:
    """The same question under house rules. Those that are in no file name theirs from `folder`."""
    under, document = old, {**rules, "analysis": old.schema.analysis}
    with located(path):
        if path and isinstance(rules.get("scenario"), Mapping):
            scene = {".".join(key): value for key, value in leaves(rules["scenario"])}
            document["scenario"] = {key: value for key, value in scene.items() if _overrides(old, key, value)}
            under = _beneath(old, {key: scene[key] for key in scene if key not in document["scenario"]}, path)
        new = from_document(document, path.parent if path else folder, path=path, under=under)
    return replace(new, axes=old.axes, method=old.method)


def swept_over(old: Spec, new: Spec) -> list[Key]:
    """The keys that house rules set in vain, as the sweep sets them too."""
    return [key for key in old.swept_keys if _given(old, key) != _given(new, key)]


def _given(spec: Spec, key: Key) -> Any:
    if key.setting not in spec.catalogs:
        value = spec.values.get(key.setting)
        return value if not key.part else None
    draft = spec.catalogs[key.setting].drafts.get(key.part[0])
    return draft and draft.changes.get(key.part[1])
