"""Notes on numbers that simlab wrote to a file, and that a study's own would win over."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from simlab._analysis.sweeps import known_to
from simlab._balance.tuning.rules_file import include_names, included_files, is_ours
from simlab._balance.tuning.space import present_value
from simlab._dice.die import Die
from simlab._errors import StudyError
from simlab._output.cells import cell_text
from simlab._output.prose import listed, verb
from simlab._protocol.fields import Entry
from simlab._study.loading import from_document
from simlab._study.rows import Rows
from simlab._study.schema import LIKE, Key, leaves
from simlab._study.spec import Spec
from simlab._study.text_files import read_toml


def lost_numbers(spec: Spec) -> Iterator[str]:
    """A note for each included file from tune or port, if the study does not end up with its numbers."""
    for path in dict.fromkeys(included_files(spec.document, spec.folder)):
        document, text = read_toml(path)
        if not is_ours(text):
            continue
        rows, lost = Rows(spec), []
        for (table, *names), value in leaves(document):
            with suppress(StudyError):  # not a key, or one of another analysis
                key = spec.schema.key(".".join(names if table == "scenario" else [table, *names]))
                now = present_value(rows, key)
                if isinstance(now, int | float | tuple | Die) and now != key.field.parse(value):
                    lost.append(f"{key.written} is {cell_text(key.field.plain(now))}, not {cell_text(value)}")
        if lost:
            those = verb(len(lost), "that value", "those values")
            yield (
                f"The study overrides {path.name}: {listed(lost, between='; ')}. "
                f"Its own tables, its sheet and later includes win, so take {those} out of them."
            )


def overridden(spec: Spec, values: Mapping[Key, Any], path: Path) -> list[str]:
    """A warning, if the study's own values would win over the file once it included it."""
    if not spec.document or not os.path.isfile(path):
        return []
    includes = include_names(spec.document)
    if path.resolve() not in included_files(spec.document, spec.folder):
        includes.append(path.resolve())
    again = from_document({**spec.document, "include": includes}, spec.folder)
    rows, known = Rows(again), known_to(again, values).items()
    lost = [
        key for key, value in known if not isinstance(key.field, Entry) and present_value(rows, key) != value
    ]
    if not lost:
        return []
    drafts = [
        spec.catalogs[key.setting].drafts.get(key.part[0]) for key in lost if key.setting in spec.catalogs
    ]
    copies = dict.fromkeys(draft.name for draft in drafts if draft and draft.changes.get(LIKE))
    whole = (
        f" A copy made with like starts afresh, so take out all of {listed(list(copies))}." if copies else ""
    )
    return [
        f"The study itself sets {listed([key.written for key in lost])}, and that wins over any file that it "
        f"includes. To use {path} there, take {verb(len(lost), 'that value', 'those values')} out "
        f"of the study or its sheet.{whole}"
    ]
