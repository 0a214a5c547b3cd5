"""A check's chance of success against its TN, found by asking the check itself."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from simlab._analysis.results import Results, results_of
from simlab._analysis.sweeps import each_answer
from simlab._errors import StudyError
from simlab._protocol.fields import Number, Whole
from simlab._study.axes import Axis
from simlab._study.schema import Key
from simlab._study.spec import Spec

TIE = 1e-12
# How many TNs are tried at once: on each side of the usual one at first, and then in each gap.
_AT_ONCE = 32
_STRIDE = 8


@dataclass(frozen=True)
class Curve:
    """One character's chances, by ascending TN. A chance is 0 or 1 only if it is impossible or certain."""

    chances: dict[int, float]

    @property
    def direction(self) -> int:
        """1 if a higher TN is harder, -1 if it is easier, and 0 if it is each in turn, or neither."""
        steps = [a - b for a, b in pairwise(self.chances.values()) if abs(a - b) > TIE]
        return any(step > 0 for step in steps) - any(step < 0 for step in steps)

    @property
    def is_flat(self) -> bool:
        return max(self.chances.values()) - min(self.chances.values()) <= TIE

    def closest(self, wanted: float, *, or_sure: bool = False) -> int | None:
        """The TN that can both succeed and fail and is nearest to `wanted`. The easier wins a tie.

        `or_sure` lets a certain or impossible TN stand for a `wanted` of 1 or 0.
        """
        ordered = list(self.chances.items())[:: self.direction or 1]
        sure = [(tn, chance) for tn, chance in ordered if or_sure and chance == wanted and wanted in (0, 1)]
        candidates = sure or [(tn, chance) for tn, chance in ordered if 0 < chance < 1]
        if not candidates:
            return None
        least = min(abs(chance - wanted) for _, chance in candidates)
        best = max(chance for _, chance in candidates if abs(chance - wanted) <= least + TIE)
        alike = [tn for tn, chance in candidates if best - chance <= TIE and chance <= best]
        # Where a natural 1 always fails, endless easy TNs are alike; only the last of them is worth printing.
        return alike[-1] if alike[0] == ordered[0][0] else alike[0]

    def gaps(self, wanted: Sequence[float], or_sure: bool) -> Iterator[tuple[int, int]]:
        """The stretches of untried TNs that could hold a better answer."""
        chosen = {self.closest(chance, or_sure=or_sure) for chance in wanted}
        for (low, first), (high, last) in pairwise(self.chances.items()):
            crosses = any(min(first, last) <= chance <= max(first, last) for chance in wanted)
            if high - low > 1 and abs(first - last) > TIE and (crosses or chosen & {low, high}):
                yield low, high


class Curves:
    """A curve for each row of a check's sweep. TNs are tried as they are needed, for all rows at once."""

    def __init__(self, spec: Spec, key: Key, usual: int) -> None:
        assert isinstance(key.field, Whole | Number)
        # The same luck at every TN keeps a sampled curve from wavering.
        self._spec = replace(spec, method=replace(spec.method, engine="auto", common=True))
        self._key, self._low, self._high = key, int(np.ceil(key.field.low)), int(key.field.high)
        self._found: dict[int, list[float]] = {}
        self._tried = {usual}
        self.trials = 0
        """How many each chance rests on, if any had to be sampled."""
        self.first = self.ask([usual])
        self._try(range(usual - _AT_ONCE, usual + _AT_ONCE + 1))
        for side in (-1, 1):
            self._reach_out(usual, side)
        if any(curve.is_flat for curve in self.each):  # the strides may have passed over a narrow peak
            self._try(range(-_AT_ONCE, _AT_ONCE * _STRIDE))

    @property
    def each(self) -> list[Curve]:
        tns = sorted(self._found)
        by_row = zip(*(self._found[tn] for tn in tns), strict=True)
        return [Curve(dict(zip(tns, chances, strict=True))) for chances in by_row]

    def ask(self, tns: Sequence[int]) -> Results:
        results = results_of(self._spec.with_axes([*self._spec.axes, Axis.of(self._key, tns)]))
        chances = np.nan_to_num(results.columns[success_rate(results)]).reshape(-1, len(tns))
        self._found |= dict(zip(tns, chances.T.tolist(), strict=True))
        self.trials = max(self.trials, int(results.columns["trials"].max()))
        return results

    def settle(self, wanted: Sequence[float], *, or_sure: bool = False) -> list[Curve]:
        """The curves, with every TN that bears on the `wanted` chances."""
        while self._try(
            tn
            for curve in self.each
            for low, high in curve.gaps(wanted, or_sure)
            for tn in range(low, high, -((low - high) // _AT_ONCE))
        ):
            pass
        return self.each

    def _reach_out(self, usual: int, side: int) -> None:
        """Go further and further, until every row has become certain or impossible, or the TNs run out."""
        distance = _AT_ONCE
        while (end := (max if side > 0 else min)(self._found)) == usual + side * distance:
            if all(curve.chances[end] in (0, 1) and not curve.is_flat for curve in self.each):
                return
            distance *= _STRIDE
            self._try([min(max(usual + side * distance, self._low), self._high)])

    def _try(self, tns: Iterable[int]) -> bool:
        """Whether any were new. A TN that the rules refuse, by dividing by it for instance, is left out."""
        new = sorted({tn for tn in tns if self._low <= tn <= self._high} - self._tried)
        self._tried.update(new)
        each_answer(lambda some: [self.ask(some)] * len(some), new, lambda _: None)
        return bool(new)


def success_rate(results: Results) -> str:
    """The metric that says whether a check succeeds."""
    if not results.rates:
        raise StudyError('its check measures no chance; add a metric such as Rate("success_rate", ...)')
    return next((name for name in results.rates if name.startswith("success")), results.rates[0])
