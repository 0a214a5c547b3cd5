"""Prices from fights. The odds of a win are taken to be a power of the ratio of two forces' prices."""

import math
from collections.abc import Iterable, Sequence
from itertools import cycle, islice, pairwise

import numpy as np

from simlab._analysis.results import Floats
from simlab._balance.pricing.matchups import (
    EQUAL,
    Matchup,
    Outcome,
    even_matchups,
    head_counts,
    is_new,
    played,
)
from simlab._balance.pricing.plan import PricePlan
from simlab._output.progress import progress

_NEARLY_EQUAL = 0.1
# The rounds between the first and the last: match-ups for each entry, and the fewest in all.
_MATCHED_ROUNDS = ((1, 24), (2, 48), (5, 120))
# With more for each entry, a short table would have no even match-ups left to be checked on.
_MOST_LAPS = 6
_ROUNDS, _CHECKED = len(_MATCHED_ROUNDS) + 2, 40
_ALONE, _MIXED = (1, 1), ((2, 2), (2, 1), (1, 2))
# A force that never wins or loses this often has met no match, and only a bound on its price is known.
_A_CHANCE = 0.15
_USUAL_MISS, _USUAL_FIGHTERS = 0.15, 8
# Weak pulls keep every price finite, and the slope near that of a usual game.
_USUAL_SLOPE, _SLOPE_PULL, _PRICE_PULL = 6, 0.05, 0.0005


def fitted(plan: PricePlan) -> tuple[Floats, list[Outcome]]:
    """Prices on no particular scale, and the fights behind them. Each round is matched by the last one's."""
    count, random = len(plan.names), np.random.default_rng([plan.spec.method.seed, 0])
    order, outcomes = random.permutation(count).tolist(), list[Outcome]()
    with progress("Pricing", _ROUNDS) as advance:
        for stage in range(_ROUNDS):
            seen = {each.matchup for each in outcomes}
            if stage == 0:
                new = _one_for_one(plan, zip(order, [*order[1:], order[0]], strict=True), seen)
            elif stage < _ROUNDS - 1:
                new = _matched(plan, outcomes, stage, random)
            else:  # a designer looks first at the order of close prices
                order = np.argsort(_best_prices(outcomes, count)).tolist()
                new = _one_for_one(plan, [*pairwise(order), *zip(order, order[2:], strict=False)], seen)
            outcomes += played(plan, new, stage)
            advance(1)
    return _best_prices(outcomes, count, is_final=True), outcomes


def _one_for_one(plan: PricePlan, pairs: Iterable[tuple[int, int]], seen: set[Matchup]) -> list[Matchup]:
    matchups = ((((one, plan.size),), ((other, plan.size),)) for one, other in pairs)
    return [matchup for matchup in matchups if is_new(matchup, seen)]


def _matched(
    plan: PricePlan, outcomes: Sequence[Outcome], stage: int, random: np.random.Generator
) -> list[Matchup]:
    """Each entry against a force of about its price. One that has met no match yet is never in a mix."""
    count, seen, new = len(plan.names), {each.matchup for each in outcomes}, list[Matchup]()
    prices, has_match = _best_prices(outcomes, count), bounds(outcomes, count) == 0
    rivals = np.flatnonzero(has_match).tolist() if has_match.sum() > 1 else range(count)
    laps, fewest = _MATCHED_ROUNDS[stage - 1]
    for turn in range(min(max(count * laps, fewest), count * _MOST_LAPS)):
        lap, entry = divmod(turn, count)
        is_mixed = stage > 1 and has_match[entry] and lap % 3
        kinds = _MIXED[random.integers(len(_MIXED))] if is_mixed else _ALONE
        found = even_matchups(entry, rivals, kinds, prices, plan.size, random)
        ranked = sorted(found, key=lambda pair: max(pair[0], _NEARLY_EQUAL))
        if has_match[entry] or lap < 2:
            new += islice((matchup for _, matchup in ranked if is_new(matchup, seen)), 1)
    return new


def checked(plan: PricePlan, prices: Floats, used: Sequence[Outcome]) -> list[Outcome]:
    """Fights between forces of equal price, none of which the fit has seen. Unpriced entries are NaN."""
    random, priced = np.random.default_rng([plan.spec.method.seed, 1]), np.flatnonzero(prices > 0).tolist()
    seen, new = {each.matchup for each in used}, list[Matchup]()
    for turn, entry in enumerate(islice(cycle(random.permutation(priced).tolist()), 4 * _CHECKED)):
        kinds = _MIXED[turn % len(_MIXED)] if random.random() < 0.5 else _ALONE
        found = even_matchups(entry, priced, kinds, prices, plan.size, random)
        new += islice((matchup for gap, matchup in found if gap <= EQUAL and is_new(matchup, seen)), 1)
        if len(new) == _CHECKED:
            break
    return played(plan, new, _ROUNDS)


def bounds(outcomes: Sequence[Outcome], count: int) -> Floats:
    """For each entry: -1 if by itself it never stood a chance, 1 if it never gave one, and otherwise 0."""
    wins, loses = np.zeros((2, count), bool)
    for each in (each for each in outcomes if not each.is_mixed):
        for ((entry, _),), share in zip(each.matchup, (each.share, 1 - each.share), strict=True):
            wins[entry] |= share >= _A_CHANCE
            loses[entry] |= share <= 1 - _A_CHANCE
    return np.where(wins, 1.0 - loses, -1)


def _best_prices(outcomes: Sequence[Outcome], count: int, *, is_final: bool = False) -> Floats:
    """By logistic regression. The final fit then gives up on fights that no one set of prices explains."""
    from scipy.optimize import minimize
    from scipy.special import expit, log_expit

    decided = [each for each in outcomes if not math.isnan(each.share)]
    forces = head_counts(decided, count)
    shares = np.array([each.share for each in decided])
    weights = np.array([each.wins + each.losses for each in decided])
    # Luck evens out in a larger fight, so the same ratio of prices decides it more surely.
    sureness = np.sqrt(forces.sum(axis=(0, 2)) / _USUAL_FIGHTERS)

    def loss(point: Floats, is_robust: bool) -> tuple[float, Floats]:
        logs, slope = point[:-1], _USUAL_SLOPE * math.exp(point[-1]) * sureness
        parts = forces * np.exp(logs)
        totals = parts.sum(axis=2, keepdims=True)
        odds = slope * np.log(totals[0] / totals[1]).ravel()
        rates = expit(odds)
        if is_robust:
            misses = (rates - shares) / _USUAL_MISS
            misfit = weights @ np.log1p(misses**2)
            errors = weights * 2 * misses / (1 + misses**2) * rates * (1 - rates) / _USUAL_MISS
        else:
            misfit = -weights @ (shares * log_expit(odds) + (1 - shares) * log_expit(-odds))
            errors = weights * (rates - shares)
        by_price = (slope * errors) @ (parts[0] / totals[0] - parts[1] / totals[1])
        pulls = np.append(np.full(count, _PRICE_PULL), _SLOPE_PULL) * point
        return misfit + pulls @ point / 2, np.append(by_price, errors @ odds) + pulls

    point, limits = np.zeros(count + 1), [(-12, 12)] * count + [(-2, 2)]
    for is_robust in (False, True) if is_final else (False,):
        point = minimize(loss, point, (is_robust,), jac=True, bounds=limits, tol=1e-10).x
    return np.exp(point[:-1])
