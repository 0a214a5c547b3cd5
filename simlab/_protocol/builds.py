"""How a game's characters are built, for the audit."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from numpy.typing import NDArray

from simlab._protocol.record import Record

Build = Mapping[str, int]
"""A whole number for each choice that a player makes."""


class Reading(NamedTuple):
    """What one fight or check reads of a build. Builds that agree on these `choices` are solved once."""

    choices: Sequence[str]
    keys: Callable[[Build], Mapping[str, Any]]
    """The scenario keys, written as in a sweep, that put such a build there."""


@dataclass(frozen=True, kw_only=True)
class Builds:
    legal: Callable[[Record], Mapping[str, NDArray[Any]]]
    """From the rules: a column for each choice, with a row for each legal build."""
    words: Callable[[str, int], str]
    """One value of one choice as a player would say it; empty if it amounts to choosing nothing."""
    of: Callable[[Record], Build]
    """The build of the attacker in a duel's settings."""
    fight: Callable[[Record], Reading]
    """From a duel's settings. The build is the attacker's."""
    uses: Sequence[str]
    """What a check may call on."""
    check: Callable[[str, Record], Reading]
    """From one of `uses`, and the rules."""
