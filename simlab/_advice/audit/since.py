"""One audit against an earlier one: what is fixed, new or remaining, and patch notes for players."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from simlab._advice.audit.findings import Audit, Finding
from simlab._advice.audit.fixes import change_words
from simlab._advice.audit.words import only_if, spaced
from simlab._balance.audit.context import Context
from simlab._balance.rebalance.results import Change, Winners, changed_cells, changes_between, winners_between
from simlab._output.cells import cell_text
from simlab._output.prose import capital, listed
from simlab._study.audit_plan import ATTACK
from simlab._study.rows import Rows, shown_value

NEW, REMAINING, FIXED = "new", "remaining", "fixed"
_DESCRIPTIVE = ("leaders", "worth", "spread", "order")
"""These describe a game, whoever their subjects are."""


def compared(new: Audit, old: Audit) -> Audit:
    """A finding is new if it has a subject that was not at fault before."""
    armoury = new.context.armoury.names if new.context.is_armed else []

    def subjects(audit: Audit, finding: Finding) -> set[str] | None:
        alike = [each for each in audit.findings if (each.check, each.kind) == (finding.check, finding.kind)]
        return {name for each in alike for name in each.subjects} if alike else None

    def is_gone(finding: Finding, name: str) -> bool:
        is_marked = (finding.check, name) in new.context.spared
        is_left_out = name in armoury and name not in new.context.names
        return not (is_marked or is_left_out) and name not in (subjects(new, finding) or ())

    findings = []
    for each in new.findings:
        before = subjects(old, each)
        added = (
            []
            if before and each.kind in _DESCRIPTIVE
            else [n for n in each.subjects if n not in (before or ())]
        )
        remark = only_if(0 < len(added) < len(each.subjects), f" New here: {listed(added)}.")
        findings.append(replace(each, status=NEW if added else REMAINING, text=each.text + remark))
    for each in old.findings:
        is_told = each.kind in _DESCRIPTIVE or not each.fix or each.check in new.skipped
        if not is_told and (gone := [name for name in each.subjects if is_gone(each, name)]):
            whom = only_if(len(gone) < len(each.subjects), f" for {listed(gone)}")
            lead, text = f"No longer so{whom}: {each.lead}", f"In the earlier version: {each.text}"
            findings.append(
                replace(each, status=FIXED, lead=lead, text=text, fix="", subjects=tuple(gone), changes={})
            )
    findings.sort(key=lambda each: (NEW, REMAINING, FIXED).index(each.status))
    ranked = [replace(each, rank=rank) for rank, each in enumerate(findings, 1)]
    return replace(new, findings=ranked, patch_notes=patch_notes(old.context, new.context))


def tally(found: Audit) -> str:
    counts = (sum(each.status == status for each in found.findings) for status in (FIXED, NEW, REMAINING))
    return "Findings: {} fixed, {} new and {} remaining.".format(*counts)


def patch_notes(old: Context, new: Context) -> list[str]:
    notes = []
    if old.is_armed and new.is_armed:
        added = [name for name in new.armoury.names if name not in old.armoury.names]
        notes += weapon_notes(changes_between(old, new), winners_between(old, new), added)
        notes += [f"{capital(name)}: removed." for name in old.armoury.names if name not in new.armoury.names]
    return [*notes, *_rule_notes(old, new), *_entry_notes(old, new)]


def weapon_notes(
    changes: Sequence[Change], winners: Sequence[Winners], added: Sequence[str] = ()
) -> list[str]:
    """A line for each weapon that changes, or gains a place: "Shotgun: damage 6 to 8; now the best ..."."""
    parts: dict[str, list[str]] = {name: ["new"] for name in added}
    for change in changes:
        parts.setdefault(change.weapon, []).append(change_words(change))
    moves: dict[str, dict[str, list[str]]] = {}
    for kind, situation, before, after in winners:
        where, noun = situation.where or f"in “{situation.name}”", _noun(kind)
        for name in dict.fromkeys([*after, *before]):
            if after == [name] != before:
                move = f"now the best {noun}"
            elif (name in after) != (name in before):
                move = f"now level with the best {noun}" if name in after else f"no longer the best {noun}"
            else:
                continue
            # Another weapon's gain is told once, under its own name.
            if name in after or name in parts:
                moves.setdefault(name, {}).setdefault(move, []).append(where)
    lines = []
    for name in dict.fromkeys([*parts, *moves]):
        told = (
            f"{move} {listed(places, 5)}"
            for move, places in sorted(moves.get(name, {}).items(), reverse=True)
        )
        lines.append(f"{capital(name)}: {'; '.join(filter(None, [', '.join(parts.get(name, ())), *told]))}.")
    return lines


def _noun(kind: str) -> str:
    """A class may be a noun, such as "sidearm", or not, such as "heavy"."""
    return (
        kind
        if kind.endswith(("gun", "arm", "weapon", "grenade", "rifle", "pistol"))
        else f"{kind} weapon".lstrip()
    )


def _rule_notes(old: Context, new: Context) -> Iterator[str]:
    analysis = ATTACK if ATTACK in old.ruleset.analyses and ATTACK in new.ruleset.analyses else None
    before, after = (Rows(own.asking(analysis) if analysis else own.spec) for own in (old, new))
    for name in after.spec.schema.settings:
        is_rule = name.startswith("rules.") or name == new.ruleset.roles.get("die")
        if is_rule and name in before.spec.schema.settings:
            was, now = (
                shown_value(own.spec.schema.settings[name], own[name].item(0)) for own in (before, after)
            )
            if was != now:
                yield f"{capital(spaced(name.removeprefix('rules.')))}: {_shown(was)} to {_shown(now)}."


def _shown(value: object) -> str:
    text = "none" if value is None else cell_text(value)
    return f"[{text}]" if isinstance(value, tuple | list) else text


def _entry_notes(old: Context, new: Context) -> Iterator[str]:
    """For the other tables, such as profiles."""
    for table, catalog in new.spec.catalogs.items():
        earlier = old.spec.catalogs.get(table)
        if earlier is None or (new.is_armed and table == new.weapon_table):
            continue
        for name in catalog.names:
            if name not in earlier.names:
                yield f"{capital(name)}: new."
            elif cells := [change_words(change) for change in changed_cells(earlier, catalog, table, name)]:
                yield f"{capital(name)}: {', '.join(cells)}."
        yield from (f"{capital(name)}: removed." for name in earlier.names if name not in catalog.names)
