"""Best play in a duel with something to spend, such as Edge: what each point is worth, and where it goes."""

from simlab._balance.edge import playing_best, policy_results, resource_of, worth_results
from simlab._combat.lineup import DUELLISTS
from simlab._document.model import Finding, Findings
from simlab._errors import StudyError
from simlab._output.numbers import format_difference, format_rate
from simlab._report.section import Advance, Content, Job, Kind, Request
from simlab._report.tables import text_table
from simlab._study.rows import Rows

_NOISE = 1e-9


def _read(request: Request) -> Job:
    spec, words = request.spec, request.words
    _, side = playing_best(spec)
    if spec.axes:
        raise StudyError("an edge section is about one duel; remove the sweep, and use a section for each")

    (rival,) = (name for name in DUELLISTS if name != side)
    rows, resource = Rows(spec), resource_of(spec)
    called = resource.replace("_", " ").capitalize()
    idle = rows[f"{rival}.{spec.ruleset.resources[resource].policy}"].flat[0] == "never"
    against = " against someone who spends none" * idle

    duel = "the duel"
    if f"{side}.weapon" in spec.schema.settings:
        own, other = (rows.shown(spec.schema.key(f"{name}.weapon")).flat[0] for name in (side, rival))
        duel = f"the {own} duel" if own == other else f"the duel of {own} against {other}"

    def build(advance: Advance) -> Content:
        worth = worth_results(spec).columns
        advance(40)
        points, wins, gains = worth[f"{side}.{resource}"].tolist(), worth["win_rate"], worth["gain"]
        if len(points) == 1:
            text = f"The {side} has no {called} to spend, and wins {format_rate(wins[0])}."
            none = Finding(f"{called}.", text)
            return Content([Findings([none])], [none])
        first, last = (format_difference(gain, rate=True) for gain in (gains[1], gains[-1]))
        text = (
            f"Spent as well as it can be{against}, {called} takes the chance to win {duel} "
            f"from {format_rate(wins[0])} with no points to {format_rate(wins[-1])} with {points[-1]}. "
            f"The first point is worth {first}" + (f" and the last {last}." if len(points) > 2 else ".")
        )
        policy = policy_results(spec, [resource]).frame()
        policy = policy[policy["occasions"] > _NOISE]
        spent = (policy["occasions"] * policy["spend_rate"]).groupby(policy["use"]).sum()
        findings = [Finding(f"{called}.", text)]
        if spent.sum() > _NOISE:
            share = format_rate(min(spent.max() / spent.sum(), 1), decimals=0)
            findings.append(
                Finding("", f"Of the points that best play spends, {share} go on “{spent.idxmax()}”.")
            )
        rates = policy.pivot(index="use", columns=resource, values="spend_rate")
        held = {f"with {edge}": rates[edge].tolist() for edge in rates.columns}
        tables = [
            text_table(
                {"edge": points, "win_rate": wins, "gain": gains},
                f"What each point of {called} is worth, under best play.",
                words,
                {"edge": f"Points of {called}", "win_rate": "Chance to win", "gain": "Worth of that point"},
                formats={"gain": "rate_difference"},
                missing="–",
            ),
            text_table(
                {"use": rates.index.tolist(), **held},
                "How often best play spends a point when it has the choice. A dash: it never has.",
                words,
                {name: name.removeprefix("with ") for name in held},
                formats=dict.fromkeys(held, "percent"),
                spans=dict.fromkeys(held, f"Points of {called} left"),
                heat=list(held),
                missing="–",
            ),
        ]
        return Content([Findings([Finding("", each.text) for each in findings]), *tables], findings)

    return Job(build, 80)


KIND = Kind({}, _read, "Edge")
