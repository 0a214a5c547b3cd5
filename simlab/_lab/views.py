"""The table of figures and the tabs under it, each as blocks worked out from a study and its baseline."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from simlab._advice.ladder.words import told
from simlab._analysis.asking import is_read
from simlab._analysis.cases import prepare
from simlab._analysis.results import TURNS, distribution_of, kinds_in
from simlab._balance.ladder_check import CHECK, check_key, check_ladder, ladder_key
from simlab._balance.rulings_in_force import choices_in_force
from simlab._errors import StudyError
from simlab._lab import plots, tables
from simlab._lab.forms import situation_words
from simlab._lab.ranges import SMOOTH, by_range
from simlab._lab.situation import role_key, weapon_key
from simlab._lab.values import shown
from simlab._output.cells import is_number
from simlab._output.distances import format_distance
from simlab._output.numbers import label
from simlab._output.prose import capital, listed
from simlab._protocol.fields import Number, Whole
from simlab._protocol.ruleset import Ruleset
from simlab._report.standings import assumed_entries, has_base
from simlab._study.rows import Rows
from simlab._study.spec import Spec

Json = dict[str, Any]

FIGURES, LADDER = "Figures", "TN ladder"
_ATTACK, _TTK = "exchange", "ttk"
_BY_RANGE = {"hit_rate": "Chance to hit", "expected_wounds": "Wounds per attack"}


@dataclass(frozen=True)
class Sides:
    now: Spec
    before: Spec | None = None
    is_hurried: bool = False
    """For a first answer, which leaves out the paired run behind sampled differences."""

    @property
    def weapon_column(self) -> str | None:
        return self.now.axes[0].keys[0].written if self.now.axes else None

    def each(self, change: Callable[[Spec], Spec]) -> "Sides":
        return replace(self, now=change(self.now), before=self.before and change(self.before))

    def asking(self, analysis: str) -> "Sides":
        """With the values on show, and no others."""
        return self.each(lambda spec: spec.asking(analysis).with_axes(spec.axes))

    def frames(self, of: Callable[[Spec], pd.DataFrame]) -> list[pd.DataFrame]:
        frames = [of(self.now)]
        with suppress(StudyError):  # the table says why the baseline has no answer
            frames += [of(self.before)] if self.before else []
        return frames


def offered(spec: Spec) -> list[str]:
    """The tabs that mean something for this ruleset and analysis."""
    analyses, views = spec.ruleset.analyses, []
    is_roll = spec.schema.analysis == CHECK and spec.analysis.reads is not None

    def follows(name: str) -> bool:
        """Whether the controls on show are enough to set that analysis up."""
        return (
            name in analyses
            and analyses[name].scenario.keys() <= spec.analysis.scenario.keys()
            and not is_roll
        )

    with suppress(StudyError):  # the table says why
        if "turns_mean" in kinds_in(prepare(spec)):
            views.append("Length")
        if follows(_ATTACK):
            attack = Sides(spec).asking(_ATTACK).now
            if role_key(attack, "range"):
                views.append("Range")
            if "wounds" in prepare(attack).groups[0].model.distributions:
                views.append("Lethality")
    if follows(_TTK):
        views.append("Time to kill")
    if key := ladder_key(spec.ruleset):
        views.append(LADDER if isinstance(key.field, Whole | Number) else "Difficulty ladder")
    return views


def figures(sides: Sides) -> list[Json]:
    spec, table = sides.now, tables.figures_table(sides.now, sides.before, sides.is_hurried)
    if has_base(spec.ruleset):
        table["notes"].append("These figures mix the house sheet with base-system and assumed numbers.")
        if entries := assumed_entries(choices_in_force(spec)):
            table["notes"].append(f"The statistics of {listed(entries)} are assumed stand-ins.")
    title = spec.analysis.about or label(spec.schema.analysis)
    return [table | {"title": title, "situation": situation_words(spec)}]


def ladder_keys(ruleset: Ruleset) -> list[str]:
    """The check's keys that move its ladder, so that they can be set beside it."""
    keys = (check_key(ruleset, name) for name in ("bonus", "die"))
    return [key.setting for key in keys if key]


def _range(sides: Sides) -> list[Json]:
    sides = sides.asking(_ATTACK)
    key, unit = role_key(sides.now, "range"), sides.now.ruleset.unit
    assert key
    frames = sides.frames(lambda spec: by_range(spec, key))
    distances = frames[0][key.written].unique().tolist()
    if len(distances) == 1 and is_number(distances[0]):
        far = format_distance(distances[0], unit)
        return [{"notes": [f"This attack can be made only at {far}, so there is no curve to draw."]}]
    measured = [name.removesuffix("_low") for name in frames[0].columns if name.endswith("_low")]
    names = {name: words for name, words in _BY_RANGE.items() if name in measured}
    words = {
        "x": f"Range ({unit})" if is_number(distances[0]) else label(key.written),
        "isStepped": is_number(distances[0]) and not any(frame.attrs.get(SMOOTH) for frame in frames),
    }
    return [
        plots.curves(frames, sides.weapon_column, key.written, metric, title=f"{name}, by range") | words
        for metric, name in (names or {name: label(name) for name in measured[:2]}).items()
    ]


def _chances(sides: Sides, quantity: str, chance: Any, title: str, x: str) -> Json:
    frames = sides.frames(lambda spec: distribution_of(spec, quantity).frame())
    return plots.chances(frames, sides.weapon_column, chance, title=title, x=x)


def _lethality(sides: Sides) -> list[Json]:
    title = "Chance that one attack deals at least so many wounds"
    return [_chances(sides.asking(_ATTACK), "wounds", plots.Spread.at_least, title, "Wounds, at least")]


def _time_to_kill(sides: Sides) -> list[Json]:
    """Under the analysis ttk, the table is already on show."""
    asked = sides.asking(_TTK)
    turn = asked.now.analysis.turn
    curve = _chances(
        asked, TURNS, plots.Spread.at_most, f"Chance that the target is dead by each {turn}", capital(turn)
    )
    return [curve] if sides.now.schema.analysis == _TTK else [*figures(asked), curve]


def _length(sides: Sides) -> list[Json]:
    turn = sides.now.analysis.turn
    return [_chances(sides, TURNS, plots.Spread.exactly, f"Chance of ending on each {turn}", capital(turn))]


def _ladder(sides: Sides) -> list[Json]:
    """`sides` are checks. A baseline gets columns if its die or its ladder differs."""

    def columns(check: Spec, suffix: str) -> tuple[Json, list[str]]:
        ladder, die = told(check_ladder(check.with_axes([]))), check_key(check.ruleset, "die")
        found = ladder.results.columns
        head = f"TN on {shown(Rows(check), die)}" if die else "TN"
        own = {"difficulty": found["difficulty"], "wanted": found["wanted"]}
        own |= {head + suffix: found["tn"], f"Chance{suffix}": found["chance"]}
        return own, [ladder.about, *ladder.results.notes]

    table, notes = columns(sides.now, "")
    try:
        pinned = columns(sides.before, " (pinned)")[0] if sides.before else {}
    except StudyError as error:
        pinned = {}
        notes.append(f"The baseline has no ladder: {error}")
    if [(head.removesuffix(" (pinned)"), [*own]) for head, own in pinned.items()] != [
        (head, [*own]) for head, own in table.items()
    ]:
        table |= pinned
    rates = [head for head in table if head.startswith(("wanted", "Chance"))]
    plain = dict.fromkeys(table.keys() - rates, "plain")
    return [tables.plain_table(table, rates=rates, formats=plain) | {"notes": notes}]


def _levels(sides: Sides) -> list[Json]:
    """For a game whose checks have levels of difficulty, and no TN."""
    level = ladder_key(sides.now.ruleset)
    assert level
    checks = sides.each(lambda spec: _check_by_holder(spec).with_sweep({level.written: "*"}))
    words = situation_words(checks.now, [level.setting])
    table = tables.figures_table(checks.now, checks.before)
    return [table | {"title": checks.now.analysis.about, "situation": words}]


def _check_by_holder(spec: Spec) -> Spec:
    """A check by whoever holds the weapon, with those of their keys that a check has too."""
    weapon, check = weapon_key(spec), spec.asking(CHECK)
    holder, rows = weapon.written.rpartition(".")[0] if weapon else "", Rows(spec)
    if spec.schema.analysis != CHECK:
        check = replace(check, values={k: v for k, v in check.values.items() if "." in k})
    for key in map(check.schema.key, check.analysis.scenario):
        if f"{holder}.{key.setting}" in spec.schema.settings and is_read(check.schema, key):
            with suppress(StudyError):
                check = check.with_values(
                    {key.setting: shown(rows, spec.schema.key(f"{holder}.{key.setting}"))}
                )
    return check


VIEWS: dict[str, Callable[[Sides], list[Json]]] = {
    FIGURES: figures,
    "Length": _length,
    "Range": _range,
    "Lethality": _lethality,
    "Time to kill": _time_to_kill,
    LADDER: _ladder,
    "Difficulty ladder": _levels,
}
