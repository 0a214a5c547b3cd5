"""How often equal points make an even fight: python -m tests.benchmarks.prices [--best] [GAME[:TABLE] ...]

The match-ups are drawn here, with any 2 to 8 fighters a side, and none was used in the fit. Each is played
from both sides in every situation. With --best, thousands are played, to see if other prices would do better.
"""

import random
import sys
import time
from dataclasses import replace

import numpy as np

import simlab
from simlab._balance.pricing.matchups import EQUAL, head_counts, played
from simlab._balance.pricing.prices import EVEN, prices_of
from simlab._study.loading import load

STARTERS = ("d20", "step-dice", "pool", "2d6", "percentile", "wargame")
NEAR, LISTS, LOOSE = 0.12, 50_000, 0.05


def fresh_matchups(prices, count, within=EQUAL, listed=None, used=()):
    """Up to half are of one entry against another, and the rest are mixed. `listed` replaces the prices."""
    draw, names = random.Random(1), prices.plan.names
    points = {names.index(entry.name): entry.price for entry in prices.entries if entry.price > 0}
    points = points if listed is None else {entry: listed[entry] for entry in points}
    seen, found = {each.matchup for each in (*prices.fitted_to, *used)}, []

    def force(kinds):
        bodies = draw.choices(draw.sample(list(points), kinds), k=draw.randint(2, 8))
        return tuple((entry, bodies.count(entry)) for entry in sorted(set(bodies)))

    for kinds, most in ((1, count // 2), (2, count)):
        for _ in range(20_000):
            one, other = force(kinds), force(kinds)
            ratio = np.divide(*(sum(points[entry] * n for entry, n in side) for side in (one, other)))
            is_new = one != other and not {(one, other), (other, one)} & seen
            if abs(np.log(ratio)) <= within and is_new and len(found) < most:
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


def checked(prices):
    shares, cells = fresh_shares(prices, 40), [f"{len(prices.even)} of {len(prices.checks)}"]
    for is_mixed in (False, True):
        own = [share for forces, share in shares if (max(map(len, forces)) > 1) == is_mixed]
        cells.append(f"{sum(EVEN[0] <= share <= EVEN[1] for share in own)} of {len(own)}")
    return cells


def searched(prices):
    """Every list with each price NEAR the fitted one finds its equal forces among the first match-ups.

    They flatter the list that they choose, so it is scored on others, as the fitted list is.
    """
    plan, points = prices.plan, {entry.name: entry.price for entry in prices.entries}
    plan = replace(plan, spec=plan.spec.with_options(trials=1000))
    own = np.nan_to_num([points[name] for name in plan.names])

    def fought(matchups):
        matchups.sort(
            key=lambda sides: sorted(sum(n for _, n in side) for side in sides)
        )  # a size is a model
        batches = range(0, len(matchups), 100)
        outcomes = [each for at in batches for each in played(plan, matchups[at : at + 100], 99 + at)]
        shares = np.array([each.share for each in outcomes])
        return outcomes, shares, (EVEN[0] <= shares) & (shares <= EVEN[1])

    def gaps(listed):
        return np.log(np.divide(*(forces @ listed)))

    def score(listed):
        return is_even[abs(gaps(listed)) <= EQUAL].mean()

    outcomes, shares, is_even = fought(fresh_matchups(prices, 3000, 2 * NEAR + EQUAL))
    forces = head_counts(outcomes, len(own))
    best = max(own * np.exp(np.random.default_rng(1).uniform(-NEAR, NEAR, (LISTS, len(own)))), key=score)
    dearer = np.where(gaps(own) > 0, shares, 1 - shares)[abs(abs(gaps(own)) - np.log(1.1)) <= EQUAL]
    afresh = [
        fought(fresh_matchups(prices, 400, within, listed, outcomes))[2].mean()
        for within in (EQUAL, LOOSE)
        for listed in (own, best)
    ]
    return [f"{each:.0%}" for each in (np.median(dearer), *afresh)]


def main(asked):
    measure, headings = checked, "Its own check | Fresh, one kind a side | Fresh, mixed"
    games = ["ruins", "centennial", *STARTERS, *(profiles := [f"{name}:profiles" for name in STARTERS])]
    if asked[:1] == ["--best"]:
        measure, headings = (
            searched,
            "10% more points win | Within 2%: fitted | best | Within 5%: fitted | best",
        )
        games, asked = profiles, asked[1:]
    print(f"| Game | Table | CPU seconds | {headings} |")
    for each in asked or games:
        game, _, table = each.partition(":")
        start = time.process_time()
        prices = prices_of(load({"game" if game in STARTERS else "ruleset": game}), table=table or None)
        cells = [game, prices.plan.table, f"{time.process_time() - start:.0f}", *measure(prices)]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
