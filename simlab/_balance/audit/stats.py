"""The worth of +1 in each stat."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simlab._balance.audit.best_use import best_uses
from simlab._balance.audit.builds import SUCCESS, Contest
from simlab._balance.audit.context import WINS, Context, Unsupported
from simlab._balance.audit.doubts import Claim, Doubt, doubts
from simlab._balance.audit.grids import Quantity
from simlab._balance.audit.steps import stepped
from simlab._errors import StudyError
from simlab._protocol.fields import Dice, Whole
from simlab._study.audit_plan import ATTACK, CHECK, FIGHT, Changes, Situation
from simlab._study.axes import Axis
from simlab._study.rows import Rows
from simlab._study.schema import Key

_FIGHTER = "attacker."


class Worth(NamedTuple):
    key: Key
    gain: Quantity
    parts: dict[str, Quantity]
    """In the fights and in the checks, if there are both."""


class Stats(NamedTuple):
    metric: str
    mix: Sequence[Situation]
    worths: list[Worth]
    """The highest first."""
    clear: list[Worth]
    """Those that make a difference, the largest first."""
    doubts: list[Doubt]
    """That the first of those is the largest."""


def stats(context: Context) -> Stats:
    plan, mix = context.plan, context.plan.fights
    fighting = bool(mix) and WINS in context.metrics(FIGHT)
    if fighting:
        analysis, metric = FIGHT, WINS
    elif context.is_declared and ATTACK in context.ruleset.lacks and CHECK in context.ruleset.analyses:
        analysis, metric, mix = CHECK, SUCCESS, (Situation(),)
    else:
        (analysis, metric), mix = context.measure, plan.situations
    keys = _stats(context, analysis, mix)
    rows = [{**p.changes, **change} for p in mix for change in _raised(context, analysis, p.changes, keys)]
    if mix is plan.situations:
        (best,) = best_uses(context, context.quick(analysis), [metric], [Axis.linked(rows)])
        each = [best.at((row,)) for row in range(len(rows))]
    else:
        grid = context.grid(analysis, [Axis.linked(rows)])
        each = [grid.score_at([row], metric) for row in range(len(rows))]
    plain, *raised = (Quantity.over(mix, each[stat :: len(keys) + 1]) for stat in range(len(keys) + 1))
    worths = [Worth(key, score - plain, {}) for key, score in zip(keys, raised, strict=True)]
    if fighting and plan.checks and (builds := context.ruleset.builds):
        characters = [builds.of(context.case(FIGHT, change)) for change in _raised(context, FIGHT, {}, keys)]
        choices = {name: np.array([own[name] for own in characters]) for name in characters[0]}
        checks, in_fights = Contest(context, CHECK, builds, choices), sum(part.weight for part in mix)
        share = in_fights / (in_fights + checks.weight)
        for at, (key, gain, _) in enumerate(worths):
            parts = {"in_fights": gain, "in_checks": checks.of(at + 1) - checks.of(0)}
            worths[at] = Worth(key, gain * share + parts["in_checks"] * (1 - share), parts)
    worths.sort(key=lambda worth: -worth.gain.value)
    clear = sorted((w for w in worths if w.gain.is_clear(len(keys))), key=lambda w: -abs(w.gain.value))
    sizes = [worth.gain * np.sign(worth.gain.value) for worth in clear[:2]]
    found = doubts(context, [Claim(sizes[0] - sizes[1])])[0] if len(sizes) > 1 else []
    return Stats(metric, mix, worths, clear, found)


def _stats(context: Context, analysis: str, mix: Sequence[Situation]) -> list[Key]:
    """The plan's stats, or else the attacker's that are read, if they can gain 1 all through the mix."""
    schema = context.asking(analysis).schema
    kinds = Whole | Dice if context.is_declared else Whole
    own = [
        name
        for name, kind in schema.settings.items()
        if name.startswith(_FIGHTER) and isinstance(kind, kinds) and context.reads(name, analysis)
    ]
    keys, left_out = [], []
    for key in map(schema.key, own) if context.plan.stats is None else context.plan.stats:
        try:
            schema.key(key.written)
            for changes in ({}, *(part.changes for part in mix)):
                _raised(context, analysis, changes, [key])
            keys.append(key)
        except StudyError:
            left_out.append(key.written)
    if not context.plan.stats:  # of those that the audit chose, only one at its bound needs a word
        left_out = [
            name for name in left_out if context.is_declared and schema.settings[name].default is not None
        ]
    if left_out:
        context.omissions["stats"] = left_out
    if not keys:
        fix = (
            "add one to [fighter], and use it in a rule"
            if context.is_declared
            else "list some as stats, under a study's [audit]"
        )
        raise Unsupported(f"there is no stat to raise; {fix}")
    return keys


def _raised(context: Context, analysis: str, changes: Changes, keys: Sequence[Key]) -> list[Changes]:
    """No change, and then each stat 1 higher than it is under `changes`."""
    rows = Rows(context.asking(analysis).with_changes(changes))
    raised = {key: stepped(key.field, rows.value_of(key).item(0), 1) for key in keys}
    if None in raised.values():
        raise StudyError("a stat cannot gain 1")
    return [{}, *({key: value} for key, value in raised.items())]
