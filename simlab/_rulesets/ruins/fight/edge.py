"""Spending Edge: by a fighter's stated policy, or by the exact engine's choice."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from simlab._errors import StudyError
from simlab._protocol.columns import all_of, as_number, not_, when
from simlab._protocol.stages import Choice, Column, Stage, State, Step
from simlab._rulesets.ruins.fight.codes import ATTACK
from simlab._rulesets.ruins.fight.setup import Fight
from simlab._rulesets.ruins.fight.view import View, anyone, everyone, how_many

SPENDING = "spend on "
_ANSWER = "best answer"


@dataclass(frozen=True)
class _Situation:
    """Policies get wide integers, so that a designer's arithmetic cannot overflow."""

    _view: View
    _fighter: int

    @property
    def _foes(self) -> slice:
        return self._view.fight.sides[1 - self._view.fight.side_of[self._fighter]]

    @property
    def edge(self) -> Column:
        return self._view["edge"][self._fighter].astype(np.int64)

    @property
    def wounds(self) -> Column:
        return self._view["wounds"][self._fighter].astype(np.int64)

    @property
    def enemy_wounds(self) -> Column:
        return when(self._view.alive, self._view["wounds"])[self._foes].max(axis=0).astype(np.int64)

    @property
    def enemies(self) -> Column:
        return how_many(self._view.alive[self._foes]).astype(np.int64)

    @property
    def allies(self) -> Column:
        view = self._view
        return how_many(view.alive[view.fight.sides[view.fight.side_of[self._fighter]]]).astype(np.int64) - 1

    @property
    def threatened(self) -> Column:
        view = self._view
        free = all_of(view.alive, not_(view["owed"]))
        about_to = all_of(view["action"] == ATTACK, free, view.armed(everyone)["dodgeable"])
        return anyone(about_to[self._foes]) if np.ndim(about_to) else about_to


def spending(fight: Fight, use: str, offered: Callable[[View], Column], column: str) -> list[Step]:
    """Steps that put into `column` who spends a point on this use, among those to whom it is `offered`."""
    spenders = fight.may_spend(use)
    if not any(spenders):
        return []

    def open_to(view: View) -> Column:
        return fight.at_full_size("edge", all_of(offered(view), view["edge"] > 0))

    def wants(view: View, number: int) -> Column:
        if not spenders[number]:
            return False
        if number == fight.optimiser:
            return view[_ANSWER]
        answer = np.asarray(getattr(fight.policies[number], use)(_Situation(view, number)))
        if answer.dtype != bool or answer.ndim > 1:
            raise StudyError(f"an Edge policy's {use} must give true or false for each trial")
        return answer

    def spend(state: State) -> State:
        view = View(fight, state)
        answers = np.broadcast_arrays(*(np.atleast_1d(wants(view, n)) for n in range(fight.count)))
        spent = open_to(view) & np.stack(answers)
        return {column: spent, "edge": state["edge"] - as_number(spent)}

    paying = Stage(SPENDING + use.replace("_", " "), spend, forget=(_ANSWER,))
    best = fight.optimiser
    if best is None or not spenders[best]:
        return [paying]

    def describe(state: State) -> State:
        seen = _Situation(View(fight, state), best)
        return {"edge": seen.edge, "wounds": seen.wounds, "enemy_wounds": seen.enemy_wounds}

    return [
        Choice(use.replace("_", " "), _ANSWER, lambda state: open_to(View(fight, state))[best], describe),
        paying,
    ]
