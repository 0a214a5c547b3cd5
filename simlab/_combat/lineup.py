"""Some rows of a study as whole numbers: all that a model is built from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from itertools import compress
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simlab._combat.game import FIGHTS, Game
from simlab._protocol.record import Record
from simlab._rules.tables import smallest_form

DUELLISTS, SQUADS = ("attacker", "defender"), ("red", "blue")
GIVEN, BOTTOM, BAND = "given", "bottom", "band"


class Parameter(NamedTuple):
    """One number that a rule can read, as [fighter, case]. An axis that makes no difference has length 1."""

    values: int | bytes
    """Bytes, unlike an array, can be hashed."""
    shape: tuple[int, ...] = (1, 1)
    options: tuple[Any, ...] = ()
    """The dice or words that the numbers stand for, if they do."""

    @classmethod
    def of(cls, numbers: NDArray[np.int64], options: tuple[Any, ...]) -> "Parameter":
        """Options that none of the numbers stands for are left out."""
        if len(options) > 1:
            is_used = np.bincount(numbers.ravel()) > 0
            numbers, options = (is_used.cumsum() - 1).take(numbers), tuple(compress(options, is_used))
        low, high = int(numbers.min()), int(numbers.max())
        if low == high:
            return cls(low, options=options)
        numbers = smallest_form(numbers, low, high)
        return cls(numbers.tobytes(), numbers.shape, options)

    @property
    def numbers(self) -> NDArray[Any]:
        if isinstance(self.values, int):
            return np.full((1, 1), self.values)
        return np.frombuffer(self.values, f"i{len(self.values) // prod(self.shape)}").reshape(self.shape)


class Member(NamedTuple):
    name: str
    group: str


@dataclass(frozen=True)
class Lineup:
    game: Game
    analysis: str
    sides: tuple[str, str]
    members: tuple[tuple[Member, ...], tuple[Member, ...]]
    options: Record
    """The analysis's own keys, such as detail."""
    stats: Record
    """The Parameter of each stat, and of each column of what a fighter holds."""
    settings: Record
    """The same for the scenario and the rules."""
    cases: int = 1
    in_bulk: bool = False
    """Whether it is for a sample so large that it is played alone, with luck that need match no other's."""

    def fingerprinted_as(self) -> object:
        return self._in_brief

    @cached_property
    def _in_brief(self) -> tuple[Any, ...]:
        """Its hundreds of parameters as one digest, but for options other than words."""
        digest, others = sha256(), []
        for key, (values, shape, options) in (*self.stats.items(), *self.settings.items()):
            if not all(type(option) is str for option in options):
                others.append((key, options))
                options = ()
            digest.update(
                f"{key, shape, options, values if isinstance(values, int) else [len(values)]}".encode()
            )
            digest.update(values if isinstance(values, bytes) else b"")
        own = self.analysis, self.sides, repr(self.members), self.options, self.cases, self.in_bulk
        return self.game, own, digest.digest(), others

    @cached_property
    def count(self) -> int:
        return sum(map(len, self.members))

    @cached_property
    def everyone(self) -> tuple[Member, ...]:
        return self.members[0] + self.members[1]

    @property
    def is_fight(self) -> bool:
        """Whether turns are played, and not one use of one rule."""
        return self.analysis in FIGHTS

    @property
    def has_phases(self) -> bool:
        return bool(self.game.fight and self.game.fight.phases) and self.analysis in ("duel", "skirmish")

    def side_named(self, option: str) -> int | None:
        """The side that a key such as surprised names."""
        name = self.options.get(option)
        return self.sides.index(name) if name in self.sides else None

    def alone(self, case: int, in_bulk: bool = False) -> "Lineup":
        return replace(self.among([case]), in_bulk=in_bulk and self.count > 2 and not self.has_phases)

    def among(self, cases: Any) -> "Lineup":
        def own(parameters: Mapping[str, Parameter]) -> Record:
            varying = {key: it for key, it in parameters.items() if it.shape[1] > 1}
            some = {key: Parameter.of(it.numbers[:, cases], it.options) for key, it in varying.items()}
            return Record({**parameters, **some})

        return replace(self, stats=own(self.stats), settings=own(self.settings), cases=len(cases))
