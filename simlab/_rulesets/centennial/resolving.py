"""The stages that roll an attack out. Every analysis plays these.

They read the mask `attacks`, and keep up to date whichever of these columns the caller tracks:

    wounds, severity, out, dead, control   the target, as in `Body`
    knocked, stun                          whether it is knocked down, and its turns unconscious
    hits, dealt, first                     hits, their wounds, and those of the first (-1 before it)
    backlash, spent, missed                wounds to the attacker, a block's action, a burst's misses
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simlab._protocol.columns import all_of, any_of, either, greater, lesser, not_, when
from simlab._protocol.stages import Column, DieFor, Roll, Routine, Several, Stage, State, Step
from simlab._rulesets.centennial.body import HEAD, SERIOUS, VITAL, Body, concussion_share, looked_up
from simlab._rulesets.centennial.plans import Attack, Blast, Volley
from simlab._rulesets.centennial.tasks import D6, D10, D20

_STARTS = {
    **dict.fromkeys(("severity", "control", "stun", "hits", "dealt", "backlash", "missed"), 0),
    **dict.fromkeys(("out", "dead", "knocked", "spent"), False),
    "first": -1,
}
_HIT = ("lands", "crippling", "place", "dice", "damage", "toppled", "stuns")
_BLAST = ("deviation", "share", "count 0", "count 1")


def count_of(number: int) -> str:
    """The column that holds how many of a blast's near (0) or far (1) fragments hit."""
    return f"count {number}"


@dataclass(frozen=True)
class Resolver:
    attack: Attack
    body: Body
    tracked: tuple[str, ...]
    label: str = ""
    """Starts each stage's name, which ends in what the stage does."""
    by_die: bool = False
    """Roll each d20 in a stage of its own. That is slower to sample, but lets the exact engine convolve."""

    def start(self, dtype: Any) -> dict[str, Column]:
        return {
            name: self.body.unwounded(dtype) if name == "wounds" else _STARTS[name] for name in self.tracked
        }

    def steps(self) -> list[Step]:
        if self.attack.blast:
            return [self.delivery(self.attack.blast), *self.explosion(self.attack.blast)]
        return [*(step for volley in self.attack.volleys for step in self.volley(volley)), self.outcome()]

    def _stage(self, name: str, apply: Any, dice: dict[str, Roll], forget: tuple[str, ...] = ()) -> Stage:
        return Stage(self.label + name, apply, dice, forget)

    def volley(self, volley: Volley, count: str | None = None) -> list[Step]:
        """`count` names a column that says how many of the volley's dice are rolled, if not all."""
        if self.by_die or (volley.count == 1 and not count):
            return [step for rank in range(volley.count) for step in self.one_die(volley, count, rank)]
        if not volley.count:
            return []

        def roll_all(state: State, faces: Column = None) -> State:
            rolled = when(state["attacks"], state[count] if count else volley.count)
            if volley.task is None:
                return {"left": rolled, "criticals": 0}
            if count:
                faces = np.where(np.arange(volley.count)[:, None] < state[count], faces, D20.highest)
            hits, criticals = (
                when(state["attacks"], test(faces).sum(0, dtype=faces.dtype))
                for test in (volley.task.succeeds, volley.task.cripples)
            )
            missed = {"missed": state["missed"] + rolled - hits} if "missed" in self.tracked else {}
            told = {"needs": volley.task.succeeds_to, "rolled": rolled}
            return {"left": hits, "criticals": criticals, **told, **missed}

        def next_hit(state: State) -> State:
            # The rolls to hit are alike, so the criticals may as well be the last.
            crippling = state["left"] <= state["criticals"]
            return {"lands": True, "crippling": crippling, "left": state["left"] - 1}

        dice: dict[str, Roll] = {"faces": Several(D20, volley.count)} if volley.task else {}
        each_hit = [self._stage("next hit", next_hit, {}), *self._rolls(volley), self._wound(volley)]
        return [
            self._stage("volley", roll_all, dice),
            Routine(
                "hits",
                ("left", "criticals", *self.tracked),
                each_hit,
                self.tracked,
                forget=("left", "criticals", "needs", "rolled"),
                repeat_while=lambda state: state["left"] > 0,
            ),
        ]

    def one_die(self, volley: Volley, count: str | None = None, rank: int = 0) -> list[Step]:
        task, defence = volley.task, volley.defence

        def to_hit(state: State, face: Column = None) -> State:
            rolled = all_of(state["attacks"], state[count] > rank if count else True)
            if task is None:
                return {"lands": rolled, "crippling": False}
            crippling = task.cripples(face) if volley.cripples else False
            return {
                "lands": all_of(rolled, task.succeeds(face)),
                "crippling": crippling,
                "needs": task.succeeds_to,
            }

        def defend(state: State, face: Column) -> State:
            assert defence is not None
            lands = all_of(state["lands"], not_(defence.succeeds(face)))
            costs = all_of(state["lands"], volley.defence_costs, not_(defence.is_critical(face)))
            return {"lands": lands, "needs": defence.succeeds_to} | self._kept(spent=costs)

        stages = [self._stage("to hit", to_hit, {"face": D20} if task else {})]
        if defence:
            stages.append(self._stage("block" if volley.defence_costs else "avoid", defend, {"face": D20}))
        stages += self._rolls(volley)
        if not self.by_die:
            return [*stages, self._wound(volley)]
        # As a routine, the die is solved once, whatever the tallies have come to.
        reads = ("attacks", count) if count else ("attacks",)
        needed = self._needed_of_a_hit()
        return [Routine("one die", reads, stages, needed), self._wound(volley)]

    def _needed_of_a_hit(self) -> tuple[str, ...]:
        needs = {
            "wounds": ("damage", "place", "crippling"),
            "dealt": ("damage",),
            "first": ("damage",),
            "knocked": ("toppled",),
            "stun": ("stuns",),
            "backlash": ("place",),
        }
        return tuple(
            dict.fromkeys(["lands", *(name for kept in self.tracked for name in needs.get(kept, ()))])
        )

    def _kept(self, **columns: Column) -> dict[str, Column]:
        return {name: column for name, column in columns.items() if name in self.tracked}

    def _rolls(self, volley: Volley) -> list[Stage]:
        """Location and damage, for the hits in `lands`."""
        body, effects = self.body, volley.effects
        dice, bonus = [effect.dice for effect in effects], [effect.bonus for effect in effects]
        pools = set(dice if volley.place is None else [dice[volley.place]])

        def locate(_: State, face: Column = None) -> State:
            place = body.place_of(face) if volley.place is None else volley.place
            return {"place": place, "dice": looked_up(dice, place)}

        def damage(state: State, rolled: Column, stun: Column = None, shove: Column = None) -> State:
            total = rolled + looked_up(bonus, state["place"])
            total = when(state["lands"], greater(total, 0) if min(bonus) < 0 else total)
            found = {"damage": total}
            if "knocked" in self.tracked:
                shoved = shove is not None and all_of(state["lands"], shove >= volley.topples_from)
                found["toppled"] = any_of(body.knocks_down(total), shoved)
            if "stun" in self.tracked:
                found["stuns"] = 0 if stun is None else body.stun_turns(state["place"], total, stun)
            return found

        rolls: dict[str, Roll] = {
            "rolled": D6.times(*pools) if len(pools) == 1 else DieFor(D6.times, ("dice",))
        }
        if "stun" in self.tracked and volley.place in (None, HEAD):
            rolls["stun"] = D6
        if "knocked" in self.tracked and volley.topples_from:
            rolls["shove"] = D6
        return [
            self._stage("location", locate, {"face": body.location_die} if volley.place is None else {}),
            self._stage("damage", damage, rolls),
        ]

    def _wound(self, volley: Volley) -> Stage:
        tracked, backlash = self.tracked, [effect.backlash for effect in volley.effects]

        def wound(state: State) -> State:
            lands, found = state["lands"], self._tallied(state)
            if "wounds" in tracked:
                found["wounds"] = self.body.wounded(state["wounds"], state["place"], state["damage"])
                if volley.cripples:
                    found |= self._crippled(state, volley)
            if "hits" in tracked:
                found["hits"] = state["hits"] + when(lands, 1)
            if "first" in tracked:
                found["first"] = either(all_of(lands, state["first"] < 0), state["damage"], state["first"])
            if "backlash" in tracked:
                found["backlash"] = state["backlash"] + when(lands, looked_up(backlash, state["place"]))
            if "control" in tracked and volley.control:
                found["control"] = lesser(
                    state["control"] + when(lands, volley.control), self.attack.holds_at
                )
            return found

        return self._stage("wound", wound, {}, (*_HIT, "needs"))

    def _tallied(self, state: State) -> dict[str, Column]:
        found = {}
        if "dealt" in self.tracked:
            found["dealt"] = state["dealt"] + state["damage"]
        if "knocked" in self.tracked:
            found["knocked"] = any_of(state["knocked"], state["toppled"])
        if "stun" in self.tracked:
            found["stun"] = greater(state["stun"], state["stuns"])
        return found

    def _crippled(self, state: State, volley: Volley) -> dict[str, Column]:
        """A crippled head, chest or abdomen leaves the victim dying. A limb counts as a serious wound."""
        crippled = all_of(state["lands"], state["crippling"], looked_up(volley.cripples, state["place"]))
        dying = all_of(crippled, looked_up(VITAL, state["place"]))
        found = {"out": any_of(state["out"], dying)}
        if "dead" in self.tracked and self.attack.lethal:
            found["dead"] = any_of(state["dead"], dying)
        if "severity" in self.tracked:
            found["severity"] = greater(state["severity"], when(crippled, SERIOUS))
        return found

    def outcome(self, forget: tuple[str, ...] = ()) -> Stage:
        """What the wounds and control points so far have done to the target."""
        body, holds_at = self.body, self.attack.holds_at

        def assess(state: State) -> State:
            if "wounds" not in self.tracked:
                return {}
            wounds = state["wounds"]
            held = all_of(state["attacks"], state["control"] >= holds_at) if holds_at else False
            found = {"out": any_of(state["out"], body.is_out(wounds), held)}
            if "dead" in self.tracked and self.attack.lethal:
                found["dead"] = any_of(state["dead"], all_of(state["attacks"], body.is_dead(wounds)))
            if "severity" in self.tracked:
                found["severity"] = greater(state["severity"], body.severity(wounds))
            return found

        return self._stage("outcome", assess, {}, forget)

    def delivery(self, blast: Blast) -> Stage:
        """Gives `deviation`: 0 on target, else the face of the deviation die."""

        def deliver(_: State, face: Column, drift: Column) -> State:
            return {
                "deviation": when(not_(blast.task.succeeds(face)), drift),
                "needs": blast.task.succeeds_to,
            }

        return self._stage("delivery", deliver, {"face": D20, "drift": D20})

    def exposure(self, blast: Blast) -> list[Step]:
        """From `deviation` to the `share` of concussion and the counts of fragments."""

        def at(state: State, name: str) -> Column:
            return looked_up([getattr(landing, name) for landing in blast.landings], state["deviation"])

        def concuss(state: State, rolled: Column) -> State:
            return {"share": when(state["attacks"], concussion_share(rolled, at(state, "halvings")))}

        def scatter(state: State, face: Column, many: Column) -> State:
            hits = either(face <= at(state, "many_to"), many, when(face <= at(state, "one_to"), 1))
            return {
                count_of(zone): when(all_of(state["attacks"], at(state, "zone") == zone), hits)
                for zone in (0, 1)
            }

        return [
            self._stage("concussion", concuss, {"rolled": D6.times(blast.concussion)}, ("needs",)),
            self._stage("fragments", scatter, {"face": D10, "many": D6}, ("deviation",)),
        ]

    def concussion(self) -> Stage:
        """It passes armour. All of it counts for a knockdown, and the head's share for a stun."""

        def concuss(state: State, stun: Column = 0) -> State:
            share = state["share"]
            total = share * len(VITAL)
            effects = {
                "toppled": self.body.knocks_down(total),
                "stuns": self.body.stun_turns(HEAD, share, stun),
            }
            found = self._tallied({**state, "damage": total, **effects})
            if "wounds" in self.tracked:
                found["wounds"] = self.body.concussed(state["wounds"], share)
            return found

        return self._stage("shock", concuss, {"stun": D6} if "stun" in self.tracked else {}, ("share",))

    def explosion(self, blast: Blast) -> list[Step]:
        near, far = (self.volley(volley, count_of(zone)) for zone, volley in enumerate(self.attack.volleys))
        return [*self.exposure(blast), self.concussion(), *near, *far, self.outcome(_BLAST)]

    def tracking(self, *names: str) -> "Resolver":
        return replace(self, tracked=names)

    def can_harm(self) -> bool:
        """Whether this attack, repeated for long enough, can put the target out."""
        blast, volleys = self.attack.blast, self.attack.volleys
        if blast:
            if any(concussion_share(6 * blast.concussion, at.halvings) for at in blast.landings):
                return True
            volleys = tuple(volleys[at.zone] for at in blast.landings if at.one_to)
        return any(
            volley.control or effect.most or (volley.cripples and volley.cripples[place] and VITAL[place])
            for volley in volleys
            for place, effect in enumerate(volley.effects)
            if volley.place in (None, place)
        )

    @property
    def largest(self) -> int:
        """A bound on every number that the stages make, apart from `dealt`."""
        attack = self.attack
        effects = [effect for volley in attack.volleys for effect in volley.effects]
        blows = [6 * effect.dice + max(effect.bonus, effect.backlash, 0) for effect in effects]
        harm = max([*blows, 6 * attack.blast.concussion if attack.blast else 0])
        control = attack.holds_at + sum(volley.control for volley in attack.volleys)
        return max(self.body.most_wounds + harm + D6.highest, control, attack.dice_count)
