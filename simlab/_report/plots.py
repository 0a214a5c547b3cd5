"""A `plot` item of a plan: its options are those of the function in `simlab.plot`."""

import inspect
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from simlab import plot
from simlab._analysis.results import TURNS
from simlab._document.model import Block, Figure, Note
from simlab._errors import StudyError, located, unknown
from simlab._output.numbers import plural
from simlab._output.prose import listed
from simlab._protocol.fields import Boolean, Field, OneOf, Whole
from simlab._report.section import Names, Prose
from simlab._report.sentences import extremes
from simlab._report.sweep import Sweep, View

_MOST_PANELS = 24
_FEW_WEAPONS = 6
_BY_RANGE = ("range_cover", "hit_rate", "expected_wounds")
_OPTIONS: dict[str, Field] = {
    **dict.fromkeys(("x", "y", "value", "rows", "columns", "xlabel", "ylabel"), Prose()),
    **dict.fromkeys(("series", "panels", "label"), Names()),
    **dict.fromkeys(("turns", "wounds"), Whole(low=1, high=100_000)),
    "steps": OneOf(options=("pre", "mid", "post")),
    "ascending": Boolean(),
}


@dataclass(frozen=True)
class _Sort:
    title: str
    """Its caption, in which {} is the metric, and {turn} a step of the clock."""
    metric: str = ""
    keys: tuple[str, ...] = ()
    distribution: str = ""


_SORTS = {
    "curve": _Sort("{}"),
    "heat_map": _Sort("{}"),
    "ranking": _Sort("{}"),
    "hit_rate": _Sort("{} against range", "hit_rate", ("range",)),
    "expected_wounds": _Sort("{} against range", "expected_wounds", ("range",)),
    "range_cover": _Sort("{} by range and cover", "hit_rate", ("range", "defender.cover")),
    "success_by_tn": _Sort("{} against the target number", "success_rate", ("tn",)),
    "win_matrix": _Sort("{}", "attacker_wins", ("attacker.weapon", "defender.weapon")),
    "lethality": _Sort("The chance that one attack deals at least so many wounds", distribution="wounds"),
    "death_by_turn": _Sort("The chance that the target is dead by each {turn}", distribution=TURNS),
    "fight_length": _Sort("The {turn} on which a fight ends", distribution=TURNS),
}


def plot_name(written: Any) -> str:
    return str(OneOf(options=list(_SORTS)).parse(written))


def plot_fields(name: str) -> dict[str, Field]:
    return {key: _OPTIONS[key] for key in _keywords(name)}


def _keywords(name: str) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(getattr(plot, name)).parameters
    return {key: each for key, each in parameters.items() if each.kind is each.KEYWORD_ONLY}


@dataclass(frozen=True)
class Plot:
    name: str
    options: Mapping[str, Any]
    metric: str
    distribution: str

    @classmethod
    def checked(cls, name: str, given: Mapping[str, Any], sweep: Sweep) -> "Plot":
        sort, options = _SORTS[name], {}
        checks: dict[str, Callable[[str], str]] = {
            "x": sweep.column,
            "y": sweep.metric,
            "value": sweep.metric,
        }
        checks |= dict.fromkeys(("rows", "columns", "series", "panels", "label"), sweep.key)
        for key, parameter in _keywords(name).items():
            if key not in given and parameter.default is parameter.empty:
                raise StudyError(f"{key} is missing; a {name} plot needs it")
            if key in given:
                with located(key):
                    check, value = checks.get(key, lambda same: same), given[key]
                    options[key] = list(map(check, value)) if isinstance(value, list) else check(value)
        for key in sort.keys:
            if key not in sweep.keys:
                raise StudyError(f"a {name} plot needs {key} in the sweep")
        if sort.distribution:
            if sort.distribution not in sweep.distributions:
                raise unknown(
                    f"{sweep.spec.schema.analysis} distribution", sort.distribution, sweep.distributions
                )
            return cls(name, options, "", sort.distribution)
        metric = options.get("y") or options.get("value") or sort.metric
        metric = metric or next(name for name, kind in sweep.kinds.items() if kind != "flag")
        return cls(name, options, sweep.metric(str(metric)), "")

    @property
    def is_general(self) -> bool:
        """Whether its title leaves the axes unnamed."""
        return _SORTS[self.name].title == "{}"

    def title(self, view: View) -> str:
        return _SORTS[self.name].title.format(view.words.label(self.metric), turn=view.words.turn)

    def figures(self, view: View, caption: str) -> Iterator[Block]:
        """One figure, or several if there are more weapons than a page has panels."""
        view, flat = self._without_flat(view)
        if flat:
            caption += f" Left out, with one figure wherever they can be used: {listed(flat)}."
        pages = self._pages(view)
        for number, page in enumerate(pages, 1):
            own = caption if len(pages) == 1 else f"{caption} Part {number} of {len(pages)}."
            try:
                ax = getattr(plot, self.name)(view.words.drawn(page.frame), **self.options)
            except StudyError as error:  # the figures took long to find, and the rest of them are still good
                yield Note(f"This figure could not be drawn, as {error}. {own}", warning=True)
            else:
                yield Figure(ax, own, self._described(page), name=own.partition(". ")[0])

    def _without_flat(self, view: View) -> tuple[View, list[str]]:
        """Among many weapons, one on which range has no effect, as in melee, would get an empty panel."""
        key = view.words.roles.get("weapon", "")
        if self.name not in _BY_RANGE or key not in view.varying:
            return view, []
        values, groups = view.estimates(self.metric)[0], view.groups([key])
        flat = [name for name, rows in groups.items() if len(set(values[rows][~np.isnan(values[rows])])) < 2]
        if len(groups) <= _FEW_WEAPONS or len(flat) == len(groups):
            return view, []
        kept = sorted(row for name, rows in groups.items() if name not in flat for row in rows)
        return view.taking(kept), [str(name) for (name,) in flat]

    def _pages(self, view: View) -> list[View]:
        key = view.words.roles.get("weapon")
        if key not in view.varying or self.name not in (*_BY_RANGE, *_BY_VALUE):
            return [view]
        groups = list(view.groups([key]).values())
        size = math.ceil(len(groups) / math.ceil(len(groups) / _MOST_PANELS))
        pages = [groups[start : start + size] for start in range(0, len(groups), size)]
        return [view.taking([row for rows in page for row in rows]) for page in pages]

    def _described(self, view: View) -> str:
        shape = {
            "ranking": "Bar chart",
            **dict.fromkeys(("heat_map", "range_cover", "win_matrix"), "Heat map"),
        }
        keys = listed([view.words.lower(key, view.varying) for key in view.varying])
        start = f"{shape.get(self.name, 'Line chart')}{f', by {keys}' if keys else ''}."
        return (
            f"{start} {extremes(view, self.metric) if self.metric else _likeliest(view, self.distribution)}"
        )


_BY_VALUE = [name for name, sort in _SORTS.items() if sort.distribution]


def _likeliest(view: View, quantity: str) -> str:
    chances, values = view.frame["probability"].to_numpy(), view.frame["value"].to_numpy(float)
    modes = [values[rows][chances[rows].argmax()] for rows in view.groups(view.varying).values()]
    finite = sorted({int(mode) for mode in modes if math.isfinite(mode)})
    quantity = plural(view.words.turn) if quantity == TURNS else quantity
    if not finite:
        return f"The likeliest outcome is that the {quantity} never end."
    span = " to ".join(dict.fromkeys(map(str, (finite[0], finite[-1]))))
    start = "The" if all(map(math.isfinite, modes)) else "Where it is finite, the"
    return f"{start} likeliest number of {quantity} is {span}."
