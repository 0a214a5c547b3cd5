"""Whole fights played one roll at a time in plain Python, sharing no rule with simlab."""

from itertools import groupby
from types import SimpleNamespace

from tests.rulesets.ruins import by_hand
from tests.rulesets.ruins.by_hand import GUNS, added, band, die_for, distracted, penalty, skill
from tests.rulesets.ruins.luck import face

MELEE = "melee combat"
POLICIES = {
    "never": {},
    "extra action": {"extra_action": lambda now: True},
    "boost attack": {"boost_attack": lambda now: True},
    "boost damage": {"boost_damage": lambda now: True},
    "defend": {"defend": lambda now: now.threatened},
    "when wounded": {"extra_action": lambda now: now.wounds > 0},
}
TACTICS = {
    "focus fire": lambda enemy: enemy.wounds,
    "spread": lambda enemy: -enemy.times_attacked,
    "most dangerous": lambda enemy: enemy.danger,
    "random": lambda enemy: 0,
}


class Table:
    """One trial. Simultaneous actions read the fighters, and queue what they change."""

    def __init__(self, scene, names, squads, luck, trial):
        self.scene, self.rules, self.names, self.luck, self.trial = scene, scene.rules, names, luck, trial
        self.given = [(side, given) for side, squad in enumerate(squads) for given in squad]
        self.by_lot, self.turn, self.second, self.posts = self.rules.target_tie == "by lot", 1, 0, {}
        self.set_out({})

    def set_out(self, carried):
        self.fighters = [
            by_hand.body({**given, **carried.get(n, {})}, side=side, number=n)
            for n, (side, given) in enumerate(self.given)
        ]
        self.metres, self.queue, self.first_hurt = self.scene.range, [], None
        self.posts = {crew: gunner for crew, gunner in self.posts.items() if crew in carried}
        self.settle()

    def level(self, roll, f, which=0):
        return self.luck.levels(self.turn, roll).item(self.trial, f.number, self.second, which)

    def roll(self, die, *address):
        return face(die, self.level(*address))

    def one_of(self, equals, *address):
        return equals[int(self.level(*address) * len(equals)) if self.by_lot else 0]

    def best(self, fighters, score, *address):
        scores = [score(f) for f in fighters]
        return self.one_of([f for f, s in zip(fighters, scores, strict=True) if s == max(scores)], *address)

    def is_alive(self, f):
        return f.wounds <= f.wound_levels

    def living(self, side=None):
        return [f for f in self.fighters if self.is_alive(f) and side in (None, f.side)]

    def gunners_named(self, f):
        wanted = getattr(f, "crew_for", None)
        return [g for g in self.fighters if wanted and g.side == f.side and wanted in (g.name, g.group)]

    def seat_crews(self):
        for f in sorted(self.fighters, key=lambda f: self.by_lot * len(self.gunners_named(f))):
            taken = list(self.posts.values())
            seats = [
                g.number
                for g in self.gunners_named(f)
                for _ in range(g.weapon.crew - 1 - taken.count(g.number))
            ]
            if seats and f.number not in self.posts:
                self.posts[f.number] = self.one_of(seats, "seat", f)

    def patients(self, medic):
        least = medic.first_aid_at
        return [f for f in self.living(medic.side) if least and not f.aided and f.wounds >= least]

    def in_range(self, f):
        return band(f.weapon, self.metres, self.rules) is not None

    def wants_set_up(self, f):
        steadier = f.weapon.not_set_up_penalty or (f.moving and f.weapon.moving_not_set_up_penalty)
        return not f.set_up and (f.weapon.needs_set_up or (f.sets_up and steadier))

    def intention(self, f):
        gunner = self.fighters[self.posts[f.number]] if f.number in self.posts else None
        wishes = {
            "reload": f.empty,
            "smother": f.smothers and f.burning,
            "cover": f.takes_cover and f.cover < self.scene.cover_on_offer,
            "aid": self.patients(f),
            "serve": gunner and self.is_alive(gunner) and not gunner.drawn,
            "move": not self.in_range(f),
            "set up": self.wants_set_up(f),
            "attack": True,
        }
        return next(action for action, wished in wishes.items() if wished)

    def gains(self, terms):
        return added(terms, True, self.rules) > sum(terms)

    def spends(self, f, use):
        policy = f.edge_policy
        decide = POLICIES[policy].get(use) if isinstance(policy, str) else getattr(policy, use)
        if not (decide and f.edge):
            return False
        foes, on_the_ground = self.living(1 - f.side), self.rules.blast_target == "ground"
        now = SimpleNamespace(
            edge=f.edge,
            wounds=f.wounds,
            enemy_wounds=max((e.wounds for e in foes), default=0),
            enemies=len(foes),
            allies=len(self.living(f.side)) - 1,
            threatened=any(
                e.action == "attack" and not e.owes and not (e.weapon.blast and on_the_ground) for e in foes
            ),
        )
        spent = bool(decide(now))
        f.edge -= spent
        return spent

    def order(self, fighters, first, rerolls=0):
        """Groups that act at once, earliest first."""
        die, roll = die_for("initiative", self.scene), f"reroll {rerolls}" if rerolls else "initiative"
        score = {f.number: (f.side == first, self.roll(die, roll, f) + f.quickness) for f in fighters}
        ranked = sorted(fighters, key=lambda f: score[f.number], reverse=True)
        for _, tied in groupby(ranked, lambda f: score[f.number]):
            tied = list(tied)
            again = len(tied) > 1 and self.rules.initiative_tie == "reroll"
            yield from self.order(tied, first, rerolls + 1) if again else [tied]

    def play_turn(self, opening):
        self.moves, self.fired_at, line = [0, 0], set(), []
        if opening:
            self.seat_crews()
            self.line = []
            for f in self.fighters:
                self.line.insert(int(self.level("line", f) * (f.number + 1)) if self.by_lot else f.number, f)
        for f in self.fighters:
            f.surprised, f.attacked = opening and self.names[f.side] == self.scene.surprised, 0
            f.felt = f.wounds if self.rules.wounds_apply == "next turn" else None
            f.action = None if f.surprised else self.intention(f)
            line.insert(int(self.level("place", f) * (len(line) + 1)) if self.by_lot else len(line), f)
        line = [f for f in line if self.is_alive(f)]
        for f in line:
            terms = [-penalty(f, self.rules)]
            boosted = not f.surprised and self.gains(terms) and self.spends(f, "boost_initiative")
            f.quickness = added(terms, boosted, self.rules)
        first = self.names.index(self.scene.first) if opening and self.scene.first in self.names else None
        groups = list(self.order(line, first))
        for f in line:
            f.held = f.guarding and self.rules.defend_lasts != "turn"
            f.guarding = f.defence != "none" and not f.surprised and self.spends(f, "defend")
        for group in groups:
            self.act_together(group)
        self.end_turn()

    def act_together(self, group):
        for second in (0, 1):
            self.second = second
            for f in [f for f in group if not f.surprised and self.is_alive(f)]:
                action = self.intention(f) if second else f.action
                if not second or (
                    action != "serve" and self.living(1 - f.side) and self.spends(f, "extra_action")
                ):
                    self.act(f, action)
            self.settle()
        self.second = 0

    def settle(self):
        hurt = set()
        for f, key, value in sorted(self.queue, key=lambda change: change[1] != "smothered"):
            if key == "wounds":
                f.wounds += value
                hurt |= {f.side} if value > 0 else set()
            else:
                setattr(f, "burning" if key == "smothered" else key, value)
        self.queue, self.heading = [], self.metres
        if hurt and self.first_hurt is None:
            self.first_hurt = min(hurt) if len(hurt) == 1 and self.living(0) and self.living(1) else "neither"
        uncrewed = [gunner for n, gunner in self.posts.items() if not self.is_alive(self.fighters[n])]
        for f in self.fighters:
            f.wounds = min(f.wounds, f.wound_levels + 1)
            if not f.drawn and (f.number in uncrewed or f.throws == self.rules.thrown_carried):
                f.weapon, f.empty, f.drawn = f.sidearm, False, True

    def act(self, f, action):
        f.action = None
        self.queue.append((f, "held", False))
        if f.owes:
            self.queue.append((f, "owes", False))
            return
        f.acted = True
        if action == "reload":
            f.empty = False
        elif action == "set up" and self.wants_set_up(f):
            self.queue.append((f, "set_up", True))
        elif action == "smother":
            self.queue.append((f, "smothered", 0))
        elif action == "cover":
            self.queue += [(f, "cover", self.scene.cover_on_offer), (f, "set_up", False)]
        elif action == "aid" and self.patients(f):
            patient = self.best(self.patients(f), lambda p: p.wounds, "target", f)
            terms = self.aid_terms(f, distracted(f, self.rules))
            self.queue.append((patient, "wounds", -self.heal(terms, patient, "first aid", f)))
        elif action == "move" and not self.in_range(f):
            self.move(f)
        elif (
            action == "attack" and by_hand.can_attack(f, self.metres, self.rules) and self.living(1 - f.side)
        ):
            self.attack(f)

    def move(self, f):
        rules = self.rules
        self.queue.append((f, "set_up", False))
        if self.moves[f.side] > self.second:
            return
        self.moves[f.side] += 1
        stride = rules.turn_seconds * (rules.running_speed if f.pace == "run" else rules.walking_speed)
        step = max(-stride, min(stride, max(rules.point_blank_range, f.weapon.min_range) - self.metres))
        # Two sides that close in at once stop where the weapon with the least minimum range would.
        gunners = {g.number for c in self.fighters for g in self.gunners_named(c)}
        weapons = [given["weapon"] for _, given in self.given] + [
            given["sidearm"]
            for n, (_, given) in enumerate(self.given)
            if given["weapon"].skill == "throwing" or n in gunners
        ]
        nearest = max(rules.point_blank_range, min(weapon.min_range for weapon in weapons))
        self.heading = max(self.heading + step, min(self.metres, nearest))
        self.queue.append((self, "metres", self.heading))

    def aid_terms(self, medic, distraction):
        terms = [skill(medic, "survival", "first aid", self.rules), -distraction, -penalty(medic, self.rules)]
        return terms if self.rules.first_aid_from == "total" else []

    def heal(self, terms, patient, *address):
        boosted = patient.boosts_first_aid and patient.edge > 0 and self.gains(terms)
        patient.edge -= boosted
        patient.aided = True
        total = self.roll(self.scene.die, *address) + added(terms, boosted, self.rules)
        return min(patient.wounds, max(total, 0) // self.rules.first_aid_divisor)

    def as_seen(self, enemy):
        weapon, danger = enemy.weapon, -(2**31)
        if self.in_range(enemy):
            danger = sum(by_hand.attack_terms(enemy, SimpleNamespace(cover=0), self.metres, self.rules))
            if not weapon.no_damage_roll:
                usual = by_hand.die_for("damage", self.scene)
                danger += by_hand.damage_terms(enemy, self.metres, self.scene)[0]
                danger += by_hand.middle(weapon.damage_die or usual) - by_hand.middle(usual)
            danger += weapon.burn_wounds if weapon.ignites and weapon.ignite_percent else 0
        cover = self.rules.cover_penalties[enemy.cover]
        return SimpleNamespace(wounds=enemy.wounds, cover=cover, danger=danger, times_attacked=enemy.attacked)

    def victims(self, f):
        foes, tactic = self.living(1 - f.side), getattr(f, "targeting", "focus fire")
        if tactic == "random" and not self.by_lot:
            start = int(self.level("target", f) * len(foes))
            foes = foes[start:] + foes[:start]
        score = TACTICS.get(tactic, tactic)
        for place in range(min(len(foes), self.rules.blast_victims if f.weapon.blast else 1)):
            victim = self.best(foes, lambda e: score(self.as_seen(e)), "target", f, place)
            foes = [e for e in foes if e is not victim]
            yield victim

    def attack(self, f):
        scene, rules, weapon = self.scene, self.rules, f.weapon
        target, *_ = victims = list(self.victims(f))
        target.attacked += 1
        f.throws += weapon.skill == "throwing"
        self.fired_at |= {victim.number for victim in victims if weapon.skill != MELEE}
        terms = by_hand.attack_terms(f, target, self.metres, rules)
        modifier = added(terms, self.gains(terms) and self.spends(f, "boost_attack"), rules)
        defence = None
        if dodge := by_hand.defence_terms(weapon, target, rules):
            may_boost = rules.defence_boost == "any roll" and self.gains(dodge)
            boosted = target.guarding or target.held or (may_boost and self.spends(target, "boost_defence"))
            defence = self.roll(die_for("defence", scene), "defence", f) + added(dodge, boosted, rules)
            if target.defence == "full" and not target.owes and weapon.skill != MELEE:
                self.queue.append((target, "owes", True))
        die = die_for("attack", scene)
        rolled = self.roll(die, "attack", f)
        f.empty = self.empties(f, rolled, die)
        margin = by_hand.margin_if_hit(scene, weapon, rolled, modifier, defence)
        if margin is not None:
            caught = weapon.blast and rules.blast_catches_user and self.metres <= rules.point_blank_range
            self.harm(f, victims + [f] * caught, margin)

    def empties(self, f, rolled, die):
        return f.weapon.skill in GUNS and self.rules.natural_one != "flavour" and rolled == die.lowest

    def harm(self, f, victims, margin):
        rules, weapon, die = self.rules, f.weapon, f.weapon.damage_die or die_for("damage", self.scene)
        terms = by_hand.damage_terms(f, self.metres, self.scene)
        boosted = not weapon.no_damage_roll and self.gains(terms) and self.spends(f, "boost_damage")
        lit = weapon.ignites and 100 * self.level("ignition", f) < weapon.ignite_percent
        for place, victim in enumerate(victims):
            aimed_at, rolled = place == 0, self.roll(die, "damage", f, -1 if victim is f else place)
            if aimed_at and rules.empty_on == "any gun roll" and not weapon.no_damage_roll:
                f.empty |= self.empties(f, rolled, die)
            modifier = added(terms, boosted and aimed_at, rules)
            wounds = by_hand.wounds_from(weapon, rolled, modifier, margin, victim, rules)
            self.queue.append((victim, "wounds", wounds))
            if lit:
                self.queue += [(victim, "burning", weapon.burn_turns), (victim, "burn", weapon.burn_wounds)]
            if weapon.stun:
                self.queue += [(victim, "stunned", weapon.stun_turns + 1), (victim, "stun", weapon.stun)]

    def end_turn(self):
        self.queue = [(f, "wounds", f.burn) for f in self.living() if f.burning]
        self.settle()
        for f in self.fighters:
            f.burning, f.stunned = max(f.burning - 1, 0), max(f.stunned - 1, 0)
            f.burn *= f.burning > 0
            f.stun *= f.stunned > 0
            f.shot_at, f.felt = f.number in self.fired_at, None

    def rest(self):
        """First aid for the first side, after a scene that it has won."""

        def terms(f):
            return self.aid_terms(f, min(f.distraction, self.rules.max_distraction))

        given = terms(max((f for f in self.line if f in self.living(0)), key=lambda f: sum(terms(f))))
        for f in self.living(0):
            if f.wounds and not f.aided:
                f.wounds -= self.heal(given, f, "rest", f)
