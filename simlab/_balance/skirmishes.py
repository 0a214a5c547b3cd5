"""What prices and encounters share: a study's game as squad fights, sampled many rows at a time."""

from collections.abc import Mapping
from dataclasses import replace

from simlab._analysis.results import kinds_of
from simlab._balance.porting.families import DEFAULT_FIGHTER
from simlab._combat.game import PROFILE, PROFILES
from simlab._combat.lineup import SQUADS
from simlab._errors import StudyError
from simlab._protocol.fields import Field, OneOf, Squad
from simlab._study.spec import Spec

SKIRMISH = "skirmish"
RED, BLUE = SQUADS


def skirmish_of(study: Spec, metrics: tuple[str, ...]) -> Spec:
    """With no sweep. It must have these metrics."""
    ruleset = study.ruleset
    scenario = ruleset.analyses[SKIRMISH].scenario if SKIRMISH in ruleset.analyses else {}
    if not all(isinstance(scenario.get(side), Squad) for side in SQUADS):
        fix = ruleset.lacks.get(SKIRMISH, "give it that analysis")
        raise StudyError(f"{ruleset.name} has no {SKIRMISH} between squads called red and blue; {fix}")
    if study.method.engine == "exact":
        raise StudyError('squad fights are sampled; use engine = "auto" or "montecarlo"')
    spec = study.asking(SKIRMISH)
    values = spec.values
    if not study.schema.squads:  # a duel's sides are not these
        values = {
            name: value for name, value in values.items() if not names_a_side(spec.schema.settings[name])
        }
    spec = replace(spec, values=values, method=replace(spec.method, engine="montecarlo"))
    offered = kinds_of(spec.with_values({side: [{}] for side in SQUADS}))
    for metric in metrics:
        if metric not in offered:
            raise StudyError(f"the {SKIRMISH} of {ruleset.name} has no metric {metric}; give it one")
    return spec


def names_a_side(setting: Field) -> bool:
    """Such as who is surprised."""
    return isinstance(setting, OneOf) and RED in setting.options and BLUE in setting.options


def fighter_fields(spec: Spec) -> Mapping[str, Field]:
    squad = spec.schema.settings[RED]
    assert isinstance(squad, Squad)
    return squad.members


def plain_fighter(spec: Spec) -> dict[str, str]:
    """What a fighter with no profile is given. A port keeps its defaults in one."""
    has_one = PROFILE in fighter_fields(spec) and DEFAULT_FIGHTER in spec.entry_names(PROFILES)
    return {PROFILE: DEFAULT_FIGHTER} if has_one else {}
