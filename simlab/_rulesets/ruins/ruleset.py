"""The pieces of `ruins`, put together."""

from pathlib import Path

from simlab._protocol.ruleset import Analysis, Ruleset
from simlab._rulesets.ruins import check, exchange, ttk
from simlab._rulesets.ruins.builds import BUILDS, range_edges
from simlab._rulesets.ruins.fight import analyses, scenes, settings
from simlab._rulesets.ruins.settings import RULES, SCENE
from simlab._rulesets.ruins.weapons import WEAPONS

_PAIR = {**SCENE, **settings.FIGHTERS}

RULESET = Ruleset(
    "ruins",
    {
        "check": Analysis(check.SCENARIO, check.model, about="One roll", batch=check.batch),
        "exchange": Analysis(_PAIR, exchange.model, about="One attack", batch=exchange.batch),
        "ttk": Analysis(_PAIR, ttk.model, about="Turns to kill a target that only defends", batch=ttk.batch),
        "duel": Analysis(settings.DUEL, analyses.duel, about="Two fighters, to the death"),
        "skirmish": Analysis(settings.SKIRMISH, analyses.skirmish, about="Two squads, to the death"),
        "scenes": Analysis(settings.SCENES, scenes.scenes, about="How many fights a squad lasts"),
    },
    about="Soldiers in a bombed-out city",
    rules=RULES,
    tables={"weapons": WEAPONS},
    roles={"die": "die", "weapon": "attacker.weapon", "range": "range", "cover": "defender.cover"},
    folder=Path(__file__).parent,
    range_edges=range_edges,
    builds=BUILDS,
)
