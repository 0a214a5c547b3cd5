"""A rebalancing as tables and sentences."""

from collections.abc import Iterator, Sequence
from typing import Any

from simlab._advice.audit.fixes import held_still
from simlab._advice.audit.words import only_if, percent
from simlab._balance.rebalance.plan import Term
from simlab._balance.rebalance.results import Rebalanced
from simlab._balance.rebalance.wishes import Wish
from simlab._output.numbers import format_number
from simlab._output.prose import capital, counted, listed, verb


def _by_die(
    answers: Sequence[Rebalanced], names: Sequence[str], rows: Sequence[Sequence[Any]]
) -> dict[str, list[Any]]:
    """Each row starts with its die, which is a column only if there are several."""
    columns = {name: [row[at] for row in rows] for at, name in enumerate(("die", *names))}
    return {name: cells for name, cells in columns.items() if name != "die" or len(answers) > 1}


def change_table(answers: Sequence[Rebalanced]) -> dict[str, list[Any]]:
    rows = [(own.die, it.key, it.before, it.after) for own in answers for it in own.changes]
    return _by_die(answers, ("key", "before", "after"), rows)


def winner_table(answers: Sequence[Rebalanced]) -> dict[str, list[Any]]:
    rows = [
        (own.die, kind, situation.name, ", ".join(before) or "none", ", ".join(after) or "none")
        for own in answers
        for kind, situation, before, after in own.winners
        if before or after
    ]
    return _by_die(answers, ("class", "situation", "before", "after"), rows)


def wish_words(own: Rebalanced, wish: Wish) -> str:
    def term(side: Term) -> str:
        return f"{side.weapon}.{side.column}" if side.weapon else format_number(side.number)

    if wish.kind == "keep":
        return f"{term(wish.about.left)} {wish.about.sign} {term(wish.about.right)}"
    if wish.kind == "lethality":
        band = own.before.band(own.before.names.index(wish.weapon))
        return f"{wish.weapon} kills outright {' to '.join(map(percent, band))} of the time"
    if wish.kind == "goal":
        return f"the goal “{wish.about}” is met"
    return (
        f"{wish.weapon} wins “{wish.about}”" if wish.kind == "niche" else f"{wish.weapon} is not outclassed"
    )


def sentences(own: Rebalanced, *, has_goals: bool) -> Iterator[str]:
    answer, plan, count = own.answer, own.plan, len(own.changes)
    start = only_if(own.die, f"on {own.die}{only_if(own.ported, ', once ported')}, ")
    if answer.unmet:
        yield capital(
            f"{start}{counted(len(answer.unmet), 'wish')} could not be met; the changes shown meet the rest."
        )
        allowed = "that [rebalance] change allows" if answer.is_complete else "that was tried"
        for wish, others in answer.unmet.items():
            if answer.is_cut_short:
                yield f"The search stopped before it got to this: {wish_words(own, wish)}. Try fewer weapons."
            elif others:
                clashing = listed((wish_words(own, each) for each in (wish, *others)), 12, "; ", "; and ")
                yield f"These clash, under every change {allowed}: {clashing}. Drop one, or let more change."
            else:
                yield f"No change {allowed} makes this so: {wish_words(own, wish)}. Let more change."
        return
    met = [
        f"none of the {counted(len(plan.weapons), 'weapon')} is outclassed"
        + only_if(len(own.before.by_class) > 1, " in its class"),
        only_if(
            "kill_rate" in own.before.metrics("exchange"),
            f"{only_if(own.before.plan.best_use, 'plain ')}kill rates are in band",
        ),
        only_if(
            plan.niches, f"{counted(len(plan.niches), 'niche')} {verb(len(plan.niches), 'is', 'are')} won"
        ),
        only_if(plan.keep, f"{counted(len(plan.keep), 'order')} {verb(len(plan.keep), 'holds', 'hold')}"),
        only_if(has_goals, "the goals are met"),
    ]
    marked = only_if(own.before.spared, ", but for what is marked as intended")
    how = f"after {counted(count, 'change')}" if count else "with no change"
    least = (
        "No smaller change within the spans does that and keeps the weapons distinct."
        if answer.is_smallest
        else "It is the smallest change of those tried."
    )
    yield f"{capital(start + how)}, {listed(filter(None, met))}{marked}. {only_if(count, least)}".rstrip()
    if kept := held_still(answer, own.changes):
        yield f"Keep {listed(kept)}, which would otherwise follow a changed weapon."
