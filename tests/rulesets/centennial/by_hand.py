"""A fight as a plain loop over one trial, written from the rules and sharing no code with simlab.

`dice(address, sides, count)` gives the sum of some dice. An address says what they are rolled for:

    (turn, phase, fighter, roll)                  lot (turn 0), luck and surprise (phase 0), card, fear,
                                                  escape, charge
    (turn, phase, attacker, victim, roll)         defence, panic, delivery, drift, concussion, shock,
                                                  fragments, fragment count
    (turn, phase, attacker, victim, roll, shot)   to hit, location, damage, stun, shove

Fighters are numbered from 0, red's first, and so are an attack's shots or fragments. Quick shots start at
100. The rolls of a danger zone against a runner have "zone " before their names.
"""

from copy import copy
from types import SimpleNamespace

from tests.rulesets.centennial.by_hand_attacks import BAND_ENDS, Attack, Crossing, in_range, target_of, task
from tests.rulesets.centennial.by_hand_sheets import RULES, Fighter

PHASES = range(1, 7)
RUN = 30
LEVELS = ["easy", "average", "difficult", "formidable", "impossible"]


class Fight:
    def __init__(
        self, dice, red, blue, rules=(), range="short", spacing=5, targeting="spread", crossing=False
    ):
        self.dice, self.spacing, self.focus = dice, spacing, targeting == "focus"
        self.crossing = crossing
        self.rules = SimpleNamespace(**RULES | dict(rules))
        sheets = [(side, sheet) for side, squad in enumerate((red, blue)) for sheet in squad]
        self.all = [Fighter(number, *sheet, self.rules) for number, sheet in enumerate(sheets)]
        self.lines = [[each for each in self.all if each.side == side] for side in (0, 1)]
        self.start = [self.starting_distance(each, range) for each in self.all]
        self.turn = self.phase = 0

    def starting_distance(self, me, band):
        if band not in BAND_ENDS:
            return 0 if band == "contact" else band
        measured = [enemy for enemy in self.lines[1 - me.side] if not enemy.close] if me.close else [me]
        return max((each.reach * BAND_ENDS[band] for each in measured), default=0)

    def roll(self, me, purpose, sides):
        return self.dice((self.turn, self.phase, me.number, purpose), sides, 1)

    def beaten(self):
        return [all(each.out for each in line) for line in self.lines]

    def phases(self, turns):
        """Plays, and stops to give (turn, phase) after each phase. Phase 0 is the drawing of cards."""
        if self.rules.target_tie == "by lot":
            line = self.by_lot(self.all)
            self.lines = [[each for each in line if each.side == side] for side in (0, 1)]
        for self.turn in range(1, turns + 1):
            for self.phase in (0, *PHASES):
                self.play_phase() if self.phase else self.draw()
                yield self.turn, self.phase
                if any(self.beaten()):
                    return

    def by_lot(self, squad):
        line = squad[:1]
        for each in squad[1:]:
            line.insert(self.roll(each, "lot", len(line) + 1) - 1, each)
        return line

    def standing(self):
        return [each for each in self.all if not each.out]

    def draw(self):
        for me in self.standing():
            me.sleeping, me.asleep = me.asleep > 0, max(me.asleep - 1, 0)
            lucky = me.luck > 0 and task(self.roll(me, "luck", 20), me.luck, self.rules).succeeds
            me.cards = 0 if me.sleeping else min(me.wits + lucky, 6)
            if self.turn == 1 and me.surprised:
                me.frozen = max(self.roll(me, "surprise", 6) - me.wits, 0)

    def play_phase(self):
        for me in self.standing():
            # One die over the phases that are left says whether this one is among the fighter's cards.
            me.has_card = self.roll(me, "card", 7 - self.phase) <= me.cards
            me.cards -= me.has_card
            me.last_zone, me.zone = me.zone, 0
            if me.afraid:
                self.face_fear(me)
            me.sheltered |= me.still and (me.frozen > 0 or me.afraid)
            me.still, me.frozen = me.frozen > 0 or me.afraid, max(me.frozen - 1, 0)
        for speed in sorted({me.quickness for me in self.all}, reverse=True):
            self.play_moment([me for me in self.standing() if me.quickness == speed])

    def face_fear(self, me):
        harder = me.frights if self.rules.fear_retry == "cumulative" else me.frights > 0
        target = target_of(
            me.initiative if me.willpower is None else me.willpower, LEVELS.index(me.fear) + harder
        )
        face = self.roll(me, "fear", 20)
        result = task(face, target, self.rules)
        me.out = not result.succeeds and face - target >= 10
        me.afraid = not result.succeeds and not me.out
        me.frights += me.afraid
        me.sheltered |= result.critical

    def play_moment(self, acting):
        """All choose from what they see at its start."""
        if not any(me.has_card or me.doing for me in acting) or any(self.beaten()):
            return
        seen, panics = {each: copy(each) for each in self.all}, []
        self.fleeing = []
        attacks = [attack for me in acting if (attack := self.act(me, seen))]
        for attack in sorted(attacks, key=lambda attack: not attack.me.lethal):
            panics += attack.resolve()
        for each in self.fleeing:
            each.out = True
        for victim, face in panics:
            victim.frozen = max(victim.frozen, face - victim.wits)

    def gap(self, me, enemy):
        return max(self.start[me.number] - RUN * (me.runs + enemy.runs), 0)

    def act(self, me, seen):
        enemies = self.lines[1 - me.side]
        place = 0 if self.focus else self.lines[me.side].index(me) % len(enemies)
        standing = [each for each in enemies[place:] + enemies[:place] if not each.out]
        gap = self.gap(me, seen[standing[0]])
        wish = self.wish(me, gap)
        if me.doing not in (None, wish):
            me.doing, me.stopped = None, True
        if me.still or not (me.doing or me.has_card):
            return None
        me.running = False
        if me.stopped:
            me.stopped, me.sheltered = False, True
        elif me.owes:
            me.owes = False
        elif wish != "escape" and me.charges and not me.has_charged:
            return self.charge(me, standing[0], gap, seen)
        else:
            self.spend_action(me, wish)
            if wish == "attack":
                return Attack(self, me, standing, gap, seen)
            if wish == "run":
                return self.advance(me, standing[0], seen)
        return None

    def advance(self, me, enemy, seen):
        """Gives the attack of the danger zone that the runner crosses, if there is one."""
        then = seen[enemy]
        dice = then.zone + (then.last_zone if me.quickness >= enemy.quickness else 0)
        gap = max(self.start[enemy.number] - RUN * (me.runs + then.runs), 0)
        me.runs, me.running, me.sheltered = me.runs + 1, True, False
        if not dice:
            return None
        enemy.zone = enemy.last_zone = 0
        return Crossing(self, enemy, [me], gap, seen | {me: copy(me)}, dice)

    def charge(self, me, enemy, gap, seen):
        crossing = self.advance(me, enemy, seen) if gap > 2 else None
        if gap - RUN <= 2:
            me.has_charged, then = True, seen[enemy]
            armed = in_range(then, 0) and then.weapon != "unarmed"
            face = self.roll(me, "charge", 6) + armed * (1 if self.rules.armed_charge == "as written" else -1)
            if then.platform == "foot" and face > then.wits:
                self.fleeing.append(enemy)
        return crossing

    def wish(self, me, gap):
        if me.escapes and me.control:
            return "escape"
        if not in_range(me, gap):
            return "run" if in_range(me, 0) else "nothing"
        if me.shoots and not me.pulls:
            return "reload"
        return "aim" if me.takes_aim and not me.aiming else "attack"

    def spend_action(self, me, wish):
        repetitive = wish == "run" or (wish == "attack" and not me.takes_aim)
        me.doing = wish if me.repeats and repetitive else None
        if wish == "escape":
            if task(self.roll(me, "escape", 20), me.asset, self.rules).succeeds:
                me.control = max(me.control - me.punch, 0)
        elif wish == "reload":
            me.reloading += 1
            if me.reloading == me.arm.reload:
                me.reloading, me.fitted = 0, True
                me.rounds = me.rounds if me.grenades_left else me.arm.magazine
        elif wish == "aim":
            me.aiming = True
        elif wish == "attack":
            me.aiming = me.sheltered = False
            me.ranged_in |= me.arm.concussion > 0 and not me.close
            if me.grenades_left:
                me.grenades_left, me.fitted = me.grenades_left - 1, False
            elif me.shoots:
                me.rounds -= me.pulls * me.rounds_a_pull
