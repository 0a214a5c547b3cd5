"""Rules that are endless or too large are refused against a stated limit."""

import cloudpickle
import pytest

import simlab
from simlab import plugin
from simlab._analysis.cases import prepare
from simlab._study.loading import load
from tests.games.rule_helpers import calculator, delve_with, figures
from tests.study.helpers import assert_says, refusal, saved

ENGINES = ["exact", "montecarlo"]


def _refusal(rule, engine="exact", **tables):
    return refusal(lambda: figures(calculator(f"{rule}\nsuccess = x > 0", **tables), engine, trials=50))


def _nested(head, depth, last):
    return "".join(f"{' ' * level}{head}\n" for level in range(depth)) + " " * depth + last


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    "loop",
    [
        "while true:\n  x = 1",
        "while d6 > 0:\n  x += d6",
        "y = d6\nwhile y < 3:\n  x += d20",
        "while x < 10:\n  x -= 1",
        "while x < 10:\n  x -= d100 * d100",
    ],
)
def test_an_endless_loop(engine, loop):
    assert_says(_refusal(loop, engine), "`while ", "limit of 1,000 rounds")


@pytest.mark.parametrize(("analysis", "engine"), [("duel", "exact"), ("ttk", "exact"), ("skirmish", None)])
def test_an_endless_loop_in_a_fight(tmp_path, analysis, engine):
    text = delve_with("roll = die\n", "roll = die\nwhile target.hp > 0:\n    roll += d6\n")
    study = {"game": str(saved(tmp_path, "mine.toml", text)), "analysis": analysis}
    assert_says(refusal(simlab.run, study, engine), "`while target.hp > 0:`", "limit of 1,000 rounds")


TOO_LARGE = {
    "repeat 1000000:\n  x += d6": "1,000 rounds of one loop",
    "repeat 1000:\n  repeat 1000:\n    x += d6": "5,000 rounds of loops inside one another",
    "x = pool(100000, d6)": "200 dice in a pool",
    "x = pool(d2 * 150, d6)": "200 dice in a pool",
    "p = pool(200, d100)\nx = highest(p, 50)": "2,500 for dice x sides in a named pool",
    "x = d(d2 * 100)": "from 1 to 120",
    "x = d2 * 1000000 * 1000000": "2,000,000,000 for the size of a value",
    "x = 2\nrepeat 9:\n  x = x * x + d2": "2,000,000,000 for the size of a value",
    "x = most(d6 + 1000000 * 2000 + 1000000 * 2000)": "2,000,000,000 for the size of a value",
    "x = 1" + "0" * 400: "1,000,000 for the size of a number",
    "x = " + "(" * 400 + "1" + ")" * 400: "80 levels",
    "x = " + "-" * 900 + "1": "80 levels",
    "x = " + "+".join(["1"] * 400): "80 levels",
    "x = " + "<".join(["d2"] * 300): "80 levels",
    "x = " + "1 + " * 300 + "1": "1,000 characters",
    "x = 1\n" * 1001: "1,000 lines in a rule",
    "x = 1\n" * 3001: "3,000 lines of rules",
    _nested("if d2 == 1:", 300, "x = 1"): "80 levels",
    _nested("repeat 1:", 70, "x = 1"): "6 loops inside one another",
}


@pytest.mark.parametrize(("rule", "limit"), TOO_LARGE.items(), ids=lambda text: text[:30])
def test_a_rule_that_is_too_large(rule, limit):
    assert limit in _refusal(rule)


@pytest.mark.parametrize(
    ("uses", "depth", "limit"), [(1, 150, "80 levels"), (3, 12, "30,000 terms in a rule")]
)
def test_formulas_that_multiply_or_go_too_deep(uses, depth, limit):
    # No two uses have the same argument, or they would be worked out once.
    calls = [" + ".join(f"f{n}({uses} * n + {use})" for use in range(uses)) for n in range(depth)]
    formulas = {f"f{n + 1}(n)": call for n, call in enumerate(calls)} | {"f0(n)": "n"}
    assert limit in _refusal(f"x = f{depth}(1)", formulas=formulas)


def test_tables_that_multiply():
    def links(table):
        return {f"link{n}": {"default": "one", "table": table} for n in range(150)}

    tables = {"fighter": links("kits"), "columns": {"kits": links("parts"), "parts": {"size": 1}}}
    assert "limit of 2,000 values" in _refusal("x = 1", **tables, kits={"one": {}}, parts={"one": {}})


def test_many_rules_over_much_state():
    actions = {f"act{n}": {"when": f"actor.s{n} > 0", "rule": f"target.s{n} += 1"} for n in range(190)}
    game = {"state": {f"s{n}": 0 for n in range(190)}, "actions": actions, "fight": {"out": "s0"}}
    assert "limit of 50,000 terms in all the rules" in refusal(plugin.game, game)


DEEPEST = {
    "blocks": _nested("if d2 > 0:", 76, "success = true"),
    "branches": _nested("if d20 > 1:", 76, "x = 1") + "\nsuccess = x or d2",
    "functions": "success = " + "max(" * 76 + "d2" + ", d2)" * 76,
    "tests": "success = " + "(d2 > 1 or " * 76 + "1" + ")" * 76,
    "choices": "success = " + "1 if d2>1 else " * 60 + "1",
}


@pytest.mark.parametrize("rule", DEEPEST.values(), ids=DEEPEST)
def test_the_deepest_rules_run_and_can_be_sent_to_a_worker(rule):
    study = calculator(rule)
    assert [figures(study, engine, trials=50)["success_rate"] for engine in ENGINES] == [1, 1]
    assert simlab.replay(study).endswith("The check succeeds.\n")
    model = prepare(load(study)).groups[0].model
    assert len(cloudpickle.loads(cloudpickle.dumps(model)).stages) == len(model.stages)
