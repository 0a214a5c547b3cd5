"""The sections that play turns: time to kill, duels and a squad fight."""

from collections.abc import Iterator

from simlab._analysis.asking import has_written_rules
from simlab._output.prose import counted
from simlab._protocol.fields import Squad
from simlab._report.declared import reads
from simlab._report.derived.attacks import attackers
from simlab._report.derived.survey import ATTACKER, DEFENDER, Section, Survey, section

# The exact engine can take seconds over one fight of a large game, and a matrix has dozens.
SAMPLED = {"run": {"engine": "montecarlo", "trials": 10_000}}
MOST_DUELLISTS = 8
_SQUAD = 4
_FOES = [2, 3, 4, 5, 6]
_SIZE_FIGHTS = (
    "Say in the book how many foes make a fair fight, rather than leave it to a guess. “simlab encounters” "
    "works that out for a party, and “simlab price” gives points to build forces by."
)


def sections(survey: Survey) -> Iterator[Section]:
    if survey.having("ttk", "ttk_mean"):
        yield _time_to_kill(survey)
    if survey.having("duel", "attacker_wins"):
        yield from _duels(survey)
    if survey.having("skirmish", "red_wins"):
        yield from _squads(survey)


def _time_to_kill(survey: Survey) -> Section:
    who, left_out = attackers(survey, "ttk")
    metrics = survey.having("ttk", "ttk_mean", "ttk_median", "ttk_p90", "never_killed")
    moved = survey.where_most_reach if survey.role("ttk", "range") else {}
    terms = "The attacker takes their usual actions, and the target takes none."
    return section(
        {"analysis": "ttk"},
        moved,
        who,
        {"show": [{"say": "ttk_mean"}, {"table": metrics}, {"plot": "death_by_turn"}]},
        title="Time to kill",
        text=[terms * has_written_rules(survey.game), left_out],
    )


def _duels(survey: Survey) -> Iterator[Section]:
    def matrix(rows: str, columns: str, names: object) -> Section:
        return {
            "analysis": "duel",
            **SAMPLED,
            "sweep": {rows: names, columns: names},
            "show": [
                {"say": "attacker_wins", "average": columns},
                {"plot": "heat_map", "rows": rows, "columns": columns, "value": "attacker_wins"},
                {"data": f"Every duel, by {rows.rpartition('.')[2]}"},
            ],
        }

    found = []
    own = survey.role("duel", "weapon") or ""
    other = own.replace("attacker.", "defender.")
    if other != own and len(survey.entries("duel", other)) > 1:
        names = survey.over_weapons("duel", MOST_DUELLISTS)["sweep"][own]
        text = survey.weapons_left_out("duel", MOST_DUELLISTS)
        found.append(section(matrix(own, other, names), {"given": True}, text=text))
    if len(survey.entries("duel", ATTACKER)) > 1:
        heading = "Profile against profile" * bool(found)
        text = survey.profiles_left_out("duel", ATTACKER)
        found.append(
            section(matrix(ATTACKER, DEFENDER, survey.profiles("duel", ATTACKER)), heading=heading, text=text)
        )
    if not found:
        metrics = survey.having(
            "duel", "attacker_wins", "defender_wins", "both_dead", "unfinished", "turns_mean"
        )
        shows = [{"say": "attacker_wins"}, {"table": metrics}]
        found.append({"analysis": "duel", **SAMPLED, "given": True, "show": shows})
    yield {"title": "Duels", **found[0]}
    yield from found[1:]


def _squads(survey: Survey) -> Iterator[Section]:
    spec = survey.spec("skirmish")
    squad = spec.schema.settings.get("blue")
    if not isinstance(squad, Squad) or spec.schema.squads != ["red", "blue"]:
        return
    has_profiles = "profile" in squad.members and reads(spec, "blue.*.profile")
    profiles = survey.profiles("duel", DEFENDER) if has_profiles else []
    count, kind = "blue.1.count", "blue.1.profile"
    metrics = survey.having("skirmish", "red_wins", "red_deaths", "unfinished", "turns_mean")
    tables = [{"table": name, "columns": count} for name in metrics[:1]] if profiles else [{"table": metrics}]
    blue = "are all of one profile" if profiles else "have the same"
    say: Section = {"say": "red_wins", "text": f"With {_SQUAD} a side, red's chance to win is {{{_SQUAD}}}."}
    if len(survey.entries("duel", DEFENDER)) > 1 and profiles:
        text = f"With {_SQUAD} a side, default fighters win most often against {{highest}}, "
        text += "and least against {lowest}."
        say |= {"where": {count: _SQUAD}, "text": text}
    step = {
        "say": "red_wins",
        "steepest": count,
        "caption": "What one more foe does.",
        "advice": _SIZE_FIGHTS,
    }
    sides = f"Red has {counted(_SQUAD, 'fighter')} with the default stats. Blue's {blue}."
    yield section(
        {"analysis": "skirmish", "findings": 1, "caveat": sides, **SAMPLED},
        {"scenario": {"red": [{"count": _SQUAD}], "blue": [{"count": _SQUAD}]}},
        {"sweep": {kind: profiles} if profiles else {}},
        {"sweep": {count: _FOES}},
        {"labels": {count: "Number of foes", **({kind: "Blue's profile"} if profiles else {})}},
        {"show": [step, say, *tables, {"data": "Every squad fight"}]},
        title="A squad fight",
        text=[sides, survey.profiles_left_out("duel", DEFENDER) * bool(profiles)],
    )
