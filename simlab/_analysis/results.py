"""A study's answers as columns of arrays. Only `frame` needs pandas."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from simlab._analysis.cases import Prepared, prepare
from simlab._analysis.tables import framed
from simlab._dice.die import Die
from simlab._engine.estimates import estimates, metric_kinds, sampled_distribution
from simlab._engine.evaluation import Answers, evaluate, trials_in
from simlab._engine.intervals import Estimate
from simlab._engine.scheduling import current_runner
from simlab._engine.tasks import Cases
from simlab._errors import located, unknown
from simlab._protocol.fields import Dice, Entry, Field, Squad
from simlab._protocol.model import Flag, Model
from simlab._study.rows import Rows
from simlab._study.spec import Spec

if TYPE_CHECKING:
    import pandas as pd

TURNS = "turns"
Floats = NDArray[np.float64]
Marks = NDArray[np.bool_]


@dataclass(frozen=True)
class Results:
    columns: dict[str, NDArray[Any]]
    axes: list[str]
    kinds: dict[str, str]
    """Each metric's kind: "rate", "mean", "quantile" or "flag"."""
    notes: list[str] = field(default_factory=list)
    """What a reader should be told about these figures."""
    units: dict[str, str] = field(default_factory=dict)
    """For labels: the game's words for a step of the clock ("turn") and for distances ("unit")."""

    @property
    def rates(self) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind == "rate"]

    @property
    def usable(self) -> Marks:
        """Whether each row's weapon can be used. A game need not say."""
        return (
            self.columns["usable"] if "usable" in self.kinds else np.ones(len(self.columns["trials"]), bool)
        )

    def ends(self, metric: str) -> list[NDArray[Any]]:
        """Its values and the ends of their intervals. One that has no interval is its own ends."""
        return [self.columns.get(name, self.columns[metric]) for name in _with_interval(metric)]

    def figures(self, metrics: Iterable[str]) -> Floats:
        """As [row, metric]."""
        return np.array([self.columns[name] for name in metrics], float).T

    def frame(self) -> pd.DataFrame:
        return framed(self.columns, axes=self.axes, rates=self.rates, notes=self.notes, **self.units)


def results_of(spec: Spec, wanted: Sequence[str] = ()) -> Results:
    """Every metric of every row; or, which may be quicker, only the flags and those `wanted`."""
    with located(spec.path):
        prepared = prepare(spec)
        answers = evaluate(prepared.groups, replace(spec.method, wanted=tuple(wanted)), current_runner())
    kinds = {
        name: kind
        for name, kind in kinds_in(prepared).items()
        if not wanted or name in wanted or kind == "flag"
    }
    swept = swept_columns(prepared.rows)
    by_case = _metric_columns(prepared, kinds, answers) | _method_columns(prepared, answers)
    columns = swept | {name: column.take(prepared.case_of_row) for name, column in by_case.items()}
    return Results(columns, list(swept), kinds, _notes(prepared.rows, answers), _units(spec))


def distribution_of(spec: Spec, name: str) -> Results:
    """The chance of each value of one quantity, in long form."""
    with located(spec.path):
        prepared = prepare(spec)
        for model in (group.model for group in prepared.groups):
            if name not in (offered := distributions_in(model)):
                raise unknown(f"{spec.schema.analysis} distribution", name, offered)
        answers = evaluate(prepared.groups, spec.method, current_runner(), name)
    found: dict[int, list[tuple[float, ...]]] = {}
    for numbers, distributions in answers.exact:
        for number, chances in zip(numbers.tolist(), distributions, strict=True):
            found[number] = [(value, chance, chance, chance) for value, chance in chances]
    for number, (case, tally) in answers.sampled.items():
        found[number] = [
            (value, *share) for value, share in sampled_distribution(case.model, tally, name).items()
        ]
    tables = [np.array(found[number], float) for number in range(prepared.case_count)]
    row = np.arange(prepared.rows.size).repeat([len(tables[case]) for case in prepared.case_of_row])
    values, *chances = np.concatenate([tables[case] for case in prepared.case_of_row]).T
    swept = swept_columns(prepared.rows)
    columns = {key: column.take(row) for key, column in swept.items()}
    columns["value"] = values.astype(np.int64) if np.isfinite(values).all() else values
    columns |= dict(zip(_with_interval("probability"), chances, strict=True))
    columns |= {
        key: column[prepared.case_of_row[row]] for key, column in _method_columns(prepared, answers).items()
    }
    return Results(
        columns, list(swept), {"probability": "rate"}, _notes(prepared.rows, answers), _units(spec)
    )


def _units(spec: Spec) -> dict[str, str]:
    return {"turn": spec.analysis.turn, "unit": spec.ruleset.unit}


def kinds_in(prepared: Prepared) -> dict[str, str]:
    return {name: kind for group in prepared.groups for name, kind in metric_kinds(group.model).items()}


def kinds_of(spec: Spec) -> dict[str, str]:
    """Each metric's kind, with nothing solved."""
    return kinds_in(prepare(spec))


def distributions_in(model: Model) -> list[str]:
    return [*model.distributions, *([TURNS] if model.until else [])]


def flags_in(cases: Cases) -> dict[str, Marks]:
    """These follow from how each case starts, so nothing is solved."""
    return {it.name: cases.starts.holds(it.value) for it in cases.model.metrics if isinstance(it, Flag)}


def swept_columns(rows: Rows) -> dict[str, NDArray[Any]]:
    keys = [key for axis in rows.spec.axes for key in axis.keys]
    return {key.written: np.require(rows.flat(_typed(rows.shown(key))), requirements="W") for key in keys}


def _typed(column: NDArray[np.object_]) -> NDArray[Any]:
    types = set(map(type, column.flat))
    for kind, allowed in ((bool, {bool}), (np.int64, {int}), (np.float64, {int, float})):
        if types <= allowed:
            return column.astype(kind)
    return column


def _with_interval(name: str) -> tuple[str, str, str]:
    return name, f"{name}_low", f"{name}_high"


def _metric_columns(prepared: Prepared, kinds: dict[str, str], answers: Answers) -> dict[str, NDArray[Any]]:
    count = prepared.case_count
    figures = {name: np.full((len(Estimate._fields), count), np.nan) for name in kinds}
    for numbers, solved in answers.exact:
        for name in solved.keys() & kinds.keys():
            figures[name][:, numbers] = solved[name]
    max_turns = prepared.rows.spec.method.max_turns
    for number, (case, tally) in answers.sampled.items():
        found = estimates(case.model, case.starts, tally, case.turn_limit(max_turns))
        for name in found.keys() & kinds.keys():
            figures[name][:, number] = found[name]
    for group in prepared.groups:
        for name, holds in flags_in(group).items():
            figures[name][:, group.numbers] = holds
    columns: dict[str, NDArray[Any]] = {}
    for name, kind in kinds.items():
        if kind in ("rate", "mean"):
            columns |= dict(zip(_with_interval(name), figures[name], strict=True))
        else:
            columns[name] = figures[name][0] == 1 if kind == "flag" else figures[name][0]
    return columns


def _method_columns(prepared: Prepared, answers: Answers) -> dict[str, NDArray[Any]]:
    trials = np.zeros(prepared.case_count, np.int64)
    for number, (_, tally) in answers.sampled.items():
        trials[number] = trials_in(tally)
    return {"engine": np.array(["exact", "montecarlo"], object)[(trials > 0).astype(int)], "trials": trials}


def reading_notes(rows: Rows) -> list[str]:
    """How the study's sheets, rules and dice were read."""
    spec, notes, told = rows.spec, dict[str, None](), rows.spec.notes
    for name, setting in spec.schema.settings.items():
        if isinstance(setting, Dice | Entry | Squad):
            for value in {id(value): value for value in rows[name].flat}.values():
                for die in _dice_in(spec, setting, value):
                    passed_over = die.remark and f"In {die.name}, {die.remark!r} is passed over."
                    # A sheet's note has told of its own cells.
                    if not any(die.note.rstrip(".") in note for note in told):
                        notes[die.note] = None
                    if not any(repr(die.remark) in note for note in told):
                        notes[passed_over] = None
    return [*told, *filter(None, notes | dict.fromkeys(spec.analysis.notes))]


def _dice_in(spec: Spec, setting: Field, value: Any) -> Iterator[Die]:
    """A setting's own die, or those of the entry or the fighters that it names."""
    records: Sequence[Any] = ()
    fields: Mapping[str, Field] = {}
    if isinstance(value, Die):
        yield value
    elif isinstance(setting, Squad):
        records, fields = value, setting.members
    # What a profile gives is among the fighter's own settings, unless the study has replaced it.
    elif isinstance(setting, Entry) and value is not None and setting.table != "profiles":
        catalog = spec.catalogs[setting.table]
        records, fields = [catalog[value] if isinstance(value, str) else value], catalog.table.fields
    for key, inner in fields.items():
        if isinstance(inner, Dice | Entry):
            for record in records:
                yield from _dice_in(spec, inner, record.get(key))


def _notes(rows: Rows, answers: Answers) -> list[str]:
    notes = reading_notes(rows)
    if answers.imprecise:
        method = rows.spec.method
        notes.append(
            f"Some rows reached the cap of {method.most_trials:,} trials before the precision of "
            f"{method.precision}; their intervals show what they did reach. Raise trials to go further."
        )
    return notes
