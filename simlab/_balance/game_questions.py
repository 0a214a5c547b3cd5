"""What to ask of a game that comes with no study."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from simlab._analysis.results import kinds_of
from simlab._balance.compare_changes import Metrics, chosen_metrics
from simlab._combat.game import PROFILE
from simlab._errors import StudyError, located
from simlab._output.files import user_path
from simlab._protocol.fields import Entry
from simlab._protocol.ruleset import Ruleset
from simlab._rulesets.registry import BUILT_IN, find_ruleset
from simlab._study.axes import Axis
from simlab._study.games import GAME_FILE, is_game, load_game, playing, starter_names
from simlab._study.loading import load
from simlab._study.schema import Key
from simlab._study.spec import Spec
from simlab._study.text_files import read_toml

QUESTIONS = ("exchange", "check", "duel", "skirmish")
"""The analyses that between them use all of a game's rules, the plainest first."""
MOST_ENTRIES = 20


def game_in(source: Any) -> Ruleset | None:
    """The game, if `source` is a game file, its dict or a starter's name, and not a study."""
    if isinstance(source, Ruleset):
        return source
    if isinstance(source, Mapping):
        return load_game(source) if is_game(source) else None
    if not isinstance(source, str | os.PathLike):
        return None
    path = user_path(Path(source))
    if not os.path.isfile(path) and (
        os.fspath(source) in (*starter_names(), *BUILT_IN) or os.path.isfile(path / GAME_FILE)
    ):
        name = os.fspath(source)
        return find_ruleset(name) if name in BUILT_IN else load_game(name)
    if os.path.exists(path) and not os.path.isfile(path):  # a pipe can be read only once
        return None
    with located(path):
        document, _ = read_toml(path)
    return load_game(path) if is_game(document) else None


def study_of(source: Any) -> Spec:
    """A study, or a game as it stands."""
    game = game_in(source)
    return load({"ruleset": game} if game else source)


def questions(
    games: Sequence[Ruleset], names: Sequence[str], metric: Metrics, *, leaving: Collection[str] = ()
) -> Iterator[list[Spec]]:
    """For each named analysis that has the metrics, a study of each game. Keys in `leaving` stand still."""
    with playing(None):
        asked = [[load({"ruleset": game, "analysis": name}) for game in games] for name in names]
    if metric is not None:
        offered = [list(kinds_of(specs[-1])) for specs in asked]
        wanted = set(chosen_metrics(metric, list(dict.fromkeys(chain(*offered)))))
        asked = [specs for specs, own in zip(asked, offered, strict=True) if wanted <= set(own)] or asked
    for specs in asked:
        yield _with_each_entry(specs, leaving)


def _with_each_entry(specs: Sequence[Spec], leaving: Collection[str]) -> list[Spec]:
    """A row for the defaults, and one for each profile and weapon that all the games have."""
    first, steps = specs[0], list[dict[Key, str]]()
    names = [f"attacker.{PROFILE}", first.ruleset.roles.get("weapon", "")]
    if first.schema.analysis in ("exchange", "ttk"):  # a duel is the same from either side
        names.append(f"defender.{PROFILE}")
    for name in names:
        settings = [spec.schema.settings.get(name) for spec in specs]
        tables = {setting.table if isinstance(setting, Entry) else "" for setting in settings}
        is_read = any(name in (spec.analysis.reads or ()) for spec in specs)
        if len(tables) == 1 and (table := tables.pop()) and is_read and name not in leaving:
            known = [set(spec.entry_names(table)) for spec in specs]
            shared = [entry for entry in first.entry_names(table) if all(entry in own for own in known)]
            usual = {setting.default for setting in settings if setting}
            steps += [{first.schema.key(name): entry} for entry in shared[:MOST_ENTRIES] if {entry} != usual]
    axes = (Axis.linked([{}, *steps]),) if steps else ()
    return [spec.with_axes(axes) for spec in specs]


def shared_questions(games: Sequence[Ruleset], analysis: str | None, metric: Metrics) -> list[str]:
    """The analyses to try: the one that was asked for, or else those that every game has."""
    names = [*QUESTIONS, *(() if metric is None else ("ttk", "scenes"))]
    shared = [name for name in names if all(name in game.analyses for game in games)]
    if analysis is None and not shared:
        raise StudyError("the games share no analysis; give each a [check] or an [actions.attack]")
    return shared if analysis is None else [analysis]
