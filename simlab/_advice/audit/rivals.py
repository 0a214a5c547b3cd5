"""Findings on weapons against one another: ranking, prices, dominance and the die."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from simlab._advice.audit import words
from simlab._advice.audit.findings import Evidence, Finding, Outcome, Table
from simlab._advice.audit.words import on_die, only_if, spaced
from simlab._balance.audit import dominance as beaten
from simlab._balance.audit import ranking as ranked
from simlab._balance.audit.context import Context
from simlab._balance.audit.dominance import Outclassed
from simlab._balance.audit.grids import is_time, ranks
from simlab._balance.audit.ranking import MOST_TOLD, Ranking
from simlab._balance.audit.rivalry import rivalry_of
from simlab._balance.audit.scores import Scores
from simlab._balance.audit.trials import Trials
from simlab._output.cells import cell_text
from simlab._output.numbers import format_number
from simlab._output.prose import capital, counted, listed, verb
from simlab._study.audit_plan import ATTACK, FIGHT

_MOST_NAMED = 12
_LEFT_OUT = {
    "ttk": "The targets do not fight back, so this leaves out what a weapon does to hinder them.",
    ATTACK: "This counts one attack, and nothing that follows from it.",
}
ANALYSES = {
    "check": "checks",
    ATTACK: "attacks",
    "ttk": "times to kill",
    FIGHT: "duels",
    "skirmish": "squad fights",
    "scenes": "scenes",
}


def ranking(context: Context) -> Outcome:
    found = ranked.ranking(context)
    scores, unit = found.scores, words.score_name(context, found.scores.metric)
    parts = [f"in {part.name}" for part in scores.mix]

    def columns() -> dict[str, Any]:
        (value,), (margin,), costs = *scores.overall, context.costs
        own = {"rank": ranks(value), "weapon": np.array(context.names, object)}
        own |= words.with_interval("score", value, margin)
        if np.isfinite(costs).any():
            own |= {"cost": costs, "score_per_cost": value / np.where(costs > 0, costs, np.nan)}
        own |= dict(zip(parts, scores.value[0].T, strict=True))
        return {name: column[np.argsort(-value, kind="stable")] for name, column in own.items()}

    about = f"{capital(unit)}{on_die(context)}, weighted over {counted(len(parts), 'situation')}"
    table = Table(columns, about, ["score", *parts] if scores.at(0, 0).is_rate else [])
    findings = [_leaders(context, found, unit)] if found.leaders else []
    findings += [_prices(context, found, unit)] if found.overpriced else []
    among = counted(len(context.names), "weapon")
    clear = f"None of the {among} is clearly ahead of another{words.in_class(context)} in {unit}."
    return Outcome(findings, clear, {"weapons": table})


def _leaders(context: Context, found: Ranking, unit: str) -> Finding:
    names, scores, evidence = context.names, found.scores, Evidence("ranking", "leaders")

    def cited(weapon: int) -> str:
        return f"{names[weapon]} ({evidence.cite(names[weapon], scores.of(weapon))})"

    text = []
    for level, over in found.leaders[:MOST_TOLD]:
        kind = context.classes[over.better]
        text.append(
            capital(
                f"{only_if(kind and words.in_class(context), f'{kind}: ')}{listed(map(cited, level[:4]))}"
            )
            + only_if(len(level) > 4, f" and {len(level) - 4} more")
            + f" {verb(len(level), 'is', 'are')} ahead of {cited(over.worse)}"
            + only_if(
                over.doubts, f", but {names[over.better]} may be overtaken if {words.unless(over.doubts)}"
            )
            + "."
        )
    leaders = [names[at] for leader in found.leaders for at in leader.level]
    count = len(leaders)
    whom = "the weapons" if len(context.by_class) == 1 else verb(count, "its class", "their classes")
    lead = (
        f"Over the mix of situations, {listed(leaders)} {verb(count, 'leads', 'lead')} {whom} in "
        f"{unit}{on_die(context)}{words.at_best(context)}."
    )
    text += [
        _counted_costs(context, scores),
        only_if(not context.has_own_plan, _LEFT_OUT.get(context.measure[0], "")),
    ]
    firm = [leader.over_next.share for leader in found.leaders if not leader.over_next.doubts]
    headline = f"Best in class: {listed(leaders, 3)}"
    return evidence.finding(0.25 + min(max(firm, default=0), 0.5) / 2, leaders, headline, lead, text)


def _counted_costs(context: Context, scores: Scores) -> str:
    ways, turn = context.plan.ways, context.plan.turn_name
    is_delayed = any(way.turns_each or (way.turns_first and is_time(scores.metric)) for way in ways)
    costs = [
        only_if(is_delayed, f"each {turn} spent getting ready"),
        only_if(scores.self_harm.any(), "the chance that a weapon puts out its own user"),
    ]
    return only_if(any(costs), f"Scores count {listed(filter(None, costs))}.")


def _prices(context: Context, found: Ranking, unit: str) -> Finding:
    names, costs, evidence = context.names, context.costs, Evidence("ranking", "overpriced")

    def cited(at: int) -> str:
        return f"{names[at]} ({evidence.cite(names[at], found.scores.of(at))} for {format_number(costs[at])})"

    worst, priced = found.overpriced, int(np.isfinite(costs).sum())
    subjects, count = [names[each.worse] for each in worst], len(worst)
    one = "one" + only_if(words.in_class(context), " of the same class")
    how = [
        only_if(any(each.share for each in worst), f"less than {one} that costs no more"),
        only_if(not all(each.share for each in worst), f"little more than {one} that is far cheaper"),
    ]
    lead = (
        f"Over the mix of situations, {count} of the {priced} priced weapons "
        f"{verb(count, 'scores', 'score')} {', or '.join(filter(None, how))}: {listed(subjects)}."
    )
    pairs = (f"{cited(it.worse)} against {cited(it.better)}" for it in worst[:MOST_TOLD])
    text = [
        f"In {unit}: {'; '.join(pairs)}.",
        words.rests_on((names[each.worse], each.doubts) for each in worst),
        only_if(
            found.were_fought, "None that trails was seen to win more fights than that rival, on average."
        ),
    ]
    ceilings = {it.worse: ranked.price_ceiling(context, it.worse) for it in worst if it.share}
    prices = [f"{names[at]} under {format_number(cost)}" for at, cost in ceilings.items() if cost > 0]
    prices += [f"{names[it.worse]} near {format_number(costs[it.better])}" for it in worst if not it.share]
    fix = only_if(prices, f"Price {listed(prices)}; simlab price works out a fair cost for each.")
    headline = f"Overpriced: {listed(subjects, 3)}"
    return evidence.finding(0.5 + 0.4 * count / priced, subjects, headline, lead, text, fix)


def dominance(context: Context) -> Outcome:
    found, groups = beaten.dominance(context), dict[Any, list[Outclassed]]()
    for each in found.outclassed:
        groups.setdefault((each.rival, each.is_twin, each.in_fights_only), []).append(each)
    no_dearer = only_if(np.isfinite(context.costs).any(), " that costs no more")
    seen = only_if(rivalry_of(context).is_sampled or not context.has_own_plan, "seen to be ")
    clear = (
        f"Of {counted(len(context.names), 'weapon')}, none is {seen}outclassed by "
        f"another{words.in_class(context)}{no_dearer}{words.unmarked(context, 'dominance')}."
    )
    return Outcome([_outclassed(context, found.trials, own) for own in groups.values()], clear)


def _outclassed(context: Context, trials: Trials, faults: Sequence[Outclassed]) -> Finding:
    names, evidence, first = context.names, Evidence("dominance", "outclassed"), faults[0]
    rival, subjects = names[first.rival], [names[each.weapon] for each in faults]
    examples: dict[str, list[str]] = {}
    gaps = []
    for each, name in zip(faults, subjects, strict=True):
        if example := each.example:
            where = f"{name} {words.settings(context, example.where)}".rstrip()
            examples.setdefault(words.score_name(context, example.metric), []).append(
                f"{evidence.cite(name, example.own)} for {where}, "
                f"against {evidence.cite(f'{rival} against {name}', example.rivals)}"
            )
            gaps.append(1 - example.own.value / example.rivals.value if example.rivals.value > 0 else 0)
    where = "in every case tried" if first.in_fights_only else words.everywhere(context)
    best = only_if(context.plan.best_use, words.at_best(context))
    lead = f"{capital(rival)} matches or beats {listed(subjects)} {where}{on_die(context)}{best}."
    cost = format_number(context.costs[first.rival])
    if first.is_twin:
        dearer = listed(f"{names[it.weapon]} ({format_number(context.costs[it.weapon])})" for it in faults)
        lead = f"{capital(rival)} costs {cost}, and does as well as {dearer} {where}{on_die(context)}{best}."
    metrics = (words.measure_name(context, m) for own in rivalry_of(context).measures.values() for m in own)
    unlike = {each.weapon: own for each in faults if (own := _differences(context, each))}
    differences = "; ".join(
        f"{listed(own)} for {names[at]}" for at, own in list(unlike.items())[:_MOST_NAMED]
    )
    fought = [
        name
        for each in faults
        if (name := listed(map(ANALYSES.__getitem__, trials.analyses(each.rival, each.weapon))))
    ]
    is_wide = len(fought) == len(faults) and not context.has_own_plan
    heading = "What differs" if is_wide else "That may leave out other differences"
    text = [
        f"That holds for {listed(metrics)}, in {words.states(context)}.",
        *(f"{capital(measure)}: {'; '.join(own)}." for measure, own in examples.items()),
        f"Nor was {verb(len(faults), 'it', 'any')} seen to do better in the {fought[0]} tried."
        if len(fought) == len(faults)
        else "",
        only_if(unlike, f"{heading}: {differences}."),
        words.rests_on((names[each.weapon], each.doubts) for each in faults),
    ]
    severity = 0.45 + 0.35 * (1 - len(unlike) / len(faults)) + 0.15 * min(float(np.mean(gaps or [0])), 1)
    price = only_if(
        context.costs[first.rival] > 0, f", or a {spaced(context.price_column or '')} under {cost}"
    )
    fix = f"Give {listed(subjects)} an advantage over {rival}{price}."
    headline = f"{capital(rival)} outclasses {listed(subjects, 3)}"
    return evidence.finding(severity, subjects, headline, lead, text, fix)


def _differences(context: Context, fault: Outclassed) -> list[str]:
    def shown(weapon: int, column: str) -> str:
        value = context.weapons[weapon][column]
        return "none" if value is None else cell_text(context.armoury.table.fields[column].plain(value))

    return [
        f"{spaced(column)} ({shown(fault.weapon, column)} against {shown(fault.rival, column)})"
        for column in beaten.differences(context, fault.rival, fault.weapon)
    ]


def dice(context: Context) -> Outcome:
    found, names, evidence = ranked.by_die(context), context.names, Evidence("dice", "order")
    unit, value, each_die = (
        words.score_name(context, found.scores.metric),
        found.scores.overall[0],
        found.dice,
    )
    order = np.argsort(-value.mean(axis=0), kind="stable")
    columns = {"weapon": [names[at] for at in order]} | {
        d: ranks(value[at])[order] for at, d in enumerate(each_die)
    }
    of_one = only_if(words.in_class(context), " of one class")
    outcome = Outcome(
        clear=f"No two weapons{of_one} clearly change places on {listed(each_die)}.",
        tables={"dice": Table(lambda: columns, f"Rank by {unit} on each die, with no number ported")},
    )
    if not found.turnabouts:
        return outcome

    def figures(turn: ranked.Turnabout, die: int) -> str:
        pair = zip((turn.first, turn.second), found.pair(turn, die), strict=True)
        return " to ".join(evidence.cite(f"{names[at]} on {each_die[die]}", own) for at, own in pair)

    text = [
        f"{capital(names[turn.first])} beats {names[turn.second]} on {each_die[turn.small]}, by "
        f"{figures(turn, turn.small)} {unit}, but trails on {each_die[turn.large]}, by "
        f"{figures(turn, turn.large)}{only_if(turn.doubts, f'; perhaps not if {words.unless(turn.doubts)}')}."
        for turn in found.turnabouts[: ranked.TURNABOUTS_TOLD]
    ]
    count, top = len(found.turnabouts), found.turnabouts[0]
    lead = (
        f"Over the mix of situations, {counted(count, 'pair')} of weapons{of_one} "
        f"{verb(count, 'changes', 'change')} order if the die changes ({each_die[0]} to {each_die[-1]}) "
        "and no number does, "
        f"{verb(count, 'namely', 'most of all')} {names[top.first]} and {names[top.second]}."
    )
    subjects = dict.fromkeys(names[at] for turn in found.turnabouts for at in (turn.first, turn.second))
    fix = "If you change the die, let simlab rebalance --die DIE find its numbers."
    headline = "The die changes the weapons' order"
    outcome.findings.append(evidence.finding(0.25 + top.size / 2, subjects, headline, lead, text, fix))
    return outcome
