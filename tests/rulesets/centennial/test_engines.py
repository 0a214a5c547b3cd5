"""The engines agree, and every analysis can be replayed."""

import re

import pytest

import simlab
from tests.rulesets.centennial.helpers import NON_PLAYER, chances, row, study
from tests.rulesets.ruins.helpers import assert_within_error

VEST = {"armour": "vest and helmet"}
CASES = [
    ("check", {"difficulty": "formidable", "asset": 23}),
    ("nerve", {"event": "fear", "rules": {"fear_retry": "cumulative"}}),
    ("exchange", {"defender": VEST}),
    (
        "exchange",
        {"attacker": {"shots": 4, "aimed": True, "location": "left arm", "laser": True}, "range": 30},
    ),
    ("exchange", {"attacker": {"weapon": "machine gun", "bursts": 5, "strength": 30}, "defender": VEST}),
    ("exchange", {"attacker": {"weapon": "caw", "bursts": 1}, "range": "medium", "defender": NON_PLAYER}),
    ("exchange", {"attacker": {"weapon": "grenade"}, "defender": VEST | {"constitution": 4, "agility": 6}}),
    ("exchange", {"attacker": {"weapon": "club"}, "defender": VEST | {"blocks": True, "agility": 7}}),
    ("exchange", {"attacker": {"attack": "diving blow", "constitution": 4}}),
    ("ttk", {"attacker": {"weapon": "smg", "bursts": 4, "strength": 18}, "defender": VEST | NON_PLAYER}),
    ("ttk", {"attacker": {"weapon": "magnum revolver", "aimed": True, "shots": 2}, "defender": NON_PLAYER}),
    ("ttk", {"attacker": {"weapon": "grenade launcher"}, "defender": NON_PLAYER}),
    ("danger_zone", {"attacker": {"weapon": "machine gun", "bursts": 1}, "bystander": 2}),
    ("grenade", {"attacker": {"weapon": "grenade"}, "range": "medium"}),
    ("career", {"career": "soldier", "next_career": "corporate gnome", "change_at": 20, "age": 26}),
]


@pytest.mark.parametrize(("analysis", "settings"), CASES, ids=str)
def test_the_engines_agree(analysis, settings):
    exact, sampled = row(analysis, **settings), row(analysis, "montecarlo", 30_000, **settings)
    assert (exact.engine, sampled.engine) == ("exact", "montecarlo")
    assert_within_error(sampled, {name: exact[name] for name in exact.index if f"{name}_low" in exact})
    assert len(simlab.replay(study(analysis, **settings)).splitlines()) > 1


def test_a_player_falls_in_the_first_phase_as_often_as_an_exchange_kills():
    gunner = {"attacker": {"bursts": 2}}
    frame = simlab.distribution(study("ttk", **gunner), "turns", trials=20_000, jobs=1)
    first = frame[frame.value == 1].iloc[0]
    assert_within_error(first, {"probability": row("exchange", **gunner).kill_rate})


def test_sampled_hits_stay_within_the_dice():
    assert set(chances("hits", "exchange", "montecarlo", attacker={"bursts": 1})) == {0, 1, 2, 3}


@pytest.mark.parametrize("seed", range(3))
def test_a_replayed_duel_follows_its_own_rolls(seed):
    told = simlab.replay(study("duel", attacker={"aimed": True}, defender={"surprised": True}), seed=seed)
    rolls = re.findall(r"hit = roll \((\d+)\) <= needs\(.*\) \((\d+)\) -> (\w+)", told)
    assert rolls
    assert all((int(face) <= int(needs)) == (result == "true") for face, needs, result in rolls)
    hits = re.findall(r"damage = .*\(d6: (\d), (\d), (\d)\).* -> (\d+)", told)
    assert len(hits) == sum(result == "true" for *_, result in rolls)
    assert all(int(wounds) == sum(map(int, faces)) + 3 for *faces, wounds in hits)
    assert len(re.findall(r"victim.wounds\[place \(\d\)\] \+= damage \(\d+\) -> from", told)) == len(hits)
    assert re.search(r"(wins|Both sides are out) in turn \d+\.\n$", told)


def test_a_replayed_skirmish_tells_every_kind_of_action():
    red = [{"weapon": "axe", "repeats": True}, {"weapon": "grenade"}, {"attack": "grapple"}, {"bursts": 5}]
    blue = [
        {"count": 4, "weapon": "hunting rifle", "aimed": True, "blocks": True, "escapes": True, "asset": 2}
    ]
    told = simlab.replay(
        study("skirmish", red=red, blue=blue, range=20, spacing=3) | {"run": {"max_turns": 3}}
    )
    for words in (": aim", ": run", ": stop", "the same attack on", "concussion"):
        assert words in told
