"""What is left to a fighter: when to spend and whom to attack, by a named tactic, Python or best play."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from simlab._combat.assigning import assign
from simlab._combat.game import OPTIMAL, TARGETING, Spending, policy_key
from simlab._combat.lineup import Lineup
from simlab._combat.roles import Fighter
from simlab._combat.scope import Scope
from simlab._errors import StudyError, unknown
from simlab._protocol.fields import OneOf
from simlab._protocol.stages import Column
from simlab._rules import numbers
from simlab._rules.graph import Value
from simlab._rules.meanings import Meaning, Number, Word
from simlab._rules.merging import guarded
from simlab._rules.syntax import Call, Node

_LARGEST_RANK = 1 << 50


@dataclass(frozen=True)
class Policy(OneOf):
    """From Python, it may be anything with a function, or None, under the name of one of the `uses`."""

    uses: Sequence[str] = ()

    def parse(self, value: Any) -> Any:
        is_own = not isinstance(value, str) and any(hasattr(value, use) for use in self.uses)
        return value if is_own else super().parse(value)

    def plain(self, value: Any) -> Any:
        return value if value is None or isinstance(value, str) else getattr(value, "name", "custom")


@dataclass(frozen=True)
class Tactic(OneOf):
    """From Python, it may be a function that scores the enemies."""

    def parse(self, value: Any) -> Any:
        return value if callable(value) else super().parse(value)

    def plain(self, value: Any) -> Any:
        return getattr(value, "__name__", "custom") if callable(value) else value


def optimiser(lineup: Lineup) -> int | None:
    """The fighter whose decisions are left to best play."""
    found: dict[int, str] = {}
    for state, spending in lineup.game.spending.items():
        policy = lineup.stats[key := policy_key(state)]
        if lineup.analysis in spending.only and OPTIMAL in policy.options:
            chosen = np.broadcast_to(policy.numbers[:, 0], lineup.count) == policy.options.index(OPTIMAL)
            found |= dict.fromkeys(np.flatnonzero(chosen).tolist(), key)
    for key in found.values():
        if lineup.analysis != "duel":
            raise StudyError(f'{key} = "optimal" works only in a duel; here, give a stated policy')
        if len(found) > 1:
            raise StudyError(f'only one side can have {key} = "optimal"; state the other\'s policy')
    return next(iter(found), None)


def _from_python(seen: Any) -> Any:
    """Stands in for a designer's function while rules are checked. It is never called."""


def _by_option(
    scope: Scope, fighter: Fighter, key: str, among: Value, work: Callable[[Any], Value], every: Sequence[Any]
) -> Value:
    """`work` of the option that the fighter has for a stat. It is 0 unless `among` holds.

    Where rules are being checked, `every` kind of option is followed too, though nobody has it.
    """
    graph, found = scope.graph, []
    scope.findings.note_read(fighter.role, key)
    for code, option in enumerate([*scope.lineup.stats[key].options, *(() if scope.prunes else every)]):
        has_it = graph.both(graph.equal(scope.stat(fighter, key), graph.constant(code)), among)
        value = guarded(scope.context, has_it, lambda option=option: {"": work(option)}).get("", has_it)  # type: ignore[misc]
        found.append(graph.multiply(has_it, value))
    return graph.known_within(graph.total(found), 0, max(value.high for value in found))


def spend(scope: Scope, call: Call) -> Meaning:
    """Whether a fighter spends a point on a use. If so, it is taken from them."""
    graph, given = scope.graph, [scope.rules.reader.settled(argument) for argument in call.arguments]
    if len(given) != 2 or not isinstance(word := given[1], Word) or word.code.constant is None:
        raise call.error('spend takes a fighter and a use in quotes; write spend(actor, "reroll")')
    fighter, use = scope.fighter_of(call.arguments[0], given[0]), scope.context.words[word.code.low]
    states = {each: state for state, spending in scope.game.spending.items() for each in spending.uses}
    if use not in states:
        raise call.error(f"{unknown('use', use, states)} (uses are listed under [spending.STATE])")
    state, spending = states[use], scope.game.spending[states[use]]
    if scope.lineup.analysis not in spending.only:
        return Number(graph.constant(0), is_truth=True)
    left = numbers.whole(scope.context, call, scope.member(fighter, state, call))

    def wants(policy: Any) -> Value:
        if policy == OPTIMAL:
            seen = {state: left} | {
                name: scope.whole(spending.sees[name], fighter) for name in spending.listed_by
            }
            return graph.decision(use.replace("_", " "), seen)
        if isinstance(policy, str):
            formula = spending.policies[policy].get(use)
            return scope.holds(formula, fighter, no_dice="policies") if formula else graph.constant(0)
        if (decide := getattr(policy, use, None)) is None:
            return graph.constant(0)
        situation = {state: Number(left)} | _seen(scope, spending, fighter)
        asked = partial(_asked, decide, use, {name: each.is_truth for name, each in situation.items()})
        return graph.applied(asked, [each.value for each in situation.values()], 0, 1)

    every = [*spending.policies, SimpleNamespace(**{use: _from_python})]
    spent = _by_option(scope, fighter, policy_key(state), graph.less(graph.constant(0), left), wants, every)
    if spent.constant != 0:
        assign(scope, fighter, state, graph.subtract(left, spent), graph.negative(spent), call)
    return Number(spent, is_truth=True)


def _seen(scope: Scope, spending: Spending, fighter: Fighter) -> dict[str, Number]:
    found = {name: scope.value(node, fighter, no_dice="sees") for name, node in spending.sees.items()}
    return {
        name: Number(
            numbers.whole(scope.context, spending.sees[name], each), getattr(each, "is_truth", False)
        )
        for name, each in found.items()
    }


def _asked(decide: Callable[[Any], Any], use: str, truths: Mapping[str, bool], *columns: Column) -> Column:
    """A policy gets wide integers, so that a designer's arithmetic cannot overflow."""
    spread = np.broadcast_arrays(*map(np.atleast_1d, columns))
    kinds = (bool if is_truth else np.int64 for is_truth in truths.values())
    situation = {
        name: column.ravel().astype(kind) for name, column, kind in zip(truths, spread, kinds, strict=True)
    }
    answer = np.asarray(decide(SimpleNamespace(**situation)))
    if answer.dtype != bool or answer.shape not in ((), (1,), (spread[0].size,)):
        raise StudyError(f"a policy's {use} must give true or false for each trial")
    return np.broadcast_to(answer, spread[0].size).reshape(spread[0].shape).astype(np.int8)


def preference(scope: Scope, actor: Fighter) -> Value:
    """How the actor's targeting rates each target, from 1 up."""
    targeting, graph, ranks = scope.game.targeting, scope.graph, scope.ranks
    assert targeting

    def rated(tactic: Any) -> Value:
        if isinstance(tactic, str):
            return rank_of(scope, targeting.tactics[tactic], scope.value(targeting.tactics[tactic]))
        seen = {name: scope.whole(node, no_dice="sees") for name, node in targeting.sees.items()}
        scored = partial(_scored, tactic, list(seen), ranks.sides)
        return graph.applied(scored, list(seen.values()), 1, ranks.count, 1)

    one, every = graph.constant(1), [*targeting.tactics, _from_python]
    return graph.larger(_by_option(scope, actor, TARGETING, one, rated, every), one)


def _scored(
    tactic: Callable[[Any], Any], names: Sequence[str], sides: Sequence[range], *columns: Column
) -> Column:
    spread = np.broadcast_arrays(np.ones((sides[1].stop, 1), np.int8), *columns)
    found = spread[0].copy()
    for side in sides:
        rows = slice(side.start, side.stop)
        enemies = {
            name: column[rows].astype(np.int32) for name, column in zip(names, spread[1:], strict=True)
        }
        scores = np.asarray(tactic(SimpleNamespace(**enemies)))
        if scores.ndim != 2 or len(scores) != len(side) or scores.dtype.kind not in "biuf":
            raise StudyError("a targeting function must give a number for each [enemy, trial]")
        for other in scores:
            found[rows] += scores > other
    return found


def rank_of(scope: Scope, node: Node, amount: numbers.Amount) -> Value:
    """A whole number from 1 up that is in the same order as the amount, even if that is a fraction."""
    graph, (top, bottom) = scope.graph, numbers.parts(scope.context, amount)
    if bottom.constant is None:
        # Different fractions are at least 1 / scale apart.
        scale = bottom.high**2
        if max(-top.low, top.high) * scale > _LARGEST_RANK:
            raise node.error(
                f"these fractions are too fine to put in order; write floor(100 * ({node.text}))"
            )
        top = graph.floor_divide(graph.multiply(top, graph.constant(scale)), bottom)
    return graph.add(top, graph.constant(1 - top.low))
