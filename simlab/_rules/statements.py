"""Turning a rule's lines, and the formulas that they use, into a graph."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from simlab import _limits as limits
from simlab._rules import numbers, syntax
from simlab._rules.context import Addition, Context, Frame
from simlab._rules.expressions import Expressions
from simlab._rules.function import Function, checked_call
from simlab._rules.functions import BUILT_IN, BuiltIn, called_by
from simlab._rules.graph import Block, Value
from simlab._rules.meanings import Assigner, Group, Meaning, Number, Ratio, UnrolledPool, Unset, Word
from simlab._rules.merging import branched, looped
from simlab._rules.scattering import scatter
from simlab._rules.syntax import Body, Line, Node

# No rule can write these names.
_RESULT, _RETURNED = "the result", "has returned"
_PLAIN = (Number, Ratio, Word, Group, Unset)


class Rules:
    def __init__(self, context: Context) -> None:
        self.context, self.graph = context, context.graph
        self.reader = Expressions(context, self._call)
        self._indent = context.teller.indent if context.teller else 0
        self._loops = 0
        self._repeats: dict[Block, int] = {}
        """For the block of each repeat, the fewest rounds of it and of those that it lies directly in."""

    def run(self, body: Body, given: Mapping[str, Meaning] = {}) -> dict[str, Meaning]:
        """Follow a rule, and give what it leaves in the names that it sets or is `given`."""
        context = self.context
        frame = Frame(
            context.frame.address, list(dict.fromkeys([*given, *self._locals(syntax.names_set_in(body))]))
        )
        context.names.update({frame.key(name): meaning for name, meaning in given.items()})
        with context.within(frame):
            self._block(body)
        return {name: context.names.pop(frame.key(name), Unset()) for name in frame.local_names}

    def value(self, node: Node, own: Group | None, told_as: str = "") -> Meaning:
        """An expression that stands by itself. Bare names in it are those of `own`."""
        context = self.context
        with context.within(Frame(context.frame.address, own=own), told=bool(told_as)):
            found = self.reader.to_read_once(node)
            self._indent -= 1
            self._tell(node.line, node, found, before=told_as)
            self._indent += 1
            return self.reader.as_amount(node, found) if isinstance(found, UnrolledPool) else found

    def _locals(self, names: Sequence[str]) -> list[str]:
        outer = self.context.world.outer_names()
        return [name for name in names if name not in outer]

    def _block(self, body: Body) -> Meaning:
        context = self.context
        for position, statement in enumerate(body):
            with context.visiting(statement.line):
                context.begin_line()
                self._statement(statement)
                if statement.may_return and (rest := body[position + 1 :]):
                    return branched(context, self._not_returned(), partial(self._block, rest), Unset)
        return Unset()

    def _indented(self, body: Body) -> Meaning:
        self._indent += 1
        try:
            self._block(body)
        finally:
            self._indent -= 1
        return Unset()

    def _not_returned(self) -> Value:
        returned = self.context.names.get(self.context.frame.key(_RETURNED))
        return self.graph.not_(returned.value) if isinstance(returned, Number) else self.graph.constant(1)

    def _statement(self, statement: syntax.Statement) -> None:
        context = self.context
        match statement:
            case syntax.Return():
                result = self.reader.settled(statement.value)
                context.names[context.frame.key(_RESULT)] = result
                context.names[context.frame.key(_RETURNED)] = Number(self.graph.constant(1))
                if context.teller:
                    self._tell(
                        statement.line, statement.value, result, before=f"{context.frame.formulas[-1]}: "
                    )
            case syntax.Assign(target=syntax.Item() as item):
                self._assign_item(statement, item)
            case syntax.Scatter():
                self._scatter(statement)
            case syntax.Assign():
                self._assign(statement)
            case syntax.If(line, test, then, otherwise):
                holds = self._test(line, test, is_told=bool(otherwise))
                is_elif = len(otherwise) == 1 and otherwise[0].line.text.startswith("elif")
                other = partial(self._block if is_elif else self._indented, otherwise)
                branched(context, holds, partial(self._indented, then), other)
            case syntax.Repeat():
                self._repeat(statement)
            case syntax.While(line, test, body):

                def going_on() -> Value:
                    context.begin_line()
                    again = branched(
                        context,
                        self._not_returned(),
                        lambda: Number(self._test(line, test)),
                        lambda: Number(self.graph.constant(0)),
                    )
                    assert isinstance(again, Number)
                    return again.value

                self._loop(line, body, going_on)
            case syntax.Perform(line, call):
                if call.name in BUILT_IN and call.name not in context.world.formulas:
                    raise line.error(f"this sets nothing; write NAME = {call.text}")
                self._call(call, for_result=False)
                if teller := context.teller:
                    did_something = partial(teller.has_just_said_under, self._indent)
                    if getattr(context.world.formulas.get(call.name), "is_told", True):
                        self._tell(line, call, Unset(), after=lambda *_: "" if did_something() else None)

    def _test(self, line: Line, test: Node, *, is_told: bool = True) -> Value:
        """Unless it `is_told` anyway, a replay leaves out a false test that says nothing new."""
        holds = self.reader.truth(test)
        is_plain, is_known = (
            isinstance(test, syntax.Name | syntax.Member | syntax.Call),
            holds.constant is not None or holds.known,
        )

        def outcome(text: str) -> str | None:
            if text == "false" and not is_told and (is_plain or is_known):
                return None
            return "" if is_plain else f" -> {text}"

        if self.context.teller:
            self._tell(line, test, Number(holds, True), before=f"{_head(line)} ", after=outcome)
        return holds

    def _loop(self, line: Line, body: Body, going_on: Callable[[], Value], fewest: int = 1) -> None:
        def one_round() -> Value:
            self._repeats[self.graph.block] = 1 if syntax.has_return(body) else max(fewest, 1)
            self._indented(body)
            return going_on()

        self._loops += 1
        with line.blamed():
            limits.LOOP_DEPTH.check(self._loops)
        looped(self.context, line, going_on(), one_round)
        self._loops -= 1

    def _repeat(self, statement: syntax.Repeat) -> None:
        context, graph, node = self.context, self.graph, statement.count
        rounds = context.limited(
            node, graph.larger(self.reader.whole(node), graph.constant(0)), limits.ROUNDS
        )
        outer = self._repeats.get(graph.block, 1)
        if not syntax.has_return(statement.body):
            context.limited(node, graph.constant(rounds.low), limits.NESTED_ROUNDS, outer)
        self._tell(statement.line, node, Number(rounds), before="repeat ")
        counter = context.address(statement.line)
        context.names[counter] = Number(rounds)

        def going_on() -> Value:
            left = context.names[counter]
            assert isinstance(left, Number)
            fewer = graph.subtract(left.value, graph.constant(1))
            context.names[counter] = Number(graph.larger(fewer, graph.constant(0)))
            return graph.both(graph.truth(left.value), self._not_returned())

        self._loop(statement.line, statement.body, going_on, outer * rounds.low)
        del context.names[counter]

    def _scatter(self, statement: syntax.Scatter) -> None:
        context, graph, (where, *nodes) = self.context, self.graph, statement.call.arguments
        if taken := set(statement.names) - set(context.frame.local_names):
            raise statement.line.error(f"a rule cannot change {min(taken)}; use another name")
        counts = [
            context.limited(it, graph.larger(self.reader.whole(it), graph.constant(0)), limits.ROUNDS)
            for it in nodes
        ]
        keys = [context.frame.key(name) for name in statement.names]

        def each(place: Value, kind: int) -> None:
            context.names |= zip(keys, (Number(place), Number(graph.constant(kind))), strict=False)
            with context.within(replace(context.frame, part=f" kind {kind}")):
                self._block(statement.body)
            for key in keys:
                del context.names[key]

        self._loops += 1
        with statement.line.blamed():
            limits.LOOP_DEPTH.check(self._loops)
        scatter(context, statement.call, self.reader.settled(where), counts, each)
        self._loops -= 1

    def _assign_item(self, statement: syntax.Assign, item: syntax.Item) -> None:
        """Every item that the index might be is changed, by nothing unless it is that one."""
        context, graph, node, named = self.context, self.graph, statement.value, item.numbers
        assert isinstance(named, syntax.Member)
        given, (listed, index) = self.reader.whole(node), self.reader.item_of(item)
        amount = graph.negative(given) if statement.operator == "-" else given
        old = self.reader.unrolled(item) if context.teller else Unset()
        for at in range(index.low, index.high + 1):
            is_it, was = graph.equal(index, graph.constant(at)), listed.items[at]
            added = graph.multiply(is_it, amount) if statement.operator else None
            new = graph.add(was, added) if added else graph.select(is_it, given, was)
            self._assigner(named)(f"{named.name}[{at}]", new, added, item)
        if context.teller:
            whole = Node(statement.line, item.start, node.end)
            self._tell(statement.line, whole, old, self.reader.unrolled(item), after=_change)

    def _assign(self, statement: syntax.Assign) -> None:
        context, target, node = self.context, statement.target, statement.value
        assert not isinstance(target, syntax.Item)
        is_local = isinstance(target, syntax.Name) and target.name in context.frame.local_names
        if is_local and not statement.operator:
            old: Meaning = Unset()
            new = self.reader.settled(node)
        else:
            if (
                isinstance(target, syntax.Name)
                and not is_local
                and target.name in ("actor", "target", "rules")
            ):
                raise target.error(f"a rule cannot change {target.name}; use another name")
            given = self.reader.amount(node)
            numbers.whole(context, node, given)
            is_needed = statement.operator or context.teller or not context.prunes
            old, new = self.reader.unrolled(target) if is_needed else Unset(), given
            if statement.operator:
                new = numbers.calculated(
                    context, node, statement.operator, numbers.amount(context, target, old), given
                )
        added = numbers.whole(context, node, given) if statement.operator else None
        if added and statement.operator == "-":
            added = self.graph.negative(added)
        if is_local:
            context.additions.append(Addition(context.frame.key(target.name), self.graph.block, added))
            if isinstance(new, Ratio):
                numbers.whole(context, node, new)
            context.names[context.frame.key(target.name)] = new
        else:
            self._assigner(target)(target.name, numbers.whole(context, node, new), added, target)
        if not context.teller:
            return
        new = new if is_local else self.reader.unrolled(target)
        before = f"{target.text} {statement.operator}= "
        if is_local and not statement.operator:
            self._tell(statement.line, node, new, before=before)
        else:
            self._tell(statement.line, node, old, new, before=before, after=_change)

    def _assigner(self, target: syntax.Name | syntax.Member) -> Assigner:
        owner = (
            self.context.world.outer if isinstance(target, syntax.Name) else self.reader.group(target.owner)
        )
        if owner.assign is None:
            raise target.error(
                f"a rule cannot change {target.text}; copy it to a name, or put it under [state]"
            )
        return owner.assign

    def _tell(
        self,
        line: Line,
        node: Node,
        *values: Meaning,
        before: str = "",
        after: Callable[..., str | None] | None = None,
    ) -> None:
        """In a replay, show `node` with its terms. `after` words the values; None if they did not matter."""
        teller, indent = self.context.teller, self._indent
        if teller is None:
            return
        is_plain = isinstance(node, syntax.Literal | syntax.Name | syntax.Member | syntax.Item) or (
            isinstance(node, syntax.Call) and node.name not in ("min", "max", "abs", "floor", "ceil", "round")
        )

        def tell(*texts: str) -> None:
            ending = after(*texts) if after else "" if is_plain or not texts[0] else f" -> {texts[0]}"
            span = slice(node.start, node.end)
            teller.line(line, indent, span, before, ending or "", matters=ending is not None)

        self.context.record(tell, *values)

    def _call(self, call: syntax.Call, *, for_result: bool = True) -> Meaning:
        context, formulas = self.context, self.context.world.formulas
        if call.name not in formulas and (provided := context.world.function(call)):
            context.note_term(call, provided)
            return provided
        if isinstance(formula := called_by(call, formulas), BuiltIn):
            return formula.apply(self.reader, call)
        if isinstance(formula, Function):
            operands = [self.reader.whole(argument) for argument in call.arguments]
            apply = partial(checked_call, call, formula)
            result: Meaning = Number(self.graph.act(apply, operands, formula.low, formula.high))
        else:
            result = self._use(call, formula, for_result)
        if for_result:
            context.note_term(call, result)
        return result

    def _use(self, call: syntax.Call, formula: syntax.Formula, for_result: bool) -> Meaning:
        context = self.context
        if for_result and not formula.may_return:
            raise call.error(f"{call.name} gives no result; end its lines with return")
        arguments = [self.reader.settled(argument) for argument in call.arguments]
        for at, (node, given) in enumerate(zip(call.arguments, arguments, strict=True)):
            if isinstance(given, Word) and not isinstance(
                node, syntax.Member
            ):  # another use may give other words
                arguments[at] = Word(given.code, None)
        follow = partial(self._follow, call, formula, arguments)
        if (context.teller and formula.is_told) or not all(isinstance(it, _PLAIN) for it in arguments):
            return follow()
        return context.world.recalled((call.name, *arguments), follow)

    def _follow(self, call: syntax.Call, formula: syntax.Formula, arguments: Sequence[Meaning]) -> Meaning:
        context = self.context
        frame = Frame(context.address(call), [*formula.parameters, *self._locals(formula.names_set)])
        frame.formulas = (*context.frame.formulas, call.name)
        context.names.update(zip(map(frame.key, formula.parameters), arguments, strict=True))
        with context.within(frame, told=formula.is_told):
            if context.prunes and not context.teller and isinstance(first := formula.body[0], syntax.Return):
                context.names[frame.key(_RESULT)] = self.reader.settled(first.value)
            else:
                self._indented(formula.body)
        for name in (*frame.local_names, _RETURNED):
            context.names.pop(frame.key(name), None)
        return context.names.pop(frame.key(_RESULT), Unset())


def _change(old: str, new: str) -> str | None:
    return None if old == new else f" -> from {old} to {new}"


def _head(line: Line) -> str:
    """Its if, elif or while."""
    return re.split(r"\W", line.text, maxsplit=1)[0]
