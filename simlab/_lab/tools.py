"""The tools that run from the page. Each gives things to read, and perhaps files or changes to apply."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import simlab
from simlab._lab.exports import house_rules
from simlab._lab.project import Project
from simlab._lab.situation import Situation
from simlab._lab.tables import plain_table
from simlab._protocol.fields import Boolean, Field, OneOf, SomeOf, Text
from simlab._study.spec import Spec
from simlab._study.writing import written_value

Json = dict[str, Any]

SKIRMISH, PARTY = "skirmish", "red"
_ON_SHOW = "the figures on show"


@dataclass(frozen=True)
class Tool:
    title: str
    about: str
    run: Callable[..., Json]
    """Takes the project, its `study`, and the options as keywords."""
    options: Callable[[Spec], Mapping[str, Field]] = lambda _: {}
    study: Callable[..., Spec] = lambda situation, **_: situation.for_tools()
    """From the situation, and the options as keywords."""


def _audit(_: Project, study: Spec) -> Json:
    from simlab._advice.audit import audit_of

    found = audit_of(study.with_axes([]))
    findings = [{"lead": each.lead, "text": each.text, "fix": each.fix} for each in found.findings]
    # The fixes are worked out together, and one alone could undo another.
    changes = {key: value for each in found.findings for key, value in each.changes.items()}
    return {
        "findings": findings,
        "said": [] if findings else [found.without_findings],
        "proposals": _proposal("The numbers of all the fixes", changes),
        "notes": found.remarks,
    }


def _rebalance(_: Project, study: Spec, weapons: Sequence[str] | None, die: Any) -> Json:
    from simlab._advice.rebalance import rebalancing_of

    if weapons:
        wishes = {**study.tool_tables.get("rebalance", {}), "weapons": list(weapons)}
        study = replace(study, tool_tables={**study.tool_tables, "rebalance": wishes})
    found, proposals = rebalancing_of(study, die), []
    for own in found.by_die:
        changes = {key.written: written_value(key.field, value) for key, value in own.values.items()}
        title = f"The new numbers for {own.die}" if own.die else "The new numbers"
        title += ", with the port to it" if own.ported else ""
        proposals += _proposal(title, changes)
    tables = {"What changes": found.changes(), "Who is best": found.winners()}
    blocks = [
        plain_table(table, formats=dict.fromkeys(table, "plain")) | {"title": title}
        for title, table in tables.items()
        if any(table.values())
    ]
    return {"said": found.sentences(), "blocks": blocks, "proposals": proposals, "notes": study.notes}


def _prices(_: Project, study: Spec, table: str, anchor: str | None) -> Json:
    from simlab._advice import price
    from simlab._balance.costs import price_column

    found = price.prices_of(study, anchor, table)
    column = price_column(study.ruleset, found.plan.table)
    changes = {
        f"{table}.{each.name}.{column}": round(each.fair_cost) for each in found.entries if each.outlier
    }
    return {
        "blocks": [plain_table(price.readable_table(found))],
        "said": price.sentences(found),
        "proposals": _proposal("Fair costs for those that are out of line", changes),
        "notes": price.notes_on(found),
    }


def _proposal(title: str, changes: Json) -> list[Json]:
    return [{"title": title, "changes": changes}] if changes else []


def _encounters(_: Project, study: Spec) -> Json:
    from simlab._advice import encounters

    found = encounters.encounters_of(study)
    blocks = [plain_table(encounters.readable_table(found))]
    return {"blocks": blocks, "said": encounters.sentences(found), "notes": encounters.notes_on(found)}


def _with_its_party(situation: Situation) -> Spec:
    if SKIRMISH not in situation.study.ruleset.analyses:
        return situation.for_tools()  # which is refused, with what the game lacks
    spec = situation.spec(SKIRMISH).with_axes([])
    spec = replace(spec, tool_tables=situation.study.tool_tables)
    party = spec.values.get(PARTY)
    return spec if party else spec.with_values({PARTY: spec.schema.settings[PARTY].default})


def _report(project: Project, study: Spec, subject: str, **options: Any) -> Json:
    options |= {"out": project.store.path("report"), "extras": False}
    if subject == _ON_SHOW:
        return _published(project, simlab.report(replace(study, audit={}), **options))
    with TemporaryDirectory(prefix="simlab-") as folder:
        options |= {"game": study.ruleset.file} if study.ruleset.file else {"ruleset": study.ruleset}
        options |= {"include": house_rules(study, Path(folder))}
        return _published(project, simlab.report(trials=study.method.trials, **options))


def _book(project: Project, study: Spec, dice: str | None, greyscale: bool, **options: Any) -> Json:
    options |= {"die": dice and [die.strip() for die in dice.split(";")], "greyscale": greyscale or None}
    return _published(project, simlab.book(study, project.store.path("book"), **options))


def _published(project: Project, paths: list[Path]) -> Json:
    return {"files": [project.store.name_of(path) for path in paths]}


def _armoury(spec: Spec) -> list[str]:
    return spec.entry_names("weapons") if "weapons" in spec.catalogs else []


def _one_of(*options: str, about: str) -> OneOf:
    return OneOf(options[0], options, about=about)


def _formats(*options: str) -> OneOf:
    if find_spec("typst"):
        return _one_of(*options, about="The kind of file")
    return _one_of(*(name for name in options if name != "pdf"), about="A PDF needs simlab's pdf extra")


TOOLS = {
    "audit": Tool("Audit", "Finds what is out of balance, the most severe first.", _audit),
    "rebalance": Tool(
        "Rebalance",
        "Finds the smallest change after which no weapon is outclassed, and the study's goals hold.",
        _rebalance,
        lambda spec: {
            "weapons": SomeOf(
                None, _armoury(spec), about="Those that may change; by default, the game's choice"
            ),
            "die": Text(about="Port the game to this die first"),
        },
    ),
    "price": Tool(
        "Prices",
        "Prices each weapon or profile, so that equal points make an even fight.",
        _prices,
        lambda _: {
            "table": _one_of("weapons", "profiles", about="What to price"),
            "anchor": Text(about="One entry's price, which sets the scale, as in sword=10"),
        },
    ),
    "encounters": Tool(
        "Encounters",
        "Finds how many of each profile make an easy, moderate, hard or deadly fight for the red squad.",
        _encounters,
        study=_with_its_party,
    ),
    "report": Tool(
        "Report",
        "Writes a balance report. That of the whole game tries your rules in situations of its own.",
        _report,
        lambda _: {
            "subject": _one_of("the whole game", _ON_SHOW, about="What to report on"),
            "format": _formats("html", "pdf", "xlsx"),
            "paper": _one_of("a4", "letter", "a5", about="The size of a PDF's pages"),
        },
        lambda situation, subject, **_: situation.spec() if subject == _ON_SHOW else situation.study,
    ),
    "book": Tool(
        "Book",
        "Writes pages for the rulebook: target numbers, weapons, a game master's sheet and cards.",
        _book,
        lambda _: {
            "format": _formats("pdf", "md"),
            "paper": Text(about="Such as a4, letter, 6x9 or 170x240mm"),
            "dice": Text(about="The dice to give numbers for, as in d6; d10; d20"),
            "greyscale": Boolean(False, about="Use no colour"),
        },
    ),
}
