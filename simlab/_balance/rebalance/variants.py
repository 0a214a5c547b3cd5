"""The forms that each weapon may take. Each is an entry of one table, so that one sweep tries them all."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from simlab._analysis.results import Floats
from simlab._balance.audit.context import Context
from simlab._balance.audit.lethality import KILLS, kill_rates_of
from simlab._balance.audit.scores import Scores, scores_of
from simlab._balance.rebalance.plan import Span
from simlab._study.audit_plan import ATTACK, SelfHarm
from simlab._study.catalog import Draft
from simlab._study.schema import LIKE, Key

Picks = tuple[int, ...]
"""A form for each weapon. The first of each is the weapon as it stands."""

_PER_KEY = 1e-5
"""Of two changes of one size, the one that touches fewer keys costs less."""
_NEAREST, _NEAREST_IF_COSTLY = 4, 2


class Form(NamedTuple):
    cost: float
    cells: Mapping[str, Any]
    """Those that differ."""


def _forms(
    record: Mapping[str, Any], spans: Mapping[str, Span], most: int, lever: str | None, nearest: int
) -> list[Form]:
    """The `most` cheapest and every change of one key; or, with no `most`, the lever's and the `nearest`."""
    forms, singles = [Form(0, {})], []
    for column, span in spans.items():
        values = [value for value in dict.fromkeys(span.values) if value != record[column]]
        steps = [Form(span.cost(record[column], value) + _PER_KEY, {column: value}) for value in values]
        steps.sort(key=lambda form: form.cost)
        singles += steps if most or column == lever else steps[:nearest]
        sums = np.add.outer([form.cost for form in forms], [0, *(step.cost for step in steps)])
        kept = np.unravel_index(np.argsort(sums, axis=None, kind="stable")[: most or 1], sums.shape)
        steps.insert(0, Form(0, {}))
        forms = [Form(sums[a, b], {**forms[a].cells, **steps[b].cells}) for a, b in zip(*kept, strict=True)]
    return sorted({frozenset(f.cells.items()): f for f in (*forms, *singles)}.values(), key=lambda f: f.cost)


class Variants:
    def __init__(
        self, base: Context, spans: Mapping[int, Mapping[str, Span]], most: int, ceiling: float = np.inf
    ) -> None:
        """Forms that cost over `ceiling` are known not to be wanted."""
        self.base, self.spans = base, spans
        levers, nearest = [base.lever] * len(base.weapons), _NEAREST
        if base.plan.best_use and KILLS in base.metrics(ATTACK):
            rates, nearest = kill_rates_of(base), _NEAREST_IF_COSTLY
            levers = [base.lever if is_out else None for is_out in rates.over | rates.under]
        self.forms = [
            _forms(w, spans.get(at, {}), most, levers[at], nearest) for at, w in enumerate(base.weapons)
        ]
        self.untried = min(
            (
                forms[most - 1].cost if most else 0
                for at, forms in enumerate(self.forms)
                if np.prod([len({*own.values, base.weapons[at][c]}) for c, own in spans.get(at, {}).items()])
                > len(forms)
            ),
            default=np.inf,
        )
        """The least that a form which was left out would cost."""
        self.forms = [[form for form in own if form.cost <= ceiling + _PER_KEY] for own in self.forms]
        mark = "~"
        while any(name.startswith(mark) for name in base.armoury.names):
            mark += "~"
        drafts = {
            (at, n): Draft(f"{mark}form {n} of {at}", {LIKE: base.names[at], **form.cells})
            for at, forms in enumerate(self.forms)
            for n, form in enumerate(forms)
            if n
        }
        refused = base.armoury.with_drafts(list(drafts.values())).mistakes()
        drafts = {place: draft for place, draft in drafts.items() if draft.name not in refused}
        kept = [
            [n for n in range(len(own)) if not n or (at, n) in drafts] for at, own in enumerate(self.forms)
        ]
        self.forms = [[forms[n] for n in own] for forms, own in zip(self.forms, kept, strict=True)]
        self.first = np.cumsum([0, *map(len, kept)])
        """The place of each weapon's first form among the weapons of `context`."""
        names = tuple(drafts[at, n].name if n else base.names[at] for at, own in enumerate(kept) for n in own)
        catalogs = {**base.spec.catalogs, base.weapon_table: base.armoury.with_drafts(list(drafts.values()))}
        plan = replace(base.plan, weapons=names, self_harm=SelfHarm())
        self.context = Context(replace(base.spec, catalogs=catalogs), plan)
        self.context.classes = [name for name, own in zip(base.classes, kept, strict=True) for _ in own]
        self.costs = [np.array([form.cost for form in own]) for own in self.forms]
        self._scores: dict[int, Floats] = {}

    def of(self, weapon: int) -> slice:
        return slice(self.first[weapon], self.first[weapon + 1])

    def places(self, picks: Picks) -> list[int]:
        places: list[int] = (self.first[:-1] + picks).tolist()
        return places

    def scores(self, places: Sequence[int]) -> Floats:
        """[value or margin, form, situation]. A form is taken to hurt its user as its weapon does."""
        base = scores_of(self.base)
        for weapon, place in enumerate(self.first[:-1].tolist()):
            self._scores[place] = np.array([base.value[0, weapon], base.margin[0, weapon]])
        if new := [place for place in dict.fromkeys(places) if place not in self._scores]:
            found = Scores(self.context, new)
            kept = 1 - base.self_harm[0, np.searchsorted(self.first, new, "right") - 1]
            self._scores |= zip(new, np.stack([found.value[0] * kept, found.margin[0]], 1), strict=True)
        return np.stack([self._scores[place] for place in places], 1)

    def values(self, picks: Picks) -> dict[Key, Any]:
        """The changes, and whatever keeps a weapon that copies or fires a changed one from following it."""
        base, meant = self.base, [self.context.weapons[place] for place in self.places(picks)]
        values = {
            base.cell_key(base.names[weapon], column): value
            for weapon, pick in enumerate(picks)
            for column, value in self.forms[weapon][pick].cells.items()
        }
        after, columns = base.armoury.with_changes(values), dict.fromkeys(key.part[1] for key in values)
        for name, record in zip(base.names, meant, strict=True):
            moved = (column for column in columns if after[name][column] != record[column])
            values |= {base.cell_key(name, column): record[column] for column in moved}
        return values
