"""Names and numbers as a book prints them."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from simlab._advice.ladder.characters import is_modifier
from simlab._output.cells import cell_text, is_number
from simlab._output.distances import format_distance
from simlab._output.numbers import format_signed
from simlab._output.prose import capital
from simlab._protocol.fields import Dice, Field
from simlab._protocol.names import folded
from simlab._report.spelling import spelled

BLANK = re.compile(r"\{([^{}]*)\}")
_USUAL = {
    "hit_rate": "Chance to hit",
    "kill_rate": "Chance to kill",
    "expected_wounds": "Average wounds",
    "success_rate": "Chance of success",
    "default fighter": "ordinary fighter",
}


class Words:
    def __init__(self, own: Mapping[str, str], unit: str) -> None:
        self._own = {folded(name): text for name, text in _USUAL.items()} | dict(own)
        self.unit = unit

    def name(self, name: str) -> str:
        """An entry's or an option's name, for the middle of a sentence: "light MG"."""
        return spelled(name, self._own)

    def title(self, name: str) -> str:
        """The same, to stand alone: "Light MG"."""
        return capital(self.name(name))

    def term(self, key: str) -> str:
        """What a key is called, for the middle of a sentence: "max HP" for attacker.max_hp."""
        last = key.rpartition(".")[2]
        return self._own.get(folded(key)) or self._own.get(folded(last)) or self.name(last.replace("_", " "))

    def heading(self, key: str) -> str:
        return capital(self.term(key))

    def value(self, setting: Field, value: Any, *, with_unit: bool = True) -> str:
        value = setting.plain(value)
        if is_number(value) and setting.distance and with_unit:
            return format_distance(value, self.unit)
        if is_number(value):
            return format_signed(value) if is_modifier(setting) else cell_text(value).replace("-", "−")
        if isinstance(setting, Dice):
            return cell_text(value).replace("-", "−").replace("*", "×")
        if isinstance(value, tuple):
            return ", ".join(self.value(Field(), each) for each in value)
        return self.name(value) if isinstance(value, str) else cell_text(value)


def filled(text: str, answer: Callable[[str], str]) -> str:
    """The text with each {blank} answered."""
    return BLANK.sub(lambda blank: answer(blank[1].strip()), text)


def sentence(text: str) -> str:
    return text and capital(text.rstrip(".")) + "."
