"""Fights that between them use every rule."""


def duel(attacker=(), defender=(), rules=(), **scene):
    scenario = {"range": 20, "detail": True, "attacker": dict(attacker), "defender": dict(defender), **scene}
    return {"analysis": "duel", "scenario": scenario, "rules": dict(rules)}


def skirmish(red, blue, rules=(), **scene):
    scenario = {"range": 20, "detail": True, "red": red, "blue": blue, **scene}
    return {"analysis": "skirmish", "scenario": scenario, "rules": dict(rules)}


def scenes(red, blue, rules=(), **scene):
    scenario = {"range": 20, "scenes": 4, "red": red, "blue": blue, **scene}
    return {"analysis": "scenes", "scenario": scenario, "rules": dict(rules)}


DUELS = {
    "a lasting guard": duel(
        {"edge_policy": "defend", "edge": 1, "survival": 4, "weapon": "pistol"},
        {"weapon": "pistol"},
        {"defend_lasts": "until next action"},
        die="d4",
        range=10,
    ),
    "both close in": duel(
        {"weapon": "medium mg"}, {"weapon": "medium mg", "violence": 9}, range=820, die="d6"
    ),
    "full dodge": duel({"defence": "full"}, {"weapon": "pistol"}, die="d6"),
    "free full dodge": duel(
        {"defence": "full"}, {"edge_policy": "extra action"}, {"full_dodge_owed": "free"}, die="d6"
    ),
    "both dodge fully": duel({"defence": "full"}, {"defence": "full", "violence": 2}, die="d4"),
    "reroll, late wounds": duel(
        {"wounds": 4}, {}, {"initiative_tie": "reroll", "wounds_apply": "next turn"}, die="d4"
    ),
    "surprise": duel({"weapon": "pistol"}, {"weapon": "light mg"}, surprised="defender", die="d6"),
    "first strike": duel({"weapon": "pistol"}, first="attacker", die="d6"),
    "charge": duel({"weapon": "knife"}, {"weapon": "pistol"}, range=70, die="d6"),
    "walking in": duel({"weapon": "knife", "pace": "walk"}, {"weapon": "own body"}, range=45, die="d6"),
    "backing off": duel({"weapon": "rocket launcher"}, {"weapon": "knife"}, range=5, die="d6"),
    "setting up": duel(
        {"weapon": "heavy mg", "set_up": False},
        {"weapon": "sniper rifle", "sets_up": True},
        range=1020,
        die="d6",
    ),
    "throws run out": duel(
        {"weapon": "throwing knife", "sidearm": "pistol"},
        {"weapon": "pistol", "cover": 3},
        {"thrown_carried": 2},
        range=28,
        die="d4",
    ),
    "own blast": duel(
        {"weapon": "grenade"}, {"weapon": "napalm grenade"}, range=4, die="d4", tight_space=True
    ),
    "smothering": duel(
        {"weapon": "flamethrower", "violence": 3}, {"smothers": True, "weapon": "pistol"}, die="d4"
    ),
    "stun": duel(
        {"weapon": "stun grenade", "sidearm": "smg"},
        {"weapon": "pistol"},
        {"blast_target": "enemy"},
        die="d4",
    ),
    "cover": duel(
        {"takes_cover": True, "weapon": "light mg"},
        {"weapon": "pistol"},
        {"under_fire": 2},
        cover_on_offer=4,
        die="d6",
    ),
    "first aid": duel(
        {"first_aid_at": 4, "boosts_first_aid": True, "edge": 1}, {"weapon": "pistol"}, die="d4"
    ),
    "boosts": duel(
        {"edge_policy": "boost attack", "edge": 1},
        {"edge_policy": "boost damage", "edge": 1, "weapon": "smg"},
        {"edge_scope": "net", "rounding": "up"},
        die="d4",
    ),
    "defend": duel(
        {"edge_policy": "defend", "edge": 2},
        {"edge_policy": "when wounded", "edge": 2},
        {"empty_on": "any gun roll"},
        die="d4",
    ),
}

_PISTOLS = [{"name": "p", "count": 3, "weapon": "pistol"}]
SKIRMISHES = {
    "random and unequal": skirmish(
        [{"count": 5, "targeting": "random"}],
        [{"count": 2, "targeting": "random", "violence": 8, "survival": 8}],
    ),
    "rifles": skirmish([{"count": 3}], [{"count": 2, "cover": 2}], die="d6"),
    "spread and random": skirmish(
        [{"count": 3, "targeting": "spread"}], [{"count": 3, "targeting": "random"}], die="d4"
    ),
    "most dangerous": skirmish(
        [{"count": 2, "targeting": "most dangerous"}, {}],
        [{"weapon": "pistol"}, {"weapon": "knife"}, {"weapon": "medium mg"}],
        range=45,
    ),
    "blasts": skirmish(
        [{"weapon": "napalm grenade", "targeting": "random"}, {"weapon": "grenade launcher"}],
        [{"count": 4, "weapon": "pistol", "armour": 2, "smothers": True}],
        {"under_fire": 1},
        range=5,
        die="d6",
    ),
    "crew": skirmish(
        [
            {"name": "loader", "crew_for": "gunner"},
            {"name": "gunner", "weapon": "heavy mg", "sidearm": "pistol"},
        ],
        _PISTOLS,
        die="d4",
    ),
    "medic": skirmish(
        [{"count": 2}, {"first_aid_at": 3, "specialties": ["first aid"]}],
        _PISTOLS,
        {"initiative_tie": "reroll"},
        die="d6",
    ),
    "rush": skirmish(
        [{"count": 3, "weapon": "close combat weapon", "edge_policy": "extra action", "edge": 2}],
        [{"count": 2, "weapon": "shotgun", "defence": "full"}],
        range=90,
        surprised="blue",
        die="d6",
    ),
}

SCENES = {
    "first aid": scenes(
        [{"count": 2}, {"specialties": ["first aid"], "boosts_first_aid": True, "distraction": 1}],
        [{"count": 2, "weapon": "pistol"}],
        die="d6",
    ),
    "replacements": scenes(
        [{"count": 2, "edge_policy": "boost attack", "edge": 2}],
        [{"weapon": "grenade"}],
        {"edge_per_scene": 1},
        replace_dead=True,
        first_aid=False,
        first="blue",
    ),
}

_EAGER = {"edge_policy": "extra action", "edge": 9}
_STURDY = {"wound_levels": 30, "initiative_die": "d2"}
CORNERS = {
    "a crowd": skirmish(
        [{"count": 8}, {"weapon": "grenade", "targeting": "random", "first_aid_at": 1}],
        [{"count": 7}],
        die="d6",
    ),
    "large numbers": skirmish(
        [{"count": 2, "violence": 90, "edge_policy": "boost attack"}],
        [{"count": 2, "survival": 70, "defence": "full", "weapon": "grenade"}],
        {"wound_levels": 120},
        die="d100",
    ),
    "a blaze during second actions": duel(
        *[{**_EAGER, "weapon": "flamethrower", "smothers": True, "violence": 3}] * 2, _STURDY, die="d4"
    ),
    "rival fires": skirmish(
        [{"weapon": "flamethrower"}, {"weapon": "napalm grenade"}],
        [{"weapon": "pistol"}],
        _STURDY,
        die="d4",
        range=5,
    )
    | {"weapons": {"napalm grenade": {"burn_turns": 2, "burn_wounds": 1}}},
    "danger that changes at the same moment": skirmish(
        [{"count": 2, "targeting": "most dangerous"}],
        [
            {"weapon": "medium mg", "set_up": False, "sets_up": True},
            {"weapon": "grenade"},
            {"weapon": "shotgun"},
        ],
        {**_STURDY, "thrown_carried": 1},
        range=10,
        die="d4",
    ),
    "hundreds of chances to ignite": skirmish(
        *[[{**_EAGER, "count": 2, "weapon": "flamethrower", "defence": "none", "armour": 30}]] * 2, _STURDY
    )
    | {"weapons": {"flamethrower": {"ignite_percent": 1}}},
    "nothing left but the fire": duel(
        {"weapon": "napalm grenade", "armour": 99}, {"armour": 99}, {"thrown_carried": 1}, range=5, die="d4"
    ),
    "a crew lost for good": scenes(
        [
            {"name": "gun", "count": 2, "weapon": "heavy mg", "sidearm": "pistol", "first_aid_at": 9},
            {"crew_for": "gun", "wounds": 9},
        ],
        [{"weapon": "pistol"}],
        scenes=3,
    ),
    "a death in the last scene": scenes(
        [{"wounds": 10}, {"violence": 60}], [{}], scenes=2, replace_dead=True, first="blue"
    ),
    "a margin just too large for a byte": duel({"violence": 110}, {"survival": -10}, die="d20"),
    "a multiplied margin": duel(rules={"margin_multiplier": 20, "margin_divisor": 20}),
    "two paces": skirmish(
        [{"weapon": "knife", "pace": "walk"}, {"weapon": "knife"}], [{}], _STURDY, range=70
    ),
    "two medics": skirmish(
        [{"first_aid_at": 1, "wounds": 6, "survival": 9}, {"first_aid_at": 1, "wounds": 6}], [{}], _STURDY
    ),
}
