"""Later wins: built-in, includes, sheet, the study's own tables, sweep."""

import pytest

import simlab
from simlab._study.loading import load
from tests.study.helpers import MUSTER, assert_says, bodies, column, refusal, saved

DAMAGE = "weapons.pistol.damage"


def test_each_layer_beats_the_ones_before(tmp_path):
    saved(tmp_path, "first.toml", "weapons.pistol.damage = 11")
    saved(tmp_path, "second.toml", "weapons.Pistol.damage = 12")
    saved(tmp_path, "arms.csv", "name,damage\nPISTOL,13\n")
    layers = [
        'include = ["first.toml", "second.toml"]',
        'weapons_file = "arms.csv"',
        "weapons.pistol.damage = 14",
        "sweep.weapons.pistol.damage = [15]",
    ]
    for count, damage in enumerate([12, 13, 14, 15], 1):
        study = saved(tmp_path, "study.toml", "\n".join(reversed(layers[:count])))
        assert column(study, DAMAGE) == [damage]


def test_a_layer_changes_only_the_keys_that_it_gives(tmp_path):
    saved(tmp_path, "house.toml", "[rules]\narmour = 1\nwound_levels = 7\n[weapons.pistol]\nlong = 99")
    study = saved(
        tmp_path, "study.toml", 'include = "house.toml"\nrules.armour = 2\nweapons.pistol.damage = 9'
    )
    keys = ["defender.armour", "rules.wound_levels", "weapons.pistol.long", DAMAGE]
    assert [column(study, key) for key in keys] == [[2], [7], [99], [9]]


def test_files_are_found_beside_the_file_that_names_them(tmp_path):
    saved(tmp_path, "rules/arms.csv", "name,damage\npistol,13\n")
    saved(tmp_path, "rules/base.toml", 'weapons_file = "arms.csv"')
    saved(tmp_path, "rules/house.toml", 'include = ["base.toml"]')
    study = saved(tmp_path, "studies/one.toml", r"include = ['..\rules\house.toml', '../rules/base.toml']")
    assert column(study, DAMAGE) == [13]


def test_an_included_scenario_serves_any_analysis(tmp_path):
    house = saved(tmp_path, "house.toml", '[scenario]\ndie = "2d6"\nbonus = 2\ndefender.cover = 3')
    assert column({"include": [house]}, "defender.cover") == [3]
    check = {"include": [house], "analysis": "check", "scenario": {"die": 8}}
    assert (column(check, "bonus"), column(check, "die")) == ([2], ["d8"])


@pytest.mark.parametrize(
    ("house", "parts"),
    [
        ('include = ["study.toml"]', ("cycle",)),
        ('include = ["./house.toml"]', ("cycle",)),
        ('include = ["gone.toml"]', ("gone.toml", "no such file")),
        ('include = ["."]', ("folder",)),
        ("[sweep]", ("sweep belongs in the study",)),
        ("format = 2", ("format 2", "update simlab")),
        ('ruleset = "centennial"\n[careers]', ("'centennial', not 'ruins'",)),
        ("scenario.defender.covr = 1", ("'defender.cover'",)),
        ("weapons.pistol.long = 1", ("pistol", "out of order")),
        ("[rules", ("not valid TOML",)),
    ],
)
def test_a_fault_in_an_included_file_names_that_file(tmp_path, house, parts):
    saved(tmp_path, "house.toml", house)
    study = saved(tmp_path, "study.toml", 'include = ["house.toml"]')
    assert_says(refusal(simlab.Study, study), "study.toml", "house.toml", *parts)


def test_includes_are_limited(tmp_path):
    house = saved(tmp_path, "house.toml", "")
    load({"include": [house] * 100})
    assert "100 included files" in refusal(load, {"include": [house] * 101})


def test_a_copy_follows_its_original_except_where_it_differs():
    study = {
        "weapons": {"c": {"like": "b"}, "b": {"like": "Light-MG", "long": 600}},
        "sweep": {"weapons.light mg.damage": [1, 2], "weapons.light mg.long": [700]},
    }
    assert column(study, "weapons.c.damage") == [1, 2]
    assert column(study, "weapons.c.long") == [600, 600]


def test_like_starts_afresh(tmp_path):
    house = saved(tmp_path, "house.toml", "weapons.pistol.blast = true")
    study = {"include": [house], "weapons": {"pistol": {"like": "light mg"}}}
    assert (column(study, "weapons.pistol.blast"), column(study, DAMAGE)) == ([False], [7])


@pytest.mark.parametrize(
    "weapons",
    [
        {"a": {"like": "b"}, "b": {"like": "a"}},
        {"pistol": {"like": "pistol"}},
        {"grenade": {"loads": "grenade launcher"}},
    ],
)
def test_a_cycle_of_copies_is_refused_even_if_unused(weapons):
    assert "cycle" in refusal(simlab.run, {"weapons": weapons})


def test_empty_text_takes_a_value_away():
    study = {"weapons": {"rocket launcher": {"min_range": ""}}}
    assert column(study, "weapons.rocket launcher.min_range") == [0]


def test_a_second_name_changes_the_original_unless_it_is_given_a_weapon_of_its_own():
    assert column({"weapons": {"carbine": {"damage": 9}}}, "weapons.smg.damage") == [9]
    apart = {"weapons": {"smg": {"damage": 1}, "carbine": {"like": "smg", "damage": 9}}}
    assert (column(apart, "weapons.smg.damage"), column(apart, "weapons.carbine.damage")) == ([1], [9])


def covers(study):
    return [[body.cover for body in squad] for squad in bodies(MUSTER | study)]


def test_later_includes_win_for_squad_members(tmp_path):
    files = [
        saved(tmp_path, "squad.toml", 'scenario.red = [{ name = "a", cover = 1 }, { name = "b" }]'),
        saved(tmp_path, "all.toml", 'scenario.red."*".cover = 2'),
        saved(tmp_path, "one.toml", "scenario.red.b.cover = 3\nscenario.red.stranger.cover = 4"),
    ]
    assert covers({"include": files}) == [[2, 3]]
    own = [{"name": "a", "cover": 5}, {"name": "b"}, {"name": "c"}]
    assert covers({"include": files, "scenario": {"red": own}}) == [[5, 3, 2]]
    assert covers({"include": files, "scenario": {"red.b.cover": 0}}) == [[2, 0]]
