"""The public functions and classes, from their signatures and docstrings."""

import ast
import dataclasses
import enum
import importlib
import inspect
import json
from itertools import pairwise

from simlab._protocol.fields import Field
from tests.pages import ROOT
from tests.reference.markdown import paragraphs, table

_MODULES = ("simlab", "simlab.plot", "simlab.tactics", "simlab.plugin")
_RELEASED = json.loads((ROOT / "tests" / "promises" / "surface.json").read_text(encoding="utf-8"))
# A plug-in's classes have further arguments, which serve game files and may change.
_PUBLIC_SINCE = {"bare", "count", "distance", "fixed", "reads", "stats", "turn", "unit"}


def _is_public(path, name):
    return path not in _RELEASED or name in {*_RELEASED[path].get("members", ()), *_PUBLIC_SINCE}


def _call(path, thing):
    plain = []
    for parameter in inspect.signature(thing).parameters.values():
        if not inspect.isclass(thing) or _is_public(path, parameter.name):
            default = parameter.default
            is_short = default is parameter.empty or isinstance(default, str | int | float | None)
            plain.append(parameter.replace(annotation=parameter.empty, default=default if is_short else ...))
    return f"`{path}{inspect.Signature(plain)}`".replace("Ellipsis", "...")


def _written_class(kind):
    return ast.parse(inspect.getsource(kind)).body[0]


def _public_members(path, kind):
    """Each attribute or method that has a docstring."""
    found = {}
    for base in reversed(kind.__mro__):
        if base.__module__.startswith("simlab") and (base is not Field or kind is Field):
            for node, following in pairwise([*_written_class(base).body, None]):
                if isinstance(node, ast.AnnAssign) and isinstance(following, ast.Expr):
                    found[node.target.id] = following.value.value
                elif isinstance(node, ast.FunctionDef) and (about := ast.get_docstring(node)):
                    found[node.name] = about
    return [
        (f"`{name}`", about) for name, about in found.items() if name[0] != "_" and _is_public(path, name)
    ]


def _entry(path, thing):
    if inspect.isclass(thing):
        is_made_by_hand = dataclasses.is_dataclass(thing) and thing.__name__ != "Die"
        yield _call(path, thing) if is_made_by_hand else ""
        yield from paragraphs(ast.get_docstring(_written_class(thing)))
        members = _public_members(path, thing)
        if issubclass(thing, enum.Enum):
            members = [(f"`{member.name}`", ", ".join(member.value)) for member in thing]
        yield table(("Name", "Meaning"), members)
    elif callable(thing):
        yield _call(path, thing)
        yield from paragraphs(inspect.getdoc(thing))
    else:
        yield f"`{thing!r}`"


def page():
    yield "# Python"
    yield "Arguments that are not listed here may change."
    for name in _MODULES:
        module = importlib.import_module(name)
        yield f"## {name}"
        for member in sorted(module.__all__, key=str.lower):
            yield f"### {member}"
            yield from _entry(f"{name}.{member}", getattr(module, member))
    yield "### The keywords of every field"
    yield table(("Name", "Meaning"), _public_members("simlab.plugin.Whole", Field))
