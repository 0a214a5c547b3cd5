"""Reading plans: what sections inherit, and what is refused before any work."""

import re

import pytest

from simlab import StudyError
from simlab._analysis import results
from simlab._report.method import inputs_hash
from simlab._report.plan import Overrides, Reader
from simlab._report.sources import default_plan_text, read_plan
from simlab._study.text_files import parse_toml
from tests.report.helpers import built, table

DICE = {"sweep": {"die": ["d6", "d10"]}}
HITS = {**DICE, "show": [{"table": "hit_rate"}]}


@pytest.fixture
def no_solving(monkeypatch):
    monkeypatch.setattr(results, "evaluate", lambda *_: pytest.fail("reading a plan must solve nothing"))


@pytest.mark.parametrize("ruleset", ["ruins", "centennial"])
def test_a_default_plan_is_valid_wherever_it_is_copied(ruleset, tmp_path, no_solving):
    text = default_plan_text(ruleset)
    (tmp_path / "copy.toml").write_text(text, encoding="utf-8")
    sections = parse_toml(text)["sections"]
    assert len(read_plan(tmp_path / "copy.toml").parts) == len(sections)


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ({"titel": "x"}, "unknown key 'titel'; did you mean 'title'"),
        ({"kind": "tuen"}, "kind: unknown choice 'tuen'; did you mean 'tune'"),
        ({"kind": "ladder", "show": []}, "unknown key 'show'"),
        ({"title": 3}, "title: 3 is not text"),
        ({"sweep": {"attacker.weapon": ["pistle"]}}, "unknown weapon 'pistle'"),
        ({"study": "nowhere.toml"}, "nowhere.toml: no such file"),
        ({"study": "a.toml", **DICE}, "sweep belongs in a.toml"),
        ({"show": "hit_rate"}, "show: this must be a list of tables"),
        ({"show": [{"table": "hit_rat"}]}, "show 1: table: unknown exchange metric 'hit_rat'"),
        ({"show": [{"table": []}]}, "name at least one metric"),
        ({"show": [{"table": "hit_rate", "say": "hit_rate"}]}, "exactly one of"),
        ({"show": [{"plot": "pie"}]}, "plot: unknown choice 'pie'"),
        ({"show": [{"plot": "win_matrix"}]}, "needs attacker.weapon in the sweep"),
        ({"show": [{"plot": "death_by_turn"}]}, "unknown exchange distribution 'turns'"),
        ({**DICE, "show": [{"plot": "curve", "x": "die"}]}, "y is missing"),
        ({**DICE, "show": [{"plot": "lethality", "turns": 3}]}, "unknown key 'turns'"),
        ({**DICE, "show": [{"table": "hit_rate", "columns": "range"}]}, "unknown swept key 'range'"),
        ({**DICE, "show": [{"say": "hit_rate", "where": {"die": "d8"}}]}, "die is never 'd8' here"),
        ({**DICE, "show": [{"say": "hit_rate", "change": "die", "lowest": "die"}]}, "only one of"),
        ({**DICE, "show": [{"say": "hit_rate", "change": "die", "average": "die"}]}, "averaged away"),
        ({**DICE, "show": [{"plot": "lethality", "average": "die"}]}, "only a rate or a mean"),
        ({**DICE, "names": {"die": ["small"]}}, "its axis has 2 values"),
        ({**DICE, "band_edges": True}, "needs a sweep of the range in metres"),
        ({"kind": "verify"}, "there are no goals"),
        ({"kind": "port"}, "name a die other than d10"),
        ({"kind": "compare"}, "new is missing"),
        ({"kind": "compare", "new": {"analysis": "ttk"}}, "give both sides the same analysis"),
        ({"kind": "rulings", "metric": "wins"}, "metric: unknown choice 'wins'"),
        ({"kind": "audit", "only": "luck"}, "only: unknown choice 'luck'"),
        ({"kind": "edge"}, "for a duel"),
        ({"kind": "engines", "analysis": "ttk", "metric": "ttk_median"}, "has no interval"),
        ({"kind": "cards"}, "sweeps the weapon"),
        ({"kind": "sheets"}, "needs something on it"),
        ({"kind": "sheets", "parts": [{"shw": []}]}, "part 1: unknown key 'shw'"),
    ],
)
def test_a_bad_section_is_named_before_any_work(section, message, no_solving):
    with pytest.raises(StudyError, match=f"^section 2.*{re.escape(message)}"):
        built(HITS, section)


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ({"sections": []}, "there are none"),
        ({"section": [HITS]}, "did you mean 'sections'"),
        ({"sections": [HITS], "format": 2}, "format 2 is newer"),
        ({"sections": [HITS], **DICE}, "sweep belongs to one section"),
        ({"sections": [HITS], "rules": {"wound_level": 3}}, "wound_level"),
        ({"sections": [HITS], "labels": {"hit_rate": 3}}, "labels: hit_rate: 3 is not text"),
    ],
)
def test_a_bad_top_is_refused(plan, message):
    with pytest.raises(StudyError, match=re.escape(message)):
        read_plan(plan)


def test_the_default_plan_only_warns_of_a_section_that_house_rules_do_not_suit(tmp_path):
    (tmp_path / "house.toml").write_text('rules.damage_die = "2d6"')
    plan, house = {"sections": [{"kind": "port", "to": "d6"}]}, Overrides([tmp_path / "house.toml"])
    (note,) = Reader(plan, house, lenient=True).plan().parts[0].job.build(lambda amount: None).blocks
    assert note.warning
    assert "damage_die" in note.text
    with pytest.raises(StudyError, match="damage_die"):
        read_plan(plan, overrides=house)
    (ladder,) = (part for part in read_plan(None, overrides=house).parts if part.title == "Target numbers")
    *_, table, note = ladder.job.build(lambda amount: None).blocks
    assert (table.caption.endswith("Die: d10."), note.warning) == (True, True)


def test_a_plan_for_one_game_is_not_run_as_another():
    with pytest.raises(StudyError, match="for ruleset 'ruins', not 'centennial'"):
        read_plan({"ruleset": "ruins", "sections": [HITS]}, "centennial")


def test_later_rules_win_from_the_top_through_includes_to_a_section(tmp_path):
    (tmp_path / "house.toml").write_text("rules = { wound_levels = 12, specialty_bonus = 4 }")
    (tmp_path / "study.toml").write_text("rules.specialty_bonus = 1")
    (tmp_path / "armoury.csv").write_text("name,like,damage\nzip gun,pistol,1\n")
    (tmp_path / "plan.toml").write_text(
        'weapons_file = "armoury.csv"\nrules = { wound_levels = 8, rounding = "up" }\n'
        'scenario = { first = "attacker", die = "d6" }\n'
        '[[sections]]\nstudy = "study.toml"\n[[sections]]\nanalysis = "duel"\nsweep.attacker.weapon = "*"\n'
    )
    plan = read_plan(tmp_path / "plan.toml", overrides=Overrides([tmp_path / "house.toml"], {"seed": 7}))
    exchange, duel = (part.spec for part in plan.parts)
    rules = ("rules.wound_levels", "rules.rounding", "rules.specialty_bonus")
    assert [exchange.values[name] for name in rules] == [12, "up", 1]
    assert [duel.values[name] for name in (*rules, "first")] == [12, "up", 4, "attacker"]
    assert len(duel.axes[0].steps) == 22 + 1
    assert (exchange.method.seed, duel.method.seed) == (7, 7)


def test_axes_keep_the_order_of_the_file(tmp_path):
    keys = ["attacker.violence", "die", "attacker.wounds"]
    lines = [f"sweep.{key} = {values}" for key, values in zip(keys, ([1, 2], ["d6"], [0, 1]), strict=True)]
    (tmp_path / "plan.toml").write_text("\n".join(["[[sections]]", "[[sections]]", *lines]))
    assert [axis.keys[0].written for axis in read_plan(tmp_path / "plan.toml").parts[1].spec.axes] == keys


def test_the_hash_follows_meaning_and_not_comments_or_folders(tmp_path):
    def hashed(folder, house, seed=None):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "house.toml").write_text(house)
        (tmp_path / folder / "plan.toml").write_text('include = "house.toml"\n[[sections]]\n')
        return inputs_hash(
            read_plan(tmp_path / folder / "plan.toml", overrides=Overrides(run={"seed": seed}))
        )

    plain = hashed("a", "rules.wound_levels = 12")
    assert hashed("b", "# ours\n[rules]\nwound_levels = 12\n") == plain
    assert hashed("c", "rules.wound_levels = 11") != plain
    assert hashed("d", "rules.wound_levels = 12", seed=1) != plain


def test_a_section_without_a_title_continues_the_last():
    document = built({"title": "A", **HITS}, {"heading": "B", **HITS}, HITS, {"kind": "ladder"})
    assert [section.title for section in document.sections] == ["Findings", "A", "Target numbers", "Method"]


def test_shared_rules_reach_the_figures():
    # On d6 with a lead of 2, the attacker wins 26 of 36 rolls and ties 4.
    assert table(HITS)["hit_rate"][0] == pytest.approx(30 / 36)
    assert table(HITS, rules={"dodge_tie": "defender"})["hit_rate"][0] == pytest.approx(26 / 36)
