"""What an audit gives: findings, each with the figures that it quotes and a study that reproduces them."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from simlab._analysis.tables import framed
from simlab._balance.audit.context import Context
from simlab._balance.audit.grids import Cell, Quantity, swept
from simlab._output import numbers
from simlab._output.cells import printable
from simlab._output.prose import counted, listed, verb
from simlab._study.audit_plan import Changes
from simlab._study.axes import Axis
from simlab._study.spec import Spec
from simlab._study.writing import to_toml

if TYPE_CHECKING:
    import pandas as pd

_COMMENT_WIDTH = 108


class Term(NamedTuple):
    """`weight` times a metric on a row, from 0, of a study; or, if `inverse`, over (it + `plus`)."""

    study: int
    row: int
    metric: str
    weight: float
    inverse: bool
    plus: int


@dataclass(frozen=True)
class Figure:
    """A number that a finding quotes as `text`. It is the sum of its `terms`."""

    name: str
    value: float
    low: float
    high: float
    text: str
    terms: tuple[Term, ...]

    def working(self, studies: int) -> str:
        def written(term: Term) -> str:
            times = "" if abs(term.weight) == 1 and not term.inverse else f"{abs(term.weight):.4g}"
            times += " / " if term.inverse else " x " * bool(times)
            where = f"row {term.row + 1}" + f" of the {('first', 'second')[term.study]} study" * (studies > 1)
            metric = f"({term.plus} + {term.metric} ({where}))" if term.plus else f"{term.metric} ({where})"
            return f"{'-' if term.weight < 0 else '+'} {times}{metric}"

        sums = " ".join(map(written, self.terms)).removeprefix("+ ")
        return f"{self.name}: {numbers.format_number(round(self.value, 6))} = {sums}"


@dataclass(frozen=True)
class Finding:
    check: str
    kind: str
    """Such as "outclassed" or "too lethal". It and the subjects match findings between audits."""
    severity: float
    """From 0 to 1. It only orders the findings."""
    headline: str
    """A few words, for a title or a list."""
    lead: str
    """One sentence that can stand alone."""
    text: str
    fix: str
    """What to do. It is empty if the finding is only for information."""
    subjects: tuple[str, ...]
    """The weapons, stats, options or choices that it is about."""
    figures: tuple[Figure, ...]
    studies: tuple[Spec, ...]
    """One study; or two, where it rests on two analyses, such as fights and checks."""
    changes: Mapping[str, Any] = field(default_factory=dict)
    """The fix as keys written as in a sweep, where it is a change of numbers."""
    rank: int = 0
    """From 1."""
    status: str = ""
    """Against an earlier audit: "new", "remaining" or "fixed"."""

    def study_texts(self) -> list[str]:
        """Each study as TOML, under a comment that says how the figures follow from its rows."""
        paragraphs = [self.lead, *(figure.working(len(self.studies)) for figure in self.figures)]
        lines = [
            f"# {line}\n"
            for paragraph in paragraphs
            for line in textwrap.wrap(printable(paragraph), _COMMENT_WIDTH, subsequent_indent="  ")
        ]
        return ["".join(lines) + "\n" + to_toml(study) for study in self.studies]


class Evidence:
    """Collects the figures that a finding's sentences quote, and the rows that they rest on."""

    def __init__(self, check: str, kind: str) -> None:
        self._check, self._kind = check, kind
        self._cited: dict[str, tuple[Quantity, str]] = {}
        self._studies: dict[str, tuple[Spec, dict[Any, Changes]]] = {}

    def cite(self, name: str, quantity: Quantity, written: Callable[..., str] | None = None) -> str:
        if written:
            text = written(*quantity.ends)
        elif quantity.is_rate:
            text = numbers.format_rate(*quantity.ends, interval=True)
        else:
            text = numbers.format_mean(*quantity.ends, interval=True, decimals=2 + quantity.cells[0].inverse)
        self._cited[name] = quantity, text
        for cell in quantity.cells:
            self.keep(cell.spec, [cell.row])
        return text

    def cite_change(self, name: str, change: Quantity) -> str:
        return self.cite(
            name, change, lambda *ends: numbers.format_difference(*ends, interval=True, rate=change.is_rate)
        )

    def keep(self, spec: Spec, rows: Iterable[Changes]) -> None:
        _, kept = self._studies.setdefault(spec.schema.analysis, (spec, {}))
        kept |= {frozenset(row.items()): row for row in rows}

    def finding(
        self,
        severity: float,
        subjects: Iterable[str],
        headline: str,
        lead: str,
        text: Iterable[str],
        fix: str = "",
    ) -> Finding:
        def term(cell: Cell) -> Term:
            analysis = cell.spec.schema.analysis
            row = list(self._studies[analysis][1]).index(frozenset(cell.row.items()))
            return Term(
                list(self._studies).index(analysis), row, cell.metric, cell.weight, cell.inverse, cell.plus
            )

        figures = tuple(
            Figure(name, *quantity.ends, shown, tuple(map(term, quantity.cells)))
            for name, (quantity, shown) in self._cited.items()
        )
        studies = tuple(
            replace(swept(spec, [Axis.linked(list(rows.values()))]), title=f"Audit: {self._check}")
            for spec, rows in self._studies.values()
        )
        sentences = headline, lead, " ".join(filter(None, text)), fix
        return Finding(
            self._check, self._kind, float(severity), *sentences, tuple(subjects), figures, studies
        )


class Table(NamedTuple):
    columns: Callable[[], Mapping[str, Any]]
    about: str
    rates: Sequence[str] = ()


@dataclass
class Outcome:
    """What one check gives. `clear` is said if it has no findings."""

    findings: list[Finding] = field(default_factory=list)
    clear: str = ""
    tables: dict[str, Table] = field(default_factory=dict)


@dataclass(frozen=True)
class Audit:
    context: Context
    findings: list[Finding]
    """The most severe first."""
    unbuilt_tables: dict[str, Table]
    clear: dict[str, str]
    """For each check that ran and found nothing, a sentence on what it tried."""
    skipped: dict[str, str]
    """Why a check could not run."""
    notes: list[str]
    patch_notes: list[str] | None = None
    """Against an earlier audit: what changed, for players."""

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Those of `TABLES` whose checks ran. Each has attrs["rates"], and attrs["about"] for a caption."""
        return {
            name: framed(table.columns(), about=table.about, rates=list(table.rates))
            for name, table in self.unbuilt_tables.items()
        }

    @property
    def remarks(self) -> list[str]:
        """Everything that a reader should be told besides the findings."""
        skipped = [f"Skipped {listed(checks)}: {why}." for why, checks in self.skipped_for.items()]
        return [*self.clear.values(), *skipped, *self.notes]

    @property
    def skipped_for(self) -> dict[str, list[str]]:
        """The checks that each reason kept from running."""
        return {
            why: [name for name, own in self.skipped.items() if own == why] for why in self.skipped.values()
        }

    @property
    def without_findings(self) -> str:
        """What to say in place of findings, which must not pass for a clean bill if checks did not run."""
        if not self.skipped:
            return "No findings."
        if not self.clear:
            return "Nothing could be checked."
        ran = f"Only {len(self.clear)} of {counted(len(self.clear) + len(self.skipped), 'check')} could run"
        return f"{ran} ({listed(self.clear, 12)}), and {verb(len(self.clear), 'it', 'they')} found nothing."

    def frame(self) -> pd.DataFrame:
        import pandas as pd

        columns = ["rank", "check", "severity", "lead", "text", "fix", "subjects", "figures"]
        rows = [
            [
                *(
                    each.rank,
                    each.check,
                    round(each.severity, 3),
                    each.lead,
                    each.text,
                    each.fix,
                    each.subjects,
                ),
                {figure.name: figure.value for figure in each.figures},
                *[*each.study_texts(), "", ""][:2],
                each.headline,
            ]
            for each in self.findings
        ]
        frame = pd.DataFrame(rows, columns=[*columns, "study", "second_study", "headline"])
        frame.attrs = {"notes": self.remarks, "skipped": dict(self.skipped)}
        if self.patch_notes is not None:
            frame.insert(1, "status", [each.status for each in self.findings])
            frame.attrs["patch_notes"] = self.patch_notes
        return frame
