"""A port to each of some dice: its numbers, and the error that remains."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from simlab._balance.porting.derived import Derived, HeldBack
from simlab._balance.porting.families import default_profiles, profile_table
from simlab._balance.porting.fitting import Fitter, moments
from simlab._balance.porting.outclassed import Outclassed, newly_outclassed
from simlab._balance.porting.plan import read_plan
from simlab._balance.porting.situations import Situation
from simlab._balance.tuning.space import present_value
from simlab._dice.die import Die
from simlab._dice.notation import parse_die
from simlab._errors import StudyError, located
from simlab._output.progress import progress
from simlab._protocol.fields import Dice, Whole
from simlab._rulesets.registry import BUILT_IN
from simlab._study.rows import Rows
from simlab._study.schema import Key, beside
from simlab._study.spec import Spec

PLAN = "port.toml"
_Dice = Callable[[Die], Mapping[Key, Die]]
"""The keys to set, for the game to be played with a die."""


@dataclass(frozen=True)
class Error:
    """How far a metric lies from the old die's: with the old numbers (before), and with the new (after)."""

    situation: str
    metric: str
    rows: int
    relative: bool
    mean_before: float
    mean_after: float
    worst_before: float
    worst_after: float


@dataclass(frozen=True)
class Ported:
    die: Die
    numbers: dict[Key, int]
    errors: list[Error]
    sampled: Sequence[str]
    """The situations whose figures were sampled."""
    settings: Mapping[Key, Any]
    """What a file must set beside the numbers."""
    held_back: Sequence[HeldBack] = ()
    elsewhere: Mapping[str, Mapping[int, int]] = field(default_factory=dict)
    """What values that a study might give become, by family."""
    outclassed: Sequence[Outclassed] = ()


@dataclass(frozen=True, eq=False)
class Porting:
    die: Die
    before: dict[Key, int]
    ports: list[Ported]
    spec: Spec
    """The study that the keys belong to."""
    weighed: Sequence[str] = ()
    """With no plan, the families of numbers that were found to be weighed against the die."""
    left: Sequence[str] = ()
    """The other families or, with a plan, the scenario's own numbers."""


def dice_in(to: Any) -> list[Die]:
    with located("to"):
        dice = list(dict.fromkeys(map(parse_die, to if isinstance(to, list | tuple) else [to])))
        if not dice:
            raise StudyError("name at least one die to port to, such as d6")
    return dice


def porting_of(spec: Spec, dice: Sequence[Die], die: Any = None, plan: Any = None) -> Porting:
    with located(spec.path):
        die_key = die_key_of(spec)
        old = _own_die(spec, die_key) if die is None else parse_die(die)
        path = _plan_path(spec) if plan is None else beside(Path(), plan)
    with progress("Porting", len(dice)) as advance:
        if path:
            return _by_plan(spec, path, die_key, old, dice, advance)
        with located(spec.path):
            return _by_probing(spec, die_key, old, dice, advance)


def _by_plan(
    spec: Spec, path: Path, die_key: Key, old: Die, dice: Sequence[Die], advance: Callable[[float], None]
) -> Porting:
    with located(path):
        plan = read_plan(path, spec)
    fitters, ports = [Fitter(plan, die_key, old, new) for new in dice], []
    with located(spec.path or path):
        for new, fitter in zip(dice, fitters, strict=True):
            ports.append(
                _judged(spec, plan.situations, lambda die: {die_key: die}, old, new, fitter.numbers())
            )
            advance(1)
    rescaled = {key.setting for key in plan.before}
    whole = (name for name in spec.values if isinstance(spec.schema.settings[name], Whole))
    left = [name for name in whole if not name.startswith("rules.") and name not in rescaled]
    return Porting(old, fitters[0].before, ports, spec, left=left)


def _by_probing(
    spec: Spec, die_key: Key, old: Die, dice: Sequence[Die], advance: Callable[[float], None]
) -> Porting:
    for die in (old, *dice):
        moments(die)
    derived, ports = Derived(spec, die_key, old), []
    for new in dice:
        numbers, held_back, elsewhere = derived.numbers(new)
        ported = _judged(derived.spec, derived.situations, derived.dice, old, new, numbers)
        ports.append(replace(ported, held_back=held_back, elsewhere=elsewhere))
        advance(1)
    before = {key: was for key, was in derived.before.items() if was or any(p.numbers[key] for p in ports)}
    of_fighters = any(key.setting == profile_table(spec) for key in (*before, *derived.dice(old)))
    profiles = default_profiles(spec) if of_fighters else {}
    ports = [
        replace(it, numbers={key: it.numbers[key] for key in before}, settings={**it.settings, **profiles})
        for it in ports
    ]
    return Porting(
        old, before, ports, derived.spec.with_notes(spec.notes), derived.weighed, list(derived.left)
    )


def die_key_of(spec: Spec) -> Key:
    ruleset = spec.ruleset
    if "die" not in ruleset.roles:
        if ruleset.name in BUILT_IN:
            fix = "use tune for its other numbers"
        elif spec.analysis.reads is not None:
            fix = 'put die = "d20" under [scenario] and roll die in its rules, or step its dice with tune'
        else:
            fix = 'name its key in the Ruleset, as in roles={"die": "die"}'
        raise StudyError(f"ruleset {ruleset.name!r} has no die to change; {fix}")
    written = ruleset.roles["die"]
    for name, value in spec.values.items():
        # With no default of its own, such a rule would have followed the game's die.
        follows = spec.schema.settings[name].default is None
        if name.startswith("rules.") and isinstance(value, Die) and name != written and follows:
            raise StudyError(f"{name} ties one roll to {value.name}, and a port moves them all; remove it")
    return spec.schema.key(written) if written in spec.schema.settings else Key(written, (), Dice(), written)


def _own_die(spec: Spec, key: Key) -> Die:
    die = present_value(Rows(spec), key) if key.setting in spec.schema.settings else None
    if not isinstance(die, Die):
        raise StudyError("this study has no one die; name the die to port from, as in --from d10")
    return die


def _plan_path(spec: Spec) -> Path | None:
    folder = spec.ruleset.folder
    return folder / PLAN if folder and (folder / PLAN).is_file() else None


def _judged(
    spec: Spec, situations: Sequence[Situation], dice: _Dice, old: Die, new: Die, numbers: dict[Key, int]
) -> Ported:
    errors, sampled = [], []
    for situation in situations:
        found = situation.figures({}, [dice(old), dice(new), {**dice(new), **numbers}])
        wanted, before, after = map(found.of, range(3))
        if found.sampled:
            sampled.append(situation.name)
        for metric in situation.metrics:
            sides = [situation.errors(wanted, side, metric) for side in (before, after)]
            if rows := sides[0].size:
                sizes = [*(float(side.mean()) for side in sides), *(float(side.max()) for side in sides)]
                errors.append(Error(situation.name, metric, rows, metric not in wanted.rates, *sizes))
    outclassed = newly_outclassed(spec, dice(old), {**dice(new), **numbers})
    return Ported(new, numbers, errors, sampled, dice(new), outclassed=outclassed)
