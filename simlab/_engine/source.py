"""Which simlab this is, down to an edit in a checkout."""

import hashlib
from functools import cache
from pathlib import Path

from simlab._version import __version__

CORE = ("_limits", "_dice", "_protocol", "_engine", "_rulesets", "tactics")
"""The parts of the package that a task's result can depend on."""


@cache
def edition() -> str:
    """The version and a digest of the core's source, as they were when first asked for."""
    root, digest = Path(__file__).parents[1], hashlib.sha256()
    paths = [path for part in CORE for path in (*root.glob(f"{part}.py"), *root.glob(f"{part}/**/*.*"))]
    for name in sorted(
        path.relative_to(root).as_posix() for path in paths if path.suffix in (".py", ".toml")
    ):
        # Git may check the same source out with other line ends on Windows.
        digest.update(name.encode() + b"\0" + (root / name).read_bytes().replace(b"\r\n", b"\n") + b"\0")
    return f"{__version__} (source {digest.hexdigest()[:12]})"
