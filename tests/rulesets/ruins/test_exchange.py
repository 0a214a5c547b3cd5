import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import simlab
from tests.rulesets.ruins import by_hand
from tests.rulesets.ruins.helpers import assert_within_error, row
from tests.rulesets.ruins.varied_fights import WEAPONS

MARKS = st.permutations(["small arms", "melee combat", "throwing", "heavy weapons"])
RULINGS = {
    "rounding": ["down", "up"],
    "wounds_reduce_damage": [True, False],
    "edge_scope": ["best", "net"],
    "dodge_tie": ["attacker", "defender"],
    "natural_one": ["reload", "miss and reload", "flavour"],
    "blast_target": ["ground", "enemy"],
    "margin_divisor": [2, 1, 3],
    "margin_multiplier": [1, 0, 2],
    "armour": [0, 3],
}


@st.composite
def fighters(draw):
    marks = draw(MARKS)
    return {
        "violence": draw(st.integers(-1, 7)),
        "survival": draw(st.integers(-1, 7)),
        "specialties": marks[:1],
        "ineptitudes": marks[1:2],
        "weapon": draw(st.sampled_from(list(WEAPONS.entries))),
        "wounds": draw(st.integers(0, 10)),
        "cover": draw(st.integers(0, 5)),
        "distraction": draw(st.integers(0, 5)),
        "defence": draw(st.sampled_from(["dodge", "none", "full"])),
        **{key: draw(st.booleans()) for key in ("set_up", "moving", "boost")},
    }


@st.composite
def studies(draw):
    scenario = {
        "die": draw(st.sampled_from([4, 5, 6, 8, 10])),
        "range": draw(st.sampled_from([0, 5, 5.5, 10, 15, 25, 26, 50, 100, 201, 900])),
        "tight_space": draw(st.booleans()),
        "attacker": draw(fighters()),
        "defender": draw(fighters()),
    }
    return {
        "scenario": scenario,
        "rules": {key: draw(st.sampled_from(values)) for key, values in RULINGS.items()},
    }


@settings(max_examples=200)
@given(studies())
def test_the_exact_engine_equals_brute_force(study):
    wounds, hit_rate = by_hand.exchange(study)
    found = simlab.distribution(study, "wounds")
    assert dict(zip(found["value"], found["probability"], strict=True)) == pytest.approx(wounds, abs=1e-12)
    assert found["probability"].sum() == pytest.approx(1, abs=1e-12)
    exact = simlab.run(study).iloc[0]
    mean = sum(value * chance for value, chance in wounds.items())
    fatal = 11 - study["scenario"]["defender"]["wounds"]
    assert exact["hit_rate"] == pytest.approx(hit_rate, abs=1e-12)
    assert exact["expected_wounds"] == pytest.approx(mean, abs=1e-12)
    assert exact["wounds_per_hit"] == pytest.approx(mean / hit_rate if hit_rate else np.nan, nan_ok=True)
    assert exact["kill_rate"] == pytest.approx(
        sum(p for value, p in wounds.items() if value >= fatal), abs=1e-12
    )


@settings(max_examples=30)
@given(
    studies(),
    st.sampled_from([("exchange", ["hit_rate", "expected_wounds", "kill_rate"]), ("ttk", ["never_killed"])]),
)
def test_the_engines_agree(study, question):
    study, names = study | {"analysis": question[0]}, question[1]
    exact, sampled = (simlab.run(study, engine, trials=5000).iloc[0] for engine in ("exact", "montecarlo"))
    names = names + ["ttk_mean"] * bool(exact.get("ttk_mean", np.inf) < 100)
    assert_within_error(sampled, {name: exact[name] for name in names})


@settings(max_examples=30)
@given(studies())
def test_cover_never_helps_the_attacker(study):
    frame = simlab.run(study | {"sweep": {"defender.cover": {"from": 0, "to": 5}}})
    assert (frame[["hit_rate", "expected_wounds", "kill_rate"]].diff().dropna() <= 1e-12).all(axis=None)


@settings(max_examples=12)
@given(studies(), st.sampled_from(["exchange", "ttk"]), st.sampled_from(["exact", "montecarlo"]))
def test_a_row_is_the_same_alone_or_in_a_sweep(study, analysis, engine):
    study = study | {"analysis": analysis, "run": {"engine": engine, "trials": 500, "max_turns": 40}}
    scenario = study["scenario"]
    sweep = {"die": ["d12", scenario["die"]], "attacker.weapon": ["smg", scenario["attacker"]["weapon"]]}
    alone, swept = simlab.run(study), simlab.run(study | {"sweep": sweep})
    pd.testing.assert_series_equal(
        alone.iloc[0], swept.iloc[3][alone.columns], check_names=False, check_exact=True
    )


TABLE = """
light mg 100 250 500 7; medium mg 160 400 800 8; heavy mg 200 500 900 9; grenade launcher 40 100 200 7;
rocket launcher 40 100 200 7; flamethrower 10 25 50 4; pistol 10 25 50 4; revolver 12 30 60 5;
smg 40 100 200 4; shotgun 20 50 100 6; assault rifle 60 150 300 5; battle rifle 80 200 400 5;
sniper rifle 200 500 1000 6;
throwing knife 6 15 30 3; grenade 10 25 50 7; napalm grenade 10 25 50 2; stun grenade 10 25 50 0
"""


@pytest.mark.parametrize("line", TABLE.split(";"), ids=str.strip)
def test_each_ranged_weapon_has_the_rulebook_s_bands_and_damage(line):
    name, *numbers = line.strip().rsplit(" ", 4)
    close, medium, long, damage = map(int, numbers)
    scenario = {"die": "d20", "tn": 10, "attacker": {"weapon": name}, "defender": {"defence": "none"}}
    sweep = {"range": [close, close + 0.5, medium, medium + 0.5, long, long + 0.5]}
    frame = simlab.run({"scenario": scenario, "rules": {"margin_multiplier": 0}, "sweep": sweep})
    # d20 + 5 + range must beat 10.
    assert frame["hit_rate"].tolist() == pytest.approx([0.75, 0.65, 0.65, 0.5, 0.5, 0])
    assert frame["usable"].tolist() == [True] * 5 + [False]
    assert frame["wounds_per_hit"][0] == pytest.approx(0 if name == "stun grenade" else 10.5 + damage)


@pytest.mark.parametrize(
    ("name", "damage"),
    [("own body", 1), ("other body", 2), ("knife", 3), ("close combat weapon", 4), ("debris", 3)],
)
def test_melee_reaches_point_blank_only_and_a_tie_misses(name, damage):
    found = row("exchange", {"margin_multiplier": 0}, attacker={"weapon": name}, defender={"cover": 5})
    assert (found["hit_rate"], found["wounds_per_hit"]) == pytest.approx((0.45, 5.5 + damage))
    assert not any(row("exchange", range=far, attacker={"weapon": name})["usable"] for far in (5.1, "close"))


def flat_modifier(weapon, range="close", rules=(), weapons=(), cover=0, **attacker):
    """What is added to a d20 that must beat 10, besides violence 5."""
    defender = {"defence": "none", "cover": cover}
    found = row(
        "exchange",
        rules,
        weapons,
        die="d20",
        range=range,
        attacker={"weapon": weapon, **attacker},
        defender=defender,
    )
    return round(found["hit_rate"] * 20) - 15 if found["usable"] else None


@pytest.mark.parametrize(
    ("weapon", "expected"),
    [
        ("light mg", [0, 0, -2, -2]),
        ("medium mg", [0, 0, -4, -4]),
        ("heavy mg", [0, 0, None, None]),
        ("battle rifle", [0, -2, 0, -2]),
        ("sniper rifle", [0, 0, -2, -4]),
        ("assault rifle", [0, 0, 0, 0]),
    ],
)
def test_handling_when_set_up_moving_neither_or_both(weapon, expected):
    states = [(True, False), (True, True), (False, False), (False, True)]
    assert [flat_modifier(weapon, set_up=set_up, moving=moving) for set_up, moving in states] == expected


def test_point_blank_and_minimum_range():
    assert flat_modifier("pistol", 5) == flat_modifier("carbine", "Point Blank") == 2
    assert flat_modifier("throwing knife", 5) == flat_modifier("throwing knife", "point-blank") == 0
    assert [flat_modifier("rocket launcher", at) for at in ("point-blank", 14.9, 15, "close")] == [
        None,
        None,
        0,
        0,
    ]


def test_cover_and_what_ignores_it():
    assert [flat_modifier(weapon, cover=3) for weapon in ("pistol", "grenade", "flamethrower")] == [-3, -3, 0]
    assert flat_modifier("pistol", cover=3, rules={"cover_penalties": [-1, -2, -6, -7, -8]}) == -6
    assumed = {"melee_cover": True, "melee_point_blank": True}
    assert flat_modifier("knife", "point-blank", assumed, cover=3) == 2 - 3


def test_a_trait_belongs_to_no_name():
    weapons = {"nail gun": {"like": "pistol", "ignores_cover": True, "min_range": 8, "moving_penalty": 3}}
    assert flat_modifier("nail gun", 9, weapons=weapons, cover=5, moving=True) == -3
    assert flat_modifier("nail gun", 7, weapons=weapons) is None


def per_hit(weapon, rules=(), weapons=(), **scenario):
    return row("exchange", rules, weapons, attacker={"weapon": weapon}, **scenario)["wounds_per_hit"]


def test_damage_traits():
    assert [
        per_hit("shotgun", {"margin_multiplier": 0}, range=at) for at in (5, 20, 50, 100)
    ] == pytest.approx([11.5, 11.5, 10.5, 9.5])
    assert (per_hit("grenade"), per_hit("grenade", tight_space=True)) == pytest.approx((12.5, 14.5))
    assert per_hit("rocket launcher", tight_space=True) == pytest.approx(12.5)
    loads = [
        per_hit("grenade launcher", weapons={"grenade launcher": {"loads": name}})
        for name in ("napalm grenade", "stun grenade")
    ]
    assert loads == pytest.approx([7.5, 0])
    assert per_hit("grenade launcher", weapons={"grenade": {"damage": 1}}) == pytest.approx(6.5)


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ({"defender": {"wounds": 11}}, "defender.wounds: .* already dead"),
        ({"attacker": {"specialties": ["stealth"], "ineptitudes": ["stealth"]}}, "both a specialty and"),
    ],
)
@pytest.mark.parametrize("analysis", ["exchange", "ttk", "duel"])
def test_impossible_fighters_are_refused(analysis, scenario, message):
    with pytest.raises(simlab.StudyError, match=message):
        row(analysis, **scenario)
