"""The plan of a game that has none of its own, made from what the game declares."""

from contextlib import suppress
from typing import Any

from simlab._analysis.asking import has_written_rules
from simlab._errors import StudyError
from simlab._output.numbers import plural
from simlab._report.derived import attacks, fights, rolls, unsettled
from simlab._report.derived.survey import Section, Survey
from simlab._report.kinds.gaps import gaps
from simlab._study.spec import Spec

_FINDINGS = 5


def derived_plan(shared: Spec) -> dict[str, Any]:
    """Its labels and sections. `shared` holds the game, under any house rules."""
    survey = Survey(shared)
    evidence = [
        *rolls.sections(survey),
        *attacks.sections(survey),
        *fights.sections(survey),
    ]
    evidence += _other_analyses(survey, evidence)
    if not evidence:
        name = shared.ruleset.name
        raise StudyError(
            f"{name} gives no figure to report; make its attack set hit or wounds"
            if has_written_rules(shared.ruleset)
            else f"no analysis of ruleset {name!r} runs without a scenario; give a study or a plan"
        )
    audit: list[Section] = [{"kind": "audit", "findings": _FINDINGS}] if survey.kinds("exchange") else []
    sections = [*evidence, *audit, *unsettled.sections(survey, evidence)]
    with suppress(StudyError):  # its exchange has a key with no default
        sections += [{"kind": "gaps"}] if gaps(shared) else []
    return {"findings": _FINDINGS, "labels": labels(survey), "sections": sections}


def _other_analyses(survey: Survey, shown: list[Section]) -> list[Section]:
    """A plug-in's own questions, each over the weapons if it has them."""
    done = {section["analysis"] for section in shown if "kind" not in section}
    standard = {"check", "exchange", "ttk", "duel", "skirmish", "scenes"}
    return [
        {"title": analysis.about or name, "findings": 1, "analysis": name, **survey.over_weapons(name)}
        for name, analysis in survey.game.analyses.items()
        if name not in done and (analysis.reads is None or name not in standard) and survey.kinds(name)
    ]


def labels(survey: Survey) -> dict[str, str]:
    """Names for the standard metrics that the game has, which read well in a sentence."""

    def turns(analysis: str) -> str:
        return plural(survey.game.analyses[analysis].turn) if analysis in survey.game.analyses else ""

    names = {
        "success_rate": "Chance of success",
        "hit_rate": "Chance to hit",
        "expected_wounds": "Wounds per attack",
        "kill_rate": "Chance to kill in one attack",
        "ttk_mean": f"Average {turns('ttk')} to kill",
        "ttk_median": f"{turns('ttk').capitalize()} to kill half of targets",
        "ttk_p90": f"{turns('ttk').capitalize()} to kill nine in ten",
        "attacker_wins": "Attacker's chance to win",
        "defender_wins": "Defender's chance to win",
        "red_wins": "Red's chance to win",
        "blue_wins": "Blue's chance to win",
        "turns_mean": f"Average {turns('duel') or turns('skirmish') or 'turns'}",
        "red_deaths": "Red's losses",
        "blue_deaths": "Blue's losses",
    }
    known = {metric for name in survey.game.analyses for metric in survey.kinds(name)}
    for name in ("check", "exchange"):
        means = (metric for metric in survey.kinds(name) if metric.endswith("_mean"))
        names |= {metric: f"Average {metric.removesuffix('_mean').replace('_', ' ')}" for metric in means}
    return {metric: label for metric, label in names.items() if metric in known}
