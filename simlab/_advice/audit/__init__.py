"""`simlab.audit`: what is out of balance in a game, ranked, with what to do about it."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from simlab._advice.audit import attacks, characters, fights, rivals
from simlab._advice.audit.findings import Audit as Audit
from simlab._advice.audit.findings import Finding as Finding
from simlab._advice.audit.findings import Outcome
from simlab._advice.audit.fixes import with_fixes
from simlab._advice.audit.since import compared
from simlab._balance.audit.context import Context, Unsupported
from simlab._balance.audit.derived import context_of
from simlab._balance.game_questions import study_of
from simlab._engine.scheduling import scheduled
from simlab._errors import StudyError, located, quoted
from simlab._output.progress import progress
from simlab._output.prose import listed
from simlab._protocol.fields import OneOf
from simlab._protocol.names import folded
from simlab._study.loading import Source
from simlab._study.parts import EVERY
from simlab._study.spec import Spec

if TYPE_CHECKING:
    import pandas as pd

CHECKS: dict[str, Callable[[Context], Outcome]] = {
    "ranking": rivals.ranking,
    "dominance": rivals.dominance,
    "certainties": attacks.certainties,
    "ranges": attacks.ranges,
    "lethality": attacks.lethality,
    "stalemates": fights.stalemates,
    "dice": rivals.dice,
    "options": fights.options,
    "rulings": fights.rulings,
    "stats": characters.stats,
    "unused": characters.unused,
    "builds": characters.builds,
}
TABLES = {"weapons": "ranking", "dice": "dice", "stats": "stats", "builds": "builds", "choices": "builds"}
"""Each table, and the check that makes it. docs/audit.md lists their columns."""
FINDINGS = "findings"
Checks = Iterable[str] | str | None


def chosen_checks(only: Checks) -> list[str]:
    if only is None:
        return list(CHECKS)
    with located("only"):
        if not isinstance(only, Iterable):
            raise StudyError(f"{quoted(only)} is not a list of checks; choose from {', '.join(CHECKS)}")
        names = [
            OneOf(options=list(CHECKS)).parse(name) for name in ([only] if isinstance(only, str) else only)
        ]
    return [name for name in CHECKS if name in names]


def audit_of(spec: Spec, only: Checks = None, since: Spec | None = None, *, fixes: bool = True) -> Audit:
    """Run the named `CHECKS`, or all of them. Without `fixes`, no numbers are worked out for them."""
    names = chosen_checks(only)
    with located(spec.path), progress("Auditing", len(names)) as advance:
        context = context_of(spec)
        found, findings = Audit(context, [], {}, {}, {}, []), []
        for name in names:
            try:
                outcome = CHECKS[name](context)
            except Unsupported as why:
                found.skipped[name] = str(why)
            else:
                # Each check passes over the subjects that are marked, but some findings have none to spare.
                own = [
                    f
                    for f in outcome.findings
                    if f.fix or not all(context.is_intended(name, s) for s in f.subjects)
                ]
                findings += own
                found.unbuilt_tables.update(outcome.tables)
                if not outcome.findings:
                    found.clear[name] = outcome.clear
            advance(1)
        found.notes.extend(
            dict.fromkeys(_notes(spec, context, findings, [n for n in names if n not in found.skipped]))
        )
    findings = with_fixes(spec, context, findings) if fixes else findings
    findings.sort(key=lambda finding: -finding.severity)
    found.findings.extend(replace(finding, rank=rank) for rank, finding in enumerate(findings, 1))
    return compared(found, audit_of(since, names, fixes=False)) if since else found


def _notes(spec: Spec, context: Context, findings: list[Finding], ran: list[str]) -> Iterator[str]:
    yield from (*spec.notes, *context.notes)
    plan, left = context.plan, context.omissions
    if spec.axes:
        yield "The audit does not use the study's [sweep]; give single values under [scenario]."
    if any(figure.low < figure.high for finding in findings for figure in finding.figures):
        yield "Figures with ± were sampled. Differences that luck could explain are left out."
    if "situations" in left:
        yield f"The study's scenario is the only situation, as {left['situations']}."
    elif "situations" not in plan.given and len(plan.situations) > 1:
        yield (
            "The situations were worked out from the game, and weigh the same. Rankings depend on them: "
            "simlab audit --show-mix prints them, to edit."
        )
    if "profiles" in left:
        yield (
            "Weapons were tried against {} of the {} profiles; to choose which, list them as "
            "states.defender.profile, under a study's [audit]."
        ).format(*left["profiles"])
    if "classes" in left:
        taken = listed((f"{name} as {kind}" for name, kind in left["classes"].items()), 12)
        yield f"A weapon with no class takes that of the weapon most like it: {taken}."
    if "stand-ins" in left:
        yield "Findings on weapons rest on figures that are stand-ins, wherever you have not given your own."
    if "large shots" in left:
        yield "Shots too large to solve exactly were not tested for certain hits and misses."
    if "stats" in left:
        yield f"No +1 could be added to {listed(left['stats'])}."
    for check in ran:
        spared = [subject for own, subject in context.spared if own == check]
        if spared:
            yield f"Left out of {check}, as intended: {listed(spared, 20)}."
        known = {EVERY, *map(folded, context.marks_used.get(check, ()))}
        if idle := [
            mark for mark in plan.intended.get(check, ()) if mark != EVERY and folded(mark) not in known
        ]:
            yield f"intended.{check} names {listed(idle, 20)}, where {check} finds nothing; is it misspelt?"
    if first := max((each for each in findings if each.fix), key=lambda each: each.severity, default=None):
        mark = f"intended.{first.check} = [{json.dumps(first.subjects[0], ensure_ascii=False)}]"
        yield f"If a finding is as you mean it to be, say so under [audit], as in {mark}."


def checks_for(table: str, only: Checks, since: object = None) -> tuple[str, Checks]:
    """A table's own name, and the checks that it takes."""
    with located("table"):
        table = OneOf(options=[FINDINGS, *TABLES]).parse(table)
    if table != FINDINGS and since is not None:
        raise StudyError(f"since compares findings, not the table of {table}; leave one of them out")
    if table != FINDINGS and only is not None and TABLES[table] not in chosen_checks(only):
        raise StudyError(f"only: the table of {table} comes from the check {TABLES[table]}; leave only out")
    return table, only if table == FINDINGS else [TABLES[table]]


def table_of(found: Audit, table: str) -> pd.DataFrame:
    if table == FINDINGS:
        return found.frame()
    if table not in found.tables:
        raise StudyError(f"there is no table of {table}: {found.skipped[TABLES[table]]}")
    found.tables[table].attrs["notes"] = found.notes
    return found.tables[table]


def audit(
    study: Source | None = None,
    engine: str | None = None,
    trials: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    *,
    only: Iterable[str] | str | None = None,
    table: str = FINDINGS,
    since: Source | None = None,
    precision: float | None = None,
    scheduler: str | None = None,
    resume: bool = True,
) -> pd.DataFrame:
    """What is out of balance: one row for each finding, the most severe first.

    The study gives the rules, weapons, die and fighters, and its [audit] table the mix of situations. `only`
    names the checks to run. A finding's `study` is TOML that reproduces its `figures`, and attrs["notes"]
    says which checks found nothing or were skipped. `table` asks for "weapons", "dice", "stats", "builds" or
    "choices" in place of the findings. `study` may be just a game file, or a game's name.

    `since` is an earlier version. Each finding then has a `status` of "new", "remaining" or "fixed", and
    attrs["patch_notes"] tells players what changed.
    """
    table, only = checks_for(table, only, since)
    options = {"engine": engine, "trials": trials, "seed": seed, "precision": precision}
    spec = study_of({} if study is None else study).with_options(**options)
    earlier = None if since is None else study_of(since).with_options(**options)
    with scheduled(jobs, scheduler, resume):
        return table_of(audit_of(spec, only, earlier), table)
