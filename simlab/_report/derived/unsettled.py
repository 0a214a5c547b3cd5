"""The sections on rulings and assumptions: what each does to one attack, to a check and to a duel."""

from collections.abc import Iterator

from simlab._analysis.asking import is_read
from simlab._balance.rulings_in_force import choices_in_force
from simlab._report.derived.fights import SAMPLED
from simlab._report.derived.survey import ATTACKER, DEFENDER, Section, Survey, section

_HEADINGS = {"exchange": "In one attack", "check": "In a check", "duel": "In a duel", "scenes": "Over scenes"}
_FEW_WEAPONS = 4
_SHOWN = 6


def sections(survey: Survey, evidence: list[Section]) -> Iterator[Section]:
    """A question gets a section if it reads a choice that no earlier one does. A duel always does."""
    found: dict[str, Section] = {}
    tried: set[str] = set()
    for analysis in dict.fromkeys([*_HEADINGS, *(each["analysis"] for each in evidence)]):
        if not survey.kinds(analysis):
            continue
        study = _study(survey, analysis)
        spec = survey.study(study)
        own = {each.key.written for each in choices_in_force(spec) if is_read(spec.schema, each.key)}
        if own - tried or (own and analysis == "duel"):
            tried |= own
            heading = _HEADINGS.get(analysis) or spec.analysis.about or analysis
            found[analysis] = {"heading": heading, "kind": "rulings", "most": _SHOWN, **study}
    if found:
        first, *others = found.values()
        yield {"title": "Rulings and assumptions to settle", **first}
        yield from others


def _study(survey: Survey, analysis: str) -> Section:
    """A choice may matter only in cover, far off or against armour, so the study varies those."""

    def over(key: str | None, values: object) -> Section:
        return {"sweep": {key: values}} if key and values else {}

    asked, distance = {"analysis": analysis}, survey.role(analysis, "range")
    ends = over(distance, survey.distances[:: max(len(survey.distances) - 1, 1)])
    attackers = over(ATTACKER, survey.profiles(analysis, ATTACKER))
    if analysis == "exchange":
        cover = survey.role(analysis, "cover")
        levels = survey.levels(analysis, cover)
        targets = over(DEFENDER, survey.profiles(analysis, DEFENDER))
        who = survey.over_weapons(analysis) or attackers
        return section(asked, who, targets, ends, over(cover, levels[:: max(len(levels) - 1, 1)]))
    if analysis == "duel":
        return section(asked, SAMPLED, attackers or survey.over_weapons(analysis, _FEW_WEAPONS), ends)
    return section(
        asked,
        SAMPLED if analysis in ("skirmish", "scenes") else {},
        attackers or survey.over_weapons(analysis),
    )
