"""The baseline: the game, its tables and each analysis's scenario as they were at the pin."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from simlab._errors import StudyError
from simlab._lab.layers import game_layers, rules_file
from simlab._lab.project import BASELINE, Project
from simlab._lab.situation import QUESTION_KEYS, armoury_of, comparing, weapons_in
from simlab._lab.store import PRIVATE
from simlab._lab.values import as_text, shown, writable
from simlab._output.numbers import label
from simlab._study.loading import from_document
from simlab._study.rows import Rows
from simlab._study.spec import Spec
from simlab._study.writing import to_document, toml_text


def pin(project: Project) -> None:
    situation = project.situation()
    document = to_document(writable(spec := situation.spec())[0])
    document = {key: value for key, value in document.items() if key not in QUESTION_KEYS}
    for number, layer in enumerate(each for each in project.layers() if each.is_game):
        below = {"extends": document["game"]} if number else {}
        document["game"] = f"baseline-{number}.toml"
        game = {**layer.document, **below, "name": spec.ruleset.name}
        project.store.write(f"{PRIVATE}/{document['game']}", toml_text(game).encode())
    scenarios = {
        name: to_document(writable(situation.spec(name))[0]).get("scenario", {})
        for name in spec.ruleset.analyses
    }
    project.store.write_record(BASELINE, {"study": document, "scenarios": scenarios})


def pinned(project: Project, now: Spec) -> Spec | None:
    """The baseline asked the question of `now`, about those of its weapons that it knows."""
    kept, analysis = project.store.record(BASELINE), now.schema.analysis
    if "study" not in kept:
        return None
    document = kept["study"] | {"analysis": analysis, "scenario": kept["scenarios"].get(analysis, {})}
    spec = from_document(document, project.folder / PRIVATE)
    held = {name: value for name, value in project.held.values.items() if name in spec.schema.settings}
    return beside(replace(spec, values={**held, **spec.values}), now)


def beside(before: Spec, now: Spec) -> Spec:
    table = armoury_of(before)
    known = set(before.entry_names(table)) if table else set()
    weapons = [name for name in weapons_in(now) if name in known]
    if now.axes and not weapons:
        raise StudyError("it has none of these weapons")
    return comparing(replace(before, method=now.method), weapons)


def changes(before: Spec, now: Spec) -> list[str]:
    """What differs, in words."""
    found = ["the game's rules"] if _rules_of(before) != _rules_of(now) else []
    names = [name for name in now.schema.settings if name in before.schema.settings]
    names = [name for name in names if _given(before, name) != _given(now, name)]
    for table, catalog in now.catalogs.items():
        old = before.catalogs.get(table)
        earlier, later = dict.fromkeys(old.names if old else ()), dict.fromkeys(catalog.names)
        found += [f"{name} is new" for name in later if name not in earlier]
        found += [f"{name} is gone" for name in earlier if name not in later]
        for name in (name for name in later if name in earlier):
            was, own = old.given(name) if old else {}, catalog.given(name)
            names += [f"{table}.{name}.{key}" for key in was | own if was.get(key) != own.get(key)]
    rows = Rows(before), Rows(now)
    for name in names:
        words = name.partition(".")[2] if name.partition(".")[0] in ("rules", *now.catalogs) else name
        words = " ".join("TN" if label(word) == "TN" else word for word in words.replace("_", ".").split("."))
        with suppress(StudyError):
            old_value, value = (shown(own, own.spec.schema.key(name)) for own in rows)
            if old_value != value:
                moved = f"{words} {as_text(old_value) or 'unset'} → {as_text(value) or 'unset'}"
                found.append(f"the {words} squad" if name in now.schema.squads else moved)
    return found


def _given(spec: Spec, name: str) -> tuple[Any, Any]:
    return spec.values.get(name), spec.schema.settings[name].default


def _rules_of(spec: Spec) -> list[Mapping[str, Any]]:
    """All of the game files but their numbers, which are told one by one."""
    told = ("name", "like", "extends", "rules", "scenario", "fighter", *spec.catalogs)
    layers = game_layers(str(rules_file(spec.ruleset) or ""), spec.folder)
    return [{key: value for key, value in each.document.items() if key not in told} for each in layers]
