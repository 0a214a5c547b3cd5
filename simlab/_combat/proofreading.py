"""Reading all of a game's rules for slips, including the ones that no analysis follows."""

import difflib
from collections.abc import Collection, Iterator, Mapping

from simlab._combat.compiler import Compiler
from simlab._combat.game import Game
from simlab._combat.groups import GROUPS
from simlab._combat.lineup import Lineup
from simlab._combat.roles import ACTOR, OTHER, TARGET
from simlab._combat.scope import Scope
from simlab._combat.single import HIT, SUCCESS, WOUNDS
from simlab._rules.context import Frame
from simlab._rules.functions import called_by
from simlab._rules.syntax import (
    Assign,
    Body,
    Call,
    Formula,
    Member,
    Name,
    Node,
    assignments_in,
    names_set_in,
    nodes_in,
    statements_in,
)

# How alike two names must be for one to look like a slip for the other.
_LIKENESS = 0.85


def proofread(lineup: Lineup) -> list[str]:
    """Refuse what is surely a mistake, and give notes on what only looks like one."""
    game, notes = lineup.game, list[str]()
    _refuse_circles(game.formulas)
    scope = Compiler(lineup, prunes=False).scope({})
    scope.named = {ACTOR: scope.at(0), TARGET: scope.at(1, TARGET)}
    for body, parameters, measured in _rules(game):
        names = [*parameters, *(name for name in names_set_in(body) if name not in scope.outer_names())]
        _look_up(scope, Frame("", names), _nodes(body))
        own = [name for name in names if name not in (*parameters, *measured)]
        _refuse_bare_state(game, body, own)
        notes += _unread(body, own, [*names, *measured])
    for node in _pairs_formulas(game):
        _look_up(scope, Frame(""), [*nodes_in(node)])
    for node in _fighters_formulas(game):
        _look_up(scope, Frame("", own=scope.group(scope.named[ACTOR])), [*nodes_in(node)])
    return notes


def _rules(game: Game) -> Iterator[tuple[Body, Collection[str], Collection[str]]]:
    """The lines of each, the names that it is given, and those that are read from it afterwards."""
    for formula in game.formulas.values():
        if isinstance(formula, Formula):
            yield formula.body, formula.parameters, ()
    if game.check:
        yield game.check.body, (), (SUCCESS, *game.check.shown)
    for question in game.questions.values():
        nodes = [
            *(node for pair in question.metrics.values() for node in pair if node),
            *question.distributions.values(),
        ]
        yield question.rule, (), [it.name for node in nodes for it in nodes_in(node) if isinstance(it, Name)]
    for action in game.actions.values():
        measured = (HIT, WOUNDS, *action.rule.shown)
        yield action.before, (), (*measured, *_read_in(action.rule.body))
        yield action.rule.body, names_set_in(action.before), (*measured, *_read_in(action.splash))
        yield action.splash, names_set_in(action.before + action.rule.body), measured
    yield from ((body, (), ()) for body in game.lone_rules())


def _pairs_formulas(game: Game) -> Iterator[Node]:
    for action in game.actions.values():
        yield from filter(None, (action.when, action.prefer))
    if game.targeting:
        yield from (*game.targeting.sees.values(), *game.targeting.tactics.values())


def _fighters_formulas(game: Game) -> Iterator[Node]:
    yield from (action.targets for action in game.actions.values())
    yield from (change for condition in game.conditions.values() for change in condition.changes.values())
    if game.fight:
        yield from (game.fight.out, game.fight.initiative, game.fight.actions, game.fight.extra_action)
    for spending in game.spending.values():
        yield from spending.sees.values()
        yield from (node for policy in spending.policies.values() for node in policy.values())


def _nodes(body: Body) -> list[Node]:
    return [node for statement in statements_in(body) for node in nodes_in(statement)]


def _look_up(scope: Scope, frame: Frame, nodes: list[Node]) -> None:
    """Every name must exist. What a local name holds is known only when its rule is followed."""
    with scope.context.within(frame):
        calls = [node for node in nodes if isinstance(node, Call) and _is_of_fighters(node, scope)]
        groups = [call.arguments[0] for call in calls if call.name != "spend"]
        for node in nodes:
            root = node
            while isinstance(root, Member):
                root = root.owner
            if node in calls or node in groups or (calls and isinstance(root, Name) and root.name == OTHER):
                continue
            if isinstance(node, Call) and node.name == "scatter" and node.line.text.startswith("for"):
                continue
            if isinstance(node, Call):
                called_by(node, scope.formulas)
            elif isinstance(root, Name) and root.name not in frame.local_names:
                scope.context.visits = 0
                scope.rules.reader.unrolled(node)


def _is_of_fighters(call: Call, scope: Scope) -> bool:
    if call.name in scope.formulas or call.name not in scope.functions or not call.arguments:
        return False
    return call.name in ("spend", "named") or getattr(call.arguments[0], "name", "") in GROUPS


def _refuse_circles(formulas: Mapping[str, object]) -> None:
    sound: set[str] = set()

    def follow(using: list[str]) -> None:
        formula = formulas.get(using[-1])
        for call in _nodes(formula.body) if isinstance(formula, Formula) else ():
            if isinstance(call, Call) and call.name in using:
                circle = " -> ".join([*using[using.index(call.name) :], call.name])
                raise call.error(
                    f"a formula cannot use itself ({circle}); write a while or repeat in its place"
                )
            if isinstance(call, Call) and call.name not in sound:
                follow([*using, call.name])
        sound.add(using[-1])

    for name in formulas:
        follow([name])


def _read_in(body: Body) -> set[str]:
    """The names that are read, other than to change themselves."""
    return {
        node.name
        for statement in statements_in(body)
        for node in nodes_in(statement)
        if isinstance(node, Name)
        and not (isinstance(statement, Assign) and statement.target.text == node.name)
    }


def _refuse_bare_state(game: Game, body: Body, own: Collection[str]) -> None:
    """In a rule, `hp -= 1` would change a name of the rule's own, and no fighter."""
    read, lines = _read_in(body), list(assignments_in(body))
    started = {
        line.target.text.rpartition(".")[2]
        for line in lines
        if isinstance(line.target, Member) or not line.operator
    }
    for line in lines:
        name = line.target.text
        is_lost = name not in read or (line.operator == "-" and name not in started)
        if name in own and name in game.changing and is_lost:
            raise line.line.error(f"{name} belongs to a fighter; write actor.{name} or target.{name}")


def _unread(body: Body, own: Collection[str], names: Collection[str]) -> Iterator[str]:
    read = _read_in(body)
    used = {name.lower(): name for name in names if name in read or name not in own}
    for name, line in {each.target.text: each.line for each in assignments_in(body)}.items():
        if name in own and name not in read:
            for meant in difflib.get_close_matches(name.lower(), used, n=1, cutoff=_LIKENESS):
                yield f"{line.quoted}: nothing reads {name}; did you mean {used[meant]}?"
