"""`simlab rebalance`, on faults whose smallest fix is known, and on the built-in games."""

from itertools import product

import pytest

import simlab
from tests.cli import helpers as cli

# d10 + accuracy must reach 6. A hit does its damage, and 9 wounds put a fighter out.
ARENA = """
[scenario]
die = "d10"
range = { default = 1, from = 1, to = 100 }
[fighter]
armour = { default = 0, from = 0, to = 3 }
weapon = { default = "sword", table = "weapons" }
[state]
hp = { start = 9, from = 0, to = 9 }
[columns.weapons]
class = "hand"
damage = { default = 4, from = 1, to = 12 }
accuracy = { default = 0, from = -4, to = 4 }
reach = { default = 1, from = 1, to = 100 }
[weapons]
sword = {}
[actions.attack]
when = "range <= actor.weapon.reach"
rule = '''
hit = die + actor.weapon.accuracy >= 6
if hit:
    wounds = max(actor.weapon.damage - target.armour, 0)
    target.hp -= wounds
'''
[fight]
out = "hp == 0"
"""
DAMAGE, ACCURACY = {"from": 1, "to": 11}, {"from": -2, "to": 2}


@pytest.fixture
def arena(tmp_path):
    (tmp_path / "arena.toml").write_text(ARENA, encoding="utf-8")

    def study(weapons, audit=(), **rebalance):
        plan = {"compare_by": ["expected_wounds", "hit_rate"], "measure": "expected_wounds", **dict(audit)}
        plan = {"situations": [{"name": "bare"}, {"name": "armoured", "defender.armour": 3}], **plan}
        return {
            "game": str(tmp_path / "arena.toml"),
            "weapons": weapons,
            "audit": plan,
            "rebalance": rebalance,
        }

    return study


def changes(study, **options):
    frame = simlab.rebalance(study, **options)
    assert frame.attrs["met"], frame.attrs["notes"]
    return {
        key.removeprefix("weapons."): after for key, after in zip(frame["key"], frame["after"], strict=True)
    }


def test_a_change_is_measured_against_its_keys_range(arena):
    # The stick needs 1 more accuracy or 1 more reach, and reach has the wider span until it is narrowed.
    weapons = {"stick": {"damage": 3}}
    wide, narrow = ({"accuracy": ACCURACY, "reach": {"from": 1, "to": far}} for far in (100, 3))
    assert changes(arena(weapons, change=wide)) == {"stick.reach": 2}
    assert changes(arena(weapons, change=narrow)) == {"stick.accuracy": 1}


def test_the_answer_is_the_cheapest_that_brute_force_finds(arena):
    start = {"sword": (4, 0), "axe": (10, 1), "stick": (3, -1)}

    def wounds(damage, accuracy, armour):
        return (5 + accuracy) / 10 * max(damage - armour, 0)

    def is_balanced(own):
        # Each leads each other in something; none kills over half the time; the axe wins against armour.
        figures = [(wounds(*each, 0), each[1]) for each in own]
        leads = all(a[0] > b[0] + 1e-9 or a[1] > b[1] or wounds(*own[i], 3) > wounds(*own[j], 3) + 1e-9
            for (i, a), (j, b) in product(enumerate(figures), repeat=2) if i != j)  # fmt: skip
        wins = all(0.98 * wounds(*own[1], 3) >= wounds(*own[at], 3) for at in (0, 2))
        return leads and wins and all(d < 9 or a <= 0 for d, a in own) and own[2][0] < own[0][0]

    def cost(own):
        return sum(
            abs(d - was[0]) / 10 + abs(a - was[1]) / 4
            for (d, a), was in zip(own, start.values(), strict=True)
        )

    forms = list(product(range(1, 12), range(-2, 3)))
    least = next(cost(own) for own in sorted(product(forms, repeat=3), key=cost) if is_balanced(own))
    weapons = {name: {"damage": damage, "accuracy": accuracy} for name, (damage, accuracy) in start.items()}
    wishes = {"niches": {"axe": "armoured"}, "keep": ["stick.damage < sword.damage"]}
    found = changes(arena(weapons, change={"damage": DAMAGE, "accuracy": ACCURACY}, **wishes))
    after = [(found.get(f"{n}.damage", d), found.get(f"{n}.accuracy", a)) for n, (d, a) in start.items()]
    assert is_balanced(after)
    assert cost(after) == pytest.approx(least)


def test_wishes_that_clash_are_named(arena, tmp_path):
    wishes = {"niches": {"stick": "bare"}, "keep": ["stick.damage < sword.damage", "sword.damage > 1"]}
    study = arena({"stick": {"damage": 3, "reach": 2}}, change={"damage": DAMAGE}, **wishes)
    frame = simlab.rebalance(study, write=tmp_path / "house.toml")
    assert not frame.attrs["met"] and not (tmp_path / "house.toml").exists()
    assert "allows: stick wins “bare”; and stick.damage < sword.damage. Drop one" in frame.attrs["notes"][1]


def test_the_goals_hold_too(arena):
    goal = {"metric": "expected_wounds", "between": [3, 3.2], "where": {"attacker.weapon": "sword"}}
    study = arena({"stick": {"damage": 3, "accuracy": 1}}, change={"damage": DAMAGE})
    assert changes(study) == {}
    # Half of the sword's blows land.
    assert changes({**study, "goals": [goal]}) == {"sword.damage": 6}
    frame = simlab.rebalance({**study, "goals": [{**goal, "between": [30, 40], "name": "huge"}]})
    assert not frame.attrs["met"] and "the goal “huge” is met" in frame.attrs["notes"][1]


def test_a_copy_does_not_follow_the_weapon_that_changes(arena, tmp_path):
    weapons = {
        "maul": {"damage": 9, "accuracy": 1, "class": "big"},
        "toy": {"like": "maul", "accuracy": 0, "class": "toy"},
    }
    frame = simlab.rebalance(arena(weapons, change={"damage": DAMAGE}))
    assert frame.to_numpy().tolist() == [["weapons.maul.damage", 9, 8]]
    assert "Keep weapons.toy.damage at 9" in frame.attrs["notes"][1]


def test_the_guns_of_ruins_are_balanced_on_three_dice(tmp_path):
    outcome = cli.simlab("rebalance", "--write", tmp_path / "house.toml")
    assert outcome.status == 0, outcome.err
    assert "room clearing" in outcome.out
    guns = ["pistol", "revolver", "smg", "shotgun", "assault rifle", "battle rifle", "sniper rifle"]
    for die, sides in (("d6", 6), ("d10", 10), ("d20", 20)):
        study = {
            "include": [str(tmp_path / f"house-{die}.toml")],
            "audit": {"weapons": [*guns, "light mg", "heavy mg"]},
        }
        assert simlab.audit(study, only=["dominance", "lethality"]).empty
        assert simlab.run({**study, "sweep": {"attacker.weapon": guns}})["kill_rate"].between(0.05, 0.5).all()
        assert (
            simlab.run({**study, "sweep": {"rules.wound_levels": [sides]}}).kill_rate[0]
            == simlab.run(study).kill_rate[0]
        )
        room = simlab.audit(study, table="weapons").set_index("weapon")["in room clearing"]
        assert room[guns[2:]].idxmax() == "shotgun"


@pytest.mark.parametrize(
    ("game", "plant"), [("d20", {"like": "sword", "damage": "d6+might"}), ("2d6", {"damage": 2})]
)
def test_a_starter_is_balanced_again_after_a_poor_weapon_is_added(game, plant, tmp_path):
    only, house = ["dominance", "lethality"], tmp_path / "house.toml"
    (tmp_path / "plant.toml").write_text(
        "[weapons.plant]\n" + "\n".join(f"{key} = {value!r}" for key, value in plant.items()),
        encoding="utf-8",
    )
    study = {"game": game, "include": [str(tmp_path / "plant.toml")]}
    assert 1 <= len(changes(study, write=house)) <= 2
    assert simlab.audit({**study, "include": [*study["include"], str(house)]}, only=only).empty


def test_a_game_file_is_ported_first(tmp_path):
    house = tmp_path / "house.toml"
    frame = simlab.rebalance("2d6", die="3d6", write=house)
    assert frame.attrs["notes"][0].startswith("On 3d6, once ported")
    study = {"game": "2d6", "include": [str(house)]}
    assert simlab.audit(study, only=["dominance", "lethality"]).empty
    # 2d6 + 1 reaches 7 on 26 of 36 rolls, and 3d6 + 1 on nearly all unless the TN moves too.
    assert simlab.run(study)["hit_rate"][0] == pytest.approx(26 / 36, abs=0.06)


def test_the_exit_status_is_1_if_it_cannot_be_done(tmp_path):
    path = tmp_path / "study.toml"
    path.write_text(
        '[rebalance]\nweapons = ["pistol"]\ndice = ["d10"]\nchange.damage = [3, 4]', encoding="utf-8"
    )
    outcome = cli.simlab("rebalance", path)
    assert outcome.status == 1
    assert "makes this so: pistol is not outclassed" in outcome.err


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"weapon": []}, "did you mean 'weapons'"),
        ({"weapons": []}, "at least one weapon"),
        ({"weapons": ["smgg"]}, "did you mean 'smg'"),
        ({"change": {"damge": [1]}}, "did you mean 'damage'"),
        ({"change": {"skill": ["melee"]}}, "not a column of numbers"),
        ({"change": {"damage": {"from": 9, "to": 2}}}, "change: damage: steps of 1"),
        ({"change": {"close": {"from": 1, "to": 5000}}}, "over the limit"),
        ({"niches": {"smg": "room cleaning"}}, "did you mean 'room clearing'"),
        ({"weapons": ["smg"], "niches": {"shotgun": "ambush"}}, "shotgun is not among its weapons"),
        ({"keep": ["smg.damage"]}, "is not an order"),
        ({"keep": ["smg < 3"]}, "write WEAPON.COLUMN"),
        ({"keep": ["knife.close < 3"]}, "has no value"),
        ({"dice": ["dd"]}, "rebalance.dice"),
    ],
)
def test_a_bad_table_is_refused(table, message):
    with pytest.raises(simlab.StudyError, match=message):
        simlab.rebalance({"rebalance": table})


def test_a_game_without_weapons_is_refused(tmp_path):
    (tmp_path / "coin.toml").write_text('[check]\nrule = "success = d6 >= 4"', encoding="utf-8")
    assert "nothing to rebalance" in cli.refusal("rebalance", tmp_path / "coin.toml")
