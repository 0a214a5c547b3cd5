"""The interval of a sampled difference, and how easily luck could explain it."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simlab._engine.intervals import QUANTILES, Z95, Estimate, quantile
from simlab._engine.montecarlo import TURNS, Tally
from simlab._engine.playing import CUT_OFF

# With fewer trials than this behind a figure, a normal interval is too bold.
_FEW = 30
_SCORES = [step / 10 for step in range(100)]


class Side(NamedTuple):
    """One arm's figures. An exact arm has no tally."""

    estimates: Mapping[str, Estimate]
    tally: Tally | None = None


@dataclass(frozen=True)
class Difference:
    kind: str
    old: Estimate
    new: Estimate
    change: Estimate
    p_value: float
    """How often luck alone would show as much."""

    def is_within(self, precision: float) -> bool:
        """As for a study's rows, a mean's precision is relative to its size."""
        if self.kind == "quantile" or not math.isfinite(self.change.value):
            return True
        size = max(abs(self.old.value), abs(self.new.value)) if self.kind == "mean" else 1
        return (self.change.high - self.change.low) / 2 <= precision * (size or 1)


def paired_difference(name: str, kind: str, old: Side, new: Side, products: Any) -> Difference:
    """`products` are a `Pair`'s for this metric; a quantile has none."""
    if products is None:
        return unpaired_difference(name, kind, old, new)
    assert old.tally is not None
    before, after, trials = old.estimates[name], new.estimates[name], old.tally[TURNS].total()
    old_count, new_count = products[1, 1], products[3, 3]
    if not math.isfinite(before.value + after.value):
        # What can be tested is whether the trials that count, such as hits or kills, became more or fewer.
        discordant = old_count + new_count - 2 * products[1, 3]
        score = (new_count - old_count) / math.sqrt(discordant + Z95**2)
        return _unbounded(kind, before, after, _tail(score))
    old_mean, new_mean = Fraction(products[0, 1], old_count), Fraction(products[2, 3], new_count)
    # A trial's pull on a mean over the trials that count is (value - mean x counts) / their number.
    old_pull = np.array([1, -old_mean, 0, 0], object) / Fraction(old_count)
    new_pull = np.array([0, 0, 1, -new_mean], object) / Fraction(new_count)
    spread = float(old_count * _square(old_pull, products) + new_count * _square(new_pull, products))
    fewest = min(old_count, new_count)
    if fewest < _FEW or not spread:
        return unpaired_difference(name, kind, old, new)
    # Room for a few differing trials that were not seen, each as far apart as two unrelated trials.
    unseen = Z95**2 * max(spread, 1) / fewest**2
    variance = float(_square(new_pull - old_pull, products)) + unseen
    change, half = float(new_mean - old_mean), Z95 * math.sqrt(variance)
    reach = 1 if kind == "rate" else math.inf
    interval = Estimate(change, max(change - half, -reach), min(change + half, reach))
    return Difference(kind, before, after, interval, _tail(change / math.sqrt(variance + change**2 / trials)))


def unpaired_difference(name: str, kind: str, old: Side, new: Side) -> Difference:
    """From each side's own interval, by Newcombe's square-and-add. One side may be exact."""
    if kind == "quantile":
        return _quantile_difference(name, old, new)
    before, after = old.estimates[name], new.estimates[name]
    if not math.isfinite(before.value + after.value):
        return _unbounded(kind, before, after, _mixed_p_value(old, new, name))
    change = after.value - before.value
    below = math.hypot(after.value - after.low, before.high - before.value)
    above = math.hypot(after.high - after.value, before.value - before.low)
    # The score that would stretch this lopsided interval as far as zero, and no more than the trials allow.
    variance = max(below * above, below * above + (below - above) * change) / Z95**2
    fewest = min((side.tally.get(name) or side.tally[TURNS]).total() for side in (old, new) if side.tally)
    score = change / math.sqrt(variance + change**2 / fewest) if change else 0
    return Difference(kind, before, after, Estimate(change, change - below, change + above), _tail(score))


def real_changes(p_values: NDArray[np.float64], risk: float) -> NDArray[np.bool_]:
    """Holm's method: the chance that any flag at all is mere luck is at most `risk`."""
    order = np.argsort(p_values, kind="stable")
    flagged = np.empty(len(order), bool)
    flagged[order] = np.logical_and.accumulate(p_values[order] <= risk / np.arange(len(order), 0, -1))
    return flagged


def _square(weights: NDArray[Any], products: NDArray[Any]) -> Any:
    return weights @ products @ weights


def _tail(score: float) -> float:
    return math.erfc(abs(score) / math.sqrt(2))


def _unbounded(kind: str, old: Estimate, new: Estimate, p_value: float) -> Difference:
    """A difference in which a figure is infinite or undefined."""
    if old.value == new.value:
        return Difference(kind, old, new, Estimate(0, 0, 0), 1)
    change = Estimate(new.value - old.value, math.nan, math.nan)
    return Difference(
        kind, old, new, change, 1 if math.isnan(old.value) and math.isnan(new.value) else p_value
    )


def _mixed_p_value(old: Side, new: Side, name: str) -> float:
    """Of one exact and one sampled figure, where one is not finite."""
    if "never_killed" in old.estimates.keys() & new.estimates.keys() and name in ("ttk_mean", *QUANTILES):
        return unpaired_difference("never_killed", "rate", old, new).p_value
    # A sample proves that something can happen, but never that it cannot.
    sampled = old if old.tally else new
    return 1 if math.isnan(sampled.estimates[name].value) else 0


def _quantile_difference(name: str, old: Side, new: Side) -> Difference:
    """A quantile is a whole turn, so it has moved only if its two ranges do not meet."""

    def ranges(score: float) -> tuple[Estimate, Estimate]:
        return _quantile_range(name, old, score), _quantile_range(name, new, score)

    def meet(score: float) -> bool:
        before, after = ranges(score)
        return before.low <= after.high and after.low <= before.high

    before, after = ranges(Z95)
    p_value = 1.0 if meet(0) else _tail(_SCORES[bisect_left(_SCORES, True, key=meet) - 1])
    if not math.isfinite(before.value + after.value):
        return _unbounded("quantile", before, after, p_value)
    change = Estimate(after.value - before.value, after.low - before.high, after.high - before.low)
    return Difference("quantile", before, after, change, p_value)


def _quantile_range(name: str, side: Side, score: float) -> Estimate:
    """The turns between which the true quantile lies, to `score` standard errors."""
    if side.tally is None:
        return side.estimates[name]
    turns, level = side.tally[TURNS], QUANTILES[name]
    ended = Counter({turn: count for turn, count in turns.items() if turn >= 0})
    trials = turns.total()
    room = score * math.sqrt(level * (1 - level) / trials) + score**2 / trials / 2
    low, high = (quantile(ended, trials, level + step) for step in (-room, room))
    if low is None:
        cut_off = (ended.total() + turns[CUT_OFF]) / trials >= level - room
        low = max(ended, default=0) + 1 if cut_off else math.inf
    return Estimate(
        side.estimates[name].value, low if room < level else 0, math.inf if high is None else high
    )
