"""The audit: what is out of balance, and the rankings behind it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from simlab import plot
from simlab._advice.audit import Audit, audit_of, chosen_checks
from simlab._document.model import Block, Figure, Finding, Findings, Heading, Note, Table
from simlab._errors import StudyError, located
from simlab._output.columns import NumberFormat
from simlab._output.prose import capital, listed
from simlab._protocol.fields import Entry
from simlab._report.headlines import headlines
from simlab._report.section import Advance, Content, Job, Kind, Names, Request
from simlab._report.words import Words, distinct
from simlab._study.audit_plan import plan_of
from simlab._study.spec import Spec

_TOPICS = {
    "ranking": "The best weapons",
    "dominance": "Outclassed weapons",
    "certainties": "Sure hits and sure misses",
    "ranges": "Useless distances",
    "lethality": "One-shot kills",
    "stalemates": "Stalemates",
    "dice": "The die and the weapons' order",
    "options": "Tactics",
    "rulings": "Rulings that decide fights",
    "stats": "What a point is worth",
    "unused": "What has no effect",
    "builds": "Character builds",
}
_COST_OF_A_CHECK = 35
_MOST_BARS = 48
_BEST_BUILDS = 3
_KEPT_BUILDS = 200


def _read(request: Request) -> Job:
    checks = chosen_checks(request.options.get("only"))
    with located("without"):
        spec, left_out = _without(request.spec, request.options.get("without", ()))
    audited = _with_weapons(spec, plan_of(spec).weapons)

    def build(_: Advance) -> Content:
        found = audit_of(spec, checks)
        blocks = list(_by_topic(found))
        remarks = [*found.clear.values()]
        if skipped := [f"“{_topic(name)}”" for name in found.skipped]:
            remarks.append(f"Not checked: {listed(skipped, 12)}. simlab audit says what each needs.")
        remarks += [f"Left out of the audit: {listed(left_out, 24)}."] * bool(left_out)
        if remarks:
            blocks += [Heading("Other checks"), Findings([Finding("", text) for text in remarks])]
        blocks += [*_notes(found, spec), *_rankings(found, request.words)]
        return Content(blocks, headlines(found, spec))

    return Job(build, _COST_OF_A_CHECK * len(checks), audited)


def _notes(found: Audit, spec: Spec) -> list[Note]:
    """One box for them all. Those on how the sheets were read are on the first page."""
    own = " ".join(note for note in found.notes if note not in spec.notes)
    return [Note(own)] if own else []


def _without(spec: Spec, names: Sequence[str]) -> tuple[Spec, list[str]]:
    """Naming what to leave out, rather than what to keep, lets a house weapon into the audit."""
    if not names:
        return spec, []
    setting = spec.schema.settings.get(spec.ruleset.roles.get("weapon", ""))
    if not isinstance(setting, Entry):
        raise StudyError(f"{spec.ruleset.name} has no table of weapons; remove this key")
    catalog = spec.catalogs[setting.table]
    left_out = distinct(map(catalog.name_of, names))
    kept = [name for name in plan_of(spec).weapons or catalog.names if name not in left_out]
    if not kept:
        raise StudyError("this leaves no weapon to audit; name fewer")
    return replace(spec, audit={**spec.audit, "weapons": kept}), left_out


def _topic(check: str) -> str:
    return _TOPICS.get(check, capital(check))


def _by_topic(found: Audit) -> Iterator[Block]:
    """Each finding, with its evidence in small print. Topics are in the order of their worst findings."""
    for check in distinct(each.check for each in found.findings):
        items, said = [], set[str]()
        for each in (each for each in found.findings if each.check == check):
            first, stop, rest = each.text.partition(". ")
            evidence = rest if first in said and stop else each.text  # a topic's findings often start alike
            said.add(first)
            details = [Finding("", evidence)] * bool(evidence) + [Finding("Fix:", each.fix)] * bool(each.fix)
            items.append(Finding("", each.lead, details))
        yield from (Heading(_topic(check)), Findings(items))


def _with_weapons(spec: Spec, weapons: tuple[str, ...] | None) -> list[Spec]:
    """A study of the audited weapons, so that the report lists what is assumed about them."""
    name = spec.ruleset.roles.get("weapon", "")
    if not isinstance(spec.schema.settings.get(name), Entry) or weapons == ():
        return []
    return [spec.with_sweep({name: weapons or "*"})]


def _table(frame: pd.DataFrame, caption: str, name: str, *, data_only: bool = False) -> Table:
    labels = {column: capital(column.replace("_", " ")) for column in map(str, frame)}
    formats: dict[str, NumberFormat] = dict.fromkeys(frame.attrs["rates"], "rate")
    if name == "stats":
        formats = dict.fromkeys(formats, "rate_difference")
    return Table(frame, caption, f"audit {name}", formats, labels, data_only=data_only, missing="–")


def _rankings(found: Audit, words: Words) -> Iterator[Block]:
    tables = {name: frame for name, frame in found.tables.items() if len(frame)}
    about = {name: frame.attrs["about"] for name, frame in tables.items()}
    if tables:
        yield Heading("Rankings")
    if "weapons" in tables:
        frame = tables["weapons"].head(_MOST_BARS)
        ends = f"{frame['weapon'].iloc[0]} comes first, and {frame['weapon'].iloc[-1]} last"
        xlabel = about["weapons"].partition(",")[0]
        ax = plot.ranking(words.drawn(frame), value="score", label="weapon", xlabel=xlabel)
        cut = f" The best {_MOST_BARS} are shown." * (len(tables["weapons"]) > _MOST_BARS)
        yield Figure(ax, f"{about['weapons']}.{cut}", f"Bar chart: {ends}.", "weapon ranking")
        yield _table(tables["weapons"], f"{about['weapons']}, and in each", "weapons", data_only=True)
    for name in ("dice", "stats"):
        if name in tables:
            yield _table(tables[name], about[name], name, data_only=True)  # the findings give their gist
    if "builds" in tables:
        frame = tables["builds"]
        best = frame.drop_duplicates("rank").head(_BEST_BUILDS)
        yield _table(best, "The best builds, with one for each rank, and their chances of success.", "builds")
        yield _table(frame.head(_KEPT_BUILDS), f"{about['builds']}: the best", "best builds", data_only=True)
    if "choices" in tables:
        yield _table(tables["choices"], about["choices"], "choices", data_only=True)


KIND = Kind({"only": Names(), "without": Names()}, _read, "What is out of balance", findings=4)
