"""The figures of the plain-Python table, and one fighter's record sheet. Nothing here comes from simlab."""

from collections import Counter
from types import SimpleNamespace

RULES = {
    "target_tie": "by lot",
    "burst_hindrance": "no effect",
    "armed_charge": "as written",
    "fear_retry": "fixed",
    "critical_from": "target",
    "aim": "as written",
    "recoil_from": "target",
    "cripple": "player attacks",
    "cripple_through_armour": True,
    "non_player_serious": 20,
    "non_player_dead": 40,
    "capacity_percent": 100,
    "initiative_loss": [1, 3],
}
_GUN = ("action", "dice", "penetration", "bulk", "magazine", "recoil", "burst_recoil", "range")
_GUNS = {
    "9mm pistol": ("SA", 1, "Nil", 1, 15, 3, 0, 12),
    "magnum revolver": ("DAR", 2, "1-Nil", 1, 6, 3, 0, 12),
    "smg": (5, 2, "1-Nil", 3, 32, 2, 5, 30),
    "assault rifle": (3, 3, "1-Nil", 5, 30, 3, 5, 55),
    "battle rifle": (5, 4, "2-3-Nil", 5, 20, 4, 9, 65),
    "hunting rifle": ("BA", 4, "2-3-Nil", 5, 5, 5, 0, 75),
    "pump shotgun": ("PA", "buckshot", "Nil", 5, 8, 4, 0, 40),
    "caw": (5, "buckshot", "Nil", 4, 10, 3, 8, 40),
    "machine gun": (10, 4, "2-3-Nil", 6, 100, 1, 6, 65),
}
_GRENADE = {"concussion": 3, "burst_radius": 12, "penetration": "1"}
# Every study adds these rows to the built-in ones.
OWN_WEAPONS = {
    "musket": {"action": "SS", "dice": 2, "penetration": "1-2", "magazine": 1, "range": 20, "reload": 3},
    "satchel charge": {"action": "thrown", "concussion": 9, "kg": 2},
}
OWN_ARMOUR = {"plate": {"head": 2, "arms": 1, "chest": 3, "abdomen": 2, "legs": 4}}
WEAPONS = {name: dict(zip(_GUN, figures, strict=True)) for name, figures in _GUNS.items()} | {
    "unarmed": {"action": "unarmed"},
    "garotte": {"action": "garotte"},
    "knife": {"action": "melee", "dice": 1},
    "club": {"action": "melee", "dice": 1, "strength_percent": 50, "bulk": 2},
    "axe": {"action": "melee", "dice": 1, "strength_percent": 100, "bulk": 3, "kg": 2},
    "rock": {"action": "thrown"},
    "fragmentation grenade": {"action": "thrown", **_GRENADE},
    "grenade launcher": {"action": "SS", "bulk": 4, "magazine": 1, "range": 100, **_GRENADE},
    **OWN_WEAPONS,
}
_BLANK_WEAPON = {"penetration": "Nil", "reload": 1, "kg": 1} | dict.fromkeys(
    ("dice", "bulk", "magazine", "recoil", "strength_percent", "concussion", "burst_radius"), 0
)
ARMOUR = {
    "none": {},
    "vest": {"chest": 1, "abdomen": 1},
    "helmet": {"head": 1},
    "vest and helmet": {"head": 1, "chest": 1, "abdomen": 1},
    **OWN_ARMOUR,
}
D10_PLACES = [
    "head",
    "right arm",
    "left arm",
    "chest",
    *["abdomen"] * 2,
    *["right leg"] * 2,
    *["left leg"] * 2,
]
PLACES = list(dict.fromkeys(D10_PLACES))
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
    "misses_on": 17,
    "movement": "still",
    "platform": "foot",
    "cover": 0,
    "rifle_grenades": 0,
    "rifle_grenade": "grenade launcher",
    **dict.fromkeys(("fear", "willpower", "charges")),
    "shelter": "prone",
    **dict.fromkeys(("attack", "location", "skill", "riding", "speed", "speciality", "block_asset")),
    **dict.fromkeys(("aimed", "laser", "scope", "two_handed", "ranged_in", "non_lethal", "prone"), False),
    **dict.fromkeys(("surprised", "repeats", "blocks", "escapes"), False),
}
SERIOUS = 2


class Fighter:
    def __init__(self, number, side, sheet, rules):
        self.sheet = USUAL | sheet
        vars(self).update(self.sheet, number=number, side=side, rules=rules)
        self.own_arm, self.grenade = (
            SimpleNamespace(**_BLANK_WEAPON | WEAPONS[name]) for name in (self.weapon, self.rifle_grenade)
        )
        self.grenades_left, self.fitted, self.afraid = self.rifle_grenades, True, bool(self.fear)
        self.zone = self.last_zone = self.frights = 0
        self.has_charged, self.quickness = False, self.agility - self.own_arm.bulk
        self.skill = self.asset // 2 if self.skill is None else self.skill
        self.rounds, self.wounds, self.doing = self.own_arm.magazine, Counter(), None
        self.hurt = self.cards = self.frozen = self.asleep = self.runs = self.control = self.reloading = 0
        self.out = self.dead = self.aiming = self.still = self.owes = self.stopped = False
        self.running = self.sheltered = self.sleeping = self.has_card = False

    @property
    def arm(self):
        return self.grenade if self.grenades_left else self.own_arm

    @property
    def attack(self):
        usual = {"thrown": "throw", "garotte": "strangle"}.get(self.arm.action, "strike")
        chosen = None if self.rifle_grenades and not self.grenades_left else self.sheet["attack"]
        return chosen or ("fire" if self.arm.magazine else usual)

    @property
    def bursts(self):
        return 0 if self.grenades_left else self.sheet["bursts"]

    @property
    def wits(self):
        """Initiative, after wounds."""
        return max(self.initiative - [0, *self.rules.initiative_loss][self.hurt], 1)

    @property
    def might(self):
        """STR, after wounds."""
        return max(self.strength // 2, 1) if self.hurt == SERIOUS else self.strength

    @property
    def punch(self):
        return max(self.might * self.skill // 10, 1)

    @property
    def close(self):
        return self.attack in ("strike", "grapple", "strangle", "diving blow")

    @property
    def shoots(self):
        return self.attack in ("fire", "indirect fire")

    @property
    def steady(self):
        return self.movement == "still" and self.platform != "vehicle"

    @property
    def takes_aim(self):
        return self.attack == "fire" and self.aimed and self.steady and not self.bursts

    @property
    def lethal(self):
        return not (self.non_lethal and self.weapon == "club" and self.attack == "strike")

    @property
    def reach(self):
        """Where short range ends."""
        return self.arm.range if self.shoots else 4 * self.might / self.arm.kg

    @property
    def rounds_a_pull(self):
        return self.arm.action if self.bursts else 1

    @property
    def pulls(self):
        if self.grenades_left:
            return int(self.fitted)
        return min(self.bursts or self.shots, self.rounds // self.rounds_a_pull)

    @property
    def melee_asset(self):
        unfamiliar = self.arm.action == "melee" and self.speciality not in (None, self.weapon)
        return self.asset - self.skill + self.skill // 2 if unfamiliar else self.asset

    def rating(self, place):
        return ARMOUR[self.armour].get(place.split()[1] + "s" if " " in place else place, 0)

    def capacity(self, place):
        strength, constitution = {"head": (0, 1), "chest": (1, 2)}.get(place, (1, 1))
        return (
            (strength * self.strength + constitution * self.constitution) * self.rules.capacity_percent // 100
        )

    def wound(self, place, damage, lethal=True):
        self.wounds[place] += damage
        if self.player:
            share = self.wounds[place] / self.capacity(place)
            self.hurt = max(self.hurt, (share > 0.5) + (share > 1))
            self.out |= share > (1 if place == "head" else 2)
            self.dead |= lethal and place == "head" and share > 2
        else:
            self.hurt = max(self.hurt, SERIOUS * (self.wounds.total() >= self.rules.non_player_serious))
            self.out |= self.wounds.total() >= self.rules.non_player_dead
            self.dead |= lethal and self.wounds.total() >= self.rules.non_player_dead

    def state(self, in_full):
        """What is compared after each phase. Little still matters of someone who is out."""
        found = {"out": self.out, "dead": self.dead}
        if self.player:
            found |= {
                f"wounds[{at}]": min(self.wounds[it], 2 * self.capacity(it) + 1)
                for at, it in enumerate(PLACES)
            }
        else:
            found["pool"] = min(
                self.wounds.total(), max(self.rules.non_player_dead, self.rules.non_player_serious)
            )
        if self.out or not in_full:
            return found
        names = ("hurt", "cards", "asleep", "frozen", "control", "aiming", "owes", "reloading", "ranged_in")
        names += (
            "doing",
            "stopped",
            "runs",
            "running",
            "sheltered",
            "afraid",
            "grenades_left",
            "has_charged",
            "zone",
        )
        pulls_left = self.rounds // (self.own_arm.action if self.sheet["bursts"] else 1)
        return found | {name: getattr(self, name) for name in names} | {"pulls_left": pulls_left}
