"""Findings on what characters are made of: stats, builds, and keys that change nothing."""

from collections.abc import Sequence
from typing import Any

from simlab._advice.audit import words
from simlab._advice.audit.findings import Evidence, Finding, Outcome, Table
from simlab._advice.audit.rivals import ANALYSES
from simlab._advice.audit.words import on_die, only_if, spaced
from simlab._balance.audit import stats as worths
from simlab._balance.audit import unused as idleness
from simlab._balance.audit.builds import DOMINANT, TRAP, BuildRanking, Choice
from simlab._balance.audit.context import WINS, Context
from simlab._balance.audit.doubts import Reweighting
from simlab._balance.audit.grids import ROUNDING
from simlab._output.cells import cell_text
from simlab._output.prose import capital, counted, listed, verb
from simlab._protocol.fields import Dice, Number, Whole

_MOST_NAMED = 6


def stats(context: Context) -> Outcome:
    found, evidence = worths.stats(context), Evidence("stats", "worth")
    parts, is_fight = list(found.worths[0].parts), found.metric == WINS and found.mix is context.plan.fights
    unit = "the chance of winning" if is_fight else words.score_name(context, found.metric)
    over = counted(len(found.mix), "fight" if is_fight else "situation")
    if parts:
        unit, over = "the chance of success", f"{over} and {counted(len(context.plan.checks), 'check')}"

    def name(worth: worths.Worth) -> str:
        return spaced(worth.key.written.removeprefix("attacker.")) + only_if(
            isinstance(worth.key.field, Dice), " die size"
        )

    gains = [worth.gain for worth in found.worths]
    columns: dict[str, Any] = {
        "stat": list(map(name, found.worths)),
        **words.with_interval("worth", [gain.value for gain in gains], [gain.margin for gain in gains]),
        **{part: [worth.parts[part].value for worth in found.worths] for part in parts},
    }
    about = f"What +1 adds to {unit}{on_die(context)}, over {over}"
    table = Table(lambda: columns, about, ["worth", *parts] if gains[0].is_rate else [])
    outcome = Outcome([], f"No stat's +1 clearly changes {unit}, over {over}.", {"stats": table})
    if not found.clear:
        return outcome
    top, *others = found.clear
    lead = f"+1 {name(top)} moves {unit} by {evidence.cite_change(name(top), top.gain)}{on_die(context)}"
    rest = listed(f"{evidence.cite_change(name(each), each.gain)} for {name(each)}" for each in others)
    is_used = not is_fight and words.at_best(context)
    text = [
        f"That is averaged over {over}, from the present stats{only_if(is_used, ' and at best use')}.",
        only_if(found.doubts, f"{capital(name(top))} may not count most if {words.unless(found.doubts)}."),
    ]
    for part in parts:
        cited = (
            f"{name(w)} {evidence.cite_change(f'{name(w)} {spaced(part)}', w.parts[part])}"
            for w in found.clear
        )
        text.append(f"{capital(spaced(part))} alone: {listed(cited)}.")
    runner_up = abs(others[0].gain.value / top.gain.value) if others else 1
    headline = "What a point of each stat is worth"
    lead += f"{only_if(rest, f', against {rest}')}."
    outcome.findings.append(
        evidence.finding(0.25 + 0.4 * (1 - runner_up), columns["stat"], headline, lead, text)
    )
    return outcome


def builds(context: Context) -> Outcome:
    ranking, plan = BuildRanking(context), context.plan
    value, best = ranking.value, counted(int(ranking.best.sum()), "best build")
    over = listed(
        counted(len(mix), noun) for noun, mix in (("fight", plan.fights), ("check", plan.checks)) if mix
    )
    # A verdict that only echoes simlab's own guess at the weights is none.
    is_guess = any(getattr(plan, mix) and mix not in context.written for mix in ("fights", "checks"))
    echoes = [
        c for c in ranking.choices if is_guess and any(isinstance(own, Reweighting) for own in c.doubts)
    ]
    verdicts = {choice.words: choice.verdict for choice in ranking.choices if choice not in echoes}
    choices = sorted(ranking.choices, key=lambda choice: -value[choice.takers].mean())

    def all_builds() -> dict[str, Any]:
        columns = {"rank": ranking.ranks, "build": ranking.names()}
        columns |= words.with_interval("score", value, ranking.margin)
        columns |= {name: contest.value for name, contest in ranking.contests.items()}
        return {name: column[ranking.order] for name, column in columns.items()}

    labels = {"choice": [c.words for c in choices], "verdict": [verdicts.get(c.words, "") for c in choices]}
    figures = {
        "share_of_best": [choice.takers[ranking.best].mean() for choice in choices],
        "share_of_all": [choice.takers.mean() for choice in choices],
        "best_score": [value[choice.best_with] for choice in choices],
        "mean_score": [value[choice.takers].mean() for choice in choices],
    }
    about = f"Every legal build's chance of success{on_die(context)}, over {over}"
    tables = {
        "builds": Table(all_builds, about, ["score", *ranking.contests]),
        "choices": Table(lambda: {**labels, **figures}, f"Each choice among the {best}", list(figures)),
    }
    findings = _spread(context, ranking, over)
    for verdict, told in ((DOMINANT, _dominant), (TRAP, _traps)):
        own = [
            c
            for c in choices
            if verdicts.get(c.words) == verdict and not context.is_intended("builds", c.words)
        ]
        findings += [told(ranking, sorted(own, key=lambda c: -abs(ranking.edge(c))), best)] if own else []
    return Outcome(
        findings, f"None of the {counted(len(value), 'legal build')} is clearly ahead of another.", tables
    )


def _spread(context: Context, ranking: BuildRanking, over: str) -> list[Finding]:
    count, evidence = len(ranking.order), Evidence("builds", "spread")
    best, middle, worst = (int(ranking.order[at]) for at in (0, count // 2, -1))
    gap = ranking.of(best) - ranking.of(worst)
    if not gap.is_clear(count):
        return []
    lead = (
        f"Over {over}, the best of the {counted(count, 'legal build')} succeeds "
        f"{evidence.cite('best', ranking.of(best))} of the time{on_die(context)}, "
        f"and the worst {evidence.cite('worst', ranking.of(worst))}."
    )
    tied = int((ranking.value >= ranking.value[best] - ROUNDING).sum())
    text = [
        f"The middle build scores {evidence.cite('middle', ranking.of(middle))}.",
        f"Best{only_if(tied > 1, f' (one of {tied:,} that tie)')}: {ranking.name(best)}.",
        f"Worst: {ranking.name(worst)}. Which builds those are depends on the mix's weights.",
    ]
    subjects = [ranking.name(best), ranking.name(worst)]
    return [evidence.finding(0.25 + 0.6 * gap.value, subjects, "How far builds differ", lead, text)]


def _dominant(ranking: BuildRanking, choices: Sequence[Choice], best: str) -> Finding:
    evidence, subjects = Evidence("builds", DOMINANT), [choice.words for choice in choices]
    least = min(choice.takers[ranking.best].mean() for choice in choices)
    lead = f"Every one of the {best} has {listed(subjects)}."
    if least < 1:
        lead = f"Nearly every one of the {best} has {verb(len(choices), '', 'each of ')}{listed(subjects)}."
    top = evidence.cite("best", ranking.of(choices[0].best_with))
    without = (
        f"{evidence.cite(f'best without {it.words}', ranking.of(it.best_without))} without {it.words}"
        for it in choices[:_MOST_NAMED]
    )
    text = [
        f"Over this mix, the best build succeeds {top} of the time.",
        f"None does better than {listed(without)}.",
        words.rests_on((choice.words, choice.doubts) for choice in choices),
    ]
    fix = f"Give the other choices more to do, or make {verb(len(choices), 'this one', 'these')} cost more."
    severity = 0.55 + min(4 * ranking.edge(choices[0]), 0.4)
    return evidence.finding(severity, subjects, f"Everyone takes {listed(subjects, 3)}", lead, text, fix)


def _traps(ranking: BuildRanking, choices: Sequence[Choice], best: str) -> Finding:
    evidence, subjects = Evidence("builds", TRAP), [choice.words for choice in choices]
    takers = sum(any(choice.takers[at] for choice in choices) for at in ranking.best.nonzero()[0])
    traps = verb(len(choices), "is a trap", "are traps")
    lead = f"Over this mix, {listed(subjects)} {traps}, taken by {takers or 'none'} of the {best}."
    text = [f"The best build scores {evidence.cite('best', ranking.of(choices[0].best_without))}."]
    text += [
        f"The best with {choice.words} scores "
        f"{evidence.cite(f'best with {choice.words}', ranking.of(choice.best_with))} "
        f"and ranks {ranking.ranks[choice.best_with]:,}."
        for choice in choices[:_MOST_NAMED]
    ]
    text.append(words.rests_on((choice.words, choice.doubts) for choice in choices))
    fix = f"Even {verb(len(choices), 'it', 'them')} out with the other choices, or warn players."
    severity = 0.45 + min(-4 * ranking.edge(choices[0]), 0.4)
    return evidence.finding(severity, subjects, f"Traps: {listed(subjects, 3)}", lead, text, fix)


def unused(context: Context) -> Outcome:
    found = idleness.unused(context)
    unread, findings = [each for each in found.idle if not each.read_in], []
    if unread:
        evidence, names, it = (
            Evidence("unused", "unread"),
            [e.name for e in unread],
            verb(len(unread), "it", "them"),
        )
        for each in unread:
            evidence.keep(each.spec, each.rows)
        lead, text = f"No rule reads {listed(names, 12, last=' or ')}.", [f"So no figure depends on {it}."]
        fix = f"Use {it} in a rule, or remove {it}."
        findings.append(evidence.finding(0.6, names, f"Never read: {listed(names, 3)}", lead, text, fix))
    for each in (each for each in found.idle if each.read_in):
        evidence, kind = Evidence("unused", "idle"), each.key.field
        evidence.keep(each.spec, each.rows)
        where = listed(ANALYSES.get(name, f"{name} rows") for name in each.read_in)
        values = sorted(each.values) if isinstance(kind, Whole | Number) else each.values
        text = [
            f"It was set to {listed((cell_text(kind.plain(value)) for value in values), 20)}, "
            f"over {counted(found.mixes, 'mix')} of the game's other keys.",
            only_if(context.is_declared, "A rule reads it, so it may count in a case that was not tried."),
        ]
        lead = f"Changing {each.name} made no difference in any of the {where} tried."
        fix = "Check the rule that should use it."
        findings.append(evidence.finding(0.45, [each.name], f"No effect seen: {each.name}", lead, text, fix))
    verdict = "unread by the rules" if context.has_own_plan else "without effect"
    verdict += words.unmarked(context, "unused")
    return Outcome(
        findings, f"Of {found.tried} stats, rules and columns tried, none was found to be {verdict}."
    )
