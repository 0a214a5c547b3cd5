"""What becomes of an earlier report's files in the formats that a new run does not write."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from simlab._output.files import digest_of, is_ours, read_manifest
from simlab._output.prose import listed, verb

FOLDER = "outdated"
MARK = ".OUTDATED.txt"
_MARKS = "outdated marks"
_EXTRA = re.compile(r"(figures|tables|cards)/[a-z0-9-]+\.(svg|png|csv|pdf|md)")
_MARK_TEXT = (
    b"The file that this one is named after belongs to an earlier report, and may not agree with the rest\n"
    b"of this folder. It has been edited, so simlab has left it as it is.\n"
)


@dataclass
class Retirement:
    groups: dict[str, dict[str, bytes]] = field(default_factory=dict)
    """To publish along with the new report."""
    cautions: list[str] = field(default_factory=list)


def retire(
    folder: Path,
    main_files: Mapping[str, str],
    written: Mapping[str, Mapping[str, bytes]],
    versions: Callable[[str], Iterator[bytes]],
) -> Retirement:
    """Move each format that no longer agrees into outdated/. An edited file stays, and gets a mark.

    `written` has the new files by format, and `versions` yields whatever a file could now hold.
    """
    manifest, found = read_manifest(folder), Retirement()
    new = {name for files in written.values() for name in files}
    replaced: list[str] = []
    kept, moved = set(new), []

    def is_current(name: str, digests: Sequence[str]) -> bool:
        return any(digest_of(content) in digests for content in versions(name))

    for format, main in main_files.items():
        files, shelf = manifest.get(format, {}), f"{FOLDER} {format}"
        names = [main] * (main in files) + [name for name in files if _EXTRA.fullmatch(name)]
        if format in written:
            replaced += names
            found.groups |= {shelf: {}} if shelf in manifest else {}
        elif all(is_current(name, files[name]) for name in names):
            kept.update(names)
        else:
            replaced += names
            # Markdown goes with the files that it links to; every other format is whole by itself.
            parts = [name for name in names if name == main or (format == "md" and name[-4:] != ".png")]
            parts = [name for name in parts if is_ours(folder, name, manifest)]
            found.groups[format] = {}
            if (folder / main).is_file():
                found.groups[shelf] = {f"{FOLDER}/{name}": (folder / name).read_bytes() for name in parts}
            moved += [main] * (main in parts)

    marked = (name.removesuffix(MARK) for name in manifest.get(_MARKS, {}))
    replaced += [name for name in marked if name in main_files.values() or _EXTRA.fullmatch(name)]
    edited = [
        name
        for name in dict.fromkeys(replaced)
        if name not in kept and (folder / name).is_file() and not is_ours(folder, name, manifest)
    ]
    if edited or _MARKS in manifest:
        found.groups[_MARKS] = {name + MARK: _MARK_TEXT for name in edited}
    if moved:
        found.cautions.append(
            f"{listed(moved)} came from an earlier report, and {verb(len(moved), 'is', 'are')} now in "
            f"{folder / FOLDER}. Name every format that you want brought up to date."
        )
    if edited:
        found.cautions.append(
            f"In {folder}, {listed(edited)} came from an earlier report. What you have edited stays as it "
            f"is, with a file ending in {MARK} beside it."
        )
    return found
