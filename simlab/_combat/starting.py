"""How the fighters start, and the game's refusals of a study. Both are worked out for every case at once."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simlab._combat.assigning import bounds
from simlab._combat.findings import PLACE, column_of
from simlab._combat.game import Message, Refusal
from simlab._combat.lineup import GIVEN
from simlab._combat.roles import Fighter
from simlab._combat.scope import Scope
from simlab._errors import StudyError
from simlab._protocol.stages import CASE
from simlab._rules.graph import Value
from simlab._rules.meanings import Ratio
from simlab._rules.merging import guarded
from simlab._rules.program import program_of
from simlab._rules.telling import shown


class Refused(StudyError):
    """By the game itself, which gives the reason for the first of the marked `cases`."""

    def __init__(self, reason: str, cases: Any = True) -> None:
        super().__init__(reason)
        self.cases = cases


def find_starts(scope: Scope) -> None:
    game, findings, graph, read = scope.game, scope.findings, scope.graph, scope.findings.read
    scope.columns[PLACE] = scope.ranks.everyone
    for name in game.assignable:
        scope.columns[column_of(name, True)] = scope.settings.number(name)
    for name in game.conditions:
        scope.columns[column_of(name)] = scope.stat(scope.all, name)
    checks = []
    for name, tracked in game.state.items():
        findings.read = set()
        if not scope.prunes:
            scope.memory.forget()
        fighter, column = None if tracked.is_shared else scope.all, column_of(name, tracked.is_shared)
        is_stat = fighter and name in game.stats
        is_given = graph.constant(1 if is_stat else 0)
        if fighter and tracked.has_key:
            is_given = scope.stat(fighter, f"{name} {GIVEN}")
        given = scope.stat(scope.all, name) if is_stat or (fighter and tracked.has_key) else is_given
        value = (
            given
            if is_stat
            else graph.select(is_given, given, scope.whole(tracked.start, fighter, no_dice="[state]"))
        )
        scope.columns[column] = value = graph.truth(value) if tracked.is_truth else value
        low, high = bounds(scope, fighter, name)
        held = graph.larger(graph.smaller(value, high), low)
        scope.columns[column] = graph.select(is_given, value, held)
        checks.append((name, graph.multiply(is_given, graph.subtract(value, held))))
        findings.read_to_start[name] = findings.read
        read |= findings.read if scope.lineup.is_fight else set()
    findings.read = set()
    possible = [
        it
        for it in game.refusals
        if not scope.prunes or scope.holds(it.when, scope.all, no_dice="[state]").high
    ]
    for number in range(scope.lineup.count) if scope.prunes else (0, scope.lineup.count - 1):
        scope.count_size()
        for refusal in possible:
            _refuse(scope, refusal, scope.at(number))
    findings.read = read
    for name, excess in checks:
        scope.context.begin_line()
        scope.context.checked(game.state[name].start, excess, 0, 0, partial(_out_of_bounds, scope, name))
    findings.starts = _worked_out(scope, {name: it for name, it in scope.columns.items() if name != PLACE})


def _out_of_bounds(scope: Scope, name: str, excess: int) -> str:
    tracked = scope.game.state[name]
    end, node = ("above its to", tracked.high) if excess > 0 else ("below its from", tracked.low)
    return f"the study starts {name} {abs(excess):,} {end}, {node.text}; change one of the two"


def _worked_out(scope: Scope, values: Mapping[str, Value]) -> dict[str, NDArray[Any]]:
    """Each as [fighter, case]."""
    found = program_of(scope.graph.root, values)({CASE: np.arange(scope.lineup.cases)})
    return {name: np.atleast_2d(found[name]) for name in values}


def worded(scope: Scope, message: Message, fighter: Fighter | None) -> tuple[list[Value], Callable[..., str]]:
    """The values in a message, and a function from their numbers in one case to its text."""
    meanings = [part if isinstance(part, str) else scope.meaning(part, fighter) for part in message]

    def text(*numbers: int) -> str:
        given, said = iter(numbers), []
        for meaning in meanings:
            if isinstance(meaning, Ratio):
                said.append(f"{next(given) / next(given):g}")
            elif isinstance(meaning, str):
                said.append(meaning)
            else:
                values, wording = shown(meaning)
                said.append(wording([next(given) for _ in values], scope.context.words))
        return "".join(said)

    return [value for it in meanings if not isinstance(it, str) for value in shown(it)[0]], text


def _refuse(scope: Scope, refusal: Refusal, fighter: Fighter) -> None:
    is_refused = scope.holds(refusal.when, fighter, no_dice="[state]")
    if is_refused.constant == 0 and scope.prunes:
        return
    wordings = []

    def quoted() -> dict[str, Value]:
        values, text = worded(scope, refusal.message, fighter)
        wordings.append(text)
        return {str(at): value for at, value in enumerate(values)}

    values = guarded(scope.context, is_refused, quoted)
    if is_refused.constant != 0 and (found := _worked_out(scope, {**values, "": is_refused}))[""].any():
        case = found[""].argmax()
        numbers = (int(found[name].flat[case % found[name].size]) for name in values)
        raise Refused(wordings[0](*numbers), found[""].any(0))
