"""What the checks share: the study, the plan, and what the ruleset offers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from simlab import _limits as limits
from simlab._analysis.cases import prepare
from simlab._analysis.results import Results, kinds_in, results_of
from simlab._balance.audit.findings import Finding
from simlab._balance.audit.grids import Floats, Grid, is_time
from simlab._dice.die import Die
from simlab._errors import StudyError, located, unknown
from simlab._output.numbers import label
from simlab._protocol.fields import Entry, Whole
from simlab._protocol.record import Record
from simlab._study.audit_plan import ATTACK, CHECK, FIGHT, Changes, Situation, plan_of
from simlab._study.axes import Axis
from simlab._study.rows import Rows
from simlab._study.schema import Key
from simlab._study.spec import Spec

WINS = "attacker_wins"
NO_AXIS = Axis((), ({},))
_MEASURES = ("ttk_mean", "kill_rate", "expected_wounds", "hit_rate")


class Unsupported(Exception):
    """Why a check cannot run on this ruleset or plan."""


@dataclass
class Outcome:
    """What one check gives. `clear` is said if it has no findings."""

    findings: list[Finding] = field(default_factory=list)
    clear: str = ""
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)


def table(columns: Mapping[str, Any], about: str, rates: Sequence[str] = ()) -> pd.DataFrame:
    frame = pd.DataFrame(columns)
    frame.attrs = {"about": about, "rates": list(rates)}
    return frame


def with_interval(name: str, value: Any, margin: Any) -> dict[str, Floats]:
    value = np.asarray(value, float)
    return {name: value, f"{name}_low": value - margin, f"{name}_high": value + margin}


def axis_of(mix: Sequence[Situation]) -> Axis:
    return Axis.linked([part.changes for part in mix])


def shares(mix: Sequence[Situation]) -> Floats:
    weights = np.array([part.weight for part in mix], float)
    return np.asarray(weights / weights.sum())


class Context:
    def __init__(self, spec: Spec) -> None:
        self.plan = plan_of(spec)
        self.spec, self.ruleset = replace(spec, axes=(), audit={}), spec.ruleset
        self.notes: dict[str, None] = {}
        self.sampled = False
        self._solved: dict[Any, Results] = {}
        self._metrics = {spec.schema.analysis: kinds_in(prepare(self.spec))}

    def asking(self, analysis: str) -> Spec:
        spec = self.spec.asking(analysis)
        if (analysis == CHECK) == (self.spec.schema.analysis == CHECK):
            return spec
        # A check and an attack may have keys of the same name, such as tn, that mean different things.
        die = self.ruleset.roles.get("die")
        return replace(
            spec, values={k: v for k, v in spec.values.items() if k == die or k.startswith("rules.")}
        )

    def metrics(self, analysis: str) -> Mapping[str, str]:
        if analysis not in self._metrics:
            known = analysis in self.ruleset.analyses
            self._metrics[analysis] = kinds_in(prepare(self.asking(analysis))) if known else {}
        return self._metrics[analysis]

    def need(self, analysis: str, metric: str) -> None:
        if metric not in self.metrics(analysis):
            raise Unsupported(f"{self.ruleset.name} has no {analysis} analysis with the metric {metric}")

    def grid(self, spec: Spec | str, axes: Sequence[Axis]) -> Grid:
        grid = Grid(self.asking(spec) if isinstance(spec, str) else spec, axes, self._solve)
        self.notes |= dict.fromkeys(grid.results.notes)
        self.sampled |= bool(grid["trials"].any())
        return grid

    def _solve(self, spec: Spec) -> Results:
        """Checks that ask for the same sweep share its results."""
        steps = tuple(tuple(frozenset(step.items()) for step in axis.steps) for axis in spec.axes)
        key = (
            spec.schema.analysis,
            spec.method,
            frozenset(spec.values.items()),
            *spec.catalogs.values(),
            steps,
        )
        if key not in self._solved:
            self._solved[key] = results_of(spec)
        return self._solved[key]

    def measure_name(self, metric: str) -> str:
        return f"kills per {self.plan.turn_name}" if is_time(metric) else label(metric).lower()

    def fits(self, analysis: str, axes: Sequence[Axis]) -> bool:
        """Whether an analysis has every key of these axes."""
        known = {*self.asking(analysis).schema.settings, *self.spec.catalogs}
        return all(key.setting in known for axis in axes for key in axis.keys)

    def case(self, analysis: str, changes: Changes) -> Record:
        """Every setting of one row."""
        record: Record = Rows(self.asking(analysis).with_changes(changes)).record().item(0)
        return record

    def role(self, name: str, analysis: str = ATTACK) -> Key | None:
        written = self.ruleset.roles.get(name)
        asked = self.ruleset.analyses.get(analysis)
        if not written or not asked or written not in asked.scenario:
            return None
        return self.asking(analysis).schema.key(written)

    @cached_property
    def weapon_key(self) -> Key:
        key = self.role("weapon")
        if not key or not isinstance(key.field, Entry):
            raise Unsupported(f"{self.ruleset.name} has no {ATTACK} analysis with a weapon role")
        return key

    @property
    def weapon_table(self) -> str:
        return str(getattr(self.weapon_key.field, "table", ""))

    @cached_property
    def weapons(self) -> list[Record]:
        catalog = self.spec.catalogs[self.weapon_table]
        limits.AUDIT_WEAPONS.check(len(self.plan.weapons or catalog.names))
        return [catalog[name] for name in self.plan.weapons or catalog.names]

    @property
    def names(self) -> list[str]:
        return [weapon.name for weapon in self.weapons]

    @property
    def weapon_axis(self) -> Axis:
        return Axis.of(self.weapon_key, self.names)

    @cached_property
    def costs(self) -> Floats:
        """NaN where a weapon has none."""
        given = [weapon.get("cost") for weapon in self.weapons]
        return np.array([cost if isinstance(cost, int | float) else np.nan for cost in given], float)

    @cached_property
    def lever(self) -> str | None:
        """The column of whole numbers that fixes change."""
        fields = self.ruleset.tables[self.weapon_table].fields
        return self.plan.lever or ("damage" if isinstance(fields.get("damage"), Whole) else None)

    def levered(self, weapon: Record, amounts: Sequence[int]) -> list[tuple[int, dict[Key, Any]]]:
        """For each amount that the lever can move by, its new value and the step that tries it."""
        if not self.lever or not isinstance(weapon[self.lever], int):
            return []
        key, steps = self.spec.schema.key(self.lever_key(weapon)), []
        for value in (weapon[self.lever] + amount for amount in amounts):
            if value >= min(0, weapon[self.lever]):
                try:
                    steps.append((value, {self.weapon_key: weapon.name, key: key.field.parse(value)}))
                except StudyError:  # past the column's bounds
                    continue
        return steps

    def lever_key(self, weapon: Record) -> str:
        return f"{self.weapon_table}.{weapon.name}.{self.lever}"

    def dice(self, analysis: str = ATTACK) -> tuple[Axis, list[str], int]:
        """The dice to try, smallest first; their names; and the place of the study's own."""
        key = self.role("die", analysis)
        own = Rows(self.asking(analysis))[key.setting].item(0) if key else None
        if not key or not isinstance(own, Die):
            return NO_AXIS, [""], 0
        by_name = {die.name: die for die in (*self.plan.dice, own)}
        names = sorted(by_name, key=lambda name: by_name[name].highest - by_name[name].lowest)
        return Axis.of(key, [by_name[name] for name in names]), names, names.index(own.name)

    @cached_property
    def on_die(self) -> str:
        _, names, own = self.dice()
        return f" on {names[own]}" if names[own] else ""

    @cached_property
    def measure(self) -> tuple[str, str]:
        """The analysis and the metric that weapons are ranked by."""
        axes = [axis_of(self.plan.situations), axis_of(self.plan.ways)]
        analyses = (ATTACK, "ttk", FIGHT)
        for metric in [self.plan.measure] if self.plan.measure else _MEASURES:
            if analysis := self.analysis_with(metric, analyses, axes):
                return analysis, metric
        if self.plan.measure:
            with located("audit.measure"):
                raise unknown("metric", self.plan.measure, {m: 0 for a in analyses for m in self.metrics(a)})
        raise Unsupported("no metric is known to rank by; name one as measure, under [audit]")

    def analysis_with(self, metric: str, analyses: Sequence[str], axes: Sequence[Axis]) -> str | None:
        """The first that measures this, and has the keys of these axes."""
        return next(
            (name for name in analyses if metric in self.metrics(name) and self.fits(name, axes)), None
        )
