"""Running a plan's sections, and putting the findings in front of them and the method behind."""

from collections.abc import Container, Iterator
from dataclasses import replace

from simlab._document.model import Block, Document, Finding, Findings, Heading, Note, Paragraph, Section
from simlab._errors import located
from simlab._output.progress import progress
from simlab._output.prose import listed
from simlab._report.method import METHOD, method_section
from simlab._report.plan import Part, Plan
from simlab._report.section import Advance, Content, Weighed, Weight
from simlab._report.spelling import respelled, speller
from simlab._report.standings import has_base, own_changes, plan_note, standing_note


def document_of(plan: Plan) -> Document:
    cost = sum(part.job.cost for part in plan.parts)
    with progress("Working out the report", cost) as advance, located(plan.path):
        contents = [_built(part, advance) for part in plan.parts]
    # How the sheets were read bears on every figure, so it is told once, on the first page.
    read = dict.fromkeys(note for spec in (plan.shared, *plan.specs) for note in spec.notes)
    # How the game's dice are cut off is told where it first comes up.
    told, of_dice = set(read), {note for each in plan.shared.ruleset.analyses.values() for note in each.notes}
    for at, content in enumerate(contents):
        contents[at] = _without_notes(content, told)
        told |= of_dice & {block.text for block in content.blocks if isinstance(block, Note)}
    chapters: list[list[tuple[Part, Content]]] = []
    for part, content in zip(plan.parts, contents, strict=True):
        if part.title:
            chapters.append([])
        chapters[-1].append((part, content))
    opening = _opening(plan, chapters)
    opening = replace(opening, blocks=[*opening.blocks, *(Note(note, warning=True) for note in read)])
    sections, method = list(map(_section, chapters)), method_section(plan)
    if sections[-1].title == METHOD:  # the plan has something of its own to say there
        method = replace(method, blocks=[*sections.pop().blocks, *method.blocks])
    document = Document(plan.title, plan.subtitle, [opening, *sections, method])
    return respelled(document, speller([plan.shared, *plan.specs]))


def _without_notes(content: Content, notes: Container[str]) -> Content:
    kept = [block for block in content.blocks if not (isinstance(block, Note) and block.text in notes)]
    return replace(content, blocks=kept)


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
    for part, content in chapter:
        blocks += [Heading(part.heading)] * bool(part.heading) + _paragraphs(part.text) + content.blocks
        if note := " ".join(part.note.split()):
            blocks.append(plan_note(note, part.spec))
    return Section(chapter[0][0].title, blocks)


def _opening(plan: Plan, chapters: list[list[tuple[Part, Content]]]) -> Section:
    """If the plan asks for no finding, each section gives its first."""
    asked = any(part.findings and content.findings for chapter in chapters for part, content in chapter)
    findings: list[Finding] = []
    several = len(chapters) > 1
    for number, chapter in enumerate(chapters, 2):
        own: list[Finding] = []
        for part, content in chapter:
            chosen = content.findings[: part.findings if asked else 1]
            if chosen and part.caveat:
                chosen[-1] = _run_on(chosen[-1], " ".join(part.caveat.split()))
            for at, finding in enumerate(chosen):
                if finding.lead or not several:
                    own.append(finding)
                elif own and (at or not part.heading):  # with no lead of its own, it continues the last
                    own[-1] = _run_on(own[-1], finding.text)
                else:
                    topic = part.heading or chapter[0][0].title
                    own.append(replace(finding, lead=topic + "." * (topic[-1] not in ".?!")))
        if several and own:
            own = [replace(finding, see=number) for finding in own]
        findings += own
    blocks: list[Block] = list(
        _most_weighty(findings, plan.findings) if plan.findings else [Findings(findings)]
    )
    has_findings = bool(findings and blocks)
    if not has_findings:
        blocks = [Paragraph("It gives figures, and last how they were made.")]
    if has_base(plan.shared.ruleset):
        blocks.append(standing_note([plan.shared, *plan.specs]))
    elif several and (changed := own_changes(plan.shared)):
        blocks.append(
            Note(f"This report follows your own rules for {listed(changed)}, as the last section lists.")
        )
    return Section("Findings" if has_findings else "About this report", blocks)


def _most_weighty(findings: list[Finding], room: int) -> Iterator[Findings]:
    numbered, asides, rulings = list[Finding](), list[Finding](), set[str]()
    weighed = (each if isinstance(each, Weighed) else Weighed(**vars(each)) for each in findings)
    for each in sorted(weighed, key=lambda each: each.weight):
        if each.weight == Weight.ALL_CLEAR:
            asides.append(each)
        elif each.weight != Weight.NO_EFFECT and each.ruling not in rulings:
            numbered.append(each)
            rulings |= {each.ruling} - {""}
    yield from (each for each in (Findings(numbered[:room], numbered=True), Findings(asides)) if each.items)


def _run_on(finding: Finding, text: str) -> Finding:
    return replace(finding, text=f"{finding.text} {text}")
