"""Finding the game that a document names, and reading a game file with those that it extends."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import cache, lru_cache
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simlab import _limits as limits
from simlab._errors import StudyError, located, quoted, unknown
from simlab._protocol.fields import OneOf, Squad, under
from simlab._protocol.ruleset import Analysis, Ruleset
from simlab._rules.function import Function
from simlab._rulesets.registry import BUILT_IN, find_ruleset, is_built_in, version_of
from simlab._study.catalog import Catalog
from simlab._study.key_order import key_offsets
from simlab._study.rows import Rows
from simlab._study.schema import Schema, beside
from simlab._study.spec import Spec
from simlab._study.text_files import parse_toml, read_toml

if TYPE_CHECKING:
    from simlab._combat.game import Game
    from simlab._combat.lineup import Lineup

STARTERS = Path(__file__).parents[1] / "_starters"
GAMES = Path(__file__).parents[1] / "_rulesets"
GAME_FILE = "game.toml"
_ONLY_IN_GAMES = ("fighter", "actions", "check", "fight", "extends")

_unfollowed: dict[str, Game] = {}
"""The built-in games that are loaded. Their rules are followed only when `may_read` is asked."""
_chosen: ContextVar[Ruleset | None] = ContextVar("the game that every study is for", default=None)


@contextmanager
def playing(game: Ruleset | None) -> Iterator[None]:
    """Inside, this game stands in for whichever game file a study names, and for the default ruleset."""
    token = _chosen.set(game)
    try:
        yield
    finally:
        _chosen.reset(token)


def starter_names() -> list[str]:
    return sorted(path.parent.name for path in STARTERS.glob(f"*/{GAME_FILE}"))


def copy_of(built_in: str) -> str:
    """The text of a built-in game's file, for a designer to make their own."""
    like = f'like = "{built_in}"  # the tools follow their plans for that game; remove this if it grows apart'
    return read_toml(GAMES / built_in / GAME_FILE)[1].replace(f'name = "{built_in}"', like, 1)


def is_game(document: Mapping[str, Any]) -> bool:
    return not {"game", "ruleset"} & document.keys() and any(key in document for key in _ONLY_IN_GAMES)


def named_ruleset(document: Mapping[str, Any], folder: Path) -> Ruleset | None:
    """The ruleset that a study, a plan or house rules name, with `game` or with `ruleset`."""
    if "game" in document and "ruleset" in document:
        raise StudyError("it has both game and ruleset; keep one")
    if chosen := _chosen.get():
        named = document.get("ruleset", chosen)
        if (name := getattr(named, "name", named)) not in (chosen.name, chosen.like):
            raise StudyError(
                f"this is for ruleset {quoted(name)}, and --game gives {chosen.name!r}; drop one"
            )
        return chosen
    if "game" in document:
        return load_game(document["game"], folder)
    with located("ruleset"):
        named = document.get("ruleset")
        if isinstance(named, str) and named.lower().endswith(".toml"):
            raise StudyError(f"{quoted(named)} is a file; name a game file with game, or with --game")
        return find_ruleset(named) if "ruleset" in document else None


def reference_to(ruleset: Ruleset, folder: Path | None = None) -> dict[str, str]:
    """The key by which a file in `folder` names the ruleset. With no folder, it works from anywhere."""
    if ruleset.file is None:
        return {"ruleset": ruleset.name}
    if ruleset.file.parent.parent == STARTERS:
        return {"game": ruleset.file.parent.name}
    is_near = folder is not None and folder.resolve().anchor == ruleset.file.anchor
    return {
        "game": Path(
            os.path.relpath(ruleset.file, folder.resolve()) if folder and is_near else ruleset.file
        ).as_posix()
    }


def load_game(game: object, folder: Path = Path(), functions: Mapping[str, Any] | None = None) -> Ruleset:
    """From a game file's path, a starter's name, or a dict of a file's shape. Every rule is checked."""
    if game in BUILT_IN and not functions and _found(game, folder).parent.parent == GAMES:
        return find_ruleset(game)
    sources = game_sources(game, folder)
    file = sources[0][0]
    if file is None or functions:
        return _compiled.__wrapped__(tuple(sources), file and file.resolve(), functions)
    return _compiled(tuple(sources), file.resolve())


def game_sources(game: object, folder: Path = Path()) -> list[tuple[Path | None, Any]]:
    """A game's file with its text, or its dict; and then the same for each game that it extends."""
    sources: list[tuple[Path | None, Any]] = []
    while game is not None or not sources:
        with located(f"{sources[-1][0] or 'game'}: extends" if sources else None):
            limits.GAME_FILES.check(len(sources) + 1)
            path = None if isinstance(game, Mapping) and not sources else _found(game, folder)
            if path and any(other and path.resolve() == other.resolve() for other, _ in sources):
                raise StudyError("these games extend each other in a circle; remove one extends")
        with located(path):
            tables, text = read_toml(path) if path else (game, None)
        assert isinstance(tables, Mapping)
        sources.append((path, tables if text is None else text))
        game, folder = tables.get("extends"), path.parent if path else folder
    return sources


def game(
    source: str | os.PathLike[str] | Mapping[str, Any], functions: Mapping[str, Function] | None = None
) -> Ruleset:
    """A game file, or a dict of the same shape, as a ruleset. Its rules may call the Python `functions`."""
    for name, function in (functions or {}).items():
        ends = (function.low, function.high) if isinstance(function, Function) else (None, None)
        if not all(isinstance(end, Integral) for end in ends) or function.low > function.high:
            raise StudyError(
                f"function {name!r}: write Function(apply, low, high), with whole numbers from low up to high"
            )
        limits.RULE_VALUE.check(max(-function.low, function.high))
    return load_game(source, Path(), functions)


def _found(name: object, folder: Path) -> Path:
    with located("game"):
        path = beside(folder, os.fspath(name) if isinstance(name, os.PathLike) else name)
    if os.path.isfile(path / GAME_FILE):
        return path / GAME_FILE
    if isinstance(name, str) and not path.suffix and not os.path.exists(path):
        if name in starter_names():
            return STARTERS / name / GAME_FILE
        if name in BUILT_IN:
            return GAMES / name / GAME_FILE
        raise StudyError(f"{unknown('starter', name, starter_names())} (or name a game file, with its .toml)")
    return path


@lru_cache(maxsize=16)
def _compiled(
    sources: tuple[tuple[Path | None, Any], ...],
    file: Path | None,
    functions: Mapping[str, Any] | None = None,
) -> Ruleset:
    """Texts are part of the key, so an edited file is read afresh."""
    from simlab._combat.analyses import ruleset_of
    from simlab._combat.proofreading import proofread
    from simlab._gamefile.reading import read_game

    documents = _documents(sources)
    name = (file.parent.name if file.name == GAME_FILE else file.stem) if file else ""
    declared = read_game(documents, name or "game", functions or {})
    ruleset = ruleset_of(declared)
    if file and file.parent.parent == GAMES:  # the tests check these, and every command would wait for it
        _unfollowed.setdefault(name, declared)
        return ruleset
    catalogs = {name: Catalog(table) for name, table in ruleset.tables.items()}
    for catalog in catalogs.values():
        for entry in catalog.names if catalog.table.finish else ():
            with located(file):
                catalog[entry]
    specs = {name: Spec(Schema(ruleset, name), catalogs) for name in ruleset.analyses}
    lineups = {name: _lineup(declared, spec) for name, spec in specs.items()}
    notes = proofread(next(iter(lineups.values())))
    analyses = {name: _followed(specs[name].schema, lineup, notes) for name, lineup in lineups.items()}
    return _with_plans(replace(ruleset, analyses=analyses, file=None if functions else file), documents)


def _documents(sources: Sequence[tuple[Path | None, Any]]) -> list[Any]:
    from simlab._gamefile.written import Document

    return [
        Document(str(path), parse_toml(source), source, key_offsets) if path else Document("game", source)
        for path, source in reversed(sources)
    ]


def may_read(spec: Spec, name: str) -> bool:
    """Whether the analysis may read a setting or a "SQUAD.STAT", itself or as the default of another."""
    reads = spec.analysis.reads
    if reads is None and is_built_in(spec.ruleset):
        reads = _built_in_reads(spec.ruleset.name, spec.schema.analysis)
    return reads is None or name in reads or name in spec.schema.squads


@cache
def _built_in_reads(name: str, analysis: str) -> frozenset[str] | None:
    ruleset = find_ruleset(name)
    spec = Spec(Schema(ruleset, analysis), {own: Catalog(table) for own, table in ruleset.tables.items()})
    return _followed(spec.schema, _lineup(_unfollowed[name], spec), ()).reads


def _lineup(declared: Game, spec: Spec) -> Lineup:
    """Small squads have all the mistakes of larger ones."""
    from simlab._combat.analyses import usual_lineup

    small = spec.with_values({side: [{"count": 2}] for side in spec.schema.squads})
    return usual_lineup(declared, spec.schema.analysis, Rows(small))


def _followed(schema: Schema, lineup: Lineup, notes: Sequence[str]) -> Analysis:
    """The analysis with its `reads`. To read a key is also to read the one that its default follows."""
    from simlab._combat.analyses import followed

    analysis = followed(schema.ruleset.analyses[schema.analysis], lineup, notes)
    settings, reads = dict(schema.settings), set(analysis.reads or ())
    for side, squad in schema.settings.items():
        settings |= under(side, squad.members) if isinstance(squad, Squad) else {}
    leaders = {key: schema.key(it.follows).setting for key, it in settings.items() if it.follows}
    while found := {leaders[key] for key in reads & leaders.keys()} - reads:
        reads |= found
    return replace(analysis, reads=frozenset(reads))


def _with_plans(ruleset: Ruleset, documents: Sequence[Any]) -> Ruleset:
    """A version of a built-in game gets what the tools know of that game beyond its rules."""
    first = Path(documents[0].name).parent
    like = next((it.tables["like"] for it in documents[::-1] if "like" in it.tables), None)
    if like is None and first.parent != GAMES:
        return ruleset
    with located(f"{documents[-1].name}: like"):
        return version_of(OneOf(options=BUILT_IN).parse(like or first.name), ruleset)
