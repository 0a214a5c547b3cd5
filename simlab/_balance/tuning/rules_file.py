"""Writing numbers as a file of house rules, for any study to include."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from simlab import _limits as limits
from simlab._errors import StudyError, located, quoted
from simlab._output.cells import cell_text, printable
from simlab._output.files import user_path, write_file
from simlab._protocol.fields import Entry
from simlab._protocol.names import folded
from simlab._study.games import reference_to
from simlab._study.layers import FORMAT
from simlab._study.schema import Key, beside, leaves
from simlab._study.spec import Spec
from simlab._study.text_files import decoded, read_bytes, read_toml
from simlab._study.writing import toml_text, written_value

_SEAL = "# Written by simlab, which replaces this file only if it is unedited. Check: {}\n"


def targets(spec: Spec, write: Any, labels: Sequence[Sequence[Any]]) -> list[Path]:
    """A file that may be written for each answer. Several get their labels added, as in house-d6.toml."""
    if not isinstance(write, str | os.PathLike) or not Path(write).name:
        raise StudyError(f"write: {quoted(write)} is not a file name; give one such as house.toml")
    path = user_path(write)
    texts = (re.sub(r"(?<!\w)-(?=\d)", "minus ", " ".join(map(cell_text, own))) for own in labels)
    endings = [re.sub(r"[^\w+!]+", "-", text).strip("-") for text in texts]
    if len({ending.casefold() for ending in endings}) < len(endings):
        endings = [f"{number}-{ending}" for number, ending in enumerate(endings, 1)]
    paths = [path.with_stem(f"{path.stem}-{ending}") for ending in endings] if len(labels) > 1 else [path]
    for each in paths:
        with located(each):
            _check_replaceable(spec, each)
    return paths


def _check_replaceable(spec: Spec, path: Path) -> None:
    if os.path.isdir(path):
        raise StudyError("this is a folder; give the name of a file")
    if not os.path.isfile(path):
        return
    if spec.path and os.path.isfile(spec.path) and path.samefile(spec.path):
        raise StudyError("this is the study itself; write the rules to another file, and include that")
    try:
        first, _, rest = decoded(read_bytes(path, limits.TOML_BYTES)).partition("\n")
    except StudyError:
        first = rest = ""
    if f"{first}\n" != _seal(rest):
        why = "has been edited since simlab wrote it" if is_ours(first) else "was not written by simlab"
        raise StudyError(f"this {why}, so nothing was written; move it, or choose another name")


def is_ours(text: str) -> bool:
    return text.startswith(_SEAL.partition("{")[0])


def _seal(text: str) -> str:
    return _SEAL.format(hashlib.sha256(text.encode()).hexdigest()[:12])


def write_rules(spec: Spec, values: Mapping[Key, Any], path: Path, comments: Sequence[str]) -> None:
    with located(path):
        _check_replaceable(spec, path)
        # The answer was found on top of whatever the study took from this file, so that stays.
        included = os.path.isfile(path) and path.resolve() in included_files(spec.document, spec.folder)
        earlier = read_toml(path)[0] if included else {}
    text = "".join(f"# {printable(line)}\n" for line in comments) + rules_text(
        spec, values, earlier, path.parent
    )
    write_file(path, (_seal(text) + text).encode())


def rules_text(
    spec: Spec,
    values: Mapping[Key, Any],
    earlier: Mapping[str, Any] | None = None,
    folder: Path | None = None,
) -> str:
    """`folder` is where the file will lie."""
    kept = {name: value for name, value in (earlier or {}).items() if name not in ("game", "ruleset")}
    flat = dict(leaves({"format": FORMAT, **reference_to(spec.ruleset, folder), **kept}))
    after = spec.with_changes(
        {key: value for key, value in values.items() if key.part and not _of_fighter(spec, key)}
    )
    for key, value in values.items():
        place = tuple(
            (key.setting if key.setting.startswith("rules.") else f"scenario.{key.setting}").split(".")
        )
        if key.setting in spec.catalogs:
            name = after.catalogs[key.setting].name_of(key.part[0])
            flat |= dict(_definition(after, key.setting, name, set()))
            flat[key.setting, name, key.part[1]] = written_value(key.field, value)
        elif not key.part or _of_fighter(spec, key):
            flat[*place, *key.part] = written_value(key.field, value)
        else:
            flat[place] = written_value(spec.schema.settings[key.setting], after.values[key.setting])
    document: dict[str, Any] = {}
    for (*tables, last), value in flat.items():
        table = document
        for name in tables:
            table = table.setdefault(name, {})
        table[last] = value
    return toml_text(document)


def _of_fighter(spec: Spec, key: Key) -> bool:
    return len(key.part) == 2 and key.setting not in spec.catalogs


def _definition(
    spec: Spec, table: str, name: str, seen: set[tuple[str, str]]
) -> Iterator[tuple[tuple[str, ...], Any]]:
    """All of an entry that is not built in, and of any that it names: another study may not have them."""
    catalog = spec.catalogs[table]
    if name in catalog.table.entries or (table, name) in seen:
        return
    seen.add((table, name))
    for key, value in catalog.given(name).items():
        setting = catalog.table.fields[key]
        yield (table, name, key), written_value(setting, value)
        home = setting.table if isinstance(setting, Entry) else table
        if isinstance(value, str) and folded(value) in spec.catalogs[home].drafts:
            yield from _definition(spec, home, spec.catalogs[home].name_of(value), seen)


def include_names(document: Mapping[str, Any]) -> list[Any]:
    names = document.get("include", [])
    return list(names) if isinstance(names, list | tuple) else [names]


def included_files(document: Mapping[str, Any], folder: Path) -> Iterator[Path]:
    for path in (beside(folder, name) for name in include_names(document)):
        yield path.resolve()
        yield from included_files(read_toml(path)[0], path.parent)
