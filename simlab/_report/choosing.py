"""What to show of a study that does not say, chosen from its metrics and its axes."""

import math
from collections.abc import Iterator
from typing import Any

from simlab._analysis.results import TURNS
from simlab._output.cells import is_number
from simlab._report.sweep import Sweep

_PRINTED_ROWS = 60
_TABLE_METRICS = 6
_PIVOT_COLUMNS = 8
_LINES = 24
_PANELS = 24
_BARS = 40
_SIDE_METRICS = ("wounds_per_hit", "both_dead", "unfinished", "never_killed", "tie_rate")


def chosen_shows(sweep: Sweep) -> list[dict[str, Any]]:
    metrics = [name for name, kind in sweep.kinds.items() if kind != "flag"]
    main = [name for name in metrics if name not in _SIDE_METRICS] or metrics
    # A linked axis goes by its first key, which need not tell its steps apart, so nothing is drawn over it.
    sizes = {sweep.columns_of(at)[0]: len(own) for at, own in enumerate(sweep.everything) if len(own) > 1}
    linked = any(len(sweep.columns_of(at)) > 1 for at, own in enumerate(sweep.everything) if len(own) > 1)
    rows = math.prod(sizes.values())
    shows: list[dict[str, Any]] = [{"say": metric} for metric in main[:3]]
    if rows <= _PRINTED_ROWS:
        starts = range(0, len(metrics), _TABLE_METRICS)
        shows += [{"table": metrics[start : start + _TABLE_METRICS]} for start in starts]
    elif main and not linked:
        narrow = [
            key for key, size in sizes.items() if size <= _PIVOT_COLUMNS and rows <= size * _PRINTED_ROWS
        ]
        shows += [{"table": main[0], "columns": key} for key in narrow[-1:]]
    if main and rows > 1:
        shows += _ranking(main[0], rows) if linked else _metric_plots(sweep, main, sizes)
    if rows <= _LINES:
        shows += _distribution_plots(sweep)
    return [*shows, {"data": "Every row"}]


def _ranking(metric: str, rows: int) -> list[dict[str, Any]]:
    return [{"plot": "ranking", "value": metric}] if rows <= _BARS else []


def _metric_plots(sweep: Sweep, main: list[str], sizes: dict[str, int]) -> list[dict[str, Any]]:
    rows = math.prod(sizes.values())

    def spans(*keys: str, most: int = _PANELS) -> bool:
        return all(key in sizes for key in keys) and rows <= most * math.prod(sizes[key] for key in keys)

    if "attacker_wins" in main and spans("attacker.weapon", "defender.weapon", most=4):
        return [{"plot": "win_matrix"}]
    if "success_rate" in main and spans("tn"):
        return [{"plot": "success_by_tn"}]
    numeric = [
        key.written
        for axis in sweep.spec.axes
        for key in axis.keys[:1]
        if key.written in sizes and all(is_number(step.get(key)) for step in axis.steps)
    ]
    if "hit_rate" in main and spans("range", "defender.cover") and sizes["range"] <= _PIVOT_COLUMNS:
        return [{"plot": "range_cover", "value": name} for name in ("hit_rate", "kill_rate") if name in main]
    if "range" in numeric and spans("range") and {"hit_rate", "expected_wounds"} <= {*main}:
        return [{"plot": "hit_rate"}, {"plot": "expected_wounds"}]
    if (x := max(numeric, key=sizes.__getitem__, default="")) and sizes[x] > 2 and spans(x):
        return [{"plot": "curve", "x": x, "y": metric} for metric in main[:2]]
    widest = sorted(sizes, key=lambda key: -sizes[key])[:2]
    if len(widest) == 2 and spans(*widest) and sizes[widest[0]] <= _PRINTED_ROWS:
        return [{"plot": "heat_map", "rows": widest[0], "columns": widest[1], "value": main[0]}]
    return _ranking(main[0], rows)


def _distribution_plots(sweep: Sweep) -> Iterator[dict[str, Any]]:
    if "wounds" in sweep.distributions:
        yield {"plot": "lethality"}
    if TURNS in sweep.distributions and (sweep.is_fight or "ttk_mean" in sweep.kinds):
        yield {"plot": "fight_length" if sweep.is_fight else "death_by_turn"}
