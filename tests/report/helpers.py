"""Small plans, and what their reports say."""

from simlab._document.model import Findings, Note, Paragraph, Table
from simlab._report.building import document_of
from simlab._report.sources import read_plan

ADVICE = "What to do."


def built(*sections, **top):
    return document_of(read_plan({**top, "sections": list(sections)}))


def blocks(section, kind):
    return [block for block in section.blocks if isinstance(block, kind)]


def words(section):
    items = [item for listed in blocks(section, Findings) for item in listed.items]
    texts = [block.text for block in blocks(section, Paragraph | Note)]
    items = [line for item in items for line in (item, *item.details) if line is item or line.lead == ADVICE]
    return " ".join([*(f"{item.lead} {item.text} {item.reference}".rstrip() for item in items), *texts])


def said(section, **top):
    """The words of a plan's only section."""
    return words(built(section, **top).sections[1]).strip()


def table(section, **top):
    return blocks(built(section, **top).sections[1], Table)[0].frame
