"""What is said of a ladder: whose check it is, which way its TN runs, and which difficulties share one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from simlab._analysis.asking import is_read, one_sided
from simlab._analysis.results import Results
from simlab._balance.ladder_check import Ladder, ladder_key, whose
from simlab._output.cells import cell_text
from simlab._study.rows import Rows
from simlab._study.spec import Spec

_DIRECTIONS = {
    1: "A higher TN is harder.",
    -1: "A higher TN is easier.",
    0: "A higher TN is not always harder, nor always easier.",
}
_LEVELS = "It has levels of difficulty, and no TN: these are their chances."


@dataclass(frozen=True)
class ToldLadder:
    results: Results
    """With every note."""
    about: str
    """Whose check it is, and then its `way`. It is empty for bare dice."""
    way: str
    warnings: Sequence[str]
    """Those of the notes that name difficulties with the same TN."""

    @property
    def has_tns(self) -> bool:
        return "tn" in self.results.columns


def told(ladder: Ladder, subject: str = "") -> ToldLadder:
    """`subject` names the check in a warning."""
    warnings = list(dict.fromkeys(_shared_tns(ladder, subject))) if "wanted" in ladder.results.columns else []
    notes = [*warnings, *ladder.results.notes]
    if not ladder.metric.startswith("success"):
        notes.append(f"The check has no success_rate, so each chance is its {ladder.metric}.")
    if ladder.trials:
        each = f", {ladder.trials:,} times at each TN" if ladder.has_tns else ""
        notes.append(f"The check was sampled{each}, so the chances are estimates.")
    way = _DIRECTIONS[ladder.direction] if ladder.has_tns else ""
    about = f"{_whose_check(ladder.check)} {way or _LEVELS}" if ladder.check else ""
    return ToldLadder(replace(ladder.results, notes=notes), about, way, warnings)


def _shared_tns(ladder: Ladder, subject: str) -> Iterator[str]:
    *keys, _ = ladder.results.axes
    alike: dict[tuple[Any, ...], dict[str, None]] = {}
    columns = (ladder.results.columns[name].tolist() for name in (*keys, "tn", "difficulty"))
    for *cells, difficulty in zip(*columns, strict=True):
        alike.setdefault(tuple(cells), {})[difficulty] = None
    for (*cells, _), (*others, last) in alike.items():
        who = dict(zip(keys, cells, strict=True))
        usual = f"With {whose(who)}, the check" if who else "The check"
        if others:
            name = subject or (usual if ladder.check else who["die"])
            yield f"{name} cannot tell {', '.join(others)} from {last}: they get the same TN."


def _whose_check(check: Spec) -> str:
    """Names the check, and those of its keys that stand still."""
    rows, schema, stats = Rows(check), check.schema, []
    for key in (schema.key(name) for name in schema.settings):
        is_known = key.setting in one_sided(check.analysis.reads or ()) and not key.setting.startswith(
            "rules."
        )
        matters = is_known or key.setting in check.values or (key.field.default and "." not in key.setting)
        if (
            matters
            and is_read(schema, key)
            and key != ladder_key(check.ruleset)
            and key not in check.swept_keys
        ):
            values = set(rows.shown(key).flat)
            if len(values) == 1 and None not in values:
                stats.append(f"{key.written} {cell_text(values.pop())}")
    return f"By the check of {check.ruleset.name}{', with ' if stats else ''}{', '.join(stats)}."
