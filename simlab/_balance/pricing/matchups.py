"""Pairs of forces of about equal price, and how their fights go."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from simlab import _limits as limits
from simlab._analysis.results import Floats, results_of
from simlab._balance.pricing.plan import Ground, PricePlan
from simlab._balance.skirmishes import BLUE, RED
from simlab._protocol.record import Record
from simlab._study.axes import Axis

Force: TypeAlias = tuple[tuple[int, int], ...]
"""How many fighters take each entry, which is given by its place in the plan's names."""
Matchup: TypeAlias = tuple[Force, Force]

EQUAL = 0.02
"""Forces are of equal price if they are this close."""
_FIGHTS, _FEWEST_TRIALS = 3000, 50
# With fewer situations than this, each is played from both sides. With more, the sides take turns.
_MANY_GROUNDS = 4
_TRIES = 40


@dataclass(frozen=True)
class Outcome:
    matchup: Matchup
    wins: float
    losses: float
    """The first force's, as shares of all the fights, by the situations' weights."""

    @property
    def share(self) -> float:
        """Of the fights that somebody won."""
        return self.wins / (self.wins + self.losses) if self.wins or self.losses else float("nan")

    @property
    def is_mixed(self) -> bool:
        return any(len(force) > 1 for force in self.matchup)

    @property
    def turned(self) -> "Outcome":
        """With the other force first."""
        return Outcome((self.matchup[1], self.matchup[0]), self.losses, self.wins)

    def has(self, entry: int) -> bool:
        return any(kind == entry for force in self.matchup for kind, _ in force)


def head_counts(outcomes: Sequence[Outcome], entries: int) -> Floats:
    """As [side, match-up, entry]."""
    counts = np.zeros((2, len(outcomes), entries))
    for at, each in enumerate(outcomes):
        for side, force in enumerate(each.matchup):
            for entry, fighters in force:
                counts[side, at, entry] += fighters
    return counts


@cache
def _counts(size: int, kinds: tuple[int, int]) -> NDArray[np.int64]:
    """As [option, side, kind]. From half of `size` to twice it on a side, or one against a crowd."""
    most = limits.FIGHTERS.most
    # Each pair of sizes is a model to build, so large forces come in steps.
    sizes = list(product(range(size // 2, 2 * size + 1, 1 + size // 6), repeat=2))
    crowds = [(1, many) for many in (*range(size, 2 * size + 2), 12, 16, most) if size <= many <= most]
    sizes = list(dict.fromkeys([*sizes, *crowds, *(pair[::-1] for pair in crowds)]))
    return np.array(
        [
            [(one - first, first), (other - second, second)]
            for one, other in sizes
            for first in (range(1, one) if kinds[0] > 1 else [0])
            for second in (range(1, other) if kinds[1] > 1 else [0])
        ]
    )


def even_matchups(
    entry: int,
    others: Sequence[int],
    kinds: tuple[int, int],
    prices: Floats,
    size: int,
    random: np.random.Generator,
) -> Iterator[tuple[float, Matchup]]:
    """Random match-ups whose first force has the entry, each with the relative gap between its two prices.

    `kinds` is how many different entries each force has.
    """
    counts, others = _counts(size, kinds), [other for other in others if other != entry]
    for _ in range(_TRIES if others else 0):
        drawn = np.resize(random.permutation(others), 3)
        entries = np.array([[entry, drawn[1]], [drawn[0], drawn[2] if len(others) > 2 else entry]])
        totals = (counts * prices[entries]).sum(axis=2)
        gaps = abs(np.log(totals[:, 0] / totals[:, 1]))
        best = int(np.argmin(np.maximum(gaps, EQUAL) - random.uniform(0, 1e-6, len(gaps))))
        first, second = (
            tuple(sorted((kind, count) for kind, count in zip(*side, strict=True) if count))
            for side in zip(entries.tolist(), counts[best].tolist(), strict=True)
        )
        if first != second:
            yield float(gaps[best]), (first, second)


def is_new(matchup: Matchup, seen: set[Matchup]) -> bool:
    """Whether it has not been seen, either way round. From then on, it has."""
    was_seen = matchup in seen or matchup[::-1] in seen
    seen.add(matchup)
    return not was_seen


def played(plan: PricePlan, matchups: Sequence[Matchup], stage: int) -> list[Outcome]:
    """All in one run. Each `stage` has luck of its own."""
    if not matchups:
        return []
    spec, grounds = plan.spec, plan.grounds
    if len(grounds) < _MANY_GROUNDS:
        grounds = [ground for ground in grounds for _ in range(2)]
    swapped = np.add.outer(np.arange(len(matchups)), np.arange(len(grounds))) % 2 == 1

    def step(matchup: Matchup, ground: Ground, is_swapped: bool) -> dict[Any, Any]:
        squads = (
            tuple(Record({**ground.fighter, plan.key: plan.names[at], "count": count}) for at, count in force)
            for force in matchup
        )
        sides = map(spec.schema.key, (BLUE, RED) if is_swapped else (RED, BLUE))
        return {**ground.scene, **dict(zip(sides, squads, strict=True))}

    steps = [step(matchups[one], grounds[at], flag) for (one, at), flag in np.ndenumerate(swapped)]
    method = replace(spec.method, seed=spec.method.seed ^ stage)
    if not method.precision:
        method = replace(method, trials=max((method.trials or _FIGHTS) // len(grounds), _FEWEST_TRIALS))
    columns = results_of(replace(spec, method=method).with_axes([Axis.linked(steps)])).columns
    red, blue = (columns[f"{side}_wins"].reshape(swapped.shape) for side in (RED, BLUE))
    weights = [ground.weight for ground in grounds]
    wins, losses = (
        np.average(np.where(swapped, *pair), axis=1, weights=weights).tolist()
        for pair in ((blue, red), (red, blue))
    )
    return list(map(Outcome, matchups, wins, losses))
