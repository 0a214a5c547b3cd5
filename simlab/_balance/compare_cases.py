"""How each metric differs between one study and some variants of it. Equal cases are worked out once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simlab._analysis.cases import Prepared
from simlab._analysis.results import flags_in, kinds_in
from simlab._balance.compare_changes import Changes, exact_changes
from simlab._engine.differences import Difference, Side, real_changes, unpaired_difference
from simlab._engine.evaluation import Method, evaluate, needs_exact, solve_exactly, trials_in
from simlab._engine.intervals import Estimate
from simlab._engine.paired import Arm, Pair, sample_pairs
from simlab._engine.scheduling import current_runner
from simlab._engine.states import Index, spread_out
from simlab._engine.tasks import Cases
from simlab._errors import located

RISK = 0.01
"""The chance that a whole comparison calls any luck a change."""


@dataclass(frozen=True)
class Matched:
    """A variant, and which of its rows goes with which of the old study's."""

    new: Prepared
    old_rows: Index
    new_rows: Index


def changes_between(
    old: Prepared,
    variants: Sequence[Matched],
    metrics: Sequence[str],
    risk: float = RISK,
    first_round: int | None = None,
) -> list[Changes]:
    """Sampling takes the old study's seed, and the most trials and the finest precision that any asks for.

    A pair of cases that end alike in each of the `first_round` trials is played no further.
    """
    kinds = {
        name: kind for each in (old, *(v.new for v in variants)) for name, kind in kinds_in(each).items()
    }
    pool = _Pool({name: kinds[name] for name in metrics}, first_round)
    old_cases = pool.add(old)
    ends = [
        np.stack([old_cases[old.case_of_row[v.old_rows]], pool.add(v.new)[v.new.case_of_row[v.new_rows]]])
        for v in variants
    ]
    span = len(pool.homes)
    codes, place = np.unique(np.concatenate([end[0] * span + end[1] for end in ends]), return_inverse=True)
    methods = [each.rows.spec.method for each in (old, *(v.new for v in variants))]
    precision = min((method.precision for method in methods if method.precision), default=None)
    trials = max((method.trials for method in methods if method.trials), default=None)
    method = replace(methods[0], trials=trials, precision=precision)
    found = pool.compared(codes // span, codes % span, method, risk)
    return [found.take(rows) for rows in np.split(place, np.cumsum([end.shape[1] for end in ends])[:-1])]


@dataclass(frozen=True, eq=False)
class _Group:
    cases: Cases
    method: Method
    path: Any

    @property
    def exact_only(self) -> bool:
        return self.method.engine == "exact" or needs_exact(self.cases)


class _Pool:
    """The different cases of several studies, under one numbering."""

    def __init__(self, kinds: dict[str, str], first_round: int | None) -> None:
        self.kinds, self._first_round = kinds, first_round
        self.homes: list[tuple[_Group, int]] = []
        self._numbers: dict[Any, dict[tuple[Any, ...], int]] = defaultdict(dict)

    def add(self, prepared: Prepared) -> Index:
        """The number of each of a study's cases."""
        spec, numbers = prepared.rows.spec, []
        for cases in prepared.groups:
            group, size = _Group(cases, spec.method, spec.path), len(cases.numbers)
            own = dict(sorted(cases.own_columns.columns.items()))
            limit = cases.model.until and cases.turn_limit(spec.method.max_turns)
            known = self._numbers[cases.setup, limit, tuple(own)]
            starts = zip(*(spread_out(column, size).tolist() for column in own.values()), strict=True)
            for position, start in enumerate(starts if own else [()]):
                if start not in known:
                    known[start] = len(self.homes)
                    self.homes.append((group, position))
                numbers.append(known[start])
        return np.array(numbers, np.intp)

    def compared(self, olds: Index, news: Index, method: Method, risk: float) -> Changes:
        """Each pair of cases, as a row."""
        self._values = np.full((len(self.homes), len(self.kinds)), np.nan)
        self._solved = np.zeros(len(self.homes), bool)
        exact_only = np.array([group.exact_only for group, _ in self.homes])
        self._solve(olds)
        # Where the old case has to be sampled, so has the new one, to pair with it.
        self._solve(news[(olds != news) & (self._solved[olds] | exact_only[news])])
        self._read_flags(np.union1d(olds, news))
        found = exact_changes(self.kinds, self._values[olds], self._values[news])
        (sampled,) = (~(self._solved[olds] & self._solved[news])).nonzero()
        p_values, imprecise = np.full(found.changed.shape, np.nan), False
        pairs = {row: (int(olds[row]), int(news[row])) for row in sampled.tolist()}
        for row, engine, trials, differences in self._sample(pairs, method):
            if method.precision and trials == method.most_trials:
                imprecise |= not all(each.is_within(method.precision) for each in differences.values())
            found.engine[row], found.trials[row] = engine, trials
            for at, name in enumerate(self.kinds):
                if one := differences.get(name):
                    found.old[:, row, at], found.new[:, row, at] = one.old, one.new
                    found.difference[:, row, at], p_values[row, at] = one.change, one.p_value
        tested = ~np.isnan(p_values)
        found.changed[tested] = real_changes(p_values[tested], risk)
        return replace(found, capped=method if imprecise else None)

    def _groups(self, numbers: Iterable[int]) -> Iterator[tuple[_Group, Cases]]:
        by_group = defaultdict(list)
        for number in numbers:
            by_group[self.homes[number][0]].append(number)
        for group, own in by_group.items():
            some = group.cases.some([self.homes[number][1] for number in own])
            yield group, replace(some, numbers=np.array(own, np.intp))

    def _by_method(self, numbers: Iterable[int]) -> Iterable[tuple[tuple[Method, Any], list[Cases]]]:
        found = defaultdict(list)
        for group, cases in self._groups(numbers):
            found[group.method, group.path].append(cases)
        return found.items()

    def _solve(self, numbers: Index) -> None:
        for (method, path), groups in self._by_method(np.unique(numbers[~self._solved[numbers]]).tolist()):
            with located(path):
                answers, _ = solve_exactly(groups, method, current_runner())
            for solved, figures in answers.exact:
                self._solved[solved] = True
                for at, name in enumerate(self.kinds):
                    self._values[solved, at] = figures.get(name, np.nan)

    def _read_flags(self, numbers: Index) -> None:
        for _, cases in self._groups(numbers.tolist()):
            for name, holds in flags_in(cases).items():
                if name in self.kinds:
                    self._values[cases.numbers, list(self.kinds).index(name)] = holds

    def _arm(self, number: int) -> Arm:
        ((group, case),) = self._groups([number])
        return Arm(case, case.turn_limit(group.method.max_turns))

    def _sample(
        self, pairs: dict[int, tuple[int, int]], method: Method
    ) -> Iterator[tuple[int, str, int, dict[str, Difference]]]:
        """Each row's engine, trials and differences."""
        alone = {
            row: pair
            for row, pair in pairs.items()
            if pair[0] == pair[1] or any(self.homes[number][0].exact_only for number in pair)
        }
        arms = {
            row: (self._arm(old), self._arm(new)) for row, (old, new) in pairs.items() if row not in alone
        }
        alike = {}
        if self._first_round:
            first = _played(arms, replace(method, trials=self._first_round))
            alike = {row: pair for row, pair in first.items() if _never_differs(pair)}
        rest = {row: both for row, both in arms.items() if row not in alike}
        for row, pair in (alike | _played(rest, method)).items():
            yield row, "montecarlo", pair.trials, pair.differences(*arms[row])
        sides = self._sides(sorted({number for pair in alone.values() for number in pair}), method)
        for row, (old, new) in alone.items():
            before, after = sides[old], sides[new]
            trials = trials_in(before.tally or after.tally or {})
            shared = {name: kind for name, kind in self.kinds.items() if name in before.estimates}
            if old == new:
                yield row, "montecarlo", trials, {n: _same(k, before.estimates[n]) for n, k in shared.items()}
            else:
                found = {
                    name: unpaired_difference(name, kind, before, after)
                    for name, kind in shared.items()
                    if name in after.estimates
                }
                yield row, "mixed", trials, found

    def _sides(self, numbers: list[int], method: Method) -> dict[int, Side]:
        """The figures of cases that have no partner to be sampled with."""
        sides = {}
        for number in (number for number in numbers if self._solved[number]):
            values = zip(self.kinds, self._values[number].tolist(), strict=True)
            sides[number] = Side({name: Estimate(value, value, value) for name, value in values})
        for (own, path), groups in self._by_method([number for number in numbers if number not in sides]):
            sampling = replace(method, engine="montecarlo", max_turns=own.max_turns, common=True)
            with located(path):
                answers = evaluate(groups, sampling, current_runner())
            sides |= {number: self._arm(number).side(tally) for number, (_, tally) in answers.sampled.items()}
        return sides


def _played(arms: dict[int, tuple[Arm, Arm]], method: Method) -> dict[int, Pair]:
    return dict(zip(arms, sample_pairs(list(arms.values()), method, current_runner()), strict=True))


def _never_differs(pair: Pair) -> bool:
    """Whether the squared differences of each metric's values, and of the trials it counts, add up to 0."""
    return pair.old == pair.new and all(
        sums[old, old] + sums[new, new] == 2 * sums[old, new]
        for sums in pair.products.values()
        for old, new in ((0, 2), (1, 3))
    )


def _same(kind: str, figure: Estimate) -> Difference:
    """The very same case on both sides: there is nothing to test."""
    return Difference(kind, figure, figure, Estimate(0, 0, 0), np.nan)
