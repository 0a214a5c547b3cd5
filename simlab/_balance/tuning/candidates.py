"""Trying many candidates in one run, and remembering how each did."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from simlab._analysis.cases import prepare
from simlab._analysis.results import Floats
from simlab._analysis.sweeps import each_answer, with_candidates
from simlab._balance.goals import Checks
from simlab._balance.tuning.space import Point, Space
from simlab._errors import StudyError
from simlab._study.spec import Spec

_ROWS_TOGETHER = 100_000
_CANDIDATES_TOGETHER = 2000


def batches(items: Sequence[Any], rows_each: int) -> Iterable[Sequence[Any]]:
    length = max(1, min(_CANDIDATES_TOGETHER, _ROWS_TOGETHER // rows_each))
    return (items[start : start + length] for start in range(0, len(items), length))


class Standing(NamedTuple):
    """Lower is better, field by field."""

    miss: float
    size: float
    changed: int
    off_centre: float
    point: Point


class Candidates:
    def __init__(self, checks: Checks, space: Space) -> None:
        self._whole = checks.spec
        self.checks, self.space = checks.needed(), space
        self.figures: dict[Point, Floats] = {}
        self.standings: dict[Point, Standing] = {}
        self.refused: dict[Point, str] = {}
        """The candidates that are bad input, and why."""

    def __len__(self) -> int:
        return len(self.standings) + len(self.refused)

    def new(self, points: Iterable[Point]) -> list[Point]:
        return [
            point
            for point in dict.fromkeys(points)
            if point not in self.standings and point not in self.refused
        ]

    def try_out(self, points: Iterable[Point]) -> None:
        spec = self.checks.spec
        for batch in batches(
            [point for point in self.new(points) if self._tables_hold(point)], spec.row_count
        ):
            try:
                self._run(batch)
            except StudyError:
                # If every candidate is sound, the error is the study's or the engine's, and is raised again.
                self._run(self._sound(spec, batch))

    def _run(self, points: Sequence[Point]) -> None:
        if not points:
            return
        checks, space = self.checks, self.space
        figures = checks.measured(with_candidates(checks.spec, list(map(space.values, points)))).figures[0]
        misses, off_centre = checks.misses(figures).sum(axis=1), checks.off_centre(figures).sum(axis=1)
        for point, own, miss, off in zip(points, figures, misses.tolist(), off_centre.tolist(), strict=True):
            self.figures[point] = own
            # Rounded, so that float noise does not break a tie.
            self.standings[point] = Standing(
                float(f"{miss:.9g}"), space.size(point), len(space.changes(point)), round(off, 9), point
            )
        if self._whole.row_count > checks.spec.row_count:
            self._drop_unsound([point for point in points if not self.standings[point].miss])

    def _drop_unsound(self, points: Sequence[Point]) -> None:
        """An answer must also be good input on the rows that no goal looks at."""
        for batch in batches(points, self._whole.row_count):
            for point in set(batch) - set(self._sound(self._whole, batch)):
                del self.standings[point], self.figures[point]

    def _sound(self, spec: Spec, points: Sequence[Point]) -> list[Point]:
        """Those that are good input."""

        def prepared(some: Sequence[Point]) -> list[str | None]:
            prepare(with_candidates(spec, list(map(self.space.values, some))))
            return [None] * len(some)

        reasons = zip(points, each_answer(prepared, points, str), strict=True)
        self.refused |= {point: why for point, why in reasons if why is not None}
        return [point for point in points if point not in self.refused]

    def _tables_hold(self, point: Point) -> bool:
        """Ranges out of order can be most of a space, and this finds them far faster than splitting."""
        values = self.space.values(point)
        for table, catalog in self._whole.catalogs.items():
            if any(key.setting == table for key in self._whole.swept_keys):
                continue
            own = {key: value for key, value in values.items() if key.setting == table}
            try:
                changed = catalog.with_changes(own)
                for key in own:
                    changed[key.part[0]]
            except StudyError as error:
                self.refused[point] = str(error)
                return False
        return True

    def ranked(self) -> list[Standing]:
        return sorted(self.standings.values())
