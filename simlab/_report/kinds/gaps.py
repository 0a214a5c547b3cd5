"""What a report cannot show of a game, and what its designer would add to get it."""

from collections.abc import Iterator

from simlab._analysis.additions import ADDITIONS
from simlab._analysis.asking import has_written_rules
from simlab._analysis.results import kinds_of
from simlab._balance.ladder_check import ladder_lack
from simlab._document.model import Finding, Findings, Paragraph
from simlab._report.declared import role_in
from simlab._report.section import Content, Job, Kind, Request
from simlab._study.spec import Spec

# What is missing, and what gives it in a Python plug-in.
_ADVICE = {
    "check": ("Target numbers", 'an analysis "check"'),
    "exchange": ("Hit rates and wounds", 'an analysis "exchange"'),
    "ttk": ("Time to kill", 'an analysis "ttk"'),
    "duel": ("Duels", 'an analysis "duel"'),
    "skirmish": ("Squad fights", 'an analysis "skirmish"'),
    "tn": ("Target numbers", "a Whole key named tn to its check"),
    "hit_rate": ("Hit rates", "a metric hit_rate"),
    "expected_wounds": ("Wounds", "a metric expected_wounds"),
    "weapon": ("Weapons side by side", 'a table of weapons, and the role "weapon"'),
    "range": ("Range", 'the role "range"'),
    "cover": ("Cover", 'the role "cover"'),
    "profiles": ("Ready-made fighters", ""),
    "rulings": ("Rulings", 'standing="ruling" or "assumed" to each rule that is not settled'),
}


def _missing(spec: Spec) -> Iterator[str]:
    game = spec.ruleset
    yield from (
        name for name in ("check", "exchange", "ttk", "duel", "skirmish") if name not in game.analyses
    )
    if "check" in game.analyses and ladder_lack(game):
        yield "tn"
    if "exchange" in game.analyses:
        attack = spec.asking("exchange")
        kinds = kinds_of(attack)
        yield from (name for name in ("hit_rate", "expected_wounds") if name not in kinds)
        yield from (role for role in ("weapon", "range", "cover") if not role_in(attack, role))
        if "profiles" not in spec.catalogs or not spec.entry_names("profiles"):
            yield "profiles"
    scenarios = (each for analysis in game.analyses.values() for each in analysis.scenario.values())
    fields = [*game.rules.values(), *scenarios, *(f for t in game.tables.values() for f in t.fields.values())]
    if all(each.standing == "stated" for each in fields) and not any(
        t.standings for t in game.tables.values()
    ):
        yield "rulings"


def gaps(spec: Spec) -> list[Finding]:
    is_file = has_written_rules(spec.ruleset)
    topics: dict[str, list[str]] = {}
    for name in _missing(spec):
        topic, in_python = _ADVICE[name]
        in_file = ADDITIONS.get(name) or spec.ruleset.lacks.get(name, "").removeprefix("add ")
        fix = in_file if is_file else in_python
        if fix:
            topics.setdefault(fix, []).append(topic)
    return [Finding(f"{', '.join(own).capitalize()}.", f"Add {fix}.") for fix, own in topics.items()]


def _read(request: Request) -> Job:
    found = gaps(request.spec)
    home = "game file" if has_written_rules(request.spec.ruleset) else "plug-in"
    lead = f"The {home} gives no way to show these. A game can do without any of them."
    content = Content([Paragraph(lead), Findings(found)] if found else [Paragraph("Nothing is left out.")])
    return Job(lambda _: content, 1)


KIND = Kind({}, _read, "What this report leaves out", findings=0)
