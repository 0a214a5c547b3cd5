"""The pieces of `centennial`, put together."""

from pathlib import Path

from simlab._protocol.ruleset import Analysis, Ruleset
from simlab._rulesets.centennial import check, exchange
from simlab._rulesets.centennial.equipment import ARMOUR, WEAPONS
from simlab._rulesets.centennial.settings import RULES

RULESET = Ruleset(
    "centennial",
    {
        "check": Analysis(check.SCENARIO, check.model, about="One task"),
        "exchange": Analysis(
            exchange.SCENARIO, exchange.model, about="One phase of attacks", batch=exchange.batch
        ),
    },
    about="House rules for a d20 roll-under game of gunfights in Centennial City",
    rules=RULES,
    tables={"weapons": WEAPONS, "armour": ARMOUR},
    roles={"weapon": "attacker.weapon", "range": "range", "cover": "defender.cover"},
    folder=Path(__file__).parent,
)
