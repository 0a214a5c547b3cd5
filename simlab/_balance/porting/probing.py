"""Finding which numbers are weighed against the die.

Take every second face off the die. A bonus, an armour class or a critical threshold then matters only at
every second step, since the step between lands on a face that is gone. Damage, hit points and the size of a
pool still matter at every step.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from simlab._analysis.results import Marks, results_of
from simlab._analysis.spacing import thinned
from simlab._analysis.sweeps import each_answer, with_candidates
from simlab._balance.porting.families import Family
from simlab._balance.porting.matchups import Row
from simlab._dice.die import Die
from simlab._protocol.fields import Whole
from simlab._study.rows import Rows
from simlab._study.schema import Key
from simlab._study.spec import Spec

_ROWS_EACH, _NOISE, _MOST = 6, 1e-12, 0.6


@dataclass(frozen=True, eq=False)
class Probe:
    """One row at three neighbouring values of some keys."""

    family: Family
    row: Row
    start: dict[Key, int]

    @property
    def steps(self) -> list[Row]:
        return [self.row | {key: value + at for key, value in self.start.items()} for at in range(3)]


class Prober:
    def __init__(self, spec: Spec, die: Die, die_keys: Sequence[Key]) -> None:
        self.spec, self.die, self.die_keys = spec, die, die_keys
        self._sampled = False

    def verdicts(self, families: Sequence[Family], rows: Sequence[Row]) -> dict[str, Probe | None]:
        """For each family that matters on these rows: a probe that shows it trading off, or None."""
        probes = [probe for family in families for probe in self._probes(family, rows)]
        real = dict(zip(probes, self._moves(probes, {}), strict=True))
        live: dict[tuple[Family, tuple[Key, ...]], list[Probe]] = {}
        for probe in (probe for probe in probes if real[probe].any()):
            live.setdefault((probe.family, tuple(probe.start)), []).append(probe)
        # A range that matters only at the edge of a band is no modifier.
        steady = [
            thinned(both, _ROWS_EACH)
            for own in live.values()
            if 2 * len(both := [probe for probe in own if real[probe].all(axis=0).any()]) >= len(own)
        ]
        tested = [probe for own in steady for probe in own]
        combs = [self._moves(tested, dict.fromkeys(self.die_keys, comb)) for comb in _combs(self.die)]
        skips = {probe: [comb[at].sum(axis=0) for comb in combs] for at, probe in enumerate(tested)}
        passed = []
        for own in steady:
            counted = np.array([real[probe].all(axis=0) for probe in own])
            moves = np.array([skips[probe] for probe in own])
            alternating = counted & (moves == 1).any(axis=1)
            if self._sampled:  # where a step may pass unseen, both halves of the die must agree
                alternating &= (moves < 2).all(axis=1)
            enough = 2 * counted.sum(axis=0) >= len(own)
            if (enough & (alternating.sum(axis=0) > _MOST * counted.sum(axis=0))).any():
                passed.append(own)
        found: dict[str, Probe | None] = {family.name: None for family, _ in live}
        return found | {own[0].family.name: own[0] for own in reversed(self._direct(passed))}

    def _direct(self, passed: list[list[Probe]]) -> list[list[Probe]]:
        """Without those that only pick or multiply a modifier, as a level of cover does its penalty."""
        for family in dict.fromkeys(own[0].family for own in passed):
            if level := _levelled(family, self.die):
                others = [
                    probe
                    for own in passed
                    for probe in own
                    if probe.family is not family and not probe.family.name.startswith("rules.")
                ]
                moved = dict(zip(others, self._moves(others, level), strict=True))
                passed = [own for own in passed if any(p not in moved or moved[p].any() for p in own)]
        return passed

    def _probes(self, family: Family, rows: Sequence[Row]) -> list[Probe]:
        field = family.field
        assert isinstance(field, Whole)
        if field.high - field.low < 2:
            return []

        def probe(row: Row, values: Mapping[Key, int]) -> Probe:
            lowest = {key: min(max(value - 1, field.low), field.high - 2) for key, value in values.items()}
            return Probe(family, row, lowest)

        if not family.settings:
            return [probe(row, family.members) for row in rows]
        # One side at a time, since equal changes to both sides of an opposed roll cancel.
        table = Rows(with_candidates(self.spec, rows))
        return [
            probe(row, {key: value})
            for key in family.settings
            for row, value in zip(rows, table.flat(table.value_of(key)), strict=True)
            if value is not None
        ]

    def _moves(self, probes: Sequence[Probe], fixed: Mapping[Key, Any]) -> list[Marks]:
        """For each probe, whether each of its two steps changes each metric."""
        # A neighbouring value may be bad input, as a divisor of 0 or a place outside a list is.
        ask = partial(self._moves_in, self.spec.with_changes(fixed))
        return list(np.broadcast_arrays(*each_answer(ask, probes, lambda _: np.zeros((2, 1), bool))))

    def _moves_in(self, spec: Spec, probes: Sequence[Probe]) -> list[Marks]:
        results = results_of(with_candidates(spec, [step for probe in probes for step in probe.steps]))
        names = [name for name, kind in results.kinds.items() if kind in ("rate", "mean")]
        figures = results.figures(names).reshape(len(probes), 3, -1)
        moved = ~np.isclose(figures[:, 1:], figures[:, :-1], _NOISE, _NOISE, equal_nan=True)
        # In a sample any one metric may stay level by chance, so they are taken together.
        if (sampled := results.columns["trials"].reshape(len(probes), 3).any(axis=1)).any():
            self._sampled = True
            moved[sampled] = moved[sampled].any(axis=2, keepdims=True)
        return list(moved)


def _combs(die: Die) -> list[Die]:
    """The die with only its even results, and with only its odd ones. Each is given at least two."""
    combs = []
    for odd in (0, 1):
        kept = {
            value: weight for value, weight in zip(die.values, die.weights, strict=True) if value % 2 == odd
        }
        if len(kept) == 1:
            kept |= {value - 2: weight for value, weight in kept.items()}
        combs += [Die.weighted(f"half {odd + 1} of {die.name}", kept)] if kept else []
    return combs


def _levelled(family: Family, die: Die) -> dict[Key, int]:
    """Values that take a list of the rules, or a small modifier of theirs, out of play."""
    values = list(family.members.values())
    field = family.field
    assert isinstance(field, Whole)
    if all(len(key.part) == 1 for key in family.members):
        return dict.fromkeys(family.members, sorted(values)[len(values) // 2])
    small = 2 * abs(values[0]) < die.mean and field.low <= 0 <= field.high
    return dict.fromkeys(family.members, 0) if family.name.startswith("rules.") and small else {}
