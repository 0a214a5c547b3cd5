"""Findings on single attacks: sure hits and misses, useless distances, and one-shot kills."""

from collections.abc import Sequence

from simlab._advice.audit import words
from simlab._advice.audit.findings import Evidence, Finding, Outcome
from simlab._advice.audit.words import brackets, on_die, only_if, percent, unmarked
from simlab._balance.audit import lethality as kills
from simlab._balance.audit import shots
from simlab._balance.audit.context import Context
from simlab._balance.audit.distances import distances_of
from simlab._balance.audit.lethality import MOST_TOLD, Lethality, OutOfBand
from simlab._output.prose import capital, counted, listed, verb
from simlab._study.audit_plan import ATTACK

_EXAMPLES = 4


def _noun(context: Context) -> str:
    return "shot" if context.has_own_plan else "attack"


def certainties(context: Context) -> Outcome:
    findings = [_certainty(context, each) for each in shots.certainties(context)]
    return Outcome(
        findings, f"No {_noun(context)} tried is sure to hit or to miss{unmarked(context, 'certainties')}."
    )


def _certainty(context: Context, found: shots.Certainty) -> Finding:
    never = "miss" if found.hit_rate else "hit"
    names, noun, evidence = context.names, _noun(context), Evidence("certainties", f"cannot {never}")
    alike: dict[str, list[shots.Certain]] = {}
    for each in found.examples:
        where = words.span(context, each.weapon, each.points) + brackets(words.settings(context, each.state))
        alike.setdefault(where.strip(), []).append(each)
    told = dict(list(alike.items())[:_EXAMPLES])
    examples = [f"{listed(names[it.weapon] for it in own)} {where}".rstrip() for where, own in told.items()]
    shown = [each for own in told.values() for each in own]
    for each in shown:
        evidence.cite(names[each.weapon], each.rate, lambda value, *_: f"{value:.0%}")
    subjects = [names[each.weapon] for own in alike.values() for each in own]
    lead = (
        f"{len(subjects)} of the {counted(len(names), 'weapon')} {verb(len(subjects), 'has', 'have')} "
        f"{noun}s that cannot {never}{on_die(context)}: {listed(subjects, 5)}."
        if context.is_armed
        else f"Some attacks cannot {never}{on_die(context)}."
    )
    text = [
        f"The hit rate is {found.hit_rate:.0%} for {'; '.join(examples)}.",
        words.rests_on((names[each.weapon], each.doubts) for each in shown),
        f"In all, {found.total:,} of the {found.usable:,} usable {noun}s tried cannot {never}.",
    ]
    # A larger die is no cure, since a port to it scales the modifiers too.
    fix = f"Let the {'worst' if found.hit_rate else 'best'} roll always {never}, or shrink the modifiers."
    severity = 0.4 + 0.25 * any(each.is_plain for each in found.examples) + 0.3 * found.total / found.usable
    return evidence.finding(severity, subjects, f"Some {noun}s cannot {never}", lead, text, fix)


def ranges(context: Context) -> Outcome:
    found, evidence = shots.ranges(context), Evidence("ranges", "useless")
    work = "hit" if found.metric == "hit_rate" else "wound"
    if not found.futile:
        return Outcome(
            [],
            f"No distance was found at which a weapon may attack in vain{unmarked(context, 'ranges')}.",
        )
    subjects, each = [context.names[fault.weapon] for fault in found.futile], []
    for name, (weapon, runs, figure) in zip(subjects, found.futile, strict=True):
        evidence.cite(name, figure, lambda *_: "")
        spans = listed(words.span(context, weapon, run) for run in runs)
        fault = (
            f"may attack {spans}, but cannot {work} there" if runs else "may not attack at any distance tried"
        )
        each.append(f"{capital(name)} {fault}.")
    lead, text = each[0], [f"That holds in {words.states(context)}."]
    if len(each) > 1:
        lead, text = f"{capital(listed(subjects, 5))} have distances that are of no use.", [*each[:6], *text]
    fix = "Change the reach, or ease the penalty for distance."
    return Outcome(
        [evidence.finding(0.5, subjects, f"Useless distances: {listed(subjects, 3)}", lead, text, fix)]
    )


def lethality(context: Context) -> Outcome:
    found = kills.lethality(context)
    findings = [
        _out_of_band(context, own, is_over=own is found.over) for own in (found.over, found.under) if own
    ]
    findings += [_loophole(context, found)] if found.loopholes else []
    bands = {context.band(weapon) for weapon in range(len(context.names))}
    band = (
        f"the band of {' to '.join(map(percent, min(bands)))}"
        if len(bands) == 1
        else "the band for its class"
    )
    start = capital(f"{_where(context)}, no".lstrip(" ,"))
    return Outcome(
        findings,
        f"{start} attack that can wound kills outright outside {band}{unmarked(context, 'lethality')}.",
    )


def _where(context: Context) -> str:
    against = only_if(
        context.profiles("defender") and not context.has_own_plan, f" against {context.fighter('defender')}"
    )
    if not (key := distances_of(context).key):
        return against
    given = context.spec.values.get(key.setting) if context.has_own_plan else context.value_of(key, ATTACK)
    return against + (
        " at each one's default range" if given is None else f" {words.at_distance(context, given)}"
    )


def _out_of_band(context: Context, faults: Sequence[OutOfBand], *, is_over: bool) -> Finding:
    how, kind = ("more", "too lethal") if is_over else ("less", "too weak")
    evidence, subjects, count = (
        Evidence("lethality", kind),
        [context.names[it.weapon] for it in faults],
        len(faults),
    )
    edges = [context.band(each.weapon)[is_over] for each in faults]
    limit = (
        f"{how} than {percent(edges[0])} of the time"
        if len(set(edges)) == 1
        else f"{how} often than their classes' bands allow"
    )
    # A weapon of another class may be past this limit, and yet within its own.
    limits = {context.band(weapon)[is_over] for weapon in range(len(context.names))}
    whose = only_if(
        len(set(edges)) == 1 < len(limits), f", the limit for {verb(count, 'its', 'their')} class"
    )
    lead = (
        f"{capital(listed(subjects, 5))} {verb(count, 'kills', 'kill')} with one attack "
        f"{limit}{on_die(context)}{whose}."
        if context.is_armed
        else f"One attack kills {limit}{on_die(context)}."
    )
    rates = [
        f"{name} {evidence.cite(name, each.rate)}" + only_if(len(set(edges)) > 1, f" (limit {percent(edge)})")
        for name, each, edge in zip(subjects[:MOST_TOLD], faults, edges, strict=False)
    ]
    text = [
        f"The chances{_where(context)}: {listed(rates, MOST_TOLD)}.",
        words.rests_on((name, each.doubts) for name, each in zip(subjects, faults, strict=True)),
        only_if(
            "kill_band" not in context.written,
            "The limit is simlab's guess; set your own as kill_band, under [audit].",
        ),
    ]
    worst = abs(faults[0].rate.value - edges[0])
    severity = 0.35 + 0.2 * is_over + 0.2 * count / len(context.names) + min(worst, 0.25)
    fix = f"Make {listed(subjects, 5)} {'less' if is_over else 'more'} deadly."
    return evidence.finding(severity, subjects, f"{capital(kind)}: {listed(subjects, 3)}", lead, text, fix)


def _loophole(context: Context, found: Lethality) -> Finding:
    (hole, *others), names, evidence = found.loopholes, context.names, Evidence("lethality", "loophole")
    name, state = names[hole.weapon], words.settings(context, found.hardest_state)
    use = ", ".join(
        filter(None, [only_if(hole.way.changes, hole.way.name), words.settings(context, hole.use)])
    )
    lead = (
        f"At its best use ({use}), {name} takes a target out with one attack "
        f"{evidence.cite(name, hole.rate)} of the time{only_if(state, f', even with {state}')}."
    )
    rest = [f"{names[it.weapon]} ({evidence.cite(names[it.weapon], it.rate)})" for it in others[:MOST_TOLD]]
    text = [
        f"Its plain attack gives {evidence.cite(f'{name}, plain', hole.plain_rate)}.",
        words.rests_on([("", hole.doubts)]),
        only_if(
            rest,
            f"Others over the band at best use{_where(context)}: {listed(rest, MOST_TOLD)}.",
        ),
    ]
    subjects = [names[each.weapon] for each in found.loopholes]
    fix = "Make that use harder, slower or less deadly."
    severity = 0.6 + 0.4 * (hole.rate.value - hole.plain_rate.value)
    return evidence.finding(severity, subjects, f"A use that is too deadly: {use}", lead, text, fix)
