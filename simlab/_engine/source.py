"""Which simlab this is, down to an edit in a checkout."""

import hashlib
from functools import cache
from pathlib import Path

from simlab._version import __version__

_ABOVE_THE_RULES = {
    *("__main__", "_cli", "_lab", "_report", "plot", "_balance", "_analysis", "_study"),
    *("_document", "_output", "_advice", "_book", "_starter", "_starters"),
}


def is_core(part: str) -> bool:
    """Whether a task's result can depend on this part of the package, as it can on any that is new."""
    return part not in _ABOVE_THE_RULES


@cache
def edition() -> str:
    """The version and a digest of the core's source, as they were when first asked for."""
    root, digest = Path(__file__).parents[1], hashlib.sha256()
    paths = [path for part in root.iterdir() if is_core(part.stem) for path in (part, *part.glob("**/*.*"))]
    for name in sorted(
        path.relative_to(root).as_posix() for path in paths if path.suffix in (".py", ".toml")
    ):
        # Git may check the same source out with other line ends on Windows.
        digest.update(name.encode() + b"\0" + (root / name).read_bytes().replace(b"\r\n", b"\n") + b"\0")
    return f"{__version__} (source {digest.hexdigest()[:12]})"
