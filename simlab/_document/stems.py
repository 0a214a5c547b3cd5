"""Names for the files of tables and figures."""

import re
import unicodedata
from collections.abc import Iterable

_LENGTH = 60
_DEVICE_NAMES = re.compile(r"con|prn|aux|nul|com\d|lpt\d")  # no file may have these names on Windows


def distinct_stems(named: Iterable[tuple[str, str]]) -> list[str]:
    """For each folder (such as "tables") and title, a portable path of its own, less the suffix."""
    stems: dict[str, None] = {}
    for folder, title in named:
        letters = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode()
        kind = folder.removesuffix("s")
        slug = "-".join(re.findall("[a-z0-9]+", letters.lower()))[:_LENGTH].rstrip("-") or kind
        wanted = f"{folder}/{slug}-{kind}" if _DEVICE_NAMES.fullmatch(slug) else f"{folder}/{slug}"
        stem, copy = wanted, 1
        while stem in stems:
            copy += 1
            stem = f"{wanted}-{copy}"
        stems[stem] = None
    return list(stems)
