"""The audit: what is out of balance, and the rankings behind it."""

from collections.abc import Iterator

import pandas as pd

from simlab import plot
from simlab._balance.audit import Audit, audit_of, chosen_checks
from simlab._document.model import Block, Figure, Finding, Findings, Heading, Note, Table
from simlab._output.columns import NumberFormat
from simlab._protocol.fields import Entry
from simlab._report.section import Advance, Content, Job, Kind, Names, Request
from simlab._report.words import capital, joined
from simlab._study.audit_plan import plan_of
from simlab._study.spec import Spec

_TOPICS = {
    "ranking": "The best weapon",
    "dominance": "Outclassed weapons",
    "certainties": "Foregone conclusions",
    "lethality": "One-shot kills",
    "stalemates": "Stalemates",
    "dice": "Die size",
    "options": "Tactics",
    "stats": "Stats",
    "builds": "Character builds",
}
_COST_OF_A_CHECK = 35
_MOST_BARS = 48
_BEST_BUILDS = 5
_KEPT_BUILDS = 200


def _read(request: Request) -> Job:
    checks = chosen_checks(request.options.get("only"))
    audited = _with_weapons(request.spec, plan_of(request.spec).weapons)

    def build(_: Advance) -> Content:
        found = audit_of(request.spec, checks)
        items = [Finding(each.lead, f"{each.text} {each.fix}".strip()) for each in found.findings]
        blocks: list[Block] = [Findings(items, numbered=True)] * bool(items)
        if clear := [
            *found.clear.values(),
            *(f"Skipped {name}: {why}." for name, why in found.skipped.items()),
        ]:
            blocks += [Heading("Other checks"), Findings([Finding("", text) for text in clear])]
        blocks += [*map(Note, found.notes), *_rankings(found)]
        return Content(blocks, _headlines(found))

    return Job(build, _COST_OF_A_CHECK * len(checks), audited)


def _with_weapons(spec: Spec, weapons: tuple[str, ...] | None) -> list[Spec]:
    """A study of the audited weapons, so that the report lists what is assumed about them."""
    name = spec.ruleset.roles.get("weapon", "")
    if not isinstance(spec.schema.settings.get(name), Entry) or weapons == ():
        return []
    return [spec.with_sweep({name: weapons or "*"})]


def _headlines(found: Audit) -> list[Finding]:
    """The worst finding of each check, so that one kind of trouble does not fill the opening page."""
    worst: dict[str, Finding] = {}
    for each in found.findings:
        topic = _TOPICS.get(each.check, capital(each.check))
        worst.setdefault(topic, Finding(f"{topic}.", each.lead))
    ran = joined([_TOPICS.get(name, name).lower() for name in found.clear], 12)
    return list(worst.values()) or [Finding("", f"The audit found nothing to report under {ran}.")] * bool(
        ran
    )


def _table(frame: pd.DataFrame, caption: str, name: str, *, data_only: bool = False) -> Table:
    labels = {column: capital(column.replace("_", " ")) for column in map(str, frame)}
    formats: dict[str, NumberFormat] = dict.fromkeys(frame.attrs["rates"], "rate")
    if name == "stats":
        formats = dict.fromkeys(formats, "rate_difference")
    return Table(frame, caption, f"audit {name}", formats, labels, data_only=data_only, missing="–")


def _rankings(found: Audit) -> Iterator[Block]:
    tables = {name: frame for name, frame in found.tables.items() if len(frame)}
    about = {name: frame.attrs["about"] for name, frame in tables.items()}
    if tables:
        yield Heading("Rankings")
    if "weapons" in tables:
        frame = tables["weapons"].head(_MOST_BARS)
        ends = f"{frame['weapon'].iloc[0]} comes first, and {frame['weapon'].iloc[-1]} last"
        ax = plot.ranking(frame, value="score", label="weapon", xlabel=about["weapons"].partition(",")[0])
        cut = f" The best {_MOST_BARS} are shown." * (len(tables["weapons"]) > _MOST_BARS)
        yield Figure(ax, f"{about['weapons']}.{cut}", f"Bar chart: {ends}.", "weapon ranking")
        yield _table(tables["weapons"], f"{about['weapons']}, and in each", "weapons", data_only=True)
    for name in ("dice", "stats"):
        if name in tables:
            yield _table(tables[name], f"{about[name]}.", name)
    if "builds" in tables:
        frame = tables["builds"]
        best = frame.drop_duplicates("rank").head(_BEST_BUILDS)
        yield _table(best, "The best builds, with one for each rank, and their chances of success.", "builds")
        yield _table(frame.head(_KEPT_BUILDS), f"{about['builds']}: the best", "best builds", data_only=True)
    if "choices" in tables:
        yield _table(tables["choices"], about["choices"], "choices", data_only=True)


KIND = Kind({"only": Names()}, _read, "What is out of balance", findings=4)
