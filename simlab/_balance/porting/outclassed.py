"""Weapons that a port's rounding brings level with a rival in the one thing that they had over it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from simlab._analysis.results import Floats, kinds_of
from simlab._analysis.sweeps import known_to
from simlab._balance.costs import cost_of, price_column
from simlab._balance.scenes import at_distances, figures_in, other_choices, role_key
from simlab._protocol.fields import Entry
from simlab._protocol.names import folded
from simlab._study.audit_plan import ATTACK, Changes
from simlab._study.axes import Axis
from simlab._study.spec import Spec

_MEASURES = ("hit_rate", "expected_wounds", "kill_rate")
_NOISE = 1e-9


@dataclass(frozen=True)
class Outclassed:
    weapon: str
    rival: str
    levelled: dict[str, tuple[int, int, int]]
    """By column: the weapon's old number, the rival's, and the new one of both."""
    cases: int
    led: int
    """In how many of the cases its attack was ahead on the old die. On the new one it is in none."""
    is_twin: bool
    """Whether the rival is never ahead either."""


def newly_outclassed(study: Spec, old: Changes, new: Changes) -> list[Outclassed]:
    """`old` and `new` are the keys to set for each die. Rivals are of one class, and cost no more."""
    spec = study.asking(ATTACK) if ATTACK in study.ruleset.analyses else None
    key = spec and role_key(spec, "weapon")
    if not spec or not key or not isinstance(key.field, Entry):
        return []
    before, after = (spec.with_changes(known_to(spec, changes)) for changes in (old, new))
    was, now = (side.catalogs[key.field.table] for side in (before, after))
    columns = dict.fromkeys(own.part[1] for own in new if own.setting == key.field.table)
    entries = {name: (was[name], now[name]) for name in now.names}
    suspects, price = {}, price_column(spec.ruleset, key.field.table)
    for (name, (one, one_now)), (rival, (other, other_now)) in permutations(entries.items(), 2):
        levelled = {
            column: (one[column], other[column], one_now[column])
            for column in columns
            if one[column] != other[column] and one_now[column] == other_now[column]
        }
        is_alike = folded(str(one.get("class"))) == folded(str(other.get("class")))
        if levelled and is_alike and (cost_of(other, price) or 0) <= (cost_of(one, price) or 0):
            suspects[name, rival] = levelled
    measures = [name for name in _MEASURES if name in kinds_of(spec)]
    places = [{}, *at_distances(spec, (cell for pair in suspects for cell in entries[pair[0]][1].values()))]

    def leads(side: Spec, scenes: Sequence[Changes]) -> dict[tuple[str, str], Floats]:
        """How far each suspect is ahead of its rival, as [case, measure]."""
        names = list(dict.fromkeys(name for pair in suspects for name in pair))
        figures = figures_in(side.with_axes([Axis.linked(places), Axis.of(key, names)]), scenes, measures)
        by_name = dict(zip(names, figures.reshape(-1, len(names), len(measures)).swapaxes(0, 1), strict=True))
        return {(name, rival): by_name[name] - by_name[rival] for name, rival in suspects}

    # Distance alone clears most suspects, and quickly.
    for scenes in (places[:1], [{}, *other_choices(after)]):
        if not suspects or not measures:
            return []
        left = leads(after, scenes)
        suspects = {pair: own for pair, own in suspects.items() if not (left[pair] > _NOISE).any()}
    found: dict[str, Outclassed] = {}
    for (name, rival), lead in (leads(before, scenes) if suspects else {}).items():
        led, gaps = int((lead > _NOISE).any(axis=1).sum()), left[name, rival]
        is_twin, cases = not (gaps < -_NOISE).any(), int(np.isfinite(gaps).all(axis=1).sum())
        if led and not (is_twin and rival in found) and (name not in found or found[name].is_twin > is_twin):
            found[name] = Outclassed(name, rival, suspects[name, rival], cases, led, is_twin)
    return list(found.values())
