"""Plots of a `simlab.distribution` frame. A value of infinity means never, and NaN means cut off."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from simlab._engine.intervals import wilson
from simlab._errors import StudyError
from simlab._limits import TURNS
from simlab._output.numbers import format_rate, plural
from simlab._output.prose import capital
from simlab.plot import _frames
from simlab.plot._arguments import plotting
from simlab.plot._bars import ranking
from simlab.plot._curve import curve
from simlab.plot._frames import Floats, Names

_NEGLIGIBLE = 1e-6
_SHOWN_SHARE = 0.99
_MOST_TURNS = 40
_MOST_POINTS = 1000


@dataclass(frozen=True)
class _Case:
    """The distribution of one row of the sweep."""

    keys: dict[str, object]
    values: Floats
    cumulative: Floats
    endless: float
    cut_off: float
    trials: int

    def at_most(self, limits: Floats) -> Floats:
        return self.cumulative[np.searchsorted(self.values, limits, side="right")]

    def known(self, turns: Floats) -> Floats:
        """1, or NaN for the turns after the point at which the count may have been cut off."""
        unknown = (self.cut_off > _NEGLIGIBLE) & (turns > self.values.max(initial=1))
        return np.where(unknown, np.nan, 1.0)

    def bulk(self) -> int:
        """The value by which nearly all the finite outcomes have come."""
        if not len(self.values):
            return 0
        return int(self.values[np.searchsorted(self.cumulative[1:], _SHOWN_SHARE * self.cumulative[-1])])


@plotting
def death_by_turn(
    frame: pd.DataFrame, ax: Axes | None = None, *, turns: int | None = None, panels: Names = None
) -> Axes:
    """The chance that the target is dead by each turn, up to `turns` (by default, 40 at the most)."""
    cases = _cases(frame, "turns", panels)
    grid = _grid(0, _last_turn(cases, turns))
    curves = _curves(cases, grid, lambda case: case.at_most(grid) * case.known(grid))
    xlabel = capital(_frames.turn_of(frame))
    ylabel = "Chance dead or out"
    return curve(curves, ax, x="value", y="chance", panels=panels, steps="post", xlabel=xlabel, ylabel=ylabel)


@plotting
def lethality(
    frame: pd.DataFrame, ax: Axes | None = None, *, wounds: int | None = None, panels: Names = None
) -> Axes:
    """The chance that one attack deals at least each number of wounds, up to `wounds`."""
    cases = _cases(frame, "wounds", panels)
    grid = _grid(1, max(2, *(case.bulk() + 1 for case in cases)) if wounds is None else wounds)
    curves = _curves(cases, grid, lambda case: case.cumulative[-1] - case.at_most(grid - 1))
    return curve(curves, ax, x="value", y="chance", panels=panels, xlabel="Wounds, at least", ylabel="Chance")


@plotting
def fight_length(
    frame: pd.DataFrame, ax: Axes | None = None, *, turns: int | None = None, panels: Names = None
) -> Axes:
    """The chance that a fight ends on each turn. Given a `simlab.run` frame, ranks its mean lengths."""
    turn = _frames.turn_of(frame)
    if "turns_mean" in frame.columns:
        return ranking(frame, ax, value="turns_mean", xlabel=f"Mean {plural(turn)}, in fights that end")
    cases = _cases(frame, "turns", panels)
    grid = _grid(1, _last_turn(cases, turns))
    curves = _curves(
        cases, grid, lambda case: (case.at_most(grid) - case.at_most(grid - 1)) * case.known(grid)
    )
    xlabel = f"{capital(turn)} on which the fight ends"
    unended = max(case.endless + case.cut_off for case in cases)
    if unended > _NEGLIGIBLE:
        share = format_rate(min(unended, 1 - _NEGLIGIBLE), decimals=0)
        xlabel += f"\nUnfinished fights are not shown: {share}{' at the most' if len(cases) > 1 else ''}."
    return curve(
        curves, ax, x="value", y="chance", panels=panels, steps="mid", xlabel=xlabel, ylabel="Chance"
    )


def _cases(frame: pd.DataFrame, kind: str, panels: Names) -> list[_Case]:
    _frames.require(
        frame, "value", "probability", source=f'the result of simlab.distribution(study, "{kind}")'
    )
    _frames.require(frame, *_frames.listed(panels))
    keys = [*_frames.listed(panels), *_frames.swept(frame, _frames.listed(panels))]
    all_values, all_chances = _frames.numbers_in(frame, "value"), _frames.numbers_in(frame, "probability")
    cases = []
    for rows in _frames.groups(frame, keys).values():
        values, chances = all_values[rows], all_chances[rows]
        finite = np.argsort(values)[np.isfinite(np.sort(values))]
        _frames.refuse_repeats(values[finite].tolist(), "value")
        cases.append(
            _Case(
                keys={key: frame[key].iloc[rows[0]] for key in keys},
                values=values[finite],
                cumulative=np.r_[0, np.cumsum(chances[finite])],
                endless=float(chances[np.isinf(values)].sum()),
                cut_off=float(chances[np.isnan(values)].sum()),
                trials=int(frame["trials"].iloc[rows[0]]) if "trials" in frame.columns else 0,
            )
        )
    return cases


def _last_turn(cases: list[_Case], turns: int | None) -> int:
    if turns is not None:
        TURNS.check(turns)
        return turns
    reach = [case.bulk() + 1 for case in cases]
    # One slow weapon should not squeeze the rest, but a plot of slow ones only must still show something.
    return max(3, min(max(reach), max(_MOST_TURNS, min(reach))))


def _grid(first: int, last: int) -> Floats:
    if last < 1:
        raise StudyError(f"a plot cannot stop at {last}; give 1 or more")
    return np.unique(np.linspace(first, last, min(last - first + 1, _MOST_POINTS)).round())


def _curves(cases: list[_Case], grid: Floats, chances_of: Callable[[_Case], Floats]) -> pd.DataFrame:
    parts = []
    for case in cases:
        chance = np.clip(chances_of(case), 0, 1)
        low, high = np.transpose([_interval(value, case.trials) for value in chance])
        keys = {key: [value] * len(grid) for key, value in case.keys.items()}
        parts.append(
            pd.DataFrame({**keys, "value": grid, "chance": chance, "chance_low": low, "chance_high": high})
        )
    curves = pd.concat(parts, ignore_index=True)
    curves.attrs["axes"] = tuple(cases[0].keys)
    return curves


def _interval(chance: float, trials: int) -> tuple[float, float]:
    if not trials or np.isnan(chance):
        return chance, chance
    return wilson(round(chance * trials), trials)[1:]
