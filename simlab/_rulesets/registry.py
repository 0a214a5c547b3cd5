"""Finding a ruleset by name: built in, loaded from a Python file, or installed with an entry point."""

import hashlib
import importlib
import os
import sys
from pathlib import Path
from types import ModuleType

from simlab._errors import StudyError, located, unknown
from simlab._protocol.names import folded
from simlab._protocol.ruleset import API_VERSION, Ruleset

BUILT_IN = ("ruins", "centennial")
ENTRY_POINTS = "simlab.rulesets"

_loaded: dict[str, Ruleset] = {}


def find_ruleset(name: object) -> Ruleset:
    """A name never leads to a file, so a study cannot run code by naming it."""
    if isinstance(name, Ruleset):
        return _checked(name)
    key = folded(name) if isinstance(name, str) else None
    if key in BUILT_IN:
        return _checked(importlib.import_module(f"simlab._rulesets.{key}.ruleset").RULESET)
    if key in _loaded:
        return _loaded[key]
    from importlib.metadata import entry_points

    for entry in entry_points(group=ENTRY_POINTS):
        if folded(entry.name) == key:
            with located(f"plug-in {entry.value}"):
                try:
                    found = entry.load()
                except Exception as error:
                    raise StudyError(f"it failed to load: {type(error).__name__}: {error}") from error
                return _checked(found)
    raise StudyError(
        f"{unknown('ruleset', name, ruleset_names())} "
        "(to use a plug-in file, give --plugin FILE or call simlab.load_plugin)"
    )


def ruleset_names() -> list[str]:
    from importlib.metadata import entry_points

    installed = (entry.name for entry in entry_points(group=ENTRY_POINTS))
    return list(dict.fromkeys([*BUILT_IN, *(ruleset.name for ruleset in _loaded.values()), *installed]))


def load_plugin(path: str | os.PathLike[str]) -> list[str]:
    """Run a Python file, and let studies name each `Ruleset` that it defines. Returns their names."""
    file = Path(path)
    with located(file):
        found = [_checked(value) for value in vars(_run(file)).values() if isinstance(value, Ruleset)]
        if not found:
            raise StudyError("it defines no ruleset; give a simlab.plugin.Ruleset a name at its top level")
        for ruleset in found:
            if folded(ruleset.name) in BUILT_IN:
                raise StudyError(f"{ruleset.name!r} is a built-in ruleset's name; choose another")
        _loaded.update({folded(ruleset.name): ruleset for ruleset in found})
    return [ruleset.name for ruleset in found]


def _run(file: Path) -> ModuleType:
    try:
        source = file.read_bytes()
    except OSError as error:
        raise StudyError(f"cannot read the plug-in: {error.strerror}") from None
    module = ModuleType(f"simlab_plugin_{hashlib.sha256(source).hexdigest()[:16]}")
    module.__file__ = str(file.resolve())
    sys.modules[module.__name__] = module
    try:
        exec(compile(source, module.__file__, "exec"), vars(module))
    except Exception as error:
        import traceback

        del sys.modules[module.__name__]
        frames = traceback.extract_tb(error.__traceback__)
        line = next((f"line {at.lineno}: " for at in reversed(frames) if at.filename == module.__file__), "")
        raise StudyError(f"{line}{type(error).__name__}: {error}") from error
    return module


def _checked(ruleset: object) -> Ruleset:
    if not isinstance(ruleset, Ruleset):
        raise StudyError(f"it must be a simlab.plugin.Ruleset, not a {type(ruleset).__name__}")
    if ruleset.api_version != API_VERSION:
        raise StudyError(
            f"ruleset {ruleset.name!r} is written for plug-in API {ruleset.api_version}, and this simlab "
            f"has API {API_VERSION}; update one of them"
        )
    if not ruleset.analyses:
        raise StudyError(f"ruleset {ruleset.name!r} has no analyses; give it one")
    return ruleset
