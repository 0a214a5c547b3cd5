"""Random search for a case that refutes what a default report calls best, never worse, always so or idle.

A report quotes its other findings from the audit, word for word, and test_audit_claims.py tries those.
"""

import random
import re
from dataclasses import replace

import simlab
from simlab._document.model import Findings, Paragraph
from simlab._report.building import document_of
from simlab._report.sources import read_plan
from simlab._study.games import load_game
from tests.balance.refuting import Claim, never_worse, refuted
from tests.balance.test_audit_claims import RUINS

TIE = 1e-9


def said(game, *names):
    """The sentences of those parts of the default report that have these titles or headings."""
    plan = read_plan(None, game)
    parts = [replace(part, title="Part") for part in plan.parts if {part.title, part.heading} & {*names}]
    blocks = [
        block
        for section in document_of(replace(plan, parts=parts)).sections[1:-1]
        for block in section.blocks
    ]
    items = [item for block in blocks if isinstance(block, Findings) for item in block.items]
    return [each.text for each in (*items, *(block for block in blocks if isinstance(block, Paragraph)))]


def numbers_in(text):
    """Every whole number of "3, 5 and 7 to 9"."""
    spans = re.findall(r"(\d+)(?: to (\d+))?", text)
    return [number for low, high in spans for number in range(int(low), int(high or low) + 1)]


def leaders_in(text, where):
    """From "with a at STR 3 to 5, and b or c at STR 6", each name with each of its numbers."""
    plain = text.replace(" (a tie)", "").partition(" with ")[2]
    claims = re.findall(
        rf"(?:^|, and |, )(.+?) at {where}(\d+(?:(?: to | and |, )\d+(?! shot| burst))*)(?: \w+)?", plain
    )
    return [(name, n) for names, at in claims for name in re.split(", | or ", names) for n in numbers_in(at)]


def test_no_weapon_beats_the_one_called_best_at_a_distance():
    (text,) = (each for each in said(load_game("percentile"), "Range") if "highest with" in each)
    claims = leaders_in(text, "")
    assert len(claims) > 20
    tried = random.Random(1).sample(claims, 12)
    sweep = {"range": sorted({far for _, far in tried}), "attacker.weapon": "*"}
    wounds = simlab.run({"game": "percentile", "sweep": sweep}).set_index(list(sweep))["expected_wounds"]
    assert [claim for claim in tried if wounds[claim[::-1]] < wounds[claim[1]].max() - TIE] == []


def test_no_way_of_firing_beats_the_one_called_best():
    texts = said("centennial", "At what STR does a burst beat single shots?")
    luck = random.Random(2)
    for band in ("short", "long"):
        (text,) = (each for each in texts if f"{band} range" in each)
        claims = leaders_in(text, "STR ")
        assert {strength for _, strength in claims} == set(range(3, 17))
        for way, strength in luck.sample(claims, 4):
            count, noun = way.split()
            rivals = [(noun.rstrip("s"), int(count))]
            rivals += [(luck.choice(["shot", "burst"]), luck.randint(1, 5)) for _ in range(6)]
            sweep = {"scenario": [{f"attacker.{kind}s": n} for kind, n in dict.fromkeys(rivals)]}
            scenario = {"range": band, "attacker.strength": strength}
            hits = simlab.run({"ruleset": "centennial", "scenario": scenario, "sweep": sweep})[
                "expected_hits"
            ]
            assert hits[0] >= hits.max() - TIE, (band, way, strength)


def test_a_choice_said_to_have_no_effect_has_none_in_the_cases_named():
    (text,) = said(load_game("pool"), "In one attack")
    assert re.match(r"0 of 2 open choices .* in the \d+ cases tried; others may differ", text)
    luck, game = random.Random(3), load_game("pool")
    weapons, profiles = (list(game.tables[table].entries) for table in ("weapons", "profiles"))
    cases = [
        {
            "attacker.weapon": luck.choice(weapons),
            "defender.profile": luck.choice(profiles),
            "defender.cover": luck.randint(0, 4),
            "range": luck.randint(1, 120),
        }
        for _ in range(12)
    ]
    sweep = {"scenario": cases, "rules.last_die": [True, False], "rules.pace": [5, 20]}
    wounds = simlab.run({"game": "pool", "sweep": sweep})["expected_wounds"].to_numpy().reshape(12, 4)
    assert wounds.any()
    assert (wounds == wounds[:, :1]).all()


def test_the_opening_page_s_outclassed_weapons_are_so_until_its_advice_is_taken():
    plan = {"sections": [{"kind": "audit", "only": ["dominance", "lethality"]}]}
    finding = document_of(read_plan(plan)).sections[0].blocks[0].items[0]
    better, worse = re.match(r"(.+?) matches or beats (.+?) at every distance", finding.text).groups()
    assert refuted([Claim(finding.text, never_worse(RUINS, better.lower(), worse, 20))]) == {}
    names = "|".join(simlab.run({"sweep": {"attacker.weapon": "*"}})["attacker.weapon"])
    weapons = {}
    for name, column, value in re.findall(rf"({names}) ([a-z ]+) from \d+ to (\d+)", finding.details[0].text):
        weapons.setdefault(name, {})[column.replace(" ", "_")] = int(value)
    assert simlab.audit({"weapons": weapons}, only=["dominance", "lethality"]).empty
