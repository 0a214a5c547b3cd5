"""What the names in a rule stand for: the fighters, what they hold, the scenario and the rules."""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any

from simlab import _limits as limits
from simlab._combat.assigning import assign, assign_outer
from simlab._combat.findings import ACTION, COMING, OPENING, PHASE, TURN_NUMBER, Findings, Uses, column_of
from simlab._combat.game import ANALYSES
from simlab._combat.lineup import Lineup, Parameter
from simlab._combat.memory import Memory
from simlab._combat.provided import provided_of, spellings
from simlab._combat.ranks import Ranks
from simlab._combat.roles import ACTOR, OTHER, PROVIDED, TARGET, TURN, Fighter
from simlab._combat.settings import Source, meaning_of, rule_named
from simlab._errors import located
from simlab._rules import dice, numbers
from simlab._rules.context import Context
from simlab._rules.function import Function
from simlab._rules.graph import Value
from simlab._rules.meanings import Dice, Group, Meaning, Number, Numbers, Word
from simlab._rules.statements import Rules
from simlab._rules.syntax import Call, Formula, Literal, Node
from simlab._rules.telling import Teller

_ANALYSIS = "analysis"


class Scope:
    """The making of a model's programs, one after another.

    `columns` is the state, whole; a rule changes only its own copies of it.
    """

    def __init__(
        self,
        lineup: Lineup,
        findings: Findings,
        functions: Mapping[str, Callable[["Scope", Call], Meaning | None]],
        prunes: bool,
    ) -> None:
        self.lineup, self.game, self.findings, self.prunes = lineup, lineup.game, findings, prunes
        self.context, self.memory, self.functions = Context(self), Memory(self), functions
        self.graph = self.context.graph
        self._ranks = Ranks(self.graph, [len(side) for side in lineup.members])
        self._tables: dict[Hashable, Value] = {}
        self._fighters: dict[Hashable, Fighter] = {}
        self._groups: dict[Fighter, Group] = {}
        self._sources: dict[Fighter, Source] = {}
        self._changing: list[tuple[Fighter, str]] = []
        self.all = self.fighter("everyone", self._ranks.everyone)
        self.settings = Source(partial(self._parameter, lineup.settings, None), lineup.settings, {})
        self.timeless = ""
        """In a formula that cannot depend on how the fight stands, the name of its place."""
        self.may_be_one = False
        """Whether the two who are cast can be the same fighter."""
        self.changes = 0
        self.begin({}, None)

    def begin(self, pool_needs: dict[str, set[Any]], teller: Teller | None) -> None:
        """Start another program."""
        self.context.begin(pool_needs, teller, self.prunes)
        self.teller, self.rules, self.ranks = teller, Rules(self.context), self._ranks
        self.columns: dict[str, Value] = {}
        self.named: dict[str, Fighter] = {}
        """Whom actor and target mean just now."""
        self.cast: list[Fighter] = []
        """Those whose state the rule in hand can change."""
        self.is_buffered = False
        """Whether actions may be simultaneous, so that most changes wait in a column that is COMING."""
        self.notes_changes = False
        """Whether a rule's names keep what it has ADDED and SET, each under its fighter's role."""
        self.uses, self._size, self.memory.trail = Uses(), 0, []
        if not self.prunes:
            self.memory.forget()

    @property
    def formulas(self) -> Mapping[str, Formula | Function]:
        return self.game.formulas

    @cached_property
    def outer(self) -> Group:
        return Group("", self._outer, partial(assign_outer, self))

    def outer_names(self) -> Collection[str]:
        return self.game.outer_names

    def own_names(self) -> Collection[str]:
        return self.game.own_names

    def table_names(self) -> Sequence[str]:
        return list(self.game.tables)

    def function(self, call: Call) -> Meaning | None:
        return self.functions[call.name](self, call) if call.name in self.functions else None

    def provided(self, name: str, node: Node, own: Group | None) -> Meaning | None:
        if own and name in PROVIDED:
            return own.member(name, node)
        if name in self.own_names() or name in self.game.rules:
            return None
        if name == _ANALYSIS:
            return self.context.word(
                [self.lineup.analysis], self.graph.constant(0), frozenset([*ANALYSES, *self.game.questions])
            )
        if name == PHASE and self.game.fight and self.game.fight.phases:
            return Number(self.progress(PHASE, name, node))
        return Number(self.progress(TURN_NUMBER, name, node)) if name == TURN else None

    def progress(self, column: str, name: str, node: Node) -> Value:
        self.refuse_if_timeless(name, node)
        return self.own(None, column)

    def refuse_if_timeless(self, name: str, node: Node) -> None:
        if self.timeless:
            raise node.error(
                f"`{self.timeless}` cannot depend on {name}; "
                "have an action or end_of_turn read it, and change some state"
            )

    def spellings(self) -> Mapping[str, str]:
        return spellings(self)

    def group(self, fighter: Fighter, name: Word | None = None) -> Group:
        if fighter not in self._groups:
            label = f"{fighter.role} {len(self._groups)}"
            member, assigner = partial(self.member, fighter), partial(assign, self, fighter)
            self._groups[fighter] = Group(label, member, assigner, name)
        return self._groups[fighter]

    def fighter_of(self, node: Node, meaning: Meaning) -> Fighter:
        for fighter, group in self._groups.items():
            if group is meaning:
                return fighter
        raise node.error(f"{node.text} is not one fighter; write actor or target")

    def fighter(self, role: str, index: Value, mask: Value | None = None, is_own: bool = False) -> Fighter:
        """The same one each time, so that what was found of them can be recalled."""
        if (key := (role, index, mask, is_own)) not in self._fighters:
            self._fighters[key] = Fighter(*key)
        return self._fighters[key]

    def anyone(self, role: str) -> Fighter:
        """The one whom a column of that name numbers."""
        return self.fighter(role, self.graph.as_index(self.graph.input(role, 0, self.lineup.count - 1)))

    def at(self, number: int, role: str = ACTOR, *, is_own: bool = False) -> Fighter:
        return self.fighter(role, self.graph.constant(number), None, is_own)

    @contextmanager
    def naming(self, **named: Fighter) -> Iterator[None]:
        outer = self.named, self.context.axes
        self.named = named
        for fighter in named.values():
            self.context.axes |= fighter.index.axes
        try:
            yield
        finally:
            self.named, self.context.axes = outer

    def meaning(
        self, node: Node, own: Fighter | None = None, *, no_dice: str = "", told_as: str = ""
    ) -> Meaning:
        """A formula in which bare names are those of `own`, who is also its actor. It changes nothing."""
        if isinstance(node, Literal) and isinstance(node.value, int):
            return Number(self.graph.constant(int(node.value)), isinstance(node.value, bool))
        follow = partial(self._followed, node, own, no_dice, told_as)
        if self.teller or not self.context.prunes:
            return follow()
        return self.recalled((id(node), own, no_dice), follow)

    def _followed(self, node: Node, own: Fighter | None, no_dice: str, told_as: str) -> Meaning:
        context = self.context
        outer, changes = (context.no_dice, context.names, self.timeless), self.changes
        self.timeless = no_dice if no_dice in ("out", "[state]") else self.timeless
        context.no_dice = f"`{no_dice}`" if no_dice else context.no_dice
        context.names = dict(context.names)
        try:
            with context.visiting(node.line), self.naming(**({ACTOR: own} if own else self.named)):
                found = self.rules.value(node, self.group(own) if own else None, told_as)
            was = outer[1].items() if self.changes > changes else ()
            if changed := [key for key, meaning in was if context.names[key] is not meaning]:
                raise node.error(
                    f"a formula here changes {changed[0].split()[-1]}; change things only in a rule"
                )
        finally:
            context.no_dice, context.names, self.timeless = outer
        return found

    def value(self, node: Node, own: Fighter | None = None, *, no_dice: str = "") -> numbers.Amount:
        return self.rules.reader.as_amount(node, self.meaning(node, own, no_dice=no_dice))

    def whole(self, node: Node, own: Fighter | None = None, *, no_dice: str = "") -> Value:
        return numbers.whole(self.context, node, self.value(node, own, no_dice=no_dice))

    def holds(self, node: Node, own: Fighter | None = None, *, no_dice: str) -> Value:
        return self.graph.truth(numbers.parts(self.context, self.value(node, own, no_dice=no_dice))[0])

    def is_out(self, fighter: Fighter) -> Value:
        assert self.game.fight
        return self.holds(self.game.fight.out, fighter, no_dice="out")

    def is_in(self, fighter: Fighter) -> Value:
        """By the whole columns, whatever the rule in hand has changed."""
        if not self.lineup.is_fight or self.timeless == "[state]":
            return self.graph.constant(1)

        def asked() -> Meaning:
            cast, self.cast = self.cast, []
            try:
                return Number(
                    self.graph.not_(self.is_out(self.fighter(OTHER, fighter.index, fighter.mask, True)))
                )
            finally:
                self.cast = cast

        found = self.memory.recalled((fighter.index, fighter.mask, self.context.prunes, self.ranks), asked)
        assert isinstance(found, Number)
        return found.value

    def count_size(self, more: int = 0) -> None:
        """Each rule has a limit on its own terms, and the rules together have one when they are checked."""
        self._size, self.context.visits = self._size + self.context.visits + more, 0
        if not self.prunes:
            with located(self.game.name):
                limits.GAME_SIZE.check(self._size)

    def recalled(self, key: Hashable, work: Callable[[], Meaning]) -> Meaning:
        context = self.context
        place = context.prunes or context.no_dice  # where a rule is checked, that matters too
        who = self.named.get(ACTOR), self.named.get(TARGET), self.ranks, *self._changing
        return self.memory.recalled((key, context.axes, self.timeless, place, *who), work)

    def standing(self) -> list[Value]:
        """For each side, whether anyone on it is in."""
        return [self.ranks.highest(self.is_in(self.all), 0, side) for side in self.ranks.sides]

    def goes_on(self) -> Value:
        return self.graph.both(*self.standing())

    def own(self, fighter: Fighter | None, column: str) -> Value:
        """A fighter's value in a column, or a shared column's, as the rule in hand has left it."""
        if self.is_buffered:
            self.findings.read_in_steps.add(column)
        if not (fighter and fighter.is_actors_own) and (column in self.findings.starts or column == ACTION):
            self.uses.of_others.add(column)
        self.memory.trail.append((fighter, column, value := self.unseen(fighter, column)))
        return value

    def unseen(self, fighter: Fighter | None, column: str) -> Value:
        """As `own`, for a value that the rule replaces without looking at it."""
        self.uses.all.add(column.removeprefix(COMING))
        if self.cast and (fighter is None or fighter in self.cast):
            copy = self.context.names.get(self.key(fighter, column))
            if isinstance(copy, Number):
                return copy.value
        whole = self.columns[column]
        return self.ranks.of(whole, fighter.index, fighter.mask) if fighter else whole

    def key(self, fighter: Fighter | None, column: str) -> str:
        return f"{self.group(fighter).label}:{column}" if fighter else column

    def _parameter(self, parameters: Mapping[str, Parameter], fighter: Fighter | None, key: str) -> Value:
        parameter = parameters[key]
        if isinstance(parameter.values, int):
            return self.graph.constant(parameter.values)
        index = fighter.index if fighter else None  # a stat has one, and a setting of the same name has not
        if (key, index) not in self._tables:
            self._tables[key, index] = self.graph.table(parameter.numbers, index)
        return self._tables[key, index]

    def stat(self, fighter: Fighter, key: str) -> Value:
        return self._parameter(self.lineup.stats, fighter, key)

    def _outer(self, name: str, node: Node) -> Meaning:
        if name == "rules":
            return Group(name, partial(rule_named, self, ""))
        if name in (ACTOR, TARGET):
            if name not in self.named:
                raise node.error("there is no target here, only the fighter concerned; write actor")
            return self.group(self.named[name])
        if name in self.game.scenario:
            self.findings.read.add(name)
        if name in self.game.shared and not self.context.asks_if_given:
            return self._state(None, name, node)
        return meaning_of(self, self.settings, name, f"scenario.{name}", self.game.scenario[name], node)

    def member(self, fighter: Fighter, name: str, node: Node) -> Meaning:
        game = self.game
        if name not in game.own_names:
            return provided_of(self, fighter, name, node)
        self.findings.note_read(fighter.role, name)
        if name in game.lists:
            items = (self._state(fighter, f"{name}[{at}]", node) for at in range(game.lists[name]))
            return Numbers(tuple(item.value for item in items))
        if name in game.stats and (name not in game.state or self.context.asks_if_given):
            source = self._sources.get(fighter) or self._sources.setdefault(
                fighter, Source(partial(self.stat, fighter), self.lineup.stats, {}, self.group(fighter))
            )
            may_change = game.conditions and not self.context.asks_if_given
            with self.context.visiting(node.line):
                stat = meaning_of(self, source, name, f"fighter.{name}", game.stats[name], node)
                return self._as_changed(fighter, name, stat) if may_change else stat
        return self._state(fighter, name, node)

    def _state(self, fighter: Fighter | None, name: str, node: Node) -> Number:
        column = column_of(name, fighter is None)
        if column not in self.columns:
            raise node.error(f"{name} has no value yet; put it higher in [state] than what depends on it")
        return Number(self.own(fighter, column), name in self.game.state and self.game.state[name].is_truth)

    def is_surprised(self, fighter: Fighter) -> Value:
        graph, side = self.graph, self.lineup.side_named("surprised")
        if side is None:
            return graph.constant(0)
        return graph.both(
            graph.equal(self.ranks.is_blue(fighter.index), graph.constant(side)), self.own(None, OPENING)
        )

    def _as_changed(self, fighter: Fighter, name: str, meaning: Meaning) -> Meaning:
        """A stat with what conditions add. In its own change, it stands for the plain stat."""
        context, graph = self.context, self.graph
        if (fighter, name) in self._changing:
            return meaning
        self._changing.append((fighter, name))
        for condition, effects in self.game.conditions.items():
            if node := effects.changes.get(name):
                self.findings.note_read(fighter.role, condition)
                lasts = graph.truth(self.own(fighter, column_of(condition)))
                added = graph.multiply(lasts, self.whole(node, fighter, no_dice="changes"))
                if isinstance(meaning, Dice):
                    meaning = dice.plus(graph, meaning, dice.fixed_number(added), "")
                else:
                    meaning = numbers.calculated(
                        context, node, "+", numbers.amount(context, node, meaning), Number(added)
                    )
        self._changing.pop()
        return meaning
