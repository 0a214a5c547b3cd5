"""The default centennial rifle duel as a plain Python loop, written from the rules and not from simlab.

Two players with asset 12, STR, CON and agility 10, initiative 3 and luck 5 fire single quick shots from
assault rifles at short range. They are equally quick, so shots in the same phase are simultaneous.
"""

import random

STUDY = {"ruleset": "centennial", "analysis": "duel", "run": {"engine": "montecarlo"}}

MAX_TURNS = 100
PHASES = range(6)
TARGET, INITIATIVE, LUCK, AGILITY, CON, MAGAZINE = 12, 3, 5, 10, 10, 30
HEAD, CHEST, ABDOMEN = 0, 3, 4
LOCATIONS = (HEAD, 1, 2, CHEST, ABDOMEN, ABDOMEN, 5, 5, 6, 6)
CAPACITY = (10, 20, 20, 30, 20, 20, 20)


class Fighter:
    __slots__ = ("asleep", "cards", "frozen", "initiative", "out", "rounds", "wounds")

    def __init__(self):
        self.wounds = [0] * len(CAPACITY)
        self.initiative, self.rounds = INITIATIVE, MAGAZINE
        self.frozen = self.asleep = 0
        self.cards, self.out = (), False

    def draw(self, rng):
        if self.asleep:
            self.asleep -= 1
            self.cards = ()
        else:
            self.cards = rng.sample(PHASES, self.initiative + (rng.randint(1, 20) <= LUCK))

    def fires_in(self, phase):
        if self.frozen:
            self.frozen -= 1
            return False
        if phase not in self.cards:
            return False
        if not self.rounds:
            self.rounds = MAGAZINE
            return False
        self.rounds -= 1
        return True

    def shot_at(self, rng):
        roll = rng.randint(1, 20)
        if roll > TARGET:
            return
        place = rng.choice(LOCATIONS)
        damage = rng.randint(1, 6) + rng.randint(1, 6) + rng.randint(1, 6) + 3
        self.wounds[place] += damage
        wounds, capacity, crippled = self.wounds[place], CAPACITY[place], TARGET - roll >= 10
        if (crippled and place in (HEAD, CHEST, ABDOMEN)) or wounds > capacity * (1 if place == HEAD else 2):
            self.out = True
            return
        if crippled or wounds > capacity:
            self.initiative = 1
        elif 2 * wounds > capacity:
            self.initiative = min(self.initiative, INITIATIVE - 1)
        if place == HEAD and (turns := rng.randint(1, 6) + damage - CON) > 0:
            self.asleep, self.cards = max(self.asleep, turns), ()
        if damage > AGILITY:
            self.frozen, self.cards = max(self.frozen, rng.randint(1, 6) - self.initiative), ()


def duel(rng):
    """The name of the rate that this fight counts towards, and its turns if it ended."""
    attacker, defender = Fighter(), Fighter()
    for turn in range(1, MAX_TURNS + 1):
        attacker.draw(rng)
        defender.draw(rng)
        for phase in PHASES:
            attacker_fires, defender_fires = attacker.fires_in(phase), defender.fires_in(phase)
            if attacker_fires:
                defender.shot_at(rng)
            if defender_fires:
                attacker.shot_at(rng)
            if defender.out:
                return "both_dead" if attacker.out else "attacker_wins", turn
            if attacker.out:
                return "defender_wins", turn
    return "unfinished", 0


def play(trials, seed):
    rng = random.Random(seed)
    counts = dict.fromkeys(("attacker_wins", "defender_wins", "both_dead", "unfinished"), 0)
    total_turns = 0
    for _ in range(trials):
        result, turns = duel(rng)
        counts[result] += 1
        total_turns += turns
    rates = {name: count / trials for name, count in counts.items()}
    return rates | {"turns_mean": total_turns / (trials - counts["unfinished"])}
