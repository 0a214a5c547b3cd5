"""The smallest change to an armoury that leaves no weapon outclassed."""

from simlab._advice.audit.fixes import change_words
from simlab._advice.rebalance import rebalancing_of
from simlab._document.model import Block, Finding, Findings
from simlab._output.cells import cell_text
from simlab._output.prose import listed
from simlab._report.section import Advance, Content, Job, Kind, Request, Weight, advised
from simlab._report.tables import text_table

_TOLD_CHANGES = 8


def _read(request: Request) -> Job:
    spec, words = request.spec, request.words

    def build(_: Advance) -> Content:
        found, findings = rebalancing_of(spec), list[Finding]()
        for own in found.by_die:
            changes = listed([f"{each.weapon} {change_words(each)}" for each in own.changes], _TOLD_CHANGES)
            action = (
                f"Change {changes}. “simlab rebalance --write” saves that as house rules." if changes else ""
            )
            findings.append(advised("Rebalancing.", " ".join(found.sentences_of(own)), action, Weight.FAULT))
        blocks: list[Block] = [Findings([Finding("", each.text) for each in findings])]
        numbers = {name: list(map(cell_text, cells)) for name, cells in found.changes().items()}
        numbers["key"] = [
            f"{it.weapon} {it.column}".replace("_", " ") for own in found.by_die for it in own.changes
        ]
        if numbers["key"]:
            blocks.append(
                text_table(numbers, "The numbers to change.", words, {"key": "Number"}, name="rebalance")
            )
            caption = "The best of each class in each situation, before and after"
            blocks.append(text_table(found.winners(), caption, words, name="winners", data_only=True))
        return Content(blocks, findings)

    return Job(build, 100)


KIND = Kind({}, _read, "Numbers that fix the weapons")
