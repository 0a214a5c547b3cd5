"""Prices as tables and sentences."""

import math
from collections.abc import Iterator

from simlab._balance.pricing.matchups import Force, Outcome
from simlab._balance.pricing.outliers import OUT_OF_LINE
from simlab._balance.pricing.prices import EVEN, Prices
from simlab._output.columns import Columns
from simlab._output.numbers import MISSING, format_number, format_rate
from simlab._output.prose import counted, listed, verb

_VERDICTS = {1: "too dear", 0: "", -1: "too cheap"}
_OFTEN_UNDECIDED = 0.25
_MOST_FIGHTS_TOLD = 6


def columns(found: Prices) -> Columns:
    table = {
        name: [getattr(it, name) for it in found.entries] for name in ("name", "price", "cost", "fair_cost")
    }
    return table | {"outlier": [_VERDICTS[entry.outlier] for entry in found.entries]}


def readable_table(found: Prices) -> Columns:
    """Without the columns that are empty."""
    table = columns(found)
    for name in ("price", "cost", "fair_cost"):
        table[name] = [MISSING if math.isnan(cell) else format_number(cell) for cell in table[name]]
    return {name: cells for name, cells in table.items() if set(cells) - {MISSING, ""}}


def force_text(found: Prices, force: Force) -> str:
    return " + ".join(f"{count} x {found.plan.names[entry]}" for entry, count in force)


def check_table(found: Prices) -> Columns:
    return {
        "force": [force_text(found, each.matchup[0]) for each in found.checks],
        "against": [force_text(found, each.matchup[1]) for each in found.checks],
        "wins": [each.wins for each in found.checks],
        "losses": [each.losses for each in found.checks],
    }


def sentences(found: Prices) -> list[str]:
    """What a price is, how well the prices hold, and the costs that are out of line."""
    plan, (anchor, points) = found.plan, found.anchor
    scale, noun = f"with {anchor} at {format_number(points)}", plan.spec.catalogs[plan.table].table.noun
    if not plan.is_carried:
        meaning = f"Each price is for one fighter, {scale}."
    elif plan.bearer is None:
        meaning = f"Each price is for a fighter with that {noun}, not the {noun} alone, {scale}."
    else:
        meaning = f"Each price is on top of {format_number(plan.bearer)} for the fighter, {scale}."
    return [meaning, *check_sentences(found), *_cost_sentences(found)]


def check_sentences(found: Prices) -> Iterator[str]:
    if not found.checks:
        yield "No forces of equal price were left to check them on."
        return
    grounds, even = found.plan.grounds, found.even
    where = f"over {len(grounds)} situations" if len(grounds) > 1 else f"in {grounds[0].name}"
    yield (
        f"In {len(even)} of {counted(len(found.checks), 'match-up')} of equal price that the fit did not "
        f"use, each side wins {EVEN[0]:.0%} to {EVEN[1]:.0%} of the decided fights, {where}."
    )
    if uneven := [each for each in found.checks if each not in even and not math.isnan(each.share)]:
        worst = max(uneven, key=lambda each: abs(each.share - 0.5))
        yield f"The least even: {_win_text(found, worst if worst.share > 0.5 else worst.turned)}."
    if found.is_rough:
        names, usual = found.plan.names, len(even) / len(found.checks)
        tried = [[each in even for each in found.checks if each.has(at)] for at in range(len(names))]
        name, own = min(zip(names, tried, strict=True), key=lambda it: sum(it[1]) - usual * len(it[1]))
        yield (
            f"So take these prices as rough: what the {found.plan.table} are worth depends on what they meet "
            f"and fight beside. Of the {counted(len(own), 'match-up')} with {name}, "
            f"{sum(own)} {verb(sum(own), 'is', 'are')} even."
        )
        if 0 < len(cycle := found.cycle()) <= _MOST_FIGHTS_TOLD:
            wins = listed([_win_text(found, each) for each in cycle], between="; ", last="; and ")
            yield (
                f"No prices can fit every fight: {wins}. Whatever the prices, "
                "one of those winners costs no more than the force that it beats."
            )


def _win_text(found: Prices, fight: Outcome) -> str:
    winner, loser = (force_text(found, force) for force in fight.matchup)
    return f"{winner} wins {format_rate(fight.share)} against {loser}"


def _cost_sentences(found: Prices) -> Iterator[str]:
    if not (line := found.line):
        return
    is_fitted = found.plan.bearer is None and line.bearer
    above = f" above {_short(line.bearer)}, which is taken as the fighter's own" if is_fitted else ""
    yield f"The table's costs run at about {_short(line.rate)} for each point of price{above}."
    for sign in (1, -1):
        if told := [
            f"{it.name} costs {format_number(it.cost)} and is worth about {_short(it.fair_cost)}"
            for it in found.entries
            if it.outlier == sign
        ]:
            entries = listed(told, between="; ", last="; ")
            yield f"{_VERDICTS[sign].capitalize()} at that rate, for these fights: {entries}."
    if not any(entry.outlier for entry in found.entries):
        yield f"None is clearly more than {OUT_OF_LINE} times too dear or too cheap at that rate."


def _short(number: float) -> str:
    return format_number(float(f"{number:.2g}"))


def notes_on(found: Prices) -> list[str]:
    notes = list(found.plan.spec.notes)
    for sign, why in (
        (1, "no force tried stood a chance against"),
        (-1, "no force tried stood a chance with"),
    ):
        if names := [entry.name for entry in found.entries if entry.unmatched == sign]:
            notes.append(
                f"No price for {listed(names)}: {why} only {verb(len(names), 'that', 'one of those')}."
            )
    undecided = [1 - each.wins - each.losses for each in found.checks]
    if sum(undecided) > _OFTEN_UNDECIDED * len(undecided):
        share = format_rate(sum(undecided) / len(undecided))
        notes.append(f"Nobody won {share} of those fights, which count for neither side.")
    if found.unswept:
        notes.append(
            f"The study's sweep of {listed(found.unswept)} plays no part here; "
            "list the situations to price by under [audit]."
        )
    return notes
