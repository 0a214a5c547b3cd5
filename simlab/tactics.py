"""Tactics of your own, and what best play does. See docs/fights.md."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, Protocol, TypeAlias

from simlab._balance.edge import best_policy, edge_worth
from simlab._errors import StudyError, quoted

__all__ = ["EdgePolicy", "Enemies", "Situation", "best_policy", "edge_worth"]


class Situation(Protocol):
    """What a fighter of `ruins` knows. Each value is an array with one element for each trial."""

    @property
    def edge(self) -> Any:
        """Points left."""

    @property
    def wounds(self) -> Any: ...

    @property
    def enemy_wounds(self) -> Any:
        """The wounds of the most wounded enemy still alive."""

    @property
    def enemies(self) -> Any:
        """How many are alive."""

    @property
    def allies(self) -> Any:
        """How many are alive, not counting this fighter."""

    @property
    def threatened(self) -> Any:
        """Whether an enemy has declared an attack that could be dodged, and has yet to make it."""


class Enemies(Protocol):
    """What a fighter sees of the other side. Each value is an array of [enemy, trial]."""

    @property
    def wounds(self) -> Any: ...

    @property
    def cover(self) -> Any:
        """The attack penalty that their cover gives."""

    @property
    def danger(self) -> Any:
        """Their attack modifier plus their weapon's damage, as they stand; lowest if out of range."""

    @property
    def times_attacked(self) -> Any:
        """In this turn so far."""


_Decide: TypeAlias = Callable[[Situation], Any]


@dataclass(frozen=True, kw_only=True)
class EdgePolicy:
    """For each use of Edge, a function from a `Situation` to whether to spend a point. None is never.

    An answer counts only where the point could be spent. No single roll is boosted for no gain.
    """

    name: str = "custom"
    extra_action: _Decide | None = None
    boost_attack: _Decide | None = None
    boost_damage: _Decide | None = None
    boost_defence: _Decide | None = None
    boost_initiative: _Decide | None = None
    defend: _Decide | None = None

    def __post_init__(self) -> None:
        for use in (field.name for field in fields(EdgePolicy) if field.name != "name"):
            if getattr(self, use) is not None and not callable(getattr(self, use)):
                raise StudyError(f"{use}: {quoted(getattr(self, use))} is not a function of the situation")
