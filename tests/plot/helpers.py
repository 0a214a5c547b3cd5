"""Made-up frames in the shape of simlab's results."""

import itertools
import math

import numpy as np
import pandas as pd

HOSTILE = ["=1+1", "<script>alert(1)</script>", "$x_{$", "#let", "a|b", "[bold]x"]
KINDS = ["pistol", "rifle", "shotgun", "submachine gun", "grenade launcher", "machine gun", "knife", "bow"]
WEAPONS = [f"{size}{kind}" for size in ("", "light ", "heavy ") for kind in KINDS][:22]
BANDS = ["point-blank", "close", "medium", "long"]
DICE = ["d4", "d6", "d8", "d10", "d12", "d20"]


def sweep(axes, margin=0.0, **metrics):
    """Each metric is a function of the positions along the axes."""
    rows = []
    for at in itertools.product(*(range(len(values)) for values in axes.values())):
        row = {name: values[index] for (name, values), index in zip(axes.items(), at, strict=True)}
        for name, metric in metrics.items():
            row[name] = value = metric(*at)
            if name != "usable":
                row |= {f"{name}_low": max(value - margin, 0), f"{name}_high": value + margin}
        rows.append(row | {"engine": "montecarlo" if margin else "exact", "trials": 1000 if margin else 0})
    return pd.DataFrame(rows)


def by_range(weapons, ranges=(0, 2, 5, 10, 20, 50, 100, 200, 500, 1000), margin=0.0):
    return sweep(
        {"attacker.weapon": weapons, "range": ranges},
        margin,
        usable=lambda weapon, at: at <= 9 - weapon % 10,
        hit_rate=lambda weapon, at: 0.9 - 0.15 * (at // 2) - 0.01 * weapon,
        expected_wounds=lambda weapon, at: (1 + weapon % 5) * (1 - at / 12),
    )


def by_cover(weapons):
    return sweep(
        {"attacker.weapon": weapons, "range": BANDS, "defender.cover": range(6)},
        usable=lambda weapon, band, cover: band < 4 - weapon % 3,
        hit_rate=lambda weapon, band, cover: 0.999 - 0.2 * band - 0.07 * cover,
    )


def checks():
    sides = [int(die[1:]) for die in DICE]
    return sweep(
        {"die": DICE, "tn": range(1, 22)}, success_rate=lambda die, tn: max(sides[die] - tn, 0) / sides[die]
    )


def duels(weapons, margin=0.0):
    return sweep(
        {"attacker.weapon": weapons, "defender.weapon": weapons},
        margin,
        attacker_wins=lambda one, other: 1 / (1 + math.exp((other - one) / 3)),
        turns_mean=lambda one, other: 2 + (one + other) / 5,
    )


def geometric(weapons, trials=0):
    """Turns to kill when weapon number n kills with chance 1 / (n + 2) a turn."""
    rows = [
        (weapon, turn, (1 - 1 / (at + 2)) ** (turn - 1) / (at + 2), trials)
        for at, weapon in enumerate(weapons)
        for turn in np.arange(1.0, 200)
    ]
    return pd.DataFrame(rows, columns=["attacker.weapon", "value", "probability", "trials"])


def shifts(keys):
    rows = [
        (key, change, sign * (at + 1) / 40, sign * (at + 1) / 40 - 0.01, sign * (at + 1) / 40 + 0.01)
        for at, key in enumerate(keys)
        for change, sign in (("one less", -0.5), ("one more", 1))
    ]
    return pd.DataFrame(rows, columns=["key", "change", "shift", "shift_low", "shift_high"])
