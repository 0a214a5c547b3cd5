"""Plays a fight on the Monte Carlo engine, with each die's luck taken from its address in `by_hand`.

Of the files that compare fights, only this one knows the engine's stages and columns. All trials are played
together, as in any run.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from simlab._analysis.cases import prepare
from simlab._engine.playing import Player
from simlab._protocol.model import Mean, Rate
from simlab._protocol.stages import DieFor, Several, Stage
from simlab._study.loading import load

# The first that a roll's address ends with. A key is the formula, and then part of the line or of the dice.
_PURPOSES = {
    r"formulas\.\w+:[^/]* place": "location",
    r"formulas\.(bullet|blast|armed_blow):[^/]*:pool[^/]*": "damage",
    r"formulas\.block:[^/]*": "defence",
    r"formulas\.diving_blow:if d0 1:[^/]*": "defence",
    r"formulas\.diving_blow:[^/]*": "shove",
    r"formulas\.(bullet|strike|throw|grapple):[^/]*": "to hit",
    r"formulas\.land:[^/]*/formulas\.shake:[^/]*": "stun",
    r"formulas\.shake:[^/]*": "shock",
    r"formulas\.finish:[^/]*": "panic",
    r"formulas\.deliver:[^/]*:d0 0 ": "delivery",
    r"formulas\.deliver:[^/]*": "drift",
    r"formulas\.concussion:[^/]*": "concussion",
    r"formulas\.fragments:roll[^/]*": "fragments",
    r"formulas\.fragments:[^/]*": "fragment count",
}
_ONCE_A_SHOT = ("to hit", "location", "damage", "stun", "shove")
_OWN = {"start_of_fight": "surprise", "draw_cards": "luck", "play_card": "card", "face_fear": "fear"}
_SAME = ("out", "dead", "hurt", "cards", "asleep", "frozen", "control", "aiming", "owes", "stopped", "runs")
_SAME += ("running", "sheltered", "ranged_in", "reloading", "afraid", "grenades_left", "has_charged", "zone")


@dataclass(frozen=True)
class _Rows:
    """In place of the engine's draws: each row's trial, and its actor and target if it has them."""

    columns: tuple

    @property
    def size(self):
        return len(self.columns[0])

    def among(self, index):
        return _Rows(tuple(column[index] for column in self.columns))

    def told_apart(self, marks):
        return _Rows((*self.columns, *marks))

    def with_those_of(self, other):
        return _Rows((np.concatenate([self.columns[0], other.columns[0]]),))


def _quantile(die, level):
    return die.values[np.searchsorted(die.probabilities.cumsum()[:-1], level, side="right")]


def _addresses(purpose, turn):
    """How to address a roll, given its row's fighters."""
    phase = int(found[1]) if (found := re.search(r"phase (\d)", purpose)) else 0
    if found := re.search(r"/place (\d+)/", purpose):
        return lambda: (0, 0, int(found[1]) - 1, "lot")
    own = _OWN | {"actions.escape": "escape"}
    if name := next((name for key, name in own.items() if key in purpose), None):
        return lambda who, *_: (turn, phase, who, name)
    if "actions.charge" in purpose and "formulas.advance" not in purpose:
        return lambda who, _: (turn, phase, who, "charge")
    line = purpose.rpartition("/")[0]
    name = next(name for ending, name in _PURPOSES.items() if re.search(f"{ending}$", line))
    shot = int(found[1]) - 1 if (found := re.search(r"round (\d+)", purpose)) else 0
    rest = (name, shot + 100 * ("kind 1" in purpose)) if name in _ONCE_A_SHOT else (name,)
    if "formulas.advance" in purpose:
        return lambda runner, shooter: (turn, phase, shooter, runner, f"zone {rest[0]}", *rest[1:])
    return lambda who, victim: (turn, phase, who, victim, *rest)


class _LuckyPlayer(Player):
    def __init__(self, model, turns, luck, fighters):
        super().__init__(replace(model, stages=list(self._watched(model.stages))), turns, model.stuck)
        self.luck, self.fighters, self.states = luck, fighters, defaultdict(dict)

    def _watched(self, steps):
        for step in steps:
            if found := re.fullmatch(r"phase (\d)", getattr(step, "begins", "")):
                yield Stage("", lambda state, phase=int(found[1]) - 1: self._note(state, phase))
            yield step
        yield Stage("", lambda state: self._note(state, 6))

    def _after_turn(self, crowd, turn):
        self.playing = crowd.draws.columns[0]
        return super()._after_turn(crowd, turn)

    def _note(self, state, phase):
        shape = self.fighters, len(self.playing)
        kept = {
            key[6:]: np.broadcast_to(it, shape).T.tolist() for key, it in state.items() if key[:6] == "state "
        }
        for row, trial in enumerate(self.playing.tolist()):
            own = ({name: rows[row][at] for name, rows in kept.items()} for at in range(self.fighters))
            self.states[trial][self._turn, phase] = list(map(_in_the_table_s_terms, own))
        return {}

    def _roll(self, purpose, roll, state, draws):
        address, rows = (
            _addresses(purpose, self._turn),
            list(zip(*(it.tolist() for it in draws.columns), strict=True)),
        )
        if isinstance(roll, Several):
            levels = [[self.luck(trial, address(who)) for (trial,) in rows] for who in range(roll.count)]
            return np.array(
                [[_quantile(roll.die, level) for level in own] for own in levels], self.model.dtype
            )
        dice = [roll] * draws.size
        if isinstance(roll, DieFor):
            dice = map(
                roll.make, *(np.broadcast_to(state[name], draws.size).tolist() for name in roll.columns)
            )
        levels = (self.luck(trial, address(*fighters)) for trial, *fighters in rows)
        return np.array(list(map(_quantile, dice, levels)), self.model.dtype)


def _in_the_table_s_terms(own):
    found = {
        name: own[name] for name in (*_SAME, "pool", *(f"wounds[{at}]" for at in range(7))) if name in own
    }
    if "loaded" in own:
        found["pulls_left"] = own["loaded"]
    if "repeating" in own:
        found["doing"] = (None, "run", "attack")[own["repeating"]]
    return found


def played(study, fighters, trials, luck):
    """For each trial: its metrics, and each fighter's state by (turn, phase), less what cannot matter.

    `luck(trial, address)` gives how high a roll is, from 0 to 1.
    """
    case = prepare(load(study)).case(0).alone(0)
    player, metrics = (
        _LuckyPlayer(case.model, study["run"]["max_turns"], luck, fighters),
        [{} for _ in range(trials)],
    )
    for ending in player.play(case.starts, _Rows((np.arange(trials),))):
        measured = [metric for metric in case.model.metrics if isinstance(metric, Rate | Mean)]
        values = {metric.name: ending.final.measure(metric.value).tolist() for metric in measured}
        for row, trial in enumerate(ending.draws.columns[0].tolist()):
            metrics[trial] = {name: own[row] for name, own in values.items()}
            metrics[trial]["turns"] = ending.turns if ending.turns > 0 else None
    return [(metrics[trial], player.states[trial]) for trial in range(trials)]
