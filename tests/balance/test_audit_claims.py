"""Every "never worse", "always", "best" and "no effect" of the default audits outlasts a wider search."""

from functools import cache

import pytest

from simlab._advice.audit import audit_of
from simlab._study.games import starter_names
from simlab._study.loading import load
from tests.balance.refuting import Claim, Game, best_use_is, claims_of, never_worse, refuted

RUINS = Game(
    {},
    {
        "range": [tenths / 10 for tenths in (*range(0, 700, 7), *range(700, 11_000, 233))],
        "tight_space": [False, True],
        "defender.cover": range(6),
        "defender.survival": range(7),
        "defender.armour": range(3),
        "defender.defence": ["none", "dodge", "full"],
        "attacker.violence": range(8),
        "attacker.set_up": [False, True],
        "attacker.moving": [False, True],
    },
)
FIRE = [*({"attacker.shots": n} for n in range(1, 6)), *({"attacker.bursts": n} for n in range(1, 6))]
CENTENNIAL = Game(
    {"ruleset": "centennial"},
    {"range": range(1, 90), "defender.armour": ["none", "vest", "helmet"], "defender.cover": [0, 1]},
    (
        *((fire, 1) for fire in FIRE),
        *(
            ({**fire, "attacker.aimed": True, "attacker.location": place}, 2)
            for fire in FIRE[:5]
            for place in ("head", "chest")
        ),
    ),
    (("exchange", "kill_rate"),),
    tries=16,
)


def game_of(name):
    if name in ("ruins", "centennial"):
        return RUINS if name == "ruins" else CENTENNIAL
    spec = load({"game": name})
    profiles = spec.catalogs["profiles"].names
    spans = {"attacker.profile": profiles, "defender.profile": profiles}
    return Game({"game": name}, spans | ({"range": range(1, 60)} if "range" in spec.schema.settings else {}))


@cache
def default_audit(name):
    # A starter's other checks are slow, and test_audit_games.py shows that they find nothing absolute.
    only = None if name in ("ruins", "centennial") else ["ranking", "dominance", "certainties", "ranges"]
    return audit_of(load(game_of(name).study), only, fixes=False)


@pytest.mark.parametrize("name", sorted({"ruins", "centennial", *starter_names()}))
def test_no_claim_of_a_default_audit_is_refuted(name):
    claims = claims_of(game_of(name), default_audit(name))
    assert claims
    assert refuted(claims) == {}


def test_the_searches_refute_what_is_false():
    street = CENTENNIAL._replace(spans={"range": [25]}, uses=[({"attacker.shots": 5}, 1)])
    three_shots = [("assault rifle", {"range": 25}, 0.1)]
    claims = [
        Claim("The battle rifle is never worse than the smg.", never_worse(street, "battle rifle", "smg", 1)),
        Claim(
            "The battle rifle is never worse than the assault rifle.",
            never_worse(RUINS, "battle rifle", "assault rifle"),
        ),
        Claim(
            "An assault rifle takes out 10% at best.",
            best_use_is(street, "exchange", "kill_rate", three_shots, 1),
        ),
    ]
    assert len(refuted(claims)) == len(claims)


def test_the_audit_of_centennial_finds_its_largest_holes():
    found = {finding.kind: finding for finding in default_audit("centennial").findings}
    head_shot = found["loophole"]
    assert head_shot.rank == 1
    assert "(aimed, location head), 9mm pistol" in head_shot.lead and "helmet" in head_shot.lead
    # An aimed shot at short range misses only on 17 to 20, and every hit is a critical.
    assert head_shot.figures[0].value == pytest.approx(16 / 20)
    assert found["decides fights"].subjects == ("cripple",)
    assert [figure.value for figure in found["decides fights"].figures] == pytest.approx(
        [0.73, 0.58], abs=0.05
    )
    assert "smg" not in found["outclassed"].subjects
    assert "for strength" in found["worth"].lead
