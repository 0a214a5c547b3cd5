"""The ladder of a game's own check, whatever it rolls and whichever way its TN runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from simlab._analysis.additions import ADDITIONS
from simlab._analysis.asking import is_read, keys_called
from simlab._analysis.results import Results, results_of
from simlab._balance.ladder_curve import Curve, Curves, success_rate
from simlab._balance.ladder_tables import conversion_table, ladder_table, parse_rungs
from simlab._errors import StudyError
from simlab._output.cells import cell_text
from simlab._output.numbers import format_rate
from simlab._protocol.fields import Entry, Number, OneOf, Whole
from simlab._protocol.ruleset import Ruleset
from simlab._study.axes import Axis, parse_axes
from simlab._study.rows import Rows
from simlab._study.schema import Key, Schema, parse_value
from simlab._study.spec import Spec

CHECK = "check"


@dataclass(frozen=True)
class Ladder:
    results: Results
    """The sweep's keys, then difficulty, wanted, tn and chance. A check with levels has no wanted or tn."""
    check: Spec | None = None
    """None for bare dice."""
    direction: int = 1
    """1 if a higher TN is harder, -1 if it is easier, and 0 if neither always holds."""
    metric: str = "success_rate"
    trials: int = 0
    """How many each chance rests on, if any had to be sampled."""

    @property
    def has_tns(self) -> bool:
        return "tn" in self.results.columns


def check_key(ruleset: Ruleset, name: str) -> Key | None:
    """The key that the game's check reads as "tn", "die" or "bonus", if it has one."""
    if CHECK not in ruleset.analyses:
        return None
    schema = Schema(ruleset, CHECK)
    keys = (schema.key(written) for written in keys_called(name, schema))
    return next((key for key in keys if is_read(schema, key)), None)


def ladder_key(ruleset: Ruleset) -> Key | None:
    """What sets how hard a check is: its TN, or else its named levels of difficulty."""
    tn, level = check_key(ruleset, "tn"), check_key(ruleset, "difficulty")
    if tn and isinstance(tn.field, Whole | Number):
        return tn
    return next((key for key in (tn, level) if key and isinstance(key.field, OneOf | Entry)), None)


def ladder_lack(ruleset: Ruleset) -> str | None:
    """Why the game has no ladder, and what to add. None if it has one."""
    if ladder_key(ruleset):
        return None
    if CHECK in ruleset.lacks:
        return f"{ruleset.name} has no check; in its game file, add {ADDITIONS[CHECK]}"
    if CHECK not in ruleset.analyses:
        return f'{ruleset.name} has no check; add an analysis named "check", with a Whole key named tn'
    if ruleset.analyses[CHECK].reads is None:
        return f'the check of {ruleset.name} has no TN; name its Whole key tn, or give roles={{"tn": KEY}}'
    return (
        f"the check of {ruleset.name} reads no number named tn; in its game file, "
        "put one such as tn = 10 under [scenario], and use it in the rule of [check]"
    )


def check_of(spec: Spec, **swept: Any) -> Spec:
    """A study's check with no sweep but `swept`, such as die=["d6", "d8"] and bonus=[0]."""
    if lack := ladder_lack(spec.ruleset):
        raise StudyError(lack)
    check = spec.asking(CHECK)
    written = {short_key(spec.ruleset, name).written: values for name, values in swept.items()}
    return check.with_axes(parse_axes(check.schema, written, check.folder, check.entry_names))


def short_key(ruleset: Ruleset, name: str) -> Key:
    if key := check_key(ruleset, name):
        return key
    own = ladder_key(ruleset)
    schema = Schema(ruleset, CHECK)
    others = [k for k in schema.settings if is_read(schema, schema.key(k)) and not (own and k == own.setting)]
    fix = f"set one that it does read: {', '.join(others[:8])}" if others else "leave it out"
    raise StudyError(f"the check of {ruleset.name} reads no key named {name}; {fix}")


def check_ladder(spec: Spec, ladder: Mapping[str, float] | None = None) -> Ladder:
    """A ladder for each row of a check's sweep. Any other study gives its rules and its attacker to one."""
    check = spec if spec.schema.analysis == CHECK and ladder_key(spec.ruleset) else check_of(spec)
    key = _own_key(check)
    check = check.with_axes([axis for axis in check.axes if key not in axis.keys])
    if isinstance(key.field, OneOf | Entry):
        return _levels(check, key, ladder)
    rungs = parse_rungs(ladder)
    found = _curves(check, key)
    curves = found.settle([float(chance) for chance in rungs.values()])
    characters = {name: found.first.columns[name].tolist() for name in found.first.axes[:-1]}
    names = {own.written: name for name in ("die", "bonus") if (own := check_key(check.ruleset, name))}
    rows = []
    for at, curve in enumerate(curves):
        who = {names.get(name, name): values[at] for name, values in characters.items()}
        tns = {name: _closest(curve, float(wanted), who) for name, wanted in rungs.items()}
        rows += [(*who.values(), name, float(rungs[name]), tn, curve.chances[tn]) for name, tn in tns.items()]
    directions = {curve.direction for curve in curves}
    results = ladder_table([names.get(name, name) for name in characters], rows, list(found.first.notes))
    direction = directions.pop() if len(directions) == 1 else 0
    return Ladder(results, check, direction, success_rate(found.first), found.trials)


def check_conversion(spec: Spec, tns: Sequence[int], die: Any, to: Sequence[Any], bonuses: Any) -> Ladder:
    """Each TN on `die` (by default the game's), as one on each of `to`. `bonuses` are before and after."""
    key = _own_key(check_of(spec))
    if not isinstance(key.field, Whole | Number):
        raise StudyError(f"the check of {spec.ruleset.name} has levels of difficulty, so no TN to convert")
    if spec.row_count > 1:
        raise StudyError("a TN is converted for one character; give each key one value")
    own_die = check_key(spec.ruleset, "die")
    if own_die is None:
        raise StudyError(
            f"the check of {spec.ruleset.name} reads no key named die, so it has no other die to convert to; "
            "add one to its scenario, and roll that"
        )
    old, new = ({} if bonus is None else {"bonus": [bonus]} for bonus in bonuses)
    before = check_of(spec, die=[Rows(spec).shown(own_die).item(0) if die is None else die], **old)
    numbers = Axis.of(key, [parse_value(key, tn, spec.folder) for tn in tns])
    asked = results_of(before.with_axes([*before.axes, numbers]))
    chances, source = asked.columns[success_rate(asked)].tolist(), asked.columns[own_die.written][0]
    found = _curves(check_of(spec, die=list(to), **new), key)
    targets = list(
        zip(found.first.columns[own_die.written], found.settle(chances, or_sure=True), strict=True)
    )
    rows = []
    for tn, chance in zip(tns, chances, strict=True):
        for name, curve in targets:
            closest = _closest(curve, chance, {"die": name}, or_sure=True)
            rows.append((source, tn, chance, name, closest, curve.chances[closest]))
    results = conversion_table(rows, [*asked.notes, *found.first.notes])
    return Ladder(results, before, metric=success_rate(found.first), trials=found.trials)


def whose(cells: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} {cell_text(value)}" for name, value in cells.items())


def _own_key(check: Spec) -> Key:
    key = ladder_key(check.ruleset)
    assert key
    return key


def _curves(check: Spec, key: Key) -> Curves:
    assert isinstance(key.field, Whole | Number)
    usual = Rows(check).value_of(key).item(0)
    return Curves(check, key, int(min(max(1 if usual is None else usual, key.field.low), key.field.high)))


def _closest(curve: Curve, wanted: float, who: Mapping[str, Any], *, or_sure: bool = False) -> int:
    tn = curve.closest(wanted, or_sure=or_sure)
    subject = f"with {whose(who)}, the check" if who else "the check"
    if curve.is_flat:
        always = format_rate(next(iter(curve.chances.values())))
        problem = f"{subject} gives {always} at every TN that was tried, so none sets its chance"
    elif tn is None:
        problem = f"{subject} is certain or impossible at every TN, so none sets its chance"
    else:
        return tn
    raise StudyError(f"{problem}; give it dice to roll, and a rule that reads tn")


def _levels(check: Spec, key: Key, ladder: Mapping[str, float] | None) -> Ladder:
    if ladder is not None:
        raise StudyError(
            f"the check of {check.ruleset.name} has its own levels of difficulty, and no TN; drop the ladder"
        )
    results = results_of(check.with_axes([*check.axes, *check.with_sweep({key.written: "*"}).axes]))
    *swept, _ = results.axes
    columns = {name: results.columns[name] for name in swept}
    columns |= {"difficulty": results.columns[key.written], "chance": results.columns[success_rate(results)]}
    table = replace(results, columns=columns, axes=[*swept, "difficulty"], kinds={"chance": "rate"})
    return Ladder(table, check, metric=success_rate(results), trials=int(results.columns["trials"].max()))
