"""`simlab odds`: a study written as options. It has to start quickly, so it never needs pandas."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from simlab._analysis.results import distribution_of, results_of
from simlab._cli.groups import OptionGroup
from simlab._cli.options import (
    AnalysisName,
    Includes,
    Output,
    Plugins,
    RulesetName,
    Sampling,
    Workers,
    pair,
    study_document,
)
from simlab._cli.run import Distribution
from simlab._errors import StudyError
from simlab._protocol.fields import Field, SomeOf, Text
from simlab._protocol.ruleset import Ruleset
from simlab._study.axes import parse_axes
from simlab._study.loading import load
from simlab._study.schema import Schema
from simlab._study.spec import Spec
from simlab._study.text_files import parse_toml

Values = list[str] | None
_DEFENDERS = ("cover", "survival", "wounds", "armour", "defence")
_ALWAYS_SHOWN = ("weapon", "die", "range", "cover")


@dataclass
class Flags(OptionGroup):
    """Each sets the key in the ruleset's `roles`, else a fighter's or the scenario's of its name."""

    weapon: Annotated[Values, Option(metavar="NAME", help="The attacker's weapon.")] = None
    die: Annotated[Values, Option("--die", metavar="DIE", help="The game's die, such as d10 or 2d6.")] = None
    range: Annotated[Values, Option("--range", metavar="RANGE", help="Metres, or a band's name.")] = None
    cover: Annotated[Values, Option(metavar="N", help="The defender's cover.")] = None
    violence: Annotated[Values, Option(metavar="N", help="The attacker's Violence.")] = None
    specialties: Annotated[
        Values, Option("--specialty", metavar="NAME", help="A specialty of the attacker's; they add up.")
    ] = None
    distraction: Annotated[Values, Option(metavar="N", help="The attacker's distraction.")] = None
    boost: Annotated[bool, Option("--boost", help="The attacker spends Edge on the roll.")] = False
    moving: Annotated[bool, Option("--moving", help="The attacker is on the move.")] = False
    survival: Annotated[Values, Option(metavar="N", help="The defender's Survival.")] = None
    defence: Annotated[
        Values, Option("--defence", "--defense", metavar="NAME", help="The defender's: none, dodge or full.")
    ] = None
    wounds: Annotated[Values, Option(metavar="N", help="Wounds that the defender already has.")] = None
    armour: Annotated[Values, Option("--armour", "--armor", metavar="N", help="The defender's armour.")] = (
        None
    )
    asset: Annotated[Values, Option(metavar="N", help="In centennial, the asset that is rolled.")] = None
    difficulty: Annotated[Values, Option(metavar="NAME", help="In centennial, a check's difficulty.")] = None
    tn: Annotated[Values, Option(metavar="N", help="The number to beat.")] = None
    bonus: Annotated[Values, Option(metavar="N", help="Added to a check's roll.")] = None


def odds(
    flags: Flags,
    *,
    ruleset: RulesetName = None,
    analysis: AnalysisName = None,
    settings: Annotated[
        Values, Option("--set", metavar="KEY=VALUE", help="Any key that 'simlab keys' lists. Repeatable.")
    ] = None,
    include: Includes = None,
    weapons_file: Annotated[Path | None, Option(metavar="SHEET", help="A sheet of weapons.")] = None,
    distribution: Distribution = None,
    plugins: Plugins,
    sampling: Sampling,
    workers: Workers,
    output: Output,
) -> None:
    """Give the odds of one situation, with no study file.

    An option or key that is given several times makes a row for each value.
    """
    document = study_document(ruleset=plugins.ruleset(ruleset), analysis=analysis)
    schema = load(document).schema
    given: dict[str, list[str]] = defaultdict(list)
    for flag, texts in asdict(flags).items():
        if texts:
            given[_key_of(flag, schema)] += ["true"] if texts is True else texts
    for key, text in (pair(setting, "--set", "defender.cover=2") for setting in settings or ()):
        given[key].append(text)
    document |= study_document(include=include, weapons_file=weapons_file)
    spec = sampling.applied(_study(document, schema, given))
    output.results(results_of(spec) if distribution is None else distribution_of(spec, distribution))


def _candidates(flag: str, ruleset: Ruleset) -> Iterator[str]:
    if flag in ruleset.roles:
        yield ruleset.roles[flag]
    yield f"{'defender' if flag in _DEFENDERS else 'attacker'}.{flag}"
    yield flag


def _key_of(flag: str, schema: Schema) -> str:
    ruleset = schema.ruleset
    candidates = list(_candidates(flag, ruleset))
    for key in candidates:
        if key in schema.settings:
            return key
    others = [name for name, other in ruleset.analyses.items() if other.scenario.keys() & candidates]
    fix = f"add --analysis {' or '.join(others)}" if others else "use --set with a key from 'simlab keys'"
    option = "specialty" if flag == "specialties" else flag
    raise StudyError(f"--{option} means nothing in {ruleset.name} {schema.analysis}; {fix}")


def _study(document: dict[str, Any], schema: Schema, given: Mapping[str, list[str]]) -> Spec:
    shown = {key for flag in _ALWAYS_SHOWN for key in _candidates(flag, schema.ruleset)}
    fixed, swept = {}, {}
    for written, texts in given.items():
        key = schema.key(written)
        values = _values(key.field, texts)
        if len(values) > 1 or written in shown:
            swept[written] = values
        elif key.setting in schema.ruleset.tables:  # only a table of the study's own can add an entry
            document.setdefault(key.setting, {})[written.partition(".")[2]] = values[0]
        else:
            fixed[written] = values[0]
    spec = load(document).with_values(fixed)
    return spec.with_axes(parse_axes(spec.schema, swept, spec.folder, spec.entry_names))


def _values(setting: Field, texts: list[str]) -> list[Any]:
    if isinstance(setting, SomeOf) and not any(text.startswith("[") for text in texts):
        return [[name for text in texts for name in text.split(",")]]
    return [_value(setting, text) for text in texts]


def _value(setting: Field, text: str) -> Any:
    """As in TOML, but text needs no quotes."""
    try:
        (value,) = parse_toml(f"value = {text}").values()
    except ValueError:
        return text
    return text if isinstance(setting, Text) and not isinstance(value, str) else value
