"""Dice that are fixed by what they are for, so that two ways of playing a fight can share them."""

from bisect import bisect_right
from itertools import accumulate
from zlib import crc32

import numpy as np


class Luck:
    """A number in [0, 1) for each trial, turn, roll, fighter, action of theirs (0 or 1), and `which`.

    Fighters are numbered through both sides, and turns run on from scene to scene. The rolls are:

    | Roll | Fighter | Which |
    |---|---|---|
    | initiative, reroll 1, reroll 2... | who rolls | |
    | place | who steps into the line that orders simultaneous actions | |
    | seat | who joins a gun's crew | |
    | target | the attacker, or the medic | 0, or 1 and up for the others whom a blast catches |
    | attack, defence, ignition | the attacker | |
    | damage | the attacker | as for a target; the last is the attacker's own |
    | first aid | the medic | |
    | line | who steps into the line that settles which medic is best | |
    | rest | the patient | |

    A lot among equals counts them off in the order listed.
    """

    def __init__(self, seed, trials, fighters):
        self.seed, self.trials, self._shape, self._drawn = seed, trials, (trials, fighters, 2, fighters), {}

    def levels(self, turn, roll):
        """As [trial, fighter, action, which]."""
        if (turn, roll) not in self._drawn:
            generator = np.random.default_rng([self.seed, turn, crc32(roll.encode())])
            self._drawn[turn, roll] = generator.random(self._shape)
        return self._drawn[turn, roll]


def face(die, level):
    return die.values[bisect_right(list(accumulate(die.weights)), level * die.ways)]
