"""The sections on one attack: by weapon, and against range, cover and profiles."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from simlab._analysis.spacing import spread
from simlab._output.cells import is_number
from simlab._output.distances import short_unit
from simlab._output.prose import listed
from simlab._report.derived.survey import ATTACKER, DEFENDER, Section, Survey, section
from simlab._report.sweep import Sweep
from simlab._report.words import Words

_ASKED = {"analysis": "exchange"}
_MAIN = ("hit_rate", "expected_wounds", "kill_rate")
_PRINTED_WEAPONS = 48
_LOOKUP_ROWS, _LOOKUP_RANGES = 1_200, 16
_FEW_RANGES = 6
_TABLE_METRICS = 6


@dataclass(frozen=True)
class Comparison:
    """Whoever attacks, against each value of a key that changes the attack."""

    title: str
    study: Section
    key: str
    metrics: list[str]
    remarks: list[str]


def sections(survey: Survey) -> Iterator[Section]:
    if main := _main_metrics(survey):
        yield from _overview(survey, main)
        yield from _lookup(survey, main)
        yield from _by_range(survey, main[:2])
    for each in comparisons(survey):
        metric = next((name for name in each.metrics if name == "expected_wounds"), each.metrics[0])
        metric = metric if each.key == DEFENDER else each.metrics[0]
        *who, _ = each.study["sweep"]
        grid = {"plot": "heat_map", "rows": who[0], "columns": each.key, "value": metric} if who else {}
        say = {"say": metric} | ({} if each.key == DEFENDER else {"change": each.key})
        shows = [say, grid or {"table": each.metrics}]
        yield section(each.study, {"show": shows}, title=each.title, text=each.remarks)


def _main_metrics(survey: Survey) -> list[str]:
    others = [name for name, kind in survey.kinds("exchange").items() if kind != "flag"]
    return survey.having("exchange", *_MAIN) or others[:3]


def comparisons(survey: Survey) -> Iterator[Comparison]:
    """Against named range bands, cover and profiles."""
    main, key = _main_metrics(survey), survey.role("exchange", "range")
    if not main:
        return
    if key and len(survey.distances) > 1 and not is_number(survey.distances[0]):
        yield from _against(survey, "Range", key, survey.distances, main[:2], {})
    cover = survey.role("exchange", "cover")
    if cover and len(levels := survey.levels("exchange", cover)) > 1:
        # Cover may count only at a distance.
        places = [
            survey.where_most_reach,
            *({"scenario": {key: far}} for far in survey.distances[:_FEW_RANGES]),
        ]
        found = (
            each for place in places for each in _against(survey, "Cover", cover, levels, main[:2], place)
        )
        yield from islice(found, 1)
    if profiles := survey.profiles("exchange", DEFENDER):
        left_out = survey.profiles_left_out("exchange", DEFENDER)
        yield from _against(
            survey, "Against each profile", DEFENDER, profiles, main, survey.where_most_reach, left_out
        )


def _lookup(survey: Survey, metrics: list[str]) -> Iterator[Section]:
    """Over each of the weapon, range, cover and target that there is room for."""
    weapon, distance, cover = (survey.role("exchange", role) for role in ("weapon", "range", "cover"))
    offered = {
        weapon or ATTACKER: survey.weapons("exchange") or survey.entries("exchange", ATTACKER),
        distance: spread(survey.distances, _LOOKUP_RANGES),
        cover: survey.levels("exchange", cover),
        DEFENDER: survey.entries("exchange", DEFENDER),
    }
    sweep: dict[str, Any] = {}
    for key, values in offered.items():
        if key and len(values) > 1 and len(values) * math.prod(map(len, sweep.values())) <= _LOOKUP_ROWS:
            sweep[key] = values
    if len(sweep) > 1:
        named = {key: "*" if key in (weapon, ATTACKER, DEFENDER) else values for key, values in sweep.items()}
        labels = {DEFENDER: "Target"} if DEFENDER in sweep else {}
        yield section({"kind": "lookup", **_ASKED, "metric": metrics, "sweep": named, "labels": labels})


def attackers(survey: Survey, analysis: str) -> tuple[Section, str]:
    """The sweep over who attacks, by weapon or else by profile, and a sentence on any that it leaves out."""
    if survey.weapons(analysis):
        return survey.over_weapons(analysis), survey.weapons_left_out(analysis)
    if profiles := survey.profiles(analysis, ATTACKER):
        return {"sweep": {ATTACKER: profiles}}, survey.profiles_left_out(analysis, ATTACKER)
    return {}, ""


def has_wounds(survey: Survey) -> bool:
    return "wounds" in Sweep(survey.spec("exchange"), Words({}, {})).distributions


def _overview(survey: Survey, main: list[str]) -> Iterator[Section]:
    weapons, (some, left_out) = survey.weapons("exchange"), attackers(survey, "exchange")
    every = survey.over_weapons("exchange", len(weapons)) or some
    metrics = [name for name, kind in survey.kinds("exchange").items() if kind != "flag"][:_TABLE_METRICS]
    is_long = len(weapons) > _PRINTED_WEAPONS
    said = sorted(main, key=lambda name: name != "expected_wounds")
    shows = [*({"say": name} for name in said), {"data": "Every weapon"} if is_long else {"table": metrics}]
    yield section(
        _ASKED,
        survey.where_most_reach,
        every,
        {"given": True, "show": shows},
        title="One attack",
        text=[
            "To kill is to put the target out of the fight." * ("kill_rate" in main),
            f"Not usable in this situation: {listed(survey.out_of_reach)}." * bool(survey.out_of_reach),
            "" if weapons else left_out,
        ],
    )
    shows = [{"table": metrics}] * is_long + [{"plot": "lethality"}] * has_wounds(survey)
    if shows:
        yield section(_ASKED, survey.where_most_reach, some, {"show": shows}, text=left_out)


def _by_range(survey: Survey, metrics: list[str]) -> Iterator[Section]:
    key, distances = survey.role("exchange", "range"), survey.distances
    if not key or len(distances) < 2 or not is_number(distances[0]):
        return
    who, left_out = attackers(survey, "exchange")
    study = section(_ASKED, who, {"sweep": {key: distances}})
    metrics = survey.moved(study, key, metrics)
    if not metrics:
        return
    xlabel = f"Range ({short_unit(survey.game.unit)})"
    shows = [{"say": metrics[-1], "highest": name} for name in who.get("sweep", ())] or [{"say": metrics[-1]}]
    shows += [{"plot": "curve", "x": key, "y": name, "steps": "pre", "xlabel": xlabel} for name in metrics]
    yield section(
        study,
        {"sweep": {key: [distances[0], distances[-1]]}, "band_edges": True},
        {"show": [*shows, {"data": "Every range at which a figure changes"}]},
        title="Range",
        text=left_out,
    )


def _against(
    survey: Survey,
    title: str,
    key: str,
    values: object,
    metrics: list[str],
    place: Section,
    remark: str = "",
) -> Iterator[Comparison]:
    who, left_out = attackers(survey, "exchange")
    study = section(_ASKED, place, who, {"sweep": {key: values}})
    is_single = survey.study(study).shape[-1] == 1
    metrics = metrics if is_single else survey.moved(study, key, metrics)
    if metrics:
        yield Comparison(title, study, key, metrics, list(dict.fromkeys([left_out, remark])))
