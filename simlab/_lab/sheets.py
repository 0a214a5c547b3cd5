"""Loading and unloading sheets. Each is kept in the project, and included by the open study."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

from simlab import _limits as limits
from simlab._errors import StudyError
from simlab._lab.editing import compare_weapons
from simlab._lab.layers import SHEETS, Layer, includes_of, layer_at, without_title
from simlab._lab.project import Project
from simlab._lab.situation import armoury_of
from simlab._lab.toml_edits import edited, find
from simlab._output.prose import counted, listed
from simlab._protocol.names import folded
from simlab._study.reading import HEADERS
from simlab._study.spec import Spec
from simlab._study.writing import toml_text

_COMMENT = "# A sheet that was loaded in the workbench. Any study can include this file.\n"
_UNSAFE = re.compile(r'^[. ]+|[. ]+$|[<>:"/\\|?*#\x00-\x1f]')
# Advice for a study's file or the command line, where the page has its own way.
_ADVICE = {
    rf"^.*?: {SHEETS}/.*?\.toml: {SHEETS}/": "",
    r'choose one by writing "[^"]*"': "name one as the Worksheet",
    r"leave out #\S.*": "leave Worksheet blank",
    r'under \[headers\.\w+\] in the study, write (".*?") = .*? to leave it out': (
        r"under Tables, say what the column \1 means"
    ),
    r"add a \[profiles\.NAME\] for each.*": "add a profile for each, under Tables",
    r"simlab audit --show-mix prints them, to edit": "give your own under a study's [audit]",
}


def for_the_page(message: str) -> str:
    for advice, instead in _ADVICE.items():
        message = re.sub(advice, instead, message)
    return message


def load_sheet(
    project: Project, table: str, name: str, content: bytes | None, title: str, headers: Mapping[str, str]
) -> str:
    """It replaces a sheet of the same name. With no `content`, that one is read in a new way."""
    store, name = project.store, _UNSAFE.sub("_", name)[-100:] or "sheet"
    wrapper = f"{SHEETS}/{name}.toml"
    was = layer_at(store.path(wrapper))
    document: dict[str, Any] = {f"{table}_file": f"{name}#{title}" if title else name}
    document |= {HEADERS: {table: dict(headers)}} if headers else {}
    if content is None:
        document |= {table: was.document[table]} if table in was.document else {}
    else:
        limits.SHEET_BYTES.check(len(content))
        if store.read(f"{SHEETS}/{name}") is not None and not was.is_loaded_sheet:
            raise StudyError(f"{SHEETS}/{name} is a file of your own; give the sheet another name")
        store.write(f"{SHEETS}/{name}", content)
    store.write_text(wrapper, _COMMENT + toml_text(document))
    _include(project, project.study_name, wrapper, is_wanted=True)
    project.check()
    spec = project.situation().spec()
    rows = layer_at(store.path(wrapper)).sheet_rows(spec, table).values()
    names = [spec.catalogs[table].name_of(row.name) for row in rows]
    told = f"Loaded {counted(len(names), 'row')} from {name}."
    if table == armoury_of(spec) and names:
        compare_weapons(project, names[: limits.LAB_WEAPONS])
        if len(names) > limits.LAB_WEAPONS:
            told += f" The first {limits.LAB_WEAPONS} are compared, which is the most at once."
    return told


def unload_sheet(project: Project, name: str) -> None:
    """The sheet's copy is deleted too, unless another study includes it."""
    wrapper = f"{SHEETS}/{name}.toml"
    _include(project, project.study_name, wrapper, is_wanted=False)
    project.check()
    if not any(wrapper in includes_of(layer_at(path).document) for path in project.toml_files()):
        project.store.write(wrapper, None)
        project.store.write(f"{SHEETS}/{name}", None)


def sheets_of(project: Project, spec: Spec, table: str) -> list[dict[str, Any]]:
    layers, found = project.layers(), []
    for at, layer in enumerate(layers):
        if sheet := layer.sheet(table):
            name = without_title(sheet).name
            is_ours = project.own_name(layer) == str(PurePosixPath(SHEETS, f"{name}.toml"))
            found.append(
                {
                    "name": name,
                    "title": sheet.name.removeprefix(name).removeprefix("#"),
                    "headers": layer.document.get(HEADERS, {}).get(table, {}),
                    "isLoaded": is_ours,
                    "note": _overridden(spec, table, layers[at:]),
                }
            )
    return found


def _overridden(spec: Spec, table: str, layers: list[Layer]) -> str:
    """A sheet is never written to, so an edit of its row lies over it, and hides later edits of the sheet."""
    hidden = [
        f"{row.name} {column}"
        for row in layers[0].sheet_rows(spec, table).values()
        if any(folded(row.name) in map(folded, layer.document.get(table, {})) for layer in layers)
        for column, value in row.changes.items()
        if any(find(layer.document, (table, row.name, column)) for layer in layers)
        and spec.catalogs[table].given(row.name).get(column) != value
    ]
    return f"Your edits take the place of its figures for {listed(hidden)}." if hidden else ""


def _include(project: Project, study: str, file: str, *, is_wanted: bool) -> None:
    names = [name for name in includes_of(layer_at(project.store.path(study)).document) if name != file]
    names += [file] if is_wanted else []
    project.store.write_text(study, edited(project.store.text(study), ("include",), names or None))
