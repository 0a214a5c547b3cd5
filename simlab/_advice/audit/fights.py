"""Findings on whole fights: stalemates, options and rulings."""

import numpy as np

from simlab._advice.audit import words
from simlab._advice.audit.findings import Evidence, Finding, Outcome
from simlab._advice.audit.words import brackets, on_die, only_if
from simlab._balance.audit import options as tactics
from simlab._balance.audit import stalemates as stalls
from simlab._balance.audit.context import Context
from simlab._balance.audit.rulings import LEAST_SWING, SQUAD_SIZE, Swing, swings
from simlab._balance.audit.stalemates import EXAMPLES, Slow, Standoffs
from simlab._output.numbers import format_turns, plural
from simlab._output.prose import capital, counted, listed, verb
from simlab._study.audit_plan import FIGHT


def stalemates(context: Context) -> Outcome:
    plan, (standoffs, slow) = context.plan, stalls.stalemates(context)
    findings = [_duels(context, standoffs)] if standoffs and standoffs.stuck.any() else []
    findings += [_slow_kills(context, slow)] if slow else []
    best = only_if(words.at_best(context), ", with each weapon at its best use")
    tried = [
        only_if(standoffs, counted(len(plan.standoffs), "standoff")),
        only_if(slow is not None, f"kills in {counted(len(plan.situations), 'situation')}{best}"),
    ]
    long, rest = counted(plan.long_fight, plan.turn_name), words.unmarked(context, "stalemates")
    return Outcome(
        findings, f"No stalemate of over {long} was found{rest}; tried {listed(filter(None, tried))}."
    )


def _duels(context: Context, found: Standoffs) -> Finding:
    (_, dice, own), plan, (grid, endless, stuck) = context.dice(FIGHT), context.plan, found
    is_real = stuck[own].any()
    evidence, turn = (
        Evidence("stalemates", "duels" if is_real else "other dice"),
        context.ruleset.analyses[FIGHT].turn,
    )
    if is_real:  # what happens on the study's own die is the finding
        stuck = stuck & (np.arange(len(dice)) == own)[:, None]
    cut_off, turns, text = grid["unfinished"], grid["turns_mean"], []
    for die, standoff in sorted(np.argwhere(stuck).tolist(), key=lambda at: (-cut_off[*at], -turns[*at]))[
        :EXAMPLES
    ]:
        name = plan.standoffs[standoff].name + only_if(dice[die], f" on {dice[die]}")
        if endless[die, standoff]:
            share = evidence.cite(name, grid.at((die, standoff), "unfinished"))
            text.append(f"{capital(name)}: {share} of duels are unfinished at the {turn} limit.")
        else:
            mean = evidence.cite(name, grid.at((die, standoff), "turns_mean"), format_turns)
            text.append(f"{capital(name)}: a duel averages {mean} {plural(turn)}.")
    subjects = [part.name for at, part in enumerate(plan.standoffs) if stuck[:, at].any()]
    bad = listed(die for at, die in enumerate(dice) if stuck[at].any())
    how = [
        only_if((stuck & endless).any(), "stall"),
        only_if((stuck & ~endless).any(), f"outlast {counted(plan.long_fight, turn)}"),
    ]
    lead = (
        f"{'Duels can' if is_real else 'With no number ported, duels would'} {' or '.join(filter(None, how))}"
        f"{only_if(bad, f' on {bad}')} in {len(subjects)} of the {counted(len(plan.standoffs), 'standoff')} "
        f"tried: {listed(subjects)}."
    )
    if not is_real:
        fix = f"Nothing, on {dice[own]}. If you change the die, audit the numbers that simlab port gives."
        return evidence.finding(
            0.15 + 0.1 * stuck.mean(), subjects, "Duels drag on other dice", lead, text, fix
        )
    fix = "Cap the penalties that add up there, or give fighters a way to break the deadlock."
    return evidence.finding(0.6 + 0.4 * cut_off[stuck].max(), subjects, "Duels drag on", lead, text, fix)


def _slow_kills(context: Context, faults: list[Slow]) -> Finding:
    plan, evidence, examples = context.plan, Evidence("stalemates", "slow kills"), []
    subjects = [context.names[each.weapon] for each in faults]
    for name, each in zip(subjects[:EXAMPLES], faults, strict=False):
        where = brackets(plan.situations[each.situation].name)
        if each.figure.is_rate:
            examples.append(f"{name} leaves {evidence.cite(name, each.figure)} of targets alive{where}")
        else:
            turns = evidence.cite(name, each.figure, lambda *ends: format_turns(*ends, interval=True))
            examples.append(f"{name} averages {turns} {plural(plan.turn_name)}{where}")
    long, count = counted(plan.long_fight, plan.turn_name), len(faults)
    never = only_if(any(each.figure.is_rate for each in faults), ", or may never do so")
    lead = (
        f"{counted(count, 'weapon')} {verb(count, 'needs', 'need')} over {long} to kill some targets within "
        f"reach{on_die(context)}{words.at_best(context) if count > 1 else ''}{never}: {listed(subjects, 5)}."
        if context.is_armed
        else f"It can take over {long} to kill a target{on_die(context)}."
    )
    text = [
        f"At worst in the situations tried, {'; '.join(examples)}.",
        words.rests_on((name, each.doubts) for name, each in zip(subjects, faults, strict=True)),
    ]
    severity = 0.25 + 0.7 * sum(each.places for each in faults) / (len(context.names) * len(plan.situations))
    fix = f"Give {verb(count, 'it', 'them')} a better chance there."
    return evidence.finding(severity, subjects, f"Slow to kill: {listed(subjects, 3)}", lead, text, fix)


def options(context: Context) -> Outcome:
    return Outcome(
        [_option(context, each) for each in tactics.options(context)], "Every option is marked as intended."
    )


def _option(context: Context, found: tactics.Payoff) -> Finding:
    option, cases, pays, costs, slight, unsure, doubts = found
    tried, gains, fix = counted(len(cases), "case"), [case.gain.value for case in cases], ""
    if pays == len(cases):
        kind, verdict, severity = (
            "always pays",
            f"always pays, in the {tried} tried",
            0.5 + min(gains[-1], 0.4),
        )
        fix = "Give it a cost or a limit, so that it is a real choice."
    elif pays:
        kind, verdict, severity = "sometimes pays", f"pays in {pays} of the {tried} tried", 0.1
    elif unsure:
        kind, verdict, severity = (
            "is not seen to pay",
            f"is not seen to pay in the {tried} tried, and costs in {costs}",
            0.2,
        )
    elif costs:
        kind, verdict, severity = (
            "never pays",
            f"never pays, in the {tried} tried",
            0.55 + min(-sum(gains[-costs:]) / costs, 0.4),
        )
        fix = "Make it cheaper or stronger, or drop it."
    else:
        kind, severity = f"changes {'little' if slight else 'nothing'}", 0.4
        verdict, fix = f"{kind} in the {tried} tried", "Make it count for more, or drop it."
    evidence = Evidence("options", kind)

    def told(name: str, case: tactics.Tried) -> str:
        start = f"At {name}" if len(cases) > 1 else "Here"
        unused = evidence.cite(f"{name}, without", case.unused)
        return (
            f"{start}{brackets(words.settings(context, case.where))}, it takes "
            f"“{words.measure_name(context, option.metric)}” from {unused} to "
            f"{evidence.cite(f'{name}, with', case.used)}."
        )

    text = [
        told("best", cases[0]),
        told("worst", cases[-1]) if len(cases) > 1 else "",
        only_if(
            slight, f"In {counted(slight, 'case')} it moves by under {100 * tactics.LEAST_GAIN:g} points."
        ),
        only_if(unsure, f"In {counted(unsure, 'case')} the difference is too small to tell from luck."),
        words.rests_on([("", doubts)]),
    ]
    name = capital(option.name)
    return evidence.finding(severity, [option.name], f"{name} {kind}", f"{name} {verdict}.", text, fix)


def rulings(context: Context) -> Outcome:
    found = swings(context)
    clear = (
        f"In the squad fights listed, no ruling that changes an attack ({found.tried} tried) "
        f"was seen to move the odds by {100 * LEAST_SWING:g} points"
        f"{words.unmarked(context, 'rulings')}; simlab rulings tries the rest."
        if found.tried
        else "No ruling changes an attack in the squad fights listed; simlab rulings tries them on any study."
    )
    return Outcome([_swing(each) for each in found.swings], clear)


def _swing(swing: Swing) -> Finding:
    (choice, value, _), evidence = swing.flip, Evidence("rulings", "decides fights")
    name, now, other = (
        choice.key.written.removeprefix("rules."),
        choice.text(choice.values[0]),
        choice.text(value),
    )
    lead = (
        f"The ruling “{name}” moves the first side's chance in a squad fight from "
        f"{evidence.cite(now, swing.before)} (“{now}”) to {evidence.cite(other, swing.after)} (“{other}”)."
    )
    about = choice.key.field.about
    text = [f"That is {SQUAD_SIZE} a side: {swing.fight.name}.", only_if(about, f"It settles: “{about}”.")]
    fix = "Settle it in the rulebook, and then mark this finding as intended."
    return evidence.finding(
        0.45 + min(2 * swing.size, 0.45), [name], f"The ruling “{name}” decides fights", lead, text, fix
    )
