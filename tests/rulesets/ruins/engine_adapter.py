"""Plays trials on the Monte Carlo engine with dice from a `Luck`. All that the comparison knows of the
engine's stages and columns is here. The rest is as in any run: narrow integers, shortcuts and stalemates."""

import re
from dataclasses import replace

import numpy as np

from simlab._analysis.cases import prepare
from simlab._engine.draws import Addressed
from simlab._engine.playing import NEVER, Player
from simlab._protocol.model import Clock, Mean, Rate
from simlab._protocol.stages import DieFor
from simlab._study.loading import load
from tests.rulesets.ruins.trials import Trial

COLUMNS = {
    **{name: f"state {name}" for name in ("wounds", "edge", "empty", "set_up", "burning", "burn", "cover")},
    **{name: f"state {name}" for name in ("stunned", "stun", "owes", "throws")},
    "acted": "acted",
    "drawn": "state has_drawn",
    "shot_at": "state was_shot_at",
    "aided": "state treated",
    "guarding": "state was_guarding",
    "millimetres": "scene millimetres",
}
ACTORS_ROLLS = {
    "rules.attack_die": "attack",
    "rules.defence_die": "defence",
    "catches_fire 1:d0": "ignition",
    "first_aid.rule": "first aid",
    "targeting.tactics.random": "target",
}


def quantile(die, levels):
    """The result at each level of the die's cumulative distribution."""
    return np.take(die.values, np.searchsorted(die.probabilities.cumsum()[:-1], levels, side="right"))


class _LuckyPlayer(Player):
    def __init__(self, model, max_turns, luck, fighters):
        super().__init__(model, max_turns, model.stuck, self._note)
        self.luck, self.fighters, self.turns = luck, fighters, [[] for _ in range(luck.trials)]
        self.actor, self.second = np.zeros((2, luck.trials), int)

    def _note(self, event):
        """The dice of an action are rolled where only a few columns can be seen, so note whose it is."""
        state, shape = event.after, (self.fighters, len(self.playing))
        if "slot" in state and state.get("step") is not event.before.get("step") and "step" in state:
            actor = np.broadcast_to(state["slot"] == state["step"], shape).argmax(0)
            self.actor[self.playing] = actor
            has_begun = np.broadcast_to(state.get("steps taken", 0) > 0, shape)
            self.second[self.playing] = has_begun[actor, np.arange(shape[1])]

    def _after_turn(self, crowd, turn):
        self.playing = crowd.draws.trials
        crowd = super()._after_turn(crowd, turn)
        state, shape = crowd.live.columns, (self.fighters, crowd.live.size)
        kept = {key: np.broadcast_to(state[name], shape) for key, name in COLUMNS.items() if name in state}
        values = np.stack([np.zeros(shape, int), *kept.values()])[1:].T.tolist()
        for trial, fighters in zip(crowd.draws.trials, values, strict=True):
            self.turns[trial].append([dict(zip(kept, fighter, strict=True)) for fighter in fighters])
        return crowd

    def _roll(self, purpose, roll, state, draws):
        levels = self._levels(purpose, draws.trials)
        if isinstance(roll, DieFor):
            given = zip(
                *(np.broadcast_to(state[name], draws.size).tolist() for name in roll.columns), strict=True
            )
            faces = [quantile(roll.make(*own), level) for own, level in zip(given, levels, strict=True)]
        else:
            faces = quantile(roll, levels)
        return np.ascontiguousarray(faces, self.model.dtype)

    def _levels(self, purpose, trials):
        def number_after(words):
            found = re.search(rf"\b{words} (\d+)", purpose)
            return found and int(found[1])

        def of(name, fighter):
            return self.luck.levels(self._turn, name)[trials, fighter, 0, 0]

        def of_actor(name, which=0):
            return self.luck.levels(self._turn, name)[trials, self.actor[trials], self.second[trials], which]

        again = number_after("round") or 0
        if (fighter := number_after("initiative of")) is not None:
            return of(f"reroll {again}" if again else "initiative", fighter)
        if (fighter := number_after("start of")) is not None:
            return of("seat", fighter)
        if (fighter := number_after("between_scenes of")) is not None:
            return of("rest", fighter)
        if places := number_after("lot"):  # the highest lot goes first, and the table's line starts at 0
            return 1 - of("place", places - 1)
        if places := number_after("place"):
            return of("line", places - 1)
        if "/target/" in purpose:
            return of_actor("target", again)
        if "damage_die" in purpose:
            return of_actor("damage", self.fighters - 1 if "catch actor" in purpose else again)
        return of_actor(next(name for part, name in ACTORS_ROLLS.items() if part in purpose))


def _in_the_table_s_terms(seen, fighter, scene):
    seen.setdefault("wounds", fighter["wounds"])
    if "cover" in seen:
        seen["cover"] = scene.rules.cover_penalties[seen["cover"]]
    if "millimetres" in seen:
        seen["metres"] = seen.pop("millimetres") / 1000
    return seen


def on_the_engine(study, scene, fighters, luck, as_if_many):
    """The trials, and the numbers of those given up as stalemates. What cannot change is left out of a turn.

    `as_if_many` takes the shortcuts of a large sample: no needless lots, and trials apart by how many live.
    """
    case = prepare(load(study)).case(0).alone(0, in_bulk=as_if_many)
    model, metrics, stalemates = case.model, [{} for _ in range(luck.trials)], set()
    if as_if_many and model.shortcut:
        model = replace(model, shortcut=replace(model.shortcut, worth_a_turn=1))
    player = _LuckyPlayer(model, case.turn_limit(study["run"]["max_turns"]), luck, len(fighters))
    for ending in player.play(case.starts, Addressed.for_chunk(0, 0, luck.trials)):
        trials = ending.draws.trials.tolist()
        stalemates.update(trials if ending.turns == NEVER else ())
        for metric in model.metrics:
            if metric is Clock.FIGHT:
                for trial in trials:
                    metrics[trial]["turns"] = ending.turns if ending.turns >= 0 else None
            elif isinstance(metric, Rate | Mean):
                counts = ending.final.holds(metric.given or (lambda state: True))
                values = ending.final.measure(metric.value).tolist()
                for trial, value, counted in zip(trials, values, counts, strict=True):
                    metrics[trial][metric.name] = value if counted else None
    turns = [
        [[_in_the_table_s_terms(*each, scene) for each in zip(turn, fighters, strict=True)] for turn in trial]
        for trial in player.turns
    ]
    return [Trial(*trial) for trial in zip(turns, metrics, strict=True)], stalemates
