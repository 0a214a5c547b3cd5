"""`simlab audit`."""

import shutil
import textwrap
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from simlab._advice.audit import CHECKS, FINDINGS, TABLES, Audit, audit_of, checks_for, table_of
from simlab._advice.audit.plan_text import default_plan_text
from simlab._advice.audit.since import tally
from simlab._balance.game_questions import study_of
from simlab._cli.messages import tell_notes
from simlab._cli.options import Output, Plugins, RulesetName, Sampling, Workers, study_document
from simlab._errors import StudyError
from simlab._output.cells import markdown_inline, printable
from simlab._output.columns import NumberFormat
from simlab._output.files import create_file, publish_files, write_file
from simlab._output.tables import chosen_format, print_utf8

_WIDEST = 100
_CHANGES = ("worth", "in_fights", "in_checks")


def audit(
    sampling: Sampling,
    workers: Workers,
    plugins: Plugins,
    output: Output,
    study: Annotated[
        Path | None, Argument(metavar="[STUDY]", help="Gives the rules, weapons, die, fighters and mix.")
    ] = None,
    ruleset: RulesetName = None,
    only: Annotated[
        list[str] | None,
        Option(metavar="CHECK", help=f"Run only this check: {', '.join(CHECKS)}. Repeatable."),
    ] = None,
    table: Annotated[
        str, Option(metavar="NAME", help=f"Print this in place of the findings: {', '.join(TABLES)}.")
    ] = FINDINGS,
    studies: Annotated[
        Path | None, Option(metavar="DIR", help="Write the study that reproduces each finding here.")
    ] = None,
    since: Annotated[
        Path | None,
        Option(metavar="OLD", help="An earlier study or game: say what is fixed and new, with patch notes."),
    ] = None,
    show_mix: Annotated[
        bool, Option("--show-mix", help="Print the ruleset's [audit] table, to copy into a study and edit.")
    ] = False,
) -> None:
    """Find what is out of balance, and rank the findings.

    With no study, the ruleset is audited as it stands.
    """
    if study and ruleset:
        raise StudyError(f"{study}: a study names its own ruleset; remove --ruleset")
    spec = sampling.applied(study_of(study or study_document(ruleset=plugins.ruleset(ruleset))))
    if show_mix:
        if output.out is None:
            print_utf8(default_plan_text(spec))
        elif not create_file(output.out, default_plan_text(spec).encode()):
            raise StudyError(f"{output.out}: this file exists; name a new one")
        return
    table, checks = checks_for(table, ",".join(only).split(",") if only else None, since)
    found = audit_of(spec, checks, sampling.applied(study_of(since)) if since else None)
    if table == FINDINGS:
        _show_findings(found, output)
    else:
        _show_table(found, table, output)
    if studies:
        publish_files(studies, {"audit": _study_files(found)})
        tell_notes([f"The findings' studies are in {studies}, numbered by rank."])


def _study_files(found: Audit) -> dict[str, bytes]:
    return {
        f"{finding.rank:02}-{finding.check}{'-second' if number else ''}.toml": text.encode()
        for finding in found.findings
        for number, text in enumerate(finding.study_texts())
    }


def _show_table(found: Audit, table: str, output: Output) -> None:
    frame = table_of(found, table)
    rates, formats = frame.attrs["rates"], dict[str, NumberFormat]()
    if table == "stats":
        formats = dict.fromkeys(_CHANGES, "rate_difference" if rates else "difference")
    elif table == "weapons" and output.is_for_reading:
        # Two decimals would not tell kills per turn apart, let alone scores per cost.
        sampled = (frame["score_high"] > frame["score_low"]).any()
        for name in frame.select_dtypes(float).columns.difference([*rates, "cost"]):
            if name == "score_per_cost" or not sampled:
                frame[name], formats[name] = [float(f"{value:.3g}") for value in frame[name]], "plain"
    output.table(frame, formats=formats)
    tell_notes([f"{frame.attrs['about']}.", *found.notes])


def _show_findings(found: Audit, output: Output) -> None:
    format = chosen_format(output.format, output.out)
    if not output.is_for_reading:
        frame = found.frame()
        pairs = [tuple(figures.items()) for figures in frame["figures"]]
        texts = ["; ".join(f"{name} = {value!r}" for name, value in own) for own in pairs]
        frame["figures"] = pairs if format == "json" else texts
        output.table(frame)
        tell_notes(found.patch_notes or (), "patch note")
    elif output.out:
        write_file(output.out, _prose(found, format, _WIDEST).encode())
    else:
        print_utf8(_prose(found, format, min(shutil.get_terminal_size((_WIDEST, 24)).columns, _WIDEST)))
    tell_notes(found.remarks)


def _prose(found: Audit, format: str, width: int) -> str:
    """Findings are paragraphs, which a table's cells would hold badly."""
    blocks, width = [], max(width, 20)

    def wrapped(mark: str, text: str) -> str:
        return textwrap.fill(printable(text), width, initial_indent=mark, subsequent_indent=" " * len(mark))

    for finding in found.findings:
        lead, *rest = filter(None, [finding.lead, finding.text, finding.fix and f"Fix: {finding.fix}"])
        rest = [] if finding.status == "fixed" else rest
        lead = f"{finding.status.capitalize()}. {lead}" if finding.status else lead
        if format == "md":
            lines = [f"{finding.rank}. **{markdown_inline(lead)}** " + " ".join(map(markdown_inline, rest))]
        else:
            lines = [wrapped(f"{finding.rank:2}. ", f"{lead} [{finding.check}]")]
            lines += [wrapped("    ", text) for text in rest]
        blocks.append("\n".join(lines) + "\n")
    blocks = blocks or [f"{found.without_findings}\n"]
    if found.patch_notes is not None:
        notes = found.patch_notes or ["No weapon, profile or rule's number has changed."]
        lines = [f"- {markdown_inline(note)}" if format == "md" else wrapped("- ", note) for note in notes]
        blocks += [f"{tally(found)}\n", "## Patch notes\n" if format == "md" else "Patch notes\n"]
        blocks.append("\n".join(lines) + "\n")
    return "\n".join(blocks)
