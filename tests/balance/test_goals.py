"""Goals that compare rows or read distributions, and "*" in [tune]."""

import math

import pytest

import simlab
from simlab import StudyError

GAME = {
    "format": 1,
    "scenario": {"die": "d10", "range": 1},
    "fighter": {"life": 4, "weapon": {"default": "club", "table": "weapons"}},
    "state": {"hp": {"start": "life", "from": 0, "to": "life"}},
    "columns": {"weapons": {"aim": 0, "damage": 1, "reach": 1}},
    "weapons": {
        "club": {"aim": 5, "damage": 2},
        "axe": {"aim": 3, "damage": 4},
        "sling": {"aim": 4, "damage": 1, "reach": 9},
        "spare": {"aim": 1},
    },
    "actions": {
        "attack": {
            "when": "range <= actor.weapon.reach",
            "rule": "hit = die <= actor.weapon.aim\nwounds = actor.weapon.damage if hit else 0\n"
            "target.hp -= wounds",
        }
    },
    "fight": {"out": "hp == 0"},
}
WEAPON = "attacker.weapon"
SWEEP = {WEAPON: ["club", "axe", "sling"], "range": [1, 5]}


def study(*goals, analysis="exchange", sweep=SWEEP, **more):
    return {"game": GAME, "analysis": analysis, "sweep": sweep, "goals": list(goals), **more}


def versus(metric, weapon, side, rival, where=(), **more):
    return {"metric": metric, "where": {WEAPON: weapon, **dict(where)}, side: {WEAPON: rival}, **more}


def test_a_row_is_compared_with_the_same_row_but_for_the_named_keys():
    # Turns to kill are the hits needed over the chance of one: club 2/0.5, axe 1/0.3, sling 4/0.4.
    found = simlab.verify(study(versus("ttk_mean", "sling", "below", ["club", "axe"]), analysis="ttk"))
    assert found[["range", "against", "status"]].values.tolist() == [
        [1, "weapon club", "missed"],
        [1, "weapon axe", "missed"],
        [5, "weapon club", "met"],
        [5, "weapon axe", "met"],
    ]
    assert found["value"].tolist() == pytest.approx([10 - 4, 10 - 1 / 0.3, -math.inf, -math.inf])
    assert found.attrs["notes"][2] == (
        "Missed (goal 1): ttk_mean with weapon sling, range 1, less that with weapon club, "
        "is +6.00 (10.00 against 4.00); wanted below 0."
    )


@pytest.mark.parametrize(
    ("side", "more", "status"),
    [
        ("above", {}, "met"),
        ("above", {"by": 0.2}, "met"),  # 0.5 against 0.3
        ("above", {"by": 0.21}, "missed"),
        ("below", {}, "missed"),
        ("near", {"within": 0.2}, "met"),
        ("near", {"within": 0.19}, "missed"),
    ],
)
def test_margins(side, more, status):
    goal = versus("hit_rate", "club", side, "axe", {"range": 1}, **more)
    assert simlab.verify(study(goal))["status"].tolist() == [status]


def test_a_tie_is_neither_above_nor_below():
    goals = [{"metric": "hit_rate", "where": {WEAPON: "axe", "range": 1}, s: 0.3} for s in ("above", "below")]
    goals.append(versus("ttk_mean", "club", "below", "axe", {"range": 5}))
    assert simlab.verify(study(*goals[:2]))["status"].tolist() == ["missed", "missed"]
    assert "both are infinite" in simlab.verify(study(goals[2], analysis="ttk")).attrs["notes"][1]


def test_rivals_on_a_linked_axis():
    steps = [{WEAPON: "club", "die": "d10"}, {WEAPON: "club", "die": "d20"}, {WEAPON: "axe", "die": "d10"}]
    found = simlab.verify(study(versus("hit_rate", "club", "above", "axe"), sweep={"scenario": steps}))
    assert found["against"].tolist() == ["weapon axe", "weapon axe, die d10"]
    assert found["value"].tolist() == pytest.approx([0.5 - 0.3, 0.25 - 0.3])


def test_a_sampled_difference_has_an_interval_that_holds_the_truth():
    goals = [versus("hit_rate", "club", "above", "axe", {"range": 1}, by=by) for by in (0.1, 0.2, 0.3)]
    found = simlab.verify(study(*goals), engine="montecarlo", trials=5000)
    assert found["status"].tolist() == ["met", "too close to call", "missed"]
    assert found["value_low"][0] < 0.2 < found["value_high"][0]


@pytest.mark.parametrize("engine", ["exact", "montecarlo"])
def test_chances_are_read_from_distributions(engine):
    # The axe kills with its first hit, so it takes over two turns after two misses.
    wanted = {"turns > 2": 0.7**2, "turns <= 2": 1 - 0.7**2, "turns == 2": 0.7 * 0.3, "turns != 1": 0.7}
    goals = [{"chance": text, "where": {WEAPON: "axe"}, "between": [0, 1]} for text in wanted]
    found = simlab.verify(study(*goals, analysis="ttk"), engine=engine, trials=20_000)
    never = [1, 0, 0, 1]  # out of reach
    expected = [chance for pair in zip(wanted.values(), never, strict=True) for chance in pair]
    assert found["value"].tolist() == pytest.approx(expected, abs=1e-9 if engine == "exact" else 0.012)
    assert found["metric"][0] == "chance of turns > 2"
    assert simlab.readable(found)["most"].iloc[0] == "100%"


def test_the_chance_that_anyone_dies_in_centennial():
    # Alone, red's one fighter is out just as often as red's mean deaths say.
    fight = {"ruleset": "centennial", "analysis": "skirmish", "scenario": {"red": [{}], "blue": [{}]}}
    goals = [
        {key: value, "between": [0, 1]}
        for key, value in (("chance", "red_deaths >= 1"), ("metric", "red_deaths"))
    ]
    chance, mean = simlab.verify(fight | {"goals": goals}, engine="montecarlo", trials=500)["value"]
    assert 0.2 < chance == pytest.approx(mean)


def test_tuning_to_a_comparison_and_a_chance():
    goals = [
        versus("hit_rate", "axe", "above", "club", {"range": 1}),
        {"chance": "wounds >= 3", "where": {WEAPON: "sling", "range": 5}, "near": 0.4, "within": 0},
    ]
    tune = {"weapons.axe.aim": {"from": 0, "to": 9}, "weapons.sling.damage": {"from": 0, "to": 9}}
    found = simlab.tune(study(*goals, tune=tune))
    assert found["after"].tolist() == [6, 3]
    assert found.attrs["optimal"]
    clash = simlab.tune(study(goals[0], tune={"weapons.axe.aim": [3, 4, 5]}))
    assert "against weapon club: it gets no nearer than 0." in clash.attrs["notes"][1]


def test_a_star_tunes_each_weapon_in_use_apart(tmp_path):
    goal = {"metric": "expected_wounds", "where": {"range": 1}, "between": [1.2, 1.5]}
    tune = {"weapons": {"*": {"damage": {"from": 2, "to": 3}}}}
    found = simlab.tune(study(goal, tune=tune))
    # 0.5 x 3, 0.3 x 4 and 0.4 x 3. The axe keeps a value outside the span, and nobody holds the spare.
    assert found[["key", "before", "after"]].values.tolist() == [
        ["weapons.club.damage", 2, 3],
        ["weapons.axe.damage", 4, 4],
        ["weapons.sling.damage", 1, 3],
    ]
    own = simlab.tune(study(goal, tune=tune | {"weapons.axe.damage": [5]}))
    assert own["after"].tolist() == [3, 3, 5]


@pytest.mark.parametrize(
    ("goal", "more", "message"),
    [
        (versus("hit_rate", "axe", "above", "axe"), {}, "only with themselves"),
        (versus("hit_rate", "axe", "above", "spare"), {}, "compare with: no row has attacker.weapon = spare"),
        ({"metric": "hit_rate", "above": "axe"}, {}, "above: give a number, or another row's keys"),
        ({"metric": "hit_rate", "above": 0, "below": 1}, {}, "one of above and below"),
        ({"chance": "wounds", "above": 0}, {}, "a quantity, a sign and a whole number"),
        ({"chance": "wound > 1", "above": 0}, {}, "did you mean 'wounds'"),
        ({"chance": "turns > 50000", "above": 0}, {"analysis": "duel"}, "raise max_turns"),
        (versus("hit_rate", "axe", "above", "club"), {"tune": {"die": [8], "per": WEAPON}}, "tune apart"),
        (
            {"metric": "hit_rate", "where": {WEAPON: "axe"}, "above": 0},
            {"tune": {"weapons.*.aim": [1], "weapons.axe.aim": [2], "weapons.club.aim": [2]}},
            "stands for nothing",
        ),
    ],
)
def test_bad_goals(goal, more, message):
    with pytest.raises(StudyError, match=message):
        simlab.tune(study(goal, **{"tune": {"die": [8]}} | more))


@pytest.mark.parametrize(
    ("bow", "warned"),
    [({}, True), ({"class": "other"}, False), ({"cost": 5}, False), ({"damage": 1}, False)],
)
def test_a_port_warns_of_a_weapon_that_rounding_leaves_dominated(bow, warned):
    # Aims of 11 and 10 on a d20 are both 2 on a d4, which leaves the dart nothing for its shorter reach.
    columns = {"weapons": GAME["columns"]["weapons"] | {"class": "any", "cost": 0}}
    weapons = {"club": {"aim": 5}, "dart": {"aim": 11, "damage": 2, "reach": 3}}
    weapons["bow"] = {"aim": 10, "damage": 2, "reach": 9} | bow
    game = GAME | {"scenario": {"die": "d20", "range": 1}, "columns": columns, "weapons": weapons}
    notes = [note for note in simlab.port(game, "d4").attrs["notes"] if "rounding" in note]
    start = "On d4, rounding leaves dart dominated by bow: aim 11 against 10 becomes 2 for both."
    assert [note[: len(start)] for note in notes] == ([start] if warned else [])
