"""The target numbers to print."""

from typing import Any

import pandas as pd

from simlab._balance.ladder import ladder_results
from simlab._document.model import Finding, Findings, Table
from simlab._errors import StudyError
from simlab._output.numbers import format_rate
from simlab._output.prose import capital, listed
from simlab._report.section import Advance, Anything, Content, Job, Kind, Request
from simlab._study.rows import Rows
from simlab._study.spec import Spec


def own_die(spec: Spec) -> str | None:
    """The game's die, if it has one."""
    name = spec.ruleset.roles.get("die", "")
    return str(Rows(spec)[name].flat[0].name) if name in spec.schema.settings else None


def _read(request: Request) -> Job:
    options, die = request.options, own_die(request.spec)
    if die is None and "dice" not in options:
        raise StudyError('this ruleset has no one die; name the dice, as in dice = ["d6", "d20"]')
    results = ladder_results(options.get("dice", die), options.get("bonus", 0), options.get("ladder"))

    def build(_: Advance) -> Content:
        frame = results.frame().drop_duplicates()
        bonuses = list(dict.fromkeys(frame["bonus"]))
        finding = _finding(frame[frame["bonus"] == bonuses[0]], die)
        if frame["die"].nunique() == 1:
            tables = [
                _table(frame, "bonus", f"Target numbers on {frame['die'].iloc[0]}, by the roller's bonus.")
            ]
        else:
            tables = [
                _table(
                    frame[frame["bonus"] == bonus], "die", f"Target numbers for a bonus of {_signed(bonus)}."
                )
                for bonus in bonuses
            ]
        said = Findings([Finding("", text) for text in (finding.text, " ".join(results.notes)) if text])
        short = _table(
            frame[frame["bonus"] == bonuses[0]],
            "die",
            f"The TNs to print, for a bonus of {_signed(bonuses[0])}.",
        )
        return Content([said, *tables], [finding], [short] if frame["die"].nunique() > 1 else [])

    return Job(build, 1)


def _signed(number: int) -> str:
    return f"{number:+}".replace("-", "−")


def _finding(frame: pd.DataFrame, die: str | None) -> Finding:
    die = die if die in set(frame["die"]) else frame["die"].iloc[0]
    own = frame[frame["die"] == die]
    rungs = listed([f"{tn} for {name}" for name, tn in zip(own["difficulty"], own["tn"], strict=True)], 12)
    text = f"On {die}, for a character with {_signed(own['bonus'].iloc[0])}, print {rungs}."
    if blurred := [
        str(name) for name, rows in frame.groupby("die", sort=False) if rows["tn"].duplicated().any()
    ]:
        text += f" On {listed(blurred)}, some difficulties have to share a TN."
    return Finding("Target numbers.", text)


def _table(frame: pd.DataFrame, by: str, caption: str) -> Table:
    keys = list(dict.fromkeys(frame[by]))
    columns: dict[str, Any] = {by: list(map(_signed, keys)) if by == "bonus" else keys}
    labels: dict[str, str] = {}
    spans: dict[str, str] = {}
    chances = []
    for name, rows in frame.groupby("difficulty", sort=False):
        tn, chance = f"{name} tn", f"{name} chance"
        columns |= {tn: rows["tn"].tolist(), chance: rows["chance"].tolist()}
        labels |= {tn: "TN", chance: "gives"}
        spans |= dict.fromkeys(
            (tn, chance), f"{capital(str(name))} {format_rate(rows['wanted'].iloc[0], decimals=0)}"
        )
        chances.append(chance)
    caption += " Roll higher than the TN."
    return Table(
        pd.DataFrame(columns), caption, formats=dict.fromkeys(chances, "percent"), labels=labels, spans=spans
    )


KIND = Kind(dict.fromkeys(("dice", "bonus", "ladder"), Anything()), _read, "Target numbers")
