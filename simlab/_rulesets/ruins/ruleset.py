"""The pieces of `ruins`, put together."""

from pathlib import Path

from simlab._protocol.fields import under
from simlab._protocol.ruleset import Analysis, Ruleset
from simlab._rulesets.ruins import check, exchange, ttk
from simlab._rulesets.ruins.settings import FIGHTER, RULES, SCENE
from simlab._rulesets.ruins.weapons import WEAPONS

_PAIR = {**SCENE, **under("attacker", FIGHTER), **under("defender", FIGHTER)}

RULESET = Ruleset(
    "ruins",
    {
        "check": Analysis(check.SCENARIO, check.model, about="One roll", batch=check.batch),
        "exchange": Analysis(_PAIR, exchange.model, about="One attack", batch=exchange.batch),
        "ttk": Analysis(_PAIR, ttk.model, about="Turns to kill a target that only defends", batch=ttk.batch),
    },
    about="Soldiers in a bombed-out city",
    rules=RULES,
    tables={"weapons": WEAPONS},
    roles={"die": "die", "weapon": "attacker.weapon", "range": "range", "cover": "defender.cover"},
    folder=Path(__file__).parent,
)
