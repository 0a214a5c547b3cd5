"""One attack on the plain-Python table."""

import math
from collections import namedtuple

from tests.rulesets.centennial.by_hand_sheets import D10_PLACES, PLACES, SERIOUS

BAND_ENDS = {"short": 1, "medium": 2, "long": 4, "extreme": 8}
SHORT, MEDIUM, LONG, EXTREME = range(4)
AVERAGE, DIFFICULT, FORMIDABLE, IMPOSSIBLE = range(1, 5)
Result = namedtuple("Result", "succeeds critical cripples")


def task(face, target, rules, fails_on=20):
    succeeds = face == 1 or face <= min(target, fails_on - 1)
    margin = (target if rules.critical_from == "target" else min(target, fails_on - 1)) - face
    return Result(succeeds, succeeds and margin >= 10, succeeds and (margin >= 10 or face == 1))


def target_of(asset, level):
    return asset * 4 // 2 ** min(max(level, 0), IMPOSSIBLE)


def band_of(gap, reach):
    return next((band for band, end in enumerate(BAND_ENDS.values()) if gap <= end * reach), None)


def in_range(me, gap):
    if me.close:
        return gap <= 2
    if me.shoots and me.movement in ("crawl", "run"):
        return False
    if me.arm.dice == "buckshot":
        return gap <= 2 * me.reach
    return gap <= 8 * (me.reach + 15 * (me.scope and me.takes_aim))


class Attack:
    """`me` and `target` are the two fighters as they were when the attack was declared."""

    def __init__(self, fight, attacker, standing, gap, seen):
        self.fight, self.rules, self.gap, self.seen = fight, fight.rules, gap, seen
        self.attacker, self.me = attacker, seen[attacker]
        self.victim, *self.others = standing
        self.target, self.panics, self.down, self.stun = seen[self.victim], [], False, 0

    def roll(self, purpose, sides, *shot, count=1):
        address = self.fight.turn, self.fight.phase, self.me.number, self.victim.number, purpose, *shot
        return self.fight.dice(address, sides, count) if count else 0

    def resolve(self):
        """Gives the panic rolls that it causes."""
        if self.me.arm.concussion and not self.me.close:
            self.explode()
        else:
            getattr(self, self.me.attack.replace(" ", "_"))()
        self.turn_to(None)
        return self.panics

    def turn_to(self, victim):
        """Done with one victim: a knockdown or a stun takes the rest of its turn."""
        last = self.victim
        if self.down:
            self.panics.append((last, self.roll("panic", 6)))
        if self.down or self.stun:
            last.asleep, last.cards, last.doing = max(last.asleep, self.stun), 0, None
            last.has_card = last.aiming = last.running = False
        self.victim, self.down, self.stun = victim, False, 0

    def to_hit(self, target, shot=0):
        return task(
            self.roll("to hit", 20, shot), target, self.rules, self.me.misses_on if self.me.shoots else 20
        )

    def locate(self, shot=0):
        return D10_PLACES[self.roll("location", 10, shot) - 1]

    def land(self, place, damage, cripples=False, through=True, shot=0):
        victim, rules = self.victim, self.rules
        victim.wound(place, damage, self.me.lethal)
        player = (self.me if rules.cripple == "player attacks" else victim).player
        if cripples and player and (through or rules.cripple_through_armour):
            victim.hurt = SERIOUS
            if place in ("head", "chest", "abdomen"):
                victim.out, victim.dead = True, victim.dead or self.me.lethal
        if place == "head" and damage:
            self.stun = max(self.stun, self.roll("stun", 6, shot) + damage - victim.constitution)
        self.down |= damage > victim.agility

    def armed_blow(self, place, dice, bonus, result):
        absorbed = 2 * self.victim.rating(place)
        rolled = self.roll("damage", 6, 0, count=dice) if 6 * dice + bonus > absorbed else 0
        damage = max(rolled + bonus - absorbed, 0)
        self.land(place, damage, result.cripples, damage > 0)

    def strike(self):
        me, target = self.me, self.target
        result = self.to_hit(target_of(me.melee_asset, FORMIDABLE if me.aimed else DIFFICULT))
        if not result.succeeds:
            return
        if target.blocks and not (target.owes or target.still or target.sleeping or target.asleep):
            asset = target.melee_asset if target.block_asset is None else target.block_asset
            block = task(self.roll("defence", 20), target_of(asset, FORMIDABLE), self.rules)
            self.victim.owes |= not block.critical
            if block.succeeds:
                return
        place = (me.location or "head") if me.aimed else self.locate()
        if me.arm.action == "melee":
            extra = me.skill * me.might // 10 if me.speciality == me.weapon else 0
            self.armed_blow(place, me.arm.dice, me.might * me.arm.strength_percent // 100 + extra, result)
        else:
            stopped = min(me.punch, target.rating(place))
            self.land(place, me.punch - stopped, result.cripples, stopped < me.punch)
            if stopped >= 2:
                self.attacker.wound("right arm", stopped // 2)

    def grapple(self, level=DIFFICULT):
        result = self.to_hit(target_of(self.me.asset, level))
        self.victim.control += self.me.punch * result.succeeds
        self.victim.out |= self.victim.control >= self.target.might
        return result

    def strangle(self):
        garotte = self.me.weapon == "garotte"
        if (result := self.grapple(FORMIDABLE if garotte else DIFFICULT)).succeeds:
            self.land("head", self.me.punch * (2 if garotte else 1), result.cripples)

    def diving_blow(self):
        if not task(self.roll("defence", 20), self.target.agility, self.rules).succeeds:
            self.land(self.locate(), self.me.punch)
            self.down |= self.roll("shove", 6, 0) + 2 * self.me.constitution > self.target.might

    def throw_target(self, bonus=0):
        doublings = math.ceil(math.log2(max(self.gap / self.me.reach, 1)))
        return target_of(self.me.asset + bonus, DIFFICULT + doublings)

    def throw(self):
        me = self.me
        if (result := self.to_hit(self.throw_target())).succeeds:
            knife = me.weapon == "knife"
            self.armed_blow(self.locate(), int(knife), me.might // 3 + (0 if knife else me.arm.kg), result)

    def gun_asset(self, bonus=0):
        me = self.me
        skill = me.skill + bonus
        rides = me.platform == "saddle" and me.riding is not None
        return me.asset - me.skill + (min(skill, me.riding) if rides else skill)

    def excess_recoil(self):
        me = self.me
        each = me.arm.burst_recoil if me.bursts else me.arm.recoil
        each -= me.two_handed and me.steady and me.weapon in ("9mm pistol", "magnum revolver")
        braced = {"walk": me.might - max(me.might // 10, 1), "trot": me.might // 2}.get(me.movement, me.might)
        return max(each * me.pulls - braced, 0)

    def hindrances(self):
        target = self.seen[self.victim]
        fast = target.running or (target.movement == "run" if target.speed is None else target.speed >= 30)
        obscured = bool(target.cover or (target.sheltered and target.shelter == "cover"))
        return fast + obscured + (self.me.platform == "vehicle")

    def shot_target(self, aimed, bonus=0):
        """None beyond reach."""
        me, scoped = self.me, aimed and self.me.scope
        band = band_of(self.gap, me.reach + 15 * scoped)
        if band is None:
            return None
        level = AVERAGE + (min(band, LONG) if scoped else band)
        level += (-1 if self.rules.aim == "as written" else 0) if aimed else 1
        level += self.hindrances()
        if self.rules.recoil_from == "asset":
            return target_of(self.gun_asset(bonus) - self.excess_recoil(), level)
        return target_of(self.gun_asset(bonus), level) - self.excess_recoil()

    def pierce(self, shot, dice, bonus, band, cripples=False, place=None):
        place = place or self.locate(shot)
        figures, rating = self.me.arm.penetration.split("-"), self.victim.rating(place)
        figure = figures[min(max(band - MEDIUM, 0), len(figures) - 1)]
        through = max(dice - rating * (dice if figure == "Nil" else int(figure)), 0)
        damage = self.roll("damage", 6, shot, count=through) + bonus * through + dice - through
        self.land(place, damage, cripples, through > 0, shot)

    def bullets(self):
        """The band, whether they are pellets, and the dice of each."""
        me, band = self.me, band_of(self.gap, self.me.reach)
        band = EXTREME if band is None else band
        pellets = me.arm.dice == "buckshot" and band == MEDIUM
        dice = 1 if pellets else 9 if me.arm.dice == "buckshot" else me.arm.dice
        return band, pellets, dice

    def fire(self):
        me, (band, pellets, dice) = self.me, self.bullets()
        if me.bursts or pellets:
            rounds = me.arm.action if me.bursts else 10
            least, loss = {3: (1, 1), 5: (1, 2), 10: (2, 3)}[rounds]
            bands = band + (self.hindrances() if self.rules.burst_hindrance == "costs dice" else 0)
            kept = max(rounds - bands * loss - least * self.excess_recoil(), least)
            missed = self.spray(me.pulls * kept * (7 if me.bursts and pellets else 1), dice, band)
            strays = missed // 2
            if self.others and self.fight.spacing <= 4:
                self.turn_to(self.others[0])
                self.gap = self.fight.gap(me, self.seen[self.victim])
                band, pellets, dice = self.bullets()
                if in_range(me, self.gap) and (me.bursts or pellets):
                    strays = self.spray(strays, dice, band)
            self.attacker.zone += strays if self.fight.crossing else 0
            return
        most_aimed = (3 if me.laser and self.gap <= 40 else 1) if me.takes_aim else 0
        for number in range(me.pulls):
            aimed = number < most_aimed
            shot = number if aimed else 100 + number - most_aimed
            target = self.shot_target(aimed)
            if target is not None and (result := self.to_hit(target, shot)).succeeds:
                self.pierce(shot, dice, 1, band, result.cripples, me.location if aimed else None)

    def spray(self, bullets, dice, band):
        """Gives how many miss."""
        halvings = self.hindrances() if self.rules.burst_hindrance == "halves the target" else 0
        results = [
            self.to_hit(target_of(self.gun_asset(), IMPOSSIBLE) >> halvings, shot) for shot in range(bullets)
        ]
        for shot, result in enumerate(results):
            if result.succeeds:
                self.pierce(shot, dice, 1, band, result.cripples)
        return sum(not result.succeeds for result in results)

    def scatter(self):
        me, bonus, indirect = self.me, 2 * self.me.ranged_in, self.me.attack == "indirect fire"
        if indirect:
            target = target_of(self.gun_asset(bonus), IMPOSSIBLE)
        else:
            target = self.shot_target(me.takes_aim, bonus) if me.shoots else self.throw_target(bonus)
        if task(self.roll("delivery", 20), target, self.rules, me.misses_on if me.shoots else 20).succeeds:
            return 0
        return self.roll("drift", 20) * (2.5 if indirect else 1)

    def off_by(self, drift, gap):
        return min(drift * (2 if gap > 2 * self.me.reach else 1), gap / 2)

    def explode(self):
        drift = self.scatter()
        self.blast(self.off_by(drift, self.gap))
        for other in self.others:
            if in_range(self.me, gap := self.fight.gap(self.me, self.seen[other])):
                self.turn_to(other)
                self.blast(math.hypot(self.off_by(drift, gap), self.fight.spacing))

    def blast(self, metres):
        arm, victim, then = self.me.arm, self.victim, self.seen[self.victim]
        prone = then.prone or (then.sheltered and then.shelter == "prone")
        share = self.roll("concussion", 6, count=arm.concussion) // 2 ** (int(metres // 10) + prone) // 7
        for place in PLACES:
            victim.wound(place, share)
        self.down = 7 * share > victim.agility
        self.stun = max(self.roll("shock", 6) + share - victim.constitution, 0) if share else 0
        if arm.burst_radius and metres <= 2 * arm.burst_radius:
            faces, dice = (3, 2) if metres <= arm.burst_radius else (2, 1)
            face = self.roll("fragments", 10)
            for shot in range(self.roll("fragment count", 6) if face <= faces else face <= 2 * faces):
                self.pierce(shot, dice, 0, SHORT)


class Crossing(Attack):
    """The dice in a shooter's danger zone, against a runner."""

    def __init__(self, fight, shooter, runner, gap, seen, strays):
        super().__init__(fight, shooter, runner, gap, seen)
        self.strays = strays

    def roll(self, purpose, sides, *shot, count=1):
        return super().roll(f"zone {purpose}", sides, *shot, count=count)

    def fire(self):
        band, _, dice = self.bullets()
        self.spray(self.strays, dice, band)
