"""Working out a study's rows. Many fights go a slice at a time, so that the progress bar moves."""

import numpy as np
import pandas as pd

from simlab._analysis.results import results_of, swept_columns
from simlab._analysis.sweeps import narrowed
from simlab._report.section import Advance
from simlab._study.rows import Rows
from simlab._study.spec import Spec

_MOST_SLICES = 64


def solved_in_slices(spec: Spec, advance: Advance) -> pd.DataFrame:
    """What `simlab.run` gives. `advance` is told of each row."""
    fitting = [place for place, size in enumerate(spec.shape) if 1 < size <= _MOST_SLICES]
    if not fitting:
        return results_of(spec).frame()
    lead = max(fitting, key=spec.shape.__getitem__)
    numbers, parts, notes = np.arange(spec.row_count).reshape(spec.shape), [], []
    for step in range(spec.shape[lead]):
        steps = [range(step, step + 1) if at == lead else range(size) for at, size in enumerate(spec.shape)]
        results = results_of(narrowed(spec, steps))
        parts.append(results.frame().drop(columns=results.axes).set_axis(numbers[np.ix_(*steps)].ravel()))
        notes += results.notes
        advance(len(parts[-1]))
    frame = pd.concat([pd.DataFrame(swept_columns(Rows(spec))), pd.concat(parts).sort_index()], axis=1)
    frame.attrs = {**results.frame().attrs, "notes": list(dict.fromkeys(notes))}
    return frame
