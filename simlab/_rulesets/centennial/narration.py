"""Replays of attacks, in words."""

from collections.abc import Iterator, Sequence

from simlab._protocol.model import Event
from simlab._rulesets.centennial.body import SERIOUS, SLIGHT
from simlab._rulesets.centennial.plans import Attack
from simlab._rulesets.centennial.resolving import count_of
from simlab._rulesets.centennial.settings import PLACES

UNUSABLE = "The weapon cannot be used in this way, or from this range."


def counted(number: float, noun: str) -> str:
    return f"{number:g} {noun}{'' if number == 1 else 's'}"


def kind_of(event: Event) -> str:
    """What a stage does: its name without the label."""
    return event.stage.rpartition("/")[2]


def attack_lines(events: Sequence[Event], attack: Attack) -> Iterator[str]:
    """One attack's rolls, from the events of a `Resolver`'s stages."""
    located = ""
    began = events[0].before if events else {}
    for event in events:
        kind, faces, before, after = kind_of(event), event.faces, event.before, event.after
        if kind == "to hit" and faces:
            result = "hit" if after["lands"] else "miss"
            yield f"rolls {faces['face']}, needing {after['needs']} or less: {result}"
        elif kind == "volley" and faces:
            if not (rolled := " ".join(map(str, faces["faces"][: after["rolled"]]))):
                continue
            yield f"rolls {rolled}, needing {after['needs']} or less: {counted(after['left'], 'hit')}"
        elif kind in ("block", "avoid") and before["lands"]:
            result = "fails" if after["lands"] else "succeeds"
            yield f"the target rolls {faces['face']} to {kind} it, needing {after['needs']} or less: {result}"
        elif kind == "location":
            located = PLACES[after["place"]] + (f" (rolled {faces['face']})" if faces else "")
        elif kind == "damage" and after["lands"] and not (attack.holds_at and not after["damage"]):
            yield f"{located}: {_damage(event, attack)}"
        elif kind == "wound" and after.get("control", 0) > before.get("control", 0):
            yield f"control points: {after['control']} of the {attack.holds_at} that hold"
        elif kind == "delivery" and attack.blast:
            metres = attack.blast.deviations[after["deviation"]]
            result = f"{metres:g} m off (rolled {faces['drift']})" if after["deviation"] else "on target"
            yield f"rolls {faces['face']}, needing {after['needs']} or less: {result}"
        elif kind == "concussion" and faces["rolled"]:
            yield f"concussion rolls {faces['rolled']}: {counted(after['share'], 'wound')} to each location"
        elif kind == "fragments" and attack.dice_count:
            yield f"fragments roll {faces['face']}: {counted(after[count_of(0)] + after[count_of(1)], 'hit')}"
        elif kind == "outcome":
            yield from _outcome(began.get("severity", 0), event)


def _damage(event: Event, attack: Attack) -> str:
    after = event.after
    told = counted(after["damage"], "wound")
    if after["dice"]:
        told += f" ({after['dice']}d6 rolled {event.faces['rolled']})"
    if after["crippling"] and any(
        volley.cripples[after["place"]] for volley in attack.volleys if volley.cripples
    ):
        told += ", crippled"
    if after.get("toppled"):
        told += ", knocked down"
    if after.get("stuns"):
        told += f", unconscious for {counted(after['stuns'], 'turn')} (rolled {event.faces['stun']})"
    return told


def _outcome(severity: int, event: Event) -> Iterator[str]:
    after = event.after
    if after.get("dead"):
        yield "the target is dead or dying"
    elif after["out"]:
        yield "the target is out of the fight"
    elif after.get("severity", 0) > severity:
        yield f"the target is {({SLIGHT: 'slightly', SERIOUS: 'seriously'})[after['severity']]} wounded"


def exchange(events: Sequence[Event], attack: Attack) -> Iterator[str]:
    if not attack.volleys:
        yield UNUSABLE
        return
    yield "The attacker attacks:"
    yield from (f"  {line}" for line in attack_lines(events, attack))
    yield f"In all: {counted(events[-1].after['dealt'], 'wound')}."
