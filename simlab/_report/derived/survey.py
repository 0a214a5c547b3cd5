"""Trying a game out, to learn which of its questions are worth a place in a short report."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from typing import Any, TypeAlias

import numpy as np

from simlab._analysis.results import kinds_of, results_of
from simlab._analysis.spacing import spread
from simlab._errors import StudyError
from simlab._output.cells import is_number
from simlab._protocol.fields import Boolean, Distance, Number, OneOf, Whole
from simlab._report.declared import entries_for, role_in
from simlab._report.edges import distances_of_note
from simlab._study.loading import Study
from simlab._study.rows import Rows
from simlab._study.spec import Spec

Section: TypeAlias = dict[str, Any]
ATTACKER, DEFENDER = "attacker.profile", "defender.profile"

MOST_WEAPONS = 12
_MOST_PROFILES = 8
_MOST_LEVELS = 8
_SEEN = 5e-4  # a smaller change is lost in rounding
_STRENGTHS = ("expected_wounds", "kill_rate", "hit_rate")


class Survey:
    def __init__(self, shared: Spec) -> None:
        self.game, self.spec = shared.ruleset, cache(shared.asking)
        self.kinds = cache(self._kinds)

    def _kinds(self, analysis: str) -> dict[str, str]:
        """Its metrics; none if the game lacks the analysis, or a default for one of its keys."""
        if analysis not in self.game.analyses:
            return {}
        try:
            Study(self.spec(analysis))
        except StudyError:
            return {}
        return kinds_of(self.spec(analysis))

    def having(self, analysis: str, *metrics: str) -> list[str]:
        return [name for name in metrics if name in self.kinds(analysis)]

    def role(self, analysis: str, role: str) -> str | None:
        return role_in(self.spec(analysis), role) if self.kinds(analysis) else None

    def entries(self, analysis: str, key: str | None) -> list[str]:
        return entries_for(self.spec(analysis), key) if self.kinds(analysis) else []

    def weapons(self, analysis: str) -> list[str]:
        return self.entries(analysis, self.role(analysis, "weapon"))

    def over_weapons(self, analysis: str, most: int = MOST_WEAPONS) -> Section:
        """The sweep of a section that compares weapons. It is empty if the analysis has none."""
        names = self.weapons(analysis)
        if not names:
            return {}
        chosen = "*" if len(names) <= most else spread(self._by_strength or names, most)
        return {"sweep": {self.role(analysis, "weapon"): chosen}}

    def weapons_left_out(self, analysis: str, most: int = MOST_WEAPONS) -> str:
        count = len(self.weapons(analysis))
        order = "from the strongest attack to the weakest" if self._by_strength else "through the table"
        return f"These are {most} of the {count:,} weapons, at even steps {order}." * (count > most)

    def profiles(self, analysis: str, key: str) -> list[str] | str:
        names = self.entries(analysis, key)
        return "*" if 0 < len(names) <= _MOST_PROFILES else spread(names, _MOST_PROFILES)

    def profiles_left_out(self, analysis: str, key: str) -> str:
        count = len(self.entries(analysis, key))
        text = f"These are {_MOST_PROFILES} of the {count:,} profiles, at even steps through the table."
        return text * (count > _MOST_PROFILES)

    def levels(self, analysis: str, key: str | None) -> list[Any]:
        """The values of a key that has few, such as cover. With no bounds: its default and the next few."""
        setting = self.spec(analysis).schema.settings[key] if key else None
        if isinstance(setting, Boolean):
            return [False, True]
        if isinstance(setting, OneOf):
            return spread(setting.options, _MOST_LEVELS)
        if not isinstance(setting, Whole):
            return []
        if setting.low > Whole.low and setting.high < Whole.high:
            return spread(range(setting.low, setting.high + 1), _MOST_LEVELS)
        first = setting.default or 0
        return list(range(first, min(first + 3, setting.high) + 1))

    def moved(self, study: Section, key: str, metrics: Sequence[str]) -> list[str]:
        """Those of the metrics that the key has an effect on. It is the last of the study's sweep."""
        spec = self.study(study)
        try:
            results = results_of(spec)
        except StudyError:  # the section will say why
            return list(metrics)
        assert spec.axes[-1].keys[0].written == key
        grids = {name: np.nan_to_num(results.columns[name]).reshape(-1, spec.shape[-1]) for name in metrics}
        usable = results.usable.reshape(-1, spec.shape[-1])

        def moving(among: Any) -> list[str]:
            spans = {name: np.ma.array(grid, mask=~among).ptp(axis=1) for name, grid in grids.items()}
            return [name for name, span in spans.items() if (span > _SEEN).any()]

        # Going out of reach moves every figure, so it counts only if nothing else does.
        return moving(usable) or moving(np.ones_like(usable))

    def study(self, section: Mapping[str, Any]) -> Spec:
        spec = self.spec(section["analysis"]).with_values(section.get("scenario", {}))
        return spec.with_sweep(section.get("sweep", {}))

    @cached_property
    def distances(self) -> list[Any]:
        """The game's bands, or else the distances up to which each attack stays the same."""
        key = self.role("exchange", "range")
        setting = self.spec("exchange").schema.settings[key] if key else None
        if not key or not isinstance(setting, Whole | Number | Distance):
            return self.levels("exchange", key)
        try:
            return distances_of_note(self._every_weapon, key)
        except StudyError:
            return []

    @cached_property
    def usual_range(self) -> Any:
        """None if the game has no range, or if each weapon has its own."""
        key = self.role("exchange", "range")
        return Rows(spec := self._every_weapon).shown(spec.schema.key(key)).flat[0] if key else None

    def ends_at(self, distance: float) -> bool:
        """Whether no weapon can be used beyond it, or the game's range goes no further."""
        key, spec = self.role("exchange", "range") or "", self._every_weapon
        try:
            return not results_of(spec.with_values({key: distance + 1})).usable.any()
        except StudyError:
            return True

    @cached_property
    def where_most_reach(self) -> Section:
        """A scenario with the range at which most weapons can be used, unless that is the game's own."""
        key, spec = self.role("exchange", "range"), self._every_weapon
        if not key or not self.distances or "usable" not in self.kinds("exchange"):
            return {}
        if (usual := self.usual_range) is None:
            return {}
        others = sorted(self.distances, reverse=True) if is_number(self.distances[0]) else self.distances
        tried = list(dict.fromkeys([usual, *others]))
        swept = spec.with_axes([*spec.axes, *spec.with_sweep({key: tried}).axes])
        best = int(results_of(swept).columns["usable"].reshape(-1, len(tried)).sum(0).argmax())
        return {"scenario": {key: tried[best]}} if best else {}

    @cached_property
    def out_of_reach(self) -> list[str]:
        if "usable" not in self.kinds("exchange") or not self.weapons("exchange"):
            return []
        pairs = zip(self.weapons("exchange"), self._attacks["usable"], strict=True)
        return [name for name, usable in pairs if not usable]

    @cached_property
    def _every_weapon(self) -> Spec:
        key = self.role("exchange", "weapon")
        return self.spec("exchange").with_sweep({key: "*"} if key and self.weapons("exchange") else {})

    @cached_property
    def _attacks(self) -> Mapping[str, Any]:
        return results_of(self._every_weapon.with_values(self.where_most_reach.get("scenario", {}))).columns

    @cached_property
    def _by_strength(self) -> list[str]:
        names, metrics = self.weapons("exchange"), self.having("exchange", *_STRENGTHS)
        if not names or not metrics:
            return []
        return [names[at] for at in np.argsort(-self._attacks[metrics[0]], kind="stable")]


def section(*parts: Mapping[str, Any], **keys: Any) -> Section:
    """The keys, then the parts, whose sweeps are joined. A `text` may be given as several sentences."""
    found = dict(keys)
    if isinstance(found.get("text"), list):
        found["text"] = " ".join(filter(None, found["text"]))
    for part in parts:
        found |= {key: {**found.get(key, {}), **v} if key == "sweep" else v for key, v in part.items()}
    return {key: value for key, value in found.items() if value or value == 0}
