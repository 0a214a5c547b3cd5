"""The analyses that a game declares for itself: one use of a rule, and the metrics that it names."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Any

from simlab._combat.compiler import Compiler
from simlab._combat.game import Question
from simlab._combat.haste import in_haste
from simlab._combat.roles import ACTOR, TARGET
from simlab._combat.running import cast
from simlab._combat.scope import Scope
from simlab._combat.single import column, mean, model_from
from simlab._protocol.model import Flag, Metric, Model, Rate
from simlab._rules.context import Frame
from simlab._rules.graph import Block, Exit, Value
from simlab._rules.meanings import Meaning, Number, Unset
from simlab._rules.merging import branched
from simlab._rules.program import Program, carried_for
from simlab._rules.syntax import Node

USABLE, _RATE, _GIVEN, _SPREAD = "can be made", "_rate", " given", " spread"


def _formulas(question: Question) -> Iterator[tuple[str, Node, bool]]:
    """Each under the name of its column, and whether it is a test."""
    for name, (value, given) in question.metrics.items():
        yield name, value, name.endswith(_RATE)
        if given:
            yield name + _GIVEN, given, True
    yield from ((name + _SPREAD, value, False) for name, value in question.distributions.items())


def holds_at_first(scope: Scope, test: Node) -> Value:
    """Of the attacker and the defender, before anything is done."""
    if not scope.named:
        scope.named = {ACTOR: scope.at(0), TARGET: scope.at(1, TARGET)}
        cast(scope, list(scope.named.values()))
    return scope.holds(test, no_dice="when")


def _answers(question: Question, scope: Scope, *, is_by_place: bool = False) -> dict[str, Value]:
    context, reader = scope.context, scope.rules.reader
    context.is_by_place = is_by_place

    def asked() -> Meaning:
        left = scope.rules.run(question.rule)
        frame = Frame("answers", list(left))
        context.names |= {frame.key(name): meaning for name, meaning in left.items()}
        with context.within(frame, told=False):
            for name, node, is_test in _formulas(question):
                context.names[f"answer {name}"] = Number(
                    reader.truth(node) if is_test else reader.whole(node)
                )
        return Unset()

    branched(context, holds_at_first(scope, question.when), asked, Unset)
    found = {name: context.names.get(f"answer {name}") for name, _, _ in _formulas(question)}
    return {
        name: it.value if isinstance(it, Number) else scope.graph.constant(0) for name, it in found.items()
    }


def _model(compiler: Compiler, question: Question, program: Program, flags: Program | None = None) -> Model:
    metrics: list[Metric] = [Flag("usable", column(USABLE))] if flags else []
    for name, (_, given) in question.metrics.items():
        if name in program.results:
            metric = Rate(name, column(name)) if name.endswith(_RATE) else mean(name, name, program)
            metrics.append(replace(metric, given=column(name + _GIVEN)) if given else metric)
    counted = {
        name: column(name + _SPREAD) for name in question.distributions if name + _SPREAD in program.results
    }
    return replace(model_from(compiler, program, metrics, [], flags), distributions=counted)


def answered(compiler: Compiler) -> Model:
    question = compiler.lineup.game.questions[compiler.lineup.analysis]
    flags, items = list[Program](), set[Exit]()

    def build(scope: Scope) -> dict[str, Value]:
        if question.has_when:  # made before the graph has any of the rule's checks
            flags[:] = [compiler.program(scope.graph.root, {USABLE: holds_at_first(scope, question.when)})]
        found = _answers(question, scope)
        items.update(it for key, it in scope.context.carried if "[" in key)
        return found

    (root, *_), answers = compiler.follow(build)
    model = _model(compiler, question, compiler.program(root, answers), *flags)
    is_long = carried_for(root, answers.values())
    return replace(model, parts=_Parts(compiler, question, root, answers, items)) if is_long else model


@dataclass(eq=False)
class _Parts(Sequence[Model]):
    """A loop's totals have too many combinations, so each is solved by itself. Made when first wanted."""

    compiler: Compiler
    question: Question
    root: Block
    answers: Mapping[str, Value]
    items: set[Exit]
    """The items of lists among the totals."""

    def __getitem__(self, at: Any) -> Any:
        return self._makers[at]()

    def __len__(self) -> int:
        return len(self._makers)

    @cached_property
    def _makers(self) -> list[Callable[[], Model]]:
        compiler, root = self.compiler, self.root
        together: dict[str, dict[str, Value]] = {}
        for name, value in self.answers.items():
            together.setdefault(name.removesuffix(_GIVEN), {})[name] = value
        needs = {name: carried_for(root, own.values()) for name, own in together.items()}
        groups: dict[frozenset[Exit], dict[str, Value]] = {}
        for name in sorted(needs, key=lambda name: -len(needs[name])):
            home = min((it for it in groups if needs[name] <= it), key=len, default=frozenset(needs[name]))
            groups.setdefault(home, {}).update(together[name])
        by_place = [name for held, own in groups.items() if held & self.items for name in own]

        def dealt(scope: Scope) -> dict[str, Value]:
            answers = _answers(self.question, scope, is_by_place=True)
            return {name: answers[name] for name in by_place}

        def model(make: Callable[[], Program]) -> Model:
            return _model(compiler, self.question, in_haste(make))

        makers = [
            partial(compiler.program, root, own) for own in groups.values() if own.keys().isdisjoint(by_place)
        ]
        makers += [partial(compiler.compiled, dealt)] if by_place else []
        return [cache(partial(model, make)) for make in makers]
