"""A section's study: its figures, worked out once, and the slices of them that are shown."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from simlab._analysis.cases import Prepared, prepare
from simlab._analysis.results import (
    distribution_of,
    distributions_in,
    kinds_in,
    results_of,
    swept_columns,
)
from simlab._analysis.sweeps import narrowed
from simlab._errors import StudyError, located, quoted, unknown
from simlab._output.cells import cell_text, native
from simlab._protocol.fields import Entry
from simlab._protocol.model import Clock
from simlab._protocol.names import folded
from simlab._report.section import Advance, Names
from simlab._report.solving import solved_in_slices
from simlab._report.words import Words
from simlab._study.goals import wanted_values
from simlab._study.rows import Rows, shown_value
from simlab._study.schema import Key, as_table, leaves
from simlab._study.spec import Spec
from simlab.plot._frames import unusable

Steps: TypeAlias = tuple[tuple[int, ...], ...]
"""For each axis, the steps that are kept."""

_PREPARED_ROWS = 64
_ROWS_PER_DUEL = 200


class Sweep:
    """`names` gives, by a swept key, a name for each step of that key's axis."""

    def __init__(self, spec: Spec, words: Words, names: Any = None) -> None:
        self.spec, self.words = spec, words
        self._rows = Rows(spec)
        self._names: dict[int, tuple[str, list[str]]] = {}
        self._frame: pd.DataFrame | None = None
        with located("names"):
            for path, given in leaves(as_table(names or {}, "names")):
                self._name_steps(".".join(path), given)

    @cached_property
    def everything(self) -> Steps:
        return tuple(tuple(range(len(axis.steps))) for axis in self.spec.axes)

    @cached_property
    def _sample(self) -> Prepared:
        few = self._rows.size <= _PREPARED_ROWS
        return prepare(self.spec if few else narrowed(self.spec, tuple((0,) for _ in self.spec.axes)))

    @cached_property
    def kinds(self) -> dict[str, str]:
        return kinds_in(self._sample)

    @cached_property
    def distributions(self) -> list[str]:
        return distributions_in(self._sample.groups[0].model)

    @cached_property
    def is_fight(self) -> bool:
        return Clock.FIGHT in self._sample.groups[0].model.metrics

    @property
    def cost(self) -> float:
        return self._rows.size if self.is_fight else self._rows.size / _ROWS_PER_DUEL

    @cached_property
    def keys(self) -> list[str]:
        """The swept columns. A named axis has just one."""
        return [name for place in range(len(self.spec.axes)) for name in self.columns_of(place)]

    def columns_of(self, place: int) -> list[str]:
        named = self._names.get(place)
        return [named[0]] if named else [key.written for key in self.spec.axes[place].keys]

    def key(self, written: str) -> str:
        return _among("swept key", written, self.keys)

    def metric(self, written: str) -> str:
        return _among(f"{self.spec.schema.analysis} metric", written, list(self.kinds))

    def column(self, written: str) -> str:
        return _among("column", written, [*self.keys, *self.kinds])

    def steps_where(self, where: Any) -> Steps:
        kept = list(self.everything)
        for path, value in leaves(as_table(where, "this")):
            place, key = self._axis_of(".".join(path))
            cells = [folded(cell_text(cell)) for cell in self._values(place, key)]
            named = [folded(name) for name in self._names.get(place, ("", []))[1]]
            chosen = set()
            for item in value if named and isinstance(value, list | tuple) else [value]:
                if isinstance(item, str) and folded(item) in named:
                    chosen.add(named.index(folded(item)))
                    continue
                for text in map(self._shown(key), wanted_values(key, item, self.spec.folder)):
                    if folded(text) not in cells:
                        raise StudyError(f"{key.written} is never {quoted(text)} here; add it to the sweep")
                    chosen |= {step for step, cell in enumerate(cells) if cell == folded(text)}
            kept[place] = tuple(step for step in kept[place] if step in chosen)
            if not kept[place]:
                raise StudyError("no row has all of these values; drop one")
        return tuple(kept)

    def steps_named(self, values: str, within: Steps) -> Steps:
        """The rows that have each of these swept values or names, as in "d6, long"."""
        kept = list(within)
        for value in filter(None, map(str.strip, values.split(","))):
            known: dict[str, tuple[int, int]] = {}
            for place, axis in enumerate(self.spec.axes):
                if len(kept[place]) > 1:
                    named = self._names.get(place)
                    names = named[1] if named else list(map(cell_text, self._values(place, axis.keys[0])))
                    known = {names[step]: (place, step) for step in kept[place]} | known
            place, step = known[_among("swept value", value, list(known))]
            kept[place] = (step,)
        return tuple(kept)

    def solve(self, advance: Advance = lambda amount: None) -> pd.DataFrame:
        if self._frame is None:
            slow = self.is_fight and self._rows.size > _PREPARED_ROWS
            frame = solved_in_slices(self.spec, advance) if slow else results_of(self.spec).frame()
            self._frame = self._named(frame, self.everything, np.arange(len(frame)))
        return self._frame

    def results(self, steps: Steps) -> pd.DataFrame:
        frame = self.solve()
        if steps == self.everything:
            return frame
        rows = np.arange(len(frame)).reshape([len(own) for own in self.everything])[np.ix_(*steps)]
        return frame.iloc[rows.ravel()].reset_index(drop=True)

    def distribution(self, steps: Steps, of: str) -> pd.DataFrame:
        spec = narrowed(self.spec, steps)
        frame, rows = distribution_of(spec, of).frame(), np.zeros(0, np.intp)
        if self._names:
            swept = swept_columns(Rows(spec))
            places = {cells: row for row, cells in enumerate(_as_text(swept.values()))}
            rows = np.array([places[cells] for cells in _as_text(frame[key] for key in swept)])
        return self._named(frame, steps, rows)

    def _named(self, frame: pd.DataFrame, steps: Steps, rows: Any) -> pd.DataFrame:
        for place, (column, names) in self._names.items():
            own = np.unravel_index(rows, [len(each) for each in steps])[place]
            frame = frame.drop(columns=[k.written for k in self.spec.axes[place].keys if k.written != column])
            frame[column] = [names[steps[place][at]] for at in own]
        frame.attrs |= {"axes": self.keys, "labels": dict(self.words.labels)}
        return frame

    def _name_steps(self, written: str, given: Any) -> None:
        place, key = self._axis_of(written)
        with located(written):
            names, count = Names().parse(given), len(self.spec.axes[place].steps)
            if len(set(filter(None, names))) != count or len(names) != count:
                raise StudyError(f"its axis has {count} values; give each one a name of its own")
        self._names[place] = key.written, names

    def _axis_of(self, written: str) -> tuple[int, Key]:
        found = {key.written: (at, key) for at, axis in enumerate(self.spec.axes) for key in axis.keys}
        return found[_among("swept key", written, list(found))]

    def _values(self, place: int, key: Key) -> list[Any]:
        along = tuple(own if at == place else (0,) for at, own in enumerate(self.everything))
        rows = Rows(narrowed(self.spec, along))
        return list(rows.flat(rows.shown(key)))

    def _shown(self, key: Key) -> Any:
        if isinstance(key.field, Entry):
            return self.spec.catalogs[key.field.table].name_of
        return lambda value: cell_text(shown_value(key.field, value))


def _as_text(columns: Iterable[Any]) -> Iterable[tuple[str, ...]]:
    """Rows that compare alike whether an unset key is None or, in a frame, NaN."""
    return zip(*(map(cell_text, column.tolist()) for column in columns), strict=True)


def _among(noun: str, written: str, known: Sequence[str]) -> str:
    for name in known:
        if folded(name) == folded(written):
            return name
    raise unknown(noun, written, known)


@dataclass(frozen=True, eq=False)
class View:
    """Some rows of a sweep."""

    frame: pd.DataFrame
    kinds: Mapping[str, str]
    words: Words

    @property
    def keys(self) -> list[str]:
        return list(self.frame.attrs["axes"])

    @cached_property
    def varying(self) -> list[str]:
        return [key for key in self.keys if len(self.levels(key)) > 1]

    @property
    def fixed(self) -> dict[str, Any]:
        return {key: self.levels(key)[0] for key in self.keys if key not in self.varying}

    def levels(self, key: str) -> list[Any]:
        cells = map(native, self.frame[key].tolist())
        return list({cell_text(cell): cell for cell in cells}.values())

    def groups(self, keys: Sequence[str]) -> dict[tuple[Any, ...], list[int]]:
        """The positions of the rows that share each combination of `keys`, in the order of the sweep."""
        found: dict[tuple[Any, ...], list[int]] = {}
        cells = [
            [None if cell != cell else native(cell) for cell in self.frame[key].tolist()] for key in keys
        ]
        for row in range(len(self.frame)):
            found.setdefault(tuple(column[row] for column in cells), []).append(row)
        return found

    def row(self, at: int, keys: Sequence[str]) -> dict[str, Any]:
        return {key: native(self.frame[key].iloc[at]) for key in keys}

    def estimates(self, metric: str) -> Any:
        """Three rows: the values and their intervals' ends. All are NaN where the weapon cannot be used."""
        ends = [name if name in self.frame else metric for name in (f"{metric}_low", f"{metric}_high")]
        found = np.array([self.frame[name].to_numpy(float) for name in (metric, *ends)])
        if metric != "usable":
            found[:, unusable(self.frame)] = np.nan
        return found

    def taking(self, rows: Sequence[int]) -> "View":
        return replace(self, frame=self.frame.iloc[list(rows)].reset_index(drop=True))

    def averaged(self, over: Sequence[str]) -> "View":
        """Each rate and mean, with equal weight on each value of these keys.

        The ends of intervals are averaged too. That errs on the wide side, as rows share their dice.
        """
        kept = [key for key in self.keys if key not in over]
        groups = list(self.groups(kept).values())
        frame = self.frame.iloc[[rows[0] for rows in groups]][kept].reset_index(drop=True)
        kinds = {name: kind for name, kind in self.kinds.items() if kind in ("rate", "mean")}
        for name in (metric + end for metric in kinds for end in ("", "_low", "_high")):
            values = self.frame[name].to_numpy(float)
            frame[name] = [values[rows].mean() for rows in groups]
        frame.attrs = self.frame.attrs | {"axes": kept}
        return View(frame, kinds, self.words)
