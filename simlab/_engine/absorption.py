"""Exact time-to-kill, with no limit on turns. Chains of equal size are solved together as dense arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from simlab._engine.chain import explore
from simlab._engine.intervals import QUANTILE_SLACK, QUANTILES
from simlab._engine.states import States, spread_out
from simlab._engine.transitions import LEAST_CHANCE, Budget, supported, totals
from simlab._protocol.model import Model

_POSITION = "simlab position"
_DENSE_CELLS = 1 << 21
_MOST_DOUBLINGS = 62
_WORKING_MATRICES = 3


def time_to_kill(model: Model, starts: States, budget: Budget) -> dict[str, NDArray[np.float64]]:
    cases = starts.size
    chain = explore(model, States({**starts.columns, _POSITION: np.arange(cases)}, cases), budget)
    with budget.keeping(chain.footprint):
        turn = chain.whole_turn(budget)
    doomed = chain.doomed([turn])
    # An edge whose chance has underflowed to 0 would leave a state with no way out.
    np.maximum(turn.chance, LEAST_CHANCE, out=turn.chance)
    case = spread_out(chain.states.columns[_POSITION], chain.states.size)
    can_fail = np.bincount(case[doomed], minlength=cases) > 0

    (undecided,) = (~chain.ended & ~doomed).nonzero()
    undecided = undecided[np.argsort(case[undecided], kind="stable")]
    sizes = np.bincount(case[undecided], minlength=cases)
    first = sizes.cumsum() - sizes
    place = np.full(chain.states.size, -1)
    place[undecided] = np.arange(len(undecided)) - first[case[undecided]]
    inner = (place[turn.source] >= 0) & (place[turn.target] >= 0)
    source, target, chance = turn.source[inner], turn.target[inner], turn.chance[inner]
    exits = np.stack([turn.pull(chain.ended.astype(float)), turn.pull(doomed.astype(float))], axis=-1)

    at_once = np.where(doomed[chain.starts], np.inf, 0.0)
    figures = {name: at_once.copy() for name in ("ttk_mean", *QUANTILES)}
    figures |= {"never_killed": doomed[chain.starts].astype(float), "unfinished": np.zeros(cases)}
    for size in np.unique(sizes[sizes > 0]).tolist():
        (alike,) = (sizes == size).nonzero()
        budget.spend(len(alike) * size**3 // 300)
        for batch in np.array_split(alike, min(len(alike), len(alike) * size**2 // _DENSE_CELLS + 1)):
            budget.hold(chain.footprint + 2 * turn.footprint + _WORKING_MATRICES * 8 * len(batch) * size**2)
            slot = np.full(cases, -1)
            slot[batch] = np.arange(len(batch))
            edge_slot = slot[case[source]]
            mine = edge_slot >= 0
            cell = (edge_slot[mine] * size + place[source[mine]]) * size + place[target[mine]]
            moves = totals(cell, chance[mine], len(batch) * size**2).reshape(-1, size, size)
            members = undecided[first[batch, None] + np.arange(size)]
            with budget.keeping(chain.footprint + turn.footprint):
                solved = _solve(moves, exits[members], place[chain.starts[batch]], budget)
            for name, values in solved.items():
                figures[name][batch] = values
    figures["ttk_mean"][can_fail] = np.inf
    figures["never_killed"] = supported(figures["never_killed"], can_fail, ~doomed[chain.starts])
    return figures


def _solve(
    moves: NDArray[Any], exits: NDArray[Any], start: NDArray[Any], budget: Budget
) -> dict[str, NDArray[Any]]:
    """`moves` is [case, from, to] among undecided states; `exits` is [case, from, (killed, doomed)]."""
    cases, diagonal = np.arange(len(moves)), np.arange(moves.shape[1])
    system = -moves
    system[:, diagonal, diagonal] = 0
    # Summing the ways out avoids 1 - (nearly 1), which would lose digits when hits are rare.
    system[:, diagonal, diagonal] = exits.sum(-1) - system.sum(-1)
    solution = np.linalg.solve(system, np.concatenate([np.ones_like(exits[..., :1]), exits], axis=-1))
    turns, _, never = solution[cases, start].T
    figures = {"ttk_mean": turns, "never_killed": never}

    eventually = solution[..., 1:2]
    here = np.zeros((len(moves), 1, moves.shape[1]))
    here[cases, 0, start] = 1
    powers = [moves]
    for name, level in QUANTILES.items():
        # The level is reached once the kills still to come are no more than this.
        allowance = eventually[cases, start, 0] - (level - QUANTILE_SLACK)
        reachable = allowance > 0
        while len(powers) < _MOST_DOUBLINGS and np.any(
            reachable & ((here @ powers[-1] @ eventually).ravel() > allowance)
        ):
            budget.hold((len(powers) + 2) * moves.nbytes)
            powers.append(powers[-1] @ powers[-1])
        mass, last_short = here, np.zeros(len(moves))
        for doublings in reversed(range(len(powers))):
            later = mass @ powers[doublings]
            short = (later @ eventually).ravel() > allowance
            mass = np.where(short[:, None, None], later, mass)
            last_short += short * 2.0**doublings
        figures[name] = np.where(reachable, last_short + 1, np.inf)
    return figures
