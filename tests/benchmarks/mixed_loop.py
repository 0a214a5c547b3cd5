"""Squads of unlike fighters on d10 at 20 m, one fight at a time, under the default rulings of ruins."""

import random

from tests.benchmarks.skirmish_loops import METRICS

# At 20 m: the range modifier, the damage, and whether it is a flamethrower.
WEAPONS = {
    "assault rifle": (0, 5, False),
    "shotgun": (0, 6, False),
    "smg": (0, 4, False),
    "light mg": (0, 7, False),
    "pistol": (-2, 4, False),
    "flamethrower": (-2, 4, True),
}
KEYS = ("weapon", "violence", "survival", "cover", "armour")
RED = [
    ("assault rifle", 5, 3, 2, 0),
    ("shotgun", 3, 5, 0, 1),
    ("flamethrower", 5, 1, 1, 0),
    ("smg", 3, 3, 3, 0),
]
BLUE = [("light mg", 5, 1, 3, 0), ("smg", 5, 3, 0, 2), ("pistol", 1, 5, 1, 0), ("assault rifle", 3, 5, 2, 0)]


def study(copies):
    red, blue = ([dict(zip(KEYS, it, strict=True), count=copies) for it in side] for side in (RED, BLUE))
    return {"analysis": "skirmish", "scenario": {"range": 20, "red": red, "blue": blue}}


def play(copies, trials):
    draw = random.Random(1).random
    weapons, violence, survival, cover, armour = zip(*(RED * copies + BLUE * copies), strict=True)
    aim = [WEAPONS[weapon][0] + skill for weapon, skill in zip(weapons, violence, strict=True)]
    _, damage, flames = zip(*(WEAPONS[weapon] for weapon in weapons), strict=True)
    count = len(weapons)
    half, totals = count // 2, [0, 0, 0, 0]
    for _ in range(trials):
        wounds, empty, burning, turns = [0] * count, [False] * count, {}, 0
        living = [list(range(half)), list(range(half, count))]
        while living[0] and living[1]:
            turns += 1
            order = sorted((wounds[f] // 2 - int(draw() * 10), f) for f in living[0] + living[1])
            last = None
            for score, fighter in order:
                if score != last:  # tied fighters act from the same state
                    last, seen = score, wounds.copy()
                if seen[fighter] > 10:
                    continue
                if empty[fighter]:
                    empty[fighter] = False
                    continue
                level, worst = [], -1
                for foe in living[fighter < half]:
                    if worst < seen[foe] <= 10:
                        level, worst = [foe], seen[foe]
                    elif worst == seen[foe]:
                        level.append(foe)
                if not level:
                    continue
                target = level[int(draw() * len(level))] if len(level) > 1 else level[0]
                attack, penalty = int(draw() * 10), seen[fighter] // 2
                empty[fighter] = attack == 0
                attack += aim[fighter] - penalty - (0 if flames[fighter] else cover[target])
                margin = attack - (int(draw() * 10) + survival[target] - worst // 2)
                if margin >= 0:
                    dealt = int(draw() * 10) + 1 + damage[fighter] - penalty + margin // 2
                    wounds[target] += max(0, dealt - armour[target])
                    if flames[fighter]:
                        burning[target] = 5
            for fighter in burning:
                wounds[fighter] += 2
            burning = {f: left - 1 for f, left in burning.items() if left > 1}
            living = [[f for f in side if wounds[f] <= 10] for side in living]
        totals[0] += bool(living[0])
        totals[1] += not (living[0] or living[1])
        totals[2] += turns
        totals[3] += half - len(living[0])
    return {name: total / trials for name, total in zip(METRICS, totals, strict=True)}
