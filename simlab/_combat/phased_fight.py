"""Following the parts of a fight in phases, and laying them end to end."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import partial

import numpy as np

from simlab._combat import phases
from simlab._combat.fight import Fight
from simlab._combat.findings import ADDED, OPENING, PHASE, PLACE, SET, TURN_NUMBER, Span
from simlab._combat.following import Followed, Following
from simlab._combat.game import ENEMY
from simlab._combat.layout import STEP, Kept
from simlab._combat.moments import FOE, GOES, MORE, STANDING, Moment
from simlab._combat.roles import ACTOR, TARGET, of_role
from simlab._combat.scope import Scope
from simlab._protocol.model import narrowest
from simlab._protocol.stages import Play, Rows, Stage, State, Step
from simlab._rules.graph import Value

_MOMENT_OF = {"opening": "start_of_turn", "phase": "start_of_phase", "closing": "end_of_turn"}


class PhasedFollowing(Following):
    @property
    def kept(self) -> dict[str, Kept]:
        last = self.lineup.count - 1
        found = {name: it for name, it in super().kept.items() if name in (TURN_NUMBER, OPENING)}
        found |= dict.fromkeys((PLACE, FOE), Kept((0, last), np.arange(last + 1)[:, None]))
        return found | {STEP: Kept((0, last), None, False), PHASE: Kept((1, self.phases), None, False)}

    @property
    def phases(self) -> int:
        assert self.lineup.game.fight
        return self.lineup.game.fight.phases

    @property
    def splashes(self) -> list[str]:
        return [f"splash {name}" for name, action in self.lineup.game.actions.items() if action.on == ENEMY]

    @property
    def changes(self) -> dict[str, Span]:
        """The most that each column of changes can come to in one moment."""
        found, count = defaultdict[str, Span](lambda: (0, 0)), self.lineup.count
        for part in ("deed", *self.splashes):
            for name, value in self.parts[part].changed.items():
                if change := name.partition("|")[2]:
                    low, high = found[change]
                    added = low + count * min(value.low, 0), high + count * max(value.high, 0)
                    found[change] = added if change.startswith(ADDED) else (0, max(high, value.high))
        return dict(found)

    def _names(self) -> Iterator[str]:
        yield from ("layout", "start", "opening", "phase 1", "deed", *self.splashes, "settle", "closing")
        yield from (f"phase {number}" for number in range(2, self.phases + 1))
        yield from ("choice", "aim", "measures")

    def _is_telling(self, name: str) -> bool:
        return name not in ("choice", "aim", "measures") and (
            name == "phase 1" or not name.startswith("phase")
        )

    def _outdated_by(self, name: str) -> list[str]:
        later = {"deed": [*self.splashes, "settle"], "splash": ["settle"], "opening": ["measures"]}
        return later.get(name.partition(" ")[0], [])

    def _follow(self, name: str) -> Followed:
        kind, _, own = name.partition(" ")
        if kind in ("layout", "measures"):
            return super()._follow(name)
        giving: dict[str, Callable[[Scope], dict[str, Value]]] = {
            "deed": phases.deed,
            "splash": lambda scope: phases.splash(own, self.parts["deed"].changed, scope),
            "choice": phases.choice,
            "aim": phases.aim,
        }

        def build(scope: Scope) -> dict[str, Value]:
            if kind not in giving:
                return self._changed_by(partial(self._change, kind, own), kind, scope)
            self._enter(scope, kind)
            return giving[kind](scope)

        return Followed(*self.compiler.follow(build))

    def _change(self, kind: str, number: str, scope: Scope) -> None:
        if kind in ("start", "opening"):
            scope.uses.all |= self.for_a_turn
            self._restart(scope)
        if kind == "start":
            phases.start(scope)
        elif kind == "settle":
            phases.settle(self.changes, scope)
        else:
            phases.at(_MOMENT_OF[kind], self.phases if kind == "closing" else int(number or 1), scope)

    def _with_sources(self, columns: set[str]) -> set[str]:
        changes = {name for name in columns if name.startswith((ADDED, SET))}
        found = {of_role(role, name) for name in changes for role in (ACTOR, TARGET)}
        found |= {name.rpartition("|")[2] for name in columns}
        return {
            *columns,
            *found,
            FOE,
            GOES,
            STANDING,
            OPENING,
            *(MORE + it for it in self.lineup.game.actions),
        }


class PhasedFight(Fight):
    _following: PhasedFollowing

    @property
    def longest(self) -> int:
        return int(self._compiler.follow(phases.moments_of)[1].max()) + 1

    @property
    def depends_on_other_cases(self) -> bool:
        return True

    def _steps(self, length: int) -> list[Step]:
        following, programs = self._following, self.programs
        changes = {
            name: narrowest(max(-low, high))
            for name, (low, high) in following.changes.items()
            if name in self.live
        }
        splashes = {MORE + name.partition(" ")[2]: programs[name] for name in following.splashes}
        moment = Moment(
            len(self.lineup.members[0]),
            self.lineup.count,
            programs["choice"],
            programs["aim"],
            programs["deed"],
            {more: program for more, program in splashes.items() if more in programs["deed"].results},
            changes,
            one_by_one=self._compiler.teller is not None,
        )

        def start(state: State, _: int, play: Play) -> State:
            return play(programs["start"].steps, state, None, ()) if state[OPENING].any() else {}

        steps = [_beginning("start", {}), Rows(start), *self._part("opening", "opening")]
        for phase in range(1, following.phases + 1):
            steps += self._part(f"phase {phase}", f"phase {phase}")
            for number in range(length):
                steps.append(_beginning(f"phase {phase} moment {number}", {STEP: number, PHASE: phase}))
                steps += [Rows(moment), *programs["settle"].steps]
        steps += self._part("closing", "closing")
        return [*steps, Stage("", self._count_turn, forget=[STEP, PHASE, *changes, *following.for_a_turn])]


def _beginning(place: str, numbers: Mapping[str, int]) -> Step:
    columns = {name: np.full(1, number, np.int8) for name, number in numbers.items()}
    return Stage("", lambda _: columns, begins=place)
