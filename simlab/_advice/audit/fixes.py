"""One set of numbers for all the findings on outclassed weapons and kill rates, checked by a second audit."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from simlab._advice.audit.findings import Finding
from simlab._advice.audit.words import only_if, spaced
from simlab._balance.audit.context import Context, Unsupported
from simlab._balance.rebalance.plan import rebalance_plan
from simlab._balance.rebalance.results import Change, changes_between
from simlab._balance.rebalance.search import Answer, remedy
from simlab._output.cells import cell_text
from simlab._output.prose import listed, lowered, verb
from simlab._study.spec import Spec

_FIXED = ("outclassed", "too lethal", "too weak")


def change_words(change: Change) -> str:
    """Such as "damage 6 to 8"."""
    before, after = ("none" if value is None else cell_text(value) for value in (change.before, change.after))
    return f"{spaced(change.column)} {before} to {after}"


def held_still(answer: Answer, changes: Sequence[Change]) -> list[str]:
    """The keys that would follow a changed weapon, as a copy's do, and are set so that they do not."""
    changed = {change.key for change in changes}
    kept = ((key, value) for key, value in answer.values.items() if key.written not in changed)
    return [f"{key.written} at {cell_text(key.field.plain(value))}" for key, value in kept]


def with_fixes(spec: Spec, context: Context, findings: Sequence[Finding]) -> list[Finding]:
    names = {name for each in findings if each.kind in _FIXED for name in each.subjects}
    answer = None
    if names and context.is_armed:
        with suppress(Unsupported):
            answer = remedy(context, rebalance_plan(spec, context), sorted(map(context.names.index, names)))
    return [_fixed(context, each, answer) if each.kind in _FIXED else each for each in findings]


def _fixed(context: Context, finding: Finding, answer: Answer | None) -> Finding:
    class_of = dict(zip(context.names, context.classes, strict=True))
    wider = only_if(context.is_armed, " simlab rebalance searches more widely for numbers.")
    if not answer or not answer.values:
        return replace(finding, fix=f"{finding.fix}{wider}")
    unmet, every_change = {wish.weapon for wish in answer.unmet}, changes_between(context, answer.after)
    classes = {
        class_of[name] for name in finding.subjects if name in answer.after.names and name not in unmet
    }
    changes = [change for change in every_change if class_of.get(change.weapon) in classes]
    if not changes:
        return replace(finding, fix=f"{finding.fix}{wider}")
    kept, left = (
        held_still(answer, every_change),
        sorted(name for name in unmet if class_of.get(name) in classes),
    )
    among = only_if(len(context.by_class) > 1, f" of {verb(len(classes), 'this class', 'these classes')}")
    fix = [
        f"Change {listed((f'{it.weapon} {change_words(it)}' for it in changes), 40)}"
        + only_if(kept, f", keeping {listed(kept)}")
        + ".",
        f"Audited again with all of that, no weapon{among}{only_if(left, f' but {listed(left)}')} is "
        f"outclassed or out of band{only_if(answer.after.spared, ', unless that is intended')}.",
        only_if(
            any(class_of[name] not in classes or name in unmet for name in finding.subjects), wider.strip()
        ),
        only_if(finding.kind == "outclassed", f"Or else {lowered(finding.fix)}"),
    ]
    written = {key.written: key.field.plain(value) for key, value in answer.values.items()}
    return replace(finding, fix=" ".join(filter(None, fix)), changes=written)
