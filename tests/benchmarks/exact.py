"""Exact sweeps against icepool, which solves an even sample of the rows one at a time."""

import math
import tomllib
from functools import cache
from pathlib import Path

import icepool

import simlab
from tests.benchmarks.timing import Result, side_by_side

WEAPONS = tomllib.loads((Path(simlab.__file__).parent / "_rulesets/ruins/game.toml").read_text("utf-8"))[
    "weapons"
]
BANDS = {"point-blank": 2, "close": 0, "medium": -2, "long": -5}
GRID = {
    "die": [4, 6, 8, 10, 12, 20],
    "attacker.weapon": list(WEAPONS),
    "range": list(BANDS),
    "defender.cover": list(range(6)),
}


def shot(row):
    """The die, the attack's modifier and the damage; None if the weapon cannot be used."""
    weapon, band = WEAPONS[row["attacker.weapon"]], row["range"]
    weapon = WEAPONS.get(weapon.get("loads"), {}) | weapon
    modifier, melee = row.get("attacker.violence", 5), weapon["skill"] == "melee combat"
    if (melee and band != "point-blank") or (band == "point-blank" and "min_range" in weapon):
        return None
    if not melee:
        modifier += 0 if band == "point-blank" and "no_point_blank" in weapon else BANDS[band]
        modifier -= 0 if "ignores_cover" in weapon else row["defender.cover"]
    damage = weapon["damage"] - weapon.get(f"{band}_damage_loss", 0)
    return weapon, icepool.d(int(row["die"][1:])), modifier, damage


def exchange(row):
    if (usable := shot(row)) is None:
        return {"hit_rate": 0, "expected_wounds": 0, "kill_rate": 0}
    weapon, die, modifier, damage = usable
    if "blast" in weapon:
        margin, least = die + modifier - len(die) // 2, 1
    elif weapon["skill"] == "melee combat":
        margin, least = die + modifier - (die + 5), 1
    else:
        margin, least = die + modifier - (die + row["defender.survival"]), 0
    hit = margin >= least
    harm = 0 if "no_damage_roll" in weapon else die + damage
    wounds = (
        hit.if_else(harm, 0)
        if "blast" in weapon
        else margin.map(lambda m: harm + m // 2 if m >= least else 0)
    )
    return {
        "hit_rate": hit.probability(True),
        "expected_wounds": wounds.mean(),
        "kill_rate": wounds.probability(">", 10),
    }


def turns_to_kill(row):
    _, die, modifier, damage = shot(row)

    @cache
    def turn(wounds, empty):
        if wounds > 10 or empty:
            return wounds, False

        def outcome(margin, jams):
            return (margin, jams) if margin >= 0 else (-1, jams)

        def harm(margin, jams):
            if margin < 0:
                return wounds, jams
            return die.map(
                lambda face: (11, False) if (w := wounds + face + damage + margin // 2) > 10 else (w, jams)
            )

        lead = modifier - 3 + wounds // 2
        return icepool.map(lambda a, d: outcome(a + lead - d, a == 1), die, die).map(harm, star=True)

    if len(die) + modifier < 1 + 3:  # the best attack misses the worst dodge
        return {"ttk_mean": math.inf}
    return {"ttk_mean": icepool.mean_time_to_absorb(turn, (0, False), star=True)}


def against_icepool(work, study, solve, every):
    rows = simlab.run(study).iloc[::every].to_dict("records")
    (ours, theirs), (frame, answers) = side_by_side(
        lambda: simlab.run(study, "exact"), lambda: list(map(solve, rows)), rounds=3
    )
    for row, answer in zip(rows, answers, strict=True):
        for name, value in answer.items():
            if not math.isclose(row[name], value, rel_tol=1e-9, abs_tol=1e-12):
                raise AssertionError(f"{name}: simlab has {row}, icepool {float(value)}")
    yield Result.faster(
        f"{work}, per row of {len(frame):,}", "icepool", ours / len(frame), theirs / len(rows), 100
    )


def exchanges():
    sweep = GRID | {"attacker.violence": [1, 3, 5], "defender.survival": [1, 3, 5]}
    return against_icepool("Exact exchange", {"sweep": sweep}, exchange, every=7)


def time_to_kill():
    small_arms = [name for name, weapon in WEAPONS.items() if weapon["skill"] == "small arms"]
    study = {"analysis": "ttk", "sweep": GRID | {"attacker.weapon": small_arms}}
    return against_icepool("Exact time-to-kill", study, turns_to_kill, every=5)
