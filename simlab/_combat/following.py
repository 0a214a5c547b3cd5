"""Following the parts of a fight until the ranges of its state hold, and finding which of it is used."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from simlab._combat import turn
from simlab._combat.compiler import Compiler, Trace
from simlab._combat.findings import COMING, column_of, is_shared
from simlab._combat.game import TURN_LONG
from simlab._combat.layout import Kept, Layout, laid_out, order_matters
from simlab._combat.scope import Scope
from simlab._rules.graph import Value
from simlab._rules.program import inputs_of

Part = Callable[[Scope], None]
Measures = Callable[[Scope], Mapping[str, Value]]
ANYONE = "anyone"


class Followed(NamedTuple):
    trace: Trace
    changed: dict[str, Value]


@dataclass
class Following:
    """`measures` gives all that is read of the state between turns. `between` may follow each turn."""

    compiler: Compiler
    measures: Measures
    between: Part | None = None
    counts: Mapping[str, Kept] = field(default_factory=dict)
    first_turn: int = 1

    def __post_init__(self) -> None:
        self.lineup, self._findings = self.compiler.lineup, self.compiler.findings
        state = self.lineup.game.state
        self.for_a_turn = {
            column_of(name, it.is_shared) for name, it in state.items() if it.lasts == TURN_LONG
        }
        self.parts: dict[str, Followed] = {}
        self.layout: Layout
        self.shuffles = False
        self._settle()

    @property
    def kept(self) -> dict[str, Kept]:
        return {**self.layout.kept(self.lineup, self.first_turn), **self.counts}

    def _names(self) -> Iterator[str]:
        assert self.lineup.game.fight
        yield "layout"
        for actor in (0, 1) if self.lineup.analysis == "ttk" else (ANYONE,):
            yield f"step {actor}"
            if self.lineup.game.fight.end_of_turn:
                yield f"ending {actor}"
        yield from ("closing", *(["between"] if self.between else []), "opening", "measures")

    def _is_telling(self, name: str) -> bool:
        return name != "measures"

    def _outdated_by(self, name: str) -> list[str]:
        """The parts that look at how this one came out."""
        return [] if name == "measures" else ["measures" if name == "opening" else "opening"]

    def _settle(self) -> None:
        """Each part is followed again whenever something that it relied on turns out to be otherwise."""
        findings, parts, relied_on = self._findings, self.parts, dict[str, dict[str, Any]]()
        while True:
            now = {column: findings.about(column) for column in findings.starts}
            stale = [
                it for it in self._names() if it not in parts or not relied_on[it].items() <= now.items()
            ]
            if not stale:
                del parts["layout"]
                return
            # Those that show most of what can change have a first pass before any has a second.
            name = next((it for it in stale if it not in relied_on and self._is_telling(it)), stale[0])
            parts[name], relied_on[name] = self._follow(name), {}
            if self.compiler.prunes:  # otherwise the rules are only being checked, which takes one pass
                relied_on[name] = {column: now[column] for column in parts[name].trace.uses.all & now.keys()}
                findings.widen()
            for outdated in self._outdated_by(name):
                parts.pop(outdated, None)

    def _follow(self, name: str) -> Followed:
        kind, _, actor = name.partition(" ")
        fixed_actor = int(actor) if actor.isdigit() else None
        if kind == "layout":
            trace, layout = self.compiler.follow(laid_out, is_told=False)
            if self.parts and layout != self.layout:
                self.parts.clear()
            self.layout = layout
            return Followed(trace, {})
        if kind == "measures":
            trace, measured = self.compiler.follow(self._measured)
            return Followed(trace, dict(measured))
        parts: dict[str, Part | None] = {
            "opening": self._open,
            "step": partial(turn.step, layout=self.layout, fixed_actor=fixed_actor),
            "ending": partial(turn.ending, fixed_actor=fixed_actor),
            "closing": turn.closing,
            "between": self.between,
        }
        return Followed(*self.compiler.follow(partial(self._changed_by, parts[kind], kind)))

    def _enter(self, scope: Scope, kind: str) -> None:
        """Give a scope the columns that a kind of part finds."""
        graph, findings = scope.graph, self._findings
        scope.columns |= {
            name: graph.input(name, *it.span, it.is_each_fighters) for name, it in self.kept.items()
        }
        if kind in ("between", "measures"):
            self._restart(scope)
        for column in findings.spans if kind == "step" and self.layout.is_together else ():
            if turn.waits_for_moment(scope, column):
                span = findings.coming_span(column)
                scope.columns[COMING + column] = graph.input(COMING + column, *span, not is_shared(column))

    def _restart(self, scope: Scope) -> None:
        for column in self.for_a_turn:
            scope.columns[column] = scope.graph.table(self._findings.starts[column], scope.ranks.everyone)

    def _changed_by(self, part: Part | None, kind: str, scope: Scope) -> dict[str, Value]:
        assert part
        self._enter(scope, kind)
        before = dict(scope.columns)
        part(scope)
        return {column: value for column, value in scope.columns.items() if value is not before.get(column)}

    def _open(self, scope: Scope) -> None:
        layout, lineup = self.layout, self.lineup
        self.shuffles = layout.shuffles
        if layout.shuffles and layout.is_together and (lineup.count == 2 or lineup.in_bulk):
            self.shuffles = order_matters(*self.parts[f"step {ANYONE}"], lineup.count)
        scope.uses.all |= self.for_a_turn
        self._restart(scope)
        scope.columns |= {name: scope.graph.constant(0) for name, it in self.kept.items() if it.start is None}
        turn.opening(scope, replace(layout, shuffles=self.shuffles))

    def _measured(self, scope: Scope) -> Mapping[str, Value]:
        """With the `length`: the most steps that the next turn can take."""
        self._enter(scope, "measures")
        layout = self.layout
        steps = scope.graph.table(layout.steps_each, scope.ranks.everyone)
        if not layout.all_may_go and layout.read_by_out.isdisjoint(self.parts["opening"].changed):
            steps = scope.graph.multiply(steps, scope.is_in(scope.all))
        return {**self.measures(scope), "length": scope.ranks.total(steps)}

    def live(self) -> set[str]:
        """The columns that the measures depend on, however indirectly."""
        trace, measured = self.parts["measures"]
        live, known = self._with_sources(inputs_of(trace.root, measured.values())), dict[str, set[str]]()
        parts = {name: part for name, part in self.parts.items() if name != "measures"}
        while stale := [
            name for name, part in parts.items() if known.get(name) != part.changed.keys() & live
        ]:
            for name in stale:
                trace, changed = parts[name]
                known[name] = changed.keys() & live
                live |= self._with_sources(inputs_of(trace.root, [changed[it] for it in known[name]]))
        return live

    def _with_sources(self, columns: set[str]) -> set[str]:
        """With any that they are made from outside the programs."""
        return columns
