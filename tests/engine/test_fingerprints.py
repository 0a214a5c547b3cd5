import pickle
import runpy
import shutil
import sys
import threading
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest

import simlab
from simlab._engine import shipping, source
from simlab._engine.fingerprints import Fingerprints, Unkeyable
from simlab.plugin import Die

DESIGNER = """
import enum, math, typing
import numpy as np
from dataclasses import dataclass
from functools import lru_cache, partial
import house

LIMITS = {"hurt": 3, "marks": {"a", "b"}}

class Mood(enum.Enum):
    CALM = 10

class Pair(typing.NamedTuple):
    low: int

@lru_cache
def depth(n):
    return n and 20 + depth(n - 1)

@dataclass
class Careful:
    margin: int

    @property
    def spare(self):
        return self.margin + 30

    def __call__(self, wounds, more, slack=40):
        hurt = [np.maximum(w, LIMITS["hurt"]) for w in wounds]
        extra = house.bonus() + more.low
        return np.where(hurt, math.floor(self.spare), depth(slack) + Mood.CALM.value + extra)

policy = partial(Careful(50), more=Pair(60))
"""
HOUSE = "RATE = 70\ndef bonus():\n    return RATE\n"


def key(value):
    return Fingerprints().key(value)


def key_of_policy(text, house=HOUSE):
    with pytest.MonkeyPatch.context() as patch:
        for name, code in (("house", house), ("designer", text)):
            patch.setitem(sys.modules, name, ModuleType(name))
            exec(code, vars(sys.modules[name]))
        return key(sys.modules["designer"].policy)


def test_the_same_code_has_the_same_key_wherever_it_stands():
    assert key_of_policy(DESIGNER) == key_of_policy("# a new cell\n" + DESIGNER + "policy([1])\nunused = 1")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *((str(number), "99") for number in (3, 10, 20, 30, 40, 50, 60, 70)),
        ('"b"', '"c"'),
        ("maximum", "minimum"),
        ("margin + ", "margin - "),
    ],
)
def test_any_change_that_a_policy_can_reach_changes_its_key(old, new):
    assert key_of_policy(DESIGNER.replace(old, new), HOUSE.replace(old, new)) != key_of_policy(DESIGNER)


@pytest.mark.parametrize(
    "text",
    [
        "policy = lambda: open('tactics.txt').read()",
        "from pathlib import Path\npolicy = lambda: Path('tactics.txt').read_text()",
        "import time\npolicy = lambda: time.time()",
        "from random import randint\npolicy = lambda: randint(1, 6)",
        "import numpy as np\npolicy = lambda: np.random.rand()",
        "def policy():\n    import house\n    return house.RATE",
        "import house\npolicy = lambda name: getattr(house, name)",
    ],
)
def test_code_that_looks_outside_itself_has_no_key(text):
    with pytest.raises(Unkeyable):
        key_of_policy(text)


def test_objects_that_cannot_be_read_have_no_key():
    loop = []
    loop.append(loop)
    for value in (threading.Lock(), loop, (n for n in range(3))):
        with pytest.raises(Unkeyable):
            key(value)


def test_values_that_look_alike_have_different_keys():
    values = [1, 1.0, True, "1", b"1", (1,), [1], ((1,), 1), (1, (1,)), (17,), (1, 1), None, np.int8(1)]
    values += [np.ones(2, np.int8), np.ones(2, bool), np.ones((1, 2), bool), {1: 1}, {1}, 10**5000]
    assert len(set(map(key, values))) == len(values)


def test_a_die_is_keyed_by_its_faces_and_not_by_what_it_has_remembered():
    die = Die.weighted("odd", {1: 1, 2: 3})
    before = key(die)
    assert die.ways == 4 and key(die) == before != key(Die.weighted("odd", {1: 3, 2: 1}))


def test_the_edition_follows_the_rules_source_but_not_its_line_ends(tmp_path, monkeypatch):
    shutil.copytree(Path(simlab.__file__).parent / "_rulesets", tmp_path / "_rulesets")
    monkeypatch.setattr(source, "__file__", str(tmp_path / "_engine" / "source.py"))
    rules, edition = tmp_path / "_rulesets" / "ruins" / "game.toml", source.edition.__wrapped__
    before = edition()
    rules.write_bytes(rules.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    assert edition() == before and before.startswith(simlab.__version__)
    rules.write_bytes(rules.read_bytes() + b"LIMIT = 1")
    assert before != (edited := edition())
    (tmp_path / "_new_part").mkdir()
    (tmp_path / "_new_part" / "rule.py").write_text("LIMIT = 1")
    assert edition() != edited


def test_the_key_follows_the_code_that_runs_and_not_a_file_edited_since(tmp_path):
    file = tmp_path / "designer.py"
    file.write_text("def policy(wounds):\n    return wounds > 2\n")
    old = runpy.run_path(str(file))["policy"]
    file.write_text("def policy(wounds):\n    return wounds < 2\n")
    assert key(old) != key(runpy.run_path(str(file))["policy"])


NEW_PART = """
from dataclasses import dataclass
from functools import partial

@dataclass(frozen=True, slots=SLOTS)
class Rule:
    table: dict
    steps: tuple

def apply(rule, bonus):
    return rule.table["a"] + bonus
"""


@pytest.mark.parametrize("slots", ["False", "True"])
def test_values_from_a_new_part_of_the_package_are_keyed_by_value_and_can_be_sent(monkeypatch, slots):
    part = ModuleType("simlab._new_part")
    monkeypatch.setitem(sys.modules, part.__name__, part)
    exec(NEW_PART.replace("SLOTS", slots), vars(part))

    def made(a=1, step=2, bonus=3):
        return part.partial(part.apply, part.Rule({"a": a}, (part.partial(max, step),)), bonus=bonus)

    assert key(made()) == key(made())
    assert len({key(each) for each in (made(), made(a=9), made(step=9), made(bonus=9))}) == 4
    (copy,) = pickle.loads(shipping.pack([made()])[1])
    assert (copy(), key(copy)) == (4, key(made()))
