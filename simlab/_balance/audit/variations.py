"""Seeded cases from all over a game, with which a claim of "never" is put to the test.

A case has the keys of a duel. A squad is made of copies of its side's fighter.
"""

import random
from collections.abc import Sequence
from typing import Any

from simlab._analysis.spacing import spread
from simlab._balance.audit.context import Context, shared
from simlab._balance.audit.distances import distances_of
from simlab._balance.audit.grids import Grid
from simlab._balance.audit.steps import stepped
from simlab._balance.skirmishes import SKIRMISH
from simlab._dice.die import Die
from simlab._protocol.fields import Boolean, Entry, Field, Number, OneOf, SomeOf, Squad, Whole, Wholes
from simlab._protocol.record import Record
from simlab._study.audit_plan import ATTACK, CHECK, FIGHT, SIDES, Changes
from simlab._study.axes import Axis
from simlab._study.rows import Rows, shown_value
from simlab._study.schema import Key

_CHANGED_SHARE = 0.3
_MOST_VALUES = 12
_SQUAD_SIZE = 3


def other_values(context: Context, kind: Field, own: Any, seen: Sequence[Any] = ()) -> list[Any]:
    """Values near `own`, and those `seen` elsewhere in the game."""
    found = [*seen, *map(kind.parse, kind.alternatives)]
    if isinstance(kind, Boolean):
        found += [False, True]
    elif isinstance(kind, Entry):
        found += context.spec.catalogs[kind.table].names
    elif isinstance(kind, OneOf) and not isinstance(kind, SomeOf):
        found += kind.options
    elif isinstance(kind, Wholes) and own:
        found += [tuple(min(max(n + by, kind.low), kind.high) for n in own) for by in (1, -1)]
    elif isinstance(own, Die):
        found += [stepped(kind, own, by) for by in (1, -1)]
    elif isinstance(kind, Whole | Number) and own is not None:
        # With no stated bound, a number that is never 0 or negative may be a size or a divisor.
        least = kind.low if kind.low > Whole.low else min(own, *seen, 1)
        found += [stepped(kind, own, by) for by in (1, -1, 2, -2) if own + by >= least]
    return spread([value for value in dict.fromkeys(found) if value not in (None, own)], _MOST_VALUES)


class Variations:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.own: dict[Key, Any] = {}
        self.others: dict[Key, list[Any]] = {}
        """For each key that the game declares, the study's value and some others."""
        for analysis in (name for name in (ATTACK, CHECK) if name in context.ruleset.analyses):
            self._add(analysis)
        if not self.own and FIGHT in context.ruleset.analyses:
            self._add(FIGHT)
        if ATTACK in context.ruleset.analyses and (distances := distances_of(context)).key:
            points = distances.together(range(len(context.weapons))).points
            self.others[distances.key] = [p for p in points if p not in (None, self.own[distances.key])]

    def _add(self, analysis: str) -> None:
        context, spec = self.context, self.context.asking(analysis)
        rows = Rows(spec)
        for key in map(spec.schema.key, spec.schema.settings):
            if key in self.own or isinstance(key.field, Squad):
                continue
            own, seen = rows.value_of(key).item(0), []
            side, _, stat = key.setting.partition(".")
            if key.field.preset and not isinstance(key.field, Entry) and own is not None:
                seen = [context.profile(name)[stat] for name in context.profiles(side)]
            self.own[key] = shown_value(key.field, own) if isinstance(key.field, Entry) else own
            self.others[key] = other_values(
                context, key.field, self.own[key], [v for v in seen if v is not None]
            )

    def cases(self, count: int, *, rules: bool = False, stats: bool = True) -> list[Changes]:
        """The study's own, then some with other profiles and distances, then some with other stats too."""
        chance, context = random.Random(0), self.context
        fixed = [] if rules else [context.role("die")]
        free = [key for key, values in self.others.items() if values and key not in fixed]
        free = [key for key in free if rules or not key.setting.startswith("rules.")]
        broad = [key for key in free if key.setting.endswith(".profile") or key == context.role("range")]
        # Dealing from shuffled packs tries every value before any comes twice.
        packs = {key: chance.sample([None, *self.others[key]], len(self.others[key]) + 1) for key in broad}
        found: list[Changes] = [{}]
        for number in range(1, count):
            case = {key: pack[number % len(pack)] for key, pack in packs.items()}
            for key, pack in packs.items():
                if number % len(pack) == len(pack) - 1:
                    packs[key] = chance.sample(pack, len(pack))
            if stats and (2 * number >= count or not broad):
                changed = [key for key in free if key not in broad and chance.random() < _CHANGED_SHARE]
                case |= {key: chance.choice(self.others[key]) for key in changed}
            found.append({key: value for key, value in case.items() if value is not None})
        return list({frozenset(case.items()): case for case in found}.values())

    def has_weapons(self, analysis: str) -> bool:
        schema, key = self.context.asking(analysis).schema, self.context.weapon_key.setting
        members = [name for squad in schema.squads for name in getattr(schema.settings[squad], "members", ())]
        return key in (*schema.settings, *(f"{SIDES[0]}.{name}" for name in members))

    def grid(
        self, analysis: str, cases: Sequence[Changes], trials: int, max_turns: int | None = None
    ) -> Grid:
        """Fights are sampled, and each case has the same luck."""
        context = self.context
        spec = context.sampling(analysis, trials, max_turns, always=analysis in (FIGHT, SKIRMISH, "scenes"))
        return context.grid(spec, [Axis.linked([row_of(context, analysis, case) for case in cases])])


def row_of(context: Context, analysis: str, case: Changes, squad_size: int = _SQUAD_SIZE) -> dict[Key, Any]:
    schema, step = context.asking(analysis).schema, context.known_to(analysis, case)
    given = {**context.spec.values, **{key.setting: value for key, value in case.items()}}
    for side, squad in zip(SIDES, map(schema.key, schema.squads), strict=False):
        members = getattr(squad.field, "members", {})
        stats = {stat: given[f"{side}.{stat}"] for stat in members if f"{side}.{stat}" in given}
        step[squad] = (Record({"count": squad_size, **stats}),)
    return step


variations_of = shared(Variations)
