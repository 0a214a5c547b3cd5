"""Declared and simultaneous actions, groups, splashes and spending, in games small enough to work out."""

import pytest

import simlab
from simlab import plugin
from simlab._engine import transitions
from simlab.tactics import best_policy, edge_worth
from tests.study.helpers import refusal

HP = {"hp": {"start": "max_hp", "from": 0, "to": "max_hp"}}


def game(rule="target.hp -= 1", fight=None, actions=None, attack=None, **tables):
    return plugin.game(
        {
            **tables,
            "fighter": {"max_hp": 1, "speed": 0, **tables.get("fighter", {})},
            "state": HP | tables.get("state", {}),
            "actions": {**(actions or {}), "attack": {"rule": rule, **(attack or {})}},
            "fight": {"out": "hp == 0", "initiative": "speed", **(fight or {})},
        }
    )


def outcome(ruleset, analysis="duel", engine="exact", **scenario):
    return simlab.run({"ruleset": ruleset, "analysis": analysis, "scenario": scenario}, engine, 4000).iloc[0]


@pytest.mark.parametrize(("ties", "both_dead"), [("by lot", 0), ("reroll", 0), ("simultaneous", 1 / 2)])
def test_ties_in_initiative(ties, both_dead):
    found = outcome(game(fight={"initiative": "d2", "initiative_ties": ties}))
    assert found.both_dead == pytest.approx(both_dead)
    assert found.attacker_wins == pytest.approx((1 - both_dead) / 2)


def test_without_lots_the_first_listed_takes_a_tie():
    assert outcome(game(fight={"lots": False})).attacker_wins == 1


def test_each_row_of_a_time_to_kill_has_its_own_way_with_lots():
    # Whoever stands first in line decides the damage: the attacker always, or by lot one time in two.
    ruleset = game("target.hp -= best(everyone, 0).speed", {"lots": "rules.draws"}, rules={"draws": True})
    asked = {
        "analysis": "ttk",
        "scenario": {"attacker": {"speed": 1}},
        "sweep": {"rules.draws": [False, True]},
    }
    assert list(simlab.run({"ruleset": ruleset, **asked}, "exact").never_killed) == [0, 1 / 2]


def test_an_unknown_way_with_ties_is_refused_in_any_row_of_a_time_to_kill():
    ruleset = game(
        fight={"initiative_ties": "rules.ties"},
        rules={"ties": {"default": "by lot", "options": ["by lot", "coin"]}},
    )
    with pytest.raises(simlab.StudyError, match="unknown way with ties 'coin'"):
        simlab.run({"ruleset": ruleset, "analysis": "ttk", "sweep": {"rules.ties": ["by lot", "coin"]}})


def test_rows_keep_their_own_endings_when_there_are_very_many(monkeypatch):
    monkeypatch.setattr(transitions, "_MANY_EDGES", 2)
    ruleset = game("target.hp -= d10 <= actor.skill", {"lots": False}, fighter={"skill": 5, "max_hp": 2})
    asked = {"analysis": "duel", "sweep": {"attacker.skill": [1, 8]}, "run": {"max_turns": 3}}
    # They need two hits before the defender has two, and strike first in each turn.
    expected = [p * p + 2 * p * (1 - p) * p * (1 - 1 / 4) for p in (0.1, 0.8)]
    found = simlab.run({"ruleset": ruleset, **asked}, "exact")
    assert list(found.attacker_wins) == pytest.approx(expected)


def test_a_condition_gained_in_a_go_lasts_until_the_end_of_the_next():
    rage = {"rage": {"on": "self", "when": "not actor.raging", "rule": "actor.raging = 1"}}
    ruleset = game(actions=rage, conditions={"raging": {"changes": {"speed": 1}}})
    # Rage, strike, rage, strike.
    assert outcome(ruleset, "ttk", defender={"max_hp": 2}).ttk_mean == 4


def test_a_lot_decides_which_of_two_simultaneous_settings_stays():
    # Each paints both fighters, and whoever ends up in the other's colour is out.
    ruleset = game(
        "actor.paint = actor.colour\ntarget.paint = actor.colour",
        {"initiative_ties": "simultaneous", "out": "paint == 3 - colour"},
        fighter={"colour": 1},
        state={"paint": {"start": 0, "from": 0, "to": 2}},
    )
    found = outcome(ruleset, defender={"colour": 2})
    assert (found.attacker_wins, found.defender_wins) == (1 / 2, 1 / 2)


def test_a_fatal_wound_outweighs_simultaneous_healing_by_its_whole_size():
    heal = {"mend": {"on": "self", "when": "actor.mends", "rule": "actor.hp += 2"}}
    for blow, survives in ((3, True), (4, False)):  # from 2 hp of 6: 2 + 2 - blow
        ruleset = game(
            f"target.hp -= {blow}", {"initiative_ties": "simultaneous"}, heal, fighter={"mends": False}
        )
        study = {"ruleset": ruleset, "analysis": "duel", "run": {"max_turns": 1}}
        found = simlab.run(study | {"scenario": {"defender": {"mends": True, "max_hp": 6, "hp": 2}}}).iloc[0]
        assert found.unfinished == survives


@pytest.mark.parametrize(("declared", "turns"), [(True, 1), (False, 2)])
def test_a_declared_action_is_kept_though_a_better_one_has_come_up(declared, turns):
    # The defender would stop to mend once hurt, but has declared an attack before the first wound.
    mend = {"mend": {"on": "self", "when": "turn == 1 and actor.hp < actor.max_hp", "rule": "actor.hp += 1"}}
    found = outcome(
        game(fight={"declared": declared}, actions=mend), attacker={"speed": 1}, defender={"max_hp": 2}
    )
    assert (found.defender_wins, found.turns_mean) == (1, turns)


def test_a_splash_reaches_the_next_best_targets_with_the_first_one_s_roll():
    attack = {"targets": 2, "prefer": "-target.hp", "splash": "target.hp -= blow"}
    ruleset = game("blow = d2\ntarget.hp -= 9", attack=attack)
    blue = [{"max_hp": 1}, {"max_hp": 2}, {"max_hp": 3}]
    study = {"ruleset": ruleset, "analysis": "skirmish", "run": {"max_turns": 1}}
    study["scenario"] = {"red": [{"speed": 1, "max_hp": 99}], "blue": blue}
    assert simlab.run(study, "exact").blue_deaths[0] == pytest.approx(1.5)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("total(actor.enemies, other.max_hp)", 2 + 5),
        ("count(actor.side, other.max_hp > 1)", 1),
        ("highest(actor.enemies, other.speed - 9) + 10", 4),
        ("lowest(everyone, other.max_hp + other.number)", 4),
        ("best(actor.enemies, -other.speed).max_hp", 5),
        ('any(actor.enemies, named(other, "Big"))', 1),
        ("total(actor.fallen_allies, 7)", 0),
    ],
)
def test_functions_of_a_group(formula, expected):
    # Only red acts before the fight is cut off, and is out at once if the formula gives what is expected.
    ruleset = game(f"if actor.number == 1 and {formula} == {expected}:\n    actor.hp = 0")
    blue = [{"max_hp": 2, "speed": 3}, {"name": "big", "max_hp": 5, "speed": 1}]
    study = {"ruleset": ruleset, "analysis": "skirmish", "run": {"max_turns": 1}}
    assert simlab.run(study | {"scenario": {"red": [{"max_hp": 3}], "blue": blue}}).blue_wins[0] == 1


def test_everyone_s_end_of_turn_is_simultaneous_and_reaches_the_winner():
    ruleset = game(fight={"finish_turn": True}, everyone={"end_of_turn": "actor.hp -= 1"})
    assert outcome(ruleset, attacker={"speed": 1}).both_dead == 1


def test_a_formula_sees_what_the_rule_has_changed_since_when_used_it():
    rule = "target.hp -= 1\nif left(target) == 1:\n    target.hp = 0"
    ruleset = game(rule, attack={"when": "left(target) > 0"}, formulas={"left(who)": "return who.hp"})
    found = outcome(ruleset, attacker={"speed": 1}, defender={"max_hp": 2})
    assert (found.attacker_wins, found.turns_mean) == (1, 1)


def test_both_paths_may_set_a_name_to_the_same_formula_or_stat():
    for value in ("blow()", "target.max_hp"):
        rule = f"x = 0\nif d2 == 1:\n    x = {value}\nelse:\n    x = {value}\ntarget.hp -= x"
        assert outcome(game(rule, formulas={"blow()": "return 1"}), "exchange").kill_rate == 1


@pytest.mark.parametrize("rule", ["if not actor.marked:\n    target.marked = true", "target.marked = true"])
def test_a_simultaneous_mark_is_unseen_until_the_moment_is_over(rule):
    # Each marks the other. Whoever saw their own mark at once would hold back, and all who are marked fall.
    ruleset = game(
        rule,
        {"initiative_ties": "simultaneous"},
        state={"marked": {"start": False}},
        everyone={"after_action": "actor.hp -= actor.marked"},
    )
    assert outcome(ruleset).both_dead == 1


def test_a_declared_action_is_forgotten_once_it_is_taken():
    fight = {"declared": True, "end_of_turn": 'actor.hp -= actor.action == ""'}
    found = outcome(game("x = 1", fight), attacker={"speed": 1})
    assert (found.defender_wins, found.turns_mean) == (1, 1)


def test_a_lot_decides_which_simultaneous_fighter_has_yet_to_take_their_action():
    fight = {"declared": True, "initiative_ties": "simultaneous"}
    found = outcome(game('target.hp -= target.action == "attack"', fight))
    assert (found.attacker_wins, found.defender_wins) == pytest.approx((1 / 2, 1 / 2))


LUCK = {
    "state": {"luck": {"start": 0, "from": 0, "to": 9}},
    "spending": {"luck": {"uses": ["reroll"], "policies": {"never": {}, "always": {"reroll": True}}}},
}
REROLLING = 'roll = d4\nif spend(actor, "reroll"):\n    roll = d4\nif roll == 4:\n    target.hp -= 1'


def test_best_play_spends_any_game_s_resource():
    # One turn against someone who goes second: a reroll is worth having only after a miss.
    study = {"ruleset": game(REROLLING, **LUCK), "analysis": "duel", "run": {"max_turns": 1}}
    study["scenario"] = {"attacker": {"speed": 1, "luck": 1}}
    policies = simlab.run(study | {"sweep": {"attacker.luck_policy": ["never", "always", "optimal"]}})
    assert policies.attacker_wins.tolist() == pytest.approx([1 / 4, 1 / 4, 1 / 4 + 3 / 4 * 1 / 4])
    assert edge_worth(study).win_rate.tolist() == pytest.approx([1 / 4, 7 / 16])
    (decision,) = best_policy(study).itertuples()
    assert (decision.use, decision.luck, decision.spend_rate) == ("reroll", 1, pytest.approx(3 / 4))


def test_a_key_that_only_another_policy_or_tactic_reads_is_read():
    policies = {"never": {}, "bold": {"reroll": "rules.daring > 0"}}
    ruleset = game(
        REROLLING,
        rules=dict.fromkeys(["daring", "omen", "bulk", "smell", "idle"], 1),
        state=LUCK["state"],
        spending={"luck": {"uses": ["reroll"], "sees": {"omen": "rules.omen"}, "policies": policies}},
        targeting={"tactics": {"any": "0", "biggest": "rules.bulk"}, "sees": {"smell": "rules.smell"}},
    )
    read = {key for key in ruleset.analyses["skirmish"].reads if key.startswith("rules.")}
    assert read == {"rules.daring", "rules.omen", "rules.bulk", "rules.smell"}


def test_a_game_refuses_a_study_in_its_own_words():
    ruleset = game(
        refusals={"frail": {"when": "max_hp < speed", "say": "{name} is too quick for {max_hp} hp"}}
    )
    assert "defender is too quick for 2 hp" in refusal(
        simlab.run,
        {"ruleset": ruleset, "sweep": {"defender.speed": [0, 3]}, "scenario": {"defender.max_hp": 2}},
    )


@pytest.mark.parametrize(
    ("tables", "said"),
    [
        ({"rule": 'if spend(actor, "reroll"):\n    target.hp -= 1'}, "unknown use 'reroll'"),
        ({"rule": "target.hp -= total(enemies, 1)"}, "whose enemies"),
        ({"rule": "target.hp -= total(actor.enemies, d6)"}, "cannot roll"),
        ({"rule": "medic = best(actor.allies, 1)\nmedic.hp += 1"}, "cannot change medic.hp"),
        ({"fight": {"initiative_ties": '"duel"'}}, "unknown way with ties"),
        ({"spending": {"mana": {"uses": ["zap"]}}}, "unknown state 'mana'"),
        ({"fighter": {"reach": {"type": "long"}}}, "unknown type 'long'"),
        ({"everyone": {"at_dawn": ""}}, "unknown key 'at_dawn'"),
    ],
)
def test_mistakes(tables, said):
    assert said in refusal(lambda: game(**tables))


@pytest.mark.parametrize("turns", [1, 2, 10])
def test_best_play_breaks_a_stalemate_in_time(turns):
    # Only the one point can hurt, on a 4 of a d4, and any turn is as good as another for it.
    ruleset = game('if spend(actor, "reroll") and d4 == 4:\n    target.hp -= 1', **LUCK)
    scenario = {"attacker": {"luck": 1, "luck_policy": "optimal"}}
    study = {"ruleset": ruleset, "analysis": "duel", "scenario": scenario, "run": {"max_turns": turns}}
    found = simlab.run(study).iloc[0]
    assert (found.attacker_wins, found.unfinished) == pytest.approx((1 / 4, 3 / 4))
