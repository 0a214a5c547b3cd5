"""The scenario keys of fights."""

from dataclasses import dataclass
from typing import Any

from simlab._protocol.fields import Boolean, Entry, Field, OneOf, Squad, Text, Whole, under
from simlab._rulesets.ruins.fight.policies import (
    EDGE_POLICIES,
    FOCUS_FIRE,
    OPTIMAL,
    RANDOM,
    TARGETING,
    EdgePolicy,
)
from simlab._rulesets.ruins.settings import FIGHTER, SCENE

DUELLISTS = ("attacker", "defender")
SQUADS = ("red", "blue")
NEITHER = "neither"


@dataclass(frozen=True)
class _EdgeTactic(OneOf):
    def parse(self, value: Any) -> Any:
        return value if isinstance(value, EdgePolicy) else super().parse(value)

    def plain(self, value: Any) -> Any:
        return value.name if isinstance(value, EdgePolicy) else value


@dataclass(frozen=True)
class _TargetTactic(OneOf):
    def parse(self, value: Any) -> Any:
        return value if callable(value) else super().parse(value)

    def plain(self, value: Any) -> Any:
        return getattr(value, "__name__", "custom") if callable(value) else value


DUELLIST: dict[str, Field] = {
    **FIGHTER,
    "edge_policy": _EdgeTactic("never", (*EDGE_POLICIES, OPTIMAL), about="When to spend Edge in a fight"),
    "sidearm": Entry("own body", about="Drawn when thrown weapons run out, or a gun's crew is dead"),
    "sets_up": Boolean(False, about="Whether to spend an action setting up, if that removes a penalty"),
    "pace": OneOf("run", ("run", "walk"), about="How to close the range or back off"),
    "takes_cover": Boolean(False, about="Whether to run for the cover on offer first, if it is better"),
    "smothers": Boolean(False, about="Whether to spend an action smothering flames"),
    "first_aid_at": Whole(
        None, 1, about="Give first aid in a fight to anyone on this side with this many wounds"
    ),
    "boosts_first_aid": Boolean(False, about="Whether to spend Edge on first aid received"),
}
_MEMBER: dict[str, Field] = {
    **DUELLIST,
    "targeting": _TargetTactic(
        FOCUS_FIRE, (*TARGETING, RANDOM), synonyms={"focus": FOCUS_FIRE}, about="Whom to attack"
    ),
    "crew_for": Text(about="The name of the fighter whose gun this one serves"),
}


def _scene(sides: tuple[str, str]) -> dict[str, Field]:
    options, synonyms = (NEITHER, *sides), {"none": NEITHER}
    return {
        **SCENE,
        "surprised": OneOf(NEITHER, options, synonyms=synonyms, about="The side that is surprised"),
        "first": OneOf(
            NEITHER, options, synonyms=synonyms, about="The side that wins the first turn's initiative"
        ),
        "cover_on_offer": Whole(0, 0, 5, about="The cover that a fighter can run for"),
    }


_DETAIL = {
    "detail": Boolean(False, about="Also measure each fighter's fate, and the effect of the first wound")
}
_SQUADS = {side: Squad([{"count": 4}], _MEMBER, about=f"The {side} squad") for side in SQUADS}
FIGHTERS = {**under(DUELLISTS[0], DUELLIST), **under(DUELLISTS[1], DUELLIST)}

DUEL = {**_scene(DUELLISTS), **_DETAIL, **FIGHTERS}
SKIRMISH = {**_scene(SQUADS), **_DETAIL, **_SQUADS}
SCENES = {
    **_scene(SQUADS),
    **_SQUADS,
    "scenes": Whole(10, 1, 1000, about="How many fresh blue squads red must face"),
    "first_aid": Boolean(True, about="Whether red gives first aid between scenes"),
    "replace_dead": Boolean(False, about="Whether a new character takes a dead one's place, and Edge"),
}
