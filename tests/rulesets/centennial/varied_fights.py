"""Fights to compare: some built around one rule, and any number made from a seed."""

import random

from tests.rulesets.centennial.by_hand_sheets import ARMOUR, PLACES, WEAPONS

NPC, AXE, FISTS = {"player": False}, {"weapon": "axe"}, {"weapon": "unarmed"}
GRENADE, SMG = {"weapon": "fragmentation grenade"}, {"weapon": "smg"}
LAUNCHED = {"rifle_grenade": "grenade launcher"}
TOUGH = {"non_player_serious": 12, "non_player_dead": 90}


def fight(red, blue, range, **more):
    return {"red": red, "blue": blue, "range": range, **more}


CHOSEN = {
    "the default duel": fight([{}], [{}], "short"),
    "aiming and reloading": fight(
        [{"weapon": "magnum revolver", "shots": 3, "strength": 8, "armour": "vest", "asset": 8}],
        [NPC | {"weapon": "9mm pistol", "aimed": True, "shots": 4, "initiative": 5, "agility": 4}],
        20,
    ),
    "a slow reload": fight([NPC | {"weapon": "musket", "aimed": True}], [NPC | {"weapon": "musket"}], 50),
    "repeated bursts and surprise": fight(
        [SMG | {"bursts": 4, "strength": 18, "repeats": True, "initiative": 1, "shelter": "cover"}],
        [{"surprised": True, "shelter": "cover", "initiative": 2, "luck": 0, "shots": 2, "armour": "vest"}],
        50,
    ),
    "a long charge": fight([AXE | {"repeats": True, "armour": "vest"}], [NPC | {"asset": 9}], 100),
    "blocks and stuns": fight(
        [NPC | {"weapon": "knife", "blocks": True, "asset": 26, "aimed": True, "constitution": 9}],
        [NPC | AXE | {"blocks": True, "initiative": 5, "constitution": 16}],
        0,
        rules=TOUGH,
    ),
    "a blocker choked senseless": fight(
        [NPC | FISTS | {"attack": "strangle"}, NPC | {"weapon": "knife", "initiative": 2}],
        [NPC | FISTS | {"blocks": True, "strength": 60, "skill": 0, "initiative": 6}],
        0,
        rules=TOUGH,
    ),
    "wrestling": fight(
        [NPC | {"weapon": "unarmed", "attack": "strangle", "asset": 10, "escapes": True, "strength": 14}],
        [NPC | FISTS | {"attack": "grapple", "escapes": True, "repeats": True, "strength": 20, "skill": 2}],
        0,
        rules=TOUGH,
    ),
    "a brawl in armour": fight(
        [FISTS | {"armour": "plate"}, {"weapon": "club", "non_lethal": True, "agility": 12}],
        [FISTS | {"armour": "plate", "strength": 7}, {"weapon": "knife", "armour": "vest", "asset": 24}],
        0,
        targeting="focus",
        rules={"cripple_through_armour": False, "capacity_percent": 50},
    ),
    "clubbed and stabbed at once": fight(
        [NPC | {"weapon": "club", "non_lethal": True, "agility": 12}, NPC | {"weapon": "knife"}] * 2,
        [NPC | FISTS | {"agility": 2, "initiative": 5}],
        0,
        rules={"non_player_serious": 10, "non_player_dead": 25},
    ),
    "a danger zone": fight([SMG | {"bursts": 2}] * 2, [NPC] * 3, 25, spacing=4),
    "strays pass one who has run on": fight([{"weapon": "pump shotgun"}], [NPC, NPC | AXE], 75, spacing=1),
    "a grenade spares one who stays back": fight([GRENADE], [NPC | AXE, NPC | {"asset": 1}], 350, spacing=1),
    "bursts at a charge": fight([SMG | {"bursts": 2}], [NPC | AXE, NPC | SMG], 100, spacing=2),
    "runners cross danger zones": fight(
        [SMG | {"bursts": 3, "strength": 16, "initiative": 5}, {"weapon": "caw", "bursts": 1, "agility": 6}],
        [NPC | AXE | {"repeats": True}, AXE | {"agility": 12}, NPC | AXE | {"agility": 4}],
        130,
        crossing=True,
        spacing=3,
        rules=TOUGH | {"burst_hindrance": "halves the target"},
    ),
    "bursts at cover": fight(
        [{"weapon": "machine gun", "bursts": 1, "platform": "vehicle"}],
        [NPC | AXE | {"cover": 1}],
        60,
        crossing=True,
        rules=TOUGH | {"burst_hindrance": "costs dice"},
    ),
    "riders charge": fight(
        [AXE | {"platform": "saddle", "charges": True}, {"platform": "vehicle", "charges": True}],
        [{"initiative": 5, "asset": 4}, FISTS | {"initiative": 4}, FISTS | {"platform": "saddle"}],
        62,
    ),
    "fear": fight(
        [{"fear": "average", "willpower": 7, "shelter": "cover"}, {"fear": "easy", "initiative": 4}],
        [{"fear": "difficult", "willpower": 14, "shelter": "cover", "surprised": True}],
        "medium",
        rules={"fear_retry": "cumulative"},
    ),
    "rifle grenades": fight(
        [LAUNCHED | {"rifle_grenades": 2, "bursts": 1, "attack": "indirect fire"}],
        [
            NPC | LAUNCHED | {"rifle_grenades": 1, "aimed": True},
            NPC | LAUNCHED | {"rifle_grenades": 3, "shots": 2, "repeats": True},
        ],
        150,
        rules=TOUGH,
    ),
    "grenades at a charge": fight(
        [GRENADE, {"weapon": "satchel charge", "armour": "vest"}],
        [NPC | AXE, {"surprised": True, "initiative": 2, "constitution": 5, "weapon": "9mm pistol"}],
        60,
        spacing=9,
        targeting="focus",
    ),
}


def _some(rng, chance, **options):
    """Each key, with that chance, at one of its values."""
    return {key: rng.choice(values) for key, values in options.items() if rng.random() < chance}


def _gunner(rng):
    name = rng.choice([name for name, weapon in WEAPONS.items() if "magazine" in weapon])
    action, found = WEAPONS[name]["action"], {"weapon": name}
    if isinstance(action, int) and rng.random() < 0.6:
        found["bursts"] = rng.randint(1, 5)
    else:
        found["shots"] = rng.randint(1, {"SS": 1, "BA": 1, "PA": 3, "DAR": 3}.get(action, 5))
    if name == "grenade launcher":
        found |= _some(rng, 0.5, attack=["indirect fire"])
    elif "rifle" in name:
        found |= LAUNCHED | _some(rng, 0.4, rifle_grenades=[1, 2])
    found |= _some(rng, 0.5, aimed=[True], laser=[True], scope=[True], two_handed=[True], location=PLACES)
    return found | _some(rng, 0.2, misses_on=[12, 19], platform=["vehicle", "saddle"], riding=[1, 4])


def _thrower(rng):
    weapon = rng.choice(["fragmentation grenade", "satchel charge", "rock", "knife", "axe"])
    return {"weapon": weapon, "attack": "throw"} | _some(rng, 0.2, ranged_in=[True])


def _brawler(rng):
    found = {"weapon": rng.choice(["unarmed", "garotte", "knife", "club", "axe"])}
    found |= _some(rng, 0.35, attack=["grapple", "strangle", "diving blow"], aimed=[True], location=PLACES)
    return found | _some(rng, 0.5, non_lethal=[True], speciality=["knife", "axe", "club"])


def _fighter(rng, kinds):
    found = rng.choice(kinds)(rng)
    found |= _some(rng, 0.6, asset=range(6, 27), strength=range(4, 19), constitution=range(5, 19))
    found |= _some(rng, 0.6, initiative=range(1, 7), armour=list(ARMOUR), shelter=["cover", "cover", "none"])
    found |= _some(rng, 0.4, player=[False], repeats=[True], blocks=[True], escapes=[True], luck=[0, 12, 25])
    found |= _some(rng, 0.2, surprised=[True], skill=[2, 5], block_asset=[8, 30], cover=[1], prone=[True])
    found |= _some(rng, 0.15, movement=["crawl", "walk", "walk", "trot", "trot", "run"], speed=[29, 30])
    found |= _some(rng, 0.15, fear=["easy", "average"], willpower=[5, 12])
    found |= _some(rng, 0.5, charges=[True]) if "platform" in found else {}
    # Few speeds, so that many act at the same moment.
    return found | {"agility": WEAPONS[found["weapon"]].get("bulk", 0) + rng.choice([4, 8, 8])}


def seeded(seed):
    rng = random.Random(seed)
    kinds, ranges = rng.choice(
        [
            ([_gunner], [5, 12, 40, 41, 80, 150, 320, "short", "medium", "long", "extreme"]),
            ([_brawler], ["contact", 2, 3, 45]),
            ([_gunner, _thrower, _brawler], [1, 10, 25, 62, 130, "short", "medium", "long"]),
        ]
    )
    sizes = rng.choice([(1, 1), (1, 1), (1, 2), (2, 1), (2, 2), (1, 3), (3, 2)])
    red, blue = ([_fighter(rng, kinds) for _ in range(size)] for size in sizes)
    rules = _some(
        rng,
        0.3,
        target_tie=["first listed"],
        burst_hindrance=["halves the target", "costs dice"],
        armed_charge=["helps"],
        critical_from=["capped target"],
        aim=["base is aimed"],
        recoil_from=["asset"],
        cripple=["player targets"],
        cripple_through_armour=[False],
        non_player_serious=[5, 15],
        non_player_dead=[25, 200],
        capacity_percent=[50, 300],
        initiative_loss=[[0, 1], [2, 4]],
    )
    scene = _some(rng, 0.6, spacing=[0, 3, 4, 11], targeting=["focus"]) if sizes != (1, 1) else {}
    return fight(red, blue, rng.choice(ranges), rules=rules, **scene, **_some(rng, 0.5, crossing=[True]))
