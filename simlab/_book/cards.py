"""A card for each weapon, and a chart of them all."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np

from simlab._analysis.results import Results, distribution_of, results_of
from simlab._analysis.spacing import spread
from simlab._balance.porting.families import DEFAULT_FIGHTER
from simlab._book.dice import Edition
from simlab._book.equipment import Equipment, joined
from simlab._book.model import NOTHING, Card, Column, Table
from simlab._book.odds import odds_cells
from simlab._book.words import sentence
from simlab._output.cells import cell_text, is_number
from simlab._output.distances import format_distance
from simlab._output.numbers import format_rate
from simlab._protocol.fields import Distance
from simlab._report.derived.attacks import has_wounds
from simlab._report.derived.survey import DEFENDER, Survey

_MOST_ROWS = 8
_ROWS_BESIDE_A_CURVE, _CURVE_STEPS = 4, 5
_BARS = range(3, 31)
_TELLING_KILL_RATE, _SURE = 0.2, 0.995
_ZEROS = ("0%", "0")


@dataclass(frozen=True)
class Armoury:
    weapons: Equipment
    survey: Survey

    @cached_property
    def _key(self) -> str:
        return self.survey.role("exchange", "weapon") or ""

    @cached_property
    def _cases(self) -> tuple[str, list[Any]]:
        """What a card's rows vary: the range if it counts, or else the target."""
        survey, plan = self.survey, self.weapons.plan
        if key := survey.role("exchange", "range"):
            setting = survey.spec("exchange").schema.settings[key]
            distances = list(setting.options) if isinstance(setting, Distance) else []
            if len(distances := distances or survey.distances) > 1:
                return key, distances
        targets = [name for name in survey.entries("exchange", DEFENDER) if plan.has("profiles", name)]
        targets.sort(key=lambda name: name != DEFAULT_FIGHTER)
        return (DEFENDER, spread(targets, _MOST_ROWS)) if targets else ("", [None])

    def _results(self, edition: Edition, scenario: Any = None) -> Results:
        key, values = self._cases
        sweep = {self._key: list(self.weapons.entries)} | ({key: values} if key and scenario is None else {})
        return results_of(edition.spec.asking("exchange").with_values(scenario or {}).with_sweep(sweep))

    @cached_property
    def _by_die(self) -> list[Results]:
        return list(map(self._results, self.weapons.editions))

    @cached_property
    def _metrics(self) -> list[str]:
        return _telling_metrics(self._by_die[0])

    def _note(self, *, by_target: bool) -> str:
        usual = "an ordinary fighter’s attack" + ("" if by_target else " on another")
        return sentence(f"for {self.weapons.plan.attack or usual}")

    def cards(self) -> Iterator[Card]:
        weapons, words = self.weapons, self.weapons.plan.words
        editions, (key, values) = weapons.editions, self._cases
        metrics = self._metrics[: 2 if len(editions) > 1 else 3]
        # By weapon, row, metric and die.
        odds = np.array([[odds_cells(own, metric) for own in self._by_die] for metric in metrics], object)
        odds = odds.reshape(len(metrics), len(editions), len(weapons.entries), len(values)).transpose(
            2, 3, 0, 1
        )
        note = self._note(by_target=key == DEFENDER) if metrics else ""
        if len(editions) == 1 and editions[0].die:
            note = f"On {editions[0].die}. {note}".strip()
        for name, own in zip(weapons.entries, odds, strict=True):
            stats = [
                (words.heading(each), weapons.cells(name, each, with_unit=True)) for each in weapons.columns
            ]
            facts = [
                (label, cells[0]) for label, cells in stats if len(set(cells)) == 1 and cells[0] != NOTHING
            ]
            phrases = weapons.phrases(name, together=True)
            by_die = [(label, cells) for label, cells in stats if len(set(cells)) > 1]
            by_die += [
                (letter, list(cells)) for phrase in phrases for letter, cells in phrase.letters.items()
            ]
            rows = self._rows(own) if set(own.flat) - {NOTHING, *_ZEROS} else []
            table = (
                self._by_metric(rows, metrics) if len(editions) == 1 else self._by_dice(by_die, rows, metrics)
            )
            special = sentence(joined(phrases))
            tables = [table] if table.columns[0].cells else []
            if len(editions) == 1 and 0 < len(rows) <= _ROWS_BESIDE_A_CURVE:
                first = next(at for at, cells in enumerate(own) if (cells != NOTHING).any())
                tables += self._lethality(name, values[first], rows[0][0] if len(rows) > 1 else "")
            yield Card(
                words.title(name), weapons.group_of(name), facts, special, tables, note if rows else ""
            )

    def _rows(self, odds: Any) -> list[tuple[str, Any]]:
        """The cases in which the weapon can be used. Distances with the same odds share a row."""
        words, (_, values) = self.weapons.plan.words, self._cases
        if not is_number(values[0]):
            rows = [
                (words.title(name) if name else "Odds", own) for name, own in zip(values, odds, strict=True)
            ]
        else:
            rows = []
            for _, alike in groupby(range(len(values)), lambda at: odds[at].tolist()):
                first, *_, last = list(alike) * 2
                ends = dict.fromkeys([values[first - 1] + 1 if first else values[0], values[last]])
                is_open = last == len(values) - 1 and not self.survey.ends_at(values[last])
                span = "–".join(map(cell_text, ends))
                text = f"{cell_text(next(iter(ends)))}+" if is_open else span
                rows.append((format_distance(text, words.unit), odds[first]))
        return spread([(label, own) for label, own in rows if (own != NOTHING).any()], _MOST_ROWS)

    def _by_metric(self, rows: Sequence[tuple[str, Any]], metrics: Sequence[str]) -> Table:
        words, key = self.weapons.plan.words, self._cases[0]
        heading = "Target" if key == DEFENDER else key and words.heading(key)
        columns = [
            Column(words.heading(name), [own[at, 0] for _, own in rows]) for at, name in enumerate(metrics)
        ]
        return Table("", [Column(heading, [label for label, _ in rows], numeric=False), *columns])

    def _by_dice(
        self,
        stats: Sequence[tuple[str, Sequence[str]]],
        rows: Sequence[tuple[str, Any]],
        metrics: Sequence[str],
    ) -> Table:
        editions, lines, leads = self.weapons.editions, list(stats), []
        for at, metric in enumerate(metrics if rows else ()):
            if all(cell in _ZEROS for _, own in rows for cell in own[at]):
                continue
            leads.append(len(lines))
            lines.append((self.weapons.plan.words.heading(metric), ["" for _ in editions]))
            lines += [(label, own[at]) for label, own in rows]
        columns = [Column(each.die, [cells[at] for _, cells in lines]) for at, each in enumerate(editions)]
        return Table("", [Column("Die", [label for label, _ in lines], numeric=False), *columns], leads=leads)

    def _lethality(self, weapon: str, case: Any, where: str) -> Iterator[Table]:
        """The chance of at least so many wounds, up to the most that one attack in twenty deals."""
        if "expected_wounds" not in self._metrics or not has_wounds(self.survey):
            return
        given = {self._key: weapon} | ({self._cases[0]: case} if self._cases[0] else {})
        found = distribution_of(self.weapons.editions[0].spec.asking("exchange").with_values(given), "wounds")
        wounds, chances = found.columns["value"], found.columns["probability"]
        top = max(wounds[chances[::-1].cumsum()[::-1] >= 0.05], default=0)
        stride = max(-(-top // _CURVE_STEPS), 1)
        steps = sorted({1, *range(stride, top + 1, stride)}) if top > 1 else []
        # Only a certainty may read 100%.
        shares = [float(chances[wounds >= n].sum()) if wounds.min() < n else 1.0 for n in steps]
        columns = [
            Column("Wounds", [f"{n} or more" for n in steps], numeric=False),
            Column("Chance", [format_rate(share, decimals=0) for share in shares]),
        ]
        if steps:
            yield Table("Wounds dealt" + (f": {where.lower()}" if where else ""), columns, bars=shares)

    def chart(self, edition: Edition) -> Iterator[Table]:
        """How much harm each weapon does, the worst first."""
        words, scenario = self.weapons.plan.words, self.survey.where_most_reach.get("scenario", {})
        results = self._results(edition, scenario)
        if not (metric := next((name for name in _telling_metrics(results) if name != "hit_rate"), "")):
            return
        cells, values = odds_cells(results, metric), results.columns[metric].round(9)
        order = [at for at in np.argsort(-values, kind="stable") if cells[at] != NOTHING]
        if len(order) not in _BARS or values[order[0]] <= 0:
            return
        names = list(map(words.title, self.weapons.entries))
        distance = next(iter(scenario.values()), self.survey.usual_range)
        if is_number(distance):
            at = f" At {format_distance(distance, words.unit)}."
        elif distance or not self.survey.role("exchange", "range"):
            at = f" At {words.name(distance)} range." if distance else ""
        else:
            at = f" {self.weapons.plan.usual_range}".rstrip()
        yield Table(
            f"{words.heading(metric)} with one attack" + (f", on {edition.die}" if edition.die else ""),
            [
                Column("Weapon", [names[at] for at in order], numeric=False),
                Column(words.heading(metric), [cells[at] for at in order]),
            ],
            self._note(by_target=False) + at,
            bars=[float(values[at] / values[order[0]]) for at in order],
        )


def _telling_metrics(results: Results) -> list[str]:
    """The chance to hit, and then the harm done. A kill comes first if one attack often does it."""
    figures = {name: np.nan_to_num(results.columns[name]) for name in results.kinds}
    is_deadly = "kill_rate" in figures and figures["kill_rate"].max() >= _TELLING_KILL_RATE
    harm = ["kill_rate", "expected_wounds"] if is_deadly else ["expected_wounds"]
    # A volley, for one, is sure to hit.
    is_sure = "hit_rate" in figures and np.all(figures["hit_rate"] > _SURE, where=results.usable)
    return [
        name for name in (harm if is_sure else ["hit_rate", *harm]) if name in figures and figures[name].any()
    ]
