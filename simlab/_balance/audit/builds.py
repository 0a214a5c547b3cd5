"""The ranking of every legal build, and the choices that decide it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simlab._analysis.results import Floats, Marks
from simlab._balance.audit.context import WINS, Context, Unsupported
from simlab._balance.audit.doubts import Claim, Doubt, doubts, reweightings
from simlab._balance.audit.grids import ROUNDING, Quantity, ranks, widened
from simlab._protocol.builds import Builds
from simlab._study.audit_plan import CHECK, FIGHT
from simlab._study.axes import Axis
from simlab._study.rows import Rows
from simlab._study.schema import Key, assignments

SUCCESS = "success_rate"
DOMINANT, TRAP = "dominant", "trap"
_BEST_SHARE = 0.02
"""The best builds are this share of all, less any that tie with one left out."""
_NEARLY_ALL = 0.9
Characters = Mapping[str, NDArray[Any]]


class Contest:
    """Many characters in the plan's fights, or its checks. Those that come to one row are solved once."""

    def __init__(self, context: Context, analysis: str, builds: Builds, choices: Characters) -> None:
        spec, self._metric = context.asking(analysis), WINS if analysis == FIGHT else SUCCESS
        self.mix = context.plan.fights if analysis == FIGHT else context.plan.checks
        context.need(analysis, self._metric)
        steps: dict[frozenset[tuple[Key, Any]], tuple[int, dict[Key, Any]]] = {}
        self._rows = []
        for part in self.mix:
            case = context.case(analysis, part.changes)
            reading = builds.fight(case) if analysis == FIGHT else builds.check(part.uses, case.rules)
            first, kind_of = _kinds(choices, reading.choices)
            rows = []
            for character in first:
                written = reading.keys({name: int(choices[name][character]) for name in reading.choices})
                step = {**part.changes, **assignments(spec.schema, written, spec.folder)}
                rows.append(steps.setdefault(frozenset(step.items()), (len(steps), step))[0])
            self._rows.append(np.array(rows)[kind_of])
        self._grid = context.grid(spec, [Axis.linked([step for _, step in steps.values()])])
        weights = np.array([part.weight for part in self.mix])
        self.weight = weights.sum()
        self.by_part, margins = (each[np.array(self._rows)] for each in self._grid.estimates(self._metric))
        self.value, self.margin = (weights / self.weight @ each for each in (self.by_part, margins))

    def of(self, character: int) -> Quantity:
        return Quantity.over(
            self.mix, (self._grid.at([rows[character]], self._metric) for rows in self._rows)
        )


def _kinds(choices: Characters, names: Sequence[str]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first character of each kind, and each one's kind. Those of a kind agree on these choices."""
    kind = np.zeros(len(next(iter(choices.values()))), np.intp)
    for name in names:
        values, own = np.unique(choices[name], return_inverse=True)
        kind = np.unique(kind * len(values) + own, return_inverse=True)[1]
    return np.unique(kind, return_index=True)[1], kind


@dataclass(eq=False)
class Choice:
    words: str
    takers: Marks
    best_with: int
    best_without: int
    verdict: str = ""
    doubts: list[Doubt] = field(default_factory=list)
    """The changes under which the verdict fails."""


def _best_of(value: Floats) -> Marks:
    cut = len(value) - int(_BEST_SHARE * len(value)) - 1
    return np.asarray((value > np.partition(value, cut)[cut] + ROUNDING) | (value >= value.max() - ROUNDING))


class BuildRanking:
    def __init__(self, context: Context) -> None:
        builds, plan = context.ruleset.builds, context.plan
        if not builds:
            raise Unsupported(
                f"{context.ruleset.name} does not say how characters are built; "
                "a game file cannot, but a Python plug-in can, with Builds"
            )
        if not plan.fights and not plan.checks:
            raise Unsupported("no fights and no checks are listed; add some under a study's [audit]")
        columns = builds.legal(Rows(context.spec).record().item(0).rules)
        if not len(next(iter(columns.values()), ())):
            raise Unsupported("no build is legal under these rules")
        kinds = {"in_fights": (plan.fights, FIGHT), "in_checks": (plan.checks, CHECK)}
        self.contests = {
            name: Contest(context, own, builds, columns) for name, (mix, own) in kinds.items() if mix
        }
        weights = np.array([contest.weight for contest in self.contests.values()])
        self._shares = weights / weights.sum()
        self.value = self._shares @ [contest.value for contest in self.contests.values()]
        self.margin = self._shares @ [contest.margin for contest in self.contests.values()]
        self.ranks, self.best = ranks(self.value), _best_of(self.value)
        self.order = np.argsort(self.ranks, kind="stable")
        self.choices = []
        for name, column in columns.items():
            for value in np.unique(column)[::-1].tolist():
                takers = column == value
                if (words := builds.words(name, value)) and not takers.all():
                    first = (int(self.order[own[self.order].argmax()]) for own in (takers, ~takers))
                    self.choices.append(Choice(words, takers, next(first), next(first)))
        self._judge(context)

    def of(self, build: int) -> Quantity:
        pairs = zip(self.contests.values(), self._shares, strict=True)
        return sum((contest.of(build) * share for contest, share in pairs), Quantity())

    def name(self, build: int) -> str:
        return ", ".join(choice.words for choice in self.choices if choice.takers[build])

    def names(self) -> NDArray[np.object_]:
        names = np.full(len(self.value), "", object)
        for choice in self.choices:
            names[choice.takers] += f", {choice.words}"
        return np.array([name[2:] for name in names], object)

    def edge(self, choice: Choice) -> float:
        """How far the best build with a choice is ahead of the best without."""
        return float(self.value[choice.best_with] - self.value[choice.best_without])

    @staticmethod
    def _verdict(choice: Choice, value: Floats, best: Marks) -> str:
        share, edge = choice.takers[best].mean(), value[choice.takers].max() - value[~choice.takers].max()
        if share >= _NEARLY_ALL and edge > ROUNDING:
            return DOMINANT
        return TRAP if share <= (1 - _NEARLY_ALL) * choice.takers.mean() and edge < -ROUNDING else ""

    def _judge(self, context: Context) -> None:
        for choice in self.choices:
            luck = self.margin[[choice.best_with, choice.best_without]].sum() * widened(len(self.choices))
            if abs(self.edge(choice)) > luck:
                choice.verdict = self._verdict(choice, self.value, self.best)
        # What a dominant choice rules out says nothing new.
        dominant = [choice.takers for choice in self.choices if choice.verdict == DOMINANT]
        for choice in self.choices:
            if choice.verdict == TRAP and not all((choice.takers & each).any() for each in dominant):
                choice.verdict = ""
        judged = [choice for choice in self.choices if choice.verdict]
        mix = [part for contest in self.contests.values() for part in contest.mix]
        by_part = np.concatenate([contest.by_part for contest in self.contests.values()])
        for change in reweightings(mix):
            weights = np.array([part.weight * change.times(part) for part in mix])
            value = weights / weights.sum() @ by_part
            best = _best_of(value)
            for choice in judged:
                if self._verdict(choice, value, best) != choice.verdict:
                    choice.doubts.append(change)
        firm = [choice for choice in judged if not choice.doubts]
        edges = [(self.of(c.best_with) - self.of(c.best_without)) * np.sign(self.edge(c)) for c in firm]
        for choice, found in zip(firm, doubts(context, list(map(Claim, edges))), strict=True):
            choice.doubts += found
