"""The [audit] table: a ruleset's own, with a study's keys in place of those that it repeats."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from simlab import _limits as limits
from simlab._dice.die import Die
from simlab._errors import StudyError, located, quoted, unknown
from simlab._protocol.fields import Boolean, Dice, Entry, Field, Number, OneOf, Text, Whole
from simlab._protocol.names import folded
from simlab._protocol.ruleset import Ruleset
from simlab._study.axes import Axis, parse_axes
from simlab._study.method import RUN_FIELDS
from simlab._study.parts import EVERY
from simlab._study.schema import Key, Schema, as_table, assignments
from simlab._study.spec import Spec
from simlab._study.text_files import read_toml

Changes = Mapping[Key, Any]
ATTACK, FIGHT, CHECK = "exchange", "duel", "check"
SIDES = ("attacker", "defender")
CHECKS = (
    *("ranking", "dominance", "certainties", "ranges", "lethality", "stalemates"),
    *("dice", "options", "rulings", "stats", "unused", "builds"),
)
_MOST_VALUES_OF_A_CHOICE = 30
_EXTRA_KEYS: dict[str, dict[str, Field]] = {
    "situation": {"where": Text()},
    "way": dict.fromkeys(("turns_first", "turns_each"), Whole(low=0)),
}
Band = tuple[float, float]


@dataclass(frozen=True)
class Situation:
    """One part of a mix, or one way to use a weapon."""

    name: str = "the study's scenario"
    weight: float = 1
    changes: Changes = field(default_factory=dict)
    uses: str = ""
    """The skill that a check calls on."""
    where: str = ""
    """A situation as players would say it, such as "indoors"."""
    turns_first: int = 0
    turns_each: int = 0
    """The turns that a way takes before the first attack, and before every attack."""


@dataclass(frozen=True)
class SelfHarm:
    """The columns that mark a weapon as a danger to its user, and the duel keys that make a foe harmless."""

    columns: tuple[str, ...] = ()
    foe: Changes = field(default_factory=dict)


@dataclass(frozen=True)
class Option:
    """Something that a fighter may do, to be tried `across` some fights."""

    name: str
    analysis: str
    metric: str
    scenario: Changes
    use: Changes
    instead_of: Changes
    across: tuple[Axis, ...]
    trials: int | None


@dataclass(frozen=True)
class AuditPlan:
    """docs/audit.md describes the keys. None leaves the choice to the audit."""

    weapons: tuple[str, ...] | None = None
    measure: str | None = None
    situations: tuple[Situation, ...] = (Situation(),)
    ways: tuple[Situation, ...] = (Situation(),)
    best_use: tuple[Axis, ...] = ()
    self_harm: SelfHarm = field(default_factory=SelfHarm)
    dice: tuple[Die, ...] = tuple(Dice().parse(f"d{sides}") for sides in (4, 6, 8, 10, 12, 20))
    states: tuple[Axis, ...] = ()
    compare_by: tuple[str, ...] = ()
    unpriced: tuple[str, ...] | None = None
    lever: str | None = None
    kill_band: Mapping[str, Band] = field(default_factory=lambda: {EVERY: (0.05, 0.5)})
    long_fight: int = 20
    turn_name: str = "turn"
    standoffs: tuple[Situation, ...] = (Situation(),)
    options: tuple[Option, ...] = ()
    stats: tuple[Key, ...] | None = None
    fights: tuple[Situation, ...] = (Situation(),)
    checks: tuple[Situation, ...] = ()
    squads: tuple[Situation, ...] = ()
    intended: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    given: frozenset[str] = field(default=frozenset(), compare=False)
    """The keys that were written, which the audit does not work out for itself."""


def default_file(ruleset: Ruleset) -> Path | None:
    path = ruleset.folder and Path(ruleset.folder, "audit.toml")
    return path if path and path.is_file() else None


def default_tables(ruleset: Ruleset) -> Mapping[str, Any]:
    """The [audit] and [rebalance] that a game comes with."""
    path = default_file(ruleset)
    with located(path):
        document = read_toml(path)[0] if path else {}
        for key in document.keys() - {"audit", "rebalance"}:
            raise StudyError(f"{quoted(key)} belongs under [audit] or [rebalance]")
    return document


def plan_of(spec: Spec) -> AuditPlan:
    clocked = spec.ruleset.analyses.get("ttk") or spec.ruleset.analyses.get(FIGHT) or spec.analysis
    written = default_tables(spec.ruleset).get("audit", {})
    like = spec.ruleset.like
    try:
        with located(None if like else default_file(spec.ruleset)):
            plan = with_table(AuditPlan(turn_name=clocked.turn), spec, written)
    except StudyError as error:
        if not like:
            raise
        why = str(error).partition("; ")[0]  # the plan is simlab's own, so its advice cannot be followed
        problem = f'the audit\'s plan for {like} no longer fits ({why}); remove like = "{like}"'
        raise StudyError(problem) from None
    if "ways" in spec.audit:  # a study's own list of ways is all that it wants tried
        plan = replace(plan, best_use=())
    with located(spec.path):
        return with_table(plan, spec, spec.audit)


def with_table(plan: AuditPlan, spec: Spec, written: Any) -> AuditPlan:
    readers, given = _Reader(spec).readers, {}
    for name, value in as_table(written, "audit").items():
        if name not in readers:
            with located("audit"):
                raise unknown("key", name, readers)
        with located(f"audit.{name}"):
            given[name] = readers[name](value)
    return replace(plan, **given, given=plan.given.union(given))


def _listed(value: Any) -> Sequence[Any]:
    if not isinstance(value, list | tuple):
        raise StudyError(f"{quoted(value)} is not a list; put it in square brackets")
    limits.AUDIT_ITEMS.check(len(value))
    return value


def each_of(read: Callable[[Any], Any], value: Any) -> tuple[Any, ...]:
    return tuple(dict.fromkeys(map(read, _listed(value))))


def _tables(read: Callable[[dict[str, Any]], Any], noun: str, value: Any) -> tuple[Any, ...]:
    found = {}
    for number, entry in enumerate(_listed(value), 1):
        with located(f"{noun} {number}"):
            part = read({"name": f"{noun} {number}", **as_table(entry, "this")})
            if folded(part.name) in found:
                raise StudyError(f"the name {part.name!r} is given twice; rename one")
            found[folded(part.name)] = part
    return tuple(found.values())


def _taken(entry: dict[str, Any], key: str, read: Callable[[Any], Any], default: Any = None) -> Any:
    with located(key):
        if key not in entry and default is None:
            raise StudyError("this key is missing; give it a value")
        return read(entry.pop(key, default))


def _band(value: Any) -> Band:
    ends = [Number(high=1).parse(end) for end in _listed(value)]
    if len(ends) != 2 or ends[0] > ends[1]:
        raise StudyError(f"{quoted(value)} is not a band; write two rates, the lower first, like [0.05, 0.5]")
    return ends[0], ends[1]


def _bands(value: Any) -> dict[str, Band]:
    """One band, or a table of them by class."""
    bands = {EVERY: (0.0, 1.0)}
    for name, band in value.items() if isinstance(value, Mapping) else [(EVERY, value)]:
        with located(None if name == EVERY else name):
            bands[name if name == EVERY else Text().parse(name).casefold()] = _band(band)
    return bands


def _intended(value: Any) -> dict[str, tuple[str, ...]]:
    marks = {}
    for name, subjects in as_table(value, "this").items():
        check = OneOf(options=CHECKS).parse(name)
        with located(check):
            marks[check] = (EVERY,) if subjects is True else each_of(Text().parse, subjects)
    return marks


def _values_of(key: Key) -> Sequence[Any]:
    kind = key.field
    if isinstance(kind, Boolean | OneOf):
        return [*map(kind.parse, kind.options)] if isinstance(kind, OneOf) else [False, True]
    if isinstance(kind, Whole) and kind.high - kind.low < _MOST_VALUES_OF_A_CHOICE:
        return range(kind.low, kind.high + 1)
    raise StudyError(
        f"{key.written} has no short list of values to choose from; give it bounds, or list some as ways"
    )


class _Reader:
    def __init__(self, spec: Spec) -> None:
        self.spec, self.ruleset = spec, spec.ruleset
        self.readers: dict[str, Callable[[Any], Any]] = {
            "weapons": self.weapons,
            "measure": Text().parse,
            "situations": partial(self.mix, "situation", ATTACK, ("weapon", "die")),
            "ways": partial(self.mix, "way", ATTACK, ("weapon", "die", "range")),
            "dice": partial(each_of, Dice().parse),
            "states": self.states,
            "compare_by": partial(each_of, Text().parse),
            "unpriced": partial(each_of, self.trait),
            "lever": self.lever,
            "kill_band": _bands,
            "best_use": self.best_use,
            "self_harm": self.self_harm,
            "intended": _intended,
            "squads": partial(self.mix, "squad fight", FIGHT, ()),
            "long_fight": Whole(low=1).parse,
            "turn_name": Text().parse,
            "standoffs": partial(self.mix, "standoff", FIGHT, ("die",)),
            "options": partial(_tables, self.option, "option"),
            "stats": partial(each_of, self.stat),
            "fights": partial(self.mix, "fight", FIGHT, ()),
            "checks": partial(self.mix, "check", CHECK, ()),
        }

    def schema(self, analysis: str) -> Schema:
        if analysis not in self.ruleset.analyses:
            fix = f"; {self.ruleset.lacks[analysis]}" if analysis in self.ruleset.lacks else ""
            raise StudyError(f"this needs the analysis {analysis!r}, which {self.ruleset.name} lacks{fix}")
        return replace(self.spec.schema, analysis=analysis)

    def table(self) -> str:
        role = self.ruleset.roles.get("weapon")
        table = role and getattr(self.schema(ATTACK).key(role).field, "table", None)
        if not table:
            raise StudyError(f"{self.ruleset.name} has no table of weapons; remove this key")
        return str(table)

    def weapons(self, value: Any) -> tuple[str, ...]:
        catalog = self.spec.catalogs[self.table()]
        if not _listed(value):
            raise StudyError("name at least one weapon, or remove this key to audit them all")
        return each_of(lambda name: catalog.name_of(Text().parse(name)), value)

    def trait(self, value: Any) -> str:
        return str(OneOf(options=list(self.ruleset.tables[self.table()].fields)).parse(value))

    def lever(self, value: Any) -> str:
        if not isinstance(self.ruleset.tables[self.table()].fields[self.trait(value)], Whole | Dice):
            raise StudyError(f"{quoted(value)} is not a column of whole numbers or dice; name one that is")
        return self.trait(value)

    def stat(self, value: Any) -> Key:
        name = Text().parse(value)
        fights = FIGHT in self.ruleset.analyses and name in self.ruleset.analyses[FIGHT].scenario
        key = self.schema(FIGHT if fights else ATTACK if ATTACK in self.ruleset.analyses else CHECK).key(name)
        if not isinstance(key.field, Whole | Dice):
            raise StudyError(f"{name} is not a whole number or a die, so it cannot gain 1; remove it")
        return key

    def best_use(self, value: Any) -> tuple[Axis, ...]:
        """Each key, with every value that its field allows."""
        keys = each_of(lambda name: self.schema(ATTACK).key(Text().parse(name)), value)
        self.leave_free(keys, ("weapon", "die", "range"))
        return tuple(Axis.of(key, _values_of(key)) for key in keys)

    def self_harm(self, value: Any) -> SelfHarm:
        entry = dict(as_table(value, "this"))
        columns = _taken(entry, "columns", partial(each_of, self.trait), ())
        return SelfHarm(columns, self.changes(FIGHT, entry))

    def leave_free(self, keys: Sequence[Key], roles: Sequence[str]) -> None:
        for key in keys:
            if key.setting in map(self.ruleset.roles.get, roles):
                raise StudyError(f"the audit varies {key.written} itself here; remove it")

    def states(self, value: Any) -> tuple[Axis, ...]:
        axes = self.axes(ATTACK, value)
        self.leave_free([key for axis in axes for key in axis.keys], ("weapon", "die", "range"))
        return axes

    def axes(self, analysis: str, value: Any) -> tuple[Axis, ...]:
        table = as_table(value, "this")
        return parse_axes(self.schema(analysis), table, self.spec.folder, self.spec.entry_names)

    def changes(self, analysis: str, value: Any) -> Changes:
        changes = assignments(self.schema(analysis), as_table(value, "this"), self.spec.folder)
        for key, name in changes.items():
            if isinstance(key.field, Entry):
                with located(key.written):
                    self.spec.catalogs[key.field.table].name_of(name)
        return changes

    def mix(self, noun: str, analysis: str, varied: Sequence[str], value: Any) -> tuple[Situation, ...]:
        def part(entry: dict[str, Any]) -> Situation:
            name = _taken(entry, "name", Text().parse)
            weight = _taken(entry, "weight", Number().parse, 1) if noun not in ("way", "standoff") else 1
            uses = _taken(entry, "uses", self.use) if analysis == CHECK else ""
            # A game's own key of such a name comes first.
            extras = {
                key: _taken(entry, key, kind.parse)
                for key, kind in _EXTRA_KEYS.get(noun, {}).items()
                if key in entry and key not in self.schema(analysis).settings
            }
            changes = self.changes(analysis, entry)
            self.leave_free(list(changes), varied)
            name = uses if uses and name.startswith("check ") else name
            return Situation(name, weight, changes, uses, **extras)

        weighed = tuple(each for each in _tables(part, noun, value) if each.weight)
        if not weighed and analysis == ATTACK:
            raise StudyError(f"give at least one {noun}" + " with a weight above 0" * bool(value))
        if noun == "way" and all(each.turns_first for each in weighed):
            raise StudyError("give at least one way without turns_first")
        return weighed

    def use(self, value: Any) -> str:
        if not self.ruleset.builds:
            raise StudyError(f"{self.ruleset.name} does not say how characters are built; remove the checks")
        return str(OneOf(options=self.ruleset.builds.uses).parse(value))

    def option(self, entry: dict[str, Any]) -> Option:
        analysis = _taken(entry, "analysis", OneOf(options=list(self.ruleset.analyses)).parse, FIGHT)
        changes = partial(self.changes, analysis)
        option = Option(
            _taken(entry, "name", Text().parse),
            analysis,
            _taken(entry, "metric", Text().parse, "attacker_wins"),
            _taken(entry, "scenario", changes, {}),
            _taken(entry, "use", changes),
            _taken(entry, "instead_of", changes, {}),
            _taken(entry, "across", partial(self.axes, analysis), {}),
            _taken(entry, "trials", RUN_FIELDS["trials"].parse) if "trials" in entry else None,
        )
        for key in entry:
            raise unknown("key", key, Option.__annotations__)
        return option
