"""Fights that show that no prices can be right, as with rock, paper and scissors."""

from collections.abc import Sequence

import numpy as np

from simlab._balance.pricing.matchups import Outcome, head_counts

# Tried in turn, for the plainest case. Below the last, luck could make an even fight look won.
_CLEAR_WINS = (0.95, 0.85, 0.75)
_FEWEST_DECIDED = 0.5


def cycle_in(outcomes: Sequence[Outcome], count: int) -> list[Outcome]:
    """Clear wins, each with its winner first, in which no prices make every winner dearer than its loser.

    Such prices exist unless some weighted sum of the winners has no more of any entry than that of the
    losers (Ville's theorem). A linear program finds the weights, and the fights are those that have one.
    """
    from scipy.optimize import linprog

    decided = [each for each in outcomes if each.wins + each.losses >= _FEWEST_DECIDED]
    wins = [each if each.share > 0.5 else each.turned for each in decided]
    for least in _CLEAR_WINS:
        if not (clear := [each for each in wins if each.share >= least]):
            continue
        winners, losers = head_counts(clear, count)
        # Forces of few kinds are the easiest to read.
        kinds = [sum(map(len, each.matchup)) ** 2 for each in clear]
        found = linprog(kinds, (winners - losers).T, np.zeros(count), np.ones((1, len(clear))), [1])
        if found.success and found.x is not None:
            return [each for each, weight in zip(clear, found.x, strict=True) if weight > 1e-9]
    return []
