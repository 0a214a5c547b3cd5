"""How often equal points make an even fight: python -m tests.benchmarks.prices [GAME[:TABLE] ...]

The match-ups are drawn here, with any 2 to 8 fighters a side, and none was used in the fit. Each is played
from both sides in every situation.
"""

import random
import sys
import time

import numpy as np

import simlab
from simlab._balance.pricing.prices import EVEN, prices_of
from simlab._study.loading import load

STARTERS = ("d20", "step-dice", "pool", "2d6", "percentile", "wargame")


def fresh_matchups(prices, count):
    """Up to half are of one entry against another, and the rest are mixed."""
    draw, names = random.Random(1), prices.plan.names
    points = {names.index(entry.name): entry.price for entry in prices.entries if entry.price > 0}
    seen, found = {each.matchup for each in prices.fitted_to}, []

    def force(kinds):
        bodies = draw.choices(draw.sample(list(points), kinds), k=draw.randint(2, 8))
        return tuple((entry, bodies.count(entry)) for entry in sorted(set(bodies)))

    for kinds, most in ((1, count // 2), (2, count)):
        for _ in range(20_000):
            one, other = force(kinds), force(kinds)
            ratio = np.divide(*(sum(points[entry] * n for entry, n in side) for side in (one, other)))
            is_new = one != other and not {(one, other), (other, one)} & seen
            if abs(ratio - 1) <= 0.02 and is_new and len(found) < most:
                seen.add((one, other))
                found.append((one, other))
    return found


def fresh_shares(prices, count, fights=4000):
    """Each match-up, and its first force's share of the decided fights."""
    plan, matchups = prices.plan, fresh_matchups(prices, count)
    rows = [
        {key.written: value for key, value in ground.scene.items()}
        | {
            side: [{**ground.fighter, plan.key: plan.names[entry], "count": n} for entry, n in force]
            for side, force in zip(sides, matchup, strict=True)
        }
        for matchup in matchups
        for ground in plan.grounds
        for sides in (("red", "blue"), ("blue", "red"))
    ]
    study = {"ruleset": plan.spec.ruleset, "analysis": "skirmish", "sweep": {"scenario": rows}}
    frame = simlab.run(study, trials=fights // 2 // len(plan.grounds), seed=99)
    rates = frame[["red_wins", "blue_wins"]].to_numpy().reshape(len(matchups), -1, 2, 2)
    weights = np.array([ground.weight for ground in plan.grounds])
    wins, losses = ((rates[:, :, 0, at] + rates[:, :, 1, 1 - at]) @ weights for at in (0, 1))
    return list(zip(matchups, wins / (wins + losses), strict=True))


def main(asked):
    print("| Game | Table | CPU seconds | Its own check | Fresh, one kind a side | Fresh, mixed |")
    for each in asked or ["ruins", "centennial", *STARTERS, *(f"{name}:profiles" for name in STARTERS)]:
        game, _, table = each.partition(":")
        start = time.process_time()
        prices = prices_of(load({"game" if game in STARTERS else "ruleset": game}), table=table or None)
        cells = [game, prices.plan.table, f"{time.process_time() - start:.0f}"]
        cells.append(f"{len(prices.even)} of {len(prices.checks)}")
        shares = fresh_shares(prices, 40)
        for is_mixed in (False, True):
            own = [share for forces, share in shares if (max(map(len, forces)) > 1) == is_mixed]
            cells.append(f"{sum(EVEN[0] <= share <= EVEN[1] for share in own)} of {len(own)}")
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
