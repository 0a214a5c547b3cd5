"""A study's goals: whether they hold, and the smallest change that makes them."""

from collections.abc import Mapping
from typing import Any

from simlab._advice.tune import tuning_of
from simlab._advice.tune.sentences import move_text, per_cells, sentences_of
from simlab._advice.verify import notes
from simlab._advice.verify.words import counts, found_text, readable_table, rival, unmet, wanted
from simlab._balance.goals import Checks
from simlab._balance.tuning.answer import Answer, problems_of
from simlab._balance.verify import MET, MISSED, TOO_CLOSE, Verification, verification_of
from simlab._document.model import Block, Finding, Findings, Note, Paragraph, Table
from simlab._output.prose import capital, counted, listed
from simlab._protocol.fields import Whole
from simlab._report.section import Advance, Content, Job, Kind, Request
from simlab._report.tables import text_table
from simlab._report.words import Words, distinct
from simlab._study.schema import Key


def _read_verify(request: Request) -> Job:
    Checks.of(request.spec)

    def build(_: Advance) -> Content:
        found, words = verification_of(request.spec), request.words
        finding = Finding("Balance goals.", _verdict(found, words))
        table = _checks_table(
            readable_table(found), found, "Each goal, on each case that it applies to.", words
        )
        return Content([Paragraph(finding.text), table, *map(Note, notes(found))], [finding])

    return Job(build)


def _verdict(found: Verification, words: Words) -> str:
    checks = found.checks
    if found.count(MET) == len(checks):
        return "Every goal is met."
    text = f"Of {counted(len(checks), 'check')}: {listed(counts(found))}."
    if found.count(MISSED):
        worst = unmet(found)[0]
        row = words.aside({key: column[0, worst] for key, column in checks.swept.items()})
        less = f", less that with {rival(checks, worst)}" if checks.compares[worst] else ""
        text += (
            f" The widest miss is {words.lower(checks.metric(worst))}{row}{less}: "
            f"{found_text(found, worst)}, where the goal is {wanted(checks, worst)}."
        )
    return text


def _checks_table(columns: Mapping[str, Any], found: Verification, caption: str, words: Words) -> Table:
    swept = [key for key in found.checks.swept if key in columns]
    cases = [words.row({key: columns[key][at] for key in swept}) for at in range(len(columns["goal"]))]
    shown = {"goal": columns["goal"], **({"case": cases} if swept else {})}
    shown["figure"] = [words.lower(metric) for metric in columns["metric"]]
    shown |= {name: cells for name, cells in columns.items() if name not in (*swept, "goal", "metric")}
    return text_table(shown, caption, words)


def _read_tune(request: Request) -> Job:
    problems_of(request.spec)

    def build(_: Advance) -> Content:
        tuning, words = tuning_of(request.spec, budget=request.options.get("budget")), request.words
        findings = [Finding("The suggested fix.", _fix(answer, words)) for answer in tuning.answers]
        blocks: list[Block] = []
        for answer, finding in zip(tuning.answers, findings, strict=True):
            details = sentences_of(answer)[1:]
            if answer.met and answer.proven and answer.best.size and not answer.sampled:
                details = details[1:]  # its proof only repeats that this is the smallest change
            blocks.append(Findings([Finding("", text) for text in (finding.text, " ".join(details)) if text]))
        after = tuning.answers[0].after
        blocks.append(
            _checks_table(tuning.readable_goals(), after, "The goals, before and after the change.", words)
        )
        for answer in (answer for answer in tuning.answers if answer.met and answer.best.changed):
            blocks += _alternatives(answer, words)
        return Content([*blocks, *map(Note, tuning.notes())], findings)

    return Job(build, 20)


def _changes(answer: Answer, changes: Mapping[Key, Any], words: Words) -> str:
    moves = [f"{words.setting(key)} {move_text(answer.space, key, value)}" for key, value in changes.items()]
    return listed(moves, 12)


def _fix(answer: Answer, words: Words) -> str:
    scope = words.aside(per_cells(answer.per))
    changes = _changes(answer, answer.space.changes(answer.best.point), words)
    checks, before = answer.after.checks, answer.before
    if not answer.met:
        verdict = "No change" if answer.proven and answer.best.miss else "No change that was tried"
        closest = f"; the closest is to change {changes}" if changes else ""
        return f"{verdict} within the bounds meets every goal{scope}{closest}."
    if not changes:
        return f"None is needed{scope}: the numbers as they stand meet the goals."
    missed = distinct(checks.name(at) for at in range(len(checks)) if before and before.status[at] == MISSED)
    mended = (
        f" As it stands, the game misses {listed([f'“{name}”' for name in missed], 4)}." if missed else ""
    )
    smaller = "within the plan's bounds does" if answer.proven else "was found that does"
    unsure = " The sample leaves some goal too close to call." if answer.after.count(TOO_CLOSE) else ""
    return f"Change {changes}{scope}. That meets every goal, and no smaller change {smaller}.{mended}{unsure}"


def _alternatives(answer: Answer, words: Words) -> list[Block]:
    blocks: list[Block] = []
    if answer.runners_up:
        ranked = [answer.best, *answer.runners_up]
        columns = {
            "rank": list(range(1, len(ranked) + 1)),
            "change": [capital(_changes(answer, answer.space.changes(each.point), words)) for each in ranked],
            "size": [each.size for each in ranked],
        }
        caption = f"Changes that meet the goals{words.aside(per_cells(answer.per))}, the smallest first."
        blocks.append(text_table(columns, caption, words))
    return blocks


VERIFY = Kind({}, _read_verify, "Balance goals")
TUNE = Kind({"budget": Whole(low=1)}, _read_tune, "The suggested fix", findings=3)
