"""The audit's findings for the opening page: the worst of each check, with what to do about it."""

from collections.abc import Iterator, Mapping
from typing import Any

from simlab._advice import audit
from simlab._document.model import Finding
from simlab._output.cells import cell_text
from simlab._output.prose import counted, listed, verb
from simlab._report.section import Weighed, Weight, advised
from simlab._report.words import Words, distinct
from simlab._study.rows import Rows
from simlab._study.spec import Spec

_MOST_NUMBERS = 40
_UNEQUAL = 1.5
_CHARGE = (
    "Where players choose among these, as when they make or advance a character, charge for each by what it "
    "is worth, and not the same for all."
)


def headlines(found: audit.Audit, spec: Spec) -> list[Finding]:
    """Each check's worst comes first, so that one kind of trouble does not fill the page."""
    by_kind: dict[tuple[str, str], list[audit.Finding]] = {}
    for each in (each for each in found.findings if each.fix):
        by_kind.setdefault((each.check, each.kind), []).append(each)
    checks = [check for check, _ in by_kind]
    order = sorted(range(len(checks)), key=lambda at: checks[at] in checks[:at])
    groups = list(by_kind.values())
    faults = [_headline(groups[at][0], groups[at][1:], spec) for at in order]
    return [*(faults or [_nothing(found)]), *_unequal_stats(found)]


def _nothing(found: audit.Audit) -> Finding:
    """For an audit that finds nothing to mend."""
    text = "The audit could check nothing in this game."
    if ran := distinct([*(each.check for each in found.findings), *found.clear]):
        text = f"The audit found nothing to mend in {counted(len(ran), 'check')}."
        text += f" It could not run {counted(len(found.skipped), 'other check')}." if found.skipped else ""
    return Weighed("", text, weight=Weight.ALL_CLEAR)


def _unequal_stats(found: audit.Audit) -> Iterator[Finding]:
    """If one stat is worth much more than another, wherever in their margins the true figures are."""
    for each in (each for each in found.findings if each.check == "stats"):
        sizes = [sorted((abs(it.low), abs(it.high))) for it in each.figures if it.name in each.subjects]
        if sizes and max(least for least, _ in sizes) > _UNEQUAL * min(most for _, most in sizes):
            yield advised("Stats differ in worth.", each.lead, _CHARGE, Weight.STATS)


def _headline(worst: audit.Finding, others: list[audit.Finding], spec: Spec) -> Finding:
    """The audit works out one set of numbers for all its outclassed weapons, so they are told as one."""
    names = distinct(name for each in others for name in each.subjects)
    names = [name for name in names if name not in worst.subjects]
    if worst.kind != "outclassed" or not names:
        words = (worst.lead, "") if worst.headline in worst.lead else (f"{worst.headline}.", worst.lead)
        if worst.check == "stalemates":  # its fix speaks of the cases in its evidence
            words = words[0], f"{words[1]} {worst.text}".strip()
        ruling = worst.subjects[0] if worst.check == "rulings" else ""
        return advised(*words, worst.fix, Weight.FAULT, ruling)
    text = f"{worst.lead} Also outclassed {verb(len(names), 'is', 'are')} {listed(names)}."
    action = _numbers(worst.changes, spec.with_axes([])) if worst.changes else worst.fix
    return advised(f"{len(names) + len(worst.subjects)} weapons are outclassed.", text, action, Weight.FAULT)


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
