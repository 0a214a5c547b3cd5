"""Sampled figures checked against exact ones."""

import math
from itertools import product

import numpy as np
import pandas as pd

from simlab._analysis.results import results_of
from simlab._analysis.sweeps import narrowed
from simlab._document.model import Block, Finding, Note, Paragraph
from simlab._errors import StudyError, located
from simlab._output import numbers
from simlab._report.section import Advance, Content, Job, Kind, Prose, Request
from simlab._report.sweep import Sweep, View
from simlab._report.tables import text_table

_LEVEL = 0.95
_ALARM = 0.001
_NOISE = 1e-9
_PRINTED_ROWS = 12


def _read(request: Request) -> Job:
    spec, words = request.spec, request.words
    sweep = Sweep(spec.with_options(engine="exact"), words)
    with located("metric"):
        fit = [name for name, kind in sweep.kinds.items() if kind in ("rate", "mean")]
        metric = sweep.metric(request.options.get("metric", next(iter(fit), "")))
        if metric not in fit:
            raise StudyError(f"{metric} has no interval; name a rate or a mean")
    rate = sweep.kinds[metric] == "rate"

    def build(advance: Advance) -> Content:
        view = View(sweep.solve(), sweep.kinds, words)
        exact, parts = view.estimates(metric)[0], []
        # Rows that shared a seed would share their luck, and would hit or miss their intervals together.
        for number, steps in enumerate(product(*sweep.everything)):
            row = narrowed(sweep.spec, [[step] for step in steps])
            parts.append(
                results_of(row.with_options(engine="montecarlo", seed=spec.method.seed ^ number)).frame()
            )
            advance(1)
        sampled = pd.concat(parts, ignore_index=True)
        value, low, high = (sampled[metric + end].to_numpy(float) for end in ("", "_low", "_high"))
        inside = (low - _NOISE <= exact) & (exact <= high + _NOISE)
        # A certainty that is sampled as one tests nothing.
        tested = np.flatnonzero(
            np.isfinite(exact) & np.isfinite(value) & ~(np.isin(exact, (0, 1)) & (value == exact))
        )
        if not len(tested):
            return Content([Note(f"No row has a {words.lower(metric)} that chance could move.")])
        held, gaps = int(inside[tested].sum()), abs(value - exact)
        widest = numbers.format_difference(gaps[tested].max(), rate=rate).removeprefix("+")
        suspect = chance_of_at_most(held, len(tested)) < _ALARM
        text = (
            f"{words.label(metric)}: {held:,} of {len(tested):,} sampled margins hold the exact figure, "
            f"where honest sampling gives about {_LEVEL * len(tested):,.0f}. "
            f"That is {'too few to be' if suspect else 'within'} luck. The largest gap is {widest}, "
            f"with {sampled['trials'].max():,} trials a row and a different seed for each."
        )

        gist = f"{held:,} of {len(tested):,} sampled margins hold the exact figure, which is within luck."

        def table(rows: list[int], caption: str, *, data_only: bool) -> Block:
            columns = {key: view.frame[key].to_numpy()[rows] for key in view.varying}
            figures = {
                "exact": exact,
                "sampled": value,
                "sampled_low": low,
                "sampled_high": high,
                "inside": inside,
            }
            columns |= {name: column[rows] for name, column in figures.items()}
            formats = dict.fromkeys(("exact", "sampled"), "rate" if rate else "mean")
            return text_table(
                columns, caption, words, {"inside": "Within the margin"}, formats=formats, data_only=data_only
            )

        worst = sorted(tested.tolist(), key=lambda row: -gaps[row])[:_PRINTED_ROWS]
        some = f"the {len(worst)} largest gaps" if len(worst) < len(tested) else "the largest gap first"
        blocks = [
            Note(text, warning=True) if suspect else Paragraph(text),
            table(worst, f"{words.label(metric)}, exact and sampled: {some}.", data_only=False),
            table(tested.tolist(), f"{words.label(metric)}, exact and sampled", data_only=True),
        ]
        return Content(blocks, [Finding("The two engines.", text if suspect else gist)])

    return Job(build, sweep.cost + math.prod(map(len, sweep.everything)))


def chance_of_at_most(held: int, count: int) -> float:
    """That so few of `count` honest, independent intervals hold the truth."""
    from scipy.special import bdtr

    return float(bdtr(held, count, _LEVEL))


KIND = Kind({"metric": Prose()}, _read, "Sampling checked against exact figures", findings=0)
