"""What is the same in all turns of a fight: how many steps they have, and which columns they keep."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simlab import _limits as limits
from simlab._combat.compiler import Trace
from simlab._combat.findings import ACTION, COMING, OPENING, PLACE, TURN_NUMBER, Span, Uses, is_shared
from simlab._combat.game import BY_LOT, FALLEN_ALLY, TIES, TOGETHER
from simlab._combat.lineup import Lineup
from simlab._combat.roles import ACTOR, Fighter
from simlab._combat.running import FIRST_HURT, HURT, Change, attempt
from simlab._combat.scope import Scope
from simlab._combat.tactics import optimiser
from simlab._errors import unknown
from simlab._protocol.model import DEFAULT_FIGHT_TURNS
from simlab._rules.context import Frame
from simlab._rules.graph import Value
from simlab._rules.meanings import Number, Word
from simlab._rules.program import inputs_of
from simlab._rules.syntax import Literal, Node

SLOT, RANK, LEVEL_WITH, WAITS = "slot", "rank", "level with", "waits"
"""A fighter's next step; their place in the order; how many act with them; whether the next does."""
KEPT_LEVEL, KEPT_LOT = "kept level", "kept lot"
STEP, STEPS_TAKEN, LEFT, HAD, ACTED = "step", "steps taken", "actions left", "had ", "acted"


class Kept(NamedTuple):
    """A column of the fight's own, beside the game's state."""

    span: Span
    start: Any = None
    """None if it lasts only for a turn."""
    is_each_fighters: bool = True


@dataclass(frozen=True)
class Layout:
    ties: str
    by_lot: bool
    shuffles: bool
    """Whether a lot puts those who tie in order."""
    leader: int | None
    """Who comes first among those who tie, if not the first listed."""
    all_may_go: bool
    """Whether one who is out as the turn begins may yet have a go."""
    has_extra: bool
    """Whether anyone might take an extra action."""
    most_steps: int
    has_own_steps: bool
    """Whether each fighter has as many steps as they need. If not, all have the most."""
    read_by_out: frozenset[str]
    steps_each: NDArray[Any] = field(compare=False)
    """As [fighter, case]."""

    @property
    def is_together(self) -> bool:
        return self.ties == TOGETHER

    def kept(self, lineup: Lineup, first_turn: int) -> dict[str, Kept]:
        count, flag = lineup.count, (0, 1)
        last = count * self.most_steps - 1
        found = {
            TURN_NUMBER: Kept((first_turn, last_turn(lineup)), 1, False),
            OPENING: Kept(flag, 1, False),
            STEP: Kept((0, last), None, False),
            ACTION: Kept((0, len(lineup.game.actions))),
            SLOT: Kept((0, last)),
            RANK: Kept((0, count - 1)),
            LEVEL_WITH: Kept((0, count)),
            WAITS: Kept(flag),
            KEPT_LEVEL: Kept((0, count), 0),
            KEPT_LOT: Kept((0, count - 1), 0),
        }
        if self.by_lot:
            found[PLACE] = Kept((0, count - 1), np.arange(count)[:, None])
        if self.most_steps > 1:
            # Where each go is finished before the next begins, one column serves whoever is acting.
            is_each = self.is_together or lineup.analysis == "ttk"
            found |= {HAD + name: Kept(flag, None, is_each) for name in lineup.game.conditions}
            found |= dict.fromkeys([LEFT, STEPS_TAKEN], Kept((0, self.most_steps), None, is_each))
        if lineup.options.get("detail"):
            found |= {ACTED: Kept(flag, 0), HURT: Kept(flag), FIRST_HURT: Kept((0, 3), 0, False)}
        return found


def last_turn(lineup: Lineup) -> int:
    if lineup.analysis == "ttk":  # it has no limit on the exact engine
        return max(lineup.options.max_turns or 0, limits.NUMBER.most)
    return int(lineup.options.max_turns or DEFAULT_FIGHT_TURNS)


def actions_of(scope: Scope, actor: Fighter) -> Value:
    assert scope.game.fight
    node, graph = scope.game.fight.actions, scope.graph
    return scope.context.limited(
        node, graph.larger(scope.whole(node, actor), graph.constant(0)), limits.ACTIONS
    )


def buys_extra(scope: Scope, actor: Fighter, where: Value, action: Value) -> tuple[list[Change], Value]:
    """The formula sees the action that would be taken as the fighter's `action`."""
    assert scope.game.fight
    node, key = scope.game.fight.extra_action, scope.key(actor, ACTION)

    def asked() -> dict[str, Value]:
        declared, scope.context.names[key] = scope.context.names[key], Number(action)
        with scope.context.within(Frame("", own=scope.group(actor)), told=False):
            answer = scope.rules.reader.truth(node)
        scope.context.names[key] = declared
        return {"": answer}

    changes, given = attempt(scope, where, asked, actor)
    return changes, given.get("", scope.graph.constant(0))


def laid_out(scope: Scope) -> Layout:
    """From some questions that are put to the rules for any one fighter."""
    graph, lineup, rules = scope.graph, scope.lineup, scope.game.fight
    assert rules
    scope.columns[TURN_NUMBER] = graph.input(TURN_NUMBER, 1, last_turn(lineup))
    scope.columns[OPENING] = graph.input(OPENING, 0, 1)
    actor = scope.anyone(ACTOR)
    ties, by_lot = _ways_with_ties(scope)
    action = graph.input(ACTION, 0, len(scope.game.actions))
    has_extra = buys_extra(scope, actor, graph.constant(1), action)[1].constant != 0
    read_by_out = frozenset(inputs_of(graph.root, [scope.is_in(actor)]))
    # This must go by the rules alone, or a trial's luck would depend on the study's other rows.
    used, scope.uses, scope.context.prunes = scope.uses, Uses(), False
    actions = actions_of(scope, actor)
    is_fixed = not scope.uses.all and (bool(actions.known) or actions.constant is not None)
    has_own_steps = is_fixed and ties != TOGETHER and isinstance(rules.extra_action, Literal)
    scope.uses.all |= used.all
    own = actions.known.numbers if actions.known and has_own_steps else np.full((1, 1), actions.high)
    # Best play goes first in a tie, so that it cannot act on the result of a simultaneous attack.
    leader = optimiser(lineup) if ties == TOGETHER else None
    revives = any(action.on == FALLEN_ALLY for action in scope.game.actions.values())
    return Layout(
        ties=ties,
        by_lot=by_lot,
        shuffles=by_lot and leader is None,
        leader=leader,
        all_may_go=revives or any(map(is_shared, read_by_out)),
        has_extra=has_extra,
        most_steps=max(actions.high, 1) + has_extra,
        has_own_steps=has_own_steps,
        read_by_out=read_by_out,
        steps_each=np.maximum(own, 1) + has_extra,
    )


def _ways_with_ties(scope: Scope) -> tuple[str, bool]:
    """What those who tie in initiative do, and whether other ties go by lot."""
    rules = scope.game.fight
    assert rules
    ties, lots = (
        scope.meaning(rules.initiative_ties, no_dice="[fight]"),
        scope.holds(rules.lots, no_dice="[fight]"),
    )
    is_ttk = scope.lineup.analysis == "ttk"  # its cases may differ in both

    def fixed(node: Node, value: Value | None) -> list[int]:
        if value and value.constant is not None:
            return [value.constant]
        if value and is_ttk and value.known and not value.known.index:
            return sorted(set(value.known.numbers.ravel().tolist()))
        raise node.error("this has to be the same for the whole fight; give a word, or a key of [rules]")

    by_lot = any(fixed(rules.lots, lots))
    codes = fixed(rules.initiative_ties, ties.code if isinstance(ties, Word) else None)
    for way in (ways := [scope.context.words[code] for code in codes]):
        if way not in TIES:
            raise rules.initiative_ties.error(unknown("way with ties", way, TIES))
    return BY_LOT if is_ttk else ways[0], by_lot


def order_matters(step: Trace, changed: Mapping[str, Value], fighters: int) -> bool:
    """From a step and what it changes: whether the order of simultaneous actions can matter."""
    for column in changed:
        own = column.removeprefix(COMING)
        if own != column and _are_rivals(step.uses, own, fighters):
            return True
        if column in step.uses.of_others and COMING + own not in step.columns:
            read = inputs_of(step.root, [value for name, value in changed.items() if name != column])
            if column in read or _are_rivals(step.uses, column, fighters):
                return True
    return False


def _are_rivals(uses: Uses, column: str, fighters: int) -> bool:
    """Whether two fighters might change the same value in ways that do not add up."""
    owners, values = ({each[at] for each in uses.set_to.get(column, ())} for at in (0, 1))
    if column in uses.added_to:
        return bool(owners) and column in uses.of_others
    is_contested = False in owners and (fighters > 2 or True in owners or is_shared(column))
    return is_contested and (None in values or len(values) > 1)
