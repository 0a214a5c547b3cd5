"""Running a plan's sections, and putting the findings in front of them and the method behind."""

from simlab._document.model import (
    Block,
    Cards,
    Document,
    Finding,
    Findings,
    Heading,
    Note,
    Paragraph,
    Section,
    Sheet,
)
from simlab._errors import located
from simlab._output.progress import progress
from simlab._report.method import method_section
from simlab._report.plan import Part, Plan
from simlab._report.section import Advance, Content
from simlab._report.standings import has_base, standing_note
from simlab._study.spec import Spec


def document_of(plan: Plan) -> Document:
    cost = sum(part.job.cost for part in plan.parts)
    with progress("Working out the report", cost) as advance, located(plan.path):
        contents = [_built(part, advance) for part in plan.parts]
    chapters: list[list[tuple[Part, Content]]] = []
    for part, content in zip(plan.parts, contents, strict=True):
        if part.title:
            chapters.append([])
        chapters[-1].append((part, content))
    opening = _opening(plan, chapters)
    return Document(plan.title, plan.subtitle, [opening, *map(_section, chapters), method_section(plan)])


def _built(part: Part, advance: Advance) -> Content:
    done = 0.0

    def step(amount: float) -> None:
        nonlocal done
        done += amount
        advance(amount)

    with located(part.place):
        content = part.job.build(step)
    advance(part.job.cost - done)
    return content


def _paragraphs(text: str) -> list[Block]:
    return [Paragraph(" ".join(each.split())) for each in text.split("\n\n") if each.strip()]


def _section(chapter: list[tuple[Part, Content]]) -> Section:
    blocks: list[Block] = []
    specs: list[Spec] = []
    for part, content in chapter:
        blocks += [Heading(part.heading)] * bool(part.heading) + _paragraphs(part.text) + content.blocks
        blocks += [Note(" ".join(part.note.split()))] * bool(part.note)
        if not any(isinstance(block, Sheet | Cards) for block in content.blocks):  # those have footnotes
            specs += [part.spec, *part.job.specs]
    if specs and has_base(specs[0].ruleset):
        own = blocks.pop() if chapter[-1][0].note else None
        blocks.append(standing_note(specs, own.text if isinstance(own, Note) else ""))
    return Section(chapter[0][0].title, blocks)


def _opening(plan: Plan, chapters: list[list[tuple[Part, Content]]]) -> Section:
    """If the plan asks for no finding, each section gives its first."""
    asked = any(part.findings and content.findings for chapter in chapters for part, content in chapter)
    findings: list[Finding] = []
    tables: list[Block] = []
    several = len(chapters) > 1
    for number, chapter in enumerate(chapters, 2):
        for part, content in chapter:
            own = content.findings[: part.findings if asked else 1]
            if several and own:
                own = _signposted(own, part.heading or chapter[0][0].title, number)
            findings += own
            tables += content.opening if own else []
    if not findings:
        return Section("About this report", [Paragraph("It gives figures, and last how they were made.")])
    blocks: list[Block] = [Findings(findings), *tables]
    if has_base(plan.shared.ruleset):
        blocks.append(standing_note(plan.specs))
    return Section("Findings", blocks)


def _signposted(findings: list[Finding], topic: str, section: int) -> list[Finding]:
    """A finding with no lead of its own runs on from the one before."""
    items: list[Finding] = []
    for finding in findings:
        if finding.lead or not items:
            items.append(Finding(finding.lead or topic + "." * (topic[-1] not in ".?!"), finding.text))
        else:
            items[-1] = Finding(items[-1].lead, f"{items[-1].text} {finding.text}")
    return [*items[:-1], Finding(items[-1].lead, f"{items[-1].text} See section {section}.")]
