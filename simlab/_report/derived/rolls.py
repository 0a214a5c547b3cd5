"""The sections on a game's check."""

from collections.abc import Iterator

from simlab._balance.ladder_check import ladder_lack
from simlab._report.derived.survey import ATTACKER, Section, Survey, section


def sections(survey: Survey) -> Iterator[Section]:
    if not survey.kinds("check"):
        return
    metrics = [name for name, kind in survey.kinds("check").items() if kind != "flag"][:6]
    has_ladder = not ladder_lack(survey.game)
    if has_ladder:
        yield {"kind": "ladder", "analysis": "check", "characters": True}
    if "success_rate" not in metrics:
        return
    study: Section = {"analysis": "check"}
    by_profile = {**study, "sweep": {ATTACKER: survey.profiles("check", ATTACKER)}}
    text = ""
    if survey.entries("check", ATTACKER) and survey.moved(by_profile, ATTACKER, metrics):
        study, text = by_profile, survey.profiles_left_out("check", ATTACKER)
    table = [{"table": metrics}] if "sweep" in study or len(metrics) > 1 else []
    yield section(
        {"heading": "The check as it stands"} if has_ladder else {"title": "The check", "findings": 1},
        study,
        {"given": True, "show": [{"say": "success_rate"}, *table]},
        text=text,
    )
