"""The stages that roll an attack out, wherever the mask `attacks` holds. Every analysis plays these."""

from dataclasses import dataclass, replace

import numpy as np

from simlab._protocol.columns import all_of, either, not_, when
from simlab._protocol.stages import Column, Roll, Routine, Several, Stage, State, Step
from simlab._rulesets.centennial.body import concussion_share, looked_up
from simlab._rulesets.centennial.injury import Injury
from simlab._rulesets.centennial.plans import Blast, Volley
from simlab._rulesets.centennial.tasks import D6, D10, D20

_BLAST = ("deviation", "share", "count 0", "count 1")


def count_of(number: int) -> str:
    """The column that holds how many of a blast's near (0) or far (1) fragments hit."""
    return f"count {number}"


@dataclass(frozen=True)
class Resolver(Injury):
    """Adds the rolls to hit."""

    by_die: bool = False
    """Roll each d20 in a stage of its own. That is slower to sample, but lets the exact engine convolve."""

    def steps(self) -> list[Step]:
        if self.attack.blast:
            return [self.delivery(self.attack.blast), *self.explosion(self.attack.blast)]
        return [*(step for volley in self.attack.volleys for step in self.volley(volley)), self.outcome()]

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

    def explosion(self, blast: Blast) -> list[Step]:
        near, far = (self.volley(volley, count_of(zone)) for zone, volley in enumerate(self.attack.volleys))
        return [*self.exposure(blast), self.concussion(), *near, *far, self.outcome(_BLAST)]

    def tracking(self, *names: str) -> "Resolver":
        return replace(self, tracked=names)
