"""The items of a section's `show` list: tables, data, plots and sentences."""

from collections.abc import Mapping
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from simlab._document.model import Block, Finding
from simlab._errors import StudyError, located
from simlab._output.cells import cell_text, is_number
from simlab._output.prose import capital, listed, lowered
from simlab._protocol.fields import Field, Squad, default_of, parse_settings
from simlab._report import sentences
from simlab._report.blanks import Blanks
from simlab._report.declared import reads, role_in
from simlab._report.editions import own_die
from simlab._report.plots import Plot, plot_fields, plot_name
from simlab._report.section import Anything, Names, Prose, Weight, advised
from simlab._report.sweep import Steps, Sweep, View
from simlab._report.tables import data_table, metric_table
from simlab._study.rows import Rows, shown_value

_ANGLES = ("highest", "lowest", "change", "steepest")
_SHARED: dict[str, Field] = {"where": Anything(), "average": Names(), "caption": Prose()}
_FIELDS: dict[str, dict[str, Field]] = {
    "table": {"table": Names(), "columns": Names()},
    "data": {"data": Prose()},
    "say": dict.fromkeys(("say", *_ANGLES, "text", "advice"), Prose()),
    "plot": {"plot": Prose()},
}
_MOST_SETTINGS = 8
_setting = attrgetter("setting")


@dataclass(frozen=True)
class Show:
    sweep: Sweep
    sort: str
    options: Mapping[str, Any]
    steps: Steps
    plot: Plot | None
    blanks: Blanks | None

    @classmethod
    def read(cls, written: Mapping[str, Any], sweep: Sweep) -> "Show":
        sorts = [sort for sort in _FIELDS if sort in written]
        if len(sorts) != 1:
            raise StudyError('give exactly one of table, plot, say and data, as in { table = "hit_rate" }')
        (sort,), name = sorts, ""
        if sort == "plot":
            with located("plot"):
                name = plot_name(written["plot"])
        options = parse_settings(written, _SHARED | _FIELDS[sort] | (plot_fields(name) if name else {}))
        plot = Plot.checked(name, options, sweep) if name else None
        checks = {"average": sweep.key}
        if not plot:
            checks |= dict.fromkeys(("columns", *_ANGLES), sweep.key) | dict.fromkeys(
                ("table", "say"), sweep.metric
            )
        for key in (key for key in checks if key in options):
            with located(key):
                value = options[key]
                options[key] = (
                    list(map(checks[key], value)) if isinstance(value, list) else checks[key](value)
                )
        with located("where"):
            steps = sweep.steps_where(options.get("where", {}))
        with located("text"):
            text = options.get("text")
            blanks = Blanks.read(text, sweep, steps, options.get("average", ())) if text else None
        show = cls(sweep, sort, options, steps, plot, blanks)
        show._check_together()
        return show

    @property
    def metrics(self) -> list[str]:
        if self.plot:
            return [self.plot.metric]
        return [self.options["say"]] if self.sort == "say" else list(self.options.get("table", ()))

    def _check_together(self) -> None:
        options = self.options
        if options.get("table") == []:
            raise StudyError("table: name at least one metric")
        if sum(angle in options for angle in _ANGLES) > 1:
            raise StudyError("give only one of highest, lowest, change and steepest")
        for angle in (angle for angle in ("change", "steepest") if self.blanks and angle in options):
            raise StudyError(f"give text or {angle}, not both; a text can name both rows in braces")
        if over := options.get("average"):
            if any(self.sweep.kinds.get(metric) not in ("rate", "mean") for metric in self.metrics):
                raise StudyError("average: only a rate or a mean can be averaged")
            for key in options.keys() - {"average", "where", "caption", "text", "advice"}:
                named = options[key] if isinstance(options[key], list) else [options[key]]
                if any(name in over for name in named):
                    raise StudyError(f"{key}: this key is averaged away; name another")

    def view(self) -> View:
        sweep = self.sweep
        if self.plot and self.plot.distribution:
            return View(sweep.distribution(self.steps, self.plot.distribution), {}, sweep.words)
        return self._results(self.steps)

    def _results(self, steps: Steps) -> View:
        view = View(self.sweep.results(steps), self.sweep.kinds, self.sweep.words)
        return view.averaged(self.options["average"]) if self.options.get("average") else view

    def blocks(self) -> list[Block]:
        view, words = self.view(), self.sweep.words
        if self.plot:
            return list(
                self.plot.figures(
                    view,
                    self._caption(
                        view, self.plot.title(view) + self._by(view.varying) * self.plot.is_general
                    ),
                )
            )
        if self.sort == "data":
            return [data_table(view, self.options["data"] or "Every row")]
        labels = [words.label(metric) for metric in self.metrics]
        across = self.options.get("columns", [])
        keys = [key for key in view.varying if key not in across] + [
            key for key in across if key in view.varying
        ]
        title = listed([labels[0], *map(lowered, labels[1:])], 4) + self._by(keys)
        return [metric_table(view, self.metrics, across, self._caption(view, title))]

    def finding(self) -> Finding:
        view, metric, options = self.view(), self.options["say"], self.options
        key = options.get("highest") or options.get("lowest")
        lead, advice = options.get("caption", ""), options.get("advice", "")
        if self.blanks:
            rows = {blank: self._results(steps) for blank, steps in self.blanks.rows.items()}
            return advised(lead, self.blanks.filled(view, rows, metric, key), advice, Weight.GUIDANCE)
        if "steepest" in options:
            text, is_steep = sentences.steepest(view, metric, options["steepest"])
            advice *= is_steep
        elif "change" in options:
            text = sentences.change(view, metric, options["change"])
        elif key:
            text = sentences.leaders(view, metric, key, lowest="lowest" in options)
        else:
            text = sentences.overview(view, metric)
        return advised(lead, f"{text} {self._averaging()}".strip(), advice, Weight.GUIDANCE)

    def _by(self, keys: list[str]) -> str:
        return f", by {listed([self.sweep.words.lower(key, keys) for key in keys])}" if keys else ""

    def _averaging(self) -> str:
        over = [self.sweep.words.lower(key, self.sweep.keys) for key in self.options.get("average", ())]
        return f"Averaged over each {listed(over)}." if over else ""

    def _unported(self, view: View) -> str:
        key, spec = view.words.roles.get("die"), self.sweep.spec
        if key not in view.keys or any(
            key in map(_setting, axis.keys) and len(axis.keys) > 1 for axis in spec.axes
        ):
            return ""
        die = own_die(spec.with_axes([]))
        return (
            ""
            if view.levels(key) == [die]
            else f"Only the die changes: the numbers are those written for {die}."
        )

    def _caption(self, view: View, title: str) -> str:
        """The plan's caption, and then what was held fixed, so that it stays true when the plan changes."""
        text = self.options.get("caption") or title
        held = view.words.row(held_fixed(self.sweep) | view.fixed)
        told = ", ".join(
            filter(None, [held, listed(changed_settings(self.sweep), _MOST_SETTINGS, last=", ")])
        )
        fixed = f" ({told})" if told else ""
        first, stop, rest = text.rstrip(".").partition(". ")
        trials = view.frame.get("trials")
        sampled = (
            f"Sampled, with {trials.max():,} trials a row." if trials is not None and trials.any() else ""
        )
        parts = [f"{capital(first)}{fixed}{stop}{rest}.", self._averaging(), self._unported(view), sampled]
        return " ".join(filter(None, parts))


def held_fixed(sweep: Sweep) -> dict[str, Any]:
    """The die and the range, where the study reads them and does not sweep them."""
    spec, found = sweep.spec, {}
    swept = {key.setting for axis in spec.axes for key in axis.keys}
    for name in (role_in(spec, role) for role in ("die", "range")):
        if name and name not in swept:
            value = shown_value(
                spec.schema.settings[name], Rows(spec).value_of(spec.schema.key(name)).flat[0]
            )
            if value is not None:
                found[name] = value
    return found


def changed_settings(sweep: Sweep) -> list[str]:
    """The other scenario keys that the study moves from their defaults, and the rules that a section sets."""
    spec, words, told = sweep.spec, sweep.words, []
    skipped = {*(key.setting for key in spec.swept_keys), *held_fixed(sweep), "detail"}
    own_rules = [f"rules.{name}" for name in spec.document.get("rules", ())]
    for name, value in spec.values.items():
        setting = spec.schema.settings[name]
        is_shared = name.startswith("rules.") and not name.startswith(tuple(own_rules))
        if name in skipped or is_shared or isinstance(setting, Squad) or not reads(spec, name):
            continue
        if value != default_of(setting) or setting.preset in (*spec.values, *skipped):
            shown = shown_value(setting, value)
            own = words.setting(spec.schema.key(name))
            own += "" if shown is True else f"{'' if is_number(shown) else ':'} {cell_text(shown)}"
            told.append(words.value(name, shown) if name in words.roles.values() else own)
    return told
