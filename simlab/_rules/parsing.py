"""Reading a rule's text into statements."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from simlab import _limits as limits
from simlab._dice.die import Die
from simlab._errors import StudyError
from simlab._rules import syntax
from simlab._rules.expression_parsing import parse_expression
from simlab._rules.syntax import Body, Line, Node, Statement
from simlab._rules.tokens import Token, tokens_of

_OPTION = re.compile(r""""[^"]*"|'[^']*'""")
_BEFORE_COMMENT = re.compile(rf"(?:{_OPTION.pattern}|[^#])*")
_SCATTER = re.compile(r"for\s+([^\W\d]\w*)(?:\s*,\s*([^\W\d]\w*))?\s+in\s+scatter\s*\(")
_HEADS = ("if", "elif", "else", "repeat", "while")
_FOREIGN = {
    "for": "to do something several times, write repeat 3:",
    "def": "put a formula under [formulas]",
    "end": "a block ends where its indent does, so take this line out",
    **dict.fromkeys(("break", "continue"), "write a while whose test says when to stop"),
    **dict.fromkeys(("elseif", "elsif", "Elseif"), "write elif"),
    **dict.fromkeys(("otherwise", "Otherwise"), "write else"),
    **dict.fromkeys(("let", "set", "var"), "start the line with the name itself"),
    "unless": "write if not (...):",
    "pass": "every line must do something, so take this out, with any if or else that is left empty",
    **{cased: f"write {head} in lower case" for head in _HEADS for cased in (head.title(), head.upper())},
}


@dataclass(frozen=True)
class Passage:
    """Some text in the rule language, and where it was written."""

    text: str
    key: str
    place: Callable[[int], str]
    """The file and line of the text's nth line, from 0."""
    read_die: Callable[[str], Die]


def parse_rule(passage: Passage) -> Body:
    return _Blocks(passage).whole()


def parse_value(passage: Passage) -> Node:
    """One expression, which may run over several lines."""
    lines = [line for _, line in _lines(passage)]
    joined = Line(" ".join(line.text for line in lines), passage.key, "", passage.place(0))
    return parse_expression(joined, tokens_of(joined, passage.read_die))


def parse_formula(passage: Passage) -> Body:
    """An expression, or lines that may `return` one."""
    tokens = [token.text for _, line in _lines(passage) for token in tokens_of(line, passage.read_die)]
    if {"=", "+=", "-=", ":", "return"}.intersection(tokens):
        return _Blocks(passage, may_return=True).whole()
    value = parse_value(passage)
    return (syntax.Return(value.line, value),)


def _lines(passage: Passage) -> Iterator[tuple[int, Line]]:
    """Each line with its indent. One with a bracket left open runs on into the next."""
    pending, indent, first, depth, openings = "", 0, 0, 0, Counter[str]()
    written = passage.text.split("\n")
    for number, raw in enumerate(written):
        code = next(_BEFORE_COMMENT.finditer(raw[: 2 * limits.RULE_LINE.most]))[0].expandtabs(4)
        if not pending:
            indent, first = len(code) - len(code.lstrip()), number
        pending = f"{pending} {code.strip()}".strip()
        signs = _OPTION.sub("", code)
        depth += sum(map(signs.count, "([")) - sum(map(signs.count, ")]"))
        if pending and (depth <= 0 or number == len(written) - 1 or len(pending) > limits.RULE_LINE.most):
            openings[opening := syntax.opening_of(pending)] += 1
            line = Line(pending, passage.key, f"{opening} {openings[opening]}", passage.place(first))
            with line.blamed():
                limits.RULE_LINES.check(openings.total())
            yield indent, line
            pending, depth = "", 0


class _Blocks:
    def __init__(self, passage: Passage, may_return: bool = False) -> None:
        self._lines = [(indent, line, tokens_of(line, passage.read_die)) for indent, line in _lines(passage)]
        self._at, self._may_return = 0, may_return

    def _indent(self) -> int:
        """That of the next line."""
        return self._lines[self._at][0] if self._at < len(self._lines) else -1

    def whole(self) -> Body:
        body = self._block(1)
        if self._at < len(self._lines):
            raise self._lines[self._at][1].error("it is indented less than the first line; line them up")
        return body

    def _block(self, depth: int) -> Body:
        indent, body = self._indent(), []
        while 0 <= indent <= self._indent():
            own, line, tokens = self._lines[self._at]
            if own > indent and tokens[0].text in ("+", "-", "*", "/", "and", "or"):
                raise line.error("to carry a line on into the next, put brackets around the whole value")
            if own > indent:
                raise line.error("its indent matches no line above; line it up, or end the line above with :")
            self._at += 1
            if tokens[0].text in ("elif", "else"):
                raise line.error(f"this {tokens[0].text} follows no if; give it the same indent as its if")
            body.append(self._statement(indent, line, tokens, depth))
        return tuple(body)

    def _statement(self, indent: int, line: Line, tokens: list[Token], depth: int) -> Statement:
        head = tokens[0].text
        if head == "for" and (named := _SCATTER.match(line.text)):
            heading, body = self._headed(indent, line, tokens, depth)
            names = tuple(name for name in named.groups() if name)
            call = parse_expression(line, heading[2 * len(names) :])
            if not isinstance(call, syntax.Call) or len(call.arguments) < 2 or syntax.has_return(body):
                raise line.error("write for place in scatter([1, 2, 3], hits): with no return under it")
            return syntax.Scatter(line, names, call, body)
        if head not in _HEADS:
            return self._simple(line, tokens)
        test, body = self._headed(indent, line, tokens, depth)
        value = parse_expression(line, test)
        if head != "repeat":
            _refuse_explosion_as_test(value)
        if head == "repeat":
            return syntax.Repeat(line, value, body)
        if head == "while":
            return syntax.While(line, value, body)
        return syntax.If(line, value, body, self._otherwise(indent, depth))

    def _otherwise(self, indent: int, depth: int) -> Body:
        if self._indent() != indent or self._lines[self._at][2][0].text not in ("elif", "else"):
            return ()
        _, line, tokens = self._lines[self._at]
        self._at += 1
        if tokens[0].text == "elif":
            return (self._statement(indent, line, tokens, depth + 1),)
        test, body = self._headed(indent, line, tokens, depth)
        if test:
            raise line.error("else takes no test; write else: or elif test:")
        return body

    def _headed(self, indent: int, line: Line, tokens: list[Token], depth: int) -> tuple[list[Token], Body]:
        """What stands between a line's first word and its colon, and the block that follows."""
        with line.blamed():
            limits.RULE_DEPTH.check(depth)
        signs = [token.text for token in tokens]
        if ":" not in signs:
            word = next((word for word in ("then", "times") if word in signs), None)
            raise line.error(f"write : in place of {word}" if word else "end this line with :")
        test, rest = tokens[1 : signs.index(":")], tokens[signs.index(":") + 1 :]
        if rest and (rest[0].text in _HEADS or ":" in signs[signs.index(":") + 1 :]):
            raise line.error(
                "a line can have only one colon; give what follows it lines of its own, indented"
            )
        if rest:
            return test, (self._simple(line, rest),)
        if self._indent() <= indent:
            raise line.error("nothing is indented under it; indent the lines that it governs")
        return test, self._block(depth + 1)

    def _simple(self, line: Line, tokens: list[Token]) -> Statement:
        if tokens[0].text == "return":
            if not self._may_return:
                raise line.error("only a formula can return; put the rest of the rule under an if")
            if len(tokens) == 1:
                raise line.error("return needs a value; to leave the formula early, write return 0")
            return syntax.Return(line, parse_expression(line, tokens[1:]))
        if tokens[0].text in _FOREIGN and (len(tokens) == 1 or tokens[1].leaf or tokens[1].text == ":"):
            raise line.error(_FOREIGN[tokens[0].text])
        sign = next((at for at, token in enumerate(tokens) if token.text in ("=", "+=", "-=")), None)
        if sign is None:
            if len(tokens) > 2 and tokens[1].text in (":", "=="):
                raise line.error(f"this sets nothing; write = in place of {tokens[1].text}")
            if isinstance(call := parse_expression(line, tokens), syntax.Call):
                return syntax.Perform(line, call)
            ending = ", or with return" if self._may_return else ""
            raise line.error(f"this sets nothing; start it with a name and =, as in hit = ...{ending}")
        try:
            target = parse_expression(line, tokens[:sign])
        except StudyError:
            target = None
        is_item = isinstance(target, syntax.Item) and isinstance(target.numbers, syntax.Member)
        if not isinstance(target, syntax.Name | syntax.Member | syntax.Item) or (
            isinstance(target, syntax.Item) and not is_item
        ):
            words = [token.text for token in tokens[:sign]]
            example = "_".join(words) if sign > 1 and all(map(str.isalnum, words)) else "wounds or target.hp"
            raise line.error(f"write one name before {tokens[sign].text}, such as {example}")
        value = parse_expression(line, tokens[sign + 1 :])
        if not isinstance(target, syntax.Item) and target.name in ("hit", "success"):
            _refuse_explosion_as_test(value)
        return syntax.Assign(line, target, tokens[sign].text[:-1], value)


def _refuse_explosion_as_test(test: Node) -> None:
    """d6!>=4 is one die that explodes on 4 or more, so as a test it would always hold."""
    is_dice = isinstance(test, syntax.Literal) and isinstance(test.value, Die)
    if is_dice and (parts := re.fullmatch(r"(.*!)([<>]=?)([0-9]+)", test.text)):
        raise test.error(
            f"{test.text} says on which faces it explodes; to compare, write {' '.join(parts.groups())}"
        )
