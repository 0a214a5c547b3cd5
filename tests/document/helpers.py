"""A document with one block of every kind."""

import math

import pandas as pd

from simlab import plot
from simlab._document import model
from simlab.plot._style import card_axes
from tests.plot.helpers import BANDS, HOSTILE, WEAPONS, by_cover, by_range, geometric

ODDS = pd.DataFrame(
    {
        "attacker.weapon": HOSTILE,
        "hit_rate": [0.5, 0.09, 0.9998, 0.0, 1.0, 0.25],
        "ttk_mean": [10.125123, 9.5, 1.25, math.inf, 1.0, math.nan],
    }
)
WIDE = pd.DataFrame({"name": WEAPONS * 3} | {f"case{at:02}_rate": [at / 31] * 66 for at in range(30)})
PROSE = "Cover is worth more on a small die, since each point is a larger share of what the die can roll. "


def document(*blocks, title="Report"):
    return model.Document(title, "", [model.Section("Section", blocks)])


def card(name):
    figure = model.Figure(plot.lethality(geometric([name]), card_axes()), name, f"Lethality of {name}")
    stats = [
        ("Damage", "4"),
        ("Close", "20 m"),
        ("Medium", "100 m"),
        ("Long", "300 m"),
        ("Turns to kill", "3.4"),
    ]
    return model.Card(name, stats, figure, "Small arms", "Holds six rounds.")


def sample():
    text = " ".join(HOSTILE)
    cover = by_cover(["pistol"]).pivot(index="range", columns="defender.cover", values="hit_rate")
    cover = cover.reindex(BANDS).reset_index()
    covers = [str(level) for level in range(6)]
    cover.loc[3, 5] = math.nan
    odds = model.Table(
        cover,
        "Chance to hit",
        formats=dict.fromkeys(covers, "percent"),
        heat=covers,
        spans={level: "Light cover" if level < "3" else "<b>Heavy" for level in covers},
        missing="–",
    )
    rulings = pd.DataFrame(
        {"ruling": ["dodge_tie", "x" * 120], "meaning": [PROSE * 2, PROSE], "value": [1, 2]}
    )
    findings = [model.Finding("Print TN 7 for a moderate task.", PROSE), model.Finding(text, text)]
    opening = [
        model.Findings(findings, numbered=True),
        model.Note(PROSE, warning=True),
        model.Table(ODDS, f"Odds of {text}", name="odds", heat=["hit_rate"]),
    ]
    evidence = [
        model.Paragraph(PROSE * 3 + text),
        model.Heading(text),
        model.Figure(plot.hit_rate(by_range(HOSTILE)), "Hit rate by range", f'Steps "down" {text}', "range"),
        model.Table(WIDE, "A wide table"),
        model.Table(rulings, "Rulings"),
        model.Table(pd.DataFrame({"name": ["data-only-row"]}), "Every row", data_only=True),
        model.Code(f"[rules]\n```\n{text}\nhash = {'ab12' * 32}"),
        model.PageBreak(),
    ]
    inserts = [
        model.Sheet(
            "Game master's sheet", [odds, model.Table(WIDE.iloc[:44, :7], "Tall")], "For a d10", text
        ),
        model.Cards([card(name) for name in ("pistol", *HOSTILE[1:3])]),
    ]
    sections = [("Findings", opening), ("Evidence", evidence), ("Inserts", inserts)]
    return model.Document("Balance report", text, [model.Section(*section) for section in sections])
