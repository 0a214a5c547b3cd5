"""Plug-ins for tests, kept from leaking into other tests."""

from unittest.mock import patch

from simlab._rulesets import registry
from tests.pages import ROOT, blocks

TUTORIAL = next(block.text for block in blocks(ROOT / "docs" / "plugins.md") if block.title == "d20.py")


def own_plugins(fresh=False):
    """Forget, on leaving, the plug-ins that were loaded inside. `fresh` hides the earlier ones meanwhile."""
    return patch.dict(registry._loaded, clear=fresh)


def tutorial_file(folder, *edits):
    """The tutorial's game as a file. Each edit is a piece of its text, and what to put there."""
    source = TUTORIAL
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    path = folder / "d20.py"
    path.write_text(source, encoding="utf-8")
    return path
