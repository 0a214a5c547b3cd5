"""A game as it is declared, before any study gives it numbers."""

import pickle
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from hashlib import sha256
from typing import Any, SupportsIndex

from simlab._protocol.fields import Field
from simlab._protocol.ruleset import Table
from simlab._rules.function import Function
from simlab._rules.syntax import Body, Formula, Line, Node, names_set_in

ATTACK = "attack"
PROFILE, PROFILES = "profile", "profiles"
ANALYSES = ("check", "exchange", "ttk", "duel", "skirmish", "scenes")
ENEMY, ALLY, SELF, FALLEN_ALLY = TARGETS = ("enemy", "ally", "self", "fallen ally")
BY_LOT, TOGETHER, REROLL = TIES = ("by lot", "simultaneous", "reroll")
TURN_LONG, _, LIFE_LONG, PLAYER_LONG = LIFETIMES = ("turn", "fight", "life", "player")
FIGHTS = ANALYSES[2:]
MOMENTS = (
    "start_of_turn",
    "start_of_phase",
    "after_initiative",
    "after_action",
    "end_of_turn",
    "between_scenes",
)
OPTIMAL, TARGETING = "optimal", "targeting"


@dataclass(frozen=True)
class Tracked:
    """Something that changes in a fight."""

    start: Node
    low: Node
    high: Node
    is_truth: bool
    about: str
    lasts: str
    is_shared: bool
    """Whether there is one for the whole fight, and not one for each fighter."""
    at_once: bool
    """Whether simultaneous actions see each other's changes to it."""
    has_key: bool
    """Whether it gives a study a key with which to start it elsewhere."""


@dataclass(frozen=True)
class Condition:
    skips: bool
    each_turn: Body
    changes: Mapping[str, Node]
    about: str = ""


@dataclass(frozen=True)
class Rule:
    body: Body
    shown: Mapping[str, Line]
    """The names that become metrics, and where each is asked for."""
    line: Line
    """Where the rule is declared."""


@dataclass(frozen=True)
class Action:
    rule: Rule
    on: str
    when: Node
    prefer: Node | None
    targets: Node
    before: Body
    """It runs once, however many targets there are."""
    splash: Body
    """If given, it serves in place of the rule for every target after the first."""
    interrupts: bool
    about: str = ""

    @property
    def passes(self) -> list[str]:
        """The names that the lines for a further target may start with."""
        return names_set_in(self.before + (self.rule.body if self.splash else ()))


Message = tuple[str | Node, ...]
"""Text, with formulas whose values are to be put in."""


@dataclass(frozen=True)
class FightRules:
    out: Node
    initiative: Node
    initiative_once: bool
    initiative_ties: Node
    lots: Node
    declared: bool
    actions: Node
    extra_action: Node
    finish_turn: bool
    hurt: str
    intro: Message
    start_of_fight: Body
    each_action: Body
    end_of_turn: Body
    rest: Body
    phases: int
    """0 for a turn in which each fighter has one go."""
    target: Node
    """With phases, how a fighter rates each enemy on needing a new target."""
    counts: Mapping[str, Node]
    """Tests of a fighter, each of which gives a skirmish a count for each side."""


@dataclass(frozen=True)
class Question:
    """What a game says of one analysis. With `metrics`, the analysis is the game's own."""

    about: str
    turn: str
    has_fighters: bool
    defaults: Mapping[str, Any]
    when: Node
    has_when: bool
    rule: Body
    metrics: Mapping[str, tuple[Node, Node | None]]
    """Each value, and the test of the trials that count."""
    distributions: Mapping[str, Node]
    sampled: Node | None
    """When the exact engine is not to be tried."""
    why_sampled: str


@dataclass(frozen=True)
class Spending:
    """State that a fighter decides when to spend."""

    uses: tuple[str, ...]
    sees: Mapping[str, Node]
    """What a policy in Python is shown."""
    listed_by: tuple[str, ...]
    """Those of them by which best play's decisions can be listed."""
    policies: Mapping[str, Mapping[str, Node]]
    only: tuple[str, ...]


@dataclass(frozen=True)
class Targeting:
    sees: Mapping[str, Node]
    tactics: Mapping[str, Node]


@dataclass(frozen=True)
class Refusal:
    when: Node
    message: Message


@dataclass(frozen=True, eq=False)
class Game:
    name: str
    about: str
    unit: str
    turn: str
    rules: Mapping[str, Field]
    scenario: Mapping[str, Field]
    assignable: tuple[str, ...]
    """The scenario's numbers that a rule may change."""
    stats: Mapping[str, Field]
    only: Mapping[str, tuple[str, ...]]
    """The analyses that offer a field, where not all do. By "scenario.NAME" or "fighter.NAME"."""
    otherwise: Mapping[str, Node]
    """What a field with no default stands for if it is not given. By "TABLE.NAME"."""
    state: Mapping[str, Tracked]
    lists: Mapping[str, int]
    """The length of each list of state. `state` has its items, as "NAME[0]" and so on."""
    questions: Mapping[str, Question]
    conditions: Mapping[str, Condition]
    tables: Mapping[str, Table]
    formulas: Mapping[str, Formula | Function]
    check: Rule | None
    actions: Mapping[str, Action]
    fight: FightRules | None
    everyone: Mapping[str, Body]
    """Rules that all fighters follow at one of the MOMENTS."""
    spending: Mapping[str, Spending]
    targeting: Targeting | None
    refusals: tuple[Refusal, ...]
    source: tuple[str, ...] | None
    """The texts of its files, if it is made of nothing else. They fingerprint far faster than its rules."""

    def fingerprinted_as(self) -> object:
        return self._digest

    @cached_property
    def _digest(self) -> bytes | None:
        return sha256(ascii(self.source).encode()).digest() if self.source else None

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        """A worker gets the same object with each task, and so finds the models that it has compiled."""
        return (_unpickled, (self._pickled,)) if self.source else super().__reduce_ex__(protocol)

    @cached_property
    def _pickled(self) -> bytes:
        return pickle.dumps([getattr(self, part.name) for part in fields(self)])

    @cached_property
    def changing(self) -> list[str]:
        """A fighter's conditions and state."""
        return [*self.conditions, *(name for name, tracked in self.state.items() if not tracked.is_shared)]

    @cached_property
    def shared(self) -> list[str]:
        """What changes and is nobody's own."""
        return [*self.assignable, *(name for name, tracked in self.state.items() if tracked.is_shared)]

    @cached_property
    def startable(self) -> list[str]:
        """Those of `changing` that have keys of their own."""
        return [name for name in self.changing if name in self.conditions or self.state[name].has_key]

    @cached_property
    def own_names(self) -> dict[str, None]:
        return dict.fromkeys([*self.stats, *self.changing, *self.lists])

    @cached_property
    def outer_names(self) -> dict[str, None]:
        return dict.fromkeys(["actor", "target", "rules", *self.scenario, *self.shared])

    def offers(self, analysis: str, table: str, name: str) -> bool:
        if table == "fighter" and analysis in self.questions and not self.questions[analysis].has_fighters:
            return False
        return analysis in self.only.get(f"{table}.{name}", (analysis,))

    def turn_in(self, analysis: str) -> str:
        return (analysis in self.questions and self.questions[analysis].turn) or self.turn

    def lone_rules(self) -> Iterator[Body]:
        """Those with an actor and no target."""
        yield from (condition.each_turn for condition in self.conditions.values())
        yield from self.everyone.values()
        if fight := self.fight:
            yield from (fight.start_of_fight, fight.each_action, fight.end_of_turn, fight.rest)


@lru_cache(maxsize=4)
def _unpickled(parts: bytes) -> Game:
    return Game(*pickle.loads(parts))


def policy_key(state: str) -> str:
    """The stat that says when a fighter spends this state."""
    return f"{state}_policy"
