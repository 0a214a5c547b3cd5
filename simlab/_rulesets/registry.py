"""Finding a ruleset by name: built in, loaded from a Python file, or installed with an entry point."""

import hashlib
import importlib
import os
import sys
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from simlab._errors import StudyError, located, quoted, unknown
from simlab._output.files import user_path
from simlab._protocol.names import folded
from simlab._protocol.ruleset import Ruleset

BUILT_IN = ("ruins", "centennial")
ENTRY_POINTS = "simlab.rulesets"

_loaded: dict[str, Ruleset] = {}


def find_ruleset(name: object) -> Ruleset:
    """A name never leads to a file, so a study cannot run code by naming it."""
    if isinstance(name, Ruleset):
        return name if name.name in BUILT_IN else _checked(name)
    key = folded(name) if isinstance(name, str) else ""
    if key in BUILT_IN:
        ruleset: Ruleset = _built_in(key).RULESET
        return ruleset
    if found := _loaded.get(key) or _installed(key):
        return _loaded.setdefault(key, found)
    raise StudyError(
        f"{unknown('ruleset', name, ruleset_names())} "
        "(to use a plug-in file, give --plugin FILE or call simlab.load_plugin)"
    )


def is_built_in(ruleset: Ruleset) -> bool:
    """A designer's own game may have the same name."""
    return ruleset.name in BUILT_IN and ruleset is find_ruleset(ruleset.name)


def version_of(built_in: str, game: Ruleset) -> Ruleset:
    """A game file's ruleset, with what Python adds to the file of a built-in game."""
    completed: Ruleset = _built_in(built_in).completed(game)
    return replace(completed, like=built_in)


def _built_in(name: str) -> ModuleType:
    return importlib.import_module(f"simlab._rulesets.{name}.ruleset")


def ruleset_names() -> list[str]:
    from importlib.metadata import entry_points

    installed = (entry.name for entry in entry_points(group=ENTRY_POINTS))
    return list(dict.fromkeys([*BUILT_IN, *(ruleset.name for ruleset in _loaded.values()), *installed]))


def load_plugin(path: str | os.PathLike[str]) -> list[str]:
    """Run a Python file, and let studies name each `Ruleset` that it defines. Returns their names."""
    if not isinstance(path, str | os.PathLike):
        raise StudyError(f"a plug-in is loaded by the path of its Python file, not {quoted(path)}")
    file = user_path(path)
    with located(file):
        defined = {id(value): value for value in vars(_run(file)).values() if isinstance(value, Ruleset)}
        found: dict[str, Ruleset] = {}
        for ruleset in map(_checked, defined.values()):
            key = folded(ruleset.name)
            if key in BUILT_IN:
                raise StudyError(f"{ruleset.name!r} is a built-in ruleset's name; choose another")
            if key in found:
                raise StudyError(f"two of its rulesets are named {ruleset.name!r}; rename one")
            found[key] = ruleset
        if not found:
            raise StudyError("it defines no ruleset; write RULESET = Ruleset(...) at its top level")
    _loaded.update(found)
    return [ruleset.name for ruleset in found.values()]


def _installed(key: str) -> Ruleset | None:
    from importlib.metadata import entry_points

    entries = {entry.value: entry for entry in entry_points(group=ENTRY_POINTS) if folded(entry.name) == key}
    if not entries:
        return None
    if len(entries) > 1:
        raise StudyError(f"several installed plug-ins are named {key!r} ({', '.join(entries)}); remove one")
    (entry,) = entries.values()
    with located(f"plug-in {entry.value}"):
        try:
            loaded = entry.load()
        except Exception as error:
            raise StudyError(f"it failed to load: {type(error).__name__}: {error}") from error
        ruleset = _checked(loaded)
        if folded(ruleset.name) != key:
            raise StudyError(f"its entry point is {entry.name!r}; name that {ruleset.name!r}, as the ruleset")
    return ruleset


def _run(file: Path) -> ModuleType:
    from simlab._rulesets.checks.calls import explained
    from simlab._rulesets.neighbours import importing_beside

    try:
        source = file.read_bytes()
    except OSError as error:
        raise StudyError(f"cannot read the plug-in: {error.strerror}") from None
    module = ModuleType(f"simlab_plugin_{hashlib.sha256(source).hexdigest()[:16]}")
    module.__file__ = str(file.resolve())
    sys.modules[module.__name__] = module
    try:
        with importing_beside(file.resolve()):
            exec(compile(source, module.__file__, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        del sys.modules[module.__name__]
        raise explained(error, module.__file__, name_file=False) from error
    return module


def _checked(ruleset: object) -> Ruleset:
    from simlab._rulesets.checks.declarations import checked

    return checked(ruleset)
