"""A port worked out from what a game declares, where there is no plan."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from simlab._analysis.cases import prepare
from simlab._analysis.results import results_of
from simlab._analysis.spacing import thinned
from simlab._analysis.sweeps import with_candidates
from simlab._balance.porting import matchups
from simlab._balance.porting.converting import KEPT, Converter, Readings, keyed, within
from simlab._balance.porting.families import (
    Family,
    bare_game,
    families_in,
    family_name,
)
from simlab._balance.porting.fitting import moments
from simlab._balance.porting.matchups import Row, rows_name
from simlab._balance.porting.probing import Probe, Prober
from simlab._balance.porting.situations import Situation
from simlab._dice.die import Die
from simlab._errors import StudyError
from simlab._protocol.fields import Dice
from simlab._protocol.model import Clock
from simlab._study.axes import Axis
from simlab._study.schema import Key
from simlab._study.spec import Spec

_UNJUDGED = ("wounds_per_hit", "unfinished", "never_killed", "defender_wins", "both_dead")
_FIT_ROWS, _PROBE_TRIALS, _FIGHT_TRIALS = 24, 400, 4000
_FEW_VALUES = 4


@dataclass(frozen=True, eq=False)
class _Sample:
    """Rows of one analysis on which the roll can be made."""

    name: str
    spec: Spec
    rows: list[Row]
    distinct: list[Row]
    """A few of them whose figures differ, to fit by."""
    metrics: tuple[str, ...]


class HeldBack(NamedTuple):
    family: str
    wanted: int
    bound: int


class Derived:
    def __init__(self, study: Spec, die_key: Key, old: Die) -> None:
        self._old = old
        singles, fights = _analyses(study, die_key)
        self.spec = (singles or fights)[0]
        (dice,) = (own for own in families_in(self.spec, Dice) if own.name == family_name(die_key.setting))
        self._every_die = list(dice.members)
        # Where fighters have dice of their own, only those that roll the usual one change.
        self._die_keys = [
            key for key, die in dice.members.items() if die == next(iter(dice.members.values()))
        ]
        singles, fights = ([spec.with_changes(self.dice(old)) for spec in own] for own in (singles, fights))
        self._fitted = [
            sample
            for spec in singles
            for name, rows in matchups.single_rolls(spec)
            for sample in _sampled(name, spec, rows)
        ]
        long = [
            sample
            for spec in fights
            for sample in _sampled(rows_name(spec), _with_trials(spec, _PROBE_TRIALS), matchups.fights(spec))
        ]
        self._probes: dict[Family, tuple[Probe, Spec]] = {}
        self.left: dict[str, None] = {}
        self._probe(singles, self._fitted)
        self._free = list(self._probes)
        # A roll that always fails from 96 up shows only against a skill higher than that.
        self._probe(singles, list(self._other_values((-2, 2))))
        for sample in long:
            self._probe([sample.spec], [sample])
        names = (family.name for spec in (*singles, *fights) for family in families_in(spec))
        self.left |= dict.fromkeys(name for name in names if all(name != own.name for own in self._probes))
        if not self._probes:
            raise StudyError(
                f"no number of {study.ruleset.name!r} was found to be weighed against "
                f"{die_key.written} alone, so there is nothing to rescale; give names to the numbers in its "
                f"rules, as in {die_key.written} + actor.bonus >= tn, or list them in a plan for --plan"
            )
        self._fitted += self._other_values((-0.8, -0.4, 0.4, 0.8), _FEW_VALUES)
        self._judged = [
            *self._fitted,
            *(replace(each, spec=_with_trials(each.spec, _FIGHT_TRIALS)) for each in long),
        ]
        if not self._fitted:
            self._free = list(self._probes)
            self._fitted = [
                replace(each, spec=_with_trials(each.spec, 5 * _PROBE_TRIALS)) for each in long[:1]
            ]
        self._given = {family: self._given_values(family) for family in self._probes}
        self.situations = [self._situation(sample, sample.rows) for sample in self._judged]

    def dice(self, die: Die) -> dict[Key, Die]:
        return dict.fromkeys(self._die_keys, die)

    @property
    def before(self) -> dict[Key, int]:
        return {key: value for family in self._probes for key, value in family.members.items()}

    def numbers(self, new: Die) -> tuple[dict[Key, int], list[HeldBack], dict[str, dict[int, int]]]:
        """With the stand-ins' values. Then those that a bound held back, and other values by family."""
        values = {family: sorted({*family.members.values(), *own}) for family, own in self._given.items()}
        situations = [self._situation(sample, sample.distinct) for sample in self._fitted]
        converter = Converter(
            values, self._free, situations, self._old, new, self.dice(self._old), self.dice(new)
        )
        conversion, readings = converter.converted()
        elsewhere = {
            family.name: {old: conversion[family, old] for old in sorted(others)}
            for family, own in self._given.items()
            if (others := own - set(family.members.values()))
        }
        return keyed(conversion), list(_held_back(converter, readings)), elsewhere

    @property
    def weighed(self) -> list[str]:
        """The families that are weighed against the die."""
        return [family.name for family in self._probes]

    def _probe(self, specs: Sequence[Spec], samples: Sequence[_Sample]) -> None:
        """A family is settled by the first kind of analysis in which it matters."""
        settled = {*self.left, *(family.name for family in self._probes)}
        for spec in specs:
            known = settled | {family.name for family in self._probes}
            families = [family for family in families_in(spec) if family.name not in known]
            if rows := [row for sample in samples if sample.spec is spec for row in sample.distinct]:
                for name, probe in Prober(spec, self._old, self._every_die).verdicts(families, rows).items():
                    self.left[name] = None
                    if probe:
                        self._probes[probe.family] = probe, spec
                        del self.left[name]

    def _other_values(self, shares: Sequence[float], fewer_than: float = math.inf) -> Iterator[_Sample]:
        """Rows so many standard deviations from the game's own values: one TN says little about a curve."""
        spread = moments(self._old)[1]
        by_spec: dict[Spec, list[Row]] = {}
        for family in self._free:
            probe, spec = self._probes[family]
            if family.settings and len(own := set(family.members.values())) < fewer_than:
                (key,) = probe.start
                middle = (min(own) + max(own)) / 2
                near = {within(family, round(middle + share * spread)) for share in shares}
                rows = [probe.row | {key: value} for value in sorted(near - own)]
                by_spec.setdefault(spec, []).extend(rows)
        for spec, rows in by_spec.items():
            yield from _sampled(f"{rows_name(spec)} at other values", spec, rows) if rows else ()

    def _given_values(self, family: Family) -> set[int]:
        rows = (row for sample in self._judged for row in sample.rows)
        return {row[key] for row in rows for key in row if family.settings and _is_of(family, key)}

    def _situation(self, sample: _Sample, rows: Sequence[Row]) -> Situation:
        """Where a row gives a number that is ported, it takes the ported value."""
        owners = {
            key: family for row in rows for key in row for family in self._probes if _is_of(family, key)
        }
        if not owners:
            spec = sample.spec.with_axes([Axis.linked(rows)])
            return Situation(sample.name, spec, sample.metrics, None, 1, [], {})
        take, sources = [], dict[Key, Any]()
        for at, row in enumerate(rows):
            step = {
                key: owners[key].stand_in(value)
                if key in owners
                else replace(key, setting=f"{at} {key.setting}")
                for key, value in row.items()
            }
            take.append(step)
            sources |= {step[key]: value for key, value in row.items()}
        return Situation(sample.name, sample.spec, sample.metrics, None, 1, take, sources)


def _is_of(family: Family, key: Key) -> bool:
    return bool(family.settings) and not key.part and family_name(key.setting) == family.name


def _analyses(study: Spec, die_key: Key) -> tuple[list[Spec], list[Spec]]:
    """Those that roll the die: the ones that are over at once, and the simplest that repeat."""
    singles, fights = list[Spec](), list[Spec]()
    for name, analysis in study.ruleset.analyses.items():
        spec, reads = bare_game(study, name), analysis.reads
        rolled = reads is None or family_name(die_key.setting) in map(family_name, reads)
        if rolled and die_key.setting in spec.schema.settings and not spec.schema.squads:
            (fights if prepare(spec).groups[0].model.until else singles).append(spec)
    if not singles and not fights:
        raise StudyError(
            f"no rule of {study.ruleset.name!r} rolls {die_key.written}, so another would change nothing; "
            f"write its name in the rules, as in hit = {die_key.written} + actor.bonus >= tn"
        )
    return sorted(singles, key=lambda spec: spec.schema.analysis != "exchange"), fights[:2]


def _with_trials(spec: Spec, trials: int) -> Spec:
    """An exact fight may take minutes, so all but a time to kill are sampled."""
    quick = prepare(spec).groups[0].model.clock is Clock.TIME_TO_KILL
    engine = "auto" if quick else "montecarlo"
    return replace(spec, method=replace(spec.method, engine=engine, trials=trials, precision=None))


def _sampled(name: str, spec: Spec, rows: Sequence[Row]) -> Iterator[_Sample]:
    results = results_of(with_candidates(spec, rows))
    ends = np.isfinite(results.columns.get("ttk_mean", np.ones(len(rows))))
    usable: list[int] = np.flatnonzero(ends & results.usable).tolist()
    figures: Mapping[str, Any] = {
        metric: results.columns[metric][usable].astype(float)
        for metric, kind in results.kinds.items()
        if kind in ("rate", "mean") and metric not in _UNJUDGED
    }
    metrics = tuple(metric for metric, column in figures.items() if np.isfinite(column).all())
    if usable and metrics:
        alike = {
            tuple(figures[metric][at].round(12) for metric in metrics): rows[row]
            for at, row in reversed(list(enumerate(usable)))
        }
        distinct = thinned(list(reversed(alike.values())), _FIT_ROWS)
        yield _Sample(name, spec, [rows[row] for row in usable], distinct, metrics)


def _held_back(converter: Converter, readings: Readings) -> Iterator[HeldBack]:
    for family in (family for family, reading in readings.items() if reading != KEPT):
        wanted = [round(converter.ideal(readings[family], value)) for value in family.members.values()]
        furthest = max(wanted, key=lambda each: abs(within(family, each) - each))
        if (bound := within(family, furthest)) != furthest:
            yield HeldBack(family.name, furthest, bound)
