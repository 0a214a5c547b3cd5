"""An answer in plain words, made from its figures."""

from collections.abc import Mapping
from typing import Any

from simlab._advice.verify.words import doubts, figure_text, place, rival, wanted
from simlab._balance.goals import Checks
from simlab._balance.tuning.answer import Answer
from simlab._balance.tuning.conflicts import Conflict
from simlab._balance.tuning.space import Point, Space, Value
from simlab._balance.verify import MISSED, TOO_CLOSE
from simlab._output.cells import cell_text
from simlab._output.numbers import format_number
from simlab._output.prose import counted, listed
from simlab._protocol.fields import Squad
from simlab._study.parts import squad_label
from simlab._study.schema import Key


def per_cells(per: Mapping[Key, Any]) -> dict[str, Any]:
    return {
        key.written: squad_label(value) if isinstance(key.field, Squad) else key.field.plain(value)
        for key, value in per.items()
    }


def value_cell(key: Key, value: Value | None) -> Any:
    return str(list(value)) if isinstance(value, tuple) else key.field.plain(value)


def move_text(space: Space, key: Key, value: Value) -> str:
    """Such as "from d6 to d8"."""
    was = value_cell(key, space.before[key])
    start = "" if was is None else f"from {was if isinstance(was, str) else format_number(was)} "
    return f"{start}to {value_cell(key, value)}"


def change_text(space: Space, point: Point) -> str:
    changes = space.changes(point).items()
    return listed([f"{key.written} {move_text(space, key, value)}" for key, value in changes]) or "nothing"


def sentences_of(answer: Answer) -> list[str]:
    scope = ", ".join(f"{name} = {cell_text(value)}" for name, value in per_cells(answer.per).items())
    first, *rest = _shortfall(answer) if answer.best.miss else _success(answer)
    if refused := answer.tried.refused:
        reason = next(iter(refused.values()))
        rest.append(f"Skipped {counted(len(refused), 'candidate')} as bad input; the first: {reason}.")
    return [f"For {scope}: {first[0].lower()}{first[1:]}" if scope else first, *rest]


def _effort(answer: Answer) -> str:
    count = answer.space.count
    total = f"{count:,}" if count < 10**12 else f"about 10^{len(str(count)) - 1}"
    return f"{len(answer.tried):,} of {total} candidates tried"


def _success(answer: Answer) -> list[str]:
    space, best = answer.space, answer.best
    goals = "the goal" if len(set(answer.after.checks.goal.tolist())) == 1 else "every goal"
    basis = " on the random numbers searched" if answer.sampled else ""
    if not best.changed:
        return [f"The numbers as they stand meet {goals}{basis}.", *_confirmation(answer)]
    size = f"A change of size {format_number(best.size)}"
    if not answer.proven:
        proof = (
            f"{size}, not proven to be the smallest: {_effort(answer)}. A larger budget may find a smaller."
        )
    elif best.size:
        proof = f"{size}, which is optimal{basis}: no smaller one will do ({_effort(answer)})."
    else:
        proof = f"That is optimal{basis}: of the values that will do, it is nearest the middle of the goals."
    return [
        f"To meet {goals}, {'change' if best.size else 'set'} {change_text(space, best.point)}.",
        proof,
        *_confirmation(answer),
    ]


def _confirmation(answer: Answer) -> list[str]:
    after = answer.after
    if not answer.sampled:
        return []
    fresh = f"fresh random numbers (seed {after.checks.spec.method.seed})"
    if after.count(MISSED):
        return [f"It fails on {fresh}, so it won by luck; tune again with more trials.", *doubts(after)]
    if after.count(TOO_CLOSE):
        return [f"It is neither confirmed nor refuted on {fresh}.", *doubts(after)]
    return [f"It is confirmed on {fresh}."]


def _shortfall(answer: Answer) -> list[str]:
    if answer.proven:
        basis = ", on the random numbers searched" if answer.sampled else ""
        verdict = f"The goals cannot be met within these bounds{basis}: {_effort(answer)}."
    else:
        verdict = f"Nothing found meets the goals, which is not proven impossible: {_effort(answer)}."
    idle = listed(key.written for key in answer.idle)
    return [
        verdict,
        *(_clash(answer, conflict) for conflict in answer.conflicts),
        *([f"No value tried for {idle} made any difference to the goals' figures."] if idle else ()),
        f"The closest is to change {change_text(answer.space, answer.best.point)}.",
        *doubts(answer.after),
    ]


def _demand(checks: Checks, check: int) -> str:
    metric, band, where = checks.metric(check), wanted(checks, check), place(checks, check)
    if checks.compares[check]:
        return f"a difference in {metric} of {band}{where}, against {rival(checks, check)}"
    return f"{metric} {'' if checks.goal_of(check).strict else 'of '}{band}{where}"


def _clash(answer: Answer, conflict: Conflict) -> str:
    checks, first = answer.tried.checks, conflict.checks[0]
    names = listed(list(dict.fromkeys(map(checks.name, conflict.checks))))
    nothing = "No candidate" if answer.proven else "No candidate tried"
    demands = [_demand(checks, at) for at in conflict.checks]
    if len(demands) == 1:
        reached = conflict.reached
        nearest = [*reached[reached <= checks.least[first]][-1:], *reached[reached >= checks.most[first]][:1]]
        figures = listed([figure_text(checks, first, value) for value in nearest])
        reach = f"it gets no nearer than {figures}" if nearest else "it never has a finite value"
        return f"{nothing} meets {names}, {demands[0]}: {reach}."
    apart = [
        name
        for name, (own, other) in checks.swept.items()
        if len(set(own[list(conflict.checks)])) > 1 and (own == other).all()
    ]
    die, several = checks.spec.ruleset.roles.get("die"), len(conflict.goals) > 1
    # Different goals may well be meant to share their numbers, though seldom across dice.
    split = die if die in apart else next(iter(apart), None) if not several else None
    hint = f' For separate numbers, put per = "{split}" in [tune].' if split else ""
    how = "together" if several else "on all its rows at once"
    return f"{nothing} meets {names} {how}: {listed(demands, between='; ')}.{hint}"
