"""Fights as a plain loop over one trial, written from the rules and sharing no code with simlab."""

import math
import random
from collections import Counter
from types import SimpleNamespace

GUNS = {  # rate of fire, dice, penetration to medium range, bulk, magazine, recoil, burst recoil, range
    "9mm pistol": (0, 1, None, 1, 15, 3, 0, 12),
    "magnum revolver": (0, 2, 1, 1, 6, 3, 0, 12),
    "smg": (5, 2, 1, 3, 32, 2, 5, 30),
    "assault rifle": (3, 3, 1, 5, 30, 3, 5, 55),
}
BULK = {"axe": 3, "unarmed": 0, "fragmentation grenade": 0} | {name: gun[3] for name, gun in GUNS.items()}
PLACES = ["head", "right arm", "left arm", "chest", *["abdomen"] * 2, *["right leg"] * 2, *["left leg"] * 2]
USUAL = {
    "asset": 12,
    "strength": 10,
    "constitution": 10,
    "agility": 10,
    "initiative": 3,
    "luck": 5,
    "weapon": "assault rifle",
    "armour": "none",
    "player": True,
    "shots": 1,
    "bursts": 0,
    **dict.fromkeys(("aimed", "surprised", "repeats", "blocks", "escapes", "attack"), False),
    "shelter": "prone",
}


class Fighter(SimpleNamespace):
    def __init__(self, sheet, side):
        super().__init__(**USUAL | sheet, side=side, wounds=Counter(), cards=(), doing=None)
        self.rounds = GUNS[self.weapon][4] if self.weapon in GUNS else None
        self.hurt = self.frozen = self.asleep = self.metres = self.control = 0
        self.out = self.dead = self.aiming = self.still = self.owes = self.stopped = False
        self.running = self.sheltered = self.thrown = self.sleeping = False

    def wits(self):
        return max(self.initiative - (0, 1, 3)[self.hurt], 1)

    def might(self):
        return max(self.strength // 2, 1) if self.hurt == 2 else self.strength

    def punch(self):
        return max(self.might() * (self.asset // 2) // 10, 1)

    def rating(self, place):
        return int(self.armour == "vest" and place in ("chest", "abdomen"))

    def wound(self, place, damage):
        self.wounds[place] += damage
        if not self.player:
            self.hurt = max(self.hurt, 2 * (self.wounds.total() >= 20))
            self.dead |= self.wounds.total() >= 40
        else:
            times = {"head": 0, "chest": 1}.get(place, 1), {"chest": 2}.get(place, 1)
            share = self.wounds[place] / (times[0] * self.strength + times[1] * self.constitution)
            self.hurt = max(self.hurt, (share > 0.5) + (share > 1))
            self.out |= share > (1 if place == "head" else 2)
            self.dead |= place == "head" and share > 2
        self.out |= self.dead


class Fight:
    def __init__(self, rng, sides, metres, spacing=5, focus=False):
        self.rng, self.metres, self.spacing, self.focus = rng, metres, spacing, focus
        self.sides = [[Fighter(sheet, side) for sheet in squad] for side, squad in enumerate(sides)]
        self.all = self.sides[0] + self.sides[1]

    def d(self, sides, count=1):
        return sum(self.rng.randint(1, sides) for _ in range(count))

    def task(self, target, highest=19):
        """Whether it succeeds, and whether on a critical or a natural 1."""
        face = self.d(20)
        return face == 1 or face <= min(target, highest), face == 1 or target - face >= 10

    def play(self):
        for turn in range(1, 101):
            for each in self.all:
                each.sleeping, each.asleep = each.asleep > 0, max(each.asleep - 1, 0)
                count = min(each.wits() + (each.luck > 0 and self.task(each.luck)[0]), 6)
                each.cards = () if each.sleeping else self.rng.sample(range(6), count)
                if turn == 1 and each.surprised:
                    each.frozen = max(self.d(6) - each.wits(), 0)
            for phase in range(6):
                for each in self.all:
                    each.sheltered |= each.still and each.frozen > 0
                    each.still, each.frozen = each.frozen > 0, max(each.frozen - 1, 0)
                for speed in sorted({f.agility - BULK[f.weapon] for f in self.all}, reverse=True):
                    moment = [f for f in self.all if f.agility - BULK[f.weapon] == speed]
                    seen = {id(f): SimpleNamespace(**vars(f), might=f.might()) for f in self.all}
                    for attack in [self.choose(f, phase, seen) for f in moment]:
                        if attack:
                            self.attack(*attack, seen)
            if any(all(f.out for f in side) for side in self.sides):
                return turn
        return None

    def choose(self, me, phase, seen):
        enemies = self.sides[1 - me.side]
        first = 0 if self.focus else [id(f) for f in self.sides[me.side]].index(id(me)) % len(enemies)
        standing = [f for f in enemies[first:] + enemies[:first] if not f.out]
        if me.out or not standing:
            return None
        gap = max(self.metres - me.metres - seen[id(standing[0])].metres, 0)
        need = (GUNS[me.weapon][0] if me.bursts else 1) if me.weapon in GUNS else 0
        if me.escapes and me.control:
            wish = "escape"
        elif me.weapon in ("axe", "unarmed") and gap > 2:
            wish = "run"
        elif need and me.rounds < need:
            wish = "reload"
        else:
            wish = "aim" if me.aimed and not me.aiming else "attack"
        if me.doing and me.doing != wish:
            me.doing, me.stopped = None, True
        if me.still or not (me.doing or phase in me.cards):
            return None
        me.running = False
        if me.stopped:
            me.stopped, me.sheltered = False, True
            return None
        if me.owes:
            me.owes = False
            return None
        me.doing = wish if me.repeats and wish in ("run", "attack") and not me.aimed else None
        me.aiming = wish == "aim"
        me.sheltered &= wish not in ("run", "attack")
        if wish == "run":
            me.metres, me.running = me.metres + 30, True
        elif wish == "reload":
            me.rounds = GUNS[me.weapon][4]
        elif wish == "escape" and self.task(me.asset)[0]:
            me.control = max(me.control - me.punch(), 0)
        return (me, standing, gap, me.punch()) if wish == "attack" else None

    def attack(self, me, standing, gap, punch, seen):
        target, might = standing[0], seen[id(me)].might
        then = seen[id(target)]
        if me.weapon in GUNS:
            self.shoot(me, standing, gap, might, then)
        elif me.weapon == "fragmentation grenade":
            self.grenade(me, standing, gap, might, seen)
        elif (rolled := self.task(me.asset))[0]:
            if me.attack == "grapple":
                target.control += punch
                target.out |= target.control >= then.might
                return
            if target.blocks and not (then.owes or then.still or then.sleeping or then.asleep):
                face = self.d(20)
                target.owes |= target.asset // 2 - face < 10
                if face == 1 or face <= min(target.asset // 2, 19):
                    return
            place = self.rng.choice(PLACES)
            blow = self.d(6) + might - target.rating(place) if me.weapon == "axe" else punch
            self.land(target, [(place, max(blow - target.rating(place), 0), rolled[1] and me.player)])

    def shoot(self, me, standing, gap, might, then):
        rate, dice, penetration, _, _, recoil, burst_recoil, reach = GUNS[me.weapon]
        band = int(gap > reach)
        assert gap <= 2 * reach
        pulls = min(me.bursts, me.rounds // rate) if me.bursts else min(me.shots, me.rounds)
        me.rounds -= pulls * (rate if me.bursts else 1)
        excess = max(pulls * (burst_recoil if me.bursts else recoil) - might, 0)
        if me.bursts:
            targets = [me.asset // 4] * (pulls * max(rate - band * {3: 1, 5: 2}[rate] - excess, 1))
        else:
            harder = band + then.running + (then.sheltered and then.shelter == "cover")
            levels = [min(harder + (0 if me.aimed and not shot else 2), 4) for shot in range(pulls)]
            targets = [me.asset * 4 // 2**level - excess for level in levels]
        for victim in standing[: 2 if me.bursts and self.spacing <= 4 else 1]:
            hits = [rolled for rolled in (self.task(target, 16) for target in targets) if rolled[0]]
            self.land(
                victim, [(*self.pierce(victim, dice, 1, penetration), c and me.player) for _, c in hits]
            )
            targets = targets[: (len(targets) - len(hits)) // 2]

    def pierce(self, victim, dice, bonus, penetration):
        place = self.rng.choice(PLACES)
        stopped = min(dice, victim.rating(place) * (penetration or dice))
        return place, self.d(6, dice - stopped) + bonus * (dice - stopped) + stopped

    def grenade(self, me, standing, gap, might, seen):
        doublings = max(math.ceil(math.log2(gap / (4 * might))), 0)
        assert doublings < 2
        off = 0 if self.task((me.asset + 2 * me.thrown) // 2**doublings)[0] else min(self.d(20), gap / 2)
        me.thrown = True
        for victim in standing:
            if victim is not standing[0] and seen[id(victim)].out:
                continue
            metres = off if victim is standing[0] else math.hypot(off, self.spacing)
            prone = seen[id(victim)].sheltered and victim.shelter == "prone"
            share = self.d(6, 3) // 2 ** (int(metres // 10) + prone) // 7
            many, dice = (3, 2) if metres <= 12 else (2, 1) if metres <= 24 else (0, 0)
            face = self.d(10)
            count = self.d(6) if face <= many else int(face <= 2 * many)
            hits = [(place, share, False) for place in dict.fromkeys(PLACES)]
            hits += [(*self.pierce(victim, dice, 0, 1), False) for _ in range(count)]
            self.land(victim, hits, 7 * share > victim.agility)

    def land(self, victim, hits, down=False):
        stun = 0
        for place, damage, cripples in hits:
            victim.wound(place, damage)
            if cripples:
                victim.hurt = 2
                if place in ("head", "chest", "abdomen"):
                    victim.out = victim.dead = True
            if place == "head" and damage:
                stun = max(stun, self.d(6) + damage - victim.constitution)
            down |= damage > victim.agility
        if down:
            victim.frozen = max(victim.frozen, self.d(6) - victim.wits())
        if down or stun:
            victim.asleep, victim.cards, victim.doing = max(victim.asleep, stun), (), None
            victim.aiming = victim.running = False


def outcomes(trials, *setting, **options):
    """For each metric, its value in each trial."""
    rng, found = random.Random(1), []
    for _ in range(trials):
        fight = Fight(rng, *setting, **options)
        turns = fight.play()
        red, blue = (all(f.out for f in side) for side in fight.sides)
        result = {"red_wins": blue and not red, "blue_wins": red and not blue, "both_dead": red and blue}
        for name, side in zip(("red", "blue"), fight.sides, strict=True):
            result[f"{name}_deaths"] = sum(f.out for f in side)
            result[f"{name}_fatalities"] = sum(f.dead for f in side)
        found.append(result | {"turns_mean": turns})
    return {name: [each[name] for each in found if each[name] is not None] for name in found[0]}
