"""The audit's findings for the opening page: the worst of each check, with what to do about it."""

from collections.abc import Mapping
from typing import Any

from simlab._advice import audit
from simlab._document.model import Finding
from simlab._output.cells import cell_text
from simlab._output.prose import listed, verb
from simlab._report.section import advice
from simlab._report.words import Words, distinct
from simlab._study.rows import Rows
from simlab._study.spec import Spec

_MOST_NUMBERS = 40


def headlines(found: audit.Audit, spec: Spec) -> list[Finding]:
    """Each check's worst comes first, so that one kind of trouble does not fill the page. Each has a fix."""
    by_kind: dict[tuple[str, str], list[audit.Finding]] = {}
    for each in (each for each in found.findings if each.fix):
        by_kind.setdefault((each.check, each.kind), []).append(each)
    checks = [check for check, _ in by_kind]
    order = sorted(range(len(checks)), key=lambda at: checks[at] in checks[:at])
    groups = list(by_kind.values())
    return [_headline(groups[at][0], groups[at][1:], spec) for at in order]


def _headline(worst: audit.Finding, others: list[audit.Finding], spec: Spec) -> Finding:
    """The audit works out one set of numbers for all its outclassed weapons, so they are told as one."""
    names = distinct(name for each in others for name in each.subjects)
    names = [name for name in names if name not in worst.subjects]
    if worst.kind != "outclassed" or not names:
        words = (worst.lead, "") if worst.headline in worst.lead else (f"{worst.headline}.", worst.lead)
        return Finding(*words, advice(worst.fix))
    text = f"{worst.lead} Also outclassed {verb(len(names), 'is', 'are')} {listed(names)}."
    action = _numbers(worst.changes, spec.with_axes([])) if worst.changes else worst.fix
    return Finding(f"{len(names) + len(worst.subjects)} weapons are outclassed.", text, advice(action))


def _numbers(changes: Mapping[str, Any], spec: Spec) -> str:
    moved, kept = list[str](), list[str]()
    for written, value in changes.items():
        key = spec.schema.key(written)
        name, before, after = Words({}, {}).setting(key), Rows(spec).shown(key).item(0), cell_text(value)
        if cell_text(before) == after:
            kept.append(f"{name} at {after}")
        else:
            moved.append(f"{name} from {cell_text(before) or 'none'} to {after}")
    keeping = f", keeping {listed(kept, _MOST_NUMBERS)}" if kept else ""
    return (
        f"Change {listed(moved, _MOST_NUMBERS)}{keeping}. These were worked out together, so make them all."
    )
