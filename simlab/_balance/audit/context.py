"""What the checks share: the game's weapons, profiles and dice, as the plan chooses them."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from simlab import _limits as limits
from simlab._analysis.results import Floats
from simlab._balance.audit.questions import Questions
from simlab._balance.audit.questions import Unsupported as Unsupported
from simlab._balance.costs import COSTS, price_column
from simlab._dice.die import Die
from simlab._errors import located, unknown
from simlab._protocol.fields import Dice, Entry, Whole
from simlab._protocol.names import folded
from simlab._protocol.record import Record
from simlab._study.audit_plan import ATTACK, FIGHT, AuditPlan, Band, Situation
from simlab._study.axes import Axis
from simlab._study.catalog import Catalog
from simlab._study.parts import EVERY
from simlab._study.rows import Rows
from simlab._study.schema import Key
from simlab._study.spec import Spec

WINS = "attacker_wins"
NO_AXIS = Axis((), ({},))
_MEASURES = ("ttk_mean", "kill_rate", "expected_wounds", "hit_rate")
T = TypeVar("T")


def axis_of(mix: Sequence[Situation]) -> Axis:
    return Axis.linked([part.changes for part in mix])


def _unlikeness(one: Record, other: Record) -> float:
    """Up to 1 for each number that differs, and more for anything else, such as a skill."""
    pairs = [(one[name], other[name]) for name in one if name not in ("name", "class", *COSTS)]
    numbers = (int, float)
    return sum(
        abs(a - b) / (abs(a) + abs(b)) if type(a) in numbers and type(b) in numbers else 2
        for a, b in pairs
        if a != b
    )


class Context(Questions):
    """Weapons are given by their places in `weapons`."""

    def __init__(self, spec: Spec, plan: AuditPlan | None = None) -> None:
        super().__init__(spec, plan)
        self.made: dict[Any, Any] = {}
        """For `shared`."""
        self.omissions: dict[str, Any] = {}
        """What was left untried, by kind, for the notes."""
        self.spared: dict[tuple[str, str], None] = {}
        """Each check and subject that was passed over as intended."""
        self.self_harms: dict[Any, tuple[float, float]] = {}
        """The duels that `Scores` has fought, which audits of the same rules share."""
        self.marks_used: dict[str, set[str]] = {}
        self.written = frozenset(spec.audit)
        """The keys of the plan that are the designer's own."""

    def profile_key(self, side: str) -> Key:
        name = f"{side}.profile"
        return Key(name, (), Entry(None, "profiles"), name)

    def profiles(self, side: str) -> list[str]:
        """Those that a side may take, other than the one that the study gives it."""
        name = self.profile_key(side).setting
        asked = [self.ruleset.analyses[each] for each in (ATTACK, FIGHT) if each in self.ruleset.analyses]
        if "profiles" not in self.spec.catalogs or not asked or any(name not in a.scenario for a in asked):
            return []
        return [each for each in self.spec.catalogs["profiles"].names if each != self.fighter(side)]

    def profile(self, name: str) -> Record:
        return self.spec.catalogs["profiles"][name]

    def fighter(self, side: str) -> str:
        """The study's attacker or defender, in words."""
        given = "profiles" in self.spec.catalogs and self.spec.values.get(self.profile_key(side).setting)
        return self.spec.catalogs["profiles"].name_of(given) if given else f"the default {side}"

    @cached_property
    def is_armed(self) -> bool:
        key = self.role("weapon")
        return bool(key and isinstance(key.field, Entry))

    def need_weapons(self) -> None:
        if not self.is_armed:
            raise Unsupported(self.lacking_role("weapon"))

    @cached_property
    def weapon_key(self) -> Key:
        self.need_weapons()
        key = self.role("weapon")
        assert key
        return key

    @property
    def weapon_table(self) -> str:
        return str(getattr(self.weapon_key.field, "table", ""))

    @property
    def armoury(self) -> Catalog:
        return self.spec.catalogs[self.weapon_table]

    def cell_key(self, weapon: str, column: str) -> Key:
        written = f"{self.weapon_table}.{weapon}.{column}"
        return Key(self.weapon_table, (folded(weapon), column), self.armoury.table.fields[column], written)

    @cached_property
    def weapons(self) -> list[Record]:
        """In a game without weapons, the attack stands for the only one."""
        if not self.is_armed:
            return [Record({"name": "the attack"})]
        if not self.plan.weapons:
            limits.AUDIT_WEAPONS.check(len(self.armoury.names))
        return [self.armoury[name] for name in self.plan.weapons or self.armoury.names]

    @cached_property
    def names(self) -> list[str]:
        return [weapon.name for weapon in self.weapons]

    def holding(self, weapon: int) -> dict[Key, Any]:
        return {self.weapon_key: self.names[weapon]} if self.is_armed else {}

    def weapon_axis(self, weapons: Sequence[int] | None = None) -> Axis:
        chosen = range(len(self.weapons)) if weapons is None else weapons
        return Axis.linked([self.holding(weapon) for weapon in chosen])

    def _column(self, *names: str) -> str | None:
        columns = {folded(column): column for column in self.ruleset.tables[self.weapon_table].fields}
        return next((columns[name] for name in names if name in columns), None)

    @cached_property
    def price_column(self) -> str | None:
        return price_column(self.ruleset, self.weapon_table) if self.is_armed else None

    @cached_property
    def costs(self) -> Floats:
        """NaN where a weapon has none."""
        given = [weapon.get(self.price_column or "") for weapon in self.weapons]
        costs = np.array([cost if isinstance(cost, int | float) else np.nan for cost in given], float)
        return costs if np.nansum(abs(costs)) else costs * np.nan

    @cached_property
    def classes(self) -> list[str]:
        """Only weapons of one class are rivals. One that has none takes that of the weapon most like it."""
        column = self._column("class") if self.is_armed else None
        if not column:
            return [""] * len(self.weapons)
        classed = [self.armoury[name] for name in self.armoury.names if self.armoury[name][column]]
        found = []
        for weapon in self.weapons:
            like = weapon
            if classed and not weapon[column]:
                like = min(classed, key=partial(_unlikeness, weapon))
                self.omissions.setdefault("classes", {})[weapon.name] = like[column]
            found.append(str(like[column] or "").casefold())
        return found

    @cached_property
    def by_class(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for weapon, name in enumerate(self.classes):
            found.setdefault(name, []).append(weapon)
        return found

    def band(self, weapon: int) -> Band:
        return self.plan.kill_band.get(self.classes[weapon], self.plan.kill_band[EVERY])

    def is_intended(self, check: str, subject: int | str) -> bool:
        """Whether the plan accepts this fault. A weapon may be marked by its class."""
        names = [subject] if isinstance(subject, str) else [self.names[subject], self.classes[subject]]
        marks = self.plan.intended.get(check, ())
        is_marked = EVERY in marks or not {*map(folded, names)}.isdisjoint(map(folded, marks))
        if is_marked:
            self.spared[check, names[0]] = None
            self.marks_used.setdefault(check, set()).update(names)
        return is_marked

    @cached_property
    def lever(self) -> str | None:
        """The column of whole numbers or dice that fixes change."""
        if not self.is_armed:
            return None
        column, fields = self._column("damage"), self.ruleset.tables[self.weapon_table].fields
        return self.plan.lever or (column if isinstance(fields.get(column or ""), Whole | Dice) else None)

    def dice(self, analysis: str = ATTACK) -> tuple[Axis, list[str], int]:
        """The dice to try, smallest first; their names; and the place of the study's own."""
        key = self.role("die", analysis)
        own = Rows(self.asking(analysis))[key.setting].item(0) if key else None
        if not key or not isinstance(own, Die) or not self.reads(key.setting, analysis):
            return NO_AXIS, [""], 0
        by_name = {die.name: die for die in (*self.plan.dice, own)}
        names = sorted(by_name, key=lambda name: by_name[name].highest - by_name[name].lowest)
        return Axis.of(key, [by_name[name] for name in names]), names, names.index(own.name)

    @cached_property
    def measure(self) -> tuple[str, str]:
        """The analysis and the metric that weapons are ranked by."""
        axes = [axis_of(self.plan.situations), axis_of(self.plan.ways), *self.plan.best_use]
        analyses = (ATTACK, "ttk", FIGHT)
        for metric in [self.plan.measure] if self.plan.measure else _MEASURES:
            if analysis := self.analysis_with(metric, analyses, axes):
                return analysis, metric
        if self.plan.measure:
            with located("audit.measure"):
                raise unknown("metric", self.plan.measure, {m: 0 for a in analyses for m in self.metrics(a)})
        if self.is_declared:
            self.need(ATTACK, "expected_wounds")
        raise Unsupported("no metric is known to rank by; name one as measure, under a study's [audit]")

    def analysis_with(self, metric: str, analyses: Sequence[str], axes: Sequence[Axis]) -> str | None:
        """The first that measures this, and has the keys of these axes."""
        return next(
            (name for name in analyses if metric in self.metrics(name) and self.fits(name, axes)), None
        )


def shared(make: Callable[[Context], T]) -> Callable[[Context], T]:
    """For something that several checks use, so that it is made once."""

    def get(context: Context) -> T:
        if make not in context.made:
            context.made[make] = make(context)
        made: T = context.made[make]
        return made

    return get
