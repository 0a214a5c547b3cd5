"""How many of each enemy a party can face at each difficulty."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice, product
from typing import Any, NamedTuple

from simlab import _limits as limits
from simlab._analysis.cases import prepare
from simlab._analysis.results import reading_notes, swept_columns
from simlab._analysis.sweeps import crossed, has_key
from simlab._balance.chances import answers_for, chances
from simlab._balance.compare_rows import row_of
from simlab._balance.skirmishes import BLUE, RED, fighter_fields, plain_fighter, skirmish_of
from simlab._combat.game import PROFILE, PROFILES
from simlab._engine.intervals import Estimate, wilson
from simlab._errors import StudyError, located, quoted, unknown
from simlab._output.progress import progress
from simlab._protocol.fields import Number, Text, Whole
from simlab._protocol.record import Record
from simlab._study.audit_plan import Changes
from simlab._study.axes import Axis
from simlab._study.goals import Event
from simlab._study.parts import changed, squad_label
from simlab._study.rows import Rows
from simlab._study.schema import Key, as_table
from simlab._study.spec import Spec

DIFFICULTIES = {"easy": 0.1, "moderate": 0.3, "hard": 0.6, "deadly": 0.9}
MOST_ENEMIES = limits.FIGHTERS.most
_TRIALS = 10_000
_ANY_RED_OUT = Event("red_deaths", ">=", 1)


class Odds(NamedTuple):
    red_wins: Estimate
    any_red_dies: Estimate
    unfinished: float


_NO_FIGHT = Odds(Estimate(1, 1, 1), Estimate(0, 0, 0), 0)


@dataclass(frozen=True)
class Encounter:
    """One kind of enemy against one party."""

    enemy: str
    party: int
    row: dict[str, Any]
    """The swept keys that tell it from others with a party of this size."""
    odds: list[Odds]
    """Against none, one, two and so on, until they pass every ceiling or reach `MOST_ENEMIES`."""

    def count(self, ceiling: float) -> int:
        over = (count for count, odds in enumerate(self.odds) if odds.any_red_dies.value > ceiling)
        return next(over, len(self.odds)) - 1

    def is_close(self, ceiling: float) -> bool:
        """Whether the sample leaves room for one enemy more or fewer."""
        near = self.odds[self.count(ceiling) :][:2]
        return any(odds.any_red_dies.low < ceiling < odds.any_red_dies.high for odds in near)


@dataclass(frozen=True)
class Encounters:
    encounters: list[Encounter]
    ceilings: Mapping[str, float]
    """By difficulty, rising."""
    has_own_party: bool
    unswept: list[str]
    """The keys that the study sweeps, and this did not."""
    notes: list[str]
    """On how the study was read."""


def encounters_of(study: Spec) -> Encounters:
    with located(study.path):
        spec = skirmish_of(study, ("red_wins", "red_deaths"))
        if not spec.method.trials and not spec.method.precision:
            spec = spec.with_options(trials=_TRIALS)
        table = study.tool_tables.get("encounters", {})
        with located("encounters"):
            for key in table.keys() - {"enemies", "party", "difficulties"}:
                raise unknown("key", key, ("enemies", "party", "difficulties"))
            enemies, ceilings = _enemies(spec, table.get("enemies")), _ceilings(table.get("difficulties"))
            with located("party"):
                sizes = list(
                    dict.fromkeys(map(Whole(low=1, high=MOST_ENEMIES).parse, _listed(table.get("party"))))
                )
        spec = spec.with_axes(_kept_axes(study, spec))
        limits.ENCOUNTERS.check(spec.row_count * max(len(sizes), 1) * len(enemies))
        pairs = list(product(enemies, _parties(spec, sizes)))
        found = [Encounter(enemy, size, row, [_NO_FIGHT]) for enemy, (size, row, _) in pairs]
        fights = [(scene, enemies[enemy]) for enemy, (*_, scene) in pairs]
        notes = _play(spec, found, fights, max(ceilings.values()))
    has_party = any(name == RED for name in (*spec.values, *(key.setting for key in spec.swept_keys)))
    unswept = [key.written for key in study.swept_keys if key not in spec.swept_keys]
    return Encounters(found, ceilings, has_party, unswept, notes)


def _listed(value: Any) -> Sequence[Any]:
    if isinstance(value, list | tuple) and not value:
        raise StudyError("this list is empty; fill it, or remove it")
    return value if isinstance(value, list | tuple) else [] if value is None else [value]


def _enemies(spec: Spec, written: Any) -> dict[str, Record]:
    """Each is a profile's name, or a fighter written as in a squad."""
    profiles = spec.catalogs.get(PROFILES) if PROFILE in fighter_fields(spec) else None
    found = {}
    with located("enemies"):
        for enemy in _listed(written) or (profiles.names if profiles else ()):
            if not isinstance(enemy, Mapping) and profiles:
                name = profiles.name_of(Text().parse(enemy))
                enemy = {"name": name, PROFILE: name}
            if not isinstance(enemy, Mapping) or "count" in enemy:
                raise StudyError(
                    f'write {quoted(enemy)} as one fighter, like {{ name = "raider" }}, with no count'
                )
            (fighter,) = spec.schema.settings[BLUE].parse([enemy])
            name = squad_label((fighter,)).removeprefix("1 x ")
            if name in found:
                raise StudyError(f"{name!r} is given twice; keep one, or rename it")
            # With no names of their own, all enemies of one count are played together.
            found[name] = Record(
                plain_fighter(spec) | {key: it for key, it in fighter.items() if key != "name"}
            )
    if not found:
        first = "add a [profiles.NAME] for each, or " if profiles else ""
        raise StudyError(
            f'there are no enemies; {first}list them here, as in enemies = [{{ name = "raider" }}]'
        )
    return found


def _ceilings(written: Any) -> dict[str, float]:
    if written is None:
        return dict(DIFFICULTIES)
    found = {}
    for name, ceiling in as_table(written, "difficulties").items():
        with located(f"difficulties: {name}"):
            found[Text().parse(name)] = Number(high=1).parse(ceiling)
    if not found:
        raise StudyError("difficulties: name at least one, as in { easy = 0.1 }")
    return dict(sorted(found.items(), key=lambda pair: pair[1]))


def _kept_axes(study: Spec, spec: Spec) -> list[Axis]:
    """The study's sweep, without what it does to the enemy or to keys that a skirmish lacks."""
    if not study.schema.squads:
        return []
    axes = []
    for axis in study.axes:
        kept = [key for key in axis.keys if has_key(spec, key) and key.setting != BLUE]
        steps = (tuple(pair for pair in step.items() if pair[0] in kept) for step in axis.steps)
        axes.append(Axis.linked(list(map(dict, dict.fromkeys(steps)))))
    return [axis for axis in axes if axis.keys]


def _parties(spec: Spec, sizes: Sequence[int]) -> list[tuple[int, dict[str, Any], dict[Key, Any]]]:
    """The size, swept cells and settings of each. Another size takes red's fighters in turn."""
    red, swept, found = spec.schema.key(RED), swept_columns(Rows(spec)), []
    for row, scene in enumerate(crossed(spec.axes)):
        own = {key: scene.pop(key) for key in list(scene) if key.setting == RED}
        members = changed(red.field, spec.values.get(RED), own)
        bodies = [at for at, member in enumerate(members) for _ in range(member.get("count", 1))]
        for size in sizes or [len(bodies)]:
            counts = Counter(islice(cycle(bodies), size))
            party = tuple(Record({**member, "count": counts[at]}) for at, member in enumerate(members))
            found.append((size, row_of(swept, row), {**scene, red: party}))
    counts_of_red = [
        key.written for key in spec.swept_keys if key.setting == RED and key.part[1:] == ("count",)
    ]
    for _, cells, _ in found if len(counts_of_red) == 1 and not sizes else ():
        del cells[counts_of_red[0]]  # the party's size says as much
    return found


def _play(
    spec: Spec, found: list[Encounter], fights: list[tuple[Changes, Record]], highest: float
) -> list[str]:
    """Adds to each one's odds, an enemy at a time. Returns notes on how the study was read."""
    blue, going, notes = spec.schema.key(BLUE), list(zip(found, fights, strict=True)), None
    with progress("Sizing encounters", len(going)) as advance:
        for count in range(1, MOST_ENEMIES + 1):
            steps = [{**scene, blue: (Record({**enemy, "count": count}),)} for _, (scene, enemy) in going]
            prepared = prepare(replace(spec, axes=(Axis.linked(steps),)))
            notes = reading_notes(prepared.rows) if notes is None else notes
            answers = answers_for(prepared, _ANY_RED_OUT)
            risks = chances(prepared, _ANY_RED_OUT, answers).T.tolist()
            for (encounter, _), case, (*risk, trials) in zip(going, prepared.case_of_row, risks, strict=True):
                tally = answers.sampled[case][1]
                unfinished = sum(times for turns, times in tally["turns"].items() if turns < 0)
                wins = wilson(tally["red_wins"][1], int(trials))
                encounter.odds.append(Odds(wins, Estimate(*risk), unfinished / trials))
            left = [pair for pair in going if pair[0].odds[-1].any_red_dies.value <= highest]
            advance(len(going) - len(left))
            if not (going := left):
                break
    return notes or []
