"""Seeded fights that mix every trait, ruling, tactic and Edge policy."""

import random

from simlab._rulesets.registry import find_ruleset
from simlab.tactics import EdgePolicy
from tests.rulesets.ruins.table import POLICIES, TACTICS

WEAPONS = find_ruleset("ruins").tables["weapons"]
SKILLS = WEAPONS.fields["skill"].options
# Each key's values other than its default.
RULES = {
    "rounding": ["up"],
    "wounds_reduce_damage": [False],
    "edge_scope": ["net"],
    "dodge_tie": ["defender"],
    "natural_one": ["miss and reload", "flavour"],
    "empty_on": ["any gun roll"],
    "blast_target": ["enemy"],
    "initiative_tie": ["reroll"],
    "target_tie": ["first listed"],
    "wounds_apply": ["next turn"],
    "full_dodge_owed": ["free"],
    "first_aid_from": ["die"],
    "defend_lasts": ["until next action"],
    "defence_boost": ["declared only"],
    "under_fire": [1, 2],
    "edge_per_scene": [1, 2],
    "melee_point_blank": [True],
    "melee_cover": [True],
    "blast_victims": [1, 2, 5],
    "blast_catches_user": [False],
    "thrown_carried": [1, 2],
    "turn_seconds": [2, 5],
    "wound_levels": [15, 20, 30],
}
HOUSE_RULES = {
    "wound_penalties": [False],
    "wound_divisor": [1, 3],
    "point_blank_range": [3, 6],
    "cover_penalties": [[0, 2, 2, 4, 6, 9]],
    "max_distraction": [2, 8],
    "specialty_bonus": [3],
    "margin_multiplier": [0, 2],
    "margin_divisor": [1, 3],
    "armour": [2],
    "first_aid_divisor": [1, 2],
    "walking_speed": [4],
    "running_speed": [5],
    "attack_die": ["d8"],
    "defence_die": ["2d3"],
    "damage_die": ["d3", "2d4"],
    "initiative_die": ["d2", "d3"],
}
TRAITS = {
    "blast": [True],
    "tight_space_damage": [3],
    "ignores_cover": [True],
    "ignites": [True],
    "ignite_percent": [0, 40, 75],
    "burn_turns": [1, 2, 3],
    "burn_wounds": [1, 4],
    "no_damage_roll": [True],
    "stun": [1, 4],
    "stun_turns": [0, 2],
    "not_set_up_penalty": [1, 3],
    "moving_penalty": [1],
    "moving_not_set_up_penalty": [2],
    "needs_set_up": [True],
    "accuracy": [2, -1, [3, 1, 0, -2]],
    "damage_die": ["d2", "2d3"],
}
RANGED_TRAITS = {
    "min_range": [8, 15],
    "no_point_blank": [True],
    "medium_damage_loss": [1],
    "long_damage_loss": [3],
}
OWN_POLICIES = [
    EdgePolicy(boost_attack=lambda now: now.threatened, boost_defence=lambda now: now.edge > 0),
    EdgePolicy(boost_initiative=lambda now: True, defend=lambda now: now.enemies > now.allies),
    EdgePolicy(extra_action=lambda now: now.threatened, boost_damage=lambda now: now.enemy_wounds > 2),
    EdgePolicy(defend=lambda now: now.wounds > 2, boost_defence=lambda now: now.edge > 1),
]
OWN_TACTICS = [lambda enemy: -enemy.cover / 2, lambda enemy: enemy.wounds // 4 - 2 * enemy.times_attacked]
FIGHTER = {
    "violence": [2, 3, 4, 7],
    "survival": [0, 1, 5],
    "wounds": [1, 2, 5],
    "wound_levels": [6, 14],
    "cover": [1, 2, 4],
    "distraction": [1, 3],
    "armour": [1, 4],
    "set_up": [False],
    "moving": [True],
    "defence": ["none", "full", "full"],
    "edge": [0, 1, 2],
    "sidearm": ["pistol", "knife", "flamethrower", "rocket launcher", "heavy mg"],
    "sets_up": [True],
    "pace": ["walk"],
    "takes_cover": [True],
    "smothers": [True],
    "first_aid_at": [1, 4],
    "boosts_first_aid": [True],
}
SCENE = {"tn": [2, 6], "tight_space": [True], "cover_on_offer": [2, 3]}
OWN_WEAPONS = ("gadget", "relic", "crewed gun")


def _some(rng, choices, share):
    return {key: rng.choice(values) for key, values in choices.items() if rng.random() < share}


def _weapon(rng, skills):
    weapon = {"skill": rng.choice(skills), "damage": rng.randint(0, 4), **_some(rng, TRAITS, 0.35)}
    if weapon["skill"] == "melee combat":
        return weapon
    return weapon | {"close": 10, "medium": 20, "long": 40} | _some(rng, RANGED_TRAITS, 0.3)


def _fighter(rng, in_squad):
    marks = rng.sample([*SKILLS, "first aid"], 3)
    fighter = {
        "weapon": rng.choice(OWN_WEAPONS if rng.random() < 0.4 else list(WEAPONS.entries)),
        "specialties": marks[:2],
        "ineptitudes": marks[2:],
        **_some(rng, FIGHTER, 0.3),
        **_some(rng, {"edge_policy": [*POLICIES, *OWN_POLICIES]}, 0.6),
    }
    return fighter | _some(rng, {"targeting": [*TACTICS, "most dangerous", *OWN_TACTICS]}, 0.6 * in_squad)


def _squad(rng, most):
    squad = [_fighter(rng, True) | {"count": rng.choice([1, 1, 2])} for _ in range(rng.randint(1, most))]
    if rng.random() < 0.25:
        squad[0] |= {"name": "gun", "weapon": "crewed gun"}
        squad += [_fighter(rng, True) | {"crew_for": "gun"} for _ in range(rng.randint(1, 2))]
        rng.shuffle(squad)
    return squad


def varied_fight(analysis, seed):
    rng = random.Random(f"{analysis} {seed}")
    sides = ("attacker", "defender") if analysis == "duel" else ("red", "blue")
    scenario = {
        "die": rng.choice(["d4", "d4", "d6", "d6", "d10", "d20"]),
        "range": rng.choice([2, 5, 5, 5.5, 10, 15, 20, 25, 40, 70]),
        **_some(rng, SCENE | {"surprised": sides, "first": sides}, 0.3),
    }
    if analysis == "duel":
        scenario |= {side: _fighter(rng, False) for side in sides} | {"detail": rng.random() < 0.7}
    elif analysis == "skirmish":
        scenario |= {side: _squad(rng, 3) for side in sides} | {"detail": rng.random() < 0.7}
    else:
        scenario |= {"red": _squad(rng, 3), "blue": [_fighter(rng, True)], "scenes": rng.randint(2, 3)}
        scenario |= _some(rng, {"first_aid": [False], "replace_dead": [True]}, 0.4)
    weapons = {name: _weapon(rng, SKILLS) for name in OWN_WEAPONS}
    weapons["crewed gun"] = _weapon(rng, ["heavy weapons"]) | {"crew": 3}
    weapons |= _some(rng, {"grenade launcher": [{"loads": "napalm grenade"}, {"loads": "stun grenade"}]}, 0.5)
    rules = _some(rng, RULES, 0.35) | _some(rng, HOUSE_RULES, 0.12)
    return {"analysis": analysis, "scenario": scenario, "rules": rules, "weapons": weapons}
