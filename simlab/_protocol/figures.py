"""A list of numbers that is written as a book prints it, like "2-3-Nil"."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from simlab._errors import StudyError, quoted
from simlab._protocol.fields import Field


@dataclass(frozen=True)
class Figures(Field):
    """It is as long as its default. The last figure given carries on, and `words` stand for numbers."""

    words: Mapping[str, int] = field(default_factory=dict, kw_only=True)

    def parse(self, value: Any) -> tuple[int, ...]:
        if (
            isinstance(value, tuple)
            and len(value) == len(self.default)
            and all(type(it) is int for it in value)
        ):
            return value
        text = f"{value:g}" if type(value) in (int, float) and 0 <= value < 100 else value
        parts = re.split(r"[-–—/]", text.lower().replace(" ", "")) if isinstance(text, str) else []
        known, count = {word.lower(): number for word, number in self.words.items()}, len(self.default)
        if not 1 <= len(parts) <= count or not all(
            it in known or re.fullmatch("[0-9]{1,2}", it) for it in parts
        ):
            example = "-".join(["2", "3", *self.words][:count])
            raise StudyError(f'{quoted(value)} cannot be read; write up to {count} figures, like "{example}"')
        figures = [known[part] if part in known else int(part) for part in parts]
        return tuple(figures + figures[-1:] * (count - len(figures)))

    def plain(self, value: Any) -> Any:
        if not isinstance(value, tuple):
            return value
        named = {number: word for word, number in self.words.items()}
        figures = [named.get(figure, str(figure)) for figure in value]
        while len(figures) > 1 and figures[-1] == figures[-2]:
            figures.pop()
        return "-".join(figures)
