"""A look-up for the HTML page: pick a value of each key, and see the figures and the lethality curve."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from simlab import _limits as limits
from simlab._analysis.results import distribution_of
from simlab._dice.notation import parse_die
from simlab._document.model import Choice, Lookup, Note
from simlab._errors import StudyError, located
from simlab._output.cells import cell_text, is_number
from simlab._output.prose import figure, listed
from simlab._report.editions import own_die
from simlab._report.section import Advance, Content, Job, Kind, Names, Request
from simlab._report.shows import changed_settings
from simlab._report.sweep import Sweep, View
from simlab._report.tables import UNUSABLE, data_table
from simlab._study.axes import Axis
from simlab._study.rows import Rows
from simlab._study.spec import Spec

_TTK = "ttk"
_MOST_BARS = 100
_FAINTEST = 0.0005


def _read(request: Request) -> Job:
    spec, words, die = request.spec, request.words, own_die(request.spec)
    with located("dice"):
        dice = list(dict.fromkeys(parse_die(each).name for each in request.options.get("dice", ())))
        die_key = spec.ruleset.roles.get("die", "")
        if dice and (die is None or any(key.setting == die_key for key in spec.swept_keys)):
            raise StudyError("this needs a game with a die, and no die in the sweep; remove one")
    if not (spec.axes or dice) or any(len(axis.keys) > 1 for axis in spec.axes):
        raise StudyError('a look-up needs keys to choose from, each swept by itself, as in sweep.range = "*"')
    if any(len({str(step) for step in axis.steps}) < len(axis.steps) for axis in spec.axes):
        raise StudyError("a look-up offers each value once; take the repeats out of the sweep")
    limits.LOOKUP_ROWS.check(spec.row_count * max(len(dice), 1))
    own = Sweep(spec, words)
    with located("metric"):
        named = request.options.get("metric") or [name for name, kind in own.kinds.items() if kind != "flag"]
        later = [name for name in named if name.startswith(_TTK) and name not in own.kinds]
        metrics = [Sweep(_asking_ttk(spec), words).metric(n) if n in later else own.metric(n) for n in named]

    def build(advance: Advance) -> Content:
        ported, caution = request.editions.on_each(spec, dice) if dice else ({}, "")
        editions = [
            own.with_axes([Axis.of(spec.schema.key(die_key), [parse_die(name)]), *own.axes])
            for name, own in ported.items()
        ] or [spec]
        views = [_view(Sweep(each, words), later) for each in editions]
        view = replace(views[0], frame=pd.concat([each.frame for each in views], ignore_index=True))
        view.frame.attrs = views[0].frame.attrs
        curves = (
            [row for each in editions for row in _at_least(each)] if "wounds" in own.distributions else []
        )
        stride = math.ceil(max(map(len, curves), default=0) / _MOST_BARS) or 1
        keys = listed([words.lower(name, view.keys) for name in view.keys])
        text = f"Pick the {keys}."
        text += f" Each die has its own numbers, ported from {die}." if len(ported) > 1 else ""
        text += f" With {listed(changed)}." if (changed := changed_settings(own)) else ""
        lookup = Lookup(
            text,
            [_choice(view, name, spec) for name in view.keys],
            [words.label(name) for name in metrics],
            _rows(view, metrics),
            [curve[::stride] for curve in curves],
            stride,
            replace(data_table(view, f"Look-up: every {keys}"), name="look-up"),
        )
        cautions = [Note(caution, warning=True)] if caution else []
        return Content([lookup, *cautions, *map(Note, view.frame.attrs["notes"])])

    return Job(build, 10 + own.cost * max(len(dice), 1))


def _asking_ttk(spec: Spec) -> Spec:
    if _TTK not in spec.ruleset.analyses:
        raise StudyError(f"{spec.ruleset.name} has no time to kill; leave its metrics out")
    return spec.asking(_TTK).with_axes(spec.axes)


def _view(sweep: Sweep, later: Sequence[str]) -> View:
    """The sweep's figures, and beside them the `later` ones, of the time to kill."""
    frame, kinds = sweep.solve(), sweep.kinds
    if later:
        ttk = Sweep(_asking_ttk(sweep.spec), sweep.words)
        own = [
            name for name in ttk.solve().columns if name.removesuffix("_low").removesuffix("_high") in later
        ]
        frame, kinds = frame.assign(**ttk.solve()[own]), kinds | {name: ttk.kinds[name] for name in later}
    return View(frame, kinds, sweep.words)


def _rows(view: View, metrics: Sequence[str]) -> list[list[str]]:
    """A row in which the weapon cannot be used is empty."""
    columns = [
        [
            UNUSABLE if np.isnan(own).all() else figure(view.kinds[name], *own)
            for own in view.estimates(name).T.tolist()
        ]
        for name in metrics
    ]
    return [list(row) if set(row) != {UNUSABLE} else [] for row in zip(*columns, strict=True)]


def _at_least(spec: Spec) -> list[list[float]]:
    """For each row, the chance of at least 1, 2, 3... wounds, as far as it shows."""
    columns: Any = distribution_of(spec, "wounds").columns
    keys = [key.written for key in spec.swept_keys]
    starts = np.flatnonzero(np.any([columns[key][1:] != columns[key][:-1] for key in keys], axis=0)) + 1
    curves = []
    for values, chances in zip(
        *(np.split(columns[name], starts) for name in ("value", "probability")), strict=True
    ):
        tail = np.bincount(np.maximum(values, 0).astype(int), chances)[::-1].cumsum()[::-1][1:]
        curves.append(tail[tail >= _FAINTEST].round(4).tolist())
    return curves


def _choice(view: View, key: str, spec: Spec) -> Choice:
    """It opens at the game's own value, if that is among them."""
    words, levels = view.words, view.levels(key)
    is_range = key == words.roles.get("range")
    options = [words.value(key, each) if is_range and is_number(each) else cell_text(each) for each in levels]
    usual = Rows(spec.with_axes([])).shown(spec.schema.key(key)).item(0)
    return Choice(words.label(key, view.keys), options, levels.index(usual) if usual in levels else 0)


KIND = Kind({"dice": Names(), "metric": Names()}, _read, "", findings=0)
