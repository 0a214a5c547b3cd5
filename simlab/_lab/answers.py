"""Working out one view. A sampled one comes in stages, each with more trials than the last."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from simlab._balance.ladder_check import CHECK
from simlab._errors import StudyError
from simlab._lab import baseline, views
from simlab._lab.editing import parsed, weapons_concerned
from simlab._lab.project import Project
from simlab._lab.sheets import for_the_page
from simlab._lab.situation import changed, comparing, weapons_in
from simlab._study.spec import Spec

_FIRST_TRIALS, _GROWTH = 500, 8
_SLOW_SECONDS = 1


@dataclass(frozen=True)
class Question:
    view: str
    trials: int = _FIRST_TRIALS
    proposal: Mapping[str, Any] | None = None
    """Changes to try without making them."""

    def sides(self, project: Project) -> tuple[views.Sides, list[str]]:
        """A proposal is set against the baseline or, with none pinned, against the game as it stands."""
        now = standing = project.situation().spec(CHECK if self.view == views.LADDER else None)
        if self.proposal:
            known = [name for name in self.proposal if _has_key(now, name)]
            changes = parsed(now, {name: self.proposal[name] for name in known})
            now = changed(now, changes)
            now = comparing(now, [*weapons_concerned(now, changes), *weapons_in(now)])
        try:
            before = baseline.pinned(project, now)
        except StudyError as error:
            return views.Sides(now), [f"The baseline has no answer to this question: {error}"]
        return views.Sides(now, before or (baseline.beside(standing, now) if self.proposal else None)), []

    def answer(self, project: Project, sides: views.Sides, notes: list[str]) -> dict[str, Any]:
        """Its "next" holds the trials of the following stage, and whether that will be slow."""
        began, method = time.monotonic(), sides.now.method
        most = method.most_trials
        is_last = self.trials >= most or self.view == views.LADDER
        if not is_last:
            sides = replace(sides.each(self._sooner), is_hurried=self.trials == _FIRST_TRIALS)
        blocks = views.VIEWS[self.view](sides)
        blocks += [{"notes": notes}] if notes else []
        for block in blocks:
            block["notes"] = [for_the_page(project.plainly(note)) for note in block.get("notes", ())]
        trials = max(block.get("trials", 0) for block in blocks)
        if is_last or not trials:
            return {"blocks": blocks, "trials": trials}
        # A precision stops by itself, and may take far fewer trials than its cap.
        following = most if self.trials * _GROWTH * 4 > most or method.precision else self.trials * _GROWTH
        is_slow = (time.monotonic() - began) * following / self.trials > _SLOW_SECONDS
        return {"blocks": blocks, "trials": trials, "next": {"trials": following, "is_slow": is_slow}}

    def __call__(self, project: Project) -> dict[str, Any]:
        return self.answer(project, *self.sides(project))

    def _sooner(self, spec: Spec) -> Spec:
        return replace(spec, method=replace(spec.method, trials=self.trials, precision=None))


def _has_key(spec: Spec, name: str) -> bool:
    return name in spec.schema.settings or name.partition(".")[0] in ("rules", *spec.catalogs)
