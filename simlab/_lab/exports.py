"""The work as files for the command line: one study, or the whole project."""

import io
import os
import zipfile
from pathlib import Path
from typing import Any

from simlab._errors import StudyError
from simlab._lab.layers import includes_of
from simlab._lab.project import Project
from simlab._lab.situation import QUESTION_KEYS, Situation
from simlab._protocol.fields import Text
from simlab._study.spec import Spec
from simlab._study.writing import to_document, toml_text


def whole_study(project: Project) -> str:
    """One file, with its includes and sheets written in. What was set under other analyses follows it."""
    situation = project.situation()
    spec = situation.spec()
    text, on_show = toml_text(to_document(spec)), situation.overrides(situation.analysis)
    for name in spec.ruleset.analyses:
        own = {
            key: value
            for key, value in situation.overrides(name).items()
            if value is not None
            and key in spec.ruleset.analyses[name].scenario
            and (key not in spec.schema.settings or on_show.get(key) != value)
        }
        if own:
            lines = [f"Set under {name}. To ask that, change analysis and [scenario]:"]
            lines += toml_text({"sweep": own}).splitlines()[
                1:
            ]  # as there, lists of tables stay on their lines
            text += "\n" + "".join(f"# {line}\n" for line in lines)
    return text


def study_in_project(situation: Situation, analysis: str) -> str:
    """A study to lie beside the open one, which follows the same game, house rules and sheets."""
    asked = to_document(situation.spec(analysis))
    document: dict[str, Any] = {k: v for k, v in situation.study.document.items() if k not in QUESTION_KEYS}
    document.pop("title", None)
    return toml_text(document | {key: asked[key] for key in QUESTION_KEYS if key in asked})


def save_study(project: Project, typed: str) -> str:
    name = Text().parse(typed).removesuffix(".toml") + ".toml"
    if name.startswith(".") or any(letter in name for letter in '<>:"/\\|?*'):
        raise StudyError(f"{name!r} cannot be a file's name; use letters, digits and spaces")
    if project.store.read(name) is not None:
        raise StudyError(f"the project already has a {name}; choose another name")
    situation = project.situation()
    project.store.write_text(name, study_in_project(situation, situation.analysis))
    return f"Saved {name} in the project's folder."


def whole_project(project: Project) -> bytes:
    """A ZIP of its files, with a study for each analysis that has been set up."""
    situation, packed = project.situation(), io.BytesIO()
    paths = [*project.toml_files(), *(path for layer in project.layers() for path in layer.files)]
    names = dict.fromkeys(
        name for path in paths if os.path.isfile(path) and (name := project.store.name_of(path))
    )
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, project.store.read(name) or b"")
        for analysis, own in situation.study.ruleset.analyses.items():
            if analysis == situation.analysis or situation.overrides(analysis).keys() & own.scenario.keys():
                name = f"workbench-{analysis}.toml"
                if name not in names:
                    archive.writestr(name, study_in_project(situation, analysis))
    return packed.getvalue()


def house_rules(study: Spec, folder: Path) -> Path:
    """All that the open study lays over its game, as one file in `folder` to include."""
    own = (*study.catalogs, "rules", "headers")
    document = {key: value for key, value in study.document.items() if key in own}
    document["include"] = [str(study.folder / name) for name in includes_of(study.document)]
    document |= {
        key: str(study.folder / name) for key, name in study.document.items() if key.endswith("_file")
    }
    (path := folder / "house.toml").write_text(toml_text(document), encoding="utf-8")
    return path
