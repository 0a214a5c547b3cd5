"""Whom an attack is aimed at, and whom else a blast catches."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from simlab._dice.die import Die
from simlab._errors import StudyError
from simlab._protocol.columns import all_of, any_of, as_number, either, never, when
from simlab._protocol.model import narrowest
from simlab._protocol.stages import Column, DieFor, Stage, State
from simlab._rulesets.ruins import rolls
from simlab._rulesets.ruins.fight.codes import ATTACK
from simlab._rulesets.ruins.fight.initiative import count_higher
from simlab._rulesets.ruins.fight.policies import FOCUS_FIRE, RANDOM, TARGETING
from simlab._rulesets.ruins.fight.setup import Fight
from simlab._rulesets.ruins.fight.view import View, anyone, chosen, everyone, how_many


@dataclass(frozen=True)
class _Enemies:
    _view: View
    _side: slice

    def _theirs(self, column: Column) -> Column:
        return self._view.fight.at_full_size("wounds", column)[self._side].astype(np.int32)

    @property
    def wounds(self) -> Column:
        return self._theirs(self._view["wounds"])

    @property
    def cover(self) -> Column:
        return self._theirs(self._view.cover)

    @property
    def times_attacked(self) -> Column:
        return self._theirs(self._view["times attacked"])

    @property
    def danger(self) -> Column:
        view = self._view
        armed = view.armed(everyone)
        terms = view.attack_terms(everyone, lambda cover: 0, armed, view.wound_penalty(everyone))
        harm = when(armed["rolls_damage"], armed["damage"]) + armed["burn_wounds"]
        danger = self._theirs(rolls.total([*terms.values(), harm]))
        return np.where(self._theirs(armed["in_range"]), danger, np.iinfo(np.int32).min)


def _preference(view: View, tactic: Any, foes: slice, lot: Column) -> Column:
    """A score from 0 up for each enemy."""
    if tactic == FOCUS_FIRE:
        return view["wounds"][foes]
    if tactic == RANDOM:
        # The living are counted off in a ring, starting from the one that the lot names.
        counted = np.cumsum(as_number(view.alive[foes]), axis=0, dtype=np.int8)
        place, living = counted - 1 - lot, counted[-1]
        return foes.stop - foes.start - place - when(place < 0, living)
    scores = np.asarray(TARGETING.get(tactic, tactic)(_Enemies(view, foes)))
    if scores.ndim != 2 or len(scores) != foes.stop - foes.start or scores.dtype.kind not in "biuf":
        raise StudyError("a targeting function must give a number for each [enemy, trial]")
    return len(scores) - count_higher(scores)


@cache
def _lot(candidates: int) -> Die:
    return Die.with_faces(range(max(candidates, 1)))


def targeting(fight: Fight) -> list[Stage]:
    """Gives the `target` of an attack that can be made, and whether the actor `attacks`."""
    sides = fight.sides
    tactics: list[dict[Any, list[int]]] = [{}, {}]
    for number, fighter in enumerate(fight.fighters):
        tactics[fight.side_of[number]].setdefault(fighter.get("targeting", FOCUS_FIRE), []).append(number)
    extra_rolls = splashes(fight)
    bystanders = extra_rolls - fight.arms.most("catches_user")

    def count_candidates(state: State) -> State:
        alive, actor = View(fight, state).alive, state["actor"]
        counts = (when(anyone(actor[own]), how_many(alive[foes])) for own, foes in (sides, sides[::-1]))
        return {"candidates": rolls.total(counts)}

    def aim(state: State, lot: Column = 0) -> State:
        view, actor = View(fight, state), state["actor"]
        who = chosen(actor)
        armed = view.armed(who)
        able = all_of(state["doing"] == ATTACK, view.can_attack(who, armed))
        on_first_side = anyone(actor[sides[0]])
        aims = [
            _aim(view, tactics[1], 1, all_of(~on_first_side, able), lot),
            _aim(view, tactics[0], 0, all_of(on_first_side, able), lot),
        ]
        target = _marked(aims)
        attacks = (aims[0].wanted > 0) | (aims[1].wanted > 0)
        found = {"target": target, "attacks": attacks}
        if extra_rolls:
            found["caught"] = _caught(aims, bystanders, armed["blast"])
            found["caught"] += when(all_of(actor, attacks, armed["catches_user"]), extra_rolls)
        return found

    if not any(RANDOM in used for used in tactics):
        return [Stage("target", aim)]
    draw = {"lot": DieFor(_lot, ("candidates",))}
    return [Stage("candidates", count_candidates), Stage("target", aim, draw, forget=("candidates",))]


class _Aim(NamedTuple):
    """One side as the other sees it."""

    scores: Column
    """Different for each living fighter, and 0 for the dead."""
    wanted: Column
    """The score of the one who is attacked, or -1, which nobody has."""

    @classmethod
    def at_best(cls, scores: Column, attacking: Column) -> "_Aim":
        best = when(attacking, np.maximum.reduce(scores, axis=0))
        return cls(scores, best - as_number(best == 0))


def _aim(view: View, tactics: dict[Any, list[int]], own: int, attacking: Column, lot: Column) -> _Aim:
    fight, foes = view.fight, view.fight.sides[1 - own]
    lot = when(attacking, lot) if np.ndim(lot) else 0  # otherwise it was drawn for a side of another size
    (tactic, _), *others = tactics.items()
    preference = _preference(view, tactic, foes, lot)
    for tactic, users in others:
        preference = either(anyone(view["actor"][users]), _preference(view, tactic, foes, lot), preference)
    alive, count = view.alive[foes], foes.stop - foes.start
    order = _tie_breaks(count, fight.most_wounds)
    trials = max(preference.shape[-1], alive.shape[-1])
    scores = np.empty((count, trials), np.promote_types(order.dtype, preference.dtype))
    np.multiply(preference, count, out=scores, dtype=scores.dtype)
    scores += order
    scores *= as_number(alive)
    return _Aim.at_best(scores, attacking)


@cache
def _tie_breaks(count: int, most_wounds: int) -> Column:
    """Higher for those listed first, in a type that holds any score."""
    return np.arange(count, 0, -1, dtype=narrowest((max(most_wounds, count) + 1) * count + 1))[:, None]


def _marked(aims: Sequence[_Aim]) -> Column:
    red, blue = aims
    trials = max(len(red.wanted), len(blue.wanted), red.scores.shape[-1])
    mask = np.empty((len(red.scores) + len(blue.scores), trials), bool)
    np.equal(*red, out=mask[: len(red.scores)])
    np.equal(*blue, out=mask[len(red.scores) :])
    return mask


def _caught(aims: Sequence[_Aim], bystanders: int, blast: Column) -> Column:
    """1 for the next enemy in the actor's preference, 2 for the one after, and so on."""
    caught = np.zeros_like(_marked(aims), np.int8)
    for place in range(1, 1 + (0 if never(blast) else bystanders)):
        aims = [_Aim.at_best(when(scores < wanted, scores), blast) for scores, wanted in aims]
        caught += when(_marked(aims), place)
    return caught


def splashes(fight: Fight) -> int:
    """The most damage rolls that a blast makes beyond its target's. The last is its user's."""
    if not fight.arms.most("blast"):
        return 0
    enemies = max(side.stop - side.start for side in fight.sides)
    return int(min(fight.rules.blast_victims, enemies) - 1 + fight.arms.most("catches_user"))


def struck(state: State) -> Column:
    """Everyone whom the attack would harm."""
    return any_of(state["target"], state.get("caught", 0) > 0)
