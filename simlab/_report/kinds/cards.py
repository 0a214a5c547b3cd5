"""A stat card for each weapon, with its lethality curve."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from simlab import plot
from simlab._balance.rulings_in_force import STATED, Choice, choices_in_force
from simlab._document.model import Card, Cards, Figure
from simlab._errors import StudyError, located
from simlab._output.cells import cell_text
from simlab._output.distances import format_distance
from simlab._output.numbers import format_mean, format_rate
from simlab._output.prose import capital
from simlab._protocol.fields import Distance, Entry, default_of
from simlab._protocol.names import folded
from simlab._report.section import Advance, Anything, Content, Job, Kind, Names, Request
from simlab._report.sentences import extremes
from simlab._report.shows import changed_settings, held_fixed
from simlab._report.standings import ASSUMED, BASE, has_base, is_replaced, standing_name
from simlab._report.sweep import Sweep, View
from simlab._rulesets.registry import is_built_in
from simlab._study.catalog import Catalog
from simlab.plot._style import card_axes

_MARKS = {ASSUMED: "†", BASE: "‡"}
_MOST_LINES = 6


def _read(request: Request) -> Job:
    spec, words = request.spec, request.words
    weapon = spec.ruleset.roles.get("weapon", "")
    setting = spec.schema.settings.get(weapon)
    sweep = Sweep(spec, words, request.options.get("names"))
    if not isinstance(setting, Entry) or weapon not in sweep.keys or "wounds" not in sweep.distributions:
        raise StudyError(
            f'cards need an exchange that sweeps the weapon, as in sweep.{weapon or "weapon"} = "*"'
        )
    with located("metric"):
        metrics = list(map(sweep.metric, request.options.get("metric", ())))
    catalog = spec.catalogs[setting.table]

    def build(advance: Advance) -> Content:
        results = View(sweep.solve(), sweep.kinds, words)
        wounds = View(sweep.distribution(sweep.everything, "wounds"), {}, words)
        choices = {
            choice.key.part: choice
            for choice in choices_in_force(spec)
            if choice.key.setting == setting.table
        }
        others = [key for key in results.varying if key != weapon]
        cases = wounds.groups([weapon, *others])
        usable = results.frame.get("usable", np.ones(len(results.frame), bool))
        cards = []
        for (name,), rows in results.groups([weapon]).items():
            own = results.taking([row for row in rows if usable[row]][:_MOST_LINES])
            stats = list(
                _stats(catalog, name, choices, spec.ruleset.unit, defaults=not is_built_in(spec.ruleset))
            )
            marks = [
                f"{mark} {standing_name(spec.ruleset, of)}"
                for of, mark in _MARKS.items()
                if any(mark in s for s, _ in stats)
            ]
            marks += [f"unmarked: {standing_name(spec.ruleset, STATED)} or your own"] * has_base(spec.ruleset)
            fixed = words.row(held_fixed(sweep) | {k: v for k, v in results.fixed.items() if k != weapon})
            fixed = ", ".join(filter(None, [fixed, *changed_settings(sweep)]))
            figure, notes = None, ["It cannot be used in these situations."]
            if len(own.frame):
                stats += [(words.label(metric), _figures(own, metric)) for metric in metrics]
                lines = wounds.taking([row for key in own.groups([weapon, *others]) for row in cases[key]])
                alt = " ".join(
                    [f"Lethality curve: {name}.", *(extremes(own, metric) for metric in metrics[-1:])]
                )
                harmless = not (lines.frame["value"] * lines.frame["probability"]).any()
                if not harmless:
                    ax = plot.lethality(words.drawn(lines.frame), card_axes())
                    figure = Figure(ax, f"Lethality: {name}", alt, f"card {name}")
                order = " / ".join(", ".join(map(cell_text, cells)) for cells in own.groups(others))
                notes = [f"Odds: {'; '.join(filter(None, [fixed, order]))}."] * bool(fixed or order)
                notes += ["It deals no wounds here."] * harmless
            notes += [f"{capital('; '.join(marks))}."] * bool(marks)
            notes += ["The odds also rest on base-system rules."] * has_base(spec.ruleset)
            cards.append(Card(capital(name), stats, figure, footnote=" ".join(notes)))
            advance(1)
        return Content([Cards(cards)])

    return Job(build, sweep.cost + len(catalog.names))


def _stats(
    catalog: Catalog, name: str, choices: Mapping[Any, Choice], unit: str, *, defaults: bool
) -> Iterator[tuple[str, str]]:
    """The figures that the entry has, each marked with its standing."""
    entry, given = catalog[name], catalog.given(name)
    for key, setting in catalog.table.fields.items():
        # A designer's default, such as a damage of d4, is as much the weapon's figure as one that is given.
        is_telling = key in given or entry[key] != default_of(setting) or (defaults and entry[key])
        if entry[key] is not None and is_telling:
            # A figure that comes from another entry, as a launcher's from its grenade, keeps its mark.
            sources = [name] if key in given else [name, *(v for v in given.values() if isinstance(v, str))]
            choice = next(filter(None, (choices.get((folded(each), key)) for each in sources)), None)
            mark = _MARKS.get(choice.standing, "") if choice and not is_replaced(choice) else ""
            value = setting.plain(entry[key])
            is_distance = (setting.distance or isinstance(setting, Distance)) and not isinstance(value, str)
            text = format_distance(cell_text(value), unit) if is_distance else cell_text(value)
            yield capital(key.replace("_", " ")) + mark, text


def _figures(view: View, metric: str) -> str:
    rate = view.kinds[metric] == "rate"
    return " / ".join(
        format_rate(*each, decimals=0) if rate else format_mean(*each, decimals=1)
        for each in view.estimates(metric).T.tolist()
    )


KIND = Kind({"metric": Names(), "names": Anything()}, _read, "Weapon cards", findings=0)
