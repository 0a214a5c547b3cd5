"""Programs and scripts written against a release keep working: the surface may grow, but never shrink.

surface.json is what `surface()` gave on the first release, less the parts of `simlab.plugin` that its manual
left out and said may change, and with later commands and their functions appended. The flags of `odds` that
name a game's keys are declared nowhere, so answers.jsonl has commands that use them.
"""

import enum
import importlib
import inspect
import json
from pathlib import Path

import pytest
import typer

import simlab
from simlab._cli.main import application
from simlab._rulesets.centennial.ruleset import RULESET as CENTENNIAL
from simlab._rulesets.ruins.ruleset import RULESET as RUINS

MODULES = ("simlab", "simlab.plot", "simlab.plugin", "simlab.tactics")
GAMES = {game.name: game for game in (RUINS, CENTENNIAL)}
SCENARIOS = {"grenade": {"attacker": {"weapon": "fragmentation grenade"}}}


def call_of(thing):
    """Parameters as `name`, `name=default`, or `name=...` for a default that is not a plain value."""
    if not callable(thing) or isinstance(thing, enum.EnumMeta) or thing is simlab.StudyError:
        return {}
    call = {"positional": [], "keyword": []}
    for name, parameter in inspect.signature(thing).parameters.items():
        default = parameter.default
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            name = "*" * (1 + (parameter.kind is parameter.VAR_KEYWORD))
        elif default is not parameter.empty:
            name += f"={default!r}" if isinstance(default, str | int | float | None) else "=..."
        by_keyword = parameter.kind in (parameter.KEYWORD_ONLY, parameter.VAR_KEYWORD)
        call["keyword" if by_keyword else "positional"].append(name)
    return call


def members_of(kind):
    names = {*dir(kind), *(name for base in kind.__mro__ for name in inspect.get_annotations(base))}
    return sorted(name for name in names - {*dir(tuple), *dir(ValueError)} if not name.startswith("_"))


def names_in(module_name):
    module = importlib.import_module(module_name)
    yield module_name, {"names": sorted(module.__all__)}
    for name in module.__all__:
        thing = getattr(module, name)
        members = members_of(thing) if inspect.isclass(thing) else []
        yield f"{module_name}.{name}", call_of(thing) | {"members": members}
        for member in members:
            if inspect.isroutine(method := getattr(thing, member, None)):
                yield f"{module_name}.{name}.{member}", call_of(method)


def commands():
    """Each flag is listed alone, with VALUE if it takes one, and with ... if it can be repeated."""
    group = typer.main.get_command(application())
    for name, command in {"": group, **group.commands}.items():
        arguments, flags = [], []
        for parameter in command.params:
            if parameter.param_type_name == "argument":
                arguments.append(parameter.name + ("" if parameter.required else "=..."))
                continue
            for flag in (*parameter.opts, *parameter.secondary_opts):
                flags.append(flag if parameter.is_flag else f"{flag} VALUE")
                flags += [f"{flag} ..."] * parameter.multiple
        yield f"$ simlab {name}".strip(), {"positional": arguments, "flags": flags}


def keys_of(fields, prefix=""):
    """Each key, each choice that it offers, and the keys of a squad's members."""
    keys = []
    for name, field in fields.items():
        choices = (*getattr(field, "options", ()), *getattr(field, "synonyms", ()))
        keys += [prefix + name, *(f"{prefix}{name}={choice}" for choice in choices)]
        keys += keys_of(getattr(field, "member_fields", {}), f"{prefix}{name}.*.")
    return keys


def parts_of(game):
    yield f"{game.name} rules", {"keys": keys_of(game.rules)}
    for name, table in game.tables.items():
        yield (
            f"{game.name} {name}",
            {"keys": keys_of(table.fields), "rows": [*table.entries, *table.synonyms]},
        )
    for name, analysis in game.analyses.items():
        study = {"ruleset": game.name, "analysis": name, "scenario": SCENARIOS.get(name, {})}
        part = {"keys": keys_of(analysis.scenario), "columns": list(simlab.run(study, "montecarlo", 10))}
        if "detail" in analysis.scenario:
            detailed = study | {"scenario": {"detail": True}}
            part["columns with detail"] = list(simlab.run(detailed, "montecarlo", 10))
        yield f"{game.name} {name}", part


def surface():
    parts = [*map(names_in, MODULES), commands(), *map(parts_of, GAMES.values())]
    return {name: part for each in parts for name, part in each}


def _as_released(name, released):
    """A parameter may gain a default. Its default may also become None, to be worked out in the call."""
    bare, _, default = name.partition("=")
    fitting = [old for old in released if old == bare or (default == "None" and old.startswith(f"{bare}="))]
    return fitting[0] if fitting and name not in released else name


def lost(released, current):
    """What `current` no longer offers of `released`, in words."""
    faults = []
    for kind, names in released.items():
        now = current.get(kind, [])
        if kind == "keyword":
            now = now + current["positional"]
        now = [_as_released(name, names) for name in now]
        faults += [f"{kind}: {name} is gone" for name in names if name not in now]
        if kind == "positional" and now[: len(names)] != names:
            faults.append(f"positional: {names} became {now}")
        if kind.startswith("columns") and [name for name in now if name in names] != names:
            faults.append(f"{kind}: the order changed")
    before, after = (part.get("positional", []) + part.get("keyword", []) for part in (released, current))
    needed = [name for name in after if name.isidentifier() and name not in before]
    return faults + [f"{name} must now be given" for name in needed]


def test_nothing_released_is_lost():
    released = json.loads(Path(__file__).with_name("surface.json").read_text(encoding="utf-8"))
    current = surface()
    assert [name for name in released if name not in current] == []
    assert {name: faults for name, part in released.items() if (faults := lost(part, current[name]))} == {}


def test_defaults_that_became_none_still_mean_the_same():
    assert set(simlab.target_numbers("d20").bonus) == {0}
    assert simlab.convert_tn(7, "d10", "d20").chance[0] == pytest.approx(3 / 10)


@pytest.mark.parametrize(
    ("changed", "keeps_working"),
    [
        (lambda study, seed=0, jobs=1, *, out=None, paper="a4": None, True),
        (lambda study=None, seed=0, out=None: None, True),
        (lambda study, jobs=1, seed=0, *, out=None: None, False),
        (lambda study, *, seed=0, out=None: None, False),
        (lambda study, seed=1, *, out=None: None, False),
        (lambda source, seed=0, *, out=None: None, False),
        (lambda study, seed=0: None, False),
        (lambda study, seed=0, *, out: None, False),
        (lambda study, seed=0, *, paper, out=None: None, False),
    ],
)
def test_the_check_tells_growth_from_loss(changed, keeps_working):
    released = call_of(lambda study, seed=0, *, out=None: None)
    assert (lost(released, call_of(changed)) == []) == keeps_working
