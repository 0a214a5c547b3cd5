import icepool
import pytest

import simlab
from tests.rulesets.centennial.helpers import chances, near, of_icepool, row, study

LEVELS = ["easy", "average", "difficult", "formidable", "impossible"]


def test_the_ladder_for_asset_12():
    ladder = simlab.run(study("check", asset=12) | {"sweep": {"difficulty": LEVELS}})
    assert list(ladder.success_rate) == near([0.95, 0.95, 0.60, 0.30, 0.15])


@pytest.mark.parametrize("ruling", ["target", "capped target"])
def test_every_asset_and_level_against_counting_faces(ruling):
    sweep = {"asset": {"from": 0, "to": 25}, "difficulty": LEVELS}
    frame = simlab.run(study("check", rules={"critical_from": ruling}) | {"sweep": sweep}, jobs=1)
    for found in frame.itertuples():
        target = int(found.asset * dict(zip(LEVELS, (4, 2, 1, 0.5, 0.25), strict=True))[found.difficulty])
        good = [face for face in range(1, 21) if face == 1 or (face <= target and face != 20)]
        base = target if ruling == "target" else min(target, 19)
        assert found.success_rate == near(len(good) / 20)
        assert found.critical_rate == near(sum(base - face >= 10 for face in good) / 20)
        bad = set(range(1, 21)) - set(good)
        assert found.catastrophe_rate == near(sum(face - target >= 10 for face in bad) / 20)


@pytest.mark.parametrize(
    ("level", "shift", "target"), [("easy", -3, 16), ("easy", 1, 8), ("formidable", 5, 1)]
)
def test_shifts_stay_within_the_five_levels(level, shift, target):
    assert row("check", asset=4, difficulty=level, shift=shift).success_rate == near(target / 20)


def test_panic_freezes_for_the_excess_over_initiative():
    assert chances("frozen", "nerve", initiative=2) == near(
        {0: 2 / 6, 1: 1 / 6, 2: 1 / 6, 3: 1 / 6, 4: 1 / 6}
    )
    assert row("nerve", initiative=6).freeze_rate == 0


@pytest.mark.parametrize(
    ("armed", "ruling", "faces"), [(False, "as written", 3), (True, "as written", 4), (True, "helps", 2)]
)
def test_a_charge_is_fled_on_a_failed_panic_roll(armed, ruling, faces):
    found = row("nerve", event="charge", initiative=3, armed=armed, rules={"armed_charge": ruling})
    assert (found.flee_rate, found.freeze_rate) == near((faces / 6, 0))


def test_fear_with_a_fixed_retry():
    # Target 12: 1-2 are critical and 13-20 freeze. Then target 6: 7-15 freeze again, and 16-20 flee.
    found = row("nerve", event="fear", asset=6, difficulty="average")
    assert found.freeze_rate == near(8 / 20)
    assert found.free_response_rate == near(2 / 20)
    assert found.flee_rate == near(8 / 20 * 5 / 11)
    assert found.frozen_mean == near(8 / 20 / (1 - 9 / 20))


def test_fear_with_a_cumulative_retry():
    # Targets 12, 6, 3, then 1 for ever: 8, 9, 9 and 9 faces freeze, and 0, 5, 8 and 10 flee.
    settings = {"event": "fear", "asset": 6, "rules": {"fear_retry": "cumulative"}}
    assert row("nerve", **settings).flee_rate == near(0.4 * (5 / 20 + 0.45 * (8 / 20 + 0.45 * 10 / 11)))
    frozen = chances("frozen", "nerve", **settings)
    assert [frozen[0], frozen[1], frozen[2]] == near([0.6, 0.4 * 0.55, 0.4 * 0.45 * 0.55])


def test_the_location_die_follows_the_rules_table():
    # A vest cuts the damage on 3 of the 8 faces from 3d6 + 3 to 2d6 + 2 + 1.
    rules = {"location_faces": [1, 1, 1, 2, 1, 1, 1]}
    found = chances("wounds", "exchange", rules=rules, defender={"armour": "vest"})
    hit = icepool.Die([3 @ icepool.d6 + 3, 2 @ icepool.d6 + 3], times=[5, 3])
    assert found == near(of_icepool(icepool.Die([hit, 0], times=[12, 8])))
