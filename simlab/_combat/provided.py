"""What a rule can read of a fighter beyond the game's own stats, and what a wrong name may have meant."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from simlab._combat.findings import ACTION, PLACE
from simlab._combat.roles import ACTOR, ENEMIES, FALLEN_ALLIES, HEADCOUNTS, TARGET, TURN, Fighter
from simlab._errors import StudyError, unknown
from simlab._protocol import fields
from simlab._rules.meanings import Meaning, Number
from simlab._rules.syntax import Node

if TYPE_CHECKING:
    from simlab._combat.scope import Scope


def spellings(scope: "Scope") -> Mapping[str, str]:
    game, found = scope.game, {TURN: TURN}
    for setting in (*game.stats.values(), *game.scenario.values(), *game.rules.values()):
        if isinstance(setting, fields.OneOf | fields.Entry):
            words = (
                game.tables[setting.table].entries if isinstance(setting, fields.Entry) else setting.options
            )
            found |= {word: f'"{word}", in quotes' for word in words}
    for stat, setting in game.stats.items():
        if isinstance(setting, fields.Entry):
            found |= {name: f"actor.{stat}.{name}" for name in game.tables[setting.table].fields}
    found |= {name: f"actor.{name} or target.{name}" for name in (*HEADCOUNTS, *scope.own_names())}
    found |= {name: f"rules.{name}" for name in game.rules}
    return found | {name: name for name in (*game.scenario, *game.shared)}


def unknown_name(scope: "Scope", kind: str, name: str, known: Iterable[str], node: Node) -> StudyError:
    if meant := spellings(scope).get(name):
        if node.text.startswith(TARGET):
            meant = meant.replace(f"{ACTOR}.", f"{TARGET}.")
        return node.error(f"{name} is no {kind}; did you mean {meant}?")
    return node.error(unknown(kind, name, known))


def provided_of(scope: "Scope", fighter: Fighter, name: str, node: Node) -> Meaning:
    graph, ranks, lineup = scope.graph, scope.ranks, scope.lineup
    if name in HEADCOUNTS:
        scope.refuse_if_timeless(name, node)
        red, blue = (ranks.total(scope.is_in(scope.all), 0, side) for side in ranks.sides)
        if name == FALLEN_ALLIES:
            red, blue = (
                graph.subtract(graph.constant(len(of)), n)
                for of, n in zip(ranks.sides, (red, blue), strict=True)
            )
        return Number(
            graph.select(ranks.is_blue(fighter.index), *((red, blue) if name == ENEMIES else (blue, red)))
        )
    if name == "name":
        return scope.context.word([member.name for member in lineup.everyone], fighter.index, None)
    if name == "number":
        return Number(graph.add(fighter.index, graph.constant(1)))
    if name == "place":
        scope.refuse_if_timeless(name, node)
        return Number(graph.add(scope.own(fighter, PLACE), graph.constant(1)))
    if name == "surprised":
        scope.refuse_if_timeless(name, node)
        return Number(scope.is_surprised(fighter), is_truth=True)
    if name == "action":
        scope.refuse_if_timeless(name, node)
        actions = ["", *scope.game.actions]
        return scope.context.word(actions, scope.own(fighter, ACTION), frozenset(actions))
    raise unknown_name(scope, "stat", name, [*scope.own_names(), *HEADCOUNTS], node)
