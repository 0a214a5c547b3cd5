"""Best play on random mazes, against a plain recursion in fractions."""

from fractions import Fraction
from functools import cache

import numpy as np
import pytest

from simlab._engine import best_play
from simlab._protocol.stages import Choice
from simlab.plugin import Clock, Model, Rate, Stage
from tests.engine.toys import D2, row_of

ROOMS, LOOPING = 40, 4
WON, LOST = ROOMS, ROOMS + 1


def maze(seed):
    """For each half of a turn: where each room's choices are open, and its doors as [first, second, face].

    Only the first few rooms lead backwards, so the worth of the others is soon final.
    """
    luck, rooms = np.random.default_rng(seed), np.arange(ROOMS + 2)
    is_open = (luck.random((2, 2, ROOMS + 2)) < 0.7) & (rooms < ROOMS)
    doors = rooms[:, None, None, None] + luck.integers(1, 12, (2, ROOMS + 2, 2, 2, 2))
    doors[:, :LOOPING, :, :, 0] = luck.integers(0, LOOPING, (2, LOOPING, 2, 2))
    doors = np.where(doors >= ROOMS, WON + doors % 2, doors)
    doors[:, WON], doors[:, LOST] = WON, LOST
    return is_open, doors


def model_of(is_open, doors):
    def half(number):
        def move(state, face):
            answers = (state[name].astype(int) for name in ("first", "second"))
            return {"room": doors[number][state["room"], *answers, face - 1]}

        for name, rooms in zip(("first", "second"), is_open[number], strict=True):
            yield Choice(name, name, lambda state, rooms=rooms: rooms[state["room"]], lambda state: {})
        yield Stage("move", move, {"face": D2}, forget=("first", "second"))

    def has_won(state):
        return state["room"] == WON

    metrics = [Rate("wins", has_won), Clock.FIGHT]
    return Model([*half(0), *half(1)], metrics, {"room": 0}, until=lambda s: s["room"] >= ROOMS, goal=has_won)


def by_recursion(is_open, doors, turns):
    """The chances of winning and of not finishing. Of equal answers, no comes first."""

    @cache
    def chances(room, halves_left):
        if room >= ROOMS or not halves_left:
            return Fraction(room == WON), Fraction(room < ROOMS)
        half, found = halves_left % 2, []
        for first in range(1 + is_open[half, 0, room]):
            for second in range(1 + is_open[half, 1, room]):
                after = [chances(int(door), halves_left - 1) for door in doors[half, room, first, second]]
                found.append(tuple(sum(each) / 2 for each in zip(*after, strict=True)))
        return max(found, key=lambda pair: pair[0])

    return chances(0, 2 * turns)


@pytest.mark.parametrize("turns", [2, 5, 12])
@pytest.mark.parametrize("seed", range(12))
def test_best_play_is_the_best_for_the_turns_that_are_left(seed, turns, monkeypatch):
    monkeypatch.setattr(best_play, "_WORTH_NARROWING", 1)
    row = row_of(model_of(*maze(seed)), max_turns=turns)
    wins, unfinished = by_recursion(*maze(seed), turns)
    assert row.wins == pytest.approx(float(wins), abs=1e-13)
    assert row.unfinished == pytest.approx(float(unfinished), abs=1e-13)
