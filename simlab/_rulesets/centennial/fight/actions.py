"""What a fighter does with an action."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from simlab._protocol.columns import all_of, any_of, either, greater, not_, when
from simlab._protocol.record import Record
from simlab._protocol.stages import Column, Roll, Stage, State
from simlab._rulesets.centennial import close_combat, planning
from simlab._rulesets.centennial.body import SERIOUS
from simlab._rulesets.centennial.fight.options import NONE, Options
from simlab._rulesets.centennial.fight.roster import Fighter, Roster
from simlab._rulesets.centennial.tasks import D20

DEEDS = ("aims", "reloads", "runs", "escapes", "shelters", "recovers")
_RUNNING, _ATTACKING = 1, 2


@dataclass(frozen=True, eq=False)
class Actor:
    """A fighter, with its attacks on each enemy in order of preference, and on those beside its target."""

    fighter: Fighter
    direct: Sequence[Options]
    beside: Sequence[Options]

    @classmethod
    def of(cls, roster: Roster, fighter: Fighter) -> "Actor":
        targets = roster.targets_of(fighter)
        direct = [Options.of(roster, fighter, target) for target in targets]
        attacks = [attack for options in direct for attack in options.attacks] if len(targets) > 1 else []
        beside: Sequence[Options] = ()
        if any(attack.blast for attack in attacks):
            beside = [Options.of(roster, fighter, target, roster.spacing) for target in targets]
        elif roster.spacing <= roster.rules.danger_zone and any(a.volleys[0].sprays for a in attacks):
            beside = direct
        return cls(fighter, direct, beside)

    def choice(self, target: Fighter, beside: bool = False) -> str:
        """The column that says which attack, if any, is being made on `target`."""
        return self.fighter.column(f"{'beside' if beside else 'at'} {target.number} by")

    @cached_property
    def deeds(self) -> list[str]:
        """The masks that say what the fighter did, for replays."""
        return [self.fighter.column(f"does {deed}") for deed in DEEDS]

    @cached_property
    def escapes(self) -> bool:
        return bool(self.fighter.sheet.escapes) and self.fighter.has("control")


def pick_targets(actor: Actor, state: State) -> tuple[list[Column], list[Column]]:
    """For each enemy, whether it is the first still standing, and whether it is the second."""
    if len(actor.direct) == 1:
        return [not_(state[actor.direct[0].target.column("out")])], []
    firsts, seconds = [], []
    found, found_two = False, False
    for options in actor.direct:
        stands = not_(state[options.target.column("out")])
        firsts.append(all_of(stands, not_(found)))
        seconds.append(all_of(stands, found, not_(found_two)) if actor.beside else False)
        found, found_two = any_of(found, stands), any_of(found_two, seconds[-1])
    return firsts, seconds


def keep_repeating(own: State, wanted: Column) -> dict[str, Column]:
    """A repetitive action stops once something else is wanted. The next action then goes on shelter."""
    stops = all_of(own["repeating"] != 0, own["repeating"] != wanted)
    return {"repeating": when(not_(stops), own["repeating"]), "stopped": any_of(own["stopped"], stops)}


def escaped(fighter: Fighter, own: State, tries: Column, face: Column, rules: Record) -> Column:
    """The control points left on a fighter."""
    task, points = close_combat.escape(fighter.sheet, rules)
    _, weak_points = close_combat.escape(planning.hurt(fighter.sheet), rules)
    removed = either(own["severity"] == SERIOUS, min(weak_points, 100), min(points, 100))
    return greater(own["control"] - when(all_of(tries, task.succeeds(face)), removed), 0)


def act(actor: Actor, state: State, face: Column, rules: Record) -> dict[str, Column]:
    """Escape a grapple if told to, else run into range, else reload, aim or attack."""
    fighter, drill = actor.fighter, actor.fighter.drill
    own = fighter.own(state)
    firsts, seconds = pick_targets(actor, state)
    chosen = [options.chosen(state) for options in actor.direct]
    in_range = any_of(*(all_of(first, which != NONE) for first, which in zip(firsts, chosen, strict=True)))
    caught = actor.escapes and own["control"] > 0
    must_run = fighter.has("runs") and all_of(not_(in_range), not_(caught))
    may_attack = all_of(in_range, not_(caught))
    wanted: Column = 0
    if fighter.has("repeating"):
        wanted = when(must_run, _RUNNING) + when(
            all_of(may_attack, drill.is_loaded(own), not drill.aims), _ATTACKING
        )
        own |= keep_repeating(own, wanted)

    due = any_of(state[fighter.column("card")], own.get("repeating", 0) != 0)
    acts = all_of(due, not_(any_of(own["out"], own["still"])), any_of(*firsts))
    shelters = "stopped" in own and all_of(acts, own["stopped"])
    recovers = "owes" in own and all_of(acts, not_(shelters), own["owes"])
    free = all_of(acts, not_(shelters), not_(recovers))
    runs, escapes = all_of(must_run, free), all_of(caught, free)
    action = drill.act(own, all_of(free, may_attack))

    own |= action.columns
    if fighter.has("repeating"):
        own["repeating"] = either(free, wanted, own["repeating"])
        own["stopped"] = all_of(own["stopped"], not_(shelters))
    if fighter.has("owes"):
        own["owes"] = all_of(own["owes"], not_(recovers))
    if fighter.has("runs"):
        own["runs"] = own["runs"] + when(runs, 1)
        own["running"] = any_of(runs, all_of(own["running"], not_(acts)))
    if fighter.has("sheltered"):
        own["sheltered"] = any_of(shelters, all_of(own["sheltered"], not_(any_of(runs, action.attacks))))
    if actor.escapes:
        own["control"] = escaped(fighter, own, escapes, face, rules)

    deeds = action.aims, action.reloads, runs, escapes, shelters, recovers
    found = fighter.stored(own) | dict(zip(actor.deeds, deeds, strict=True))
    for options, first, which in zip(actor.direct, firsts, chosen, strict=True):
        found[actor.choice(options.target)] = when(all_of(action.attacks, first), which)
    for options, first, second in zip(actor.beside, firsts, seconds, strict=False):
        blast = any(attack.blast for attack in options.attacks)
        near = all_of(not_(first), not_(state[options.target.column("out")])) if blast else second
        found[actor.choice(options.target, True)] = when(all_of(action.attacks, near), options.chosen(state))
    return found


def decide(actors: Sequence[Actor], phase: int, rules: Record) -> Stage:
    """All of these choose from the same state, so that nothing done at that moment can stop them."""

    def apply(state: State, **faces: Column) -> State:
        acted = (act(actor, state, faces.get(actor.fighter.column("escape")), rules) for actor in actors)
        return {name: column for columns in acted for name, column in columns.items()}

    dice: dict[str, Roll] = {actor.fighter.column("escape"): D20 for actor in actors if actor.escapes}
    return Stage(f"{phase}/{actors[0].fighter.number}/decide", apply, dice)


def passing_columns(actor: Actor) -> list[str]:
    """What `decide` adds, for as long as the moment lasts."""
    return [
        *actor.deeds,
        *(actor.choice(options.target) for options in actor.direct),
        *(actor.choice(options.target, True) for options in actor.beside),
    ]
