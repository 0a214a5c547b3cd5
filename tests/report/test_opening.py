"""An opening page of a set length: which findings get its places, and what each says to do."""

from simlab._document.model import Findings
from tests.report.helpers import blocks, built, said

RULE = """
hit = d20 + actor.aim + rules.edge + rules.luck - rules.dust > 10 + 2 * actor.gap
if hit:
    wounds = 1
    target.hp -= 1
"""
GAME = {
    "format": 1,
    "rules": {
        "edge": {"default": 0, "standing": "ruling", "alternatives": [6]},
        "luck": {"default": 0, "standing": "ruling", "alternatives": [3]},
        "dust": {"default": 0, "standing": "ruling", "alternatives": [1]},
    },
    "scenario": {"tn": 10},
    "fighter": {"aim": 0, "gap": 0, "life": 1},
    "state": {"hp": {"start": "life", "from": 0, "to": "life"}},
    "check": {"rule": "success = d20 >= tn"},
    "actions": {"attack": {"rule": RULE}},
    "fight": {"out": "hp == 0"},
}
RULINGS = {"kind": "rulings", "metric": "hit_rate"}


def opening(*sections, game=GAME, findings=5):
    return [
        each.items for each in blocks(built(*sections, game=game, findings=findings).sections[0], Findings)
    ]


def test_each_ruling_comes_once_and_a_bare_fact_last():
    fact = {"title": "Hits", "findings": 1, "show": [{"say": "hit_rate"}]}
    idle = RULINGS | {"analysis": "check", "metric": "success_rate"}
    # On a d40, the three rulings are worth 15, 7.5 and 2.5 points, and the last is too slight to tell.
    game = GAME | {"actions": {"attack": {"rule": RULE.replace("d20", "d40")}}}
    (items,) = opening(fact, {"kind": "ladder", "analysis": "check"}, RULINGS, RULINGS, idle, game=game)
    assert [each.lead for each in items] == [
        "To settle: edge.",
        "Target numbers.",
        "To settle: luck.",
        "Hits.",
    ]
    edge, tns, luck, hits = items
    assert "from 75.0% to 90.0%" in edge.text
    assert "set rules.luck to match" in luck.details[0].text
    assert "90% at TN 3, 75% at TN 6, 50% at TN 11" in tns.text
    assert tns.details[0].text.startswith("Print 3 for trivial, 6 for easy, 11 for moderate")
    assert not hits.details


def test_a_section_s_own_count_and_the_page_s_are_kept():
    assert [len(items) for items in opening(RULINGS | {"findings": 1})] == [1]
    assert [len(items) for items in opening(RULINGS, findings=2)] == [2]


def test_the_steepest_step_brings_its_advice_only_if_there_is_one():
    def step(key, values):
        show = {"say": "hit_rate", "steepest": key, "advice": "Mind the gap."}
        return {"findings": 1, "sweep": {key: values, "attacker.aim": [0, 20]}, "show": [show]}

    # With no aim, gaps of 0, 1, 4 and 5 leave 10, 8, 2 and no faces that hit.
    steep = step("attacker.gap", [0, 1, 4, 5])
    ((found,),) = opening(steep)
    assert found.text.endswith("is from 40.0% to 10.0%, as the gap goes from 1 to 4 (aim 0).")
    assert found.details[0].text == "Mind the gap."
    assert "Mind the gap" not in said(steep, game=GAME)
    ((flat,),) = opening(step("defender.aim", [0, 1]))
    assert (flat.text.startswith("No step"), flat.details) == (True, ())


def test_a_clean_audit_takes_no_place_and_only_unequal_stats_are_a_finding():
    def audited(weight):
        game = GAME | {
            "actions": {"attack": {"rule": RULE.replace("2 * actor.gap", f"{weight} * actor.gap")}}
        }
        game["state"], game["fighter"] = {"hp": {"start": 1, "from": 0, "to": 1}}, {"aim": 0, "gap": 0}
        return opening({"kind": "audit", "only": ["stats"]}, game=game)

    (stats,), (clear,) = audited(5)
    assert (stats.lead, stats.text.startswith("+1 gap moves")) == ("Stats differ in worth.", True)
    assert clear.text == "The audit found nothing to mend in 1 check."
    assert audited(1) == [[clear]]
