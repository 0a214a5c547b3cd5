"""Weapons in whole fights, where poison, a daze, a reload or a blast shows what one attack does not."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import numpy as np

from simlab._analysis.results import Floats
from simlab._analysis.spacing import spread
from simlab._balance.audit.context import WINS, Context, Unsupported
from simlab._balance.audit.grids import ROUNDING, Grid, Quantity
from simlab._balance.audit.scores import scores_of
from simlab._balance.audit.variations import variations_of
from simlab._balance.skirmishes import SKIRMISH
from simlab._study.audit_plan import ATTACK, FIGHT, SIDES, Changes
from simlab._study.axes import Axis

FIGHTS = (FIGHT, SKIRMISH)
_MEASURES = {
    ATTACK: ("expected_wounds", "kill_rate", "hit_rate"),
    "ttk": ("ttk_mean",),
    FIGHT: (WINS,),
    SKIRMISH: ("red_wins",),
}
_MOST_CASES, _FEWEST_CASES, _ROWS = 16, 4, 400
_PLANNED_CASES, _MOST_PLANNED_PAIRS = 2, 12
_TRIALS, _PLANNED_TRIALS = 1500, 600
_SHARED_LUCK = 0.25
"""Two weapons get the same rolls, so a lead counts against a claim from this share of their margins."""


class Trials:
    """Pairs of a rival and a weapon, each in the same cases.

    In a game with a plan, those are duels against the rival, in situations where the weapon scores.
    In any other, they are seeded cases from all over the game, in every analysis.
    """

    def __init__(
        self, context: Context, pairs: Sequence[tuple[int, int]], analyses: Iterable[str] = _MEASURES
    ) -> None:
        self._grids: dict[str, Grid] = {}
        self._rows: dict[tuple[int, int], list[range]] = {}
        self.cases: Sequence[Changes] = []
        self._scores: dict[tuple[str, str], Floats] = {}
        if pairs and context.has_own_plan:
            with suppress(Unsupported):
                self._against_rivals(context, pairs[:_MOST_PLANNED_PAIRS])
        elif pairs:
            self._all_over(context, pairs, analyses)
        for analysis, grid in self._grids.items():
            for metric in filter(grid.__contains__, _MEASURES[analysis]):
                self._scores[analysis, metric] = np.array(grid.scores(metric))

    def _against_rivals(self, context: Context, pairs: Sequence[tuple[int, int]]) -> None:
        context.need(FIGHT, WINS)
        foe, schema = context.weapon_key.written.replace(*SIDES), context.asking(FIGHT).schema
        rows, places, mix = list[Changes](), {}, context.plan.situations
        for rival, weapon in pairs if foe in schema.settings else ():
            scored = np.flatnonzero(scores_of(context).value[0, weapon]).tolist() or [0]
            cases = [{**mix[at].changes, schema.key(foe): context.names[rival]} for at in scored]
            cases = [context.known_to(FIGHT, case) for case in spread(cases, _PLANNED_CASES)]
            places[rival, weapon] = [
                range(len(rows) + n * len(cases), len(rows) + (n + 1) * len(cases)) for n in (0, 1)
            ]
            rows += [{**case, **context.holding(at)} for at in (rival, weapon) for case in cases]
        if rows:
            self._grids[FIGHT] = context.grid(
                context.sampling(FIGHT, _PLANNED_TRIALS, always=False), [Axis.linked(rows)]
            )
            self._rows = places

    def _all_over(self, context: Context, pairs: Sequence[tuple[int, int]], analyses: Iterable[str]) -> None:
        variations, weapons = variations_of(context), sorted({at for pair in pairs for at in pair})
        count = min(max(_ROWS // len(weapons), _FEWEST_CASES), _MOST_CASES)
        asked = [
            name for name in analyses if name in context.ruleset.analyses and variations.has_weapons(name)
        ]
        # A game may refuse a mix of values that each lie within its bounds.
        for cases in (variations.cases(count), variations.cases(count, stats=False), variations.cases(1)):
            armed = [{**case, **context.holding(weapon)} for weapon in weapons for case in cases]
            with suppress(Unsupported):
                self._grids = {name: variations.grid(name, armed, _TRIALS) for name in asked}
                own = {at: range(n * len(cases), (n + 1) * len(cases)) for n, at in enumerate(weapons)}
                self.cases, self._rows = cases, {pair: [own[at] for at in pair] for pair in pairs}
                return
        raise Unsupported("the game refused a fight between the study's own fighters; try it with simlab run")

    def analyses(self, rival: int, weapon: int) -> list[str]:
        """Those in which the pair was tried."""
        return list(dict.fromkeys(analysis for analysis, *_ in self._leads(rival, weapon)))

    def _leads(self, rival: int, weapon: int) -> Iterator[tuple[str, str, Floats, Floats]]:
        if rows := self._rows.get((rival, weapon)):
            mine, theirs = (slice(own.start, own.stop) for own in rows)
            for (analysis, metric), (value, margin) in self._scores.items():
                yield analysis, metric, value[mine] - value[theirs], margin[mine] + margin[theirs]

    def is_never_behind(self, rival: int, weapon: int) -> bool:
        return all(
            (lead >= -_SHARED_LUCK * margin - ROUNDING).all() and lead.sum() >= -ROUNDING
            for *_, lead, margin in self._leads(rival, weapon)
        )

    def is_behind_in_fights(self, rival: int, weapon: int) -> bool:
        """On average over the cases."""
        fights = (lead for analysis, _, lead, _ in self._leads(rival, weapon) if analysis in FIGHTS)
        return any(lead.sum() < -ROUNDING for lead in fights)

    def clear_lead(self, rival: int, weapon: int) -> tuple[str, str, int] | None:
        """An analysis, a metric and the plainest case in which luck does not explain it."""
        for analysis, metric, lead, margin in self._leads(rival, weapon):
            if (clear := lead > 2 * margin + ROUNDING).any():
                return analysis, metric, int(clear.argmax())
        return None

    def example(self, context: Context, rival: int, weapon: int) -> tuple[str, Changes, Quantity, Quantity]:
        """The metric and case of a clear lead, and the weapon's and the rival's figures, on fresh luck."""
        found = self.clear_lead(rival, weapon)
        assert found
        analysis, metric, number = found
        rows = [self._grids[analysis].row((own[number],)) for own in self._rows[rival, weapon]]
        grid = context.grid(analysis, [Axis.linked(rows)])
        case = self.cases[number] if self.cases else rows[0]
        where = {key: value for key, value in case.items() if key != context.weapon_key}
        return metric, where, grid.score_at([1], metric), grid.score_at([0], metric)
