"""One section of a plan once it has been read, and what it adds to a report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum, auto
from pathlib import Path
from typing import Any, TypeAlias

from simlab._document.model import Block, Finding, Findings, Note
from simlab._errors import StudyError, quoted
from simlab._protocol.fields import Field
from simlab._report.editions import Editions
from simlab._report.words import Words
from simlab._study.schema import as_table
from simlab._study.spec import Spec

Advance: TypeAlias = Callable[[float], None]


@dataclass
class Content:
    blocks: list[Block] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    """What may go on the opening page, the weightiest first."""


class Weight(IntEnum):
    """The order of an opening page that has no room for every finding."""

    FAULT = auto()
    RULING = auto()
    GUIDANCE = auto()
    FURTHER_RULING = auto()
    STATS = auto()
    SLIGHT_RULING = auto()
    FACT = auto()
    """One with nothing to do about it."""
    ALL_CLEAR = auto()
    """It takes none of the page's places, and is said under them."""
    NO_EFFECT = auto()
    """Its section says it, and such a page does not."""


@dataclass(frozen=True)
class Weighed(Finding):
    weight: Weight = Weight.FACT
    ruling: str = ""
    """The one that it is about. Several sections may come upon the same."""


def advised(lead: str, text: str, action: str, weight: Weight, ruling: str = "") -> Weighed:
    """A finding for the opening page, with what to do about it if there is anything."""
    if not action:
        return Weighed(lead, text)
    return Weighed(lead, text, [Finding("What to do.", action)], weight=weight, ruling=ruling)


@dataclass(frozen=True)
class Job:
    """A section that has been checked. `build` does the slow work, and may report some of its `cost`."""

    build: Callable[[Advance], Content]
    cost: float = 10
    """Roughly, in exact duels."""
    specs: Sequence[Spec] = ()
    """Studies that it runs besides the section's own."""
    inputs: Any = None
    """Anything else that it has read from files, for the hash of the inputs."""

    def in_brief(self) -> "Job":
        """Only its findings and warnings are shown. Its data stays, as that is not printed."""

        def build(advance: Advance) -> Content:
            content = self.build(advance)
            kept = [
                b for b in content.blocks if getattr(b, "warning", False) or getattr(b, "data_only", False)
            ]
            told = [block.text for block in kept if isinstance(block, Note)]
            said = [finding for finding in content.findings if finding.text not in told]
            return replace(content, blocks=[Findings(said), *kept]) if content.findings else content

        return replace(self, build=build)


@dataclass(frozen=True)
class Request:
    """What a kind of section is given."""

    spec: Spec
    options: Mapping[str, Any]
    words: Words
    folder: Path
    """Where the files that the options name are looked for."""
    study_in: Callable[[Mapping[str, Any] | str], Spec]
    """Reads another study, or a file's, under the plan's shared rules."""
    part: Callable[[Mapping[str, Any], Mapping[str, Any]], tuple[Spec, Job]]
    """Reads a nested section, with some keys set."""
    editions: Editions


@dataclass(frozen=True)
class Kind:
    options: Mapping[str, Field]
    read: Callable[[Request], Job]
    title: str
    findings: int = 1
    """How many of its findings open the report, unless the plan says."""

    def read_or_warn(self, request: Request, place: str) -> Job:
        def warning(error: StudyError) -> Content:
            return Content([Note(f"The plan's {place} was left out: {error}.", warning=True)])

        def build(advance: Advance) -> Content:
            try:
                return job.build(advance)
            except StudyError as error:
                return warning(error)

        try:
            job = self.read(request)
        except StudyError as error:
            content = warning(error)
            return Job(lambda _: content, 1)
        return replace(job, build=build)


@dataclass(frozen=True)
class Anything(Field):
    """Checked later, by whatever uses it."""

    def parse(self, value: Any) -> Any:
        return value


@dataclass(frozen=True)
class Prose(Field):
    def parse(self, value: Any) -> str:
        if not isinstance(value, str):
            raise StudyError(f"{quoted(value)} is not text; put it in quotes")
        return value.strip()


@dataclass(frozen=True)
class Names(Field):
    """One name, or a list of them."""

    def parse(self, value: Any) -> list[str]:
        return [Prose().parse(name) for name in (value if isinstance(value, list | tuple) else [value])]


@dataclass(frozen=True)
class Tables(Field):
    def parse(self, value: Any) -> list[Mapping[str, Any]]:
        if not isinstance(value, list | tuple):
            raise StudyError("this must be a list of tables, like [{ ... }, { ... }]")
        return [as_table(each, "each item") for each in value]
